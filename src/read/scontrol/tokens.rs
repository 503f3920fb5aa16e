//! Splits one record into keys and values. Slurm escapes nothing, so a value ends where the next key starts:
//!
//! - A plain value ends at any `Key=`, on its line or the next. Words between belong to it.
//! - JobName runs until `UserId=`.
//! - Other free text takes its whole line, and later lines up to a key that may follow it. On a line that it shares
//!   with other keys, as under `-o`, such a key ends it at once.
//! - A repeated key never overrides the first, except in the `Nodes=` groups.
//!
//! Indentation counts for little, since mail and chat lose it.

use super::lines::{Lines, is_boundary};
use super::{key_at, opening};
use crate::read::capture::is_usage;
use crate::slurm::field::{Field, Kind};
use crate::text::bytes::word_length;
use std::borrow::Cow;
use std::ops::Range;

/// How many lines a name or a path, and a comment, may run over.
const PATH_LINES: usize = 8;
const TEXT_LINES: usize = 400;
/// Double-spaced text has one blank line between the lines of a record, and Slurm's own ends with two.
pub const BLANK_LINES: usize = 3;

pub struct Token {
    pub field: Field,
    key: Range<usize>,
    value: Range<usize>,
    row: usize,
    /// Counted from the record's first line.
    pub line: u32,
}

/// A place in `Lines::flat`.
#[derive(Clone, Copy)]
struct Place {
    row: usize,
    at: usize,
}

/// Where a value ends, and where the next key starts if the record goes on.
type Extent = (Place, Option<Place>);

pub struct Tokens {
    lines: Lines,
    pub list: Vec<Token>,
    seen: [bool; Field::COUNT],
    /// Whether the name shared its line with `UserId=`, so that line ends mean nothing.
    is_flowed: bool,
    pub length: usize,
    pub line_count: u32,
    pub ends_with_newline: bool,
}

impl Default for Tokens {
    fn default() -> Self {
        let (lines, list, seen) = (Lines::default(), Vec::new(), [false; Field::COUNT]);
        Self { lines, list, seen, is_flowed: false, length: 0, line_count: 0, ends_with_newline: false }
    }
}

/// Each place in `text` where a word starts after a space.
fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    text.bytes().enumerate().filter(|(_, byte)| *byte == b' ').map(|(at, _)| at + 1)
}

impl Tokens {
    #[inline(never)]
    pub fn read(&mut self, input: &str) {
        self.lines.clear();
        self.list.clear();
        (self.seen, self.is_flowed) = ([false; Field::COUNT], false);
        self.lines.text(0, input);
        let (mut next, mut last_row) = (Some(self.row_start(0)), 0);
        while let Some(place) = next {
            let (key_length, field) = self.key_of(place).map_or((0, Field::User), |(key, field)| (key.len(), field));
            let start = Place { row: place.row, at: place.at + key_length + usize::from(key_length > 0) };
            let is_repeat = std::mem::replace(&mut self.seen[field as usize], true);
            let end;
            (end, next) = match field {
                Field::JobName => self.name_extent(start, input),
                _ if field.kind().is_free_text() => self.free_extent(field, place, start, input),
                _ => self.plain_extent(start, input),
            };
            last_row = end.row;
            let key = place.at..place.at + key_length;
            let is_new_name = || self.list.iter().all(|token| self.key(token) != &self.lines.flat[key.clone()]);
            if !is_repeat || field.is_per_node() || (field == Field::Unknown && self.list.len() < 1000 && is_new_name())
            {
                let length = self.lines.flat[start.at..end.at.max(start.at)].trim_ascii_end().len();
                let line = self.lines.loaded(place.row).lines.start;
                self.list.push(Token { field, key, value: start.at..start.at + length, row: place.row, line });
            }
        }
        let last = self.lines.loaded(last_row);
        (self.length, self.line_count, self.ends_with_newline) = (last.input_end, last.lines.end, last.has_end);
    }

