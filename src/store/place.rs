//! Where in the loaded files something stands.

use serde::{Deserialize, Serialize};

/// Names a loaded file, or a member of an archive. It stays the same as other files come and go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId {
    /// The opened file that it came from. A file opened later has a larger number.
    pub file: u32,
    /// Its place among that file's members.
    pub member: u32,
}

/// A line of a loaded file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub source: SourceId,
    pub line: u32,
}

/// A log, by its places in `Store::sources` and `Source::logs`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LogPlace {
    pub source: usize,
    pub part: usize,
}
