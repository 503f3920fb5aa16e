//! Two or more jobs side by side.

use super::browser::width_of;
use super::chart::Chart;
use super::client::{Query, query};
use super::field_table::{FieldOptions, FieldTable, Settings};
use super::parts::{badge, select};
use super::route::{Link, Page};
use crate::session::job::CompareQuery;
use crate::view::compare::{ComparedJob, Comparison};
use leptos::prelude::*;

#[component]
pub fn ComparePage(addresses: Vec<String>) -> impl IntoView {
    document().set_title("Compare · Jobscope");
    let addresses = StoredValue::new(addresses);
    let settings = Settings::default();
    let is_at_start = RwSignal::new(false);
    let frame = NodeRef::<leptos::html::Div>::new();
    let width = width_of(frame);
    let comparison: Query<Comparison> = query(move || {
        Some(CompareQuery {
            jobs: addresses.get_value(),
            options: settings.options.get(),
            is_aligned_at_start: is_at_start.get(),
            width: width.get()?,
        })
    });
    let table = Memo::new(move |_| comparison.map(|comparison| comparison.table.clone()).unwrap_or_default());
    let drawing = Signal::derive(move || comparison.map(|comparison| comparison.drawing.clone()).unwrap_or_default());
    let verdict = |(job, address): (ComparedJob, String)| {
        view! { <li><Link to=Page::Job(address)>{job.id}</Link> " " {badge(job.badge)} " " <span>{job.verdict}</span></li> }
    };
    let verdicts = move || {
        let jobs = comparison.map(|comparison| comparison.jobs.clone()).unwrap_or_default();
        jobs.into_iter().zip(addresses.get_value()).map(verdict).collect_view()
    };
    let alignments = vec!["Aligned at submit".into(), "Aligned at start".into()];
    let alignment = Signal::derive(move || usize::from(is_at_start.get()));
    view! {
        <div class="title">
            <Link to=Page::List>"‹ All jobs"</Link>
            <h1>"Compare"</h1>
        </div>
        {move || comparison.error.get().map(|why| view! { <p class="banner" role="alert">{why}</p> })}
        <section class="card">
            <ul class="verdicts">{verdicts}</ul>
        </section>
        <section class="card">
            <div class="bar">
                <h2>"Timelines"</h2>
                {select("Alignment", alignments, alignment, move |index| is_at_start.set(index == 1))}
            </div>
            <div node_ref=frame>
                <Chart label="Timelines" drawing />
            </div>
        </section>
        <section class="card comparison">
            <div class="bar tools">
                <h2>"Fields"</h2>
                <FieldOptions settings table />
            </div>
            <FieldTable table settings />
        </section>
    }
}
