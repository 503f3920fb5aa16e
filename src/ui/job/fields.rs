//! The Fields tab, with the way from capture to capture.

use super::{Choice, Job};
use crate::session::job::FieldsQuery;
use crate::ui::browser::{on_key, width_of};
use crate::ui::client::{Query, query};
use crate::ui::field_table::{FieldOptions, FieldTable, Settings};
use crate::ui::parts::{select, source_link};
use crate::view::fields::{FieldQuery, FieldView};
use crate::view::format::with_commas;
use leptos::prelude::*;

/// In pixels: what a column needs for a timestamp and its note, and what the names take.
const COLUMN_WIDTH: u32 = 240;
const NAMES_WIDTH: u32 = 200;

/// The record that a button leads to, if there is one.
type Target = fn(&FieldView) -> Option<u32>;
const PREVIOUS: Target = |view| view.chosen.checked_sub(1);
const NEXT: Target = |view| Some(view.chosen + 1).filter(|next| *next < view.count);

pub(super) fn tab(job: Job) -> AnyView {
    let settings = Settings::default();
    let frame = NodeRef::<leptos::html::Div>::new();
    let width = width_of(frame);
    let fields: Query<FieldView> = query(move || {
        let Choice { step, record } = job.choice.get();
        let room = width.get()?.saturating_sub(NAMES_WIDTH) / COLUMN_WIDTH;
        let query = FieldQuery { step, chosen: record, room, options: settings.options.get() };
        Some(FieldsQuery { job: job.address.get_value(), query })
    });
    let choose = Callback::new(move |record| job.choice.update(|choice| choice.record = Some(record)));
    let table = Memo::new(move |_| fields.map(|fields| fields.table.clone()).unwrap_or_default());
    let source = move || Some(source_link("link", "Source text".into(), fields.map(|fields| fields.place)??));
    view! {
        <div class="bar tools">
            {whose_fields(job)}
            <FieldOptions settings table />
            {source}
        </div>
        {pager(fields, choose)}
        <div node_ref=frame>
            <FieldTable table settings on_choose=choose />
        </div>
    }
    .into_any()
}

/// The choice between the job's own fields and those of a step.
fn whose_fields(job: Job) -> impl IntoView {
    let steps = Memo::new(move |_| {
        let titled = |overview: &crate::view::overview::Overview| {
            overview.steps.iter().map(|step| (Some(step.index), format!("Step {}", step.title))).collect::<Vec<_>>()
        };
        [vec![(None, "The job".into())], job.overview.map(titled).unwrap_or_default()].concat()
    });
    let shown =
        Signal::derive(move || steps.read().iter().position(|(step, _)| *step == job.choice.read().step).unwrap_or(0));
    let choose = move |index: usize| job.choice.set(Choice { step: steps.read()[index].0, record: None });
    move || {
        let names: Vec<_> = steps.get().into_iter().map(|(_, name)| name).collect();
        (names.len() > 1).then(|| select("Whose fields", names, shown, choose))
    }
}

/// Shown when there are more captures than columns.
fn pager(fields: Query<FieldView>, choose: Callback<u32>) -> impl IntoView {
    let go = move |target: Target| {
        let record = fields.map(target).flatten();
        record.map(|record| choose.run(record)).is_some()
    };
    on_key(move |key, _| (key == "," && go(PREVIOUS)) || (key == "." && go(NEXT)));
    let step = move |text: &'static str, target: Target| {
        let is_disabled = move || fields.map(target).flatten().is_none().to_string();
        view! { <button type="button" aria-disabled=is_disabled on:click=move |_| _ = go(target)>{text}</button> }
    };
    let position =
        |view: &FieldView| format!("{} of {}", with_commas(u64::from(view.chosen) + 1), with_commas(view.count.into()));
    view! {
        <Show when=move || fields.map(|fields| fields.is_paged) == Some(true)>
            <div class="bar pager">
                {step("« Previous change", |view| view.previous_change)}
                {step("‹ Previous", PREVIOUS)}
                <span>{move || fields.map(position)}</span>
                {step("Next ›", NEXT)}
                {step("Next change »", |view| view.next_change)}
            </div>
        </Show>
    }
}
