//! What is known of the job that a script ran as.

use crate::slurm::exit::Exit;
use crate::slurm::sbatch::values::TimeLimit;
use crate::slurm::state::State;

/// The default is a script with no job.
#[derive(Clone, Debug, Default)]
pub struct ScriptContext<'a> {
    pub state: Option<State>,
    pub exit: Option<Exit>,
    pub run_seconds: Option<i64>,
    pub granted: Granted,
    pub submit_line: Option<&'a str>,
    /// The evidence shows it, whatever the state.
    pub ran_out_of_time: bool,
    pub ran_out_of_memory: bool,
    /// The line of its log that shows what went wrong.
    pub log_error: Option<&'a str>,
    /// CPU time over run time.
    pub busy_cores: Option<f64>,
}

/// What the job was allocated, over all of its nodes.
#[derive(Clone, Debug, Default)]
pub struct Granted {
    pub time_limit: Option<TimeLimit>,
    pub memory_bytes: Option<u64>,
    pub cpus: Option<u64>,
    pub gpus: Option<u64>,
    pub nodes: Option<u64>,
    pub partition: Option<String>,
}

impl ScriptContext<'_> {
    /// If so, sbatch accepted the script.
    pub(super) fn has_job(&self) -> bool {
        self.state.is_some()
    }

    pub(super) fn lacked_time(&self) -> bool {
        self.ran_out_of_time || self.state == Some(State::Timeout)
    }

    pub(super) fn lacked_memory(&self) -> bool {
        self.ran_out_of_memory || self.state == Some(State::OutOfMemory)
    }

    /// It had no GPU, and its error is about one: `RuntimeError: No CUDA GPUs are available`.
    pub(super) fn lacked_gpu(&self) -> bool {
        self.granted.gpus.unwrap_or(0) == 0 && !self.lacked_memory() && self.log_mentions(&["cuda", "gpu", "nvidia"])
    }

    /// `phrases` are in lower case.
    pub(super) fn log_mentions(&self, phrases: &[&str]) -> bool {
        let error = self.log_error.unwrap_or_default().to_lowercase();
        phrases.iter().any(|phrase| error.contains(phrase))
    }

    pub(super) fn is_completed(&self) -> bool {
        self.state == Some(State::Completed)
    }
}
