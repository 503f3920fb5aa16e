//! Text that could not be read, with its line and the cause. `view::problem` puts these into words.

use crate::slurm::field::Kind;
use crate::slurm::id::JobId;
use crate::text::UserText;
use std::mem::discriminant;

/// A file with more than this has something wrong with all of it.
pub const MAX_PROBLEMS: usize = 100;
/// How much of a value a problem quotes.
const QUOTE_BYTES: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub line: u32,
    pub kind: ProblemKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProblemKind {
    /// `name` is Slurm's own name for the field.
    BadValue {
        name: String,
        kind: Kind,
        text: UserText<'static>,
    },
    /// A time in a record, in some `SLURM_TIME_FORMAT` that can't be placed.
    UnknownTimeFormat(UserText<'static>),
    /// The output of `date` before a record, in a locale that is not known.
    UnknownDate(UserText<'static>),
    NotUtf8,

    CaptureWithoutId,
    CaptureWithoutRecord(JobId),
    RecordCutOff {
        job: JobId,
        last_key: UserText<'static>,
        has_state: bool,
    },
    RecordWithoutStart,
    RecordStartUnreadable,
    /// `JobId=3D5`, from the raw source of a mail.
    QuotedPrintable,

    TableWithoutId,
    TableWithoutDashes,
    TableWrapped,
    RowsWithoutHeader,
    RowWithoutId,
    RowIdCutOff(UserText<'static>),
    RowMisaligned,
    RowCellCount {
        found: usize,
        expected: usize,
    },
    RowTooLong,
    LastRowCutOff,
    AmbiguousSeparator,
    SeffCutOff(JobId),

    JsonCutOff,
    JsonMalformed,
    JsonJobTooLarge,
    JsonEntryWithoutId,
    QuotedJsonTooLarge,

    /// Stands for all the problems after `MAX_PROBLEMS`.
    TooMany,
    Stopped {
        why: Stop,
        has_jobs: bool,
    },
    NothingRead(NothingRead),
}

/// Why a file gave nothing at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NothingRead {
    Empty,
    Blank,
    Binary,
    PageTooLarge,
    /// Slurm answered "Invalid job id specified".
    Forgotten,
    JsonWithoutJobs,
    TableWithoutRows,
    /// `sacct -B` answered "NONE".
    ScriptNotStored,
    LogOfUnknownJob(JobId),
    GpuSamplesWithoutJob,
    UnknownFormat,
}

/// Why reading stopped before a file's end.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Cancelled,
    OverLimit {
        limit: u64,
        of: Counted,
    },
    /// The file has changed or gone since it was chosen.
    Gone,
    /// The words of the browser or of a library, which may quote a path.
    Failed(UserText<'static>),
    ArchiveCutOff,
    ArchiveEmpty,
    ArchiveTooDeep,
    ArchiveTooLarge,
    InnerZipTooLarge,
    ZipDamaged,
    ZipEncrypted,
    ZipMethod,
    OfficeDocument,
    /// The name of a way of packing that is not read, such as `xz`.
    Unsupported(&'static str),
}

/// What a limit counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counted {
    Jobs,
    Records,
    RecordsOfOneJob,
    Files,
}

impl ProblemKind {
    fn has_topic_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::BadValue { name, .. }, Self::BadValue { name: other_name, .. }) => name == other_name,
            _ => discriminant(self) == discriminant(other),
        }
    }
}

#[derive(Default)]
pub struct Problems {
    list: Vec<Problem>,
    /// Whether the lines since the last problem have all been unreadable or blank.
    in_run: bool,
}

impl Problems {
    pub fn add(&mut self, line: u32, kind: ProblemKind) {
        if self.list.len() < MAX_PROBLEMS {
            self.list.push(Problem { line, kind });
        } else if self.list.len() == MAX_PROBLEMS {
            self.list.push(Problem { line, kind: ProblemKind::TooMany });
        }
    }

    /// A run of unreadable lines is one problem.
    pub fn unreadable(&mut self, line: u32, kind: ProblemKind) {
        if !self.in_run {
            self.add(line, kind);
        }
        self.in_run = true;
    }

    pub fn is_in_run(&self) -> bool {
        self.in_run
    }

    pub fn end_run(&mut self) {
        self.in_run = false;
    }

    /// Reports only the first problem of its kind in the file, or for a bad value the first of its field.
    pub fn once(&mut self, line: u32, kind: ProblemKind) {
        if !self.list.iter().any(|seen| seen.kind.has_topic_of(&kind)) {
            self.add(line, kind);
        }
    }

    pub fn bad_value(&mut self, line: u32, name: &str, kind: Kind, text: &str) {
        self.once(line, ProblemKind::BadValue { name: name.into(), kind, text: quote(text) });
    }

    pub fn into_list(mut self) -> Vec<Problem> {
        let listed = self.list.len().min(MAX_PROBLEMS);
        self.list[..listed].sort_by_key(|problem| problem.line);
        self.list
    }
}

/// At most `limit` bytes of `text`. It is cut between words, since half a name could not be found and hidden.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(limit)];
    format!("{}…", start.trim_end_matches(|c: char| !" /|,=:".contains(c)))
}

/// The start of a text, for a problem to show.
pub fn quote(text: &str) -> UserText<'static> {
    shortened(text, QUOTE_BYTES).into()
}
