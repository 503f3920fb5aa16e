//! What one job shows of its need for time and memory. It is small, so a large group is gathered without its jobs.

use super::asked::Asked;
use super::memory_use::{Allowance, MemoryUse};
use super::shortage::{self, MemoryLimit, MemorySign, Timeout};
use super::sizing::{Ending, Need, TIME};
use super::thresholds::*;
use super::types::{LogMemory, Obstacle};
use crate::analysis::steps::Step;
use crate::slurm::amount::Per;
use crate::slurm::field::Field;
use crate::slurm::id::Part;
use crate::slurm::sbatch::values::TimeLimit;
use crate::slurm::state::State;
use crate::slurm::time::MINUTE;
use crate::store::usage::Basis;

/// Why this run may not show all that the job needs, of any resource.
pub fn doubt_about_run(job: &Asked) -> Option<Obstacle> {
    let attempt = job.attempt;
    // A requeued job may have gone on from a checkpoint.
    let is_rerun = attempt.all.job.attempt_records().nth(1).is_some()
        || attempt.records.latest(|record| record.count(Field::Restarts)) > Some(0);
    let ran_out_of_memory = || shortage::find_memory_shortage(job).is_some_and(|shortage| shortage.sign.ran_out());
    if job.run_seconds().is_none() {
        Some(Obstacle::NoRunTime)
    } else if is_rerun {
        Some(Obstacle::Requeued)
    } else if attempt.segments().nth(1).is_some() {
        Some(Obstacle::Resized)
    } else if job.evidence.has_failed || ran_out_of_memory() || job.launched_steps().any(Step::has_failed) {
        Some(Obstacle::PartlyFailed)
    } else if job.has_other_tasks {
        Some(Obstacle::OneTaskOfArray)
    } else {
        None
    }
}

/// A need with nothing yet known of the resource itself.
fn blank_need(job: &Asked, asked: u64) -> Need {
    Need {
        job: job.attempt.all.job.history.id,
        run_seconds: job.run_seconds().unwrap_or(0),
        cpus: job.attempt.resources.cpus.unwrap_or(0),
        units: 1.0,
        asked,
        at_least: 0,
        at_most: None,
        ending: if job.attempt.state == Some(State::Completed) { Ending::Completed } else { Ending::Unfinished },
        doubt: doubt_about_run(job),
    }
}

pub fn time_need(job: &Asked) -> Option<Need> {
    let (limit, run) = (job.limit_seconds()?, job.run_seconds());
    let mut need = Need { at_least: run.unwrap_or(0), at_most: run, ..blank_need(job, limit) };
    need.ending = match shortage::timeout(job.attempt) {
        Some(Timeout::OwnLimit) if may_have_been_shortened(job, limit) => Ending::Blocked(Obstacle::ShortenedLimit),
        Some(Timeout::OwnLimit) => Ending::RanOut { is_presumed: false },
        Some(Timeout::Early) => Ending::Blocked(Obstacle::EarlyTimeout),
        Some(Timeout::Idle) => Ending::Blocked(Obstacle::IdleTimeout),
        Some(Timeout::PerhapsIdle) => {
            Ending::Blocked(Obstacle::PerhapsIdleTimeout { seconds: TIME.with_headroom(limit.max(need.at_least)) })
        }
        None => need.ending,
    };
    need.doubt = need.doubt.or_else(|| doubt_about_time(job, need.at_least));
    Some(need)
}

/// Whether Slurm may have given less than was asked for. A line worked out from that would lower the request.
fn may_have_been_shortened(job: &Asked, limit: u64) -> bool {
    let is_as_typed = matches!(job.options.time_limit(), Some(TimeLimit::Seconds(typed)) if typed as u64 <= limit);
    job.time_min_seconds() > Some(0) && !is_as_typed
}

/// Why a limit that fits the run might not do.
fn doubt_about_time(job: &Asked, run: u64) -> Option<Obstacle> {
    let shorter = TIME.with_headroom(run);
    // Slurm may send the signal up to a minute early.
    let is_signalled = |lead: u64| run.saturating_add(lead).saturating_add(MINUTE as u64) > shorter;
    if job.time_min_seconds().is_some_and(|least| least.max(0) as u64 > shorter) {
        Some(Obstacle::TimeMin)
    } else if job.signal_lead_seconds().is_some_and(is_signalled) {
        Some(Obstacle::EarlySignal)
    } else if matches!(job.attempt.all.job.history.id.part, Part::Component(_)) {
        Some(Obstacle::OneComponent)
    } else {
        None
    }
}

