//! Records of `scontrol show node` and `scontrol show partition`, with or without `-o`.
//!
//! ```text
//! NodeName=node3 Arch=x86_64 CoresPerSocket=16
//!    CPUAlloc=16 CPUEfctv=32 CPUTot=32 CPULoad=3.62
//!    Reason=GPU fell off the bus [root@2027-01-04T19:32:02]
//! ```
//!
//! Lines of slurm.conf start alike, but have no `CPUTot` or `TotalCPUs`, and are not read.

use super::rows::{intern_user, node_gpus};
use super::{NodeRecord, PartitionRecord, printed_at};
use crate::read::reader::{Context, Input, Taken};
use crate::slurm::amount::{self, MIB};
use crate::slurm::node_state::NodeState;
use crate::slurm::time::Time;
use crate::slurm::tres::Resources;
use crate::slurm::{digits, duration, is_unset};

const NODE: &str = "NodeName=";
const PARTITION: &str = "PartitionName=";
/// Twice as many as a record has, for a paste with a blank line after each.
const MAX_LINES: usize = 60;

pub fn read(input: &Input, is_filtered: bool, context: &mut Context) -> Option<Taken> {
    let is_node = input.text.starts_with(NODE);
    if !is_node && !input.text.starts_with(PARTITION) {
        return None;
    }
    let (text, taken) = gather(input);
    let record = Pairs(&text);
    if is_node {
        let node = node(&record, input.number, is_filtered, context)?;
        context.file.items.cluster.nodes.push(node);
    } else {
        let partition = partition(&record, input.number, context)?;
        context.file.items.cluster.partitions.push(partition);
    }
    Some(taken)
}

/// The record's lines as one. A line without a key is part of it only if the record goes on, as when mail wraps `OS=`.
fn gather(input: &Input) -> (String, Taken) {
    let (mut text, mut taken) = (input.text.to_owned(), input.whole_line());
    let mut skipped = None;
    for line in input.lines_after(taken).take(MAX_LINES) {
        let words = line.text.trim_ascii();
        if [NODE, PARTITION, "JobId="].iter().any(|start| words.starts_with(start)) {
            break;
        }
        if !starts_with_key(words) && !ends_with_stamp(words) {
            if skipped.replace(line).is_some() {
                break;
            }
            continue;
        }
        for line in skipped.take().iter().chain([&line]) {
            text = text + " " + line.text.trim_ascii();
            taken = taken.and(line);
        }
    }
    (text, taken)
}

fn starts_with_key(text: &str) -> bool {
    let key_length = text.bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_').count();
    text.starts_with(|first: char| first.is_ascii_uppercase()) && text[key_length..].starts_with('=')
}

/// The end of a reason that was wrapped: `the bus [root@2027-01-04T19:32:02]`.
fn ends_with_stamp(text: &str) -> bool {
    let time = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('@'));
    time.is_some_and(|(_, time)| Time::parse_standard(time).is_some())
}

struct Pairs<'a>(&'a str);

impl<'a> Pairs<'a> {
    fn get(&self, key: &str) -> Option<&'a str> {
        self.0.split_ascii_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn count(&self, key: &str) -> Option<u64> {
        digits(self.get(key)?.as_bytes())
    }
}

struct Reason<'a> {
    text: &'a str,
    set_by: Option<&'a str>,
    set_at: Option<Time>,
}

fn reason<'a>(record: &Pairs<'a>) -> Option<Reason<'a>> {
    let (_, rest) = record.0.split_once(" Reason=")?;
    let stamped = rest.rsplit(" [").find_map(|after| {
        let (stamp, _) = after.split_once(']')?;
        let (user, time) = stamp.rsplit_once('@')?;
        let (text, _) = rest.split_once(&format!(" [{stamp}]"))?;
        Some(Reason { text, set_by: Some(user), set_at: Time::parse_standard(time) })
    });
    stamped.or(Some(Reason { text: rest.split(" Comment=").next()?, set_by: None, set_at: None }))
}

fn node(record: &Pairs, line: u32, is_filtered: bool, context: &mut Context) -> Option<NodeRecord> {
    let all_cpus = record.count("CPUTot")?;
    let printed_at = printed_at(context);
    let pool = &mut context.interner.pool;
    let partitions = record.get("Partitions").into_iter().flat_map(|list| list.split(','));
    let reason = reason(record);
    Some(NodeRecord {
        hosts: Some(pool.intern(record.get("NodeName")?)),
        line,
        printed_at,
        partitions: partitions.filter(|name| !is_unset(name)).map(|name| pool.intern(name)).collect(),
        is_of_full_list: !is_filtered,
        // CPUEfctv leaves out the cores that are kept for the system.
        cpus: record.count("CPUEfctv").or(Some(all_cpus)),
        gpus: record.get("Gres").and_then(|gres| node_gpus(gres, false)),
        memory_bytes: record.get("RealMemory").and_then(|text| amount::parse(text, MIB)),
        state: record.get("State").and_then(NodeState::parse),
        reason: reason.as_ref().map(|reason| pool.intern(reason.text.trim_ascii())),
        reason_set_by: reason.as_ref().and_then(|reason| intern_user(reason.set_by?, pool)),
        reason_set_at: reason.and_then(|reason| reason.set_at),
    })
}

fn partition(record: &Pairs, line: u32, context: &mut Context) -> Option<PartitionRecord> {
    record.get("TotalCPUs")?;
    let printed_at = printed_at(context);
    let pool = &mut context.interner.pool;
    let listed = record.get("TRES").map(Resources::parse).unwrap_or_default();
    let count = |key| record.get(key).and_then(|text| amount::parse(text, 1));
    Some(PartitionRecord {
        name: pool.intern(record.get("PartitionName")?),
        line,
        printed_at,
        hosts: record.get("Nodes").filter(|hosts| !is_unset(hosts)).map(|hosts| pool.intern(hosts)),
        total: Resources { cpus: listed.cpus.or(count("TotalCPUs")), nodes: count("TotalNodes"), ..listed },
        max_seconds: record.get("MaxTime").and_then(duration::parse).map(|millis| millis / 1000),
        max_nodes: record.count("MaxNodes"),
        is_up: record.get("State").map(|state| matches!(state, "UP" | "DRAIN")),
    })
}
