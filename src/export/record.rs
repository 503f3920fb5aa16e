//! The keys of a job in the JSON export, which are also the columns of the CSV. Users' scripts rely on them.

use crate::analysis::findings::Findings;
use crate::slurm::amount::Per;
use crate::slurm::field::Field;
use crate::slurm::time::Time;
use crate::store::summary::Label;
use crate::store::usage::Basis;
use crate::view::job::JobView;
use crate::view::verdict::Verdict;
use serde_json::{Value, json};

fn label(job: &JobView, label: Label) -> Value {
    job.summary.label(label).map(|text| job.shown(text)).into()
}

fn time(time: Option<Time>) -> Value {
    time.map(|time| time.to_string()).into()
}

fn seconds(millis: i64) -> Value {
    if millis % 1000 == 0 { (millis / 1000).into() } else { (millis as f64 / 1000.0).into() }
}

fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Total => "total",
        Basis::UpperEstimate => "upper_estimate",
        Basis::LargestTask => "largest_task",
        Basis::FirstNode => "first_node",
    }
}

fn cause(job: &Exported) -> Value {
    let Some(cause) = job.findings.cause() else { return Value::Null };
    let quote = cause.quote.as_ref();
    let file = quote.and_then(|quote| job.store.source(quote.place.source));
    json!({
        "kind": cause.kind.key(),
        "quote": quote.map(|quote| job.redactor.show(&quote.text)),
        "file": file.map(|source| job.redactor.show(&source.name)),
        "line": quote.map(|quote| quote.place.line),
    })
}

fn next_request(job: &Exported) -> Value {
    let next = job.findings.next_request(job);
    let per = next.memory_per.map(|per| match per {
        Per::Job | Per::Node => "node",
        Per::Cpu => "cpu",
        Per::Gpu => "gpu",
    });
    json!({
        "time_seconds": next.time_seconds,
        "memory_bytes": next.memory_bytes,
        "memory_per": per,
        "cpus_per_task": next.cpus_per_task,
        "gpus": next.gpus,
    })
}

/// A job with its findings, which several keys need.
struct Exported<'a, 'b> {
    view: &'b JobView<'a>,
    findings: Findings<'a>,
}

impl<'a> std::ops::Deref for Exported<'a, '_> {
    type Target = JobView<'a>;

    fn deref(&self) -> &JobView<'a> {
        self.view
    }
}

pub fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(key, _)| *key)
}

/// Each key with its value.
pub fn values(job: &JobView) -> Vec<(&'static str, Value)> {
    let job = Exported { view: job, findings: Findings::find(job) };
    KEYS.iter().map(|(key, read)| (*key, read(&job))).collect()
}

/// The members of a key whose value is an object.
pub fn members(key: &str) -> &'static [&'static str] {
    match key {
        "cause" => &["kind", "quote", "file", "line"],
        "next_request" => &["time_seconds", "memory_bytes", "memory_per", "cpus_per_task", "gpus"],
        _ => &[],
    }
}

fn depends_on(job: &Exported) -> Value {
    let index = job.store.index_of(job.summary.id, job.summary.owner);
    let ids = index.map(|index| job.store.dependencies().depends_on(index)).unwrap_or_default();
    if ids.is_empty() { Value::Null } else { ids.iter().map(|id| id.to_string()).collect() }
}

fn blocked_by(job: &Exported) -> Value {
    let index = job.store.index_of(job.summary.id, job.summary.owner);
    index.and_then(|index| job.store.dependencies().blocked_by(job.store, index)).map(|id| id.to_string()).into()
}

type Read = fn(&Exported) -> Value;

const KEYS: &[(&str, Read)] = &[
    ("id", |job| job.summary.id.is_known().then(|| job.summary.written_id(job.job.pool())).into()),
    ("name", |job| job.summary.label(Label::Name).map(|name| job.redactor.verbatim().text(name)).into()),
    ("user", |job| label(job, Label::User)),
    ("account", |job| label(job, Label::Account)),
    ("partition", |job| label(job, Label::Partition)),
    ("node_list", |job| label(job, Label::NodeList)),
    ("state", |job| job.latest.state.map(|state| state.name()).into()),
    ("reason", |job| label(job, Label::Reason)),
    ("exit_status", |job| job.latest.exit.map(|exit| exit.status).into()),
    ("exit_signal", |job| job.latest.exit.map(|exit| exit.signal).into()),
    ("submit", |job| time(job.latest.submit)),
    ("start", |job| time(job.latest.start)),
    ("end", |job| time(job.latest.end)),
    ("wait_seconds", |job| job.latest.wait_seconds.into()),
    ("run_seconds", |job| job.latest.run_seconds.into()),
    ("limit_seconds", |job| job.latest.limit_seconds.into()),
    ("nodes", |job| job.latest.resources.nodes.into()),
    ("cpus", |job| job.latest.resources.cpus.into()),
    ("gpus", |job| job.latest.resources.gpus.into()),
    ("memory_bytes", |job| job.latest.resources.memory_bytes.into()),
    ("peak_memory_bytes", |job| job.latest.usage.peak.map(|peak| peak.bytes).into()),
    ("peak_memory_basis", |job| job.latest.usage.peak.map(|peak| basis(peak.basis)).into()),
    ("cpu_seconds", |job| job.latest.usage.cpu_millis.map(seconds).into()),
    ("read_bytes", |job| job.latest.usage.read_bytes.into()),
    ("written_bytes", |job| job.latest.usage.written_bytes.into()),
    ("snapshots", |job| job.job.snapshot_count().into()),
    ("attempts", |job| (job.earlier.len() + 1).into()),
    ("cluster", |job| job.field(Field::Cluster).into()),
    ("time_zone", |job| if job.job.history.is_in_browser_zone() { "browser" } else { "cluster" }.into()),
    ("partial", |job| job.job.is_partial().into()),
    ("verdict", |job| Verdict::new(job, &job.findings).sentences().into()),
    ("label", |job| label(job, Label::Title)),
    ("core_hours", |job| job.summary.hours().core.into()),
    ("gpu_hours", |job| job.summary.hours().gpu.into()),
    ("billing_hours", |job| job.summary.hours().billing.into()),
    ("next_request", next_request),
    ("cause", cause),
    ("depends_on", depends_on),
    ("blocked_by", blocked_by),
];
