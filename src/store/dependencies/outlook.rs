//! Works out what each dependency has come to, by the rules of slurmctld's `test_job_dependency`.

use super::{Block, Canceller, Dependent, Edge, Graph, JobIndex, Outlook, ParentIndex, Root, Shown};
use crate::slurm::dependency::Kind;
use crate::slurm::id::Part;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::store::Store;
use crate::store::summary::{Measure, Summary};
use rustc_hash::FxHashSet as HashSet;

/// What a parent's members have come to. Each job in it is the first of its kind.
#[derive(Clone, Copy, Default)]
struct Members {
    /// It ended without completing, or can never start.
    lost: Option<Loss>,
    /// It lost a node or was preempted, and so may be requeued. Or it failed, and has been.
    doubtful: Option<JobIndex>,
    /// It is in the queue for good. It is a member, or a job that a member waits for.
    stuck: Option<JobIndex>,
    /// The last to complete.
    last_completed: Option<JobIndex>,
    count: usize,
    waiting: usize,
    /// Not counting those that may be requeued.
    ended: usize,
    completed: usize,
    lost_count: usize,
}

#[derive(Clone, Copy)]
struct Loss {
    job: JobIndex,
    /// Its own block, if it is not the root.
    block: Option<Block>,
    since: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Job(JobIndex),
    Parent(ParentIndex),
}

enum Visit {
    Enter(Node),
    Leave(Node),
}

/// Parents are settled before their children, with a stack of its own since a chain may be 100,000 long. In a cycle,
/// which Slurm would have refused, the job that is reached again counts as still waiting.
pub(super) fn work_out(store: &Store, graph: &mut Graph) {
    let mut dependents: Vec<JobIndex> = graph.dependents.keys().copied().collect();
    dependents.sort_unstable();
    let mut members = vec![Members::default(); graph.parents.len()];
    let mut entered = HashSet::default();
    let mut stack: Vec<Visit> = dependents.iter().rev().map(|job| Visit::Enter(Node::Job(*job))).collect();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Enter(node) if entered.insert(node) => {
                stack.push(Visit::Leave(node));
                match node {
                    Node::Job(job) => {
                        stack.extend(graph.edges(job).iter().map(|edge| Visit::Enter(Node::Parent(edge.parent))));
                    }
                    Node::Parent(parent) => {
                        stack.extend(graph.parents[parent].members.iter().map(|job| Visit::Enter(Node::Job(*job))));
                    }
                }
            }
            Visit::Enter(_) => {}
            Visit::Leave(Node::Parent(parent)) => members[parent] = survey(store, graph, parent),
            Visit::Leave(Node::Job(job)) => {
                if let Some(dependent) = graph.dependents.get_mut(&job) {
                    dependent.outlook = decide(store, &store.jobs[job], dependent, &members);
                }
            }
        }
    }
    for job in dependents {
        let Some(root) = graph.block(job).and_then(|block| block.root) else { continue };
        let victims = &mut graph.parents[root.parent].victims;
        victims.count += u64::from(store.jobs[job].job_count());
        victims.jobs.push(job);
        victims.awaited_failure = root.kind == Kind::AfterNotOk;
        if store.jobs[job].is_waiting() {
            victims.queued.push(job);
        }
    }
}

fn survey(store: &Store, graph: &Graph, parent: ParentIndex) -> Members {
    let mut members = Members::default();
    for &index in &graph.parents[parent].members {
        let (job, block) = (&store.jobs[index], graph.block(index));
        let end = job.time(Measure::End);
        members.count += 1;
        if job.is_waiting() {
            members.waiting += 1;
            match graph.outlook(index) {
                Outlook::Blocked(_) => members.stuck = members.stuck.or(Some(index)),
                Outlook::Stalled { behind } => members.stuck = members.stuck.or(Some(behind)),
                Outlook::Free | Outlook::Waiting => {}
            }
        }
        let may_be_requeued = job.state.is_some_and(State::may_be_requeued);
        if may_be_requeued || job.earlier_rows().iter().any(|row| row.state.is_some_and(State::is_failure)) {
            members.doubtful = members.doubtful.or(Some(index));
        }
        let has_ended = job.state.is_some_and(|state| state.stage() == Stage::Ended) && !may_be_requeued;
        members.ended += usize::from(has_ended);
        if job.state == Some(State::Completed) {
            members.completed += 1;
            if members.last_completed.is_none_or(|last| store.jobs[last].time(Measure::End) < end) {
                members.last_completed = Some(index);
            }
        } else if block.is_some() || (has_ended && job.state != Some(State::Revoked)) {
            members.lost_count += 1;
            let loss = Loss { job: index, block, since: block.map_or(end, |block| block.since) };
            if members.lost.is_none_or(|first| is_earlier(loss.since, first.since)) {
                members.lost = Some(loss);
            }
        }
    }
    members
}

/// A known time comes before an unknown one.
fn is_earlier(time: Option<Time>, other: Option<Time>) -> bool {
    time.is_some() && (other.is_none() || time < other)
}

enum Status {
    Met,
    Open,
    Never(Block),
}

