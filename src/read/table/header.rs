//! Recognises a table's header, and learns the layout from it.

use super::cells::{Cells, Layout};
use crate::read::capture::is_usage;
use crate::read::line::{Line, clean_lines};
use crate::read::reader::{Input, Taken};
use crate::slurm::field::{Field, Kind};
use std::borrow::Cow;
use std::ops::Range;

/// `sacct -o ALL` with wide columns stays well under this.
const LONGEST_HEADER: usize = 16 << 10;
/// Mail wraps at 72 columns or so, between words, and terminals later.
const NARROWEST_WRAP: usize = 50;

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub field: Field,
    pub kind: Kind,
}

impl Column {
    pub fn new(name: &str, field: Field) -> Self {
        Self { name: name.into(), field, kind: field.kind() }
    }

    fn from_title(title: &str, may_be_cut: bool) -> Self {
        let known = Field::for_column(title).or_else(|| Field::for_cut_column(title).filter(|_| may_be_cut));
        match known {
            Some((name, field)) => Self::new(name, field),
            None if title.is_empty() => Self::new("(untitled)", Field::Unknown),
            None => Self::new(title, Field::Unknown),
        }
    }
}

pub struct Header {
    /// `None` for columns set out with spaces and no line of dashes.
    pub layout: Option<Layout>,
    pub columns: Vec<Column>,
}

impl Header {
    pub fn id_column(&self) -> Option<usize> {
        let position = |field| self.columns.iter().position(|column| column.field == field);
        position(Field::JobId).or(position(Field::JobIdRaw))
    }

    /// Whether it has enough of Slurm's titles. A sentence can start with `State` or `User` too.
    fn is_convincing(&self) -> bool {
        let known = self.columns.iter().filter(|column| column.field != Field::Unknown).count();
        match (&self.layout, self.id_column()) {
            (Some(Layout::Fixed(_)), Some(_)) => true,
            (Some(_), Some(_)) => known >= 2,
            (None, Some(_)) => known >= 3,
            (_, None) if known < self.columns.len() => false,
            (Some(Layout::Fixed(_)), None) if known >= 2 => true,
            (Some(_), None) => known >= 3 || self.columns.iter().any(|column| is_usage(column.field)),
            (None, None) => known >= 3,
        }
    }
}

fn is_in_title(c: char) -> bool {
    c.is_ascii_alphanumeric()
}

fn is_title(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && Field::for_column(word).is_some()
}

/// The first run of what titles are made of, and what follows it.
fn next_word(text: &str) -> (&str, &str) {
    let rest = &text[text.bytes().take_while(|byte| !is_in_title((*byte).into())).count()..];
    rest.split_at(rest.bytes().take_while(|byte| is_in_title((*byte).into())).count())
}

/// A known title among the first two words, and what follows it. Most lines of prose are turned away here.
fn first_title(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = next_word(text);
    if is_title(first) {
        return Some((first, rest));
    }
    let (second, rest) = next_word(rest);
    is_title(second).then_some((second, rest))
}

/// Reads a header, with its line of dashes if it has one. `view` starts with `line`, or is empty.
pub fn read(line: &Line, view: &str) -> Option<(Header, Taken)> {
    let text = line.text.trim_ascii();
    let (title, rest) = first_title(text)?;
    if text.len() > LONGEST_HEADER || text.contains('=') {
        return None;
    }
    let is_only_title = next_word(rest).0.is_empty();
    let (layout, taken) = match dashes_below(view) {
        Some((spans, taken)) if spans.len() > 1 || is_only_title => (Some(Layout::Fixed(spans)), taken),
        _ => (delimited(text, title), Taken::NOTHING.and(line)),
    };
    let titles = match &layout {
        Some(layout) => titles(layout, &line.text),
        None => text.split_ascii_whitespace().map(String::from).collect(),
    };
    // A title that Slurm cut fills its column. One that doesn't was cut by the screen's edge, and so were its values.
    let column = |(index, title): (usize, &String)| {
        Column::from_title(title, layout.as_ref().is_some_and(|layout| layout.width(index) == title.len()))
    };
    let columns = titles.iter().enumerate().map(column).collect();
    let header = Header { layout, columns };
    header.is_convincing().then_some((header, taken))
}

