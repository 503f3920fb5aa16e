//! Draws any `Drawing`, with its tips on hover and on focus.

use super::browser::closest;
use crate::view::draw::{Action, Drawing, Label, Shape};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

/// A text, and the point of the window that it stands on.
#[derive(Clone)]
struct Tip {
    text: String,
    x: f64,
    y: f64,
}

impl Tip {
    /// For the shape that an event is about. It stands at the pointer, or else at the shape's middle.
    fn for_event(event: &Event, pointer_x: Option<f64>) -> Option<Self> {
        let shape = closest(event, "path[aria-label]")?;
        let bounds = shape.get_bounding_client_rect();
        let x = pointer_x.unwrap_or(bounds.x() + bounds.width() / 2.0);
        Some(Self { text: shape.get_attribute("aria-label")?, x, y: bounds.y() })
    }

    fn draw(self) -> impl IntoView {
        let Self { text, x, y } = self;
        // It slides along itself as it crosses the window, so that it never leaves it.
        let across = x / window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or(x) * 100.0;
        let translate = format!("-{across}% -100%");
        view! {
            <div class="tip" aria-hidden="true" style:left=format!("{x}px") style:top=format!("{y}px") style:translate=translate>
                {text}
            </div>
        }
    }
}

fn focus(element: Element) {
    // SVG elements have the same method.
    _ = element.unchecked_into::<HtmlElement>().focus();
}

/// On a chart of use, ← and → go from one strip of values to the next. The strips follow their plot.
fn move_along_strips(event: &KeyboardEvent) {
    let Some(shape) = closest(event, ".plot, .values") else { return };
    event.prevent_default();
    event.stop_propagation();
    let target =
        if event.key() == "ArrowLeft" { shape.previous_element_sibling() } else { shape.next_element_sibling() };
    if let Some(strip) = target.filter(|target| target.matches(".values") == Ok(true)) {
        focus(strip);
    }
}

#[component]
pub fn Chart(
    /// What it shows, for those who can't see it.
    #[prop(into)]
    label: String,
    #[prop(into)] drawing: Signal<Drawing>,
    /// Called when a shape that has an action is clicked or entered.
    #[prop(optional, into)]
    on_action: Option<Callback<Action>>,
) -> impl IntoView {
    let drawing = Memo::new(move |_| drawing.get());
    let frame = NodeRef::<leptos::html::Div>::new();
    let tip = RwSignal::new(None::<Tip>);
    let act = move |event: &Event| {
        let index: usize = closest(event, "path")?.get_attribute("data-index")?.parse().ok()?;
        let action = drawing.read_untracked().shapes.get(index)?.action.clone()?;
        event.prevent_default();
        tip.set(None);
        on_action?.run(action.clone());
        Some(action)
    };

    // An action redraws the chart. The focus then goes back to the shape with that action, or else to the chart.
    let entered = StoredValue::new(None::<Action>);
    Effect::new(move || {
        let shapes = &drawing.read().shapes;
        let Some(action) = entered.write_value().take() else { return };
        let index = shapes.iter().position(|shape| shape.action.as_ref() == Some(&action));
        request_animation_frame(move || {
            let Some(frame) = frame.try_get_untracked().flatten() else { return };
            let active = document().active_element();
            if active.as_ref().is_some_and(|active| active.tag_name() != "BODY" && !frame.contains(Some(active))) {
                return;
            }
            let shape = index.and_then(|index| frame.query_selector(&format!("[data-index='{index}']")).ok()?);
            focus(shape.unwrap_or(frame.into()));
        });
    });
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" | " " => entered.set_value(act(&event)),
        "ArrowLeft" | "ArrowRight" => move_along_strips(&event),
        "Escape" => tip.set(None),
        _ => {}
    };
    // A tip stays where it is put, so it goes when the page scrolls.
    let on_scroll = window_event_listener(leptos::ev::scroll, move |_| {
        if tip.try_read_untracked().is_some_and(|tip| tip.is_some()) {
            tip.set(None);
        }
    });
    on_cleanup(move || on_scroll.remove());

    let shape = move |(index, shape): (usize, Shape)| {
        let is_button = shape.action.is_some() && on_action.is_some();
        let role = shape.tip.as_ref().map(|_| if is_button { "button" } else { "img" });
        let tabindex = shape.tip.as_ref().map(|_| if shape.is_tab_stop { 0 } else { -1 });
        view! {
            <path d=shape.path class=shape.class role=role aria-label=shape.tip tabindex=tabindex data-index=is_button.then_some(index) />
        }
    };
    let text = |label: Label| {
        view! { <text x=label.x y=label.y class=label.class aria-hidden="true">{label.text}</text> }
    };
    view! {
        <div
            class="chart-frame"
            tabindex="-1"
            node_ref=frame
            on:pointermove=move |event| tip.set(Tip::for_event(&event, Some(event.client_x().into())))
            on:pointerleave=move |_| tip.set(None)
            on:focusin=move |event| tip.set(Tip::for_event(&event, None))
            on:focusout=move |_| _ = tip.try_set(None)
            on:click=move |event| _ = act(&event)
            on:keydown=on_key
        >
            <svg
                class="chart"
                role="group"
                aria-label=label
                width=move || drawing.read().width
                height=move || drawing.read().height
                viewBox=move || drawing.with(|drawing| format!("0 0 {} {}", drawing.width, drawing.height))
            >
                <g>{move || drawing.read().shapes.iter().cloned().enumerate().map(shape).collect_view()}</g>
                <g>{move || drawing.read().labels.iter().cloned().map(text).collect_view()}</g>
            </svg>
            {move || tip.get().map(Tip::draw)}
        </div>
    }
    .into_any()
}
