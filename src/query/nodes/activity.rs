//! When each node had a job, and for which partition.

use super::runs::{RunId, Runs};
use crate::slurm::time::{HOUR, Time};
use crate::store::summary::Period;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// The sum of all runs' node counts that can be followed in about a second.
const MAX_NODE_RUNS: u64 = 100_000_000;
/// A shorter pause between two jobs is not kept as a gap.
pub const SHORTEST_GAP_SECONDS: i64 = HOUR;

#[derive(Clone, Default)]
pub struct NodeActivity {
    /// From the start of its first job to the end of its last.
    pub span: Option<Period>,
    /// Inside `span`, earliest first.
    pub gaps: Vec<Period>,
    pub busy_seconds: i64,
    seconds_by_partition: Vec<(Option<TextId>, i64)>,
}

impl NodeActivity {
    /// Runs come in order of start.
    fn add(&mut self, run: Period, partition: Option<TextId>) {
        let span = self.span.get_or_insert(Period { from: run.from, to: run.from });
        if run.from.since(span.to) >= SHORTEST_GAP_SECONDS {
            self.gaps.push(Period { from: span.to, to: run.from });
        }
        self.busy_seconds += run.to.since(run.from.max(span.to)).max(0);
        span.to = span.to.max(run.to);
        match self.seconds_by_partition.iter_mut().find(|(known, _)| *known == partition) {
            Some((_, seconds)) => *seconds += run.seconds(),
            None => self.seconds_by_partition.push((partition, run.seconds())),
        }
    }

    /// The one that it worked for longest.
    pub fn partition(&self) -> Option<TextId> {
        self.seconds_by_partition.iter().max_by_key(|(_, seconds)| *seconds)?.0
    }
}

pub struct Activity {
    /// By node id.
    pub nodes: Vec<NodeActivity>,
    /// For each partition, when jobs for a single node started after a long wait. Earliest first.
    queued_starts: HashMap<Option<TextId>, Vec<Time>>,
}

impl Activity {
    /// `None` if that would take too long.
    pub fn gather(runs: &Runs, by_start: &[RunId]) -> Option<Self> {
        if runs.all.iter().map(|run| u64::from(run.node_count)).sum::<u64>() > MAX_NODE_RUNS {
            return None;
        }
        let mut nodes = vec![NodeActivity::default(); runs.node_count];
        let mut queued_starts: HashMap<_, Vec<_>> = HashMap::default();
        for run in by_start.iter().map(|id| runs.get(*id)) {
            let partition = runs.like(run).partition;
            runs.nodes(run).for_each(|node| nodes[node as usize].add(run.period, partition));
            if run.has_queued && run.node_count == 1 {
                queued_starts.entry(partition).or_default().push(run.period.from);
            }
        }
        Some(Self { nodes, queued_starts })
    }

    pub fn count_queued(&self, partition: Option<TextId>, period: Period) -> usize {
        let Some(starts) = self.queued_starts.get(&partition) else { return 0 };
        starts.partition_point(|start| *start < period.to) - starts.partition_point(|start| *start < period.from)
    }
}
