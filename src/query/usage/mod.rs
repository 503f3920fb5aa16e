//! Where the hours went: by group, over time, against capacity, and what was wasted.

pub mod capacity;
pub mod figures;
pub mod levels;
pub mod queues;
pub mod table;
pub mod waste;

use crate::query::selection::Selection;
use crate::query::{Jobs, load};
use crate::store::summary::Period;

/// The time that charts and shares of capacity are about: the filter's period, as far as the loaded jobs cover it, or
/// else the span of the jobs that pass. `None` if there is no such time.
pub fn covered(jobs: Jobs, selection: &Selection) -> Option<Period> {
    let covered = match selection.period {
        Some(period) => load::span(jobs.store.jobs.iter())?.intersection(period),
        None => load::span(jobs.each(&selection.jobs))?,
    };
    Some(covered).filter(|period| period.seconds() > 0)
}
