//! The list's columns: their titles, which are shown unasked, and what a job has in each.

use crate::query::Jobs;
use crate::query::property::{Figure, Property, UNLIMITED, USUAL_COLUMNS, Unit, WHOLE};
use crate::slurm::time::Time;
use crate::store::history::History;
use crate::store::summary::{Label, Measure, Summary};
use crate::store::usage::Basis;
use crate::view::cause::cause_title;
use crate::view::format::{percent, readable_duration, readable_size, with_commas};
use crate::view::outcome::Badge;

pub fn title(property: Property) -> &'static str {
    match property {
        Property::Id => "Job",
        Property::State => "Outcome",
        Property::Exit => "Exit code",
        Property::Cause => "Cause",
        Property::Field(field) => field.name(),
        Property::Text(label) => match label {
            Label::Name | Label::Title => "Name",
            Label::User => "User",
            Label::Account => "Account",
            Label::Partition => "Partition",
            Label::NodeList => "Node list",
            Label::Reason => "Reason",
            Label::Rule => "Rule",
            Label::Script => "Script",
            Label::GpuType => "GPU type",
            Label::StdOut => "StdOut",
            Label::StdErr => "StdErr",
        },
        Property::Figure(figure) => match figure {
            Figure::Wait | Figure::Of(Measure::WaitSeconds | Measure::WaitedSoFar) => "Waited",
            Figure::Limit | Figure::Of(Measure::LimitSeconds) => "Limit",
            Figure::MemoryShare => "Memory",
            Figure::CpuShare => "CPU",
            Figure::GpuShare => "GPU",
            Figure::TimeShare => "Of limit",
            Figure::BusyCores => "Busy cores",
            Figure::Attempts => "Attempts",
            Figure::Of(Measure::Submit) => "Submitted",
            Figure::Of(Measure::Start) => "Started",
            Figure::Of(Measure::End) => "Ended",
            Figure::Of(Measure::RunSeconds) => "Ran",
            Figure::Of(Measure::PeakBytes) => "Peak memory",
            Figure::Of(Measure::MemoryBytes) => "Allocated memory",
            Figure::Of(Measure::Nodes) => "Nodes",
            Figure::Of(Measure::Cpus) => "Cores",
            Figure::Of(Measure::Gpus) => "GPUs",
            Figure::Of(Measure::OwnNumber) => "Raw id",
        },
    }
}

/// Whether its cells are aligned to the right, and sorted largest first.
pub fn is_number(property: Property) -> bool {
    property.unit().is_some_and(|unit| unit != Unit::Time)
}

/// The keys of the usual columns that would tell something of these jobs.
pub fn usual(jobs: Jobs, selection: &[u32]) -> Vec<String> {
    let is_useful = |property: Property| {
        let mut all = jobs.each(selection);
        match property {
            Property::Text(Label::User) => {
                let mut users = all.filter_map(|job| job.label(Label::User));
                users.next().is_some_and(|first| users.any(|user| user != first))
            }
            // Without logs, the cause mostly repeats the outcome.
            Property::Cause => selection.iter().any(|index| jobs.error_line(*index).is_some()),
            Property::Text(Label::Reason) => all.any(|job| job.is_waiting() && job.label(Label::Reason).is_some()),
            Property::Text(label) => all.any(|job| job.label(label).is_some()),
            Property::Figure(figure) => all.any(|job| figure.read(job).is_some()),
            _ => true,
        }
    };
    USUAL_COLUMNS.into_iter().filter(|key| Property::named(key).is_some_and(is_useful)).map(String::from).collect()
}

/// `None` where the files don't give it.
pub fn cell(jobs: Jobs, index: u32, property: Property, history: &mut History) -> Option<String> {
    let job = jobs.get(index);
    match property {
        Property::Id => Some(job.written_id(jobs.store.pool())),
        Property::State => Some(Badge::new(job.state, job.exit).text),
        // Nothing is missing where nothing went wrong.
        Property::Cause => Some(jobs.cause(index).map_or("", cause_title).into()),
        Property::Exit => job.exit.map(|exit| exit.to_string()),
        Property::Text(label) => job.label(label).map(|text| jobs.redactor.text(text).into()),
        Property::Figure(figure) => figure_cell(figure, job),
        Property::Field(field) => {
            let text = jobs.redactor.field_value(field, jobs.field_value(index, field, history));
            if text.is_empty() { None } else { Some(text.into()) }
        }
    }
}

/// A peak that is only a bound says so, and so does a wait that is not over.
fn figure_cell(figure: Figure, job: &Summary) -> Option<String> {
    let is_peak = matches!(figure, Figure::MemoryShare | Figure::Of(Measure::PeakBytes));
    let text = match figure.share(job) {
        // "Over 99%" would not line up with the other figures, and "≥ over 99%" would say it twice.
        Some(share) if (0.995..1.0).contains(&share) => format!("{:.1}%", (share * 100.0).min(99.9)),
        Some(share) => percent(share),
        None => figure_text(figure.unit(), figure.read(job)?),
    };
    let bound = match job.latest.peak_basis {
        Some(Basis::UpperEstimate) if is_peak => Some("≤"),
        Some(Basis::LargestTask | Basis::FirstNode) if is_peak => Some("≥"),
        _ => None,
    };
    Some(match (bound, figure.share(job)) {
        (Some(bound), Some(share)) if share < 0.005 => format!("{bound} {:.1}%", (share * 100.0).max(0.1)),
        (Some(bound), _) => format!("{bound} {text}"),
        (None, _) if figure == Figure::Wait && job.is_waiting() => format!("{text} so far"),
        (None, _) => text,
    })
}

pub fn figure_text(unit: Unit, figure: i64) -> String {
    match unit {
        Unit::Count => with_commas(figure as u64),
        Unit::Seconds if figure == UNLIMITED => "Unlimited".into(),
        Unit::Seconds => readable_duration(figure),
        Unit::Bytes => readable_size(figure as u64),
        Unit::Time => Time(figure).to_string().replace('T', " "),
        Unit::Share => percent(figure as f64 / WHOLE as f64),
    }
}
