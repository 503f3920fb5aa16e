//! Turns one job's JSON into a record, and each of its steps into another.

use super::leaves::{Branch, Leaves};
use crate::read::reader::Context;
use crate::read::record::{Draft, Format, Interner};
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use crate::slurm::small_number;

/// Counts lines while moving forward through a text.
struct LineCounter<'a> {
    rest: &'a [u8],
    lines: i32,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self { rest: text.as_bytes(), lines: 0 }
    }

    fn line_at(&mut self, address: usize) -> i32 {
        let before = self.rest.split_off(..address.saturating_sub(self.rest.as_ptr().addr())).unwrap_or_default();
        self.lines += memchr::memchr_iter(b'\n', before).count() as i32;
        self.lines
    }
}

/// `leaves` were read from `text`, which starts on `line`. Gives `None` if they have no job id.
pub fn read(leaves: &Leaves, text: &str, line: u32, context: &mut Context) -> Option<()> {
    let job = leaves.all();
    let number = small_number(job.text("job_id")?)?;
    let id = job_id(job, number);
    let own_number = id.is_task_or_component().then_some(number);
    let format = if job.text("job_state").is_some() { Format::QueueJson } else { Format::SacctJson };

    // The description is what scontrol prints as the reason, where there is one.
    let is_described = job.text("state_description").is_some_and(|text| !text.is_empty());
    let field_of = |path: &str| match path {
        "state_description" if is_described => Field::Reason,
        "state_reason" if is_described => Field::Unknown,
        _ => job_field(path),
    };
    let mut draft = Draft::default();
    add_leaves(&mut draft, job, field_of, &mut LineCounter::new(text), context.interner);
    draft.emit(id, own_number, format, line, context);

    let mut lines = LineCounter::new(text);
    for step in leaves.steps.iter().map(Leaves::all) {
        let name = step.text("step.id").or(step.text("step.id.step_id")).and_then(|id| id.rsplit('.').next());
        let step_line = lines.line_at(step.iter().next().map_or(0, |leaf| leaf.address));
        let mut draft = Draft::default();
        draft.add("JobID", Field::JobId, 0, &format!("{id}.{}", name.unwrap_or("unnamed")), context.interner);
        add_leaves(&mut draft, step, step_field, &mut lines, context.interner);
        draft.emit(id, own_number, format, line.saturating_add_signed(step_line), context);
    }
    Some(())
}

/// The id that `squeue` would give the job whose own number this is.
fn job_id(job: Branch, own_number: u32) -> JobId {
    let text = |in_queue, in_accounting| job.text(in_queue).or_else(|| job.text(in_accounting));
    let number = |in_queue, in_accounting| small_number(text(in_queue, in_accounting)?);
    if let Some(array @ 1..) = number("array_job_id", "array.job_id") {
        // Releases that don't wrap their numbers write NO_VAL, 2^32 - 2, for "no task".
        if let Some(task) = number("array_task_id", "array.task_id").filter(|task| *task < u32::MAX - 1) {
            return JobId { number: array, part: Part::Task(task) };
        }
        if text("array_task_string", "array.task").is_some_and(|tasks| !tasks.is_empty()) {
            return JobId { number: array, part: Part::Waiting };
        }
    }
    if let Some(leader @ 1..) = number("het_job_id", "het.job_id") {
        let offset = number("het_job_offset", "het.job_offset").unwrap_or(0);
        return JobId { number: leader, part: Part::Component(offset) };
    }
    JobId::whole(own_number)
}

/// Lines are counted from where `lines` stands.
fn add_leaves(
    draft: &mut Draft,
    leaves: Branch,
    field_of: impl Fn(&str) -> Field,
    lines: &mut LineCounter,
    interner: &mut Interner,
) {
    let first_line = lines.lines;
    for leaf in leaves.iter() {
        let field = field_of(leaf.path);
        // JSON has no number for "no limit", so Slurm writes this word.
        let text = if leaf.text == "Infinity" && field.kind().is_number() { "UNLIMITED" } else { leaf.text };
        draft.add(leaf.path, field, lines.line_at(leaf.address) - first_line, text, interner);
    }
}

