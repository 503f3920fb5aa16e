//! Two or more jobs side by side.

use super::browser::width_of;
use super::chart::Chart;
use super::client::{Query, query};
use super::field_table::{FieldOptions, FieldTable};
use super::parts::{badge, select};
use super::route::{Link, Page};
use crate::session::job::CompareQuery;
use crate::view::compare::Comparison;
use crate::view::fields::table::Options;
use leptos::prelude::*;

#[component]
pub fn ComparePage(addresses: Vec<String>) -> impl IntoView {
    let (options, is_at_start, frame) =
        (RwSignal::new(Options::default()), RwSignal::new(false), NodeRef::<leptos::html::Div>::new());
    let (width, jobs) = (width_of(frame), addresses.clone());
    let comparison: Query<Comparison> = query(move || {
        Some(CompareQuery {
            jobs: jobs.clone(),
            options: options.get(),
            is_aligned_at_start: is_at_start.get(),
            width: width.get()?,
        })
    });
    let table = Signal::derive(move || comparison.map(|comparison| comparison.table.clone()).unwrap_or_default());
    let verdicts = move || {
        let verdicts = comparison
            .map(|comparison| comparison.verdicts.clone())
            .unwrap_or_default()
            .into_iter()
            .zip(addresses.clone());
        verdicts
            .map(|((id, state, verdict), address)| {
                view! {
                    <li>
                        <Link to=Page::Job(address)>{id}</Link>
                        " "
                        {badge(state)}
                        " "
                        {verdict}
                    </li>
                }
            })
            .collect_view()
    };
    document().set_title("Compare · Jobscope");
    view! {
        <div class="heading">
            <Link to=Page::List>"‹ All jobs"</Link>
            <h1>"Compare"</h1>
            <ul class="verdicts">{verdicts}</ul>
            <p>{move || comparison.error.get()}</p>
        </div>
        <section class="card">
            <div class="bar">
                <h2>"Timelines"</h2>
                {select(
                    "Alignment",
                    vec!["Aligned at submit".into(), "Aligned at start".into()],
                    Signal::derive(move || is_at_start.get().into()),
                    move |index| is_at_start.set(index == 1),
                )}
            </div>
            <div node_ref=frame>
                <Chart
                    label="Timelines"
                    drawing=Signal::derive(move || {
                        comparison.map(|comparison| comparison.drawing.clone()).unwrap_or_default()
                    })
                />
            </div>
        </section>
        <section class="card">
            <div class="bar">
                <h2>"Fields"</h2>
                <FieldOptions options table />
            </div>
            <FieldTable table />
        </section>
    }
}
