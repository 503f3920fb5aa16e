//! The Related jobs tab: a row for each job or array, on one time axis.

mod bars;

use super::draw::Drawing;
use super::format::{counted, readable_duration, with_commas};
use super::outcome::Badge;
use super::tone::Tone;
use super::words::listed;
use crate::analysis::pipeline::{Pipeline, Stage};
use crate::privacy::Redactor;
use crate::slurm::dependency::Kind;
use crate::slurm::id::Part;
use crate::slurm::state::State;
use crate::store::Store;
use crate::store::dependencies::{JobIndex, Outlook};
use crate::store::summary::{Label, Period, Summary};
use bars::Bars;
use rustc_hash::FxHashSet as HashSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A longer pipeline is shown around the open job.
const MAX_ROWS: usize = 100;
/// Of a longer array, those that need looking at are listed.
const MAX_TASKS: usize = 50;
const NAMED_TERMS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PipelineView {
    /// Its size, its span, and what is left out.
    pub summary: String,
    /// What the marked chain is. Empty if there is none.
    pub chain_note: String,
    pub axis: Drawing,
    pub stages: Vec<StageRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageRow {
    pub row: Row,
    /// `afterok 2`
    pub terms: String,
    /// The jobs that are folded into it, if it is unfolded.
    pub jobs: Vec<Row>,
    /// How many of those are not listed.
    pub unlisted: u32,
    /// For the button that unfolds it: `4 tasks`. Empty for a single job.
    pub size: String,
    /// Names it in `unfolded`.
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// For a folded row, that of the job that most needs looking at.
    pub address: String,
    pub text: String,
    pub badges: Vec<Badge>,
    pub is_open_job: bool,
    pub is_on_chain: bool,
    pub drawing: Drawing,
}

struct Rows<'a> {
    store: &'a Store,
    redactor: Redactor<'a>,
    open_job: JobIndex,
    chain: HashSet<JobIndex>,
    bars: Bars<'a>,
}

/// `width` is that of the time axis. `unfolded` has the keys of the stages whose jobs are listed.
pub fn describe(store: &Store, job: JobIndex, redactor: Redactor, width: u32, unfolded: &[String]) -> PipelineView {
    let Some(pipeline) = Pipeline::around(store, job) else { return PipelineView::default() };
    let chain = pipeline.deciding_chain(store);
    let mut stages: Vec<&Stage> = pipeline.stages.iter().take(MAX_ROWS).collect();
    stages.sort_by_key(|stage| stage.jobs.first());
    let bars = Bars::new(store, stages.iter().flat_map(|stage| stage.jobs.iter().copied()), width);
    let rows = Rows { store, redactor, open_job: job, chain: chain.iter().copied().collect(), bars };
    PipelineView {
        summary: summary(store, &pipeline),
        chain_note: chain_note(store, &pipeline, &chain),
        axis: rows.bars.axis(),
        stages: stages.into_iter().map(|stage| rows.stage(stage, unfolded)).collect(),
    }
}

fn summary(store: &Store, pipeline: &Pipeline) -> String {
    let jobs = pipeline.jobs().map(|job| &store.jobs[job]);
    let mut text = counted(jobs.clone().map(|job| u64::from(job.job_count())).sum(), "job");
    if let Some(period) = jobs.flat_map(bars::periods).reduce(Period::union) {
        text += &format!(" over {}, from {}", readable_duration(period.seconds()), period.from.readable());
    }
    text += ".";
    if pipeline.stages.len() > MAX_ROWS {
        text += &format!(
            " Of {} rows, the {MAX_ROWS} nearest to this job are shown.",
            with_commas(pipeline.stages.len() as u64)
        );
    }
    text
}

fn chain_note(store: &Store, pipeline: &Pipeline, chain: &[JobIndex]) -> String {
    if chain.is_empty() {
        return String::new();
    }
    let is_over = pipeline.jobs().all(|job| store.jobs[job].latest.end().is_some());
    let what =
        if is_over { "The chain that decided when it finished" } else { "The chain that leads to the last job to run" };
    let mut ids: Vec<String> = chain.iter().map(|job| store.jobs[*job].written_id(store.pool())).collect();
    if ids.len() > 2 * NAMED_TERMS + 1 {
        ids.splice(NAMED_TERMS..ids.len() - NAMED_TERMS, ["…".to_owned()]);
    }
    let rows = || chain.iter().flat_map(|job| store.jobs[*job].rows()).filter(|row| !row.never_started);
    let run_seconds: i64 = rows().filter_map(|row| row.ran()).map(Period::seconds).sum();
    format!("{what}: {}. Its jobs ran for {} in all.", ids.join(" → "), readable_duration(run_seconds))
}

