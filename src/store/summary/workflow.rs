//! The labels of jobs that a workflow tool submitted.

use crate::slurm::field::Field;
use crate::slurm::id::Part;
use crate::slurm::pool::Pool;
use crate::slurm::workflow::{Marks, Task, Tool, may_be_task};
use crate::store::job::Job;
use crate::text::TextId;

pub(super) struct Labels {
    pub tool: Tool,
    pub rule: TextId,
    pub title: TextId,
}

impl Labels {
    pub fn new(task: &Task, pool: &mut Pool) -> Self {
        Self { tool: task.tool, rule: pool.intern(&task.rule), title: pool.intern(&task.label()) }
    }
}

/// This runs for every job that is loaded. `name` is the job's whole name, if the files give it.
pub(super) fn recognise(job: Job, name: Option<TextId>) -> Option<Task> {
    let text = |field| job.latest(|record| record.text(field)).unwrap_or_default();
    let (name, wc_key) = (name.map_or("", |name| job.pool().raw(name)), text(Field::WcKey));
    if !may_be_task(name, wc_key) {
        return None;
    }
    Task::recognise(Marks {
        name,
        wc_key,
        comment: text(Field::Comment),
        submit_line: text(Field::SubmitLine),
        command: text(Field::Command),
        std_out: text(Field::StdOut),
        work_dir: text(Field::WorkDir),
        is_array_task: job.history.id.part != Part::Whole,
    })
}
