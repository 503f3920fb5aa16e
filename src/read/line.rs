//! One line of text, less what mail, chat and terminals add to it.

use crate::text::bytes::plain_prefix;
use std::borrow::Cow;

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
        let plain = plain_prefix(bytes);
        let newline = match bytes.get(plain) {
            Some(b'\n') => Some(plain),
            _ => memchr::memchr(b'\n', &bytes[plain..]).map(|at| plain + at),
        };
        let raw = &input[..newline.unwrap_or(input.len())];
        let raw = if plain < raw.len() { raw.trim_end_matches('\r') } else { raw };
        let (length, has_end) = (newline.map_or(input.len(), |at| at + 1), newline.is_some());
        if plain < raw.len() && (raw.starts_with('\r') || has_codes(&raw.as_bytes()[plain..])) {
            return Self { text: unquoted(&without_codes(raw)).1.to_owned().into(), start: None, length, has_end };
        }
        let (start, text) = unquoted(raw);
        Self { text: text.into(), start: Some(start), length, has_end }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii_start().is_empty()
    }
}

/// Takes off `> > ` and code fences, and says how many bytes went from the start.
#[inline]
fn unquoted(line: &str) -> (usize, &str) {
    let mut rest = line;
    while let [b'>', ..] = rest.trim_ascii_start().as_bytes() {
        rest = &rest.trim_ascii_start()[1..];
        rest = rest.strip_prefix(' ').unwrap_or(rest);
    }
    if let [b'`', b'`', b'`', ..] = rest.as_bytes() {
        rest = &rest[3..];
    }
    let start = line.len() - rest.len();
    (start, if let [.., b'`', b'`', b'`'] = rest.as_bytes() { &rest[..rest.len() - 3] } else { rest })
}

/// Whether `without_codes` has anything to do.
fn has_codes(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [] => return false,
            [0 | 0x1b, ..] | [0xc2, 0xa0, ..] | [0xef, 0xbb, 0xbf, ..] | [0xe2, 0x80, 0x8b, ..] => return true,
            [0x20..0x80, ..] => &bytes[plain_prefix(bytes)..],
            [_, rest @ ..] => rest,
        };
    }
}

#[inline(never)]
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

/// Each line of `input` with the offset just past it.
pub fn lines(input: &str) -> impl Iterator<Item = (Line<'_>, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let line = (at < input.len()).then(|| Line::first(&input[at..]))?;
        at += line.length;
        Some((line, at))
    })
}

pub fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}
