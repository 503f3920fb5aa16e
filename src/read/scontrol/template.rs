//! An earlier record, kept so that later ones of the same layout need only be compared with it.

use super::key_at;
use super::lines::is_boundary;
use super::tokens::{BLANK_LINES, Tokens};
use crate::read::capture::is_usage;
use crate::read::line::lines;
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

/// How a record differs from a template.
#[derive(Default)]
pub struct Changes {
    /// Which of the template's words, and where the record has another in its place.
    words: Vec<(usize, Range<usize>)>,
    /// The record's.
    pub length: usize,
}

impl Changes {
    pub fn count(&self) -> usize {
        self.words.len()
    }
}

#[derive(Clone)]
pub struct Template {
    pub id: JobId,
    pub own_number: Option<u32>,
    pub slots: Rc<[Slot]>,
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
    pub fn new(job: JobId, slots: Vec<Slot>, values: Vec<Value>, tokens: &Tokens, input: Option<&str>) -> Self {
        // Where a final comment ends depends on what comes after the record.
        let is_closed =
            |text: &&[u8]| text.ends_with(b"\n") && slots.last().is_some_and(|slot| slot.field.kind() != Kind::Text);
        let text = input.map(|input| &input.as_bytes()[..tokens.length]).filter(is_closed).unwrap_or_default().into();
        let words = tokens.list.iter().zip(0..).filter_map(|(token, slot)| {
            tokens.word_in_input(token).map(|span| Word { start: span.start as u32, end: span.end as u32, slot })
        });
        let (words, line_count, slots) = (words.collect(), tokens.line_count, slots.into());
        Self {
            id: job,
            own_number: None,
            slots,
            values,
            line_count,
            shape: None,
            capture_serial: u32::MAX,
            text,
            words,
        }
    }

    /// The template of `input`, which has these `changes` and `values`. Only with `keeps_text` can it be compared with.
    pub fn changed(&self, job: JobId, changes: &Changes, values: &[Value], input: &str, keeps_text: bool) -> Self {
        let (mut changed, mut shift) = (changes.words.iter().peekable(), 0_u32);
        let moved = |(index, word): (usize, &Word)| {
            let start = word.start.wrapping_add(shift);
            if let Some((_, span)) = changed.next_if(|(which, _)| *which == index) {
                shift = (span.end as u32).wrapping_sub(word.end);
            }
            Word { start, end: word.end.wrapping_add(shift), slot: word.slot }
        };
        let (text, words) = match keeps_text {
            true => (input.as_bytes()[..changes.length].into(), self.words.iter().enumerate().map(moved).collect()),
            false => Default::default(),
        };
        let (slots, values, shape) = (Rc::clone(&self.slots), values.to_vec(), self.shape.clone());
        Self { id: job, own_number: None, slots, values, shape, capture_serial: u32::MAX, text, words, ..*self }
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
        (self.id, self.own_number) = (id, number(Field::JobId).filter(|_| id.is_task_or_component()));
    }

    pub fn is_fit(&self) -> bool {
        !self.text.is_empty()
    }

    pub fn size(&self) -> usize {
        self.text.len() + self.slots.len() * (size_of::<Slot>() + size_of::<Value>() + size_of::<Word>())
    }

    pub fn value_of(&self, field: Field) -> Option<Value> {
        self.slots.iter().position(|slot| slot.field == field).map(|position| self.values[position])
    }

    /// Whether any of the changes is to what says which job it is.
    pub fn is_renamed_by(&self, changes: &Changes) -> bool {
        changes.words.first().is_some_and(|(word, _)| self.slots[self.words[*word].slot as usize].field <= Field::User)
    }

    /// If `input` starts with this record but for some plain words, fills `changes` and `values`.
    #[inline(never)]
    pub fn read_like(
        &self,
        input: &str,
        changes: &mut Changes,
        values: &mut Vec<Value>,
        pool: &mut Pool,
    ) -> Option<()> {
        self.compare(input, changes)?;
        values.clone_from(&self.values);
        for (word, span) in &changes.words {
            let (slot, text) = (self.words[*word].slot as usize, input.get(span.clone())?);
            let kind = self.slots[slot].field.kind();
            values[slot] = Value::pack(text, kind, pool);
            (kind == Kind::Time || is_sound(values[slot], text, kind)).then_some(())?;
        }
        Some(())
    }

    fn compare(&self, input: &str, changes: &mut Changes) -> Option<()> {
        self.is_fit().then_some(())?;
        changes.words.clear();
        let (mut old, mut new, mut index) = (0, 0, 0);
        loop {
            let same = common_prefix(&self.text[old..], &input.as_bytes()[new..]);
            if old + same == self.text.len() {
                changes.length = new + same;
                return is_over(&input[new + same..]).then_some(());
            }
            index += self.words[index..].iter().position(|word| word.end as usize >= old + same)?;
            let word = Some(&self.words[index]).filter(|word| word.start as usize <= old + same)?;
            let start = new + word.start as usize - old;
            (old, new) = (word.end as usize, start + word_length(&input.as_bytes()[start..]));
            changes.words.push((index, start..new));
            index += 1;
        }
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
