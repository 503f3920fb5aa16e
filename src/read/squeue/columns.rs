//! squeue's titles, and its own spellings of states and durations.

use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::time::{DAY, HOUR, MINUTE};
use crate::slurm::{duration, is_unset, small_number};

/// MIN_MEMORY has no field, since it does not say whether it is for each node or for each CPU.
const TITLES: &[(&str, Field)] = &[
    ("JOBID", Field::JobId),
    ("PARTITION", Field::Partition),
    ("NAME", Field::JobName),
    ("USER", Field::User),
    ("ST", Field::State),
    ("STATE", Field::State),
    ("TIME", Field::RunTime),
    ("TIME_LIMIT", Field::TimeLimit),
    ("TIME_LEFT", Field::Unknown),
    ("TIME_MIN", Field::TimeMin),
    ("NODES", Field::NumNodes),
    ("NODELIST", Field::NodeList),
    ("NODELIST(REASON)", Field::NodeList),
    ("REASON", Field::Reason),
    ("SCHEDNODES", Field::SchedNodeList),
    ("SUBMIT_TIME", Field::Submit),
    ("ELIGIBLE_TIME", Field::Eligible),
    ("ACCRUE_TIME", Field::Accrue),
    ("START_TIME", Field::Start),
    ("END_TIME", Field::End),
    ("DEADLINE", Field::Deadline),
    ("ACCOUNT", Field::Account),
    ("GROUP", Field::Group),
    ("UID", Field::Uid),
    ("QOS", Field::Qos),
    ("WCKEY", Field::WcKey),
    ("CLUSTER", Field::Cluster),
    ("PRIORITY", Field::Priority),
    ("NICE", Field::Nice),
    ("DEPENDENCY", Field::Dependency),
    ("RESERVATION", Field::Reservation),
    ("RESTART_COUNT", Field::Restarts),
    ("EXIT_CODE", Field::ExitCode),
    ("CPUS", Field::NumCpus),
    ("TASKS", Field::NumTasks),
    ("CPUS_PER_TASK", Field::CpusPerTask),
    ("MIN_CPUS", Field::MinCpusNode),
    ("MIN_MEMORY", Field::Unknown),
    ("TRES_ALLOC", Field::Tres),
    ("TRES_PER_JOB", Field::TresPerJob),
    ("TRES_PER_NODE", Field::TresPerNode),
    ("TRES_PER_TASK", Field::TresPerTask),
    ("GRES", Field::Gres),
    ("FEATURES", Field::Features),
    ("LICENSES", Field::Licenses),
    ("EXEC_HOST", Field::BatchHost),
    ("REQ_NODES", Field::ReqNodeList),
    ("EXC_NODES", Field::ExcNodeList),
    ("COMMAND", Field::Command),
    ("COMMENT", Field::Comment),
    ("WORK_DIR", Field::WorkDir),
    ("STDOUT", Field::StdOut),
    ("STDERR", Field::StdErr),
];

/// How a column's cells are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Id,
    State,
    Duration,
    /// `node[1-2]`, or `(Priority)` for a job that has no nodes.
    NodesOrReason,
    /// Text that may hold spaces.
    Words,
    Word,
}

/// The full title and the field for a title, which may have been cut to its column's width, as `TIME_LIMI` is.
pub fn find_title(title: &str) -> Option<(&'static str, Field)> {
    if let Some(exact) = TITLES.iter().find(|(known, _)| *known == title) {
        return Some(*exact);
    }
    let mut fitting = TITLES.iter().filter(|(known, _)| title.len() >= 3 && known.starts_with(title));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Some(*only),
        _ => None,
    }
}

impl Content {
    pub fn new(title: &str, field: Field) -> Self {
        match field.kind() {
            _ if title == "NODELIST(REASON)" => Self::NodesOrReason,
            Kind::Id => Self::Id,
            Kind::State => Self::State,
            Kind::Duration => Self::Duration,
            kind if kind.is_free_text() || field == Field::Reason => Self::Words,
            _ => Self::Word,
        }
    }
}

/// An id as sacct would write it. squeue cuts a list of waiting tasks with no mark: `7000_[8-15,20-`.
pub fn respell_id(text: &str) -> Option<String> {
    let is_cut = text.contains("_[") && !text.ends_with(']');
    let id = if is_cut { format!("{text}+") } else { text.into() };
    let is_job = !id.contains(' ') && matches!(JobId::parse(&id), Some((_, None)));
    is_job.then_some(id)
}

/// `PD`, `PENDING`, or `COMPLETI` from a narrow column.
pub fn state(text: &str) -> Option<State> {
    if let Some(state) = short_state(text) {
        return Some(state);
    }
    if text.len() < 3 || !text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') {
        return None;
    }
    State::parse(&format!("{text}+"))
}

pub fn short_state(text: &str) -> Option<State> {
    Some(match text {
        "PD" => State::Pending,
        "R" => State::Running,
        "CG" => State::Completing,
        "CD" => State::Completed,
        "CF" => State::Configuring,
        "CA" => State::Cancelled,
        "F" => State::Failed,
        "TO" => State::Timeout,
        "OOM" | "OO" => State::OutOfMemory,
        "NF" => State::NodeFail,
        "BF" => State::BootFail,
        "DL" => State::Deadline,
        "PR" => State::Preempted,
        "RQ" => State::Requeued,
        "RH" => State::RequeueHold,
        "RF" => State::RequeueFed,
        "RD" => State::ResvDelHold,
        "RS" => State::Resizing,
        "RV" => State::Revoked,
        "S" => State::Suspended,
        "ST" => State::Stopped,
        "SE" => State::SpecialExit,
        "SI" => State::Signaling,
        "SO" => State::StageOut,
        _ => return None,
    })
}

/// `1:38`, `2:01:38` or `1-02:01:38`, as sacct would write it.
pub fn respell_duration(text: &str) -> Option<String> {
    if is_unset(text) || matches!(text, "UNLIMITED" | "INVALID") {
        return Some(text.into());
    }
    if text == "NOT_SET" {
        return Some(String::new());
    }
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    let parts: Vec<&str> = clock.split(':').collect();
    let (hours, minutes, seconds) = match parts[..] {
        [minutes, seconds] if days == "0" => ("0", minutes, seconds),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    if seconds.len() != 2 {
        return None;
    }
    let number = |text| small_number(text).map(i64::from);
    let total = number(days)? * DAY + number(hours)? * HOUR + number(minutes)? * MINUTE + number(seconds)?;
    Some(duration::standard(total))
}
