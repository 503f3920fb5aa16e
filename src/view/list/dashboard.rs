//! The summary above the list, of the jobs that pass the filter.

pub use super::histogram::Histogram;
use crate::query::Jobs;
use crate::query::selection::Selection;
use crate::query::totals::lost_share;
use crate::store::summary::{Label, Measure};
use crate::view::advice::Advice;
use crate::view::format::percent;
use crate::view::list::failures::{self, Depth, Failures};
use crate::view::list::totals::{self, Tally, Total};
use crate::view::list::{FEW_JOBS, histogram};
use crate::view::workflow;
use serde::{Deserialize, Serialize};

/// Past this many jobs, a command asks by date and not by id.
const LISTED_IDS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dashboard {
    /// A waiting range counts as its tasks.
    pub count: u64,
    pub outcomes: Vec<Tally>,
    pub hours: Vec<Total>,
    /// Whether the hours are only those inside the filter's period.
    pub has_period: bool,
    pub failures: Option<Failures>,
    /// Whether there are enough jobs for `Distributions` to tell anything.
    pub has_many: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distributions {
    /// Only those that some job has a figure for.
    pub histograms: Vec<Histogram>,
    /// `12% of the core-hours went on runs that did not complete.`
    pub lost: Option<String>,
    /// What would give the figures that are missing.
    pub command: Option<String>,
}

impl Dashboard {
    pub fn new(jobs: Jobs, selection: &Selection) -> Self {
        Self {
            count: selection.totals.jobs as u64,
            outcomes: totals::outcomes(jobs.each(&selection.jobs)),
            hours: totals::hours(&selection.totals),
            has_period: selection.period.is_some(),
            failures: failures::describe(jobs, selection, Depth::unasked(jobs, selection)),
            has_many: selection.jobs.len() > FEW_JOBS,
        }
    }
}

impl Distributions {
    pub fn new(jobs: Jobs, selection: &Selection, chart_width: u32) -> Self {
        let all = histogram::all(jobs.each(&selection.jobs), chart_width);
        let is_missing = selection.totals.started > 0 && all.iter().any(Option::is_none);
        let lost = lost_share(jobs.each(&selection.jobs), selection.period).filter(|share| *share > 0.0);
        Self {
            histograms: all.into_iter().flatten().collect(),
            lost: lost.map(|share| format!("Runs that did not complete took {} of the core-hours.", percent(share))),
            command: is_missing.then(|| sacct_command(jobs, &selection.jobs)),
        }
    }
}

fn sacct_command(jobs: Jobs, selection: &[u32]) -> String {
    let mut numbers: Vec<_> = jobs.each(selection).filter(|job| job.id.is_known()).map(|job| job.id.number).collect();
    numbers.dedup();
    let which = if (1..=LISTED_IDS).contains(&numbers.len()) {
        format!("-j {}", numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
    } else {
        let first = jobs.each(selection).filter_map(|job| job.time(Measure::Submit)).min();
        let mut users = jobs.each(selection).map(|job| job.label(Label::User));
        let has_several_users = users.next().is_some_and(|first| users.any(|user| user != first));
        let everyone = if has_several_users { "-a " } else { "" };
        format!("{everyone}-S {}", first.map_or("now-30days".into(), |time| time.to_string()))
    };
    format!("sacct -P -D -o ALL {which} > jobs.txt")
}

/// One request for all these jobs.
pub fn advice(jobs: Jobs, selection: &[u32]) -> Advice {
    let next = crate::analysis::advice::for_group(jobs.store, selection);
    let mut advice = workflow::advice_for_group(jobs.store, selection, &next, jobs.redactor);
    let mut names = jobs.each(selection).map(|job| job.label(Label::Rule));
    if !next.why.has_mixed_users && names.next().is_some_and(|first| names.any(|name| name != first)) {
        advice
            .reasons
            .push("These jobs have different names. One request suits them only if they do the same work.".into());
    }
    advice
}
