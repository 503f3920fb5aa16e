//! Distributions of wait, run time and peak memory. Each bar filters on click.

use crate::query::property::{Figure, WHOLE};
use crate::slurm::state::State;
use crate::slurm::time::{DAY, HOUR, MINUTE};
use crate::store::summary::{Measure, Summary};
use crate::view::draw::{Action, Drawing, Path, Row, text_width};
use crate::view::format::{counted, with_commas};
use serde::{Deserialize, Serialize};

const HEIGHT: f64 = 48.0;
const WAIT_EDGES: [i64; 11] =
    [0, 10, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR, 12 * HOUR, DAY, 3 * DAY];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub title: String,
    pub count: u32,
    /// The median, and how many jobs it is of.
    pub note: String,
    pub drawing: Drawing,
}

pub fn all<'a>(jobs: impl Iterator<Item = &'a Summary>, width: u32) -> Vec<Histogram> {
    let shares = std::array::from_fn(|tenth| WHOLE / 10 * tenth as i64);
    let mut gathered = [
        Gathered::new("Wait", "wait", Figure::Of(Measure::WaitSeconds), WAIT_EDGES),
        Gathered::new("Run time, of the limit", "time", Figure::TimeShare, shares),
        Gathered::new("Peak memory, of the request", "mem", Figure::MemoryShare, shares),
    ];
    jobs.for_each(|job| add(job, &mut gathered));
    gathered.into_iter().map(|histogram| histogram.draw(width)).collect()
}

#[inline(never)]
fn add(job: &Summary, gathered: &mut [Gathered; 3]) {
    let is_failure = job.state.is_some_and(State::is_failure);
    let layer = if job.state == Some(State::Completed) { 0 } else { 2 - usize::from(is_failure) };
    for histogram in gathered {
        if let Some(figure) = histogram.figure.of(job) {
            histogram.counts[histogram.edges[1..].iter().filter(|edge| **edge <= figure).count()][layer] += 1;
            histogram.figures.push(figure.try_into().unwrap_or(u32::MAX));
        }
    }
}

struct Gathered {
    title: &'static str,
    key: &'static str,
    figure: Figure,
    /// Where each bar starts. The last has no end.
    edges: [i64; 11],
    /// Completed, failed and other.
    counts: [[u32; 3]; 11],
    figures: Vec<u32>,
}

impl Gathered {
    fn new(title: &'static str, key: &'static str, figure: Figure, edges: [i64; 11]) -> Self {
        Self { title, key, figure, edges, counts: Default::default(), figures: Vec::new() }
    }

    fn median(&mut self) -> Option<i64> {
        let count = self.figures.len();
        let (below, middle, _) = (count > 0).then(|| self.figures.select_nth_unstable(count / 2))?;
        let other = if count.is_multiple_of(2) { below.iter().max() } else { None }.unwrap_or(middle);
        Some((i64::from(*other) + i64::from(*middle)) / 2)
    }

    fn draw(mut self, width: u32) -> Histogram {
        let (unit, count) = (self.figure.unit(), self.figures.len() as u64);
        let note = self.median().map_or("not in these files".into(), |median| {
            format!("median {}, of {}", unit.text(median), counted(count, "job"))
        });
        let mut drawing = Drawing { height: HEIGHT as u32 + 18, ..Drawing::new(width) };
        let tallest = self.counts.iter().map(|layers| layers.iter().sum::<u32>()).max().unwrap_or(0).max(1);
        let (pitch, mut row) = (f64::from(width) / self.edges.len() as f64, Row::new(&drawing));
        let typed = |edge: i64| unit.text(edge).replace(' ', "");
        drawing.add("rail", Path::default().line(0.0, HEIGHT + 0.5, width.into(), HEIGHT + 0.5));
        for (index, (edge, layers)) in self.edges.iter().zip(self.counts).enumerate() {
            let (x, mut top) = (pitch * index as f64, HEIGHT);
            for (count, class) in
                layers.into_iter().zip(["run good", "run bad", "run plain"]).filter(|(count, _)| *count > 0)
            {
                let height = (f64::from(count) / f64::from(tallest) * (HEIGHT - 4.0)).max(1.5);
                top -= height;
                drawing.add(class, Path::default().rect(x + 1.0, x + pitch - 1.0, top, height));
            }
            if (index % 2 == 0 || pitch > 56.0)
                && let Some(left) = row.claim(x, text_width(&typed(*edge)), 0.5)
            {
                drawing.label(
                    "quiet small middle",
                    left + text_width(&typed(*edge)) / 2.0,
                    HEIGHT + 14.0,
                    typed(*edge),
                );
            }
            let (key, next) = (self.key, self.edges.get(index + 1));
            let range = next.map_or(format!("{} or more", unit.text(*edge)), |next| {
                format!("{} to under {}", unit.text(*edge), unit.text(*next))
            });
            let term = format!(
                "{key}>={}{}",
                typed(*edge),
                next.map(|next| format!(" {key}<{}", typed(*next))).unwrap_or_default()
            );
            if layers != [0; 3] {
                let [completed, failed, other] = layers.map(|count| with_commas(count.into()));
                let hit = drawing.add("hover", Path::default().rect(x, x + pitch, 0.0, HEIGHT));
                hit.tip(format!("{range}: {completed} completed, {failed} failed, {other} other")).action =
                    Some(Action::Filter(term));
            }
        }
        Histogram { title: self.title.into(), count: count as u32, note, drawing }
    }
}
