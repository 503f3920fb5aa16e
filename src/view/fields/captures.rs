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

#[derive(Clone, Copy, PartialEq)]
enum Difference {
    None,
    Drift,
    Real,
}

fn difference(before: &Record, after: &Record) -> Difference {
    if std::ptr::eq(before.shape, after.shape) {
        difference_by_position(before, after)
    } else if have_same_values(before, after, |_| true) {
        Difference::None
    } else if have_same_values(before, after, |field| !drifts(field)) {
        Difference::Drift
    } else {
        Difference::Real
    }
}

/// For records with the same fields in the same order, as nearly all polls of one job are.
fn difference_by_position(before: &Record, after: &Record) -> Difference {
    let mut largest = Difference::None;
    for (slot, (old, new)) in after.shape.slots.iter().zip(before.values.iter().zip(after.values)) {
        // The time of the capture itself is no change in the job.
        if old == new || slot.field.about().group == Group::Capture {
            continue;
        }
        if !drifts(slot.field) {
            return Difference::Real;
        }
        largest = Difference::Drift;
    }
    largest
}

fn have_same_values(before: &Record, after: &Record, counts: fn(Field) -> bool) -> bool {
    let [old, new] = [before, after]
        .map(|record| record.slots().filter(|(slot, _)| counts(slot.field)).map(|(slot, value)| (slot.name, value)));
    old.eq(new)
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
        let (mut entries, mut reports, mut logs) = (Vec::new(), Vec::new(), Vec::new());
        for record in runs.flat_map(Records::iter) {
            match record.format() {
                Format::Scontrol | Format::Sstat => entries.push(record.meta.clone()),
                Format::Log => logs.push(record.meta.clone()),
                _ => reports.push(record.meta.clone()),
            }
        }
        let polls = entries.len() as u32;
        entries.extend(reports);
        // The little that a log says gets a column only if there is nothing else.
        if entries.is_empty() {
            entries = logs;
        }

        let mut captures = Self { entries, ..Self::default() };
        for index in 0..captures.count() {
            let change = match index {
                0 => Difference::Real,
                _ => difference(&captures.record(job, index - 1), &captures.record(job, index)),
            };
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
        match asked {
            Some(index) if index < self.count() => Some(index),
            _ if self.entries.is_empty() => None,
            _ => Some(self.usual_choice),
        }
    }

    pub fn record<'a>(&'a self, job: Job<'a>, index: u32) -> Record<'a> {
        job.record(&self.entries[index as usize])
    }

    /// The captures that have a time.
    pub fn marks(&self, job: Job) -> Vec<Mark> {
        let mut marks = Vec::new();
        for index in 0..self.count() {
            let record = self.record(job, index);
            if record.format() == Format::Scontrol
                && let Some(time) = record.captured()
            {
                let is_change = self.changes.binary_search(&index).is_ok();
                marks.push(Mark { time, index, state: record.meta.state, is_change });
            }
        }
        marks
    }
}
