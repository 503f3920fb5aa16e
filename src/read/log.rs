//! What is kept of a job's own output.

use super::errors::LogErrors;
use super::line::last_drawn;
use super::problem::shortened;
use crate::slurm::id::JobId;
use crate::text::UserText;
use std::collections::VecDeque;

const TAIL_LINES: usize = 30;
/// How much of a line is kept.
pub const LINE_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogLine {
    pub line: u32,
    pub text: String,
}

/// One log: all of a job's own file, or one of those in a paste. Its lines are numbered as in the file.
pub struct LogPart {
    /// From a command such as `cat fit.out`.
    pub name: Option<UserText<'static>>,
    /// In a paste, the last job that its lines name.
    pub job: Option<JobId>,
    pub log: Log,
    pub errors: LogErrors,
}

impl LogPart {
    /// Its last lines, and its errors.
    pub fn kept_lines(&self) -> impl Iterator<Item = &str> {
        let errors = self.errors.blocks.iter().map(|block| block.quote.as_written());
        self.log.tail.iter().map(|line| line.text.as_str()).chain(errors)
    }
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
