//! Why the job waited.

use super::{Finding, Weight};
use crate::analysis::thresholds::NOTABLE_WAIT;
use crate::slurm::field::Field;
use crate::slurm::reason::{self, Meaning};
use crate::slurm::state::Stage;
use crate::slurm::time::Time;
use crate::store::attempt::Attempt;
use crate::store::record::Record;
use crate::view::format::readable_duration;
use crate::view::job::JobView;
use crate::view::words::{command_id, scontrol_command};

/// More than this, and a scheduler is flitting between the same few.
const LISTED_REASONS: usize = 6;
const REMOVE_THE_CAUSE: &str = "Waiting alone would not have helped, so remove that cause before you submit it again.";
const RECORD_IT: &str = "To see why a job waits, record it from the moment that it is submitted with record-job.sh, \
                         which Jobscope offers under Help.";

struct Seen<'a> {
    reason: String,
    meaning: Option<Meaning>,
    record: Record<'a>,
    /// Between consecutive captures that both gave it.
    seconds: i64,
}

/// In the order last seen.
fn reasons_seen<'a>(attempt: &Attempt<'a>) -> Vec<Seen<'a>> {
    let (mut seen, mut last): (Vec<Seen>, Option<(_, Option<Time>)>) = (Vec::new(), None);
    // Accounting keeps the last reason for waiting, and so does a job that ended while it waited.
    let tells = |s: &Record| s.meta.stage == Stage::Waiting || s.format().is_accounting() || attempt.never_started;
    for record in attempt.records.iter().filter(tells) {
        let Some(id) = record.text_id(Field::Reason) else {
            last = None;
            continue;
        };
        let (reason, is_waiting) = (record.pool.raw(id), record.meta.stage == Stage::Waiting);
        let before = last
            .replace((id, record.captured()))
            .filter(|(before, _)| *before == id && is_waiting)
            .and_then(|(_, time)| time);
        let lasted = before.zip(record.captured()).map_or(0, |(before, now)| now.since(before).max(0));
        match seen.iter().position(|known| known.reason == reason) {
            Some(index) => {
                seen[index].seconds += lasted;
                seen[index..].rotate_left(1);
            }
            None => {
                let meaning = reason::meaning(record.pool.raw(id));
                seen.extend((is_waiting || meaning.is_some()).then(|| Seen {
                    reason: reason.into(),
                    meaning,
                    record,
                    seconds: 0,
                }));
            }
        }
        if seen.len() > LISTED_REASONS {
            seen.remove(0);
        }
    }
    seen
}

pub fn explained(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    let (seen, is_waiting) = (reasons_seen(attempt), attempt.stage == Stage::Waiting);
    let until = attempt.start.or(attempt.last_seen().filter(|_| attempt.never_started));
    let total = attempt.wait_seconds.or_else(|| Some(until?.since(attempt.submit?))).filter(|seconds| *seconds >= 0);
    let is_notable = total.is_some_and(|seconds| seconds >= NOTABLE_WAIT);
    let was_held = seen.iter().any(|seen| seen.meaning.is_some_and(|meaning| meaning.is_hold));
    (is_notable || is_waiting || was_held).then_some(())?;

    let mut sentences: Vec<String> =
        total.filter(|total| *total > 0).map(|total| split(attempt, total)).into_iter().collect();
    sentences.extend(seen.iter().map(|seen| {
        let lasted = if seen.seconds > 0 {
            format!(", for at least {}", readable_duration(seen.seconds))
        } else {
            String::new()
        };
        let meaning = seen.meaning.map_or(" Jobscope does not know this reason.".into(), |meaning| {
            format!(" Slurm says that when {}.", meaning.what)
        });
        format!("Slurm gave the reason {}{lasted}.{meaning}", seen.reason)
    }));
    let current = seen.last().filter(|_| !is_waiting || attempt.reason.is_some()).and_then(|seen| seen.meaning);
    if seen.is_empty() {
        let was_captured =
            attempt.records.iter().any(|s| s.meta.stage == Stage::Waiting && s.slot(Field::Reason).is_some());
        sentences.push(
            if was_captured {
                "Slurm had not yet given a reason."
            } else {
                "No capture was taken while it waited, so the reason is not recorded."
            }
            .into(),
        );
    }
    let id = case.summary.id;
    let (weight, next, command) = match current {
        Some(meaning) if !meaning.passes && attempt.never_started => {
            let is_own_hold = is_waiting && seen.last().is_some_and(|seen| seen.reason == "JobHeldUser");
            let next =
                if is_waiting { format!("Waiting will not help. {}", meaning.next) } else { REMOVE_THE_CAUSE.into() };
            (
                if is_waiting { Weight::Cause } else { Weight::Warning },
                next,
                is_own_hold.then(|| format!("scontrol release {}", command_id(id))),
            )
        }
        Some(meaning) if is_waiting => (Weight::Warning, format!("This passes by itself. {}", meaning.next), None),
        None if is_waiting => {
            (Weight::Warning, "Capture it again later, and drop that file here too:".into(), Some(scontrol_command(id)))
        }
        Some(meaning) if meaning.is_hold => {
            (Weight::Note, "A smaller request would not have shortened the time that it was held.".into(), None)
        }
        Some(_) => (Weight::Note, "A shorter time limit and a smaller request fit into gaps sooner.".into(), None),
        None => (Weight::Note, RECORD_IT.into(), None),
    };
    let finding = Finding::new("Wait", weight, sentences.join(" "), next)
        .command(command)
        .citing(attempt.records, &[Field::Submit, Field::Eligible]);
    Some(seen.iter().fold(finding, |finding, seen| finding.citing_in(Some(seen.record), Field::Reason)))
}

/// The wait, split at EligibleTime.
fn split(attempt: &Attempt, total: i64) -> String {
    let verb = if attempt.stage == Stage::Waiting { "had waited" } else { "waited" };
    let held = attempt.eligible().zip(attempt.submit).map(|(eligible, submit)| eligible.since(submit).clamp(0, total));
    let accrued =
        attempt.records.latest(|record| record.time(Field::Accrue)).zip(attempt.eligible()).zip(attempt.start);
    let aging =
        accrued.filter(|((accrue, eligible), start)| accrue.since(*eligible) >= NOTABLE_WAIT && accrue <= start);
    let aging = aging
        .map(|((accrue, _), start)| {
            format!(" It gained priority with age only in the last {}.", readable_duration(start.since(accrue)))
        })
        .unwrap_or_default();
    match held {
        None => format!("It {verb} {}.", readable_duration(total)),
        Some(0) => format!("It was eligible at once, and {verb} {} in the queue.{aging}", readable_duration(total)),
        Some(held) if held == total => {
            format!("It {verb} {}, all of it held back before it was eligible to start.", readable_duration(total))
        }
        Some(held) => format!(
            "It {verb} {}: {} held back before it was eligible, then {} in the queue.{aging}",
            readable_duration(total),
            readable_duration(held),
            readable_duration(total - held)
        ),
    }
}
