//! What a file can hold besides job records, which are too many to keep like this and go to a `Sink`.

use super::cluster::ClusterItems;
use super::gpu_samples::GpuSample;
use crate::slurm::id::JobId;
use crate::slurm::sbatch::Refusal;

use crate::text::UserText;
use std::ops::RangeInclusive;

/// Each list is in the file's order.
#[derive(Default)]
pub struct Items {
    pub cluster: ClusterItems,
    pub gpu_samples: Vec<GpuSample>,
    pub documents: Vec<Document>,
    pub submissions: Vec<Submission>,
    pub refusals: Vec<RefusedSubmission>,
}

impl Items {
    /// Whether any of them is of use without a job. A log is not, nor are GPU samples.
    pub fn stand_alone(&self) -> bool {
        let has_script = self.documents.iter().any(|document| document.script().is_some());
        has_script || !self.cluster.is_empty() || !self.refusals.is_empty()
    }
}

/// Text that is read as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub lines: RangeInclusive<u32>,
    pub kind: DocumentKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentKind {
    /// The lines that are in no known format. A file has at most one, and its `LogPart`s say what is in it.
    Log,
    Script(ScriptText),
}

impl Document {
    pub fn script(&self) -> Option<&ScriptText> {
        match &self.kind {
            DocumentKind::Script(script) => Some(script),
            DocumentKind::Log => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ScriptText {
    /// Only a whole file keeps its carriage returns, since in a paste they may be the mail's.
    pub text: UserText<'static>,
    pub is_whole_file: bool,
    /// From `sacct -B`, `scontrol write batch_script 14 -` or a following `Submitted batch job 14`.
    pub job: Option<JobId>,
    /// From a command such as `cat run.sh`.
    pub path: Option<UserText<'static>>,
}

/// An sbatch command that a paste shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    pub line: u32,
    pub command: UserText<'static>,
    /// From sbatch's answer.
    pub job: Option<JobId>,
    /// Without one, a program may have printed it.
    pub has_prompt: bool,
}

/// What one run of sbatch printed when it would not take a job.
#[derive(Clone, Debug, PartialEq)]
pub struct RefusedSubmission {
    pub lines: RangeInclusive<u32>,
    pub refusal: Refusal,
    /// Each line in full.
    pub messages: Vec<UserText<'static>>,
}
