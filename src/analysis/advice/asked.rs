//! How a job asked for what it got, from its command line, its script and Slurm's records.

use super::types::Evidence;
use crate::analysis::steps::Step;
use crate::slurm::amount::{Per, parse_request};
use crate::slurm::field::Field;
use crate::slurm::sbatch::request::MemoryRequest;
use crate::slurm::sbatch::values::{self, TimeLimit};
use crate::slurm::sbatch::{Request, SubmitLine};
use crate::slurm::tres::Resources;
use crate::store::attempt::Attempt;
use crate::store::job::Records;
use crate::store::node_count::NodeCount;
use crate::store::resources::memory_request;

/// An attempt, with what every rule needs of it worked out once.
pub struct Asked<'a, 'b> {
    pub attempt: &'b Attempt<'a>,
    pub evidence: Evidence<'b>,
    pub steps: Vec<Step<'a>>,
    pub command_line: Request,
    /// The script's options, overridden by the command line's.
    pub options: Request,
    /// All that the job has on its first node, which is what the batch step is given.
    pub first_node: Resources,
    pub node_count: Option<NodeCount>,
    /// The tasks of its widest step.
    pub most_tasks: u64,
    /// Whether the same script runs as other loaded tasks, which the advice does not look at.
    pub has_other_tasks: bool,
}

impl<'a, 'b> Asked<'a, 'b> {
    pub fn new(attempt: &'b Attempt<'a>, evidence: Evidence<'b>) -> Self {
        let line = attempt.records.latest(|record| SubmitLine::parse(record.text(Field::SubmitLine)?));
        let line = line.or_else(|| SubmitLine::parse(evidence.submit_line?));
        let command_line = line.map(|line| line.request()).unwrap_or_default();
        let from_script = evidence.script.map(Request::settings).unwrap_or_default();
        let options = Request::new(from_script.iter().chain(command_line.settings()));
        let steps: Vec<Step> = Step::all(attempt).collect();
        let batch = steps.iter().find(|step| step.id == "batch");
        let first_node = batch.map(|step| tres(step.records, Field::AllocTres)).unwrap_or_default();
        let most_tasks =
            steps.iter().filter_map(|step| positive_count(step.records, Field::NumTasks)).max().unwrap_or(1);
        let node_count = match attempt.node_count() {
            Some(NodeCount::Known(count)) => Some(NodeCount::Known(count)),
            guess => options.nodes().map(NodeCount::Known).or(guess),
        };
        Self {
            attempt,
            evidence,
            steps,
            command_line,
            options,
            first_node,
            node_count,
            most_tasks,
            has_other_tasks: false,
        }
    }

    pub fn run_seconds(&self) -> Option<u64> {
        self.attempt.run_seconds?.try_into().ok()
    }

    pub fn limit_seconds(&self) -> Option<u64> {
        if let Some(seconds) = self.attempt.limit_seconds {
            return seconds.try_into().ok();
        }
        match self.options.time_limit()? {
            TimeLimit::Seconds(seconds) => seconds.try_into().ok(),
            TimeLimit::Unlimited => None,
        }
    }

    pub fn nodes(&self) -> u64 {
        self.node_count.map_or(1, NodeCount::get).max(1)
    }

    pub fn is_node_count_guessed(&self) -> bool {
        matches!(self.node_count, Some(NodeCount::Guessed(_)))
    }

    /// `--time-min`, down to which Slurm may shorten the limit. Accounting has it only in SubmitLine.
    pub fn time_min_seconds(&self) -> Option<i64> {
        let recorded = self.attempt.records.latest(|record| record.seconds(Field::TimeMin));
        recorded.or_else(|| match values::time_limit(self.options.text("time-min")?)? {
            TimeLimit::Seconds(seconds) => Some(seconds),
            TimeLimit::Unlimited => None,
        })
    }

    /// How long before its limit the job is signalled: 1800 for `--signal=B:USR1@1800`.
    pub fn signal_lead_seconds(&self) -> Option<u64> {
        values::count(self.options.text("signal")?.split_once('@')?.1)
    }

