//! What the job used, against what it held.

use super::{Finding, Weight};
use crate::analysis::detail::was_killed_at_memory_limit;
use crate::analysis::thresholds::*;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::HOUR;
use crate::store::usage::Basis;
use crate::view::format::readable_duration;
use crate::view::format::{counted, percent, readable_size};
use crate::view::job::JobView;
use crate::view::timeline::series::memory_lines;
use crate::view::words::sacct_command;

const SEE_REQUEST: &str = "See the next request for what to ask for.";

fn has_run(case: &JobView, seconds: i64) -> bool {
    case.latest.run_seconds.is_some_and(|run| run > seconds)
}

pub fn time(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    let (run, limit) = attempt.run_seconds.zip(attempt.limit_seconds)?;
    let share = run as f64 / limit as f64;
    let used = format!("{} of its {} limit", percent(share), readable_duration(limit));
    let finding = match attempt.state? {
        State::Completed if share * TIME_HEADROOM > 1.0 => Finding::new(
            "Time",
            Weight::Warning,
            format!("It used {used}. A slightly slower run would time out."),
            SEE_REQUEST,
        ),
        State::Completed if share < SHARE_WORTH_CUTTING && run > SHORTEST_RUN_TO_CUT => Finding::new(
            "Time",
            Weight::Note,
            format!("It used {used}. With a shorter limit it fits into more gaps, and may start sooner."),
            SEE_REQUEST,
        ),
        State::Running if share >= AT_LIMIT_SHARE => Finding::new(
            "Time",
            Weight::Warning,
            format!("It had used {used}."),
            "Only an administrator can extend a running job.",
        ),
        _ => return None,
    };
    Some(finding.citing(attempt.records, &[Field::RunTime, Field::ElapsedRaw, Field::TimeLimit, Field::TimeLimitRaw]))
}

pub fn memory(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest).filter(|_| !case.is(State::OutOfMemory))?;
    let (peak, share) = attempt.usage.peak.zip(case.memory_share())?;
    let figures =
        format!("{} of the {} held", readable_size(peak.bytes), readable_size(attempt.resources.memory_bytes?));
    let finding = match peak.basis {
        Basis::FirstNode => Finding::new(
            "Memory",
            Weight::Note,
            format!(
                "Its first node peaked at {}. No srun step is listed, so its other nodes were idle or not measured.",
                readable_size(peak.bytes)
            ),
            "Start the program with srun, which uses and measures every node.",
        ),
        Basis::UpperEstimate if share >= AT_LIMIT_SHARE => {
            let text = format!(
                "Its largest task times the number of tasks comes to {figures}. That is an upper estimate, and tasks often differ."
            );
            Finding::new("Memory", Weight::Note, text, "For the real total, run this and drop the file here:")
                .command(sacct_command(case.summary.id))
        }
        _ if was_killed_at_memory_limit(attempt) => {
            Finding::new("Memory", Weight::Warning, format!("Memory reached its limit: {figures}."), SEE_REQUEST)
        }
        _ if share >= AT_LIMIT_SHARE && case.is(State::Failed) => {
            let text = format!(
                "Memory reached its limit: {figures}. That may be why it failed, or it may be file cache, which does no harm."
            );
            Finding::new("Memory", Weight::Warning, text, "If its error output speaks of memory, ask for more.")
        }
        _ if share >= AT_LIMIT_SHARE => {
            let text = format!(
                "Memory reached its limit: {figures}. Slurm may count file cache, which fills whatever is free and does no harm, and it did not report running out."
            );
            Finding::new("Memory", Weight::Note, text, "This alone is no reason to ask for more.")
        }
        Basis::LargestTask => {
            let tasks = attempt
                .tasks()
                .filter(|tasks| *tasks > 1)
                .map_or("There may have been other tasks".into(), |tasks| format!("The job had {tasks} tasks"));
            let finding = Finding::new(
                "Memory",
                Weight::Note,
                format!("The largest task peaked at {figures}. {tasks}, so its total is not known."),
                "To find it, run this and drop the file here:",
            );
            finding.command(sacct_command(case.summary.id))
        }
        _ if share < SHARE_WORTH_CUTTING && case.is(State::Completed) && has_run(case, SHORTEST_RUN_TO_CUT) => {
            Finding::new(
                "Memory",
                Weight::Note,
                format!("The highest figure recorded is {figures}. Memory held and not used keeps other jobs waiting."),
                SEE_REQUEST,
            )
        }
        _ => return None,
    };
    Some(finding.citing_memory(case))
}

