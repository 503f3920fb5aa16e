//! One job with everything known about it, as the rules see it.

use super::advice::{self, Evidence};
use super::log_cause::{self, JobFacts, LogCause};
use super::script::{CheckedScript, Granted, ScriptContext};
use crate::read::errors::ErrorBlock;
use crate::slurm::field::Field;
use crate::slurm::sbatch::values::TimeLimit;
use crate::store::Store;
use crate::store::gpu_samples::SampledGpu;
use crate::store::record::SourceId;
use crate::store::source::Source;
use crate::store::summary::Label;

use crate::slurm::state::State;
use crate::store::attempt::Attempt;
use crate::store::job::Job;

use crate::store::summary::Summary;

pub struct JobDetail<'a> {
    pub store: &'a Store,
    pub job: Job<'a>,
    pub summary: &'a Summary,
    pub latest: Attempt<'a>,
    pub earlier: Vec<Attempt<'a>>,
    /// The sources that are or hold its logs, each once. `LogCause::log` is a place in this list.
    pub logs: Vec<&'a Source>,
    /// The line of those logs that explains a failure.
    pub log_cause: Option<LogCause>,
    /// A module or an environment that did not load, whether or not that is the cause.
    pub setup_error: Option<(SourceId, &'a ErrorBlock)>,
    /// Every GPU that `nvidia-smi` sampled while it ran.
    pub sampled_gpus: Vec<SampledGpu>,
    /// Those that can be taken as its latest attempt's own.
    pub own_gpus: Vec<SampledGpu>,
    pub script: Option<CheckedScript<'a>>,
    /// Its SubmitLine, or else the sbatch command that a paste shows.
    pub submit_line: Option<&'a str>,
}

impl<'a> JobDetail<'a> {
    /// `job` is the replay of job number `index`.
    pub fn new(store: &'a Store, job: Job<'a>, index: usize) -> Self {
        let mut earlier = job.attempts();
        let latest = earlier.pop().unwrap_or_else(|| job.latest_attempt());
        let log_parts: Vec<_> = store.logs_of(index).collect();
        let mut logs: Vec<_> = log_parts.iter().map(|(source, _)| *source).collect();
        logs.dedup_by_key(|source| source.id);
        let errors: Vec<_> = log_parts.iter().map(|(_, part)| &part.errors).collect();
        let facts = JobFacts { state: latest.state, exit: latest.exit, start: latest.start };
        let setup_error = log_cause::find_setup_error(&errors, &facts).map(|(log, error)| (log_parts[log].0.id, error));
        let mut log_cause = log_cause::find_cause(&errors, &facts);
        if let Some(cause) = &mut log_cause {
            let (source, _) = log_parts[cause.log];
            cause.log = logs.iter().take_while(|log| log.id != source.id).count();
        }
        let submit_line = latest.records.latest(|record| record.text(Field::SubmitLine));
        let mut detail = Self {
            store,
            job,
            summary: &store.jobs[index],
            latest,
            earlier,
            logs,
            log_cause,
            setup_error,
            sampled_gpus: store.sampled_gpus(index),
            own_gpus: store.own_gpus(index),
            script: None,
            submit_line: submit_line.or_else(|| store.pasted_command(index)),
        };
        detail.script = store.script_of(index).map(|script| CheckedScript::new(script, &detail.script_context()));
        detail
    }

    fn script_context(&self) -> ScriptContext<'_> {
        let (attempt, resources) = (&self.latest, self.latest.resources);
        let shortage = advice::memory_shortage(attempt, self.evidence());
        let unlimited = self.summary.is_unlimited.then_some(TimeLimit::Unlimited);
        ScriptContext {
            state: attempt.state,
            exit: attempt.exit,
            run_seconds: attempt.run_seconds,
            granted: Granted {
                time_limit: attempt.limit_seconds.map(TimeLimit::Seconds).or(unlimited),
                memory_bytes: resources.memory_bytes,
                cpus: resources.cpus,
                gpus: resources.gpus,
                nodes: resources.nodes,
                partition: self.summary.label(Label::Partition).map(|name| self.job.pool().raw(name).into()),
            },
            submit_line: self.submit_line,
            ran_out_of_time: self.is(State::Timeout),
            ran_out_of_memory: shortage.is_some_and(|shortage| shortage.sign.ran_out()),
            log_error: self.log_cause.as_ref().map(|cause| cause.quote.as_written()),
            busy_cores: self.busy_cores(),
        }
    }

    /// What its logs and its script add to Slurm's records, for the rules on memory and the next request.
    pub fn evidence(&self) -> Evidence<'_> {
        let log_memory =
            self.log_cause.as_ref().and_then(|cause| cause.memory_need(self.latest.resources.memory_bytes));
        let evidence = Evidence { log_memory, submit_line: self.submit_line, ..Evidence::default() };
        let Some(script) = &self.script else { return evidence };
        let meant = script.check.meant();
        Evidence {
            script: Some(&script.directives),
            meant_time_seconds: meant.time_seconds.and_then(|seconds| seconds.try_into().ok()),
            meant_memory: meant.memory,
            ..evidence
        }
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

    /// How many cores it kept busy on average.
    pub fn busy_cores(&self) -> Option<f64> {
        Some(self.summary.cpu_share()? * self.latest.resources.cpus? as f64)
    }

    /// How much of its run its CPU time covers.
    pub fn cpu_seconds_covered(&self) -> Option<i64> {
        if self.latest.usage.is_cpu_final { self.latest.run_seconds } else { self.latest.sampled_seconds() }
    }
}
