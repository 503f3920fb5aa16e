//! The chain of jobs that decided when a pipeline finished: its critical path.

use super::Pipeline;
use crate::slurm::dependency::Kind;
use crate::slurm::state::State;
use crate::slurm::time::{MINUTE, Time};
use crate::store::Store;
use crate::store::dependencies::{Edge, JobIndex};
use crate::store::summary::{Measure, Summary};
use rustc_hash::FxHashSet as HashSet;

impl Pipeline {
    /// The job that ran last, the job that released it, and so on back. Earliest first. It is empty if nothing ran, or
    /// if no dependencies tie the jobs together.
    pub fn deciding_chain(&self, store: &Store) -> Vec<JobIndex> {
        if self.jobs().all(|job| store.dependencies().edges(job).is_empty()) {
            return Vec::new();
        }
        let last = self.jobs().filter_map(|job| Some((ran_until(&store.jobs[job])?, job))).max().map(|(_, job)| job);
        let mut seen = HashSet::default();
        let backwards = std::iter::successors(last, |job| releaser(store, *job));
        let mut chain: Vec<JobIndex> = backwards.take_while(|job| seen.insert(*job)).collect();
        chain.reverse();
        chain
    }
}

fn ran_until(job: &Summary) -> Option<Time> {
    job.rows().rev().filter(|row| !row.never_started).find_map(|row| Some(row.ran()?.to))
}

/// The parent that met the last of the job's terms or, with `?`, the first. `None` if the job was submitted after that.
fn releaser(store: &Store, job: JobIndex) -> Option<JobIndex> {
    let dependent = store.dependencies().dependent(job)?;
    let first_row = store.jobs[job].rows().next()?;
    let start = first_row.start.time().or(first_row.end())?;
    let met = dependent.edges.iter().filter_map(|edge| when_met(store, edge)).filter(|(time, _)| *time <= start);
    let (time, parent) = if dependent.is_any { met.min() } else { met.max() }?;
    if first_row.submit.time().is_some_and(|submit| time < submit) { None } else { Some(parent) }
}

/// When a term was met, and by which of the parent's members.
fn when_met(store: &Store, edge: &Edge) -> Option<(Time, JobIndex)> {
    let members = &store.dependencies().parents[edge.parent].members;
    let have_all_completed = members.iter().all(|job| store.jobs[*job].state == Some(State::Completed));
    let measure = match edge.kind {
        Kind::AfterOk | Kind::AfterCorr if !have_all_completed => return None,
        Kind::AfterNotOk if have_all_completed => return None,
        Kind::After | Kind::Expand => Measure::Start,
        _ => Measure::End,
    };
    let (time, member) = members.iter().filter_map(|job| Some((store.jobs[*job].time(measure)?, *job))).max()?;
    Some((time.plus(i64::from(edge.delay_minutes) * MINUTE), member))
}