pub fn cpu(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    // The CPU time of killed processes is often missed, so only these two states give a figure to go by.
    let is_measured = case.is(State::Completed) || case.is(State::Running);
    let covered = if attempt.usage.is_cpu_final { attempt.run_seconds } else { attempt.sampled_seconds() };
    (is_measured && covered? > SHORTEST_RUN_TO_JUDGE).then_some(())?;
    let (busy, cpus) = case.busy_cores().zip(attempt.resources.cpus)?;
    let text = format!("On average it kept {busy:.1} of its {} busy.", counted(cpus, "core"));
    let has_gpu = attempt.resources.gpus.is_some_and(|gpus| gpus > 0);
    let finding = match () {
        () if case.is_unlaunched() => return None,
        () if cpus >= MANY_CORES && ONE_CORE.contains(&busy) => {
            let next = if has_gpu {
                "That is usual when one thread feeds a GPU. Fewer cores may do."
            } else {
                "Ask for one core, or tell the program to use more, for example with OMP_NUM_THREADS or srun."
            };
            Finding::new(
                "CPU",
                if has_gpu { Weight::Note } else { Weight::Warning },
                format!("{text} That is what a program with one thread does."),
                next,
            )
        }
        () if busy / (cpus as f64) < LOW_CPU_SHARE => {
            let next = if cpus > 1 {
                "Try fewer cores, and look at whether it waits on files, the network or a GPU."
            } else {
                "Look at whether it waits on files, the network or a GPU."
            };
            Finding::new("CPU", Weight::Note, text, next)
        }
        () => return None,
    };
    let finding = finding.citing(attempt.records, &[Field::TotalCpu, Field::AllocTres]);
    Some(finding.citing_in(attempt.last_sample().filter(|_| !attempt.usage.is_cpu_final), Field::UsageInTotal))
}

pub fn idle_gpu(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    let gpus = attempt.resources.gpus.filter(|gpus| *gpus > 0)?;
    let highest = attempt.usage.gpu_percent.filter(|percent| {
        *percent <= IDLE_GPU_PERCENT && attempt.sampled_seconds().is_some_and(|at| at > SHORTEST_RUN_TO_JUDGE)
    })?;
    let doubt = if attempt.usage.gpu_memory_bytes.is_some_and(|bytes| bytes > 0) {
        ""
    } else {
        " Slurm also reports 0 for GPUs that it cannot measure, such as MIG slices."
    };
    let text = format!("It held {}, and no sample shows more than {highest}% use.{doubt}", counted(gpus, "GPU"));
    let finding = Finding::new(
        "GPU",
        Weight::Warning,
        text,
        "Check with nvidia-smi that the program uses the GPU. If it has no need of one, ask for none.",
    );
    Some(finding.citing(attempt.all, &[Field::UsageInTotal]).citing(attempt.records, &[Field::AllocTres]))
}

pub fn memory_climbing(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest)
        .filter(|attempt| attempt.stage == Stage::Live && attempt.resources.nodes.is_none_or(|nodes| nodes == 1))?;
    let held = attempt.resources.memory_bytes? as f64;
    let lines = memory_lines(attempt);
    let ending = |points: &[(_, f64)]| points.last().map(|(time, bytes)| (*time, *bytes as u64));
    let points = &lines.iter().max_by_key(|line| ending(&line.points))?.points;
    let later = points.get(points.len() / 2..).filter(|_| points.len() >= SAMPLES_FOR_A_TREND)?;
    let (first, middle, last) = (later[0], later[later.len() / 2], later[later.len() - 1]);
    // Both halves must rise, or one jump would pass for a trend.
    let rises = |from: f64, to: f64| to - from >= held * CLIMB_SHARE / 2.0;
    (rises(first.1, middle.1) && rises(middle.1, last.1) && last.0 > first.0 && last.1 < held * AT_LIMIT_SHARE)
        .then_some(())?;
    let per_second = (last.1 - first.1) / last.0.since(first.0) as f64;
    let left = ((held - last.1) / per_second) as i64;
    let time_left = attempt.limit_seconds.zip(attempt.run_seconds).map(|(limit, run)| limit - run);
    (time_left.is_none_or(|time_left| left < time_left)).then_some(())?;
    let text = format!(
        "Memory was still climbing, by about {} an hour. At that rate it would reach the {} held in {}, around {} {}.",
        readable_size((per_second * HOUR as f64) as u64),
        readable_size(held as u64),
        readable_duration(left),
        last.0.plus(left).day(),
        last.0.plus(left).short_clock(),
    );
    Some(
        Finding::new(
            "Memory",
            Weight::Warning,
            text,
            "Save its progress before then. If the growth is only file cache, it will level off harmlessly.",
        )
        .citing_memory(case),
    )
}
