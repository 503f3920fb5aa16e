//! What a set of jobs adds up to. An array's waiting range counts as its tasks.

use crate::slurm::state::{Stage, State};
use crate::store::summary::{Hours, Period, SegmentRow, Summary};
use rustc_hash::FxHashMap as HashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    hours: f64,
    /// How many jobs it is known for.
    pub jobs: i64,
}

impl Sum {
    /// `None` if it is known for no job.
    pub fn hours(self) -> Option<f64> {
        // Adding and taking away leaves dust, which must not show as a use.
        if self.jobs > 0 { Some((self.hours.max(0.0) * 1e6).round() / 1e6) } else { None }
    }

    fn merge(&mut self, other: Self, sign: i64) {
        self.hours += other.hours * sign as f64;
        self.jobs += other.jobs * sign;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub jobs: i64,
    pub completed: i64,
    /// In any of the ways that `State::is_failure`.
    pub failed: i64,
    pub cancelled: i64,
    pub running: i64,
    pub pending: i64,
    /// The jobs that have run, or may have. A sum that is known for fewer is partial.
    pub started: i64,
    pub core: Sum,
    pub gpu: Sum,
    pub billing: Sum,
}

impl Totals {
    /// With only the hours inside `period`, if there is one.
    pub fn new<'a>(jobs: impl Iterator<Item = &'a Summary>, period: Option<Period>) -> Self {
        let mut totals = Self::default();
        for job in jobs {
            totals.add(job, job.rows(), period);
        }
        totals
    }

    /// Counts the job, with the hours of these of its rows.
    pub fn add<'a>(&mut self, job: &Summary, rows: impl Iterator<Item = &'a SegmentRow>, period: Option<Period>) {
        let hours = Hours::sum(rows, period);
        self.count(job, hours);
        self.add_hours(hours);
    }

    /// Counts the job, and which of its hours are known.
    pub fn count(&mut self, job: &Summary, hours: Hours) {
        let count = i64::from(job.job_count());
        self.jobs += count;
        match job.state {
            Some(State::Completed) => self.completed += count,
            Some(State::Cancelled) => self.cancelled += count,
            Some(State::Running) => self.running += count,
            Some(State::Pending) => self.pending += count,
            Some(state) if state.is_failure() => self.failed += count,
            _ => {}
        }
        if job.rows().any(|row| !row.never_started) {
            self.started += 1;
            self.core.jobs += i64::from(hours.core.is_some());
            self.gpu.jobs += i64::from(hours.gpu.is_some());
            self.billing.jobs += i64::from(hours.billing.is_some());
        }
    }

    pub fn add_hours(&mut self, hours: Hours) {
        self.core.hours += hours.core.unwrap_or(0.0);
        self.gpu.hours += hours.gpu.unwrap_or(0.0);
        self.billing.hours += hours.billing.unwrap_or(0.0);
    }

    /// Adds `other` if `sign` is 1, and takes it away if it is -1.
    pub fn merge(&mut self, other: &Self, sign: i64) {
        self.jobs += other.jobs * sign;
        self.completed += other.completed * sign;
        self.failed += other.failed * sign;
        self.cancelled += other.cancelled * sign;
        self.running += other.running * sign;
        self.pending += other.pending * sign;
        self.started += other.started * sign;
        self.core.merge(other.core, sign);
        self.gpu.merge(other.gpu, sign);
        self.billing.merge(other.billing, sign);
    }

    /// The jobs in a state that has no count of its own.
    pub fn other(&self) -> i64 {
        self.jobs - self.completed - self.failed - self.cancelled - self.running - self.pending
    }
}

/// How many jobs are in each state, in the order of `State`, with the unknown last.
pub fn count_states<'a>(jobs: impl Iterator<Item = &'a Summary>) -> Vec<(Option<State>, u64)> {
    let mut counts: HashMap<Option<State>, u64> = HashMap::default();
    for job in jobs {
        *counts.entry(job.state).or_default() += u64::from(job.job_count());
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(state, _)| (state.is_none(), *state));
    counts
}

/// Of the core-hours of attempts that have ended, the share that went on those that did not complete.
pub fn lost_share<'a>(jobs: impl Iterator<Item = &'a Summary>, period: Option<Period>) -> Option<f64> {
    let (mut ended, mut lost) = (0.0, 0.0);
    for row in jobs.flat_map(Summary::rows).filter(|row| row.stage == Stage::Ended && row.state.is_some()) {
        let hours = row.hours(period).core.unwrap_or(0.0);
        ended += hours;
        if row.state != Some(State::Completed) {
            lost += hours;
        }
    }
    if ended > 0.0 { Some(lost / ended) } else { None }
}
