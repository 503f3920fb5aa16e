//! Draws the captures, as marks on a rail.

use super::canvas::Canvas;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::view::draw::axis::Axis;
use crate::view::draw::{Action, Path, Row, text_width};

/// Closer than this, captures are drawn as a strip with only some as marks.
const MARK_SPACING: usize = 13;
/// With more marks than this, only changes are labelled and stop the tab key.
const FEW_MARKS: usize = 12;

/// One capture.
pub struct Mark {
    pub time: Time,
    /// Its place among the field table's records.
    pub index: u32,
    pub state: Option<State>,
    /// Whether anything but the clocks and the usage differs from the capture before.
    pub is_change: bool,
}

impl Mark {
    pub fn tip(&self) -> String {
        let state = self.state.map_or("state unknown", State::label);
        format!("Capture {} at {}: {state}", self.index + 1, self.time.readable())
    }

    /// The longest first.
    fn labels(&self) -> Vec<String> {
        match self.state {
            Some(state) if self.is_change => {
                vec![format!("{} {}", self.time.clock(), state.label()), self.time.clock()]
            }
            _ => vec![self.time.clock()],
        }
    }
}

/// The marks that there is room for. The chosen capture gets its place first, then the changes, then the rest.
fn spaced<'a>(marks: &'a [Mark], chosen: Option<u32>, axis: &Axis) -> Vec<&'a Mark> {
    let chosen = marks.iter().filter(|mark| Some(mark.index) == chosen);
    let changes = marks.iter().filter(|mark| mark.is_change);
    let mut is_taken = vec![false; axis.right as usize + 2 * MARK_SPACING];
    let mut placed = Vec::new();
    for mark in chosen.chain(changes).chain(marks) {
        let pixel = axis.x(mark.time) as usize;
        if !is_taken[pixel] {
            is_taken[pixel.saturating_sub(MARK_SPACING - 1)..pixel + MARK_SPACING].fill(true);
            placed.push(mark);
        }
    }
    placed
}

/// `marks` are in order of time.
pub fn draw(marks: &[Mark], chosen: Option<u32>, canvas: &mut Canvas) {
    if marks.is_empty() {
        return;
    }
    let (axis, y) = (canvas.axis, canvas.y + 8.0);
    canvas.y += 31.0;
    canvas.name_row(if marks.len() == 1 { "Capture" } else { "Captures" }, y);
    let drawing = &mut canvas.drawing;
    drawing.add("rail", Path::default().line(axis.left, y, axis.right, y));

    let first = marks.partition_point(|mark| (mark.time.0 as f64) < axis.span.from);
    let end = marks.partition_point(|mark| mark.time.0 as f64 <= axis.span.to);
    let in_view = &marks[first..end];
    let mut placed = spaced(in_view, chosen, &axis);
    let is_crowded = placed.len() < in_view.len();
    if is_crowded {
        let mut pixels: Vec<_> = in_view.iter().map(|mark| axis.x(mark.time).round()).collect();
        pixels.dedup();
        drawing.add("ticks", pixels.into_iter().fold(Path::default(), |path, x| path.line(x, y - 4.0, x, y + 4.0)));
    }

    let is_chosen = |mark: &Mark| Some(mark.index) == chosen;
    let stands_out = |mark: &Mark| in_view.len() <= FEW_MARKS || mark.is_change || is_chosen(mark);
    let mut row = Row::new(drawing);
    for mark in placed.iter().filter(|mark| stands_out(mark)) {
        for text in mark.labels() {
            let width = text_width(&text);
            if let Some(left) = row.claim(axis.x(mark.time), width, 0.5) {
                let class = if is_chosen(mark) { "strong halo middle" } else { "quiet halo middle" };
                drawing.label(class, left + width / 2.0, y + 20.0, text);
                break;
            }
        }
    }

    // The tab key goes through them in the order that they are drawn.
    placed.sort_by_key(|mark| mark.time);
    for mark in placed {
        let class = match (mark.is_change, is_chosen(mark)) {
            (true, true) => "mark change chosen",
            (true, false) => "mark change",
            (false, true) => "mark chosen",
            (false, false) if is_crowded => "mark faint",
            (false, false) => "mark",
        };
        let shape = drawing.add(class, Path::default().circle(axis.x(mark.time), y, 6)).tip(mark.tip());
        shape.action = Some(Action::Choose(mark.index));
        shape.is_tab_stop = stands_out(mark);
    }
}
