//! Tells a job's output from prose or data.

use super::{prefix, progress};
use aho_corasick::AhoCorasick;
use std::sync::LazyLock;

/// Any one of these marks a job's output.
const SURE_SIGNS: &[&str] = &[
    "slurmstepd",
    "srun: ",
    "slurm_script",
    "slurm_job_id=",
    "slurm job id",
    "job id:",
    "job id =",
    "jobid:",
    "job started",
    "job finished",
    "starting job",
    "loaded modules",
    "loaded modulefiles",
    "have been reloaded",
    "loading module",
    "loading required package",
    "it/s]",
    "s/it]",
    "building dag of jobs",
    "n e x t f l o w",
    "m a t l a b",
    "lammps (",
    ":-) gromacs",
    "userwarning: ",
    "futurewarning: ",
    "deprecationwarning: ",
    "nvidia-smi ",
    "currently loaded",
    "inactive modules",
    "restoring modules",
    "job information",
    "warning: ",
    "running on ",
    "elapsed time",
    "wall time",
    "walltime",
    "wall-time",
    "mpi process",
    "mpi-ranks",
    "openmp thread",
    "program started",
    "program pwscf",
    "entering gaussian system",
    "www.openfoam.",
];
/// What programs count as they run.
const COUNTERS: &[&str] = &["epoch", "step", "iter", "loss", "rank", "batch", "elapsed", "process", "thread"];
/// This many lines with a time, a level or a counter mark a job's output.
const ENOUGH_LINES: u32 = 3;
/// After this many lines, only an error or a message of Slurm's can still show that the text is a log.
const OPENING_LINES: u32 = 200;

static SURE_SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| searcher(SURE_SIGNS));
static COUNTER_SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| searcher(COUNTERS));

fn searcher(words: &[&str]) -> Option<AhoCorasick> {
    AhoCorasick::builder().ascii_case_insensitive(true).build(words).ok()
}

fn has_any(searcher: &Option<AhoCorasick>, line: &str) -> bool {
    searcher.as_ref().is_some_and(|searcher| searcher.is_match(line))
}

#[derive(Default)]
pub struct Signs {
    is_sure: bool,
    log_lines: u32,
    lines_seen: u32,
    pub spool_job_id: Option<u32>,
}

impl Signs {
    pub fn is_job_log(&self) -> bool {
        self.is_sure || self.log_lines >= ENOUGH_LINES
    }

    /// Whether the next line is worth a look even if it has no sign of an error.
    pub fn is_undecided(&self) -> bool {
        !self.is_job_log() && self.lines_seen < OPENING_LINES
    }

    pub fn note_error(&mut self) {
        self.is_sure = true;
    }

    /// Prose complains too, but not behind a time or a logger's level.
    pub fn note_complaint(&mut self, line: &str) {
        self.is_sure |= is_timed_message(line) || prefix::level(line).is_some();
    }

    pub fn note_line(&mut self, line: &str, weight: u32) {
        if self.is_job_log() {
            return;
        }
        self.lines_seen = self.lines_seen.saturating_add(1);
        self.is_sure = has_any(&SURE_SEARCHER, line) && !line.trim_start().starts_with("echo ");
        let counts = weight >= progress::LOOP_LINE && has_any(&COUNTER_SEARCHER, line);
        if counts || is_timed_message(line) || prefix::level(line).is_some() {
            self.log_lines += 1;
        }
    }

    /// Reads `/var/spool/slurmd/job00123/slurm_script`.
    pub fn note_spool_path(&mut self, line: &str) {
        let folder = line.split_once("/slurm_script").and_then(|(path, _)| path.rsplit_once("/job"));
        if let Some(id) = folder.and_then(|(_, id)| id.parse().ok()) {
            self.spool_job_id = Some(id);
            self.is_sure = true;
        }
    }
}

/// `[2026-05-02 09:40:00] reading the mesh`, but not a row of data that starts with a time.
fn is_timed_message(line: &str) -> bool {
    let message = prefix::strip(line);
    let prefix = &line.as_bytes()[..line.len() - message.len()];
    let has_time =
        prefix.array_windows().any(|five| matches!(five, [b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5']));
    has_time && message.trim_start().starts_with(char::is_alphabetic)
}
