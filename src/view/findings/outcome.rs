//! How the job ended, by its state.

use super::{Finding, Weight};
use crate::analysis::steps::Step;
use crate::analysis::thresholds::{AT_LIMIT_SHARE, DIED_AT_ONCE_SECONDS};
use crate::read::FORGOTTEN;
use crate::slurm::exit::{OUT_OF_MEMORY_MARKER, OUTPUT_FILE_MARKER};
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Owner, Part};
use crate::slurm::state::{self, Stage, State};
use crate::slurm::time::HOUR;
use crate::store::attempt::Attempt;
use crate::store::history::Role;
use crate::store::record::Record;
use crate::store::summary::Label;
use crate::view::format::readable_duration;
use crate::view::format::{counted, readable_size};
use crate::view::job::JobView;
use crate::view::words::{command_id, listed, sacct_command};

const TIMES: &[Field] = &[Field::State, Field::RunTime, Field::ElapsedRaw, Field::TimeLimit, Field::TimeLimitRaw];

/// Who cancelled it, if accounting says.
pub fn canceller(case: &JobView) -> Option<String> {
    let records = case.latest.records;
    let stated = records.iter().rev().find(|record| record.text(Field::State).and_then(state::canceller).is_some());
    let Some(stated) = stated else {
        let owner = case.summary.label(Label::User).map(|user| case.shown(user));
        let named = case.field(Field::KilledBy).filter(|_| case.is(State::Cancelled));
        return if named.is_some() && named == owner { Some("its owner".into()) } else { named };
    };
    let owner = records.latest(|s| {
        s.text(Field::Uid).or(s.text(Field::User).map(|user| Owner::parse(user).number)).filter(|uid| !uid.is_empty())
    });
    Some(match stated.text(Field::State).and_then(state::canceller)? {
        "0" => "root".into(),
        uid if owner == Some(uid) => "its owner".into(),
        uid => format!("uid {}", case.redactor.show(&uid.into())),
    })
}

/// Slurm's word that it no longer knew a job that was last seen alive.
pub fn forgotten<'a>(case: &JobView<'a>) -> Option<Record<'a>> {
    let mut notes = case.latest.all.with_role(Role::Note).iter().filter(|_| case.latest.stage != Stage::Ended);
    notes.find(|note| note.text(Field::Message).is_some_and(|message| message.ends_with(FORGOTTEN)))
}

pub fn failed_steps<'a>(case: &JobView<'a>) -> Vec<Step<'a>> {
    Step::all(&case.latest).filter(|step| step.state.is_some_and(State::is_failure)).collect()
}

pub fn out_of_memory(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    let killed =
        attempt.all.iter().rev().find(|s| s.meta.role != Role::Job && s.meta.state == Some(State::OutOfMemory));
    let is_marked = attempt.exit.is_some_and(|exit| exit.signal == OUT_OF_MEMORY_MARKER);
    (case.is(State::OutOfMemory) || is_marked || killed.is_some()).then_some(())?;
    let place = killed.and_then(|record| record.step()).map(|step| format!(" in step {step}")).unwrap_or_default();
    let held = attempt
        .resources
        .memory_bytes
        .map(|bytes| format!(" The job held {}.", readable_size(bytes)))
        .unwrap_or_default();
    let missed =
        attempt.usage.peak.filter(|_| case.memory_share().is_some_and(|share| share < AT_LIMIT_SHARE)).map(|peak| {
            format!(
                " The highest figure recorded is {}, but samples can miss the spike that ends a job.",
                readable_size(peak.bytes)
            )
        });
    let text = format!(
        "A process was killed{place} for using more memory than it was given.{held}{}",
        missed.unwrap_or_default()
    );
    let finding = Finding::new(
        "Out of memory",
        Weight::Cause,
        text,
        "Ask for more memory, or hold less data at once. How much it needs is not known.",
    );
    Some(finding.citing(attempt.records, &[Field::State]).citing_in(killed, Field::Message).citing_memory(case))
}

pub fn timed_out(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest).filter(|_| case.is(State::Timeout))?;
    let over = attempt.run_seconds.zip(attempt.limit_seconds).filter(|(run, limit)| run > limit);
    let over = over.map(|(run, limit)| {
        format!(
            " It ran {} over, since Slurm checks limits only now and then and may allow a grace period.",
            readable_duration(run - limit)
        )
    });
    let text =
        format!("Slurm ended it at its time limit, so how long it needs is not known.{}", over.unwrap_or_default());
    let next = "Ask for more time, or save progress on a warning from --signal and resume.";
    Some(Finding::new("Time limit", Weight::Cause, text, next).citing(attempt.records, TIMES))
}

