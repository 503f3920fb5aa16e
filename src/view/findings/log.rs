//! What a job's log says.

use super::Finding;
use crate::analysis::findings::log::LogFact;
use crate::read::errors::Signature;
use crate::slurm::state::{Stage, State};
use crate::view::cause::{cause_headline, cause_title};
use crate::view::job::JobView;

const NO_ERROR: &str = "No error was found in its log.";

pub fn describe(fact: &LogFact, job: &JobView) -> Finding {
    match fact {
        LogFact::Error { signature, is_certain } => error(signature, *is_certain, job),
        LogFact::AlsoFailed { signature } => also_failed(signature, job),
        LogFact::NoError if job.is(State::Failed) => Finding::new("Log", NO_ERROR)
            .next("Check its other output files, or put set -x in the script to see which command fails."),
        LogFact::NoError => Finding::new("Log", NO_ERROR),
    }
}

fn also_failed(signature: &Signature, job: &JobView) -> Finding {
    let Signature { meaning, advice, .. } = signature;
    let quote = job.setup_error.map(|(_, error)| job.redactor.show(&error.quote)).unwrap_or_default();
    let in_reply = format!("The next run will also hit this error from the log: “{quote}”. {meaning} {advice}");
    Finding { in_reply: Some(in_reply), ..Finding::new(cause_title(signature.kind), *meaning).next(*advice) }
}

fn error(signature: &Signature, is_certain: bool, job: &JobView) -> Finding {
    let finding = Finding::new(cause_title(signature.kind), signature.meaning).next(signature.advice);
    match job.latest.state {
        Some(state) if state.stage() == Stage::Live => finding.detail("Slurm still showed the job as running."),
        Some(state) if state.stage() == Stage::Waiting => {
            finding.detail("Slurm showed the job as waiting, so the log is from before a requeue, or from later on.")
        }
        Some(State::Completed) => finding
            .headline(cause_headline(signature.kind, is_certain, job))
            .detail("Slurm goes by the script's last command. With set -e, the script stops at the first that fails."),
        _ => finding.headline(cause_headline(signature.kind, is_certain, job)),
    }
}
