//! Identities in the text of a table, including rows and tables that no reader took.

use super::identity::{Evidence, Found};
use super::scan::{count_work, is_in_name, is_number, span_in};
use crate::slurm::field::{Field, Kind, Who};
use crate::slurm::id::JobId;
use rustc_hash::FxHashMap as HashMap;

/// `squeue` cuts logins to this width, with no mark.
const SQUEUE_USER_WIDTH: usize = 8;
/// No table has more, and the bound keeps a row's cost in step with its length.
const MAX_NAMING_COLUMNS: usize = 12;

/// A cell of a column that names someone.
pub struct Cell<'a> {
    pub text: &'a str,
    pub who: Who,
    /// False if its row has too many cells, so that it may belong to another column.
    pub is_sure: bool,
}

struct Column {
    who: Who,
    index: usize,
    /// Where its title starts and ends in the line. Cells line up with one or the other.
    start: usize,
    end: usize,
}

struct Header {
    /// `None` if spaces set the columns apart.
    separator: Option<char>,
    width: usize,
    id_index: Option<usize>,
    columns: Vec<Column>,
}

fn separator_of(line: &str) -> Option<char> {
    ['|', '\t', ';', ','].into_iter().find(|separator| line.contains(*separator))
}

fn split(line: &str, separator: Option<char>) -> Vec<&str> {
    count_work(line.len());
    let Some(separator) = separator else { return line.split_whitespace().collect() };
    let mut is_quoted = false;
    let ends_cell = |c| {
        // Spreadsheets quote cells. sacct does not.
        is_quoted ^= c == '"' && separator != '|';
        c == separator && !is_quoted
    };
    line.split(ends_cell).map(|cell| cell.trim_matches([' ', '"'])).collect()
}

fn is_job_id(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_digit()) && JobId::parse(cell).is_some()
}

/// `ada`, `project_2+` or a uid; not a ruler, a time or a list.
fn can_name(cell: &str, who: Who) -> bool {
    let name = cell.trim_end_matches('+').trim_start_matches('*');
    match who {
        Who::Uid | Who::Gid => is_number(name),
        _ => name.contains(char::is_alphabetic) && name.chars().all(is_in_name),
    }
}

impl Header {
    fn parse(line: &str) -> Option<Self> {
        let first = line.trim_start_matches([' ', '"', '>']);
        if !first.starts_with(char::is_alphabetic) || line.contains('=') {
            return None;
        }
        let separator = separator_of(line);
        let titles = split(line, separator);
        let field = |title: &str| Field::for_column(title).map(|(_, field)| field);
        let known = titles.iter().filter(|title| field(title).is_some()).count();
        let is_capitalised = titles.iter().all(|title| !title.starts_with(char::is_lowercase));
        // "User Account Locked" is a heading, not a header.
        let is_spaced_out = line.contains("  ") || titles.iter().any(|title| field(title) == Some(Field::JobId));
        let is_header = match separator {
            Some(_) => known >= 2 && (is_capitalised || known * 2 >= titles.len()),
            None => known >= 2 && is_capitalised && is_spaced_out,
        };
        if !is_header {
            return None;
        }
        let mut columns = Vec::new();
        for (index, title) in titles.iter().enumerate() {
            if let Some(Kind::Names(who)) = field(title).map(Field::kind) {
                let span = span_in(line, title);
                columns.push(Column { who, index, start: span.start, end: span.end });
            }
        }
        columns.truncate(MAX_NAMING_COLUMNS);
        let id_index = titles.iter().position(|title| field(title) == Some(Field::JobId));
        Some(Self { separator, width: titles.len(), id_index, columns })
    }

