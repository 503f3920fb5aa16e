//! Reads a job's records back from the journals, and arranges them as a `History`.

use super::clock::{Clock, ClusterOffsets};
use super::history::{History, RecordMeta, Role};
use super::job::{Job, TresCache};
use super::journal::Chain;
use super::links::Link;
use super::owners::{self, MAX_JOBS_OF_AN_ID};
use super::source::Source;
use super::values::RecordValues;
use super::{order, reuse, split};
use crate::read::record::Interner;
use crate::slurm::id::JobId;
use crate::slurm::state::Stage;
use crate::slurm::time::Zone;
use std::rc::Rc;

/// All that a replay reads.
#[derive(Clone, Copy)]
pub struct Replayer<'a> {
    pub sources: &'a [Source],
    pub interner: &'a Interner,
    pub browser_zone: Zone,
    pub offsets: &'a ClusterOffsets,
    pub tres_cache: &'a TresCache,
}

impl<'a> Replayer<'a> {
    pub fn job(self, history: &'a History) -> Job<'a> {
        Job { history, pool: &self.interner.pool, tres_cache: self.tres_cache }
    }

    pub fn chain(self, link: &Link) -> &'a Chain {
        &self.sources[link.source as usize].journal.chains[link.chain as usize]
    }

    /// Replays an id's links into `history`. If they are of several jobs, as they seldom are, it returns the history of
    /// each instead, in an order that does not depend on the files'.
    pub fn replay(self, id: JobId, links: &[Link], history: &mut History) -> Option<Vec<History>> {
        self.load(id, links, history);
        let pool = &self.interner.pool;
        let owner_count = owners::assign(history, pool);
        if owner_count == 1 {
            self.arrange(history);
            if !reuse::is_reused(history, pool) {
                return None;
            }
            return Some(self.split_at_reuses(history, MAX_JOBS_OF_AN_ID));
        }
        let mut jobs = Vec::new();
        for owner in 0..owner_count {
            let mut of_owner = self.extract(history, history.entries.iter().filter(|entry| entry.owner == owner));
            if !of_owner.entries.is_empty() {
                self.arrange(&mut of_owner);
                let later_owners = usize::from(owner_count - owner - 1);
                jobs.extend(self.split_at_reuses(&of_owner, MAX_JOBS_OF_AN_ID - later_owners - jobs.len()));
            }
        }
        Some(jobs)
    }

    fn split_at_reuses(self, history: &History, most: usize) -> Vec<History> {
        let jobs = reuse::jobs_in(history, &self.interner.pool, most);
        jobs.into_iter().map(|range| self.extract(history, history.entries[range].iter())).collect()
    }

    fn load(self, id: JobId, links: &[Link], history: &mut History) {
        let History { entries, values, .. } = history;
        entries.clear();
        values.clear();
        history.id = id;
        history.is_partial = false;
        for link in links {
            let source = &self.sources[link.source as usize];
            history.is_partial |= source.is_partial;
            let first = entries.len();
            source.journal.replay(link.chain as usize, self.interner, values, |record| {
                let above = entries[first..].last();
                // sstat has no row for the job to mark where the next sample begins, so only the next line will do.
                let in_same_table =
                    above.filter(|above| record.shape.format.is_accounting() || above.line.abs_diff(record.line) == 1);
                let fields = RecordValues { pool: &self.interner.pool, shape: record.shape, values: record.values };
                entries.push(RecordMeta {
                    source: link.source,
                    source_id: source.id,
                    line: record.line,
                    step: fields.step_order(in_same_table.and_then(|above| above.step)),
                    follows: above.is_some(),
                    format: record.shape.format,
                    shape: Rc::clone(record.shape),
                    values: record.start..record.start + record.values.len(),
                    // `arrange` works out the rest.
                    role: Role::Job,
                    state: None,
                    stage: Stage::Live,
                    captured: None,
                    owner: 0,
                    attempt: 0,
                    segment: 0,
                    progress: 0,
                    recency: 0,
                });
            });
        }
    }

    /// Puts one owner's records in order.
    fn arrange(self, history: &mut History) {
        let pool = &self.interner.pool;
        history.clock = Clock::find(history.all(pool), self.browser_zone, self.offsets);
        let own_records = order::classify(history, pool);
        if own_records > 1 {
            split::into_attempts(history, pool);
            order::mark_segments(history, pool);
            order::mark_recency(history);
        }
        order::sort(history, pool);
    }

    /// A history of only some of another's entries.
    fn extract<'e>(self, whole: &History, entries: impl Iterator<Item = &'e RecordMeta>) -> History {
        let mut part = History { id: whole.id, clock: whole.clock, ..History::default() };
        for entry in entries {
            let start = part.values.len();
            part.values.extend_from_slice(&whole.values[entry.values.clone()]);
            part.entries.push(RecordMeta { values: start..part.values.len(), ..entry.clone() });
            part.is_partial |= self.sources[entry.source as usize].is_partial;
        }
        part
    }
}
