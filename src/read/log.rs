//! A job's own output: Slurm's messages in it, the lines that tell why it failed, and its last lines.
//!
//! ```text
//! *** JOB 48 ON node3 CANCELLED AT 2027-01-02T19:02:56 [DUE TO TIME LIMIT] ***      (or STEP 48.0)
//! Detected 1 oom-kill event(s) in StepId=48.batch                                   (or oom_kill, or "in step")
//! ```

use super::line::last_drawn;
use super::problem::shortened;
use super::record::{Draft, Format, Output};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use std::collections::VecDeque;

const TAIL_LINES: usize = 30;
const LINE_BYTES: usize = 1000;

/// A kind of telling line, the most specific first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    GpuMemory,
    Quota,
    DiskFull,
    MemoryLimit,
    Traceback,
    MissingLibrary,
    CommandNotFound,
    Crash,
    PermissionDenied,
    MissingFile,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogLine {
    pub line: u32,
    pub text: String,
}

#[derive(Default)]
pub struct Log {
    pub tail: VecDeque<LogLine>,
    /// The last line of each kind.
    pub clues: Vec<(Clue, LogLine)>,
    /// What a traceback's lines start with, such as `[rank0]: `, while its last line is still to come.
    traceback: Option<String>,
}

impl Log {
    pub fn note_line(&mut self, text: &str, line: u32) {
        if let Some(rest) = self.traceback.as_ref().and_then(|prefix| text.strip_prefix(prefix.as_str()))
            && !rest.starts_with([' ', '\t'])
            && !rest.starts_with("Traceback")
        {
            self.traceback = None;
            self.keep_clue(Clue::Traceback, text, line);
        }
        let mut kept = if self.tail.len() < TAIL_LINES { None } else { self.tail.pop_front() }.unwrap_or_default();
        kept.line = line;
        kept.text.clear();
        match if memchr::memchr(b'\r', text.as_bytes()).is_some() { last_drawn(text) } else { text } {
            long if long.len() > LINE_BYTES => kept.text = shortened(long, LINE_BYTES),
            short => kept.text += short,
        }
        self.tail.push_back(kept);
    }

    pub fn note_clue(&mut self, clue: Clue, text: &str, at: usize, line: u32) {
        let start = text[..at].rfind('\r').map_or(0, |before| before + 1);
        if clue == Clue::Traceback {
            self.traceback = Some(Some(&text[start..at]).filter(|prefix| prefix.ends_with(": ")).unwrap_or("").into());
        } else {
            self.keep_clue(clue, text[start..].split('\r').next().unwrap_or(""), line);
        }
    }

    fn keep_clue(&mut self, clue: Clue, text: &str, line: u32) {
        self.clues.retain(|(known, _)| *known != clue);
        self.clues.push((clue, LogLine { line, text: shortened(text.trim(), LINE_BYTES) }));
    }
}

/// Reads slurmstepd's `*** JOB …` or `*** STEP …`, which `text` starts with.
pub fn read_message(text: &str, line: u32, out: &mut Output) -> Option<()> {
    let (message, _) = text.strip_prefix("*** ")?.split_once(" ***")?;
    let (subject, rest) = message.split_once(" AT ").unwrap_or((message, ""));
    let id = subject.split(' ').nth(1)?;
    let (time, cause) = rest.split_once(" DUE ").unwrap_or((rest, ""));
    let state = match cause.get(3..).unwrap_or("") {
        _ if !subject.ends_with(" CANCELLED") => None,
        "TIME LIMIT" => Some(State::Timeout),
        "PREEMPTION" => Some(State::Preempted),
        "JOB REQUEUE" => Some(State::Requeued),
        cause if cause.starts_with("NODE FAILURE") => Some(State::NodeFail),
        cause => (cause.is_empty() || cause.starts_with("SIGNAL")).then_some(State::Cancelled),
    };
    let node = subject.split_once(" ON ").and_then(|(_, rest)| rest.split(' ').next());
    let ending = [state.map(|state| (Field::State, state.name())), state.map(|_| (Field::End, time))];
    let fields = ending.into_iter().chain([node.map(|node| (Field::BatchHost, node)), Some((Field::Captured, time))]);
    emit(id, message, fields.flatten(), line, out)
}

/// Reads the kernel's kill of a process, in the line whose mark starts `at`.
pub fn read_oom_kill(text: &str, at: usize, line: u32, out: &mut Output) -> Option<()> {
    let (_, step) = text[at..].split_once("StepId=").or_else(|| text[at..].split_once("in step "))?;
    let id = step.split(' ').next()?.trim_end_matches('.');
    let start = text[..at].rfind("Detected").unwrap_or(at);
    // Newer releases start the line with `[2026-05-02T16:14:30.123]`.
    let time = text[..start].rmatch_indices('[').find_map(|(bracket, _)| {
        text.get(bracket + 1..bracket + 20).filter(|time| Time::parse_standard(time).is_some())
    });
    let fields = [Some((Field::State, State::OutOfMemory.name())), time.map(|time| (Field::Captured, time))];
    JobId::parse(id)?.1?;
    emit(id, &shortened(&text[start..], LINE_BYTES), fields.into_iter().flatten(), line, out)
}

pub fn emit<'a>(
    id: &'a str,
    message: &'a str,
    fields: impl Iterator<Item = (Field, &'a str)>,
    line: u32,
    out: &mut Output,
) -> Option<()> {
    let mut draft = Draft::default();
    for (field, text) in [(Field::JobId, id), (Field::Message, message)].into_iter().chain(fields) {
        let name = match field {
            Field::Message => "Message",
            Field::Captured => "captured",
            _ => field.name(),
        };
        draft.add(name, field, 0, text, out.interner);
    }
    draft.emit(JobId::parse(id)?.0, None, Format::Log, line, out);
    Some(())
}
