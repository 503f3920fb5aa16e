//! How the job ended.

use super::Finding;
use crate::analysis::advice::Timeout;
use crate::analysis::findings::ending::{Canceller, Ending};
use crate::slurm::time::MINUTE;
use crate::text::TextId;
use crate::view::format::readable_duration;
use crate::view::job::JobView;
use crate::view::words::{after, command_id};

/// Slurm checks time limits twice a minute, and then gives a job a little while to stop.
const LONGEST_LATE_CHECK: i64 = 5 * MINUTE;

pub fn describe(ending: &Ending, job: &JobView) -> Finding {
    match ending {
        Ending::TimedOut { why, overrun_seconds } => timed_out(*why, *overrun_seconds, job),
        Ending::NodeFailed { node } => node_failure(*node, "went down or stopped answering", job),
        Ending::BootFailed { node } => node_failure(*node, "did not boot", job),
        Ending::Preempted { asks_for_requeue } => preempted(*asks_for_requeue),
        Ending::MissedDeadline { deadline } => {
            let deadline = deadline.map(|time| format!(" of {}", time.readable())).unwrap_or_default();
            let text = if job.latest.never_started {
                format!("Its time limit no longer fitted before its deadline{deadline}.")
            } else {
                format!("It had not finished by its deadline{deadline}.")
            };
            Finding::new("Deadline", text).next("Submit it with a later --deadline or a shorter --time.")
        }
        Ending::Cancelled { by } => cancelled(by.as_ref(), job),
    }
}

fn preempted(asks_for_requeue: bool) -> Finding {
    let finding = Finding::new("Preempted", "A job of higher priority took its resources.");
    if asks_for_requeue {
        return finding
            .detail("A requeued job starts its script again from the top.")
            .next("Save checkpoints and resume from them, or use a partition or QOS that is not preempted.");
    }
    finding.next("Save checkpoints and add --requeue, or use a partition or QOS that is not preempted.")
}

fn node_failure(node: Option<TextId>, what: &str, job: &JobView) -> Finding {
    let node = node.map_or("One of its nodes".into(), |node| format!("Node {}", job.shown(node)));
    Finding::new("Node failure", format!("{node} {what}. That is rarely the job's fault."))
        .next("Submit it again. If it happens again, report it with the job id.")
}

fn cancelled(by: Option<&Canceller>, job: &JobView) -> Finding {
    let (who, finding) = match by {
        Some(Canceller::Owner) => (
            " by its owner".into(),
            Finding::new("Cancelled", "Its owner ran scancel, or a tool did so for them.")
                .next("If that was not meant, look for a script or workflow tool that cancels jobs."),
        ),
        Some(Canceller::Root) => (
            " by root".into(),
            Finding::new("Cancelled", "Root is an administrator, or Slurm itself.")
                .next("The cluster's own logs have the reason."),
        ),
        // A stand-in such as `uid1` can't be looked up.
        Some(Canceller::Uid(uid)) if !job.redactor.show(uid).starts_with(|c: char| c.is_ascii_digit()) => (
            format!(" by {}", job.redactor.show(uid)),
            Finding::new("Cancelled", "Someone ran scancel.").next("If that was not its owner, ask them why."),
        ),
        Some(Canceller::Uid(uid)) => {
            let uid = job.redactor.show(uid);
            let finding = Finding::new("Cancelled", "Someone ran scancel.")
                .next("If that uid is not the owner's, ask them why. This gives the name:");
            (format!(" by uid {uid}"), finding.command(format!("getent passwd {uid}")))
        }
        Some(Canceller::Login(login)) => (
            format!(" by {}", job.shown(*login)),
            Finding::new("Cancelled", "Someone other than its owner ran scancel.").next("Ask them why."),
        ),
        None => (
            String::new(),
            Finding::new("Cancelled", "These files don't say who cancelled it.")
                .next("Accounting may have the uid:")
                .collect_with(format!("sacct -X -P -o JobID,State -j {}", command_id(job.summary.id))),
        ),
    };
    if job.latest.never_started {
        return finding.headline(format!("Cancelled{who} before it started."));
    }
    finding.headline(format!("Cancelled{who}{}.", after(job.latest.run_seconds)))
}

fn timed_out(why: Timeout, overrun_seconds: Option<i64>, job: &JobView) -> Finding {
    let finding = match why {
        Timeout::OwnLimit => {
            Finding::new("Time limit", "Slurm stopped it before it finished, so how long it needs is not known.")
                .next("Ask for more time, or save checkpoints and resume from them.")
        }
        Timeout::Early => {
            let text = "Slurm also sets TIMEOUT when a reservation ends, a budget runs out, or srun or salloc stops responding.";
            Finding::new("Time limit", text)
                .headline(format!("Stopped{}, well before its own time limit.", after(job.latest.run_seconds)))
                .next("Check its reservation and its account's budget. More time will not help.")
        }
        Timeout::Idle => {
            Finding::new("Time limit", "It did next to no work, so it was probably hung or waiting for input.")
                .next("Look at where its log stops. More time will not help.")
        }
        Timeout::PerhapsIdle => {
            Finding::new("Time limit", "Slurm recorded almost no CPU time, so it may have been hung.")
                .detail("That figure can miss processes that were killed.")
                .next("Look at where its log stops. Ask for more time only if it was still working.")
        }
    };
    match overrun_seconds {
        Some(seconds) if seconds > LONGEST_LATE_CHECK => finding
            .detail(format!("It ran {} over, which a site can allow (OverTimeLimit).", readable_duration(seconds))),
        Some(seconds) => finding.detail(format!(
            "It ran {} over, since Slurm checks limits only now and then.",
            readable_duration(seconds)
        )),
        None => finding,
    }
}
