//! Each job's bar, on a shared clock or aligned at its start.

use crate::slurm::state::{Stage, State};
use crate::slurm::time::{DAY, HOUR, MINUTE, Time};
use crate::store::summary::{Measure, Period, Summary};
use crate::view::draw::Drawing;
use crate::view::draw::axis::{Axis, Span};
use crate::view::format::readable_duration;
use crate::view::list::FEW_JOBS;
use crate::view::list::histogram::median;
use crate::view::timeline::phases::Kind;
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

/// A bar under this share of the axis is a few pixels wide, which shows nothing.
const READABLE_SHARE: f64 = 0.015;
/// A sample of this many jobs gives the typical length well enough.
const SAMPLED_JOBS: usize = 1000;
/// A logarithmic axis is about linear under this many seconds, and so can pass through zero.
const LINEAR_SECONDS: f64 = 10.0;
/// Places on an axis are whole numbers, so logarithms are multiplied up.
const LOG_STEPS: f64 = 10_000.0;
const LOG_TICKS: [i64; 9] = [0, HOUR, MINUTE, DAY, 30 * DAY, 10 * MINUTE, 7 * DAY, 10, 6 * HOUR];
/// A job requeued thousands of times shows only its last attempts.
const MAX_DRAWN_ROWS: usize = 40;
const AXIS_HEIGHT: u32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alignment {
    #[default]
    Clock,
    Start,
    /// For lengths that differ too much for one linear axis.
    StartLog,
}

impl Alignment {
    pub const ALL: [Self; 3] = [Self::Clock, Self::Start, Self::StartLog];

    pub fn name(self) -> &'static str {
        match self {
            Self::Clock => "Shared clock",
            Self::Start => "Aligned at start",
            Self::StartLog => "Aligned, log scale",
        }
    }

    /// Where on the axis a moment lies that is `seconds` after a job's start.
    fn place(self, seconds: i64) -> Time {
        if self != Self::StartLog {
            return Time(seconds);
        }
        Time(seconds.signum() * ((seconds.abs() as f64 / LINEAR_SECONDS).ln_1p() * LOG_STEPS) as i64)
    }
}

/// In pixels from the left of the bars' column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub class: String,
    pub left: f32,
    pub width: f32,
}

/// How far a list's bars reach.
#[derive(Clone, Copy)]
pub struct Extent {
    on_clock: Period,
    /// In seconds from each job's start.
    around_start: Period,
    /// The first of the alignments in which the bars can be read.
    pub best: Alignment,
}

impl Extent {
    /// `None` if no job has times.
    pub fn measure<'a>(jobs: impl Iterator<Item = &'a Summary>, count: usize) -> Option<Self> {
        let (mut extent, mut lengths) = (None::<Self>, Vec::new());
        for (place, (job, span)) in jobs.filter_map(|job| Some((job, job.span()?))).enumerate() {
            let origin = origin(job, span).0;
            let around_start = Period { from: span.from.plus(-origin), to: span.to.plus(-origin) };
            let known = extent.get_or_insert(Self { on_clock: span, around_start, best: Alignment::Clock });
            known.on_clock = known.on_clock.union(span);
            known.around_start = known.around_start.union(around_start);
            if place % count.div_ceil(SAMPLED_JOBS) == 0 {
                lengths.extend(Some(job.latest.ran().unwrap_or(span).seconds()).filter(|seconds| *seconds > 0));
            }
        }
        // Of a few jobs every one must be readable, and of many the typical one.
        let length = if count <= FEW_JOBS { lengths.iter().min().copied() } else { median(&mut lengths) };
        let fits = |axis: Period| length.is_none_or(|length| length as f64 >= axis.seconds() as f64 * READABLE_SHARE);
        let mut extent = extent?;
        if !fits(extent.on_clock) {
            extent.best = if fits(extent.around_start) { Alignment::Start } else { Alignment::StartLog };
        }
        Some(extent)
    }

    pub fn bounds(self, alignment: Alignment) -> Span {
        let Period { from, to } = if alignment == Alignment::Clock { self.on_clock } else { self.around_start };
        Span::new(alignment.place(from.0), alignment.place(to.0)).padded(0.01)
    }
}

