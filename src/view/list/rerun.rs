//! The `--array` line for the tasks that are still to run.

use crate::query::Jobs;
use crate::query::rerun::{Rerun, RunLater};
use crate::slurm::id::task_list;
use crate::view::format::{counted, with_commas};
use crate::view::words::listed;
use serde::{Deserialize, Serialize};

/// More arrays than this are counted and not named.
const NAMED_ARRAYS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrayLine {
    /// `Array 7000 (lr-sweep)`
    pub title: String,
    /// `--array=3,7,12-15`
    pub option: String,
    pub tasks: u64,
    /// `Leaves out 292 waiting and 1 cancelled.`
    pub left_out: Option<String>,
}

impl ArrayLine {
    /// `6 tasks`
    pub fn count(&self) -> String {
        counted(self.tasks, "task")
    }

    /// `None` if nothing is left to run.
    pub fn new(jobs: Jobs, rerun: &Rerun) -> Option<Self> {
        if rerun.tasks.is_empty() {
            return None;
        }
        let name = rerun.name.map(|name| format!(" ({})", jobs.redactor.text(name))).unwrap_or_default();
        Some(Self {
            title: format!("Array {}{name}", rerun.array),
            option: format!("--array={}", task_list(&rerun.tasks)),
            tasks: rerun.tasks.len() as u64,
            left_out: left_out(rerun),
        })
    }
}

fn left_out(rerun: &Rerun) -> Option<String> {
    let later = |what: &str, later: &RunLater| (later.tasks, format!("that {what} in {}", arrays(&later.arrays)));
    let kinds = [
        later("completed", &rerun.completed_later),
        later("went back into the queue", &rerun.queued_later),
        later("failed again", &rerun.failed_later),
        (rerun.failed_unasked, "failed that the filter hides".into()),
        (rerun.running, "running".into()),
        (rerun.waiting, "waiting".into()),
        (rerun.cancelled, "cancelled".into()),
        (rerun.preempted, "preempted".into()),
    ];
    let parts: Vec<_> = kinds
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{} {what}", with_commas(*count)))
        .collect();
    if parts.is_empty() { None } else { Some(format!("Leaves out {}.", listed(&parts))) }
}

/// `4 of the 29 have since completed in array 481950.`
pub fn completed_since(reruns: &[Rerun], failed: u64) -> Option<String> {
    let completed: u64 = reruns.iter().map(|rerun| rerun.completed_later.tasks).sum();
    let mut numbers: Vec<_> = reruns.iter().flat_map(|rerun| rerun.completed_later.arrays.iter().copied()).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let who = match completed {
        0 => return None,
        1 if failed == 1 => "It has".into(),
        1 => format!("1 of the {} has", with_commas(failed)),
        _ if completed == failed => "All have".into(),
        _ => format!("{} of the {} have", with_commas(completed), with_commas(failed)),
    };
    Some(format!("{who} since completed in {}.", arrays(&numbers)))
}

fn arrays(numbers: &[u32]) -> String {
    match numbers {
        [number] => format!("array {number}"),
        _ if numbers.len() > NAMED_ARRAYS => counted(numbers.len() as u64, "later array"),
        _ => format!("arrays {}", listed(&numbers.iter().map(u32::to_string).collect::<Vec<_>>())),
    }
}
