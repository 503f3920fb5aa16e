//! Brings the jobs up to date with the sources, and gives them their logs, scripts and GPU samples.

use super::clock::ClusterOffsets;
use super::history::History;
use super::index::Index;
use super::place::SourceId;
use super::{LogAttachment, Store, links, logs, scripts};
use rustc_hash::FxHashMap as HashMap;
use std::cell::OnceCell;

/// With fewer, the page might open on one job and then leave it again.
const LEAST_JOBS_SHOWN_EARLY: usize = 100;

impl Store {
    /// Whether enough has been read since the last `rebuild` to be worth showing while the rest loads. Each showing
    /// costs a pass over all the jobs, so they come ever more seldom.
    pub fn has_much_unbuilt(&self) -> bool {
        self.chains >= LEAST_JOBS_SHOWN_EARLY.max(4 * self.links.len())
    }

    /// Merges the sources into jobs. Only the jobs whose records have changed are made again.
    pub fn rebuild(&mut self) {
        self.sources.sort_by(|a, b| (&a.name, a.bytes).cmp(&(&b.name, b.bytes)));
        self.committed = self.sources.len();
        let places = self.sources.iter().enumerate().map(|(place, source)| (source.id, place)).collect();
        let old_places = std::mem::replace(&mut self.source_places, places);
        let changed = self.relink(&old_places);
        self.build_jobs(&changed);
        self.attach_logs();
        self.attach_scripts();
        self.attach_gpu_samples();
        self.cluster = OnceCell::new();
    }

    /// Returns the numbers of the jobs that must be made again, in order.
    fn relink(&mut self, old_places: &HashMap<SourceId, usize>) -> Vec<u32> {
        let mut new_places = vec![None; old_places.len()];
        for (source, old_place) in old_places {
            new_places[*old_place] = self.source_places.get(source).map(|place| *place as u32);
        }
        let old_links = std::mem::replace(&mut self.links, links::link_chains(&self.sources));
        let mut changed = links::changed_numbers(&old_links, &self.links, &new_places);
        // Logs and GPU samples find their jobs afresh, so what they gave is taken back.
        changed.extend(self.lone_jobs.iter().map(|id| id.number));
        changed.extend(self.gpu_attachments.iter().map(|attachment| self.jobs[attachment.job].id.number));
        changed.sort();
        changed
    }

    fn build_jobs(&mut self, changed: &[u32]) {
        self.offsets = ClusterOffsets::default();
        let mut addresses = std::mem::take(&mut self.addresses);
        let (jobs, dependencies) = (std::mem::take(&mut self.jobs), std::mem::take(&mut self.dependencies));
        let mut index = Index { jobs, dependencies, ..Index::default() };
        let mut needs_all = index.jobs.is_empty() || self.has_epoch_times;
        if !needs_all {
            index.update(self.replayer(), &self.links, changed, &mut addresses);
            needs_all = index.jobs.are_stale() || index.has_epoch_times();
        }
        if needs_all {
            // The old jobs are dropped first, since there may be millions.
            drop(index);
            index = Index::new(self.replayer(), &self.links, &mut addresses);
        }
        self.has_epoch_times = index.has_epoch_times();
        if index.has_job_in_browser_zone && !index.offsets.is_empty() {
            // Some jobs showed their cluster's offset from UTC, so its other jobs can be put on the same clock.
            self.offsets = index.offsets;
            drop(index.jobs);
            index = Index::new(self.replayer(), &self.links, &mut addresses);
        }
        self.addresses = addresses;
        self.dependencies = index.dependencies;
        self.jobs = index.jobs;
        self.jobs.finish(&mut self.interner.pool);
    }

    fn attach_logs(&mut self) {
        let mut choices = std::mem::take(&mut self.log_choices);
        let placement = logs::place_logs(self.catalog(), &mut choices);
        self.log_choices = choices;

        let mut jobs = std::mem::take(&mut self.jobs);
        for &id in &placement.lone_jobs {
            jobs.add(self.job(&History { id, ..History::default() }), 0, 0);
        }
        jobs.finish(&mut self.interner.pool);
        self.jobs = jobs;
        self.lone_jobs = placement.lone_jobs;

        self.attachments.clear();
        self.sources.iter_mut().for_each(|source| source.is_attached = false);
        for (key, log) in placement.logs {
            if let Some(job) = self.catalog().find(key.id, key.owner) {
                self.attachments.push(LogAttachment { job, log });
                self.sources[log.source].is_attached = true;
            }
        }
        self.attachments.sort();
    }

    /// The job of each source whose logs are all of one job, or of one array.
    pub(super) fn jobs_of_logs(&self) -> HashMap<usize, usize> {
        let mut jobs: HashMap<usize, Option<usize>> = HashMap::default();
        for LogAttachment { job, log } in &self.attachments {
            let first = jobs.entry(log.source).or_insert(Some(*job));
            first.take_if(|first| self.jobs[*first].id.number != self.jobs[*job].id.number);
        }
        jobs.into_iter().filter_map(|(source, job)| Some((source, job?))).collect()
    }

    fn attach_scripts(&mut self) {
        let job_of_log = self.jobs_of_logs();
        let job_of_paste = |source: usize| {
            let journal = &self.sources[source].journal;
            let recorded = journal.only_job().map(|id| self.with_id(id)).filter(|jobs| jobs.len() == 1);
            job_of_log.get(&source).copied().or(recorded.map(|jobs| jobs.start))
        };
        self.scripts = scripts::place_scripts(self.catalog(), job_of_paste);
    }
}
