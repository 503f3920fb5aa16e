//! How much was running and how much was waiting, over time.

use crate::query::property::periods;
use crate::slurm::time::Time;
use crate::store::summary::{Measure, Summary};
use crate::view::draw::axis::{Axis, Span};
use crate::view::draw::{Drawing, Path};
use crate::view::format::readable_duration;
use crate::view::format::{counted, with_commas};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

const BIN_PIXELS: f64 = 6.0;
const HEIGHT: f64 = 64.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LoadUnit {
    #[default]
    Jobs,
    Cores,
    Gpus,
}

impl LoadUnit {
    pub const ALL: [Self; 3] = [Self::Jobs, Self::Cores, Self::Gpus];

    pub fn name(self) -> &'static str {
        ["Jobs", "Cores", "GPUs"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub drawing: Drawing,
    pub span: Span,
    pub in_words: String,
}

/// The mean in each of `bins` equal parts of `span`, waiting and running, and how many jobs counted.
pub fn means<'a>(
    jobs: impl Iterator<Item = &'a Summary>,
    unit: LoadUnit,
    span: Span,
    bins: usize,
) -> (Vec<[f64; 2]>, u32) {
    let mut steps = vec![[0.0; 2]; bins + 2];
    let counted = jobs.map(|job| u32::from(add_steps(job, unit, span, &mut steps))).sum();
    let running_sums = steps[..bins].iter().scan([0.0; 2], |level, step| {
        *level = [level[0] + step[0], level[1] + step[1]];
        Some(level.map(|mean: f64| mean.max(0.0)))
    });
    (running_sums.collect(), counted)
}

/// A period is a step up and a step down. Each step is shared between its bin and the next, by where it falls. Returns
/// whether the job counted.
#[inline(never)]
fn add_steps(job: &Summary, unit: LoadUnit, span: Span, steps: &mut [[f64; 2]]) -> bool {
    let weight = match unit {
        LoadUnit::Jobs => Some(1),
        LoadUnit::Cores => job.get(Measure::Cpus),
        LoadUnit::Gpus => job.get(Measure::Gpus),
    };
    let (Some(weight), periods @ ([Some(_), _] | [_, Some(_)])) = (weight, periods(job, span.to as i64)) else {
        return false;
    };
    let bins = (steps.len() - 2) as f64;
    let per_second = bins / span.length();
    for (series, period) in periods.iter().enumerate() {
        let Some((from, to)) = *period else { continue };
        let mut step = |time: i64, change: f64| {
            let place = ((time as f64 - span.from) * per_second).clamp(0.0, bins);
            let (bin, late) = (place as usize, place - place.floor());
            steps[bin][series] += change * (1.0 - late);
            steps[bin + 1][series] += change * late;
        };
        step(from, weight as f64);
        step(to, -weight as f64);
    }
    true
}

pub fn chart<'a>(
    jobs: impl Iterator<Item = &'a Summary>,
    unit: LoadUnit,
    (from, to): (i64, i64),
    chosen: Option<&RangeInclusive<i64>>,
    width: u32,
) -> Load {
    let span = Span::new(Time(from), Time(to));
    let axis = Axis::new(span, width);
    let bins = (((axis.right - axis.left) / BIN_PIXELS) as usize).max(1);
    let (means, count) = means(jobs, unit, span, bins);
    let highest = |read: fn(&[f64; 2]) -> f64| means.iter().map(read).fold(0.0, f64::max);
    let scale = HEIGHT / highest(|mean| mean[0] + mean[1]).max(f64::MIN_POSITIVE);
    let figure = |mean: f64| if mean < 9.95 { format!("{mean:.1}") } else { with_commas(mean.round() as u64) };

    let mut drawing = Drawing { height: HEIGHT as u32 + 22, ..Drawing::new(width) };
    let bottom = f64::from(drawing.height);
    axis.draw(axis.clock_ticks(), 12.0, bottom, &mut drawing);
    let x = |bin: usize| axis.left + (axis.right - axis.left) * bin as f64 / bins as f64;
    for (class, level) in
        [("area queued", (|mean| mean[0] + mean[1]) as fn(&[f64; 2]) -> f64), ("area running", |mean| mean[1])]
    {
        let mut path = Path::default();
        path.point(axis.left, bottom);
        for (bin, mean) in means.iter().enumerate() {
            path.point(x(bin), bottom - level(mean) * scale);
            path.point(x(bin + 1), bottom - level(mean) * scale);
        }
        path.point(axis.right, bottom);
        drawing.add(class, path);
    }
    if let Some((x0, x1)) = chosen.and_then(|period| axis.extent(Time(*period.start()), Time(*period.end()), 2.0)) {
        drawing.add("brush", Path::default().rect(x0, x1, 18.0, bottom - 19.0));
    }
    for (bin, [waiting, running]) in means.iter().enumerate() {
        let time = Time((span.from + span.length() * (bin as f64 + 0.5) / bins as f64) as i64);
        let tip = format!(
            "Around {} {}: {} running, {} waiting",
            time.day(),
            time.short_clock(),
            figure(*running),
            figure(*waiting)
        );
        drawing.add("hover", Path::default().rect(x(bin), x(bin + 1), 18.0, bottom - 18.0)).tip(tip).is_tab_stop =
            false;
    }
    let peaks = [(highest(|mean| mean[1]), "running"), (highest(|mean| mean[0]), "waiting")];
    let peaks: Vec<_> =
        peaks.iter().filter(|(peak, _)| *peak > 1e-9).map(|(peak, what)| format!("{} {what}", figure(*peak))).collect();
    let in_words = if peaks.is_empty() {
        "none for any time that these files show".into()
    } else {
        let bin = readable_duration((span.length() / bins as f64).ceil() as i64);
        format!("up to {}, as means over {bin}, from {}", peaks.join(" and "), counted(count.into(), "job"))
    };
    Load { drawing, span, in_words }
}
