//! The next request in a workflow tool's own terms. Its users write no `#SBATCH` lines.

use super::advice::{self, Advice};
use super::format::counted;
use crate::analysis::advice::{NextRequest, Why, for_group};
use crate::analysis::pipeline::jobs_of_rule;
use crate::privacy::Redactor;
use crate::slurm::amount::{GIB, MIB, Per};
use crate::slurm::workflow::Tool;
use crate::store::Store;
use crate::store::summary::{Label, Summary};

/// What to ask for next time, for a job's page. `own` is what the job's own run calls for.
///
/// A workflow tool sets resources for a whole rule, so the advice for one of its jobs must suit the rule's other jobs.
pub fn advice_for_job(store: &Store, job: &Summary, own: &NextRequest, redactor: Redactor) -> Advice {
    if job.tool().is_none() {
        return advice::describe(own, redactor);
    }
    let jobs = jobs_of_rule(store, job);
    let of_rule = for_group(store, &jobs);
    // Only the job's own advice knows what its log says.
    let ran_out = |next: &NextRequest| matches!(next.why.memory, Some(Why::RanOut(_)));
    let next = if jobs.len() == 1 || (ran_out(own) && !ran_out(&of_rule)) { own } else { &of_rule };
    in_tool_terms(job, next, redactor)
}

/// The same for a group of the list, given the request that suits `jobs`.
pub fn advice_for_group(store: &Store, jobs: &[u32], next: &NextRequest, redactor: Redactor) -> Advice {
    let mut jobs = jobs.iter().map(|job| &store.jobs[*job as usize]);
    match jobs.next() {
        Some(first)
            if jobs.all(|job| job.tool() == first.tool() && job.label(Label::Rule) == first.label(Label::Rule)) =>
        {
            in_tool_terms(first, next, redactor)
        }
        _ => advice::describe(next, redactor),
    }
}

/// Keeps the `#SBATCH` lines where the tool has no term for one of them, since the lines are right only together.
fn in_tool_terms(job: &Summary, next: &NextRequest, redactor: Redactor) -> Advice {
    let mut advice = advice::describe(next, redactor);
    let (Some(tool), Some(rule)) = (job.tool(), job.label(Label::Rule)) else { return advice };
    let Some(settings) = settings(tool, next).filter(|settings| !settings.is_empty()) else { return advice };
    let rule = redactor.text(rule);
    // Only a plain name is written into code.
    let name = if rule.chars().all(|c| c.is_alphanumeric() || c == '_') { &rule } else { "NAME" };
    let (lines, place) = match tool {
        Tool::Snakemake => (snakemake_rule(name, &settings), "Set these in the rule, and keep its other resources."),
        Tool::Nextflow => (nextflow_process(name, &settings), "Put this in nextflow.config."),
        Tool::Submitit => (submitit_call(&settings), "Call this before submitting."),
        Tool::Cromwell => (
            cromwell_runtime(&settings),
            "Set these in the task. The names are those of Cromwell's example for Slurm, and your site's may differ.",
        ),
    };
    // The notes on #SBATCH lines, with which the reasons end, don't apply.
    advice.reasons.truncate(advice.reasons.len() - advice.notes.len());
    advice.notes = vec![match next.jobs {
        ..=1 => place.into(),
        jobs => format!("{place} It suits the {} of {rule} that ran.", counted(jobs as u64, "job")),
    }];
    advice.reasons.extend(advice.notes.iter().cloned());
    Advice { lines, replaced: Vec::new(), ..advice }
}

struct Setting {
    name: &'static str,
    value: String,
}

