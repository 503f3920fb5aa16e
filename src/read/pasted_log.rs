//! Gathers one log from a file's lines. In a paste, it leaves out the prose and joins what a mail has wrapped.

use super::errors::ErrorScanner;
use super::log::{LINE_BYTES, Log, LogLine, LogPart};
use super::prose::ProseFilter;
use crate::slurm::id::JobId;

/// What comes before a job's id in Slurm's messages.
const BEFORE_JOB_ID: [&str; 5] = ["StepId=", "*** JOB ", "*** STEP ", "Terminating job step ", "event(s) in step "];

#[derive(Default)]
pub struct LogBuilder {
    name: Option<String>,
    job: Option<JobId>,
    log: Log,
    errors: ErrorScanner,
    prose: ProseFilter,
    /// A message of Slurm's whose end may be on the next line, and the last line that it has taken.
    unfinished: Option<(LogLine, u32)>,
}

impl LogBuilder {
    pub fn new(name: Option<&str>, prose: ProseFilter) -> Self {
        Self { name: name.map(String::from), prose, ..Self::default() }
    }

    /// Takes a line that is surely a program's.
    pub fn push(&mut self, text: &str, line: u32) {
        self.log.note_line(text, line);
        self.errors.push_line(text, line);
    }

    /// Takes a line that a person may have written, or a mail wrapped.
    pub fn push_pasted(&mut self, text: &str, line: u32) {
        if let Some((mut start, last_line)) = self.unfinished.take() {
            if line == last_line.saturating_add(1) && is_rest_of_message(&start.text, text) {
                start.text = format!("{} {text}", start.text);
                return self.push_message(&start.text, start.line, line);
            }
            self.push(&start.text, start.line);
        }
        if let Some(output) = self.prose.output_in(text, line).filter(|output| !self.is_viewer_error(output)) {
            self.push_message(output, line, line);
        }
    }

    fn push_message(&mut self, text: &str, line: u32, last_line: u32) {
        self.job = named_job(text).or(self.job);
        if is_unfinished(text) {
            self.unfinished = Some((LogLine { line, text: text.into() }, last_line));
        } else {
            self.push(text, line);
        }
    }

    /// `cat: fit.out: No such file or directory` is no line of fit.out.
    fn is_viewer_error(&self, text: &str) -> bool {
        let Some(name) = self.name.as_deref().filter(|_| self.log.tail.is_empty()) else { return false };
        ["cat: ", "tail: ", "head: "].iter().any(|program| text.starts_with(program)) && text.contains(name)
    }

    pub fn is_empty(&self) -> bool {
        self.log.tail.is_empty() && self.unfinished.is_none()
    }

    pub fn finish(mut self) -> LogPart {
        if let Some((start, _)) = self.unfinished.take() {
            self.push(&start.text, start.line);
        }
        LogPart { name: self.name.map(Into::into), job: self.job, log: self.log, errors: self.errors.finish() }
    }
}

/// The job in `StepId=48.batch`, `*** JOB 48 ON` or `/var/spool/slurmd/job00048/slurm_script`.
pub fn named_job(text: &str) -> Option<JobId> {
    if let Some((path, _)) = text.split_once("/slurm_script") {
        return Some(JobId::whole(path.rsplit_once("/job")?.1.parse().ok()?));
    }
    let (_, rest) = BEFORE_JOB_ID.iter().find_map(|before| text.split_once(before))?;
    Some(JobId::parse(rest.split([' ', '.']).next()?)?.0)
}

/// Whether it is one of slurmstepd's long messages, and stops before that message's end.
fn is_unfinished(text: &str) -> bool {
    if text.len() > LINE_BYTES || !text.contains("error: ") {
        return false;
    }
    let is_ending = text.contains("*** JOB ") || text.contains("*** STEP ");
    (is_ending && text.matches("***").count() == 1)
        || (text.contains("exceeded memory limit") && !text.contains("killed"))
        || (text.contains("kill event") && !text.contains("Killed") && !text.contains("handler"))
}

/// Whether `next` has words that such a message ends with, and starts no message of its own.
fn is_rest_of_message(start: &str, next: &str) -> bool {
    let endings: &[&str] =
        if start.contains("***") { &["***"] } else { &["killed", "Killed", "handler", "Some of", "cgroup"] };
    !next.contains(": ") && endings.iter().any(|ending| next.contains(ending))
}
