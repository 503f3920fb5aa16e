//! The compact row that lists, filters and totals work from: one for each job, of its latest attempt.

use super::job::Job;
use super::usage::Basis;
use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use crate::slurm::id::{Owner, task_count, task_ranges};
use crate::slurm::pool::Pool;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::slurm::tres::gpu_type;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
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
    fn new(job: Job, owner: u8, links: Range<u32>, own_number: u32) -> Self {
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

    /// How a job is named in the page's address: its id, and which owner's if several share it.
    pub fn address(&self) -> String {
        let waiting = if self.label(Label::Tasks).is_some() { "_[]" } else { "" };
        if self.owner == 0 { format!("{}{waiting}", self.id) } else { format!("{}{waiting}~{}", self.id, self.owner) }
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

/// Every job's summary, in order of id.
#[derive(Default)]
pub struct Summaries {
    jobs: Vec<Summary>,
}

impl std::ops::Deref for Summaries {
    type Target = [Summary];

    fn deref(&self) -> &[Summary] {
        &self.jobs
    }
}

impl Summaries {
    pub(super) fn with_capacity(count: usize) -> Self {
        Self { jobs: Vec::with_capacity(count) }
    }

    /// Jobs come in order of id. `owner` tells apart those that share one.
    pub(super) fn add(&mut self, job: Job, owner: u8, links: Range<u32>, own_number: u32) {
        let summary = Summary::new(job, owner, links, own_number);
        if !is_spent(&summary, &self.jobs, job.pool()) {
            // Growing by doubling would ask for as much again as a million rows take.
            self.jobs.reserve_exact(usize::from(self.jobs.len() == self.jobs.capacity()) * 1024);
            self.jobs.push(summary);
        }
    }

    /// The pool can't grow while jobs are replayed from it, so these two are cut out of their fields afterwards.
    pub(super) fn finish(&mut self, pool: &mut Pool) {
        narrow(&mut self.jobs, Label::User, pool, |user| Some(Owner::parse(user).name));
        narrow(&mut self.jobs, Label::GpuType, pool, gpu_type);
    }
}

/// Replaces each job's label with a part of its text.
fn narrow(jobs: &mut [Summary], label: Label, pool: &mut Pool, part: fn(&str) -> Option<&str>) {
    let mut parts = HashMap::default();
    for text in jobs.iter_mut().map(|job| job.label_mut(label)) {
        *text = text.and_then(|whole| {
            *parts
                .entry(whole)
                .or_insert_with(|| part(pool.raw(whole)).map(String::from).map(|part| pool.intern(&part)))
        });
    }
}

/// Whether this is an array's waiting record, all of whose tasks have since got records of their own.
fn is_spent(summary: &Summary, before: &[Summary], pool: &Pool) -> bool {
    let Some(ranges) = summary.waiting_tasks(pool).and_then(task_ranges) else { return false };
    let siblings = before.iter().rev().take_while(|job| job.id.number == summary.id.number);
    let is_listed =
        |job: &&Summary| matches!(job.id.part, Part::Task(task) if ranges.iter().any(|range| range.contains(task)));
    siblings.filter(|job| job.owner == 0).filter(is_listed).count() as u64 >= task_count(&ranges)
}
