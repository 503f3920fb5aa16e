//! What the files don't tell.

use super::{Fact, Findings, Weight};
use crate::analysis::detail::JobDetail;
use crate::read::FORGOTTEN;
use crate::slurm::exit::OUTPUT_FILE_MARKER;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::store::history::Role;
use crate::store::record::Record;

pub enum Unknown {
    /// It failed, nothing shows why, and its log is not loaded.
    Log,
    /// Slurm no longer knew the job by then, so it had ended.
    OutcomeForgotten {
        by: Option<Time>,
    },
    State,
    /// COMPLETING says nothing of success.
    OutcomeWhileFinishing,
    /// Which figures are missing.
    Usage {
        memory: bool,
        cpu: bool,
        gpu: bool,
        is_running: bool,
    },
    /// Slurm measured the rest, so this site does not record it.
    GpuUseNotRecorded,
}

/// Slurm's word that it no longer knew a job that was last seen alive.
pub fn forgotten<'a>(job: &JobDetail<'a>) -> Option<Record<'a>> {
    if job.latest.stage == Stage::Ended {
        return None;
    }
    let mut notes = job.latest.all.with_role(Role::Note).iter();
    notes.find(|note| note.text(Field::Message).is_some_and(|message| message.ends_with(FORGOTTEN)))
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let attempt = &job.latest;
    let has_log = !attempt.never_started && attempt.exit.is_none_or(|exit| exit.signal != OUTPUT_FILE_MARKER);
    if job.is(State::Failed) && has_log && job.logs.is_empty() {
        let weight = if findings.has_cause() { Weight::Unknown } else { Weight::Warning };
        findings.add(weight, Fact::Unknown(Unknown::Log)).cite(attempt.records, &[Field::StdErr, Field::StdOut]);
    }
    let gone = forgotten(job);
    let outcome = match (gone, attempt.state) {
        (Some(note), _) => Unknown::OutcomeForgotten { by: note.captured() },
        (None, None) => Unknown::State,
        _ if attempt.stage == Stage::Finishing => Unknown::OutcomeWhileFinishing,
        _ => return find_missing_usage(job, findings),
    };
    let finding = findings.add(Weight::Unknown, Fact::Unknown(outcome));
    finding.cite_record(gone, Field::Message).cite(attempt.records, &[Field::State]);
}

fn find_missing_usage<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let (attempt, usage) = (&job.latest, &job.latest.usage);
    if attempt.never_started || attempt.run_seconds == Some(0) {
        return;
    }
    let (memory, cpu) = (usage.peak.is_none(), usage.cpu_millis.is_none());
    let gpu = attempt.resources.gpus > Some(0) && usage.gpu_percent.is_none() && job.own_gpus.is_empty();
    let measured = attempt.all.with(Field::UsageInTotal);
    // `sacct -o ALL` has every figure that Slurm measured, so asking again would add nothing.
    let has_all_columns = attempt.is_accounted()
        && attempt.records.with(Field::DbIndex).is_some()
        && attempt.all.steps().next().is_some();
    let fact = if gpu && (has_all_columns || (measured.is_some() && !memory && !cpu)) {
        Unknown::GpuUseNotRecorded
    } else if (memory || cpu || gpu) && !has_all_columns {
        Unknown::Usage { memory, cpu, gpu, is_running: attempt.stage == Stage::Live }
    } else {
        return;
    };
    findings.add(Weight::Unknown, Fact::Unknown(fact)).cite_record(measured, Field::UsageInTotal);
}
