//! The summary above the list, of the jobs that pass the filter.

pub use super::histogram::Histogram;
use crate::query::Jobs;
use crate::query::failures::{self, Failures};
use crate::query::groups::{failed_tasks, is_in_array};
use crate::query::totals::{Sum, Tally, Totals};
use crate::slurm::state::State;
use crate::store::summary::{Label, Measure};
use crate::view::advice::{self, Advice};
use crate::view::format::{counted, percent};
use crate::view::list::histogram;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub value: String,
    pub what: String,
    /// How many jobs it could be computed for.
    pub basis: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dashboard {
    pub count: u32,
    pub outcomes: Vec<Tally>,
    pub totals: Vec<Total>,
    pub histograms: Vec<Histogram>,
    pub failures: Failures,
    /// What would give the figures that are missing.
    pub command: Option<String>,
    /// For the first few arrays with failed tasks: the array, and its `--array` line.
    pub failed_tasks: Vec<(u32, String)>,
}

const LISTED_ARRAYS: usize = 3;
const LISTED_IDS: usize = 20;

/// `compared` is the selection with any completed jobs that its failures are to be set against.
pub fn of(jobs: Jobs, selection: &[u32], compared: &[u32], totals: &Totals, chart_width: u32) -> Dashboard {
    let total = |value: Option<String>, what: &str, sum: Sum| Total {
        basis: if value.is_some() {
            format!("from {}", counted(sum.jobs.into(), "job"))
        } else {
            "not in these files".into()
        },
        value: value.unwrap_or_else(|| "–".into()),
        what: what.into(),
    };
    let lost = (totals.ended.seconds > 0.0).then(|| percent(totals.lost_seconds / totals.ended.seconds));
    let mut arrays: Vec<u32> = Vec::new();
    for job in jobs.each(selection).filter(|job| is_in_array(job) && job.state.is_some_and(|state| state.is_failure()))
    {
        arrays.extend(Some(job.id.number).filter(|number| arrays.last() != Some(number)));
        if arrays.len() > LISTED_ARRAYS {
            // Among many, a few picked by id would mislead. Grouping by array gives them all.
            arrays.clear();
            break;
        }
    }
    let histograms = histogram::all(jobs.each(selection), chart_width);
    let has_run =
        jobs.each(selection).any(|job| job.state.is_none_or(|state| state == State::Completed || state.is_failure()));
    Dashboard {
        count: totals.jobs,
        outcomes: totals.outcomes(),
        totals: [
            Some(total(totals.core.hours(), "core-hours", totals.core)),
            Some(total(totals.gpu.hours(), "GPU-hours", totals.gpu)),
            lost.map(|lost| total(Some(lost), "of core-hours went on runs that did not complete", totals.ended)),
        ]
        .into_iter()
        .flatten()
        .collect(),
        command: (has_run && histograms.iter().any(|histogram| histogram.count == 0)).then(|| command(jobs, selection)),
        histograms,
        failures: failures::of(jobs, compared),
        failed_tasks: arrays
            .into_iter()
            .filter_map(|array| Some((array, failed_tasks(jobs, selection, array)?)))
            .collect(),
    }
}

/// By id if there are few, and otherwise by date.
fn command(jobs: Jobs, selection: &[u32]) -> String {
    let mut numbers: Vec<_> = jobs.each(selection).map(|job| job.id.number).collect();
    numbers.dedup();
    let first = jobs.each(selection).filter_map(|job| job.time(Measure::Submit)).min();
    let mut users = jobs.each(selection).map(|job| job.label(Label::User));
    let everyone = if users.next().is_some_and(|first| users.any(|user| user != first)) { "-a " } else { "" };
    let which = match numbers.len() {
        ..=LISTED_IDS => format!("-j {}", numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",")),
        _ => format!("{everyone}-S {}", first.map_or("now-30days".into(), |time| time.to_string())),
    };
    format!("sacct -P -D -o ALL {which} > jobs.txt")
}

/// One request for all these jobs.
pub fn advice(jobs: Jobs, selection: &[u32]) -> Advice {
    let next = crate::analysis::advice::for_group(jobs.store, selection);
    let mut advice = advice::describe(&next, jobs.redactor);
    let mut names = jobs.each(selection).map(|job| job.label(Label::Title));
    if !next.why.has_mixed_users && names.next().is_some_and(|first| names.any(|name| name != first)) {
        advice
            .reasons
            .push("These jobs have different names. One request suits them only if they do the same work.".into());
    }
    advice
}
