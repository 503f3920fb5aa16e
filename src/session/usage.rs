//! Queries about usage.

use super::State;
use super::nodes::NodeReportQuery;
use super::protocol::{Answer, Query, requests};
use crate::export::report::{Report, ReportFormat};
use crate::export::usage::{self as export, UsageFormat};
use crate::query::load::{self, LoadUnit};
use crate::query::usage::capacity::{Capacity, Typed};
use crate::query::usage::table::{Groupings, Table};
use crate::query::{Jobs, usage};
use crate::store::summary::Period;
use crate::view::usage::Usage;
use crate::view::usage::capacity::CapacityView;
use crate::view::usage::chart::Chart;
use crate::view::usage::leads::{self, Lead};
use crate::view::usage::period::Periods;
use crate::view::usage::table::{Options, UsageTable};
use serde::{Deserialize, Serialize};

/// What every part of the tab depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub filter: String,
    pub groupings: Groupings,
    pub typed: Vec<Typed>,
}

/// Kept so that sorting, opening a row and resizing the window add nothing up again.
pub struct UsageCache {
    scope: Scope,
    table: Table,
    capacity: Capacity,
    covered: Option<Period>,
}

impl State {
    fn usage(&mut self, scope: &Scope) -> Answer<Usage<'_>> {
        let jobs = Jobs { store: &self.store, fields: &self.fields, redactor: self.hiding.redactor(&self.store) };
        let selection = self.list.select(jobs, &scope.filter)?;
        self.usage.take_if(|cache| cache.scope != *scope);
        let cache = self.usage.get_or_insert_with(|| UsageCache {
            scope: scope.clone(),
            table: Table::new(jobs, &selection.jobs, scope.groupings, selection.period),
            capacity: Capacity::new(jobs, selection, &scope.typed),
            covered: usage::covered(jobs, selection),
        });
        Ok(Usage { jobs, selection, table: &cache.table, capacity: &cache.capacity, covered: cache.covered })
    }
}

requests!(Usage: PeriodsQuery, UsageTableQuery, UsageChartQuery, CapacityQuery, LeadsQuery, UsageExportQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeriodsQuery;

impl Query for PeriodsQuery {
    /// `None` if no job has a time.
    type Reply = Option<Periods>;

    fn answer(self, state: &mut State) -> Answer<Option<Periods>> {
        Ok(load::span(state.store.jobs.iter()).map(Periods::new))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsageTableQuery {
    pub scope: Scope,
    pub options: Options,
}

impl Query for UsageTableQuery {
    type Reply = UsageTable;

    fn answer(self, state: &mut State) -> Answer<UsageTable> {
        Ok(UsageTable::new(state.usage(&self.scope)?, &self.options))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsageChartQuery {
    pub scope: Scope,
    pub unit: Option<LoadUnit>,
    pub width: u32,
}

impl Query for UsageChartQuery {
    type Reply = Option<Chart>;

    fn answer(self, state: &mut State) -> Answer<Option<Chart>> {
        let usage = state.usage(&self.scope)?;
        Ok(Chart::new(usage, usage.unit(self.unit), self.width))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapacityQuery {
    pub scope: Scope,
}

impl Query for CapacityQuery {
    type Reply = CapacityView;

    fn answer(self, state: &mut State) -> Answer<CapacityView> {
        Ok(CapacityView::new(state.usage(&self.scope)?))
    }
}

/// Bad nodes take longer to find, and come from a `NodeReportQuery`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeadsQuery {
    pub scope: Scope,
}

impl Query for LeadsQuery {
    type Reply = Vec<Lead>;

    fn answer(self, state: &mut State) -> Answer<Vec<Lead>> {
        Ok(leads::about_jobs(state.usage(&self.scope)?))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsageExportQuery {
    pub scope: Scope,
    pub format: UsageFormat,
}

impl Query for UsageExportQuery {
    type Reply = String;

    fn answer(self, state: &mut State) -> Answer<String> {
        match self.format {
            UsageFormat::Csv => state.usage(&self.scope).map(|usage| export::csv(usage.jobs, usage.table)),
            UsageFormat::Json => state.usage(&self.scope).map(export::json),
            UsageFormat::Report => {
                let nodes = NodeReportQuery { filter: self.scope.filter.clone() }.answer(state)?;
                Ok(Report::on_usage(state.usage(&self.scope)?, &nodes.bad_nodes).write(ReportFormat::Html))
            }
        }
    }
}
