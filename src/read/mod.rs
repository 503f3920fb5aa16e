//! Bytes in; job records, other items and problems out. Formats are told by content, and one file can mix them.
//!
//! `unpack` opens archives, `text` decodes, and `scan` offers each line to the readers that `readers` lists. To add a
//! format, implement `reader::Reader` in a file of its own and add it to that list.

mod capture;
pub mod cluster;
mod cues;
pub mod errors;
pub mod excerpt;
mod format;
pub mod gpu_samples;
pub mod item;
mod json;
mod line;
pub mod log;
mod mail;
mod message;
mod output;
mod pasted_log;
pub mod problem;
mod prompt;
mod prose;
mod reader;
mod readers;
pub mod record;
mod refusal;
mod scan;
mod scontrol;
mod script;
mod seff;
mod squeue;
mod submission;
mod table;
mod text;
pub mod unpack;

use item::{Document, DocumentKind, Items};
use output::Output;
use problem::{NothingRead, Problem};
use reader::{Context, FileState};
use record::{Interner, Sink};
use scan::Scanner;
pub use scontrol::FORGOTTEN;
use text::Text;

/// The longest record or table row, in bytes. The scanner sees this far ahead, rounded up to a fixed place in the
/// file, which is why chunk boundaries cannot change the result.
pub const LOOKAHEAD: usize = 1 << 20;

/// Reads one file, a chunk at a time.
pub struct FileReader {
    text: Text,
    scanner: Scanner,
    state: FileState,
}

/// What a file held besides its job records.
pub struct ReadOutcome {
    pub problems: Vec<Problem>,
    pub items: Items,
    /// What no reader took. `Output::finish` gives the logs in it.
    pub output: Output,
    pub last_line: u32,
    /// Whether the text itself shows that jobs are missing from its end.
    pub is_cut_off: bool,
    /// Why there was nothing to read, if the cause is plain.
    pub why_empty: Option<NothingRead>,
    /// All of the text, if the file was shorter than the lookahead.
    pub text: Option<String>,
}

impl FileReader {
    pub fn new(lookahead: usize) -> Self {
        Self { text: Text::default(), scanner: Scanner::new(lookahead), state: FileState::default() }
    }

    /// Says that the file is named as a job's log is, and so is not to be searched for prose.
    pub fn expect_log(&mut self) {
        self.state.output.is_named_as_log = true;
    }

    /// How many files have been shown in it so far, by commands such as `cat`.
    pub fn shown_files(&self) -> usize {
        self.state.output.shown_count()
    }

    pub fn feed(&mut self, bytes: &[u8], interner: &mut Interner, sink: &mut dyn Sink) {
        self.text.push(bytes, false);
        // Each scan leaves the lookahead to be moved to the front, so small chunks are gathered first.
        if self.text.window().len() >= 3 * self.scanner.lookahead {
            let used = self.scan(false, interner, sink);
            self.text.consume(used);
        }
    }

    /// Ends the file. If it was `interrupted`, its unfinished last line is left unread.
    pub fn finish(mut self, interrupted: bool, interner: &mut Interner, sink: &mut dyn Sink) -> ReadOutcome {
        self.text.push(&[], true);
        if interrupted && !self.scanner.is_streaming() {
            self.text.drop_last_line();
        }
        self.scan(true, interner, sink);

        let FileState { problems, mut items, output, output_lines, is_cut_off, why_empty, .. } = self.state;
        if let Some(lines) = output_lines {
            items.documents.push(Document { lines, kind: DocumentKind::Log });
        }
        ReadOutcome {
            problems: problems.into_list(),
            items,
            output,
            last_line: self.scanner.line,
            is_cut_off,
            why_empty: self.text.fault().or(why_empty),
            text: self.text.into_whole(),
        }
    }

    fn scan(&mut self, at_end: bool, interner: &mut Interner, sink: &mut dyn Sink) -> usize {
        self.state.is_lossy = self.text.is_lossy;
        self.scanner.scan(self.text.window(), at_end, &mut Context { interner, sink, file: &mut self.state })
    }
}
