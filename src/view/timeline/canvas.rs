//! A timeline's drawing while it is being made: rows are added from the top down, on one axis at a time.

use crate::slurm::time::Time;
use crate::view::draw::axis::{Axis, Span};
use crate::view::draw::{Drawing, Path};

/// Narrower than this, the axis takes the whole width, and rows have their names above them or none.
const WIDE: u32 = 640;
/// On the left, for a row's name and a chart's scale.
const NAME_GUTTER: f64 = 76.0;
const NAME_AND_SCALE_GUTTER: f64 = 124.0;
/// On the right, for the labels of a chart's lines.
const LABEL_GUTTER: f64 = 190.0;
const SCALE_HEIGHT: f64 = 18.0;
const BEAM_HEIGHT: f64 = 14.0;

pub struct Canvas {
    pub drawing: Drawing,
    pub axis: Axis,
    /// Where the next row starts.
    pub y: f64,
    pub is_wide: bool,
    /// Where the grid lines of the present axis start, if it has a scale.
    grid_top: Option<f64>,
}

impl Canvas {
    pub fn new(span: Span, width: u32, has_charts: bool) -> Self {
        let is_wide = width >= WIDE;
        let mut axis = Axis::new(span, width);
        if is_wide && has_charts {
            axis.left = NAME_AND_SCALE_GUTTER;
            axis.right -= LABEL_GUTTER;
        } else if is_wide {
            axis.left = NAME_GUTTER;
        }
        Self { drawing: Drawing::new(width), axis, y: 0.0, is_wide, grid_top: None }
    }

    /// Writes a row's name in the gutter, level with `middle`.
    pub fn name_row(&mut self, name: &str, middle: f64) {
        if self.is_wide {
            self.drawing.label("quiet", 0.0, middle + 4.0, name);
        }
    }

    /// Adds a row of clock times, whose grid lines run down behind the rows that follow.
    pub fn draw_scale(&mut self) {
        self.axis.draw(self.axis.clock_ticks(), self.y + 12.0, self.y + SCALE_HEIGHT, &mut self.drawing);
        self.y += SCALE_HEIGHT;
        self.grid_top = Some(self.y);
    }

    fn end_grid(&mut self) {
        let Some(top) = self.grid_top.take() else { return };
        let mut lines = Path::default();
        for (time, _) in self.axis.clock_ticks() {
            lines = lines.line(self.axis.x(time), top, self.axis.x(time), self.y);
        }
        self.drawing.add("grid", lines);
        // What comes first is drawn underneath.
        self.drawing.shapes.rotate_right(1);
    }

    /// From here down the axis shows `lens`. A beam leads from its place on the axis above.
    pub fn magnify(&mut self, lens: Span) {
        let Axis { left, right, .. } = self.axis;
        let x = |seconds: f64| self.axis.x(Time(seconds as i64)).clamp(left, right);
        let (from, to) = (x(lens.from) - 1.0, x(lens.to) + 1.0);
        let top = self.grid_top.unwrap_or(self.y);
        let bottom = self.y + BEAM_HEIGHT;
        self.drawing.add("window", Path::default().rect(from, to, top, self.y - top));
        self.drawing
            .add("beam", Path::default().polygon([(from, self.y), (to, self.y), (right, bottom), (left, bottom)]));
        self.end_grid();
        self.y = bottom;
        self.axis.span = lens;
    }

    pub fn finish(mut self) -> Drawing {
        self.end_grid();
        Drawing { height: self.y as u32 + 2, ..self.drawing }
    }
}
