//! The times when a partition's queue was long, and who had the partition meanwhile.

use super::capacity::Capacity;
use super::levels::{Bins, queued, was_never_eligible};
use super::waste::Common;
use crate::query::Jobs;
use crate::query::load::LoadUnit;
use crate::query::selection::Selection;
use crate::slurm::time::{HOUR, Time};
use crate::store::summary::{Label, Period, Summary};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// People plan around a shorter wait.
pub const LONG_WAIT: i64 = HOUR;
/// A queue is long with this many long waits at once, and with twice as many as the partition usually has.
const LEAST_WAITING: f64 = 3.0;
/// A lull shorter than this, such as a night, does not end a queue.
const LONGEST_LULL: i64 = 8 * HOUR;
/// A queue that cost fewer hours of waiting, over all its jobs, is not worth a line.
const LEAST_HOURS: f64 = 24.0;
const MAX_QUEUES: usize = 3;
/// One for each hour of a month and a half. Longer periods get longer bins.
const MAX_BINS: i64 = 1100;
/// Jobs don't pack perfectly, so a partition with this share allocated may have no room for the next.
const FULL_SHARE: f64 = 0.7;

pub struct Queue {
    pub partition: Option<TextId>,
    pub period: Period,
    /// How many jobs waited long, and for how many hours in all inside `period`.
    pub jobs: u64,
    pub hours: f64,
    pub cause: Option<Cause>,
}

/// About the cores or the GPUs, whichever were scarcer.
pub struct Cause {
    pub unit: LoadUnit,
    /// The mean share allocated: of capacity or, if that is unknown, of the most that ever was.
    pub fullness: f64,
    pub is_of_capacity: bool,
    /// Who had the most.
    pub user: Option<TextId>,
    /// The array that all those jobs belong to, if there is one.
    pub array: Option<u32>,
    /// Of what was allocated.
    pub user_share: f64,
}

impl Cause {
    pub fn is_full(&self) -> bool {
        self.fullness >= FULL_SHARE
    }
}

/// Of the latest attempt. A job that never started and was never eligible was not kept waiting by the queue.
fn long_wait(job: &Summary) -> Option<Period> {
    if was_never_eligible(&job.latest) {
        return None;
    }
    queued(&job.latest).filter(|wait| wait.seconds() > LONG_WAIT)
}

fn bin_count(span: Period) -> usize {
    (span.seconds() / HOUR).clamp(1, MAX_BINS) as usize
}

/// The most hours of waiting first.
pub fn find(jobs: Jobs, selection: &Selection, span: Period, capacity: &Capacity) -> Vec<Queue> {
    // Queues then begin and end on the hour.
    let hour_of = |time: Time| time.plus(-time.0.rem_euclid(HOUR));
    let span = Period { from: hour_of(span.from), to: hour_of(span.to.plus(HOUR - 1)) };
    let span = selection.period.map_or(span, |period| period.intersection(span));
    let mut waiting: HashMap<Option<TextId>, Bins> = HashMap::default();
    let long: Vec<_> = jobs.each(&selection.jobs).filter_map(|job| Some((job, long_wait(job)?))).collect();
    for (job, wait) in &long {
        let bins = waiting.entry(job.latest.partition).or_insert_with(|| Bins::new(span, bin_count(span)));
        bins.add(*wait, job.job_count().into());
    }
    let mut queues: Vec<_> = waiting.iter().flat_map(|(name, bins)| stretches(*name, &bins.means(), span)).collect();
    queues.retain(|queue| queue.hours >= LEAST_HOURS);
    queues.sort_by(|a, b| b.hours.total_cmp(&a.hours));
    queues.truncate(MAX_QUEUES);
    for queue in &mut queues {
        let members =
            long.iter().filter(|(job, wait)| job.latest.partition == queue.partition && wait.overlaps(queue.period));
        queue.jobs = members.map(|(job, _)| u64::from(job.job_count())).sum();
        queue.cause = cause(jobs, queue, span, capacity);
    }
    queues
}

/// `levels` are the mean numbers waiting, in equal parts of `span`.
fn stretches(partition: Option<TextId>, levels: &[f64], span: Period) -> Vec<Queue> {
    let mut sorted = levels.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (usual, most) = (sorted[sorted.len() / 2], sorted[sorted.len() - 1]);
    // A queue that never lets up is one long queue.
    let least = if most < 2.0 * usual { LEAST_WAITING } else { LEAST_WAITING.max(2.0 * usual) };
    let time = |bin: usize| span.from.plus(span.seconds() * bin as i64 / levels.len() as i64);
    let mut bins: Vec<std::ops::Range<usize>> = Vec::new();
    for bin in (0..levels.len()).filter(|bin| levels[*bin] >= least) {
        match bins.last_mut() {
            Some(last) if time(bin).since(time(last.end)) <= LONGEST_LULL => last.end = bin + 1,
            _ => bins.push(bin..bin + 1),
        }
    }
    let bin_hours = span.seconds() as f64 / HOUR as f64 / levels.len() as f64;
    let queue = |bins: std::ops::Range<usize>| Queue {
        partition,
        period: Period { from: time(bins.start), to: time(bins.end) },
        jobs: 0,
        hours: levels[bins].iter().sum::<f64>() * bin_hours,
        cause: None,
    };
    bins.into_iter().map(queue).collect()
}

/// What one user had of one resource during a queue.
struct Holding {
    seconds: f64,
    array: Common<u32>,
}

/// Who had one resource of a partition.
struct Holders {
    unit: LoadUnit,
    levels: Bins,
    users: HashMap<Option<TextId>, Holding>,
}

/// It looks at all the loaded jobs, since those in the way need not pass the filter.
fn cause(jobs: Jobs, queue: &Queue, span: Period, capacity: &Capacity) -> Option<Cause> {
    let mut resources = [LoadUnit::Cores, LoadUnit::Gpus].map(|unit| Holders {
        unit,
        levels: Bins::new(span, bin_count(span)),
        users: HashMap::default(),
    });
    for job in jobs.store.jobs.iter() {
        for row in job.rows().filter(|row| row.partition == queue.partition) {
            let Some(ran) = row.ran() else { continue };
            let seconds = ran.intersection(queue.period).seconds() as f64;
            for holders in &mut resources {
                let Some(amount) = holders.unit.amount(row).filter(|amount| *amount > 0) else { continue };
                holders.levels.add(ran, amount as f64);
                if seconds > 0.0 {
                    let first = Holding { seconds: 0.0, array: Common(job.array()) };
                    let holding = holders.users.entry(job.label(Label::User)).or_insert(first);
                    holding.seconds += seconds * amount as f64;
                    holding.array.meet(job.array());
                }
            }
        }
    }
    let describe = |Holders { unit, levels, users }: Holders| {
        let all: f64 = users.values().map(|holding| holding.seconds).sum();
        let (user, most) = users.into_iter().max_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds))?;
        let known = capacity.in_partition(queue.partition, unit);
        let ceiling = known.map_or_else(|| levels.means().into_iter().fold(0.0, f64::max), |count| count as f64);
        Some(Cause {
            unit,
            fullness: all / queue.period.seconds() as f64 / ceiling,
            is_of_capacity: known.is_some(),
            user,
            array: most.array.0,
            user_share: most.seconds / all,
        })
    };
    resources.into_iter().filter_map(describe).max_by(|a, b| a.fullness.total_cmp(&b.fullness))
}
