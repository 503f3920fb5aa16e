//! What an attempt held. Allocated beats requested.

use super::job::Records;
use crate::slurm::amount::{Per, parse_request};
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::tres::{Resources, gres_gpus};

pub fn of(records: Records) -> Resources {
    let list = |field| records.latest(|record| record.text_id(field)).map(|list| records.job.store.resources(list));
    let held = list(Field::AllocTres).or_else(|| list(Field::Tres)).unwrap_or_default();
    let asked = list(Field::ReqTres).unwrap_or_default();
    // A count of 0 means that nothing was allocated, and counts shrink while a job completes.
    let count = |fields: &[Field], is_settled: bool| {
        records.latest(|record| {
            let is_usable = !is_settled || record.meta.state != Some(State::Completing);
            fields.iter().filter(|_| is_usable).find_map(|field| record.count(*field).filter(|count| *count > 0))
        })
    };
    let figure = |held: Option<u64>, asked: Option<u64>, [allocated, number, requested]: [Field; 3]| {
        held.or_else(|| count(&[allocated, number], true)).or(asked).or_else(|| count(&[requested, number], false))
    };
    let nodes = figure(held.nodes, asked.nodes, [Field::AllocNodes, Field::NumNodes, Field::ReqNodes]);
    let cpus = figure(held.cpus, asked.cpus, [Field::AllocCpus, Field::NumCpus, Field::ReqCpus]);

    let gres = |field, times: Option<u64>| records.latest(|record| gres_gpus(record.text(field)?))?.checked_mul(times?);
    let gpus = (held.gpus.or_else(|| gres(Field::JobGres, Some(1))).or(asked.gpus))
        .or_else(|| gres(Field::TresPerJob, Some(1)))
        .or_else(|| gres(Field::TresPerNode, nodes))
        .or_else(|| gres(Field::Gres, nodes))
        .or_else(|| gres(Field::TresPerTask, count(&[Field::NumTasks], false)));

    let memory_bytes = held.memory_bytes.or(asked.memory_bytes).or_else(|| {
        let (bytes, per) = memory_request(records)?;
        bytes.checked_mul(match per {
            Per::Job => 1,
            Per::Node => nodes?,
            Per::Cpu => cpus?,
            Per::Gpu => gpus?,
        })
    });
    Resources { nodes, cpus, gpus, memory_bytes, billing: held.billing.or(asked.billing) }
}

/// Memory in the form that it was asked for. A request of 0 is for all there is, which the files don't give.
pub fn memory_request(records: Records) -> Option<(u64, Per)> {
    let of_field =
        |field, per| records.latest(|record| record.bytes(field).filter(|bytes| *bytes > 0)).map(|bytes| (bytes, per));
    of_field(Field::MemoryPerCpu, Per::Cpu).or_else(|| of_field(Field::MemoryPerNode, Per::Node)).or_else(|| {
        let total = of_field(Field::ReqMem, Per::Job);
        total.or_else(|| {
            records.latest(|record| parse_request(record.text(Field::ReqMem)?).filter(|(bytes, _)| *bytes > 0))
        })
    })
}
