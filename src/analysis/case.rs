//! One job with everything known about it, as the rules see it.

use super::thresholds::AT_LIMIT_SHARE;
use crate::read::log::{Clue, LogLine};
use crate::slurm::exit::SHELL_SIGNAL_BASE;
use crate::slurm::field::Field;
use crate::slurm::pool::TextId;
use crate::slurm::state::State;
use crate::sort::Arrange;
use crate::store::attempt::Attempt;
use crate::store::job::Job;
use crate::store::snapshot::Place;
use crate::store::summary::Summary;
use crate::store::usage::Basis;

pub struct Case<'a> {
    pub job: Job<'a>,
    pub summary: &'a Summary,
    pub latest: Attempt<'a>,
    pub earlier: Vec<Attempt<'a>>,
    /// The sources that are its logs.
    pub logs: Vec<u32>,
}

impl<'a> Case<'a> {
    /// `job` is the replay of job number `index`.
    pub fn new(job: Job<'a>, index: usize) -> Self {
        let mut earlier = job.attempts();
        let latest = earlier.pop().unwrap_or_else(|| job.latest_attempt());
        Self { job, summary: &job.store.jobs[index], latest, earlier, logs: job.store.logs_of(index).collect() }
    }

    pub fn attempts(&self) -> impl Iterator<Item = &Attempt<'a>> {
        self.earlier.iter().chain([&self.latest])
    }

    pub fn is(&self, state: State) -> bool {
        self.latest.state == Some(state)
    }

    pub fn shown(&self, id: TextId) -> String {
        self.job.pool().shown(id).into()
    }

    /// A field's latest value in the latest attempt, if it is set.
    pub fn field(&self, field: Field) -> Option<String> {
        Some(self.latest.records.with(field)?.get(field).shown(self.job.pool()).into())
    }

    /// The telling lines of its logs, the most specific first.
    pub fn clues(&self) -> Vec<(Clue, Place, String)> {
        let of_source = |source: &u32| {
            let (source, clues) = (*source, &self.job.store.sources[*source as usize].log.clues);
            clues.iter().map(move |(clue, LogLine { line, text })| {
                (*clue, Place { source, line: *line }, self.job.pool().masked(text).into())
            })
        };
        let mut clues: Vec<_> = self.logs.iter().flat_map(of_source).collect();
        clues.arrange_by(|(clue, ..)| *clue);
        clues
    }

    /// Peak memory as a share of what was held.
    pub fn memory_share(&self) -> Option<f64> {
        memory_share(&self.latest)
    }

    /// Whether it held several nodes and lists no `srun` step, so that at most the first node was measured.
    pub fn is_unlaunched(&self) -> bool {
        self.latest.resources.nodes > Some(1) && !self.latest.all.steps().any(|step| step.is_launched())
    }

    /// How many cores it kept busy on average, over the time that its CPU time covers.
    pub fn busy_cores(&self) -> Option<f64> {
        let attempt = &self.latest;
        let seconds = if attempt.usage.is_cpu_final { attempt.run_seconds } else { attempt.sampled_seconds() };
        Some(attempt.usage.cpu_millis? as f64 / 1000.0 / seconds.filter(|seconds| *seconds > 0)? as f64)
    }
}

fn memory_share(attempt: &Attempt) -> Option<f64> {
    Some(attempt.usage.peak?.bytes as f64 / attempt.resources.memory_bytes? as f64)
}

/// Without cgroups, Slurm kills a job that is over its memory and calls it FAILED.
pub fn was_killed_at_memory_limit(attempt: &Attempt) -> bool {
    attempt.state == Some(State::Failed)
        && attempt.exit.is_some_and(|exit| exit.signal == 9 || exit.status == SHELL_SIGNAL_BASE + 9)
        && attempt.usage.peak.is_some_and(|peak| peak.basis != Basis::UpperEstimate)
        && memory_share(attempt) >= Some(AT_LIMIT_SHARE)
}
