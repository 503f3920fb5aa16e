//! Queries about the list of jobs.

use super::State;
use crate::query::selection::Selection;
use crate::query::usage::table::Groupings;

use super::protocol::{Answer, Query, requests};
use crate::export::arguments::{self, Arguments};
use crate::query::groups::Grouping;
use crate::query::order::Sort;
use crate::view::advice::Advice;
use crate::view::list::dashboard::{self, Dashboard, Distributions};
use crate::view::list::failures::{self, Depth, Failures};
use crate::view::list::filter::{self, Suggestion};
use crate::view::list::load::{self, Load, LoadUnit};
use crate::view::list::rows::{Rows, Window};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListView {
    pub filter: String,
    pub sort: Sort,
    pub grouping: Grouping,
    /// The terms of the groups that are open.
    pub opened: Vec<String>,
    pub tab: Tab,
    /// The Usage tab's own, so that its links lead to a plain list of jobs.
    pub usage: Groupings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tab {
    #[default]
    Jobs,
    Usage,
    Nodes,
}

impl ListView {
    /// Those of the tab that is open.
    pub fn groupings(&self) -> Groupings {
        match self.tab {
            Tab::Usage => self.usage,
            _ => Groupings { first: Some(self.grouping), second: Grouping::None },
        }
    }
}

requests!(List: RowsQuery, NextFailureQuery, DashboardQuery, FailuresQuery, DistributionsQuery, LoadQuery, SuggestQuery, AdviceQuery, IdsQuery, LogPathsQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowsQuery {
    pub list: ListView,
    pub window: Window,
}

impl Query for RowsQuery {
    type Reply = Rows;

    fn answer(self, state: &mut State) -> Answer<Rows> {
        let (jobs, list) = state.list();
        list.rows(jobs, &self.list, &self.window)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NextFailureQuery {
    pub list: ListView,
    pub after: Option<u32>,
}

impl Query for NextFailureQuery {
    type Reply = u32;

    fn answer(self, state: &mut State) -> Answer<u32> {
        let (jobs, list) = state.list();
        list.next_failure(jobs, &self.list, self.after)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DashboardQuery {
    pub filter: String,
}

impl Query for DashboardQuery {
    type Reply = Dashboard;

    fn answer(self, state: &mut State) -> Answer<Dashboard> {
        let (jobs, list) = state.list();
        Ok(Dashboard::new(jobs, list.select(jobs, &self.filter)?))
    }
}

/// The failures in full, where the dashboard has only their counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailuresQuery {
    pub filter: String,
}

impl Query for FailuresQuery {
    type Reply = Option<Failures>;

    fn answer(self, state: &mut State) -> Answer<Option<Failures>> {
        let (jobs, list) = state.list();
        Ok(failures::describe(jobs, list.select(jobs, &self.filter)?, Depth::Full))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DistributionsQuery {
    pub filter: String,
    pub chart_width: u32,
}

impl Query for DistributionsQuery {
    type Reply = Distributions;

    fn answer(self, state: &mut State) -> Answer<Distributions> {
        let (jobs, list) = state.list();
        Ok(Distributions::new(jobs, list.select(jobs, &self.filter)?, self.chart_width))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadQuery {
    pub filter: String,
    pub unit: LoadUnit,
    pub width: u32,
}

impl Query for LoadQuery {
    type Reply = Load;

    fn answer(self, state: &mut State) -> Answer<Load> {
        let (jobs, list) = state.list();
        let selection = list.select(jobs, &self.filter)?;
        // The chart on which a period is chosen is not itself narrowed by that period.
        let shown = selection.without_period(jobs);
        Ok(load::chart(jobs.each(&shown), self.unit, selection.period, self.width).unwrap_or_default())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestQuery {
    pub filter: String,
}

impl Query for SuggestQuery {
    type Reply = Vec<Suggestion>;

    fn answer(self, state: &mut State) -> Answer<Vec<Suggestion>> {
        Ok(filter::suggestions(state.jobs(), &self.filter))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdviceQuery {
    pub filter: String,
}

impl Query for AdviceQuery {
    type Reply = Advice;

    fn answer(self, state: &mut State) -> Answer<Advice> {
        let jobs = state.jobs();
        Ok(dashboard::advice(jobs, &Selection::new(jobs, &self.filter).map_err(filter::explain)?.jobs))
    }
}

/// Of the ticked jobs that pass the filter or, if none do, of all that pass it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdsQuery {
    pub list: ListView,
    pub chosen: Vec<String>,
}

impl Query for IdsQuery {
    type Reply = Arguments;

    fn answer(self, state: &mut State) -> Answer<Arguments> {
        let (jobs, list) = state.list();
        arguments::ids(jobs, &list.chosen(jobs, &self.list, &self.chosen)?)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogPathsQuery {
    pub list: ListView,
    pub chosen: Vec<String>,
}

impl Query for LogPathsQuery {
    type Reply = Arguments;

    fn answer(self, state: &mut State) -> Answer<Arguments> {
        let (jobs, list) = state.list();
        arguments::log_paths(jobs, &list.chosen(jobs, &self.list, &self.chosen)?)
    }
}
