//! Nodes that stood idle far longer than like nodes did.
//!
//! Like nodes have the same name but for its digits, and work for the same partition. Idle time counts only while at
//! least half of them are busy, so a holiday, a maintenance day or a month missing from the files blames no one.

use super::activity::{Activity, NodeActivity, SHORTEST_GAP_SECONDS};
use super::alike::without_digits;
use super::runs::Runs;
use super::{BadNode, Trouble};
use crate::slurm::time::{DAY, Time};
use crate::store::Store;
use crate::store::summary::nodes::NodeId;
use crate::store::summary::{Label, Period};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::cmp::Reverse;

/// With fewer, the files are most likely from `sacct -u`.
const FEWEST_USERS: usize = 5;
const FEWEST_LIKE_NODES: usize = 4;
/// A node is often out for some hours, to be rebooted or kept free for a wide job.
const SHORTEST_IDLE_SECONDS: i64 = DAY;
/// So many long waits show that there was work for one more node.
const FEWEST_QUEUED_JOBS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Idle {
    /// How many other nodes it was compared with.
    pub like_nodes: u32,
    /// Three in four of them were never idle for longer while the rest were busy.
    pub usual_seconds: i64,
}

/// Whether the files seem to hold everyone's jobs, and not those of a few users or one account.
pub fn covers_cluster(store: &Store, runs: &Runs) -> bool {
    let users: HashSet<_> = runs.sets.iter().filter_map(|set| set.user).collect();
    if users.len() < FEWEST_USERS {
        return false;
    }
    let mut accounts = store.jobs.iter().filter_map(|job| job.label(Label::Account));
    let has_one_account = accounts.next().is_some_and(|first| accounts.all(|account| account == first));
    // Some clusters have only one account. Then few ids are missing, as Slurm hands them out in turn.
    let middle = &store.jobs[store.jobs.len() / 4..store.jobs.len() * 3 / 4];
    let (Some(first), Some(last)) = (middle.first(), middle.last()) else { return false };
    !has_one_account || middle.len() as f64 >= 0.9 * f64::from(last.id.number.abs_diff(first.id.number))
}

/// The longest first.
pub fn find(store: &Store, activity: &Activity) -> Vec<BadNode> {
    let mut groups: HashMap<_, Vec<NodeId>> = HashMap::default();
    for (own, node) in activity.nodes.iter().zip(0..).filter(|(own, _)| own.span.is_some()) {
        let stem = without_digits(store.nodes().name(node).as_written());
        groups.entry((stem, own.partition())).or_default().push(node);
    }
    let large_groups = groups.values().filter(|group| group.len() >= FEWEST_LIKE_NODES);
    let mut found: Vec<_> = large_groups.flat_map(|group| find_among(group, activity)).collect();
    found.sort_by_key(|bad| (Reverse(bad.period.seconds()), bad.nodes[0]));
    found
}

#[derive(Clone, Copy)]
struct Gap {
    period: Period,
    /// By the `BusyClock`.
    seconds: i64,
}

