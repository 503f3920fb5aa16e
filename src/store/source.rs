//! One file, or one member of an archive: while it loads, and once it has.

use super::journal::Journal;
use super::logs::id_in_name;
use super::snapshot::Place;
use super::{MAX_JOBS, Store};
use crate::read::Reader;
use crate::read::log::Log;
use crate::read::problem::Problem;
use crate::slurm::amount::with_commas;
use serde::{Deserialize, Serialize};

/// Rows and records in all files: six for each job.
const MAX_RECORDS: u64 = 30_000_000;
/// A job's records are all in memory at once when it is replayed. This is a poll every 30 s for a year.
const MAX_RECORDS_OF_A_JOB: u32 = 1_100_000;
/// The text of a file up to this size is kept, so that it can be shown even after the file has changed.
const SMALL_FILE_BYTES: usize = 256 << 10;
/// For all small files together.
const KEPT_TEXT_BYTES: usize = 32 << 20;

/// A problem as the page and the export show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileProblem {
    pub file: String,
    pub place: Place,
    pub message: String,
}

pub struct Source {
    /// The opened file that it came from, and its place among that file's members.
    pub file: u32,
    pub member: u32,
    pub name: String,
    /// How much of `name` is the opened file's.
    opened_length: usize,
    pub bytes: u64,
    pub log: Log,
    pub text: Option<String>,
    /// Whether reading stopped before its end.
    pub is_partial: bool,
    pub(super) journal: Journal,
    pub(super) is_attached: bool,
    problems: Vec<Problem>,
    why_empty: Option<&'static str>,
}

impl Source {
    /// The name of the opened file, which for a member is the archive.
    pub fn opened_name(&self) -> &str {
        self.name.get(..self.opened_length).unwrap_or(&self.name)
    }

    pub fn records(&self) -> u64 {
        self.journal.records
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let is_idle = self.records() == 0 && self.problems.is_empty() && !self.is_attached;
        let why = is_idle.then(|| match (self.why_empty, id_in_name(&self.name)) {
            (Some(why), _) => why.into(),
            (None, Some(id)) => format!(
                "This looks like the log of job {id}, but no file has a record of that job. Add the output of: sacct -P -D -o ALL -j {id}"
            ),
            (None, None) => "No Slurm job was found: this is not output of scontrol show job, sacct or sstat, Slurm's JSON, \
                             or the log of a job that is loaded."
                .into(),
        });
        self.problems.iter().cloned().chain(why.map(|message| Problem { line: 1, message }))
    }
}

pub struct Loading {
    file: u32,
    member: u32,
    name: String,
    opened_length: usize,
    bytes: u64,
    reader: Reader,
    journal: Journal,
}

impl Loading {
    pub fn new(file: u32, member: u32, opened_name: &str, name: &str, lookahead: usize) -> Self {
        Self {
            file,
            member,
            name: name.into(),
            opened_length: opened_name.len(),
            bytes: 0,
            reader: Reader::new(lookahead),
            journal: Journal::default(),
        }
    }

    pub fn feed(&mut self, bytes: &[u8], store: &mut Store) {
        self.bytes += bytes.len() as u64;
        self.reader.feed(bytes, &mut store.vocabulary, &mut self.journal);
    }

    /// The limit that this file has taken the store past, if any.
    pub fn over_limit(&self, store: &Store) -> Option<String> {
        let limits = [
            ((store.chains + self.journal.chains.len()) as u64, MAX_JOBS as u64, "jobs"),
            (store.records + self.journal.records, MAX_RECORDS, "records"),
            (self.journal.longest_chain.into(), MAX_RECORDS_OF_A_JOB.into(), "records of one job"),
        ];
        let (_, limit, what) = limits.into_iter().find(|(count, limit, _)| count > limit)?;
        Some(format!("Reading stopped at the limit of {} {what}.", with_commas(limit)))
    }

    /// Adds it to the store, to take effect at the next `rebuild`. `fault` says why it ended early.
    pub fn finish(mut self, fault: Option<String>, store: &mut Store) {
        let mut remains = self.reader.finish(fault.is_some(), &mut store.vocabulary, &mut self.journal);
        self.journal.close();
        store.chains += self.journal.chains.len();
        store.records += self.journal.records;
        let is_partial = fault.is_some() && self.journal.records > 0;
        let kept = if is_partial { " The jobs read up to here are kept, and may be incomplete." } else { "" };
        remains.problems.extend(fault.map(|fault| Problem { line: remains.last_line, message: fault + kept }));
        let mut text = remains.text.filter(|text| text.len() <= SMALL_FILE_BYTES && store.kept_bytes < KEPT_TEXT_BYTES);
        if let Some(text) = &mut text {
            text.shrink_to_fit();
            store.kept_bytes += text.len();
        }
        store.sources.push(Source {
            file: self.file,
            member: self.member,
            name: self.name,
            opened_length: self.opened_length,
            bytes: self.bytes,
            log: remains.log,
            text,
            is_partial,
            journal: self.journal,
            is_attached: false,
            problems: remains.problems,
            why_empty: remains.why_empty,
        });
    }
}
