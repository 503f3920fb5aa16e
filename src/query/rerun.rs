//! Which of an array's failed tasks are still to run.
//!
//! A later array of the same user and name is taken for the same sweep, run again.

use crate::query::Jobs;
use crate::slurm::id::{Part, task_ranges};
use crate::slurm::state::{Stage, State};
use crate::store::summary::{Label, Summary};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// One array's failed tasks, and what its `--array` line leaves out.
#[derive(Debug, Default, PartialEq)]
pub struct Rerun {
    pub array: u32,
    pub name: Option<TextId>,
    /// Ascending.
    pub tasks: Vec<u32>,
    pub completed_later: RunLater,
    /// Waiting or running in a later array.
    pub queued_later: RunLater,
    /// These are in the later array's line.
    pub failed_later: RunLater,
    /// Failed tasks that were not among those asked about.
    pub failed_unasked: u64,
    pub waiting: u64,
    pub running: u64,
    pub cancelled: u64,
    pub preempted: u64,
}

#[derive(Debug, Default, PartialEq)]
pub struct RunLater {
    pub tasks: u64,
    /// Ascending, and each once.
    pub arrays: Vec<u32>,
}

impl RunLater {
    fn add(&mut self, later: &Summary) {
        self.tasks += 1;
        if let Err(place) = self.arrays.binary_search(&later.id.number) {
            self.arrays.insert(place, later.id.number);
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
struct SweepTask {
    user: Option<TextId>,
    name: TextId,
    task: u32,
}

impl SweepTask {
    fn new(job: &Summary) -> Option<Self> {
        let Part::Task(task) = job.id.part else { return None };
        Some(Self { user: job.label(Label::User), name: job.label(Label::Title)?, task })
    }
}

/// The jobs in which a task last completed, last failed, and is running or waiting.
#[derive(Clone, Copy, Default)]
struct LastRuns {
    completed: Option<u32>,
    failed: Option<u32>,
    queued: Option<u32>,
}

/// What became of each task that failed in any loaded array, whatever the filter.
pub struct Sweeps {
    tasks: HashMap<SweepTask, LastRuns>,
    /// Each sweep's waiting ranges, by user and name.
    ranges: HashMap<(Option<TextId>, Option<TextId>), Vec<u32>>,
}

impl Sweeps {
    pub fn new(jobs: Jobs) -> Self {
        let failed = jobs.store.jobs.iter().filter(|job| job.has_failed()).filter_map(SweepTask::new);
        let mut tasks: HashMap<_, _> = failed.map(|task| (task, LastRuns::default())).collect();
        let mut ranges: HashMap<_, Vec<u32>> = HashMap::default();
        for (job, index) in jobs.store.jobs.iter().zip(0..) {
            if job.id.part == Part::Waiting && job.is_waiting() && job.label(Label::Title).is_some() {
                ranges.entry((job.label(Label::User), job.label(Label::Title))).or_default().push(index);
            }
            let Some(runs) = SweepTask::new(job).and_then(|task| tasks.get_mut(&task)) else { continue };
            let last = match job.state {
                Some(State::Completed) => &mut runs.completed,
                _ if job.has_failed() => &mut runs.failed,
                Some(state) if matches!(state.stage(), Stage::Waiting | Stage::Live) => &mut runs.queued,
                _ => continue,
            };
            if last.is_none_or(|last| is_later(job, jobs.get(last))) {
                *last = Some(index);
            }
        }
        Self { tasks, ranges }
    }

    /// One for each array that has a task among `failed`, which is in order of id.
    pub fn reruns(&self, jobs: Jobs, failed: &[u32]) -> Vec<Rerun> {
        let failed: Vec<_> = jobs.each(failed).filter(|job| matches!(job.id.part, Part::Task(_))).collect();
        failed.chunk_by(|a, b| a.id.number == b.id.number).map(|tasks| self.rerun(jobs, tasks)).collect()
    }

    fn rerun(&self, jobs: Jobs, failed: &[&Summary]) -> Rerun {
        let mut rerun = Rerun { array: failed[0].id.number, name: failed[0].label(Label::Title), ..Rerun::default() };
        let ranges = self.ranges.get(&(failed[0].label(Label::User), rerun.name)).map_or(&[][..], Vec::as_slice);
        let ranges: Vec<_> = (jobs.each(ranges).filter(|range| is_later(range, failed[0])))
            .filter_map(|range| Some((range, task_ranges(range.waiting_tasks(jobs.store.pool())?)?)))
            .collect();
        let waiting_range = |job: &Summary| {
            let Part::Task(task) = job.id.part else { return None };
            ranges.iter().find(|(_, tasks)| tasks.iter().any(|tasks| tasks.contains(task))).map(|(range, _)| *range)
        };
        for job in failed {
            let runs = SweepTask::new(job).and_then(|task| self.tasks.get(&task)).copied().unwrap_or_default();
            let if_later = |index: Option<u32>| index.map(|index| jobs.get(index)).filter(|other| is_later(other, job));
            if let Some(later) = if_later(runs.completed) {
                rerun.completed_later.add(later);
            } else if let Some(later) = if_later(runs.queued).or_else(|| waiting_range(job)) {
                rerun.queued_later.add(later);
            } else if let Some(later) = if_later(runs.failed) {
                rerun.failed_later.add(later);
            } else if let Part::Task(task) = job.id.part {
                rerun.tasks.push(task);
            }
        }
        rerun.tasks.dedup();
        for sibling in &jobs.store.jobs[jobs.with_number(rerun.array)] {
            let count = u64::from(sibling.job_count());
            match sibling.state {
                Some(State::Cancelled) => rerun.cancelled += count,
                Some(State::Preempted) => rerun.preempted += count,
                Some(state) if state.stage() == Stage::Waiting => rerun.waiting += count,
                Some(state) if state.stage() == Stage::Live => rerun.running += count,
                Some(state) if state.is_failure() => rerun.failed_unasked += count,
                _ => {}
            }
        }
        rerun.failed_unasked = rerun.failed_unasked.saturating_sub(failed.len() as u64);
        rerun
    }
}

/// By submission where that is known, since ids start again from 1 in the end.
fn is_later(job: &Summary, other: &Summary) -> bool {
    let submitted = |job: &Summary| job.rows().next().and_then(|row| row.submit.time());
    match (submitted(job), submitted(other)) {
        _ if job.id.number == other.id.number => false,
        (Some(time), Some(other_time)) if time != other_time => time > other_time,
        _ => job.id.number > other.id.number,
    }
}
