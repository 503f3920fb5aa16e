//! One job's page.

mod card;
mod fields;
mod timeline;

use super::client::{Client, Query, query};
use super::parts::{badge, button, source_link};
use super::route::{Link, Page, Router};
use super::source::numbered_lines;
use crate::session::job::OverviewQuery;
use crate::store::record::Place;
use crate::view::draw::axis::Span;

use crate::view::format::with_commas;
use crate::view::overview::{LogTail, Overview, StepRow};
use leptos::prelude::*;

/// The job on screen and the view of its timeline, for the Export menu.
#[derive(Clone, Copy, Default)]
pub struct ShownJob {
    pub address: RwSignal<Option<String>>,
    pub view: RwSignal<Option<Span>>,
}

/// What the field table shows. The timeline's marks and the list of steps change it too.
#[derive(Clone, Copy, Default, PartialEq)]
struct Choice {
    step: Option<u32>,
    record: Option<u32>,
}

#[component]
pub fn JobPage(address: String) -> impl IntoView {
    let (client, router, shown): (Client, Router, ShownJob) = (expect_context(), expect_context(), expect_context());
    shown.address.set(Some(address.clone()));
    shown.view.set(None);
    let (job, choice) = (StoredValue::new(address.clone()), RwSignal::new(Choice::default()));
    on_cleanup(move || shown.address.update(|shown| _ = shown.take_if(|shown| *shown == address)));
    let overview: Query<Overview> = query(move || Some(OverviewQuery { job: job.get_value() }));
    Effect::new(move || {
        overview.map(|overview| document().set_title(&format!("{} {} · Jobscope", overview.id, overview.name)));
        if let Some(why) = overview.error.get().filter(|_| client.progress.read().is_none()) {
            client.tell(why);
            router.fall_back();
        }
    });
    let head = move |overview: Overview| {
        let whole = overview.clone();
        view! {
            <div class="heading">
                {(client.status.read().jobs > 1).then(|| view! { <Link to=Page::List>"‹ All jobs"</Link> })}
                <div class="title">
                    <h1>{overview.id}" "<span>{overview.name}</span></h1>
                    {badge(overview.badge)}
                    <span class="quiet push">{overview.context}</span>
                </div>
            </div>
            {card::card(job.get_value(), whole)}
            {card::figures(overview.figures)}
        }
    };
    let steps = Signal::derive(move || overview.map(|overview| overview.steps.clone()).unwrap_or_default());
    view! {
        {move || overview.value.get().map(head)}
        <timeline::Timeline job choice />
        <div class="columns">
            <div class="body">
                {move || overview.map(|overview| overview.logs.iter().cloned().map(log).collect_view())}
                {move || {
                    overview
                        .map(|overview| {
                            (overview.step_count > 0)
                                .then(|| step_table(overview.steps.clone(), overview.step_count, choice))
                        })
                }}
                <fields::Fields job choice steps />
            </div>
        </div>
    }
}

fn log(log: LogTail) -> AnyView {
    let card = NodeRef::<leptos::html::Section>::new();
    card.on_load(|card| {
        request_animation_frame(move || {
            _ = card.last_element_child().inspect(|lines| lines.set_scroll_top(lines.scroll_height()))
        })
    });
    let end = Place { source: log.source, line: log.lines.last().map_or(1, |(line, _)| *line) };
    view! {
        <section class="card log" node_ref=card>
            <div class="bar">
                <h2>"End of the log"</h2>
                {source_link("link", log.name, end)}
            </div>
            {if log.lines.is_empty() {
                view! { <p class="quiet">"It is empty."</p> }.into_any()
            } else {
                numbered_lines(log.lines, None)
            }}
        </section>
    }
    .into_any()
}

fn step_table(steps: Vec<StepRow>, count: u32, choice: RwSignal<Choice>) -> AnyView {
    let note = (steps.len() < count as usize)
        .then(|| format!("{} of {}, failures first", steps.len(), with_commas(count.into())));
    let row = move |step: StepRow| {
        let show = move || {
            choice.set(Choice { step: Some(step.index), record: None });
            document().get_element_by_id("fields").inspect(|fields| fields.scroll_into_view());
        };
        view! {
            <tr>
                <th scope="row">{button("link", step.title, show)}</th>
                <td>{badge(step.badge)}</td>
                {step.cells.map(|cell| view! { <td class="number">{cell}</td> })}
            </tr>
        }
    };
    view! {
        <section class="card">
            <div class="bar">
                <h2>"Steps"</h2>
                <span class="quiet">{note}</span>
            </div>
            <div class="scrolls steps">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"Step"</th>
                            <th scope="col">"Outcome"</th>
                            {["Ran", "CPU time", "Peak memory"]
                                .map(|title| {
                                    view! {
                                        <th scope="col" class="number">
                                            {title}
                                        </th>
                                    }
                                })}
                        </tr>
                    </thead>
                    <tbody>{steps.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        </section>
    }
    .into_any()
}
