//! What a job's dependency has come to, and which jobs its own end has blocked.

use super::{Fact, Findings, Weight};
use crate::analysis::detail::JobDetail;
use crate::read::errors::CauseKind;
use crate::slurm::dependency::Kind;
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::reason;
use crate::slurm::state::{Stage, State};
use crate::store::Store;
use crate::store::dependencies::{Block, Canceller, Graph, JobIndex, Outlook, Parent, Root};
use crate::store::history::History;

/// How many jobs of a chain or a list are named. The Related jobs tab has the rest.
pub const NAMED_JOBS: usize = 8;

pub enum Related<'a> {
    /// It can never start or, if it has been cancelled, never could have.
    Blocked {
        chain: Chain,
        canceller: Canceller,
    },
    /// It waits for a job that can never start. Cancelling that one frees it.
    Stalled {
        behind: JobIndex,
        chain: Chain,
    },
    Waiting {
        on: Vec<Awaited<'a>>,
        is_any: bool,
    },
    /// How it ended keeps other jobs from starting.
    Blocks(Victims),
}

/// What leads from a blocked job to the root.
pub struct Chain {
    pub root: Option<RootJob>,
    /// The blocked jobs in between, nearest first.
    pub between: Vec<JobIndex>,
    /// Whether there are more of those.
    pub is_cut: bool,
    /// The jobs whose records would show more.
    pub missing: Vec<JobId>,
}

pub struct RootJob {
    pub id: JobId,
    /// `None` if it is not loaded.
    pub index: Option<JobIndex>,
    /// The kind of the term that it broke.
    pub kind: Kind,
    pub cause: Option<CauseKind>,
    /// All that it has blocked.
    pub victims: Option<Victims>,
}

pub struct Awaited<'a> {
    pub kind: Kind,
    pub delay_minutes: u32,
    pub parent: &'a Parent,
}

pub struct Victims {
    pub count: u64,
    /// The first few.
    pub named: Vec<JobIndex>,
    /// The parents whose lists of victims these are.
    pub parents: Vec<usize>,
    pub awaited_failure: bool,
}

impl Victims {
    /// Those still in the queue, with a list for each parent.
    fn queues<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = &'a Vec<JobIndex>> {
        self.parents.iter().map(|parent| &store.dependencies().parents[*parent].victims.queued)
    }

    pub fn queued_count(&self, store: &Store) -> usize {
        self.queues(store).map(Vec::len).sum()
    }

    /// The first `most` of those still in the queue, in order.
    pub fn queued(&self, store: &Store, most: usize) -> Vec<JobIndex> {
        let mut queued: Vec<JobIndex> = self.queues(store).flatten().copied().take(most).collect();
        queued.sort_unstable();
        queued
    }
}

impl Related<'_> {
    pub(super) fn cause_kind(&self) -> Option<CauseKind> {
        if let Self::Blocked { .. } = self { Some(CauseKind::Dependency) } else { None }
    }
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let (store, graph) = (job.store, job.store.dependencies());
    if graph.parents.is_empty() {
        return;
    }
    let Some(index) = store.index_of(job.summary.id, job.summary.owner) else { return };
    if let Some((weight, fact)) = own_dependency(job, graph, index) {
        let records = job.latest.records;
        let source = if records.with(Field::Dependency).is_some() { Field::Dependency } else { Field::SubmitLine };
        findings.add(weight, Fact::Related(fact)).cite(records, &[source]);
    }
    if let Some(victims) = victims(store, graph, index) {
        let is_any_queued = victims.queued_count(store) > 0;
        let weight = if is_any_queued && !victims.awaited_failure { Weight::Warning } else { Weight::Note };
        findings.add(weight, Fact::Related(Related::Blocks(victims)));
    }
}

/// Whether a finding here already says why the job is in the queue, or why it never left it.
pub(super) fn explains_wait(job: &JobDetail, findings: &Findings) -> bool {
    findings.iter().any(|finding| match &finding.fact {
        Fact::Related(Related::Blocked { .. }) => true,
        Fact::Related(Related::Stalled { .. } | Related::Waiting { .. }) => !has_other_reason(job),
        _ => false,
    })
}

