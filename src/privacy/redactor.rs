//! The one way from users' text to what people see.

use super::Masker;
use crate::read::record::Slot;
use crate::slurm::field::Field;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use crate::text::{TextId, UserText};
use std::borrow::Cow;

/// Shows users' text, with stand-ins for identities if it has a `Masker`. Rules never get one, so hiding can't change
/// a conclusion.
#[derive(Clone, Copy)]
pub struct Redactor<'a> {
    pool: &'a Pool,
    masker: Option<&'a Masker>,
}

impl<'a> Redactor<'a> {
    pub fn new(pool: &'a Pool, masker: Option<&'a Masker>) -> Self {
        Self { pool, masker }
    }

    pub fn is_hiding(self) -> bool {
        self.masker.is_some()
    }

    pub fn show(self, text: &UserText) -> String {
        self.apply(text.as_written()).into_owned()
    }

    /// An interned text.
    pub fn text(self, id: TextId) -> Cow<'a, str> {
        self.apply(self.pool.raw(id))
    }

    /// A field's value as it was written.
    pub fn value(self, value: Value) -> Cow<'a, str> {
        match value.any_text_id() {
            Some(id) => self.text(id),
            None => value.raw(self.pool),
        }
    }

    /// A field's name. One that Jobscope does not know is users' text like any other.
    pub fn field_name(self, slot: &Slot) -> Cow<'a, str> {
        if slot.field == Field::Unknown { self.text(slot.name) } else { self.pool.raw(slot.name).into() }
    }

    fn apply(self, text: &str) -> Cow<'_, str> {
        match self.masker {
            Some(masker) => masker.apply(text),
            None => text.into(),
        }
    }
}
