//! The list as last filtered, sorted and grouped. Each stage is kept, so that scrolling repeats none of them.

use super::job;
use super::list::ListView;
use crate::query::groups::{self, Group, Grouping, Line};
use crate::query::order::{self, Sort};
use crate::query::terms::{self, Term, Test};
use crate::query::totals::Totals;
use crate::query::{Jobs, filter};
use crate::slurm::state::State;
use crate::view::list::dashboard::{self, Dashboard};
use crate::view::list::load::{self, Load, LoadUnit};
use crate::view::list::rows::{self, Listing, Rows, Window};
use std::borrow::Cow;

pub struct Selected {
    filter: String,
    terms: Vec<Term>,
    /// In order of id.
    pub jobs: Vec<u32>,
    pub totals: Totals,
}

impl Selected {
    pub fn new(jobs: Jobs, filter: &str) -> Result<Self, String> {
        let terms = terms::parse(filter)?;
        let selection = filter::select(jobs, terms.iter());
        Ok(Self { filter: filter.into(), terms, totals: Totals::of(jobs.each(&selection)), jobs: selection })
    }

    /// A filter that picks out failures still leaves them the completed jobs to be compared with.
    pub fn dashboard(&self, jobs: Jobs, width: u32) -> Dashboard {
        let is_on_outcome = |term: &Term| matches!(term.test, Test::States(_) | Test::Exits(_));
        let is_completed = |index: &u32| jobs.get(*index).state == Some(State::Completed);
        let mut compared = Cow::from(&self.jobs);
        if self.terms.iter().any(is_on_outcome) && self.totals.has_failures() && !self.jobs.iter().any(is_completed) {
            let wider = filter::select(jobs, self.terms.iter().filter(|term| !is_on_outcome(term)));
            compared.to_mut().extend(wider.into_iter().filter(is_completed));
        }
        dashboard::of(jobs, &self.jobs, &compared, &self.totals, width)
    }

    pub fn own_load(&self, jobs: Jobs, unit: LoadUnit, width: u32) -> Option<Load> {
        Some(load::chart(jobs.each(&self.jobs), unit, self.totals.span?, None, width))
    }

    /// The chart on which a period is chosen is not itself narrowed by that period.
    pub fn load(&self, jobs: Jobs, unit: LoadUnit, width: u32) -> Option<Load> {
        let period_of = |term: &Term| {
            if let (Test::During(period), false) = (&term.test, term.is_negated) { Some(period.clone()) } else { None }
        };
        let Some(period) = self.terms.iter().find_map(period_of) else { return self.own_load(jobs, unit, width) };
        let wider = filter::select(jobs, self.terms.iter().filter(|term| period_of(term).is_none()));
        Some(load::chart(jobs.each(&wider), unit, Totals::of(jobs.each(&wider)).span?, Some(&period), width))
    }
}

#[derive(Default)]
pub struct ListCache {
    selected: Option<Selected>,
    order: Option<(Sort, Vec<u32>)>,
    groups: Option<(Grouping, Vec<Group>)>,
    lines: Option<(Vec<String>, Vec<Line>)>,
    dashboard: Option<(u32, Dashboard)>,
}

impl ListCache {
    pub fn select(&mut self, jobs: Jobs, filter: &str) -> Result<&Selected, String> {
        let selected = match self.selected.take_if(|selected| selected.filter == filter) {
            Some(selected) => selected,
            None => {
                let selected = Selected::new(jobs, filter)?;
                *self = Self::default();
                selected
            }
        };
        Ok(self.selected.insert(selected))
    }

    pub fn dashboard(&mut self, jobs: Jobs, filter: &str, width: u32) -> Result<Dashboard, String> {
        self.select(jobs, filter)?;
        let made = match self.dashboard.take().filter(|(known, _)| *known == width) {
            Some((_, made)) => made,
            None => self.select(jobs, filter)?.dashboard(jobs, width),
        };
        Ok(self.dashboard.insert((width, made)).1.clone())
    }

    pub fn order(&mut self, jobs: Jobs, view: &ListView) -> Result<&[u32], String> {
        self.select(jobs, &view.filter)?;
        if self.order.take_if(|(sort, _)| *sort != view.sort).is_some() {
            (self.groups, self.lines) = (None, None);
        }
        let selection = self.selected.as_ref().map_or(&[][..], |selected| &selected.jobs);
        Ok(&self.order.get_or_insert_with(|| (view.sort.clone(), order::sorted(jobs, selection, &view.sort))).1)
    }

    fn listing<'a>(&'a mut self, jobs: Jobs, view: &'a ListView) -> Result<Listing<'a>, String> {
        self.order(jobs, view)?;
        let (Some(selected), Some((_, order))) = (&self.selected, &self.order) else {
            return Err("The list is not ready.".into());
        };
        let is_regrouped = self.groups.take_if(|(grouping, _)| *grouping != view.grouping).is_some();
        self.lines.take_if(|(opened, _)| is_regrouped || *opened != view.opened);
        let (_, groups) =
            self.groups.get_or_insert_with(|| (view.grouping, groups::gather(jobs, order, view.grouping)));
        let lay_out = || groups::lines(jobs, order, groups, view.grouping, &view.opened, view.sort == Sort::default());
        let (_, lines) = self.lines.get_or_insert_with(|| (view.opened.clone(), lay_out()));
        Ok(Listing {
            filter: &view.filter,
            selection: &selected.jobs,
            lines,
            groups,
            grouping: view.grouping,
            opened: &view.opened,
            span: selected.totals.span,
        })
    }

    pub fn rows(&mut self, jobs: Jobs, view: &ListView, window: &Window) -> Result<Rows, String> {
        Ok(rows::window(jobs, &self.listing(jobs, view)?, window))
    }

    /// Goes round to the top after the last.
    pub fn next_failure(&mut self, jobs: Jobs, view: &ListView, after: Option<u32>) -> Result<u32, String> {
        let listing = self.listing(jobs, view)?;
        let has_failed = |row: &usize| match listing.lines[*row] {
            Line::Job(index) => jobs.get(index).state.is_some_and(|state| state.is_failure()),
            Line::Group(index) => listing.groups[index as usize].totals.has_failures(),
        };
        let start = after.map_or(0, |row| row as usize + 1).min(listing.lines.len());
        (start..listing.lines.len())
            .chain(0..start)
            .find(has_failed)
            .map(|row| row as u32)
            .ok_or_else(|| "No job in this list has failed.".into())
    }

    pub fn chosen(&mut self, jobs: Jobs, view: &ListView, addresses: &[String]) -> Result<Vec<u32>, String> {
        if addresses.is_empty() {
            return Ok(self.order(jobs, view)?.to_vec());
        }
        addresses.iter().map(|address| job::find(jobs.store, address).map(|index| index as u32)).collect()
    }
}
