//! Queries for what people take away.

use super::State;
use super::job;
use super::list::ListView;
use crate::query::selection::Selection;

use super::protocol::{Answer, Query, requests};
use crate::export::report::{Report, ReportFormat};
use crate::export::{self, Breakdown, ListFormat, Part, markup, reply};
use crate::privacy::Redactor;
use crate::query::Jobs;
use crate::store::history::History;
use crate::store::summary::{Measure, Summary};
use crate::view::draw::axis::Span;
use crate::view::job::JobView;
use crate::view::list::filter::explain;
use serde::{Deserialize, Serialize};

/// One job by its address, or all that pass a filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Job(String),
    Filter(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WrittenReport {
    pub report: Report,
    pub text: String,
}

requests!(Export: ExportQuery, ExportCountQuery, SvgQuery, ReportQuery, ReplyQuery);

/// The part of an export that starts at job number `from` of the list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportQuery {
    pub list: ListView,
    /// If any of these addresses are in the list, only they are written.
    pub ticked: Vec<String>,
    pub format: ListFormat,
    pub from: u32,
    pub revision: u32,
}

impl Query for ExportQuery {
    type Reply = Part;

    fn answer(self, state: &mut State) -> Answer<Part> {
        if self.revision != state.revision {
            return Err("Not exported: the files or Hide identities changed meanwhile. Try again.".into());
        }
        let (jobs, list) = state.list();
        let period = list.select(jobs, &self.list.filter)?.period;
        let breakdown = Breakdown { groupings: self.list.groupings(), period };
        Ok(export::part(jobs, &list.chosen(jobs, &self.list, &self.ticked)?, breakdown, self.format, self.from))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportCount {
    pub jobs: u32,
    /// How many are in the list, ticked or not.
    pub listed: u32,
    /// How many of `jobs` have no time by which a trace could place them.
    pub untimed: u32,
}

/// How many jobs an `ExportQuery` with the same list and ticks writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportCountQuery {
    pub list: ListView,
    pub ticked: Vec<String>,
}

impl Query for ExportCountQuery {
    type Reply = ExportCount;

    fn answer(self, state: &mut State) -> Answer<ExportCount> {
        let (jobs, list) = state.list();
        let listed = list.order(jobs, &self.list)?.len() as u32;
        let chosen = list.chosen(jobs, &self.list, &self.ticked)?;
        let is_untimed = |job: &&Summary| job.time(Measure::Submit).is_none() && job.time(Measure::Start).is_none();
        let untimed = chosen.iter().map(|index| jobs.get(*index)).filter(is_untimed).count() as u32;
        Ok(ExportCount { jobs: chosen.len() as u32, listed, untimed })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvgQuery {
    pub job: String,
    pub view: Option<Span>,
}

impl Query for SvgQuery {
    type Reply = String;

    fn answer(self, state: &mut State) -> Answer<String> {
        let (job, open) = state.open_job(&self.job)?;
        markup::timeline_file(&job, &open.timeline, self.view)
            .ok_or_else(|| "These files give no times to draw.".into())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportQuery {
    pub subject: Subject,
    pub format: ReportFormat,
    pub hides_identities: bool,
}

impl Query for ReportQuery {
    type Reply = WrittenReport;

    fn answer(self, state: &mut State) -> Answer<WrittenReport> {
        let masker = self.hides_identities.then(|| state.hiding.new_masker(&state.store));
        let redactor = Redactor::new(state.store.pool(), masker.as_ref());
        let mut report = match &self.subject {
            Subject::Job(address) => {
                let index = job::find(&state.store, address)?;
                Report::of_job(&JobView::replay(&state.store, index, &mut History::default(), redactor))
            }
            Subject::Filter(filter) => {
                // The jobs are found as the page shows them, and written as the report is to show them.
                let selection = Selection::new(state.jobs(), filter).map_err(explain)?;
                Report::of_group(Jobs { redactor, ..state.jobs() }, &selection)
            }
        };
        if self.hides_identities {
            report.note_stand_ins();
        }
        Ok(WrittenReport { text: report.write(self.format), report })
    }
}

/// A reply to the job's owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyQuery {
    pub job: String,
}

impl Query for ReplyQuery {
    type Reply = String;

    fn answer(self, state: &mut State) -> Answer<String> {
        let index = job::find(&state.store, &self.job)?;
        let masker = state.hiding.masker_sparing(&state.store, index);
        let redactor = Redactor::new(state.store.pool(), Some(&masker));
        Ok(reply::write(&JobView::replay(&state.store, index, &mut History::default(), redactor)))
    }
}
