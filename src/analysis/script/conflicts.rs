//! Faults that lie between options.

use super::{Checker, Fault, FaultKind, Severity};
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::sbatch::request::subject;

/// Pairs that sbatch refuses. Slurm 22.05 still took those that are only a warning here.
const EXCLUSIVE: [(&str, &str, Severity); 6] = [
    ("cpus-per-task", "cpus-per-gpu", Severity::Refused),
    ("ntasks-per-gpu", "gpus-per-task", Severity::Refused),
    ("ntasks-per-gpu", "ntasks-per-node", Severity::Refused),
    ("core-spec", "thread-spec", Severity::Refused),
    ("gpus-per-node", "gres", Severity::Warning),
    ("exclusive", "oversubscribe", Severity::Warning),
];

impl Checker<'_> {
    pub(super) fn check_conflicts(&mut self) {
        self.check_repeats();
        let request = self.request();
        let mut report = |setting: &Setting, severity, kind| {
            // Line 0 is the command line, which is not this check's business.
            if setting.word.line > 0 {
                self.faults.push(Fault::new(setting.word.line, severity, kind, setting));
            }
        };
        if let (Some(nodes), Some(tasks), Some(setting)) = (request.nodes(), request.tasks(), request.setting("nodes"))
            && nodes > tasks
        {
            report(setting, Severity::Warning, FaultKind::MoreNodesThanTasks { nodes, tasks });
        }
        if self.context.has_job() {
            return;
        }
        for (first, second, severity) in EXCLUSIVE {
            let (Some(first), Some(second)) = (request.setting(first), request.setting(second)) else { continue };
            if second.name() != "gres" || second.text().starts_with("gpu") {
                report(second, severity, conflict_with(first));
            }
        }
        let per_gpu = request.settings().iter().find(|it| matches!(it.name(), "mem-per-gpu" | "cpus-per-gpu"));
        let names_gpus =
            ["gres", "tres-per-task", "gpus-per-socket"].iter().any(|name| request.setting(name).is_some());
        if let Some(setting) = per_gpu.filter(|_| request.gpu_setting().is_none() && !names_gpus) {
            report(setting, Severity::Warning, FaultKind::NeedsGpu);
        }
    }

    /// What the draft and the command line ask for together.
    pub(super) fn request(&self) -> Request {
        Request::new(self.draft.settings().iter().chain(self.command_line.settings()))
    }

    /// Where a line that was ignored now decides a subject, the setting that used to decide it is removed.
    fn check_repeats(&mut self) {
        let settings = self.draft.settings();
        let request = Request::new(&settings);
        let directives = &self.script.directives;
        let was_taken = |setting: &Setting| {
            directives.binary_search_by_key(&setting.word.line, |it| it.line).is_ok_and(|at| directives[at].is_taken())
        };
        let mut superseded = Vec::new();
        let mut conflicting_options = Vec::new();
        for setting in &settings {
            let Some(winner) = request.setting(subject(setting)).filter(|winner| *winner != setting) else { continue };
            let fault = |severity, kind| Fault::new(setting.word.line, severity, kind, setting);
            // Mail types add up.
            if setting.name() == "mail-type" {
                continue;
            }
            if !was_taken(winner) || !was_taken(setting) {
                superseded.push(setting.clone());
            } else if subject(setting) == "mem" && setting.option != winner.option {
                // Each such fault quotes the winner, so one for every repeat would take quadratic memory.
                if !conflicting_options.contains(&setting.option) {
                    conflicting_options.push(setting.option);
                    self.faults.push(fault(Severity::Refused, conflict_with(winner)));
                }
            } else if !setting.means_the_same(winner) {
                self.faults.push(fault(Severity::Note, FaultKind::Overridden { by_line: winner.word.line }));
            }
        }
        self.draft.remove(&superseded);
        // The unit of a value that no longer counts is no matter.
        self.faults.retain(|fault| match fault.kind {
            FaultKind::TimeUnit { .. } => fault.is_mended || decides(&request, "time", fault),
            FaultKind::MemoryUnit { .. } => fault.is_mended || decides(&request, "mem", fault),
            _ => true,
        });
    }
}

fn decides(request: &Request, subject: &str, fault: &Fault) -> bool {
    request.setting(subject).is_some_and(|setting| setting.word.line == fault.line)
}

fn conflict_with(other: &Setting) -> FaultKind {
    FaultKind::Conflict { other: other.to_string().into(), other_line: other.word.line }
}
