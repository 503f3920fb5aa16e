//! Steps through one piece of Slurm's JSON, so that only one job is in memory at a time.

use super::job;
use crate::read::line::count_lines;
use crate::read::problem::ProblemKind;
use crate::read::reader::{Context, Next, Stream, Taken};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// One job with all its steps. 10,000 steps take about this much.
const MAX_VALUE_BYTES: usize = 128 << 20;
/// How far into JSON that is broken, or too long to see whole, a sign of Slurm is looked for.
const FIRST_JOB_BYTES: usize = 16 << 10;
const DOCUMENT_KEYS: [&str; 6] = ["jobs", "meta", "errors", "warnings", "last_backfill", "last_update"];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Between the members of a document.
    Members,
    /// Between the jobs of a document's list.
    Jobs,
    /// Between the jobs of a list that is all there is.
    List,
    /// Before one job that is all there is.
    Single,
}

pub struct Document {
    place: Place,
    /// Whether its opening bracket is still to be skipped.
    is_at_bracket: bool,
    /// How much text to wait for before trying again, so that a long value is not parsed once for each chunk.
    wanted: usize,
}

/// Some other program's JSON, or text that only starts with a bracket.
pub struct OtherJson {
    /// How many lines of it were looked at.
    pub lines: u32,
}

/// The first JSON value in `text`, and the offset just past it.
fn first_value<'a, T: serde::Deserialize<'a>>(text: &'a str) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(""))?;
    Ok((value, values.byte_offset()))
}

/// Other programs' JSON has `meta` and `jobs` too.
fn has_slurm_jobs(text: &str) -> bool {
    text.contains("\"jobs\"") && ["\"job_id\"", "lurm", "\"jobs\": []"].iter().any(|sign| text.contains(sign))
}

fn is_job(text: &str) -> bool {
    text.contains("\"job_id\"") && (text.contains("\"job_state\"") || text.contains("\"submission\""))
}

/// Reports that the jobs after `line` are lost.
pub fn report_break(line: u32, kind: ProblemKind, context: &mut Context) {
    context.file.problems.add(line, kind);
    context.file.is_cut_off = true;
}

fn take(text: &str, bytes: usize, next: Next) -> Taken {
    Taken { bytes, lines: count_lines(&text[..bytes]), next }
}

impl Document {
    /// Recognises Slurm's JSON by its shape.
    pub fn open(text: &str) -> Result<Self, OtherJson> {
        let is_list = text.starts_with('[');
        let object = if is_list { text[1..].trim_ascii_start() } else { text };
        let Some(Ok((first_key, _))) = object.strip_prefix('{').map(first_value::<&str>) else {
            return Err(OtherJson { lines: 0 });
        };
        let is_document = !is_list && DOCUMENT_KEYS.contains(&first_key);
        let first = first_value::<&RawValue>(object);
        // `{"jobs": [{"account": "lab", ` may end before any sign of Slurm, and must not pass for a log.
        let is_cut_short = object.len() < FIRST_JOB_BYTES && first.as_ref().is_err_and(|error| error.is_eof());
        let (seen, lines) = match first {
            Ok((whole, _)) => (whole.get(), count_lines(whole.get())),
            Err(error) => {
                let start = &object[..object.floor_char_boundary(FIRST_JOB_BYTES)];
                // A broken line of some program's JSON says nothing of the lines after it.
                let first_line = start.lines().next().filter(|line| line.trim_ascii_end() != "{" && !is_document);
                (first_line.unwrap_or(start), error.line() as u32)
            }
        };
        let place = if is_document && (has_slurm_jobs(seen) || (is_cut_short && seen.contains("\"jobs\""))) {
            Place::Members
        } else if !is_job(seen) {
            return Err(OtherJson { lines });
        } else if is_list {
            Place::List
        } else {
            Place::Single
        };
        Ok(Self { place, is_at_bracket: place != Place::Single, wanted: 0 })
    }

    /// Reads one job or one other member. `None` asks for more text.
    pub fn read(&mut self, stream: Stream, context: &mut Context) -> Option<Taken> {
        let Stream { text, line, at_end } = stream;
        if self.is_at_bracket {
            self.is_at_bracket = false;
            return Some(take(text, 1, Next::Stream));
        }
        let skipped = text.len() - text.trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
        if skipped > 0 {
            return Some(take(text, skipped, Next::Stream));
        }
        if text.len() < self.wanted && !at_end {
            return None;
        }
        match self.read_value(text, line, context) {
            Ok(taken) => {
                self.wanted = 0;
                Some(taken)
            }
            Err(error) if error.is_eof() && at_end => {
                report_break(line, ProblemKind::JsonCutOff, context);
                Some(take(text, text.len(), Next::AnyReader))
            }
            Err(error) if error.is_eof() && text.len() < MAX_VALUE_BYTES => {
                self.wanted = (text.len() * 2).min(MAX_VALUE_BYTES);
                None
            }
            Err(error) => {
                let kind = if error.is_eof() { ProblemKind::JsonJobTooLarge } else { ProblemKind::JsonMalformed };
                report_break(line.saturating_add(error.line().saturating_sub(1) as u32), kind, context);
                Some(take(text, text.ceil_char_boundary(1), Next::AnyReader))
            }
        }
    }

    fn read_value(&mut self, text: &str, line: u32, context: &mut Context) -> serde_json::Result<Taken> {
        match (self.place, text.as_bytes()[0]) {
            (Place::Members, b'}') | (Place::List, b']') => Ok(take(text, 1, Next::AnyReader)),
            (Place::Jobs, b']') => {
                self.place = Place::Members;
                Ok(take(text, 1, Next::Stream))
            }
            (Place::Members, _) => {
                let (key, end) = first_value::<String>(text)?;
                let value = text[end..].trim_start_matches([' ', '\t', '\r', '\n', ':']);
                let start = text.len() - value.len();
                if key == "jobs" && value.starts_with('[') {
                    self.place = Place::Jobs;
                    return Ok(take(text, start + 1, Next::Stream));
                }
                let (IgnoredAny, length) = first_value(value)?;
                Ok(take(text, start + length, Next::Stream))
            }
            _ => {
                let (leaves, end) = first_value(text)?;
                match job::read(&leaves, text, line, context) {
                    Some(()) => context.file.problems.end_run(),
                    None => context.file.problems.unreadable(line, ProblemKind::JsonEntryWithoutId),
                }
                Ok(take(text, end, if self.place == Place::Single { Next::AnyReader } else { Next::Stream }))
            }
        }
    }
}
