//! Whether the job ran out of memory, and otherwise how much of it was used.

use super::log::quote_of;
use super::script;
use super::{Fact, Finding, Findings, Weight};
use crate::analysis::advice::{self, MemoryLimit, MemorySign};
use crate::analysis::detail::JobDetail;
use crate::analysis::script::Effect;
use crate::analysis::thresholds::{AT_LIMIT_SHARE, SHARE_WORTH_CUTTING, SHORTEST_RUN_TO_CUT};
use crate::read::errors::CauseKind;

use crate::slurm::field::Field;
use crate::slurm::state::State;

use crate::store::usage::Basis;

pub enum MemoryFact<'a> {
    /// It is only likely where the sign is SIGKILL with memory full, which is all that a site without cgroups records.
    RanOut {
        step: Option<&'a str>,
        limit: MemoryLimit,
        is_certain: bool,
    },
    /// It went well past its limit and was not killed, so the limit is not enforced.
    AboveLimit,
    /// File cache can fill memory harmlessly, so this alone proves nothing.
    AtLimit,
    /// An upper estimate reaches the limit, and the true total is not known.
    EstimateAtLimit,
    FirstNodeOnly,
    LargestTaskOnly,
    MostlyUnused,
}

pub(super) fn find_kill<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    if script::explains(job, Effect::OutOfMemory) {
        return;
    }
    let Some(shortage) = advice::memory_shortage(&job.latest, job.evidence()) else { return };
    let step = shortage.killed_step.and_then(|record| record.step());
    let (weight, fact) = match shortage.sign {
        // The program's own message is the better finding, since its cure depends on the program.
        MemorySign::LogAllocation => return,
        MemorySign::AboveLimit => (Weight::Warning, MemoryFact::AboveLimit),
        MemorySign::AtLimit => (Weight::Tip, MemoryFact::AtLimit),
        sign => (
            Weight::Cause,
            MemoryFact::RanOut { step, limit: shortage.limit, is_certain: sign != MemorySign::KilledAtLimit },
        ),
    };
    let finding = findings.add(weight, Fact::Memory(fact));
    if weight == Weight::Cause {
        finding.cite(job.latest.records, &[Field::State]).quote = quote_of(job, CauseKind::Memory);
    }
    cite_memory(job, finding);
}

pub(super) fn find_use<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    if findings.iter().any(|finding| matches!(finding.fact, Fact::Memory(_))) {
        return;
    }
    let (Some(peak), Some(share)) = (job.latest.usage.peak, job.memory_share()) else { return };
    let is_long_success =
        job.is(State::Completed) && !findings.has_cause() && job.latest.run_seconds > Some(SHORTEST_RUN_TO_CUT as i64);
    let (weight, fact) = match peak.basis {
        Basis::FirstNode => (Weight::Note, MemoryFact::FirstNodeOnly),
        Basis::UpperEstimate if share >= AT_LIMIT_SHARE => (Weight::Note, MemoryFact::EstimateAtLimit),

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
