//! Finds keys, and the starts of records.

use crate::read::capture;
use crate::read::reader::{Input, Taken};
use crate::slurm::field::Field;
use crate::slurm::{date, small_number, split_digits};

pub const FIRST_KEY: &str = "JobId=";
/// Slurm 20.11 prints this one key with a colon in place of `=`.
const KEY_WITH_COLON: &str = "NtasksPerTRES:";

/// The key that `text` starts with, if `=` follows it.
pub fn key_at(text: &str) -> Option<(&str, Field)> {
    if !text.as_bytes().first()?.is_ascii_uppercase() {
        return None;
    }
    let is_in_key = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/' | b':');
    let length = text.bytes().take_while(is_in_key).count();
    let key = if text.as_bytes().get(length) == Some(&b'=') {
        &text[..length]
    } else if text.starts_with(KEY_WITH_COLON) {
        &text[..KEY_WITH_COLON.len() - 1]
    } else {
        return None;
    };
    Some((key, Field::for_key(key)))
}

/// The number in `JobId=123`, if the rest of a record's first line follows it.
pub fn opening(text: &str) -> Option<u32> {
    let (number, rest) = split_digits(text.strip_prefix(FIRST_KEY)?);
    match key_at(rest.trim_ascii_start())? {
        (_, Field::JobName | Field::ArrayJobId | Field::HetJobId) => small_number(number),
        _ => None,
    }
}

/// Whether a line is what some captures begin their record with: `ada(2001) …`, the value of `UserId` without its key.
pub fn is_headless(line: &str) -> bool {
    let login = line.bytes().take_while(|byte| !matches!(byte, b'(' | b' ' | b'=' | b'\t' | b':')).count();
    (login > 0 && matches!(line.as_bytes()[login..], [b'(', b'0'..=b'9', ..])) || line.starts_with("UserId=")
}

/// Whether a line starts something else: a record, a capture or a poll.
pub fn is_boundary(line: &str) -> bool {
    let line = line.trim_ascii();
    opening(line).is_some() || capture::find_header(line).is_some() || date::parse(line).is_some()
}

/// What stands before the first record that starts inside the line, as after a prompt or a timestamp.
pub fn record_within(input: &Input) -> Option<Taken> {
    let line = &input.line.text;
    let nth = line.match_indices(FIRST_KEY).position(|(at, _)| opening(&line[at..]).is_some())?;
    // Cleaning may have moved it, so find it again in the line as written.
    let (start, _) = input.view[..input.line.length].match_indices(FIRST_KEY).nth(nth)?;
    (start > 0).then_some(Taken::part_of_line(start))
}
