//! What a job's log says.

use super::{Fact, Findings, Quote, Weight};
use crate::analysis::detail::JobDetail;
use crate::read::log::Clue;
use crate::slurm::state::State;
use crate::store::record::Place;

pub enum LogFact {
    Error(Clue),
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let clues = job.logs.iter().flat_map(|source| source.log.clues.iter().map(|(clue, line)| (*clue, source.id, line)));
    let Some((clue, source, line)) = clues.min_by_key(|(clue, ..)| *clue) else { return };
    let is_failure = job.is(State::Failed) || job.is(State::OutOfMemory);
    // Jobs that go well print these two as a matter of course.
    if matches!(clue, Clue::PermissionDenied | Clue::MissingFile) && !is_failure {
        return;
    }
    let weight = if is_failure { Weight::Cause } else { Weight::Warning };
    findings.add(weight, Fact::Log(LogFact::Error(clue))).quote =
        Some(Quote { text: line.text.as_str().into(), place: Place { source, line: line.line } });
}
