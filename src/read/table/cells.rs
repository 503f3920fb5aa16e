//! Splits a line into cells.

use crate::text::bytes::each_position;
use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// Each column's span, as the line of dashes gives it.
    Fixed(Vec<Range<usize>>),
    Delimited {
        separator: String,
        /// Whether each line ends with the separator, as under `-p`.
        is_trailing: bool,
        /// Whether a cell may be in quotes, as in CSV. Slurm itself never quotes.
        may_quote: bool,
    },
}

impl Layout {
    /// Without end, unless the columns are fixed.
    pub fn width(&self, column: usize) -> usize {
        if let Self::Fixed(columns) = self { columns[column].len() } else { usize::MAX }
    }

    pub fn may_be_from_spreadsheet(&self) -> bool {
        matches!(self, Self::Delimited { may_quote: true, .. })
    }
}

/// Where each cell stands in the text that `split` returned.
#[derive(Default)]
pub struct Cells {
    pub spans: Vec<Range<usize>>,
    /// Whether the last cell has a quote that is not closed, and so goes on in the next line.
    pub has_open_quote: bool,
    /// Making one takes as long as reading fifty rows. One table has one separator.
    quoted_reader: Option<Box<csv_core::Reader>>,
}

/// The last cell has no end, and so runs on over any lines that were added to it.
pub fn within(span: &Range<usize>, text: &str) -> Range<usize> {
    span.start..span.end.min(text.len())
}

/// Slurm marks a cell that it cut off by filling its width and ending it in `+`.
#[inline(always)]
pub fn is_cut(cell: &[u8], width: usize) -> bool {
    cell.len() >= width && cell.ends_with(b"+")
}

impl Cells {
    pub fn count(&self) -> usize {
        self.spans.len()
    }

    pub fn get<'a>(&self, index: usize, text: &'a str) -> Option<&'a str> {
        text.get(within(self.spans.get(index)?, text)).map(str::trim_ascii)
    }

    pub fn are_blank(&self, text: &str) -> bool {
        self.count() > 1 && (0..self.count()).all(|index| self.get(index, text).is_some_and(str::is_empty))
    }

    pub fn is_cut(&self, layout: &Layout, index: usize, text: &str) -> bool {
        let cell = self.spans.get(index).and_then(|span| text.get(within(span, text)));
        cell.is_some_and(|cell| is_cut(cell.as_bytes(), layout.width(index)))
    }

    /// Whether a fixed-width line stops inside a cell. Only the last, if set to the left, can have lost mere padding.
    pub fn stops_short(&self, layout: &Layout, text: &str) -> bool {
        let Layout::Fixed(columns) = layout else { return false };
        let last_filled = self.spans.iter().zip(columns).enumerate().rfind(|(_, (span, _))| !span.is_empty());
        last_filled.is_some_and(|(index, (span, column))| {
            let cell = &text[span.clone()];
            cell.len() < column.len() && !cell.ends_with(' ') && (cell.starts_with(' ') || index + 1 < columns.len())
        })
    }

    /// Returns the text that the cells refer to, which differs from `line` where quotes were taken off.
    pub fn split<'a>(&mut self, layout: &Layout, line: Cow<'a, str>) -> Cow<'a, str> {
        self.spans.clear();
        self.has_open_quote = false;
        match layout {
            Layout::Fixed(columns) => self.split_fixed(columns, &line),
            Layout::Delimited { separator, is_trailing, may_quote } => {
                let line = match separator.as_bytes() {
                    [byte] if *may_quote && has_quoted_cell(&line, *byte) => self.split_quoted(*byte, &line).into(),
                    _ => {
                        self.split_plain(separator, &line);
                        line
                    }
                };
                if *is_trailing && self.count() > 1 && self.get(self.count() - 1, &line) == Some("") {
                    self.spans.pop();
                }
                return line;
            }
        }
        line
    }

    fn split_plain(&mut self, separator: &str, line: &str) {
        // As a local, its length stays in a register.
        let (mut spans, mut start) = (std::mem::take(&mut self.spans), 0);
        let mut cut_at = |at: usize| {
            spans.push(start..at);
            start = at + separator.len();
        };
        match separator.as_bytes() {
            [byte] => each_position(line.as_bytes(), *byte, cut_at),
            _ => line.match_indices(separator).for_each(|(at, _)| cut_at(at)),
        }
        spans.push(start..usize::MAX);
        self.spans = spans;
    }

    /// A cell whose quote is still open at the end is left out, so that the row is taken to be unfinished.
    fn split_quoted(&mut self, separator: u8, line: &str) -> String {
        let build = || Box::new(csv_core::ReaderBuilder::new().delimiter(separator).build());
        let reader = self.quoted_reader.get_or_insert_with(build);
        reader.reset();
        let mut bytes = vec![0; line.len() + 1];
        let mut ends = vec![0; line.len() + 1];
        let (result, _, written, count) = reader.read_record([line, "\n"].concat().as_bytes(), &mut bytes, &mut ends);
        let starts = [0].into_iter().chain(ends.iter().copied());
        self.spans.extend(starts.zip(&ends[..count]).map(|(start, end)| start..*end));
        self.has_open_quote = result != csv_core::ReadRecordResult::Record;
        bytes.truncate(written);
        String::from_utf8(bytes).unwrap_or_default()
    }

    /// Slurm pads by bytes, and some other tools by characters. A row that fits in no way has no cells.
    fn split_fixed(&mut self, columns: &[Range<usize>], line: &str) {
        if self.try_fixed(columns, line, |at| at.min(line.len())) {
            return;
        }
        if !line.is_ascii() {
            let by_characters = |at| line.char_indices().nth(at).map_or(line.len(), |(start, _)| start);
            if self.try_fixed(columns, line, |at| place_after_decoding(line, at))
                || self.try_fixed(columns, line, by_characters)
            {
                return;
            }
        }
        // A paste often loses the spaces that set its first cell to the right.
        if let (Some(first), Some(length @ 1..)) = (columns.first(), line.find(' ')) {
            let lost = first.end.saturating_sub(length);
            self.try_fixed(columns, line, |at| at.saturating_sub(lost).min(line.len()));
        }
    }

    /// `place` says where in `line` a place in the header is. The cells are kept only if a space follows each.
    fn try_fixed(&mut self, columns: &[Range<usize>], line: &str, place: impl Fn(usize) -> usize) -> bool {
        self.spans.extend(columns.iter().map(|column| place(column.start)..place(column.end)));
        let is_gap = |at: usize| line.as_bytes().get(at).is_none_or(|byte| *byte == b' ');
        let fits = self.spans.iter().all(|span| is_gap(span.end) && line.is_char_boundary(span.start));
        if !fits {
            self.spans.clear();
        }
        fits
    }
}

fn has_quoted_cell(line: &str, separator: u8) -> bool {
    memchr::memchr_iter(b'"', line.as_bytes()).any(|at| at == 0 || line.as_bytes()[at - 1] == separator)
}

/// Where byte `at` of the file now stands. A character that Slurm cut in two left one byte, and its replacement has three.
fn place_after_decoding(line: &str, at: usize) -> usize {
    let mut bytes_in_file = 0;
    for (start, c) in line.char_indices() {
        if bytes_in_file >= at {
            return start;
        }
        bytes_in_file += if c == char::REPLACEMENT_CHARACTER { 1 } else { c.len_utf8() };
    }
    line.len()
}
