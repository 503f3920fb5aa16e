//! What one record, one step or a job's own records show was used.

use super::history::{RecordMeta, Role};
use super::job::Records;
use super::record::Record;
use crate::read::record::Format;
use crate::slurm::amount::MIB;
use crate::slurm::field::Field;
use crate::slurm::tres::Used;

/// The `RecordMeta::step` of the two steps that Slurm makes by itself.
pub(super) const BATCH_STEP: u32 = 0;
pub(super) const EXTERN_STEP: u32 = 1;

/// A batch step below this is only the shell and `srun`, and is not added to the steps beside it.
pub const SHELL_BYTES: u64 = 256 * MIB;

/// What a figure for peak memory covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// All the tasks of its step.
    Total,
    /// The largest task times the number of tasks, or the sum of steps that overlapped.
    UpperEstimate,
    /// The largest task of each step, where there may have been others.
    LargestTask,
    /// The node that ran the script, of several. Slurm measures the others only under `srun`.
    FirstNode,
}

#[derive(Clone, Copy)]
pub struct Peak<'a> {
    pub bytes: u64,
    pub basis: Basis,
    /// How many overlapping steps it is the sum of. It is 1 for a figure that stands in the files.
    pub step_count: u32,
    /// Where it was read or, for a sum, where the largest step's was.
    pub meta: &'a RecordMeta,
    pub field: Field,
}

/// One record's figures, or those of many put together.
#[derive(Clone, Copy, Default)]
pub struct Usage<'a> {
    pub peak: Option<Peak<'a>>,
    pub cpu_millis: Option<i64>,
    pub read_bytes: Option<u64>,
    pub written_bytes: Option<u64>,
    /// Whether the bytes read and written are one task's average, for want of a count of tasks.
    pub is_io_per_task: bool,
    /// The highest seen, summed over GPUs.
    pub gpu_percent: Option<u64>,
    pub gpu_memory_bytes: Option<u64>,
    /// Whether the GPU figures are sums over steps that overlapped, and so upper estimates.
    pub is_gpu_estimate: bool,
    /// Whether `cpu_millis` is accounting's total for a job that has ended.
    pub is_cpu_final: bool,
    /// Whether the job had several nodes and no `srun` step, so that `cpu_millis` covers only the first node.
    pub is_cpu_of_first_node: bool,
}

impl<'a> Usage<'a> {
    pub fn of_record(record: &Record<'a>) -> Self {
        if !record.shape.has_usage {
            return Self::default();
        }
        let total = record.used(Field::UsageInTotal);
        let tasks = measured_tasks(record);
        let by_average = |field| record.bytes(field)?.checked_mul(tasks.unwrap_or(1));
        let read_bytes = total.disk_bytes.or_else(|| by_average(Field::AveDiskRead));
        let cpu_millis = (record.millis(Field::TotalCpu))
            .or_else(|| Some(record.millis(Field::UserCpu)? + record.millis(Field::SystemCpu)?))
            .or(total.cpu_millis)
            .or_else(|| record.millis(Field::AveCpu)?.checked_mul(tasks?.try_into().ok()?));
        Self {
            // Slurm writes 0 for a step that ended before its first sample.
            peak: read_peak(record, &total, tasks).filter(|peak| peak.bytes > 0),
            // Accounting writes 0 where it has measured nothing, as for a step that is still running.
            cpu_millis: cpu_millis.filter(|millis| *millis > 0 || !record.format().is_accounting()),
            read_bytes,
            written_bytes: record.used(Field::UsageOutTotal).disk_bytes.or_else(|| by_average(Field::AveDiskWrite)),
            is_io_per_task: read_bytes.is_some() && total.disk_bytes.is_none() && tasks.is_none(),
            gpu_percent: total.gpu_percent,
            gpu_memory_bytes: total.gpu_memory_bytes,
            ..Self::default()
        }
    }

    /// The records of one step, or the job's own. Usage seen early survives later records that lack it.
    pub fn over_time(records: Records<'a>) -> Self {
        let Some((first, later)) = records.entries.split_first() else { return Self::default() };
        let mut usage = Self::of_record(&records.job.record(first));
        for entry in later {
            usage.take_larger(&Self::of_record(&records.job.record(entry)));
        }
        usage
    }

