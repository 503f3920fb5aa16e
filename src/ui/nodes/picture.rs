//! The map's colours and marks, and their legend.

use crate::ui::client::Query;
use crate::view::nodes::grid::{BINS_PER_CELL, CELL_PIXELS, Grid, ROW_PIXELS};
use crate::view::nodes::map::{Map, cross, diamond};
use crate::view::nodes::paint::Swatch;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

/// `grid` is what is in view now. The last picture is moved and stretched to fit it, until the worker sends the next.
#[component]
pub fn Picture(map: Query<Map>, grid: Signal<Grid>) -> impl IntoView {
    let canvas = NodeRef::<leptos::html::Canvas>::new();
    Effect::new(move || {
        if let Some(canvas) = canvas.get() {
            map.map(|map| paint(&canvas, map));
        }
    });
    let transform = move || {
        let grid = grid.get();
        let drawn = map.map(|map| map.span).unwrap_or(grid.span);
        let (left, scale) = (grid.share_along(drawn.from), drawn.length() / grid.span.length());
        format!("translateX({}%) scaleX({scale})", left * 100.0)
    };
    let view_box =
        move || map.map(|map| format!("0 0 {} {}", map.cells * CELL_PIXELS, map.rows.len() as u32 * ROW_PIXELS));
    let marks = move || map.map(|map| format!("{}{}", map.crosses, map.diamonds));
    view! {
        <div class="picture" style:transform=transform aria-hidden="true">
            <canvas node_ref=canvas></canvas>
            <svg class="node-marks" viewBox=view_box preserveAspectRatio="none">
                <path class="frame" d=move || map.map(|map| map.frames.clone()) />
                <path class="halo" d=marks />
                <path class="cross" d=move || map.map(|map| map.crosses.clone()) />
                <path class="diamond" d=move || map.map(|map| map.diamonds.clone()) />
            </svg>
        </div>
    }
}

/// The canvas has one pixel for each bin of each row, and the style sheet enlarges it.
fn paint(canvas: &HtmlCanvasElement, map: &Map) {
    canvas.set_width(map.cells * BINS_PER_CELL);
    canvas.set_height(map.rows.len() as u32);
    let Ok(Some(context)) = canvas.get_context("2d") else { return };
    let context: CanvasRenderingContext2d = context.unchecked_into();
    for layer in &map.layers {
        context.set_fill_style_str(&layer.swatch.colour);
        for stripe in &layer.stripes {
            context.fill_rect(stripe.first_bin.into(), stripe.row.into(), stripe.bins.into(), 1.0);
        }
    }
}

#[component]
pub fn Legend(map: Query<Map>) -> impl IntoView {
    let swatches = Memo::new(move |_| {
        map.map(|map| map.layers.iter().map(|layer| layer.swatch.clone()).collect::<Vec<_>>()).unwrap_or_default()
    });
    let swatch = |Swatch { colour, text }| {
        view! { <li><i style:color=colour></i>{text}</li> }
    };
    let mark = |class: &'static str, path: String, text: &'static str| {
        view! {
            <li>
                <svg class="node-marks" viewBox="0 0 12 12" aria-hidden="true"><path class=class d=path /></svg>
                {text}
            </li>
        }
    };
    view! {
        <ul class="node-legend" aria-label="Legend">
            <li><i style:color="transparent"></i>"no job"</li>
            {move || swatches.get().into_iter().map(swatch).collect_view()}
            {mark("cross", cross(5, 6), "a job failed")}
            {mark("diamond", diamond(5, 6), "node failure")}
        </ul>
    }
}
