//! The cards above the list: totals, what the failures share, and distributions.

use super::{filter_by, tally};
use crate::query::failures::Lead;
use crate::ui::browser::width_of;
use crate::ui::chart::Chart;
use crate::ui::client::Query;
use crate::ui::dialog::{Dialogs, Shown};
use crate::ui::parts::{button, command};
use crate::ui::route::Router;
use crate::view::draw::Action;
use crate::view::list::dashboard::{Dashboard, Histogram, Total};
use leptos::prelude::*;

#[component]
pub fn Summary(dashboard: Query<Dashboard>, chart_width: RwSignal<Option<u32>>) -> impl IntoView {
    let (router, dialogs): (Router, Dialogs) = (expect_context(), expect_context());
    let frame = NodeRef::<leptos::html::Div>::new();
    let width = width_of(frame);
    Effect::new(move || chart_width.set(width.get()));
    let total = |total: Total| {
        view! {
            <li>
                <strong>{total.value}</strong>
                " "
                {total.what}
                " "
                <span class="quiet">{format!("({})", total.basis)}</span>
            </li>
        }
    };
    let lead = move |lead: Lead| {
        view! {
            <p>
                {button("link", lead.who, move || filter_by(router, &lead.term))}" "{lead.what}
                {lead
                    .remedy
                    .map(|option| {
                        view! {
                            " Avoid it with "
                            <code>{option}</code>
                            "."
                        }
                    })}
            </p>
        }
    };
    let failures = move |dashboard: Dashboard| {
        let (causes, leads) = (dashboard.failures.causes, dashboard.failures.leads);
        let note = dashboard.failures.note;
        view! {
            <div class="tallies">{causes.into_iter().map(|cause| tally(cause, "")).collect_view()}</div>
            {leads.into_iter().map(lead).collect_view()}
            {note.map(|note| view! { <p class="quiet">{note}</p> })}
            {dashboard
                .failed_tasks
                .into_iter()
                .map(|(array, line)| {
                    view! {
                        <p class="quiet">{format!("To run the failed tasks of array {array} again:")}</p>
                        {command(line)}
                    }
                })
                .collect_view()}
        }
    };
    let on_action = move |action| {
        if let Action::Filter(terms) = action {
            filter_by(router, &terms);
        }
    };
    let histogram = move |index: usize| {
        let part =
            move |read: fn(&Histogram) -> String| move || dashboard.map(|dashboard| read(&dashboard.histograms[index]));
        let drawing = Signal::derive(move || {
            dashboard.map(|dashboard| dashboard.histograms[index].drawing.clone()).unwrap_or_default()
        });
        view! {
            <div class="bar">
                <h2>{part(|histogram| histogram.title.clone())}</h2>
                <span class="quiet">{part(|histogram| histogram.note.clone())}</span>
            </div>
            <Chart label="Jobs in each range, green for completed and red for failed" drawing on_action />
        }
    };
    let is_empty = move || dashboard.map(|dashboard| dashboard.count) == Some(0);
    view! {
        {move || is_empty().then(|| view! { <p>"No job passes this filter."</p> })}
        <div class="summary" class:collapsed=is_empty>
            <section class="card">
                <h2>"Totals"</h2>
                <ul class="totals">
                    {move || dashboard.map(|dashboard| dashboard.totals.iter().cloned().map(total).collect_view())}
                </ul>
                {move || {
                    dashboard
                        .map(|dashboard| dashboard.command.clone())
                        .flatten()
                        .map(|text| {
                            view! {
                                <p class="quiet">"For the missing figures, add the output of:"</p>
                                {command(text)}
                            }
                        })
                }}
                {button(
                    "link",
                    "Suggested request for these jobs",
                    move || dialogs.show(Shown::Advice(router.list.get().filter)),
                )}
            </section>
            <section class="card failures">
                <h2>"What the failures share"</h2>
                {move || dashboard.value.get().map(failures)}
            </section>
            <section class="card">
                <div node_ref=frame>{histogram(0)}</div>
            </section>
            <section class="card">{histogram(1)}</section>
            <section class="card">{histogram(2)}</section>
        </div>
    }
}
