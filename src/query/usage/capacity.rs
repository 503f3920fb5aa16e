//! What the partitions can hold, from the loaded files or as typed in, and how much of that the jobs were allocated.

use crate::query::Jobs;
use crate::query::load::LoadUnit;
use crate::query::selection::Selection;
use crate::slurm::time::HOUR;
use crate::slurm::tres::Resources;
use crate::store::summary::{Period, Summary};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

/// A figure that the user gave. It takes the place of the files' own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typed {
    /// As it is shown. Empty for the jobs whose partition is not known.
    pub partition: String,
    pub unit: LoadUnit,
    pub count: u64,
}

/// The cores or the GPUs of one partition, or of several.
#[derive(Clone, Copy, Debug, Default)]
pub struct Supply {
    pub count: Option<u64>,
    pub is_typed: bool,
    /// How many hours of them the jobs had.
    pub hours: f64,
}

impl Supply {
    pub fn share_allocated(self, period: Period) -> Option<f64> {
        let count = self.count.filter(|count| *count > 0)?;
        Some(self.hours / (count as f64 * period.seconds() as f64 / HOUR as f64))
    }
}

pub struct Partition {
    pub id: Option<TextId>,
    /// As it is shown.
    pub name: String,
    cores: Supply,
    gpus: Supply,
}

impl Partition {
    pub fn supply(&self, unit: LoadUnit) -> Supply {
        match unit {
            LoadUnit::Jobs => Supply::default(),
            LoadUnit::Cores => self.cores,
            LoadUnit::Gpus => self.gpus,
        }
    }
}

fn count(resources: Resources, unit: LoadUnit) -> Option<u64> {
    match unit {
        LoadUnit::Jobs => None,
        LoadUnit::Cores => resources.cpus,
        LoadUnit::Gpus => resources.gpus,
    }
}

pub struct Capacity {
    /// In order of name.
    pub partitions: Vec<Partition>,
}

impl Capacity {
    /// Of the partitions that the jobs ran in and, unless the filter picks partitions, the cluster's others too.
    pub fn new(jobs: Jobs, selection: &Selection, typed: &[Typed]) -> Self {
        let cluster = jobs.store.cluster();
        // A requeued job passes `partition:cpu` even if it first ran in another.
        let is_picked = selection.partition_test(jobs);
        let mut used: HashMap<Option<TextId>, (Supply, Supply)> = HashMap::default();
        for row in jobs.each(&selection.jobs).flat_map(Summary::rows) {
            let hours = row.hours(selection.period);
            if hours.core > Some(0.0) && is_picked.as_ref().is_none_or(|is_picked| is_picked(row)) {
                let (cores, gpus) = used.entry(row.partition).or_default();
                cores.hours += hours.core.unwrap_or(0.0);
                gpus.hours += hours.gpu.unwrap_or(0.0);
            }
        }
        if is_picked.is_none() {
            for (id, _) in cluster.partitions() {
                used.entry(Some(id)).or_default();
            }
        }
        let describe = |(id, (cores, gpus)): (Option<TextId>, (Supply, Supply))| {
            let name: String = id.map(|id| jobs.redactor.text(id).into()).unwrap_or_default();
            let supply = |Supply { hours, .. }, unit| {
                let typed = typed.iter().find(|typed| typed.partition == name && typed.unit == unit);
                let in_files = id.and_then(|id| count(cluster.partition_capacity(id), unit));
                Supply { count: typed.map(|typed| typed.count).or(in_files), is_typed: typed.is_some(), hours }
            };
            Partition { id, cores: supply(cores, LoadUnit::Cores), gpus: supply(gpus, LoadUnit::Gpus), name }
        };
        let mut partitions: Vec<_> = used.into_iter().map(describe).collect();
        partitions.sort_by(|a, b| a.name.cmp(&b.name));
        Self { partitions }
    }

    /// Of all the partitions together. The count is unknown if the jobs used one whose own is unknown.
    pub fn total(&self, jobs: Jobs, unit: LoadUnit) -> Supply {
        let (mut total, mut from_files) = (Supply { count: Some(0), ..Supply::default() }, Vec::new());
        for partition in &self.partitions {
            let supply = partition.supply(unit);
            total.hours += supply.hours;
            match supply.count {
                Some(count) if supply.is_typed => total.count = total.count.map(|sum| sum.saturating_add(count)),
                Some(0) => {}
                Some(_) => from_files.extend(partition.id),
                None if supply.hours > 0.0 => total.count = None,
                None => {}
            }
        }
        if !from_files.is_empty() {
            // Partitions can share nodes, so their figures can't just be added.
            let joint = count(jobs.store.cluster().joint_capacity(&from_files), unit);
            total.count = total.count.zip(joint).map(|(typed, joint)| typed.saturating_add(joint));
        }
        Supply { count: total.count.filter(|count| *count > 0), ..total }
    }

    pub fn in_partition(&self, id: Option<TextId>, unit: LoadUnit) -> Option<u64> {
        self.partitions.iter().find(|partition| partition.id == id)?.supply(unit).count.filter(|count| *count > 0)
    }
}
