//! Chooses the line of a job's logs that explains its failure. docs/logs.md gives the reasoning.

mod attempt;
mod episode;
mod fingerprint;
mod memory;

use crate::read::errors::signatures::{KILLED, UNREADABLE_FILE};
use crate::read::errors::{CauseKind, ErrorBlock, LogErrors, Role, Severity, Signature};
use crate::slurm::exit::Exit;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::text::UserText;
use episode::Ending;
pub use fingerprint::fingerprint;

/// What is known of a job apart from its logs.
#[derive(Clone, Copy, Debug, Default)]
pub struct JobFacts {
    pub state: Option<State>,
    pub exit: Option<Exit>,
    /// When the latest attempt started, on the cluster's clock.
    pub start: Option<Time>,
}

impl JobFacts {
    /// Whether the script itself ended in an error.
    fn has_failed(&self) -> bool {
        self.state == Some(State::Failed) || self.exit.is_some_and(|exit| exit.status != 0)
    }

    /// The kind of cause that the exit code points to. A shell reports signal N as 128 + N.
    fn kind_of_exit(&self) -> Option<CauseKind> {
        let exit = self.exit?;
        match (exit.status, exit.signal) {
            (126, _) => Some(CauseKind::Permission),
            (127, _) => Some(CauseKind::Environment),
            (132 | 135 | 136 | 139, _) | (_, 4 | 7 | 8 | 11) => Some(CauseKind::Crash),
            _ => None,
        }
    }

    /// Whether Slurm's record rules an error out as the cause.
    fn rules_out(&self, block: &ErrorBlock) -> bool {
        if block.role() == Role::Kill {
            return false;
        }
        match self.state {
            Some(State::OutOfMemory) => block.kind() != CauseKind::Memory,
            Some(State::Completed) => block.severity < Severity::Error || block.role() == Role::Setup,
            Some(State::Failed) | None => self.kind_of_exit() == Some(CauseKind::Crash) && block.role() == Role::Setup,
            // Slurm stopped the job, or it still runs. Only a process's death is news.
            Some(_) => block.severity < Severity::Fatal || block.role() != Role::Root,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogCause {
    /// Which of the logs given has the line.
    pub log: usize,
    pub line: u32,
    /// The line, and the next after a line break if the message is there.
    pub quote: UserText<'static>,
    pub kind: CauseKind,
    pub signature: &'static Signature,
    /// False where the evidence is weak, or is only what a failure leaves behind: "probably".
    pub is_certain: bool,
}

/// One log's best explanation.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    block: &'a ErrorBlock,
    is_certain: bool,
}

/// The cause that one job's logs show, such as its `.out` and `.err`.
pub fn find_cause(logs: &[&LogErrors], job: &JobFacts) -> Option<LogCause> {
    let endings: Vec<Ending> = logs.iter().map(|log| Ending { log, blocks: attempt::latest(log, job) }).collect();
    // The launcher's line in one file confirms the program's error in another.
    let has_died = job.has_failed() || endings.iter().any(Ending::shows_death);
    let candidates =
        endings.iter().enumerate().filter_map(|(log, ending)| Some((log, explain(ending, job, has_died)?)));
    // Of equals, `max_by_key` takes the last, so this takes the first log's.
    let (log, Candidate { block, is_certain }) =
        candidates.rev().max_by_key(|(_, candidate)| weight(candidate.block))?;
    Some(LogCause {
        log,
        line: block.line,
        quote: block.quote.clone(),
        kind: block.kind(),
        signature: block.signature,
        is_certain,
    })
}

/// The first failure to load a module or an environment in the latest attempt, with its log's place among `logs`.
pub fn find_setup_error<'a>(logs: &[&'a LogErrors], job: &JobFacts) -> Option<(usize, &'a ErrorBlock)> {
    let first_of = |log| attempt::latest(log, job).iter().find(|block| block.role() == Role::Setup);
    logs.iter().enumerate().find_map(|(place, log)| Some((place, first_of(log)?)))
}

fn explain<'a>(ending: &Ending<'a>, job: &JobFacts, has_died: bool) -> Option<Candidate<'a>> {
    if let Some(candidate) = ending.kill(job) {
        return Some(candidate);
    }
    let block = ending.root_or_trace(job, has_died).filter(|block| !job.rules_out(block))?;
    let is_confirmed = has_died && ending.is_last_word(block) || job.kind_of_exit() == Some(block.kind());
    let is_certain = match block.role() {
        _ if *block.signature == KILLED => job.state == Some(State::OutOfMemory),
        _ if *block.signature == UNREADABLE_FILE => false,
        _ if !job.has_failed() && ending.log.progress_after(block) >= episode::RECOVERED => false,
        Role::Root | Role::Setup => {
            block.severity >= Severity::Exception || block.severity == Severity::Error && is_confirmed
        }
        _ => false,
    };
    Some(Candidate { block, is_certain })
}

/// Ranks the explanations of different logs, whose lines cannot be put in order.
fn weight(block: &ErrorBlock) -> (u8, Severity) {
    let rank = match block.role() {
        Role::Kill if block.kind() == CauseKind::Memory => 7,
        Role::Kill => 6,
        Role::Root if block.severity >= Severity::Error => 5,
        Role::Fallout => 4,
        Role::Setup => 3,
        Role::Root => 2,
        Role::Wrapper | Role::Noise => 1,
    };
    (rank, block.severity)
}
