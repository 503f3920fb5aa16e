//! The stretches of an attempt during which its allocation stayed the same.

use super::attempt::Attempt;
use crate::slurm::time::Time;
use crate::slurm::tres::Resources;
use crate::text::TextId;

/// An attempt has one segment, and one more for each resize.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub start: Option<Time>,
    /// `None` while it runs.
    pub end: Option<Time>,
    /// Without any time spent suspended. `None` if it never started, or the files don't say.
    pub run_seconds: Option<i64>,
    pub node_list: Option<TextId>,
    pub resources: Resources,
}

impl Attempt<'_> {
    /// Earliest first. There is always at least one.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        let run_seconds = if self.never_started { None } else { self.run_seconds };
        std::iter::once(Segment {
            start: self.start,
            end: self.end,
            run_seconds,
            node_list: self.node_list,
            resources: self.resources,
        })
    }
}
