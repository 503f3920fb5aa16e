//! Failures that a user explains, and no node does.

use super::rows::NodeRows;
use super::runs::Runs;
use super::{BadNodes, Rate};
use crate::store::Store;
use crate::store::summary::Label;
use crate::store::summary::nodes::merged;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// Fewer failures, or failures on fewer nodes, leave no pattern on the map that needs explaining.
const FEWEST_FAILURES: u32 = 10;
const FEWEST_NODES: u32 = 3;

#[derive(Debug, PartialEq)]
pub struct Owner {
    pub user: TextId,
    /// If all of those failures have the same one.
    pub name: Option<TextId>,
    pub failures: u32,
    /// Everyone's, but for those that a bad node explains.
    pub all_failures: u32,
    pub nodes: u32,
}

/// The user who has over a third of the failures that are shown, if their jobs fail far more often than the others'.
pub fn find(store: &Store, runs: &Runs, rows: &NodeRows, bad: &BadNodes) -> Option<Owner> {
    let mut is_explained = vec![false; runs.all.len()];
    for id in bad.found.iter().filter_map(|bad| bad.failures()).flat_map(|failures| &failures.runs) {
        is_explained[*id as usize] = true;
    }
    let ended = || {
        let unexplained = runs.all.iter().zip(&is_explained).filter(|(_, is_explained)| !**is_explained);
        unexplained.map(|(run, _)| run).filter(|run| run.outcome().is_some() && rows.shows(run))
    };
    let (mut by_user, mut all) = (HashMap::<_, Rate>::default(), Rate::default());
    for run in ended() {
        by_user.entry(runs.like(run).user).or_default().add(run.has_failed());
        all.add(run.has_failed());
    }
    let (user, own) = by_user.into_iter().max_by_key(|(user, own)| (own.failed, *user))?;
    let others = Rate { failed: all.failed - own.failed, out_of: all.out_of - own.out_of };
    if own.failed < FEWEST_FAILURES.max(all.failed / 3) || !own.is_well_above(others) {
        return None;
    }
    let failed: Vec<_> = ended().filter(|run| run.has_failed() && runs.like(run).user == user).collect();
    let ranges = merged(failed.iter().flat_map(|run| runs.ranges(run)).cloned().collect());
    let nodes = ranges.iter().map(|range| range.end - range.start).sum();
    if nodes < FEWEST_NODES {
        return None;
    }
    let mut names = failed.iter().map(|run| store.jobs[run.job as usize].label(Label::Title));
    let name = names.next().flatten().filter(|first| names.all(|name| name == Some(*first)));
    Some(Owner { user: user?, name, failures: own.failed, all_failures: all.failed, nodes })
}
