//! Queries about one job, or a few side by side. A job is named by its address, which stays good as files come and go.

use super::State;
use super::list::ListView;
use super::protocol::{Answer, Query, requests};
use crate::analysis::detail::JobDetail;
use crate::slurm::id::JobId;
use crate::store::Store;
use crate::store::history::History;
use crate::view::compare::{self, Comparison, MAX_COMPARED};
use crate::view::draw::axis::Span;
use crate::view::fields::table::Options;
use crate::view::fields::{self, Captures, FieldQuery, FieldView};
use crate::view::job::JobView;
use crate::view::overview::{self, Overview};
use crate::view::timeline::Timeline;
use crate::view::timeline::picture::Picture;
use serde::{Deserialize, Serialize};

/// The job whose page is open, kept replayed so that zooming and stepping don't replay it again.
pub(super) struct OpenJob {
    index: usize,
    history: History,
    pub captures: Captures,
    pub timeline: Timeline,
}

/// The index of the job with this address.
pub(super) fn find(store: &Store, address: &str) -> Answer<usize> {
    store.find(address).ok_or_else(|| match address.split('~').next().and_then(JobId::parse) {
        Some((id, _)) => format!("Job {id} is not in the loaded files."),
        None => "That is not a job id.".into(),
    })
}

impl State {
    pub(super) fn open_job(&mut self, address: &str) -> Answer<(JobView<'_>, &OpenJob)> {
        let (store, redactor) = (&self.store, self.hiding.redactor(&self.store));
        let index = find(store, address)?;
        self.open_job.take_if(|open| open.index != index);
        let open = self.open_job.get_or_insert_with(|| {
            let mut history = History::default();
            let job = JobView::replay(store, index, &mut history, redactor);
            let captures = Captures::of_job(job.job);
            let timeline = Timeline::new(&job, &captures);
            OpenJob { index, history, captures, timeline }
        });
        Ok((JobView { detail: JobDetail::new(store, store.job(&open.history), index), redactor }, open))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimelineView {
    /// `None` if the files give no time that can be placed.
    pub picture: Option<Picture>,
    pub clock: String,
    pub in_words: Vec<String>,
}

requests!(Job: OverviewQuery, NeighboursQuery, JobInDetailQuery, TimelineQuery, FieldsQuery, CompareQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverviewQuery {
    pub job: String,
}

impl Query for OverviewQuery {
    type Reply = Overview;

    fn answer(self, state: &mut State) -> Answer<Overview> {
        let (job, _) = state.open_job(&self.job)?;
        Ok(overview::describe(&job))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimelineQuery {
    pub job: String,
    pub view: Option<Span>,
    pub width: u32,
    pub chosen: Option<u32>,
}

impl Query for TimelineQuery {
    type Reply = TimelineView;

    fn answer(self, state: &mut State) -> Answer<TimelineView> {
        let (_, OpenJob { timeline, captures, .. }) = state.open_job(&self.job)?;
        let picture = timeline.picture(self.view, self.width, captures.chosen(self.chosen));
        Ok(TimelineView { picture, clock: timeline.clock.clone(), in_words: timeline.in_words() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldsQuery {
    pub job: String,
    pub query: FieldQuery,
}

impl Query for FieldsQuery {
    type Reply = FieldView;

    fn answer(self, state: &mut State) -> Answer<FieldView> {
        let (job, open) = state.open_job(&self.job)?;
        let of_step = self.query.step.map(|step| Captures::of_step(job.job, step));
        Ok(fields::view(&job, of_step.as_ref().unwrap_or(&open.captures), &self.query))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareQuery {
    pub jobs: Vec<String>,
    pub options: Options,
    pub is_aligned_at_start: bool,
    pub width: u32,
}

impl Query for CompareQuery {
    type Reply = Comparison;

    fn answer(self, state: &mut State) -> Answer<Comparison> {
        let mut histories: Vec<_> = (0..MAX_COMPARED).map(|_| History::default()).collect();
        let mut jobs = Vec::new();
        for (address, history) in self.jobs.iter().zip(&mut histories) {
            jobs.push(JobView::replay(&state.store, find(&state.store, address)?, history, state.redactor()));
        }
        Ok(compare::compare(&jobs, &self.options, self.is_aligned_at_start, self.width))
    }
}

/// A job's place in the list, as it is filtered and sorted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Neighbours {
    pub previous: Option<String>,
    pub next: Option<String>,
    /// `None` if the filter leaves the job out.
    pub position: Option<u32>,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeighboursQuery {
    pub job: String,
    pub list: ListView,
}

impl Query for NeighboursQuery {
    type Reply = Neighbours;

    fn answer(self, state: &mut State) -> Answer<Neighbours> {
        let index = find(&state.store, &self.job)? as u32;
        let (jobs, list) = state.list();
        let order = list.order(jobs, &self.list)?;
        let count = order.len() as u32;
        let Some(position) = order.iter().position(|listed| *listed == index) else {
            return Ok(Neighbours { count, ..Neighbours::default() });
        };
        let address = |position: usize| Some(jobs.store.jobs[*order.get(position)? as usize].address());
        Ok(Neighbours {
            previous: position.checked_sub(1).and_then(address),
            next: address(position + 1),
            position: Some(position as u32),
            count,
        })
    }
}

/// The address of the one job that the files show in detail, if the others are only a queue around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobInDetailQuery;

impl Query for JobInDetailQuery {
    type Reply = Option<String>;

    fn answer(self, state: &mut State) -> Answer<Option<String>> {
        let jobs = &state.store.jobs;
        Ok(state.store.job_in_detail().filter(|_| jobs.len() > 1).map(|index| jobs[index].address()))
    }
}
