//! The job's place in the queue: its rank, the jobs that were there before it, and those that overtook it.

use super::MAX_REPLAYS;
use super::scope::{Neighbour, Scope};
use crate::read::cluster::{Factor, PriorityRecord};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::reason;
use crate::slurm::time::Time;
use crate::store::history::History;
use crate::store::record::Place;
use crate::store::summary::{Label, Measure, SegmentRow};
use std::collections::BTreeMap;

pub struct Order {
    pub rank: Option<Rank>,
    /// How many jobs became eligible before it, and were still waiting when it did (or are now, if it is).
    pub earlier: u64,
    /// The places in `Store::jobs` of those that became eligible after it, and started first.
    pub overtakers: Vec<usize>,
}

/// Among the waiting jobs of its partition.
pub struct Rank {
    /// The others whose priority is known.
    pub compared: usize,
    /// Those with a higher priority, the highest first.
    pub higher: Vec<JobId>,
    /// The part of the priority in which those lead by most.
    pub main_factor: Option<Factor>,
    /// Its line in sprio's output, if that is where the rank is from.
    pub place: Option<Place>,
}

/// `None` if there is nothing to tell.
pub fn find(scope: &Scope) -> Option<Order> {
    let mut order = Order { rank: None, earlier: 0, overtakers: Vec::new() };
    if scope.is_waiting {
        order.rank = rank_in_sprio(scope).or_else(|| rank_by_field(scope));
    }
    if let Some(period) = scope.period.filter(|_| scope.has_other_users()) {
        for other in scope.neighbours.iter().filter(|other| other.is_in_partition) {
            let (Some(queued), Some(waited)) = (queued_at(scope, other.row), other.row.waited()) else { continue };
            let was_waiting = if scope.is_waiting { is_queued_now(scope, other) } else { waited.to > period.from };
            if queued < period.from && was_waiting {
                order.earlier += u64::from(other.job.job_count());
            } else if queued > period.from && !other.row.never_started && waited.to < period.to {
                order.overtakers.push(other.index);
            }
        }
        order.overtakers.dedup();
    }
    if order.rank.is_none() && order.earlier == 0 && order.overtakers.is_empty() { None } else { Some(order) }
}

/// When it became eligible. In files that have such times, a job that never started and has none never was.
fn queued_at(scope: &Scope, row: &SegmentRow) -> Option<Time> {
    let was_never_eligible = row.never_started && scope.job.latest.eligible().is_some();
    row.eligible.time().or(row.submit.time().filter(|_| !was_never_eligible))
}

/// Whether it is waiting for its turn, and not for a hold, a dependency or a limit.
fn is_queued_now(scope: &Scope, other: &Neighbour) -> bool {
    use reason::Kind::*;
    let meaning = other.job.label(Label::Reason).and_then(|text| reason::meaning(scope.job.store.pool().raw(text)));
    let is_blocked = meaning.is_some_and(|it| it.is_hold || matches!(it.kind, Limit | BadRequest | BadConstraints));
    scope.waits_at_end(other.row) && !is_blocked
}

fn rank_in_sprio(scope: &Scope) -> Option<Rank> {
    let summary = scope.job.summary;
    let own_number = summary.get(Measure::OwnNumber).and_then(|number| u32::try_from(number).ok());
    let is_own = |id: JobId| id == summary.id || Some(id) == own_number.map(JobId::whole);
    let is_here = |record: &&PriorityRecord| record.partition.is_none_or(|name| scope.includes(name));
    scope.job.store.committed_sources().iter().rev().find_map(|source| {
        let records = &source.cluster().priorities;
        let own = records.iter().rev().filter(is_here).find(|record| is_own(record.job))?;
        // A file may hold several runs of sprio, of which the last counts.
        let rivals = records.iter().filter(|record| record.partition == own.partition && !is_own(record.job));
        let rivals: BTreeMap<JobId, &PriorityRecord> = rivals.map(|record| (record.job, record)).collect();
        let mut higher: Vec<_> = rivals.values().copied().filter(|record| record.priority > own.priority).collect();
        higher.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        let rank = Rank {
            compared: rivals.len(),
            main_factor: main_factor(own, &higher),
            higher: higher.iter().map(|record| record.job).collect(),
            place: Some(Place { source: source.id, line: own.line }),
        };
        Some(rank).filter(|rank| rank.compared > 0)
    })
}

fn main_factor(own: &PriorityRecord, higher: &[&PriorityRecord]) -> Option<Factor> {
    let lead = |factor: Factor, own_value: f64| -> f64 {
        let values = higher.iter().flat_map(|record| &record.factors).filter(|(other, _)| *other == factor);
        values.map(|(_, value)| value - own_value).sum()
    };
    // `sprio -n` gives factors before their weights, and those can't be compared.
    if own.priority < 1.0 {
        return None;
    }
    let whole_lead: f64 = higher.iter().map(|record| record.priority - own.priority).sum();
    let leads = own.factors.iter().map(|(factor, value)| (*factor, lead(*factor, *value)));
    let (factor, largest) = leads.max_by(|a, b| a.1.total_cmp(&b.1))?;
    if largest > whole_lead / 2.0 { Some(factor) } else { None }
}

/// From the Priority that scontrol and squeue give.
fn rank_by_field(scope: &Scope) -> Option<Rank> {
    let store = scope.job.store;
    let own = scope.job.latest.records.latest(|record| record.count(Field::Priority))?;
    let rivals: Vec<_> = scope.neighbours.iter().filter(|it| it.is_in_partition && is_queued_now(scope, it)).collect();
    if rivals.is_empty() || rivals.len() > MAX_REPLAYS || !scope.has_other_users() {
        return None;
    }
    let mut history = History::default();
    let mut higher = Vec::new();
    for other in &rivals {
        let priority = store.replay(other.index, &mut history).latest(|record| record.count(Field::Priority))?;
        if priority > own {
            higher.push((priority, other.job.id));
        }
    }
    higher.sort_by_key(|(priority, _)| std::cmp::Reverse(*priority));
    let higher = higher.into_iter().map(|(_, id)| id).collect();
    Some(Rank { compared: rivals.len(), higher, main_factor: None, place: None })
}
