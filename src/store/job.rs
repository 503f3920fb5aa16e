//! A replayed job, and runs of its records.

use super::Store;
use super::attempt::Attempt;
use super::history::{History, RecordMeta, Role};
use super::record::Record;
use crate::read::record::{Format, Slot};
use crate::slurm::field::Field;
use crate::slurm::id::is_launched;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use crate::text::TextId;
use rustc_hash::FxHashSet as HashSet;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub store: &'a Store,
    pub history: &'a History,
}

/// Consecutive records of a job, earliest first.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub job: Job<'a>,
    pub entries: &'a [RecordMeta],
}

impl<'a> Job<'a> {
    pub fn pool(self) -> &'a Pool {
        self.store.pool()
    }

    #[inline(always)]
    pub fn record(self, entry: &'a RecordMeta) -> Record<'a> {
        Record { job: self, meta: entry, fields: self.history.fields(entry, self.store) }
    }

    pub fn all(self) -> Records<'a> {
        Records { job: self, entries: &self.history.entries }
    }

    /// Each attempt's records, earliest first.
    pub fn attempt_records(self) -> impl DoubleEndedIterator<Item = Records<'a>> {
        self.history.entries.chunk_by(|a, b| a.attempt == b.attempt).map(move |entries| Records { job: self, entries })
    }

    pub fn attempts(self) -> Vec<Attempt<'a>> {
        let mut attempts: Vec<_> = self.attempt_records().map(Attempt::from_records).collect();
        for index in 1..attempts.len() {
            let requeued = attempts[index].submit;
            attempts[index - 1].close_as_requeued(requeued);
        }
        attempts
    }

    pub fn latest_attempt(self) -> Attempt<'a> {
        Attempt::from_records(self.attempt_records().next_back().unwrap_or(self.all()))
    }

    /// The latest answer that any of the job's own records gives.
    #[inline(always)]
    pub fn latest<T>(self, read: impl Fn(&Record<'a>) -> Option<T>) -> Option<T> {
        self.all().latest(
            #[inline(always)]
            |record| if record.meta.role == Role::Job { read(record) } else { None },
        )
    }

    #[inline(always)]
    pub fn text_id(self, field: Field) -> Option<TextId> {
        self.latest(|record| record.text_id(field))
    }

    /// Whether a file that it comes from was not read to its end.
    pub fn is_partial(self) -> bool {
        self.history.entries.iter().any(|entry| self.store.sources[entry.source as usize].is_partial)
    }

    /// How many records of `scontrol show job` there are.
    pub fn snapshot_count(self) -> usize {
        self.all().iter().filter(|record| record.format() == Format::Scontrol).count()
    }

    /// Each field's latest value under each name that it was written with. Usage outlives captures that lack it.
    pub fn latest_values(self) -> Vec<(Record<'a>, &'a Slot, Value)> {
        let (mut found, mut names, mut shapes) = (Vec::new(), HashSet::default(), HashSet::default());
        let records = self.attempt_records().next_back().unwrap_or(self.all()).with_role(Role::Job);
        for record in records.iter().rev().filter(|record| record.format() != Format::Log) {
            if shapes.insert(std::ptr::from_ref(record.shape)) {
                // A blank cell in accounting leaves the name to a source that has a value.
                let is_blank = |value: Value| value == Value::EMPTY && record.format().is_accounting();
                let is_new = |slot: &Slot, names: &HashSet<_>| !names.contains(&slot.name);
                let first = found.len();
                found.extend(
                    record
                        .slots()
                        .filter(|(slot, value)| is_new(slot, &names) && !is_blank(*value))
                        .map(|(slot, value)| (record, slot, value)),
                );
                names.extend(found[first..].iter().map(|(_, slot, _)| slot.name));
            }
        }
        found
    }
}

impl<'a> Records<'a> {
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        self.entries.iter().map(move |entry| self.job.record(entry))
    }

    /// Only for the records of one attempt, which are sorted by role.
    #[inline(always)]
    pub fn with_role(self, role: Role) -> Self {
        let start = if role == Role::Job { 0 } else { self.entries.partition_point(|entry| entry.role < role) };
        let rest = &self.entries[start..];
        let is_last = rest.last().is_none_or(|entry| entry.role == role);
        Self { entries: if is_last { rest } else { &rest[..rest.partition_point(|entry| entry.role == role)] }, ..self }
    }

    /// Each step's records, in one attempt.
    pub fn steps(self) -> impl Iterator<Item = Self> {
        self.with_role(Role::Step)
            .entries
            .chunk_by(|a, b| a.step == b.step)
            .map(move |entries| Self { entries, ..self })
    }

    /// For one step's records: whether `srun` started it.
    #[inline]
    pub fn is_launched(self) -> bool {
        self.entries[0].step.is_some_and(is_launched)
    }

    #[inline(always)]
    pub fn latest<T>(self, read: impl Fn(&Record<'a>) -> Option<T>) -> Option<T> {
        let mut entries = self.entries;
        while let [earlier @ .., entry] = entries {
            if let found @ Some(_) = read(&self.job.record(entry)) {
                return found;
            }
            entries = earlier;
        }
        None
    }

    /// The latest record in which `field` is set.
    pub fn with(self, field: Field) -> Option<Record<'a>> {
        self.iter().rev().find(|record| !record.get(field).is_unset())
    }
}
