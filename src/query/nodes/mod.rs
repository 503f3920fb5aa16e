//! Who ran on which node and when, and which nodes are bad.

mod activity;
mod alike;
pub mod bins;
mod blame;
mod bursts;
mod idle;
mod node_failures;
pub mod owner;
pub mod rows;
pub mod runs;

pub use alike::NameStems;
pub use blame::{Failures, Rate};
pub use idle::Idle;

use crate::store::Store;
use crate::store::summary::Period;
use crate::store::summary::nodes::NodeId;
use activity::Activity;
use runs::Runs;

/// The chance that one test names any node of a cluster whose nodes are all equal. The three stay under 1% together.
const FALSE_ALARM_RATE_PER_TEST: f64 = 0.003;

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// Slurm ended jobs with NODE_FAIL or BOOT_FAIL.
    NodeFailures(Failures),
    /// Jobs ended as FAILED.
    Burst(Failures),
    Idle(Idle),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BadNode {
    /// One node, or the few that ran all the failed jobs together and so can't be told apart.
    pub nodes: Vec<NodeId>,
    pub period: Period,
    pub trouble: Trouble,
}

/// Why a test could not be made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Untested {
    /// A node that is idle in these files may have been running other people's jobs.
    IdleInPartialFiles,
    /// Following each node of each job would take too long, so only bursts were looked for.
    TooManyWideJobs,
}

#[derive(Debug, PartialEq)]
pub struct BadNodes {
    /// Those that ended the most jobs first, and then the longest idle. A node is here once for each of its troubles.
    pub found: Vec<BadNode>,
    pub untested: Option<Untested>,
}

/// Judges from all the loaded jobs, since a filter could take away the jobs that clear a node.
pub fn bad_nodes(store: &Store, runs: &Runs) -> BadNodes {
    let by_start = runs.by_start();
    let mut found = bursts::find(runs, &by_start);
    let Some(activity) = Activity::gather(runs, &by_start) else {
        return BadNodes { found, untested: Some(Untested::TooManyWideJobs) };
    };
    found.extend(node_failures::find(runs, &activity));
    found.sort_by_key(|bad| std::cmp::Reverse(bad.failures().map(|failures| failures.here.failed)));
    if !idle::covers_cluster(store, runs) {
        return BadNodes { found, untested: Some(Untested::IdleInPartialFiles) };
    }
    found.extend(idle::find(store, &activity));
    BadNodes { found, untested: None }
}

impl BadNode {
    pub fn failures(&self) -> Option<&Failures> {
        match &self.trouble {
            Trouble::NodeFailures(failures) | Trouble::Burst(failures) => Some(failures),
            Trouble::Idle(_) => None,
        }
    }
}