pub fn node_failure(case: &JobView) -> Option<Finding> {
    (case.is(State::NodeFail) || case.is(State::BootFail)).then_some(())?;
    let only_node =
        case.latest.node_list.filter(|_| case.latest.resources.nodes == Some(1)).map(|node| case.shown(node));
    let node =
        case.field(Field::FailedNode).or(only_node).map_or("One of its nodes".into(), |node| format!("Node {node}"));
    let what = if case.is(State::BootFail) { "did not boot" } else { "went down or stopped answering" };
    let next = "Submit it again; --requeue does that by itself. If it recurs, tell the administrators.";
    let finding = Finding::new(
        "Node failure",
        Weight::Cause,
        format!("{node} {what}. That is rarely the job's own doing."),
        next,
    );
    Some(finding.citing(case.latest.records, &[Field::State, Field::FailedNode, Field::NodeList]))
}

pub fn preempted(case: &JobView) -> Option<Finding> {
    let next = "Save progress as it goes and add --requeue, or use a partition or QOS that is not preempted.";
    let finding =
        Finding::new("Preempted", Weight::Cause, "Its resources were taken for a job of higher priority.", next);
    case.is(State::Preempted)
        .then(|| finding.citing(case.latest.records, &[Field::State, Field::PreemptTime, Field::Qos, Field::Partition]))
}

pub fn deadline(case: &JobView) -> Option<Finding> {
    let records = Some(case.latest.records).filter(|_| case.is(State::Deadline))?;
    let when = records
        .latest(|record| record.time(Field::Deadline))
        .map(|time| format!(" of {}", time.readable()))
        .unwrap_or_default();
    let text = match case.latest.never_started {
        true => format!("Its time limit no longer fitted before its deadline{when}, so Slurm removed it."),
        false => format!("It had not finished by its deadline{when}."),
    };
    let finding =
        Finding::new("Deadline", Weight::Cause, text, "Submit it with a later --deadline or a shorter --time.");
    Some(finding.citing(records, &[Field::State, Field::Deadline, Field::TimeLimit]))
}

pub fn cancelled(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest).filter(|_| case.is(State::Cancelled))?;
    let when = if attempt.never_started {
        " while it waited"
    } else if attempt.start.is_some() {
        " while it ran"
    } else {
        ""
    };
    let finding = match canceller(case).as_deref() {
        Some("its owner") => Finding::new(
            "Cancelled",
            Weight::Note,
            format!("Its owner cancelled it{when}."),
            "If no one meant to, look for a script or workflow tool that runs scancel.",
        ),
        Some("root") => Finding::new(
            "Cancelled",
            Weight::Cause,
            format!("It was cancelled by root{when}. That is an administrator, or Slurm itself."),
            "Ask the administrators why.",
        ),
        Some(who) => Finding::new(
            "Cancelled",
            Weight::Cause,
            format!("It was cancelled by {who}{when}."),
            "If that is not its owner, ask them why. getent passwd gives the name for a uid.",
        ),
        None => {
            let command = format!("sacct -X -P -o JobID,State -j {}", command_id(case.summary.id));
            Finding::new(
                "Cancelled",
                Weight::Warning,
                format!("It was cancelled{when}. These files don't say by whom."),
                "Accounting may have the uid:",
            )
            .command(command)
        }
    };
    Some(finding.citing(attempt.records, &[Field::State, Field::KilledBy]))
}

pub fn died_at_once(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest).filter(|attempt| case.is(State::Failed) && !attempt.never_started)?;
    let run = attempt.run_seconds.filter(|run| {
        *run <= DIED_AT_ONCE_SECONDS && attempt.exit.is_none_or(|exit| exit.signal != OUTPUT_FILE_MARKER)
    })?;
    let when = if run == 0 {
        "in the second that it started".into()
    } else {
        format!("{} after it started", readable_duration(run))
    };
    let text = format!(
        "It failed {when}, most likely before its real work began. A wrong path, a missing module or a typing mistake in the script does that."
    );
    Some(
        Finding::new(
            "Died at once",
            Weight::Cause,
            text,
            "Check the first lines of the script. More time will not help.",
        )
        .citing(attempt.records, &[Field::RunTime, Field::ElapsedRaw, Field::Command]),
    )
}

