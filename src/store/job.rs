//! A replayed job, and runs of its records.

use super::history::{History, RecordMeta, Role};
use super::record::Record;
use crate::read::record::{Format, Slot};
use crate::slurm::field::Field;
use crate::slurm::id::is_launched;
use crate::slurm::pool::Pool;
use crate::slurm::state::Stage;
use crate::slurm::tres::Resources;
use crate::slurm::value::Value;
use crate::text::TextId;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::cell::RefCell;

/// A cluster's jobs ask for few distinct things, so each TRES list is parsed once.
pub(super) type TresCache = RefCell<HashMap<TextId, Resources>>;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub history: &'a History,
    pub(super) pool: &'a Pool,
    pub(super) tres_cache: &'a TresCache,
}

/// Consecutive records of a job, earliest first.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub job: Job<'a>,
    pub entries: &'a [RecordMeta],
}

impl<'a> Job<'a> {
    pub fn pool(self) -> &'a Pool {
        self.pool
    }

    #[inline(always)]
    pub fn record(self, entry: &'a RecordMeta) -> Record<'a> {
        Record { meta: entry, fields: self.history.fields(entry, self.pool), clock: &self.history.clock }
    }

    pub fn all(self) -> Records<'a> {
        Records { job: self, entries: &self.history.entries }
    }

    /// Each attempt's records, earliest first.
    pub fn attempt_records(self) -> impl DoubleEndedIterator<Item = Records<'a>> {
        self.history.entries.chunk_by(|a, b| a.attempt == b.attempt).map(move |entries| Records { job: self, entries })
    }

    pub(super) fn latest_attempt_records(self) -> Records<'a> {
        self.attempt_records().next_back().unwrap_or(self.all())
    }

    /// The latest answer that any of the job's own records gives.
    pub fn latest<T>(self, read: impl Fn(&Record<'a>) -> Option<T>) -> Option<T> {
        for entry in self.history.entries.iter().rev() {
            if entry.role == Role::Job
                && let Some(found) = read(&self.record(entry))
            {
                return Some(found);
            }
        }
        None
    }

    pub fn text_id(self, field: Field) -> Option<TextId> {
        self.latest(|record| record.text_id(field))
    }

    /// Whether a file that it comes from was not read to its end.
    pub fn is_partial(self) -> bool {
        self.history.is_partial
    }

    /// How many records of `scontrol show job` there are.
    pub fn snapshot_count(self) -> usize {
        self.history.entries.iter().filter(|entry| entry.format == Format::Scontrol).count()
    }

    /// Each field's latest value under each name that it was written with. Usage outlives captures that lack it.
    pub fn latest_values(self) -> Vec<(Record<'a>, &'a Slot, Value)> {
        let mut found = Vec::new();
        let mut names = HashSet::default();
        let mut named = 0;
        let mut shapes = HashSet::default();
        for record in self.latest_attempt_records().with_role(Role::Job).iter().rev() {
            if record.format() == Format::Log || !shapes.insert(std::ptr::from_ref(record.shape)) {
                continue;
            }
            // Only earlier records' names count, since a name may be repeated within one, as `Nodes=` is.
            names.extend(found[named..].iter().map(|(_, slot, _): &(Record, &Slot, Value)| slot.name));
            named = found.len();
            found.reserve(record.shape.slots.len());
            for (slot, value) in record.slots() {
                // A blank cell in accounting leaves the name to a source that has a value.
                let is_blank = value == Value::EMPTY && record.format().is_accounting();
                if !is_blank && !names.contains(&slot.name) {
                    found.push((record, slot, value));
                }
            }
        }
        found
    }
}

impl<'a> Records<'a> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        self.entries.iter().map(move |entry| self.job.record(entry))
    }

    /// Only for the records of one attempt, which are sorted by role.
    pub fn with_role(self, role: Role) -> Self {
        let start = self.entries.partition_point(|entry| entry.role < role);
        let end = self.entries.partition_point(|entry| entry.role <= role);
        Self { entries: &self.entries[start..end], ..self }
    }

    /// Those that show it at this stage or a later one. Only for a job's own records in one attempt, or one step's.
    pub(super) fn since_stage(self, stage: Stage) -> Self {
        Self { entries: &self.entries[self.entries.partition_point(|entry| entry.stage < stage)..], ..self }
    }

    /// Each step's records, in one attempt.
    pub fn steps(self) -> impl Iterator<Item = Self> {
        let steps = self.with_role(Role::Step).entries.chunk_by(|a, b| a.step == b.step);
        steps.map(move |entries| Self { entries, ..self })
    }

    /// For one step's records: whether `srun` started it.
    pub fn is_launched(self) -> bool {
        self.entries[0].step.is_some_and(is_launched)
    }

    /// The latest answer that any of them gives.
    #[inline(always)]
    pub fn latest<T>(self, read: impl Fn(&Record<'a>) -> Option<T>) -> Option<T> {
        for entry in self.entries.iter().rev() {
            if let Some(found) = read(&self.job.record(entry)) {
                return Some(found);
            }
        }
        None
    }

    /// The latest list of resources in a field such as AllocTRES.
    pub fn tres(self, field: Field) -> Option<Resources> {
        let list = self.latest(|record| record.text_id(field))?;
        Some(*self.job.tres_cache.borrow_mut().entry(list).or_insert_with(|| Resources::parse(self.job.pool.raw(list))))
    }

    /// The latest record in which `field` is set.
    pub fn with(self, field: Field) -> Option<Record<'a>> {
        self.iter().rev().find(|record| !record.get(field).is_unset())
    }
}
