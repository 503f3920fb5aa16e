//! The strip of figures on a job's page. It holds only those that are known.

use super::format::{counted, percent, readable_duration, readable_hours, readable_size};
use super::job::JobView;
use super::tone::Tone;
use crate::analysis::findings::wait;
use crate::analysis::thresholds::AT_LIMIT_SHARE;
use crate::slurm::state::Stage;
use crate::store::gpu_samples::peak_share;
use crate::store::summary::Label;
use crate::store::usage::Basis;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub label: String,
    pub value: String,
    /// Of what was allocated.
    pub share: Option<f32>,
    pub tone: Tone,
    pub note: String,
}

pub fn list(job: &JobView) -> Vec<Figure> {
    let figures = if job.latest.never_started {
        vec![waited(job), request(job), reason(job), cost(job)]
    } else {
        vec![
            waited(job),
            run_time(job),
            memory(job),
            cpu(job),
            sampled_gpu(job).or_else(|| gpu(job)),
            io(job),
            cost(job),
        ]
    };
    figures.into_iter().flatten().collect()
}

impl Figure {
    fn new(label: &str, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), tone: Tone::Live, ..Self::default() }
    }

    /// Adds a clause to the note, if there is one.
    fn note(mut self, clause: impl Into<Option<String>>) -> Self {
        if let Some(clause) = clause.into() {
            self.note = if self.note.is_empty() { clause } else { format!("{}, {clause}", self.note) };
        }
        self
    }

    fn share(self, share: Option<f64>) -> Self {
        Self { share: share.map(|share| share as f32), ..self }
    }

    /// For a limit that ends the job, coming near it is a warning.
    fn share_of_limit(self, share: Option<f64>) -> Self {
        let tone = if share >= Some(AT_LIMIT_SHARE) { Tone::Warn } else { Tone::Live };
        Self { tone, ..self.share(share) }
    }
}

fn waited(job: &JobView) -> Option<Figure> {
    let is_waiting = job.latest.stage == Stage::Waiting;

    let total = wait::total_seconds(job)?;
    let queued = wait::blocked_seconds(job).filter(|blocked| *blocked > 0).map(|blocked| total - blocked);
    let note = queued.map(|queued| match queued {
        0 => "not eligible to start".into(),
        _ => format!("{} of it in the queue", readable_duration(queued)),
    });
    Some(Figure::new(if is_waiting { "Waited so far" } else { "Waited" }, readable_duration(total)).note(note))
}

