//! What is wrong with the job's script.

use super::{Fact, Findings, Quote, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::script::{Effect, Severity};

pub enum ScriptFact {
    /// One of its faults explains how the job ended.
    Explains(Effect),
    /// Faults that may have done no harm this time.
    Faults { count: usize },
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let Some(script) = &job.script else { return };
    let faults: Vec<_> = script.check.faults.iter().filter(|fault| fault.severity > Severity::Note).collect();
    let (weight, fact, line) = match (&script.check.explanation, faults.first()) {
        (Some(explanation), _) => (Weight::Cause, ScriptFact::Explains(explanation.effect), explanation.fault.line),
        (None, Some(first)) => (Weight::Warning, ScriptFact::Faults { count: faults.len() }, first.line),
        (None, None) => return,
    };
    findings.add(weight, Fact::Script(fact)).quote =
        Some(Quote { text: script.text_of(line), place: script.place_of(line) });
}

/// Whether a fault of the script is why the job ran out. Asking for more is then the wrong advice.
pub(super) fn explains(job: &JobDetail, effect: Effect) -> bool {
    let explanation = job.script.as_ref().and_then(|script| script.check.explanation.as_ref());
    explanation.is_some_and(|explanation| explanation.effect == effect)
}
