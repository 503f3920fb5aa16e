//! Numbers a log's rows. A row is a line or a fold's heading, so the numbers depend on which folds are open.

use super::outline::{Fold, Outline, SHORTEST_FOLD};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// How many lines come out of a fold on each side of a pinned one.
const AROUND_PINNED: u32 = 2;

/// The place that a window is made around.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Anchor {
    Line(u32),
    /// Counted from 0.
    Row(u32),
    End,
}

pub enum Part {
    Lines(Range<u32>),
    /// An open fold's lines follow as a part of their own.
    Heading {
        fold: Fold,
        is_open: bool,
    },
}

impl Part {
    fn row_count(&self) -> u32 {
        match self {
            Self::Lines(lines) => lines.len() as u32,
            Self::Heading { .. } => 1,
        }
    }
}

pub struct Layout<'a> {
    pub outline: &'a Outline,
    parts: Vec<Part>,
}

impl<'a> Layout<'a> {
    /// No fold hides a line of `pinned`. A fold is open if it has a line of `opened`.
    pub fn new(outline: &'a Outline, pinned: &[u32], opened: &[u32]) -> Self {
        let mut pinned = pinned.to_vec();
        pinned.sort_unstable();
        let (mut parts, mut next_line) = (Vec::new(), 1);
        for fold in outline.folds.iter().flat_map(|fold| split(fold, &pinned)) {
            let is_open = opened.iter().any(|line| fold.lines.contains(line));
            parts.push(Part::Lines(next_line..fold.lines.start));
            next_line = if is_open { fold.lines.start } else { fold.lines.end };
            parts.push(Part::Heading { fold, is_open });
        }
        parts.push(Part::Lines(next_line..outline.line_count.saturating_add(1)));
        Self { outline, parts }
    }

    pub fn row_count(&self) -> u32 {
        self.parts.iter().map(Part::row_count).sum()
    }

    pub fn row_of(&self, anchor: Anchor) -> u32 {
        let last = self.row_count().saturating_sub(1);
        match anchor {
            Anchor::Line(line) => self.row_of_line(line).unwrap_or(last),
            Anchor::Row(row) => row.min(last),
            Anchor::End => last,
        }
    }

    fn row_of_line(&self, line: u32) -> Option<u32> {
        self.numbered_parts().find_map(|(row, part)| match part {
            Part::Lines(lines) if line < lines.end => Some(row + line.saturating_sub(lines.start)),
            Part::Heading { fold, is_open: false } if line < fold.lines.end => Some(row),
            _ => None,
        })
    }

    pub fn rows_around(&self, anchor: Anchor, margin: u32) -> Range<u32> {
        let row = self.row_of(anchor);
        row.saturating_sub(margin)..row.saturating_add(margin).min(self.row_count())
    }

    /// The parts that these rows are in, cut to fit.
    pub fn parts_in(&self, rows: Range<u32>) -> Vec<Part> {
        let cut = |(first, part): (u32, &Part)| {
            let (start, end) = (rows.start.max(first), rows.end.min(first + part.row_count()));
            match part {
                _ if start >= end => None,
                Part::Lines(lines) => Some(Part::Lines(lines.start + (start - first)..lines.start + (end - first))),
                Part::Heading { fold, is_open } => Some(Part::Heading { fold: fold.clone(), is_open: *is_open }),
            }
        };
        self.numbered_parts().filter_map(cut).collect()
    }

    /// The lines whose text these rows show.
    pub fn lines_in(&self, rows: Range<u32>) -> Vec<Range<u32>> {
        let lines = |part| if let Part::Lines(lines) = part { Some(lines) } else { None };
        self.parts_in(rows).into_iter().filter_map(lines).collect()
    }

    /// Each part with its first row.
    fn numbered_parts(&self) -> impl Iterator<Item = (u32, &Part)> {
        self.parts.iter().scan(0, |next_row, part| {
            let row = *next_row;
            *next_row += part.row_count();
            Some((row, part))
        })
    }
}

/// What is left of a fold when the pinned lines, which are in order, are taken out.
fn split(fold: &Fold, pinned: &[u32]) -> Vec<Fold> {
    let (mut pieces, mut start) = (Vec::new(), fold.lines.start);
    for line in pinned.iter().filter(|line| fold.lines.contains(line)) {
        pieces.push(Fold { lines: start..line.saturating_sub(AROUND_PINNED), ..*fold });
        start = line.saturating_add(AROUND_PINNED + 1);
    }
    pieces.push(Fold { lines: start..fold.lines.end, ..*fold });
    pieces.retain(|piece| piece.lines.len() as u32 >= SHORTEST_FOLD);
    pieces
}
