//! Tells a match that is an identity from one that is part of something else.

use super::paths;
use super::scan::{is_in_name, name_after, run_after, run_before, widen};
use crate::slurm::field::Field;
use crate::slurm::reason;
use crate::slurm::state::State;
use std::ops::Range;

/// Words of Slurm's messages, options and TRES lists. Someone may be called one of them, but most uses are Slurm's.
const SLURM_WORDS: &str = "job jobs step task tasks node nodes core cores cpus gpus mem memory time limit error \
                           exit code signal state name gres billing energy disk fs vmem pages license extern \
                           interactive partition account group qos array output priority nice due to at on by of \
                           out in no killed exceeded";
const PROGRAMS: [&str; 8] = ["slurmstepd", "slurmctld", "slurmd", "sbatch", "srun", "salloc", "scontrol", "squeue"];
const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// Whether a folded name is also a word that Slurm or a file system uses, so that it counts as an identity only in a
/// field or after a label.
pub fn is_common_word(name: &str) -> bool {
    SLURM_WORDS.split_whitespace().any(|word| word == name) || paths::is_root(name)
}

/// Whether no letter comes just before `at`. The `n` of a `\n` in JSON is none.
pub fn starts_word(text: &str, at: usize) -> bool {
    let before = &text[..at];
    !before.ends_with(is_joining_letter) || before.ends_with("\\n") || before.ends_with("\\t")
}

/// Anything but a letter ends a word. A number is not cut in two, though: account `p1` is not in `p100`.
pub fn is_whole_word(text: &str, span: &Range<usize>) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let splits_number = |at: usize| text[..at].ends_with(is_digit) && text[at..].starts_with(is_digit);
    starts_word(text, span.start)
        && !text[span.end..].starts_with(is_joining_letter)
        && !splits_number(span.start)
        && !splits_number(span.end)
}

/// Chinese, Japanese and Korean put no space around a name, so their letters don't continue a word.
fn is_joining_letter(c: char) -> bool {
    c.is_alphabetic() && c < '\u{2e80}'
}

/// Whether the match is in a state, a reason, a field's name or the name of one of Slurm's programs, as Slurm spells
/// it: the `Admin` of `JobHeldAdmin`.
pub fn is_in_slurm_word(text: &str, span: &Range<usize>) -> bool {
    let whole = widen(text, span, |c| c.is_ascii_alphanumeric() || c == '_');
    let (word, after) = (&text[whole.clone()], &text[whole.end..]);
    if !word.starts_with(|c: char| c.is_ascii_uppercase()) {
        return PROGRAMS.contains(&word);
    }
    let is_cut = after.starts_with('+');
    let is_state = State::ALL.iter().any(|state| state.name() == word || (is_cut && state.name().starts_with(word)));
    // Nice and Power are surnames too.
    let is_key = Field::for_key(word) != Field::Unknown && (after.starts_with('=') || whole != *span);
    let is_column = Field::for_column(word).is_some_and(|(title, _)| title == word);
    let is_variable = word.starts_with("SLURM_") && !word.contains(char::is_lowercase);
    let is_reason = word.chars().all(char::is_alphabetic) && reason::meaning(word).is_some();
    is_state || is_key || is_column || is_variable || is_reason
}

/// Whether the match is the month or weekday of a date, as in `Sun May  4` and `4 Jan 2026`. All are names too.
pub fn is_in_date(text: &str, span: &Range<usize>) -> bool {
    let is_month = |word: &str| {
        let word = word.to_ascii_lowercase();
        MONTHS.split(' ').any(|month| month == word || month[..3] == word)
    };
    let word = &text[span.clone()];
    let gap = run_after(text, span.end, |c| " ,-".contains(c));
    let next = run_after(text, span.end + gap.len(), char::is_alphanumeric);
    let is_day_next = !gap.is_empty() && matches!(next.parse(), Ok(1..=31));
    if WEEKDAYS.iter().any(|day| day.eq_ignore_ascii_case(word)) {
        return is_month(next) || (is_day_next && word.starts_with(char::is_uppercase));
    }
    if !is_month(word) || !word.starts_with(char::is_uppercase) {
        return false;
    }
    let gap_before = run_before(text, span.start, |c| " -".contains(c));
    let previous = run_before(text, span.start - gap_before.len(), char::is_alphanumeric);
    is_day_next || matches!(previous.parse(), Ok(1..=31))
}

/// Whether a number that is a known uid or gid stands as one, though no label says so: `ada(2001)`, `|ada|2001|`.
pub fn is_beside_name(text: &str, span: &Range<usize>, is_name: impl Fn(&str) -> bool) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_bracketed = before.ends_with('(') && (after.is_empty() || after.starts_with([')', ' ', '+']));
    let is_cell = before.ends_with('|') && (after.is_empty() || after.starts_with(['|', '\n']));
    if !is_bracketed && !is_cell {
        return false;
    }
    let previous = run_before(text, span.start - 1, is_in_name);
    is_name(previous) || (after.starts_with('|') && is_name(name_after(after, 1)))
}
