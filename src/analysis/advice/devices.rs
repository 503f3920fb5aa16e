//! Fewer CPUs for each task, and fewer GPUs. Neither is ever raised: nothing shows that a program could use more.

use super::asked::{Asked, positive_count, tres};
use super::observe::doubt_about_run;
use super::sizing::Decision;
use super::thresholds::*;
use super::types::{GpuOption, GpuRequest, Obstacle, Why};
use crate::analysis::steps::Step;
use crate::slurm::amount::Per;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::slurm::tres::{gpu_type, gres_gpus};

/// Whether the run is one that anything can be cut by.
fn is_whole_run(job: &Asked) -> bool {
    job.attempt.state == Some(State::Completed)
        && job.run_seconds() > Some(SHORTEST_RUN_TO_CUT)
        && doubt_about_run(job).is_none()
}

/// The CPU time of one task. Work that srun did not start is all put down to one.
pub fn cpu_seconds_per_task(job: &Asked) -> Option<f64> {
    let usage = &job.attempt.usage;
    let seconds = usage.cpu_millis.filter(|_| usage.is_cpu_final)? as f64 / 1000.0;
    let mut shared_out = 0.0;
    for step in job.launched_steps() {
        let tasks = positive_count(step.records, Field::NumTasks).unwrap_or(1) as f64;
        shared_out += step.usage.cpu_millis.unwrap_or(0) as f64 / 1000.0 * (1.0 - 1.0 / tasks);
    }
    Some((seconds - shared_out).max(0.0))
}

/// `None` unless most of the CPUs were idle.
pub fn decide_cpus(job: &Asked) -> Option<Decision> {
    let is_unmeasured = job.nodes() > 1 && job.launched_steps().next().is_none();
    if !is_whole_run(job) || is_unmeasured {
        return None;
    }
    let run = job.run_seconds()? as f64;
    let cpus = job.requested_cpus().filter(|cpus| *cpus > 1)?;
    let all_busy = job.attempt.usage.cpu_millis? as f64 / 1000.0 / run;
    if all_busy > cpus as f64 * CPU_SHARE_WORTH_CUTTING {
        return None;
    }
    let busy = cpu_seconds_per_task(job)? / run;
    let enough = if busy <= 1.0 { 1 } else { (busy * CPU_HEADROOM).ceil() as u64 };
    let is_memory_per_cpu = job.memory().is_some_and(|request| request.per == Per::Cpu);
    let obstacle = match job.cpus_per_task() {
        Some(asked) if enough >= asked => return None,
        _ if job.is_exclusive() => Obstacle::Exclusive,
        _ if job.attempt.resources.gpus > Some(0) => Obstacle::FeedsGpus,
        // 32 CPUs may be `-n 32`, and `-c 2` would double them.
        None => Obstacle::UnknownTasks,
        _ if job.is_set_by_srun("cpus-per-task") => Obstacle::SetBySrun,
        _ if job.nodes() > 1 && !is_memory_per_cpu => Obstacle::TasksCouldCrowd,
        // Memory may shrink with the CPUs, and there is no figure to keep it at.
        _ if job.attempt.resources.memory_bytes.is_none() => return None,
        Some(_) => return Some(Decision::change(enough, Why::IdleCpus { busy })),
    };
    Some(Decision::withhold(job.attempt.all.job.history.id, obstacle))
}

/// `None` unless some GPUs look idle.
pub fn decide_gpus(job: &Asked) -> Option<Decision> {
    let held = job.attempt.resources.gpus.filter(|gpus| *gpus > 0 && is_whole_run(job))?;
    let percent = job.attempt.usage.gpu_percent?;
    let id = job.attempt.all.job.history.id;
    match gpus_in_use(job).filter(|used| *used < held) {
        Some(_) if job.is_exclusive() => Some(Decision::withhold(id, Obstacle::Exclusive)),
        Some(used) if is_plain_gpu_request(job) => Some(Decision::change(used, Why::IdleGpus)),
        Some(_) => None,
        // 95% over four GPUs may be one at work, or all four at a quarter.
        None if percent <= IDLE_GPU_PERCENT.max((held - 1).saturating_mul(100) / 2) => {
            Some(Decision::withhold(id, Obstacle::GpusNotProvedIdle))
        }
        None => None,
    }
}

