//! What a set of jobs adds up to. Each sum carries how many jobs it could be computed for.

use crate::query::property::periods;
use crate::slurm::state::{Stage, State};
use crate::store::summary::{Measure, Summary};
use crate::view::format::with_commas;
use crate::view::outcome::Badge;
use serde::{Deserialize, Serialize};

const STATES: usize = State::ALL.len() + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    pub seconds: f64,
    pub jobs: u32,
}

impl Sum {
    #[inline]
    fn add(&mut self, seconds: Option<f64>) {
        self.seconds += seconds.unwrap_or(0.0);
        self.jobs += u32::from(seconds.is_some());
    }

    fn merge(&mut self, other: Self) {
        (self.seconds, self.jobs) = (self.seconds + other.seconds, self.jobs + other.jobs);
    }

    pub fn hours(self) -> Option<String> {
        let hours = self.seconds / 3600.0;
        (self.jobs > 0).then(|| {
            if hours < 9.95 {
                format!("{hours:.*}", if hours < 0.1 { 2 } else { 1 })
            } else {
                with_commas(hours.round() as u64)
            }
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    pub jobs: u32,
    /// By `State`, with the unknown last.
    by_state: [u32; STATES],
    /// Earlier attempts count too, as if with the resources of the latest.
    pub core: Sum,
    pub gpu: Sum,
    /// The core-seconds of jobs that have ended, and the part of them that went on runs that did not complete.
    pub ended: Sum,
    pub lost_seconds: f64,
    /// From the first submission to the last end.
    pub span: Option<(i64, i64)>,
}

/// A count that filters on click.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub badge: Badge,
    pub count: u32,
    pub term: String,
}

impl Default for Totals {
    fn default() -> Self {
        let (core, gpu, ended) = Default::default();
        Self { jobs: 0, by_state: [0; STATES], core, gpu, ended, lost_seconds: 0.0, span: None }
    }
}

impl Totals {
    pub fn of<'a>(jobs: impl Iterator<Item = &'a Summary>) -> Self {
        let mut totals = Self::default();
        jobs.for_each(|job| totals.add(job));
        totals
    }

    #[inline(never)]
    pub fn add(&mut self, job: &Summary) {
        self.jobs += 1;
        self.by_state[job.state.map_or(STATES - 1, |state| state as usize)] += 1;
        let (latest, earlier) = (
            job.get(Measure::RunSeconds),
            job.earlier_rows().iter().filter_map(|row| row.run_seconds.get()).reduce(|a, b| a + b),
        );
        let run = latest.map(|latest| latest + earlier.unwrap_or(0)).or(earlier);
        let times = |measure, seconds: Option<i64>| Some(job.get(measure)? as f64 * seconds? as f64);
        let core = times(Measure::Cpus, run);
        self.core.add(core);
        self.gpu.add(times(Measure::Gpus, run));
        if let Some(state) = job.state.filter(|state| state.stage() == Stage::Ended) {
            self.ended.add(core);
            self.lost_seconds +=
                if state == State::Completed { times(Measure::Cpus, earlier) } else { core }.unwrap_or(0.0);
        }
        let [waited, ran] = periods(job, job.get(Measure::Submit).unwrap_or(0));
        self.widen(waited);
        self.widen(ran);
    }

    #[inline]
    fn widen(&mut self, period: Option<(i64, i64)>) {
        if let Some((from, to)) = period {
            self.span = Some(self.span.map_or((from, to), |(first, last)| (first.min(from), last.max(to))));
        }
    }

    /// Reads a word of each part, to bring it into the cache.
    #[inline]
    pub fn touch(&self) -> u32 {
        self.jobs ^ self.by_state[0] ^ self.core.jobs ^ u32::from(self.span.is_some())
    }

    pub fn merge(&mut self, other: &Self) {
        self.jobs += other.jobs;
        self.by_state.iter_mut().zip(other.by_state).for_each(|(count, more)| *count += more);
        self.core.merge(other.core);
        self.gpu.merge(other.gpu);
        self.ended.merge(other.ended);
        self.lost_seconds += other.lost_seconds;
        self.widen(other.span);
    }

    pub fn has_failures(&self) -> bool {
        State::ALL.iter().zip(self.by_state).any(|(state, count)| state.is_failure() && count > 0)
    }

    /// Always in one order, so that those of groups can be compared.
    pub fn outcomes(&self) -> Vec<Tally> {
        let states = State::ALL.iter().copied().map(Some).chain([None]);
        let tally = |(state, count): (Option<State>, u32)| Tally {
            badge: Badge::new(state, None),
            count,
            term: state_term(state),
        };
        states.zip(self.by_state).filter(|(_, count)| *count > 0).map(tally).collect()
    }
}

pub fn state_term(state: Option<State>) -> String {
    format!("state:{}", state.map_or("unknown", State::name).to_lowercase())
}
