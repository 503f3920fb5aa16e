//! Finds which jobs each batch script and each pasted sbatch command made. An array's serve all its tasks.

use super::Store;
use super::history::History;
use super::index::Catalog;
use super::log_name::base_name;
use super::source::Source;
use super::summary::Label;
use crate::read::item::ScriptText;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use crate::slurm::sbatch::{Script, SubmitLine};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// If more scripts than this have one file name or one job name, the name says nothing.
const MAX_NAMESAKES: usize = 1000;
/// This many scripts that fit a job equally well are enough to see whether they differ.
const MAX_RIVALS: usize = 4;

/// A script, and where it stands.
#[derive(Clone, Copy)]
pub struct ScriptRef<'a> {
    pub source: &'a Source,
    pub first_line: u32,
    pub script: &'a ScriptText,
}

/// A script, by its source's place among the sources and its own among that source's documents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScriptPlace {
    source: usize,
    document: usize,
}

impl ScriptPlace {
    pub fn get(self, sources: &[Source]) -> Option<ScriptRef<'_>> {
        let source = sources.get(self.source)?;
        let document = source.items.documents.get(self.document)?;
        Some(ScriptRef { source, first_line: *document.lines.start(), script: document.script()? })
    }
}

#[derive(Default)]
pub(super) struct Scripts {
    /// By the job's place in the catalog.
    pub of_jobs: HashMap<usize, ScriptPlace>,
    pub loose: Vec<ScriptPlace>,
    pub commands: Commands,
}

/// Each job's pasted sbatch command, by the job's place in the catalog.
type Commands = HashMap<usize, CommandPlace>;

/// A command, by its source's place among the sources and its own among that source's submissions.
#[derive(Clone, Copy)]
pub(super) struct CommandPlace {
    source: usize,
    submission: usize,
}

impl CommandPlace {
    fn get(self, sources: &[Source]) -> Option<&str> {
        Some(sources.get(self.source)?.submissions().get(self.submission)?.command.as_written())
    }
}

impl Store {
    /// The sbatch command that a paste shows for this job. It stands in where no record has a SubmitLine.
    pub fn pasted_command(&self, index: usize) -> Option<&str> {
        self.scripts.commands.get(&index)?.get(&self.sources)
    }
}

/// Why a script is taken for a job's, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// There is only one script, and only one job in detail.
    OnlyPair,
    JobName,
    /// This many parts of its path, from the end, are those of the job's Command or SubmitLine.
    Path(usize),
    SamePaste,
    /// As in `sacct -B -j 14`.
    StatedId,
}

struct Candidate<'a> {
    place: ScriptPlace,
    script: ScriptRef<'a>,
    path: Option<&'a str>,
    /// From its `#SBATCH --job-name`.
    job_name: Option<String>,
}

impl<'a> Candidate<'a> {
    fn new(place: ScriptPlace, script: ScriptRef<'a>) -> Self {
        let text = script.script;
        let file_name = if text.is_whole_file { Some(&script.source.name) } else { None };
        let job_name = Script::parse(text.text.as_written()).request().text("job-name").map(String::from);
        Self { place, script, path: text.path.as_ref().or(file_name).map(|path| path.as_written()), job_name }
    }
}

/// A script that fits a job, by their places among the candidates and in the catalog.
struct Fit {
    job: usize,
    script: usize,
    evidence: Evidence,
}

/// `job_of_paste` gives the one job that a source shows in detail, by the source's place.
pub(super) fn place_scripts(catalog: Catalog, job_of_paste: impl Fn(usize) -> Option<usize>) -> Scripts {
    let sources = catalog.replayer.sources;
    let mut candidates = Vec::new();
    for (source, documents) in sources.iter().map(|source| &source.items.documents).enumerate() {
        let places = (0..documents.len()).map(|document| ScriptPlace { source, document });
        candidates.extend(places.filter_map(|place| Some(Candidate::new(place, place.get(sources)?))));
    }
    let commands = place_commands(catalog, &job_of_paste);
    if candidates.is_empty() {
        return Scripts { commands, ..Scripts::default() };
    }

    let mut fits = fits_by_name(catalog, &candidates, &commands);
    for (script, candidate) in candidates.iter().enumerate() {
        let mut add = |id: JobId, evidence| {
            fits.extend(jobs_of_submission(catalog, id).map(|job| Fit { job, script, evidence }));
        };
        if let Some(id) = candidate.script.script.job {
            add(id, Evidence::StatedId);
        } else if !candidate.script.source.items.refusals.is_empty() {
            // sbatch would not take it, so it is no job's.
        } else if let Some(job) = job_of_paste(candidate.place.source) {
            add(catalog.jobs[job].id, Evidence::SamePaste);
        } else if candidates.len() == 1
            && let Some(job) = catalog.job_in_detail().filter(|job| !is_named_otherwise(catalog, *job, candidate))
        {
            add(catalog.jobs[job].id, Evidence::OnlyPair);
        }
    }
    Scripts { commands, ..choose(fits, &candidates) }
}

fn place_commands(catalog: Catalog, job_of_paste: impl Fn(usize) -> Option<usize>) -> Commands {
    let mut commands = Commands::default();
    for (place, source) in catalog.replayer.sources.iter().enumerate() {
        for (index, submission) in source.submissions().iter().enumerate() {
            // With no answer, it must be the only command that could have made the paste's job.
            let by_paste = || {
                let is_alone = source.submissions().len() == 1 && source.refusals().is_empty();
                let is_typed = submission.has_prompt || source.scripts().next().is_some();
                if is_alone && is_typed { Some(catalog.jobs[job_of_paste(place)?].id) } else { None }
            };
            let Some(id) = submission.job.or_else(by_paste) else { continue };
            let command = CommandPlace { source: place, submission: index };
            commands.extend(jobs_of_submission(catalog, id).map(|job| (job, command)));
        }
    }
    commands
}

