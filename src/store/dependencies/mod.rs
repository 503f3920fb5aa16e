//! Which jobs depend on which, and which can never start as a result.
//!
//! Loading only notes the jobs that mention a dependency. The graph is built when it is first asked for.

mod build;
mod mentions;
mod outlook;
mod parents;

pub use mentions::Canceller;

use super::Store;
use super::job::Job;
use crate::read::errors::CauseKind;
use crate::slurm::dependency::Kind;
use crate::slurm::id::JobId;
use crate::slurm::time::Time;
use mentions::Mentions;
use rustc_hash::FxHashMap as HashMap;
use std::cell::{OnceCell, RefCell};

/// A place in `Store::jobs`.
pub type JobIndex = usize;
/// A place in `Graph::parents`.
pub type ParentIndex = usize;

#[derive(Default)]
pub struct Dependencies {
    mentions: Vec<Mentions>,
    graph: OnceCell<Graph>,
}

impl Dependencies {
    pub(super) fn forget(&mut self, is_changed: impl Fn(JobId) -> bool) {
        self.mentions.retain(|mentions| !is_changed(mentions.id));
        self.graph = OnceCell::new();
    }

    /// So that the order of opening changes nothing.
    pub(super) fn sort(&mut self) {
        self.mentions.sort_by_key(|mentions| mentions.id);
    }

    /// `owner` tells the job from others of its id.
    pub(super) fn gather(&mut self, job: Job, owner: u8) {
        if mentions::has_any(job) {
            self.mentions.push(Mentions::new(job, owner));
        }
    }
}

impl Store {
    pub fn dependencies(&self) -> &Graph {
        self.dependencies.graph.get_or_init(|| {
            let mut graph = build::graph(self, &self.dependencies.mentions);
            outlook::work_out(self, &mut graph);
            graph
        })
    }
}

/// Edges lead from a job to a `Parent`, and not to each of an array's tasks. So an array that waits for an array has
/// as many edges as it has tasks.
#[derive(Default)]
pub struct Graph {
    dependents: HashMap<JobIndex, Dependent>,
    pub parents: Vec<Parent>,
    /// The parents that each job is a member of.
    memberships: HashMap<JobIndex, Vec<ParentIndex>>,
    root_causes: RefCell<HashMap<JobIndex, Option<CauseKind>>>,
}

/// A job that has, or had, a dependency.
pub struct Dependent {
    pub edges: Vec<Edge>,
    /// Whether one edge is enough.
    pub is_any: bool,
    /// Whether Slurm is known to have stopped holding it for its dependency.
    is_released: bool,
    /// Whether Slurm's reason is `DependencyNeverSatisfied`.
    is_never_satisfied: bool,
    pub canceller: Canceller,
    pub outlook: Outlook,
}

pub struct Edge {
    pub kind: Kind,
    pub parent: ParentIndex,
    pub delay_minutes: u32,
    shown: Shown,
    /// Whether the job is still waiting for it.
    pub is_open: bool,
}

/// What the latest `Dependency=` says of a term.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    /// The files have no such field.
    Unknown,
    Unfulfilled,
    Failed,
    /// It was met, or taken away.
    Gone,
}

/// What a term names: a job, a task or an array.
pub struct Parent {
    pub id: JobId,
    /// Empty if it is not loaded.
    pub members: Vec<JobIndex>,
    /// The jobs with an edge to it.
    pub children: Vec<JobIndex>,
    /// The jobs that can never start because of how it ended, however far down the chain.
    pub victims: Victims,
}

#[derive(Default)]
pub struct Victims {
    /// Counting each task of a waiting range.
    pub count: u64,
    /// In order of id.
    pub jobs: Vec<JobIndex>,
    /// Those still in the queue.
    pub queued: Vec<JobIndex>,
    /// Whether they were to run only if it failed, and it completed.
    pub awaited_failure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outlook {
    /// Its dependency does not hold it back, as far as the files show.
    #[default]
    Free,
    Waiting,
    /// It waits for a job that can never start, and will be freed when that one is cancelled.
    Stalled {
        behind: JobIndex,
    },
    /// It can never start, or never could have.
    Blocked(Block),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// `None` if Slurm says that the dependency failed, and the files don't show which term did.
    pub root: Option<Root>,
    /// The next job up the chain, unless that is the root.
    pub via: Option<JobIndex>,
    /// When the root ended.
    since: Option<Time>,
}

/// The job at the top of a chain of blocked jobs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Root {
    pub parent: ParentIndex,
    /// `None` if it is not loaded, or the files don't show which task it was.
    pub job: Option<JobIndex>,
    /// The kind of the term that it broke.
    pub kind: Kind,
}

impl Graph {
    pub fn dependent(&self, job: JobIndex) -> Option<&Dependent> {
        self.dependents.get(&job)
    }

    pub fn edges(&self, job: JobIndex) -> &[Edge] {
        self.dependent(job).map_or(&[], |dependent| &dependent.edges)
    }

    pub fn outlook(&self, job: JobIndex) -> Outlook {
        self.dependent(job).map_or(Outlook::Free, |dependent| dependent.outlook)
    }

    pub fn block(&self, job: JobIndex) -> Option<Block> {
        if let Outlook::Blocked(block) = self.outlook(job) { Some(block) } else { None }
    }

    /// The parents that a job is a member of: itself and, for a task, its array.
    pub fn memberships(&self, job: JobIndex) -> &[ParentIndex] {
        self.memberships.get(&job).map_or(&[], Vec::as_slice)
    }

    /// The ids that a job depends on, each once. An array that is named whole has its bare number.
    pub fn depends_on(&self, job: JobIndex) -> Vec<JobId> {
        let mut ids: Vec<JobId> = self.edges(job).iter().map(|edge| self.parents[edge.parent].id).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    pub fn root_id(&self, store: &Store, root: Root) -> JobId {
        root.job.map_or(self.parents[root.parent].id, |job| store.jobs[job].id)
    }

    /// Why a root failed. `find` replays the root, so it is called once and not for each job that the root blocks.
    pub fn root_cause(&self, root: JobIndex, find: impl FnOnce() -> Option<CauseKind>) -> Option<CauseKind> {
        if let Some(known) = self.root_causes.borrow().get(&root) {
            return *known;
        }
        let cause = find();
        self.root_causes.borrow_mut().insert(root, cause);
        cause
    }

    /// The job at the root of the chain that keeps this one from ever starting.
    pub fn blocked_by(&self, store: &Store, job: JobIndex) -> Option<JobId> {
        Some(self.root_id(store, self.block(job)?.root?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_root_is_examined_once() {
        let graph = Graph::default();
        assert_eq!(graph.root_cause(1, || Some(CauseKind::Memory)), Some(CauseKind::Memory));
        assert_eq!(graph.root_cause(2, || None), None);
        assert_eq!(graph.root_cause(1, || panic!("examined again")), Some(CauseKind::Memory));
        assert_eq!(graph.root_cause(2, || panic!("examined again")), None);
    }
}
