//! Failures in groups, and what the jobs of each group share.

mod chance;
mod shared;

pub use shared::{Pattern, Rate, Shared};

use crate::query::Jobs;
use crate::query::causes::ErrorLine;
use crate::slurm::exit::Exit;
use crate::slurm::state::State;
use rustc_hash::FxHashMap as HashMap;
use std::cmp::Reverse;
use std::rc::Rc;

/// Only the largest groups are searched for patterns.
pub const TESTED_GROUPS: usize = 5;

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
    /// Whose they are, and then where or with what request they ran. `None` if there was nothing to test.
    pub patterns: Option<Vec<Pattern>>,
}

/// The largest first. `completed` are the jobs that the failures are set against.
pub fn group(jobs: Jobs, selection: &[u32], completed: &[u32]) -> Vec<FailureGroup> {
    let mut members: HashMap<FailureKind, Vec<u32>> = HashMap::default();
    for index in selection {
        if let Some(kind) = FailureKind::classify(jobs, *index) {
            members.entry(kind).or_default().push(*index);
        }
    }
    let mut groups: Vec<_> =
        members.into_iter().map(|(kind, jobs)| FailureGroup { kind, jobs, patterns: None }).collect();
    groups.sort_by_key(|group| (Reverse(group.jobs.len()), group.jobs[0]));
    if !groups.is_empty() && !completed.is_empty() {
        let found = shared::find(jobs, &groups, completed);
        for (group, patterns) in groups.iter_mut().zip(found).filter(|(group, _)| group.jobs.len() > 1) {
            group.patterns = Some(patterns);
        }
    }
    groups
}
