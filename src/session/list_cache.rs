//! The list as last filtered, sorted and grouped. Each stage is kept, so that scrolling repeats none of them.

use super::list::ListView;
use super::protocol::Answer;
use crate::query::Jobs;
use crate::query::groups::{self, Group, Grouping, Line};
use crate::query::order::{self, Sort};
use crate::query::selection::Selection;
use crate::view::list::filter::explain;
use crate::view::list::rows::{self, Layout, Listing, Rows, Window};
use rustc_hash::FxHashSet as HashSet;
use std::borrow::Cow;

#[derive(Default)]
pub struct ListCache {
    stages: Option<Stages>,
}

/// Each stage is made from the one before, and goes when that one does.
struct Stages {
    selection: Selection,
    layout: Option<Layout>,
    order: Option<(Sort, Vec<u32>)>,
    groups: Option<(Grouping, Vec<Group>)>,
    /// With the terms of the groups that are open.
    lines: Option<(Vec<String>, Vec<Line>)>,
}

impl Stages {
    fn forget_what_differs(&mut self, view: &ListView) {
        self.order.take_if(|(sort, _)| *sort != view.sort);
        self.groups.take_if(|(grouping, _)| self.order.is_none() || *grouping != view.grouping);
        self.lines.take_if(|(opened, _)| self.groups.is_none() || *opened != view.opened);
    }

    fn order(&mut self, jobs: Jobs, view: &ListView) -> &[u32] {
        self.forget_what_differs(view);
        let sort = || (view.sort.clone(), order::sorted(jobs, &self.selection.jobs, &view.sort));
        &self.order.get_or_insert_with(sort).1
    }

    fn listing<'a>(&'a mut self, jobs: Jobs, view: &'a ListView) -> Listing<'a> {
        self.order(jobs, view);
        let order = self.order.as_ref().map_or(&[][..], |(_, order)| order);
        let (selection, period) = (&self.selection, self.selection.period);
        let (_, groups) = self.groups.get_or_insert_with(|| {
            let mut groups = groups::gather(jobs, order, view.grouping, period);
            if view.sort == Sort::default() && view.grouping != Grouping::Array {
                groups::sort_largest_first(&mut groups);
            }
            (view.grouping, groups)
        });
        let (_, lines) = self.lines.get_or_insert_with(|| {
            (view.opened.clone(), groups::lines(jobs, order, groups, view.grouping, &view.opened, period))
        });
        let layout = self.layout.get_or_insert_with(|| Layout::new(jobs, &selection.jobs));
        Listing { selection, layout, lines, groups, opened: &view.opened }
    }
}

impl ListCache {
    fn stages(&mut self, jobs: Jobs, filter: &str) -> Answer<&mut Stages> {
        let stages = match self.stages.take_if(|stages| stages.selection.filter == filter) {
            Some(stages) => stages,
            None => {
                let selection = Selection::new(jobs, filter).map_err(explain)?;
                Stages { selection, layout: None, order: None, groups: None, lines: None }
            }
        };
        Ok(self.stages.insert(stages))
    }

    pub fn select(&mut self, jobs: Jobs, filter: &str) -> Answer<&Selection> {
        Ok(&self.stages(jobs, filter)?.selection)
    }

    /// The jobs that pass the filter, in the list's order.
    pub fn order(&mut self, jobs: Jobs, view: &ListView) -> Answer<&[u32]> {
        Ok(self.stages(jobs, &view.filter)?.order(jobs, view))
    }

    /// What a copy or an export acts on: the ticked jobs that pass the filter or, if none do, all that pass it.
    pub fn chosen(&mut self, jobs: Jobs, view: &ListView, ticked: &[String]) -> Answer<Cow<'_, [u32]>> {
        let order = self.order(jobs, view)?;
        if ticked.is_empty() {
            return Ok(order.into());
        }
        let ticked: HashSet<_> = ticked.iter().filter_map(|address| jobs.store.find(address)).collect();
        let seen: Vec<_> = order.iter().copied().filter(|index| ticked.contains(&(*index as usize))).collect();
        Ok(if seen.is_empty() { order.into() } else { seen.into() })
    }

    pub fn rows(&mut self, jobs: Jobs, view: &ListView, window: &Window) -> Answer<Rows> {
        Ok(rows::window(jobs, &self.stages(jobs, &view.filter)?.listing(jobs, view), window))
    }

    /// Goes round to the top after the last.
    pub fn next_failure(&mut self, jobs: Jobs, view: &ListView, after: Option<u32>) -> Answer<u32> {
        let listing = self.stages(jobs, &view.filter)?.listing(jobs, view);
        let has_failed = |row: &usize| match listing.lines[*row] {
            Line::Job(index) => jobs.get(index).has_failed(),
            Line::Group(place) => listing.groups[place as usize].totals.failed > 0,
        };
        let start = after.map_or(0, |row| row as usize + 1).min(listing.lines.len());
        match (start..listing.lines.len()).chain(0..start).find(has_failed) {
            Some(row) => Ok(row as u32),
            None => Err("No job in this list failed.".into()),
        }
    }
}
