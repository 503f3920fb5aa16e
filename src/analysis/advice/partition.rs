//! Keeps a larger request within what the job's partition can give, where the files describe it.

use super::sizing::Decision;
use super::types::{NextRequest, Obstacle, Why};
use crate::slurm::amount::Per;
use crate::store::Store;
use crate::store::summary::{Measure, Summary};

/// For a group, `job` is the one with the longest limit.
pub fn limit_time(store: &Store, job: &Summary, next: &mut NextRequest) {
    let Some(partition) = job.latest.partition.and_then(|name| store.cluster().partition(name)) else { return };
    // A job that was already allowed more has a QOS that lifts the partition's limit.
    let most = partition.max_seconds.filter(|most| job.get(Measure::LimitSeconds) <= Some(*most));
    if let Some(seconds) = most.and_then(|most| u64::try_from(most).ok())
        && next.time_seconds > Some(seconds)
    {
        let used = job.get(Measure::LimitSeconds).max(job.get(Measure::RunSeconds));
        let decision = if used < most && matches!(next.why.time, Some(Why::RanOut(_))) {
            Decision::change(seconds, Why::PartitionMaximum)
        } else {
            Decision::withhold(job.id, Obstacle::PartitionTime { seconds })
        };
        // Fewer CPUs were safe only with the longer limit.
        if next.why.time == Some(Why::FollowsCut) {
            next.cpus_per_task = None;
            next.why.cpus = Some(decision.why);
        }
        (next.time_seconds, next.why.time) = (decision.amount, Some(decision.why));
    }
}

/// A site may keep some of a node's memory back, so the node's own figure is not offered as a line.
pub fn limit_memory(store: &Store, job: &Summary, next: &mut NextRequest) {
    let Some(name) = job.latest.partition else { return };
    let Some(partition) = store.cluster().partition(name) else { return };
    let sizes: Option<Vec<u64>> = store.cluster().nodes_in(name).map(|node| node.capacity.memory_bytes).collect();
    let largest = sizes.filter(|_| partition.has_all_nodes).and_then(|sizes| sizes.into_iter().max());
    let is_more = matches!(next.why.memory, Some(Why::RanOut(_) | Why::AboveLimit(_)));
    if let Some(bytes) = largest.filter(|_| is_more && next.memory_per == Some(Per::Node))
        && next.memory_bytes > Some(bytes)
    {
        (next.memory_bytes, next.memory_per) = (None, None);
        next.why.memory = Some(Decision::withhold(job.id, Obstacle::LargestNode { bytes }).why);
    }
}
