//! The rows of the map: the nodes that a selection of jobs ran on.

use super::runs::{Run, Runs};
use super::{BadNode, BadNodes};
use crate::store::Store;
use crate::store::summary::Period;
use crate::store::summary::nodes::NodeId;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Order {
    #[default]
    Name,
    /// Bad nodes, then those with the most node failures, then those with the most failed jobs.
    Trouble,
}

pub struct NodeRows {
    /// The time that the map covers. `None` if no job ran in it.
    pub bounds: Option<Period>,
    /// Those with the most core time first.
    pub users: Vec<TextId>,
    /// Jobs that ended in a node failure that no bad node accounts for.
    pub other_node_failures: u32,
    by_name: Vec<NodeId>,
    by_trouble: Vec<NodeId>,
    /// By the job's place in `Store::jobs`.
    is_selected: Vec<bool>,
}

/// Counts runs on each node. A range of nodes is a step up and a step down, so a wide job costs no more than a narrow.
fn count_by_node<'a>(runs: &Runs, counted: impl Iterator<Item = &'a Run>) -> Vec<i64> {
    let mut counts = vec![0; runs.node_count + 1];
    for range in counted.flat_map(|run| runs.ranges(run)) {
        counts[range.start as usize] += 1;
        counts[range.end as usize] -= 1;
    }
    for node in 1..counts.len() {
        counts[node] += counts[node - 1];
    }
    counts
}

impl NodeRows {
    /// `selection` should not be narrowed to `period`, so that a node that was idle all through it keeps its row.
    pub fn new(store: &Store, runs: &Runs, bad: &BadNodes, selection: &[u32], period: Option<Period>) -> Self {
        let mut is_selected = vec![false; store.jobs.len()];
        selection.iter().for_each(|job| is_selected[*job as usize] = true);
        let selected = || runs.all.iter().filter(|run| is_selected[run.job as usize]);
        let shown = || selected().filter(|run| period.is_none_or(|period| period.overlaps(run.period)));
        let span = selected().map(|run| run.period).reduce(Period::union);
        let bounds = match period {
            Some(period) => span.filter(|span| span.overlaps(period)).map(|span| span.intersection(period)),
            None => span,
        };
        let run_counts = count_by_node(runs, selected());
        let by_name: Vec<_> = (0..runs.node_count as NodeId).filter(|node| run_counts[*node as usize] > 0).collect();

        let (mut core_seconds, mut failed) = (vec![0.0; runs.sets.len()], Vec::new());
        for run in shown() {
            let cores = run.cores.get().unwrap_or(1.0) * f64::from(run.node_count);
            core_seconds[run.set as usize] += cores * run.period.seconds() as f64;
            if run.has_failed() {
                failed.push(run);
            }
        }
        let node_failures = || failed.iter().copied().filter(|run| run.is_node_failure());
        let mut ranks = BTreeMap::new();
        for (rank, bad) in bad.found.iter().enumerate().rev().filter(|(_, bad)| is_inside(bad, period)) {
            ranks.extend(bad.nodes.iter().map(|node| (*node, rank)));
        }
        let is_on_bad_node = |run: &Run| {
            let mut bad_nodes = runs.ranges(run).iter().flat_map(|range| ranks.range(range.clone()));
            bad_nodes.any(|(node, _)| run.may_have_failed_on(*node))
        };
        let other_node_failures = node_failures().filter(|run| !is_on_bad_node(run)).count() as u32;

        let (crashes, failures) = (count_by_node(runs, node_failures()), count_by_node(runs, failed.iter().copied()));
        let mut by_trouble = by_name.clone();
        by_trouble.sort_by_cached_key(|node| {
            let rank = ranks.get(node).copied().unwrap_or(usize::MAX);
            (rank, Reverse(crashes[*node as usize]), Reverse(failures[*node as usize]))
        });
        let users = largest_users(runs, &core_seconds);
        Self { bounds, users, other_node_failures, by_name, by_trouble, is_selected }
    }

    pub fn nodes(&self, order: Order) -> &[NodeId] {
        match order {
            Order::Name => &self.by_name,
            Order::Trouble => &self.by_trouble,
        }
    }

    pub fn shows(&self, run: &Run) -> bool {
        // A job that takes no time may start at the very end.
        let is_inside =
            |bounds: Period| run.period.overlaps(bounds) || run.period.from == bounds.to && run.period.seconds() == 0;
        self.is_selected[run.job as usize] && self.bounds.is_some_and(is_inside)
    }

    /// Those that have a row, and whose trouble is in the time that the map covers.
    pub fn bad_nodes<'a>(&self, bad: &'a BadNodes) -> Vec<&'a BadNode> {
        let has_row = |bad: &BadNode| bad.nodes.iter().any(|node| self.by_name.binary_search(node).is_ok());
        let bounds = self.bounds.map(|bounds| Period { from: bounds.from, to: bounds.to.plus(1) });
        bad.found.iter().filter(|bad| bounds.is_some() && is_inside(bad, bounds) && has_row(bad)).collect()
    }
}

fn is_inside(bad: &BadNode, period: Option<Period>) -> bool {
    period.is_none_or(|period| period.overlaps(bad.period))
}

fn largest_users(runs: &Runs, core_seconds_by_set: &[f64]) -> Vec<TextId> {
    let mut by_user: HashMap<TextId, f64> = HashMap::default();
    for (set, seconds) in runs.sets.iter().zip(core_seconds_by_set) {
        if let Some(user) = set.user.filter(|_| *seconds > 0.0) {
            *by_user.entry(user).or_default() += seconds;
        }
    }
    let mut users: Vec<_> = by_user.into_iter().collect();
    users.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    users.into_iter().map(|(user, _)| user).collect()
}
