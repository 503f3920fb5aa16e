//! Memory in words.

use super::Finding;
use crate::analysis::advice::MemoryLimit;
use crate::analysis::findings::memory::MemoryFact;
use crate::analysis::thresholds::AT_LIMIT_SHARE;
use crate::read::errors::CauseKind;
use crate::slurm::state::State;
use crate::view::cause::cause_headline;
use crate::view::format::readable_size;
use crate::view::job::JobView;
use crate::view::words::sacct_command;

pub fn describe(fact: &MemoryFact, job: &JobView) -> Finding {
    let peak = job.latest.usage.peak.map(|peak| readable_size(peak.bytes)).unwrap_or_default();
    // With its space, so that a sentence reads well without it.
    let limit = job.latest.resources.memory_bytes.map(|bytes| readable_size(bytes) + " ").unwrap_or_default();

    match fact {
        MemoryFact::RanOut { step, limit, is_certain } => ran_out(*step, *limit, *is_certain, job),
        MemoryFact::AboveLimit => Finding::new("Memory", format!("It used {peak}, well over its {limit}limit."))
            .detail("This cluster did not enforce the limit, but other jobs on the node may have gone short.")
            .next("Ask for what it uses."),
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

fn ran_out(step: Option<&str>, limit: MemoryLimit, is_certain: bool, job: &JobView) -> Finding {
    let place = step.map(|step| format!(" in step {}", job.redactor.step(step))).unwrap_or_default();
    let allocated = job.latest.resources.memory_bytes.map(|bytes| readable_size(bytes) + " ").unwrap_or_default();
    let mut finding = match limit {
        MemoryLimit::Job => {
            Finding::new("Out of memory", format!("A process was killed{place} at the {allocated}memory limit."))
                .next("Ask for more memory, or hold less data at once.")
        }
        MemoryLimit::Step { bytes } => Finding::new(
            "Out of memory",
            format!("A process was killed{place} at srun's own limit of {}. The job had more.", readable_size(bytes)),
        )
        .next("Raise or remove --mem on that srun line."),
        MemoryLimit::WholeNode => Finding::new(
            "Out of memory",
            format!("A process was killed{place}, though the job had all of its nodes' memory."),
        )
        .next("Use a larger node or more nodes, or hold less data at once."),
    };
    let has_several_nodes = job.latest.node_count().is_some_and(|nodes| nodes.get() > 1);
    match job.latest.usage.peak.map(|peak| readable_size(peak.bytes)) {
        Some(peak) if !is_certain => finding = finding.detail(format!("It died of SIGKILL with {peak} in use.")),
        _ if limit == MemoryLimit::Job && has_several_nodes && !allocated.is_empty() => {
            finding = finding.detail("That is over all its nodes. A job is killed when one node fills its share.");
        }
        Some(peak) if limit == MemoryLimit::Job && job.memory_share().is_some_and(|share| share < AT_LIMIT_SHARE) => {
            finding = finding.detail(format!("The highest sample is {peak}, but samples often miss the last spike."));
        }
        _ => {}
    }
    finding.headline(cause_headline(CauseKind::Memory, is_certain, job))
}
