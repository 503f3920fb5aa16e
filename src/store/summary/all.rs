//! Every job's summary, in order of id.

use super::dump_times::DumpTimes;
use super::nodes::NodeTable;
use super::packed::Share;
use super::{Label, Summary, workflow};
use crate::slurm::id::{JobId, Owner, Part, task_count, task_ranges};
use crate::slurm::pool::Pool;
use crate::slurm::tres::gpu_type;
use crate::slurm::workflow::Task;

use crate::store::job::Job;
use crate::store::log_name::base_name;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use std::cell::OnceCell;

#[derive(Default)]
pub struct Summaries {
    jobs: Vec<Summary>,
    /// Workflow tools' jobs, by their places, until `finish` has labelled them.
    unlabelled: Vec<(usize, Task)>,
    nodes: OnceCell<NodeTable>,
    dump_times: DumpTimes,
    /// The jobs from here on have been added since the last `finish`.
    finished: usize,
}

impl std::ops::Deref for Summaries {
    type Target = [Summary];

    fn deref(&self) -> &[Summary] {
        &self.jobs
    }
}

impl Summaries {
    /// Growing by doubling would ask for as much again as a million jobs take.
    pub(in crate::store) fn reserve(&mut self, count: usize) {
        if self.jobs.capacity() - self.jobs.len() < count {
            self.jobs.reserve_exact(count + 1024 + self.jobs.len() / 16);
        }
    }

    pub(in crate::store) fn forget(&mut self, is_changed: impl Fn(JobId) -> bool) {
        self.jobs.retain(|job| !is_changed(job.id));
        self.finished = self.jobs.len();
        self.nodes = OnceCell::new();
        self.dump_times.forget(is_changed);
    }

    /// Whether jobs that were kept must be made again because of those that were not.
    pub(in crate::store) fn are_stale(&self) -> bool {
        self.dump_times.are_stale()
    }

    /// The nodes that any attempt of any job ran on. The table is made when first asked for.
    pub(in crate::store) fn nodes(&self, pool: &Pool) -> &NodeTable {
        self.nodes.get_or_init(|| {
            let rows = self.jobs.iter().flat_map(Summary::rows);
            NodeTable::new(rows.flat_map(|row| row.node_list.into_iter().chain(row.failed_node)), pool)
        })
    }

    /// Jobs come in order of id. `owner` tells apart those that share one.
    pub(in crate::store) fn add(&mut self, job: Job, owner: u8, own_number: u32) {
        let Some(mut summary) = Summary::new(job, owner, own_number) else { return };
        if let (Some(count), Some(rare)) = (self.tasks_still_waiting(&summary, job.pool()), &mut summary.rare) {
            if count == 0 {
                return;
            }
            rare.job_count = count.try_into().unwrap_or(u32::MAX);
        }
        self.dump_times.note(job, &summary);
        if let Some(task) = workflow::recognise(job, summary.label(Label::Name)) {
            self.unlabelled.push((self.jobs.len(), task));
        }
        self.reserve(1);
        self.jobs.push(summary);
    }

    /// For an array's waiting range: how many of its tasks have not since got records of their own.
    fn tasks_still_waiting(&self, range: &Summary, pool: &Pool) -> Option<u64> {
        let ranges = task_ranges(range.waiting_tasks(pool)?)?;
        let siblings = self.jobs.iter().rev().take_while(|job| job.id.number == range.id.number);
        // An old array with the same number may be someone else's. The logins are not cut out yet.
        let login = |job: &Summary| job.user.map(|user| Owner::parse(pool.raw(user)).name);
        let is_same_owner = |job: &Summary| login(job).zip(login(range)).is_none_or(|(a, b)| a == b);
        let is_in_range = |job: &&Summary| match job.id.part {
            Part::Task(task) => is_same_owner(job) && ranges.iter().any(|range| range.contains(task)),
            _ => false,
        };
        Some(task_count(&ranges).saturating_sub(siblings.filter(is_in_range).count() as u64))
    }

    /// For a job whose GPUs were sampled with `nvidia-smi`.
    pub(in crate::store) fn set_gpu_share(&mut self, index: usize, share: f64) {
        self.jobs[index].latest.gpu_share = Share::new(Some(share));
    }

    /// Puts the jobs that were added in their places. The pool can't grow while jobs are replayed from it, so texts that
    /// are part of a field are cut out only now.
    pub(in crate::store) fn finish(&mut self, pool: &mut Pool) {
        for (job, task) in std::mem::take(&mut self.unlabelled) {
            self.jobs[job].set_workflow(workflow::Labels::new(&task, pool));
        }
        let mut logins = TextParts::new(|user| Some(Owner::parse(user).name));
        let mut gpu_types = TextParts::new(gpu_type);
        let mut file_names = TextParts::new(|path| Some(base_name(path)));
        for job in &mut self.jobs[self.finished..] {
            job.user = logins.cut(job.user, pool);
            job.gpu_type = gpu_types.cut(job.gpu_type, pool);
            if !job.is_named {
                job.title = file_names.cut(job.script, pool).or(job.title);
            }
        }
        // Both the old jobs and the new are in order, and this sort merges such runs in one pass.
        let seam = self.finished.checked_sub(1).and_then(|last| self.jobs.get(last..=last + 1));
        if seam.is_some_and(|pair| pair[0].id > pair[1].id) {
            self.jobs.sort_by_key(|job| job.id);
        }
        self.finished = self.jobs.len();
        self.dump_times.date(&mut self.jobs);
    }
}

/// Cuts a part out of each distinct text only once.
struct TextParts {
    find: fn(&str) -> Option<&str>,
    known: HashMap<TextId, Option<TextId>>,
}

impl TextParts {
    fn new(find: fn(&str) -> Option<&str>) -> Self {
        Self { find, known: HashMap::default() }
    }

    fn cut(&mut self, whole: Option<TextId>, pool: &mut Pool) -> Option<TextId> {
        let whole = whole?;
        *self.known.entry(whole).or_insert_with(|| {
            let part = (self.find)(pool.raw(whole))?.to_owned();
            Some(pool.intern(&part))
        })
    }
}
