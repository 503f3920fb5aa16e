//! The timeline's card.

use super::{Choice, ShownJob};
use crate::session::job::{TimelineQuery, TimelineView};
use crate::ui::browser::width_of;
use crate::ui::chart::Chart;
use crate::ui::client::{Query, query};
use crate::ui::parts::list;
use crate::ui::zoom::Zoom;
use crate::view::draw::Action;
use leptos::prelude::*;

/// A4 and Letter, less their margins, in CSS pixels.
const PAPER_WIDTH: u32 = 700;

#[component]
pub(super) fn Timeline(job: StoredValue<String>, choice: RwSignal<Choice>) -> impl IntoView {
    let (view, frame) = (expect_context::<ShownJob>().view, NodeRef::new());
    let width = width_of(frame);
    let chosen = move || Some(choice.get()).filter(|choice| choice.step.is_none())?.record;
    let timeline: Query<TimelineView> = query(move || {
        Some(TimelineQuery { job: job.get_value(), view: view.get(), width: width.get()?, chosen: chosen() })
    });
    let zoom = Zoom::new(
        view,
        Signal::derive(move || {
            timeline.map(|timeline| timeline.picture.as_ref().map(|picture| (picture.span, picture.bounds)))?
        }),
        frame,
    );
    let drawing_of = |timeline: Query<TimelineView>| {
        Signal::derive(move || {
            timeline.map(|timeline| Some(timeline.picture.as_ref()?.drawing.clone())).flatten().unwrap_or_default()
        })
    };
    // Printing does not wait for an answer, so the picture for paper is asked for once the one on screen is drawn.
    let is_drawn = RwSignal::new(false);
    set_timeout(move || _ = is_drawn.try_set(true), std::time::Duration::from_millis(500));
    let for_paper = query(move || {
        is_drawn.get().then(|| TimelineQuery { job: job.get_value(), view: None, width: PAPER_WIDTH, chosen: None })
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
                <span class="quiet">
                    {move || {
                        timeline
                            .map(|timeline| {
                                if timeline.picture.is_some() {
                                    timeline.clock.clone()
                                } else {
                                    "These files give no times that can be placed.".into()
                                }
                            })
                    }}
                </span>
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
                <Chart label="Phases, captures and use" drawing=drawing_of(timeline) on_action=choose />
            </div>
            <div class="print-only">
                <Chart label="Timeline" drawing=drawing_of(for_paper) />
            </div>
            {move || {
                (has_picture.get() == Some(true))
                    .then(|| {
                        view! {
                            <details>
                                <summary>"As text"</summary>
                                {move || list(in_words.get())}
                            </details>
                        }
                    })
            }}
        </section>
    }
}
