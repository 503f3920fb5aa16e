//! Finds which job each log belongs to. The evidence, strongest first:
//!
//! 1. The user's own choice.
//! 2. Slurm's messages, records or the spool path in the log itself.
//! 3. The job's StdOut or StdErr, or the folder of a pipeline's task.
//! 4. An id in the log's name.
//! 5. There being only one job.
//!
//! A log that fits no job is a job by itself.

pub use super::log_name::{base_name, id_in_name};

use super::history::History;
use super::index::Catalog;
use super::log_name::{LogName, cromwell_job_name, task_folder, task_key};
use super::place::SourceId;
use super::source::Source;
use super::summary::{Label, Measure};
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use rustc_hash::FxHashMap as HashMap;

/// If more logs than this fit a job's path equally well, the path says nothing.
const MAX_NAMESAKES: usize = 16;
/// Paths are compared by at most this many parts, from the end.
const MAX_PATH_PARTS: usize = 16;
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
    numbers: HashMap<SourceId, u32>,
}

#[derive(Default)]
pub(super) struct Placement {
    /// Each log's job, by the log's place among the sources.
    pub logs: Vec<(JobKey, usize)>,
    /// The jobs that only their logs show, in order.
    pub lone_jobs: Vec<JobId>,
}

/// A source that may be a log.
struct Candidate<'a> {
    index: usize,
    source: &'a Source,
    name: Option<LogName>,
}

/// What a source's text shows, as against its name.
struct Content {
    is_job_log: bool,
    /// From a path such as `/var/spool/slurmd/job00123/slurm_script`. For an array task it is the task's own number.
    spool_id: Option<JobId>,
}

fn content(source: &Source) -> Content {
    Content { is_job_log: !source.log.clues.is_empty(), spool_id: None }
}

impl Candidate<'_> {
    fn path(&self) -> &str {
        self.source.name.as_written().trim_end_matches(".gz")
    }

    /// The job of the last of Slurm's messages in it, or else the only one that it has records of.
    fn recorded_id(&self) -> Option<JobId> {
        let journal = &self.source.journal;
        if !journal.formats.is_only(Format::Log) && !content(self.source).is_job_log {
            return None;
        }
        let last_message = journal.chains.iter().rfind(|chain| chain.formats.contains(Format::Log));
        // The one job still in the queue need not be the one whose log is pasted beside it.
        let is_of_other_job = !journal.has_details() && content(self.source).spool_id.is_some();
        last_message.map(|chain| chain.id).or(journal.only_job().filter(|_| !is_of_other_job))
    }

    /// Whether it is a log beyond doubt, and so a job even if nothing else is known of one.
    fn is_plainly_a_log(&self) -> bool {
        let is_named_for_a_job = self.name.as_ref().is_some_and(|name| name.id.is_some());
        let has_signs = content(self.source).is_job_log || is_named_for_a_job || task_folder(self.path()).is_some();
        has_signs && self.source.bytes > 0
    }

    /// The id of its job, where no such job is loaded. A task is better known as `500_5` than by its own number.
    fn own_id(&self) -> Option<JobId> {
        let named = self.name.as_ref().and_then(|name| name.id);
        let is_certain = self.name.as_ref().is_some_and(|name| name.is_certain);
        match (named, content(self.source).spool_id) {
            (Some(task), Some(spool)) if task.part != Part::Whole && task.number <= spool.number && is_certain => named,
            (_, spool) => spool.or(named),
        }
    }

    /// Whether nothing in it says that it is of another job. `resnet_1024.log` may well be job 8123456's.
    fn may_be_of(&self, job: JobId) -> bool {
        let Some(id) = self.own_id() else { return true };
        let is_guess = content(self.source).spool_id.is_none() && self.name.as_ref().is_some_and(|it| !it.is_certain);
        let digits = |id: JobId| id.number.checked_ilog10().unwrap_or(0);
        is_guess && digits(id).abs_diff(digits(job)) > 1
    }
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
        if let Some(job) = choices.chosen.get(&source.id) {
            placement.logs.push((*job, index));
        } else if !source.log.tail.is_empty() || source.bytes == 0 {
            candidates.push(Candidate { index, source, name: LogName::parse(source.name.as_written()) });
        }
    }
    if candidates.is_empty() {
        return placement;
    }
    let finder = JobFinder::new(catalog, &candidates);
    let mut strays = Vec::new();
    for log in &candidates {
        match finder.find(log) {
            Some(job) => placement.logs.push((key_of(catalog, job), log.index)),
            None if log.source.records() == 0 || (!log.source.journal.has_details() && content(log.source).is_job_log) => strays.push(log),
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
            placement.logs.extend(strays.extract_if(.., |log| fits(log)).map(|log| (key_of(catalog, only), log.index)));
        }
    }

    // An id that is loaded, and yet fitted no job, is shared by several.
    let lone_id = |log: &Candidate| log.own_id().filter(|id| catalog.with_id(*id).is_empty());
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
            None if log.is_plainly_a_log() => only_lone_job.unwrap_or_else(|| choices.unnumbered_id(log.source.id)),
            _ => continue,
        };
        placement.lone_jobs.push(id);
        placement.logs.push((JobKey { id, owner: 0 }, log.index));
    }
    placement.lone_jobs.sort();
    placement.lone_jobs.dedup();
}

