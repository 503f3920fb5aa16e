//! The field table's card, with the steps from capture to capture.

use super::Choice;
use crate::session::job::FieldsQuery;
use crate::ui::browser::{on_key, width_of};
use crate::ui::client::{Query, query};
use crate::ui::field_table::{FieldOptions, FieldTable};
use crate::ui::parts::{select, source_link};
use crate::view::fields::table::Options;
use crate::view::fields::{FieldQuery, FieldView};
use crate::view::format::with_commas;
use crate::view::overview::StepRow;
use leptos::prelude::*;

/// What a column needs for a timestamp and its note, and what the names take.
const COLUMN_WIDTH: u32 = 200;
const NAMES_WIDTH: u32 = 260;

/// The record that a button leads to, if there is one.
type Target = fn(&FieldView) -> Option<u32>;
const PREVIOUS: Target = |view| view.chosen.checked_sub(1);
const NEXT: Target = |view| Some(view.chosen + 1).filter(|next| *next < view.count);

#[component]
pub(super) fn Fields(job: StoredValue<String>, choice: RwSignal<Choice>, steps: Signal<Vec<StepRow>>) -> impl IntoView {
    let (options, card) = (RwSignal::new(Options::default()), NodeRef::<leptos::html::Section>::new());
    let width = width_of(card);
    let fields: Query<FieldView> = query(move || {
        let (Choice { step, record }, room) = (choice.get(), width.get()?.saturating_sub(NAMES_WIDTH) / COLUMN_WIDTH);
        Some(FieldsQuery {
            job: job.get_value(),
            query: FieldQuery { step, chosen: record, room, options: options.get() },
        })
    });
    let choose = move |record| choice.update(|choice| choice.record = Some(record));
    let go = move |target: Target| fields.map(target).flatten().map(choose).is_some();
    on_key(move |key, _| (key == "," && go(PREVIOUS)) || (key == "." && go(NEXT)));
    let step_button = move |text: &'static str, target: Target| {
        view! {
            <button
                type="button"
                aria-disabled=move || fields.map(target).flatten().is_none().to_string()
                on:click=move |_| _ = go(target)
            >
                {text}
            </button>
        }
    };
    let is_paged = Memo::new(move |_| fields.map(|fields| fields.is_paged) == Some(true));
    let pager = move || {
        is_paged.get().then(|| view! {
            <div class="bar pager">
                {step_button("« Previous change", |view| view.previous_change)} {step_button("‹ Previous", PREVIOUS)}
                <span>
                    {move || {
                        fields
                            .map(|fields| {
                                format!(
                                    "{} of {}",
                                    with_commas(u64::from(fields.chosen) + 1),
                                    with_commas(fields.count.into()),
                                )
                            })
                    }}
                </span> {step_button("Next ›", NEXT)} {step_button("Next change »", |view| view.next_change)}
            </div>
        })
    };
    let subject = move || {
        let steps = Some(steps.get()).filter(|steps| !steps.is_empty())?;
        let names =
            ["The job".into()].into_iter().chain(steps.iter().map(|step| format!("Step {}", step.title))).collect();
        let indexes =
            StoredValue::new([None].into_iter().chain(steps.iter().map(|step| Some(step.index))).collect::<Vec<_>>());
        let shown = Signal::derive(move || {
            indexes.read_value().iter().position(|step| *step == choice.read().step).unwrap_or(0)
        });
        Some(select("Whose fields", names, shown, move |index| {
            choice.set(Choice { step: indexes.read_value()[index], record: None })
        }))
    };
    let table = Signal::derive(move || fields.map(|fields| fields.table.clone()).unwrap_or_default());
    view! {
        <section class="card" id="fields" node_ref=card>
            <div class="bar">
                <h2>"Fields"</h2>
                {subject}
                <FieldOptions options table offers_order=true />
                {move || {
                    fields
                        .map(|fields| fields.place)
                        .flatten()
                        .map(|place| source_link("link", "Source text".into(), place))
                }}
            </div>
            {pager}
            <FieldTable table on_choose=choose />
        </section>
    }
}
