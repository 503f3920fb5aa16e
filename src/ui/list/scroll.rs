//! Maps between the table's scroll position and its rows, and keeps that position in the router.

use crate::ui::browser::size_of;
use crate::ui::route::Router;
use crate::ui::zoom::wheel_pixels;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::WheelEvent;

/// Also in `style/list.css`. The header is one row high too.
pub const ROW_HEIGHT: f64 = 32.0;
/// Firefox lays out nothing taller than 17 million pixels, and positions lose their fractions well before that.
const MAX_HEIGHT: f64 = 4_000_000.0;

#[derive(Clone, Copy)]
pub struct Scroller {
    router: Router,
    frame: NodeRef<Div>,
    size: Memo<Option<(u32, u32)>>,
    /// How many rows there are.
    total: Memo<u32>,
    /// A position that was set here, whose echo may come after the router has moved on.
    last_set: StoredValue<Option<i32>>,
}

impl Scroller {
    pub fn new(frame: NodeRef<Div>, total: Memo<u32>) -> Self {
        let router: Router = expect_context();
        let scroller = Self { router, frame, size: size_of(frame), total, last_set: StoredValue::new(None) };
        // The position follows the router's, once there is room to scroll in.
        Effect::new(move || {
            router.scroll.track();
            router.scroll_left.track();
            if total.get() > 0 {
                request_animation_frame(move || scroller.follow_router());
            }
        });
        scroller
    }

    fn follow_router(self) {
        let Some(frame) = self.frame.try_get_untracked().flatten() else { return };
        let (top, left) = (self.router.scroll.get_untracked(), self.router.scroll_left.get_untracked());
        if (f64::from(frame.scroll_top()) - top).abs() >= 1.0 {
            frame.set_scroll_top(top as i32);
            self.last_set.set_value(Some(frame.scroll_top()));
        }
        if (f64::from(frame.scroll_left()) - left).abs() >= 1.0 {
            frame.set_scroll_left(left as i32);
        }
    }

    pub fn on_scroll(self) {
        let Some(frame) = self.frame.try_get_untracked().flatten() else { return };
        if self.last_set.write_value().take() != Some(frame.scroll_top()) {
            self.router.scroll.set(frame.scroll_top().into());
        }
        self.router.scroll_left.set(frame.scroll_left().into());
    }

    /// Of all the rows together.
    pub fn height(self) -> f64 {
        (f64::from(self.total.get()) * ROW_HEIGHT).min(MAX_HEIGHT)
    }

    fn rows_in_view(self) -> f64 {
        self.size.get().map_or(0.0, |(_, height)| f64::from(height) / ROW_HEIGHT - 1.0)
    }

    /// Past `MAX_HEIGHT`, a row takes fewer pixels of scrolling than it is high.
    fn pixels_per_row(self) -> f64 {
        let in_view = self.rows_in_view();
        if self.height() < MAX_HEIGHT {
            return ROW_HEIGHT;
        }
        (MAX_HEIGHT - in_view * ROW_HEIGHT) / (f64::from(self.total.get()) - in_view)
    }

    pub fn top_row(self) -> f64 {
        self.router.scroll.get() / self.pixels_per_row()
    }

    /// Where a row is drawn, from the top of all the rows.
    pub fn offset_of(self, row: u32) -> f64 {
        self.router.scroll.get() + (f64::from(row) - self.top_row()) * ROW_HEIGHT
    }

    pub fn bring_into_view(self, row: u32) {
        let top = self.top_row().min(row.into()).max(f64::from(row) + 1.0 - self.rows_in_view()).max(0.0);
        self.router.scroll.set((top * self.pixels_per_row()).round());
    }

    /// In a very long list, one notch left to the browser would pass a screenful of rows.
    pub fn on_wheel(self, event: &WheelEvent) {
        let is_downwards = !event.ctrl_key() && !event.shift_key() && event.delta_y().abs() > event.delta_x().abs();
        if !is_downwards || self.pixels_per_row() >= ROW_HEIGHT {
            return;
        }
        let last_top = f64::from(self.total.get()) - self.rows_in_view();
        let wanted =
            (self.top_row() + wheel_pixels(event).1 / ROW_HEIGHT).min(last_top).max(0.0) * self.pixels_per_row();
        if (wanted - self.router.scroll.get()).abs() > 0.01 {
            event.prevent_default();
            self.router.scroll.set(wanted);
        }
    }
}
