//! The messages that slurmstepd writes into a job's log.
//!
//! ```text
//! *** JOB 48 ON node3 CANCELLED AT 2027-01-02T19:02:56 [DUE TO TIME LIMIT] ***      (or STEP 48.0)
//! Detected 1 oom-kill event(s) in StepId=48.batch                                   (or oom_kill, or "in step")
//! ```

use super::log::LINE_BYTES;
use super::problem::shortened;
use super::reader::{Context, Input, Mark, Reader, Taken};
use super::record::{Draft, Format};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::time::Time;

pub struct MessageReader;

impl Reader for MessageReader {
    fn marks(&self) -> Vec<&'static str> {
        vec!["*** JOB ", "*** STEP ", "oom-kill event", "oom_kill event"]
    }

    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        // A progress bar can put a message in a very long line. Only the text near the mark matters.
        let line = &*input.line.text;
        let start = line.floor_char_boundary(mark.at.saturating_sub(LINE_BYTES));
        let near = &line[start..line.floor_char_boundary(mark.at + 2 * LINE_BYTES)];
        let at = mark.at - start;
        if mark.text.starts_with("***") {
            read_ending(&with_wrapped_end(&near[at..], input), input.number, context);
        } else {
            read_oom_kill(near, at, input.number, context);
        }
        None
    }
}

/// A message with its end, which a mail may have moved to the next line.
fn with_wrapped_end(text: &str, input: &Input) -> String {
    if !text.contains(" ***")
        && !input.is_piece
        && let Some(next) = input.lines_after(input.whole_line()).next()
        && next.text.len() < LINE_BYTES
        && !next.text.contains(": ")
    {
        return format!("{} {}", text.trim_end(), next.text.trim());
    }
    text.into()
}

/// Starts the record of a message about the job or step `id`.
pub fn draft(id: &str, message: &str, context: &mut Context) -> Draft {
    let mut draft = Draft::default();
    draft.add_field(Field::JobId, id, context.interner);
    draft.add("Message", Field::Message, 0, message, context.interner);
    draft
}

/// Reads the `*** JOB …` or `*** STEP …` that `text` starts with.
fn read_ending(text: &str, line: u32, context: &mut Context) -> Option<()> {
    let (message, _) = text.strip_prefix("*** ")?.split_once(" ***")?;
    let (subject, rest) = message.split_once(" AT ").unwrap_or((message, ""));
    let id = subject.split(' ').nth(1)?;
    let (job, _) = JobId::parse(id)?;
    let (time, cause) = rest.split_once(" DUE ").unwrap_or((rest, ""));

    let mut draft = draft(id, message, context);
    if subject.ends_with(" CANCELLED")
        && let Some(state) = state_for_cause(cause)
    {
        draft.add_field(Field::State, state.name(), context.interner);
        draft.add_field(Field::End, time, context.interner);
    }
    if let Some((_, rest)) = subject.split_once(" ON ") {
        draft.add_field(Field::BatchHost, rest.split(' ').next().unwrap_or(rest), context.interner);
    }
    draft.add("captured", Field::Captured, 0, time, context.interner);
    draft.emit(job, None, Format::Log, line, context);
    Some(())
}

/// `cause` is what follows `DUE`, such as `TO TIME LIMIT` or `to SIGNAL Terminated`.
fn state_for_cause(cause: &str) -> Option<State> {
    match cause.get("TO ".len()..).unwrap_or("") {
        // Old releases add `on node3`.
        cause if cause.starts_with("TIME LIMIT") => Some(State::Timeout),
        "PREEMPTION" => Some(State::Preempted),
        "JOB REQUEUE" => Some(State::Requeued),
        cause if cause.starts_with("NODE FAILURE") => Some(State::NodeFail),
        cause if cause.is_empty() || cause.starts_with("SIGNAL") => Some(State::Cancelled),
        _ => None,
    }
}

/// Reads the kernel's kill of a process, from the line whose mark starts `at`.
fn read_oom_kill(text: &str, at: usize, line: u32, context: &mut Context) -> Option<()> {
    let (_, rest) = text[at..].split_once("StepId=").or_else(|| text[at..].split_once("in step "))?;
    let id = rest.split(' ').next()?.trim_end_matches('.');
    let (job, Some(_step)) = JobId::parse(id)? else { return None };
    let start = text[..at].rfind("Detected").unwrap_or(at);

    let mut draft = draft(id, &shortened(&text[start..], LINE_BYTES), context);
    draft.add_field(Field::State, State::OutOfMemory.name(), context.interner);
    // Newer releases start the line with `[2026-05-02T16:14:30.123]`.
    let mut bracketed =
        text[..start].rmatch_indices('[').filter_map(|(bracket, _)| text.get(bracket + 1..bracket + 20));
    if let Some(time) = bracketed.find(|time| Time::parse_standard(time).is_some()) {
        draft.add("captured", Field::Captured, 0, time, context.interner);
    }
    draft.emit(job, None, Format::Log, line, context);
    Some(())
}