/// The job with this id, with the other tasks of its array or the other components of its heterogeneous job.
fn jobs_of_submission(catalog: Catalog, id: JobId) -> impl Iterator<Item = usize> {
    let jobs = catalog.jobs;
    let same_number =
        jobs.partition_point(|job| job.id.number < id.number)..jobs.partition_point(|job| job.id.number <= id.number);
    same_number.filter(move |job| !matches!(id.part, Part::Unnumbered(_)) || jobs[*job].id == id)
}

fn is_named_otherwise(catalog: Catalog, job: usize, script: &Candidate) -> bool {
    let name = catalog.jobs[job].label(Label::Name).map(|name| catalog.pool().raw(name));
    name.zip(script.job_name.as_deref()).is_some_and(|(of_job, of_script)| of_job != of_script)
}

/// By a script's file name or job name, for those that don't say which job they are.
fn fits_by_name(catalog: Catalog, candidates: &[Candidate], commands: &Commands) -> Vec<Fit> {
    let mut by_file_name: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut by_job_name: HashMap<&str, Vec<usize>> = HashMap::default();
    for (index, candidate) in candidates.iter().enumerate().filter(|(_, it)| it.script.script.job.is_none()) {
        let file_name = candidate.path.map(base_name);
        if let Some(name) = file_name {
            by_file_name.entry(name).or_default().push(index);
        }
        // A job with no name of its own is named after its script.
        if let Some(name) = candidate.job_name.as_deref().or(file_name) {
            by_job_name.entry(name).or_default().push(index);
        }
    }
    by_file_name.retain(|_, scripts| scripts.len() <= MAX_NAMESAKES);
    by_job_name.retain(|_, scripts| scripts.len() <= MAX_NAMESAKES);

    let mut fits = Vec::new();
    let mut history = History::default();
    for (job, summary) in catalog.jobs.iter().enumerate() {
        let text = |label| summary.label(label).map(|text| catalog.pool().raw(text));
        let mut submitted = None;
        if !by_file_name.is_empty() {
            let line = catalog.replay(job, &mut history).latest(|record| record.text(Field::SubmitLine));
            let pasted = || commands.get(&job)?.get(catalog.replayer.sources);
            submitted = line.or_else(pasted).and_then(SubmitLine::parse);
        }
        let is_renamed = submitted.as_ref().is_some_and(|line| line.request().text("job-name").is_some());
        // Command is the script's path and then, in older releases, its arguments.
        let command = text(Label::Script).and_then(|command| command.split(' ').next());
        let path = command.or(submitted.as_ref().and_then(|line| line.script.as_deref()));

        let named = text(Label::Name).and_then(|name| by_job_name.get(name)).into_iter().flatten();
        let mut of_job: Vec<Fit> = named.map(|&script| Fit { job, script, evidence: Evidence::JobName }).collect();
        if let Some(path) = path {
            // Every second script is called run.sh, so a job name that differs rules it out.
            for &script in by_file_name.get(base_name(path)).into_iter().flatten() {
                if is_renamed || !is_named_otherwise(catalog, job, &candidates[script]) {
                    let parts = common_parts(path, candidates[script].path.unwrap_or_default());
                    of_job.push(Fit { job, script, evidence: Evidence::Path(parts) });
                }
            }
        }
        let best = of_job.iter().map(|fit| fit.evidence).max();
        fits.extend(of_job.into_iter().filter(|fit| Some(fit.evidence) == best).take(MAX_RIVALS));
    }
    without_shared_names(catalog, fits)
}

fn common_parts(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}

/// A name that fits several users' jobs does not show whose script it is.
fn without_shared_names(catalog: Catalog, mut fits: Vec<Fit>) -> Vec<Fit> {
    let mut users = HashMap::default();
    let mut shared = HashSet::default();
    for fit in &fits {
        let Some(user) = catalog.jobs[fit.job].label(Label::User) else { continue };
        if *users.entry(fit.script).or_insert(user) != user {
            shared.insert(fit.script);
        }
    }
    fits.retain(|fit| fit.evidence > Evidence::Path(1) || !shared.contains(&fit.script));
    fits
}

/// Gives each job the script with the best evidence, unless a different one has as good.
fn choose(mut fits: Vec<Fit>, candidates: &[Candidate]) -> Scripts {
    fits.sort_by(|a, b| a.job.cmp(&b.job).then(b.evidence.cmp(&a.evidence)));
    let text = |fit: &Fit| candidates[fit.script].script.script.text.as_written().trim_end();
    let mut scripts = Scripts::default();
    let mut is_used = vec![false; candidates.len()];
    for of_job in fits.chunk_by(|a, b| a.job == b.job) {
        let best = &of_job[0];
        let mut rivals = of_job[1..].iter().filter(|fit| fit.evidence == best.evidence);
        if rivals.all(|rival| text(rival) == text(best)) {
            scripts.of_jobs.insert(best.job, candidates[best.script].place);
            is_used[best.script] = true;
            // A copy of the job's script is not loose.
            for copy in of_job[1..].iter().filter(|fit| text(fit) == text(best)) {
                is_used[copy.script] = true;
            }
        }
    }
    let unused = candidates.iter().zip(is_used).filter(|(_, is_used)| !is_used);
    scripts.loose = unused.map(|(candidate, _)| candidate.place).collect();
    scripts
}
