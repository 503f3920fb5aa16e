//! Rows whose free text holds separators or newlines. Slurm escapes neither, so the surplus is given to the
//! free-text columns in whichever way lets every typed column parse.

use super::cells::{Cells, Layout, within};
use super::header::Column;
use crate::read::line::clean_lines;
use crate::read::reader::Taken;
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use std::borrow::Cow;
use std::ops::Range;

pub const MAX_ROW_LINES: usize = 200;
/// Bounds the search, which a row of thousands of separators would make endless.
const MAX_TRIES: u32 = 20_000;

pub struct Repaired {
    pub text: String,
    pub taken: Taken,
    pub is_ambiguous: bool,
}

/// Reads the row that `view` starts with, and leaves its cells in `cells`.
pub fn row(layout: &Layout, columns: &[Column], cells: &mut Cells, view: &str) -> Option<Repaired> {
    let Layout::Delimited { separator, .. } = layout else { return None };
    let id_column = columns.iter().position(|column| column.kind == Kind::Id)?;
    let mut joined = String::new();
    let mut taken = Taken::NOTHING;
    let mut tries = MAX_TRIES;
    for (index, line) in clean_lines(view).take(MAX_ROW_LINES).enumerate() {
        if index > 0 {
            // A line with an id, and with more cells than this row lacks, is the next row and not the rest of a name.
            let so_far = cells.count() + usize::from(cells.has_open_quote);
            let text = cells.split(layout, Cow::Borrowed(&line.text));
            let has_id = cells.get(id_column, &text).and_then(JobId::parse).is_some();
            if has_id && cells.count() > 1 && so_far + cells.count() - 1 > columns.len() {
                return None;
            }
            joined.push('\n');
        }
        joined += &line.text;
        taken = taken.and(&line);

        let text = cells.split(layout, Cow::Borrowed(&joined));
        let is_quoted = matches!(text, Cow::Owned(_));
        if layout.may_be_from_spreadsheet() && is_padded(columns, cells, &text, separator, is_quoted) {
            cells.spans.truncate(columns.len());
        }
        if cells.count() < columns.len() || cells.has_open_quote {
            continue;
        }
        if is_quoted && cells.count() > columns.len() {
            return None;
        }
        let mut search =
            Search { columns, cells, text: &text, separator, chosen: Vec::new(), found: Vec::new(), tries };
        search.place(0);
        tries = search.tries;
        let is_ambiguous = search.found.len() > 1 && separator != ",";
        let likeliest = search.found.into_iter().min_by_key(|spans| unlikeliness(columns, spans, &text, separator));
        if let Some(spans) = likeliest {
            cells.spans = spans;
            return Some(Repaired { text: text.into_owned(), taken, is_ambiguous });
        }
        if tries == 0 || !columns.iter().any(|column| column.kind.is_free_text()) {
            break;
        }
    }
    None
}

/// Some spreadsheets pad rows with empty cells, as in `1,a,FAILED,,`.
fn is_padded(columns: &[Column], cells: &Cells, text: &str, separator: &str, is_quoted: bool) -> bool {
    let fits_as_is =
        |(index, column): (usize, &Column)| cells.get(index, text).is_some_and(|cell| fits(column, cell, separator));
    cells.count() > columns.len()
        && (columns.len()..cells.count()).all(|index| cells.get(index, text) == Some(""))
        && (is_quoted || columns.iter().enumerate().all(fits_as_is))
}

/// Separators are likelier in a name or a command line than in a path or a site's comment.
fn unlikeliness(columns: &[Column], spans: &[Range<usize>], text: &str, separator: &str) -> usize {
    let cost = |(column, span): (&Column, &Range<usize>)| {
        let weight = match column.field {
            Field::JobName | Field::SubmitLine => 1,
            _ if column.kind.is_free_text() => 2,
            _ => 0,
        };
        text[within(span, text)].matches(separator).count() * weight
    };
    columns.iter().zip(spans).map(cost).sum()
}

struct Search<'a> {
    columns: &'a [Column],
    cells: &'a Cells,
    text: &'a str,
    separator: &'a str,
    chosen: Vec<Range<usize>>,
    found: Vec<Vec<Range<usize>>>,
    tries: u32,
}

impl Search<'_> {
    /// Tries each way of filling the remaining columns from the cells that start at `first`.
    fn place(&mut self, first: usize) {
        let (index, spans) = (self.chosen.len(), &self.cells.spans);
        let Some(column) = self.columns.get(index) else {
            if first == spans.len() {
                self.found.push(self.chosen.clone());
            }
            return;
        };
        let surplus = (spans.len() - first) - (self.columns.len() - index);
        let is_list = matches!(column.kind, Kind::List | Kind::Tres | Kind::TresUsed | Kind::Hosts | Kind::Id);
        // No name holds a tab. A surplus one comes with a column that has no title, such as R's row numbers.
        let is_free = column.kind.is_free_text() && (self.separator != "\t" || column.field != Field::JobName);
        let most = if is_free || (is_list && self.separator == ",") { surplus } else { 0 };
        for last in first..=first + most {
            let span = spans[first].start..spans[last].end;
            if self.tries == 0 {
                return;
            }
            self.tries -= 1;
            if fits(column, self.text[within(&span, self.text)].trim_ascii(), self.separator) {
                self.chosen.push(span);
                self.place(last + 1);
                self.chosen.pop();
            }
        }
    }
}

fn fits(column: &Column, text: &str, separator: &str) -> bool {
    let is_stray_resource = separator == ","
        && !matches!(column.kind, Kind::Tres | Kind::TresUsed | Kind::Text | Kind::Path | Kind::List)
        && text.contains('=');
    let is_balanced = column.kind != Kind::Hosts || text.matches('[').count() == text.matches(']').count();
    let has_empty_item =
        separator == "," && !column.kind.is_free_text() && (text.starts_with(',') || text.ends_with(','));
    column.kind.accepts(text) && !is_stray_resource && is_balanced && !has_empty_item
}
