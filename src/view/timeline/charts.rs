//! Draws steps and charts of use on a timeline's axis.

use super::Bar;
use super::series::Chart;
use crate::slurm::time::Time;
use crate::view::draw::axis::Axis;
use crate::view::draw::{Drawing, Path, text_width};

const STEP_HEIGHT: f64 = 18.0;
/// Steps that overlap need a lane each. Past this many, they share the last.
const MAX_STEP_LANES: usize = 10;
const CHART_HEIGHT: f64 = 52.0;
/// The width of the strips that give a chart's values on hover.
const HOVER_WIDTH: f64 = 24.0;
const COLOURS: usize = 4;

/// Returns the height taken.
pub fn steps(bars: &[Bar], axis: &Axis, top: f64, drawing: &mut Drawing) -> f64 {
    let mut bars: Vec<_> = bars.iter().collect();
    bars.sort_by_key(|bar| (bar.is_launched, bar.from));
    // When each lane's last step ended, and how far along it has been drawn.
    let mut lanes: Vec<(Time, f64)> = Vec::new();
    for bar in &bars {
        let lane = lanes.iter().position(|(end, _)| *end <= bar.from).unwrap_or(lanes.len().min(MAX_STEP_LANES - 1));
        if lane == lanes.len() {
            lanes.push((bar.to, f64::MIN));
        }
        lanes[lane].0 = bar.to.max(bar.from.plus(1));
        // A step that would add no pixel is left out, unless it failed.
        let is_visible = |(_, x1): &(f64, f64)| {
            *x1 > lanes[lane].1 + 2.0 || (bar.tone == crate::view::tone::Tone::Bad && drawing.shapes.len() < 3000)
        };
        let Some((x0, x1)) = axis.extent(bar.from, bar.to, 3.0).filter(is_visible) else { continue };
        lanes[lane].1 = x1;
        let y = top + 18.0 + lane as f64 * (STEP_HEIGHT + 2.0);
        drawing
            .add(&format!("step {}", bar.tone.class()), Path::default().rect(x0, x1, y, STEP_HEIGHT))
            .tip(bar.tip.clone())
            .is_tab_stop = bars.len() <= 20;
        if text_width(&bar.label) + 10.0 <= x1 - x0 {
            drawing.label("", x0 + 5.0, y + 13.0, &bar.label);
        }
    }
    if lanes.is_empty() {
        return 0.0;
    }
    drawing.label("strong", axis.left, top + 12.0, "Steps");
    26.0 + lanes.len() as f64 * (STEP_HEIGHT + 2.0)
}

/// For each pixel, the first, lowest, highest and last of its points, so that peaks survive.
pub fn thinned(points: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let mut kept: Vec<(f64, f64)> = Vec::new();
    let mut column_start = 0;
    for point in points {
        if kept.get(column_start).is_none_or(|first| first.0.floor() != point.0.floor()) {
            column_start = kept.len();
        }
        match &mut kept[column_start..] {
            [_, low, high, last] => {
                let (lowest, highest) = (low.1.min(high.1).min(last.1), low.1.max(high.1).max(last.1));
                (low.1, high.1, *last) = (lowest, highest, point);
            }
            _ => kept.push(point),
        }
    }
    kept
}

/// The points in view, with the line cut where it crosses each edge.
fn in_view<'a>(points: &'a [(Time, f64)], axis: &'a Axis) -> impl Iterator<Item = (f64, f64)> + 'a {
    let first = points.partition_point(|(time, _)| (time.0 as f64) < axis.span.from);
    let last = points.partition_point(|(time, _)| time.0 as f64 <= axis.span.to);
    let crossing = |index: usize, edge: f64| {
        let (before, after) = (points.get(index.checked_sub(1)?)?, points.get(index)?);
        let share = (edge - axis.x(before.0)) / (axis.x(after.0) - axis.x(before.0));
        Some((edge, before.1 + (after.1 - before.1) * share))
    };
    let inside = points[first..last].iter().map(|(time, value)| (axis.x(*time), *value));
    crossing(first, axis.left).into_iter().chain(inside).chain(crossing(last, axis.right))
}

