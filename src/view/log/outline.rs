//! One pass over a log, to count its lines and find what can be folded.
//!
//! A line is a repeat if it has the same letters as one of the few before it: `step 7 loss 0.31` after
//! `step 6 loss 0.35`, or a progress bar after its last state. So the first line of each kind is always shown, and so
//! is `step 8 loss nan`.

use crate::read::errors::is_error_line;
use crate::read::excerpt::FileLine;
use std::ops::Range;

/// A loop is seen if it prints no more than this many lines in each turn.
const RECENT_LINES: usize = 8;
/// How many repeats are shown before a fold, and after it. The last ones say how far the job got.
const SHOWN_BEFORE: u32 = 1;
const SHOWN_AFTER: u32 = 2;
/// Fewer lines are quicker to read than to open.
pub const SHORTEST_FOLD: u32 = 6;
/// Past this, only the longer folds are kept, so that memory stays under 2 MB.
const MAX_FOLDS: usize = 100_000;
/// tqdm, Keras, rich and pip, and wget.
const BAR_SIGNS: [&str; 4] = ["%|", "[==", "━━", ".......... "];

#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    pub lines: Range<u32>,
    pub is_progress_bar: bool,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub line_count: u32,
    pub folds: Vec<Fold>,
    /// From the first error to the last.
    errors: Range<u32>,
}

impl Outline {
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The parts of `lines` to look for errors in. Those in a fold only repeat one just above it.
    pub fn where_errors_are(&self, lines: Range<u32>) -> Vec<Range<u32>> {
        let (mut start, end) = (lines.start.max(self.errors.start), lines.end.min(self.errors.end));
        let mut parts = Vec::new();
        for fold in self.folds.iter().take_while(|fold| fold.lines.start < end) {
            parts.push(start..fold.lines.start);
            start = start.max(fold.lines.end);
        }
        parts.push(start..end);
        parts.retain(|part| !part.is_empty());
        parts
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    letters: u64,
    /// Only a number tells `exit code 1` from `exit code 0`.
    is_error: bool,
}

#[derive(Default)]
pub struct Outliner {
    outline: Outline,
    recent: [Option<Shape>; RECENT_LINES],
    /// The repeats that end at the latest line.
    repeats: Option<Fold>,
    /// Folds of up to this many lines have been given up, to stay under `MAX_FOLDS`.
    given_up: u32,
}

impl Outliner {
    pub fn push(&mut self, line: &FileLine) {
        let (number, next) = (line.number, line.number.saturating_add(1));
        let shape = Shape { letters: hash_letters(&line.text), is_error: is_error_line(&line.text) };
        if shape.is_error {
            let first = if self.outline.has_errors() { self.outline.errors.start } else { number };
            self.outline.errors = first..next;
        }
        if self.recent.contains(&Some(shape)) {
            let repeats = self.repeats.get_or_insert(Fold { lines: number..next, is_progress_bar: true });
            repeats.lines.end = next;
            repeats.is_progress_bar = repeats.is_progress_bar && is_bar(&line.text);
        } else {
            self.fold_repeats();
        }
        self.recent[number as usize % RECENT_LINES] = Some(shape);
        self.outline.line_count = number;
    }

    pub fn finish(mut self) -> Outline {
        self.fold_repeats();
        self.outline
    }

    fn fold_repeats(&mut self) {
        let Some(mut fold) = self.repeats.take() else { return };
        fold.lines = fold.lines.start.saturating_add(SHOWN_BEFORE)..fold.lines.end.saturating_sub(SHOWN_AFTER);
        if fold.lines.len() as u32 >= SHORTEST_FOLD.max(self.given_up + 1) {
            self.outline.folds.push(fold);
        }
        while self.outline.folds.len() > MAX_FOLDS {
            self.given_up = 2 * self.given_up.max(SHORTEST_FOLD);
            self.outline.folds.retain(|fold| fold.lines.len() as u32 > self.given_up);
        }
    }
}

fn is_bar(text: &str) -> bool {
    BAR_SIGNS.iter().any(|sign| text.contains(sign))
}

/// FNV-1a over the letters alone, which leaves out numbers, padding and the blocks of a bar.
fn hash_letters(text: &str) -> u64 {
    let letters = text.chars().filter(|c| c.is_alphabetic());
    letters.fold(0xcbf2_9ce4_8422_2325, |hash, letter| (hash ^ u64::from(letter)).wrapping_mul(0x0100_0000_01b3))
}
