//! What can be wrong with a script.

use crate::slurm::sbatch::values::ValueKind;
use crate::text::UserText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// It may be meant. A sound script can have these.
    Note,
    /// The job won't do what the script seems to say.
    Warning,
    /// sbatch refuses the script.
    Refused,
}

/// Why sbatch took a directive for a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    AfterCommand { command_line: usize },
    Indented,
    Mistyped,
    Spaced,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultKind {
    NoInterpreter,
    InterpreterNotFirst,
    ByteOrderMark,
    DosLineBreaks,
    Nul,

    Ignored(Ignored),
    /// `#PBS` or `#BSUB` lines, which sbatch reads too.
    OtherScheduler,

    PastedCharacters,
    OpenQuote,
    /// `-mem=4G`, `mem=4G` or `--N 2`.
    WrongDashes,
    /// `--mem = 4G`, `--exclusive user` or `-t=10`.
    WrongSeparator,
    StrayWord,
    UnknownOption,
    AmbiguousOption,
    RetiredOption,
    SrunOption,
    MissingValue,
    UnwantedValue,
    BadValue(ValueKind),
    Variable,
    Tilde,
    /// A bare number, which is megabytes.
    MemoryUnit {
        bytes: u64,
    },
    /// Minutes that look like hours, or seconds that look like minutes. `seconds` is before rounding.
    TimeUnit {
        seconds: i64,
        meant_seconds: i64,
    },

    /// A later line sets the same option.
    Overridden {
        by_line: usize,
    },
    Conflict {
        other: UserText<'static>,
        other_line: usize,
    },
    /// An option that counts by GPU, with no GPU requested.
    NeedsGpu,
    MoreNodesThanTasks {
        nodes: u64,
        tasks: u64,
    },

    NoLauncher {
        tasks: u64,
    },
    /// `--cpus-per-task` where mpirun needed that many tasks.
    CpusForTasks {
        count: u64,
    },
    /// The program looked for a GPU, and no line asks for one.
    NoGpuRequested,
    SharedLog,
    IndexUnused,
    NoWait {
        is_in_loop: bool,
    },
    LogFolder,
    CondaNotInitialised,
    CondaNotFound,
    /// A command failed, the script went on, and the job ended as COMPLETED.
    FailureHidden,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Counted from 1.
    pub line: usize,
    pub severity: Severity,
    pub kind: FaultKind,
    /// The user's words that are at fault, such as `--mem=64`.
    pub quote: UserText<'static>,
    /// What to write instead, or to add.
    pub replacement: Option<UserText<'static>>,
    /// The corrected script no longer has this fault.
    pub is_mended: bool,
}

impl Fault {
    pub(super) fn new(line: usize, severity: Severity, kind: FaultKind, quote: impl ToString) -> Self {
        Self { line, severity, kind, quote: quote.to_string().into(), replacement: None, is_mended: false }
    }

    pub(super) fn mended(self) -> Self {
        Self { is_mended: true, ..self }
    }

    pub(super) fn mended_with(self, replacement: impl ToString) -> Self {
        Self { replacement: Some(replacement.to_string().into()), is_mended: true, ..self }
    }
}
