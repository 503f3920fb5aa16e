//! The table of known errors, and the search through it.
//!
//! A pattern is lower-case text, found anywhere in a line whatever its case. `…` stands for any text, a leading `^`
//! for the start of the message (after any rank or time), and a final `$` for the end of the line.

mod crashes;
mod environment;
pub mod general;
mod launchers;
mod noise;
mod programs;
mod resources;
mod slurm;

use super::CauseKind;
use aho_corasick::AhoCorasick;
pub use environment::UNREADABLE_FILE;
pub(super) use launchers::R_HALT;
pub use launchers::{WORKFLOW_END, WORKFLOW_STEP};
pub(super) use programs::MATLAB;
pub use resources::{ALLOCATION, KILLED, R_VECTOR};
use std::sync::LazyLock;

/// The part that an error plays in a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The scheduler or the kernel ended the job. What follows is the kill's doing.
    Kill,
    /// It says what went wrong.
    Root,
    /// Loading a module or an environment failed. Many jobs run on regardless.
    Setup,
    /// It says only that something else failed: `srun: error: node3: task 0: Exited with exit code 1`.
    Wrapper,
    /// It is what a process says when another has died: `Connection reset by peer`.
    Fallout,
    /// Good runs print it too.
    Noise,
}

/// How sure it is that a process ended at an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A last line that would mean nothing in a good run: `The grid must be square`.
    Hint,
    /// A complaint that does not call itself an error: `Could not read the mesh`.
    Weak,
    /// An error that a program or a script may outlive.
    Error,
    /// An error that is seldom outlived, such as a traceback that some handler may have printed.
    Exception,
    /// A process died.
    Fatal,
}

/// Where the words that tell are, from the line that a pattern matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Here,
    /// On this line and the next.
    Continued,
    /// On this line and those after it, as far as a full stop or a blank line.
    Wrapped,
    /// On the next line, under a heading that says nothing.
    Below,
    /// On the line before.
    Above,
}

#[derive(Debug)]
pub struct Signature {
    /// Unique in the table.
    pub name: &'static str,
    pub patterns: &'static [&'static str],
    pub kind: CauseKind,
    pub role: Role,
    /// The least that a matching line has. The line's shape can raise it.
    pub severity: Severity,
    pub message: Message,
    /// What it means, as a sentence.
    pub meaning: &'static str,
    /// What to do. Noise has none.
    pub advice: &'static str,
    /// A line that the tests expect to get this signature.
    pub example: &'static str,
}

impl Signature {
    /// Whether it comes from a line's shape alone, and so says little of what went wrong.
    pub fn is_general(&self) -> bool {
        self.patterns.is_empty()
    }
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Every signature. Where two match a line, the earlier wins.
pub fn all() -> impl Iterator<Item = &'static Signature> {
    let areas = [
        slurm::SIGNATURES,
        noise::SIGNATURES,
        resources::SIGNATURES,
        crashes::SIGNATURES,
        launchers::SIGNATURES,
        environment::SIGNATURES,
        programs::SIGNATURES,
        general::SIGNATURES,
    ];
    areas.into_iter().flatten()
}

/// The longest run of plain text in a pattern. A line without it cannot match. It has no digits, since the scanner takes
/// lines that differ only in those for alike.
pub(super) fn needle(pattern: &'static str) -> &'static str {
    let pattern = pattern.strip_prefix('^').unwrap_or(pattern);
    let pattern = pattern.strip_suffix('$').unwrap_or(pattern);
    pattern.split(|c: char| c == '…' || c.is_ascii_digit()).max_by_key(|piece| piece.len()).unwrap_or(pattern)
}

struct Entry {
    pattern: &'static str,
    signature: &'static Signature,
}

struct Index {
    entries: Vec<Entry>,
    /// Finds each entry's needle, under the entry's number.
    searcher: Option<AhoCorasick>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let entries_of =
        |signature: &'static Signature| signature.patterns.iter().map(move |pattern| Entry { pattern, signature });
    let entries: Vec<Entry> = all().flat_map(entries_of).collect();
    let searcher = AhoCorasick::new(entries.iter().map(|entry| needle(entry.pattern))).ok();
    Index { entries, searcher }
});

/// The first signature that matches. Both texts are in lower case, and `message` is the line without its prefix.
pub(super) fn find(line: &str, message: &str) -> Option<&'static Signature> {
    let found = INDEX.searcher.as_ref()?.find_overlapping_iter(line);
    let mut candidates: Vec<usize> = found.map(|needle| needle.pattern().as_usize()).collect();
    candidates.sort_unstable();
    candidates.dedup();
    let mut entries = candidates.into_iter().map(|number| &INDEX.entries[number]);
    entries.find(|entry| matches(entry.pattern, line, message)).map(|entry| entry.signature)
}

fn matches(pattern: &str, line: &str, message: &str) -> bool {
    let (pattern, must_end) = match pattern.strip_suffix('$') {
        Some(pattern) => (pattern, true),
        None => (pattern, false),
    };
    let mut pieces = pattern.split('…').peekable();
    let mut rest = line;
    if let Some(first) = pieces.peek().and_then(|first| first.strip_prefix('^')) {
        let Some(after) = message.strip_prefix(first) else { return false };
        rest = after;
        pieces.next();
    }
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    !must_end || rest.trim().is_empty()
}
