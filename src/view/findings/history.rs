//! Requeues, resizes and suspensions in words.

use super::Finding;
use crate::analysis::findings::history::HistoryFact;
use crate::slurm::state::State;
use crate::view::format::readable_duration;
use crate::view::job::JobView;
use crate::view::words::sacct_command;

const LISTED_ATTEMPTS: usize = 5;

pub fn describe(fact: &HistoryFact, job: &JobView) -> Finding {
    match fact {
        HistoryFact::Requeued { restarts } => requeued(*restarts, job),
        HistoryFact::Resized { first_cpus, last_cpus } => {
            let text = match (first_cpus, last_cpus) {
                (Some(first), Some(last)) if first != last => {
                    format!("It went from {first} to {last} cores while it ran.")
                }
                _ => "Its allocation changed while it ran.".into(),
            };
            Finding::new("Resized", text).detail("Its cost counts each part at its own size.")
        }
        HistoryFact::Suspended { seconds } => {
            Finding::new("Suspended", format!("It was suspended for {}.", readable_duration(*seconds)))
                .detail("Administrators and preemption suspend jobs. That time does not count towards the limit.")
        }
        HistoryFact::Component { leader } => {
            Finding::new("Component", format!("It is one part of heterogeneous job {leader}."))
                .detail("These figures are for this part alone.")
        }
    }
}

fn requeued(restarts: u64, job: &JobView) -> Finding {
    let times = if restarts == 1 { "once".into() } else { format!("{restarts} times") };
    let mut finding =
        Finding::new("Requeued", format!("It was requeued {times}. Its use is shown for the latest attempt."))
            .next("A requeued script starts again from the top, so check that it is safe to run twice.");
    for (number, attempt) in (1..).zip(&job.earlier).take(LISTED_ATTEMPTS) {
        let Some(run) = attempt.run_seconds.filter(|_| !attempt.never_started) else { continue };
        let nodes = attempt.node_list.map(|nodes| format!(" on {}", job.shown(nodes))).unwrap_or_default();
        let ending = match attempt.state {
            Some(state) if state != State::Requeued => format!(" ({})", state.label().to_lowercase()),
            _ => String::new(),
        };
        finding = finding.detail(format!("Attempt {number} ran {}{nodes}{ending}.", readable_duration(run)));
    }
    if restarts > job.earlier.len() as u64 {
        finding = finding.detail("These files don't show every attempt.").collect_with(sacct_command(job.summary.id));
    }
    finding
}
