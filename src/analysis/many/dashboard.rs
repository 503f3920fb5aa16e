//! The summary above the list, of the jobs that pass the filter.

use super::Jobs;
use super::failures::{self, Failures};
use super::groups::{failed_tasks, is_in_array};
use super::histogram;
pub use super::histogram::Histogram;
use super::totals::{Sum, Tally, Totals};
use crate::analysis::advice::{self, Advice, Observation};
use crate::slurm::amount::{counted, percent};
use crate::store::history::History;
use crate::store::summary::Label;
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
    /// For the first few arrays with failed tasks: the array, and its `--array` line.
    pub failed_tasks: Vec<(u32, String)>,
}

const LISTED_ARRAYS: usize = 3;

pub fn of(jobs: Jobs, selection: &[u32], totals: &Totals, chart_width: u32) -> Dashboard {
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
    Dashboard {
        count: totals.jobs,
        outcomes: totals.outcomes(),
        totals: vec![
            total(totals.core.hours(), "core-hours", totals.core),
            total(totals.gpu.hours(), "GPU-hours", totals.gpu),
            total(lost, "of core-hours did not complete", totals.ended),
        ],
        histograms: histogram::all(jobs.each(selection), chart_width),
        failures: failures::of(jobs, selection),
        failed_tasks: arrays
            .into_iter()
            .filter_map(|array| Some((array, failed_tasks(jobs, selection, array)?)))
            .collect(),
    }
}

/// One request for all these jobs.
pub fn advice(jobs: Jobs, selection: &[u32]) -> Advice {
    let mut history = History::default();
    let observe = |index: &u32| Observation::of(&jobs.store.replay(*index as usize, &mut history).latest_attempt());
    let mut advice = advice::for_group(&selection.iter().filter_map(observe).collect::<Vec<_>>());
    let mut names = jobs.each(selection).map(|job| job.title_label(Label::Name));
    if names.next().is_some_and(|first| names.any(|name| name != first)) {
        advice
            .reasons
            .push("These jobs have different names. One request suits them only if they do the same work.".into());
    }
    advice
}
