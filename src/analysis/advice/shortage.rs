//! Whether a job ran out of memory or time. Findings and advice both ask here, so that they never disagree.

use super::asked::{Asked, srun_options, step_nodes, tres};
use super::memory_use::{Allowance, MemoryUse, has_memory_by_cpus};
use super::thresholds::*;
use super::types::{Evidence, LogMemory};
use crate::analysis::steps::Step;
use crate::slurm::exit::{Exit, OUT_OF_MEMORY_MARKER, SHELL_SIGNAL_BASE};
use crate::slurm::field::Field;
use crate::slurm::state::{State, canceller};
use crate::store::attempt::Attempt;
use crate::store::history::Role;
use crate::store::record::Record;

const SIGKILL: u8 = 9;

#[derive(Clone, Copy)]
pub struct MemoryShortage<'a> {
    pub sign: MemorySign,
    pub limit: MemoryLimit,
    /// The record of a step that was killed, from accounting or from a log.
    pub killed_step: Option<Record<'a>>,
}

/// What shows it, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemorySign {
    /// The job's state is OUT_OF_MEMORY.
    State,
    /// Its exit code is `0:125`.
    Marker,
    /// A step's state says so, or slurmstepd's oom-kill message about a step.
    Step,
    LogKill,
    LogAllocation,
    /// SIGKILL ended it with its memory full. Without cgroups, that is all that Slurm records.
    KilledAtLimit,
    /// It used more than its limit and was not killed, so the limit is not enforced.
    AboveLimit,
    /// Memory was full, which file cache alone can do.
    AtLimit,
}

impl MemorySign {
    /// Whether something failed for want of memory.
    pub fn ran_out(self) -> bool {
        !matches!(self, Self::AboveLimit | Self::AtLimit)
    }
}

/// Which limit it met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryLimit {
    Job,
    /// A step's own `srun --mem`, in bytes on each node. The job had more.
    Step {
        bytes: u64,
    },
    /// The job had all of its nodes' memory, through `--mem=0`.
    WholeNode,
}

/// Whether and how an attempt ran out of memory, or came to its limit.
pub fn memory_shortage<'a>(attempt: &Attempt<'a>, evidence: Evidence) -> Option<MemoryShortage<'a>> {
    find_memory_shortage(&Asked::new(attempt, evidence))
}

pub(super) fn find_memory_shortage<'a>(job: &Asked<'a, '_>) -> Option<MemoryShortage<'a>> {
    let attempt = job.attempt;
    let is_kill = |record: &Record| record.meta.role != Role::Job && record.meta.state == Some(State::OutOfMemory);
    let mut kills: Vec<Record> = attempt.all.iter().filter(is_kill).collect();
    // Slurm often marks the extern step too, when another step was the one killed.
    if kills.iter().any(|record| record.step() != Some("extern")) {
        kills.retain(|record| record.step() != Some("extern"));
    }
    let killed_at_own_limit: Vec<&Step> = job.steps.iter().filter(|step| was_killed_at_own_limit(job, step)).collect();
    let killed_step = kills.last().copied().or_else(|| killed_at_own_limit.last()?.records.iter().next_back());

    let sign = match job.evidence.log_memory {
        _ if attempt.state == Some(State::OutOfMemory) => MemorySign::State,
        _ if attempt.exit.is_some_and(|exit| exit.signal == OUT_OF_MEMORY_MARKER) => MemorySign::Marker,
        _ if !kills.is_empty() => MemorySign::Step,
        Some(LogMemory::Killed { .. }) => MemorySign::LogKill,
        Some(LogMemory::AllocationFailed { .. }) => MemorySign::LogAllocation,
        None if !killed_at_own_limit.is_empty() => MemorySign::KilledAtLimit,
        None => sign_from_peak(job)?,
    };

    let killed_ids: rustc_hash::FxHashSet<&str> = kills.iter().filter_map(|record| record.step()).collect();
    let mut killed: Vec<&Step> = job.steps.iter().filter(|step| killed_ids.contains(step.id)).collect();
    if kills.is_empty() {
        killed = killed_at_own_limit;
    }
    // If any killed step had all that the job could give, the job needs more.
    let own_limits: Option<Vec<u64>> = killed.iter().map(|step| own_limit(job, step)).collect();
    let limit = match own_limits.and_then(|limits| limits.into_iter().max()) {
        Some(bytes) => MemoryLimit::Step { bytes },
        None if job.memory().is_some_and(|request| request.bytes == 0) => MemoryLimit::WholeNode,
        None => MemoryLimit::Job,
    };
    Some(MemoryShortage { sign, limit, killed_step })
}

fn sign_from_peak(job: &Asked) -> Option<MemorySign> {
    let allowance = Allowance::new(job).filter(|allowance| !allowance.is_spread_unknown)?;
    let used = MemoryUse::new(job, allowance)?;
    let share = |bytes: u64| bytes as f64 / allowance.bytes as f64;
    let is_from_capture = job.attempt.usage.peak.is_some_and(|peak| peak.field == Field::MaxRam);
    let rounding = if is_from_capture { allowance.share_out(CAPTURE_ERROR_BYTES) } else { 0 };

    // A time limit or scancel also ends in SIGKILL, so only a failure counts.
    let was_killed = job.attempt.state == Some(State::Failed)
        && (is_sigkill(job.attempt.exit) || job.launched_steps().any(|step| is_sigkill(step.exit)));
    // Older releases record their own kill as `CANCELLED by 0`. So does an administrator, so it must be over the limit.
    let is_by_root = |record: Record| record.text(Field::State).and_then(canceller) == Some("0");
    let was_cancelled_by_slurm = job.attempt.records.iter().any(is_by_root) && used.at_least > allowance.bytes;
    if was_cancelled_by_slurm || (was_killed && share(used.summed) >= AT_LIMIT_SHARE) {
        Some(MemorySign::KilledAtLimit)
    } else if share(used.at_least.saturating_sub(rounding)) > ABOVE_LIMIT_SHARE {
        Some(MemorySign::AboveLimit)
    } else if share(used.at_least) >= AT_LIMIT_SHARE {
        Some(MemorySign::AtLimit)
    } else {
        None
    }
}

