//! How long the job waited, and the reasons that Slurm gave.

use super::{Fact, Findings, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::thresholds::NOTABLE_WAIT;
use crate::read::errors::CauseKind;
use crate::slurm::field::Field;
use crate::slurm::reason::{self, Kind, Meaning, Outlook};
use crate::slurm::state::Stage;
use crate::store::attempt::Attempt;
use crate::store::record::Record;
use crate::store::summary::Measure;
use crate::text::TextId;

/// More than this, and a scheduler is flitting between the same few.
const LISTED_REASONS: usize = 6;

pub struct Wait {
    /// From its submission to its start, or to when it was last seen waiting.
    pub total_seconds: Option<i64>,
    /// The part before it was eligible to start.
    pub blocked_seconds: Option<i64>,
    /// Set if it gained priority with age for only this last part of its time in the queue.
    pub aging_seconds: Option<i64>,
    /// In the order last seen.
    pub reasons: Vec<SeenReason>,
    /// Why it is waiting now. Accounting keeps only a past reason.
    pub present: Option<SeenReason>,
    /// A node whose loss left it with no node that fits.
    pub lost_node: Option<TextId>,
}

#[derive(Clone, Copy)]
pub struct SeenReason {
    pub text: TextId,
    pub meaning: Option<Meaning>,
    /// Between consecutive captures that both gave it, so at least this long.
    pub seconds: i64,
}

impl Wait {
    pub(super) fn cause_kind(&self) -> Option<CauseKind> {
        match self.present?.meaning?.kind {
            _ if self.lost_node.is_some() => Some(CauseKind::Cluster),
            Kind::DependencyNeverSatisfied => Some(CauseKind::Dependency),
            _ => None,
        }
    }

    /// The part after it became eligible.
    pub fn queued_seconds(&self) -> Option<i64> {
        Some(self.total_seconds? - self.blocked_seconds?)
    }
}

/// From its submission to its start, or to when it was last seen waiting.
pub fn total_seconds(job: &JobDetail) -> Option<i64> {
    let attempt = &job.latest;
    if attempt.stage == Stage::Waiting {
        return job.summary.get(Measure::WaitedSoFar);
    }
    if attempt.never_started {
        return Some(attempt.last_seen()?.since(attempt.submit?)).filter(|seconds| *seconds >= 0);
    }
    attempt.wait_seconds
}

/// The part of `total_seconds` before it was eligible to start.
pub fn blocked_seconds(job: &JobDetail) -> Option<i64> {
    Some(job.latest.eligible()?.since(job.latest.submit?).clamp(0, total_seconds(job)?))
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    if super::related::explains_wait(job, findings) {
        return;
    }
    let attempt = &job.latest;
    let (is_waiting, seen) = (attempt.stage == Stage::Waiting, reasons_seen(attempt));
    let reasons: Vec<_> = seen.iter().map(|seen| seen.reason).collect();
    let total_seconds = total_seconds(job);
    let was_blocked = reasons.iter().any(|reason| reason.meaning.is_some_and(|meaning| meaning.is_hold));
    if !is_waiting && !was_blocked && total_seconds < Some(NOTABLE_WAIT) {
        return;
    }
    let present = reasons.last().copied().filter(|reason| is_waiting && attempt.reason == Some(reason.text));
    let meaning = present.and_then(|reason| reason.meaning);
    let lost_node = match meaning {
        Some(meaning) if meaning.kind == Kind::BadConstraints => {
            attempt.records.latest(|it| it.text_id(Field::FailedNode))
        }
        _ => None,
    };
    let weight = match meaning {
        Some(meaning) if meaning.outlook == Outlook::Stuck => Weight::Cause,
        _ if is_waiting => Weight::Warning,
        _ => Weight::Note,
    };
    let (blocked_seconds, aging_seconds) = (blocked_seconds(job), aging_seconds(attempt));
    let wait = Wait { total_seconds, blocked_seconds, aging_seconds, reasons, present, lost_node };
    let finding = findings.add(weight, Fact::Wait(wait)).cite(attempt.records, &[Field::Submit, Field::Eligible]);
    for seen in seen {
        finding.cite_record(Some(seen.record), Field::Reason);
    }
}

fn aging_seconds(attempt: &Attempt) -> Option<i64> {
    let accrue = attempt.records.latest(|record| record.time(Field::Accrue))?;
    let start = attempt.start?;
    if accrue.since(attempt.eligible()?) >= NOTABLE_WAIT && accrue <= start { Some(start.since(accrue)) } else { None }
}

struct Sighting<'a> {
    reason: SeenReason,
    /// The first that gave it.
    record: Record<'a>,
}

/// In the order last seen.
fn reasons_seen<'a>(attempt: &Attempt<'a>) -> Vec<Sighting<'a>> {
    let mut seen: Vec<Sighting> = Vec::new();
    let mut previous: Option<Record> = None;
    for record in attempt.records.iter() {
        let is_waiting = record.meta.stage == Stage::Waiting;
        // Accounting keeps the last reason for waiting, and so does a job that ended while it waited.
        if !is_waiting && !record.format().is_accounting() && !attempt.never_started {
            continue;
        }
        let before = previous.replace(record);
        let Some(text) = record.text_id(Field::Reason) else { continue };
        let lasted = match (
            before.filter(|it| it.text_id(Field::Reason) == Some(text)).and_then(|it| it.captured()),
            record.captured(),
        ) {
            (Some(from), Some(to)) if is_waiting => to.since(from).max(0),
            _ => 0,
        };
        if let Some(index) = seen.iter().position(|known| known.reason.text == text) {
            seen[index].reason.seconds += lasted;
            seen[index..].rotate_left(1);
            continue;
        }
        // An ended job's reason, such as NonZeroExitCode, is not one for waiting.
        let meaning = reason::meaning(record.pool.raw(text));
        if is_waiting || meaning.is_some() {
            seen.push(Sighting { reason: SeenReason { text, meaning, seconds: 0 }, record });
        }
        if seen.len() > LISTED_REASONS {
            seen.remove(0);
        }
    }
    seen
}