/// `group` is in order of name.
fn find_among(group: &[NodeId], activity: &Activity) -> Vec<BadNode> {
    let members = || group.iter().map(|node| &activity.nodes[*node as usize]);
    let Some(whole) = members().filter_map(|own| own.span).reduce(Period::union) else { return Vec::new() };
    let clock = BusyClock::new(members().flat_map(|own| gaps_within(own, whole)), group.len(), whole);
    let longest_gap = |own| {
        let gaps = gaps_within(own, whole).map(|period| Gap { period, seconds: clock.seconds_in(period) });
        gaps.max_by_key(|gap| gap.seconds).unwrap_or(Gap { period: whole, seconds: 0 })
    };
    let longest: Vec<Gap> = members().map(longest_gap).collect();
    let mut lengths: Vec<_> = longest.iter().map(|gap| gap.seconds).collect();
    lengths.sort_unstable();
    let usual_seconds = lengths[(lengths.len() - 1) * 3 / 4].max(SHORTEST_GAP_SECONDS);
    // The longest of many nodes' gaps grows with the logarithm of their number: 4 times for 8, and 10 for 3,000.
    let factor = 2.0 + (group.len() as f64).ln();
    let bar = ((usual_seconds as f64 * factor) as i64).max(SHORTEST_IDLE_SECONDS);

    // Slurm fills nodes in order, so on a cluster with room to spare the last ones idle though nothing is wrong.
    let last_in_demand = longest.iter().rposition(|gap| gap.seconds <= usual_seconds).unwrap_or(0);
    let mut found = Vec::new();
    for (place, (node, gap)) in group.iter().zip(&longest).enumerate() {
        let queued = activity.count_queued(activity.nodes[*node as usize].partition(), gap.period);
        if gap.seconds >= bar && (place < last_in_demand || queued >= FEWEST_QUEUED_JOBS) {
            let idle = Idle { like_nodes: group.len() as u32 - 1, usual_seconds };
            found.push(BadNode { nodes: vec![*node], period: gap.period, trouble: Trouble::Idle(idle) });
        }
    }
    found
}

/// With the time before its first job and after its last.
fn gaps_within(own: &NodeActivity, whole: Period) -> impl Iterator<Item = Period> {
    let span = own.span.unwrap_or(whole);
    let ends = [Period { from: whole.from, to: span.from }, Period { from: span.to, to: whole.to }];
    own.gaps.iter().copied().chain(ends).filter(|gap| gap.seconds() > 0)
}

/// A clock that runs only while at least half of a group's nodes have a job.
struct BusyClock {
    /// The stretches in which it runs, earliest first.
    runs: Vec<Stretch>,
}

struct Stretch {
    period: Period,
    seconds_before: i64,
}

impl BusyClock {
    fn new(gaps: impl Iterator<Item = Period>, node_count: usize, whole: Period) -> Self {
        let (mut starts, mut ends): (Vec<Time>, Vec<Time>) = gaps.map(|gap| (gap.from, gap.to)).unzip();
        starts.sort_unstable();
        ends.sort_unstable();
        // More than half are idle from when a gap starts until the gap that is so many places before it ends.
        let stops = starts.iter().skip(node_count / 2).zip(&ends).filter(|(from, to)| from < to);
        let (mut runs, mut from, mut seconds_before) = (Vec::new(), whole.from, 0);
        for (&stop, &restart) in stops.chain([(&whole.to, &whole.to)]) {
            if from < stop {
                runs.push(Stretch { period: Period { from, to: stop }, seconds_before });
                seconds_before += stop.since(from);
            }
            from = restart;
        }
        Self { runs }
    }

    fn reading(&self, time: Time) -> i64 {
        let begun = &self.runs[..self.runs.partition_point(|run| run.period.from <= time)];
        begun.last().map_or(0, |run| run.seconds_before + time.min(run.period.to).since(run.period.from))
    }

    fn seconds_in(&self, gap: Period) -> i64 {
        self.reading(gap.to) - self.reading(gap.from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_counts_the_seconds_in_which_half_are_busy() {
        let mut rng = fastrand::Rng::with_seed(1);
        let period = |from, to| Period { from: Time(from), to: Time(to) };
        for node_count in (4..10).cycle().take(200) {
            let mut gap_in = |half: i64| period(half + rng.i64(0..25), half + rng.i64(25..=50));
            let gaps: Vec<_> = (0..node_count).flat_map(|_| [gap_in(0), gap_in(50)]).collect();
            let clock = BusyClock::new(gaps.iter().copied(), node_count, period(0, 100));
            let idle_at = |second| gaps.iter().filter(|gap| (gap.from.0..gap.to.0).contains(&second)).count();
            for gap in &gaps {
                let counted = (gap.from.0..gap.to.0).filter(|second| idle_at(*second) * 2 <= node_count).count();
                assert_eq!(clock.seconds_in(*gap), counted as i64);
            }
        }
    }
}
