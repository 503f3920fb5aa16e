//! The geometry of a pipeline's rows.

use crate::slurm::time::Time;
use crate::store::Store;
use crate::store::dependencies::JobIndex;
use crate::store::summary::{Period, SegmentRow, Summary};
use crate::view::draw::axis::{Axis, Span};
use crate::view::draw::{Drawing, Path};
use crate::view::format::readable_duration;
use crate::view::tone::Tone;
use rustc_hash::FxHashSet as HashSet;

const ROW_HEIGHT: f64 = 28.0;
const AXIS_HEIGHT: f64 = 20.0;
const RUN_HEIGHT: f64 = 14.0;
const QUEUE_HEIGHT: f64 = 8.0;
/// So that a run of a second in a pipeline of a week can be seen.
const LEAST_WIDTH: f64 = 2.0;
/// From the back to the front, so that a failure is not hidden behind the tasks that completed.
const TONES: [Tone; 6] = [Tone::Plain, Tone::Wait, Tone::Good, Tone::Live, Tone::Warn, Tone::Bad];

pub struct Bars<'a> {
    store: &'a Store,
    width: u32,
    /// `None` if the files give no times.
    axis: Option<Axis>,
}

/// Each stretch that a job waited or ran.
pub fn periods(job: &Summary) -> impl Iterator<Item = Period> + Clone {
    job.rows().flat_map(|row| [row.waited(), ran(row)]).flatten()
}

fn ran(row: &SegmentRow) -> Option<Period> {
    if row.never_started { None } else { row.ran() }
}

/// The part of its wait in which it was free to start.
fn queued(row: &SegmentRow) -> Option<Period> {
    let wait = row.waited()?;
    Period::between(row.eligible.time().map(|time| time.max(wait.from)), Some(wait.to)).filter(|it| it.seconds() > 0)
}

impl<'a> Bars<'a> {
    pub fn new(store: &'a Store, jobs: impl Iterator<Item = JobIndex>, width: u32) -> Self {
        let whole = jobs.flat_map(|job| periods(&store.jobs[job])).reduce(Period::union);
        Self { store, width, axis: whole.map(|whole| Axis::new(Span::new(whole.from, whole.to), width)) }
    }

    pub fn axis(&self) -> Drawing {
        let mut drawing = Drawing::new(self.width);
        if let Some(axis) = &self.axis {
            drawing.height = AXIS_HEIGHT as u32;
            axis.draw(axis.clock_ticks(), AXIS_HEIGHT - 8.0, AXIS_HEIGHT, &mut drawing);
        }
        drawing
    }

    /// Several jobs are drawn over each other.
    pub fn row(&self, jobs: &[JobIndex], chain: &HashSet<JobIndex>) -> Drawing {
        let mut drawing = Drawing::new(self.width);
        let Some(axis) = &self.axis else { return drawing };
        drawing.height = ROW_HEIGHT as u32;
        let tick = |path: Path, (time, _): (Time, String)| path.line(axis.x(time), 0.0, axis.x(time), ROW_HEIGHT);
        drawing.add("grid", axis.clock_ticks().into_iter().fold(Path::default(), tick));

        let rows = || jobs.iter().flat_map(|job| self.store.jobs[*job].rows());
        if let Some((path, whole)) = bar(axis, rows().filter_map(SegmentRow::waited), 2.0) {
            drawing.add("blocked", path).tip = Some(in_words("Waited", whole));
        }
        if let Some((path, whole)) = bar(axis, rows().filter_map(queued), QUEUE_HEIGHT) {
            drawing.add("queued", path).tip = Some(in_words("In the queue", whole));
        }
        let has_tone = |row: &SegmentRow, tone| row.state.map_or(Tone::Plain, |state| state.tone()) == tone;
        let tones: Vec<Tone> =
            TONES.into_iter().filter(|tone| rows().any(|row| has_tone(row, *tone) && ran(row).is_some())).collect();
        for (place, tone) in tones.iter().enumerate() {
            // Each is thinner than the one behind it, which so stays in sight.
            let height = RUN_HEIGHT * (tones.len() - place) as f64 / tones.len() as f64;
            if let Some((path, whole)) = bar(axis, rows().filter(|row| has_tone(row, *tone)).filter_map(ran), height) {
                drawing.add(&format!("run {}", tone.class()), path).tip = Some(in_words("Ran", whole));
            }
        }
        let on_chain = jobs.iter().filter(|job| chain.contains(job)).flat_map(|job| self.store.jobs[*job].rows());
        if let Some((path, _)) = bar(axis, on_chain.filter_map(ran), RUN_HEIGHT + 5.0) {
            drawing.add("deciding", path);
        }
        drawing
    }
}

/// One path for all of `periods`, and the period that they span. Those that touch on screen are joined, so its size
/// depends on the width and not on the number of tasks.
fn bar(axis: &Axis, periods: impl Iterator<Item = Period>, height: f64) -> Option<(Path, Period)> {
    let mut periods: Vec<Period> = periods.collect();
    periods.sort_unstable_by_key(|period| period.from);
    let mut extents: Vec<(f64, f64)> = Vec::new();
    for (left, right) in periods.iter().filter_map(|period| axis.extent(period.from, period.to, LEAST_WIDTH)) {
        match extents.last_mut() {
            Some((_, last_right)) if left <= *last_right => *last_right = last_right.max(right),
            _ => extents.push((left, right)),
        }
    }
    let top = (ROW_HEIGHT - height) / 2.0;
    let path = extents.into_iter().fold(Path::default(), |path, (left, right)| path.rect(left, right, top, height));
    Some((path, periods.into_iter().reduce(Period::union)?))
}

fn in_words(what: &str, period: Period) -> String {
    let to = if period.from.midnight() == period.to.midnight() { period.to.clock() } else { period.to.readable() };
    format!("{what} from {} to {to} ({})", period.from.readable(), readable_duration(period.seconds()))
}
