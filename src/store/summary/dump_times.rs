//! `sacct` does not say when it ran, but that was no earlier than the latest event in its output. A job that it shows as
//! pending was waiting until then.

use super::Summary;
use crate::slurm::id::JobId;
use crate::slurm::time::Time;
use crate::store::job::Job;
use crate::store::place::SourceId;
use rustc_hash::FxHashMap as HashMap;

#[derive(Default)]
pub(super) struct DumpTimes {
    latest: HashMap<SourceId, LatestEvent>,
    undated: Vec<Undated>,
}

#[derive(Default)]
struct LatestEvent {
    time: Time,
    /// `None` once that job has been forgotten, until another shows as late a time.
    shown_by: Option<JobId>,
}

/// A waiting job whose row does not say when it was seen.
struct Undated {
    id: JobId,
    owner: u8,
    source: SourceId,
}

impl DumpTimes {
    pub fn note(&mut self, job: Job, summary: &Summary) {
        let Some(entry) = job.history.entries.last() else { return };
        if entry.captured.is_some() || !job.record(entry).format().is_accounting() {
            return;
        }
        let (latest, time) =
            (self.latest.entry(entry.source_id).or_default(), summary.latest.last_seen().unwrap_or_default());
        if time >= latest.time {
            *latest = LatestEvent { time, shown_by: Some(summary.id) };
        }
        if summary.is_waiting() {
            self.undated.push(Undated { id: summary.id, owner: summary.owner, source: entry.source_id });
        }
    }

    pub fn forget(&mut self, is_changed: impl Fn(JobId) -> bool) {
        self.undated.retain(|job| !is_changed(job.id));
        for latest in self.latest.values_mut() {
            latest.shown_by.take_if(|id| is_changed(*id));
        }
    }

    /// Whether a waiting job's time rests on a job that has since changed. Only a look at every job finds the new one.
    pub fn are_stale(&self) -> bool {
        self.undated.iter().any(|job| self.latest[&job.source].shown_by.is_none())
    }

    /// `jobs` are in order of id.
    pub fn date(&self, jobs: &mut [Summary]) {
        for Undated { id, owner, source } in &self.undated {
            let first = jobs.partition_point(|job| job.id < *id);
            if let Some(job) = jobs[first..].iter_mut().find(|job| job.owner == *owner) {
                job.latest.set_last_seen(self.latest[source].time);
            }
        }
    }
}
