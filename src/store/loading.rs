//! A file, or a member of an archive, on its way into the store.

use super::log_name::LogName;
use super::record::SourceId;
use super::source::Source;
use super::{MAX_JOBS, Store};
use crate::read::FileReader;
use crate::read::problem::{Counted, Problem, ProblemKind, Stop};
use crate::read::record::{Format, Interner};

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

/// Its source is in the store from the start, so that the jobs read so far can be shown.
pub struct Loading {
    id: SourceId,
    reader: FileReader,
    longest_chain: u32,
}

/// The limit that the store has passed, with the file that is loading if there is one.
pub fn passed_limit(store: &Store, loading: Option<&Loading>) -> Option<Stop> {
    let over = |limit: u64, of| Some(Stop::OverLimit { limit, of });
    if store.sources.len() - usize::from(loading.is_some()) >= MAX_FILES {
        return over(MAX_FILES as u64, Counted::Files);
    }
    let loading = loading?;
    if loading.reader.shown_files() > MAX_SHOWN_FILES {
        over(MAX_SHOWN_FILES as u64, Counted::Files)
    } else if store.chains > MAX_JOBS {
        over(MAX_JOBS as u64, Counted::Jobs)
    } else if store.records > MAX_RECORDS {
        over(MAX_RECORDS, Counted::Records)
    } else if loading.longest_chain > MAX_RECORDS_OF_A_JOB {
        over(MAX_RECORDS_OF_A_JOB.into(), Counted::RecordsOfOneJob)
    } else {
        None
    }
}

impl Store {
    /// Lets `read` add to a source, and keeps the totals up to date.
    fn extend_source<T>(&mut self, id: SourceId, read: impl FnOnce(&mut Source, &mut Interner) -> T) -> Option<T> {
        // It is the last, unless a `rebuild` has sorted them since.
        let source = self.sources.iter_mut().rfind(|source| source.id == id)?;
        let (chains, records) = (source.journal.chains.len(), source.journal.records);
        let result = read(source, &mut self.interner);
        self.chains += source.journal.chains.len() - chains;
        self.records += source.journal.records - records;
        Some(result)
    }
}

impl Loading {
    /// For a member of an archive, `name` starts with `opened_name`.
    pub fn begin(id: SourceId, opened_name: &str, name: &str, lookahead: usize, store: &mut Store) -> Self {
        let mut reader = FileReader::new(lookahead);
        if LogName::parse(name).is_some() {
            reader.expect_log();
        }
        store.sources.push(Source::new(id, name, opened_name.len()));
        Self { id, reader, longest_chain: 0 }
    }

    pub fn feed(&mut self, bytes: &[u8], store: &mut Store) {
        store.extend_source(self.id, |source, interner| {
            source.bytes += bytes.len() as u64;
            self.reader.feed(bytes, interner, &mut source.journal);
            self.longest_chain = source.journal.longest_chain;
        });
    }

    /// Takes effect at the next `rebuild`. `stop` says why it ended early.
    pub fn finish(self, stop: Option<Stop>, store: &mut Store) {
        let has_room_for_text = store.kept_bytes < KEPT_TEXT_BYTES;
        let kept_bytes = store.extend_source(self.id, |source, interner| {
            let mut outcome = self.reader.finish(stop.is_some(), interner, &mut source.journal);
            source.journal.close();
            let has_jobs = source.journal.records > 0;
            source.is_loading = false;
            source.is_partial = has_jobs && (stop.is_some() || outcome.is_cut_off);
            if let Some(why) = stop {
                outcome
                    .problems
                    .push(Problem { line: outcome.last_line, kind: ProblemKind::Stopped { why, has_jobs } });
            }
            source.logs = outcome.output.finish(has_jobs && !source.journal.formats.is_only(Format::Log));
            source.items = outcome.items;
            source.problems = outcome.problems;
            source.why_empty = outcome.why_empty;
            source.text = outcome.text.filter(|text| text.len() <= SMALL_FILE_BYTES && has_room_for_text);
            let Some(text) = &mut source.text else { return 0 };
            text.shrink_to_fit();
            text.len()
        });
        store.kept_bytes += kept_bytes.unwrap_or(0);
    }
}
