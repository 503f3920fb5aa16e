//! What else happened to the job on its way: requeues, resizes and suspensions.

use super::{Fact, Findings, Weight};
use crate::analysis::detail::JobDetail;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use crate::slurm::time::HOUR;

pub enum HistoryFact {
    /// `restarts` may be more than the files show attempts for.
    Requeued {
        restarts: u64,
    },
    Resized {
        first_cpus: Option<u64>,
        last_cpus: Option<u64>,
    },
    Suspended {
        seconds: i64,
    },
    /// One part of the heterogeneous job `leader`.
    Component {
        leader: u32,
    },
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let records = job.latest.records;
    let restarts = records.latest(|record| record.count(Field::Restarts)).unwrap_or(0).max(job.earlier.len() as u64);
    if restarts > 0 {
        let finding = findings.add(Weight::Note, Fact::History(HistoryFact::Requeued { restarts }));
        if let Some(first) = job.earlier.first() {
            finding.cite(first.records, &[Field::Submit]);
        }
        finding.cite(records, &[Field::Submit, Field::Restarts]);
    }
    let mut segments = job.latest.segments();
    if let (Some(first), Some(last)) = (segments.next(), segments.last()) {
        let fact = HistoryFact::Resized { first_cpus: first.resources.cpus, last_cpus: last.resources.cpus };
        findings.add(Weight::Note, Fact::History(fact)).cite(records, &[Field::ResizeTime, Field::AllocTres]);
    }
    if let Some(seconds) = suspended_seconds(job) {
        let finding = findings.add(Weight::Note, Fact::History(HistoryFact::Suspended { seconds }));
        finding.cite(records, &[Field::SuspendTime, Field::Suspended, Field::SuspendedRaw]);
    }
    if let JobId { number, part: Part::Component(_) } = job.summary.id {
        let finding = findings.add(Weight::Note, Fact::History(HistoryFact::Component { leader: number }));
        finding.cite(records, &[Field::HetJobIdSet, Field::JobId]);
    }
}

fn suspended_seconds(job: &JobDetail) -> Option<i64> {
    let attempt = &job.latest;
    let reported = attempt.records.latest(|it| it.seconds(Field::Suspended).or(it.seconds(Field::SuspendedRaw)));
    if reported > Some(0) {
        return reported;
    }
    attempt.records.latest(|record| record.time(Field::SuspendTime))?;
    let gap = attempt.last_seen()?.since(attempt.start?) - attempt.run_seconds?;
    // Exactly an hour may be daylight saving.
    if gap > 0 && gap != HOUR { Some(gap) } else { None }
}
