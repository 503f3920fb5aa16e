//! What a whole attempt used, from its own records and its steps'.

use super::history::Role;
use super::job::Records;
use super::node_count::NodeCount;
use super::overlap::{Span, busiest};
use super::run::Run;
use super::usage::{BATCH_STEP, Basis, EXTERN_STEP, Peak, SHELL_BYTES, Usage};
use crate::read::record::Format;

use crate::slurm::field::Field;
use crate::slurm::id::NAMELESS;
use crate::slurm::state::Stage;
use crate::slurm::tres::Resources;
use std::ops::Range;

/// A capture rounds MaxRAM to a tenth of its G.
const CAPTURE_ROUNDING_BYTES: u64 = 100_000 * 1024;
/// The steps whose ids were cut to `123.+`, in `sstat` and in accounting.
const NAMELESS_SAMPLED: Range<u32> = NAMELESS[0].start..NAMELESS[0].end;
const NAMELESS_ACCOUNTED: Range<u32> = NAMELESS[1].start..NAMELESS[1].end;

/// Whether a format gives accounting's totals. `seff` prints them from there.
pub fn gives_totals(format: Format) -> bool {
    format.is_accounting() || format == Format::Seff
}

/// `attempt` is all of one attempt's records, and the rest is what they show of it.
pub fn measure<'a>(attempt: Records<'a>, stage: Stage, run: Run, held: &Resources) -> Usage<'a> {
    let own = of_own_records(attempt.with_role(Role::Job));
    let has_steps = attempt.entries.iter().any(|entry| entry.role == Role::Step);
    let steps = if has_steps { of_steps(attempt, run, held) } else { Usage::default() };
    let is_accounted = stage >= Stage::Finishing
        && attempt.entries.iter().any(|entry| gives_totals(entry.format) && entry.stage >= Stage::Finishing);
    let is_sampled = attempt.entries.iter().any(|entry| entry.format == Format::Sstat);

    let peak = match (own.peak, steps.peak) {
        // seff's figure is the steps' own, rounded.
        (Some(own), Some(step)) if own.meta.format == Format::Seff && step.meta.format.is_accounting() => Some(step),
        (Some(own), Some(step)) if own.bytes > step.bytes.saturating_add(CAPTURE_ROUNDING_BYTES) => Some(own),
        (own, step) => step.or(own),
    };
    // The job's row sums its finished steps, so only samples of a running step can know more.
    let cpu_millis = match own.cpu_millis {
        Some(millis) if is_accounted || !is_sampled => Some(millis),
        own => own.max(steps.cpu_millis),
    };
    let has_own_io = own.read_bytes > steps.read_bytes || (steps.read_bytes.is_none() && own.written_bytes.is_some());
    let io = if has_own_io { &own } else { &steps };
    Usage {
        peak,
        cpu_millis,
        is_cpu_final: is_accounted && (own.cpu_millis.is_some() || !is_sampled),
        read_bytes: io.read_bytes,
        written_bytes: io.written_bytes,
        is_io_per_task: io.is_io_per_task,
        ..steps
    }
}

fn of_own_records(records: Records) -> Usage {
    let mut usage = Usage::over_time(records);
    if records.spans_a_resize() {
        // Each of accounting's rows has the CPU time of only those steps that began in its segment.
        let of_segments = records.by_segment().filter_map(|segment| Usage::over_time(segment).cpu_millis);
        usage.cpu_millis = of_segments.reduce(i64::saturating_add);
    }
    usage
}

/// The figures that some step has but that can't be used, such as a MaxRSS that was cut to `12345+`. The other steps'
/// must not pass for the job's.
#[derive(Default)]
struct Unusable {
    peak: bool,
    cpu: bool,
    read: bool,
    written: bool,
}

impl Unusable {
    fn note(&mut self, step: Records, usage: &Usage) {
        for record in step.iter() {
            let is_unreadable = |field| !record.get(field).is_unset() && record.bytes(field).is_none();
            let has_time = |field| !record.get(field).is_unset() && record.millis(field) != Some(0);
            self.peak |= usage.peak.is_none() && is_unreadable(Field::MaxRss);
            self.cpu |= usage.cpu_millis.is_none() && (has_time(Field::TotalCpu) || has_time(Field::AveCpu));
            self.read |= usage.read_bytes.is_none() && is_unreadable(Field::AveDiskRead);
            self.written |= usage.written_bytes.is_none() && is_unreadable(Field::AveDiskWrite);
        }
    }
}

fn order(step: Records) -> u32 {
    step.entries[0].step.unwrap_or(BATCH_STEP)
}

fn is_nameless(step: Records) -> bool {
    NAMELESS_SAMPLED.contains(&order(step)) || NAMELESS_ACCOUNTED.contains(&order(step))
}

