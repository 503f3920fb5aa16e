//! Maps between the scroll position and a log's rows. Only a window of rows is on the page, and they wrap to any
//! height. The rest is empty space above and below, in proportion to the rows that it stands for.

use crate::view::log::window::LogWindow;
use leptos::html::Div;
use leptos::prelude::*;
use std::ops::Range;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// Of a row that doesn't wrap. Also in `style/log.css`.
const ROW_HEIGHT: f64 = 19.0;
/// Firefox lays out nothing taller than 17 million pixels, and positions lose their fractions well before that.
const MAX_HEIGHT: f64 = 4_000_000.0;
/// The next window is asked for when the rows in sight come this near to the end of the present one.
const SPARE_ROWS: u32 = 70;

#[derive(Clone, Copy)]
pub struct Scroller {
    pub frame: NodeRef<Div>,
    pub rows: NodeRef<Div>,
    /// What is on the page.
    pub window: RwSignal<Option<LogWindow>>,
}

/// Where the window is among all the rows.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    first: u32,
    end: u32,
    total: u32,
}

impl Extent {
    fn pixels_per_row(self) -> f64 {
        ROW_HEIGHT.min(MAX_HEIGHT / f64::from(self.total))
    }

    pub fn space_above(self) -> f64 {
        (f64::from(self.first) * self.pixels_per_row()).ceil()
    }

    pub fn space_below(self) -> f64 {
        (f64::from(self.total - self.end) * self.pixels_per_row()).ceil()
    }
}

impl Scroller {
    pub fn new() -> Self {
        Self { frame: NodeRef::new(), rows: NodeRef::new(), window: RwSignal::new(None) }
    }

    pub fn extent(self) -> Extent {
        let extent = |window: &LogWindow| {
            let end = window.rows_before + window.rows.len() as u32;
            Extent { first: window.rows_before, end, total: end + window.rows_after }
        };
        self.window.read().as_ref().map(extent).unwrap_or_default()
    }

    fn elements(self) -> impl Iterator<Item = HtmlElement> {
        let first = self.rows.get_untracked().and_then(|rows| rows.first_element_child());
        std::iter::successors(first, |row| row.next_element_sibling()).map(JsCast::unchecked_into)
    }

    /// The row at this many pixels from the top of the log, with a fraction for how far down it.
    fn row_at(self, y: f64) -> f64 {
        let extent = self.extent();
        if y < extent.space_above() {
            return (y / extent.pixels_per_row()).min(extent.first.into());
        }
        let mut bottom = extent.space_above();
        for (row, element) in (extent.first..).zip(self.elements()) {
            let (top, height) = (f64::from(element.offset_top()), f64::from(element.offset_height()));
            bottom = top + height;
            if y < bottom {
                return f64::from(row) + (y - top) / height;
            }
        }
        f64::from(extent.end) + (y - bottom) / extent.pixels_per_row()
    }

    /// The reverse of `row_at`.
    fn top_of(self, row: f64) -> f64 {
        let extent = self.extent();
        let Some(index) = (row as u32).checked_sub(extent.first) else { return row * extent.pixels_per_row() };
        if let Some(element) = self.elements().nth(index as usize) {
            return f64::from(element.offset_top()) + row.fract() * f64::from(element.offset_height());
        }
        let bottom = self.elements().last().map_or(0, |last| last.offset_top() + last.offset_height());
        f64::from(bottom) + (row - f64::from(extent.end)) * extent.pixels_per_row()
    }

    pub fn rows_in_sight(self) -> Range<f64> {
        let Some(frame) = self.frame.get_untracked() else { return 0.0..0.0 };
        let (extent, top) = (self.extent(), frame.scroll_top());
        let bottom = top + frame.client_height();
        // In a very long log, the last screenful of empty space stands for many screens of rows.
        if extent.end < extent.total && bottom + 1 >= frame.scroll_height() {
            return extent.total.into()..extent.total.into();
        }
        self.row_at(top.into())..self.row_at(bottom.into())
    }

    pub fn lines_in_sight(self) -> Option<Range<u32>> {
        let (rows, window) = (self.rows_in_sight(), self.window.read());
        let window = window.as_ref()?;
        let at =
            |row: f64| window.rows.get((row as u32).saturating_sub(window.rows_before) as usize).or(window.rows.last());
        Some(at(rows.start)?.lines().start..at(rows.end)?.lines().end)
    }

    /// The row to ask for a window around, if the present one is running out.
    pub fn row_to_load(self) -> Option<u32> {
        let (extent, rows) = (self.extent(), self.rows_in_sight());
        let (top, bottom) = (rows.start as u32, rows.end as u32);
        let is_short_above = extent.first > 0 && top < extent.first + SPARE_ROWS;
        let is_short_below = extent.end < extent.total && bottom + SPARE_ROWS > extent.end;
        if is_short_above || is_short_below { Some(top) } else { None }
    }

    /// `share` is how far down the frame the row is put: 0 is the top.
    pub fn scroll_to(self, row: f64, share: f64) {
        let Some(frame) = self.frame.get_untracked() else { return };
        let top = (self.top_of(row) - share * f64::from(frame.client_height())).round() as i32;
        // Setting it would stop a smooth scroll, even if nothing changed.
        if top != frame.scroll_top() {
            frame.set_scroll_top(top);
        }
    }
}