    pub fn key(&self, token: &Token) -> &str {
        if token.key.is_empty() { "UserId" } else { &self.lines.flat[token.key.clone()] }
    }

    pub fn value(&self, token: &Token) -> Cow<'_, str> {
        let text = &self.lines.flat[token.value.clone()];
        if token.value.end <= self.lines.loaded(token.row).text.end {
            return text.into();
        }
        // The line was wrapped on its way here.
        let joint = match token.field.kind() {
            kind if kind.is_free_text() && !self.is_flowed => return text.into(),
            Kind::Path | Kind::Text | Kind::Names(_) | Kind::Time => " ",
            _ => "",
        };
        text.split('\n').map(str::trim_ascii).collect::<Vec<_>>().join(joint).into()
    }

    /// Where a value stands in the input, if it is there as one plain word behind `Key=`.
    pub fn word_in_input(&self, token: &Token) -> Option<Range<usize>> {
        let shift = self.lines.loaded(token.row).shift?;
        let (before, value) = self.lines.flat.as_bytes()[..token.value.end].split_at(token.value.start);
        let is_word = before.ends_with(b"=") && word_length(value) == value.len();
        is_word.then(|| token.value.start.wrapping_add_signed(shift)..token.value.end.wrapping_add_signed(shift))
    }

    pub fn find(&self, field: Field) -> Option<&Token> {
        self.list.iter().find(|token| token.field == field)
    }

    /// Every release prints WorkDir for every job, and nothing after it is always there.
    pub fn is_complete(&self) -> bool {
        self.seen[Field::WorkDir as usize] && self.seen[Field::State as usize]
    }

    fn row_start(&self, row: usize) -> Place {
        Place { row, at: self.lines.loaded(row).text.start }
    }

    fn row_end(&self, row: usize) -> Place {
        Place { row, at: self.lines.loaded(row).text.end }
    }

    fn rest_of_row(&self, place: Place) -> &str {
        self.lines.flat.get(place.at..self.row_end(place.row).at).unwrap_or("")
    }

    fn key_of(&self, place: Place) -> Option<(&str, Field)> {
        key_at(self.rest_of_row(place))
    }

    /// The first key after `place` on its row that `ends` accepts.
    fn key_on_row(&self, place: Place, ends: impl Fn(Field) -> bool) -> Option<Place> {
        let rest = self.rest_of_row(place);
        let found = word_starts(rest).find(|at| key_at(&rest[*at..]).is_some_and(|(_, field)| ends(field)))?;
        Some(Place { row: place.row, at: place.at + found })
    }

    fn field_at_start(&mut self, row: usize, input: &str) -> Option<Field> {
        key_at(self.lines.text(row, input)?).map(|(_, field)| field)
    }

    /// Whether a known key can still come in this record.
    fn is_awaited(&self, field: Field) -> bool {
        field.is_per_node()
            || !(self.seen[field as usize] || field == Field::Unknown || field == Field::JobId || is_usage(field))
    }

    /// The key that carries the record on after `row`.
    fn key_after_row(&mut self, row: usize, input: &str) -> Option<Place> {
        let next = (row + 1..=row + 1 + BLANK_LINES).find(|next| self.lines.text(*next, input) != Some(""))?;
        let field = self.field_at_start(next, input)?;
        // An unknown key must look like one of the record's lines, or it is a program's `RATE=0.1`.
        let is_like_the_rest = row > 0 && self.lines.loaded(next).is_indented >= self.lines.loaded(row).is_indented;
        let is_adjoining = next == row + 1 && field != Field::JobId && !is_usage(field);
        let goes_on = match field {
            Field::Unknown => is_adjoining && (is_like_the_rest || !self.is_complete()),
            _ => self.is_awaited(field) || (is_adjoining && self.lines.loaded(next).is_indented),
        };
        goes_on.then(|| self.row_start(next))
    }

    fn plain_extent(&mut self, mut place: Place, input: &str) -> Extent {
        loop {
            if let Some(next) = self.key_on_row(place, |_| true) {
                return (next, (opening(self.rest_of_row(next)).is_none()).then_some(next));
            }
            let next = self.key_after_row(place.row, input);
            if next.is_some() || !self.is_wrapped_onto(place.row + 1, input) {
                return (self.row_end(place.row), next);
            }
            place = self.row_start(place.row + 1);
        }
    }

    /// Whether `row`, which starts with no key, is the rest of the row before it.
    fn is_wrapped_onto(&mut self, row: usize, input: &str) -> bool {
        !self.is_complete()
            && self.lines.text(row, input).is_some_and(|text| !text.is_empty() && !is_boundary(text))
            && (self.key_on_row(self.row_start(row), |field| self.is_awaited(field)).is_some()
                || self.field_at_start(row + 1, input).is_some_and(|field| self.is_awaited(field)))
    }

    fn name_extent(&mut self, start: Place, input: &str) -> Extent {
        let ends = |field| matches!(field, Field::User | Field::Sluid | Field::HetJobIdSet);
        for row in start.row..start.row + PATH_LINES {
            if self.field_at_start(row + 1, input).is_some_and(ends) {
                return (self.row_end(row), Some(self.row_start(row + 1)));
            }
            if self.lines.text(row, input).is_none() {
                break;
            }
            let from = if row == start.row { start } else { self.row_start(row) };
            if let Some(mut next) = self.key_on_row(from, ends) {
                // Of several, the real one is the last before the keys that follow it.
                let after = self.key_on_row(next, |field| field == Field::Priority).unwrap_or(self.row_end(row));
                while let Some(later) = self.key_on_row(next, |field| field == Field::User).filter(|later| {
                    later.at < after.at && self.key_of(next).is_some_and(|(_, field)| field == Field::User)
                }) {
                    next = later;
                }
                self.is_flowed = true;
                return (next, Some(next));
            }
        }
        match self.key_on_row(start, |field| self.is_awaited(field)) {
            Some(next) => (next, Some(next)),
            None => (self.row_end(start.row), self.key_after_row(start.row, input)),
        }
    }

    fn may_follow(&self, free: Field, next: Field) -> bool {
        self.is_awaited(next)
            && match free {
                Field::Command => matches!(next, Field::SubmitLine | Field::WorkDir),
                Field::SubmitLine => next == Field::WorkDir,
                // Releases differ in the order of what follows WorkDir.
                _ => next > free.min(Field::WorkDir),
            }
    }

    fn free_extent(&mut self, field: Field, key: Place, start: Place, input: &str) -> Extent {
        let is_inline = self.is_flowed || key.at > self.row_start(key.row).at;
        let is_text = field.kind() == Kind::Text;
        let mut from = start;
        for row in start.row..start.row + if is_text { TEXT_LINES } else { PATH_LINES } {
            if let Some(next) = is_inline.then(|| self.key_on_row(from, |next| self.may_follow(field, next))).flatten()
            {
                return (next, Some(next));
            }
            let Some(text) = self.lines.text(row + 1, input) else { break };
            let (next, is_blank, is_boundary) =
                (key_at(text).map(|(_, field)| field), text.is_empty(), is_boundary(text));
            if next.is_some_and(|next| self.may_follow(field, next)) {
                return (self.row_end(row), Some(self.row_start(row + 1)));
            }
            // A comment may imitate a record's first line, but then no `UserId=` follows.
            let is_imitation = is_text
                && next == Some(Field::JobId)
                && self.key_on_row(self.row_start(row + 1), |field| field == Field::User).is_none()
                && self.field_at_start(row + 2, input).is_none_or(|field| field > Field::User)
                && !self.lines.loaded(row).text.is_empty();
            if (is_boundary && !is_imitation) || (!is_text && (is_blank || next.is_some())) {
                break;
            }
            from = self.row_start(row + 1);
        }
        (self.row_end(start.row), self.key_after_row(start.row, input))
    }
}
