//! Zooming and panning an axis by wheel, drag, touch and keys. The job's timeline and the list share it.

use super::browser::{is_in, on_key};
use super::parts::button;
use crate::view::draw::axis::{MARGIN, Span};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent, WheelEvent};

const ZOOM_STEP: f64 = 1.6;
const PAN_STEP: f64 = 0.15;
/// Of the axis, which runs from 0 to 1.
const MIDDLE: f64 = 0.5;
const WHEEL_PIXELS_PER_VIEW: f64 = 1000.0;
const ZOOM_PER_WHEEL_PIXEL: f64 = 1.0 / 300.0;
/// One flick of a free-spinning wheel counts as no more than this.
const MAX_WHEEL_PIXELS: f64 = 200.0;
/// A press that moves less than this is a click.
const DRAG_PIXELS: f64 = 4.0;
/// A wheel that is scrolling the page goes on doing so as the chart passes under it.
const SCROLL_REST_MILLIS: f64 = 400.0;

/// A mouse button or a finger that is down.
#[derive(Clone, Copy)]
struct Pointer {
    id: i32,
    /// Where it was last, in pixels from the window's left edge.
    x: f64,
}

#[derive(Clone, Copy)]
pub struct Zoom {
    /// `None` for the first view.
    view: RwSignal<Option<Span>>,
    /// The span last drawn, and the widest there is.
    frame: Signal<Option<(Span, Span)>>,
    /// The element that is as wide as the axis.
    axis: NodeRef<leptos::html::Div>,
    /// Where the axis starts and ends in that element, if not at its margins.
    ends: Option<Signal<Option<(f64, f64)>>>,
    pointers: StoredValue<Vec<Pointer>>,
    is_dragging: StoredValue<bool>,
    scrolled_at: StoredValue<f64>,
}

impl Zoom {
    pub fn new(
        view: RwSignal<Option<Span>>,
        frame: Signal<Option<(Span, Span)>>,
        axis: NodeRef<leptos::html::Div>,
    ) -> Self {
        let (pointers, is_dragging, scrolled_at) = Default::default();
        let zoom = Self { view, frame, axis, ends: None, pointers, is_dragging, scrolled_at };
        let listener = window_event_listener(leptos::ev::scroll, move |event| {
            _ = zoom.scrolled_at.try_set_value(event.time_stamp())
        });
        on_cleanup(move || listener.remove());
        on_key(move |key, event| zoom.on_key(key, is_in(event, ".zoomable")));
        zoom
    }

    /// For an axis that leaves room for labels at its sides. `ends` are in pixels from the element's left edge.
    pub fn between(self, ends: Signal<Option<(f64, f64)>>) -> Self {
        Self { ends: Some(ends), ..self }
    }

    /// Multiplies the length in view by `factor`. The point at `anchor`, from 0 to 1 along the axis, stays put.
    fn zoom(self, factor: f64, anchor: f64) {
        self.change_view(|view, bounds| view.moved(factor, anchor, 0.0, bounds));
    }

    /// Moves on by this share of the length in view.
    fn pan(self, shift: f64) {
        self.change_view(|view, bounds| view.moved(1.0, MIDDLE, shift, bounds));
    }

    fn change_view(self, change: impl FnOnce(Span, Span) -> Span) {
        if let Some((drawn, bounds)) = self.frame.get_untracked() {
            self.view.update(|view| *view = Some(change(view.unwrap_or(drawn), bounds)));
        }
    }

    fn is_zoomed_in(self) -> bool {
        match (self.view.get_untracked(), self.frame.get_untracked()) {
            (Some(view), Some((_, bounds))) => view.length() < bounds.length(),
            _ => false,
        }
    }

    /// Returns whether it used the key. Unless the chart has the focus, the arrows are left to scroll the page.
    fn on_key(self, key: &str, has_focus: bool) -> bool {
        if key.starts_with("Arrow") && !has_focus {
            return false;
        }
        match key {
            "ArrowUp" | "w" | "W" | "+" | "=" => self.zoom(1.0 / ZOOM_STEP, MIDDLE),
            "ArrowDown" | "s" | "S" | "-" => self.zoom(ZOOM_STEP, MIDDLE),
            "ArrowLeft" | "a" | "A" => self.pan(-PAN_STEP),
            "ArrowRight" | "d" | "D" => self.pan(PAN_STEP),
            "0" => self.view.set(None),
            _ => return false,
        }
        true
    }