pub fn hidden_failure(case: &JobView) -> Option<Finding> {
    let records = Some(case.latest.records).filter(|_| case.is(State::Completed))?;
    let (steps, derived) = (
        failed_steps(case),
        records.latest(|record| record.exit(Field::DerivedExitCode)).filter(|exit| !exit.is_zero()),
    );
    let how = steps
        .first()
        .and_then(|step| step.exit)
        .or(derived)
        .filter(|exit| !exit.is_zero())
        .map(|exit| format!(" with {}", exit.readable()))
        .unwrap_or_default();
    let which = match steps.as_slice() {
        [] => derived.map(|_| format!("one of its srun steps ended{how}"))?,
        [step] => format!("step {} failed{how}", step.title(case.redactor)),
        [first, ..] => {
            format!(
                "{} failed, the first of them step {}{how}",
                counted(steps.len() as u64, "step"),
                first.title(case.redactor)
            )
        }
    };
    let text = format!("The job counts as completed because its script ended with status 0, but {which}.");
    let finding = Finding::new(
        "Failed step",
        Weight::Cause,
        text,
        "Check its results. With set -e, the script stops at the first command that fails.",
    );
    let finding = finding.command(steps.is_empty().then(|| sacct_command(case.summary.id)));
    Some(steps.iter().take(1).fold(finding.citing(records, &[Field::DerivedExitCode]), |finding, step| {
        finding.citing(step.records, &[Field::State])
    }))
}

pub fn requeued(case: &JobView) -> Option<Finding> {
    let records = case.latest.records;
    let restarts = records.latest(|record| record.count(Field::Restarts)).unwrap_or(0).max(case.earlier.len() as u64);
    (restarts > 0).then_some(())?;
    let account = |(attempt, number): (&Attempt, u32)| {
        let cause = attempt
            .state
            .filter(|state| *state != State::Requeued)
            .map(|state| format!(" ({})", state.label().to_lowercase()))
            .unwrap_or_default();
        attempt
            .run_seconds
            .filter(|_| !attempt.never_started)
            .map(|run| format!("attempt {number} ran {}{cause}", readable_duration(run)))
    };
    let runs: Vec<_> = case.earlier.iter().zip(1..).filter_map(account).take(5).collect();
    let seen = if runs.is_empty() {
        ". These files don't show how long it ran before".into()
    } else {
        format!(": {}", listed(&runs))
    };
    let text = format!(
        "It was put back in the queue {}{seen}. The figures above are for the latest attempt.",
        if restarts == 1 { "once".into() } else { format!("{restarts} times") }
    );
    let finding = Finding::new(
        "Requeued",
        Weight::Warning,
        text,
        "A requeued script starts again from its top, so check that it is safe to run twice.",
    );
    let finding = finding.command((case.earlier.len() as u64 != restarts).then(|| sacct_command(case.summary.id)));
    Some(
        case.earlier
            .iter()
            .take(1)
            .fold(finding, |finding, first| finding.citing(first.records, &[Field::Submit]))
            .citing(records, &[Field::Submit, Field::Restarts]),
    )
}

pub fn suspended(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    let reported = attempt
        .records
        .latest(|s| s.seconds(Field::Suspended).or(s.seconds(Field::SuspendedRaw)))
        .filter(|seconds| *seconds > 0);
    let subtracted = || {
        attempt.records.latest(|record| record.time(Field::SuspendTime))?;
        // Exactly an hour may be daylight saving.
        Some(attempt.last_seen()?.since(attempt.start?) - attempt.run_seconds?)
            .filter(|seconds| *seconds > 0 && *seconds != HOUR)
    };
    let text = format!(
        "It was suspended for {}, which does not count towards its run time or its limit.",
        readable_duration(reported.or_else(subtracted)?)
    );
    let finding = Finding::new(
        "Suspended",
        Weight::Note,
        text,
        "Administrators and preemption suspend jobs. Nothing needs changing unless it recurs.",
    );
    Some(finding.citing(attempt.records, &[Field::SuspendTime, Field::Suspended, Field::SuspendedRaw]))
}

pub fn component(case: &JobView) -> Option<Finding> {
    let JobId { number, part: Part::Component(_) } = case.summary.id else { return None };
    let text = format!("It is one component of heterogeneous job {number}, and these figures are for it alone.");
    let finding =
        Finding::new("Component", Weight::Note, text, format!("For the others, filter all jobs by id:{number}."));
    Some(finding.citing(case.latest.records, &[Field::HetJobIdSet, Field::JobId]))
}
