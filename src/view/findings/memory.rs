//! Memory in words.

use super::Finding;
use crate::analysis::findings::memory::MemoryFact;
use crate::analysis::thresholds::AT_LIMIT_SHARE;
use crate::slurm::state::State;
use crate::view::format::readable_size;
use crate::view::job::JobView;
use crate::view::words::{after, sacct_command};

pub fn describe(fact: &MemoryFact, job: &JobView) -> Finding {
    let peak = job.latest.usage.peak.map(|peak| readable_size(peak.bytes)).unwrap_or_default();
    // With its space, so that a sentence reads well without it.
    let limit = job.latest.resources.memory_bytes.map(|bytes| readable_size(bytes) + " ").unwrap_or_default();
    let after = after(job.latest.run_seconds);
    match fact {
        MemoryFact::RanOut { step } => {
            let place = step.map(|step| format!(" in step {step}")).unwrap_or_default();
            let finding = Finding::new(
                "Out of memory",
                format!("A process was killed{place} for going over the {limit}memory limit."),
            )
            .headline(format!("Ran out of memory{after}."))
            .next("Ask for more memory, or hold less data at once.");
            if job.memory_share().is_some_and(|share| share < AT_LIMIT_SHARE) {
                return finding.detail(format!("The highest sample is {peak}, but samples often miss the last spike."));
            }
            finding
        }
        MemoryFact::KilledAtLimit => {
            Finding::new("Out of memory", format!("It was killed with {peak} in use, at its {limit}limit."))
                .headline(format!("Probably ran out of memory{after}."))
                .next("Ask for more memory, or hold less data at once.")
        }
        MemoryFact::AtLimit => {
            let finding = Finding::new("Memory", format!("Memory reached its {limit}limit."))
                .detail("Slurm may count file cache, which fills free memory harmlessly.");
            if job.is(State::Failed) {
                return finding.next("If its log speaks of memory, ask for more.");
            }
            finding.next("Ask for more only if a run is killed for memory.")
        }
        MemoryFact::EstimateAtLimit => {
            Finding::new("Memory", format!("It used at most {peak}, against a {limit}limit."))
                .detail("That assumes that all its tasks peaked alike and at once.")
                .next("This may give the true total:")
                .collect_with(sacct_command(job.summary.id))
        }
        MemoryFact::FirstNodeOnly => {
            Finding::new("Memory", format!("Only its first node was measured, and peaked at {peak}."))
                .detail("No srun step is listed, so its other nodes were idle or out of Slurm's sight.")
                .next("Start the program with srun, which uses and measures every node.")
        }
        MemoryFact::LargestTaskOnly => {
            Finding::new("Memory", format!("Its largest task peaked at {peak}, against a {limit}limit for all tasks."))
                .next("This gives the total:")
                .collect_with(sacct_command(job.summary.id))
        }
        MemoryFact::MostlyUnused => Finding::new("Memory", format!("It used {peak} of the {limit}allocated."))
            .next("Ask for less memory. It may start sooner, and leaves room for other jobs."),
    }
}