    /// Takes in another account of the same use.
    pub(super) fn take_larger(&mut self, other: &Self) {
        // Accounting's own total beats an estimate, even a larger one.
        let is_exact = |peak: &Peak| peak.basis == Basis::Total && peak.meta.format.is_accounting();
        self.peak = self.peak.into_iter().chain(other.peak).max_by_key(|peak| (is_exact(peak), peak.bytes));
        if other.read_bytes > self.read_bytes {
            self.read_bytes = other.read_bytes;
            self.is_io_per_task = other.is_io_per_task;
        }
        self.cpu_millis = self.cpu_millis.max(other.cpu_millis);
        self.written_bytes = self.written_bytes.max(other.written_bytes);
        self.gpu_percent = self.gpu_percent.max(other.gpu_percent);
        self.gpu_memory_bytes = self.gpu_memory_bytes.max(other.gpu_memory_bytes);
    }

    /// Takes in the use of a step that ran before or after: amounts add up, and of peaks the larger stays.
    pub(super) fn add(&mut self, other: &Self) {
        if other.peak.map(|peak| peak.bytes) >= self.peak.map(|peak| peak.bytes) {
            self.peak = other.peak;
        }
        self.cpu_millis = sum(self.cpu_millis, other.cpu_millis, i64::saturating_add);
        self.read_bytes = sum(self.read_bytes, other.read_bytes, u64::saturating_add);
        self.written_bytes = sum(self.written_bytes, other.written_bytes, u64::saturating_add);
        self.is_io_per_task |= other.is_io_per_task;
        self.gpu_percent = self.gpu_percent.max(other.gpu_percent);
        self.gpu_memory_bytes = self.gpu_memory_bytes.max(other.gpu_memory_bytes);
    }
}

/// The sum of those that are known.
fn sum<T>(a: Option<T>, b: Option<T>, add: impl Fn(T, T) -> T) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(add(a, b)),
        (a, b) => a.or(b),
    }
}

/// How many tasks a record's averages and maxima are over.
fn measured_tasks(record: &Record) -> Option<u64> {
    match (record.meta.role, record.count(Field::NumTasks)) {
        (_, Some(1)) => Some(1),
        (Role::Step, Some(tasks @ 2..)) => Some(tasks),
        (Role::Step, _) if record.meta.step == Some(BATCH_STEP) => Some(1),
        // In a job's own record, NumTasks is not the count of the step that was measured.
        _ => None,
    }
}

fn read_peak<'a>(record: &Record<'a>, total: &Used, tasks: Option<u64>) -> Option<Peak<'a>> {
    let peak = |bytes, basis, field| Peak { bytes, basis, step_count: 1, meta: record.meta, field };
    let in_field = |field, basis| Some(peak(record.bytes(field)?, basis, field));
    if record.format() == Format::Seff {
        return in_field(Field::MemoryUtilized, Basis::Total)
            .or_else(|| in_field(Field::MemoryEstimate, Basis::UpperEstimate));
    }
    let task_basis = if tasks == Some(1) { Basis::Total } else { Basis::LargestTask };
    let largest_task = in_field(Field::MaxRss, task_basis)
        .or_else(|| in_field(Field::MaxRam, task_basis))
        .or_else(|| Some(peak(record.used(Field::UsageInMax).memory_bytes?, task_basis, Field::UsageInMax)));
    match (total.memory_bytes, largest_task, tasks) {
        // sstat's total is current use, which may have fallen since a task's peak.
        (Some(total), Some(task), _) if record.format() == Format::Sstat && task.bytes > total => Some(task),
        (Some(total), _, _) => Some(peak(total, Basis::Total, Field::UsageInTotal)),
        (None, Some(task), Some(tasks @ 2..)) => {
            Some(peak(task.bytes.checked_mul(tasks)?, Basis::UpperEstimate, task.field))
        }
        (None, task, _) => task,
    }
}
