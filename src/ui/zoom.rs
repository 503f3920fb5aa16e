//! Zooming and panning an axis by wheel, drag, touch and keys. The job's timeline and the list share it.

use super::browser::{is_in, on_key};
use super::parts::button;
use crate::view::draw::axis::{MARGIN, Span};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent, WheelEvent};

const ZOOM_STEP: f64 = 1.6;
const PAN_STEP: f64 = 0.15;
/// A press that moves less than this is a click.
const DRAG_PIXELS: f64 = 4.0;
/// A wheel that is scrolling the page goes on doing so as the chart passes under it.
const SCROLL_REST_MILLIS: f64 = 400.0;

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
    /// Each pressed pointer, and where it was last.
    pointers: StoredValue<Vec<(i32, f64)>>,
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
        on_key(move |key, event| {
            // Elsewhere the arrows scroll the page.
            let key = match key.strip_prefix("Arrow").filter(|_| is_in(event, ".zoomable")) {
                Some("Up") => "w",
                Some("Down") => "s",
                Some("Left") => "a",
                Some("Right") => "d",
                _ => key,
            };
            match key {
                "w" | "W" | "+" | "=" => zoom.apply(1.0 / ZOOM_STEP, 0.5, 0.0),
                "s" | "S" | "-" => zoom.apply(ZOOM_STEP, 0.5, 0.0),
                "a" | "A" => zoom.apply(1.0, 0.5, -PAN_STEP),
                "d" | "D" => zoom.apply(1.0, 0.5, PAN_STEP),
                "0" => view.set(None),
                _ => return false,
            }
            true
        });
        zoom
    }

    /// For an axis that leaves room for labels at its sides. `ends` are in pixels from the element's left edge.
    pub fn between(self, ends: Signal<Option<(f64, f64)>>) -> Self {
        Self { ends: Some(ends), ..self }
    }

    fn apply(self, factor: f64, anchor: f64, shift: f64) {
        if let Some((drawn, bounds)) = self.frame.get_untracked() {
            self.view.update(|view| *view = Some(view.unwrap_or(drawn).moved(factor, anchor, shift, bounds)));
        }
    }

    fn share_along(self, x: f64) -> f64 {
        let Some(axis) = self.axis.get_untracked() else { return 0.5 };
        match self.ends.and_then(|ends| ends.get_untracked()) {
            Some((left, right)) => (x - axis.get_bounding_client_rect().x() - left) / (right - left).max(1.0),
            None => share_along(&axis, x),
        }
    }

    pub fn on_wheel(self, event: WheelEvent) {
        let (across, down) = wheel_pixels(&event);
        let is_widest = self
            .view
            .get_untracked()
            .is_none_or(|view| self.frame.get_untracked().is_none_or(|(_, bounds)| view.length() >= bounds.length()));
        let is_scrolling = event.time_stamp() - self.scrolled_at.get_value() < SCROLL_REST_MILLIS
            || (down > across.abs() && is_widest);
        if is_scrolling && !event.ctrl_key() {
            return;
        }
        event.prevent_default();
        if across.abs() > down.abs() || event.shift_key() {
            self.apply(1.0, 0.5, (across + down) / 1000.0);
        } else {
            self.apply((down.clamp(-200.0, 200.0) / 300.0).exp(), self.share_along(event.client_x().into()), 0.0);
        }
    }

    pub fn on_down(self, event: PointerEvent) {
        if event.button() == 0 {
            self.pointers.update_value(|pointers| {
                pointers.retain(|_| !event.is_primary());
                pointers.push((event.pointer_id(), event.client_x().into()));
            });
            self.is_dragging.set_value(false);
        }
    }

    pub fn on_move(self, event: PointerEvent) {
        let (pointers, x) = (self.pointers.get_value(), f64::from(event.client_x()));
        let Some(index) =
            pointers.iter().position(|(id, _)| *id == event.pointer_id()).filter(|_| event.buttons() != 0)
        else {
            return;
        };
        let from = pointers[index].1;
        if !self.is_dragging.get_value() && (x - from).abs() < DRAG_PIXELS {
            return;
        }
        // Captured only now, or a click would go to the whole chart and not to a mark.
        event.current_target().map(|target| target.unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
        self.is_dragging.set_value(true);
        self.pointers.write_value()[index].1 = x;
        match pointers.iter().find(|(id, _)| *id != event.pointer_id()) {
            Some((_, other)) => self.apply(
                (from - other).abs().max(DRAG_PIXELS) / (x - other).abs().max(DRAG_PIXELS),
                self.share_along(*other),
                0.0,
            ),
            None => self.apply(1.0, 0.5, self.share_along(from) - self.share_along(x)),
        }
    }

    pub fn on_up(self, event: PointerEvent) {
        self.pointers.write_value().retain(|(id, _)| *id != event.pointer_id());
    }

    pub fn buttons(self) -> AnyView {
        view! {
            <div class="buttons">
                <button type="button" aria-label="Zoom out" on:click=move |_| self.apply(ZOOM_STEP, 0.5, 0.0)>
                    "−"
                </button>
                <button type="button" aria-label="Zoom in" on:click=move |_| self.apply(1.0 / ZOOM_STEP, 0.5, 0.0)>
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
