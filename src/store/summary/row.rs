//! One row of facts for each attempt at a job, and one more for each resize.

use super::packed::{Large, Share, Small};
use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{HOUR, Time};
use crate::store::attempt::Attempt;
use crate::store::segment::Segment;
use crate::store::usage::Basis;
use crate::text::TextId;

/// A stretch of time. It includes `from` and leaves out `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub from: Time,
    pub to: Time,
}

impl Period {
    /// `None` unless both ends are known and in order.
    pub fn between(from: Option<Time>, to: Option<Time>) -> Option<Self> {
        let (from, to) = (from?, to?);
        if from <= to { Some(Self { from, to }) } else { None }
    }

    pub fn seconds(self) -> i64 {
        self.to.since(self.from)
    }

    /// A period of no length counts as the second that it starts in.
    pub fn overlaps(self, other: Self) -> bool {
        self.from < other.to.max(other.from.plus(1)) && other.from < self.to.max(self.from.plus(1))
    }

    /// The time that is in both. It has no length if there is none.
    pub fn intersection(self, other: Self) -> Self {
        let from = self.from.max(other.from);
        Self { from, to: self.to.min(other.to).max(from) }
    }

    /// The shortest period that covers both.
    pub fn union(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), to: self.to.max(other.to) }
    }
}

/// What was allocated, times how long it ran.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hours {
    pub core: Option<f64>,
    pub gpu: Option<f64>,
    pub billing: Option<f64>,
}

