//! How the job ended, where its state says so.

use super::log::quote_of;
use super::script;
use super::{Fact, Findings, TIME_FIELDS, Weight};
use crate::analysis::advice::{self, Timeout};
use crate::analysis::detail::JobDetail;
use crate::analysis::script::Effect;
use crate::read::errors::CauseKind;
use crate::slurm::field::Field;
use crate::slurm::id::Owner;
use crate::slurm::sbatch::SubmitLine;
use crate::slurm::state::{self, State};
use crate::slurm::time::Time;
use crate::store::summary::Label;
use crate::text::{TextId, UserText};

pub enum Ending {
    /// `overrun_seconds` is how long it ran past its limit, if it did.
    TimedOut {
        why: Timeout,
        overrun_seconds: Option<i64>,
    },
    NodeFailed {
        node: Option<TextId>,
    },
    BootFailed {
        node: Option<TextId>,
    },
    Preempted {
        asks_for_requeue: bool,
    },
    MissedDeadline {
        deadline: Option<Time>,
    },
    Cancelled {
        by: Option<Canceller>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Canceller {
    Owner,
    /// An administrator, or Slurm itself.
    Root,
    /// As in `CANCELLED by 5001`. It may be the owner's, if the files don't give that.
    Uid(UserText<'static>),
    Login(TextId),
}

impl Ending {
    pub(super) fn cause_kind(&self) -> CauseKind {
        match self {
            Self::TimedOut { .. } | Self::MissedDeadline { .. } => CauseKind::TimeLimit,
            Self::NodeFailed { .. } | Self::BootFailed { .. } | Self::Preempted { .. } => CauseKind::Cluster,
            Self::Cancelled { .. } => CauseKind::Cancelled,
        }
    }
}

/// The kind of cause that a state gives by itself.
pub fn kind_of_state(state: State) -> Option<CauseKind> {
    match state {
        State::OutOfMemory => Some(CauseKind::Memory),
        State::Timeout | State::Deadline => Some(CauseKind::TimeLimit),
        State::NodeFail | State::BootFail | State::Preempted => Some(CauseKind::Cluster),
        State::Cancelled => Some(CauseKind::Cancelled),
        _ => None,
    }
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    let (ending, fields): (Ending, &[Field]) = match attempt.state {
        Some(State::Timeout) if script::explains(job, Effect::OutOfTime) => return,
        Some(State::Timeout) => {
            let overrun = attempt.run_seconds.zip(attempt.limit_seconds).map(|(run, limit)| run - limit);
            (
                Ending::TimedOut {
                    why: advice::timeout(attempt).unwrap_or(Timeout::OwnLimit),
                    overrun_seconds: overrun.filter(|seconds| *seconds > 0),
                },
                TIME_FIELDS,
            )
        }
        Some(State::NodeFail) => (Ending::NodeFailed { node: failed_node(job) }, &[Field::FailedNode, Field::NodeList]),
        Some(State::BootFail) => (Ending::BootFailed { node: failed_node(job) }, &[Field::FailedNode, Field::NodeList]),
        Some(State::Preempted) => (
            Ending::Preempted { asks_for_requeue: asks_for_requeue(job) },
            &[Field::PreemptTime, Field::Qos, Field::Partition],
        ),
        Some(State::Deadline) => {
            let deadline = attempt.records.latest(|record| record.time(Field::Deadline));
            (Ending::MissedDeadline { deadline }, &[Field::Deadline, Field::TimeLimit])
        }
        // Without cgroups, Slurm cancels a job that is over its memory. That is then the cause.
        Some(State::Cancelled) if !findings.has_cause() => {
            (Ending::Cancelled { by: canceller(job) }, &[Field::KilledBy])
        }
        _ => return,
    };
    let quote = if findings.has_cause() { None } else { quote_of(job, ending.cause_kind()) };
    let finding = findings.add(Weight::Cause, Fact::Ending(ending));
    finding.cite(attempt.records, &[Field::State]).cite(attempt.records, fields).quote = quote;
}

fn asks_for_requeue(job: &JobDetail) -> bool {
    let command_line = job.submit_line.and_then(SubmitLine::parse).unwrap_or_default().request();
    let setting = command_line.setting("requeue").or_else(|| job.script.as_ref()?.directives.setting("requeue"));
    let is_recorded = job.latest.records.latest(|record| record.count(Field::Requeue)) == Some(1);
    is_recorded || setting.is_some_and(|setting| setting.name() == "requeue")
}

fn failed_node(job: &JobDetail) -> Option<TextId> {
    let only_node = job.latest.node_list.filter(|_| job.latest.resources.nodes == Some(1));
    job.latest.records.latest(|record| record.text_id(Field::FailedNode)).or(only_node)
}

/// Who cancelled it, if accounting says.
fn canceller(job: &JobDetail) -> Option<Canceller> {
    let records = job.latest.records;
    let Some(uid) = records.latest(|record| state::canceller(record.text(Field::State)?)) else {
        let login = records.latest(|record| record.text_id(Field::KilledBy))?;
        return Some(match job.job.pool().raw(login) {
            _ if Some(login) == job.summary.label(Label::User) => Canceller::Owner,
            "root" => Canceller::Root,
            _ => Canceller::Login(login),
        });
    };
    let owner_uid = records.latest(|record| {
        let in_user = record.text(Field::User).map(|user| Owner::parse(user).number);
        record.text(Field::Uid).or(in_user).filter(|uid| !uid.is_empty())
    });
    Some(match uid {
        _ if Some(uid) == owner_uid => Canceller::Owner,
        "0" => Canceller::Root,
        _ => Canceller::Uid(uid.to_owned().into()),
    })
}
