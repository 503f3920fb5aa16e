//! Finds the errors in a job's log, a line at a time and in constant memory. `analysis::log_cause` then chooses the
//! one that explains the failure. docs/logs.md describes both.

mod blocks;
mod classify;
mod kind;
mod prefix;
mod progress;
mod scanner;
mod shape;
mod sieve;
pub mod signatures;
mod signs;
mod traceback;

use crate::slurm::time::Time;
use crate::text::UserText;
pub use classify::{is_error_line, signature_of};
pub use kind::CauseKind;
pub use prefix::strip as without_prefix;
pub use scanner::ErrorScanner;
pub use signatures::{Role, Severity, Signature};

/// What is kept of a log's errors. It is small whatever the log's size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogErrors {
    /// In the log's order, with repeats folded and noise left out. Those with the role `Kill` may end an attempt.
    pub blocks: Vec<ErrorBlock>,
    /// How much ordinary output the whole log has. A plain line counts 1, a line of a running loop 4, and a stack
    /// frame or a line of accounting 0. Only differences between nearby values are exact.
    pub progress: u32,
    /// Whether the text is plainly a job's output, and not prose or data.
    pub is_job_log: bool,
    /// The id in a path such as `/var/spool/slurmd/job00123/slurm_script`. For an array task it is the raw id.
    pub spool_job_id: Option<u32>,
}

/// One error, which may have taken many lines.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorBlock {
    /// The number of the quote's first line.
    pub line: u32,
    /// The line that tells. If the message is on the next line, that follows after a line break.
    pub quote: UserText<'static>,
    pub signature: &'static Signature,
    pub severity: Severity,
    /// The log's progress when this error was first printed.
    pub progress: u32,
    /// The log's progress when it was last repeated.
    pub last_progress: u32,
    /// Whether the program has printed this before and carried on.
    pub is_recurring: bool,
    /// The time in Slurm's `CANCELLED AT` message.
    pub cancelled_at: Option<Time>,
    /// The same for lines that differ only in numbers and paths.
    template: u64,
}

impl ErrorBlock {
    pub fn role(&self) -> Role {
        self.signature.role
    }

    pub fn kind(&self) -> CauseKind {
        self.signature.kind
    }

    /// The progress made between this error's last repeat and a later error.
    pub fn progress_until(&self, later: &ErrorBlock) -> u32 {
        later.progress.saturating_sub(self.last_progress)
    }
}

impl LogErrors {
    /// Scans a log that is already in memory as a whole.
    pub fn scan(log: &str) -> Self {
        let mut scanner = ErrorScanner::default();
        for (line, number) in super::line::clean_lines(log).zip(1..) {
            scanner.push_line(&line.text, number);
        }
        scanner.finish()
    }

    /// The progress made between an error's last repeat and the end of the log.
    pub fn progress_after(&self, block: &ErrorBlock) -> u32 {
        self.progress.saturating_sub(block.last_progress)
    }
}