    fn share_along(self, x: f64) -> f64 {
        let Some(axis) = self.axis.get_untracked() else { return MIDDLE };
        match self.ends.and_then(|ends| ends.get_untracked()) {
            Some((left, right)) => (x - axis.get_bounding_client_rect().x() - left) / (right - left).max(1.0),
            None => share_along(&axis, x),
        }
    }

    pub fn on_wheel(self, event: WheelEvent) {
        let (across, down) = wheel_pixels(&event);
        let page_is_scrolling = event.time_stamp() - self.scrolled_at.get_value() < SCROLL_REST_MILLIS;
        let cannot_zoom_out = down > across.abs() && !self.is_zoomed_in();
        // A pinch on a touchpad comes as the wheel with Ctrl.
        if (page_is_scrolling || cannot_zoom_out) && !event.ctrl_key() {
            return;
        }
        event.prevent_default();
        if across.abs() > down.abs() || event.shift_key() {
            self.pan((across + down) / WHEEL_PIXELS_PER_VIEW);
        } else {
            let factor = (down.clamp(-MAX_WHEEL_PIXELS, MAX_WHEEL_PIXELS) * ZOOM_PER_WHEEL_PIXEL).exp();
            self.zoom(factor, self.share_along(event.client_x().into()));
        }
    }

    pub fn on_down(self, event: PointerEvent) {
        if event.button() != 0 {
            return;
        }
        // The first pointer of a gesture replaces any whose release was missed.
        if event.is_primary() {
            self.pointers.write_value().clear();
        }
        self.pointers.write_value().push(Pointer { id: event.pointer_id(), x: event.client_x().into() });
        self.is_dragging.set_value(false);
    }

    pub fn on_move(self, event: PointerEvent) {
        if event.buttons() == 0 {
            return;
        }
        let pointers = self.pointers.get_value();
        let id = event.pointer_id();
        let Some(index) = pointers.iter().position(|pointer| pointer.id == id) else { return };
        let (from, to) = (pointers[index].x, f64::from(event.client_x()));
        if !self.is_dragging.get_value() && (to - from).abs() < DRAG_PIXELS {
            return;
        }
        // Captured only now, or a click would go to the whole chart and not to a mark.
        if let Some(chart) = event.current_target() {
            _ = chart.unchecked_into::<Element>().set_pointer_capture(id);
        }
        self.is_dragging.set_value(true);
        self.pointers.write_value()[index].x = to;
        match pointers.iter().find(|pointer| pointer.id != id) {
            Some(other_finger) => {
                let gap = |x: f64| (x - other_finger.x).abs().max(DRAG_PIXELS);
                self.zoom(gap(from) / gap(to), self.share_along(other_finger.x));
            }
            None => self.pan(self.share_along(from) - self.share_along(to)),
        }
    }

    pub fn on_up(self, event: PointerEvent) {
        self.pointers.write_value().retain(|pointer| pointer.id != event.pointer_id());
    }

    pub fn buttons(self) -> AnyView {
        view! {
            <div class="buttons">
                <button type="button" aria-label="Zoom out" on:click=move |_| self.zoom(ZOOM_STEP, MIDDLE)>
                    "−"
                </button>
                <button type="button" aria-label="Zoom in" on:click=move |_| self.zoom(1.0 / ZOOM_STEP, MIDDLE)>
                    "+"
                </button>
                {button("", "Fit", move || self.view.set(None))}
            </div>
        }
        .into_any()
    }
}

/// How far along an axis a point of the window is, from 0 at its start to 1 at its end.
pub fn share_along(axis: &Element, x: f64) -> f64 {
    let bounds = axis.get_bounding_client_rect();
    (x - bounds.x() - MARGIN) / (bounds.width() - 2.0 * MARGIN).max(1.0)
}

/// Across and down. Firefox may count in lines.
pub fn wheel_pixels(event: &WheelEvent) -> (f64, f64) {
    let scale = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
    (event.delta_x() * scale, event.delta_y() * scale)
}
