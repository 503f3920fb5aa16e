//! Allocation over time, stacked by group, with the waiting work on its own scale below.

use super::{Usage, noun};
use crate::query::load::LoadUnit;
use crate::query::usage::figures::Column;
use crate::query::usage::levels::Levels;
use crate::query::usage::table::Table;
use crate::store::summary::Period;
use crate::view::draw::axis::{Axis, MARGIN, Span};
use crate::view::draw::{Drawing, Path, text_width};
use crate::view::format::{counted, with_commas};
use crate::view::list::load::{left_of, readable_mean};
use crate::view::list::rows::group_title;
use serde::{Deserialize, Serialize};

/// More colours than this can't be told apart.
const COLOURS: usize = 5;
const BIN_PIXELS: f64 = 5.0;
const LINE_HEIGHT: f64 = 18.0;
/// A longer name is cut in the legend. The table has all of it.
const LEGEND_CHARACTERS: usize = 24;
const ALLOCATED: Plot = Plot { top: 38.0, bottom: 178.0, highest: 1.0 };
const WAITING: Plot = Plot { top: 204.0, bottom: 248.0, highest: 1.0 };

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub drawing: Drawing,
    /// The times at the drawing's two margins. The scale takes up the start of it.
    pub span: Span,
}

/// The rows that get a colour of their own.
pub fn charted(table: &Table, unit: LoadUnit) -> Vec<u32> {
    let has_some = |place: &u32| {
        table.row(*place).figures.read(Column::amount(unit), &table.whole).is_some_and(|figure| figure.value > 0.0)
    };
    table.largest_first(&table.top, unit).into_iter().take(COLOURS).filter(has_some).collect()
}

/// The class of the group with this place among the charted ones, or of all the others.
pub fn colour(rank: Option<usize>) -> String {
    rank.map_or("stack-others".into(), |rank| format!("stack{rank}"))
}

#[derive(Clone, Copy)]
struct Plot {
    top: f64,
    bottom: f64,
    highest: f64,
}

impl Plot {
    fn y(self, level: f64) -> f64 {
        self.bottom - level / self.highest * (self.bottom - self.top)
    }

    fn area(self, axis: &Axis, levels: &[f64]) -> Path {
        let mut path = Path::default();
        path.point(axis.left, self.bottom);
        for (bin, level) in levels.iter().enumerate() {
            path.point(left_of(axis, bin, levels.len()), self.y(*level));
            path.point(left_of(axis, bin + 1, levels.len()), self.y(*level));
        }
        path.point(axis.right, self.bottom);
        path
    }

    fn mark(self, axis: &Axis, level: f64, drawing: &mut Drawing) {
        drawing.add("grid", Path::default().line(axis.left, self.y(level), axis.right, self.y(level)));
        drawing.label("quiet small end", axis.left - 6.0, self.y(level) + 4.0, with_commas(level as u64));
    }
}

/// One group's part of the stack.
struct Layer {
    title: String,
    colour: String,
    levels: Vec<f64>,
}

fn most(levels: &[f64]) -> f64 {
    levels.iter().copied().fold(0.0, f64::max)
}

/// The next round figure whose half is whole: 2, 4, 6, 8, 10, 20, 30 and so on.
fn round_up(level: f64) -> f64 {
    let step = 10_f64.powf(level.max(1.0).log10().floor()).max(2.0);
    ((level - 1e-6) / step).ceil().max(1.0) * step
}

