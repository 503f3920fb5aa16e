//! Draws the steps that `srun` launched, as bars. The batch and extern steps only repeat the run.

use super::canvas::Canvas;
use crate::analysis::steps::Step;
use crate::privacy::Redactor;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::view::draw::{Path, text_width};
use crate::view::format::readable_duration;
use crate::view::tone::Tone;

const HEIGHT: f64 = 18.0;
const PITCH: f64 = HEIGHT + 2.0;
/// Steps that overlap need a row each. Past this many, they share the last.
const MAX_ROWS: usize = 8;
/// With more steps than this, the tab key passes them by. The Steps tab lists them.
const FEW_STEPS: usize = 20;
/// Past this many shapes, even a failed step is drawn only if it adds a pixel.
const MAX_SHAPES: usize = 3000;

pub struct StepBar {
    /// The longest first.
    labels: [String; 2],
    pub from: Time,
    pub to: Time,
    tone: Tone,
    pub tip: String,
}

impl StepBar {
    pub fn new(step: &Step, redactor: Redactor) -> Option<Self> {
        let (from, to) = step.span()?;
        let title = step.title(redactor);
        let length = readable_duration(step.run.seconds.unwrap_or(to.since(from)));
        let (symbol, what) = match step.state {
            Some(state) => {
                (format!("{} ", state.tone().symbol()), format!("{}, {length}", state.label().to_lowercase()))
            }
            None => (String::new(), "sampled".into()),
        };
        let labels = [format!("{symbol}{title}"), format!("{symbol}{}", redactor.step(step.id))];
        let tip = format!("Step {title}: {what}, from {} to {}", from.readable(), to.readable());
        Some(Self { labels, from, to, tone: step.state.map_or(Tone::Plain, State::tone), tip })
    }
}

struct StepRow {
    /// When its last step ended.
    free_from: Time,
    /// How far along it has been drawn, in pixels.
    drawn_to: f64,
}

/// `bars` are in order of start.
pub fn draw(bars: &[StepBar], canvas: &mut Canvas) {
    if bars.is_empty() {
        return;
    }
    canvas.name_row("Steps", canvas.y + HEIGHT / 2.0);
    let mut rows: Vec<StepRow> = Vec::new();
    for bar in bars {
        let free = rows.iter().position(|row| row.free_from <= bar.from);
        let index = free.unwrap_or(rows.len().min(MAX_ROWS - 1));
        if index == rows.len() {
            rows.push(StepRow { free_from: bar.to, drawn_to: f64::MIN });
        }
        let row = &mut rows[index];
        row.free_from = bar.to.max(bar.from.plus(1));
        let Some((x0, x1)) = canvas.axis.extent(bar.from, bar.to, 3.0) else { continue };
        let must_show = bar.tone == Tone::Bad && canvas.drawing.shapes.len() < MAX_SHAPES;
        if x1 <= row.drawn_to + 2.0 && !must_show {
            continue;
        }
        let is_over_another = x0 < row.drawn_to - 4.0;
        row.drawn_to = row.drawn_to.max(x1);
        let y = canvas.y + index as f64 * PITCH;
        let shape = canvas.drawing.add(&format!("step {}", bar.tone.class()), Path::default().rect(x0, x1, y, HEIGHT));
        shape.tip(bar.tip.clone()).is_tab_stop = bars.len() <= FEW_STEPS;
        let label = bar.labels.iter().find(|label| text_width(label) + 8.0 <= x1 - x0);
        if let Some(label) = label.filter(|_| !is_over_another) {
            canvas.drawing.label("", x0 + 5.0, y + 13.0, label);
        }
    }
    canvas.y += rows.len() as f64 * PITCH + 4.0;
}
