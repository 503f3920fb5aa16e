//! The last lines of a job's own output.

use super::line::last_drawn;
use super::problem::shortened;

use std::collections::VecDeque;

const TAIL_LINES: usize = 30;
/// How much of a line is kept.
pub const LINE_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogLine {
    pub line: u32,
    pub text: String,
}

#[derive(Default)]
pub struct Log {
    pub tail: VecDeque<LogLine>,
}

impl Log {
    pub fn note_line(&mut self, text: &str, line: u32) {
        // The line that leaves the tail gives its memory to the new one.
        let oldest = if self.tail.len() == TAIL_LINES { self.tail.pop_front() } else { None };
        let mut kept = oldest.unwrap_or_default();
        let text = if memchr::memchr(b'\r', text.as_bytes()).is_some() { last_drawn(text) } else { text };
        kept.line = line;
        if text.len() > LINE_BYTES {
            kept.text = shortened(text, LINE_BYTES);
        } else {
            text.clone_into(&mut kept.text);
        }
        self.tail.push_back(kept);
    }
}
