//! Whether the job ran out of memory, and otherwise how much of it was used.

use super::{Fact, Finding, Findings, Weight};
use crate::analysis::detail::{JobDetail, was_killed_at_memory_limit};
use crate::analysis::thresholds::{AT_LIMIT_SHARE, SHARE_WORTH_CUTTING, SHORTEST_RUN_TO_CUT};
use crate::slurm::exit::OUT_OF_MEMORY_MARKER;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::store::history::Role;
use crate::store::usage::Basis;

pub enum MemoryFact<'a> {
    RanOut {
        step: Option<&'a str>,
    },
    /// SIGKILL with its memory at the limit, which is how a site without cgroups shows it.
    KilledAtLimit,
    /// File cache can fill memory harmlessly, so this alone proves nothing.
    AtLimit,
    /// An upper estimate reaches the limit, and the true total is not known.
    EstimateAtLimit,
    FirstNodeOnly,
    LargestTaskOnly,
    MostlyUnused,
}

pub(super) fn find_kill<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    let killed =
        attempt.all.iter().rev().find(|it| it.meta.role != Role::Job && it.meta.state == Some(State::OutOfMemory));
    let is_marked = attempt.exit.is_some_and(|exit| exit.signal == OUT_OF_MEMORY_MARKER);
    let fact = if job.is(State::OutOfMemory) || is_marked || killed.is_some() {
        MemoryFact::RanOut { step: killed.and_then(|record| record.step()) }
    } else if was_killed_at_memory_limit(attempt) {
        MemoryFact::KilledAtLimit
    } else {
        return;
    };
    let finding = findings.add(Weight::Cause, Fact::Memory(fact));
    finding.cite(attempt.records, &[Field::State]).cite_record(killed, Field::Message);
    cite_memory(job, finding);
}

pub(super) fn find_use<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    if findings.iter().any(|finding| matches!(finding.fact, Fact::Memory(_))) {
        return;
    }
    let (Some(peak), Some(share)) = (job.latest.usage.peak, job.memory_share()) else { return };
    let is_long_success = job.is(State::Completed) && job.latest.run_seconds > Some(SHORTEST_RUN_TO_CUT);
    let (weight, fact) = match peak.basis {
        Basis::FirstNode => (Weight::Note, MemoryFact::FirstNodeOnly),
        Basis::UpperEstimate if share >= AT_LIMIT_SHARE => (Weight::Note, MemoryFact::EstimateAtLimit),
        _ if share >= AT_LIMIT_SHARE => (Weight::Tip, MemoryFact::AtLimit),
        Basis::LargestTask => (Weight::Note, MemoryFact::LargestTaskOnly),
        _ if share < SHARE_WORTH_CUTTING && is_long_success => (Weight::Tip, MemoryFact::MostlyUnused),
        _ => return,
    };
    cite_memory(job, findings.add(weight, Fact::Memory(fact)));
}

/// Cites the peak, and the memory allocated.
pub(super) fn cite_memory(job: &JobDetail, finding: &mut Finding) {
    if let Some(peak) = job.latest.usage.peak {
        finding.cite_record(Some(job.job.record(peak.meta)), peak.field);
    }
    let fields =
        [Field::AllocTres, Field::Tres, Field::ReqTres, Field::ReqMem, Field::MemoryPerNode, Field::MemoryPerCpu];
    if let Some(field) = fields.into_iter().find(|field| job.latest.records.with(*field).is_some()) {
        finding.cite(job.latest.records, &[field]);
    }
}
