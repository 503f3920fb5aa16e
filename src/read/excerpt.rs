//! The lines around one line of a file, numbered as the scanner numbers them.

use super::line::{Line, count_lines, last_drawn};
use super::log::LogLine;
use super::problem::shortened;
use super::text::Text;
use std::ops::Range;

/// Enough for a one-line record or a row of `sacct -o ALL`.
const LINE_BYTES: usize = 8000;

pub struct Excerpt {
    text: Text,
    wanted: Range<u32>,
    line: u32,
    /// The start of a line whose end has not come yet.
    partial: String,
    lines: Vec<LogLine>,
}

impl Excerpt {
    pub fn new(wanted: Range<u32>) -> Self {
        Self { text: Text::default(), wanted, line: 1, partial: String::new(), lines: Vec::new() }
    }

    /// From text that has been decoded already.
    pub fn from_text(text: &str, wanted: Range<u32>) -> Vec<LogLine> {
        let numbered = (1..).zip(text.lines()).skip_while(|(line, _)| *line < wanted.start);
        numbered.take(wanted.len()).map(|(line, text)| shown(line, text)).collect()
    }

    pub fn is_done(&self) -> bool {
        self.line >= self.wanted.end
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.text.push(bytes, false);
        self.take_lines();
    }

    pub fn finish(mut self) -> Vec<LogLine> {
        self.text.push(&[], true);
        self.take_lines();
        if !self.partial.is_empty() {
            self.lines.push(shown(self.line, &self.partial));
        }
        self.lines
    }

    fn take_lines(&mut self) {
        let window = self.text.window();
        let newlines = count_lines(window);
        if self.line.saturating_add(newlines) < self.wanted.start {
            self.line += newlines;
        } else {
            for piece in window.split_inclusive('\n') {
                let is_wanted = self.wanted.contains(&self.line);
                if is_wanted && self.partial.len() <= LINE_BYTES {
                    self.partial += piece;
                }
                if piece.ends_with('\n') {
                    if is_wanted {
                        self.lines.push(shown(self.line, &std::mem::take(&mut self.partial)));
                    }
                    self.line = self.line.saturating_add(1);
                }
            }
        }
        self.text.consume(window.len());
    }
}

fn shown(line: u32, text: &str) -> LogLine {
    LogLine { line, text: shortened(last_drawn(&Line::first(text).text), LINE_BYTES) }
}
