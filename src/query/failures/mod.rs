//! Failures in groups, and what the jobs of each group share.

mod chance;
mod shared;

pub use shared::{Pattern, Rate, Shared, find_patterns};

use crate::query::Jobs;
use crate::query::causes::ErrorLine;
use crate::slurm::exit::Exit;
use crate::slurm::state::State;
use rustc_hash::FxHashMap as HashMap;
use std::cmp::Reverse;
use std::rc::Rc;

/// Only the largest groups are searched for patterns.
const TESTED_GROUPS: usize = 5;

/// What failures are grouped by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FailureKind {
    /// What the log says.
    Error(Rc<ErrorLine>),
    /// What Slurm says, where there is no log or it says no more.
    State { state: State, exit: Option<Exit> },
}

impl FailureKind {
    /// `None` for a job that did not fail. Nothing else decides which failures belong together.
    pub(super) fn classify(jobs: Jobs, index: u32) -> Option<Self> {
        let job = jobs.get(index);
        // A job known only from its log has no state.
        if job.state.is_some() && !job.has_failed() {
            return None;
        }
        if let Some(error) = jobs.error_line(index) {
            return Some(Self::Error(error));
        }
        let state = job.state?;
        Some(Self::State { state, exit: job.exit.filter(|_| state == State::Failed) })
    }
}

pub struct FailureGroup {
    pub kind: FailureKind,
    /// In order of id.
    pub jobs: Vec<u32>,
}

/// The largest first.
pub fn group(jobs: Jobs, selection: &[u32]) -> Vec<FailureGroup> {
    let mut members: HashMap<FailureKind, Vec<u32>> = HashMap::default();
    for index in selection {
        if let Some(kind) = FailureKind::classify(jobs, *index) {
            members.entry(kind).or_default().push(*index);
        }
    }
    let mut groups: Vec<_> = members.into_iter().map(|(kind, jobs)| FailureGroup { kind, jobs }).collect();
    groups.sort_by_key(|group| (Reverse(group.jobs.len()), group.jobs[0]));
    groups
}
