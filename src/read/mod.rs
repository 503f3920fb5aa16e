//! Bytes in, records and problems out. Formats are told by content, and one file can mix them.

mod capture;
pub mod errors;
pub mod excerpt;
mod format;
mod json;
mod line;
pub mod log;
mod marks;
pub mod problem;
pub mod record;
mod scan;
mod scontrol;
mod table;
mod text;
pub mod unpack;

use log::Log;
use problem::Problem;
use record::{Interner, Output, Sink};
pub use scan::FORGOTTEN;
use scan::Scanner;
use text::Text;

/// The longest record or table row, in bytes. The scanner sees this far ahead, rounded up to a fixed place in the
/// file, which is why chunk boundaries cannot change the result.
pub const LOOKAHEAD: usize = 1 << 20;

/// Reads one file, a chunk at a time.
pub struct Reader {
    text: Text,
    scanner: Scanner,
}

/// What a file held besides its records.
pub struct ReadOutcome {
    pub problems: Vec<Problem>,
    pub log: Log,
    pub last_line: u32,
    /// Why there was nothing to read, if the cause is plain.
    pub why_empty: Option<&'static str>,
    /// All of the text, if the file was shorter than the lookahead.
    pub text: Option<String>,
}

impl Reader {
    pub fn new(lookahead: usize) -> Self {
        Self { text: Text::default(), scanner: Scanner::new(lookahead) }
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
        if interrupted && !self.scanner.is_in_json() {
            self.text.drop_last_line();
        }
        self.scan(true, interner, sink);
        let why_empty = self.text.fault().or(self.scanner.why_empty());
        let last_line = self.scanner.line;
        let (problems, log) = self.scanner.finish();
        ReadOutcome { problems, log, last_line, why_empty, text: self.text.into_whole() }
    }

    fn scan(&mut self, at_end: bool, interner: &mut Interner, sink: &mut dyn Sink) -> usize {
        self.scanner.scan(self.text.window(), at_end, self.text.is_lossy, &mut Output { interner, sink })
    }
}
