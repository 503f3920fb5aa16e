//! What these files can't tell, and the command whose output would.

use super::outcome::forgotten;
use super::{Finding, Weight};
use crate::slurm::field::Field;
use crate::slurm::state::Stage;
use crate::view::job::JobView;
use crate::view::words::{listed, sacct_command, sstat_command};

const RUN_THIS: &str = "Run this, and drop the file here:";

pub fn outcome(case: &JobView) -> Option<Finding> {
    let (attempt, gone) = (&case.latest, forgotten(case));
    let (text, next) = match (gone, attempt.state, attempt.stage) {
        (Some(note), ..) => {
            let when = note.captured().map(|time| format!(" by {}", time.readable())).unwrap_or_default();
            (format!("Slurm had forgotten the job{when}, so it had ended. No capture saw how."), RUN_THIS)
        }
        (_, None, _) => ("These files don't give the job's state.".into(), RUN_THIS),
        (.., Stage::Finishing) => {
            ("COMPLETING says only that Slurm is cleaning up, not how the job went.".into(), RUN_THIS)
        }
        (.., Stage::Live) => {
            ("These files stop before the job does.".into(), "Once it has ended, run this and drop the file here:")
        }
        _ => return None,
    };
    let finding = Finding::new("Not known", Weight::Unknown, text, next).command(sacct_command(case.summary.id));
    Some(finding.citing_in(gone, Field::Message).citing(attempt.records, &[Field::State]))
}

pub fn usage(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest).filter(|attempt| !attempt.never_started && attempt.run_seconds != Some(0))?;
    let (usage, has_gpu) = (&attempt.usage, attempt.resources.gpus.is_some_and(|gpus| gpus > 0));
    let missing = [
        (usage.peak.is_none(), "peak memory"),
        (usage.cpu_millis.is_none(), "CPU time"),
        (has_gpu && usage.gpu_percent.is_none(), "GPU use"),
    ];
    let missing: Vec<_> =
        missing.iter().filter(|(is_missing, _)| *is_missing).map(|(_, what)| what.to_string()).collect();
    missing.first()?;
    let is_running = attempt.stage == Stage::Live && attempt.state.is_some() && forgotten(case).is_none();
    let measured = attempt.all.with(Field::UsageInTotal).filter(|record| record.text(Field::UsageInTotal).is_some());
    let finding = match measured {
        Some(_) if missing == ["GPU use"] => {
            let next = "Log it from the job script:";
            Finding::new("Not known", Weight::Unknown, "Slurm did not record GPU use for this job.", next)
                .command("nvidia-smi --query-gpu=timestamp,utilization.gpu,memory.used --format=csv -l 30 > gpu-$SLURM_JOB_ID.csv &".to_owned())
        }
        _ => {
            let command = if is_running { sstat_command(case.summary.id) } else { sacct_command(case.summary.id) };
            (attempt.stage == Stage::Ended || is_running).then_some(())?;
            Finding::new(
                "Not known",
                Weight::Unknown,
                format!("These files don't give its {}.", listed(&missing)),
                RUN_THIS,
            )
            .command(command)
        }
    };
    Some(finding.citing_in(measured, Field::UsageInTotal))
}
