//! The chart of how much was running and how much was waiting, over time.

pub use crate::query::load::LoadUnit;
use crate::query::load::{Series, series, span};
use crate::slurm::time::Time;
use crate::store::summary::{Period, SegmentRow, Summary};
use crate::view::draw::axis::{Axis, Span};
use crate::view::draw::{Drawing, Path};
use crate::view::format::with_commas;
use serde::{Deserialize, Serialize};

const BIN_PIXELS: f64 = 6.0;
/// The areas stand between these two lines. The upper is labelled with its figure.
const TOP: f64 = 32.0;
const BOTTOM: f64 = 96.0;

impl LoadUnit {
    pub const ALL: [Self; 3] = [Self::Jobs, Self::Cores, Self::Gpus];

    pub fn name(self) -> &'static str {
        match self {
            Self::Jobs => "Jobs",
            Self::Cores => "Cores",
            Self::Gpus => "GPUs",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub drawing: Drawing,
    pub span: Span,
    /// `Peak: 12 running, 40 waiting`
    pub peaks: String,
}

/// `chosen` is marked on it. `None` if the jobs have no times.
pub fn chart<'a>(
    jobs: impl Iterator<Item = &'a Summary> + Clone,
    unit: LoadUnit,
    chosen: Option<Period>,
    width: u32,
) -> Option<Load> {
    let whole = span(jobs.clone())?;
    let span = Span::new(whole.from, whole.to);
    let whole = Period { from: Time(span.from as i64), to: Time(span.to as i64) };
    let axis = Axis::new(span, width);
    let bins = (((axis.right - axis.left) / BIN_PIXELS) as usize).max(1);
    let running = series(jobs.clone(), SegmentRow::ran, unit, whole, bins);
    let waiting = series(jobs, SegmentRow::waited, unit, whole, bins);

    let mut drawing = Drawing { height: BOTTOM as u32, ..Drawing::new(width) };
    axis.draw(axis.clock_ticks(), 12.0, BOTTOM, &mut drawing);
    draw_areas(&axis, &running, &waiting, unit, &mut drawing);
    if let Some((left, right)) = chosen.and_then(|period| axis.extent(period.from, period.to, 2.0)) {
        drawing.add("brush", Path::default().rect(left, right, 18.0, BOTTOM - 19.0));
    }
    for (bin, (running, waiting)) in running.means.iter().zip(&waiting.means).enumerate() {
        let time = Time((span.from + span.length() * (bin as f64 + 0.5) / bins as f64) as i64);
        let (day, clock, running, waiting) =
            (time.day(), time.short_clock(), readable_mean(*running), readable_mean(*waiting));
        let target =
            Path::default().rect(left_of(&axis, bin, bins), left_of(&axis, bin + 1, bins), 18.0, BOTTOM - 18.0);
        let tip = format!("Around {day} {clock}: {running} running, {waiting} waiting on average");
        drawing.add("hover", target).tip(tip).is_tab_stop = false;
    }
    let peaks =
        format!("Peak: {} running, {} waiting", with_commas(running.peak as u64), with_commas(waiting.peak as u64));
    Some(Load { drawing, span, peaks })
}

/// The waiting work is stacked on the running work.
fn draw_areas(axis: &Axis, running: &Series, waiting: &Series, unit: LoadUnit, drawing: &mut Drawing) {
    let both: Vec<_> = running.means.iter().zip(&waiting.means).map(|(running, waiting)| running + waiting).collect();
    let highest = (both.iter().copied().fold(1.0, f64::max) - 1e-6).ceil();
    for (class, levels) in [("area queued", &both), ("area running", &running.means)] {
        let mut path = Path::default();
        path.point(axis.left, BOTTOM);
        for (bin, level) in levels.iter().enumerate() {
            let y = BOTTOM - level / highest * (BOTTOM - TOP);
            path.point(left_of(axis, bin, levels.len()), y);
            path.point(left_of(axis, bin + 1, levels.len()), y);
        }
        path.point(axis.right, BOTTOM);
        drawing.add(class, path);
    }
    drawing.add("grid", Path::default().line(axis.left, TOP, axis.right, TOP));
    drawing.label("quiet small", axis.left, TOP - 4.0, format!("{}: {}", unit.name(), with_commas(highest as u64)));
}

pub fn left_of(axis: &Axis, bin: usize, bins: usize) -> f64 {
    axis.left + (axis.right - axis.left) * bin as f64 / bins as f64
}

pub fn readable_mean(mean: f64) -> String {
    if mean < 9.95 { format!("{mean:.1}") } else { with_commas(mean.round() as u64) }
}
