//! The timeline's card.

use super::{Choice, ShownJob};
use crate::analysis::draw::Action;
use crate::session::protocol::{Request, TimelineView};
use crate::ui::browser::width_of;
use crate::ui::chart::Chart;
use crate::ui::client::{Query, query};
use crate::ui::parts::list;
use crate::ui::zoom::Zoom;
use leptos::prelude::*;

#[component]
pub(super) fn Timeline(job: StoredValue<String>, choice: RwSignal<Choice>) -> impl IntoView {
    let (view, frame) = (expect_context::<ShownJob>().view, NodeRef::new());
    let width = width_of(frame);
    let chosen = move || Some(choice.get()).filter(|choice| choice.step.is_none())?.record;
    let timeline: Query<TimelineView> = query(move || {
        Some(Request::Timeline { job: job.get_value(), view: view.get(), width: width.get()?, chosen: chosen() })
    });
    let zoom = Zoom::new(
        view,
        Signal::derive(move || {
            timeline.map(|timeline| timeline.picture.as_ref().map(|picture| (picture.span, picture.bounds)))?
        }),
        frame,
    );
    let drawing = Signal::derive(move || {
        timeline.map(|timeline| Some(timeline.picture.as_ref()?.drawing.clone())).flatten().unwrap_or_default()
    });
    let choose = move |action| {
        if let Action::Choose(record) = action {
            choice.set(Choice { step: None, record: Some(record) });
        }
    };
    let has_picture = Memo::new(move |_| timeline.map(|timeline| timeline.picture.is_some()));
    let in_words = Memo::new(move |_| timeline.map(|timeline| timeline.in_words.clone()).unwrap_or_default());
    view! {
        <section class="card timeline">
            <div class="bar">
                <h2>"Timeline"</h2>
                <span class="quiet">{move || timeline.map(|timeline| if timeline.picture.is_some() { timeline.clock.clone() } else { "These files give no times that can be placed.".into() })}</span>
                {move || (has_picture.get() == Some(true)).then(|| zoom.buttons())}
            </div>
            <div
                class="zoomable"
                tabindex="0"
                role="group"
                aria-label="Timeline. The arrow keys zoom and pan."
                node_ref=frame
                on:wheel=move |event| zoom.on_wheel(event)
                on:pointerdown=move |event| zoom.on_down(event)
                on:pointermove=move |event| zoom.on_move(event)
                on:pointerup=move |event| zoom.on_up(event)
                on:pointercancel=move |event| zoom.on_up(event)
            >
                <Chart label="Phases, captures and use" drawing on_action=choose />
            </div>
            {move || (has_picture.get() == Some(true)).then(|| view! { <details><summary>"As text"</summary>{move || list(in_words.get())}</details> })}
        </section>
    }
}