/// The start of its latest attempt or, if that never started, the end of its wait.
fn origin(job: &Summary, span: Period) -> Time {
    job.time(Measure::Start).or(job.latest.ran().map(|ran| ran.from)).unwrap_or(span.to)
}

pub struct Scale {
    pub axis: Axis,
    pub alignment: Alignment,
}

impl Scale {
    pub fn draw(&self, width: u32) -> Drawing {
        let ticks = match self.alignment {
            Alignment::Clock => self.axis.clock_ticks(),
            Alignment::Start => self.axis.relative_ticks(),
            Alignment::StartLog => self.log_ticks(),
        };
        let mut drawing = Drawing { height: AXIS_HEIGHT, ..Drawing::new(width) };
        self.axis.draw(ticks, 12.0, AXIS_HEIGHT.into(), &mut drawing);
        drawing
    }

    /// The roundest come first, and a tick is left out where its label would crowd an earlier one's.
    fn log_ticks(&self) -> Vec<(Time, String)> {
        const LABEL_PIXELS: f64 = 44.0;
        let mut ticks: Vec<(Time, String)> = Vec::new();
        for seconds in LOG_TICKS.into_iter().flat_map(|seconds| [seconds, -seconds]) {
            let place = self.alignment.place(seconds);
            let is_clear =
                ticks.iter().all(|(other, _)| (self.axis.x(*other) - self.axis.x(place)).abs() >= LABEL_PIXELS);
            if is_clear && self.axis.span.holds(place) {
                let label = match seconds {
                    0 => "Start".into(),
                    ..0 => format!("−{}", readable_duration(-seconds)),
                    _ => readable_duration(seconds),
                };
                ticks.push((place, label));
            }
        }
        ticks
    }

    /// Back to front.
    pub fn bars(&self, job: &Summary) -> Vec<Bar> {
        let Some(span) = job.span() else { return Vec::new() };
        let origin = if self.alignment == Alignment::Clock { Time(0) } else { origin(job, span) };
        let place = |time: Time| self.alignment.place(time.since(origin));
        let mut bars = Vec::new();
        let mut add = |kind: Kind, period: Option<Period>| {
            let least_pixels = if matches!(kind, Kind::Running(_)) { 3.0 } else { 0.0 };
            if let Some((left, right)) =
                period.and_then(|it| self.axis.extent(place(it.from), place(it.to), least_pixels))
            {
                bars.push(Bar { class: kind.class(), left: left as f32, width: (right - left) as f32 });
            }
        };
        if job.latest.stage == Stage::Live {
            add(Kind::Forecast, time_left(job));
        }
        for row in job.rows().rev().take(MAX_DRAWN_ROWS) {
            add(Kind::Queued, row.waited());
        }
        for row in job.rows().rev().take(MAX_DRAWN_ROWS) {
            add(Kind::Running(row.state.map_or(Tone::Plain, State::tone)), row.ran());
        }
        bars
    }
}

/// From when a running job was last seen until its limit.
fn time_left(job: &Summary) -> Option<Period> {
    let seen = job.latest.ran()?.to;
    let left = job.get(Measure::LimitSeconds)? - job.get(Measure::RunSeconds)?;
    Period::between(Some(seen), Some(seen.plus(left)))
}

/// The bar in words.
pub fn tip(job: &Summary) -> String {
    let mut lines = Vec::new();
    for (name, measure) in [("Submitted", Measure::Submit), ("Started", Measure::Start), ("Ended", Measure::End)] {
        lines.extend(job.time(measure).map(|time| format!("{name} {}", time.readable())));
    }
    if job.attempts > 1 {
        lines.push(format!("{} attempts", job.attempts));
    }
    lines.join("\n")
}
