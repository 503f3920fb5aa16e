//! The rows of the map that are on screen.

use super::Nodes;
use super::grid::{BINS_PER_CELL, CELL_PIXELS, Grid, ROW_PIXELS};
use super::paint::{Colouring, Scale, Swatch};
use super::report;
use crate::query::nodes::bins::{self, Amount, Bin};
use crate::query::nodes::rows::Order;
use crate::query::nodes::runs::Run;
use crate::slurm::time::Time;
use crate::slurm::tres::Resources;
use crate::store::summary::Period;
use crate::store::summary::nodes::NodeId;
use crate::view::draw::axis::Span;
use crate::view::format::counted;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

/// More than the tallest screen shows.
const MAX_ROWS: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub order: Order,
    pub colouring: Colouring,
    pub first_row: u32,
    pub row_count: u32,
    /// `None` for all of the time.
    pub view: Option<Span>,
    pub width: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub span: Span,
    pub cells: u32,
    pub first_row: u32,
    pub rows: Vec<RowLabel>,
    pub layers: Vec<Layer>,
    pub caption: String,
    /// SVG paths, at `CELL_PIXELS` and `ROW_PIXELS`: a cross where a job failed, a diamond where the node did, and a
    /// frame round each bad node's trouble.
    pub crosses: String,
    pub diamonds: String,
    pub frames: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowLabel {
    pub name: String,
    pub note: String,
    pub is_bad: bool,
}

/// All that has one colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub swatch: Swatch,
    pub stripes: Vec<Stripe>,
}

/// Bins that follow each other in a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stripe {
    pub row: u32,
    pub first_bin: u32,
    pub bins: u32,
}

/// Later ones are drawn in place of earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    None,
    JobFailed,
    NodeFailed,
}

/// How much a node has, as far as the files tell.
#[derive(Clone, Copy)]
struct Size {
    /// From `sinfo` or `scontrol show node`.
    capacity: Resources,
    peak: Amount,
}

impl Size {
    /// What counts as full. The peak stands in for a capacity that is not known.
    fn whole(self) -> Amount {
        Amount {
            cores: self.capacity.cpus.map_or(self.peak.cores, |cores| cores as f64),
            gpus: self.capacity.gpus.map_or(self.peak.gpus, |gpus| gpus as f64),
        }
    }

    fn scale(self) -> Scale {
        match (self.capacity.cpus, self.capacity.gpus) {
            (Some(_), Some(_)) => Scale::Capacity,
            (Some(_), None) if self.peak.gpus == 0.0 => Scale::Capacity,
            (None, None) => Scale::Peak,
            _ => Scale::Mixed,
        }
    }
}

fn scale(sizes: &[Size]) -> Scale {
    let scales = sizes.iter().map(|size| size.scale());
    scales.reduce(|a, b| if a == b { a } else { Scale::Mixed }).unwrap_or(Scale::Peak)
}

impl Map {
    /// `peaks` keeps each node's peak, which takes a sort to find, from one call to the next.
    pub fn draw(nodes: Nodes, window: &Window, peaks: &mut HashMap<NodeId, Amount>) -> Self {
        let Some(bounds) = nodes.rows.bounds else { return Self::default() };
        let grid = Grid::new(window.view.unwrap_or(Span::new(bounds.from, bounds.to)), window.width);
        let ordered = nodes.rows.nodes(window.order);
        let first_row = (window.first_row as usize).min(ordered.len());
        let visible = &ordered[first_row..ordered.len().min(first_row + MAX_ROWS.min(window.row_count as usize))];
        let runs_by_row = nodes.runs.on_nodes(visible);
        let mut sizes = Vec::new();
        for (node, ids) in visible.iter().zip(&runs_by_row) {
            let store = nodes.jobs.store;
            sizes.push(Size {
                capacity: store.cluster().node_capacity(&store.nodes().name(*node)),
                peak: *peaks.entry(*node).or_insert_with(|| bins::peak(nodes.runs, ids)),
            });
        }
        let scale = scale(&sizes);
        let swatches = window.colouring.swatches(nodes, scale);
        let mut map = Self {
            span: grid.span,
            cells: grid.cells,
            first_row: first_row as u32,
            layers: swatches.into_iter().map(|swatch| Layer { swatch, stripes: Vec::new() }).collect(),
            caption: window.colouring.caption(scale).into(),
            ..Self::default()
        };
        let bad_nodes = nodes.rows.bad_nodes(nodes.bad);
        for ((node, ids), row) in visible.iter().zip(runs_by_row).zip(0..) {
            let size = sizes[row as usize];
            let shown = || ids.iter().map(|id| nodes.runs.get(*id)).filter(|run| nodes.rows.shows(run));
            let bins = bins::bins(shown(), grid.span.from, grid.span.to, (grid.cells * BINS_PER_CELL) as usize);
            let colours: Vec<_> = bins.iter().map(|bin| window.colouring.pick(nodes, bin, size.whole())).collect();
            map.add_stripes(row, &colours);
            map.add_marks(row, grid, *node, shown());
            let troubles: Vec<_> = bad_nodes.iter().filter(|bad| bad.nodes.contains(node)).collect();
            troubles.iter().for_each(|bad| map.add_frame(row, grid, bad.period));
            let note = troubles.first().map_or_else(|| allocation_note(&bins, size), |bad| report::short_note(bad));
            map.rows.push(RowLabel { name: nodes.jobs.node_name(*node), note, is_bad: !troubles.is_empty() });
        }
        map.layers.pop_if(|rest| rest.stripes.is_empty());
        map
    }

