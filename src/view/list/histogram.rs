//! Distributions of wait, run time and peak memory. Each bar filters on click.

use crate::query::property::{Figure, WHOLE};
use crate::slurm::state::State;
use crate::slurm::time::{DAY, HOUR, MINUTE};
use crate::store::summary::Summary;
use crate::view::draw::{Action, Drawing, Path, Row, text_width};
use crate::view::format::{counted, with_commas};
use crate::view::list::columns::figure_text;
use serde::{Deserialize, Serialize};

const BARS: usize = 11;
/// The bars stand between these two lines. The upper is labelled with its count.
const TOP: f64 = 16.0;
const BOTTOM: f64 = 64.0;
const WAIT_EDGES: [i64; BARS] =
    [0, 10, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR, 12 * HOUR, DAY, 3 * DAY];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub title: String,
    /// The median, and how many jobs it is of.
    pub note: String,
    pub drawing: Drawing,
}

/// `None` for one that no job has a figure for.
pub fn all<'a>(jobs: impl Iterator<Item = &'a Summary> + Clone, width: u32) -> Vec<Option<Histogram>> {
    let tenths = std::array::from_fn(|tenth| WHOLE / 10 * tenth as i64);
    let charts = [
        Chart { title: "Wait", key: "wait", figure: Figure::Wait, edges: WAIT_EDGES },
        Chart { title: "Time limit used", key: "time", figure: Figure::TimeShare, edges: tenths },
        Chart { title: "Memory used at peak", key: "mem", figure: Figure::MemoryShare, edges: tenths },
    ];
    charts.iter().map(|chart| chart.fill(jobs.clone(), width)).collect()
}

struct Chart {
    title: &'static str,
    /// The figure's key in a filter.
    key: &'static str,
    figure: Figure,
    /// Where each bar starts. The last has no end.
    edges: [i64; BARS],
}

#[derive(Clone, Copy, Default)]
struct Bar {
    completed: u64,
    failed: u64,
    other: u64,
}

impl Bar {
    fn total(self) -> u64 {
        self.completed + self.failed + self.other
    }
}

impl Chart {
    fn fill<'a>(&self, jobs: impl Iterator<Item = &'a Summary>, width: u32) -> Option<Histogram> {
        let (mut bars, mut figures) = ([Bar::default(); BARS], Vec::new());
        for job in jobs {
            let Some(figure) = self.figure.read(job) else { continue };
            let bar = &mut bars[self.edges[1..].partition_point(|edge| *edge <= figure)];
            match job.state {
                Some(State::Completed) => bar.completed += 1,
                _ if job.has_failed() => bar.failed += 1,
                _ => bar.other += 1,
            }
            figures.push(figure);
        }
        let median = figure_text(self.figure.unit(), median(&mut figures)?);
        let note = format!("median {median}, from {}", counted(figures.len() as u64, "job"));
        Some(Histogram { title: self.title.into(), note, drawing: self.draw(&bars, width) })
    }

    fn draw(&self, bars: &[Bar], width: u32) -> Drawing {
        let mut drawing = Drawing { height: BOTTOM as u32 + 18, ..Drawing::new(width) };
        let tallest = bars.iter().map(|bar| bar.total()).max().unwrap_or(1);
        let (pitch, mut labels) = (f64::from(width) / BARS as f64, Row::new(&drawing));
        drawing.add("rail", Path::default().line(0.0, BOTTOM + 0.5, width.into(), BOTTOM + 0.5));
        drawing.add("grid", Path::default().line(0.0, TOP, width.into(), TOP));
        drawing.label("quiet small", 0.0, TOP - 4.0, counted(tallest, "job"));
        for (index, bar) in bars.iter().enumerate() {
            let (x, mut top) = (pitch * index as f64, BOTTOM);
            for (count, class) in [(bar.completed, "run good"), (bar.failed, "run bad"), (bar.other, "run plain")] {
                if count > 0 {
                    let height = (count as f64 / tallest as f64 * (BOTTOM - TOP)).max(1.5);
                    top -= height;
                    drawing.add(class, Path::default().rect(x + 1.0, x + pitch - 1.0, top, height));
                }
            }
            let edge = self.typed(self.edges[index]);
            if (index % 2 == 0 || pitch > 56.0)
                && let Some(left) = labels.claim(x, text_width(&edge), 0.5)
            {
                drawing.label("quiet small middle", left + text_width(&edge) / 2.0, BOTTOM + 14.0, edge);
            }
            if bar.total() > 0 {
                let target = drawing.add("hover", Path::default().rect(x, x + pitch, TOP, BOTTOM - TOP));
                target.tip(self.tip(index, *bar)).action = Some(Action::Filter(self.terms(index)));
            }
        }
        drawing
    }

    /// As a filter takes it: `5min`.
    fn typed(&self, edge: i64) -> String {
        figure_text(self.figure.unit(), edge).replace(' ', "")
    }

    fn terms(&self, index: usize) -> String {
        let from = format!("{}>={}", self.key, self.typed(self.edges[index]));
        match self.edges.get(index + 1) {
            Some(next) => format!("{from} {}<{}", self.key, self.typed(*next)),
            None => from,
        }
    }

    fn tip(&self, index: usize, bar: Bar) -> String {
        let text = |edge: i64| figure_text(self.figure.unit(), edge);
        let range = match self.edges.get(index + 1) {
            Some(next) => format!("{} to {}", text(self.edges[index]), text(*next)),
            None => format!("{} or more", text(self.edges[index])),
        };
        let [completed, failed, other] = [bar.completed, bar.failed, bar.other].map(with_commas);
        format!("{range}: {completed} completed, {failed} failed, {other} other")
    }
}

pub(super) fn median(figures: &mut [i64]) -> Option<i64> {
    let count = figures.len();
    if count == 0 {
        return None;
    }
    let (below, middle, _) = figures.select_nth_unstable(count / 2);
    match below.iter().max() {
        Some(lower) if count.is_multiple_of(2) => Some(lower.midpoint(*middle)),
        _ => Some(*middle),
    }
}
