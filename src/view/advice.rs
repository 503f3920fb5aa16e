//! The next request in words: the `#SBATCH` lines, and why each is as it is.

mod reasons;

use crate::analysis::advice::{GpuOption, GpuRequest, NextRequest, Resource, Savings};
use crate::privacy::Redactor;
use crate::slurm::amount::{self, GIB};
use crate::slurm::duration::standard;
use crate::slurm::sbatch::request::MemoryRequest;
use crate::slurm::time::{DAY, HOUR, MINUTE};
use crate::view::format::with_commas;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// `#SBATCH` lines.
    pub lines: Vec<String>,
    /// The lines that they replace, as far as the files show them.
    pub replaced: Vec<String>,
    /// What else must change for the lines to work. `reasons` ends with these too.
    pub notes: Vec<String>,
    /// Why each line is as it is, or why there is none.
    pub reasons: Vec<String>,
    /// What the lines would have saved a group's jobs.
    pub savings: Vec<String>,
}

pub fn describe(next: &NextRequest, redactor: Redactor) -> Advice {
    let (old, mut advice) = (&next.old, Advice::default());
    let mut add = |new: String, old: Option<String>| {
        advice.lines.push(format!("#SBATCH {new}"));
        advice.replaced.extend(old.map(|old| format!("#SBATCH {old}")));
    };
    if let Some(seconds) = next.time_seconds {
        add(time_option(seconds), old.time_seconds.map(time_option));
    }
    if let Some((bytes, per)) = next.memory_bytes.zip(next.memory_per) {
        add(memory_option(MemoryRequest { bytes, per }), old.memory.map(memory_option));
    }
    if let Some(cpus) = next.cpus_per_task {
        add(cpus_option(cpus), old.cpus_per_task.map(cpus_option));
    }
    if let Some((count, gpus)) = next.gpus.zip(old.gpus.as_ref()) {
        add(gpus_option(gpus, count, redactor), gpus.option.map(|_| gpus_option(gpus, gpus.count, redactor)));
    }
    advice.notes = notes(next);
    advice.reasons = reasons::describe(next);
    advice.reasons.extend(advice.notes.iter().cloned());
    advice.savings = savings(next.savings);
    advice
}

fn time_option(seconds: u64) -> String {
    let seconds = seconds as i64;
    // People write a day as 24:00:00.
    if (DAY..2 * DAY).contains(&seconds) {
        return format!("--time={}:{:02}:{:02}", seconds / HOUR, seconds % HOUR / MINUTE, seconds % MINUTE);
    }
    format!("--time={}", standard(seconds))
}

fn memory_option(request: MemoryRequest) -> String {
    let amount = if request.bytes == 0 { "0".into() } else { amount::request(request.bytes) };
    format!("--{}={amount}", request.option())
}

fn cpus_option(cpus: u64) -> String {
    format!("--cpus-per-task={cpus}")
}

fn gpus_option(gpus: &GpuRequest, count: u64, redactor: Redactor) -> String {
    let gpu_type = gpus.gpu_type.as_ref().map(|name| redactor.show(name) + ":").unwrap_or_default();
    match gpus.option {
        Some(GpuOption::Gres) => format!("--gres=gpu:{gpu_type}{count}"),
        Some(GpuOption::GpusPerNode) => format!("--gpus-per-node={gpu_type}{count}"),
        Some(GpuOption::Gpus) | None => format!("--gpus={gpu_type}{count}"),
    }
}

fn notes(next: &NextRequest) -> Vec<String> {
    let mut notes = Vec::new();
    let is_new_kind = next.memory_per.is_some() && next.memory_per != next.old.memory.map(|old| old.per);
    if is_new_kind && !next.fits_script_s_memory {
        notes.push("The memory line replaces any other --mem… line, since sbatch refuses two kinds.".into());
    }
    if next.gpus.is_some() {
        notes.push("The GPU line replaces any other that asks for GPUs.".into());
    }
    if !next.on_command_line.is_empty() {
        let what = listed(&next.on_command_line);
        notes.push(format!("The sbatch command line set the {what}, and it overrides the script. Change it there."));
    }
    if !next.on_srun_line.is_empty() {
        notes.push(format!("An srun line sets its own {}. Check that too.", listed(&next.on_srun_line)));
    }
    notes
}

/// `time, memory and CPUs`
fn listed(resources: &[Resource]) -> String {
    let name = |resource: &Resource| match resource {
        Resource::Time => "time",
        Resource::Memory => "memory",
        Resource::Cpus => "CPUs",
        Resource::Gpus => "GPUs",
    };
    let names: Vec<&str> = resources.iter().map(name).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

fn savings(savings: Savings) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(hours) = hours(savings.core_seconds_out_of_time) {
        sentences.push(format!("Up to {hours} core-hours, spent on jobs that ran out of time."));
    }
    if let Some(hours) = hours(savings.core_seconds_of_limit) {
        sentences.push(format!("{hours} core-hours of unused limit. That is room in the schedule, not hours charged."));
    }
    if let Some(hours) = hours(savings.core_seconds_out_of_memory) {
        sentences.push(format!("Up to {hours} core-hours, spent on jobs that ran out of memory."));
    }
    if let Some(hours) = hours(savings.byte_seconds_of_memory / GIB as f64) {
        sentences.push(format!("{hours} GiB-hours of allocated memory."));
    }
    sentences
}

/// `None` if it rounds to nothing.
fn hours(seconds: f64) -> Option<String> {
    let hours = (seconds / HOUR as f64).round() as u64;
    if hours > 0 { Some(with_commas(hours)) } else { None }
}
