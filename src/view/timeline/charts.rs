//! Draws a chart of use on a timeline's axis, with its scale on the left and a label for each line on the right.

use super::canvas::Canvas;
use super::series::{Chart, Line};
use crate::analysis::series::Point;
use crate::view::draw::axis::Axis;
use crate::view::draw::{Path, text_width};

const HEIGHT: f64 = 40.0;
const GAP: f64 = 16.0;
const LABEL_HEIGHT: f64 = 14.0;
/// The width of the strips that give a chart's values on hover and on focus.
const STRIP_WIDTH: f64 = 24.0;
/// The highest lines get a label and a style each. The rest are grey.
const LINE_CLASSES: [&str; 3] = ["line", "line line1", "line line2"];
const OTHER_LINES: &str = "line other";
const KEY_WIDTH: f64 = 18.0;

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

/// The points in view, as a pixel and a value, with the line cut where it crosses each edge.
fn in_view<'a>(points: &'a [Point], axis: &'a Axis) -> impl Iterator<Item = (f64, f64)> + 'a {
    let first = points.partition_point(|point| (point.time.0 as f64) < axis.span.from);
    let end = points.partition_point(|point| point.time.0 as f64 <= axis.span.to);
    let crossing = |index: usize, edge: f64| {
        let (before, after) = (points.get(index.checked_sub(1)?)?, points.get(index)?);
        let share = (edge - axis.x(before.time)) / (axis.x(after.time) - axis.x(before.time));
        Some((edge, before.value + (after.value - before.value) * share))
    };
    let inside = points[first..end].iter().map(|point| (axis.x(point.time), point.value));
    crossing(first, axis.left).into_iter().chain(inside).chain(crossing(end, axis.right))
}

/// Where a chart lies, and the value at its top.
struct Plot {
    top: f64,
    scale: f64,
}

impl Plot {
    fn y(&self, value: f64) -> f64 {
        self.top + HEIGHT - value / self.scale * HEIGHT
    }
}

pub fn draw(chart: &Chart, canvas: &mut Canvas) {
    let axis = canvas.axis;
    let highest = chart.highest().map_or(0.0, |point| point.value);
    let scale = highest.max(chart.ceiling.unwrap_or(0.0)).max(f64::MIN_POSITIVE);
    let title_height = if canvas.is_wide { 0.0 } else { LABEL_HEIGHT + 2.0 };
    let plot = Plot { top: canvas.y + 6.0 + title_height, scale };
    draw_frame(chart, &plot, canvas);

    // A step has a line in each attempt, all under one name.
    let mut labelled: Vec<&Line> = Vec::new();

    for line in &chart.lines {
        if labelled.len() < LINE_CLASSES.len() && labelled.iter().all(|known| known.name != line.name) {
            labelled.push(line);
        }
        let rank = labelled.iter().position(|known| known.name == line.name);
        let class = rank.map_or(OTHER_LINES, |rank| LINE_CLASSES[rank]);
        let points = thinned(in_view(&line.points, &axis));
        let Some(&(x, value)) = points.last() else { continue };

        if points.len() == 1 {
            canvas.drawing.add(&format!("{class} dot"), Path::default().circle(x, plot.y(value), 2));
        } else {
            let mut path = Path::default();
            points.iter().for_each(|(x, value)| path.point(*x, plot.y(*value)));
            canvas.drawing.add(class, path);
        }
    }
    canvas.y = plot.top + HEIGHT + GAP - 6.0;
    draw_labels(chart, &labelled, &plot, canvas);
    draw_strips(chart, &plot, canvas);
}

/// The name, the scale, and the line at what was allocated.
fn draw_frame(chart: &Chart, plot: &Plot, canvas: &mut Canvas) {
    let Axis { left, right, .. } = canvas.axis;
    let (bottom, top_value) = (plot.top + HEIGHT, chart.measure.write(plot.scale));
    canvas.name_row(chart.measure.title(), plot.top + HEIGHT / 2.0);
    let drawing = &mut canvas.drawing;
    if canvas.is_wide {
        drawing.label("quiet small end", left - 6.0, plot.top + 4.0, top_value);
        drawing.label("quiet small end", left - 6.0, bottom + 2.0, "0");
    } else {
        drawing.label("halo", left, plot.top - 5.0, format!("{}, 0 to {top_value}", chart.measure.title()));
    }
    drawing.add("rail", Path::default().line(left, bottom, right, bottom));
    match chart.ceiling {
        Some(ceiling) => drawing.add("ceiling", Path::default().line(left, plot.y(ceiling), right, plot.y(ceiling))),
        None => drawing.add("grid", Path::default().line(left, plot.top, right, plot.top)),
    };
}

/// Beside the chart, or under it where there is no room for that.
fn draw_labels(chart: &Chart, lines: &[&Line], plot: &Plot, canvas: &mut Canvas) {
    for (rank, line) in lines.iter().enumerate() {
        let (x, y) = if !canvas.is_wide {
            canvas.y += LABEL_HEIGHT;
            (canvas.axis.left, canvas.y - 12.0)
        } else if lines.len() == 1 {
            let last = line.points.last().map_or(0.0, |point| point.value);
            (canvas.axis.right + 8.0, plot.y(last).clamp(plot.top + 8.0, plot.top + HEIGHT - 8.0))
        } else {
            (canvas.axis.right + 8.0, plot.top + 6.0 + rank as f64 * LABEL_HEIGHT)
        };
        let peak = chart.measure.write(line.highest().value);
        let room = f64::from(canvas.drawing.width) - x - KEY_WIDTH;
        let named = format!("{}: peak {peak}", line.name);
        let text = if line.name.is_empty() {
            format!("peak {peak}")
        } else if text_width(&named) * 0.85 <= room {
            named
        } else {
            line.name.clone()
        };
        canvas.drawing.add(LINE_CLASSES[rank], Path::default().line(x, y, x + KEY_WIDTH - 4.0, y));
        canvas.drawing.label("small halo", x + KEY_WIDTH, y + 4.0, text);
    }
}

/// The chart as a whole stops the tab key. The arrow keys then go through the strips, each of which gives its peak.
fn draw_strips(chart: &Chart, plot: &Plot, canvas: &mut Canvas) {
    let axis = canvas.axis;
    canvas.drawing.add("plot", Path::default().rect(axis.left, axis.right, plot.top, HEIGHT)).tip(chart.in_words());
    let strip_at = |x: f64| ((x - axis.left) / STRIP_WIDTH) as usize;
    let mut peaks: Vec<Option<(Point, &Line)>> = vec![None; strip_at(axis.right) + 1];
    for line in &chart.lines {
        for point in line.points.iter().filter(|point| axis.span.holds(point.time)) {
            let Some(peak) = peaks.get_mut(strip_at(axis.x(point.time))) else { continue };
            if peak.is_none_or(|(best, _)| point.value > best.value) {
                *peak = Some((*point, line));
            }
        }
    }
    for (index, peak) in peaks.into_iter().enumerate() {
        let Some((point, line)) = peak else { continue };
        let x = axis.left + index as f64 * STRIP_WIDTH;
        let whose = if line.name.is_empty() { String::new() } else { format!(" ({})", line.name) };
        let tip = format!("{} at {}{whose}", chart.measure.write(point.value), point.time.readable());
        let strip = Path::default().rect(x, (x + STRIP_WIDTH).min(axis.right), plot.top, HEIGHT);
        canvas.drawing.add("hover values", strip).tip(tip).is_tab_stop = false;
    }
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
