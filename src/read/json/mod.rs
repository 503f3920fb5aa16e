//! JSON from `scontrol`, `squeue`, `sacct` and slurmrestd, read one job at a time.
//!
//! A document is `{ …, "jobs": [ job, … ], … }`. Jobs that `jq` has taken out of theirs, singly or as a list, are
//! read too.

mod job;
mod leaves;
mod spelling;

use super::line::count_lines;
use super::problem::Problems;
use super::record::Output;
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
    Document,
    /// Between the jobs of a document's list.
    Jobs,
    /// Between the jobs of a list that is all there is.
    List,
    /// Before one job that is all there is.
    Single,
}

pub struct Json {
    place: Place,
    has_begun: bool,
    /// How much text to wait for before trying again, so that a long value is not parsed once for each chunk.
    wanted: usize,
}

pub struct Step {
    pub length: usize,
    /// Whether the JSON ends here.
    pub is_last: bool,
}

/// The first JSON value in `text`, and the offset just past it.
fn first_value<'a, T: serde::Deserialize<'a>>(text: &'a str) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(""))?;
    Ok((value, values.byte_offset()))
}

impl Json {
    /// Recognises Slurm's JSON by its shape. If `text` starts with something else, says how many lines it looked at.
    pub fn open(text: &str) -> Result<Self, u32> {
        let listed = text.strip_prefix('[').map(str::trim_ascii_start);
        let object = listed.unwrap_or(text);
        let key = object.strip_prefix('{').and_then(|members| first_value::<&str>(members).ok()).ok_or(0_u32)?.0;
        let is_document = listed.is_none() && DOCUMENT_KEYS.contains(&key);
        // Other programs' JSON has `meta` and `jobs` too.
        let is_slurm_s = |text: &str| ["\"job_id\"", "lurm", "\"jobs\": []"].iter().any(|sign| text.contains(sign));
        let is_job = |text: &str| {
            text.contains("\"job_id\"") && (text.contains("\"job_state\"") || text.contains("\"submission\""))
        };
        let (seen, lines) = match first_value::<&RawValue>(object) {
            Ok((whole, _)) => (whole.get(), count_lines(whole.get())),
            Err(error) => {
                let start = &object[..object.floor_char_boundary(FIRST_JOB_BYTES)];
                let first_line = start.lines().next().filter(|line| line.trim_ascii_end() != "{" && !is_document);
                (first_line.unwrap_or(start), error.line() as u32)
            }
        };
        let place = match () {
            () if is_document && seen.contains("\"jobs\"") && is_slurm_s(seen) => Place::Document,
            () if !is_job(seen) => return Err(lines),
            () if listed.is_some() => Place::List,
            () => Place::Single,
        };
        Ok(Self { place, has_begun: place == Place::Single, wanted: 0 })
    }

    /// Reads one job or one other member. `None` asks for more text.
    #[inline(never)]
    pub fn read(
        &mut self,
        text: &str,
        at_end: bool,
        line: u32,
        problems: &mut Problems,
        out: &mut Output,
    ) -> Option<Step> {
        if !std::mem::replace(&mut self.has_begun, true) {
            return Some(Step { length: 1, is_last: false });
        }
        let skipped = text.len() - text.trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
        if skipped > 0 {
            return Some(Step { length: skipped, is_last: false });
        }
        if text.len() < self.wanted && !at_end {
            return None;
        }
        match self.read_value(text, line, problems, out) {
            Ok(step) => {
                self.wanted = 0;
                Some(step)
            }
            Err(error) if error.is_eof() && !at_end && text.len() < MAX_VALUE_BYTES => {
                self.wanted = (text.len() * 2).min(MAX_VALUE_BYTES);
                None
            }
            Err(error) if error.is_eof() && at_end => {
                self.report_cut_off(line, problems);
                Some(Step { length: text.len(), is_last: true })
            }
            Err(error) => {
                let cause = if error.is_eof() { "has a job over the limit of 128 MiB" } else { "is malformed" };
                let line = line.saturating_add(error.line().saturating_sub(1) as u32);
                problems.add(line, format!("The JSON {cause} here. The jobs before this point were read."));
                Some(Step { length: text.ceil_char_boundary(1), is_last: true })
            }
        }
    }

    pub fn report_cut_off(&self, line: u32, problems: &mut Problems) {
        problems.add(line, "The JSON is cut off. The jobs before this point were read.".into());
    }

    fn read_value(
        &mut self,
        text: &str,
        line: u32,
        problems: &mut Problems,
        out: &mut Output,
    ) -> serde_json::Result<Step> {
        let step = |length, is_last| Ok(Step { length, is_last });
        match (self.place, text.as_bytes()[0]) {
            (Place::Document, b'}') | (Place::List, b']') => step(1, true),
            (Place::Jobs, b']') => {
                self.place = Place::Document;
                step(1, false)
            }
            (Place::Document, _) => {
                let (key, end) = first_value::<String>(text)?;
                let value = text[end..].trim_start_matches([' ', '\t', '\r', '\n', ':']);
                let start = text.len() - value.len();
                if key == "jobs" && value.starts_with('[') {
                    self.place = Place::Jobs;
                    return step(start + 1, false);
                }
                step(start + first_value::<IgnoredAny>(value)?.1, false)
            }
            _ => {
                let (leaves, end) = first_value(text)?;
                if job::read(&leaves, text, line, out).is_none() {
                    problems.unreadable(line, || "This entry of the JSON is not a Slurm job: it has no job_id.".into());
                } else {
                    problems.end_run();
                }
                step(end, self.place == Place::Single)
            }
        }
    }
}
