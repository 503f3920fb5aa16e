//! Where and when a job waited, and the other jobs that were there then.

use crate::analysis::detail::JobDetail;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{DAY, MINUTE, Time};
use crate::slurm::tres::Resources;
use crate::store::cluster::Node;
use crate::store::summary::{Label, Period, SegmentRow, Summary};
use crate::text::TextId;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Files that were saved this close together show the same moment.
pub(super) const SAME_MOMENT: i64 = 10 * MINUTE;
/// Nodes move between partitions, so only the jobs within this time of a wait show which it had.
const NODES_STAY: i64 = 7 * DAY;

pub struct Scope<'a> {
    pub(super) job: &'a JobDetail<'a>,
    /// As the job names it. For a waiting job it may be a list.
    pub partition: TextId,
    /// From when it became eligible until it started or was last seen. A waiting job may have no times.
    pub period: Option<Period>,
    pub is_waiting: bool,
    /// Whether the files say when it was seen waiting. If not, the running jobs are taken to be of the same moment.
    pub(super) is_dated: bool,
    pub(super) capacity: Resources,
    /// The partition's nodes, as far as they are described.
    pub(super) nodes: Vec<&'a Node>,
    /// The other jobs that waited or ran in the partition, or ran on its nodes, in that time.
    pub(super) neighbours: Vec<Neighbour<'a>>,
    /// Whether some job had ended before the wait began. If none had, the files may lack those that ended during it.
    pub(super) reaches_back: bool,
}

pub(super) struct Neighbour<'a> {
    /// Its place in `Store::jobs`.
    pub index: usize,
    pub job: &'a Summary,
    pub row: &'a SegmentRow,
    pub is_in_partition: bool,
    /// The share of its nodes that are the partition's.
    pub share: f64,
}

impl<'a> Scope<'a> {
    /// `None` without a partition, or for a past wait without its times.
    pub fn new(job: &'a JobDetail<'a>) -> Option<Self> {
        let (attempt, row) = (&job.latest, &job.summary.latest);
        let is_waiting = attempt.stage == Stage::Waiting;
        let until = if attempt.never_started { row.last_seen() } else { attempt.start };
        let period = Period::between(attempt.eligible().or(attempt.submit), until);
        if period.is_none() && !is_waiting {
            return None;
        }
        let mut scope = Self {
            job,
            partition: row.partition?,
            period,
            is_waiting,
            is_dated: attempt.records.latest(|record| record.captured()).is_some(),
            capacity: Resources::default(),
            nodes: Vec::new(),
            neighbours: Vec::new(),
            reaches_back: false,
        };
        scope.survey();
        Some(scope)
    }

    /// Whether `name`, or one of the list that it is, is among the job's partitions.
    pub(super) fn includes(&self, name: TextId) -> bool {
        let pool = self.job.store.pool();
        pool.raw(name).split(',').any(|name| pool.raw(self.partition).split(',').any(|own| own == name))
    }

    pub fn never_started(&self) -> bool {
        self.job.latest.never_started
    }

    pub(super) fn user(&self) -> Option<TextId> {
        self.job.summary.label(Label::User)
    }

    /// Whether the files show anyone else there. If not, they say nothing about the cluster.
    pub fn has_other_users(&self) -> bool {
        let is_other = |user: TextId| self.user().is_some_and(|own| own != user);
        self.neighbours.iter().any(|other| other.job.label(Label::User).is_some_and(is_other))
    }

    /// Whether another job's row was running at the end of the wait: now, or just before this job started.
    pub(super) fn runs_at_end(&self, row: &SegmentRow) -> bool {
        let end = self.period.map(|period| period.to);
        if self.is_waiting && row.stage == Stage::Live && row.end().is_none() {
            let starts_later = self.is_dated && is_well_after(row.start.time(), end);
            return row.state != Some(State::Suspended) && !starts_later && !is_well_after(end, row.last_seen());
        }
        let (Some(ran), Some(end)) = (row.ran(), end) else { return false };
        ran.from < end && (end < ran.to || (end == ran.to && !self.is_waiting))
    }

