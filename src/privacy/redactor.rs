//! The one way from users' text to what people see.

use super::scan::is_number;
use super::spelling::is_bidi_control;
use super::{Masker, filter};
use crate::read::record::Slot;
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::{named_step, step_name};
use crate::slurm::pool::Pool;
use crate::slurm::value::{Unpacked, Value};
use crate::text::{TextId, UserText};
use std::borrow::Cow;

/// Shows users' text, with stand-ins for identities if it has a `Masker`. Rules never get one, so hiding can't change
/// a conclusion.
///
/// Hiding or not, it drops bidi controls. One U+202E in a job's name would reverse the rest of the page's sentence.
#[derive(Clone, Copy)]
pub struct Redactor<'a> {
    pool: &'a Pool,
    masker: Option<&'a Masker>,
    keeps_bidi_controls: bool,
}

impl<'a> Redactor<'a> {
    pub fn new(pool: &'a Pool, masker: Option<&'a Masker>) -> Self {
        Self { pool, masker, keeps_bidi_controls: false }
    }

    /// For data that programs read, such as an export's `name` and `fields`: it changes nothing but identities.
    pub fn verbatim(self) -> Self {
        Self { keeps_bidi_controls: true, ..self }
    }

    pub fn is_hiding(self) -> bool {
        self.masker.is_some()
    }

    pub fn show(self, text: &UserText) -> String {
        self.apply(text.as_written()).into_owned()
    }

    /// An interned text, such as a job's name or its user. A job called 1000 is not uid 1000.
    pub fn text(self, id: TextId) -> Cow<'a, str> {
        let text = self.pool.raw(id);
        if self.masker.is_some_and(|masker| masker.is_uid_or_gid(text)) { text.into() } else { self.apply(text) }
    }

    /// What follows the dot in a step's id. Step 1000 is not uid 1000.
    pub fn step(self, id: &str) -> Cow<'_, str> {
        if is_number(id) || named_step(id).is_some() { id.into() } else { self.apply(id) }
    }

    /// A field's value as it was written.
    pub fn value(self, value: Value) -> Cow<'a, str> {
        match value.unpack() {
            Unpacked::Text(id) | Unpacked::Cut(id) => self.apply(self.pool.raw(id)),
            // A step's name or an array's bracket can hold any text.
            Unpacked::Id(number, suffix) if has_words(self.pool.raw(suffix)) => {
                format!("{number}{}", self.apply(self.pool.raw(suffix))).into()
            }
            _ => value.raw(self.pool),
        }
    }

    /// The same where the field is known, which is more exact: task 1000 of an array is not uid 1000.
    pub fn field_value(self, field: Field, value: Value) -> Cow<'a, str> {
        let names_no_one = match field.kind() {
            Kind::Names(_) => false,
            Kind::Hosts => true,
            _ => field != Field::Unknown && value.text(self.pool).is_some_and(is_number),
        };
        if names_no_one { Self { masker: None, ..self }.value(value) } else { self.value(value) }
    }

    /// Lines that follow each other in a file. Together they show which column of a table names people.
    pub fn lines<'t>(self, lines: impl IntoIterator<Item = &'t str>) -> Vec<String> {
        let lines = lines.into_iter().map(|line| self.neutralise(line).replace('\n', " "));
        let Some(masker) = self.masker else { return lines.collect() };
        let text: String = lines.map(|line| line + "\n").collect();
        masker.apply_to_lines(&text).split_terminator('\n').map(String::from).collect()
    }

    /// What was typed in the filter.
    pub fn filter(self, typed: &str) -> String {
        let typed = self.neutralise(typed);
        match self.masker {
            Some(masker) => filter::hide(&typed, masker),
            None => typed.into_owned(),
        }
    }

    /// A field's name. One that Jobscope does not know is users' text like any other.
    pub fn field_name(self, slot: &Slot) -> Cow<'a, str> {
        if slot.field == Field::Unknown { self.text(slot.name) } else { self.pool.raw(slot.name).into() }
    }

    fn apply(self, text: &str) -> Cow<'_, str> {
        match (self.masker, self.neutralise(text)) {
            (None, text) => text,
            (Some(masker), Cow::Borrowed(text)) => masker.apply(text),
            (Some(masker), Cow::Owned(text)) => masker.apply(&text).into_owned().into(),
        }
    }

    fn neutralise(self, text: &str) -> Cow<'_, str> {
        if self.keeps_bidi_controls || text.is_ascii() || !text.contains(is_bidi_control) {
            return text.into();
        }
        text.replace(is_bidi_control, "").into()
    }
}

/// Whether what follows a job's number is more than figures and one of Slurm's own names for a step.
fn has_words(suffix: &str) -> bool {
    let is_slurm_s_step = step_name(suffix).and_then(named_step).is_some();
    !is_slurm_s_step && suffix.contains(|c: char| c.is_alphabetic() || !c.is_ascii())
}
