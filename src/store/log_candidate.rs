//! What a source's text and name show of the job whose log it may be.

use super::log_name::{LogName, is_named_as_output, task_folder};
use super::place::LogPlace;
use super::source::Source;
use crate::read::errors::Severity;
use crate::read::log::LogPart;
use crate::read::record::Format;
use crate::slurm::id::{JobId, Part};

/// How the errors of Slurm's own query commands begin. A recording has some, such as `sstat: error: No steps running`.
const QUERY_ERRORS: [&str; 6] = ["sstat:", "sacct:", "squeue:", "scontrol:", "sinfo:", "slurm_load_"];

/// A source, or a part of a paste, that may be a log.
pub struct Candidate<'a> {
    pub place: LogPlace,
    pub source: &'a Source,
    pub part: &'a LogPart,
    pub name: Option<LogName>,
}

impl Candidate<'_> {
    pub fn path(&self) -> &str {
        self.source.path_of(self.part).trim_end_matches(".gz")
    }

    /// From a path such as `/var/spool/slurmd/job00123/slurm_script`. For an array task it is the task's own number.
    pub fn spool_id(&self) -> Option<JobId> {
        self.part.errors.spool_job_id.map(JobId::whole)
    }

    /// Whether its text shows it to be, or to hold, what a job printed.
    pub fn has_job_output(&self) -> bool {
        let errors = &self.part.errors;
        let is_of_query = |quote: &str| QUERY_ERRORS.iter().any(|start| quote.starts_with(start));
        let mut own_errors = errors.blocks.iter().filter(|block| !is_of_query(block.quote.as_written()));
        // The words around pasted records, such as "It failed:" or "walltime", are more likely a mail's than a job's.
        if self.source.records() > 0 && self.name.is_none() {
            return own_errors.any(|block| block.severity > Severity::Weak);
        }
        errors.is_job_log && (errors.blocks.is_empty() || own_errors.next().is_some())
    }

    /// Whether it has a name or an id of its own, and so need not be of the job whose records it is pasted with.
    pub fn is_pasted_apart(&self) -> bool {
        self.part.name.is_some() || self.part.job.is_some()
    }

    /// The one job of the paste that it is in, if nothing speaks against that.
    pub fn job_of_paste(&self) -> Option<JobId> {
        let is_log = self.is_pasted_apart() && (self.name.is_some() || self.has_job_output());
        let job = self.source.journal.only_job().filter(|_| is_log)?;
        // A task's own number is often not known, and is never below its array's.
        let may_be_own_number =
            |id: JobId| id.part == Part::Whole && job.part != Part::Whole && id.number >= job.number;
        if self.may_be_of(job) || self.own_id().is_some_and(may_be_own_number) { Some(job) } else { None }
    }

    /// The job of the last of Slurm's messages in it.
    pub fn id_in_messages(&self) -> Option<JobId> {
        if self.is_pasted_apart() {
            return self.part.job;
        }
        // In a paste of several logs, the messages are the others'.
        if self.source.logs.len() > 1 || !self.is_among_records() {
            return None;
        }
        self.source.journal.chains.iter().rfind(|chain| chain.formats.contains(Format::Log)).map(|chain| chain.id)
    }

    /// The only job whose records it stands among.
    pub fn recorded_id(&self) -> Option<JobId> {
        let journal = &self.source.journal;
        // The one job still in the queue need not be the one whose log is pasted beside it.
        let is_of_other_job = !journal.has_details() && self.spool_id().is_some();
        if self.is_among_records() && !is_of_other_job { journal.only_job() } else { None }
    }

    fn is_among_records(&self) -> bool {
        !self.is_pasted_apart() && (self.source.journal.formats.is_only(Format::Log) || self.has_job_output())
    }

    /// Whether it is worth showing as a job by itself, though the records around it are other jobs'.
    pub fn stands_alone(&self) -> bool {
        // Beside accounting, a lesser error may be one of the commands that were typed.
        let has_died = self.part.errors.blocks.iter().any(|block| block.severity >= Severity::Exception);
        self.has_job_output() && (has_died || !self.source.journal.has_details())
    }

    /// Whether it is a log beyond doubt, and so a job even if nothing else is known of one.
    pub fn is_plainly_a_log(&self) -> bool {
        let is_named_for_a_job = self.name.as_ref().is_some_and(|name| name.id.is_some());
        let is_named_as_output = is_named_as_output(self.path()) && self.source.records() == 0;
        let has_signs =
            self.has_job_output() || is_named_for_a_job || is_named_as_output || task_folder(self.path()).is_some();
        // What sbatch refused never became a job.
        has_signs && self.source.bytes > 0 && (self.source.refusals().is_empty() || self.part.name.is_some())
    }

    /// The id of its job, where no such job is loaded. A task is better known as `500_5` than by its own number.
    pub fn own_id(&self) -> Option<JobId> {
        let named = self.name.as_ref().and_then(|name| name.id);
        let is_certain = self.name.as_ref().is_some_and(|name| name.is_certain);
        match (named, self.spool_id()) {
            (Some(task), Some(spool)) if task.part != Part::Whole && task.number <= spool.number && is_certain => named,
            (_, spool) => spool.or(named.filter(|_| is_certain)).or(self.part.job).or(named),
        }
    }

    /// The job of the one sbatch command that was typed above its errors.
    pub fn submitted_id(&self) -> Option<JobId> {
        let [only] = self.source.submissions() else { return None };
        let is_above = self.part.errors.blocks.first().is_some_and(|error| only.line < error.line);
        only.job.filter(|_| only.has_prompt && is_above)
    }

    /// Whether nothing in it says that it is of another job. `resnet_1024.log` may well be job 8123456's.
    pub fn may_be_of(&self, job: JobId) -> bool {
        let Some(id) = self.own_id() else { return true };
        let is_stated = self.spool_id().is_some() || self.part.job.is_some();
        let is_guess = !is_stated && self.name.as_ref().is_some_and(|it| !it.is_certain);
        let digits = |id: JobId| id.number.checked_ilog10().unwrap_or(0);
        is_guess && digits(id).abs_diff(digits(job)) > 1
    }
}
