//! Nodes that Slurm reported as failed far more often than others.
//!
//! One crash ends every job on a node, so incidents are counted and not jobs. Were all nodes equal, a partition's
//! incidents would fall on its nodes in proportion to the time that each was busy.

use super::activity::Activity;
use super::blame::{self, Suspect, WIDEST_TESTED_JOB};
use super::runs::{Run, RunId, Runs};
use super::{BadNode, FALSE_ALARM_RATE_PER_TEST, Trouble};
use crate::slurm::time::{MINUTE, Time};
use crate::store::summary::Period;
use crate::store::summary::nodes::NodeId;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Jobs that end this soon after one another were ended by the same crash. It is twice the default SlurmdTimeout.
const INCIDENT_SECONDS: i64 = 10 * MINUTE;

#[derive(Default)]
struct PartitionTotals {
    incidents: u32,
    busy_seconds: i64,
}

pub fn find(runs: &Runs, activity: &Activity) -> Vec<BadNode> {
    let mut victims: Vec<Vec<RunId>> = vec![Vec::new(); runs.node_count];
    for (run, id) in runs.all.iter().zip(0..).filter(|(run, _)| run.is_node_failure()) {
        if run.node_count <= WIDEST_TESTED_JOB || run.names_failed_node() {
            let nodes = runs.nodes(run).filter(|node| run.may_have_failed_on(*node));
            nodes.for_each(|node| victims[node as usize].push(id));
        }
    }
    let incidents: Vec<u32> = victims.iter().map(|ids| count_incidents(runs, ids)).collect();
    let mut partitions: HashMap<_, PartitionTotals> = HashMap::default();
    for (own, incidents) in activity.nodes.iter().zip(&incidents) {
        let totals = partitions.entry(own.partition()).or_default();
        totals.incidents += incidents;
        totals.busy_seconds += own.busy_seconds;
    }
    let score = |node: NodeId, least_share: f64| {
        let own = &activity.nodes[node as usize];
        let totals = &partitions[&own.partition()];
        let share = own.busy_seconds.max(1) as f64 / totals.busy_seconds.max(1) as f64;
        // A node that fails as soon as it is given a job is hardly ever busy, and it still was one of the nodes.
        surprise(incidents[node as usize], totals.incidents, share.max(least_share).max(1.0 / runs.node_count as f64))
    };
    let bar = (runs.node_count as f64 / FALSE_ALARM_RATE_PER_TEST).ln();
    let nodes: Vec<_> = (0..runs.node_count as NodeId).filter(|node| score(*node, 0.0) >= bar).collect();
    if nodes.is_empty() {
        return Vec::new();
    }

    let mut seconds_by_set = vec![0.0; runs.sets.len()];
    for run in &runs.all {
        seconds_by_set[run.set as usize] += run.period.seconds() as f64 * f64::from(run.node_count);
    }
    let examine = |(node, ids): (&NodeId, Vec<RunId>)| {
        let failures = victims[*node as usize].clone();
        let on_node = || ids.iter().map(|id| runs.get(*id));
        // Jobs can bring a node down. If those that failed mostly ran here, this is where they would have done it.
        let sets: HashSet<_> = failures.iter().map(|id| runs.get(*id).set).collect();
        let here: i64 = on_node().filter(|run| sets.contains(&run.set)).map(|run| run.period.seconds()).sum();
        let anywhere: f64 = sets.iter().map(|set| seconds_by_set[*set as usize]).sum();
        let ends = failures.iter().map(|id| runs.get(*id).period.to);
        Some(Suspect {
            node: *node,
            score: score(*node, here as f64 / anywhere.max(1.0)),
            period: Period::between(ends.clone().min(), ends.max().map(|end| end.plus(1)))?,
            out_of: on_node().filter(|run| run.outcome().is_some()).count() as u32,
            failures,
        })
    };
    let suspects = nodes.iter().zip(runs.on_nodes(&nodes)).filter_map(examine).filter(|it| it.score >= bar);
    blame::confirm(runs, suspects.collect(), Run::is_node_failure, Trouble::NodeFailures)
}

fn count_incidents(runs: &Runs, victims: &[RunId]) -> u32 {
    let mut ends: Vec<Time> = victims.iter().map(|id| runs.get(*id).period.to).collect();
    ends.sort_unstable();
    ends.chunk_by(|earlier, later| later.since(*earlier) <= INCIDENT_SECONDS).count() as u32
}

/// At least `hits` of `total` fall where `share` of them should at most once in `e` to this power (Chernoff's bound).
fn surprise(hits: u32, total: u32, share: f64) -> f64 {
    let (hits, misses, total) = (f64::from(hits), f64::from(total - hits), f64::from(total));
    if hits <= total * share {
        return 0.0;
    }
    let term = |count: f64, expected: f64| if count > 0.0 { count * (count / expected).ln() } else { 0.0 };
    term(hits, total * share) + term(misses, total * (1.0 - share))
}
