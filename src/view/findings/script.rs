//! A script's faults, as a finding about its job.

use super::Finding;
use crate::analysis::findings::script::ScriptFact;
use crate::view::format::counted;
use crate::view::job::JobView;
use crate::view::script;

pub fn describe(fact: &ScriptFact, job: &JobView) -> Finding {
    let Some(checked) = &job.script else { return Finding::default() };
    match (fact, script::verdict(&checked.check, job.redactor)) {
        (ScriptFact::Faults { count }, _) => {
            let finding = script::first_fault(&checked.check, job.redactor)
                .map(|fault| Finding::new("Script", fault.what).next(fault.fix));
            let finding = finding.unwrap_or_default();
            if *count > 1 {
                finding.detail(format!("The script has {} more.", counted(*count as u64 - 1, "fault")))
            } else {
                finding
            }
        }
        (ScriptFact::Explains(_), Some(verdict)) => {
            Finding::new("Script", verdict.consequence).headline(verdict.headline).next(verdict.fix)
        }
        (ScriptFact::Explains(_), None) => Finding::default(),
    }
}
