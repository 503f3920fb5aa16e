//! A file, or a member of an archive, on its way into the store.

use super::journal::Journal;
use super::log_name::LogName;
use super::record::SourceId;
use super::source::Source;
use super::{MAX_JOBS, Store};
use crate::read::FileReader;
use crate::read::problem::{Counted, Problem, ProblemKind, Stop};
use crate::read::record::Format;

/// Rows and records in all files: six for each job.
const MAX_RECORDS: u64 = 30_000_000;
/// A job's records are all in memory at once when it is replayed. This is a poll every 30 s for a year.
const MAX_RECORDS_OF_A_JOB: u32 = 1_100_000;
/// Files and members of archives together.
const MAX_FILES: usize = 250_000;
/// The files that one paste shows with commands such as `cat`.
const MAX_SHOWN_FILES: usize = 20_000;
/// The text of a file up to this size is kept, so that it can be shown even after the file has changed.
const SMALL_FILE_BYTES: usize = 256 << 10;
/// For all small files together.
const KEPT_TEXT_BYTES: usize = 32 << 20;

pub struct Loading {
    id: SourceId,
    name: String,
    opened_length: usize,
    bytes: u64,
    reader: FileReader,
    journal: Journal,
}

/// The limit that the store has passed, with the file that is loading if there is one.
pub fn passed_limit(store: &Store, loading: Option<&Loading>) -> Option<Stop> {
    let over = |limit: u64, of| Some(Stop::OverLimit { limit, of });
    if store.sources.len() >= MAX_FILES {
        return over(MAX_FILES as u64, Counted::Files);
    }
    if loading?.reader.shown_files() > MAX_SHOWN_FILES {
        return over(MAX_SHOWN_FILES as u64, Counted::Files);
    }
    let journal = &loading?.journal;
    if store.chains + journal.chains.len() > MAX_JOBS {
        over(MAX_JOBS as u64, Counted::Jobs)
    } else if store.records + journal.records > MAX_RECORDS {
        over(MAX_RECORDS, Counted::Records)
    } else if journal.longest_chain > MAX_RECORDS_OF_A_JOB {
        over(MAX_RECORDS_OF_A_JOB.into(), Counted::RecordsOfOneJob)
    } else {
        None
    }
}

impl Loading {
    /// For a member of an archive, `name` starts with `opened_name`.
    pub fn new(file: u32, member: u32, opened_name: &str, name: &str, lookahead: usize) -> Self {
        let mut reader = FileReader::new(lookahead);
        if LogName::parse(name).is_some() {
            reader.expect_log();
        }
        Self {
            id: SourceId { file, member },
            name: name.into(),
            opened_length: opened_name.len(),
            bytes: 0,
            reader,
            journal: Journal::default(),
        }
    }

    pub fn feed(&mut self, bytes: &[u8], store: &mut Store) {
        self.bytes += bytes.len() as u64;
        self.reader.feed(bytes, &mut store.interner, &mut self.journal);
    }

    /// Adds it to the store, to take effect at the next `rebuild`. `stop` says why it ended early.
    pub fn finish(mut self, stop: Option<Stop>, store: &mut Store) {
        let mut outcome = self.reader.finish(stop.is_some(), &mut store.interner, &mut self.journal);
        self.journal.close();
        store.chains += self.journal.chains.len();
        store.records += self.journal.records;

        let has_jobs = self.journal.records > 0;
        let is_partial = has_jobs && (stop.is_some() || outcome.is_cut_off);
        if let Some(why) = stop {
            outcome.problems.push(Problem { line: outcome.last_line, kind: ProblemKind::Stopped { why, has_jobs } });
        }
        let mut text = outcome.text.filter(|text| text.len() <= SMALL_FILE_BYTES && store.kept_bytes < KEPT_TEXT_BYTES);
        if let Some(text) = &mut text {
            text.shrink_to_fit();
            store.kept_bytes += text.len();
        }
        store.sources.push(Source {
            id: self.id,
            name: self.name.into(),
            opened_length: self.opened_length,
            bytes: self.bytes,
            logs: outcome.output.finish(has_jobs && !self.journal.formats.is_only(Format::Log)),
            items: outcome.items,
            text,
            is_partial,
            journal: self.journal,
            is_attached: false,
            problems: outcome.problems,
            why_empty: outcome.why_empty,
        });
    }
}
