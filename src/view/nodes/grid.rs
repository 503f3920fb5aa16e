//! The map's geometry, which the worker and the page share.

use crate::view::draw::axis::{MARGIN, Span};

pub const ROW_PIXELS: u32 = 18;
/// A cell is what can be clicked, and has room for one mark.
pub const CELL_PIXELS: u32 = 9;
/// Colour is finer than that.
pub const BINS_PER_CELL: u32 = 3;
/// Enough for an 8K screen.
const MAX_CELLS: u32 = 1000;

/// A span of time, cut into cells.
#[derive(Clone, Copy)]
pub struct Grid {
    pub span: Span,
    pub cells: u32,
}

impl Grid {
    /// `width` is the axis's, with its margins.
    pub fn new(span: Span, width: u32) -> Self {
        Self { span, cells: (width.saturating_sub(2 * MARGIN as u32) / CELL_PIXELS).clamp(1, MAX_CELLS) }
    }

    /// From 0 at the span's start to 1 at its end.
    pub fn share_along(self, seconds: f64) -> f64 {
        (seconds - self.span.from) / self.span.length()
    }

    /// The cell at a time, or the nearest.
    pub fn column(self, seconds: f64) -> u32 {
        ((self.share_along(seconds) * f64::from(self.cells)) as u32).min(self.cells - 1)
    }

    /// `column` may be off either end.
    pub fn cell(self, column: i64) -> Span {
        let edge = |column: i64| self.span.from + self.span.length() * column as f64 / f64::from(self.cells);
        Span { from: edge(column), to: edge(column + 1) }
    }
}
