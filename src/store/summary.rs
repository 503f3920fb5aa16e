//! The compact row that lists, filters and totals work from: one for each job, of its latest attempt.

use super::job::Job;
use super::usage::Basis;
use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use crate::slurm::pool::{Pool, TextId};
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Label {
    Name,
    /// The login alone.
    User,
    Account,
    Partition,
    NodeList,
    Reason,
    Script,
    GpuType,
    StdOut,
    StdErr,
    /// What holds the tasks of an array's waiting record.
    Tasks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Measure {
    Submit,
    Start,
    End,
    MemoryBytes,
    PeakBytes,
    /// Only accounting's total for a job that has ended.
    CpuMillis,
    WaitSeconds,
    RunSeconds,
    LimitSeconds,
    Nodes,
    Cpus,
    Gpus,
    /// Run time in the attempts before the latest.
    EarlierSeconds,
    /// For a job that is still waiting, how long it had waited when last seen.
    WaitedSoFar,
    OwnNumber,
}

const WIDE_MEASURES: usize = Measure::WaitSeconds as usize;
const MEASURES: usize = Measure::OwnNumber as usize + 1;

pub struct Summary {
    pub id: JobId,
    pub state: Option<State>,
    pub exit: Option<Exit>,
    pub attempts: u16,
    pub peak_basis: Option<Basis>,
    /// Which of the jobs that share its id it is.
    pub owner: u8,
    pub(super) links: Range<u32>,
    labels: [Option<TextId>; Label::Tasks as usize + 1],
    /// An `Option` would double these, so the largest value stands for "unknown".
    wide: [i64; WIDE_MEASURES],
    narrow: [u32; MEASURES - WIDE_MEASURES],
}

impl Summary {
    pub(super) fn of(job: Job, owner: u8, links: Range<u32>, own_number: u32) -> Self {
        let attempt = job.latest_attempt();
        let attempts = if attempt.all.entries.len() == job.history.entries.len() { Vec::new() } else { job.attempts() };
        let earlier = attempts.iter().rev().skip(1).filter_map(|attempt| attempt.run_seconds).reduce(|a, b| a + b);
        let (held, usage) = (attempt.resources, &attempt.usage);
        let signed = |number: Option<u64>| i64::try_from(number?).ok();
        let text = |field| job.text_id(field);
        let tasks = || job.latest(|s| s.text_id(Field::ArrayTaskId).or_else(|| s.waiting_tasks().and(s.id_suffix())));
        Self {
            id: job.history.id,
            state: attempt.state,
            exit: attempt.exit,
            attempts: attempts.len().clamp(1, u16::MAX.into()) as u16,
            peak_basis: usage.peak.map(|peak| peak.basis),
            owner,
            links,
            labels: [
                text(Field::JobName),
                text(Field::User),
                text(Field::Account),
                text(Field::Partition),
                attempt.node_list,
                attempt.reason,
                text(Field::Command),
                held.gpus.and_then(|_| {
                    [Field::JobGres, Field::AllocTres, Field::Tres, Field::ReqTres].into_iter().find_map(text)
                }),
                text(Field::StdOut),
                text(Field::StdErr),
                (job.history.id.part == Part::Waiting).then(tasks).flatten(),
            ],
            wide: [
                attempt.submit.map(|time| time.0),
                attempt.start.map(|time| time.0),
                attempt.end.map(|time| time.0),
                signed(held.memory_bytes),
                signed(usage.peak.map(|peak| peak.bytes)),
                usage.cpu_millis.filter(|_| usage.is_cpu_final),
            ]
            .map(|figure| figure.unwrap_or(i64::MAX)),
            narrow: [
                attempt.wait_seconds,
                attempt.run_seconds.filter(|_| !attempt.never_started),
                attempt.limit_seconds,
                signed(held.nodes),
                signed(held.cpus),
                signed(held.gpus),
                earlier,
                attempt
                    .submit
                    .filter(|_| attempt.stage == Stage::Waiting)
                    .and_then(|at| Some(attempt.last_seen()?.since(at))),
                (own_number > 0).then_some(own_number.into()),
            ]
            .map(|figure| figure.and_then(|figure| figure.try_into().ok()).unwrap_or(u32::MAX)),
        }
    }

    #[inline]
    pub fn label(&self, label: Label) -> Option<TextId> {
        self.labels[label as usize]
    }

    /// The same, but with the script for a job that has no name.
    #[inline]
    pub fn title_label(&self, label: Label) -> Option<TextId> {
        self.label(label).or_else(|| self.label(Label::Script).filter(|_| label == Label::Name))
    }

    pub(super) fn label_mut(&mut self, label: Label) -> &mut Option<TextId> {
        &mut self.labels[label as usize]
    }

    #[inline]
    pub fn get(&self, measure: Measure) -> Option<i64> {
        match (measure as usize).checked_sub(WIDE_MEASURES) {
            Some(index) => Some(self.narrow[index]).filter(|figure| *figure != u32::MAX).map(i64::from),
            None => Some(self.wide[measure as usize]).filter(|figure| *figure != i64::MAX),
        }
    }

    #[inline]
    pub fn time(&self, measure: Measure) -> Option<Time> {
        self.get(measure).map(Time)
    }

    /// For an array's waiting record: `2-4%2`.
    pub fn waiting_tasks<'a>(&self, pool: &'a Pool) -> Option<&'a str> {
        Some(pool.raw(self.label(Label::Tasks)?).trim_start_matches("_[").trim_end_matches(']'))
    }

    /// As `squeue` writes it.
    pub fn written_id(&self, pool: &Pool) -> String {
        match self.waiting_tasks(pool) {
            Some(cut) if cut.ends_with('+') => format!("{}_[{cut}", self.id),
            Some(tasks) => format!("{}_[{tasks}]", self.id),
            None => self.id.to_string(),
        }
    }
}