/// For an attempt that has steps.
fn of_steps<'a>(attempt: Records<'a>, run: Run, held: &Resources) -> Usage<'a> {
    let mut all = Usage::default();
    let mut unusable = Unusable::default();
    let (mut has_launched, mut has_nameless) = (false, false);
    let mut addable_steps = 0;
    for step in attempt.steps() {
        let usage = Usage::over_time(step);
        unusable.note(step, &usage);
        all.add(&usage);

        has_launched |= step.is_launched();
        has_nameless |= is_nameless(step);
        addable_steps += usize::from(addable(step, usage).is_some());
    }
    if has_nameless {
        all = Usage { peak: all.peak, ..without_repeats(attempt) };
    }
    if addable_steps > 1 {
        add_overlapping(&mut all, attempt, run, held);
    }
    let is_of_first_node = !has_launched && NodeCount::find(attempt, held).is_some_and(|nodes| nodes.get() > 1);
    if is_of_first_node && let Some(peak) = &mut all.peak {
        peak.basis = Basis::FirstNode;
    }
    Usage {
        peak: all.peak.filter(|_| !unusable.peak),
        cpu_millis: all.cpu_millis.filter(|_| !unusable.cpu),
        read_bytes: all.read_bytes.filter(|_| !unusable.read),
        written_bytes: all.written_bytes.filter(|_| !unusable.written),
        is_cpu_of_first_node: is_of_first_node,
        ..all
    }
}

/// The sum of the steps, where those with no name may be the named ones over again, or in `sstat` each other.
fn without_repeats(attempt: Records) -> Usage {
    let mut launched = Usage::default();
    let mut named = Usage::default();
    let mut sampled = Usage::default();
    let mut accounted = Usage::default();
    for step in attempt.steps() {
        let usage = Usage::over_time(step);
        if step.is_launched() {
            launched.add(&usage);
        } else if NAMELESS_SAMPLED.contains(&order(step)) {
            sampled.take_larger(&usage);
        } else if NAMELESS_ACCOUNTED.contains(&order(step)) {
            accounted.add(&usage);
        } else {
            named.add(&usage);
        }
    }
    named.take_larger(&sampled);
    named.take_larger(&accounted);
    named.add(&launched);
    named
}

/// The part of a step's use that adds to that of steps beside it, if there is any.
fn addable<'a>(step: Records, mut usage: Usage<'a>) -> Option<Usage<'a>> {
    if order(step) == EXTERN_STEP || is_nameless(step) {
        return None;
    }
    if order(step) == BATCH_STEP {
        usage.peak = usage.peak.filter(|peak| peak.bytes >= SHELL_BYTES);
    }
    let uses_gpus = usage.gpu_percent > Some(0) || usage.gpu_memory_bytes > Some(0);
    if usage.peak.is_some() || uses_gpus { Some(usage) } else { None }
}

struct TimedStep<'a> {
    span: Span,
    usage: Usage<'a>,
}

/// Raises the peaks to the sums of steps that ran together, as under `mpirun` or `srun … &`.
fn add_overlapping<'a>(all: &mut Usage<'a>, attempt: Records<'a>, run: Run, held: &Resources) {
    // One table of `sstat` with no date shows steps that are all running.
    let is_one_sample = attempt
        .steps()
        .all(|step| matches!(step.entries, [only] if only.format == Format::Sstat && only.captured.is_none()));
    let mut steps = Vec::new();
    for step in attempt.steps() {
        let span = if step.is_launched() && !is_one_sample { Span::of_step(step, run) } else { Some(Span::WHOLE_JOB) };
        if let (Some(span), Some(usage)) = (span, addable(step, Usage::over_time(step))) {
            steps.push(TimedStep { span, usage });
        }
    }
    if let Some(sum) = summed_peak(&steps).filter(|sum| Some(sum.bytes) > all.peak.map(|peak| peak.bytes)) {
        all.peak = Some(sum);
    }

    let most = |figure: fn(&Usage) -> Option<u64>| {
        Some(busiest(steps.iter().filter_map(|step| Some((step.span, figure(&step.usage)?))))?.total)
    };
    // Steps that share a GPU can't keep it more than fully busy.
    let full_percent = held.gpus.filter(|gpus| *gpus > 0).map_or(u64::MAX, |gpus| gpus.saturating_mul(100));
    let percent = most(|usage| usage.gpu_percent).map(|percent| percent.min(full_percent));
    let memory_bytes = most(|usage| usage.gpu_memory_bytes);
    all.is_gpu_estimate = percent > all.gpu_percent || memory_bytes > all.gpu_memory_bytes;
    all.gpu_percent = all.gpu_percent.max(percent);
    all.gpu_memory_bytes = all.gpu_memory_bytes.max(memory_bytes);
}

fn summed_peak<'a>(steps: &[TimedStep<'a>]) -> Option<Peak<'a>> {
    let busiest = busiest(steps.iter().filter_map(|step| Some((step.span, step.usage.peak?.bytes))))?;
    let parts = || steps.iter().filter(|step| step.span.contains(busiest.moment)).filter_map(|step| step.usage.peak);
    // A sum that leaves tasks out is no upper bound, and must not be taken for one.
    let misses_tasks = parts().any(|peak| peak.basis == Basis::LargestTask);
    Some(Peak {
        bytes: busiest.total,
        basis: if misses_tasks { Basis::LargestTask } else { Basis::UpperEstimate },
        step_count: parts().count() as u32,
        ..parts().max_by_key(|peak| peak.bytes)?
    })
}
