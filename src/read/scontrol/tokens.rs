//! Splits one record into keys and values. Slurm escapes nothing, so a value ends where the next key starts:
//!
//! - A plain value ends at any `Key=`, on its line or the next. Words between belong to it.
//! - JobName runs until `UserId=`.
//! - Other free text takes its whole line, and later lines up to a key that may follow it. On a line that it shares
//!   with other keys, as under `-o`, such a key ends it at once.
//! - A repeated key never overrides the first, except in the `Nodes=` groups.
//!
//! A line such as `...` counts as blank. Indentation counts for little, since mail and chat lose it.

use super::keys::{is_boundary, key_at, opening};
use super::lines::Lines;
use crate::read::capture::is_usage;
use crate::read::reader::Taken;
use crate::read::table::is_elision;
use crate::slurm::field::{Field, Kind};
use crate::text::bytes::word_length;
use std::borrow::Cow;
use std::ops::Range;

/// How many lines a name or a path, and a comment, may run over.
const PATH_LINES: usize = 8;
const TEXT_LINES: usize = 400;
/// Each unknown key is compared with all before it, so only so many are kept.
const MAX_TOKENS: usize = 1000;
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
struct Extent {
    end: Place,
    next: Option<Place>,
}

impl Extent {
    fn up_to(next: Place) -> Self {
        Self { end: next, next: Some(next) }
    }
}

pub struct Tokens {
    lines: Lines,
    pub list: Vec<Token>,
    seen: [bool; Field::COUNT],
    /// Whether the name shared its line with `UserId=`, so that line ends mean nothing.
    is_flowed: bool,
    has_elision: bool,
    pub taken: Taken,
    pub ends_with_newline: bool,
}

impl Default for Tokens {
    fn default() -> Self {
        Self {
            lines: Lines::default(),
            list: Vec::new(),
            seen: [false; Field::COUNT],
            is_flowed: false,
            has_elision: false,
            taken: Taken::NOTHING,
            ends_with_newline: false,
        }
    }
}

/// Each place in `text` where a word starts after a space.
fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    text.bytes().enumerate().filter(|(_, byte)| *byte == b' ').map(|(at, _)| at + 1)
}

impl Tokens {
    /// Reads the record that `input` starts with.
    pub fn read(&mut self, input: &str) {
        self.lines.clear();
        self.list.clear();
        self.seen.fill(false);
        self.is_flowed = false;
        self.has_elision = false;
        self.lines.text(0, input);
        let mut next = Some(self.row_start(0));
        let mut last_row = 0;
        while let Some(place) = next {
            let extent = self.read_token(place, input);
            last_row = extent.end.row;
            next = extent.next;
        }
        self.has_elision |= (0..=last_row + 1).any(|row| self.lines.is_elision(row));
        let last = self.lines.loaded(last_row);
        self.taken = Taken { bytes: last.input_end, lines: last.lines.end, ..Taken::NOTHING };
        self.ends_with_newline = last.has_end;
    }

    fn read_token(&mut self, place: Place, input: &str) -> Extent {
        // A capture's record may start with the value of UserId, and no key.
        let (key_length, field) = self.key_of(place).map_or((0, Field::User), |(key, field)| (key.len(), field));
        let key = place.at..place.at + key_length;
        let start = Place { row: place.row, at: if key.is_empty() { key.end } else { key.end + 1 } };
        let is_repeat = std::mem::replace(&mut self.seen[field as usize], true);
        let extent = match field {
            Field::JobName => self.name_extent(start, input),
            _ if field.kind().is_free_text() => self.free_extent(field, place, start, input),
            _ => self.plain_extent(start, input),
        };

        let mut value = self.lines.flat[start.at..extent.end.at.max(start.at)].trim_ascii_end();
        // `JobState=PENDING ...`
        if !field.kind().is_free_text()
            && let Some((kept, last_word)) = value.rsplit_once(' ')
            && is_elision(last_word)
        {
            value = kept.trim_ascii_end();
            self.has_elision = true;
        }
        let value = start.at..start.at + value.len();
        let is_new_name = || self.list.iter().all(|token| self.key(token) != &self.lines.flat[key.clone()]);
        let is_new_unknown = || field == Field::Unknown && self.list.len() < MAX_TOKENS && is_new_name();
        if !is_repeat || field.is_per_node() || is_new_unknown() {
            let line = self.lines.loaded(place.row).lines.start;
            self.list.push(Token { field, key, value, row: place.row, line });
        }
        extent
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

    pub fn has(&self, field: Field) -> bool {
        self.list.iter().any(|token| token.field == field)
    }

    /// Whether someone has left part of the record out, and marked that with `...`.
    pub fn has_elision(&self) -> bool {
        self.has_elision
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
                let is_next_record = opening(self.rest_of_row(next)).is_some();
                return Extent { end: next, next: if is_next_record { None } else { Some(next) } };
            }
            let next = self.key_after_row(place.row, input);
            if next.is_some() || !self.is_wrapped_onto(place.row + 1, input) {
                return Extent { end: self.row_end(place.row), next };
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

    fn up_to_next_row(&self, row: usize) -> Extent {
        Extent { end: self.row_end(row), next: Some(self.row_start(row + 1)) }
    }

    fn up_to_end_of_row(&mut self, row: usize, input: &str) -> Extent {
        Extent { end: self.row_end(row), next: self.key_after_row(row, input) }
    }

    fn name_extent(&mut self, start: Place, input: &str) -> Extent {
        let ends_name = |field| matches!(field, Field::User | Field::Sluid | Field::HetJobIdSet);
        for row in start.row..start.row + PATH_LINES {
            // Past a gap, a `UserId=` may be the next record's.
            if self.lines.text(row, input).is_none() || self.lines.is_elision(row) {
                break;
            }
            if self.field_at_start(row + 1, input).is_some_and(ends_name) {
                return self.up_to_next_row(row);
            }
            let from = if row == start.row { start } else { self.row_start(row) };
            if let Some(next) = self.key_on_row(from, ends_name) {
                self.is_flowed = true;
                return Extent::up_to(self.last_user_key(next));
            }
        }
        match self.key_on_row(start, |field| self.is_awaited(field)) {
            Some(next) => Extent::up_to(next),
            None => self.up_to_end_of_row(start.row, input),
        }
    }

    /// A name may hold `UserId=` itself. Of several on a row, the real one is the last before `Priority=`.
    fn last_user_key(&self, mut key: Place) -> Place {
        if self.key_of(key).is_none_or(|(_, field)| field != Field::User) {
            return key;
        }
        let end = self.key_on_row(key, |field| field == Field::Priority).unwrap_or(self.row_end(key.row));
        while let Some(later) = self.key_on_row(key, |field| field == Field::User).filter(|later| later.at < end.at) {
            key = later;
        }
        key
    }

    /// Whether the key `next` can end the free text of the field `free`.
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
            if is_inline && let Some(next) = self.key_on_row(from, |next| self.may_follow(field, next)) {
                return Extent::up_to(next);
            }
            let Some(text) = self.lines.text(row + 1, input) else { break };
            let next = key_at(text).map(|(_, field)| field);
            let is_blank = text.is_empty();
            let is_boundary = is_boundary(text);
            if next.is_some_and(|next| self.may_follow(field, next)) {
                return self.up_to_next_row(row);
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
        self.up_to_end_of_row(start.row, input)
    }
}
