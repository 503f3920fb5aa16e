//! What one row of the usage table adds up to, and the columns that are read from it.

use crate::query::load::LoadUnit;
use crate::query::totals::{Sum, Totals};
use crate::slurm::time::HOUR;
use crate::store::summary::{Hours, Period, SegmentRow, Summary};
use crate::store::usage::Basis;
use serde::{Deserialize, Serialize};

const GIB: f64 = (1_u64 << 30) as f64;

/// How much of a resource was used, where its use was measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    /// Both are core-, GPU- or GiB-hours.
    pub allocated: f64,
    pub used: f64,
    /// The jobs that had some of the resource, and those of them whose use is known.
    jobs: u32,
    measured_jobs: u32,
}

impl Use {
    /// Adds a row of the one job that this is for so far. `merge` adds jobs together.
    pub fn add_row(&mut self, hours: Option<f64>, share: Option<f64>) {
        let Some(hours) = hours.filter(|hours| *hours > 0.0) else { return };
        self.jobs = 1;
        if let Some(share) = share {
            self.measured_jobs = 1;
            self.allocated += hours;
            // One job that ran over its allocation does not make up for another that left it idle.
            self.used += hours * share.min(1.0);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.allocated += other.allocated;
        self.used += other.used;
        self.jobs += other.jobs;
        self.measured_jobs += other.measured_jobs;
    }

    fn figure(self, value: f64) -> Option<Figure> {
        Figure::new(value, self.measured_jobs.into(), self.jobs.into())
    }
}

pub fn gib_hours(row: &SegmentRow, period: Option<Period>) -> Option<f64> {
    Some(row.memory_bytes.get()? as f64 / GIB * row.seconds_run(period)? / HOUR as f64)
}

/// `None` where the peak covers only part of the job, and so would make the rest look unused.
pub fn memory_share(row: &SegmentRow) -> Option<f64> {
    if !matches!(row.peak_basis?, Basis::Total | Basis::UpperEstimate) {
        return None;
    }
    Some(row.peak_bytes.get()? as f64 / row.memory_bytes.get().filter(|bytes| *bytes > 0)? as f64)
}

/// In seconds, of the jobs that have started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waits {
    median: u32,
    ninetieth: u32,
    jobs: u32,
}

impl Waits {
    /// By nearest rank, so that each figure is some job's own wait. It reorders `waits`.
    pub fn new(waits: &mut [u32]) -> Self {
        let count = waits.len();
        if count == 0 {
            return Self::default();
        }
        let mut percentile = |tenths: usize| *waits.select_nth_unstable((count * tenths).div_ceil(10) - 1).1;
        Self { median: percentile(5), ninetieth: percentile(9), jobs: count as u32 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub totals: Totals,
    cpu: Use,
    memory: Use,
    gpu: Use,
    pub waits: Waits,
}

impl Figures {
    pub fn from_totals(totals: Totals) -> Self {
        Self { totals, ..Self::default() }
    }

    /// Of one job, without its wait. `share` gives the part of each row that counts.
    pub fn for_job(job: &Summary, period: Option<Period>, share: impl Fn(&SegmentRow) -> f64) -> Self {
        let mut figures = Self::default();
        let known = Hours::sum(job.rows().filter(|row| share(row) > 0.0), period);
        figures.totals.count(job, known);
        for row in job.rows() {
            let share = share(row);
            let Hours { core, gpu, billing } = row.hours(period).times(share);
            let hours =
                Hours { core: known.core.and(core), gpu: known.gpu.and(gpu), billing: known.billing.and(billing) };
            figures.totals.add_hours(hours);
            figures.cpu.add_row(hours.core, row.cpu_share.get());
            figures.gpu.add_row(hours.gpu, row.gpu_share.get());
            figures.memory.add_row(gib_hours(row, period).map(|hours| hours * share), memory_share(row));
        }
        figures
    }

    /// Waits can't be added up, and are left as they are.
    pub fn merge(&mut self, other: &Self) {
        self.totals.merge(&other.totals, 1);
        self.cpu.merge(other.cpu);
        self.memory.merge(other.memory);
        self.gpu.merge(other.gpu);
    }

    /// `whole` is what shares are shares of.
    pub fn read(&self, column: Column, whole: &Self) -> Option<Figure> {
        let totals = &self.totals;
        let hours = |sum: Sum| Figure::new(sum.hours()?, sum.jobs, totals.started);
        let wait = |seconds: u32| Figure::new(seconds.into(), self.waits.jobs.into(), totals.jobs);
        match column {
            Column::Jobs => Some(Figure { value: totals.jobs as f64, rests_on: None }),
            Column::CoreHours => hours(totals.core),
            Column::GpuHours => hours(totals.gpu),
            Column::BillingHours => hours(totals.billing),
            Column::Share(unit) => {
                let amount = Column::amount(unit);
                let all = whole.read(amount, whole).filter(|all| all.value > 0.0)?;
                self.read(amount, whole).map(|own| Figure { value: own.value / all.value, rests_on: None })
            }
            Column::CpuUse => self.cpu.figure(self.cpu.used / self.cpu.allocated),
            Column::MemoryUse => self.memory.figure(self.memory.used / self.memory.allocated),
            Column::GpuUse => self.gpu.figure(self.gpu.used / self.gpu.allocated),
            Column::UnusedCoreHours => self.cpu.figure(self.cpu.allocated - self.cpu.used),
            Column::UnusedGpuHours => self.gpu.figure(self.gpu.allocated - self.gpu.used),
            Column::FailureRate => {
                let ended = totals.completed + totals.failed + totals.cancelled;
                Figure::new(totals.failed as f64 / ended as f64, ended, totals.jobs)
            }
            Column::MedianWait => wait(self.waits.median),
            Column::NinetiethWait => wait(self.waits.ninetieth),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    /// How many jobs it is known for, if that is not all that it is about.
    pub rests_on: Option<u64>,
}

impl Figure {
    fn new(value: f64, known_for: i64, out_of: i64) -> Option<Self> {
        if known_for <= 0 {
            return None;
        }
        Some(Self { value, rests_on: if known_for < out_of { Some(known_for as u64) } else { None } })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Column {
    Jobs,
    CoreHours,
    GpuHours,
    BillingHours,
    Share(LoadUnit),
    CpuUse,
    MemoryUse,
    GpuUse,
    UnusedCoreHours,
    UnusedGpuHours,
    FailureRate,
    MedianWait,
    NinetiethWait,
}

impl Column {
    pub const ALL: [Self; 15] = [
        Self::Jobs,
        Self::Share(LoadUnit::Jobs),
        Self::CoreHours,
        Self::Share(LoadUnit::Cores),
        Self::GpuHours,
        Self::Share(LoadUnit::Gpus),
        Self::BillingHours,
        Self::CpuUse,
        Self::MemoryUse,
        Self::GpuUse,
        Self::UnusedCoreHours,
        Self::UnusedGpuHours,
        Self::FailureRate,
        Self::MedianWait,
        Self::NinetiethWait,
    ];

    /// The column that says how much of `unit` a group had.
    pub fn amount(unit: LoadUnit) -> Self {
        match unit {
            LoadUnit::Jobs => Self::Jobs,
            LoadUnit::Cores => Self::CoreHours,
            LoadUnit::Gpus => Self::GpuHours,
        }
    }
}
