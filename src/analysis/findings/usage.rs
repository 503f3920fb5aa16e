//! What the job used of its GPUs, cores and time.

use super::health::Health;
use super::{Fact, Findings, TIME_FIELDS, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::thresholds::*;
use crate::slurm::field::Field;
use crate::slurm::state::State;

pub enum UsageFact {
    /// Slurm also reports 0 for GPUs that it can't measure. GPU memory in use shows that it could.
    IdleGpus {
        gpus: u64,
        highest_percent: u64,
        is_surely_measured: bool,
    },
    /// From `nvidia-smi`. `idle` has places in `JobDetail::own_gpus`.
    SampledIdleGpus {
        idle: Vec<usize>,
        seconds: i64,
    },
    OneBusyCore {
        busy: f64,
        cpus: u64,
        has_gpu: bool,
    },
    LittleCpu {
        busy: f64,
        cpus: u64,
    },
    NearlyTimedOut {
        share: f64,
        limit_seconds: i64,
    },
    LimitMostlyUnused {
        share: f64,
        limit_seconds: i64,
    },
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    if job.own_gpus.is_empty() {
        find_idle_gpus(job, findings);
    } else {
        find_sampled_idle_gpus(job, findings);
    }
    // Fewer cores are no cure for a job that hangs.
    if !findings.iter().any(|finding| matches!(finding.fact, Fact::Health(Health::Stalled { .. }))) {
        find_idle_cores(job, findings);
    }
}

fn find_idle_gpus<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    let (Some(gpus @ 1..), Some(highest_percent)) = (attempt.resources.gpus, attempt.usage.gpu_percent) else { return };
    if highest_percent > IDLE_GPU_PERCENT || attempt.sampled_seconds() <= Some(SHORTEST_RUN_TO_JUDGE) {
        return;
    }
    let fact =
        UsageFact::IdleGpus { gpus, highest_percent, is_surely_measured: attempt.usage.gpu_memory_bytes > Some(0) };
    let finding = findings.add(Weight::Warning, Fact::Usage(fact));
    finding.cite(attempt.all, &[Field::UsageInTotal]).cite(attempt.records, &[Field::AllocTres]);
}

fn find_sampled_idle_gpus<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let (mut idle, mut seconds) = (Vec::new(), i64::MAX);
    for (place, gpu) in job.own_gpus.iter().enumerate() {
        let is_idle = gpu.percents().reduce(f64::max).is_some_and(|highest| highest <= IDLE_GPU_PERCENT as f64);
        let sampled = gpu.span().map_or(0, |span| span.seconds());
        if is_idle && sampled >= SHORTEST_RUN_TO_JUDGE && gpu.samples.len() >= SAMPLES_FOR_A_TREND {
            idle.push(place);
            seconds = seconds.min(sampled);
        }
    }
    if !idle.is_empty() {
        findings.add(Weight::Warning, Fact::Usage(UsageFact::SampledIdleGpus { idle, seconds }));
    }
}

fn find_idle_cores<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    // The CPU time of killed processes is often missed, so only these two states give a figure to go by.
    let is_measured = job.is(State::Completed) || job.is(State::Running);
    if !is_measured || attempt.usage.is_cpu_of_first_node || job.cpu_seconds_covered() <= Some(SHORTEST_RUN_TO_JUDGE) {
        return;
    }
    let (Some(busy), Some(cpus)) = (job.busy_cores(), attempt.resources.cpus) else { return };
    let has_gpu = attempt.resources.gpus > Some(0);
    let (weight, fact) = if cpus >= MANY_CORES && ONE_CORE.contains(&busy) {
        (if has_gpu { Weight::Note } else { Weight::Warning }, UsageFact::OneBusyCore { busy, cpus, has_gpu })
    } else if busy < cpus as f64 * LOW_CPU_SHARE {
        (if has_gpu { Weight::Note } else { Weight::Tip }, UsageFact::LittleCpu { busy, cpus })
    } else {
        return;
    };
    let finding = findings.add(weight, Fact::Usage(fact)).cite(attempt.records, &[Field::TotalCpu, Field::AllocTres]);
    if !attempt.usage.is_cpu_final {
        finding.cite_record(attempt.last_sample(), Field::UsageInTotal);
    }
}

pub(super) fn find_time<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    let (Some(run), Some(limit_seconds)) = (attempt.run_seconds, attempt.limit_seconds) else { return };
    if !job.is(State::Completed) || findings.has_cause() {
        return;
    }
    let share = run as f64 / limit_seconds as f64;
    let (weight, fact) = if share * TIME_HEADROOM > 1.0 {
        (Weight::Warning, UsageFact::NearlyTimedOut { share, limit_seconds })
    } else if share < SHARE_WORTH_CUTTING && run > SHORTEST_RUN_TO_CUT as i64 {
        (Weight::Tip, UsageFact::LimitMostlyUnused { share, limit_seconds })
    } else {
        return;
    };
    findings.add(weight, Fact::Usage(fact)).cite(attempt.records, TIME_FIELDS);
}
