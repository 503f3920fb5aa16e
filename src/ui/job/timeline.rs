//! The timeline's card.

use super::{Choice, Job};
use crate::session::job::{TimelineQuery, TimelineView};
use crate::ui::browser::width_of;
use crate::ui::chart::Chart;
use crate::ui::client::{Query, query};
use crate::ui::parts::list;
use crate::ui::zoom::Zoom;
use crate::view::draw::{Action, Drawing};
use leptos::prelude::*;
use std::time::Duration;

/// A4 and Letter, less their margins, in CSS pixels.
const PAPER_WIDTH: u32 = 700;

fn drawing(timeline: Query<TimelineView>) -> Signal<Drawing> {
    Signal::derive(move || timeline.value.get().and_then(|view| view.picture).unwrap_or_default().drawing)
}

#[component]
pub(super) fn Timeline(job: Job) -> impl IntoView {
    let frame = NodeRef::new();
    let width = width_of(frame);
    let timeline: Query<TimelineView> = query(move || {
        // A step's samples have no marks.
        let Choice { step, record } = job.choice.get();
        let chosen = record.filter(|_| step.is_none());
        Some(TimelineQuery { job: job.address.get_value(), view: job.shown.view.get(), width: width.get()?, chosen })
    });
    let picture = Memo::new(move |_| timeline.value.get()?.picture);
    let spans = Signal::derive(move || picture.read().as_ref().map(|picture| (picture.span, picture.bounds)));
    let ends = Signal::derive(move || picture.read().as_ref().map(|picture| (picture.left, picture.right)));
    let zoom = Zoom::new(job.shown.view, spans, frame).between(ends);

    // Printing does not wait for an answer, so the picture for paper is asked for once the one on screen is drawn.
    let is_drawn = RwSignal::new(false);
    set_timeout(move || _ = is_drawn.try_set(true), Duration::from_millis(500));
    let for_paper = query(move || {
        let job = job.address.get_value();
        is_drawn.get().then_some(TimelineQuery { job, view: None, width: PAPER_WIDTH, chosen: None })
    });

    let choose = move |action| {
        if let Action::Choose(record) = action {
            job.show_fields(Choice { step: None, record: Some(record) });
        }
    };
    let shows_text = RwSignal::new(false);
    view! {
        <section class="card timeline" class:blank=move || picture.read().is_none()>
            <div class="bar">
                <h2>"Timeline"</h2>
                <span class="quiet">{move || timeline.map(|timeline| timeline.clock.clone())}</span>
                <button
                    type="button"
                    class="link push screen-only"
                    aria-expanded=move || shows_text.get().to_string()
                    on:click=move |_| shows_text.update(|shows| *shows = !*shows)
                >
                    "As text"
                </button>
                {zoom.buttons()}
            </div>
            <div
                class="zoomable"
                tabindex="0"
                role="group"
                aria-label="Timeline. The arrow keys zoom and pan. On a chart, they go through its values."
                node_ref=frame
                on:wheel=move |event| zoom.on_wheel(event)
                on:pointerdown=move |event| zoom.on_down(event)
                on:pointermove=move |event| zoom.on_move(event)
                on:pointerup=move |event| zoom.on_up(event)
                on:pointercancel=move |event| zoom.on_up(event)
            >
                <Chart label="Phases, captures and use" drawing=drawing(timeline) on_action=choose />
            </div>
            <div class="print-only">
                <Chart label="Timeline" drawing=drawing(for_paper) />
            </div>
            <Show when=move || shows_text.get()>{move || timeline.map(|timeline| list(timeline.in_words.clone()))}</Show>
        </section>
    }
}
