//! Looks at the text on either side of a place.
//!
//! No look goes further than `LOOK_BYTES`. Without that bound, a long run that matches at every place would take its
//! length squared.

use std::ops::Range;

/// Longer than any name, mail address or Slurm word.
const LOOK_BYTES: usize = 128;

/// The run of characters that ends at `at`.
pub fn run_before(text: &str, at: usize, belongs: impl Fn(char) -> bool) -> &str {
    let window = &text[text.ceil_char_boundary(at.saturating_sub(LOOK_BYTES))..at];
    let run = &window[window.trim_end_matches(belongs).len()..];
    count_work(run.len());
    run
}

/// The run of characters that starts at `at`.
pub fn run_after(text: &str, at: usize, belongs: impl Fn(char) -> bool) -> &str {
    let window = &text[at..text.floor_char_boundary(at.saturating_add(LOOK_BYTES))];
    let run = &window[..window.len() - window.trim_start_matches(belongs).len()];
    count_work(run.len());
    run
}

/// `span`, grown in both directions.
pub fn widen(text: &str, span: &Range<usize>, belongs: impl Fn(char) -> bool + Copy) -> Range<usize> {
    span.start - run_before(text, span.start, belongs).len()..span.end + run_after(text, span.end, belongs).len()
}

/// Whether a login, an account or a host's name can have this character.
pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_' | '-')
}

/// The name that starts at `at`, without the full stop of a sentence that it ends.
pub fn name_after(text: &str, at: usize) -> &str {
    run_after(text, at, is_in_name).trim_end_matches('.')
}

/// Where `part`, which is a slice of `text`, stands in it.
pub fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
thread_local! {
    /// Bytes looked at and matches tried, so that a test can see how work grows without timing it.
    pub static WORK: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

pub fn count_work(_steps: usize) {
    #[cfg(test)]
    WORK.set(WORK.get() + _steps);
}