impl Rows<'_> {
    fn stage(&self, stage: &Stage, unfolded: &[String]) -> StageRow {
        let first = &self.store.jobs[stage.jobs[0]];
        let (terms, key) = (self.terms(stage), first.address());
        if let [job] = stage.jobs[..] {
            return StageRow { row: self.job(job), terms, jobs: Vec::new(), unlisted: 0, size: String::new(), key };
        }
        let mut listed = stage.jobs.clone();
        listed.sort_by_key(|job| self.interest(*job));
        let address = self.store.jobs[listed[0]].address();
        listed.truncate(if unfolded.contains(&key) { MAX_TASKS } else { 0 });
        listed.sort_unstable();

        let is_one_number = stage.jobs.iter().all(|job| self.store.jobs[*job].id.number == first.id.number);
        let rule = first.label(Label::Rule).map(|rule| self.redactor.text(rule)).unwrap_or_default();
        let noun = match first.id.part {
            _ if !is_one_number => "job",
            Part::Component(_) => "component",
            _ => "task",
        };
        let text = if is_one_number { format!("{} {rule}", first.id.number) } else { rule.into() };
        StageRow {
            row: self.row(&stage.jobs, address, text),
            terms,
            unlisted: if listed.is_empty() { 0 } else { (stage.jobs.len() - listed.len()) as u32 },
            jobs: listed.into_iter().map(|job| self.job(job)).collect(),
            size: counted(stage.jobs.iter().map(|job| u64::from(self.store.jobs[*job].job_count())).sum(), noun),
            key,
        }
    }

    /// Smaller for a job that more needs looking at.
    fn interest(&self, job: JobIndex) -> u8 {
        match &self.store.jobs[job] {
            _ if job == self.open_job => 0,
            summary if summary.has_failed() => 1,
            _ if self.chain.contains(&job) => 2,
            summary if summary.state != Some(State::Completed) => 3,
            _ => 4,
        }
    }

    fn job(&self, job: JobIndex) -> Row {
        let summary = &self.store.jobs[job];
        let title = summary.label(Label::Title).map(|title| self.redactor.text(title)).unwrap_or_default();
        self.row(&[job], summary.address(), format!("{} {title}", summary.written_id(self.store.pool())))
    }

    fn row(&self, jobs: &[JobIndex], address: String, text: String) -> Row {
        Row {
            address,
            text: text.trim_end().into(),
            badges: self.badges(jobs),
            is_open_job: jobs.contains(&self.open_job),
            is_on_chain: jobs.iter().any(|job| self.chain.contains(job)),
            drawing: self.bars.row(jobs, &self.chain),
        }
    }

    fn badge(&self, index: JobIndex, job: &Summary, shows_exit: bool) -> Badge {
        match self.store.dependencies().outlook(index) {
            Outlook::Blocked(_) if job.is_waiting() => Badge { text: "Blocked".into(), tone: Tone::Bad },
            Outlook::Stalled { .. } => Badge { text: "Stuck".into(), tone: Tone::Warn },
            _ => Badge::new(job.state, job.exit.filter(|_| shows_exit)),
        }
    }

    /// `3 completed`, `1 failed`
    fn badges(&self, jobs: &[JobIndex]) -> Vec<Badge> {
        if let [job] = *jobs {
            return vec![self.badge(job, &self.store.jobs[job], true)];
        }
        let mut counts: BTreeMap<String, (Tone, u64)> = BTreeMap::new();
        for &index in jobs {
            let job = &self.store.jobs[index];
            let badge = self.badge(index, job, false);
            counts.entry(badge.text).or_insert((badge.tone, 0)).1 += u64::from(job.job_count());
        }
        let badge = |(text, (tone, count)): (String, _)| Badge {
            text: format!("{} {}", with_commas(count), text.to_lowercase()),
            tone,
        };
        counts.into_iter().map(badge).collect()
    }

    /// `afterok 2 and afterany 7`
    fn terms(&self, stage: &Stage) -> String {
        let graph = self.store.dependencies();
        let mut terms = BTreeSet::new();
        let mut is_any = false;
        for dependent in stage.jobs.iter().filter_map(|job| graph.dependent(*job)) {
            is_any |= dependent.is_any;
            for edge in &dependent.edges {
                let mut id = graph.parents[edge.parent].id;
                if edge.kind == Kind::AfterCorr {
                    id.part = Part::Whole;
                }
                terms.insert((id, edge.kind.name(), edge.delay_minutes));
            }
        }
        let in_words = |&(id, kind, minutes): &(_, &str, u32)| match minutes {
            0 => format!("{kind} {id}"),
            _ => format!("{kind} {id} + {minutes} min"),
        };
        let mut named: Vec<String> = terms.iter().take(NAMED_TERMS).map(in_words).collect();
        if terms.len() > NAMED_TERMS {
            named.push(format!("{} more", with_commas((terms.len() - NAMED_TERMS) as u64)));
        }
        if is_any { named.join(" or ") } else { listed(&named) }
    }
}
