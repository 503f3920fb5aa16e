//! What passes between the page and the worker, besides the `File`s themselves.

use super::protocol::{Answer, Request};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    Ask(u32, Box<Request>),
    /// One entry for each `File` that comes with the message.
    Open(Vec<FileToOpen>),
    /// The files of this opening have all been sent. `replaced` are older copies of some of them.
    Commit {
        replaced: Vec<u32>,
    },
    /// One file, or all.
    Remove(Option<u32>),
    Cancel,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    Ready,
    /// A plain `Vec<u8>` would be written and read a byte at a time, which is a sixth of the time of an export.
    Answer(u32, Answer<ByteBuf>),
    /// How many files the worker has read, with the share of the one that it is reading.
    Progress(f64),
    /// The file that is being read, should the worker die of it.
    Reading(u32),
    /// The jobs that have been read so far can be shown.
    CommittedSoFar,
    /// One `Commit` or `Remove` has taken effect.
    Committed {
        replaced: Vec<u32>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileToOpen {
    pub number: u32,
    pub name: String,
    pub refusal: Option<Refusal>,
}

/// Why a file is not to be read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    Cancelled,
    /// An earlier worker died while reading it.
    StoppedTheReader,
}
