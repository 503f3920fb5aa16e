//! Splits squeue's rows. It draws no line of dashes and sets each column to the left or to the right, so each way is
//! tried until every cell is of its column's kind.

use super::columns::{self, Content};
use crate::slurm::field::{Field, Kind};
use std::ops::Range;

pub struct Column {
    pub title: String,
    pub field: Field,
    pub content: Content,
    /// Where the title stands in the header.
    span: Range<usize>,
}

pub struct Header {
    pub columns: Vec<Column>,
    /// As from `-o "%i|%j|%T"`. `None` for spaces.
    separator: Option<char>,
    length: usize,
}

pub struct Cell {
    /// Spelled as Slurm's other commands would.
    pub text: String,
    pub fills_column: bool,
    /// Whether it stood in brackets, in place of a list of nodes.
    pub is_reason: bool,
}

/// A cell as written.
struct Piece<'a> {
    text: &'a str,
    fills_column: bool,
}

pub fn word_spans(line: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    for word in line.split([' ', '\t']) {
        if !word.is_empty() {
            spans.push(start..start + word.len());
        }
        start += word.len() + 1;
    }
    spans
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let separator = ['|', ';', ',', '\t'].into_iter().find(|separator| line.trim_ascii().contains(*separator));
        let titles: Vec<(&str, Range<usize>)> = match separator {
            Some(separator) => line.split(separator).map(|title| (title.trim_ascii(), 0..0)).collect(),
            None => word_spans(line).into_iter().map(|span| (&line[span.clone()], span)).collect(),
        };
        let mut columns: Vec<Column> = Vec::new();
        let mut known_count = 0;
        for (title, span) in titles {
            let known = columns::find_title(title);
            // `JOBNAME` or `ELAPSED` shows a table of sacct's.
            if title.contains(char::is_lowercase) || (known.is_none() && Field::for_column(title).is_some()) {
                return None;
            }
            known_count += usize::from(known.is_some());
            let (title, field) = known.unwrap_or((title, Field::Unknown));
            columns.push(Column { title: title.into(), field, content: Content::new(title, field), span });
        }
        // `%all` has JOBID twice: the id that people know the job by, and later its own number.
        let first_id = columns.iter().position(|column| column.field == Field::JobId)?;
        for column in columns[first_id + 1..].iter_mut().filter(|column| column.field == Field::JobId) {
            (column.field, column.content) = (Field::Unknown, Content::Word);
        }
        // sprio has JOBID, PARTITION and USER too, but none of these.
        let is_of_queue = |column: &Column| {
            use Field::*;
            matches!(
                column.field,
                State | JobName | RunTime | TimeLimit | NodeList | Reason | Start | Dependency | Tres
            )
        };
        let is_squeue = columns.iter().any(is_of_queue) && known_count * 2 > columns.len();
        is_squeue.then_some(Self { columns, separator, length: line.len() })
    }

    /// Whether `line` has a job's id about where a row would.
    pub fn has_id(&self, line: &str) -> bool {
        let place = self.columns.iter().position(|column| column.content == Content::Id).unwrap_or(0);
        let cell = match self.separator {
            Some(separator) => line.split(separator).nth(place),
            None => line.split_ascii_whitespace().nth(place),
        };
        cell.is_some_and(|cell| columns::respell_id(cell.trim_ascii()).is_some())
    }

    /// Tells a damaged row from a sentence that starts with a number, such as `3 of these never start`.
    pub fn looks_like_row(&self, line: &str) -> bool {
        match self.separator {
            Some(separator) => line.contains(separator),
            None => line.contains("  ") || line.split(' ').any(|word| columns::state(word).is_some()),
        }
    }

    pub fn split(&self, line: &str) -> Option<Vec<Cell>> {
        let line = line.trim_ascii_end();
        if let Some(separator) = self.separator {
            return self.read_cells(self.split_at_separator(line, separator));
        }
        self.read_cells(self.split_left_aligned(line))
            .or_else(|| self.read_cells(self.split_right_aligned(line)))
            .or_else(|| self.read_cells(self.split_words(line)))
    }

    /// Gives `None` unless every piece is of its column's kind.
    fn read_cells(&self, pieces: Option<Vec<Piece>>) -> Option<Vec<Cell>> {
        self.columns.iter().zip(pieces?).map(|(column, piece)| read_cell(column, piece)).collect()
    }

    /// As `-O` prints: each cell starts under its title, and a full one touches the next.
    fn split_left_aligned<'a>(&self, line: &'a str) -> Option<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let start = if index == 0 { 0 } else { column.span.start };
            let next_start = self.columns.get(index + 1).map(|next| next.span.start);
            let end = next_start.unwrap_or(line.len()).min(line.len());
            let text = line.get(start.min(end)..end)?.trim_ascii_end();
            if text.starts_with(' ') {
                return None;
            }
            // Without padding, the titles say nothing of the columns' widths.
            let width = next_start.unwrap_or(self.length) - column.span.start;
            if next_start.is_some() && width <= column.span.len() + 1 && text.len() == width {
                return None;
            }
            let fills_column = width > column.span.len() + 1 && text.len() + 1 >= width;
            pieces.push(Piece { text, fills_column });
        }
        Some(pieces)
    }

    /// As by default: each cell ends under its title, but for a few such as SCHEDNODES that start under theirs.
    fn split_right_aligned<'a>(&self, line: &'a str) -> Option<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        let mut start = 0;
        for (index, column) in self.columns.iter().enumerate() {
            let title_end = column.span.end.min(line.len()).max(start);
            let overhang = line.get(title_end..)?.find(' ');
            let is_last = index + 1 == self.columns.len();
            let end = overhang.filter(|_| !is_last).map_or(line.len(), |length| title_end + length);
            let text = line[start..end].trim_ascii();
            let text_end = start + line[start..end].trim_ascii_end().len();
            let text_start = text_end - text.len();
            // `my long name` is cut to `my long `, which fills its column but stops short of its end.
            let is_cut_at_space =
                column.content == Content::Words && text_start == start + 1 && text_end + 1 == column.span.end;
            let is_aligned = text.is_empty() || text_end == column.span.end || text_start == column.span.start;
            if !is_aligned && !is_cut_at_space {
                return None;
            }
            pieces.push(Piece { text, fills_column: is_cut_at_space || self.is_full_width(index, text) });
            start = end;
        }
        Some(pieces)
    }

    /// For rows that don't line up, as when a web page has collapsed their spaces.
    fn split_words<'a>(&self, line: &'a str) -> Option<Vec<Piece<'a>>> {
        let mut spans = word_spans(line);
        let is_reason_last = self.columns.last()?.content == Content::NodesOrReason;
        if is_reason_last
            && line.ends_with(')')
            && let Some(first) =
                spans.iter().skip(self.columns.len() - 1).position(|span| line[span.clone()].starts_with('('))
        {
            let reason = first + self.columns.len() - 1;
            spans[reason].end = line.len();
            spans.truncate(reason + 1);
        }
        let texts = self.join_surplus(line, spans)?;
        let pieces = texts.into_iter().enumerate();
        Some(pieces.map(|(index, text)| Piece { text, fills_column: self.is_full_width(index, text) }).collect())
    }

    fn split_at_separator<'a>(&self, line: &'a str, separator: char) -> Option<Vec<Piece<'a>>> {
        let mut spans = Vec::new();
        let mut start = 0;
        for cell in line.split(separator) {
            spans.push(start..start + cell.len());
            start += cell.len() + 1;
        }
        // Blank cells at the end were trimmed with their tabs.
        if separator == '\t' && spans.len() < self.columns.len() {
            spans.resize(self.columns.len(), line.len()..line.len());
        }
        let texts = self.join_surplus(line, spans)?;
        Some(texts.into_iter().map(|text| Piece { text, fills_column: false }).collect())
    }

    /// One text for each column. More `spans` than columns are parts of a reason at the end, or else of the name.
    fn join_surplus<'a>(&self, line: &'a str, mut spans: Vec<Range<usize>>) -> Option<Vec<&'a str>> {
        let surplus = spans.len().checked_sub(self.columns.len())?;
        if surplus > 0 {
            let last = self.columns.len() - 1;
            let takes_rest = match self.columns[last].content {
                Content::Words => true,
                Content::NodesOrReason => self.separator == Some(','),
                _ => false,
            };
            let wide = match takes_rest {
                true => last,
                false => self.columns.iter().position(|column| column.content == Content::Words)?,
            };
            spans[wide].end = spans[wide + surplus].end;
            spans.drain(wide + 1..=wide + surplus);
        }
        Some(spans.into_iter().map(|span| line[span].trim_ascii()).collect())
    }

    /// Whether `text` is as wide as its column, if that is set to the right.
    fn is_full_width(&self, index: usize, text: &str) -> bool {
        let column = &self.columns[index];
        let start = if index == 0 { 0 } else { self.columns[index - 1].span.end + 1 };
        let width = column.span.end - start;
        if width > column.span.len() {
            return text.len() == width && column.content != Content::NodesOrReason;
        }
        // The header shows no padding, so go by the default widths.
        match column.field {
            Field::Partition => text.len() == 9,
            Field::JobName | Field::User => text.len() == 8,
            _ => false,
        }
    }
}

fn read_cell(column: &Column, piece: Piece) -> Option<Cell> {
    let Piece { text, fills_column } = piece;
    let is_one_word = !text.contains(' ');
    let mut is_reason = false;
    let text = match column.content {
        Content::Id => columns::respell_id(text)?,
        Content::State => columns::state(text)?.name().into(),
        Content::Duration => columns::respell_duration(text)?,
        Content::NodesOrReason => match text.strip_prefix('(') {
            Some(reason) => {
                is_reason = true;
                reason.strip_suffix(')').or(fills_column.then_some(reason))?.into()
            }
            None if is_one_word && !text.is_empty() => text.into(),
            None => return None,
        },
        Content::Words => text.into(),
        Content::Word => {
            let kind = column.field.kind();
            let is_sound = kind != Kind::Count || column.field == Field::Priority || kind.accepts(text);
            // SLURM_TIME_FORMAT can put spaces in a time.
            if !is_sound || !(is_one_word || kind == Kind::Time || column.field == Field::Unknown) {
                return None;
            }
            text.into()
        }
    };
    Some(Cell { text, fills_column, is_reason })
}
