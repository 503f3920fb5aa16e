//! One request of time and memory for a group of jobs.

use super::asked::Asked;
use super::memory_use::Allowance;
use super::observe::{memory_need, time_need};
use super::partition;
use super::sizing::{Decision, MEMORY, Need, TIME};
use super::types::{Evidence, NextRequest, Obstacle};
use crate::slurm::amount::Per;
use crate::slurm::sbatch::request::MemoryRequest;
use crate::store::Store;
use crate::store::history::History;
use crate::store::summary::{Label, Measure};

struct MemoryNeed {
    need: Need,
    per: Per,
    nodes: u64,
    request: Option<MemoryRequest>,
}

/// `jobs` are indexes into the store's jobs.
pub fn for_group(store: &Store, jobs: &[u32]) -> NextRequest {
    let mut next = NextRequest::default();
    let mut users = jobs.iter().filter_map(|index| store.jobs[*index as usize].label(Label::User));
    if users.next().is_some_and(|first| users.any(|user| user != first)) {
        next.why.has_mixed_users = true;
        return next;
    }

    let (mut history, mut times, mut memories) = (History::default(), Vec::new(), Vec::new());
    for index in jobs {
        let attempt = store.replay(*index as usize, &mut history).latest_attempt();
        if attempt.never_started {
            continue;
        }
        let job = Asked::new(&attempt, Evidence::default());
        next.jobs += 1;
        times.extend(time_need(&job));
        if let Some(allowance) = Allowance::new(&job) {
            let need = memory_need(&job, allowance);
            memories.push(MemoryNeed { need, per: allowance.per, nodes: job.nodes(), request: job.memory() });
        }
    }
    set_time(&times, &mut next);
    set_memory(&memories, &mut next);

    let summaries = || jobs.iter().map(|index| &store.jobs[*index as usize]);
    let is_one_partition = shared(summaries().map(|job| job.latest.partition)).is_some();
    if let Some(longest) = summaries().max_by_key(|job| job.get(Measure::LimitSeconds)).filter(|_| is_one_partition) {
        partition::limit_time(store, longest, &mut next);
        partition::limit_memory(store, longest, &mut next);
    }
    next
}

fn set_time(needs: &[Need], next: &mut NextRequest) {
    let Some(decision) = TIME.decide(needs) else { return };
    (next.time_seconds, next.why.time) = (decision.amount, Some(decision.why));
    next.old.time_seconds = shared(needs.iter().map(|need| need.asked));
    next.savings.core_seconds_out_of_time = core_seconds_lost(needs);
    next.savings.core_seconds_of_limit = needs.iter().map(|need| excess(need, decision) * need.cpus as f64).sum();
}

fn set_memory(memories: &[MemoryNeed], next: &mut NextRequest) {
    let Some(first) = memories.first() else { return };
    let is_one_node = memories.iter().all(|memory| memory.nodes == 1);
    let (per, needs): (Per, Vec<Need>) = match shared(memories.iter().map(|memory| memory.per)) {
        Some(per) => (per, memories.iter().map(|memory| memory.need).collect()),
        None if is_one_node => (Per::Node, memories.iter().map(|memory| in_total(memory.need)).collect()),
        None => {
            next.why.memory = Some(Decision::withhold(first.need.job, Obstacle::MixedMemoryOptions).why);
            return;
        }
    };
    let Some(decision) = MEMORY.decide(&needs) else { return };
    (next.memory_bytes, next.why.memory) = (decision.amount, Some(decision.why));
    next.memory_per = decision.amount.map(|_| per);
    next.why.memory_per = Some(if per == Per::Node && is_one_node { Per::Job } else { per });
    next.old.memory = shared(memories.iter().map(|memory| memory.request)).flatten();
    next.savings.core_seconds_out_of_memory = core_seconds_lost(&needs);
    next.savings.byte_seconds_of_memory =
        needs.iter().map(|need| excess(need, decision) * need.units * need.run_seconds as f64).sum();
}

/// From an amount per CPU or GPU to the whole job's.
fn in_total(need: Need) -> Need {
    let total = |amount: u64| (amount as f64 * need.units).ceil() as u64;
    Need {
        units: 1.0,
        asked: total(need.asked),
        at_least: total(need.at_least),
        at_most: need.at_most.map(total),
        ..need
    }
}

/// The value that all have, if they have the same.
fn shared<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    if values.all(|value| value == first) { Some(first) } else { None }
}

/// How much more a job asked for than the new request.
fn excess(need: &Need, decision: Decision) -> f64 {
    decision.amount.map_or(0, |amount| need.asked.saturating_sub(amount)) as f64
}

fn core_seconds_lost(needs: &[Need]) -> f64 {
    needs.iter().filter(|need| need.ran_out()).map(|need| need.run_seconds as f64 * need.cpus as f64).sum()
}
