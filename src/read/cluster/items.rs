//! What one file says about the cluster. `store::cluster` joins the files.

use crate::slurm::id::JobId;
use crate::slurm::node_state::NodeState;
use crate::slurm::time::Time;
use crate::slurm::tres::Resources;
use crate::text::TextId;

#[derive(Default)]
pub struct ClusterItems {
    pub nodes: Vec<NodeRecord>,
    pub partitions: Vec<PartitionRecord>,
    pub priorities: Vec<PriorityRecord>,
    /// A table without rows is an answer too: `sinfo -R` prints one when no node is down.
    pub has_table: bool,
}

impl ClusterItems {
    pub fn is_empty(&self) -> bool {
        !self.has_table && self.nodes.is_empty() && self.partitions.is_empty()
    }
}

/// One node, or several that `sinfo` put in one row. The figures are those of each node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeRecord {
    /// A host list. `None` if the row has none, or it was cut off.
    pub hosts: Option<TextId>,
    pub line: u32,
    pub printed_at: Option<Time>,
    pub partitions: Vec<TextId>,
    /// Whether it was printed among all the nodes of its partitions, as far as the file shows.
    pub is_of_full_list: bool,
    pub cpus: Option<u64>,
    pub gpus: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub state: Option<NodeState>,
    /// Why it is drained or down, with who said so and when.
    pub reason: Option<TextId>,
    pub reason_set_by: Option<TextId>,
    pub reason_set_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionRecord {
    pub name: TextId,
    pub line: u32,
    pub printed_at: Option<Time>,
    /// A host list of all its nodes. Only `scontrol` gives it.
    pub hosts: Option<TextId>,
    pub total: Resources,
    /// `None` if there is no limit, or it is not given.
    pub max_seconds: Option<i64>,
    pub max_nodes: Option<u64>,
    /// Whether it starts jobs.
    pub is_up: Option<bool>,
}

/// A waiting job's priority in one partition.
#[derive(Clone, Debug, PartialEq)]
pub struct PriorityRecord {
    pub job: JobId,
    pub line: u32,
    pub partition: Option<TextId>,
    pub priority: f64,
    pub factors: Vec<(Factor, f64)>,
}

/// A part of a priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Age,
    Association,
    FairShare,
    JobSize,
    Partition,
    Qos,
    Site,
}
