//! The Usage tab: allocation over time, the table of groups, capacity, and what is worth a look.

pub mod capacity;
pub mod chart;
pub mod leads;
pub mod period;
pub mod table;

use crate::query::Jobs;
use crate::query::load::LoadUnit;
use crate::query::selection::Selection;
use crate::query::usage::capacity::Capacity;
use crate::query::usage::table::Table;
use crate::store::summary::Period;

/// What the whole tab is drawn from.
#[derive(Clone, Copy)]
pub struct Usage<'a> {
    pub jobs: Jobs<'a>,
    pub selection: &'a Selection,
    pub table: &'a Table,
    pub capacity: &'a Capacity,
    /// The time that the chart and the shares of capacity are about.
    pub covered: Option<Period>,
}

impl Usage<'_> {
    /// Those that the jobs had any of, with the usual one first.
    pub fn units(self) -> Vec<LoadUnit> {
        let mut units = vec![LoadUnit::Cores, LoadUnit::Gpus];
        units.retain(|unit| self.table.has(*unit));
        units.push(LoadUnit::Jobs);
        units
    }

    /// The user's choice, if these jobs had any of it.
    pub fn unit(self, chosen: Option<LoadUnit>) -> LoadUnit {
        let units = self.units();
        chosen.filter(|unit| units.contains(unit)).unwrap_or(units[0])
    }

    /// The filter, narrowed by `terms`.
    fn narrowed(self, terms: &str) -> String {
        format!("{} {terms}", self.selection.filter.trim()).trim().into()
    }
}

/// One of them, as it is written in a sentence.
fn noun(unit: LoadUnit) -> &'static str {
    match unit {
        LoadUnit::Jobs => "job",
        LoadUnit::Cores => "core",
        LoadUnit::Gpus => "GPU",
    }
}
