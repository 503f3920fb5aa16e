//! A wait in words.

use super::Finding;
use crate::analysis::findings::wait::{SeenReason, Wait};
use crate::slurm::reason::{Kind, Outlook};
use crate::slurm::state::Stage;
use crate::view::format::readable_duration;
use crate::view::job::JobView;
use crate::view::words::{capitalised, command_id, scontrol_command};

pub fn describe(wait: &Wait, job: &JobView) -> Finding {
    let mut finding = if job.latest.stage == Stage::Waiting { still_waiting(wait, job) } else { past_wait(wait, job) };
    for reason in wait.reasons.iter().filter(|reason| wait.present.is_none_or(|present| present.text != reason.text)) {
        let lasted = if reason.seconds > 0 {
            format!(", for at least {}", readable_duration(reason.seconds))
        } else {
            String::new()
        };
        finding = finding.detail(format!("At one point{lasted}: {}.", in_words(reason, job)));
    }
    if let Some(seconds) = wait.aging_seconds {
        finding =
            finding.detail(format!("It gained priority with age only in the last {}.", readable_duration(seconds)));
    }
    finding
}

/// `other jobs rank higher (Priority)`
fn in_words(reason: &SeenReason, job: &JobView) -> String {
    let code = job.shown(reason.text);
    match reason.meaning {
        // Some reasons are whole sentences, which the meaning already says better.
        Some(meaning) if code.contains([' ', '_']) && !code.contains(':') => meaning.what.into(),
        Some(meaning) => format!("{} ({code})", meaning.what),
        None => format!("Slurm's reason is {code}"),
    }
}

fn still_waiting(wait: &Wait, job: &JobView) -> Finding {
    let id = job.summary.id;
    if let Some(node) = wait.lost_node {
        return Finding::new("Wait", format!("It lost node {}, and Slurm found no other that fits (BadConstraints).", job.shown(node)))
            .headline("Stuck after a node failure.")
            .next("The request ran before, so leave it as it is. Once such a node is back, release the job or submit it again:")
            .command(format!("scontrol release {}", command_id(id)));
    }
    let Some(reason) = &wait.present else {
        return Finding::new("Wait", "These files don't give its present reason for waiting.")
            .next("Slurm does:")
            .collect_with(scontrol_command(id));
    };
    let mut finding = Finding::new("Wait", format!("{}.", capitalised(&in_words(reason, job))));
    if let Some(time) = job.latest.forecast_start() {
        finding = finding.detail(format!("Slurm expects it to start at {}, which may change.", time.readable()));
    }
    let Some(meaning) = reason.meaning else {
        return finding.detail("That is not one of Slurm's usual reasons, and may be this cluster's own.");
    };
    finding = finding.next(meaning.next);
    if meaning.outlook == Outlook::Stuck {
        finding = finding.headline("Stuck in the queue: waiting will not help.");
    }
    if meaning.kind == Kind::UserHold {
        finding = finding.command(format!("scontrol release {}", command_id(id)));
    }
    finding
}

fn past_wait(wait: &Wait, job: &JobView) -> Finding {
    let total = wait.total_seconds.map(readable_duration);
    let text = match (total, wait.blocked_seconds, wait.queued_seconds()) {
        _ if wait.total_seconds.is_none_or(|total| total == 0) => "It was held before it could start.".into(),
        (Some(total), Some(_), Some(0)) => format!("It waited {total}, and was not eligible to start for any of it."),
        (Some(total), Some(blocked @ 1..), Some(queued)) => format!(
            "It waited {total}: {} until it was eligible, then {} in the queue.",
            readable_duration(blocked),
            readable_duration(queued)
        ),
        (Some(total), Some(0), _) => format!("It waited {total} in the queue."),
        (total, ..) => format!("It waited {}.", total.unwrap_or_default()),
    };
    let mut finding = Finding::new("Wait", text);
    if wait.reasons.is_empty() {
        finding = finding.detail("The reason is not recorded: Slurm shows it only while a job waits.");
    }
    let last = wait.reasons.last().and_then(|reason| reason.meaning);
    // Accounting's reason may be that of a short hold before a long time in the queue.
    let was_mostly_queued = match wait.queued_seconds() {
        Some(queued) => Some(queued) > wait.blocked_seconds,
        None => last.is_none_or(|meaning| !meaning.is_hold),
    };
    match last {
        Some(meaning) if meaning.outlook == Outlook::Stuck && job.latest.never_started => {
            finding.next("Remove that cause before you submit it again.")
        }
        _ if was_mostly_queued => finding.next("A shorter time limit and a smaller request fit into gaps sooner."),
        _ => finding,
    }
}
