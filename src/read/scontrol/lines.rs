//! The lines of one record, cleaned and laid end to end as the tokeniser asks for them.

use super::keys::{is_boundary, key_at, opening};
use crate::read::capture;
use crate::read::line::Line;
use crate::read::table::is_elision;
use crate::slurm::field::{Field, Kind};
use memchr::memmem::Finder;
use std::ops::Range;
use std::sync::LazyLock;

/// A copy from a terminal has its long lines broken in mid-word. Mail breaks them sooner, and between words.
const TERMINAL_WIDTHS: [usize; 4] = [80, 100, 120, 132];

/// A record on one line shows its user within this many bytes.
const BYTES_TO_USER: usize = 400;
/// How far along a line the start of a second record is looked for.
const BYTES_TO_NEXT_RECORD: usize = 8 << 10;

static USER: LazyLock<Finder> = LazyLock::new(|| Finder::new(" UserId="));
static WORK_DIR: LazyLock<Finder> = LazyLock::new(|| Finder::new(" WorkDir="));

#[derive(Clone)]
pub struct Row {
    /// In `Lines::flat`, without the spaces around it.
    pub text: Range<usize>,
    pub is_indented: bool,
    /// Whether it is `...` or the like, which counts as blank.
    pub is_elision: bool,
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
    /// The width of what stands before each line, such as a timestamp or the label of `srun -l`.
    margin: usize,
    /// Whether the next record starts on the first line, so that no later text is of this one.
    shares_line: bool,
}

impl Lines {
    pub fn clear(&mut self) {
        self.flat.clear();
        self.rows.clear();
        self.margin = 0;
        self.shares_line = false;
    }

    pub fn loaded(&self, index: usize) -> &Row {
        &self.rows[index]
    }

    pub fn is_elision(&self, index: usize) -> bool {
        self.rows.get(index).is_some_and(|row| row.is_elision)
    }

    /// Loads rows up to this one, if `input` has that many.
    pub fn text(&mut self, index: usize, input: &str) -> Option<&str> {
        while self.rows.len() <= index {
            self.load(input)?;
        }
        Some(&self.flat[self.rows[index].text.clone()])
    }

    /// Adds the next row, which is several lines of `input` if a terminal broke it.
    fn load(&mut self, input: &str) -> Option<()> {
        let (mut at, first_line) = self.rows.last().map_or((0, 0), |row| (row.input_end, row.lines.end));
        if at >= input.len() || self.shares_line {
            return None;
        }
        let is_first = self.rows.is_empty();
        let next_record = if is_first { next_on_line(input) } else { None };
        self.shares_line = next_record.is_some();
        let mut line = Line::first(&input[at..next_record.unwrap_or(input.len())]);
        let start = self.flat.len();
        let mut shift = line.start.map(|skipped| (at + skipped) as isize - start as isize);
        if self.rows.len() == 1 {
            self.margin = margin(&line.text, &input[at + line.length..]).unwrap_or(0);
        }
        if self.margin > 0 {
            line.text = without_margin(&line.text, self.margin).to_owned().into();
            shift = None;
        }

        let mut lines = first_line..first_line;
        let mut last_width = 0;
        loop {
            if line.text.contains('\t') {
                line.text = line.text.replace('\t', " ").into();
            }
            self.flat += &line.text;
            at += line.length;
            lines.end += u32::from(line.has_end);
            let may_be_broken = line.text.len() >= TERMINAL_WIDTHS[0] && self.margin == 0 && !self.shares_line;
            if !may_be_broken || !goes_on(&line.text, &input[at..], is_first && has_user(&self.flat), last_width) {
                break;
            }
            last_width = line.text.len();
            line = Line::first(&input[at..]);
            shift = None;
        }

        let whole = &self.flat[start..];
        let indent = whole.len() - whole.trim_ascii_start().len();
        let is_elision = is_elision(whole);
        let end = start + indent + whole.trim_ascii().len();
        self.flat.push('\n');
        self.rows.push(Row {
            text: if is_elision { end..end } else { start + indent..end },
            is_indented: indent > 0,
            is_elision,
            shift,
            lines,
            input_end: at,
            has_end: line.has_end || self.shares_line,
        });
        Some(())
    }
}

/// Whether a record's first line holds its second as well.
fn has_user(text: &str) -> bool {
    USER.find(&text.as_bytes()[..text.len().min(BYTES_TO_USER)]).is_some()
}

/// Where a second record or capture starts, on a line that has lost its newlines as under `echo $(scontrol …)`.
fn next_on_line(input: &str) -> Option<usize> {
    let line = input[..input.floor_char_boundary(BYTES_TO_NEXT_RECORD)].lines().next().filter(|line| has_user(line))?;
    let past = WORK_DIR.find(line.as_bytes())? + 1;
    // Only a whole record has a WorkDir of its own, where a comment may imitate a start.
    let between = &line[past..past + WORK_DIR.find(&line.as_bytes()[past..])?];
    let record = between.match_indices(" JobId=").map(|(at, _)| at + 1).find(|at| opening(&between[*at..]).is_some());
    // The site's title stands between the last value and a capture's header.
    let title = |header: usize| between[..header].rfind('=').and_then(|at| Some(at + between[at..header].find(' ')?));
    let start = capture::find_header(between).map(|header| title(header).unwrap_or(header)).or(record)?;
    between[start..].contains(" JobState=").then_some(past + start)
}

/// Whether a terminal broke `line`, which follows a piece of `last_width`, and `rest` starts with more of it.
fn goes_on(line: &str, rest: &str, is_one_line: bool, last_width: usize) -> bool {
    let next = Line::first(rest);
    let is_prompt = || next.text.contains("$ ") || next.text.ends_with('$');
    if next.text.is_empty()
        || is_elision(&next.text)
        || next.text.len() > line.len()
        || is_boundary(&next.text)
        || is_prompt()
    {
        return false;
    }
    let is_known_key = |text: &str| key_at(text).is_some_and(|(_, field)| field != Field::Unknown);
    let is_regular = line.len() == last_width || line.len() == next.text.len();
    let is_within_record = || {
        let may_hold_newline =
            key_at(line.trim_ascii_start()).is_some_and(|(_, it)| it == Field::JobId || it.kind() == Kind::Text);
        !may_hold_newline && Line::first(&rest[next.length..]).text.strip_prefix("   ").is_some_and(is_known_key)
    };
    (is_one_line && is_regular)
        || (!next.text.starts_with([' ', '\t'])
            && !is_known_key(&next.text)
            && (is_regular || TERMINAL_WIDTHS.contains(&line.len()) || is_within_record()))
}

/// The width of what stands before a record's second `line`, as in `12:    UserId=…`. `rest` is the text after it.
fn margin(line: &str, rest: &str) -> Option<usize> {
    // Some captures lack the first line, so that their second is the one with the priority.
    for (key, next_key) in [("   UserId=", "   Priority="), ("   Priority=", "   JobState=")] {
        if !line.trim_ascii_start().starts_with(key.trim_ascii_start())
            && let Some(width) = line.find(key)
            && without_margin(&Line::first(rest).text, width).starts_with(next_key)
        {
            return Some(width);
        }
    }
    None
}

/// A line's number may grow by a digit.
fn without_margin(line: &str, width: usize) -> &str {
    let mut rests = (width..=width + 1).filter_map(|width| line.get(width..));
    rests.find(|rest| rest.starts_with("   ") && !rest.starts_with("    ")).or(line.get(width..)).unwrap_or("")
}