/// The queue's flat names first in each arm, then accounting's nested ones.
fn job_field(path: &str) -> Field {
    match path {
        "job_id" => Field::JobIdRaw,
        "array_task_string" | "array.task" => Field::ArrayTaskId,
        "name" => Field::JobName,
        "user_name" | "user" => Field::User,
        "user_id" => Field::Uid,
        "group_name" | "group" => Field::Group,
        "group_id" => Field::Gid,
        "account" | "association.account" => Field::Account,
        "cluster" => Field::Cluster,
        "partition" => Field::Partition,
        "qos" => Field::Qos,
        "priority" => Field::Priority,
        "wckey" | "wckey.wckey" => Field::WcKey,
        "mcs_label" | "mcs.label" => Field::McsLabel,
        "mail_user" => Field::MailUser,
        "allocating_node" => Field::AllocNode,
        "kill_request_user" => Field::KilledBy,
        "job_state" | "state.current" => Field::State,
        "state_reason" | "state.reason" => Field::Reason,
        "failed_node" => Field::FailedNode,
        "dependency" => Field::Dependency,
        "restart_cnt" => Field::Restarts,
        "derived_exit_code" => Field::DerivedExitCode,
        "submit_time" | "time.submission" => Field::Submit,
        "eligible_time" | "time.eligible" => Field::Eligible,
        "accrue_time" => Field::Accrue,
        "start_time" => Field::Start,
        "end_time" => Field::End,
        "deadline" => Field::Deadline,
        "preempt_time" => Field::PreemptTime,
        "suspend_time" => Field::SuspendTime,
        "pre_sus_time" => Field::SecsPreSuspend,
        "last_sched_evaluation" => Field::LastSchedEval,
        "time_limit" | "time.limit" => Field::TimeLimitRaw,
        "nodes" => Field::NodeList,
        "batch_host" => Field::BatchHost,
        "node_count" | "allocation_nodes" => Field::NumNodes,
        "cpus" => Field::NumCpus,
        "required.CPUs" => Field::ReqCpus,
        "tasks" => Field::NumTasks,
        "cpus_per_task" => Field::CpusPerTask,
        "memory_per_node" | "required.memory_per_node" => Field::MemoryPerNode,
        "memory_per_cpu" | "required.memory_per_cpu" => Field::MemoryPerCpu,
        "tres_req_str" | "tres.requested" => Field::ReqTres,
        "tres_alloc_str" => Field::AllocTres,
        "tres_per_job" => Field::TresPerJob,
        "tres_per_node" => Field::TresPerNode,
        "tres_per_task" => Field::TresPerTask,
        "gres_detail" => Field::JobGres,
        "features" | "constraints" => Field::Features,
        "command" => Field::Command,
        "submit_line" => Field::SubmitLine,
        "current_working_directory" | "working_directory" => Field::WorkDir,
        "standard_output" | "stdout" => Field::StdOut,
        "standard_error" | "stderr" => Field::StdErr,
        "standard_input" | "stdin" => Field::StdIn,
        "comment" | "comment.job" => Field::Comment,
        "admin_comment" | "comment.administrator" => Field::AdminComment,
        "system_comment" | "comment.system" => Field::SystemComment,
        _ => shared_field(path),
    }
}

fn step_field(path: &str) -> Field {
    match path {
        "step.name" => Field::JobName,
        "state" => Field::State,
        "kill_request_user" => Field::KilledBy,
        "tasks.count" => Field::NumTasks,
        "nodes.count" => Field::NumNodes,
        "nodes.range" => Field::NodeList,
        "tres.requested.total" => Field::UsageInTotal,
        "tres.requested.average" => Field::UsageInAverage,
        "tres.requested.max" => Field::UsageInMax,
        "tres.requested.min" => Field::UsageInMin,
        "tres.consumed.total" => Field::UsageOutTotal,
        "tres.consumed.average" => Field::UsageOutAverage,
        "tres.consumed.max" => Field::UsageOutMax,
        "tres.consumed.min" => Field::UsageOutMin,
        _ => shared_field(path),
    }
}

fn shared_field(path: &str) -> Field {
    match path {
        "exit_code" => Field::ExitCode,
        "time.start" => Field::Start,
        "time.end" => Field::End,
        "time.elapsed" => Field::ElapsedRaw,
        "time.suspended" => Field::SuspendedRaw,
        "time.total" => Field::TotalCpu,
        "time.user" => Field::UserCpu,
        "time.system" => Field::SystemCpu,
        "tres.allocated" => Field::AllocTres,
        _ => Field::Unknown,
    }
}
