//! The cluster as `sinfo` and `scontrol` show it: nodes, partitions and what they can hold. Where files differ, the
//! latest wins. A figure that no file gives is `None`.

use super::place::Place;
use super::source::Source;
use super::summary::Summaries;
use crate::read::cluster::{NodeRecord, PartitionRecord};
use crate::slurm::hosts::{self, MAX_HOSTS};
use crate::slurm::node_state::NodeState;
use crate::slurm::pool::Pool;
use crate::slurm::time::Time;
use crate::slurm::tres::Resources;
use crate::text::{TextId, UserText};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many names are spelled out in all. A short list such as `n[1-100000]` can be repeated without end.
const MAX_EXPANDED: u64 = 5 * MAX_HOSTS;

#[derive(Default)]
pub struct Cluster {
    nodes: Vec<Node>,
    node_places: HashMap<String, usize>,
    partitions: HashMap<TextId, Partition>,
}

#[derive(Default)]
pub struct Node {
    pub name: UserText<'static>,
    /// Its cores, GPUs and memory.
    pub capacity: Resources,
    pub partitions: Vec<TextId>,
    pub state: Option<NodeState>,
    /// The latest time that it was seen drained or down.
    pub outage: Option<Outage>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outage {
    /// Unknown from `sinfo -R` alone.
    pub state: Option<NodeState>,
    pub reason: Option<TextId>,
    pub set_by: Option<TextId>,
    pub since: Option<Time>,
    /// When the file that shows it was printed.
    pub seen_at: Option<Time>,
    pub place: Place,
}

#[derive(Default)]
pub struct Partition {
    /// Of all its nodes, drained or not.
    pub capacity: Resources,
    pub max_seconds: Option<i64>,
    pub max_nodes: Option<u64>,
    pub is_up: Option<bool>,
    /// Whether `Cluster::nodes_in` gives all its nodes.
    pub has_all_nodes: bool,
    /// A line that describes it.
    pub place: Option<Place>,
    /// Places in `Cluster::nodes`.
    members: BTreeSet<usize>,
}

impl Cluster {
    pub(super) fn new(sources: &[Source], jobs: &Summaries, pool: &Pool) -> Self {
        let mut builder = Builder { cluster: Self::default(), pool, room: MAX_EXPANDED };
        let mut partitions = placed(sources, |source| &source.cluster().partitions, |record| record.line);
        partitions.sort_by_key(|(record, _)| Reverse(record.printed_at));
        for (record, place) in partitions {
            builder.add_partition(record, place);
        }
        let mut nodes = placed(sources, |source| &source.cluster().nodes, |record| record.line);
        nodes.sort_by_key(|(record, _)| Reverse(record.printed_at));
        for (record, place) in nodes {
            builder.add_nodes(record, place);
        }
        let is_whole = builder.room > 0;
        let mut cluster = builder.cluster;
        if is_whole {
            cluster.accept_full_lists(sources, jobs, pool);
        }
        cluster.sum_capacities();
        cluster
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn node(&self, name: &UserText) -> Option<&Node> {
        Some(&self.nodes[*self.node_places.get(name.as_written())?])
    }

    /// In no order.
    pub fn partitions(&self) -> impl Iterator<Item = (TextId, &Partition)> {
        self.partitions.iter().map(|(name, partition)| (*name, partition))
    }

    pub fn partition(&self, name: TextId) -> Option<&Partition> {
        self.partitions.get(&name)
    }

    /// Those that are known to be in it.
    pub fn nodes_in(&self, partition: TextId) -> impl Iterator<Item = &Node> + Clone {
        self.partition(partition).into_iter().flat_map(|partition| &partition.members).map(|node| &self.nodes[*node])
    }

    pub fn node_capacity(&self, name: &UserText) -> Resources {
        self.node(name).map(|node| node.capacity).unwrap_or_default()
    }

    pub fn partition_capacity(&self, name: TextId) -> Resources {
        self.partition(name).map(|partition| partition.capacity).unwrap_or_default()
    }

    /// Of these partitions together. A node that is in several counts once.
    pub fn joint_capacity(&self, names: &[TextId]) -> Resources {
        if let [only] = names {
            return self.partition_capacity(*only);
        }
        let mut members = BTreeSet::new();
        for name in names {
            match self.partition(*name) {
                Some(partition) if partition.has_all_nodes => members.extend(&partition.members),
                _ => return Resources::default(),
            }
        }
        total(&self.nodes, &members)
    }

    /// Only `scontrol show partition` says which nodes a partition has. A list of nodes is taken to have them all
    /// unless it is of one node alone, rows were left out, or a job of the partition ran on some other node.
    fn accept_full_lists(&mut self, sources: &[Source], jobs: &Summaries, pool: &Pool) {
        let mut listed: HashSet<TextId> = HashSet::default();
        for items in sources.iter().map(Source::cluster).filter(|items| items.has_table || items.nodes.len() > 1) {
            let is_full = |record: &&NodeRecord| record.is_of_full_list && record.hosts.is_some();
            let (full, partial): (Vec<_>, Vec<_>) = items.nodes.iter().partition(is_full);
            let with_gaps: HashSet<_> = partial.iter().flat_map(|record| &record.partitions).collect();
            listed.extend(full.iter().flat_map(|record| &record.partitions).filter(|name| !with_gaps.contains(name)));
        }
        if listed.is_empty() {
            return;
        }
        let table = jobs.nodes(pool);
        let places: Vec<_> =
            (0..table.count()).map(|node| self.node_places.get(table.name(node).as_written())).collect();
        let mut checked = HashSet::default();
        for row in jobs.iter().flat_map(|job| job.rows()).filter(|row| !row.never_started) {
            if let Some(name) = row.partition
                && listed.contains(&name)
                && checked.insert((name, row.node_list))
                && let Some(partition) = self.partitions.get(&name)
                && table
                    .ids(row.node_list)
                    .any(|node| places[node as usize].is_none_or(|it| !partition.members.contains(it)))
            {
                listed.remove(&name);
            }
        }
        for (name, partition) in &mut self.partitions {
            partition.has_all_nodes |= listed.contains(name);
        }
    }

    fn sum_capacities(&mut self) {
        for (name, partition) in &mut self.partitions {
            if partition.has_all_nodes {
                partition.capacity = filled(partition.capacity, total(&self.nodes, &partition.members));
            }
            for member in &partition.members {
                self.nodes[*member].partitions.push(*name);
            }
        }
        self.nodes.iter_mut().for_each(|node| node.partitions.sort_by_key(|name| name.index()));
    }
}

/// Records of one kind from every source, with their places. Those that come later in a file come first.
fn placed<T>(sources: &[Source], records: fn(&Source) -> &Vec<T>, line: fn(&T) -> u32) -> Vec<(&T, Place)> {
    let mut all = Vec::new();
    for source in sources {
        all.extend(
            records(source).iter().rev().map(|record| (record, Place { source: source.id, line: line(record) })),
        );
    }
    all
}

fn total(nodes: &[Node], members: &BTreeSet<usize>) -> Resources {
    let sum = |figure: fn(&Resources) -> Option<u64>| {
        members.iter().try_fold(0_u64, |sum, node| sum.checked_add(figure(&nodes[*node].capacity)?))
    };
    if members.is_empty() {
        return Resources::default();
    }
    Resources {
        nodes: Some(members.len() as u64),
        cpus: sum(|node| node.cpus),
        gpus: sum(|node| node.gpus),
        memory_bytes: sum(|node| node.memory_bytes),
        billing: None,
    }
}

fn filled(known: Resources, other: Resources) -> Resources {
    Resources {
        nodes: known.nodes.or(other.nodes),
        cpus: known.cpus.or(other.cpus),
        gpus: known.gpus.or(other.gpus),
        memory_bytes: known.memory_bytes.or(other.memory_bytes),
        billing: known.billing.or(other.billing),
    }
}

/// Takes records with the latest first, so that each only fills in what is still unknown.
struct Builder<'a> {
    cluster: Cluster,
    pool: &'a Pool,
    /// How many more names may be spelled out.
    room: u64,
}

impl Builder<'_> {
    /// The places of a list's nodes, which are added if they are new.
    fn expand(&mut self, list: TextId) -> Option<Vec<usize>> {
        if self.room == 0 {
            return None;
        }
        let Cluster { nodes, node_places, .. } = &mut self.cluster;
        let Some(ranges) = hosts::ranges(self.pool.raw(list), MAX_HOSTS) else {
            self.room = self.room.saturating_sub(MAX_HOSTS);
            return None;
        };
        let mut places = Vec::new();
        for range in ranges {
            for number in range.first..=range.last {
                places.push(*node_places.entry(range.series.name(number)).or_insert_with_key(|name| {
                    nodes.push(Node { name: name.clone().into(), ..Node::default() });
                    nodes.len() - 1
                }));
            }
        }
        self.room = self.room.saturating_sub(places.len() as u64);
        Some(places)
    }

