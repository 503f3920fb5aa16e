//! The Nodes tab: a sentence for each bad node, the map of nodes by time, and the jobs in one of its cells.

pub mod cell;
pub mod grid;
pub mod map;
pub mod paint;
pub mod report;

use crate::query::Jobs;
use crate::query::nodes::BadNodes;
use crate::query::nodes::rows::NodeRows;
use crate::query::nodes::runs::Runs;

/// What the whole tab is drawn from.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub jobs: Jobs<'a>,
    pub runs: &'a Runs,
    pub bad: &'a BadNodes,
    pub rows: &'a NodeRows,
}
