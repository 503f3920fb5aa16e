//! The next request for one job, with its lines made right together.

use super::asked::Asked;
use super::devices;
use super::memory_use::{Allowance, units};
use super::observe::{memory_need, time_need};
use super::partition;
use super::shortage::{self, Timeout};
use super::sizing::{Decision, MEMORY, TIME};
use super::types::{Evidence, LogMemory, NextRequest, Obstacle, OldRequest, Resource, Why};
use crate::analysis::detail::JobDetail;
use crate::slurm::amount::Per;
use crate::slurm::id::Part;

pub fn for_job(detail: &JobDetail, evidence: Evidence) -> NextRequest {
    let attempt = &detail.latest;
    if attempt.never_started {
        return NextRequest::default();
    }
    let job = Asked { has_other_tasks: has_other_tasks(detail), ..Asked::new(attempt, evidence) };
    let old = OldRequest {
        time_seconds: job.limit_seconds(),
        memory: job.memory(),
        cpus_per_task: job.cpus_per_task(),
        gpus: devices::old_gpus(&job),
    };
    let mut next = NextRequest { old, jobs: 1, ..NextRequest::default() };

    // CPUs and GPUs come first, since time and memory depend on them.
    if let Some(cpus) = devices::decide_cpus(&job) {
        (next.cpus_per_task, next.why.cpus) = (cpus.amount, Some(cpus.why));
    }
    if let Some(gpus) = devices::decide_gpus(&job) {
        (next.gpus, next.why.gpus) = (gpus.amount, Some(gpus.why));
    }
    if let Some(time) = decide_time(&job, next.cpus_per_task) {
        (next.time_seconds, next.why.time) = (time.amount, Some(time.why));
    }
    partition::limit_time(detail.store, detail.summary, &mut next);
    set_memory(&job, &mut next);
    partition::limit_memory(detail.store, detail.summary, &mut next);
    note_overrides(&job, &mut next);
    next
}

/// Jobs are in order of id, so the tasks of an array lie together.
fn has_other_tasks(detail: &JobDetail) -> bool {
    let (store, id) = (detail.store, detail.summary.id);
    let own = store.with_id(id);
    let is_other_task = |index: usize| {
        store
            .jobs
            .get(index)
            .is_some_and(|other| other.id.number == id.number && matches!(other.id.part, Part::Task(_)))
    };
    matches!(id.part, Part::Task(_)) && (own.start.checked_sub(1).is_some_and(is_other_task) || is_other_task(own.end))
}

fn decide_time(job: &Asked, fewer_cpus: Option<u64>) -> Option<Decision> {
    let limit = job.limit_seconds();
    let hit_own_limit = shortage::timeout(job.attempt).is_some_and(|timeout| timeout != Timeout::Early);
    let meant = job.evidence.meant_time_seconds.filter(|meant| Some(*meant) > limit.max(job.run_seconds()));
    if let Some(meant) = meant.filter(|_| hit_own_limit || job.evidence.has_failed) {
        return Some(Decision::change(meant, Why::Meant));
    }
    let decision = TIME.decide(&[time_need(job)?])?;
    let (Some(cpus), Some(limit)) = (fewer_cpus, limit) else { return Some(decision) };

    // An average can hide bursts that used every CPU. At worst, all of the CPU time is added to the run, shared among
    // the CPUs that are left (Brent's bound).
    let slowest = job.run_seconds()? + (devices::cpu_seconds_per_task(job)? / cpus as f64).ceil() as u64;
    if decision.amount.unwrap_or(limit) >= slowest {
        return Some(decision);
    }
    let amount = TIME.round_up(slowest);
    if slowest <= limit && amount >= limit {
        return Some(Decision::keep(Why::FollowsCut));
    }
    Some(Decision::change(amount, Why::FollowsCut))
}

fn set_memory(job: &Asked, next: &mut NextRequest) {
    let Some(mut allowance) = Allowance::new(job).or_else(|| allowance_from_log(job)) else { return };
    let is_cut = next.cpus_per_task.is_some() || next.gpus.is_some();
    if is_cut && job.nodes() == 1 {
        allowance = allowance.on_one_node();
    }
    let need = memory_need(job, allowance);
    let Some(mut decision) = MEMORY.decide(&[need]) else { return };
    let mut per = allowance.per;
    next.why.memory_per = Some(if per == Per::Node && job.nodes() == 1 { Per::Job } else { per });

    // Memory that was asked for per CPU or GPU, or left to the site's default, would shrink with them.
    let is_per_node = job.memory().is_some_and(|request| request.per == Per::Node);
    let kept = if need.at_least > allowance.bytes { MEMORY.round_up(need.at_least) } else { allowance.bytes };
    if let Some(cpus) = next.cpus_per_task.filter(|_| per == Per::Cpu) {
        let tasks = (units(job, Per::Cpu) / job.cpus_per_task().unwrap_or(1)).max(1);
        let total = decision.amount.unwrap_or(kept) as f64 * allowance.units();
        decision = Decision::change(MEMORY.round_up((total / (tasks * cpus) as f64).ceil() as u64), Why::FollowsCut);
    } else if is_cut && decision.amount.is_none() && (!is_per_node || kept > allowance.bytes) {
        decision = Decision::change(kept, Why::FollowsCut);
    }

    let is_short = need.ran_out()
        || matches!(decision.why, Why::AboveLimit(_) | Why::Withheld { obstacle: Obstacle::UnknownSpread, .. });
    if let Some(meant) = job.evidence.meant_memory.filter(|_| (is_short || job.evidence.has_failed) && !is_cut) {
        let total = meant.bytes.saturating_mul(units(job, meant.per));
        if allowance.share_out(total) > need.asked.max(need.at_least) {
            (decision, per) = (Decision::change(meant.bytes, Why::Meant), meant.per);
        }
    }
    next.memory_bytes = decision.amount;
    next.memory_per = decision.amount.map(|_| per);
    next.why.memory = Some(decision.why);
    let mut written = job.options.memory().into_iter().chain(job.evidence.meant_memory);
    next.fits_script_s_memory = job.evidence.script.is_some() && written.all(|request| request.per == per);
}

/// With a log alone, what the job was killed at stands for its limit.
fn allowance_from_log(job: &Asked) -> Option<Allowance> {
    let Some(LogMemory::Killed { used_bytes: Some(bytes) }) = job.evidence.log_memory else { return None };
    let total_bytes = bytes.checked_mul(job.nodes()).filter(|total| *total > 0)?;
    Some(Allowance { per: Per::Node, bytes, total_bytes, is_spread_unknown: false })
}

/// A new `#SBATCH` line does nothing while the command line, or an srun line, sets the same thing.
fn note_overrides(job: &Asked, next: &mut NextRequest) {
    for (resource, amount, subject) in [
        (Resource::Time, next.time_seconds, "time"),
        (Resource::Memory, next.memory_bytes, "mem"),
        (Resource::Cpus, next.cpus_per_task, "cpus-per-task"),
    ] {
        if amount.is_some() && job.command_line.setting(subject).is_some() {
            next.on_command_line.push(resource);
        }
        if amount.is_some() && job.is_set_by_srun(subject) {
            next.on_srun_line.push(resource);
        }
    }
    if next.gpus.is_some() && job.command_line.gpu_setting().is_some() {
        next.on_command_line.push(Resource::Gpus);
    }
}