pub fn memory_need(job: &Asked, allowance: Allowance) -> Need {
    let used = MemoryUse::new(job, allowance);
    let mut need = blank_need(job, allowance.bytes);
    need.units = allowance.units();
    need.at_least = used.map_or(0, |used| used.at_least);
    need.at_most = used.map(|used| used.at_most);
    need.doubt = doubt_about_memory(job, allowance).or(need.doubt);

    let Some(shortage) = shortage::find_memory_shortage(job).filter(|found| found.sign != MemorySign::AtLimit) else {
        return need;
    };
    if shortage.sign.ran_out() {
        need.at_least = used.map_or(0, |used| used.summed);
    }
    // A log speaks of one node.
    let from_log = |bytes: u64| allowance.share_out(bytes.saturating_mul(job.nodes()));
    let mut failed_allocation = None;
    match job.evidence.log_memory {
        Some(LogMemory::Killed { used_bytes: Some(bytes) }) => need.at_least = need.at_least.max(from_log(bytes)),
        Some(LogMemory::AllocationFailed { wanted_bytes: Some(bytes) }) => {
            need.at_least = need.at_least.saturating_add(from_log(bytes));
            failed_allocation = (shortage.sign == MemorySign::LogAllocation).then_some(bytes);
        }
        _ => {}
    }
    let would_have_fitted = used.is_some() && (need.at_least as f64) < need.asked as f64 * SHARE_WORTH_CUTTING;
    need.ending = match (shortage.limit, failed_allocation) {
        (_, Some(bytes)) if bytes > LARGEST_LIKELY_NODE => Ending::Blocked(Obstacle::HugeAllocation { bytes }),
        (_, Some(bytes)) if would_have_fitted => Ending::Blocked(Obstacle::AllocationWithinLimit { bytes }),
        (MemoryLimit::Step { bytes }, _) => Ending::Blocked(Obstacle::StepLimit { bytes }),
        (MemoryLimit::WholeNode, _) => Ending::Blocked(Obstacle::WholeNode),
        _ if allowance.is_spread_unknown => Ending::Blocked(Obstacle::UnknownSpread),
        _ if shortage.sign == MemorySign::AboveLimit => Ending::AboveLimit,
        _ => Ending::RanOut { is_presumed: shortage.sign == MemorySign::KilledAtLimit },
    };
    need
}

/// Why less memory might not be enough, whatever the peak.
fn doubt_about_memory(job: &Asked, allowance: Allowance) -> Option<Obstacle> {
    let attempt = job.attempt;
    let Some(peak) = attempt.usage.peak else { return Some(Obstacle::NoPeak) };
    let is_spread = job.nodes() > 1;
    let is_one_task = |step: &Step| step.usage.peak.is_some_and(|peak| peak.basis == Basis::LargestTask);
    let obstacle = if peak.basis == Basis::LargestTask || job.launched_steps().any(is_one_task) {
        Obstacle::OneTaskMeasured
    } else if is_spread && job.launched_steps().all(|step| step.usage.peak.is_none()) {
        Obstacle::FirstNodeMeasured
    } else if job.is_node_count_guessed() {
        Obstacle::NoNodeCount
    } else if job.run_seconds().is_none() {
        Obstacle::NoRunTime
    } else if attempt.sampled_seconds().is_none() {
        Obstacle::NoSampleTime
    } else if !shortage::is_sampled_late(attempt) {
        if job.run_seconds() <= Some(SHORTEST_RUN_TO_CUT) { Obstacle::ShortRun } else { Obstacle::EarlySample }
    } else if is_spread && allowance.per == Per::Node && !job.is_node_count_fixed() {
        Obstacle::NodeCountNotFixed
    } else if job.is_set_by_srun("mem") {
        Obstacle::SetBySrun
    } else {
        return None;
    };
    Some(obstacle)
}
