//! One record in its place in a job's history.

pub use super::place::{Place, SourceId};
pub use super::values::RecordValues;

use super::clock::Clock;
use super::history::RecordMeta;
use crate::read::record::Slot;
use crate::slurm::field::Field;
use crate::slurm::time::Time;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub meta: &'a RecordMeta,
    pub fields: RecordValues<'a>,
    pub(super) clock: &'a Clock,
}

impl<'a> std::ops::Deref for Record<'a> {
    type Target = RecordValues<'a>;

    fn deref(&self) -> &RecordValues<'a> {
        &self.fields
    }
}

impl Record<'_> {
    pub fn time(&self, field: Field) -> Option<Time> {
        self.clock.place(&self.fields, field)
    }

    pub fn captured(&self) -> Option<Time> {
        self.meta.captured
    }

    /// Where it starts.
    pub fn place(&self) -> Place {
        Place { source: self.meta.source_id, line: self.meta.line }
    }

    /// Where a slot's value stands.
    pub fn place_of(&self, slot: &Slot) -> Place {
        Place { source: self.meta.source_id, line: self.meta.line.saturating_add_signed(slot.line) }
    }

    pub fn slot(&self, field: Field) -> Option<&Slot> {
        self.shape.slot(field)
    }
}
