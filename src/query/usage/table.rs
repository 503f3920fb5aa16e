//! The usage table: the figures of each group, on one or two levels.

use super::figures::{Column, Figures, Waits};
use crate::query::keys::{Grouper, Grouping, Key};
use crate::query::load::LoadUnit;
use crate::query::{Jobs, groups};
use crate::store::summary::{Label, Measure, Period, Summary};
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Use and waits by node take a step for each node of each job. More steps than this would take several seconds.
const MAX_NODE_STEPS: u64 = 20_000_000;
const BY_NODE: Grouping = Grouping::By(Label::NodeList);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Groupings {
    /// `None` until the user chooses one.
    pub first: Option<Grouping>,
    pub second: Grouping,
}

pub struct Row {
    pub key: Key,
    pub figures: Figures,
    /// The places of its second-level rows in `Table::rows`.
    pub children: Vec<u32>,
}

pub struct Table {
    pub first: Grouping,
    pub second: Grouping,
    pub whole: Figures,
    /// Of both levels.
    pub rows: Vec<Row>,
    /// The places of the first level's rows, with the most core-hours first.
    pub top: Vec<u32>,
    /// Whether the jobs have too many nodes to follow, so that the rows have only counts and hours, on one level.
    pub is_brief: bool,
}

/// The wait of one job of one row.
struct Wait {
    row: u32,
    seconds: u32,
}

impl Table {
    /// Hours are those inside `period`.
    pub fn new(jobs: Jobs, selection: &[u32], groupings: Groupings, period: Option<Period>) -> Self {
        let first = groupings.first.unwrap_or_else(|| usual_grouping(jobs));
        let second = if groupings.second == first { Grouping::None } else { groupings.second };
        let is_brief = (first == BY_NODE || second == BY_NODE) && node_steps(jobs, selection) > MAX_NODE_STEPS;
        let mut table = Self { first, second, whole: Figures::default(), rows: Vec::new(), top: Vec::new(), is_brief };
        if is_brief {
            table.second = Grouping::None;
            table.add_jobs(jobs, selection, Grouping::None, period);
            for group in groups::gather(jobs, selection, first, period) {
                let place = table.add_row(None, group.key);
                table.rows[place as usize].figures = Figures::from_totals(group.totals);
            }
        } else {
            table.add_jobs(jobs, selection, first, period);
        }
        table.top = table.largest_first(&table.top, LoadUnit::Cores);
        table
    }

    fn add_row(&mut self, parent: Option<u32>, key: Key) -> u32 {
        let place = self.rows.len() as u32;
        self.rows.push(Row { key, figures: Figures::default(), children: Vec::new() });
        match parent {
            Some(parent) => self.rows[parent as usize].children.push(place),
            None => self.top.push(place),
        }
        place
    }

    fn add_jobs(&mut self, jobs: Jobs, selection: &[u32], first: Grouping, period: Option<Period>) {
        let (mut outer, mut inner) = (Grouper::new(jobs, first, period), Grouper::new(jobs, self.second, period));
        let mut places: HashMap<(Option<u32>, Key), u32> = HashMap::default();
        let (mut waits, mut all_waits) = (Vec::new(), Vec::new());
        for index in selection {
            let job = jobs.get(*index);
            let whole_job = Figures::for_job(job, period, |_| 1.0);
            let wait = job.get(Measure::WaitSeconds).map(|seconds| seconds as u32);
            self.whole.merge(&whole_job);
            all_waits.extend(wait);
            let mut add = |parent: Option<u32>, keys: &[Key]| {
                let share = |row: &_| keys.iter().map(|key| key.share(jobs, row)).product::<f64>();
                if job.rows().all(|row| share(row) == 0.0) {
                    return None;
                }
                let key = *keys.last()?;
                let place = *places.entry((parent, key)).or_insert_with(|| self.add_row(parent, key));
                let figures = &mut self.rows[place as usize].figures;
                if job.rows().all(|row| share(row) == 1.0) {
                    figures.merge(&whole_job);
                } else {
                    figures.merge(&Figures::for_job(job, period, share));
                }
                waits.extend(wait.filter(|_| share(&job.latest) > 0.0).map(|seconds| Wait { row: place, seconds }));
                Some(place)
            };
            let inner_keys = inner.keys(*index);
            for key in outer.keys(*index) {
                let Some(parent) = add(None, &[*key]) else { continue };
                for inner_key in inner_keys {
                    add(Some(parent), &[*key, *inner_key]);
                }
            }
        }
        self.whole.waits = Waits::new(&mut all_waits);
        self.set_waits(&waits);
    }

    /// A counting sort puts each row's waits side by side.
    fn set_waits(&mut self, waits: &[Wait]) {
        let mut next = vec![0; self.rows.len() + 1];
        for wait in waits {
            next[wait.row as usize + 1] += 1;
        }
        for row in 0..self.rows.len() {
            next[row + 1] += next[row];
        }
        let mut sorted = vec![0; waits.len()];
        for wait in waits {
            sorted[next[wait.row as usize]] = wait.seconds;
            next[wait.row as usize] += 1;
        }
        let mut start = 0;
        for (row, end) in self.rows.iter_mut().zip(next) {
            row.figures.waits = Waits::new(&mut sorted[start..end]);
            start = end;
        }
    }

    pub fn row(&self, place: u32) -> &Row {
        &self.rows[place as usize]
    }

    /// Rows with no figure come last either way, and ties keep their order.
    pub fn sorted(&self, places: &[u32], column: Column, is_descending: bool) -> Vec<u32> {
        let rank = |place: u32| match self.row(place).figures.read(column, &self.whole) {
            Some(figure) if is_descending => -figure.value,
            Some(figure) => figure.value,
            None => f64::INFINITY,
        };
        let mut ranked: Vec<_> = places.iter().map(|place| (rank(*place), *place)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, place)| place).collect()
    }

    /// Of two with as much, the one with more jobs comes first.
    pub fn largest_first(&self, places: &[u32], unit: LoadUnit) -> Vec<u32> {
        self.sorted(&self.sorted(places, Column::Jobs, true), Column::amount(unit), true)
    }

    /// Whether the jobs had any of `unit`.
    pub fn has(&self, unit: LoadUnit) -> bool {
        self.whole.read(Column::amount(unit), &self.whole).is_some_and(|figure| figure.value > 0.0)
    }
}

/// The widest key that tells the loaded jobs apart.
fn usual_grouping(jobs: Jobs) -> Grouping {
    let varies = |label: &Label| {
        let mut texts = jobs.store.jobs.iter().filter_map(|job| job.label(*label));
        texts.next().is_some_and(|first| texts.any(|text| text != first))
    };
    [Label::Account, Label::User, Label::Title].into_iter().find(varies).map_or(Grouping::State, Grouping::By)
}

fn node_steps(jobs: Jobs, selection: &[u32]) -> u64 {
    let table = jobs.store.nodes();
    let steps = |job: &Summary| {
        let ranges = job.rows().flat_map(|row| table.ranges(row.node_list));
        (ranges.clone().map(Range::len).sum::<usize>() as u64).saturating_mul(ranges.count() as u64)
    };
    jobs.each(selection).map(steps).fold(0, u64::saturating_add)
}
