//! A loaded script with its check.

use super::{Changes, FaultKind, ScriptCheck, ScriptContext, check};
use crate::analysis::advice::NextRequest;
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::request::MemoryRequest;
use crate::store::record::Place;
use crate::store::scripts::ScriptRef;
use crate::text::UserText;

pub struct CheckedScript<'a> {
    pub loaded: ScriptRef<'a>,
    pub check: ScriptCheck,
    /// What sbatch took from the script alone.
    pub directives: Request,
}

impl<'a> CheckedScript<'a> {
    pub fn new(loaded: ScriptRef<'a>, context: &ScriptContext) -> Self {
        let mut check = check(loaded.script.text.as_written(), context);
        // People often paste only their #SBATCH lines.
        if !loaded.script.is_whole_file {
            check.faults.retain(|fault| fault.kind != FaultKind::NoInterpreter);
        }
        Self { loaded, directives: check.script.request(), check }
    }

    /// `line` is counted from the script's start, which in a paste is not the file's.
    pub fn place_of(&self, line: usize) -> Place {
        Place { source: self.loaded.source.id, line: self.loaded.first_line + line as u32 - 1 }
    }

    pub fn text_of(&self, line: usize) -> UserText<'static> {
        self.loaded.script.text.as_written().lines().nth(line - 1).unwrap_or_default().to_owned().into()
    }
}

impl From<&NextRequest> for Changes {
    fn from(next: &NextRequest) -> Self {
        Self {
            time_seconds: next.time_seconds.and_then(|seconds| seconds.try_into().ok()),
            memory: next.memory_bytes.zip(next.memory_per).map(|(bytes, per)| MemoryRequest { bytes, per }),
            cpus_per_task: next.cpus_per_task,
            gpus: next.gpus,
        }
    }
}
