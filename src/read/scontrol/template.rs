//! An earlier record, kept so that later ones of the same layout need only be compared with it.

use super::tokens::{BLANK_LINES, Tokens};
use super::{is_boundary, key_at};
use crate::read::capture::is_usage;
use crate::read::line::clean_lines;
use crate::read::reader::Taken;
use crate::read::record::{ShapeId, Slot, is_sound};
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::{JobId, Part};
use crate::slurm::pool::Pool;
use crate::slurm::small_number;
use crate::slurm::value::Value;
use crate::text::bytes::{common_prefix, word_length};
use std::ops::Range;
use std::rc::Rc;

/// A value that can change without changing how the rest of the record reads.
#[derive(Clone)]
struct Word {
    start: u32,
    end: u32,
    slot: u32,
}

struct Change {
    /// Which of the template's words.
    word: usize,
    /// Where the record has another in its place.
    span: Range<usize>,
}

/// How a record differs from a template.
#[derive(Default)]
pub struct Changes {
    list: Vec<Change>,
    record_length: usize,
}

impl Changes {
    pub fn count(&self) -> usize {
        self.list.len()
    }
}

/// The shape last used, and the capture's fields and lines that it was made for.
#[derive(Clone)]
pub struct KnownShape {
    pub id: ShapeId,
    pub head_lines: Vec<(Field, i32)>,
}

#[derive(Clone)]
pub struct Template {
    pub id: JobId,
    pub own_number: Option<u32>,
    pub slots: Rc<[Slot]>,
    pub values: Vec<Value>,
    pub shape: Option<KnownShape>,
    /// That of the capture in which its job was last seen.
    pub capture_serial: Option<u32>,
    /// Whether its times are in a form that can't be placed, which has then been reported.
    pub has_odd_times: bool,
    line_count: u32,
    /// Empty if the record can't be compared with.
    text: Box<[u8]>,
    words: Vec<Word>,
}

impl Template {
    pub fn new(job: JobId, line_count: u32) -> Self {
        Self {
            id: job,
            own_number: None,
            slots: Rc::default(),
            values: Vec::new(),
            shape: None,
            capture_serial: None,
            has_odd_times: false,
            line_count,
            text: Box::default(),
            words: Vec::new(),
        }
    }

    /// Makes it comparable. `input` is the text that `tokens` were read from.
    pub fn keep_text(&mut self, tokens: &Tokens, input: &str) {
        let text = &input.as_bytes()[..tokens.taken.bytes];
        // Where a final comment ends depends on what comes after the record.
        if !text.ends_with(b"\n") || self.slots.last().is_none_or(|slot| slot.field.kind() == Kind::Text) {
            return;
        }
        self.text = text.into();
        for (token, slot) in tokens.list.iter().zip(0..) {
            if let Some(span) = tokens.word_in_input(token) {
                self.words.push(Word { start: span.start as u32, end: span.end as u32, slot });
            }
        }
    }

    /// The template of `input`, which has these `changes` and `values`. Only with `keeps_text` can it be compared with.
    pub fn changed(&self, job: JobId, changes: &Changes, values: &[Value], input: &str, keeps_text: bool) -> Self {
        Self {
            id: job,
            own_number: None,
            slots: Rc::clone(&self.slots),
            values: values.to_vec(),
            shape: self.shape.clone(),
            capture_serial: None,
            has_odd_times: self.has_odd_times,
            line_count: self.line_count,
            text: if keeps_text { input.as_bytes()[..changes.record_length].into() } else { Box::default() },
            words: if keeps_text { self.moved_words(changes) } else { Vec::new() },
        }
    }

    /// Where its words stand once `changes` have made some of them longer or shorter.
    fn moved_words(&self, changes: &Changes) -> Vec<Word> {
        let mut words = self.words.clone();
        let mut changes = changes.list.iter().peekable();
        let mut shift = 0_u32;
        for (index, word) in words.iter_mut().enumerate() {
            word.start = word.start.wrapping_add(shift);
            if let Some(change) = changes.next_if(|change| change.word == index) {
                shift = (change.span.end as u32).wrapping_sub(word.end);
            }
            word.end = word.end.wrapping_add(shift);
        }
        words
    }

