//! Everything on a job's page but its timeline and its field table.

use crate::analysis::findings::Findings;
use crate::analysis::pipeline::Pipeline;
use crate::analysis::steps::Step;
use crate::slurm::field::Field;
use crate::store::record::SourceId;

use crate::store::summary::Label;
use crate::view::advice::Advice;
use crate::view::figures::{self, Figure};
use crate::view::findings::{self, Finding};
use crate::view::format::readable_duration;
use crate::view::format::readable_size;
use crate::view::job::JobView;
use crate::view::outcome::Badge;
use crate::view::script::{ScriptView, script_view};
use crate::view::verdict::Verdict;
use crate::view::workflow;
use serde::{Deserialize, Serialize};

/// A job may have tens of thousands of steps. Those that failed are listed first among the rest.
const LISTED_STEPS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// For a log that names no job, the name of its file.
    pub id: String,
    pub name: String,
    pub badge: Badge,
    /// What happened, in one sentence.
    pub verdict: String,
    /// Who ran it and where.
    pub context: String,
    pub figures: Vec<Figure>,
    /// The weightiest first.
    pub findings: Vec<Finding>,
    /// Whether the first finding matters enough to stand under the verdict.
    pub has_lead: bool,
    pub advice: Advice,
    /// With the next request applied to its correction.
    pub script: Option<ScriptView>,
    pub steps: Vec<StepRow>,
    pub step_count: u32,
    /// How many other jobs its pipeline has.
    pub related_jobs: u32,
    pub logs: Vec<SourceId>,
    /// False for a job that is known only from what it printed.
    pub has_fields: bool,
    /// Whether a file that it comes from was not read to its end.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRow {
    /// Its place among the latest attempt's steps.
    pub index: u32,
    pub title: String,
    pub badge: Badge,
    /// Run time, CPU time and peak memory.
    pub cells: [String; 3],
}

/// For the page, which may name the other users that a job waited for.
pub fn describe(job: &JobView) -> Overview {
    let mut overview = describe_for_sharing(job);
    for finding in &mut overview.findings {
        if let Some(text) = finding.text_with_names.take() {
            finding.text = text;
        }
    }
    overview
}

/// For reports and replies, which name no other user.
pub fn describe_for_sharing(job: &JobView) -> Overview {
    let pool = job.job.pool();
    let found = Findings::find_with_queue(job);
    let next_request = found.next_request(job);
    let verdict = Verdict::new(job, &found);
    let mut steps: Vec<_> = Step::all(&job.latest).zip(0..).collect();
    let step_count = steps.len() as u32;
    if steps.len() > LISTED_STEPS {
        steps.sort_by_key(|(step, _)| step.is_launched() && !step.state.is_some_and(|state| state.is_failure()));
        steps.truncate(LISTED_STEPS);
    }
    let step_row = |(step, index): &(Step, u32)| StepRow {
        index: *index,
        title: step.title(job.redactor),
        badge: Badge::new(step.state, step.exit),
        cells: [
            step.run.seconds.map(readable_duration),
            step.usage.cpu_millis.map(figures::cpu_time),
            step.usage.peak.map(|peak| readable_size(peak.bytes)),
        ]
        .map(|cell| cell.unwrap_or_else(|| "–".into())),
    };
    let id = match job.logs.first() {
        Some(log) if !job.summary.id.is_known() => job.file_name(log.id),
        _ => job.summary.written_id(pool),
    };
    let labelled = |(word, label)| Some(format!("{word} {}", job.shown(job.summary.label(label)?)));
    let context = [("user", Label::User), ("account", Label::Account), ("partition", Label::Partition)]
        .into_iter()
        .filter_map(labelled);
    let cluster = job.field(Field::Cluster).map(|cluster| format!("cluster {cluster}"));
    Overview {
        id,
        name: job.summary.label(Label::Title).map(|title| job.shown(title)).unwrap_or_default(),
        badge: Badge::new(job.latest.state, job.latest.exit),
        verdict: verdict.headline,
        has_lead: verdict.lead.is_some(),
        context: context.chain(cluster).collect::<Vec<_>>().join(" · "),
        figures: figures::list(job),
        findings: found.iter().map(|finding| findings::describe(finding, job)).collect(),
        advice: workflow::advice_for_job(job.store, job.summary, &next_request, job.redactor),
        script: job.script.as_ref().map(|script| script_view(&script.check, &(&next_request).into(), job.redactor)),
        steps: steps.iter().map(step_row).collect(),
        step_count,
        related_jobs: Pipeline::count_related(job.store, job.summary) as u32,
        logs: job.logs.iter().map(|log| log.id).collect(),
        has_fields: job.job.attempt_records().next().is_some(),
        is_partial: job.job.is_partial(),
    }
}
