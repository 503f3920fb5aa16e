//! How much of the capacity the jobs were allocated, in words.

use super::{Usage, noun};
use crate::query::load::LoadUnit;
use crate::query::usage::capacity::Supply;
use crate::view::format::{counted, percent, with_commas};
use serde::{Deserialize, Serialize};

/// Its output gives each node's cores, GPUs and partitions.
pub const SINFO_COMMAND: &str = "sinfo -N -o '%N|%c|%m|%G|%P' > nodes.txt";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SupplyCell {
    pub unit: LoadUnit,
    /// `2,560`. Empty if it is not known.
    pub count: String,
    /// `45%`. Empty if it is not known.
    pub share: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartitionLine {
    /// As `Typed::partition` takes it.
    pub name: String,
    pub title: String,
    pub cells: Vec<SupplyCell>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CapacityView {
    /// `40% of core capacity (3,072 cores)`, and the same for GPUs, where they are known.
    pub shares: Vec<String>,
    /// The period that the shares are for.
    pub period: String,
    /// What each line has a cell for.
    pub units: Vec<LoadUnit>,
    pub partitions: Vec<PartitionLine>,
}

impl CapacityView {
    pub fn new(usage: Usage) -> Self {
        let Some(period) = usage.covered else { return Self::default() };
        let mut units = usage.units();
        units.retain(|unit| *unit != LoadUnit::Jobs);
        let in_all = |unit: &LoadUnit| {
            let (total, noun) = (usage.capacity.total(usage.jobs, *unit), noun(*unit));
            let share = percent(total.share_allocated(period)?);
            Some(format!("{share} of {noun} capacity ({})", counted(total.count?, noun)))
        };
        let cell = |unit: LoadUnit, supply: Supply| SupplyCell {
            unit,
            count: supply.count.map(with_commas).unwrap_or_default(),
            share: supply.share_allocated(period).map(percent).unwrap_or_default(),
        };
        let lines = usage.capacity.partitions.iter().map(|partition| PartitionLine {
            name: partition.name.clone(),
            title: if partition.id.is_some() { partition.name.clone() } else { "Partition not known".into() },
            cells: units.iter().map(|unit| cell(*unit, partition.supply(*unit))).collect(),
        });
        let partitions = lines.collect();
        Self {
            shares: units.iter().filter_map(in_all).collect(),
            period: super::period::name(period),
            partitions,
            units,
        }
    }
}
