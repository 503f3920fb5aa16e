//! Finds the root of the errors with which a log ends.
//!
//! Distances are in the units of `LogErrors::progress`: a plain line is 1, and a line of a running loop is 4.

use super::{Candidate, JobFacts, attempt};
use crate::read::errors::{CauseKind, ErrorBlock, LogErrors, Role, Severity};
use crate::slurm::state::State;

/// Less than one turn of a loop.
const TOUCHING: u32 = 4;
/// Errors this close together are one episode.
const NEAR: u32 = 12;

/// The errors of a log's latest attempt.
pub struct Ending<'a> {
    pub log: &'a LogErrors,
    pub blocks: &'a [ErrorBlock],
}

/// How much output can follow an error before we take it that the job got over it. Buffered output and closing
/// messages follow even a fatal one. More is allowed once it is known that something died.
fn reach(block: &ErrorBlock, has_died: bool) -> u32 {
    let (alone, with_death) = match block.severity {
        _ if block.role() == Role::Setup => (TOUCHING, NEAR),
        Severity::Hint => (0, 1),
        Severity::Weak => (2, 8),
        Severity::Error => (8, 40),
        Severity::Exception => (48, 160),
        Severity::Fatal => (120, 400),
    };
    if has_died { with_death } else { alone }
}

fn is_root(block: &ErrorBlock) -> bool {
    matches!(block.role(), Role::Root | Role::Setup)
}

/// A wrapper or fallout: what a failure leaves behind.
fn is_trace(block: &ErrorBlock) -> bool {
    matches!(block.role(), Role::Wrapper | Role::Fallout)
}

impl<'a> Ending<'a> {
    /// Whether the log ends with a launcher's word that a process died.
    pub fn shows_death(&self) -> bool {
        self.deaths().next().is_some()
    }