    /// Whether another job's row is waiting now.
    pub(super) fn waits_at_end(&self, row: &SegmentRow) -> bool {
        let end = self.period.map(|period| period.to).filter(|_| self.is_dated);
        self.is_waiting && row.stage == Stage::Waiting && !is_well_after(row.submit.time(), end)
    }

    pub(super) fn text_of(&self, field: Field) -> Option<TextId> {
        self.job.latest.records.latest(|record| record.text_id(field))
    }

    /// One pass over every row.
    fn survey(&mut self) {
        let store = self.job.store;
        let nearby =
            self.period.map(|period| Period { from: period.from.plus(-NODES_STAY), to: period.to.plus(NODES_STAY) });
        let mut is_own: HashMap<TextId, bool> = HashMap::default();
        let mut node_lists = HashSet::default();
        let mut neighbours = Vec::new();
        for (index, job) in store.jobs.iter().enumerate() {
            for row in job.rows() {
                let ran = row.ran();
                if ran.zip(nearby).is_some_and(|(ran, nearby)| ran.to < nearby.from) {
                    self.reaches_back = true;
                    continue;
                }
                if row.submit.time().zip(nearby).is_some_and(|(submit, nearby)| submit > nearby.to)
                    && row.end().is_some()
                {
                    continue;
                }
                let Some(name) = row.partition else { continue };
                let is_in_partition = *is_own.entry(name).or_insert_with(|| self.includes(name));
                if is_in_partition && !row.never_started {
                    node_lists.insert(row.node_list);
                }
                self.reaches_back |= row.end().zip(self.period).is_some_and(|(end, period)| end <= period.from);
                let is_there = self.period.is_some_and(|period| row.is_active_in(period))
                    || self.runs_at_end(row)
                    || self.waits_at_end(row);
                if is_there && !std::ptr::eq(job, self.job.summary) {
                    neighbours.push(Neighbour { index, job, row, is_in_partition, share: 1.0 });
                }
            }
        }
        let is_member = self.find_nodes(node_lists);
        let table = store.nodes();
        for other in neighbours.iter_mut().filter(|other| !other.is_in_partition) {
            let ids = || table.ids(other.row.node_list);
            other.share = ids().filter(|node| is_member[*node as usize]).count() as f64 / ids().count().max(1) as f64;
        }
        neighbours.retain(|other| other.share > 0.0);
        self.neighbours = neighbours;
    }

    /// Sets `nodes` and `capacity`, and says for each node of `Store::nodes` whether it is the partition's. Where no
    /// file lists those, they are the nodes that its jobs ran on.
    fn find_nodes(&mut self, node_lists: HashSet<Option<TextId>>) -> Vec<bool> {
        let store = self.job.store;
        let (cluster, table) = (store.cluster(), store.nodes());
        let mut is_member = vec![false; table.count() as usize];
        for range in node_lists.into_iter().flat_map(|list| table.ranges(list)) {
            is_member[range.start as usize..range.end as usize].fill(true);
        }
        let names: Vec<_> = cluster.partitions().map(|(name, _)| name).filter(|name| self.includes(*name)).collect();
        if names.len() == store.pool().raw(self.partition).split(',').count() {
            self.capacity = cluster.joint_capacity(&names);
        }
        self.nodes = names.iter().flat_map(|name| cluster.nodes_in(*name)).collect();
        if !cluster.nodes().is_empty() {
            for (id, is_member) in (0..).zip(&mut is_member) {
                let Some(node) = cluster.node(&table.name(id)) else { continue };
                *is_member |= node.partitions.iter().any(|name| names.contains(name));
                if *is_member && node.partitions.is_empty() {
                    self.nodes.push(node);
                }
            }
        }
        self.nodes.sort_by_key(|node| &node.name);
        self.nodes.dedup_by_key(|node| &node.name);
        is_member
    }
}

/// False if either is unknown.
pub(super) fn is_well_after(later: Option<Time>, earlier: Option<Time>) -> bool {
    later.zip(earlier).is_some_and(|(later, earlier)| later.since(earlier) > SAME_MOMENT)
}
