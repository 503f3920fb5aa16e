//! The records of a job or a step in the order that the table shows them, with what changed between them.

use crate::read::record::Format;
use crate::slurm::field::{Field, Group};
use crate::store::history::{RecordMeta, Role};
use crate::store::job::{Job, Records};
use crate::store::record::Record;
use crate::view::timeline::marks::Mark;
use std::ops::Range;

#[derive(Default)]
pub struct Captures {
    entries: Vec<RecordMeta>,
    /// Runs of identical records.
    pub folds: Vec<Range<u32>>,
    /// The records that differ from the one before in more than drift, and the first.
    pub changes: Vec<u32>,
    /// The last change that a poll saw.
    usual_choice: u32,
}

/// Whether a field changes by itself from one poll to the next.
fn drifts(field: Field) -> bool {
    matches!(field, Field::RunTime | Field::ElapsedRaw | Field::LastSchedEval | Field::Priority)
        || field.about().group == Group::Usage
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    None,
    Drift,
    Real,
}

fn difference(before: &Record, after: &Record) -> Difference {
    if std::ptr::eq(before.shape, after.shape) {
        let changed =
            before.values.iter().zip(after.values).zip(after.shape.slots.iter()).filter(|((old, new), _)| old != new);
        let weigh = |field: Field| match field.about().group {
            Group::Capture => Difference::None,
            _ if drifts(field) => Difference::Drift,
            _ => Difference::Real,
        };
        return changed.map(|(_, slot)| weigh(slot.field)).max().unwrap_or(Difference::None);
    }
    let same = |is_counted: fn(Field) -> bool| {
        let counted = |record: &Record| {
            record
                .slots()
                .filter(|(slot, _)| is_counted(slot.field))
                .map(|(slot, value)| (slot.name, value))
                .collect::<Vec<_>>()
        };
        counted(before) == counted(after)
    };
    match (same(|_| true), same(|field| !drifts(field))) {
        (true, _) => Difference::None,
        (_, true) => Difference::Drift,
        _ => Difference::Real,
    }
}

impl Captures {
    pub fn of_job(job: Job) -> Self {
        Self::new(job, job.attempt_records().map(|attempt| attempt.with_role(Role::Job)))
    }

    pub fn of_step(job: Job, step: u32) -> Self {
        let latest = job.attempt_records().next_back();
        Self::new(job, latest.and_then(|attempt| attempt.steps().nth(step as usize)).into_iter())
    }

    /// Polls come first, so that their numbers don't depend on what else is loaded.
    fn new<'a>(job: Job<'a>, runs: impl Iterator<Item = Records<'a>>) -> Self {
        let is_poll = |record: &Record| matches!(record.format(), Format::Scontrol | Format::Sstat);
        let (mut records, others): (Vec<_>, Vec<_>) =
            runs.flat_map(Records::iter).map(|record| record.meta).partition(|entry| is_poll(&job.record(entry)));
        let polls = records.len() as u32;
        let has_more_than_a_log = polls > 0 || others.iter().any(|entry| job.record(entry).format() != Format::Log);
        records.extend(
            others.into_iter().filter(|entry| !has_more_than_a_log || job.record(entry).format() != Format::Log),
        );
        let mut captures = Self { entries: records.into_iter().cloned().collect(), ..Self::default() };
        for index in 0..captures.count() {
            let change = index.checked_sub(1).map_or(Difference::Real, |before| {
                difference(&captures.record(job, before), &captures.record(job, index))
            });
            match captures.folds.last_mut() {
                Some(fold) if change == Difference::None => fold.end += 1,
                _ => captures.folds.push(index..index + 1),
            }
            if change == Difference::Real {
                captures.changes.push(index);
            }
        }
        let last_fold = captures.folds.iter().rfind(|fold| fold.start < polls).or(captures.folds.last());
        captures.usual_choice = last_fold.map_or(0, |fold| fold.start);
        captures
    }

    pub fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    /// The record asked for if there is such a one, or else the usual one.
    pub fn chosen(&self, asked: Option<u32>) -> Option<u32> {
        asked.filter(|index| *index < self.count()).or((self.count() > 0).then_some(self.usual_choice))
    }

    pub fn record<'a>(&'a self, job: Job<'a>, index: u32) -> Record<'a> {
        job.record(&self.entries[index as usize])
    }

    /// The captures that have a time.
    pub fn marks(&self, job: Job) -> Vec<Mark> {
        let mark = |fold: &Range<u32>, index: u32| {
            let record = Some(self.record(job, index)).filter(|record| record.format() == Format::Scontrol)?;
            let is_change = index == fold.start && self.changes.binary_search(&index).is_ok();
            Some(Mark { time: record.captured()?, index, state: record.meta.state, is_change })
        };
        self.folds.iter().flat_map(|fold| fold.clone().filter_map(move |index| mark(fold, index))).collect()
    }
}
