//! The lines of one record, cleaned and laid end to end as the tokeniser asks for them.

use super::{key_at, opening};
use crate::read::capture;
use crate::read::line::Line;
use crate::slurm::date;
use crate::slurm::field::{Field, Kind};
use memchr::memmem::Finder;
use std::ops::Range;
use std::sync::LazyLock;

/// A copy from a terminal has its long lines broken in mid-word. Mail breaks them sooner, and between words.
const TERMINAL_WIDTHS: [usize; 4] = [80, 100, 120, 132];

static USER: LazyLock<Finder> = LazyLock::new(|| Finder::new(" UserId="));
static WORK_DIR: LazyLock<Finder> = LazyLock::new(|| Finder::new(" WorkDir="));

/// Whether a line starts something else: a record, a capture or a poll.
pub fn is_boundary(line: &str) -> bool {
    let line = line.trim_ascii();
    opening(line).is_some() || capture::find_header(line).is_some() || date::parse(line).is_some()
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
    /// The width of what stands before each line, such as a timestamp or the label of `srun -l`.
    margin: usize,
}

impl Lines {
    pub fn clear(&mut self) {
        self.flat.clear();
        self.rows.clear();
        self.margin = 0;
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
        let is_first = self.rows.is_empty();
        let is_one_line = is_first && has_user(&line.text);
        let next_record = is_one_line.then(|| next_on_line(&input[..line.length])).flatten();
        if let Some(end) = next_record {
            line = Line::first(&input[..end]);
        }
        let start = self.flat.len();
        let mut shift = line.start.map(|skipped| (at + skipped) as isize - start as isize);
        if self.rows.len() == 1 {
            self.margin = margin(&line.text, &input[at + line.length..]).unwrap_or(0);
        }
        if self.margin > 0 {
            (line.text, shift) = (without_margin(&line.text, self.margin).to_owned().into(), None);
        }
        let (mut lines, mut last_width) = (first_line..first_line, 0);
        loop {
            if memchr::memchr(b'\t', line.text.as_bytes()).is_some() {
                line.text = line.text.replace('\t', " ").into();
            }
            self.flat += &line.text;
            at += line.length;
            lines.end += u32::from(line.has_end);
            let width = line.text.len();
            let is_one_line = is_one_line || (is_first && last_width > 0 && has_user(&self.flat));
            if width < TERMINAL_WIDTHS[0]
                || self.margin > 0
                || next_record.is_some()
                || !goes_on(&line.text, &input[at..], is_one_line, last_width)
            {
                break;
            }
            last_width = width;
            let rest = Line::first(&input[at..]);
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
            has_end: line.has_end || next_record.is_some(),
        });
        Some(())
    }
}

/// Whether a record's first line holds its second as well.
fn has_user(text: &str) -> bool {
    USER.find(&text.as_bytes()[..text.len().min(400)]).is_some()
}

/// Where a second record or capture starts, on a line that has lost its newlines as under `echo $(scontrol …)`.
fn next_on_line(line: &str) -> Option<usize> {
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
    if next.text.is_empty() || next.text.len() > line.len() || is_boundary(&next.text) || is_prompt() {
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

/// From a record's second line, and the text after it.
fn margin(line: &str, rest: &str) -> Option<usize> {
    // Some captures lack the first line.
    [["   UserId=", "   Priority="], ["   Priority=", "   JobState="]].into_iter().find_map(|[key, next]| {
        (!line.trim_ascii_start().starts_with(key.trim_ascii_start())).then_some(())?;
        let width = line.find(key)?;
        without_margin(&Line::first(rest).text, width).starts_with(next).then_some(width)
    })
}

/// A line's number may grow by a digit.
fn without_margin(line: &str, width: usize) -> &str {
    let mut rests = (width..=width + 1).filter_map(|width| line.get(width..));
    rests.find(|rest| rest.starts_with("   ") && !rest.starts_with("    ")).or(line.get(width..)).unwrap_or("")
}
