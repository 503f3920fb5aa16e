//! A job's steps, each from all the records that mention it.

use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::store::attempt::{Attempt, Run};
use crate::store::job::Records;
use crate::store::usage::Usage;

pub struct Step<'a> {
    pub records: Records<'a>,
    /// `batch`, `extern`, `0`
    pub id: &'a str,
    pub state: Option<State>,
    pub exit: Option<Exit>,
    pub run: Run,
    pub usage: Usage<'a>,
}

impl<'a> Step<'a> {
    pub fn all(attempt: &Attempt<'a>) -> impl Iterator<Item = Self> + use<'a> {
        attempt.all.steps().map(|records| Self {
            records,
            id: records.latest(|record| record.step()).unwrap_or_default(),
            state: records.latest(|record| record.meta.state),
            exit: records.latest(|record| record.exit(Field::ExitCode)),
            run: Run::from_records(records),
            usage: Usage::over_time(records),
        })
    }

    /// Whether `srun` started it.
    pub fn is_launched(&self) -> bool {
        self.records.is_launched()
    }

    /// From its start to its end or, where those are not known, from its first sample to its last.
    pub fn span(&self) -> Option<(Time, Time)> {
        let samples = || self.records.entries.iter().filter_map(|entry| entry.captured);
        let run_until = self.run.start.zip(self.run.seconds).map(|(start, seconds)| start.plus(seconds));
        self.run
            .start
            .or(samples().min())
            .zip(self.run.end.or(run_until).or(samples().max()))
            .filter(|(start, end)| start <= end)
    }
}
