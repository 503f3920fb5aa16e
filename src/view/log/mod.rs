//! The log view: which logs a job has, what is folded in them, and the rows on screen.

pub mod layout;
pub mod outline;
pub mod search;
pub mod window;

use crate::privacy::Redactor;
use crate::read::excerpt::FileLine;
use crate::store::Store;
use crate::store::record::SourceId;
use crate::store::source::Source;
use crate::store::summary::{Label, Summary};
use crate::view::format::readable_size;
use crate::view::job::JobView;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

const SUGGESTED_JOBS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobLogs {
    /// The one to open is first: the one with the cause, or else one that is not empty.
    pub logs: Vec<LogFile>,
    /// Whether the job has no id, and there are jobs that its log could be given to.
    pub can_attach: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogFile {
    pub source: SourceId,
    pub name: String,
    pub size: String,
    /// The line that explains the failure, if it is in this log.
    pub cause_line: Option<u32>,
}

pub fn list(job: &JobView) -> JobLogs {
    let mut name_counts: HashMap<_, u32> = HashMap::default();
    for log in &job.logs {
        *name_counts.entry(log.base_name()).or_default() += 1;
    }
    let cause_line = |index| job.log_cause.as_ref().filter(|cause| cause.log == index).map(|cause| cause.line);
    let mut logs: Vec<_> = job.logs.iter().enumerate().collect();
    logs.sort_by_key(|(index, log)| (cause_line(*index).is_none(), log.bytes == 0));
    let describe = |(index, log): (usize, &&Source)| LogFile {
        source: log.id,
        name: if name_counts[&log.base_name()] > 1 { job.redactor.show(&log.name) } else { job.file_name(log.id) },
        size: readable_size(log.bytes),
        cause_line: cause_line(index),
    };
    JobLogs {
        logs: logs.into_iter().map(describe).collect(),
        can_attach: !job.summary.id.is_known() && job.store.jobs.iter().any(|other| other.id.is_known()),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestedJob {
    pub address: String,
    /// Its name and state.
    pub description: String,
}

/// The failed jobs whose ids start with what was typed, the highest id first.
pub fn suggest_jobs(store: &Store, typed: &str, redactor: Redactor) -> Vec<SuggestedJob> {
    let suggest = |job: &Summary| {
        let name = job.label(Label::Title).map(|name| redactor.text(name));
        let parts = [name.as_deref(), job.state.map(|state| state.label())];
        SuggestedJob {
            address: job.address(),
            description: parts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        }
    };
    let fits = |job: &&Summary| job.id.is_known() && job.has_failed() && job.address().starts_with(typed);
    store.jobs.iter().rev().filter(fits).take(SUGGESTED_JOBS).map(suggest).collect()
}

/// The text on screen of each line. They are hidden together, since in a table only the column gives away a login.
pub fn show_lines(lines: &[FileLine], redactor: Redactor) -> Vec<String> {
    let mut shown = redactor.lines(lines.iter().map(|line| &*line.text));
    for (text, line) in shown.iter_mut().zip(lines) {
        if !line.quote_marks.is_empty() {
            text.insert_str(0, &line.quote_marks);
        }
    }
    shown
}