fn request(job: &JobView) -> Option<Figure> {
    let asked = job.latest.resources;
    let parts = [
        asked.gpus.filter(|gpus| *gpus > 0).map(|gpus| counted(gpus, "GPU")),
        asked.cpus.map(|cpus| counted(cpus, "core")),
        asked.memory_bytes.map(readable_size),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let nodes = asked.nodes.map(|nodes| counted(nodes, "node"));
    let figure = if parts.is_empty() {
        Figure::new("Asked for", nodes?)
    } else {
        Figure::new("Asked for", parts.join(", ")).note(nodes.map(|nodes| format!("on {nodes}")))
    };
    Some(figure.note(job.latest.limit_seconds.map(|limit| format!("for {}", readable_duration(limit)))))
}

fn reason(job: &JobView) -> Option<Figure> {
    Some(Figure::new("Reason", job.shown(job.summary.label(Label::Reason)?)))
}

fn run_time(job: &JobView) -> Option<Figure> {
    let label = if job.latest.stage == Stage::Live { "Run so far" } else { "Ran" };
    let share = job.summary.time_share();
    let note = match share.zip(job.latest.limit_seconds) {
        Some((share, limit)) => Some(format!("{} of the {} limit", percent(share), readable_duration(limit))),
        None if job.summary.is_unlimited => Some("no limit".into()),
        None => None,
    };
    Some(Figure::new(label, readable_duration(job.latest.run_seconds?)).share_of_limit(share).note(note))
}

fn memory(job: &JobView) -> Option<Figure> {
    let allocated = job.latest.resources.memory_bytes.map(readable_size);
    let Some(peak) = job.latest.usage.peak else { return Some(Figure::new("Memory allocated", allocated?)) };
    let share = job.memory_share().filter(|_| peak.basis != Basis::FirstNode);
    let of_allocated = share.zip(allocated).map(|(share, allocated)| format!("{} of {allocated}", percent(share)));
    let basis = match peak.basis {
        Basis::Total => None,
        Basis::UpperEstimate => Some("upper estimate".into()),
        Basis::LargestTask => Some("largest task".into()),
        Basis::FirstNode => Some("first node only".into()),
    };
    Some(Figure::new("Peak memory", readable_size(peak.bytes)).share_of_limit(share).note(of_allocated).note(basis))
}

/// When use was last measured, if that was before the end.
fn sampled(job: &JobView) -> Option<String> {
    let attempt = &job.latest;
    if attempt.last_sample()?.format().is_accounting() {
        return None;
    }
    match (attempt.sampled_seconds(), attempt.run_seconds) {
        (Some(at), Some(run)) if at >= run => None,
        (Some(at), Some(run)) if attempt.stage >= Stage::Finishing => {
            Some(format!("{} before the end", readable_duration(run - at)))
        }
        (Some(at), _) => Some(format!("{} into the run", readable_duration(at))),
        (None, _) => Some("while it ran".into()),
    }
}

fn io(job: &JobView) -> Option<Figure> {
    let usage = &job.latest.usage;
    let written = usage.written_bytes.map(|bytes| format!("{} written", readable_size(bytes)));
    let figure = match usage.read_bytes {
        Some(bytes) => Figure::new("I/O", format!("{} read", readable_size(bytes))).note(written),
        None => Figure::new("I/O", written?),
    };
    Some(figure.note(usage.is_io_per_task.then(|| "per task".into())).note(sampled(job)))
}

pub fn cpu_time(millis: i64) -> String {
    if millis < 1000 { "under 1 s".into() } else { readable_duration((millis + 500) / 1000) }
}

fn cpu(job: &JobView) -> Option<Figure> {
    let millis = job.latest.usage.cpu_millis?;
    let (Some(share), Some(cpus)) = (job.summary.cpu_share(), job.latest.resources.cpus) else {
        let note = if job.latest.usage.is_cpu_of_first_node { Some("first node only".into()) } else { sampled(job) };
        return Some(Figure::new("CPU time", cpu_time(millis)).note(note));
    };
    let busy = format!("{:.1} of {}", share * cpus as f64, counted(cpus, "core"));
    let when = if job.latest.usage.is_cpu_final { None } else { sampled(job) };
    Some(Figure::new("CPU use", percent(share)).share(Some(share)).note(busy).note(when))
}

/// From `nvidia-smi`, which says more than Slurm's one figure.
fn sampled_gpu(job: &JobView) -> Option<Figure> {
    let (gpus, share) = (&job.own_gpus, peak_share(&job.own_gpus)?);
    let percents: Vec<f64> = gpus.iter().flat_map(|gpu| gpu.percents()).collect();
    let mean = percents.iter().sum::<f64>() / percents.len() as f64 / 100.0;
    let sampled = counted(gpus.len() as u64, "GPU");
    let is_all = job.latest.resources.gpus == Some(gpus.len() as u64);
    let memory = gpus.iter().flat_map(|gpu| &gpu.samples).filter_map(|sample| sample.used_bytes).max();
    let figure = Figure::new("Peak GPU use", percent(share))
        .share(Some(share))
        .note(if is_all { format!("of {sampled}") } else { format!("of the {sampled} sampled") })
        .note(format!("{} on average", percent(mean)))
        .note(memory.map(|bytes| format!("up to {} on one GPU", readable_size(bytes))));
    Some(figure)
}

fn gpu(job: &JobView) -> Option<Figure> {
    let (share, gpus) = (job.summary.gpu_share()?, job.latest.resources.gpus?);
    let memory = job.latest.usage.gpu_memory_bytes.map(|bytes| format!("{} of GPU memory", readable_size(bytes)));
    Some(
        Figure::new("Peak GPU use", percent(share))
            .share(Some(share))
            .note(format!("of {}", counted(gpus, "GPU")))
            .note(job.latest.usage.is_gpu_estimate.then(|| "upper estimate".into()))
            .note(memory),
    )
}

fn cost(job: &JobView) -> Option<Figure> {
    let hours = job.summary.hours();
    // Where billing is just the cores, it says nothing more.
    let billing = hours.billing.filter(|_| hours.billing != hours.core);
    let mut parts = Vec::new();
    for (hours, unit) in [(billing, "billing-hours"), (hours.core, "core-hours"), (hours.gpu, "GPU-hours")] {
        if let Some(hours) = hours.filter(|hours| *hours > 0.0) {
            parts.push(format!("{} {unit}", readable_hours(hours)));
        }
    }
    let (first, others) = parts.split_first()?;
    let figure = others.iter().cloned().fold(Figure::new("Cost", first), Figure::note);
    Some(figure.note((job.summary.attempts > 1).then(|| format!("over {} attempts", job.summary.attempts))))
}