fn decide(store: &Store, job: &Summary, dependent: &mut Dependent, members: &[Members]) -> Outlook {
    if dependent.is_released {
        return Outlook::Free;
    }
    let (mut blocks, mut is_any_met) = (Vec::new(), false);
    for edge in dependent.edges.iter_mut().filter(|edge| edge.shown != Shown::Gone) {
        match status(store, job, edge, &members[edge.parent]) {
            Status::Met => is_any_met = true,
            Status::Open => edge.is_open = true,
            Status::Never(block) => blocks.push(block),
        }
    }
    let open: Vec<&Edge> = dependent.edges.iter().filter(|edge| edge.is_open).collect();
    if dependent.is_any && is_any_met {
        return Outlook::Free;
    }
    // With `?`, it is the last hope that counts.
    let block = match dependent.is_any {
        true if open.is_empty() => blocks.into_iter().max_by_key(|block| block.since),
        true => None,
        false => blocks.into_iter().min_by_key(|block| (block.since.is_none(), block.since)),
    };
    if let Some(block) = block.filter(|block| came_in_time(job, dependent.canceller, block)) {
        return Outlook::Blocked(block);
    }
    if let Some(block) = by_elimination(dependent, &open, members) {
        return Outlook::Blocked(block);
    }
    if !job.is_waiting() || open.is_empty() {
        return Outlook::Free;
    }
    let stuck: Vec<JobIndex> = open.iter().filter_map(|edge| members[edge.parent].stuck).collect();
    // Tasks that wait one for one may each have a parent that is well.
    let is_one_for_one = job.id.part == Part::Waiting && open.iter().any(|edge| edge.kind == Kind::AfterCorr);
    match stuck.first() {
        Some(&behind) if !is_one_for_one && (!dependent.is_any || stuck.len() == open.len()) => {
            Outlook::Stalled { behind }
        }
        _ => Outlook::Waiting,
    }
}

fn status(store: &Store, job: &Summary, edge: &Edge, members: &Members) -> Status {
    let is_loaded = members.count > 0;
    let have_all_ended = is_loaded && members.ended == members.count;
    let have_all_completed = is_loaded && members.completed == members.count;
    let is_one_for_one = edge.kind == Kind::AfterCorr && job.id.part == Part::Waiting;
    if edge.kind.needs_success()
        && let Some(loss) = members.lost
        && (!is_one_for_one || members.lost_count == members.count)
    {
        return Status::Never(match loss.block {
            Some(block) => Block { via: Some(loss.job), ..block },
            None => block_by(edge, Some(loss.job), loss.since),
        });
    }
    if edge.kind == Kind::AfterNotOk
        && have_all_completed
        && let Some(last) = members.last_completed
        // If Slurm still waits for an array, some of its tasks may be missing from the files.
        && (edge.shown != Shown::Unfulfilled || store.jobs[last].id.part == Part::Whole)
    {
        return Status::Never(block_by(edge, Some(last), store.jobs[last].time(Measure::End)));
    }
    if edge.shown == Shown::Failed {
        return Status::Never(block_by(edge, members.doubtful, None));
    }
    let is_met = match edge.kind {
        Kind::After | Kind::Expand => is_loaded && members.waiting == 0 && edge.delay_minutes == 0,
        Kind::AfterAny | Kind::AfterBurstBuffer | Kind::Singleton => have_all_ended,
        Kind::AfterOk | Kind::AfterCorr => have_all_completed,
        Kind::AfterNotOk => have_all_ended && !have_all_completed,
    };
    if is_met { Status::Met } else { Status::Open }
}

fn block_by(edge: &Edge, job: Option<JobIndex>, since: Option<Time>) -> Block {
    Block { root: Some(Root { parent: edge.parent, job, kind: edge.kind }), via: None, since }
}

/// A job that was cancelled before its parent failed, or by the same `scancel`, was not blocked by it.
fn came_in_time(job: &Summary, canceller: Canceller, block: &Block) -> bool {
    match (block.since, job.time(Measure::End)) {
        _ if job.is_waiting() => true,
        (Some(since), Some(end)) if canceller == Canceller::Person => since < end,
        (Some(since), Some(end)) => since <= end,
        // Only Slurm's own word can then show it.
        _ => canceller != Canceller::Person || block.since.is_none(),
    }
}

/// Slurm gave up on the job, though no loaded job shows why. If only one term can have failed, it was that one.
fn by_elimination(dependent: &Dependent, open: &[&Edge], members: &[Members]) -> Option<Block> {
    // Slurm cancels waiting jobs for other reasons too, so that alone casts no blame on a parent that is seen to be well.
    let is_suspect = |edge: &&Edge| {
        let members = &members[edge.parent];
        let is_in_doubt = members.count == 0 || members.doubtful.is_some();
        edge.kind.can_fail()
            && (dependent.is_never_satisfied || (dependent.canceller == Canceller::Slurm && is_in_doubt))
    };
    let suspects: Vec<&Edge> = open.iter().copied().filter(is_suspect).collect();
    match suspects[..] {
        [] => None,
        [edge] => Some(block_by(edge, members[edge.parent].doubtful, None)),
        _ => Some(Block { root: None, via: None, since: None }),
    }
}
