//! What a job's log says.

use super::ending::kind_of_state;
use super::script;
use super::{Fact, Findings, Quote, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::script::Effect;
use crate::read::errors::{CauseKind, Role, Signature};
use crate::slurm::state::{Stage, State};
use crate::store::record::Place;

pub enum LogFact {
    Error {
        signature: &'static Signature,
        is_certain: bool,
    },
    /// A module or an environment did not load. The job went wrong for another reason, but the next run will meet it.
    AlsoFailed {
        signature: &'static Signature,
    },
    NoError,
}

/// The telling line, if it is of this kind.
pub(super) fn quote_of(job: &JobDetail, kind: CauseKind) -> Option<Quote> {
    let cause = job.log_cause.as_ref().filter(|cause| cause.kind == kind)?;
    Some(Quote { text: cause.quote.clone(), place: Place { source: job.logs[cause.log].id, line: cause.line } })
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let Some(cause) = &job.log_cause else {
        if !job.logs.is_empty() && matches!(job.latest.state, None | Some(State::Failed)) {
            findings.add(Weight::Note, Fact::Log(LogFact::NoError));
        }
        return;
    };
    // Where Slurm's record tells the same, that finding has the figures, and quotes the line.
    let is_told_by_state =
        cause.signature.role == Role::Kill && job.latest.state.and_then(kind_of_state) == Some(cause.kind);
    let is_quoted =
        findings.iter().any(|finding| finding.quote.is_some() && finding.fact.cause_kind() == Some(cause.kind));
    let is_script_s_doing = cause.kind == CauseKind::Memory && script::explains(job, Effect::OutOfMemory);
    if is_told_by_state || is_quoted || is_script_s_doing {
        return;
    }
    // A job that still runs has outlived the error so far, and one that waits has yet to meet it.
    let is_in_queue = job.latest.state.is_some_and(|state| state.stage() <= Stage::Live);
    let weight = if is_in_queue { Weight::Warning } else { Weight::Cause };
    let fact = LogFact::Error { signature: cause.signature, is_certain: cause.is_certain };
    findings.add(weight, Fact::Log(fact)).quote = quote_of(job, cause.kind);
}

pub(super) fn find_setup_error<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let Some((source, error)) = job.setup_error else { return };
    let is_told = job.log_cause.as_ref().is_some_and(|cause| cause.signature.role == Role::Setup);
    if findings.has_cause() && !is_told {
        let finding = findings.add(Weight::Warning, Fact::Log(LogFact::AlsoFailed { signature: error.signature }));
        finding.quote = Some(Quote { text: error.quote.clone(), place: Place { source, line: error.line } });
    }
}
