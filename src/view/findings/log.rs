//! What a job's log says.

use super::Finding;
use crate::analysis::findings::log::LogFact;
use crate::slurm::state::{Stage, State};
use crate::view::cause::{cause_headline, cause_title};
use crate::view::job::JobView;

pub fn describe(fact: &LogFact, job: &JobView) -> Finding {
    let LogFact::Error { signature, is_certain } = fact else {
        let finding = Finding::new("Log", "No error was found in its log.");
        if job.is(State::Failed) {
            return finding
                .next("Check its other output files, or put set -x in the script to see which command fails.");
        }
        return finding;
    };
    let finding = Finding::new(cause_title(signature.kind), signature.meaning).next(signature.advice);
    match job.latest.state {
        Some(state) if state.stage() == Stage::Live => finding.detail("Slurm still showed the job as running."),
        Some(state) if state.stage() == Stage::Waiting => {
            finding.detail("Slurm showed the job as waiting, so the log is from before a requeue, or from later on.")
        }
        Some(State::Completed) => finding
            .headline(cause_headline(signature.kind, *is_certain, job))
            .detail("Slurm goes by the script's last command. With set -e, the script stops at the first that fails."),
        _ => finding.headline(cause_headline(signature.kind, *is_certain, job)),
    }
}
