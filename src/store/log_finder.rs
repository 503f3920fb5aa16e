//! Finds a log's job among those that have records.

use super::history::History;
use super::index::Catalog;
use super::log_candidate::Candidate;
use super::log_name::{cromwell_job_name, task_folder, task_key};
use super::place::LogPlace;
use super::source::Source;
use super::summary::{Label, Measure};
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use rustc_hash::FxHashMap as HashMap;

/// If more logs than this fit a job's path equally well, the path says nothing.
const MAX_NAMESAKES: usize = 16;
/// Among more jobs than this, a paste's log need not be of any.
const MAX_JOBS_OF_PASTE: usize = 100;
/// Paths are compared by at most this many parts, from the end.
const MAX_PATH_PARTS: usize = 16;

/// The job whose path fits a log best. There is none if two fit equally well.
struct PathFit {
    /// How many parts of the two paths are the same, from the end.
    parts: usize,
    job: Option<usize>,
}

/// Finds jobs that have records, by their place in the catalog.
pub struct JobFinder<'a> {
    catalog: Catalog<'a>,
    by_own_number: HashMap<u32, usize>,
    by_path: HashMap<LogPlace, PathFit>,
}

impl<'a> JobFinder<'a> {
    pub fn new(catalog: Catalog<'a>, logs: &[Candidate]) -> Self {
        let mut finder = Self { catalog, by_own_number: HashMap::default(), by_path: HashMap::default() };
        for (index, job) in catalog.jobs.iter().enumerate() {
            let leader = if job.id.part == Part::Component(0) { Some(job.id.number) } else { None };
            if let Some(number) = job.get(Measure::OwnNumber).map(|number| number as u32).or(leader) {
                finder.by_own_number.insert(number, index);
            }
        }
        finder.match_output_paths(logs);
        finder.match_task_folders(logs);
        finder
    }

    fn note_fit(&mut self, log: LogPlace, job: usize, parts: usize) {
        let best = self.by_path.entry(log).or_insert(PathFit { parts, job: Some(job) });
        if parts > best.parts {
            *best = PathFit { parts, job: Some(job) };
        } else if parts == best.parts && best.job != Some(job) {
            best.job = None;
        }
    }

    fn match_output_paths(&mut self, logs: &[Candidate]) {
        let mut by_ending: HashMap<&str, Vec<LogPlace>> = HashMap::default();
        for log in logs {
            // A task's log has the name of every other's, so its name alone is no match.
            let too_short = if task_folder(log.path()).is_some() { 2 } else { 0 };
            for (parts, ending) in endings(log.path()).enumerate() {
                let fitting = by_ending.entry(ending).or_default();
                if parts >= too_short {
                    fitting.push(log.place);
                }
            }
        }
        let catalog = self.catalog;
        for (job, summary) in catalog.jobs.iter().enumerate() {
            for path in summary.log_paths(catalog.pool()) {
                let matches = endings(path.as_written()).map_while(|ending| by_ending.get(ending));
                let Some((last, fitting)) = matches.enumerate().last() else { continue };
                if fitting.len() <= MAX_NAMESAKES {
                    fitting.iter().for_each(|log| self.note_fit(*log, job, last + 1));
                }
            }
        }
    }

    /// A task's job has the task's folder as its WorkDir, which only a replay gives.
    fn match_task_folders(&mut self, logs: &[Candidate]) {
        let mut by_key: HashMap<String, Vec<LogPlace>> = HashMap::default();
        for log in logs {
            let Some(key) = task_folder(log.path()).map(task_key) else { continue };
            for key in cromwell_job_name(key).into_iter().chain([key.into()]) {
                by_key.entry(key).or_default().push(log.place);
            }
        }
        if by_key.is_empty() {
            return;
        }
        let (catalog, mut history) = (self.catalog, History::default());
        for (job, summary) in catalog.jobs.iter().enumerate() {
            let work_dir = catalog.replay(job, &mut history).latest(|record| record.text(Field::WorkDir));
            let name = summary.label(Label::Name).map(|name| catalog.pool().raw(name));
            let fitting = work_dir.and_then(|folder| by_key.get(task_key(folder))).or_else(|| by_key.get(name?));
            if let Some(fitting) = fitting.filter(|fitting| fitting.len() <= MAX_NAMESAKES) {
                fitting.iter().for_each(|log| self.note_fit(*log, job, MAX_PATH_PARTS));
            }
        }
    }

    pub fn find(&self, log: &Candidate) -> Option<usize> {
        let in_source = |id| self.with_records_from(log.source, id);
        // Only an id can show that a job ran whose records say that it never started.
        let has_started = |job: &usize| self.catalog.jobs[*job].rows().any(|row| !row.never_started);
        let recorded = || in_source(log.recorded_id()?).filter(has_started);
        if let Some(job) = log.id_in_messages().map_or_else(recorded, in_source) {
            return Some(job);
        }
        let spool_id = log.spool_id();
        if let Some(job) = spool_id.and_then(|id| self.only_with_id(id)) {
            return Some(job);
        }
        // A later job may have written over the file. A task's own number is often not known.
        let is_possible = |job: &usize| {
            let id = self.catalog.jobs[*job].id;
            id.part != Part::Whole || spool_id.is_none_or(|spool| spool == id)
        };
        let by_name = || log.name.as_ref()?.possible_ids.iter().find_map(|id| self.only_with_id(*id));
        let by_path = self.by_path.get(&log.place).and_then(|fit| fit.job).filter(has_started);
        let named = by_path.or_else(by_name).filter(is_possible);
        named.or_else(|| in_source(log.job_of_paste()?).filter(has_started)).or_else(|| self.only_failure(log))
    }

    /// Of the jobs that are pasted with an error, the only one that failed.
    fn only_failure(&self, log: &Candidate) -> Option<usize> {
        let chains = &log.source.journal.chains;
        if chains.len() > MAX_JOBS_OF_PASTE || log.part.errors.blocks.is_empty() || !log.has_job_output() {
            return None;
        }
        let jobs = chains.iter().filter_map(|chain| self.with_records_from(log.source, chain.id));
        let mut failed = jobs.filter(|job| self.catalog.jobs[*job].has_failed());
        let first = failed.next()?;
        if failed.all(|job| job == first) && log.may_be_of(self.catalog.jobs[first].id) { Some(first) } else { None }
    }

    fn with_records_from(&self, source: &Source, id: JobId) -> Option<usize> {
        self.only_with_id(id).or_else(|| {
            let mut history = History::default();
            self.catalog.with_id(id).find(|job| {
                self.catalog.replay(*job, &mut history).history.entries.iter().any(|it| it.source_id == source.id)
            })
        })
    }

    fn only_with_id(&self, id: JobId) -> Option<usize> {
        let jobs = self.catalog.with_id(id);
        match jobs.len() {
            1 => Some(jobs.start),
            0 if id.part == Part::Whole => self.by_own_number.get(&id.number).copied(),
            // A number after the id is a task only if the job is an array.
            0 => Some(self.catalog.with_id(JobId::whole(id.number)))
                .filter(|jobs| jobs.len() == 1)
                .map(|jobs| jobs.start),
            _ => None,
        }
    }
}

/// The last part of a path, then the last two, and so on.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]).take(MAX_PATH_PARTS)
}