impl LogChoices {
    fn unnumbered_id(&mut self, source: SourceId) -> JobId {
        let next = self.numbers.len() as u32 + 1;
        JobId { number: 0, part: Part::Unnumbered(*self.numbers.entry(source).or_insert(next)) }
    }
}

/// The job whose path fits a log best. There is none if two fit equally well.
struct PathFit {
    /// How many parts of the two paths are the same, from the end.
    parts: usize,
    job: Option<usize>,
}

/// Finds jobs that have records, by their place in the catalog.
struct JobFinder<'a> {
    catalog: Catalog<'a>,
    by_own_number: HashMap<u32, usize>,
    /// By the log's place among the sources.
    by_path: HashMap<usize, PathFit>,
}

impl<'a> JobFinder<'a> {
    fn new(catalog: Catalog<'a>, logs: &[Candidate]) -> Self {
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

    fn note_fit(&mut self, log: usize, job: usize, parts: usize) {
        let best = self.by_path.entry(log).or_insert(PathFit { parts, job: Some(job) });
        if parts > best.parts {
            *best = PathFit { parts, job: Some(job) };
        } else if parts == best.parts && best.job != Some(job) {
            best.job = None;
        }
    }

    fn match_output_paths(&mut self, logs: &[Candidate]) {
        let mut by_ending: HashMap<&str, Vec<usize>> = HashMap::default();
        for log in logs {
            // A task's log has the name of every other's, so its name alone is no match.
            let too_short = if task_folder(log.path()).is_some() { 2 } else { 0 };
            for (parts, ending) in endings(log.path()).enumerate() {
                let fitting = by_ending.entry(ending).or_default();
                if parts >= too_short {
                    fitting.push(log.index);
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
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::default();
        for log in logs {
            let Some(key) = task_folder(log.path()).map(task_key) else { continue };
            for key in cromwell_job_name(key).into_iter().chain([key.into()]) {
                by_key.entry(key).or_default().push(log.index);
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

    fn find(&self, log: &Candidate) -> Option<usize> {
        if let Some(job) = log.recorded_id().and_then(|id| self.with_records_from(log.source, id)) {
            return Some(job);
        }
        let spool_id = content(log.source).spool_id;
        if let Some(job) = spool_id.and_then(|id| self.only_with_id(id)) {
            return Some(job);
        }
        // A later job may have written over the file. A task's own number is often not known.
        let is_possible = |job: &usize| {
            let id = self.catalog.jobs[*job].id;
            id.part != Part::Whole || spool_id.is_none_or(|spool| spool == id)
        };
        let by_name = || log.name.as_ref()?.possible_ids.iter().find_map(|id| self.only_with_id(*id));
        self.by_path.get(&log.index).and_then(|fit| fit.job).or_else(by_name).filter(is_possible)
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
            0 => Some(self.catalog.with_id(JobId::whole(id.number))).filter(|jobs| jobs.len() == 1).map(|jobs| jobs.start),
            _ => None,
        }
    }
}

/// The last part of a path, then the last two, and so on.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]).take(MAX_PATH_PARTS)
}