    /// Gives an array's task or a component the id that `squeue` would.
    pub fn identify(&mut self, pool: &Pool) {
        let text = |field| self.value_of(field).map(|value| value.raw(pool));
        let number = |field| small_number(&text(field)?);
        let id = match (number(Field::ArrayJobId), text(Field::ArrayTaskId), number(Field::HetJobId)) {
            (Some(array), Some(tasks), _) => JobId::in_array(array, &tasks),
            (.., Some(leader)) => {
                JobId { number: leader, part: Part::Component(number(Field::HetJobOffset).unwrap_or(0)) }
            }
            _ => return,
        };
        self.own_number = number(Field::JobId).filter(|_| id.is_task_or_component());
        self.id = id;
    }

    pub fn is_comparable(&self) -> bool {
        !self.text.is_empty()
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        self.text.len() + self.slots.len() * (size_of::<Slot>() + size_of::<Value>() + size_of::<Word>())
    }

    pub fn value_of(&self, field: Field) -> Option<Value> {
        self.slots.iter().position(|slot| slot.field == field).map(|position| self.values[position])
    }

    /// The extent of a record that has these `changes`.
    pub fn taken_with(&self, changes: &Changes) -> Taken {
        Taken { bytes: changes.record_length, lines: self.line_count, ..Taken::NOTHING }
    }

    /// Whether any of the changes is to what says which job it is. Those fields come first, up to the user.
    pub fn is_renamed_by(&self, changes: &Changes) -> bool {
        changes
            .list
            .first()
            .is_some_and(|change| self.slots[self.words[change.word].slot as usize].field <= Field::User)
    }

    /// Whether `input` starts with this record but for some plain words. If so, fills `changes` and `values`.
    pub fn read_like(&self, input: &str, changes: &mut Changes, values: &mut Vec<Value>, pool: &mut Pool) -> bool {
        if !self.is_comparable() || !self.compare(input, changes) {
            return false;
        }
        values.clone_from(&self.values);
        for change in &changes.list {
            let slot = self.words[change.word].slot as usize;
            let kind = self.slots[slot].field.kind();
            let Some(text) = input.get(change.span.clone()) else { return false };
            values[slot] = Value::pack(text, kind, pool);
            let is_reported = self.has_odd_times && kind == Kind::Time;
            if !is_reported && !is_sound(values[slot], text, kind) {
                return false;
            }
        }
        true
    }

    /// Skips over what is the same, and requires each difference to lie within one of the words.
    fn compare(&self, input: &str, changes: &mut Changes) -> bool {
        changes.list.clear();
        let (mut in_template, mut in_input, mut index) = (0, 0, 0);
        loop {
            let same = common_prefix(&self.text[in_template..], &input.as_bytes()[in_input..]);
            let difference = in_template + same;
            if difference == self.text.len() {
                changes.record_length = in_input + same;
                return is_over(&input[in_input + same..]);
            }
            let Some(skipped) = self.words[index..].iter().position(|word| word.end as usize >= difference) else {
                return false;
            };
            index += skipped;
            let word = &self.words[index];
            if word.start as usize > difference {
                return false;
            }
            let start = in_input + word.start as usize - in_template;
            in_template = word.end as usize;
            in_input = start + word_length(&input.as_bytes()[start..]);
            changes.list.push(Change { word: index, span: start..in_input });
            index += 1;
        }
    }
}

/// Whether `rest` plainly adds nothing to the record before it. In doubt, the tokeniser decides.
fn is_over(rest: &str) -> bool {
    let next = clean_lines(rest).take(BLANK_LINES + 1).enumerate().find(|(_, line)| !line.is_blank());
    let Some((blank_lines, line)) = next else { return true };
    match key_at(line.text.trim_ascii_start()) {
        Some((_, field)) => field == Field::JobId || (blank_lines > 0 && is_usage(field)),
        None => blank_lines > 0 || is_boundary(&line.text),
    }
}
