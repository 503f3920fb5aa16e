//! Recognises a table's header, and learns the layout from it.

use super::cells::{Cells, Layout};
use crate::read::capture::is_usage;
use crate::read::line::{Line, lines};
use crate::slurm::field::{Field, Kind};
use std::borrow::Cow;
use std::ops::Range;

pub struct Column {
    pub name: String,
    pub field: Field,
    pub kind: Kind,
}

pub struct Header {
    /// `None` for columns set out with spaces and no line of dashes.
    pub layout: Option<Layout>,
    pub columns: Vec<Column>,
}

fn is_in_title(c: char) -> bool {
    c.is_ascii_alphanumeric()
}

/// The first run of what titles are made of, and what follows it.
fn next_word(text: &str) -> (&str, &str) {
    let rest = &text[text.bytes().take_while(|byte| !is_in_title((*byte).into())).count()..];
    rest.split_at(rest.bytes().take_while(|byte| is_in_title((*byte).into())).count())
}

/// Reads a header, with its line of dashes if it has one, and returns the bytes and lines taken.
pub fn read(line: &Line, view: &str) -> Option<(Header, (usize, u32))> {
    let text = line.text.trim_ascii();
    // Most lines of prose are turned away here, on their first two words.
    let (first, rest) = next_word(text);
    let (second, rest_of_second) = next_word(rest);
    let is_title =
        |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic()) && Field::for_column(word).is_some();
    let (title, rest) =
        if is_title(first) { (first, rest) } else { is_title(second).then_some((second, rest_of_second))? };
    if text.contains('=') || text.len() > 1 << 14 {
        return None;
    }
    let mut taken = (line.length, u32::from(line.has_end));
    let below = lines(view).enumerate().skip(1).take(2).find(|(_, (line, _))| !line.is_blank());
    let layout = match below.as_ref().and_then(|(index, (line, end))| Some((dashes(&line.text)?, index, line, end))) {
        Some((spans, index, line, end)) if spans.len() > 1 || next_word(rest).0.is_empty() => {
            taken = (*end, *index as u32 + u32::from(line.has_end));
            Some(Layout::Fixed(spans))
        }
        _ => delimited(text, title),
    };

    let titles = match &layout {
        Some(layout) => titles(layout, &line.text),
        None => text.split_ascii_whitespace().map(String::from).collect(),
    };
    let is_fixed = matches!(layout, Some(Layout::Fixed(_)));
    // A title that Slurm cut fills its column. One that doesn't was cut by the screen's edge, and so were its values.
    let may_be_cut = |index, title: &str| layout.as_ref().is_some_and(|layout| layout.width(index) == title.len());
    let columns: Vec<_> =
        titles.iter().enumerate().map(|(index, title)| column(title, may_be_cut(index, title))).collect();
    let known = columns.iter().filter(|column| column.field != Field::Unknown).count();
    let has_id = columns.iter().any(|column| column.kind == Kind::Id);
    let is_table = match layout {
        Some(_) if has_id => known >= 2 || is_fixed,
        _ if has_id => known >= 3,
        _ => {
            known == columns.len() && (known >= 3 || (layout.is_some() && columns.iter().any(|it| is_usage(it.field))))
        }
    };
    is_table.then_some((Header { layout, columns }, taken))
}

fn titles(layout: &Layout, line: &str) -> Vec<String> {
    // The first line of an indented paste often loses its indent.
    let indent = if let Layout::Fixed(spans) = layout { spans.first().map_or(0, |span| span.start) } else { 0 };
    let restored = (!line.starts_with(' ')).then(|| " ".repeat(indent) + line);
    let split = |line: &str| {
        let mut cells = Cells::default();
        let text = cells.split(layout, Cow::Borrowed(line));
        (0..cells.count()).filter_map(|index| cells.get(index, &text).map(String::from)).collect::<Vec<_>>()
    };
    restored.map(|line| split(&line)).filter(|titles| !titles.is_empty()).unwrap_or_else(|| split(line))
}

fn column(title: &str, may_be_cut: bool) -> Column {
    let known = Field::for_column(title).or_else(|| Field::for_cut_column(title).filter(|_| may_be_cut));
    let (name, field) = known.unwrap_or((if title.is_empty() { "(untitled)" } else { title }, Field::Unknown));
    Column { name: name.into(), field, kind: field.kind() }
}

/// The span of each run of dashes, in a line of nothing else.
fn dashes(line: &str) -> Option<Vec<Range<usize>>> {
    if !line.contains("--") || line.bytes().any(|byte| byte != b'-' && byte != b' ') {
        return None;
    }
    let mut start = 0;
    let spans = line.split(' ').map(|run| {
        start += run.len() + 1;
        start - 1 - run.len()..start - 1
    });
    Some(spans.filter(|span| !span.is_empty()).collect())
}

/// The separator is whatever stands between the known `title` and the next.
fn delimited(header: &str, title: &str) -> Option<Layout> {
    let (before, after) = header.split_once(title)?;
    let gap = match after.split(is_in_title).next()? {
        "" | "\"" => before.rsplit(is_in_title).next()?,
        gap => gap,
    };
    let separator = gap.trim_matches(['"', ' ']);
    let first = separator.chars().next()?;
    // Untitled columns double a separator, where a chosen one such as `||` is doubled throughout.
    let is_doubled_throughout = header.matches(first).count() == header.matches(separator).count() * separator.len();
    let separator = if separator.chars().all(|c| c == first) && (!is_doubled_throughout || ",;\t".contains(first)) {
        &separator[..first.len_utf8()]
    } else {
        separator
    };
    let may_quote = [",", ";", "\t"].contains(&separator) || header.contains('"');
    Some(Layout::Delimited { separator: separator.into(), is_trailing: header.ends_with(separator), may_quote })
}
