//! Writers for what people take away. The lists of jobs are written a part at a time, so that a million fit.

#![deny(clippy::disallowed_methods)]

pub mod arguments;
mod csv;
mod json;
pub mod markup;
mod plain;
mod record;
pub mod reply;
pub mod report;
mod trace;
pub mod usage;

use crate::query::Jobs;
use crate::query::usage::table::Groupings;
use crate::store::history::History;
use crate::store::summary::Period;
use crate::view::job::JobView;
use serde::{Deserialize, Serialize};

/// Small enough that the worker answers other requests in between.
const PART_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListFormat {
    Json,
    Csv,
    Trace,
}

impl ListFormat {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Json => "jobscope.json",
            Self::Csv => "jobscope.csv",
            Self::Trace => "jobscope-trace.json",
        }
    }

    pub fn media_type(self) -> &'static str {
        if self == Self::Csv { "text/csv" } else { "application/json" }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub text: String,
    /// Where in the list the next part starts, if there is one.
    pub next: Option<u32>,
}

/// How the list adds its jobs up.
#[derive(Clone, Copy)]
pub struct Breakdown {
    pub groupings: Groupings,
    /// The period that hours are counted in.
    pub period: Option<Period>,
}

/// Writes the part that starts at `order[from]`.
pub fn part(jobs: Jobs, order: &[u32], breakdown: Breakdown, format: ListFormat, from: u32) -> Part {
    let (mut text, mut history, mut next) = (String::new(), History::default(), from as usize);
    if from == 0 {
        text += &match format {
            ListFormat::Json => json::OPENING.into(),
            ListFormat::Csv => csv::header(),
            ListFormat::Trace => trace::OPENING.into(),
        };
    }
    while let Some(index) = order.get(next).filter(|_| text.len() < PART_BYTES) {
        let (store, index) = (jobs.store, *index as usize);
        match format {
            ListFormat::Json => {
                json::write_job(&JobView::replay(store, index, &mut history, jobs.redactor), next == 0, &mut text);
            }
            ListFormat::Csv => csv::write_job(&JobView::replay(store, index, &mut history, jobs.redactor), &mut text),
            // A trace needs only the records, and not the job's logs or script.
            ListFormat::Trace => {
                trace::write_job(store.replay(index, &mut history), &store.jobs[index], jobs.redactor, next, &mut text);
            }
        }
        next += 1;
    }
    if next < order.len() {
        return Part { text, next: Some(next as u32) };
    }
    match format {
        ListFormat::Json => json::write_closing(jobs, order, breakdown, &mut text),
        ListFormat::Csv => {}
        ListFormat::Trace => text += trace::CLOSING,
    }
    Part { text, next: None }
}