impl Chart {
    /// `None` if the jobs have no times.
    pub fn new(usage: Usage, unit: LoadUnit, width: u32) -> Option<Self> {
        let (period, bins) = (usage.covered?, ((f64::from(width) / BIN_PIXELS) as usize).max(1));
        let places = charted(usage.table, unit);
        let keys: Vec<_> = places.iter().map(|place| usage.table.row(*place).key).collect();
        let levels = Levels::new(usage.jobs, &usage.selection.jobs, &keys, unit, period, bins);
        let mut layers = Vec::new();
        let mut others = levels.allocated.clone();
        for (rank, (key, levels)) in keys.iter().zip(levels.groups).enumerate() {
            others.iter_mut().zip(&levels).for_each(|(rest, own)| *rest = (*rest - own).max(0.0));
            layers.push(Layer { title: group_title(usage.jobs, *key), colour: colour(Some(rank)), levels });
        }
        if most(&others) > 1e-4 {
            let title = if layers.is_empty() { "All jobs" } else { "Others" };
            layers.push(Layer { title: title.into(), colour: colour(None), levels: others });
        }

        let capacity = usage.capacity.total(usage.jobs, unit).count;
        let peak = most(&levels.allocated);
        // Under a capacity ten times as high, one user's jobs would be a flat line.
        let ceiling = capacity.map(|count| count as f64).filter(|count| *count <= peak * 10.0);
        let highest = ceiling.filter(|count| *count + 1e-6 >= peak).unwrap_or_else(|| round_up(peak));
        let allocated = Plot { highest, ..ALLOCATED };
        let waiting = Plot { highest: round_up(most(&levels.waiting)), ..WAITING };
        let has_waiting = most(&levels.waiting) > 0.0;
        let bottom = if has_waiting { waiting.bottom } else { allocated.bottom };

        let mut axis = Axis::new(Span { from: period.from.0 as f64, to: period.to.0 as f64 }, width);
        axis.left += text_width(&with_commas(highest.max(waiting.highest) as u64));
        axis.right = axis.right.max(axis.left + 1.0);
        let mut drawing = Drawing::new(width);
        axis.draw(axis.clock_ticks(), 12.0, bottom, &mut drawing);
        for level in [0.0, (highest / 2.0).floor(), highest] {
            allocated.mark(&axis, level, &mut drawing);
        }
        draw_stack(&axis, allocated, &layers, &mut drawing);
        drawing.label("quiet small halo", axis.left + 4.0, allocated.top - 5.0, running_title(unit));
        if let Some(count) = ceiling {
            let y = allocated.y(count);
            drawing.add("capacity", Path::default().line(axis.left, y, axis.right, y));
            let text = format!("Capacity: {}", counted(count as u64, noun(unit)));
            drawing.label("small end halo", axis.right, y - 5.0, text);
        }
        if has_waiting {
            waiting.mark(&axis, 0.0, &mut drawing);
            waiting.mark(&axis, waiting.highest, &mut drawing);
            drawing.add("queued", waiting.area(&axis, &levels.waiting));
            drawing.label("quiet small halo", axis.left + 4.0, waiting.top - 5.0, waiting_title(unit));
        }
        for bin in 0..bins {
            let tip = tip(period, bin, &layers, &levels.waiting, unit);
            let (left, right) = (left_of(&axis, bin, bins), left_of(&axis, bin + 1, bins));
            let target = Path::default().rect(left, right, allocated.top, bottom - allocated.top);
            drawing.add("hover", target).tip(tip).is_tab_stop = false;
        }
        draw_legend(&axis, bottom + LINE_HEIGHT + 4.0, &layers, &mut drawing);
        let hidden_seconds = (axis.left - MARGIN) * axis.span.length() / (axis.right - axis.left);
        Some(Self { drawing, span: Span { from: axis.span.from - hidden_seconds, to: axis.span.to } })
    }
}

fn running_title(unit: LoadUnit) -> String {
    format!("{} {}", unit.name(), if unit == LoadUnit::Jobs { "running" } else { "allocated" })
}

fn waiting_title(unit: LoadUnit) -> String {
    format!("{} {}", unit.name(), if unit == LoadUnit::Jobs { "waiting" } else { "waited for" })
}

/// The top layer is drawn first, down to the base, and each lower one covers its foot.
fn draw_stack(axis: &Axis, plot: Plot, layers: &[Layer], drawing: &mut Drawing) {
    for (place, layer) in layers.iter().enumerate().rev() {
        let top = |bin: usize| layers[..=place].iter().map(|layer| layer.levels[bin]).sum();
        drawing.add(&layer.colour, plot.area(axis, &(0..layer.levels.len()).map(top).collect::<Vec<_>>()));
    }
}

fn draw_legend(axis: &Axis, top: f64, layers: &[Layer], drawing: &mut Drawing) {
    let (mut x, mut y) = (axis.left, top);
    for layer in layers {
        let mut title: String = layer.title.chars().take(LEGEND_CHARACTERS).collect();
        if title.len() < layer.title.len() {
            title.push('…');
        }
        let width = text_width(&title) + 28.0;
        if x > axis.left && x + width > axis.right {
            (x, y) = (axis.left, y + LINE_HEIGHT);
        }
        drawing.add(&layer.colour, Path::default().rect(x, x + 10.0, y - 9.0, 10.0));
        drawing.label("", x + 14.0, y, title);
        x += width;
    }
    drawing.height = y as u32 + 6;
}

fn tip(period: Period, bin: usize, layers: &[Layer], waiting: &[f64], unit: LoadUnit) -> String {
    let time = period.from.plus((period.seconds() as f64 * (bin as f64 + 0.5) / waiting.len() as f64) as i64);
    let all = readable_mean(layers.iter().map(|layer| layer.levels[bin]).sum());
    let mut tip = format!("Around {} {}, on average\n{}: {all}", time.day(), time.short_clock(), running_title(unit));
    for layer in layers.iter().filter(|layer| layer.levels[bin] > 1e-4) {
        tip += &format!("\n· {}: {}", layer.title, readable_mean(layer.levels[bin]));
    }
    format!("{tip}\n{}: {}", waiting_title(unit), readable_mean(waiting[bin]))
}
