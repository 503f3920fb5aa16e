//! Who had what the job needed: now, if it is waiting, or else on average over its wait.

use super::Resource;
use super::scope::{Neighbour, Scope};
use crate::store::summary::{Label, Period};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// A partition with this share of a resource in use has next to none to give.
const FULL_SHARE: f64 = 0.9;
/// With less than this in use, the jobs that are loaded don't explain a wait.
const BUSY_SHARE: f64 = 0.5;
/// Another resource is named in place of the obvious one only if its share in use is this much higher.
const CLEARLY_SCARCER: f64 = 0.15;

pub struct Holders {
    pub resource: Resource,
    pub capacity: Option<u64>,
    /// Those who had most come first.
    pub users: Vec<Holder>,
    /// Places in `Store::jobs`, with those that had most first.
    pub jobs: Vec<usize>,
    /// The start of a past wait, if the other jobs were not seen to its end.
    pub covered_seconds: Option<i64>,
    /// Whether the files may lack some jobs, or what some of them had.
    pub is_lower_bound: bool,
    /// Whether some of it was had through another partition with the same nodes.
    pub counts_other_partitions: bool,
}

pub struct Holder {
    pub user: Option<TextId>,
    pub is_owner: bool,
    pub amount: f64,
}

impl Holders {
    pub fn total(&self) -> f64 {
        self.users.iter().map(|holder| holder.amount).sum()
    }

    fn share(&self) -> Option<f64> {
        Some(self.total() / self.capacity? as f64)
    }

    pub fn is_full(&self) -> bool {
        self.share() >= Some(FULL_SHARE)
    }

    pub fn leaves_much_free(&self) -> bool {
        self.share().is_some_and(|share| share < BUSY_SHARE)
    }
}

/// A job that was running, and for what share of the time.
struct Running<'a> {
    other: &'a Neighbour<'a>,
    weight: f64,
}

/// `None` if no other job is known to have run there.
pub fn find(scope: &Scope) -> Option<Holders> {
    let covered = covered_period(scope);
    let mut running = Vec::new();
    for other in &scope.neighbours {
        let share_of_time = match (covered, other.row.ran()) {
            _ if scope.is_waiting => f64::from(scope.runs_at_end(other.row)),
            (Some(covered), Some(ran)) => ran.intersection(covered).seconds() as f64 / covered.seconds().max(1) as f64,
            _ => 0.0,
        };
        if share_of_time > 0.0 {
            running.push(Running { other, weight: share_of_time * other.share });
        }
    }
    let mut holders = scarcest(scope, &running)?;
    if covered != scope.period {
        holders.covered_seconds = covered.map(Period::seconds).filter(|_| !scope.is_waiting);
    }
    Some(holders)
}

/// The wait, up to when another job was last seen. A snapshot from its first minute says nothing of the rest.
fn covered_period(scope: &Scope) -> Option<Period> {
    let period = scope.period?;
    let unended = scope.neighbours.iter().filter(|other| other.row.end().is_none() && other.row.ran().is_some());
    let last_seen = unended.filter_map(|other| other.row.last_seen()).max();
    Some(Period { to: last_seen.map_or(period.to, |seen| seen.clamp(period.from, period.to)), ..period })
}

/// GPUs for a job that needs them, and otherwise cores, unless something else that it needs was clearly scarcer. Jobs
/// without GPUs can fill the cores of a GPU node.
fn scarcest(scope: &Scope, running: &[Running]) -> Option<Holders> {
    let gpus = tally(scope, running, Resource::Gpus).filter(|_| scope.job.latest.resources.gpus > Some(0));
    let cores = tally(scope, running, Resource::Cores);
    let mut candidates = [gpus, cores, tally(scope, running, Resource::Memory)].into_iter().flatten();
    let Some(mut chosen) = candidates.next() else { return tally(scope, running, Resource::Jobs) };
    for other in candidates {
        let is_scarcer = match (other.share(), chosen.share()) {
            (Some(other), Some(chosen)) => other >= BUSY_SHARE && other > chosen + CLEARLY_SCARCER,
            _ => other.resource == Resource::Cores && is_mostly_without_gpus(running, other.total()),
        };
        if is_scarcer && !chosen.is_full() {
            chosen = other;
        }
    }
    Some(chosen)
}

fn is_mostly_without_gpus(running: &[Running], all_cores: f64) -> bool {
    let without = running.iter().filter(|job| job.other.row.gpus.get() == Some(0));
    let cores: f64 = without.filter_map(|job| Some(Resource::Cores.in_row(job.other.row)? * job.weight)).sum();
    cores > all_cores / 2.0
}

/// `None` if no job is known to have had any.
fn tally(scope: &Scope, running: &[Running], resource: Resource) -> Option<Holders> {
    let mut by_user: HashMap<Option<TextId>, f64> = HashMap::default();
    let mut jobs: Vec<(usize, f64)> = Vec::new();
    let mut is_lower_bound = !scope.is_waiting && !scope.reaches_back;
    let mut counts_other_partitions = false;
    for Running { other, weight } in running {
        let amount = resource.in_row(other.row).map(|amount| amount * weight);
        is_lower_bound |= amount.is_none();
        let Some(amount) = amount.filter(|amount| *amount > 0.0) else { continue };
        *by_user.entry(other.job.label(Label::User)).or_default() += amount;
        counts_other_partitions |= !other.is_in_partition;
        match jobs.last_mut() {
            Some((index, total)) if *index == other.index => *total += amount,
            _ => jobs.push((other.index, amount)),
        }
    }
    if jobs.is_empty() {
        return None;
    }
    jobs.sort_by(|a, b| b.1.total_cmp(&a.1));
    let holder = |(user, amount): (Option<TextId>, f64)| Holder {
        user,
        is_owner: user.is_some() && user == scope.user(),
        amount,
    };
    let mut users: Vec<_> = by_user.into_iter().map(holder).collect();
    let name = |holder: &Holder| holder.user.map(|user| scope.job.store.pool().raw(user));
    users.sort_by(|a, b| b.amount.total_cmp(&a.amount).then_with(|| name(a).cmp(&name(b))));

    let jobs = jobs.into_iter().map(|(index, _)| index).collect();
    let mut holders = Holders {
        resource,
        capacity: None,
        users,
        jobs,
        covered_seconds: None,
        is_lower_bound,
        counts_other_partitions,
    };
    // More than there is shows that nodes are oversubscribed, or that the partition has shrunk since.
    holders.capacity = resource.among(scope.capacity).filter(|capacity| holders.total() <= *capacity as f64 * 1.001);
    Some(holders)
}
