//! Makes every job's summary, and finds the way back from a summary to the job's records.

use super::address::Addresses;
use super::clock::{ClusterOffsets, Reading};
use super::dependencies::Dependencies;
use super::history::History;
use super::job::Job;
use super::links::Link;
use super::replay::Replayer;
use super::summary::{Summaries, Summary};
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use std::ops::Range;

/// Every job's summary, and what the jobs showed of their clusters' clocks.
#[derive(Default)]
pub struct Index {
    pub jobs: Summaries,
    pub dependencies: Dependencies,
    pub offsets: ClusterOffsets,
    pub has_job_in_browser_zone: bool,
}

impl Index {
    /// `links` are in order of id.
    pub fn new(replayer: Replayer, links: &[Link], addresses: &mut Addresses) -> Self {
        let mut index = Self::default();
        index.add_all(replayer, links.chunk_by(|a, b| a.id == b.id), addresses);
        index
    }

    /// Makes the jobs with these ascending numbers again, and keeps the rest. A number stands for all of an array.
    pub fn update(&mut self, replayer: Replayer, links: &[Link], numbers: &[u32], addresses: &mut Addresses) {
        let is_changed = |id: JobId| numbers.binary_search(&id.number).is_ok();
        self.jobs.forget(is_changed);
        self.dependencies.forget(is_changed);
        let mut numbers = numbers.iter().peekable();
        let changed = links.chunk_by(|a, b| a.id == b.id).filter(move |links| {
            while numbers.next_if(|number| **number < links[0].id.number).is_some() {}
            numbers.peek() == Some(&&links[0].id.number)
        });
        self.add_all(replayer, changed, addresses);
        self.dependencies.sort();
    }

    /// Such a job's clock may rest on another's.
    pub fn has_epoch_times(&self) -> bool {
        self.has_job_in_browser_zone || !self.offsets.is_empty()
    }

    fn add_all<'a>(
        &mut self,
        replayer: Replayer,
        ids: impl Iterator<Item = &'a [Link]> + Clone,
        addresses: &mut Addresses,
    ) {
        self.jobs.reserve(ids.clone().count());
        let mut history = History::default();
        for links in ids {
            self.add(replayer, links, addresses, &mut history);
        }
    }

    /// Adds the jobs of one id. A browser optimises a function only between calls, so this must stay out of the loop
    /// that is entered once.
    #[inline(never)]
    fn add(&mut self, replayer: Replayer, links: &[Link], addresses: &mut Addresses, history: &mut History) {
        let id = links[0].id;
        let own_number = links.iter().map(|link| replayer.chain(link).own_number).max().unwrap_or(0);
        let mut add = |jobs: &[Job]| {
            for (job, number) in jobs.iter().zip(addresses.assign(id, jobs)) {
                self.note_clock(job.history);
                self.dependencies.gather(*job, *number);
                self.jobs.add(*job, *number, own_number);
            }
        };
        match replayer.replay(id, links, history) {
            None => add(&[replayer.job(history)]),
            Some(histories) => add(&histories.iter().map(|history| replayer.job(history)).collect::<Vec<_>>()),
        }
    }

    fn note_clock(&mut self, history: &History) {
        match history.clock.reading {
            Reading::Written => {}
            Reading::Matched(offset) => self.offsets.add(offset),
            Reading::Browser { .. } => self.has_job_in_browser_zone = true,
        }
    }
}

/// The jobs that have been built, with all that it takes to replay them.
#[derive(Clone, Copy)]
pub struct Catalog<'a> {
    /// In order of id.
    pub jobs: &'a [Summary],
    pub replayer: Replayer<'a>,
    pub links: &'a [Link],
    pub addresses: &'a Addresses,
}

impl<'a> Catalog<'a> {
    pub fn pool(self) -> &'a Pool {
        &self.replayer.interner.pool
    }

    pub fn with_id(self, id: JobId) -> Range<usize> {
        self.jobs.partition_point(|job| job.id < id)..self.jobs.partition_point(|job| job.id <= id)
    }

    pub fn find(self, id: JobId, owner: u8) -> Option<usize> {
        self.with_id(id).find(|index| self.jobs[*index].owner == owner)
    }

    /// The one job of which more is known than a queue's row.
    pub fn job_in_detail(self) -> Option<usize> {
        let is_in_detail = |index: &usize| {
            let links = self.links_of(*index);
            links.is_empty() || links.iter().any(|link| !self.replayer.chain(link).formats.is_queue())
        };
        let mut jobs = (0..self.jobs.len()).filter(is_in_detail);
        match (jobs.next(), jobs.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// A job known only from its log has none.
    fn links_of(self, index: usize) -> &'a [Link] {
        let id = self.jobs[index].id;
        let from_first = &self.links[self.links.partition_point(|link| link.id < id)..];
        &from_first[..from_first.iter().take_while(|link| link.id == id).count()]
    }

    pub fn replay(self, index: usize, history: &'a mut History) -> Job<'a> {
        let summary = &self.jobs[index];

        if let Some(mut jobs) = self.replayer.replay(summary.id, self.links_of(index), history) {
            *history = jobs.swap_remove(self.addresses.place_of(summary.id, summary.owner).unwrap_or(0));
        }
        self.replayer.job(history)
    }
}
