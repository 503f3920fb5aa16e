//! The last checks on a node whose failures are too many for chance.

use super::runs::{Run, RunId, Runs};
use super::{BadNode, Trouble};
use crate::analysis::thresholds::LEAST_FAILURE_RATIO;
use crate::store::summary::Period;
use crate::store::summary::nodes::NodeId;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// A failure of a wider job says next to nothing about any one of its nodes.
pub const WIDEST_TESTED_JOB: u32 = 64;
/// Nodes that always ran together can't be told apart. More than this many are no lead.
const MAX_TIED_NODES: usize = 4;

/// Attempts that failed in one way, out of those that completed or failed in any way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rate {
    pub failed: u32,
    pub out_of: u32,
}

impl Rate {
    pub(super) fn add(&mut self, has_failed: bool) {
        self.failed += u32::from(has_failed);
        self.out_of += 1;
    }

    /// 0 if there were no attempts.
    pub(super) fn share(self) -> f64 {
        f64::from(self.failed) / f64::from(self.out_of.max(1))
    }

    pub(super) fn is_well_above(self, other: Self) -> bool {
        other.out_of > 0 && self.share() >= LEAST_FAILURE_RATIO * other.share()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failures {
    /// In order of id.
    pub runs: Vec<RunId>,
    /// Their places in `Store::jobs`.
    pub jobs: Vec<u32>,
    /// Those whose like jobs mostly did not fail elsewhere.
    pub users: u32,
    /// For a burst, of the jobs that started on the node in its period. For node failures, of all that ran there.
    pub here: Rate,
    /// Of the same users' like jobs, on nodes that are not under suspicion.
    pub elsewhere: Rate,
}

pub struct Suspect {
    pub node: NodeId,
    /// Higher is less likely by chance.
    pub score: f64,
    pub period: Period,
    /// In order of id.
    pub failures: Vec<RunId>,
    /// How many completed or failed there, those among them.
    pub out_of: u32,
}

struct Culprit {
    suspect: Suspect,
    nodes: Vec<NodeId>,
}

/// Keeps the suspects that no other one explains, and whose users' like jobs did better elsewhere.
pub fn confirm(
    runs: &Runs,
    suspects: Vec<Suspect>,
    is_failure: fn(&Run) -> bool,
    trouble: fn(Failures) -> Trouble,
) -> Vec<BadNode> {
    let culprits = without_bystanders(suspects);
    if culprits.is_empty() {
        return Vec::new();
    }
    let rates = rates_elsewhere(runs, &culprits, is_failure);
    let mut found = Vec::new();
    for Culprit { suspect, mut nodes } in culprits {
        let mut sets: HashSet<usize> = suspect.failures.iter().map(|id| runs.get(*id).set as usize).collect();
        // Jobs that fail wherever they run neither accuse a node nor clear it.
        sets.retain(|set| rates[*set].share() < 0.5);
        let here = Rate { failed: suspect.failures.len() as u32, out_of: suspect.out_of };
        let elsewhere = Rate {
            failed: sets.iter().map(|set| rates[*set].failed).sum(),
            out_of: sets.iter().map(|set| rates[*set].out_of).sum(),
        };
        if here.is_well_above(elsewhere) && nodes.len() <= MAX_TIED_NODES {
            let users: HashSet<_> = sets.iter().filter_map(|set| runs.sets[*set].user).collect();
            let jobs = suspect.failures.iter().map(|id| runs.get(*id).job).collect();
            let failures = Failures { runs: suspect.failures, jobs, users: users.len() as u32, here, elsewhere };
            nodes.sort_unstable();
            found.push(BadNode { nodes, period: suspect.period, trouble: trouble(failures) });
        }
    }
    found
}

/// If n5 is bad, jobs on `n[4-5]` fail on n4 too. A suspect goes if most of its failures are a stronger one's.
fn without_bystanders(mut suspects: Vec<Suspect>) -> Vec<Culprit> {
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node)));
    let mut culprits: Vec<Culprit> = Vec::new();
    let mut explained_by: HashMap<RunId, usize> = HashMap::default();
    for suspect in suspects {
        let explainers: Vec<usize> = suspect.failures.iter().filter_map(|id| explained_by.get(id).copied()).collect();
        if explainers.len() * 2 < suspect.failures.len() {
            explained_by.extend(suspect.failures.iter().map(|id| (*id, culprits.len())));
            culprits.push(Culprit { nodes: vec![suspect.node], suspect });
        } else if let Some(culprit) = explainers.first().map(|place| &mut culprits[*place])
            && culprit.suspect.failures == suspect.failures
        {
            culprit.nodes.push(suspect.node);
        }
    }
    culprits
}

/// For each set of like jobs.
fn rates_elsewhere(runs: &Runs, culprits: &[Culprit], is_failure: fn(&Run) -> bool) -> Vec<Rate> {
    let nodes: Vec<_> = culprits.iter().map(|culprit| culprit.suspect.node).collect();
    let mut is_elsewhere = vec![true; runs.all.len()];
    for id in runs.on_nodes(&nodes).into_iter().flatten() {
        is_elsewhere[id as usize] = false;
    }
    let mut rates = vec![Rate::default(); runs.sets.len()];
    for (run, is_elsewhere) in runs.all.iter().zip(is_elsewhere) {
        if is_elsewhere && run.outcome().is_some() {
            rates[run.set as usize].add(is_failure(run));
        }
    }
    rates
}