    /// Whether the request itself set the number of nodes. With `-n 40` alone, Slurm chooses it.
    pub fn is_node_count_fixed(&self) -> bool {
        let requested = tres(self.attempt.records, Field::ReqTres).nodes.or(self.count(Field::ReqNodes));
        requested.is_none_or(|requested| requested >= self.nodes())
    }

    /// Without the extra hardware threads that come with whole cores.
    pub fn requested_cpus(&self) -> Option<u64> {
        let requested = tres(self.attempt.records, Field::ReqTres).cpus.or(self.count(Field::ReqCpus));
        requested.into_iter().chain(self.attempt.resources.cpus).filter(|cpus| *cpus > 0).min()
    }

    pub fn cpus_per_task(&self) -> Option<u64> {
        self.count(Field::CpusPerTask).or(self.options.cpus_per_task())
    }

    pub fn is_exclusive(&self) -> bool {
        let text = |field| self.attempt.records.latest(|record| record.text(field));
        self.options.is_exclusive()
            || text(Field::OverSubscribe) == Some("NO")
            || text(Field::Exclusive) == Some("NODE")
    }

    /// The memory option that it used. Zero bytes is all of each node.
    pub fn memory(&self) -> Option<MemoryRequest> {
        // What was typed comes first. Past MaxMemPerCPU, Slurm records more CPUs with less memory each, and an
        // amount scaled from that would be too small beside the script's own --cpus-per-task.
        if let Some(typed) = self.options.memory().filter(|typed| self.could_have_given(*typed)) {
            return Some(typed);
        }
        let records = self.attempt.records;
        if let Some((bytes, per)) = memory_request(records).filter(|(_, per)| *per != Per::Job) {
            return Some(MemoryRequest { bytes, per });
        }
        if records.with(Field::MemPerTres).or(records.with(Field::MinMemoryTres)).is_some() {
            let bytes = self.attempt.resources.memory_bytes?.checked_div(self.attempt.resources.gpus?)?;
            return Some(MemoryRequest { bytes, per: Per::Gpu });
        }
        let is_zero = |field| records.latest(|record| record.bytes(field)) == Some(0);
        let old_style = records.latest(|record| parse_request(record.text(Field::ReqMem)?));
        if is_zero(Field::MemoryPerNode) || old_style == Some((0, Per::Node)) {
            return Some(MemoryRequest { bytes: 0, per: Per::Node });
        }
        None
    }

    /// Whether a request fits what the job was given. A script may have been edited since, or a site may rewrite it.
    fn could_have_given(&self, request: MemoryRequest) -> bool {
        let held = self.attempt.resources;
        let Some(total) = held.memory_bytes.filter(|_| request.bytes > 0) else { return true };
        let units = total / request.bytes;
        total.is_multiple_of(request.bytes)
            && match request.per {
                Per::Job | Per::Node => units == self.nodes(),
                Per::Cpu => held.cpus.is_none_or(|cpus| units <= cpus),
                Per::Gpu => held.gpus.is_none_or(|gpus| units == gpus),
            }
    }

    /// Whether any srun line sets this subject, such as `mem`.
    pub fn is_set_by_srun(&self, subject: &str) -> bool {
        self.steps.iter().filter_map(srun_options).any(|options| options.setting(subject).is_some())
    }

    pub fn launched_steps(&self) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().filter(|step| step.is_launched())
    }

    fn count(&self, field: Field) -> Option<u64> {
        positive_count(self.attempt.records, field)
    }
}

/// The options on a step's srun line. Those for resources are the same as sbatch's.
pub fn srun_options(step: &Step) -> Option<Request> {
    let line = step.records.latest(|record| record.text(Field::SubmitLine)).filter(|_| step.is_launched())?;
    let (_, arguments) = line.split_once(' ')?;
    Some(SubmitLine::parse(&format!("sbatch {arguments}"))?.request())
}

pub fn tres(records: Records, field: Field) -> Resources {
    records.tres(field).unwrap_or_default()
}

pub fn positive_count(records: Records, field: Field) -> Option<u64> {
    records.latest(|record| record.count(field)).filter(|count| *count > 0)
}

pub fn step_nodes(step: &Step) -> Option<u64> {
    positive_count(step.records, Field::NumNodes)
        .or_else(|| tres(step.records, Field::AllocTres).nodes)
        .filter(|n| *n > 0)
}
