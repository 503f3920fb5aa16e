//! Weighs ordinary lines as evidence that the job carried on after an error.

use super::{prefix, shape};
use rustc_hash::FxHasher;
use std::hash::Hasher;

const PLAIN_LINE: u32 = 1;
/// A line like a recent one but for its numbers: `epoch 3 loss 0.57`.
pub const LOOP_LINE: u32 = 4;
/// What programs print only when they succeed. A script's own "done" is not among them, since it follows a failure too.
const TASK_ENDINGS: &[&str] = &[
    "100%|",
    "Total wall time:",
    "Normal termination of",
    "JOB DONE.",
    "reached required accuracy",
    "TERMINATED NORMALLY",
    "Finished job ",
    "Finished jobid: ",
];
const FINISHED_TASK: u32 = 8;
/// A workflow that says this has retried whatever failed.
const WORKFLOW_ENDINGS: &[&str] = &["steps (100%) done", "Finished jobid: 0 ", "Pipeline completed successfully"];
const FINISHED_WORKFLOW: u32 = 400;
/// A loop is seen if it prints no more than this many lines in each turn.
const RECENT_LINES: usize = 8;

/// Words of the summaries that sites, `time` and scripts print however the job ended.
const ACCOUNTING_WORDS: &[&str] = &[
    "job",
    "jobid",
    "jobs",
    "slurm",
    "cpu",
    "cpus",
    "cores",
    "mem",
    "memory",
    "node",
    "nodes",
    "wall",
    "walltime",
    "elapsed",
    "time",
    "real",
    "user",
    "sys",
    "state",
    "exit",
    "partition",
    "account",
    "cluster",
    "end",
    "ended",
    "start",
    "started",
    "finished",
    "done",
    "date",
    "resources",
    "usage",
    "billing",
    "gpu",
    "submit",
];

#[derive(Clone, Copy, Default)]
struct Seen {
    template: u64,
    text: u64,
}

#[derive(Default)]
pub struct Weigher {
    recent: [Seen; RECENT_LINES],
    next: usize,
    /// Whether every line since the last error has been indented, and so is part of it.
    is_in_error: bool,
}

impl Weigher {
    pub fn note_error(&mut self) {
        self.is_in_error = true;
    }

    pub fn weigh(&mut self, line: &str) -> u32 {
        let message = prefix::strip(line);
        if !has_words(line) || is_stack_frame(line.trim(), message.trim()) || is_status(line.trim()) {
            return 0;
        }
        // A program prints its help when it gives up.
        if shape::is_option_help(line) {
            return 0;
        }
        if WORKFLOW_ENDINGS.iter().any(|ending| line.contains(ending)) {
            return FINISHED_WORKFLOW;
        }
        if TASK_ENDINGS.iter().any(|ending| line.contains(ending)) {
            return FINISHED_TASK;
        }
        if line.contains("%|") {
            return LOOP_LINE;
        }
        self.is_in_error &= message.starts_with([' ', '\t']);
        let seen = Seen { template: template(line), text: hash([line]) };
        let is_copy = self.recent.iter().any(|recent| recent.text == seen.text);
        let is_loop = self.recent.iter().any(|recent| recent.template == seen.template);
        self.recent[self.next] = seen;
        self.next = (self.next + 1) % RECENT_LINES;
        if is_loop && !is_copy {
            LOOP_LINE
        } else if is_copy || self.is_in_error || is_accounting(message) {
            0
        } else {
            PLAIN_LINE
        }
    }
}

/// False for a blank line or a rule of dashes.
pub fn has_words(line: &str) -> bool {
    line.chars().any(char::is_alphanumeric)
}

/// The same for lines that differ only in numbers and paths.
pub fn template(line: &str) -> u64 {
    hash(line.split_ascii_whitespace().filter(|word| !word.bytes().any(|b| b.is_ascii_digit() || b == b'/')))
}

fn hash<'a>(words: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = FxHasher::with_seed(1);
    for word in words {
        hasher.write(word.as_bytes());
    }
    hasher.finish()
}

/// A line of a stack trace or of a compiler's explanation, in any language.
fn is_stack_frame(line: &str, message: &str) -> bool {
    let openings = [
        "at ",
        "@ ",
        "frame #",
        "from /",
        "Calls: ",
        "Stacktrace:",
        "In file included",
        "... ",
        "======= Backtrace",
        "======= Memory map",
        "Signal code:",
        "Failing at address",
    ];
    let marks =
        ["+0x", " 0x0", " 0x7", "[0x", "Unknown  Unknown", " 00000000", ": in function", ": note: ", ".jl:", " at /"];
    // Julia numbers its frames: `[5] top-level scope`. R's `[1] "text"` and `[1] 0.5` are output.
    let is_numbered = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).is_some_and(|(number, name)| {
        number.parse::<u8>().is_ok()
            && (name.contains('(') || name.starts_with("top-level") || name.starts_with("macro"))
    });
    // glibc prints the process's memory map when it finds the heap corrupt.
    let is_rights = |word: &str| matches!(word.as_bytes(), [b'r' | b'-', b'w' | b'-', b'x' | b'-', b'p' | b's']);
    let is_memory_map = line.split(' ').nth(1).is_some_and(is_rights);
    let is_listing = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').starts_with("|  ");
    is_numbered
        || is_memory_map
        || is_listing
        || openings.iter().any(|opening| message.starts_with(opening))
        || marks.iter().any(|mark| line.contains(mark))
}

/// What is printed whether or not the work goes on: `ls -l`, `set -x`, wandb, and Nextflow's table of tasks
/// (`[3f/a1b2c3] process > ALIGN [100%] 1 of 1`).
fn is_status(line: &str) -> bool {
    let is_task = matches!(line.as_bytes(), [b'[', _, _, b'/', _, _, _, _, _, _, b']', ..]);
    is_task
        || ["wandb:", "[-   ", "executor >", "-rw", "drwx", "lrwx", "+ ", "++ ", "│"]
            .iter()
            .any(|opening| line.starts_with(opening))
}

fn is_accounting(message: &str) -> bool {
    let mut words = message.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).take(4);
    words.any(|word| ACCOUNTING_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}
