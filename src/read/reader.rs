//! What a reader of one format is given, and what it gives back.

use super::capture::Capture;
use super::item::Items;
use super::line::{Line, clean_lines};
use super::output::Output;
use super::problem::{NothingRead, ProblemKind, Problems};
use super::record::{Interner, Sink};
use std::ops::RangeInclusive;

/// Reads one format. It sends job records to `Context::sink`, and puts other items in `FileState::items`.
///
/// Each line is offered first to the reader that asked for it (`read_on`), then to those that expect its first byte
/// (`read`), then to those whose marks it holds (`read_mark`). A line that no reader takes is program output.
pub trait Reader {
    /// Whether a line for `read` can start with this byte, after its indentation. Narrow answers keep logs fast.
    fn may_start_with(&self, _byte: u8) -> bool {
        false
    }

    /// Reads what starts at this line, if it is of this format.
    fn read(&mut self, _input: &Input, _context: &mut Context) -> Option<Taken> {
        None
    }

    /// Reads the line after one that was taken with `Next::Line`. Gives `None` if it belongs to something else.
    fn read_on(&mut self, _input: &Input, _context: &mut Context) -> Option<Taken> {
        None
    }

    /// Reads on after `Next::Stream`, with no regard for lines. Gives `None` to wait for more text.
    fn stream(&mut self, _stream: Stream, _context: &mut Context) -> Option<Taken> {
        None
    }

    /// Texts of six bytes or more that are worth a look wherever in a line they stand.
    fn marks(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Looks at a line that holds one of its `marks`. A line that it reads but does not take is still program output.
    fn read_mark(&mut self, _mark: Mark, _input: &Input, _context: &mut Context) -> Option<Taken> {
        None
    }

    /// The file has ended, on `last_line`.
    fn finish(&mut self, _last_line: u32, _context: &mut Context) {}
}

/// A line that is not blank, and the text that follows it.
pub struct Input<'a> {
    pub line: &'a Line<'a>,
    /// The line without the spaces around it.
    pub text: &'a str,
    pub number: u32,
    /// As written, from the start of the line to the end of the lookahead.
    pub view: &'a str,
    /// Whether the line is so long that `line` is only a piece of it.
    pub is_piece: bool,
}

/// The pieces of a long line overlap by this much, so that what starts in one can be read whole.
const PIECE_OVERLAP: usize = 512;

impl<'a> Input<'a> {
    pub fn whole_line(&self) -> Taken {
        Taken::NOTHING.and(self.line)
    }

    /// The lines that follow `taken`.
    pub fn lines_after(&self, taken: Taken) -> impl Iterator<Item = Line<'a>> + use<'a> {
        clean_lines(&self.view[taken.bytes..])
    }

    /// How much of `line` will not come again in the next piece.
    pub fn own_length(&self) -> usize {
        let text = &self.line.text;
        if !self.is_piece {
            return text.len();
        }
        text.ceil_char_boundary(text.len().saturating_sub(PIECE_OVERLAP).max(1))
    }
}

/// All the text that there is so far, from where a streaming reader stopped.
pub struct Stream<'a> {
    pub text: &'a str,
    pub line: u32,
    pub at_end: bool,
}

/// One of a reader's marks, found in a line.
#[derive(Clone, Copy)]
pub struct Mark {
    pub text: &'static str,
    /// Where it starts in `Input::line`.
    pub at: usize,
}

/// How much of the view a reader has used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Taken {
    pub bytes: usize,
    /// The line ends among those bytes.
    pub lines: u32,
    pub next: Next,
}

/// Who reads what follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Next {
    #[default]
    AnyReader,
    /// The same reader is asked first, as for a table's next row.
    Line,
    /// The same reader gets all the text, as inside JSON.
    Stream,
}

impl Taken {
    pub const NOTHING: Self = Self::part_of_line(0);

    /// The rest of the line is offered to the readers again.
    pub const fn part_of_line(bytes: usize) -> Self {
        Self { bytes, lines: 0, next: Next::AnyReader }
    }

    /// This and the line that follows it.
    pub fn and(self, line: &Line) -> Self {
        Self { bytes: self.bytes + line.length, lines: self.lines + u32::from(line.has_end), next: self.next }
    }

    pub fn then(self, next: Next) -> Self {
        Self { next, ..self }
    }
}

pub struct Context<'a> {
    pub interner: &'a mut Interner,
    pub sink: &'a mut dyn Sink,
    pub file: &'a mut FileState,
}

/// What the readers of one file share.
#[derive(Default)]
pub struct FileState {
    pub problems: Problems,
    pub items: Items,
    /// The date, or the head of a capture, that the next record belongs to.
    pub capture: Capture,
    pub output: Output,
    /// From the first line of program output to the last.
    pub output_lines: Option<RangeInclusive<u32>>,
    /// Whether any bytes so far were not valid in the file's encoding.
    pub is_lossy: bool,
    pub is_cut_off: bool,
    /// What to say if the file turns out to hold nothing. The first reader to set it wins.
    pub why_empty: Option<NothingRead>,
}

impl FileState {
    /// Every line of program output passes through here, with the messages that Slurm writes among it.
    pub fn add_output(&mut self, text: &str, line: u32) {
        self.problems.end_run();
        self.capture.note_output(text);
        let first = self.output_lines.as_ref().map_or(line, |lines| *lines.start());
        self.output_lines = Some(first..=line);
        self.output.push(text, line);
    }

    /// Reports a record that has bytes which were not UTF-8.
    pub fn check_encoding(&mut self, input: &Input, taken: Taken) {
        if self.is_lossy && input.view[..taken.bytes].contains(char::REPLACEMENT_CHARACTER) {
            self.problems.once(input.number, ProblemKind::NotUtf8);
        }
    }

    /// Reports a line that belongs to a record or a table, but has none around it.
    pub fn report_stray(&mut self, line: u32, kind: ProblemKind) {
        self.problems.unreadable(line, kind);
        // A capture's header above it is not at fault as well.
        self.capture.clear_head();
    }
}
