//! The Steps tab.

use super::{Choice, Job};
use crate::ui::browser::focus;
use crate::ui::parts::{badge, button};
use crate::view::format::with_commas;
use crate::view::overview::{Overview, StepRow};
use leptos::prelude::*;

pub(super) fn tab(job: Job) -> AnyView {
    let row = move |step: StepRow| {
        let show = move || {
            job.show_fields(Choice { step: Some(step.index), record: None });
            request_animation_frame(|| _ = focus(".details [role=tab][aria-selected=true]"));
        };
        view! {
            <tr>
                <th scope="row">{button("link", step.title, show)}</th>
                <td>{badge(step.badge)}</td>
                {step.cells.map(|cell| view! { <td class="number">{cell}</td> })}
            </tr>
        }
    };
    let note = |overview: &Overview| {
        let (listed, count) = (overview.steps.len(), overview.step_count);
        (listed < count as usize)
            .then(|| view! { <p class="quiet">{format!("Showing {listed} of {} steps, failures first.", with_commas(count.into()))}</p> })
    };
    view! {
        {move || job.overview.map(note)}
        <div class="scrolls">
            <table class="steps">
                <thead>
                    <tr>
                        <th scope="col">"Step"</th>
                        <th scope="col">"Outcome"</th>
                        <th scope="col" class="number">"Ran"</th>
                        <th scope="col" class="number">"CPU time"</th>
                        <th scope="col" class="number">"Peak memory"</th>
                    </tr>
                </thead>
                <tbody>{move || job.overview.map(|overview| overview.steps.iter().cloned().map(row).collect_view())}</tbody>
            </table>
        </div>
    }
    .into_any()
}
