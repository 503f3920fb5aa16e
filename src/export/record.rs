//! The keys of a job in the JSON export, which are also the columns of the CSV. Users' scripts rely on them.

use crate::slurm::field::Field;
use crate::slurm::time::Time;
use crate::store::summary::Label;
use crate::store::usage::Basis;
use crate::view::job::JobView;
use crate::view::verdict;
use serde_json::Value;

fn label(case: &JobView, label: Label) -> Value {
    case.summary.label(label).map(|text| case.shown(text)).into()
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

type Read = fn(&JobView) -> Value;

pub const KEYS: &[(&str, Read)] = &[
    ("id", |case| case.summary.written_id(case.job.pool()).into()),
    ("name", |case| label(case, Label::Name)),
    ("user", |case| label(case, Label::User)),
    ("account", |case| label(case, Label::Account)),
    ("partition", |case| label(case, Label::Partition)),
    ("node_list", |case| label(case, Label::NodeList)),
    ("state", |case| case.latest.state.map(|state| state.name()).into()),
    ("reason", |case| label(case, Label::Reason)),
    ("exit_status", |case| case.latest.exit.map(|exit| exit.status).into()),
    ("exit_signal", |case| case.latest.exit.map(|exit| exit.signal).into()),
    ("submit", |case| time(case.latest.submit)),
    ("start", |case| time(case.latest.start)),
    ("end", |case| time(case.latest.end)),
    ("wait_seconds", |case| case.latest.wait_seconds.into()),
    ("run_seconds", |case| case.latest.run_seconds.into()),
    ("limit_seconds", |case| case.latest.limit_seconds.into()),
    ("nodes", |case| case.latest.resources.nodes.into()),
    ("cpus", |case| case.latest.resources.cpus.into()),
    ("gpus", |case| case.latest.resources.gpus.into()),
    ("memory_bytes", |case| case.latest.resources.memory_bytes.into()),
    ("peak_memory_bytes", |case| case.latest.usage.peak.map(|peak| peak.bytes).into()),
    ("peak_memory_basis", |case| case.latest.usage.peak.map(|peak| basis(peak.basis)).into()),
    ("cpu_seconds", |case| case.latest.usage.cpu_millis.map(seconds).into()),
    ("read_bytes", |case| case.latest.usage.read_bytes.into()),
    ("written_bytes", |case| case.latest.usage.written_bytes.into()),
    ("snapshots", |case| case.job.snapshot_count().into()),
    ("attempts", |case| (case.earlier.len() + 1).into()),
    ("cluster", |case| case.field(Field::Cluster).into()),
    ("time_zone", |case| if case.job.history.is_in_browser_zone() { "browser" } else { "cluster" }.into()),
    ("partial", |case| case.job.is_partial().into()),
    ("verdict", |case| verdict::of(case).into()),
    ("label", |case| label(case, Label::Title)),
    ("core_hours", |case| case.summary.hours().core.into()),
    ("gpu_hours", |case| case.summary.hours().gpu.into()),
    ("billing_hours", |case| case.summary.hours().billing.into()),
];
