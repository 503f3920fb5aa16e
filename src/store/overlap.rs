//! Adds up a figure over the steps that ran at the same time.

use super::job::Records;
use super::run::Run;
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::state::Stage;

/// When a step is known to have been running, in seconds. The end is left out, so steps that follow one another do
/// not overlap.
#[derive(Clone, Copy)]
pub struct Span {
    start: i64,
    end: i64,
}

impl Span {
    pub const WHOLE_JOB: Self = Self { start: i64::MIN, end: i64::MAX };

    /// From one step's records and its job's run.
    pub fn of_step(step: Records, job: Run) -> Option<Self> {
        let run = Run::from_records(step);
        let samples = || step.entries.iter().filter(|it| it.format == Format::Sstat).filter_map(|it| it.captured);
        let by_end = run.end.zip(run.seconds).map(|(end, seconds)| end.plus(-seconds));
        let Some(start) = run.start.or(by_end).or(samples().min()) else {
            // Wherever it began, a step that took 50 minutes of a job's 60 was running from minute 10 to minute 50.
            let origin = job.start.map_or(0, |start| start.0);
            return Self::new(origin + job.seconds? - run.seconds?, origin + run.seconds?);
        };
        let is_running = step.iter().next_back().is_some_and(|it| it.meta.stage == Stage::Live && it.has(Field::End));
        let end = match run.end {
            Some(end) => end.0,
            None if is_running => i64::MAX,
            None => run.seconds.map(|seconds| start.plus(seconds)).max(samples().max().map(|last| last.plus(1)))?.0,
        };
        Self::new(start.0, end)
    }

    fn new(start: i64, end: i64) -> Option<Self> {
        if start < end { Some(Self { start, end }) } else { None }
    }

    pub fn contains(self, moment: i64) -> bool {
        self.start <= moment && moment < self.end
    }
}

/// The largest sum of figures at any one moment.
pub struct Busiest {
    pub moment: i64,
    pub total: u64,
}

pub fn busiest(figures: impl Iterator<Item = (Span, u64)>) -> Option<Busiest> {
    // At one moment, ends sort before starts, since their changes are negative.
    let mut changes = Vec::new();
    for (span, figure) in figures {
        changes.push((span.start, i128::from(figure)));
        changes.push((span.end, -i128::from(figure)));
    }
    changes.sort_unstable();
    let mut busiest: Option<Busiest> = None;
    let mut sum = 0;
    for (moment, change) in changes {
        sum += change;
        let total = u64::try_from(sum.max(0)).unwrap_or(u64::MAX);
        if busiest.as_ref().is_none_or(|busiest| total > busiest.total) {
            busiest = Some(Busiest { moment, total });
        }
    }
    busiest
}