/// Returns the height taken.
pub fn chart(chart: &Chart, axis: &Axis, top: f64, drawing: &mut Drawing) -> f64 {
    let highest = chart.highest().map_or(0.0, |(_, value)| value);
    let scale = highest.max(chart.ceiling.unwrap_or(0.0)).max(f64::MIN_POSITIVE);
    let bottom = top + 20.0 + CHART_HEIGHT;
    let y = |value: f64| bottom - value / scale * CHART_HEIGHT;
    let held = chart.ceiling.map(|ceiling| format!(", of {}", (chart.in_words)(ceiling))).unwrap_or_default();
    let summary = format!("highest sample {}{held}", (chart.in_words)(highest));
    drawing.label("strong", axis.left, top + 12.0, chart.title);
    let mut used = axis.left + text_width(chart.title) * 1.15 + 16.0;
    if used + text_width(&summary) <= axis.right {
        drawing.label("quiet end", axis.right, top + 12.0, &summary);
    }
    drawing
        .add("plot", Path::default().rect(axis.left, axis.right, bottom - CHART_HEIGHT, CHART_HEIGHT))
        .tip(chart.in_words());
    if let Some(ceiling) = chart.ceiling {
        drawing.add("ceiling", Path::default().line(axis.left, y(ceiling), axis.right, y(ceiling)));
    }

    let mut names: Vec<&str> = Vec::new();
    // For each strip: its highest point's value, time and line.
    let mut strips = vec![None::<(f64, Time, &str)>; ((axis.right - axis.left) / HOVER_WIDTH) as usize + 1];
    for line in &chart.lines {
        let known = names.iter().position(|name| *name == line.name);
        let class = format!("line line{}", known.unwrap_or(names.len()) % COLOURS);
        let legend_end = used + 20.0 + text_width(&line.name);
        if known.is_none() && names.len() < COLOURS * 2 {
            names.push(&line.name);
            if !line.name.is_empty() && names.len() <= COLOURS && legend_end + text_width(&summary) + 8.0 < axis.right {
                drawing.add(&class, Path::default().line(used, top + 8.0, used + 16.0, top + 8.0));
                drawing.label("quiet", used + 20.0, top + 12.0, &line.name);
                used = legend_end + 8.0;
            }
        }
        let mut path = Path::default();
        let points = thinned(in_view(&line.points, axis));
        points.iter().for_each(|(x, value)| path.point(*x, y(*value)));
        if !points.is_empty() {
            drawing.add(&class, path);
        }
        for (time, value) in line.points.iter().filter(|(time, _)| axis.span.holds(*time)) {
            if let Some(strip) = strips
                .get_mut(((axis.x(*time) - axis.left) / HOVER_WIDTH) as usize)
                .filter(|strip| strip.is_none_or(|(best, ..)| *value > best))
            {
                *strip = Some((*value, *time, &line.name));
            }
        }
    }
    for (index, (value, time, name)) in
        strips.into_iter().enumerate().filter_map(|(index, strip)| Some((index, strip?)))
    {
        let x = axis.left + index as f64 * HOVER_WIDTH;
        let tip = format!("{} at {} {name}", (chart.in_words)(value), time.readable());
        drawing
            .add(
                "hover",
                Path::default().rect(x, (x + HOVER_WIDTH).min(axis.right), bottom - CHART_HEIGHT, CHART_HEIGHT),
            )
            .tip(tip)
            .is_tab_stop = false;
    }
    CHART_HEIGHT + 30.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_spike_and_one_dip_in_a_hundred_thousand_points_survive() {
        let value = |index| {
            [(41_234, 900.0), (77_001, -5.0)].iter().find(|(at, _)| *at == index).map_or(1.0, |(_, value)| *value)
        };
        let kept = thinned((0..100_000).map(|index| (f64::from(index) / 100.0, value(index))));
        assert_eq!(kept.len(), 4000);
        assert!(kept.iter().any(|point| point.1 == 900.0) && kept.iter().any(|point| point.1 == -5.0));
    }
}