    fn deaths(&self) -> impl Iterator<Item = &'a ErrorBlock> {
        self.traces(false).filter(|block| block.severity >= Severity::Exception)
    }

    fn traces(&self, has_died: bool) -> impl Iterator<Item = &'a ErrorBlock> + Clone {
        self.blocks
            .iter()
            .filter(move |block| is_trace(block) && self.is_standing(block, self.log.progress_after(block), has_died))
    }

    fn is_standing(&self, block: &ErrorBlock, progress: u32, has_died: bool) -> bool {
        let is_routine = block.is_recurring && block.severity < Severity::Fatal && !(has_died && progress < TOUCHING);
        !is_routine && progress < reach(block, has_died)
    }

    /// The progress between an error and the death that follows it, or else the end of the log.
    fn progress_until_end(&self, block: &ErrorBlock) -> u32 {
        match self.deaths().find(|death| death.line > block.line) {
            Some(death) => block.progress_until(death),
            None => self.log.progress_after(block),
        }
    }

    pub fn is_last_word(&self, block: &ErrorBlock) -> bool {
        self.progress_until_end(block) < NEAR
    }

    /// The cause, if the scheduler or the kernel ended the job.
    pub fn kill(&self, job: &JobFacts) -> Option<Candidate<'a>> {
        let kills = || self.blocks.iter().filter(|block| block.role() == Role::Kill);
        let stops = || kills().filter(|kill| kill.kind() != CauseKind::Memory);
        let is_recent = |kill: &&ErrorBlock| {
            job.state == Some(State::OutOfMemory) || self.log.progress_after(kill) < reach(kill, job.has_failed())
        };
        // A job that loses a process to the memory limit often hangs until its time is up.
        if let Some(block) = kills().filter(|kill| kill.kind() == CauseKind::Memory).find(is_recent) {
            return Some(Candidate { block, is_certain: true });
        }
        let stop = stops().rfind(|kill| attempt::is_of_whole_job(kill)).or_else(|| stops().next_back())?;
        Some(match self.hang_before(stop) {
            Some(block) => Candidate { block, is_certain: false },
            None => Candidate { block: stop, is_certain: true },
        })
    }

    /// The error after which the job did nothing more until it was stopped, as when one rank dies and the rest wait.
    fn hang_before(&self, stop: &ErrorBlock) -> Option<&'a ErrorBlock> {
        if stop.kind() == CauseKind::Cluster {
            return None;
        }
        // The step's line can come before the job's, and the kill's own errors between them.
        let first_notice = self
            .blocks
            .iter()
            .position(|block| block.cancelled_at.is_some() && block.progress_until(stop) < TOUCHING)?;
        let before = &self.blocks[..first_notice];
        let is_silent_after = |block: &&ErrorBlock| block.progress_until(stop) < TOUCHING && !block.is_recurring;
        let root = before
            .iter()
            .filter(is_silent_after)
            .find(|block| block.role() == Role::Root && block.severity >= Severity::Exception)?;
        let has_lost_process = before
            .iter()
            .any(|block| is_trace(block) && block.line > root.line && block.kind() != CauseKind::Cancelled);
        (has_lost_process || root.kind().is_exhaustion()).then_some(root)
    }

    /// The root of the last episode. Without one, the first thing that the failure left behind.
    pub fn root_or_trace(&self, job: &JobFacts, has_died: bool) -> Option<&'a ErrorBlock> {
        let traces = self.traces(job.has_failed());
        let fallout = traces.clone().find(|block| block.role() == Role::Fallout);
        match self.root(has_died) {
            Some(root) if root.role() == Role::Root && root.severity >= Severity::Error => Some(root),
            weak_root => fallout.or(weak_root).or_else(|| traces.clone().next()),
        }
    }

    fn root(&self, has_died: bool) -> Option<&'a ErrorBlock> {
        let is_standing =
            |block: &ErrorBlock| is_root(block) && self.is_standing(block, self.progress_until_end(block), has_died);
        let last = self.blocks.iter().rposition(is_standing)?;
        let mut root = &self.blocks[last];
        for earlier in self.blocks[..last].iter().rev() {
            let is_routine = earlier.is_recurring && earlier.severity < Severity::Fatal;
            let outranks = earlier.role() == Role::Root
                && root.severity <= Severity::Weak
                && earlier.severity > root.severity
                && is_standing(earlier);
            if is_root(earlier) && !is_routine && (outranks || explains(earlier, root)) {
                root = earlier;
            }
        }
        Some(root)
    }
}

/// Whether `later` is more likely a consequence of `earlier` than a failure of its own.
fn explains(earlier: &ErrorBlock, later: &ErrorBlock) -> bool {
    let distance = earlier.progress_until(later);
    let is_from_shell = later.quote.as_written().contains(": line ");
    if earlier.role() == Role::Setup {
        // An unknown module explains a missing command or import, and nothing else.
        let is_missing_software =
            later.kind() == CauseKind::Environment || later.kind() == CauseKind::MissingFile && is_from_shell;
        return is_missing_software && distance < NEAR;
    }
    if earlier.severity <= Severity::Weak {
        return earlier.severity == later.severity && distance == 0;
    }
    if earlier.kind().is_exhaustion() && distance < NEAR {
        return true;
    }
    if earlier.severity >= Severity::Exception {
        // A stage that died leaves files missing, and makes the next ones complain.
        let is_aftermath = later.kind() == CauseKind::MissingFile || later.severity < Severity::Exception;
        return distance < if is_aftermath { reach(earlier, false) } else { TOUCHING };
    }
    match later.kind() {
        // A program that has just reported an error often crashes or takes MPI down on its way out.
        CauseKind::Crash | CauseKind::Communication => {
            distance < TOUCHING && !earlier.quote.as_written().contains(": line ")
        }
        _ if later.severity < Severity::Exception => {
            distance < TOUCHING || later.kind() == CauseKind::MissingFile && distance < NEAR
        }
        CauseKind::MissingFile => distance < TOUCHING && earlier.kind() != CauseKind::Script,
        _ => false,
    }
}
