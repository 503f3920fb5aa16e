//! Picks the fault that explains how the job ended.

use super::{Fault, FaultKind, Granted, ScriptCheck, ScriptContext, Severity};
use crate::slurm::amount::Per;
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::state::State;

/// A job that ends within this many seconds did not wait for its background work.
const ENDED_AT_ONCE_SECONDS: i64 = 30;

/// What a fault did to the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    OutOfTime,
    OutOfMemory,
    NoGpu,
    NoSlots,
    NoLog,
    NoEnvironment,
    EndedEarly,
}

#[derive(Clone, Debug)]
pub struct Explanation {
    pub fault: Fault,
    pub effect: Effect,
}

pub fn explain(check: &ScriptCheck, context: &ScriptContext) -> Option<Explanation> {
    // A job can't have run from a script that sbatch refuses, so this copy has been changed since.
    let is_refused = |fault: &Fault| fault.severity == Severity::Refused && fault.kind != FaultKind::PastedCharacters;
    if check.faults.iter().any(is_refused) {
        return None;
    }
    let (meant, taken, granted) = (check.meant_request(), &check.taken, &context.granted);
    let of_kind = |wanted: &[FaultKind]| check.faults.iter().find(|fault| wanted.contains(&fault.kind));

    let (effect, fault) = if context.lacked_time() {
        let had = granted.time_limit.or(taken.time_limit());
        if meant.time_limit() <= had {
            return None;
        }
        (Effect::OutOfTime, fault_behind(check, meant.setting("time")?)?)
    } else if context.lacked_memory() {
        if total_memory(&meant, granted) <= granted.memory_bytes.or(total_memory(taken, granted)) {
            return None;
        }
        let is_per_cpu = meant.memory()?.per == Per::Cpu;
        let subjects: &[&str] = if is_per_cpu { &["mem", "cpus-per-task", "ntasks"] } else { &["mem"] };
        (Effect::OutOfMemory, subjects.iter().find_map(|name| fault_behind(check, meant.setting(name)?))?)
    } else if let Some(fault) = of_kind(&[FaultKind::LogFolder]) {
        let unexpanded =
            |other: &&Fault| other.line == fault.line && matches!(other.kind, FaultKind::Variable | FaultKind::Tilde);
        (Effect::NoLog, check.faults.iter().find(unexpanded).unwrap_or(fault))
    } else if let Some(fault) = of_kind(&[FaultKind::CondaNotInitialised, FaultKind::CondaNotFound]) {
        if context.state.is_some_and(|state| state != State::Failed) {
            return None;
        }
        (Effect::NoEnvironment, fault)
    } else if let Some(fault) = check.faults.iter().find(|fault| matches!(fault.kind, FaultKind::CpusForTasks { .. })) {
        (Effect::NoSlots, fault)
    } else if let Some(fault) = of_kind(&[FaultKind::NoGpuRequested]) {
        (Effect::NoGpu, fault)
    } else if context.lacked_gpu() && taken.gpus().is_none() {
        (Effect::NoGpu, fault_behind(check, meant.gpu_setting()?)?)
    } else if context.is_completed() && context.log_error.is_none() && context.run_seconds? <= ENDED_AT_ONCE_SECONDS {
        (Effect::EndedEarly, check.faults.iter().find(|fault| matches!(fault.kind, FaultKind::NoWait { .. }))?)
    } else {
        return None;
    };
    Some(Explanation { fault: fault.clone(), effect })
}

/// The fault that kept a setting from reaching sbatch as it was meant.
fn fault_behind<'a>(check: &'a ScriptCheck, setting: &Setting) -> Option<&'a Fault> {
    let is_about_it = |fault: &&Fault| match fault.kind {
        FaultKind::Ignored(_) => true,
        FaultKind::TimeUnit { .. } => setting.name() == "time",
        FaultKind::MemoryUnit { .. } => setting.name().starts_with("mem"),
        _ => false,
    };
    check.faults.iter().filter(|fault| fault.line == setting.word.line && fault.is_mended).find(is_about_it)
}

/// Over all nodes, to compare with what was granted.
fn total_memory(request: &Request, granted: &Granted) -> Option<u64> {
    let memory = request.memory()?;
    let units = match memory.per {
        // `--mem=0` is all that a node has.
        _ if memory.bytes == 0 => return Some(u64::MAX),
        Per::Job | Per::Node => granted.nodes.or(request.nodes()).unwrap_or(1),
        Per::Cpu => request
            .tasks()
            .unwrap_or(1)
            .saturating_mul(request.cpus_per_task().unwrap_or(1))
            .max(granted.cpus.unwrap_or(1)),
        Per::Gpu => request.gpus().unwrap_or(1),
    };
    Some(memory.bytes.saturating_mul(units))
}
