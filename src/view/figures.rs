//! The figures at the top of a job's page. One that the files don't give says how to get it.

use crate::analysis::thresholds::AT_LIMIT_SHARE;
use crate::slurm::field::Field;
use crate::slurm::state::Stage;
use crate::store::usage::Basis;
use crate::view::format::readable_duration;
use crate::view::format::{counted, percent, readable_size};
use crate::view::job::JobView;
use crate::view::tone::Tone;
use crate::view::words::{sacct_command, sstat_command};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub label: String,
    pub value: String,
    pub is_known: bool,
    /// Of what was held.
    pub share: Option<f32>,
    pub tone: Tone,
    pub note: String,
    /// The command whose output would give it.
    pub command: Option<String>,
}

pub fn of(case: &JobView) -> Vec<Figure> {
    [Some(run_time(case)), Some(memory(case)), Some(io(case)), Some(cpu(case)), gpu(case)]
        .into_iter()
        .flatten()
        .collect()
}

fn known(label: &str, value: String, share: Option<f64>, note: String) -> Figure {
    let tone = if share.is_some_and(|share| share >= AT_LIMIT_SHARE) { Tone::Warn } else { Tone::Live };
    Figure {
        label: label.into(),
        value,
        is_known: true,
        share: share.map(|share| share as f32),
        tone,
        note,
        command: None,
    }
}

fn unknown(case: &JobView, label: &str, note: String) -> Figure {
    let attempt = &case.latest;
    let (value, command) = match attempt.stage {
        Stage::Waiting => ("Not started", None),
        _ if attempt.never_started => ("Never started", None),
        Stage::Live if attempt.state.is_some() => ("Not in these files", Some(sstat_command(case.summary.id))),
        _ if attempt.is_accounted()
            && attempt.all.with(Field::UsageInMaxNode).or(attempt.records.with(Field::DbIndex)).is_some() =>
        {
            ("Not measured", None)
        }
        _ => ("Not in these files", Some(sacct_command(case.summary.id))),
    };
    Figure { label: label.into(), value: value.into(), note, command, ..Figure::default() }
}

fn run_time(case: &JobView) -> Figure {
    let attempt = &case.latest;
    let label = if attempt.stage == Stage::Live { "Run time so far" } else { "Run time" };
    match (attempt.run_seconds.filter(|_| !attempt.never_started), attempt.limit_seconds) {
        (Some(run), Some(limit)) => {
            let share = run as f64 / limit as f64;
            known(
                label,
                readable_duration(run),
                Some(share),
                format!("{} of the {} limit", percent(share), readable_duration(limit)),
            )
        }
        (Some(run), None) => {
            let is_unlimited = [Field::TimeLimit, Field::TimeLimitRaw]
                .iter()
                .any(|field| case.field(*field).as_deref() == Some("UNLIMITED"));
            known(
                label,
                readable_duration(run),
                None,
                if is_unlimited { "no limit" } else { "limit not in these files" }.into(),
            )
        }
        (None, limit) => {
            let figure = unknown(
                case,
                label,
                limit.map(|limit| format!("limit {}", readable_duration(limit))).unwrap_or_default(),
            );
            Figure { command: figure.command.as_ref().map(|_| sacct_command(case.summary.id)), ..figure }
        }
    }
}

fn memory(case: &JobView) -> Figure {
    let held = case.latest.resources.memory_bytes.map(readable_size);
    let Some(peak) = case.latest.usage.peak else {
        let verb = if case.latest.never_started { "asked for" } else { "held" };
        return unknown(case, "Peak memory", held.map(|held| format!("{held} {verb}")).unwrap_or_default());
    };
    let share = case.memory_share().filter(|_| peak.basis != Basis::FirstNode);
    let of_held = share.zip(held).map(|(share, held)| format!("{} of {held}", percent(share)));
    let basis = match peak.basis {
        Basis::Total => None,
        Basis::UpperEstimate => Some("upper estimate".into()),
        Basis::LargestTask => Some("largest task".into()),
        Basis::FirstNode => Some("first node only".into()),
    };
    known(
        "Peak memory",
        readable_size(peak.bytes),
        share,
        of_held.into_iter().chain(basis).collect::<Vec<_>>().join(", "),
    )
}

/// When use was last measured, if that was before the end.
fn sampled(case: &JobView) -> Option<String> {
    let attempt = &case.latest;
    attempt.last_sample().filter(|sample| !sample.format().is_accounting())?;
    Some(match (attempt.sampled_seconds(), attempt.run_seconds) {
        (Some(at), Some(run)) if attempt.stage >= Stage::Finishing && at >= run => "sampled as it ended".into(),
        (Some(at), Some(run)) if attempt.stage >= Stage::Finishing => {
            format!("sampled {} before the end", readable_duration(run - at))
        }
        (Some(at), _) => format!("sampled {} into the run", readable_duration(at)),
        _ => "sampled while it ran".into(),
    })
}

fn io(case: &JobView) -> Figure {
    let usage = &case.latest.usage;
    let (label, value) = match (usage.read_bytes.map(readable_size), usage.written_bytes.map(readable_size)) {
        (Some(read), Some(written)) => ("Read and written", format!("{read} · {written}")),
        (Some(read), None) => ("Read", read),
        (None, Some(written)) => ("Written", written),
        (None, None) => return unknown(case, "Read and written", String::new()),
    };
    let notes: Vec<_> = usage.is_io_per_task.then(|| "per task".into()).into_iter().chain(sampled(case)).collect();
    known(
        label,
        value,
        None,
        if notes.is_empty() { "over all steps, cache hits included".into() } else { notes.join(", ") },
    )
}

pub fn cpu_time(millis: i64) -> String {
    if millis < 1000 { "under 1 s".into() } else { readable_duration((millis + 500) / 1000) }
}

fn cpu(case: &JobView) -> Figure {
    let cpus = case.latest.resources.cpus;
    let label = cpus.map_or("CPU use".into(), |cpus| format!("CPU use of {}", counted(cpus, "core")));
    let Some(millis) = case.latest.usage.cpu_millis else { return unknown(case, &label, String::new()) };
    let time = cpu_time(millis);
    if case.is_unlaunched() && case.latest.all.steps().next().is_some() {
        return known("CPU time", time, None, "first node only".into());
    }
    // sstat counts whole seconds, so its zero gives no share.
    match case.busy_cores().zip(cpus).filter(|_| millis > 0) {
        Some((busy, cpus)) => {
            let when = sampled(case)
                .filter(|_| !case.latest.usage.is_cpu_final)
                .map(|when| format!(", {when}"))
                .unwrap_or_default();
            let share = busy / cpus as f64;
            Figure {
                tone: Tone::Live,
                ..known(&label, percent(share), Some(share), format!("{time} of CPU time{when}"))
            }
        }
        None => known("CPU time", time, None, sampled(case).unwrap_or_else(|| "of finished steps".into())),
    }
}

fn gpu(case: &JobView) -> Option<Figure> {
    let (usage, gpus) = (&case.latest.usage, case.latest.resources.gpus.filter(|gpus| *gpus > 0)?);
    let share = usage.gpu_percent? as f64 / 100.0 / gpus as f64;
    let note = usage
        .gpu_memory_bytes
        .map_or("the highest sample".into(), |bytes| format!("and {} of GPU memory", readable_size(bytes)));
    Some(Figure {
        tone: Tone::Live,
        ..known(&format!("Peak use of {}", counted(gpus, "GPU")), percent(share), Some(share), note)
    })
}
