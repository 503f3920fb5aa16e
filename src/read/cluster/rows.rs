//! Turns the rows of `sinfo`, `sprio` and `sshare` into records.

use super::table::{Column, Row, Tool};
use super::{NodeRecord, PartitionRecord, PriorityRecord, printed_at};
use crate::read::reader::Context;
use crate::slurm::amount::MIB;
use crate::slurm::field::{Kind, Who};
use crate::slurm::hosts::split_list;
use crate::slurm::id::JobId;
use crate::slurm::node_state::NodeState;
use crate::slurm::pool::Pool;
use crate::slurm::time::Time;
use crate::slurm::tres::{self, Resources};
use crate::slurm::{digits, duration, is_unset};
use crate::text::TextId;

/// No node has more. A larger count is a model's number, in a `gpu:2080:4` that was cut.
const MAX_GPUS_OF_A_NODE: u64 = 256;

pub fn add(row: &Row, line: u32, is_filtered: bool, context: &mut Context) {
    // The pool notes who is named, so that they can be hidden.
    let pool = &mut context.interner.pool;
    let user = row.get(Column::User).and_then(|user| intern_user(user, pool));
    if let Some(account) = row.get(Column::Account) {
        pool.intern_value(account, Kind::Names(Who::Account));
    }
    match row.header.tool {
        Tool::Sinfo => add_nodes(row, line, user, is_filtered, context),
        Tool::Sprio => context.file.items.cluster.priorities.extend(priority(row, line, pool)),
        Tool::Sshare => {}
    }
}

pub fn intern_user(text: &str, pool: &mut Pool) -> Option<TextId> {
    if is_unset(text) { None } else { Some(pool.intern_value(text, Kind::Names(Who::User))) }
}

/// The GPUs in a node's GRES, such as `gpu:a100:4(S:0-1)`. Unknown if a column's width may have cut the count.
pub fn node_gpus(gres: &str, may_be_cut: bool) -> Option<u64> {
    if is_unset(gres) {
        return Some(0);
    }
    let has_count = |entry: &str| {
        let count = entry.split('(').next().and_then(|entry| entry.rsplit(':').next());
        count.and_then(|count| digits(count.as_bytes())).is_some()
    };
    let last = split_list(gres).last()?;
    if gres.ends_with(',') || (last.starts_with("gpu") && !has_count(last)) {
        return None;
    }
    match tres::gres_gpus(gres) {
        Some(gpus) => Some(gpus).filter(|gpus| *gpus <= MAX_GPUS_OF_A_NODE),
        None if may_be_cut => None,
        None => Some(0),
    }
}

fn add_nodes(row: &Row, line: u32, user: Option<TextId>, is_filtered: bool, context: &mut Context) {
    let printed_at = printed_at(context);
    let (pool, items) = (&mut context.interner.pool, &mut context.file.items.cluster);
    // `32+` is the least among nodes that differ, and so gives no count.
    let count = |column| row.get(column).and_then(|text| digits(text.as_bytes()));
    let hosts = row.get(Column::NodeList).or(row.get(Column::HostNames));
    let hosts = hosts.filter(|list| !list.ends_with(',') && list.matches('[').count() == list.matches(']').count());
    let is_one_node = hosts.is_some_and(|list| !list.contains(['[', ',']));
    let total_cpus = row.get(Column::CpusByState).and_then(|text| digits(text.split('/').nth(3)?.as_bytes()));
    let partition = row.get(Column::Partition).map(|name| pool.intern(name.trim_end_matches('*')));
    let reason = row.get(Column::Reason).filter(|reason| *reason != "none");

    items.nodes.push(NodeRecord {
        hosts: hosts.map(|list| pool.intern(list)),
        line,
        printed_at,
        partitions: partition.into_iter().collect(),
        is_of_full_list: !is_filtered,
        cpus: count(Column::Cpus).or(total_cpus.filter(|_| is_one_node)),
        gpus: row.get(Column::Gres).and_then(|gres| node_gpus(gres, row.fills(Column::Gres))),
        memory_bytes: count(Column::Memory).and_then(|mebibytes| mebibytes.checked_mul(MIB)),
        state: row.get(Column::State).and_then(NodeState::parse),
        reason: reason.map(|reason| pool.intern(reason)),
        reason_set_by: user,
        reason_set_at: row.get(Column::Timestamp).and_then(Time::parse_standard),
    });

    let Some(name) = partition else { return };
    // sinfo gives a partition several rows only if a column tells its nodes apart, as in `-o "%P %t %C"`.
    let is_whole_partition = !is_filtered
        && row.cells().all(|(column, _)| {
            use Column::*;
            matches!(column, Partition | Available | TimeLimit | NodeCount | CpusByState)
        });
    let mut total = Resources::default();
    if is_whole_partition {
        (total.cpus, total.nodes) = (total_cpus, count(Column::NodeCount));
    }
    items.partitions.push(PartitionRecord {
        name,
        line,
        printed_at,
        hosts: None,
        total,
        max_seconds: row.get(Column::TimeLimit).and_then(duration::parse).map(|millis| millis / 1000),
        max_nodes: None,
        is_up: row.get(Column::Available).map(|state| matches!(state, "up" | "drain")),
    });
}

fn priority(row: &Row, line: u32, pool: &mut Pool) -> Option<PriorityRecord> {
    let factors = row.cells().filter_map(|(column, text)| match column {
        Column::Factor(factor) => Some((factor, text.parse().ok()?)),
        _ => None,
    });
    Some(PriorityRecord {
        job: JobId::parse(row.get(Column::Job)?)?.0,
        line,
        partition: row.get(Column::Partition).map(|name| pool.intern(name)),
        priority: row.get(Column::Priority)?.parse().ok()?,
        factors: factors.collect(),
    })
}