    fn read_row<'a>(&self, line: &'a str, named: &mut Vec<Cell<'a>>) {
        let cells = split(line, self.separator);
        let has_id = self.id_index.and_then(|index| cells.get(index)).is_some_and(|cell| is_job_id(cell));
        for column in &self.columns {
            let mut add = |cell: Option<&&'a str>, is_sure| {
                if let Some(text) = cell.filter(|cell| can_name(cell, column.who)) {
                    named.push(Cell { text, who: column.who, is_sure });
                }
            };
            if self.separator.is_none() {
                let lines_up = |cell: &&&str| {
                    let span = span_in(line, cell);
                    // sshare indents accounts by their depth.
                    (column.start..column.end).contains(&span.start) || span.end == column.end
                };
                if cells.len() == self.width && has_id {
                    add(cells.get(column.index), true);
                } else if line.contains("  ") && (has_id || self.id_index != Some(0)) {
                    add(cells.iter().find(lines_up), true);
                }
            } else if cells.len() == self.width {
                add(cells.get(column.index), has_id || self.separator == Some('|'));
            } else if cells.len() > 1 {
                // A row that was cut short has its cells in place. In any other, they may count from either end.
                let is_cut_short = has_id && cells.len() < self.width;
                add(cells.get(column.index), is_cut_short);
                if !is_cut_short && let Some(index) = (column.index + cells.len()).checked_sub(self.width) {
                    add(cells.get(index), false);
                }
            }
        }
    }
}

/// The cells under titles such as User and Account, or `None` if the text has no header.
pub fn under_headers(text: &str) -> Option<Vec<Cell<'_>>> {
    let mut named = None;
    let mut header: Option<Header> = None;
    for line in text.lines() {
        if let Some(new) = Header::parse(line) {
            header = Some(new);
            named.get_or_insert_default();
        } else if let (Some(current), Some(named)) = (&header, &mut named) {
            let is_end = current.separator.is_none() && (line.trim().is_empty() || line.contains("$ "));
            if is_end {
                header = None;
            } else {
                current.read_row(line, named);
            }
        }
    }
    named
}

pub fn find<'a>(text: &'a str, found: &mut Found<'a>) {
    if !text.contains('\n') {
        return;
    }
    for cell in under_headers(text).unwrap_or_default().into_iter().filter(|cell| cell.is_sure) {
        let is_padded = text[..span_in(text, cell.text).start].ends_with(' ');
        if cell.who == Who::User && is_padded && cell.text.len() == SQUEUE_USER_WIDTH && !cell.text.ends_with('+') {
            found.add(cell.text, cell.who, Evidence::Cut);
        } else {
            found.add_field(cell.text, cell.who);
        }
    }
}

/// For lines from the middle of a table, whose header is out of sight: the cells of each column in which at least
/// three in four are identities already known.
pub fn among_known<'a>(text: &'a str, who_is: impl Fn(&str) -> Option<Who>) -> Vec<Cell<'a>> {
    // A column is an index between separators, or else the place where its cells end.
    let mut columns: HashMap<(Option<char>, usize), Vec<&str>> = HashMap::default();
    for line in text.lines() {
        let separator = if line.contains('|') || !line.contains("  ") { separator_of(line) } else { None };
        let cells = split(line, separator);
        if separator != Some('|') && !cells.first().is_some_and(|cell| is_job_id(cell)) {
            continue;
        }
        for (index, cell) in cells.into_iter().enumerate() {
            let is_own_id = index == 0 && is_job_id(cell);
            if !cell.is_empty() && !is_own_id {
                let place = if separator.is_some() { index } else { span_in(line, cell).end };
                columns.entry((separator, place)).or_default().push(cell);
            }
        }
    }
    let mut named = Vec::new();
    for cells in columns.into_values() {
        let known: Vec<Who> = cells.iter().filter_map(|cell| who_is(cell.trim_end_matches('+'))).collect();
        if known.len() >= 2 && known.len() * 4 >= cells.len() * 3 {
            let who = known[0];
            let cells = cells.into_iter().filter(|cell| can_name(cell, who));
            named.extend(cells.map(|text| Cell { text, who, is_sure: false }));
        }
    }
    named
}