/// The most GPUs that its steps held at once, if the script itself used none and Slurm was able to measure them.
fn gpus_in_use(job: &Asked) -> Option<u64> {
    let script = &job.steps.iter().find(|step| step.id == "batch")?.usage;
    let is_script_idle = script.gpu_percent == Some(0) && script.gpu_memory_bytes == Some(0);
    let is_measurable = job.attempt.usage.gpu_percent > Some(IDLE_GPU_PERCENT);
    if !is_script_idle || !is_measurable || job.nodes() > 1 {
        return None;
    }
    struct Change {
        at: Time,
        gpus: i64,
    }
    let mut changes = Vec::new();
    for step in job.launched_steps() {
        let (start, end) = step.span()?;
        let gpus = i64::from(u32::try_from(gpus_of(step)?).ok()?);
        // A step that ends in the second that it starts still needs its GPUs.
        changes.extend([Change { at: start, gpus }, Change { at: end.max(start.plus(1)), gpus: -gpus }]);
    }
    changes.sort_by_key(|change| (change.at, change.gpus));
    let (mut now, mut most) = (0, 0);
    for change in changes {
        now += change.gpus;
        most = most.max(now);
    }
    u64::try_from(most).ok().filter(|most| *most > 0)
}

/// `None` if the step's allocation is not in the files.
fn gpus_of(step: &Step) -> Option<u64> {
    let held = tres(step.records, Field::AllocTres);
    held.cpus.map(|_| held.gpus.unwrap_or(0))
}

/// Whether one count says it all. `--gpus-per-task`, `--cpus-per-gpu` and `--gres=gpu:2,tmp:10G` tie it to other things.
fn is_plain_gpu_request(job: &Asked) -> bool {
    let text = |field| job.attempt.records.latest(|record| record.text(field));
    let is_tied = ["gpus-per-task", "gpus-per-socket", "cpus-per-gpu", "ntasks-per-gpu"]
        .iter()
        .any(|option| job.options.setting(option).is_some())
        || text(Field::CpusPerTres).is_some()
        || text(Field::TresPerTask).and_then(gres_gpus).is_some();
    let is_list = job.options.text("gres").or(text(Field::TresPerNode)).is_some_and(|list| list.contains(','));
    !is_tied && !is_list && job.attempt.resources.memory_bytes.is_some()
}

pub fn old_gpus(job: &Asked) -> Option<GpuRequest> {
    let text = |field| job.attempt.records.latest(|record| record.text(field));
    let names_gpus = |field| text(field).and_then(gres_gpus).is_some();
    let typed = job.options.gpu_setting();
    let option = match typed.map(|setting| setting.name()) {
        Some("gres") => Some(GpuOption::Gres),
        Some("gpus") => Some(GpuOption::Gpus),
        Some("gpus-per-node") => Some(GpuOption::GpusPerNode),
        None if names_gpus(Field::TresPerJob) => Some(GpuOption::Gpus),
        None if names_gpus(Field::TresPerNode) => Some(GpuOption::Gres),
        _ => None,
    };
    // The type that was asked for, not the one that happened to be given.
    let recorded =
        [Field::TresPerJob, Field::TresPerNode, Field::ReqTres].into_iter().filter_map(text).find_map(gpu_type);
    let typed_type = typed.and_then(|setting| match setting.name() {
        "gres" => gpu_type(setting.text()),
        _ => setting.text().split_once(':').map(|(name, _)| name),
    });
    Some(GpuRequest {
        count: job.attempt.resources.gpus?,
        gpu_type: typed_type.or(recorded).map(|name| name.to_string().into()),
        option,
    })
}
