//! How many nodes a job had, also where no column gives the number. Memory is limited on each node, so a job on four
//! must not be taken for a job on one.

use super::history::Role;
use super::job::Records;
use super::resources::node_list;
use crate::slurm::field::Field;
use crate::slurm::hosts::{self, MAX_HOSTS};
use crate::slurm::tres::Resources;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeCount {
    Known(u64),
    /// More than one, and this many if all were like the first: 160 CPUs with a batch step of 40 give 4.
    Guessed(u64),
}

impl NodeCount {
    /// `attempt` is all of one attempt's records.
    pub(super) fn find(attempt: Records, held: &Resources) -> Option<Self> {
        match held.nodes.or_else(|| in_node_list(attempt)) {
            Some(count) => Some(Self::Known(count)),
            None => by_batch_step(attempt, held).map(Self::Guessed),
        }
    }

    pub fn get(self) -> u64 {
        let (Self::Known(count) | Self::Guessed(count)) = self;
        count
    }
}

fn in_node_list(attempt: Records) -> Option<u64> {
    let list = attempt.job.pool().raw(node_list(attempt.with_role(Role::Job))?);
    // A column may have cut it off, as in `cn[001-004,0+`.
    if list.ends_with('+') {
        return None;
    }
    Some(hosts::ranges(list, MAX_HOSTS)?.iter().map(|range| range.last - range.first + 1).sum())
}

/// The batch step is given all that the job has on its first node.
fn by_batch_step(attempt: Records, held: &Resources) -> Option<u64> {
    let batch = attempt.steps().find(|step| step.latest(|record| record.step()) == Some("batch"))?;
    let first = batch.latest(|record| record.count(Field::AllocCpus).or(record.count(Field::NumCpus)))?;
    let all = held.cpus?;
    // Old releases give every batch step one CPU.
    if first > 1 && first < all { Some(all.div_ceil(first)) } else { None }
}