    fn add_stripes(&mut self, row: u32, colours: &[Option<usize>]) {
        let mut first_bin = 0;
        for same in colours.chunk_by(|a, b| a == b) {
            let bins = same.len() as u32;
            if let Some(layer) = same[0] {
                self.layers[layer].stripes.push(Stripe { row, first_bin, bins });
            }
            first_bin += bins;
        }
    }

    fn add_marks<'a>(&mut self, row: u32, grid: Grid, node: NodeId, runs: impl Iterator<Item = &'a Run>) {
        let mut marks = vec![Mark::None; grid.cells as usize];
        for run in runs.filter(|run| run.has_failed()) {
            // In its last second, so that the cell with the mark has the job.
            let time = run.period.to.plus(-1).max(run.period.from);
            if grid.span.holds(time) {
                let is_own_failure = run.is_node_failure() && run.may_have_failed_on(node);
                let mark = &mut marks[grid.column(time.0 as f64) as usize];
                *mark = (*mark).max(if is_own_failure { Mark::NodeFailed } else { Mark::JobFailed });
            }
        }
        for (mark, column) in marks.into_iter().zip(0..) {
            let (x, y) = (column * CELL_PIXELS + CELL_PIXELS / 2, row * ROW_PIXELS + ROW_PIXELS / 2);
            match mark {
                Mark::None => {}
                Mark::JobFailed => self.crosses += &cross(x, y),
                Mark::NodeFailed => self.diamonds += &diamond(x, y),
            }
        }
    }

    fn add_frame(&mut self, row: u32, grid: Grid, period: Period) {
        if period.to.0 as f64 >= grid.span.from && period.from.0 as f64 <= grid.span.to {
            let edge = |time: Time| grid.column(time.0 as f64) * CELL_PIXELS;
            let (left, right) = (edge(period.from), edge(period.to) + CELL_PIXELS);
            self.frames += &format!("M{left} {}H{right}v{}H{left}z", row * ROW_PIXELS + 1, ROW_PIXELS - 2);
        }
    }
}

pub fn cross(x: u32, y: u32) -> String {
    format!("M{x} {y}m-2-2.5l5 5m0-5l-5 5")
}

pub fn diamond(x: u32, y: u32) -> String {
    format!("M{x} {y}m.5-5.5l4.5 5.5-4.5 5.5-4.5-5.5z")
}

/// `mean 2.6 of 8 GPUs`, or `mean 2.6, peak 4 GPUs` if the capacity is not known. The mean is of what is in view.
fn allocation_note(bins: &[Bin], Size { capacity, peak }: Size) -> String {
    if bins.iter().all(|bin| bin.largest.is_none()) {
        return "none of these jobs".into();
    }
    let Some(mean) = bins::mean(bins).filter(|_| peak.cores > 0.0) else { return String::new() };
    let (mean, peak, capacity, unit) = if peak.gpus >= 0.5 {
        (mean.gpus, peak.gpus, capacity.gpus, "GPU")
    } else {
        (mean.cores, peak.cores, capacity.cpus, "core")
    };
    let mean = match mean {
        0.0 => "0".into(),
        ..0.05 => "under 0.1".into(),
        ..9.95 => format!("{mean:.1}"),
        _ => format!("{mean:.0}"),
    };
    match capacity {
        Some(capacity) if capacity > 0 => format!("mean {mean} of {}", counted(capacity, unit)),
        _ => format!("mean {mean}, peak {}", counted(peak.round() as u64, unit)),
    }
}
