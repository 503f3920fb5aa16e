//! Walks a file's text, and offers each line to the readers that may want it.

use super::cues::CUES;
use super::line::Line;
use super::problem::NothingRead;
use super::reader::{Context, Input, Next, Reader, Stream, Taken};
use super::readers;
use crate::text::PlainLines;

/// The end of the view moves in this many steps for each lookahead, since finding it is a trip to memory.
const VIEW_STEPS: usize = 64;
/// From the middle of a line, its end is looked for only this far. A line of many records would take quadratic time.
const PIECE_BYTES: usize = 8 << 10;

pub struct Scanner {
    pub lookahead: usize,
    pub line: u32,
    /// Bytes, in all calls of `scan`.
    scanned: u64,
    readers: Vec<Box<dyn Reader>>,
    /// The reader that last took some text, and whether it wants what follows.
    last_reader: usize,
    next: Next,
    is_mid_line: bool,
    has_words: bool,
    /// The lines that no reader has wanted, since one last took anything.
    output: PlainLines,
}

impl Scanner {
    pub fn new(lookahead: usize) -> Self {
        Self {
            lookahead,
            line: 1,
            scanned: 0,
            readers: readers::all(),
            last_reader: 0,
            next: Next::AnyReader,
            is_mid_line: false,
            has_words: false,
            output: PlainLines::default(),
        }
    }

    pub fn is_streaming(&self) -> bool {
        self.next == Next::Stream
    }

    /// Reads as much of `text` as can be read without seeing more, and returns how many bytes that was.
    pub fn scan(&mut self, text: &str, at_end: bool, context: &mut Context) -> usize {
        let step = self.lookahead / VIEW_STEPS;
        let mut at = 0;
        // Where the view should end, and where it does end if the text or a character stops before that.
        let (mut reach, mut view_end) = (0, 0);
        while at < text.len() && (at_end || text.len() - at >= self.lookahead + step) {
            let taken = if self.is_streaming() {
                let stream = Stream { text: &text[at..], line: self.line, at_end };
                let Some(taken) = self.readers[self.last_reader].stream(stream, context) else { break };
                taken
            } else if text.as_bytes()[at] == b'\n' {
                Taken { bytes: 1, lines: 1, next: self.next }
            } else {
                if at + self.lookahead > reach {
                    let position = self.scanned + (at + self.lookahead) as u64;
                    reach = (position.next_multiple_of(step as u64) - self.scanned) as usize;
                    view_end = text.floor_char_boundary(reach);
                }
                self.read_line(&text[at..view_end], text.len() >= reach, context)
            };
            at += taken.bytes;
            self.line = self.line.saturating_add(taken.lines);
            self.next = taken.next;
            self.is_mid_line = !text.as_bytes()[..at].ends_with(b"\n");
        }
        self.scanned += at as u64;
        if at_end {
            self.finish(context);
        }
        at
    }

    fn finish(&mut self, context: &mut Context) {
        for reader in &mut self.readers {
            reader.finish(self.line, context);
        }
        if !self.has_words {
            context.file.why_empty = Some(NothingRead::Blank);
        }
    }

    /// Reads whatever `view` starts with. `may_go_on` says that the file may have more beyond it.
    /// A browser optimises a function only between calls, and `scan` is called once for megabytes.
    #[inline(never)]
    fn read_line(&mut self, view: &str, may_go_on: bool, context: &mut Context) -> Taken {
        let searched = if self.is_mid_line { &view[..view.floor_char_boundary(PIECE_BYTES)] } else { view };
        let mut line = Line::first(searched);
        let is_piece = !line.has_end && (may_go_on || searched.len() < view.len());
        if is_piece {
            line = Line::as_written(searched);
        }
        let input = Input { line: &line, text: line.text.trim_ascii(), number: self.line, view, is_piece };
        if input.text.is_empty() {
            return input.whole_line().then(self.next);
        }
        self.has_words = true;
        if !self.output.contains(&line.text)
            && let Some(taken) = self.offer(&input, context)
        {
            self.output.clear();
            return taken;
        }
        let length = input.own_length();
        context.file.add_output(line.text[..length].trim_ascii_end(), self.line);
        if is_piece { Taken::part_of_line(length) } else { input.whole_line() }
    }

    fn offer(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        if self.next == Next::Line
            && let Some(taken) = self.readers[self.last_reader].read_on(input, context)
        {
            return Some(taken);
        }
        let cues = &*CUES;
        for &reader in cues.readers_for_start(input.text) {
            if let Some(taken) = self.readers[reader].read(input, context) {
                self.last_reader = reader;
                return Some(taken);
            }
        }
        let marks = cues.marks_in(&input.line.text);
        // A reader may note a line with its mark and yet not take it, so each such line must be offered.
        if marks.is_empty() {
            self.output.insert(&input.line.text);
        }
        for (reader, mark) in marks {
            if mark.at < input.own_length()
                && let Some(taken) = self.readers[reader].read_mark(mark, input, context)
            {
                self.last_reader = reader;
                return Some(taken);
            }
        }
        None
    }
}