    fn add_partition(&mut self, record: &PartitionRecord, place: Place) {
        let is_listed = self.cluster.partition(record.name).is_some_and(|partition| partition.has_all_nodes);
        let members = record.hosts.filter(|_| !is_listed).and_then(|list| self.expand(list));
        let partition = self.cluster.partitions.entry(record.name).or_default();
        partition.capacity = filled(partition.capacity, record.total);
        partition.max_seconds = partition.max_seconds.or(record.max_seconds);
        partition.max_nodes = partition.max_nodes.or(record.max_nodes);
        partition.is_up = partition.is_up.or(record.is_up);
        partition.place.get_or_insert(place);
        if let Some(members) = members {
            partition.members.extend(members);
            partition.has_all_nodes = true;
        }
    }

    fn add_nodes(&mut self, record: &NodeRecord, place: Place) {
        let Some(members) = record.hosts.and_then(|list| self.expand(list)) else { return };
        for name in &record.partitions {
            let partition = self.cluster.partitions.entry(*name).or_default();
            partition.place.get_or_insert(place);
            if !partition.has_all_nodes {
                partition.members.extend(&members);
            }
        }
        let NodeRecord { cpus, gpus, memory_bytes, .. } = *record;
        let capacity = Resources { nodes: Some(1), cpus, gpus, memory_bytes, billing: None };
        let outage = outage(record, place);
        for member in members {
            let node = &mut self.cluster.nodes[member];
            node.capacity = filled(node.capacity, capacity);
            node.state = node.state.or(record.state);
            node.outage = match (node.outage, outage) {
                (Some(later), Some(earlier)) => Some(joined(later, earlier, self.pool)),
                (later, earlier) => later.or(earlier),
            };
        }
    }
}

