//! The kinds of cause that a failure can have.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CauseKind {
    Memory,
    GpuMemory,
    TimeLimit,
    Cancelled,
    Dependency,
    Disk,
    MissingFile,
    Permission,
    /// A module, conda, an import, a library, or a command that was not found.
    Environment,
    /// The shell, an argument or a directive.
    Script,
    /// An exception, a syntax or compile error, an abort or a numerical failure.
    Program,
    /// A signal such as SIGSEGV.
    Crash,
    /// MPI or NCCL.
    Communication,
    /// A node, a launch, a licence server or preemption.
    Cluster,
}

impl CauseKind {
    pub const ALL: [Self; 14] = [
        Self::Memory,
        Self::GpuMemory,
        Self::TimeLimit,
        Self::Cancelled,
        Self::Dependency,
        Self::Disk,
        Self::MissingFile,
        Self::Permission,
        Self::Environment,
        Self::Script,
        Self::Program,
        Self::Crash,
        Self::Communication,
        Self::Cluster,
    ];

    /// The name in exports and in the filter's `cause:` term.
    pub fn key(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::GpuMemory => "gpu_memory",
            Self::TimeLimit => "time_limit",
            Self::Cancelled => "cancelled",
            Self::Dependency => "dependency",
            Self::Disk => "disk",
            Self::MissingFile => "missing_file",
            Self::Permission => "permission",
            Self::Environment => "environment",
            Self::Script => "script",
            Self::Program => "program",
            Self::Crash => "crash",
            Self::Communication => "communication",
            Self::Cluster => "cluster",
        }
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.key() == key)
    }

    /// Whether something ran out. Such an error explains whatever goes wrong just after it.
    pub fn is_exhaustion(self) -> bool {
        matches!(self, Self::Memory | Self::GpuMemory | Self::Disk)
    }
}
