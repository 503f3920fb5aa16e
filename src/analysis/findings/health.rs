//! Whether a running job is getting on.

use super::memory::cite_memory;
use super::{Fact, Findings, TIME_FIELDS, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::series::{self, Point, Series};
use crate::analysis::thresholds::*;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::store::attempt::Attempt;
use crate::store::gpu_samples::SampledGpu;
use crate::store::usage::Usage;

pub enum Health {
    /// No CPU time and no I/O from `since` to the last sample, `seconds` later.
    Stalled {
        since: Time,
        seconds: i64,
        /// Whether `nvidia-smi` shows all its GPUs idle in that time too.
        has_idle_gpus: bool,
    },
    /// At this rate, memory reaches its limit at `full_at`, `seconds_left` after the last sample.
    MemoryFilling {
        bytes_per_second: f64,
        seconds_left: i64,
        full_at: Time,
    },
    NearTimeLimit {
        seconds_left: i64,
    },
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    // A job that hung is often cancelled, or left to reach its limit.
    if matches!(attempt.state, Some(State::Running | State::Cancelled | State::Timeout) | None)
        && let Some(stalled) = stall(attempt, &job.own_gpus)
    {
        findings.add(Weight::Warning, Fact::Health(stalled)).cite_record(attempt.last_sample(), Field::UsageInTotal);
    }
    if !matches!(attempt.state, Some(State::Running) | None) || attempt.end.is_some() {
        return;
    }
    if let Some(filling) = memory_filling(attempt) {
        cite_memory(job, findings.add(Weight::Warning, Fact::Health(filling)));
    }
    if let (Some(run), Some(limit)) = (attempt.run_seconds, attempt.limit_seconds)
        && run as f64 >= limit as f64 * AT_LIMIT_SHARE
    {
        let fact = Health::NearTimeLimit { seconds_left: (limit - run).max(0) };
        findings.add(Weight::Warning, Fact::Health(fact)).cite(attempt.records, TIME_FIELDS);
    }
}

/// The time from which a running total has grown by no more than `noise` in a second, and `rounding` besides.
fn level_since(total: &Series, noise: f64, rounding: f64) -> Option<Time> {
    let last = total.points.last()?;
    let mut since = last.time;
    for point in total.points.iter().rev() {
        if (last.value - point.value).abs() > rounding + noise * last.time.since(point.time) as f64 {
            break;
        }
        since = point.time;
    }
    Some(since)
}

fn stall(attempt: &Attempt, gpus: &[SampledGpu]) -> Option<Health> {
    let cpu = series::sample(attempt, |record| Some(Usage::of_record(record).cpu_millis? as f64 / 1000.0));
    let last = cpu.iter().filter_map(|series| series.points.last()).map(|point| point.time).max()?;
    // Without a launched step, only the first of several nodes is measured. And old samples say nothing of now.
    let is_partial = attempt.resources.nodes > Some(1) && !attempt.all.steps().any(|step| step.is_launched());
    if is_partial || attempt.last_seen()?.since(last) > STALL_SECONDS {
        return None;
    }
    let io = series::sample(attempt, |record| {
        let usage = Usage::of_record(record);
        Some(usage.read_bytes? as f64 + usage.written_bytes.unwrap_or(0) as f64)
    });
    let cpu_level = cpu.iter().filter_map(|series| level_since(series, STALL_CORES, 1.0));
    let io_level = io.iter().filter_map(|series| level_since(series, STALL_BYTES_PER_SECOND, 0.0));
    let samples = || gpus.iter().flat_map(|gpu| &gpu.samples).filter(|sample| sample.percent.is_some());
    let gpu_busy =
        samples().filter(|sample| sample.percent > Some(IDLE_GPU_PERCENT as f32)).filter_map(|sample| sample.time);
    let since = cpu_level.chain(io_level).chain(gpu_busy).max()?;

    let gpu = series::sample(attempt, |record| Some(Usage::of_record(record).gpu_percent? as f64));
    let is_gpu_busy = |point: &Point| point.time > since && point.value > IDLE_GPU_PERCENT as f64;
    if last.since(since) < STALL_SECONDS || gpu.iter().flat_map(|series| &series.points).any(is_gpu_busy) {
        return None;
    }
    let has_idle_gpus =
        gpus.len() as u64 == attempt.resources.gpus.unwrap_or(0) && samples().any(|sample| sample.time > Some(since));
    Some(Health::Stalled { since, seconds: last.since(since), has_idle_gpus })
}

fn memory_filling(attempt: &Attempt) -> Option<Health> {
    // On several nodes, the total says nothing of the fullest.
    if attempt.resources.nodes > Some(1) {
        return None;
    }
    let limit = attempt.resources.memory_bytes? as f64;
    let all = series::memory(attempt);
    let latest_and_largest = |series: &&Series| series.points.last().map(|point| (point.time, point.value as u64));
    let points = &all.iter().max_by_key(latest_and_largest)?.points;
    if points.len() < SAMPLES_FOR_A_TREND {
        return None;
    }
    let later = &points[points.len() / 2..];
    let (first, middle, last) = (later[0], later[later.len() / 2], later[later.len() - 1]);
    // Both halves must rise, or one jump would pass for a trend.
    let rises = |from: Point, to: Point| to.value - from.value >= limit * CLIMB_SHARE / 2.0;
    if !rises(first, middle) || !rises(middle, last) || last.value >= limit * AT_LIMIT_SHARE {
        return None;
    }
    let bytes_per_second = (last.value - first.value) / last.time.since(first.time) as f64;
    let seconds_left = ((limit - last.value) / bytes_per_second) as i64;
    if let (Some(limit), Some(run)) = (attempt.limit_seconds, attempt.run_seconds)
        && seconds_left >= limit - run
    {
        return None;
    }
    Some(Health::MemoryFilling { bytes_per_second, seconds_left, full_at: last.time.plus(seconds_left) })
}