fn outage(record: &NodeRecord, place: Place) -> Option<Outage> {
    if !record.state.map_or(record.reason.is_some(), NodeState::is_out_of_service) {
        return None;
    }
    let NodeRecord { state, reason, reason_set_by: set_by, reason_set_at: since, printed_at: seen_at, .. } = *record;
    Some(Outage { state, reason, set_by, since, seen_at, place })
}

/// Two sightings of one outage fill each other's gaps. `sinfo` cuts a reason at 20 characters, so the longer is kept.
fn joined(later: Outage, earlier: Outage, pool: &Pool) -> Outage {
    let text = |outage: Outage| outage.reason.map_or("", |reason| pool.raw(reason));
    let (fuller, other) = if text(earlier).len() > text(later).len() { (earlier, later) } else { (later, earlier) };
    let is_same_start = later.since.zip(earlier.since).is_none_or(|(later, earlier)| later == earlier);
    if !is_same_start {
        return if earlier.since > later.since { earlier } else { later };
    }
    if !text(fuller).starts_with(text(other)) {
        return later;
    }
    Outage {
        state: later.state.or(earlier.state),
        set_by: later.set_by.or(earlier.set_by),
        since: later.since.or(earlier.since),
        seen_at: later.seen_at.or(earlier.seen_at),
        ..fuller
    }
}
