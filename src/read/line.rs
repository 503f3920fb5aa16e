//! One line of text, less what mail, chat and terminals add to it.

use crate::text::bytes::plain_prefix;
use std::borrow::Cow;
use std::ops::Range;

const FENCE: &str = "```";

pub struct Line<'a> {
    /// Without its line end, quote marks and colour codes. Indentation and tabs remain.
    pub text: Cow<'a, str>,
    /// Where `text` starts, if it stands in the input unchanged.
    pub start: Option<usize>,
    /// Bytes taken from the input, with the line end.
    pub length: usize,
    pub has_end: bool,
}

impl<'a> Line<'a> {
    /// The first line of `input`.
    #[inline]
    pub fn first(input: &'a str) -> Self {
        let bytes = input.as_bytes();
        // Most lines are plain ASCII up to their newline, and need no second look.
        let plain = plain_prefix(bytes);
        let newline = match bytes.get(plain) {
            Some(b'\n') => Some(plain),
            _ => memchr::memchr(b'\n', &bytes[plain..]).map(|at| plain + at),
        };
        let length = newline.map_or(input.len(), |at| at + 1);
        let has_end = newline.is_some();
        let mut raw = &input[..newline.unwrap_or(input.len())];
        if plain < raw.len() {
            raw = raw.trim_end_matches('\r');
            if plain < raw.len() && (raw.starts_with('\r') || has_codes(&raw.as_bytes()[plain..])) {
                let clean = without_codes(raw);
                return Self { text: clean[unquoted(&clean)].to_owned().into(), start: None, length, has_end };
            }
        }
        let span = unquoted(raw);
        Self { start: Some(span.start), text: raw[span].into(), length, has_end }
    }

    /// A piece of a line that is too long to see whole.
    pub fn as_written(piece: &'a str) -> Self {
        Self { text: piece.into(), start: Some(0), length: piece.len(), has_end: false }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii_start().is_empty()
    }
}

/// The part of a line that is left without `> > ` and code fences.
fn unquoted(line: &str) -> Range<usize> {
    let mut rest = line;
    while let [b'>', ..] = rest.trim_ascii_start().as_bytes() {
        rest = &rest.trim_ascii_start()[1..];
        rest = rest.strip_prefix(' ').unwrap_or(rest);
    }
    if let [b'`', b'`', b'`', ..] = rest.as_bytes() {
        rest = &rest[FENCE.len()..];
    }
    let start = line.len() - rest.len();
    match rest.as_bytes() {
        [.., b'`', b'`', b'`'] => start..line.len() - FENCE.len(),
        _ => start..line.len(),
    }
}

/// Whether `without_codes` has anything to do.
fn has_codes(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [] => return false,
            // NUL, ESC, a no-break space, a byte order mark and a zero-width space.
            [0 | 0x1b, ..] | [0xc2, 0xa0, ..] | [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0x8b, ..] => return true,
            [0x20..0x80, ..] => &bytes[plain_prefix(bytes)..],
            [_, rest @ ..] => rest,
        };
    }
}

fn without_codes(line: &str) -> String {
    let mut clean = String::with_capacity(line.len());
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match c {
            // ECMA-48: a control sequence ends in a letter, and a window title in BEL or ESC \.
            '\x1b' => match chars.next() {
                Some('[') => drop(chars.find(|c| ('@'..='~').contains(c))),
                Some(']') => drop(chars.find(|c| matches!(c, '\x07' | '\\'))),
                Some('(' | ')') => drop(chars.next()),
                _ => {}
            },
            '\u{a0}' => clean.push(' '),
            '\u{feff}' | '\u{200b}' | '\0' => {}
            _ => clean.push(c),
        }
    }
    // A shell or a pager returns to the margin after switching its modes.
    clean.trim_start_matches('\r').into()
}

/// What a terminal would leave on screen of a line that a progress bar has redrawn.
pub fn last_drawn(text: &str) -> &str {
    text.rsplit('\r').find(|piece| !piece.trim_ascii().is_empty()).unwrap_or("")
}

pub fn clean_lines(mut input: &str) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        if input.is_empty() {
            return None;
        }
        let line = Line::first(input);
        input = &input[line.length..];
        Some(line)
    })
}

pub fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}
