//! What the files don't tell, and the command whose output would.

use super::Finding;
use crate::analysis::findings::unknown::Unknown;
use crate::view::job::JobView;

use crate::view::words::{listed, sacct_command, shell_word, sstat_command};

const TOPIC: &str = "Not known";
const SAMPLE_GPUS: &str = "nvidia-smi --query-gpu=timestamp,index,utilization.gpu,memory.used,memory.total --format=csv -l 30 > gpu-$SLURM_JOB_ID.csv &";

pub fn describe(unknown: &Unknown, job: &JobView) -> Finding {
    let from_accounting =
        |text: &str| Finding::new(TOPIC, text).next("Accounting has it:").collect_with(sacct_command(job.summary.id));
    match unknown {
        Unknown::Log => missing_log(job),
        Unknown::OutcomeForgotten { by } => {
            let when = by.map(|time| format!(" by {}", time.readable())).unwrap_or_default();
            from_accounting(&format!("It had ended{when}, but no capture saw how."))
        }
        Unknown::State => from_accounting("These files don't give its state."),
        Unknown::OutcomeWhileFinishing => {
            from_accounting("COMPLETING means that Slurm is cleaning up, and not that the job succeeded.")
        }
        Unknown::Usage { memory, cpu, gpu, is_running } => {
            let mut missing = Vec::new();
            for (is_missing, figure) in [(memory, "peak memory"), (cpu, "CPU time"), (gpu, "GPU use")] {
                if *is_missing {
                    missing.push(figure.to_owned());
                }
            }
            let command = if *is_running { sstat_command(job.summary.id) } else { sacct_command(job.summary.id) };
            Finding::new(TOPIC, format!("Not in these files: its {}.", listed(&missing)))
                .next("This gives what Slurm measured:")
                .collect_with(command)
        }
        Unknown::GpuUseNotRecorded => Finding::new(TOPIC, "Slurm did not record its GPU use.")
            .next("Put this in the script, before the program:")
            .collect_with(SAMPLE_GPUS.into()),
    }
}

fn missing_log(job: &JobView) -> Finding {
    let finding =
        Finding::new("Log", "Its log is the likeliest place to find the cause, and is not among these files.");
    match job.summary.log_paths(job.job.pool()).last() {
        Some(path) => finding
            .next("Read its end:")
            .collect_with(format!("tail -n 50 -- {}", shell_word(&job.redactor.show(path)))),
        None => finding.next(format!(
            "Unless --output named another, it is slurm-{}.out in the folder where sbatch was run.",
            job.summary.id
        )),
    }
}
