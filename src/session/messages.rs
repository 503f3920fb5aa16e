//! What passes between the page and the worker, besides the `File`s themselves.

use super::protocol::{Answer, Request};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    Ask(u32, Box<Request>),
    /// A number and a name for each `File` that comes with the message, and why it is not to be read, if so.
    Open(Vec<(u32, String, Option<String>)>),
    /// The files of this opening have all been sent.
    Commit,
    /// One file, or all.
    Remove(Option<u32>),
    Cancel,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    Ready,
    Answer(u32, Answer<Vec<u8>>),
    /// How many files the worker has read, with the share of the one that it is reading.
    Progress(f64),
    /// The file that is being read, should the worker die of it.
    Reading(u32),
    /// One `Commit` or `Remove` has taken effect.
    Committed,
}
