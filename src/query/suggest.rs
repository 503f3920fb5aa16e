//! The loaded values that could finish the term that is being typed.

use crate::query::Jobs;
use crate::query::groups::{self, Grouping};
use crate::store::summary::Label;

pub struct Candidate {
    /// As it is shown.
    pub value: String,
    pub jobs: u64,
}

/// The values of `label` that contain `typed`, which is in lower case. The commonest come first.
pub fn values(jobs: Jobs, label: Label, typed: &str) -> Vec<Candidate> {
    let all: Vec<u32> = (0..jobs.store.jobs.len() as u32).collect();
    let mut found = Vec::new();
    for group in groups::gather(jobs, &all, Grouping::By(label), None) {
        if let Some(value) = group.key.name(jobs).filter(|value| value.to_lowercase().contains(typed)) {
            found.push(Candidate { value, jobs: group.totals.jobs as u64 });
        }
    }
    found.sort_by(|a, b| b.jobs.cmp(&a.jobs).then_with(|| a.value.cmp(&b.value)));
    found
}
