//! What happened, in a sentence or two.

use super::findings::{self, Finding};
use super::format::{counted, readable_duration};
use super::job::JobView;
use super::words::after;
use crate::analysis::findings::unknown::forgotten;
use crate::analysis::findings::{Findings, wait};
use crate::slurm::state::{Stage, State};
use crate::store::summary::Label;

pub struct Verdict {
    pub headline: String,
    /// The finding that matters most, if any matters enough.
    pub lead: Option<Finding>,
}

impl Verdict {
    pub fn new(job: &JobView, found: &Findings) -> Self {
        let lead = found.lead().map(|finding| findings::describe(finding, job));
        let headline = lead.as_ref().and_then(|lead| lead.headline.clone()).unwrap_or_else(|| state_in_words(job));
        Self { headline, lead }
    }

    /// The headline, and the line that says most.
    pub fn sentences(&self) -> String {
        match &self.lead {
            Some(Finding { text, quote: Some(quote), .. }) => {
                format!("{} {text} “{}”", self.headline, quote.replace('\n', " "))
            }
            Some(lead) => format!("{} {}", self.headline, lead.text),
            None => self.headline.clone(),
        }
    }
}

/// The verdict as text, for lists and exports.
pub fn in_words(job: &JobView) -> String {
    Verdict::new(job, &Findings::find(job)).sentences()
}

fn state_in_words(job: &JobView) -> String {
    let attempt = &job.latest;
    if forgotten(job).is_some() {
        return "It has ended since it was last seen, but these files don't say how.".into();
    }
    let Some(state) = attempt.state else { return stateless(job) };
    if state.stage() == Stage::Waiting {
        let so_far = wait::total_seconds(job);
        let so_far = so_far.map(|seconds| format!(", {} so far", readable_duration(seconds))).unwrap_or_default();
        let label = match state {
            State::Pending if job.earlier.is_empty() => "Waiting",
            State::Pending => "Waiting again",
            _ => state.label(),
        };
        return format!("{label}{so_far}.");
    }
    if attempt.never_started {
        return format!("{} before it started.", state.label());
    }
    let after = after(attempt.run_seconds);
    let at_attempt =
        if job.earlier.is_empty() { String::new() } else { format!(" at attempt {}", job.earlier.len() + 1) };
    match state {
        State::Completed => format!("Completed{at_attempt}{after}{}.", hardware(job)),
        State::Failed if attempt.run_seconds == Some(0) => format!("Failed{at_attempt} at once."),
        State::Failed => format!("Failed{at_attempt}{after}."),
        State::OutOfMemory => format!("Ran out of memory{after}."),
        State::Timeout => match attempt.limit_seconds {
            Some(limit) => format!("Reached its {} time limit.", readable_duration(limit)),
            None => format!("Reached its time limit{after}."),
        },
        State::NodeFail => format!("Lost a node{after}."),
        State::BootFail => "A node failed to boot.".into(),
        State::Deadline => format!("Stopped at its deadline{after}."),
        State::Requeued => format!("Requeued{after}. These files don't show the next attempt."),
        State::Revoked => "Revoked here, since another cluster of the federation started it.".into(),
        _ if state.stage() >= Stage::Finishing => format!("{}{after}.", state.label()),
        _ => {
            let so_far = attempt.run_seconds.map(|seconds| format!(", {} so far", readable_duration(seconds)));
            format!("{}{}{}.", state.label(), hardware(job), so_far.unwrap_or_default())
        }
    }
}

fn stateless(job: &JobView) -> String {
    match (job.latest.end, job.latest.run_seconds) {
        _ if job.latest.never_started => "It had not started.".into(),
        (Some(_), seconds) => format!("Ended{}, but these files don't say how.", after(seconds)),
        (None, Some(seconds)) => format!("It was seen to run for {}.", readable_duration(seconds)),
        (None, None) if !job.logs.is_empty() && job.log_cause.is_none() => "No error found.".into(),
        (None, None) => "These files don't say how it went.".into(),
    }
}

/// ` on 2 GPUs (a100)`, or ` on 16 cores`
fn hardware(job: &JobView) -> String {
    match (job.latest.resources.gpus, job.latest.resources.cpus) {
        (Some(gpus @ 1..), _) => {
            let model = job.summary.label(Label::GpuType).map(|model| format!(" ({})", job.shown(model)));
            format!(" on {}{}", counted(gpus, "GPU"), model.unwrap_or_default())
        }
        (_, Some(cpus)) => format!(" on {}", counted(cpus, "core")),
        _ => String::new(),
    }
}
