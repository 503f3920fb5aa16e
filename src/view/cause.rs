//! The kinds of cause in words.

use super::job::JobView;
use super::words::{after, capitalised};
use crate::read::errors::CauseKind;
use crate::slurm::state::State;

/// For a column or a badge.
pub fn cause_title(kind: CauseKind) -> &'static str {
    match kind {
        CauseKind::Memory => "Memory",
        CauseKind::GpuMemory => "GPU memory",
        CauseKind::TimeLimit => "Time limit",
        CauseKind::Cancelled => "Cancelled",
        CauseKind::Dependency => "Dependency",
        CauseKind::Disk => "Disk",
        CauseKind::MissingFile => "Missing file",
        CauseKind::Permission => "Permission",
        CauseKind::Environment => "Environment",
        CauseKind::Script => "Script",
        CauseKind::Program => "Program error",
        CauseKind::Crash => "Crash",
        CauseKind::Communication => "Communication",
        CauseKind::Cluster => "Cluster",
    }
}

/// `Ran out of GPU memory after 2 h 14 min.`
pub fn cause_headline(kind: CauseKind, is_certain: bool, job: &JobView) -> String {
    let what = match kind {
        CauseKind::Memory => "ran out of memory",
        CauseKind::GpuMemory => "ran out of GPU memory",
        CauseKind::TimeLimit => "reached a time limit",
        CauseKind::Cancelled => "got cancelled",
        CauseKind::Dependency => "failed on a dependency",
        CauseKind::Disk => "failed to write to disk",
        CauseKind::MissingFile => "failed on a missing file",
        CauseKind::Permission => "failed for lack of permission",
        CauseKind::Environment => "failed on its software setup",
        CauseKind::Script => "failed on a script or argument error",
        CauseKind::Program => "failed with a program error",
        CauseKind::Crash => "crashed",
        CauseKind::Communication => "failed on a communication error",
        CauseKind::Cluster => "failed on a fault of the cluster",
    };
    let what = if is_certain { what.into() } else { format!("probably {what}") };
    match job.latest.state {
        Some(State::Completed) => format!("Slurm says Completed, but it {what}."),
        // The error may have come long before Slurm ended the job.
        Some(State::Timeout | State::Cancelled) if kind != CauseKind::Memory => {
            format!("{}, and was stopped later.", capitalised(&what))
        }
        _ => format!("{}{}.", capitalised(&what), after(job.latest.run_seconds.filter(|seconds| *seconds > 0))),
    }
}
