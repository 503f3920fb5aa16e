//! The partition's own part in a wait: nodes that are out of service, and a request that it can't meet.

use super::scope::is_well_after;
use super::{Resource, Scope};
use crate::slurm::amount::Per;
use crate::slurm::field::Field;
use crate::slurm::node_state::NodeState;
use crate::slurm::tres::{Resources, gres_gpus};
use crate::store::cluster::{Node, Outage};
use crate::store::record::Place;
use crate::store::resources::memory_request;
use crate::text::UserText;

pub struct Outages {
    /// In order of name.
    pub nodes: Vec<(UserText<'static>, Outage)>,
    /// How many nodes the partition has.
    pub node_count: Option<u64>,
    /// Set if the job needs more nodes than are left.
    pub nodes_needed: Option<u64>,
}

/// The nodes that the job could have used, had they been in service.
pub fn find_outages(scope: &Scope) -> Option<Outages> {
    let asked = scope.job.latest.resources;
    let is_of_use = |node: &Node| asked.gpus.unwrap_or(0) == 0 || node.capacity.gpus != Some(0);
    let mut nodes = Vec::new();
    for node in scope.nodes.iter().filter(|node| is_of_use(node)) {
        if let Some(outage) = node.outage.filter(|outage| is_during_wait(scope, node, outage)) {
            nodes.push((node.name.clone(), outage));
        }
    }
    if nodes.is_empty() {
        return None;
    }
    let node_count = scope.capacity.nodes;
    let left = node_count.map(|count| count.saturating_sub(nodes.len() as u64));
    let nodes_needed = asked.nodes.filter(|needed| scope.is_waiting && left.is_some_and(|left| left < *needed));
    Some(Outages { nodes, node_count, nodes_needed })
}

fn is_during_wait(scope: &Scope, node: &Node, outage: &Outage) -> bool {
    let (from, to) = (scope.period.map(|period| period.from), scope.period.map(|period| period.to));
    if scope.is_waiting {
        let began_later = scope.is_dated && is_well_after(outage.since.or(outage.seen_at), to);
        return node.state.is_none_or(NodeState::is_out_of_service)
            && !began_later
            && !is_well_after(from, outage.seen_at);
    }
    let began = outage.since.or(outage.seen_at);
    began.is_some() && began < to && outage.seen_at.is_none_or(|seen| Some(seen) >= from)
}

pub struct Misfit {
    pub kind: MisfitKind,
    /// The line that describes the partition.
    pub place: Option<Place>,
}

pub enum MisfitKind {
    TimeLimit {
        asked_seconds: i64,
        max_seconds: i64,
    },
    /// More than its largest node has.
    PerNode {
        resource: Resource,
        asked: u64,
        most: u64,
    },
    /// More than it has, or than it gives one job.
    Total {
        resource: Resource,
        asked: u64,
        most: u64,
    },
    PartitionDown,
}

/// What keeps a waiting job out of its partition for good. A QOS can lift a partition's limits, so those count only if
/// Slurm calls the request bad.
pub fn find_misfit(scope: &Scope, is_bad_request: bool) -> Option<Misfit> {
    let partition = scope.job.store.cluster().partition(scope.partition).filter(|_| scope.is_waiting)?;
    let attempt = &scope.job.latest;
    let misfit = |kind| Some(Misfit { kind, place: partition.place });
    if partition.is_up == Some(false) {
        return misfit(MisfitKind::PartitionDown);
    }
    if is_bad_request {
        if let Some((asked_seconds, max_seconds)) = exceeding(attempt.limit_seconds, partition.max_seconds) {
            return misfit(MisfitKind::TimeLimit { asked_seconds, max_seconds });
        }
        if let Some((asked, most)) = exceeding(attempt.resources.nodes, partition.max_nodes) {
            return misfit(MisfitKind::Total { resource: Resource::Nodes, asked, most });
        }
    }
    let per_node = request_per_node(scope);
    for resource in [Resource::Gpus, Resource::Cores, Resource::Memory, Resource::Nodes] {
        let sizes: Option<Vec<u64>> = scope.nodes.iter().map(|node| resource.among(node.capacity)).collect();
        let largest = sizes.filter(|_| partition.has_all_nodes).and_then(|sizes| sizes.into_iter().max());
        if let Some((asked, most)) = exceeding(resource.among(per_node), largest) {
            return misfit(MisfitKind::PerNode { resource, asked, most });
        }
        if let Some((asked, most)) = exceeding(resource.among(attempt.resources), resource.among(partition.capacity)) {
            return misfit(MisfitKind::Total { resource, asked, most });
        }
    }
    None
}

/// Both figures, if the first is the larger.
fn exceeding<T: PartialOrd>(asked: Option<T>, most: Option<T>) -> Option<(T, T)> {
    asked.zip(most).filter(|(asked, most)| asked > most)
}

/// Only what was asked for each node. A total can't be divided, since Slurm may spread it over more nodes.
fn request_per_node(scope: &Scope) -> Resources {
    let records = scope.job.latest.records;
    Resources {
        cpus: records.latest(|record| record.count(Field::MinCpusNode)),
        gpus: records.latest(|record| gres_gpus(record.text(Field::TresPerNode)?)),
        memory_bytes: memory_request(records).filter(|(_, per)| *per == Per::Node).map(|(bytes, _)| bytes),
        ..Resources::default()
    }
}
