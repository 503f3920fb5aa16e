//! What an attempt held. Allocated beats requested.

use super::job::Records;
use crate::slurm::amount::{Per, parse_request};
use crate::slurm::field::Field;
use crate::slurm::id::Part;
use crate::slurm::sbatch::SubmitLine;
use crate::slurm::state::State;
use crate::slurm::tres::{Resources, gres_gpus};
use crate::text::TextId;

/// From the job's own records in one attempt or segment.
pub(super) fn held(records: Records) -> Resources {
    let allocated = records.tres(Field::AllocTres).or_else(|| records.tres(Field::Tres));
    let requested = records.tres(Field::ReqTres);
    let has_tres_list = allocated.is_some() || requested.is_some();
    let (allocated, requested) = (allocated.unwrap_or_default(), requested.unwrap_or_default());

    let nodes = (allocated.nodes)
        .or_else(|| settled_count(records, [Field::AllocNodes, Field::NumNodes]))
        .or(requested.nodes)
        .or_else(|| count(records, [Field::ReqNodes, Field::NumNodes]));
    let cpus = (allocated.cpus)
        .or_else(|| settled_count(records, [Field::AllocCpus, Field::NumCpus]))
        .or(requested.cpus)
        .or_else(|| count(records, [Field::ReqCpus, Field::NumCpus]));
    let has_gres = records.entries.iter().any(|entry| entry.shape.has_gres);
    let mut gpus = if has_gres {
        (allocated.gpus)
            .or_else(|| gpus_in(records, Field::JobGres))
            .or(requested.gpus)
            .or_else(|| gpus_asked_for(records, nodes))
            .or_else(|| gpus_in_submit_line(records, nodes))
    } else {
        allocated.gpus.or(requested.gpus)
    };
    // A cluster that does not account for GPUs leaves them out of every TRES list.
    if gpus.is_none() && has_tres_list && !(has_gres && mentions_gpus(records)) {
        gpus = Some(0);
    }
    let memory_bytes = allocated.memory_bytes.or(requested.memory_bytes).or_else(|| {
        let (bytes, per) = memory_request(records)?;
        let times = match per {
            Per::Job => 1,
            Per::Node => nodes?,
            Per::Cpu => cpus?,
            Per::Gpu => gpus.filter(|gpus| *gpus > 0)?,
        };
        bytes.checked_mul(times)
    });
    Resources { nodes, cpus, gpus, memory_bytes, billing: allocated.billing.or(requested.billing) }
}

/// While a job completes, its list shrinks to the nodes still being cleaned.
pub(super) fn node_list(records: Records) -> Option<TextId> {
    let settled = records.latest(|record| match record.meta.state {
        Some(State::Completing) => None,
        _ => record.text_id(Field::NodeList),
    });
    settled.or_else(|| records.latest(|record| record.text_id(Field::NodeList)))
}

/// The latest count in either field. A count of 0 means only that nothing is allocated.
fn count(records: Records, fields: [Field; 2]) -> Option<u64> {
    records.latest(|record| fields.iter().find_map(|field| record.count(*field).filter(|count| *count > 0)))
}

/// The same, but not from while the job was completing, when counts shrink.
fn settled_count(records: Records, fields: [Field; 2]) -> Option<u64> {
    records.latest(|record| match record.meta.state {
        Some(State::Completing) => None,
        _ => fields.iter().find_map(|field| record.count(*field).filter(|count| *count > 0)),
    })
}

fn gpus_in(records: Records, field: Field) -> Option<u64> {
    records.latest(|record| gres_gpus(record.text(field)?))
}

/// From fields such as `TresPerNode=gres/gpu:2`.
fn gpus_asked_for(records: Records, nodes: Option<u64>) -> Option<u64> {
    if let Some(gpus) = gpus_in(records, Field::TresPerJob) {
        return Some(gpus);
    }
    if let Some(per_node) = gpus_in(records, Field::TresPerNode).or_else(|| gpus_in(records, Field::Gres)) {
        return per_node.checked_mul(nodes?);
    }
    let per_task = gpus_in(records, Field::TresPerTask)?;
    per_task.checked_mul(records.latest(|record| record.count(Field::NumTasks).filter(|tasks| *tasks > 0))?)
}

/// The SubmitLine, if it may ask for GPUs. Most don't, and are not worth parsing.
fn submit_line_with_gpus<'a>(records: Records<'a>) -> Option<&'a str> {
    let is_gpu_option = |word: &str| {
        word.starts_with("--gpus") || word.starts_with("-G") || word.contains("gpu:") || word.ends_with("gres=gpu")
    };
    let line = records.latest(|record| record.text(Field::SubmitLine))?;
    if line.split(' ').any(is_gpu_option) { Some(line) } else { None }
}

/// From `sbatch --gres=gpu:2 run.sh`. In `sbatch run.sh --gpus 2` the option is the script's own.
fn gpus_in_submit_line(records: Records, nodes: Option<u64>) -> Option<u64> {
    // Every component of a heterogeneous job has the whole line, with the other components' options.
    if matches!(records.job.history.id.part, Part::Component(_)) {
        return None;
    }
    let request = SubmitLine::parse(submit_line_with_gpus(records)?)?.request();
    match request.gpu_setting()?.name() {
        "gpus" => request.gpus(),
        // The script may set the numbers of nodes and tasks, so the line's are not to be trusted.
        "gpus-per-task" => request.gpus().filter(|_| request.tasks().is_some()),
        _ => request.gpus()?.checked_div(request.gpu_multiplier())?.checked_mul(nodes?),
    }
}

/// Whether some field may ask for GPUs, though their number can't be told.
fn mentions_gpus(records: Records) -> bool {
    let lists = [Field::TresPerNode, Field::TresPerSocket, Field::TresPerTask, Field::Gres, Field::NodeGres];
    lists.into_iter().any(|field| gpus_in(records, field).is_some()) || submit_line_with_gpus(records).is_some()
}

/// Memory in the form that it was asked for. A request of 0 is for all there is, which the files don't give.
pub fn memory_request(records: Records) -> Option<(u64, Per)> {
    let forms = [(Field::MemoryPerCpu, Per::Cpu), (Field::MemoryPerNode, Per::Node), (Field::ReqMem, Per::Job)];
    for (field, per) in forms {
        if let Some(bytes) = records.latest(|record| record.bytes(field).filter(|bytes| *bytes > 0)) {
            return Some((bytes, per));
        }
    }
    // Before 21.08, ReqMem ends in `c` or `n`: `4Gc` is for each CPU.
    records.latest(|record| parse_request(record.text(Field::ReqMem)?).filter(|(bytes, _)| *bytes > 0))
}
