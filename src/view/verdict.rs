//! One or two plain sentences on what happened.

use crate::analysis::thresholds::{AT_LIMIT_SHARE, DIED_AT_ONCE_SECONDS, NOTABLE_WAIT};
use crate::read::problem::shortened;
use crate::slurm::exit::OUTPUT_FILE_MARKER;
use crate::slurm::field::Field;
use crate::slurm::reason;
use crate::slurm::state::{Stage, State};
use crate::store::summary::Label;
use crate::store::usage::Basis;
use crate::view::findings::outcome::{canceller, failed_steps, forgotten};
use crate::view::format::readable_duration;
use crate::view::format::{counted, percent, readable_size};
use crate::view::job::JobView;

pub fn of(case: &JobView) -> String {
    let sentences = match case.latest.stage {
        Stage::Waiting => waiting(case),
        _ if case.latest.never_started => (never_started(case), None),
        _ => (ran(case), remark(case)),
    };
    [Some(sentences.0), sentences.1].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// `prefix` and the duration, or nothing if it is not known.
fn clause(prefix: &str, seconds: Option<i64>) -> String {
    seconds
        .filter(|seconds| *seconds >= 0)
        .map(|seconds| format!("{prefix}{}", readable_duration(seconds)))
        .unwrap_or_default()
}

fn waited(case: &JobView) -> Option<i64> {
    Some(case.latest.last_seen()?.since(case.latest.submit?))
}

fn waiting(case: &JobView) -> (String, Option<String>) {
    let again = if case.earlier.is_empty() { "" } else { " again" };
    let opening =
        format!("Waiting{again} when last seen{}", clause(", after ", waited(case).filter(|seconds| *seconds > 0)));
    let reason = case.latest.reason.map(|reason| case.shown(reason));
    let meaning = reason.as_deref().and_then(reason::meaning);
    let forecast = case
        .latest
        .forecast_start()
        .map(|time| format!("Slurm's forecast for its start is {}, which may change.", time.readable()));
    match (meaning, reason) {
        (Some(meaning), _) if meaning.passes => (format!("{opening}, because {}.", meaning.what), forecast),
        (Some(meaning), _) => (format!("{opening}, because {}.", meaning.what), Some("Waiting will not help.".into())),
        (None, Some(reason)) => (format!("{opening}, with the reason {reason}."), forecast),
        (None, None) => (format!("{opening}, with no reason given."), forecast),
    }
}

fn never_started(case: &JobView) -> String {
    let after = clause(" after waiting ", waited(case).filter(|_| case.latest.end.is_some()));
    match case.latest.state {
        Some(State::Deadline) => format!(
            "Removed from the queue{after}, because it could no longer finish by its deadline. It never started."
        ),
        Some(state) => format!("{}{}{after}. It never started.", state.label(), by(case)),
        None => "It had not started, and these files don't give its state.".into(),
    }
}

fn by(case: &JobView) -> String {
    canceller(case).map(|who| format!(" by {who}")).unwrap_or_default()
}

/// ` on 2 GPUs (a100)`, or ` on 16 cores`
fn hardware(case: &JobView) -> String {
    let held = case.latest.resources;
    let kind = case.summary.label(Label::GpuType).map(|kind| format!(" ({})", case.shown(kind))).unwrap_or_default();
    let gpus = held.gpus.filter(|gpus| *gpus > 0).map(|gpus| counted(gpus, "GPU") + &kind);
    gpus.or(held.cpus.map(|cpus| counted(cpus, "core"))).map(|what| format!(" on {what}")).unwrap_or_default()
}

fn ran(case: &JobView) -> String {
    let attempt = &case.latest;
    let after = clause(" after ", attempt.run_seconds);
    let wait = clause(", having waited ", attempt.wait_seconds.filter(|wait| *wait >= NOTABLE_WAIT));
    let on_attempt =
        if case.earlier.is_empty() { String::new() } else { format!(" at attempt {}", case.earlier.len() + 1) };
    let Some(state) = attempt.state else {
        return match (attempt.end, attempt.run_seconds) {
            (Some(_), _) => format!("Ended{after}, but these files don't say how."),
            (None, seconds) => {
                format!("It was seen to run{}, but these files don't give its state.", clause(" for ", seconds))
            }
        };
    };
    let opening = match state {
        State::Completed => format!("Completed{on_attempt}{after}{}", hardware(case)),
        State::Failed => {
            let when = if attempt.run_seconds.is_some_and(|run| run <= DIED_AT_ONCE_SECONDS) {
                " at once".into()
            } else {
                after
            };
            let how = attempt.exit.filter(|exit| !exit.is_zero()).map(|exit| match exit.signal {
                OUTPUT_FILE_MARKER => ", because Slurm could not open its output file".into(),
                _ => format!(" with {}", exit.readable()),
            });
            format!("Failed{on_attempt}{when}{}", how.unwrap_or_default())
        }
        State::OutOfMemory => {
            let held = attempt.resources.memory_bytes.map(|bytes| format!(", with {} held", readable_size(bytes)));
            format!("Ran out of memory{after}{}", held.unwrap_or_default())
        }
        State::Timeout => format!("Stopped at its time limit{}", clause(" of ", attempt.limit_seconds)),
        State::NodeFail => format!("Ended{after} because a node failed"),
        State::BootFail => "Ended because a node failed to boot".into(),
        State::Deadline => format!("Stopped at its deadline{after}"),
        State::Preempted => format!("Preempted by another job{after}"),
        State::Cancelled => format!("Cancelled{}{}", by(case), clause(" after running for ", attempt.run_seconds)),
        State::Requeued => format!("Put back in the queue{after}; these files don't show the next attempt"),
        State::Revoked => "Revoked here, because another cluster of the federation started it".into(),
        State::Completing | State::StageOut => {
            return format!(
                "Finishing when last seen{}. Its outcome is not in these files.",
                clause(", after ", attempt.run_seconds)
            );
        }
        _ => {
            let of_limit = clause(" of its limit of ", attempt.limit_seconds.filter(|_| attempt.run_seconds.is_some()));
            format!(
                "{}{} when last seen{}{of_limit}",
                state.label(),
                hardware(case),
                clause(", having used ", attempt.run_seconds)
            )
        }
    };
    let wait = if state.stage() == Stage::Ended { wait } else { String::new() };
    format!("{opening}{wait}.")
}

/// The one other thing most worth knowing.
fn remark(case: &JobView) -> Option<String> {
    if forgotten(case).is_some() {
        return Some("It has ended since, but these files don't say how.".into());
    }
    if let Some((_, _, line)) = case.clues().first().filter(|_| case.is(State::Failed)) {
        return Some(format!("Its log says: “{}”", shortened(line, 160)));
    }
    if case.is(State::Completed)
        && (!failed_steps(case).is_empty()
            || case.latest.records.latest(|s| s.exit(Field::DerivedExitCode)).is_some_and(|exit| !exit.is_zero()))
    {
        return Some("One of its steps failed all the same, so check the results.".into());
    }
    let (peak, share) = (case.latest.usage.peak?, case.memory_share().filter(|_| !case.is(State::OutOfMemory))?);
    let subject = if peak.basis == Basis::LargestTask { "its largest task" } else { "it" };
    let opening = if case.latest.is_accounted() {
        format!("I{}", &subject[1..])
    } else {
        format!("By the last sample, {subject} had")
    };
    Some(match peak.basis {
        Basis::FirstNode => return None,
        Basis::UpperEstimate if share >= AT_LIMIT_SHARE => return None,
        Basis::UpperEstimate => format!("{opening} used at most {} of the memory held.", percent(share.max(0.01))),
        _ if share * AT_LIMIT_SHARE > 1.0 => format!("{opening} used more memory than was held."),
        _ if share >= AT_LIMIT_SHARE => format!("{opening} reached the limit of the memory held."),
        _ => format!("{opening} used {} of the memory held.", percent(share)),
    })
}
