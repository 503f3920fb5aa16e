//! What the script asked for, what sbatch took, and what the job was granted.

use crate::analysis::script::{FaultKind, Granted, ScriptCheck};
use crate::privacy::Redactor;
use crate::slurm::amount::Per;
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::sbatch::request::subject;
use crate::slurm::sbatch::values::TimeLimit;
use crate::view::format::{counted, readable_duration, readable_size, with_commas};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestRow {
    pub label: String,
    /// The script's option, such as `--mem=64`. It is absent if the script has none.
    pub asked: Option<String>,
    /// `64 MiB per node`, `ignored` or `default`.
    pub taken: String,
    pub granted: Option<String>,
    /// sbatch did not take what the script seems to say.
    pub differs: bool,
}

/// The subjects that have a row whenever they are set. Others have one only if they were not taken.
const MAIN_ROWS: [(&str, &str); 9] = [
    ("time", "Time"),
    ("mem", "Memory"),
    ("nodes", "Nodes"),
    ("ntasks", "Tasks"),
    ("ntasks-per-node", "Tasks per node"),
    ("cpus-per-task", "CPUs per task"),
    ("gpus", "GPUs"),
    ("partition", "Partition"),
    ("array", "Array"),
];

pub fn rows(check: &ScriptCheck, redactor: Redactor) -> Vec<RequestRow> {
    let is_main = |setting: &Setting| {
        MAIN_ROWS.iter().any(|(name, _)| *name == subject(setting)) || check.asked.gpu_setting() == Some(setting)
    };
    let others = check.asked.settings().iter().filter(|setting| !is_main(setting)).map(subject);
    let main = MAIN_ROWS.iter().filter_map(|(name, label)| row(check, name, label, redactor));
    main.chain(others.filter_map(|name| row(check, name, name, redactor)).filter(|row| row.differs)).collect()
}

fn row(check: &ScriptCheck, name: &str, label: &str, redactor: Redactor) -> Option<RequestRow> {
    let (asked, taken) = (deciding(&check.asked, name), deciding(&check.taken, name));
    let granted = granted(&check.granted, name, redactor);
    if asked.is_none() && taken.is_none() && granted.is_none() {
        return None;
    }
    let taken_text = match taken {
        None if asked.is_some() => "not taken".into(),
        None => "default".into(),
        Some(setting) if !setting.is_valid() => "refused".into(),
        Some(setting) if setting.word.line == 0 => {
            format!("{} (command line)", meaning(&check.taken, setting, redactor))
        }
        Some(setting) => meaning(&check.taken, setting, redactor),
    };
    let is_taken = |asked: &Setting| taken.is_some_and(|taken| taken.means_the_same(asked));
    Some(RequestRow {
        label: label.into(),
        asked: asked.map(|setting| as_asked(check, setting, redactor)),
        taken: taken_text,
        granted,
        differs: asked.is_some_and(|asked| !is_taken(asked)),
    })
}

fn deciding<'a>(request: &'a Request, name: &str) -> Option<&'a Setting> {
    if name == "gpus" { request.gpu_setting() } else { request.setting(name) }
}

/// A mended value is shown as the user wrote it.
fn as_asked(check: &ScriptCheck, setting: &Setting, redactor: Redactor) -> String {
    let mended = Some(setting.to_string().into());
    let fault = check.faults.iter().find(|fault| {
        fault.line == setting.word.line && fault.replacement == mended && fault.kind != FaultKind::PastedCharacters
    });
    match fault {
        Some(fault) => redactor.show(&fault.quote),
        None => redactor.show(&setting.to_string().into()),
    }
}

fn meaning(request: &Request, setting: &Setting, redactor: Redactor) -> String {
    let known = match subject(setting) {
        "time" => request.time_limit().map(readable_limit),
        "mem" => request.memory().map(|memory| match memory.per {
            _ if memory.bytes == 0 => "all of each node's".into(),
            Per::Job | Per::Node => format!("{} per node", readable_size(memory.bytes)),
            Per::Cpu => format!("{} per CPU", readable_size(memory.bytes)),
            Per::Gpu => format!("{} per GPU", readable_size(memory.bytes)),
        }),
        "array" => request.array().map(|array| counted(array.tasks, "task")),
        _ if request.gpu_setting() == Some(setting) => request.gpus().map(with_commas),
        _ => None,
    };
    known.unwrap_or_else(|| redactor.show(&setting.value.as_deref().unwrap_or("yes").into()))
}

fn granted(granted: &Granted, name: &str, redactor: Redactor) -> Option<String> {
    match name {
        "time" => granted.time_limit.map(readable_limit),
        "mem" => granted.memory_bytes.map(|bytes| format!("{} in all", readable_size(bytes))),
        "nodes" => granted.nodes.map(with_commas),
        "cpus-per-task" => granted.cpus.map(|cpus| format!("{} in all", counted(cpus, "CPU"))),
        "gpus" => granted.gpus.filter(|gpus| *gpus > 0).map(with_commas),
        "partition" => granted.partition.as_deref().map(|partition| redactor.show(&partition.into())),
        _ => None,
    }
}

pub fn readable_limit(limit: TimeLimit) -> String {
    match limit {
        TimeLimit::Seconds(seconds) => readable_duration(seconds),
        TimeLimit::Unlimited => "no limit".into(),
    }
}
