//! How many nodes a job had, also where no column gives the number. Memory is limited on each node, so a job on four
//! must not be taken for a job on one.

use crate::slurm::field::Field;
use crate::slurm::hosts::{self, MAX_HOSTS};
use crate::store::attempt::Attempt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeCount {
    Known(u64),
    /// More than one, and this many if all were like the first: 160 CPUs with a batch step of 40 give 4.
    Guessed(u64),
}

impl NodeCount {
    pub fn of(attempt: &Attempt) -> Option<Self> {
        match attempt.resources.nodes.or_else(|| in_node_list(attempt)) {
            Some(count) => Some(Self::Known(count)),
            None => by_batch_step(attempt).map(Self::Guessed),
        }
    }

    pub fn get(self) -> u64 {
        let (Self::Known(count) | Self::Guessed(count)) = self;
        count
    }
}

/// Whether it had several nodes and no srun step, so that Slurm measured only the first.
pub fn is_first_node_only(attempt: &Attempt) -> bool {
    if attempt.resources.nodes.is_some() {
        return attempt.usage.is_cpu_of_first_node;
    }
    NodeCount::of(attempt).is_some_and(|nodes| nodes.get() > 1)
        && attempt.all.steps().next().is_some()
        && !attempt.all.steps().any(|step| step.is_launched())
}

fn in_node_list(attempt: &Attempt) -> Option<u64> {
    let list = attempt.all.job.pool().raw(attempt.node_list?);
    // A column may have cut it off, as in `cn[001-004,0+`.
    if list.ends_with('+') {
        return None;
    }
    Some(hosts::ranges(list, MAX_HOSTS)?.iter().map(|range| range.last - range.first + 1).sum())
}

/// The batch step is given all that the job has on its first node.
fn by_batch_step(attempt: &Attempt) -> Option<u64> {
    let batch = attempt.all.steps().find(|step| step.latest(|record| record.step()) == Some("batch"))?;
    let first = batch.latest(|record| record.count(Field::AllocCpus).or(record.count(Field::NumCpus)))?;
    let all = attempt.resources.cpus?;
    // Old releases give every batch step one CPU.
    if first > 1 && first < all { Some(all.div_ceil(first)) } else { None }
}
