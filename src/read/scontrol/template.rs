//! A job's earlier record, kept so that its later polls need only be compared with it.

use super::key_at;
use super::lines::is_boundary;
use super::tokens::{BLANK_LINES, Tokens};
use crate::read::capture::is_usage;
use crate::read::line::lines;
use crate::read::record::{ShapeId, Slot, is_sound};
use crate::slurm::bytes::common_prefix;
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;

/// With more differences than this the job has moved on, and a new template pays.
const MAX_DIFFERENCES: usize = 6;

/// A value that can change without changing how the rest of the record reads.
struct Word {
    start: u32,
    end: u32,
    slot: u32,
}

pub struct Template {
    pub id: JobId,
    pub own_number: Option<u32>,
    pub slots: Vec<Slot>,
    pub values: Vec<Value>,
    pub line_count: u32,
    /// The shape last used, and the capture's fields and lines that it was made for.
    pub shape: Option<(ShapeId, Vec<(Field, i32)>)>,
    pub capture_serial: u32,
    /// Empty if the record is not fit to be compared with.
    text: Box<[u8]>,
    words: Vec<Word>,
}

impl Template {
    /// `input` is the text that `tokens` were read from, if nothing was wrong with them.
    pub fn new(
        id: JobId,
        own_number: Option<u32>,
        slots: Vec<Slot>,
        values: Vec<Value>,
        tokens: &Tokens,
        input: Option<&str>,
    ) -> Self {
        // Where a final comment ends depends on what comes after the record.
        let is_closed = tokens.ends_with_newline && slots.last().is_some_and(|slot| slot.field.kind() != Kind::Text);
        let text = input.filter(|_| is_closed).map_or(&[][..], |input| &input.as_bytes()[..tokens.length]).into();
        let changeable = tokens.list.iter().zip(0..).filter(|(token, _)| {
            token.field > Field::User && !token.field.kind().is_free_text() && token.field != Field::NtasksPerTres
        });
        let words = changeable.filter_map(|(token, slot)| {
            tokens.word_in_input(token).map(|span| Word { start: span.start as u32, end: span.end as u32, slot })
        });
        let (words, line_count) = (words.collect(), tokens.line_count);
        Self { id, own_number, slots, values, line_count, shape: None, capture_serial: u32::MAX, text, words }
    }

    pub fn size(&self) -> usize {
        self.text.len() + self.slots.len() * (size_of::<Slot>() + size_of::<Value>() + size_of::<Word>())
    }

    pub fn value_of(&self, field: Field) -> Option<Value> {
        self.slots.iter().position(|slot| slot.field == field).map(|position| self.values[position])
    }

    /// If `input` starts with this record but for a few plain words, fills `values` and returns its length.
    pub fn read_repeat(&self, input: &str, values: &mut Vec<Value>, pool: &mut Pool) -> Option<usize> {
        self.text.first()?;
        values.clone_from(&self.values);
        let (mut old, mut new) = (0, 0);
        for _ in 0..=MAX_DIFFERENCES {
            let same = common_prefix(&self.text[old..], &input.as_bytes()[new..]);
            if old + same == self.text.len() {
                return is_over(&input[new + same..]).then_some(new + same);
            }
            let index = self.words.partition_point(|word| (word.end as usize) < old + same);
            let word = self.words.get(index).filter(|word| (old..=old + same).contains(&(word.start as usize)))?;
            let rest = input.get(new + word.start as usize - old..)?;
            let text = &rest[..rest.bytes().take_while(|byte| byte.is_ascii_graphic() && *byte != b'`').count()];
            let kind = self.slots[word.slot as usize].field.kind();
            let value = Value::pack(text, kind, pool);
            (kind == Kind::Time || is_sound(value, text, kind)).then_some(())?;
            values[word.slot as usize] = value;
            (old, new) = (word.end as usize, input.len() - rest.len() + text.len());
        }
        None
    }
}

/// Whether `rest` plainly adds nothing to the record before it. In doubt, the tokeniser decides.
fn is_over(rest: &str) -> bool {
    let next = lines(rest).take(BLANK_LINES + 1).enumerate().find(|(_, (line, _))| !line.is_blank());
    next.is_none_or(|(blank_lines, (line, _))| match key_at(line.text.trim_ascii_start()) {
        Some((_, field)) => field == Field::JobId || (blank_lines > 0 && is_usage(field)),
        None => blank_lines > 0 || is_boundary(&line.text),
    })
}