impl Hours {
    /// Over the rows that are known to have run, and only inside `period` if there is one. A figure that is unknown for
    /// one of them is unknown for all.
    pub fn sum<'a>(rows: impl Iterator<Item = &'a SegmentRow>, period: Option<Period>) -> Self {
        let add = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        let plus = |a: Self, b: Self| Self {
            core: add(a.core, b.core),
            gpu: add(a.gpu, b.gpu),
            billing: add(a.billing, b.billing),
        };
        rows.filter(|row| row.run_seconds.get().is_some()).map(|row| row.hours(period)).reduce(plus).unwrap_or_default()
    }

    pub fn times(self, factor: f64) -> Self {
        let scale = |hours: Option<f64>| hours.map(|hours| hours * factor);
        Self { core: scale(self.core), gpu: scale(self.gpu), billing: scale(self.billing) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SegmentRow {
    // Of this segment.
    /// Whether a resize began it, so that it continues the attempt of the row before.
    pub follows_resize: bool,
    pub start: Small,
    /// When it ended or, if it has not, when it was last seen.
    until: Small,
    has_ended: bool,
    pub run_seconds: Small,
    /// `Store::nodes` turns it into node ids.
    pub node_list: Option<TextId>,
    pub nodes: Small,
    pub cpus: Small,
    pub gpus: Small,
    pub billing: Small,
    pub memory_bytes: Large,

    // Of its whole attempt, and so the same in each of that attempt's rows.
    pub state: Option<State>,
    pub stage: Stage,
    pub exit: Option<Exit>,
    pub never_started: bool,
    pub submit: Small,
    pub eligible: Small,
    pub wait_seconds: Small,
    pub partition: Option<TextId>,
    pub failed_node: Option<TextId>,
    pub peak_bytes: Large,
    pub peak_basis: Option<Basis>,
    /// Unknown where the CPU time is the first node's only. Times a row's core-hours, it gives the CPU time used.
    pub cpu_share: Share,
    pub gpu_share: Share,
}

impl SegmentRow {
    /// Earliest first. There is always at least one.
    pub(super) fn from_attempt(attempt: &Attempt) -> impl Iterator<Item = Self> {
        let (cpu_share, gpu_share) = (Share::new(cpu_share(attempt)), Share::new(gpu_share(attempt)));
        let text = |field| attempt.records.latest(|record| record.text_id(field));
        attempt.segments().enumerate().map(move |(index, segment)| Self {
            follows_resize: index > 0,
            start: Small::from_time(segment.start),
            until: Small::from_time(segment.end.or_else(|| attempt.last_seen())),
            has_ended: segment.end.is_some(),
            run_seconds: Small::new(segment.run_seconds),
            node_list: segment.node_list,
            nodes: Small::new(segment.resources.nodes),
            cpus: Small::new(segment.resources.cpus),
            gpus: Small::new(segment.resources.gpus),
            billing: Small::new(segment.resources.billing),
            memory_bytes: Large::new(segment.resources.memory_bytes),
            state: attempt.state,
            stage: attempt.stage,
            exit: attempt.exit,
            never_started: attempt.never_started,
            submit: Small::from_time(attempt.submit),
            eligible: Small::from_time(attempt.eligible()),
            wait_seconds: Small::new(attempt.wait_seconds),
            partition: text(Field::Partition),
            failed_node: if attempt.state == Some(State::Completed) { None } else { text(Field::FailedNode) },
            peak_bytes: Large::new(attempt.usage.peak.map(|peak| peak.bytes)),
            peak_basis: attempt.usage.peak.map(|peak| peak.basis),
            cpu_share,
            gpu_share,
        })
    }

    pub fn end(&self) -> Option<Time> {
        if self.has_ended { self.until.time() } else { None }
    }

    /// Its end, if it has ended.
    pub fn last_seen(&self) -> Option<Time> {
        self.until.time()
    }

    pub(super) fn set_last_seen(&mut self, time: Time) {
        self.until = Small::from_time(Some(time));
    }

    /// From submission to the start. One that never started waited until it ended or was last seen.
    pub fn waited(&self) -> Option<Period> {
        if self.follows_resize {
            return None;
        }
        let until = if self.never_started { self.until.time() } else { self.start.time() };
        Period::between(self.submit.time(), until)
    }

    /// From the start until it ended or was last seen.
    pub fn ran(&self) -> Option<Period> {
        // `sacct -o End,Elapsed` has no Start.
        let start = self.start.time().or_else(|| Some(self.end()?.plus(-self.run_seconds.get()?)));
        Period::between(start, self.until.time())
    }

    /// Whether it waited or ran at some moment in `period`.
    pub fn is_active_in(&self, period: Period) -> bool {
        self.waited().into_iter().chain(self.ran()).any(|own| own.overlaps(period))
    }

    /// Only the part inside `period`, if there is one. Time spent suspended is taken as spread evenly over the run.
    pub fn seconds_run(&self, period: Option<Period>) -> Option<f64> {
        let run_seconds = if self.never_started { 0 } else { self.run_seconds.get()? };
        let Some(period) = period else { return Some(run_seconds as f64) };
        let ran = self.ran()?;
        Some(run_seconds as f64 * (ran.intersection(period).seconds() as f64 / ran.seconds().max(1) as f64))
    }

    /// What it was allocated, times `seconds_run`.
    pub fn hours(&self, period: Option<Period>) -> Hours {
        let Some(seconds) = self.seconds_run(period) else { return Hours::default() };
        let hours = |count: Small| count.get().map(|count| count as f64 * seconds / HOUR as f64);
        Hours { core: hours(self.cpus), gpu: hours(self.gpus), billing: hours(self.billing) }
    }
}

fn cpu_share(attempt: &Attempt) -> Option<f64> {
    // sstat counts whole seconds, so its zero gives no share.
    let cpu_millis = attempt.usage.cpu_millis.filter(|millis| *millis > 0)?;
    if attempt.usage.is_cpu_of_first_node {
        return None;
    }
    let core_seconds: f64 = if attempt.usage.is_cpu_final {
        let of_segment = |segment: Segment| Some(segment.run_seconds? as f64 * segment.resources.cpus? as f64);
        let mut sum = 0.0;
        for segment in attempt.segments() {
            sum += of_segment(segment)?;
        }
        sum
    } else {
        attempt.sampled_seconds()? as f64 * attempt.resources.cpus? as f64
    };
    Some(cpu_millis as f64 / 1000.0 / core_seconds)
}

fn gpu_share(attempt: &Attempt) -> Option<f64> {
    Some(attempt.usage.gpu_percent? as f64 / 100.0 / attempt.resources.gpus? as f64)
}
