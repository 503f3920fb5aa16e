//! Finds the root of the errors with which a log ends.
//!
//! Distances are in the units of `LogErrors::progress`: a plain line is 1, and a line of a running loop is 4.

use super::{Candidate, JobFacts, attempt};
use crate::read::errors::signatures::{WORKFLOW_END, WORKFLOW_STEP};
use crate::read::errors::{CauseKind, ErrorBlock, LogErrors, Role, Severity};
use crate::slurm::state::State;

/// Less than one turn of a loop.
const TOUCHING: u32 = 4;
/// Errors this close together are one episode.
const NEAR: u32 = 12;

/// After this much progress, even a death may have been in a part of the job that did not matter.
pub const RECOVERED: u32 = 120;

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
        // The shell or a launcher saw a process die. A traceback, by contrast, may have been caught and printed.
        Severity::Fatal
            if block.role() == Role::Wrapper || matches!(block.kind(), CauseKind::Crash | CauseKind::Memory) =>
        {
            (400, 400)
        }
        Severity::Fatal => (RECOVERED, 400),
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
        let is_at_end = move |block: &ErrorBlock| self.is_standing(block, self.log.progress_after(block), has_died);
        // A workflow lets its other steps finish before it gives up, so the step that failed can be far back.
        let has_given_up = self.blocks.iter().any(|block| *block.signature == WORKFLOW_END && is_at_end(block));
        let is_failed_step = move |block: &ErrorBlock| has_given_up && *block.signature == WORKFLOW_STEP;
        self.blocks.iter().filter(move |block| is_trace(block) && (is_at_end(block) || is_failed_step(block)))
    }

    fn is_standing(&self, block: &ErrorBlock, progress: u32, has_died: bool) -> bool {
        // An error that the job has lived with counts again if a death follows, or if the log ends on it and it is of
        // a known kind, such as a missing file, or came in every turn of a loop.
        let is_known = block.severity >= Severity::Error && !block.signature.is_general();
        let is_constant = block.severity >= Severity::Error && block.last_progress - block.progress >= NEAR;
        let before_death = if is_constant { NEAR } else { TOUCHING };
        let is_last = has_died && progress < before_death || (is_known || is_constant) && progress == 0;
        let is_routine = block.is_recurring && block.severity < Severity::Fatal && !is_last;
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
            let progress = self.log.progress_after(kill);
            let is_last_failure = progress < reach(kill, false)
                && self.blocks.last().is_some_and(|last| kill.progress_until(last) < RECOVERED);
            job.state == Some(State::OutOfMemory) || is_last_failure
        };
        // A job that loses a process to the memory limit often hangs until its time is up.
        if let Some(block) = kills().filter(|kill| kill.kind() == CauseKind::Memory).find(is_recent) {
            let is_certain = job.state == Some(State::OutOfMemory) || self.log.progress_after(block) < RECOVERED;
            return Some(Candidate { block, is_certain });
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
            // The ranks that are left fail to reach one that was killed.
            Some(root) if let Some(killed) = fallout.filter(|fallout| is_lost_peer(fallout, root)) => Some(killed),
            Some(root) if root.role() == Role::Root && root.severity >= Severity::Error => Some(root),
            weak_root => fallout.or(weak_root).or_else(|| traces.clone().next()),
        }
    }

    fn root(&self, has_died: bool) -> Option<&'a ErrorBlock> {
        let is_standing =
            |block: &ErrorBlock| is_root(block) && self.is_standing(block, self.progress_until_end(block), has_died);
        let last = self.blocks.iter().rposition(is_standing)?;
        let mut root = &self.blocks[last];
        // A line of the script's own between two errors shows that they come from different commands.
        let mut is_other_command = false;
        for earlier in self.blocks[..last].iter().rev() {
            let is_routine = earlier.is_recurring && earlier.severity < Severity::Fatal;
            let outranks = earlier.role() == Role::Root
                && root.severity <= Severity::Weak
                && earlier.severity > root.severity
                && is_standing(earlier);
            if is_root(earlier) && !is_routine && (outranks || explains(earlier, root, is_other_command)) {
                root = earlier;
                is_other_command = false;
            } else if is_from_script(earlier) {
                is_other_command = true;
            }
        }
        Some(root)
    }
}

fn is_lost_peer(fallout: &ErrorBlock, root: &ErrorBlock) -> bool {
    fallout.kind() == CauseKind::Memory && root.kind() == CauseKind::Communication && fallout.line < root.line
}

/// Whether `later` is more likely a consequence of `earlier` than a failure of its own.
fn explains(earlier: &ErrorBlock, later: &ErrorBlock, is_other_command: bool) -> bool {
    let distance = earlier.progress_until(later);
    if earlier.role() == Role::Setup {
        // An unknown module explains a missing command or import, and nothing else.
        let is_missing_command = later.kind() == CauseKind::MissingFile && is_from_script(later);
        return (later.kind() == CauseKind::Environment || is_missing_command) && distance < NEAR;
    }
    // A missing library never makes a module unknown. It comes first where a paste shows the top of the log last.
    if later.role() == Role::Setup && earlier.kind() == CauseKind::Environment {
        return false;
    }
    if earlier.severity <= Severity::Weak {
        return earlier.severity == later.severity && distance == 0;
    }
    if earlier.kind().is_exhaustion() && distance < NEAR {
        return true;
    }
    if is_other_command && later.severity == Severity::Fatal && later.kind() != CauseKind::MissingFile {
        return false;
    }
    let farthest = if earlier.severity >= Severity::Exception {
        shadow_of_death(earlier, later)
    } else {
        shadow_of_error(earlier, later)
    };
    distance < farthest
}

/// How far after a process's death an error like `later` is still put down to it.
fn shadow_of_death(death: &ErrorBlock, later: &ErrorBlock) -> u32 {
    // A stage that died leaves files missing and peers waiting, and makes the next stages complain.
    let is_aftermath = matches!(later.kind(), CauseKind::MissingFile | CauseKind::Communication);
    if is_aftermath || later.severity < Severity::Exception {
        reach(death, false).min(RECOVERED)
    } else if later.severity == Severity::Fatal && later.kind() != CauseKind::Crash {
        TOUCHING
    } else {
        NEAR
    }
}

/// The same for an error that need not have stopped anything.
fn shadow_of_error(error: &ErrorBlock, later: &ErrorBlock) -> u32 {
    match later.kind() {
        CauseKind::MissingFile if later.severity < Severity::Exception => NEAR,
        _ if later.severity < Severity::Exception => TOUCHING,
        // A program that has just reported an error often crashes or takes MPI down on its way out.
        CauseKind::Crash | CauseKind::Communication | CauseKind::MissingFile if !is_from_script(error) => TOUCHING,
        _ => 0,
    }
}

/// Whether the shell or one of its everyday commands printed this, and not the job's program.
fn is_from_script(block: &ErrorBlock) -> bool {
    let quote = block.quote.as_written();
    let commands = ["cat: ", "chmod: ", "cp: ", "ln: ", "ls: ", "mkdir: ", "mv: "];
    quote.contains(": line ") || commands.iter().any(|command| quote.starts_with(command))
}
