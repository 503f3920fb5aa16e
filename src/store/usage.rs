//! What an attempt used, from captures, `sstat` samples and accounting.

use super::history::{RecordMeta, Role};
use super::job::Records;
use super::record::Record;
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::id::NAMELESS;
use crate::slurm::state::Stage;

/// A capture rounds MaxRAM to a tenth of its G.
const CAPTURE_ROUNDING_BYTES: u64 = 100_000 * 1024;

/// What a figure for peak memory covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// All the tasks of its step.
    Total,
    /// The largest task, times the number of tasks.
    UpperEstimate,
    /// The largest task, where there may have been others.
    LargestTask,
    /// The node that ran the script, of several. Slurm measures the others only under `srun`.
    FirstNode,
}

#[derive(Clone, Copy)]
pub struct Peak<'a> {
    pub bytes: u64,
    pub basis: Basis,
    /// Where it was read.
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
    /// Whether `cpu_millis` is accounting's total for a job that has ended.
    pub is_cpu_final: bool,
}

fn sum<T: Copy>(a: Option<T>, b: Option<T>, add: fn(T, T) -> T) -> Option<T> {
    a.zip(b).map(|(a, b)| add(a, b)).or(a).or(b)
}

impl<'a> Usage<'a> {
    pub fn of_record(record: &Record<'a>) -> Self {
        let (total, out) = (record.used(Field::UsageInTotal), record.used(Field::UsageOutTotal));
        // In a job's own record, NumTasks is not the count of the step that was measured.
        let tasks = match record.meta.role {
            Role::Step => {
                record.count(Field::NumTasks).filter(|tasks| *tasks > 0).or((record.meta.step == Some(0)).then_some(1))
            }
            _ => record.count(Field::NumTasks).filter(|tasks| *tasks == 1),
        };
        let largest = [Field::MaxRss, Field::MaxRam]
            .into_iter()
            .find_map(|field| Some((record.bytes(field)?, field)))
            .or_else(|| Some((record.used(Field::UsageInMax).memory_bytes?, Field::UsageInMax)));
        let peak = match (total.memory_bytes, largest, tasks) {
            // sstat's total is current use, which may have fallen since a task's peak.
            (Some(total), Some((bytes, field)), _) if record.format() == Format::Sstat && bytes > total => {
                Some((bytes, if tasks == Some(1) { Basis::Total } else { Basis::LargestTask }, field))
            }
            (Some(total), ..) => Some((total, Basis::Total, Field::UsageInTotal)),
            (_, Some((bytes, field)), Some(1)) => Some((bytes, Basis::Total, field)),
            (_, Some((bytes, field)), Some(tasks)) => {
                bytes.checked_mul(tasks).map(|bytes| (bytes, Basis::UpperEstimate, field))
            }
            (_, largest, _) => largest.map(|(bytes, field)| (bytes, Basis::LargestTask, field)),
        };
        let average = |field| record.bytes(field)?.checked_mul(tasks.unwrap_or(1));
        let read_bytes = total.disk_bytes.or_else(|| average(Field::AveDiskRead));
        let cpu_millis = (record.millis(Field::TotalCpu))
            .or_else(|| Some(record.millis(Field::UserCpu)? + record.millis(Field::SystemCpu)?))
            .or(total.cpu_millis)
            .or_else(|| record.millis(Field::AveCpu)?.checked_mul(tasks?.try_into().ok()?));
        Self {
            // Slurm writes 0 for a step that ended before its first sample.
            peak: peak.filter(|(bytes, ..)| *bytes > 0).map(|(bytes, basis, field)| Peak {
                bytes,
                basis,
                meta: record.meta,
                field,
            }),
            // Accounting writes 0 where it has measured nothing, as for a step that is still running.
            cpu_millis: cpu_millis.filter(|millis| *millis > 0 || !record.format().is_accounting()),
            read_bytes,
            written_bytes: out.disk_bytes.or_else(|| average(Field::AveDiskWrite)),
            is_io_per_task: read_bytes.is_some() && total.disk_bytes.is_none() && tasks.is_none(),
            gpu_percent: total.gpu_percent,
            gpu_memory_bytes: total.gpu_memory_bytes,
            is_cpu_final: false,
        }
    }

    /// The records of one step, or the job's own. Usage seen early survives later records that lack it.
    pub fn over_time(records: Records<'a>) -> Self {
        let is_exact =
            |peak: &Peak| peak.basis == Basis::Total && records.job.record(peak.meta).format().is_accounting();
        let usages = records.iter().map(|record| Self::of_record(&record));
        let later = |a: Self, b: Self| Self {
            peak: a.peak.into_iter().chain(b.peak).max_by_key(|peak| (is_exact(peak), peak.bytes)),
            ..a.or_larger(b)
        };
        usages.reduce(later).unwrap_or_default()
    }

    /// Two accounts of the same use. The peak is left to the caller.
    #[inline(always)]
    fn or_larger(self, other: Self) -> Self {
        Self {
            peak: None,
            cpu_millis: self.cpu_millis.max(other.cpu_millis),
            read_bytes: self.read_bytes.max(other.read_bytes),
            written_bytes: self.written_bytes.max(other.written_bytes),
            is_io_per_task: if other.read_bytes > self.read_bytes { other.is_io_per_task } else { self.is_io_per_task },
            gpu_percent: self.gpu_percent.max(other.gpu_percent),
            gpu_memory_bytes: self.gpu_memory_bytes.max(other.gpu_memory_bytes),
            is_cpu_final: false,
        }
    }

