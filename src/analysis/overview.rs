//! Everything on a job's page but its timeline and its field table.

use super::advice::{self, Advice};
use super::case::Case;
use super::figures::{self, Figure};
use super::findings::{self, Finding};
use super::outcome::{self, Badge};
use super::steps::Step;
use super::verdict;
use crate::slurm::amount::readable_size;
use crate::slurm::duration::readable;
use crate::slurm::field::Field;
use crate::sort::Arrange;
use crate::store::summary::Label;
use serde::{Deserialize, Serialize};

/// A job may have tens of thousands of steps. Those that failed are listed first among the rest.
const LISTED_STEPS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub id: String,
    pub name: String,
    pub badge: Badge,
    pub verdict: String,
    /// Who ran it and where.
    pub context: String,
    pub figures: Vec<Figure>,
    pub findings: Vec<Finding>,
    pub advice: Advice,
    pub steps: Vec<StepRow>,
    pub step_count: u32,
    pub logs: Vec<LogTail>,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogTail {
    pub source: u32,
    pub name: String,
    pub lines: Vec<(u32, String)>,
}

pub fn of(case: &Case) -> Overview {
    let (store, pool) = (case.job.store, case.job.pool());
    let mut steps: Vec<_> = Step::all(&case.latest).zip(0..).collect();
    let step_count = steps.len() as u32;
    if steps.len() > LISTED_STEPS {
        steps.arrange_by(|(step, _)| step.is_launched() && !step.state.is_some_and(|state| state.is_failure()));
        steps.truncate(LISTED_STEPS);
    }
    let step_row = |(step, index): &(Step, u32)| StepRow {
        index: *index,
        title: step.title(),
        badge: Badge::of(step.state, step.exit),
        cells: [
            step.run.seconds.map(readable),
            step.usage.cpu_millis.map(figures::cpu_time),
            step.usage.peak.map(|peak| readable_size(peak.bytes)),
        ]
        .map(|cell| cell.unwrap_or_else(|| "–".into())),
    };
    let log_tail = |index: &u32| {
        let source = &store.sources[*index as usize];
        let lines = source.log.tail.iter().map(|line| (line.line, pool.masked(&line.text).into())).collect();
        LogTail { source: *index, name: pool.masked(&source.name).into(), lines }
    };
    let labelled = |(word, label)| Some(format!("{word} {}", case.shown(case.summary.label(label)?)));
    let context = [("user", Label::User), ("account", Label::Account), ("partition", Label::Partition)]
        .into_iter()
        .filter_map(labelled);
    let cluster = case.field(Field::Cluster).map(|cluster| format!("cluster {cluster}"));
    Overview {
        id: case.summary.written_id(pool),
        name: outcome::name(case.summary, pool).or_else(|| outcome::cut_name(case.job)).unwrap_or_default(),
        badge: Badge::of(case.latest.state, case.latest.exit),
        verdict: verdict::of(case),
        context: context.chain(cluster).collect::<Vec<_>>().join(" · "),
        figures: figures::of(case),
        findings: findings::of(case),
        advice: advice::for_one(&case.latest),
        steps: steps.iter().map(step_row).collect(),
        step_count,
        logs: case.logs.iter().map(log_tail).collect(),
        is_partial: case.job.is_partial(),
    }
}
