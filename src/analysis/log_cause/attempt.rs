//! Finds where the latest attempt starts in a log that a requeue or a second run was appended to.

use super::JobFacts;
use crate::read::errors::{CauseKind, ErrorBlock, LogErrors, Role, Severity};
use crate::slurm::state::State;

/// After a requeue a new attempt is expected, so a few lines of a loop show that it began.
const PROGRESS_AFTER_REQUEUE: u32 = 12;
/// A killed program may still flush its buffers. More progress than this is another run.
const MOST_FLUSHED: u32 = 600;
/// A kill causes errors of its own at once. One that comes after this much progress belongs to another run.
const PROGRESS_BEFORE_NEW_ERROR: u32 = 120;

/// The errors after the last kill that the job outlived.
pub fn latest<'a>(log: &'a LogErrors, job: &JobFacts) -> &'a [ErrorBlock] {
    let last_outlived = (0..log.blocks.len()).rfind(|&place| is_outlived(log, place, job));
    &log.blocks[last_outlived.map_or(0, |place| place + 1)..]
}

fn is_outlived(log: &LogErrors, place: usize, job: &JobFacts) -> bool {
    let kill = &log.blocks[place];
    if kill.role() != Role::Kill || kill.kind() == CauseKind::Memory {
        return false;
    }
    if let (Some(killed), Some(start)) = (kill.cancelled_at, job.start)
        && killed < start
    {
        return true;
    }
    let progress = log.progress_after(kill);
    let mut later_roots =
        log.blocks[place + 1..].iter().filter(|block| block.role() == Role::Root && block.severity >= Severity::Error);
    match job.state {
        Some(State::Completed | State::Failed | State::Running) if is_of_whole_job(kill) => {
            progress > 0 || later_roots.next().is_some()
        }
        Some(State::Timeout) if kill.kind() == CauseKind::TimeLimit => false,
        Some(State::Cancelled) if kill.kind() == CauseKind::Cancelled => false,
        _ if kill.kind() == CauseKind::Cluster => progress >= PROGRESS_AFTER_REQUEUE,
        _ => progress >= MOST_FLUSHED || later_roots.any(|root| kill.progress_until(root) >= PROGRESS_BEFORE_NEW_ERROR),
    }
}

/// A step can reach a time limit of its own while the job goes on.
pub fn is_of_whole_job(kill: &ErrorBlock) -> bool {
    !kill.quote.as_written().contains("*** STEP ")
}