/// Amounts are rounded up. Each tool passes its megabytes and gigabytes to Slurm, which takes them as MiB and GiB.
fn settings(tool: Tool, next: &NextRequest) -> Option<Vec<Setting>> {
    if next.gpus.is_some() {
        return None;
    }
    let mut settings = Vec::new();
    let mut add = |name, value: String| settings.push(Setting { name, value });
    if let Some(cpus) = next.cpus_per_task {
        let name = match tool {
            Tool::Snakemake => "threads",
            Tool::Nextflow | Tool::Cromwell => "cpus",
            Tool::Submitit => "cpus_per_task",
        };
        add(name, cpus.to_string());
    }
    if let Some((bytes, per)) = next.memory_bytes.zip(next.memory_per) {
        let mebibytes = bytes.div_ceil(MIB);
        match (tool, per) {
            (_, Per::Gpu) => return None,
            (Tool::Snakemake, Per::Cpu) => add("mem_mb_per_cpu", mebibytes.to_string()),
            (Tool::Snakemake, _) => add("mem_mb", mebibytes.to_string()),
            (Tool::Nextflow, Per::Cpu) => {
                let cpus = next.cpus_per_task.or(next.old.cpus_per_task)?;
                add("memory", nextflow_size(bytes.saturating_mul(cpus)));
            }
            (Tool::Nextflow, _) => add("memory", nextflow_size(bytes)),
            (Tool::Submitit, Per::Cpu) => add("slurm_mem_per_cpu", format!("\"{mebibytes}M\"")),
            (Tool::Submitit, _) => add("mem_gb", bytes.div_ceil(GIB).to_string()),
            (Tool::Cromwell, Per::Cpu) => add("requested_memory_mb_per_core", mebibytes.to_string()),
            (Tool::Cromwell, _) => add("memory", format!("\"{mebibytes} MiB\"")),
        }
    }
    if let Some(seconds) = next.time_seconds {
        let minutes = seconds.div_ceil(60);
        match tool {
            Tool::Snakemake => add("runtime", minutes.to_string()),
            Tool::Nextflow if minutes.is_multiple_of(60) => add("time", format!("'{}h'", minutes / 60)),
            Tool::Nextflow => add("time", format!("'{minutes}m'")),
            Tool::Submitit => add("timeout_min", minutes.to_string()),
            Tool::Cromwell => add("runtime_minutes", minutes.to_string()),
        }
    }
    Some(settings)
}

fn nextflow_size(bytes: u64) -> String {
    if bytes.is_multiple_of(GIB) { format!("'{} GB'", bytes / GIB) } else { format!("'{} MB'", bytes.div_ceil(MIB)) }
}

fn keyword_arguments<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> String {
    settings.into_iter().map(|setting| format!("{}={}", setting.name, setting.value)).collect::<Vec<_>>().join(", ")
}

fn snakemake_rule(rule: &str, settings: &[Setting]) -> Vec<String> {
    let (threads, resources): (Vec<_>, Vec<_>) = settings.iter().partition(|setting| setting.name == "threads");
    let mut lines = vec![format!("rule {rule}:")];
    lines.extend(threads.iter().map(|threads| format!("    threads: {}", threads.value)));
    if !resources.is_empty() {
        lines.push(format!("    resources: {}", keyword_arguments(resources)));
    }
    lines
}

/// A job's name has `_` where the process's has `:`. The selector is a regular expression, in which `.` fits both.
fn nextflow_process(process: &str, settings: &[Setting]) -> Vec<String> {
    let mut lines = vec!["process {".into(), format!("    withName: '{}' {{", process.replace('_', "."))];
    lines.extend(settings.iter().map(|setting| format!("        {} = {}", setting.name, setting.value)));
    lines.extend(["    }".into(), "}".into()]);
    lines
}

fn submitit_call(settings: &[Setting]) -> Vec<String> {
    vec![format!("executor.update_parameters({})", keyword_arguments(settings))]
}

fn cromwell_runtime(settings: &[Setting]) -> Vec<String> {
    let mut lines = vec!["runtime {".to_owned()];
    lines.extend(settings.iter().map(|setting| format!("    {}: {}", setting.name, setting.value)));
    lines.push("}".into());
    lines
}
