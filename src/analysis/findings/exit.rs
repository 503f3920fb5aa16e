//! What the exit codes of a job and its steps say.

use super::{Fact, Findings, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::steps::Step;
use crate::analysis::thresholds::DIED_AT_ONCE_SECONDS;
use crate::read::errors::CauseKind;
use crate::slurm::exit::{Exit, OUT_OF_MEMORY_MARKER, OUTPUT_FILE_MARKER, SHELL_SIGNAL_BASE};
use crate::slurm::field::Field;
use crate::slurm::state::State;

/// SIGABRT, SIGBUS, SIGKILL, SIGSEGV and SIGTERM, which are the signals that programs often die of.
const COMMON_SIGNALS: [u8; 5] = [6, 7, 9, 11, 15];

pub enum ExitFact<'a> {
    /// `0:53`
    OutputNotOpened,
    /// Status 126.
    NotExecutable,
    /// Status 127.
    NotFound,
    /// `status` is set where a shell reported the signal, as in 139.
    Signal { signal: u8, status: Option<u8> },
    /// Before Slurm 25.11, sacct takes 128 off a status of 128 or more. `unfolded` is what it may have been.
    Status { status: u8, unfolded: Option<u8> },
    /// A guess, made only when nothing shows the cause.
    DiedAtOnce,
    /// The job completed all the same. With no step loaded, only DerivedExitCode shows it.
    FailedSteps { count: usize, first: Option<Box<Step<'a>>>, exit: Option<Exit> },
}

impl ExitFact<'_> {
    pub(super) fn cause_kind(&self) -> Option<CauseKind> {
        match self {
            Self::OutputNotOpened => Some(CauseKind::MissingFile),
            Self::NotExecutable => Some(CauseKind::Permission),
            Self::NotFound => Some(CauseKind::Environment),
            Self::Signal { signal, .. } => kind_of_signal(*signal),
            Self::FailedSteps { exit, .. } => match (*exit)? {
                Exit { status: status @ 129..=159, .. } => kind_of_signal(status - SHELL_SIGNAL_BASE),
                Exit { signal, .. } => kind_of_signal(signal),
            },
            Self::Status { .. } | Self::DiedAtOnce => None,
        }
    }
}

/// SIGKILL and SIGTERM come from outside, and don't say why.
fn kind_of_signal(signal: u8) -> Option<CauseKind> {
    match signal {
        6 => Some(CauseKind::Program),
        4 | 7 | 8 | 11 => Some(CauseKind::Crash),
        _ => None,
    }
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    match job.latest.state {
        Some(State::Failed) if !findings.has_cause() => find_meaning(job, findings),
        Some(State::Completed) => find_failed_steps(job, findings),
        _ => {}
    }
}

fn find_meaning<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let records = job.latest.records;
    let Some(exit) = job.latest.exit.filter(|exit| !exit.is_zero() && exit.signal != OUT_OF_MEMORY_MARKER) else {
        return find_early_death(job, findings);
    };
    let is_from_sacct = records.with(Field::ExitCode).is_some_and(|record| record.format().is_accounting());
    let may_be_folded = is_from_sacct && (COMMON_SIGNALS.contains(&exit.status) || matches!(exit.status, 126 | 127));
    let fact = match (exit.status, exit.signal) {
        (_, OUTPUT_FILE_MARKER) => ExitFact::OutputNotOpened,
        (0, signal) => ExitFact::Signal { signal, status: None },
        (status, _) if may_be_folded => ExitFact::Status { status, unfolded: Some(status + SHELL_SIGNAL_BASE) },
        (126, _) => ExitFact::NotExecutable,
        (127, _) => ExitFact::NotFound,
        (status @ 129..=159, _) => ExitFact::Signal { signal: status - SHELL_SIGNAL_BASE, status: Some(status) },
        (status, _) => ExitFact::Status { status, unfolded: None },
    };
    // A status that the program chose says that it failed, and not why.
    let weight = if matches!(fact, ExitFact::Status { .. }) { Weight::Warning } else { Weight::Cause };
    if weight == Weight::Warning {
        find_early_death(job, findings);
    }
    let finding = findings.add(weight, Fact::Exit(fact)).cite(records, &[Field::ExitCode]);
    if exit.signal == OUTPUT_FILE_MARKER {
        finding.cite(records, &[Field::StdOut, Field::StdErr]);
    }
}

fn find_early_death<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let Some(run_seconds) = job.latest.run_seconds else { return };
    if run_seconds <= DIED_AT_ONCE_SECONDS && !job.latest.never_started {
        let finding = findings.add(Weight::Warning, Fact::Exit(ExitFact::DiedAtOnce));
        finding.cite(job.latest.records, &[Field::RunTime, Field::ElapsedRaw, Field::Command]);
    }
}

fn find_failed_steps<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let records = job.latest.records;
    let derived = records.latest(|record| record.exit(Field::DerivedExitCode)).filter(|exit| !exit.is_zero());
    let mut failed = Step::all(&job.latest).filter(Step::has_failed);
    let first = failed.next();
    if first.is_none() && derived.is_none() {
        return;
    }
    let count = usize::from(first.is_some()) + failed.count();
    let exit = first.as_ref().and_then(|step| step.exit).filter(|exit| !exit.is_zero()).or(derived);
    let step_records = first.as_ref().map(|step| step.records);
    let fact = ExitFact::FailedSteps { count, first: first.map(Box::new), exit };
    let weight = if findings.has_cause() { Weight::Warning } else { Weight::Cause };
    let finding = findings.add(weight, Fact::Exit(fact)).cite(records, &[Field::DerivedExitCode]);
    if let Some(step_records) = step_records {
        finding.cite(step_records, &[Field::State, Field::ExitCode]);
    }
}
