//! What a support engineer would point out, each with its evidence and a next step.
//!
//! A rule is a function from a `JobView` to at most one `Finding`. To add one, write it and list it in `RULES`.

mod exit;
mod log;
pub(super) mod outcome;
mod unknowns;
mod usage;
mod wait;

use crate::slurm::field::Field;
use crate::store::job::Records;
use crate::store::record::{Place, Record};
use crate::view::job::JobView;
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

type Rule = fn(&JobView) -> Option<Finding>;

/// Findings of equal weight keep this order.
const RULES: &[Rule] = &[
    log::telling_line,
    outcome::out_of_memory,
    outcome::timed_out,
    outcome::node_failure,
    outcome::preempted,
    outcome::deadline,
    outcome::cancelled,
    exit::explained,
    outcome::died_at_once,
    outcome::hidden_failure,
    log::where_to_look,
    outcome::requeued,
    outcome::suspended,
    outcome::component,
    wait::explained,
    usage::memory_climbing,
    usage::idle_gpu,
    usage::cpu,
    usage::memory,
    usage::time,
    unknowns::outcome,
    unknowns::usage,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Weight {
    Cause,
    Warning,
    Note,
    Unknown,
}

impl Weight {
    pub fn tone(self) -> Tone {
        [Tone::Bad, Tone::Warn, Tone::Plain, Tone::Plain][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub name: String,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub topic: String,
    pub weight: Weight,
    pub text: String,
    /// A line of the job's log.
    pub quote: Option<String>,
    pub next: String,
    pub command: Option<String>,
    pub evidence: Vec<Evidence>,
}

pub fn of(case: &JobView) -> Vec<Finding> {
    let mut findings: Vec<_> = RULES.iter().filter_map(|rule| rule(case)).collect();
    findings.sort_by_key(|finding| finding.weight);
    findings
}

impl Finding {
    fn new(topic: &str, weight: Weight, text: impl Into<String>, next: impl Into<String>) -> Self {
        Self {
            topic: topic.into(),
            weight,
            text: text.into(),
            quote: None,
            next: next.into(),
            command: None,
            evidence: Vec::new(),
        }
    }

    fn command(self, command: impl Into<Option<String>>) -> Self {
        Self { command: command.into(), ..self }
    }

    /// Cites the latest value of each of `fields` that is set.
    fn citing(self, records: Records, fields: &[Field]) -> Self {
        fields.iter().fold(self, |finding, field| finding.citing_in(records.with(*field), *field))
    }

    fn citing_in(mut self, record: Option<Record>, field: Field) -> Self {
        if let Some(record) = record
            && let Some(slot) = record.slot(field)
        {
            let evidence = Evidence { name: record.pool.raw(slot.name).into(), place: record.place_of(slot) };
            if !self.evidence.contains(&evidence) {
                self.evidence.push(evidence);
            }
        }
        self
    }

    /// Cites the peak of memory, and the memory held.
    fn citing_memory(self, case: &JobView) -> Self {
        let (records, peak) = (case.latest.records, case.latest.usage.peak);
        let held =
            [Field::AllocTres, Field::Tres, Field::ReqTres, Field::ReqMem, Field::MemoryPerNode, Field::MemoryPerCpu];
        let held = held.into_iter().find(|field| records.with(*field).is_some());
        self.citing_in(peak.map(|peak| case.job.record(peak.meta)), peak.map_or(Field::MaxRss, |peak| peak.field))
            .citing(records, held.as_slice())
    }
}
