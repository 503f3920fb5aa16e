//! One file, or one member of an archive: while it loads, and once it has.

use super::journal::Journal;
use super::logs::{base_name, id_in_name};
use super::record::SourceId;
use super::{MAX_JOBS, Store};
use crate::read::Reader;
use crate::read::log::Log;
use crate::read::problem::Problem;
use crate::text::UserText;
use crate::view::format::with_commas;

/// Rows and records in all files: six for each job.
const MAX_RECORDS: u64 = 30_000_000;
/// A job's records are all in memory at once when it is replayed. This is a poll every 30 s for a year.
const MAX_RECORDS_OF_A_JOB: u32 = 1_100_000;
/// The text of a file up to this size is kept, so that it can be shown even after the file has changed.
const SMALL_FILE_BYTES: usize = 256 << 10;
/// For all small files together.
const KEPT_TEXT_BYTES: usize = 32 << 20;

pub struct Source {
    pub id: SourceId,
    pub name: UserText<'static>,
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
    pub fn opened_name(&self) -> UserText<'_> {
        let name = self.name.as_written();
        name.get(..self.opened_length).unwrap_or(name).into()
    }

    /// Its name without the folders.
    pub fn base_name(&self) -> UserText<'_> {
        base_name(self.name.as_written()).into()
    }

    pub fn records(&self) -> u64 {
        self.journal.records
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let is_idle = self.records() == 0 && self.problems.is_empty() && !self.is_attached;
        let why = is_idle.then(|| match (self.why_empty, id_in_name(self.name.as_written())) {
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
        self.reader.feed(bytes, &mut store.interner, &mut self.journal);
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
        let mut outcome = self.reader.finish(fault.is_some(), &mut store.interner, &mut self.journal);
        self.journal.close();
        store.chains += self.journal.chains.len();
        store.records += self.journal.records;
        let is_partial = fault.is_some() && self.journal.records > 0;
        let kept = if is_partial { " The jobs read up to here are kept, and may be incomplete." } else { "" };
        outcome.problems.extend(fault.map(|fault| Problem { line: outcome.last_line, message: fault + kept }));
        let mut text = outcome.text.filter(|text| text.len() <= SMALL_FILE_BYTES && store.kept_bytes < KEPT_TEXT_BYTES);
        if let Some(text) = &mut text {
            text.shrink_to_fit();
            store.kept_bytes += text.len();
        }
        store.sources.push(Source {
            id: SourceId { file: self.file, member: self.member },
            name: self.name.into(),
            opened_length: self.opened_length,
            bytes: self.bytes,
            log: outcome.log,
            text,
            is_partial,
            journal: self.journal,
            is_attached: false,
            problems: outcome.problems,
            why_empty: outcome.why_empty,
        });
    }
}