/// The dashes under the first line of `view`, which may be double-spaced, and all that is taken up to their end.
fn dashes_below(view: &str) -> Option<(Vec<Range<usize>>, Taken)> {
    let mut taken = Taken::NOTHING;
    for (index, line) in clean_lines(view).take(3).enumerate() {
        taken = taken.and(&line);
        if index > 0 && !line.is_blank() {
            return Some((dashes(&line.text)?, taken));
        }
    }
    None
}

/// If a header's titles go on in the lines after `first`, all that is taken up to their end and that of their dashes.
///
/// ```text
/// JobID           JobName  Partition    Account  AllocCPUS      State Exit
/// Code    Elapsed
/// ```
pub fn wrapped_length(input: &Input, first: Taken) -> Option<Taken> {
    let width = input.line.text.len();
    if first != input.whole_line() || width < NARROWEST_WRAP {
        return None;
    }
    let mut taken = first;
    let mut has_titles = false;
    for line in input.lines_after(first) {
        let words: Vec<&str> = line.text.split(|c| !is_in_title(c)).filter(|word| !word.is_empty()).collect();
        let is_other =
            |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) || word.eq_ignore_ascii_case("JobID");
        if line.text == input.line.text || words.iter().any(is_other) {
            break;
        }
        let titles = words.iter().filter(|word| is_title(word)).count();
        if dashes(&line.text).is_some() {
            has_titles |= taken != first;
        } else if words.len() > 2 * titles + 1 {
            // Only the first word may be the end of a title.
            break;
        }
        has_titles |= titles > 0;
        taken = taken.and(&line);
    }
    has_titles.then_some(taken)
}

fn titles(layout: &Layout, line: &str) -> Vec<String> {
    let split = |line: &str| {
        let mut cells = Cells::default();
        let text = cells.split(layout, Cow::Borrowed(line));
        (0..cells.count()).filter_map(|index| cells.get(index, &text).map(String::from)).collect::<Vec<_>>()
    };
    // The first line of an indented paste often loses its indent.
    if let Layout::Fixed(spans) = layout
        && !line.starts_with(' ')
    {
        let indent = spans.first().map_or(0, |span| span.start);
        let titles = split(&(" ".repeat(indent) + line));
        if !titles.is_empty() {
            return titles;
        }
    }
    split(line)
}

/// The span of each run of dashes, in a line of nothing else.
fn dashes(line: &str) -> Option<Vec<Range<usize>>> {
    if !line.contains("--") || line.bytes().any(|byte| byte != b'-' && byte != b' ') {
        return None;
    }
    let mut spans = Vec::new();
    let mut start = 0;
    for run in line.split(' ') {
        if !run.is_empty() {
            spans.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    Some(spans)
}

/// The separator is whatever stands between the known `title` and the next.
fn delimited(header: &str, title: &str) -> Option<Layout> {
    let (before, after) = header.split_once(title)?;
    let gap = match after.split(is_in_title).next()? {
        "" | "\"" => before.rsplit(is_in_title).next()?,
        gap => gap,
    };
    let mut separator = gap.trim_matches(['"', ' ']);
    let first = separator.chars().next()?;
    // Untitled columns double a separator, where a chosen one such as `||` is doubled throughout.
    let is_doubled_throughout = header.matches(first).count() == header.matches(separator).count() * separator.len();
    if separator.chars().all(|c| c == first) && (!is_doubled_throughout || ",;\t".contains(first)) {
        separator = &separator[..first.len_utf8()];
    }
    let may_quote = [",", ";", "\t"].contains(&separator) || header.contains('"');
    Some(Layout::Delimited { separator: separator.into(), is_trailing: header.ends_with(separator), may_quote })
}
