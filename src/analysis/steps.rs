//! A job's steps, each from all the records that mention it.

use crate::slurm::exit::{Exit, SHELL_SIGNAL_BASE};
use crate::slurm::field::Field;
use crate::slurm::state::{State, canceller};
use crate::slurm::time::Time;
use crate::store::attempt::{Attempt, Run};
use crate::store::job::Records;
use crate::store::usage::Usage;

const SIGHUP: u8 = 1;
const SIGINT: u8 = 2;
const SIGKILL: u8 = 9;
const SIGTERM: u8 = 15;
/// A script may stop its background steps and tidy up for about this long before it ends.
const CLEANUP_SECONDS: i64 = 60;

pub struct Step<'a> {
    pub records: Records<'a>,
    /// `batch`, `extern`, `0`
    pub id: &'a str,
    pub state: Option<State>,
    pub exit: Option<Exit>,
    pub run: Run,
    pub usage: Usage<'a>,
    job_state: Option<State>,
    job_end: Option<Time>,
}

impl<'a> Step<'a> {
    pub fn all(attempt: &Attempt<'a>) -> impl Iterator<Item = Self> + use<'a> {
        let (job_state, job_end) = (attempt.state, attempt.end);
        attempt.all.steps().map(move |records| Self {
            records,
            id: records.latest(|record| record.step()).unwrap_or_default(),
            state: records.latest(|record| record.meta.state),
            exit: records.latest(|record| record.exit(Field::ExitCode)),
            run: Run::from_records(records),
            usage: Usage::over_time(records),
            job_state,
            job_end,
        })
    }

    /// Whether `srun` started it.
    pub fn is_launched(&self) -> bool {
        self.records.is_launched()
    }

    /// Whether it ended by a fault of its own, and not because its job ended or someone cancelled it.
    pub fn has_failed(&self) -> bool {
        match self.state {
            Some(State::Failed) => !self.was_stopped_with_job(),
            // Accounting stores any step that a signal ended as CANCELLED: a segfault is `CANCELLED 0:11`.
            Some(State::Cancelled) => self.has_crashed() && !self.was_stopped_with_job(),
            state => state.is_some_and(State::is_failure),
        }
    }

    fn has_crashed(&self) -> bool {
        if self.records.latest(|record| canceller(record.text(Field::State)?)).is_some() {
            return false;
        }
        match self.exit.map_or(0, |exit| exit.signal) {
            0 | SIGHUP | SIGINT | SIGTERM => false,
            // Slurm kills the steps that are left when the script ends. Earlier, it is most often for want of memory.
            SIGKILL => self.seconds_before_job_end().is_some_and(|seconds| seconds > CLEANUP_SECONDS),
            _ => true,
        }
    }

    /// When Slurm stops a job it signals every step, and a program that catches the signal may exit in any way.
    fn was_stopped_with_job(&self) -> bool {
        use State::{Cancelled, Deadline, NodeFail, Preempted, Requeued, Timeout};
        if !matches!(self.job_state, Some(Cancelled | Deadline | NodeFail | Preempted | Requeued | Timeout)) {
            return false;
        }
        if let Some(seconds) = self.seconds_before_job_end() {
            return seconds <= 0;
        }
        // With no times, `FAILED 15:0` and `FAILED 143:0` still show the signal.
        self.exit.is_some_and(|exit| matches!(exit.status % SHELL_SIGNAL_BASE, SIGKILL | SIGTERM))
    }

    fn seconds_before_job_end(&self) -> Option<i64> {
        Some(self.job_end?.since(self.run.end?))
    }

    /// From its start to its end or, where those are not known, from its first sample to its last.
    pub fn span(&self) -> Option<(Time, Time)> {
        let samples = || self.records.entries.iter().filter_map(|entry| entry.captured);
        let start = self.run.start.or(samples().min())?;
        let run_until = self.run.start.zip(self.run.seconds).map(|(start, seconds)| start.plus(seconds));
        let end = self.run.end.or(run_until).or(samples().max())?;
        if start <= end { Some((start, end)) } else { None }
    }
}
