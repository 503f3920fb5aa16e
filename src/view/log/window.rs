//! The rows of a log that are on the page at one time.

use super::layout::{Anchor, Layout, Part};
use super::outline::Fold;
use super::search::{Piece, Search};
use super::show_lines;
use crate::privacy::Redactor;
use crate::read::errors::is_error_line;
use crate::read::excerpt::FileLine;
use crate::view::format::{counted, with_commas};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// On each side of the anchor: several screens, so that scrolling seldom waits.
pub const ROWS_AROUND: u32 = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogWindow {
    /// What it was asked for around, and the row that this is.
    pub anchor: Anchor,
    pub anchor_row: u32,
    pub rows_before: u32,
    pub rows: Vec<Row>,
    pub rows_after: u32,
    pub line_count: u32,
    /// `1,204 lines`
    pub length: String,
    pub has_errors: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Row {
    Line { number: u32, pieces: Vec<Piece>, is_error: bool },
    Fold { lines: Range<u32>, label: String, is_open: bool },
}

impl Row {
    /// The lines that it stands for.
    pub fn lines(&self) -> Range<u32> {
        match self {
            Self::Line { number, .. } => *number..number.saturating_add(1),
            Self::Fold { lines, is_open: true, .. } => lines.start..lines.start,
            Self::Fold { lines, .. } => lines.clone(),
        }
    }
}

impl LogWindow {
    /// `lines` is in order, and has at least those that the window shows.
    pub fn new(layout: &Layout, anchor: Anchor, lines: &[FileLine], search: &Search, redactor: Redactor) -> Self {
        let shown_rows = layout.rows_around(anchor, ROWS_AROUND);
        let texts = show_lines(lines, redactor);
        let line_row = |number| {
            let index = lines.binary_search_by_key(&number, |line| line.number).ok()?;
            Some(Row::Line { number, pieces: search.split(&texts[index]), is_error: is_error_line(&lines[index].text) })
        };
        let mut rows = Vec::new();
        for part in layout.parts_in(shown_rows.clone()) {
            match part {
                Part::Lines(numbers) => rows.extend(numbers.filter_map(line_row)),
                Part::Heading { fold, is_open } => {
                    rows.push(Row::Fold { label: fold_label(&fold), lines: fold.lines, is_open });
                }
            }
        }
        Self {
            anchor,
            anchor_row: layout.row_of(anchor),
            rows_before: shown_rows.start,
            rows,
            rows_after: layout.row_count() - shown_rows.end,
            line_count: layout.outline.line_count,
            length: counted(layout.outline.line_count.into(), "line"),
            has_errors: layout.outline.has_errors(),
        }
    }
}

fn fold_label(fold: &Fold) -> String {
    let count = with_commas(fold.lines.len() as u64);
    if fold.is_progress_bar { format!("{count} lines of progress bars") } else { format!("{count} similar lines") }
}
