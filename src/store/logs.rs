//! Finds which job each log belongs to. The evidence, strongest first:
//!
//! 1. The user's own choice.
//! 2. Slurm's messages, records or the spool path in the log itself.
//! 3. The job's StdOut or StdErr, or the folder of a pipeline's task.
//! 4. An id in the log's name.
//! 5. There being only one job, in the same paste or at all, or only one in the paste that failed.
//!
//! A job that never started takes only a log that has its id. A log that fits no job is a job by itself.

pub use super::log_name::base_name;

use super::index::Catalog;
use super::log_candidate::Candidate;
use super::log_finder::JobFinder;
use super::log_name::LogName;
use super::place::{LogPlace, SourceId};
use crate::slurm::id::{JobId, Part};
use rustc_hash::FxHashMap as HashMap;

/// More logs with no id than this are a sweep's, and not all of the only job that is loaded.
const MAX_STRAYS_OF_ONLY_JOB: usize = 4;

/// Names a job as its address does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JobKey {
    pub id: JobId,
    pub owner: u8,
}

/// What is remembered of logs as files come and go.
#[derive(Default)]
pub(super) struct LogChoices {
    /// The jobs that the user gave logs to.
    pub chosen: HashMap<SourceId, JobKey>,
    /// The number in the address of each log that has been a job with no id.
    numbers: HashMap<(SourceId, usize), u32>,
}

#[derive(Default)]
pub(super) struct Placement {
    /// Each log's job.
    pub logs: Vec<(JobKey, LogPlace)>,
    /// The jobs that only their logs show, in order.
    pub lone_jobs: Vec<JobId>,
}

pub(super) fn place_logs(catalog: Catalog, choices: &mut LogChoices) -> Placement {
    let placement = place_as_chosen(catalog, choices);
    // A choice lapses when its job is gone.
    let choice_count = choices.chosen.len();
    choices.chosen.retain(|_, job| catalog.find(job.id, job.owner).is_some() || placement.lone_jobs.contains(&job.id));
    if choices.chosen.len() < choice_count { place_as_chosen(catalog, choices) } else { placement }
}

fn place_as_chosen(catalog: Catalog, choices: &mut LogChoices) -> Placement {
    let mut placement = Placement::default();
    let mut candidates = Vec::new();
    for (index, source) in catalog.replayer.sources.iter().enumerate() {
        for (part_index, part) in source.logs.iter().enumerate() {
            let place = LogPlace { source: index, part: part_index };
            // Of a paste's several logs, the user is asked only about those that fitted no job.
            let is_open_to_choice = source.logs.len() == 1 || choices.numbers.contains_key(&(source.id, part_index));
            if let Some(job) = choices.chosen.get(&source.id).filter(|_| is_open_to_choice) {
                placement.logs.push((*job, place));
            } else if !part.log.tail.is_empty() || source.bytes == 0 {
                candidates.push(Candidate { place, source, part, name: LogName::parse(source.path_of(part)) });
            }
        }
    }
    if candidates.is_empty() {
        return placement;
    }
    let finder = JobFinder::new(catalog, &candidates);
    let mut strays = Vec::new();
    for log in &candidates {
        match finder.find(log) {
            Some(job) => placement.logs.push((key_of(catalog, job), log.place)),
            None if log.is_pasted_apart() || log.source.records() == 0 || log.stands_alone() => strays.push(log),
            None => {}
        }
    }
    place_strays(catalog, strays, choices, &mut placement);
    placement
}

fn key_of(catalog: Catalog, job: usize) -> JobKey {
    JobKey { id: catalog.jobs[job].id, owner: catalog.jobs[job].owner }
}

/// Places the logs that fit no job that has records.
fn place_strays(catalog: Catalog, mut strays: Vec<&Candidate>, choices: &mut LogChoices, placement: &mut Placement) {
    let only_job = if catalog.jobs.len() == 1 { Some(0) } else { catalog.job_in_detail() };
    if let Some(only) = only_job.filter(|only| catalog.jobs[*only].rows().any(|row| !row.never_started)) {
        let is_log = |log: &Candidate| log.is_plainly_a_log() || (log.name.is_some() && log.source.bytes > 0);
        let fits = |log: &Candidate| is_log(log) && log.may_be_of(catalog.jobs[only].id);
        if strays.iter().filter(|log| fits(log)).count() <= MAX_STRAYS_OF_ONLY_JOB {
            placement.logs.extend(strays.extract_if(.., |log| fits(log)).map(|log| (key_of(catalog, only), log.place)));
        }
    }

    // An id that is loaded, and yet fitted no job, is shared by several.
    let lone_id = |log: &Candidate| log.own_id().or(log.submitted_id()).filter(|id| catalog.with_id(*id).is_empty());
    let mut lone_jobs: Vec<JobId> =
        strays.iter().filter(|log| log.is_plainly_a_log()).filter_map(|log| lone_id(log)).collect();
    lone_jobs.sort();
    lone_jobs.dedup();
    let unnumbered = strays.iter().filter(|log| log.is_plainly_a_log() && lone_id(log).is_none()).count();
    let only_lone_job = match lone_jobs[..] {
        [only] if catalog.jobs.is_empty() && unnumbered <= MAX_STRAYS_OF_ONLY_JOB => Some(only),
        _ => None,
    };
    for log in strays {
        let id = match lone_id(log) {
            // An empty `.err` goes with its `.out`.
            Some(id) if lone_jobs.binary_search(&id).is_ok() => id,
            None if log.is_plainly_a_log() => only_lone_job.unwrap_or_else(|| choices.unnumbered_id(log)),
            _ => continue,
        };
        placement.lone_jobs.push(id);
        placement.logs.push((JobKey { id, owner: 0 }, log.place));
    }
    placement.lone_jobs.sort();
    placement.lone_jobs.dedup();
}

impl LogChoices {
    fn unnumbered_id(&mut self, log: &Candidate) -> JobId {
        let next = self.numbers.len() as u32 + 1;
        JobId {
            number: 0,
            part: Part::Unnumbered(*self.numbers.entry((log.source.id, log.place.part)).or_insert(next)),
        }
    }
}
