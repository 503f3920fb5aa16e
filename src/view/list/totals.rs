//! Counts of jobs by outcome, and their hours, in words.

use crate::query::terms::{ANY_FAILURE, state_term};
use crate::query::totals::{Sum, Totals, count_states};
use crate::slurm::state::State;
use crate::store::summary::Summary;
use crate::view::format::{counted, readable_hours, with_commas};
use crate::view::outcome::Badge;
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

/// A count that filters on click.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// `29 failed`
    pub badge: Badge,
    pub term: String,
}

impl Tally {
    fn new(count: u64, outcome: &str, tone: Tone, term: String) -> Self {
        Self { badge: Badge { text: format!("{} {}", with_commas(count), outcome.to_lowercase()), tone }, term }
    }

    fn for_state(count: u64, state: Option<State>) -> Self {
        let badge = Badge::new(state, None);
        Self::new(count, &badge.text, badge.tone, state_term(state))
    }

    fn for_failures(count: u64) -> Self {
        Self::new(count, "failed", Tone::Bad, format!("state:{ANY_FAILURE}"))
    }
}

/// One for each state, but one for all the failures, which "Why they failed" tells apart.
pub fn outcomes<'a>(jobs: impl Iterator<Item = &'a Summary>) -> Vec<Tally> {
    let counts = count_states(jobs);
    let is_failure = |state: Option<State>| state.is_some_and(State::is_failure);
    let mut failed = Some(counts.iter().filter(|(state, _)| is_failure(*state)).map(|(_, count)| count).sum());
    let mut tallies = Vec::new();
    for (state, count) in counts {
        if is_failure(state) {
            tallies.extend(failed.take().map(Tally::for_failures));
        } else {
            tallies.push(Tally::for_state(count, state));
        }
    }
    tallies
}

/// The same for a group's row, where the rarer states share one count.
pub fn brief_outcomes(totals: &Totals) -> Vec<Tally> {
    let mut tallies = Vec::new();
    if totals.completed > 0 {
        tallies.push(Tally::for_state(totals.completed as u64, Some(State::Completed)));
    }
    if totals.failed > 0 {
        tallies.push(Tally::for_failures(totals.failed as u64));
    }
    let common =
        [(totals.cancelled, State::Cancelled), (totals.running, State::Running), (totals.pending, State::Pending)];
    for (count, state) in common.into_iter().filter(|(count, _)| *count > 0) {
        tallies.push(Tally::for_state(count as u64, Some(state)));
    }
    if totals.other() > 0 {
        let term = format!("-state:completed,{ANY_FAILURE},cancelled,running,pending");
        tallies.push(Tally::new(totals.other() as u64, "other", Tone::Plain, term));
    }
    tallies
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    /// `2,456`
    pub value: String,
    /// `core-hours`, or `core-hours (known for 12 jobs)` if that is not all of them.
    pub unit: String,
}

impl Total {
    pub fn in_words(&self) -> String {
        format!("{} {}", self.value, self.unit)
    }
}

/// Those that are known and not zero. Billing-hours are left out where they only repeat the core-hours.
pub fn hours(totals: &Totals) -> Vec<Total> {
    let total = |sum: Sum, unit: &str| {
        let value = readable_hours(sum.hours().filter(|hours| *hours > 0.0)?);
        if sum.jobs < totals.started {
            return Some(Total { value, unit: format!("{unit} (known for {})", counted(sum.jobs as u64, "job")) });
        }
        Some(Total { value, unit: unit.into() })
    };
    let billing = total(totals.billing, "billing-hours").filter(|_| totals.billing.hours() != totals.core.hours());
    [total(totals.core, "core-hours"), total(totals.gpu, "GPU-hours"), billing].into_iter().flatten().collect()
}