/// `0:9`, or a shell's `137:0`, which sacct's text prints as `9:0` before Slurm 25.11.
fn is_sigkill(exit: Option<Exit>) -> bool {
    exit.is_some_and(|exit| exit.signal == SIGKILL || [SIGKILL, SHELL_SIGNAL_BASE + SIGKILL].contains(&exit.status))
}

fn was_killed_at_own_limit(job: &Asked, step: &Step) -> bool {
    if !matches!(job.attempt.state, Some(State::Failed | State::Completed)) || !is_sigkill(step.exit) {
        return false;
    }
    let Some((limit, peak)) = own_limit(job, step).zip(step.usage.peak) else { return false };
    (peak.bytes / step_nodes(step).unwrap_or(1)) as f64 >= limit as f64 * AT_LIMIT_SHARE
}

/// What a step asked for on each node, if that is less than its job could have given it.
fn own_limit(job: &Asked, step: &Step) -> Option<u64> {
    if !step.is_launched() {
        return None;
    }
    let options = srun_options(step);
    let typed = options.as_ref().and_then(|options| options.memory()).filter(|request| request.bytes > 0);
    // A step that takes some of the CPUs inherits their share of --mem-per-cpu, which is the job's to raise.
    let is_own = if options.is_some() { typed.is_some() } else { !has_memory_by_cpus(job, step) };
    let allocated = tres(step.records, Field::AllocTres).memory_bytes;
    let bytes = allocated.map(|total| total / step_nodes(step).unwrap_or(1)).or(typed.map(|request| request.bytes))?;
    let of_job = job.attempt.resources.memory_bytes? / job.nodes();
    if is_own && (bytes as f64) < of_job as f64 * AT_LIMIT_SHARE { Some(bytes) } else { None }
}

/// What lay behind the state TIMEOUT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    /// It worked until its own limit, or nothing shows otherwise.
    OwnLimit,
    /// It ended well before its limit. Slurm also sets TIMEOUT when a reservation ends, when a budget runs out,
    /// and when srun or salloc stops responding (`job_time_limit` in slurmctld).
    Early,
    /// It reached its limit, and samples show that it did next to nothing.
    Idle,
    /// Its TotalCPU is next to nothing, but that can miss processes that were killed, and there are no samples.
    PerhapsIdle,
}

/// `None` unless the attempt's state is TIMEOUT.
pub fn timeout(attempt: &Attempt) -> Option<Timeout> {
    if attempt.state != Some(State::Timeout) {
        return None;
    }
    let was_inactive = attempt.records.latest(|record| record.text(Field::Reason)) == Some("InactiveLimit");
    let is_early = attempt
        .run_seconds
        .zip(attempt.limit_seconds)
        .is_some_and(|(run, limit)| run as f64 + (EARLY_TIMEOUT_SLACK as f64) < limit as f64 * EARLY_TIMEOUT_SHARE);
    if was_inactive || is_early {
        return Some(Timeout::Early);
    }
    Some(idleness(attempt).unwrap_or(Timeout::OwnLimit))
}

fn idleness(attempt: &Attempt) -> Option<Timeout> {
    let run = u64::try_from(attempt.run_seconds?).ok().filter(|run| *run >= SHORTEST_RUN_TO_CALL_IDLE)?;
    let usage = &attempt.usage;
    let steps: Vec<Step> = Step::all(attempt).filter(|step| step.id != "extern").collect();
    let samples: Vec<Option<i64>> = steps.iter().map(sampled_cpu_millis).collect();
    let sampled = samples.iter().flatten().copied().reduce(i64::saturating_add);

    let cores = usage.cpu_millis.max(sampled)? as f64 / 1000.0 / run as f64;
    let moved = usage.read_bytes.unwrap_or(0).saturating_add(usage.written_bytes.unwrap_or(0));
    let was_working =
        cores >= IDLE_CORES || moved / run > IDLE_BYTES_PER_SECOND || usage.gpu_percent > Some(IDLE_GPU_PERCENT);
    // Without srun, the work may have been on nodes that Slurm did not measure.
    let is_partly_seen = attempt.usage.is_cpu_of_first_node;
    let is_seen_late = usage.is_cpu_final || is_sampled_late(attempt);
    if was_working || is_partly_seen || !is_seen_late {
        return None;
    }
    let is_all_sampled = sampled.is_some() && samples.iter().all(Option::is_some);
    Some(if is_all_sampled { Timeout::Idle } else { Timeout::PerhapsIdle })
}

/// CPU time that Slurm polled while the step ran, which a kill does not lose.
fn sampled_cpu_millis(step: &Step) -> Option<i64> {
    let polled = |record: Record| record.used(Field::UsageInTotal).cpu_millis.or(record.millis(Field::AveCpu));
    step.records.iter().filter_map(polled).max()
}

pub(super) fn is_sampled_late(attempt: &Attempt) -> bool {
    let times = attempt.sampled_seconds().zip(attempt.run_seconds);
    times.is_some_and(|(sampled, run)| sampled as f64 >= run as f64 * LATE_SAMPLE_SHARE)
}
