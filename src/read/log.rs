//! A job's own output: its last lines, and the lines that tell why it failed.

use super::line::last_drawn;
use super::problem::shortened;
use super::reader::{Context, Input, Mark, Reader, Taken};
use std::collections::VecDeque;

const TAIL_LINES: usize = 30;
/// How much of a line is kept.
pub const LINE_BYTES: usize = 1000;

/// A kind of telling line, the most specific first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    GpuMemory,
    Quota,
    DiskFull,
    MemoryLimit,
    Traceback,
    MissingLibrary,
    CommandNotFound,
    Crash,
    PermissionDenied,
    MissingFile,
}

const CLUES: &[(&str, Clue)] = &[
    ("CUDA out of memory", Clue::GpuMemory),
    ("CUDA error: out of memory", Clue::GpuMemory),
    ("CUDA_ERROR_OUT_OF_MEMORY", Clue::GpuMemory),
    ("HIP out of memory", Clue::GpuMemory),
    ("uota exceeded", Clue::Quota),
    ("No space left on device", Clue::DiskFull),
    ("xceeded job memory limit", Clue::MemoryLimit),
    ("exceeded memory limit", Clue::MemoryLimit),
    ("Traceback (most recent call last)", Clue::Traceback),
    ("while loading shared libraries", Clue::MissingLibrary),
    ("command not found", Clue::CommandNotFound),
    ("Segmentation fault", Clue::Crash),
    ("Illegal instruction", Clue::Crash),
    ("Permission denied", Clue::PermissionDenied),
    ("No such file or directory", Clue::MissingFile),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogLine {
    pub line: u32,
    pub text: String,
}

#[derive(Default)]
pub struct Log {
    pub tail: VecDeque<LogLine>,
    /// The last line of each kind.
    pub clues: Vec<(Clue, LogLine)>,
    /// What a traceback's lines start with, such as `[rank0]: `, while its last line is still to come.
    traceback: Option<String>,
}

impl Log {
    pub fn note_line(&mut self, text: &str, line: u32) {
        if let Some(rest) = self.traceback.as_ref().and_then(|prefix| text.strip_prefix(prefix.as_str()))
            && !rest.starts_with([' ', '\t'])
            && !rest.starts_with("Traceback")
        {
            self.traceback = None;
            self.keep_clue(Clue::Traceback, text, line);
        }
        self.add_to_tail(text, line);
    }

    fn add_to_tail(&mut self, text: &str, line: u32) {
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

    fn note_clue(&mut self, clue: Clue, text: &str, at: usize, line: u32) {
        let start = text[..at].rfind('\r').map_or(0, |before| before + 1);
        if clue == Clue::Traceback {
            let before = &text[start..at];
            self.traceback = Some(if before.ends_with(": ") { before.into() } else { String::new() });
        } else {
            self.keep_clue(clue, text[start..].split('\r').next().unwrap_or(""), line);
        }
    }

    fn keep_clue(&mut self, clue: Clue, text: &str, line: u32) {
        self.clues.retain(|(known, _)| *known != clue);
        self.clues.push((clue, LogLine { line, text: shortened(text.trim(), LINE_BYTES) }));
    }
}

pub struct ClueReader;

impl Reader for ClueReader {
    fn marks(&self) -> Vec<&'static str> {
        CLUES.iter().map(|(text, _)| *text).collect()
    }

    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        let (_, clue) = CLUES.iter().find(|(text, _)| *text == mark.text)?;
        context.file.log.note_clue(*clue, &input.line.text, mark.at, input.number);
        None
    }
}
