//! Draws any `Drawing`, with its tips on hover and on focus.

use super::browser::closest;
use crate::view::draw::{Action, Drawing, Label, Shape};
use leptos::prelude::*;
use web_sys::Event;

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
    // Its text, and where in the window it points.
    let tip = RwSignal::new(None::<(String, f64, f64)>);
    let show_tip = move |event: &Event, pointer: Option<f64>| {
        tip.set(closest(event, "path[aria-label]").and_then(|shape| {
            let bounds = shape.get_bounding_client_rect();
            Some((shape.get_attribute("aria-label")?, pointer.unwrap_or(bounds.x() + bounds.width() / 2.0), bounds.y()))
        }));
    };
    let act = move |event: &Event| {
        let index: usize = closest(event, "path")?.get_attribute("data-index")?.parse().ok()?;
        let action = drawing.read_untracked().shapes.get(index)?.action.clone()?;
        event.prevent_default();
        tip.set(None);
        on_action.map(|on_action| on_action.run(action))
    };
    let shape = move |(index, shape): (usize, Shape)| {
        let is_button = shape.action.is_some() && on_action.is_some();
        let role = shape.tip.as_ref().map(|_| if is_button { "button" } else { "img" });
        view! {
            <path
                d=shape.path
                class=shape.class
                role=role
                aria-label=shape.tip
                tabindex=shape.is_tab_stop.then_some(0)
                data-index=is_button.then_some(index)
            />
        }
    };
    let text = |label: Label| {
        view! {
            <text x=label.x y=label.y class=label.class aria-hidden="true">
                {label.text}
            </text>
        }
    };
    let tip_view = move || {
        tip.get().map(|(text, x, y)| {
            // It slides along itself as it crosses the window, so that it never leaves it.
            let across = x / window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or(x) * 100.0;
            view! {
                <div
                    class="tip"
                    aria-hidden="true"
                    style:left=format!("{x}px")
                    style:top=format!("{y}px")
                    style:translate=format!("-{across}% -100%")
                >
                    {text}
                </div>
            }
        })
    };
    let hide_on_scroll =
        window_event_listener(leptos::ev::scroll, move |_| _ = tip.try_maybe_update(|tip| (tip.take().is_some(), ())));
    on_cleanup(move || hide_on_scroll.remove());
    view! {
        <div
            on:pointermove=move |event| show_tip(&event, Some(event.client_x().into()))
            on:pointerleave=move |_| tip.set(None)
            on:focusin=move |event| show_tip(&event, None)
            on:focusout=move |_| tip.set(None)
            on:click=move |event| _ = act(&event)
            on:keydown=move |event| match event.key().as_str() {
                "Enter" | " " => _ = act(&event),
                "Escape" => tip.set(None),
                _ => {}
            }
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
            {tip_view}
        </div>
    }
    .into_any()
}
