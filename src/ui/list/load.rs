//! The chart of load over time, on which a drag chooses a period.

use super::{ListState, show_only};
use crate::query::terms::{PERIOD_KEY, period_term, with_period, words};
use crate::session::list::LoadQuery;
use crate::slurm::time::Time;
use crate::ui::browser::width_of;
use crate::ui::chart::Chart;
use crate::ui::client::{Query, query};
use crate::ui::parts::{button, select};
use crate::ui::route::Router;
use crate::ui::zoom::share_along;
use crate::view::draw::axis::Span;
use crate::view::list::load::{Load, LoadUnit};
use leptos::prelude::*;
use web_sys::PointerEvent;

/// A shorter drag is a click.
const LEAST_DRAG: i32 = 4;

#[component]
pub fn LoadChart(filter: Signal<Option<String>>) -> impl IntoView {
    let (router, unit, frame): (Router, _, NodeRef<leptos::html::Div>) =
        (expect_context(), expect_context::<ListState>().load_unit, NodeRef::new());
    let width = width_of(frame);
    let load: Query<Load> =
        query(move || Some(LoadQuery { filter: filter.get()?, unit: unit.get(), width: width.get()? }));
    let period = move || words(&router.list.read().filter).find(|word| word.starts_with(PERIOD_KEY)).map(String::from);
    view! {
        <div class="bar">
            <h3>"Running and waiting"</h3>
            {select(
                "What to count",
                LoadUnit::ALL.map(|unit| unit.name().into()).into(),
                Signal::derive(move || LoadUnit::ALL.iter().position(|it| *it == unit.get()).unwrap_or(0)),
                move |index| unit.set(LoadUnit::ALL[index]),
            )}
            <span class="key running">"running"</span>
            <span class="key queued">"waiting"</span>
            <span class="quiet">{move || load.map(|load| load.peaks.clone())}</span>
            {move || match period() {
                Some(term) => button("link push", "Clear the period", move || show_only(router, &term)),
                None => view! { <span class="quiet push">"Drag to choose a period"</span> }.into_any(),
            }}
        </div>
        <PeriodDrag frame span=Signal::derive(move || load.map(|load| load.span))>
            <Chart
                label="Load over time"
                drawing=Signal::derive(move || load.map(|load| load.drawing.clone()).unwrap_or_default())
            />
        </PeriodDrag>
    }
}

/// A frame around a chart, in which a drag sets the filter's period.
#[component]
pub fn PeriodDrag(
    frame: NodeRef<leptos::html::Div>,
    /// The times at the chart's two margins.
    span: Signal<Option<Span>>,
    children: Children,
) -> impl IntoView {
    let router: Router = expect_context();
    // Where in the window the drag began, and where it is.
    let drag = RwSignal::new(None::<(i32, i32)>);
    let ends = move || {
        drag.get().map(|(from, to)| (from.min(to), from.max(to))).filter(|(left, right)| right - left >= LEAST_DRAG)
    };
    let on_move = move |event: PointerEvent| {
        drag.maybe_update(|drag| drag.as_mut().map(|(_, to)| *to = event.client_x()).is_some());
        ends().and(frame.get()).map(|frame| frame.set_pointer_capture(event.pointer_id()));
    };
    let on_up = move |_| {
        if let (Some((left, right)), Some(frame), Some(span)) = (ends(), frame.get(), span.get()) {
            let time = |x: i32| {
                Time((span.from + span.length() * share_along(&frame, x.into()).clamp(0.0, 1.0)).round() as i64)
            };
            router.change_list(|list| list.filter = with_period(&list.filter, &period_term(time(left), time(right))));
        }
        drag.set(None);
    };
    let brush = move || {
        let (left, right) = ends()?;
        let origin = frame.get()?.get_bounding_client_rect().x();
        Some(view! {
            <div
                class="dragged"
                style:left=format!("{}px", f64::from(left) - origin)
                style:width=format!("{}px", right - left)
            />
        })
    };
    view! {
        <div
            class="load"
            node_ref=frame
            on:pointerdown=move |event| drag.set(Some((event.client_x(), event.client_x())))
            on:pointermove=on_move
            on:pointerup=on_up
            on:pointercancel=move |_| drag.set(None)
        >
            {children()}
            {brush}
        </div>
    }
}
