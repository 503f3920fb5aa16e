//! Every stretch of time that a job had nodes, in one compact list that is quick to scan.

use super::NameStems;
use crate::slurm::state::State;
use crate::slurm::time::HOUR;
use crate::store::Store;
use crate::store::summary::nodes::NodeId;
use crate::store::summary::packed::{Share, Small};
use crate::store::summary::{Label, Period, SegmentRow};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use std::ops::Range;

/// A place in `Runs::all`.
pub type RunId = u32;

/// One attempt at a job, or the part of it between two resizes.
pub struct Run {
    pub period: Period,
    /// Its place in `Store::jobs`.
    pub job: u32,
    /// How its attempt ended.
    pub state: Option<State>,
    /// False if a resize ended it, and its attempt went on.
    pub is_last: bool,
    /// What it had on each node. Accounting gives only the sum, which is taken as spread evenly.
    pub cores: Share,
    pub gpus: Share,
    pub(super) node_count: u32,
    /// Its place in `Runs::sets`.
    pub(super) set: u32,
    /// Whether it waited over an hour after it became eligible.
    pub(super) has_queued: bool,
    failed_node: Small,
    ranges: Range<u32>,
}

impl Run {
    /// `None` for a run that was cancelled, resized or is still going, since that says nothing of its nodes.
    pub fn outcome(&self) -> Option<State> {
        self.state.filter(|state| self.is_last && (state.is_failure() || *state == State::Completed))
    }

    pub fn has_failed(&self) -> bool {
        self.outcome().is_some_and(State::is_failure)
    }

    pub fn is_node_failure(&self) -> bool {
        matches!(self.outcome(), Some(State::NodeFail | State::BootFail))
    }

    /// Whether its failure could be `node`'s doing. It can't if Slurm names another in FailedNode.
    pub fn may_have_failed_on(&self, node: NodeId) -> bool {
        self.has_failed() && self.failed_node.get().is_none_or(|named| named == i64::from(node))
    }

    pub(super) fn names_failed_node(&self) -> bool {
        self.failed_node.get().is_some()
    }
}

/// What like jobs have in common. Only they are compared, so that a user's bug is not blamed on where it ran.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LikeJobs {
    pub user: Option<TextId>,
    pub partition: Option<TextId>,
    name_stem: Option<u32>,
    gpu_type: Option<TextId>,
    /// A wide job meets more nodes than a narrow one, and fails more often. Widths within a factor of two are alike.
    width_class: u32,
}

pub struct Runs {
    /// In order of job id, which is the order of submission.
    pub all: Vec<Run>,
    pub(super) sets: Vec<LikeJobs>,
    pub(super) node_count: usize,
    ranges: Vec<Range<NodeId>>,
}

impl Runs {
    pub fn new(store: &Store) -> Self {
        let table = store.nodes();
        let (mut all, mut ranges, mut sets) = (Vec::with_capacity(store.jobs.len()), Vec::new(), Vec::new());
        let (mut stems, mut set_numbers) = (NameStems::default(), HashMap::default());
        for (job, index) in store.jobs.iter().zip(0..) {
            let mut rows = job.rows().peekable();
            while let Some(row) = rows.next() {
                let own_ranges = table.ranges(row.node_list);
                let node_count: u32 = own_ranges.iter().map(|range| range.end - range.start).sum();
                let Some(period) = row.ran().filter(|_| node_count > 0 && !row.never_started) else { continue };
                let like = LikeJobs {
                    user: job.label(Label::User),
                    partition: row.partition,
                    name_stem: job.label(Label::Title).map(|name| stems.number(name, store.pool())),
                    gpu_type: job.label(Label::GpuType),
                    width_class: node_count.ilog2(),
                };
                let set = *set_numbers.entry(like).or_insert_with(|| {
                    sets.push(like);
                    sets.len() as u32 - 1
                });
                let per_node = |sum: Small| Share::new(sum.get().map(|sum| sum as f64 / f64::from(node_count)));
                let first_range = ranges.len() as u32;
                ranges.extend_from_slice(own_ranges);
                all.push(Run {
                    period,
                    job: index,
                    state: row.state,
                    is_last: rows.peek().is_none_or(|next| !next.follows_resize),
                    cores: per_node(row.cpus),
                    gpus: per_node(row.gpus),
                    node_count,
                    set,
                    has_queued: has_queued(row),
                    failed_node: Small::new(table.ids(row.failed_node).next()),
                    ranges: first_range..ranges.len() as u32,
                });
            }
        }
        Self { all, sets, node_count: table.count() as usize, ranges }
    }

    pub fn get(&self, id: RunId) -> &Run {
        &self.all[id as usize]
    }

    pub(super) fn like(&self, run: &Run) -> LikeJobs {
        self.sets[run.set as usize]
    }

    pub(super) fn ranges(&self, run: &Run) -> &[Range<NodeId>] {
        &self.ranges[run.ranges.start as usize..run.ranges.end as usize]
    }

    pub(super) fn nodes(&self, run: &Run) -> impl Iterator<Item = NodeId> {
        self.ranges(run).iter().flat_map(Range::clone)
    }

    pub(super) fn by_start(&self) -> Vec<RunId> {
        let mut starts: Vec<_> = self.all.iter().zip(0..).map(|(run, id)| (run.period.from, id)).collect();
        // Jobs start nearly in order of id, which the stable sort makes use of.
        starts.sort_by_key(|(start, _)| *start);
        starts.into_iter().map(|(_, id)| id).collect()
    }

    /// The runs on each of `nodes`, in order of id. It takes one pass, and no job's nodes are gone through one by one.
    pub fn on_nodes(&self, nodes: &[NodeId]) -> Vec<Vec<RunId>> {
        let mut found = vec![Vec::new(); nodes.len()];
        if nodes.is_empty() {
            return found;
        }
        let mut places: Vec<usize> = (0..nodes.len()).collect();
        places.sort_by_key(|place| nodes[*place]);
        let wanted_before: Vec<usize> =
            (0..=self.node_count as NodeId).map(|node| places.partition_point(|place| nodes[*place] < node)).collect();
        for (run, id) in self.all.iter().zip(0..) {
            for range in self.ranges(run) {
                for place in &places[wanted_before[range.start as usize]..wanted_before[range.end as usize]] {
                    found[*place].push(id);
                }
            }
        }
        found
    }
}

fn has_queued(row: &SegmentRow) -> bool {
    let eligible = row.eligible.time().or(row.submit.time());
    !row.follows_resize && Period::between(eligible, row.start.time()).is_some_and(|wait| wait.seconds() > HOUR)
}
