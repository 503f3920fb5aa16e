//! What a list of options asks for, once the last repeat of each has won.

use super::arguments::Setting;
use super::values::{self, ArraySize, TimeLimit};
use crate::slurm::amount::Per;
use crate::slurm::tres::gres_gpus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryRequest {
    /// Zero asks for all of a node's memory.
    pub bytes: u64,
    pub per: Per,
}

impl MemoryRequest {
    pub fn option(self) -> &'static str {
        match self.per {
            Per::Job | Per::Node => "mem",
            Per::Cpu => "mem-per-cpu",
            Per::Gpu => "mem-per-gpu",
        }
    }
}

/// What a setting decides. Of two settings with the same subject, only the later counts.
pub fn subject(setting: &Setting) -> &'static str {
    match setting.name() {
        "mem-per-cpu" | "mem-per-gpu" => "mem",
        "tasks-per-node" => "ntasks-per-node",
        "cluster" => "clusters",
        "no-requeue" => "requeue",
        name => name,
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// One for each subject.
    settings: Vec<Setting>,
}

impl Request {
    /// Later settings win, so give a script's before its command line's.
    pub fn new<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Self {
        let mut request = Self::default();
        for setting in settings {
            request.settings.retain(|earlier| subject(earlier) != subject(setting));
            request.settings.push(setting.clone());
        }
        request
    }

    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The setting that decides a subject, such as `time` or `mem`.
    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| subject(setting) == name)
    }

    /// The value of an option, by its long name: `job-name`, `output`, `dependency`, `comment`, `hint`.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.setting(name)?.value.as_deref()
    }

    pub fn time_limit(&self) -> Option<TimeLimit> {
        values::time_limit(self.text("time")?)
    }

    pub fn memory(&self) -> Option<MemoryRequest> {
        let setting = self.setting("mem")?;
        let per = match setting.name() {
            "mem-per-cpu" => Per::Cpu,
            "mem-per-gpu" => Per::Gpu,
            _ => Per::Node,
        };
        Some(MemoryRequest { bytes: values::memory_bytes(setting.text())?, per })
    }

    pub fn cpus_per_task(&self) -> Option<u64> {
        self.count("cpus-per-task")
    }

    pub fn nodes(&self) -> Option<u64> {
        values::node_count(self.text("nodes")?)
    }

    /// `--ntasks`, or else `--ntasks-per-node` on each node.
    pub fn tasks(&self) -> Option<u64> {
        self.count("ntasks").or_else(|| self.count("ntasks-per-node")?.checked_mul(self.nodes().unwrap_or(1)))
    }

    /// The setting that asks for GPUs.
    pub fn gpu_setting(&self) -> Option<&Setting> {
        let names = ["gpus", "gpus-per-node", "gpus-per-task"];
        let gres = || self.setting("gres").filter(|gres| gres_gpus(gres.text()).is_some_and(|count| count > 0));
        names.into_iter().find_map(|name| self.setting(name)).or_else(gres)
    }

    /// How many times over the job gets what `gpu_setting` names.
    pub fn gpu_multiplier(&self) -> u64 {
        match self.gpu_setting().map(Setting::name) {
            Some("gpus") => 1,
            Some("gpus-per-task") => self.tasks().unwrap_or(1),
            _ => self.nodes().unwrap_or(1),
        }
    }

    /// For the whole job, on the fewest nodes that it allows.
    pub fn gpus(&self) -> Option<u64> {
        let setting = self.gpu_setting()?;
        let each = if setting.name() == "gres" { gres_gpus(setting.text()) } else { values::gpu_count(setting.text()) };
        each?.checked_mul(self.gpu_multiplier())
    }

    pub fn array(&self) -> Option<ArraySize> {
        values::array_size(self.text("array")?)
    }

    /// Whole nodes. `--exclusive=user` only keeps other users off them.
    pub fn is_exclusive(&self) -> bool {
        self.setting("exclusive").is_some_and(|setting| setting.value.is_none())
    }

    fn count(&self, name: &str) -> Option<u64> {
        values::count(self.text(name)?)
    }
}
