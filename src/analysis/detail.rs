//! One job with everything known about it, as the rules see it.

use crate::analysis::thresholds::AT_LIMIT_SHARE;
use crate::store::Store;
use crate::store::source::Source;

use crate::slurm::exit::SHELL_SIGNAL_BASE;

use crate::slurm::state::State;
use crate::store::attempt::Attempt;
use crate::store::job::Job;

use crate::store::summary::Summary;
use crate::store::usage::Basis;

pub struct JobDetail<'a> {
    pub store: &'a Store,
    pub job: Job<'a>,
    pub summary: &'a Summary,
    pub latest: Attempt<'a>,
    pub earlier: Vec<Attempt<'a>>,
    /// The sources that are its logs.
    pub logs: Vec<&'a Source>,
}

impl<'a> JobDetail<'a> {
    /// `job` is the replay of job number `index`.
    pub fn new(store: &'a Store, job: Job<'a>, index: usize) -> Self {
        let mut earlier = job.attempts();
        let latest = earlier.pop().unwrap_or_else(|| job.latest_attempt());
        Self { store, job, summary: &store.jobs[index], latest, earlier, logs: store.logs_of(index).collect() }
    }

    pub fn attempts(&self) -> impl Iterator<Item = &Attempt<'a>> {
        self.earlier.iter().chain([&self.latest])
    }

    pub fn is(&self, state: State) -> bool {
        self.latest.state == Some(state)
    }

    /// Peak memory as a share of what was held.
    pub fn memory_share(&self) -> Option<f64> {
        self.summary.memory_share()
    }

    /// Whether it held several nodes and lists no `srun` step, so that at most the first node was measured.
    pub fn is_unlaunched(&self) -> bool {
        self.latest.resources.nodes > Some(1) && !self.latest.all.steps().any(|step| step.is_launched())
    }

    /// How many cores it kept busy on average.
    pub fn busy_cores(&self) -> Option<f64> {
        Some(self.summary.cpu_share()? * self.latest.resources.cpus? as f64)
    }

    /// How much of its run its CPU time covers.
    pub fn cpu_seconds_covered(&self) -> Option<i64> {
        if self.latest.usage.is_cpu_final { self.latest.run_seconds } else { self.latest.sampled_seconds() }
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
