//! The lines of one record, cleaned and laid end to end as the tokeniser asks for them.

use super::{key_at, opening};
use crate::read::capture;
use crate::read::line::Line;
use crate::slurm::date;
use crate::slurm::field::Field;
use std::ops::Range;

/// A copy from a terminal of this width has its long lines broken in mid-word.
const TERMINAL_WIDTH: usize = 80;

/// Whether a line starts something else: a record, a capture or a poll.
pub fn is_boundary(line: &str) -> bool {
    let line = line.trim_ascii();
    opening(line).is_some() || capture::header(line).is_some() || date::parse(line).is_some()
}

#[derive(Clone)]
pub struct Row {
    /// In `Lines::flat`, without the spaces around it.
    pub text: Range<usize>,
    pub is_indented: bool,
    /// Added to a place in `flat`, it gives the place in the input, unless the line was altered.
    pub shift: Option<isize>,
    /// The input's lines before this one, and up to its end.
    pub lines: Range<u32>,
    pub input_end: usize,
    pub has_end: bool,
}

#[derive(Default)]
pub struct Lines {
    pub flat: String,
    rows: Vec<Row>,
}

impl Lines {
    pub fn clear(&mut self) {
        self.flat.clear();
        self.rows.clear();
    }

    pub fn loaded(&self, index: usize) -> &Row {
        &self.rows[index]
    }

    pub fn text(&mut self, index: usize, input: &str) -> Option<&str> {
        while self.rows.len() <= index {
            self.load(input)?;
        }
        Some(&self.flat[self.rows[index].text.clone()])
    }

    fn load(&mut self, input: &str) -> Option<()> {
        let (mut at, first_line) = self.rows.last().map_or((0, 0), |row| (row.input_end, row.lines.end));
        let mut line = (at < input.len()).then(|| Line::first(&input[at..]))?;
        let start = self.flat.len();
        let mut shift = line.start.map(|skipped| (at + skipped) as isize - start as isize);
        let mut lines = first_line..first_line;
        loop {
            if memchr::memchr(b'\t', line.text.as_bytes()).is_some() {
                line.text = line.text.replace('\t', " ").into();
            }
            self.flat += &line.text;
            at += line.length;
            lines.end += u32::from(line.has_end);
            let rest = (line.text.len() == TERMINAL_WIDTH).then(|| Line::first(&input[at..]));
            let Some(rest) = rest.filter(|rest| is_broken_off(&rest.text)) else { break };
            (line, shift) = (rest, None);
        }
        let whole = &self.flat[start..];
        let text_start = start + whole.len() - whole.trim_ascii_start().len();
        let text = text_start..text_start + whole.trim_ascii().len();
        self.flat.push('\n');
        self.rows.push(Row {
            is_indented: text.start > start,
            text,
            shift,
            lines,
            input_end: at,
            has_end: line.has_end,
        });
        Some(())
    }
}

fn is_broken_off(line: &str) -> bool {
    let starts_a_field = key_at(line).is_some_and(|(_, field)| field != Field::Unknown);
    !(line.is_empty() || line.starts_with([' ', '\t']) || starts_a_field || is_boundary(line))
}