/// Whether Slurm gives a reason for waiting, such as a hold, other than the dependency.
fn has_other_reason(job: &JobDetail) -> bool {
    let Some(text) = job.latest.reason else { return false };
    let kind = reason::meaning(job.store.pool().raw(text)).map(|meaning| meaning.kind);
    !matches!(kind, Some(reason::Kind::Dependency | reason::Kind::DependencyNeverSatisfied))
}

fn own_dependency<'a>(job: &JobDetail<'a>, graph: &'a Graph, index: JobIndex) -> Option<(Weight, Related<'a>)> {
    let dependent = graph.dependent(index)?;
    match dependent.outlook {
        Outlook::Free => None,
        Outlook::Blocked(block) => {
            // Where a person cancelled it, or its deadline passed, that is how it ended.
            let is_cause =
                job.summary.is_waiting() || (job.is(State::Cancelled) && dependent.canceller != Canceller::Person);
            let fact =
                Related::Blocked { chain: chain(job.store, graph, index, block), canceller: dependent.canceller };
            Some((if is_cause { Weight::Cause } else { Weight::Warning }, fact))
        }
        Outlook::Stalled { behind } => {
            let chain = chain(job.store, graph, behind, graph.block(behind)?);
            Some((Weight::Warning, Related::Stalled { behind, chain }))
        }
        Outlook::Waiting => {
            let open = dependent.edges.iter().filter(|edge| edge.is_open);
            let on = open.map(|edge| Awaited {
                kind: edge.kind,
                delay_minutes: edge.delay_minutes,
                parent: &graph.parents[edge.parent],
            });
            let weight = if has_other_reason(job) { Weight::Note } else { Weight::Warning };
            Some((weight, Related::Waiting { on: on.collect(), is_any: dependent.is_any }))
        }
    }
}

fn chain(store: &Store, graph: &Graph, job: JobIndex, block: Block) -> Chain {
    let upwards = std::iter::successors(block.via, |job| graph.block(*job)?.via);
    let mut between: Vec<JobIndex> = upwards.take(NAMED_JOBS + 1).collect();
    let is_cut = between.len() > NAMED_JOBS;
    between.truncate(NAMED_JOBS);
    let missing = match block.root {
        Some(Root { job: Some(_), .. }) => Vec::new(),
        Some(root) => vec![graph.root_id(store, root)],
        None => graph.depends_on(between.last().copied().unwrap_or(job)),
    };
    let root = block.root.map(|root| RootJob {
        id: graph.root_id(store, root),
        index: root.job,
        kind: root.kind,
        cause: root.job.and_then(|job| graph.root_cause(job, || cause_of(store, job))),
        victims: root.job.and_then(|job| victims(store, graph, job)),
    });
    Chain { root, between, is_cut, missing }
}

fn cause_of(store: &Store, index: JobIndex) -> Option<CauseKind> {
    // A root is not blocked itself, except in a cycle, where asking it would lead back here.
    if store.dependencies().outlook(index) != Outlook::Free {
        return None;
    }
    let mut history = History::default();
    let root = JobDetail::new(store, store.replay(index, &mut history), index);
    Some(Findings::find(&root).cause()?.kind)
}

/// Each failed task of an array is enough to block what waits for the array, so each is told.
fn victims(store: &Store, graph: &Graph, index: JobIndex) -> Option<Victims> {
    let job = &store.jobs[index];
    let has_ended = job.state.is_some_and(|state| state.stage() == Stage::Ended);
    if !has_ended || graph.block(index).is_some() {
        return None;
    }
    let has_completed = job.state == Some(State::Completed);
    let mut all = Victims { count: 0, named: Vec::new(), parents: Vec::new(), awaited_failure: has_completed };
    for &parent in graph.memberships(index) {
        let victims = &graph.parents[parent].victims;
        if victims.count > 0 && victims.awaited_failure == has_completed {
            all.count += victims.count;
            all.named.extend(victims.jobs.iter().take(NAMED_JOBS));
            all.parents.push(parent);
        }
    }
    all.named.sort_unstable();
    all.named.truncate(NAMED_JOBS);
    if all.count > 0 { Some(all) } else { None }
}