    /// The sum of the steps, where those with no name may be the named ones over again, or in `sstat` each other.
    #[inline(never)]
    fn without_repeats(attempt: Records<'a>) -> Self {
        let [mut launched, mut named, mut sampled, mut accounted] = [Self::default(); 4];
        for records in attempt.steps() {
            let step = Self::over_time(records);
            match records.entries[0].step.unwrap_or(0) {
                _ if records.is_launched() => launched = launched.beside(step),
                order if NAMELESS[0].contains(&order) => sampled = sampled.or_larger(step),
                order if NAMELESS[1].contains(&order) => accounted = accounted.beside(step),
                _ => named = named.beside(step),
            }
        }
        named.or_larger(sampled).or_larger(accounted).beside(launched)
    }

    /// Peak memory is the largest step's, never the sum of steps.
    #[inline(always)]
    fn beside(self, other: Self) -> Self {
        Self {
            peak: self.peak.into_iter().chain(other.peak).max_by_key(|peak| peak.bytes),
            cpu_millis: sum(self.cpu_millis, other.cpu_millis, i64::saturating_add),
            read_bytes: sum(self.read_bytes, other.read_bytes, u64::saturating_add),
            written_bytes: sum(self.written_bytes, other.written_bytes, u64::saturating_add),
            is_io_per_task: self.is_io_per_task || other.is_io_per_task,
            gpu_percent: self.gpu_percent.max(other.gpu_percent),
            gpu_memory_bytes: self.gpu_memory_bytes.max(other.gpu_memory_bytes),
            is_cpu_final: false,
        }
    }

    /// If one step's figure is there but can't be used, the other steps' must not pass for the job's.
    fn of_steps(attempt: Records<'a>, nodes: Option<u64>) -> Self {
        let (mut all, mut lost, mut is_launched, mut has_nameless) = (Self::default(), [false; 4], false, false);
        for records in attempt.steps() {
            let step = Self::over_time(records);
            let is_unread = |field| records.iter().any(|s| !s.get(field).is_unset() && s.bytes(field).is_none());
            let has_cpu_time = |s: Record| {
                [Field::TotalCpu, Field::AveCpu]
                    .iter()
                    .any(|field| !s.get(*field).is_unset() && s.millis(*field) != Some(0))
            };
            lost[0] |= step.peak.is_none() && is_unread(Field::MaxRss);
            lost[1] |= step.cpu_millis.is_none() && records.iter().any(has_cpu_time);
            lost[2] |= step.read_bytes.is_none() && is_unread(Field::AveDiskRead);
            lost[3] |= step.written_bytes.is_none() && is_unread(Field::AveDiskWrite);
            is_launched |= records.is_launched();
            has_nameless |= records.entries[0].step >= Some(NAMELESS[0].start);
            all = all.beside(step);
        }
        if has_nameless {
            all = Self { peak: all.peak, ..Self::without_repeats(attempt) };
        }
        let is_of_one_node = !is_launched && nodes > Some(1);
        let of_node =
            |peak: Peak<'a>| Peak { basis: if is_of_one_node { Basis::FirstNode } else { peak.basis }, ..peak };
        Self {
            peak: all.peak.filter(|_| !lost[0]).map(of_node),
            cpu_millis: all.cpu_millis.filter(|_| !lost[1]),
            read_bytes: all.read_bytes.filter(|_| !lost[2]),
            written_bytes: all.written_bytes.filter(|_| !lost[3]),
            ..all
        }
    }

    pub(super) fn of_attempt(attempt: Records<'a>, stage: Stage, nodes: Option<u64>) -> Self {
        let records = attempt.with_role(Role::Job);
        let own = Self::over_time(records);
        let steps = Self::of_steps(attempt, nodes);
        let is_accounted = stage >= Stage::Finishing
            && attempt.iter().any(|s| s.format().is_accounting() && s.meta.stage >= Stage::Finishing);
        let is_sampled = || attempt.iter().any(|record| record.format() == Format::Sstat);
        let io = if own.read_bytes > steps.read_bytes || steps.read_bytes.is_none() && own.written_bytes.is_some() {
            own
        } else {
            steps
        };
        Self {
            peak: match (own.peak, steps.peak) {
                (Some(own), Some(step)) if own.bytes > step.bytes.saturating_add(CAPTURE_ROUNDING_BYTES) => Some(own),
                _ => steps.peak.or(own.peak),
            },
            // The job's row already sums its finished steps.
            cpu_millis: own
                .cpu_millis
                .filter(|_| is_accounted || !is_sampled())
                .or(own.cpu_millis.max(steps.cpu_millis)),
            is_cpu_final: is_accounted && (own.cpu_millis.is_some() || !is_sampled()),
            gpu_percent: steps.gpu_percent,
            gpu_memory_bytes: steps.gpu_memory_bytes,
            ..io
        }
    }
}
