//! The Related jobs tab.

use super::browser::width_of;
use super::chart::Chart;
use super::client::{Query, query};
use super::parts::badge;
use super::route::{Link, Page};
use crate::session::pipeline::PipelineQuery;
use crate::view::format::with_commas;
use crate::view::pipeline::{PipelineView, Row, StageRow};
use leptos::prelude::*;

const CHAIN_MARK: &str = "◆";

/// `address` is that of the open job.
pub fn tab(address: String) -> AnyView {
    let frame = NodeRef::<leptos::html::Div>::new();
    let width = width_of(frame);
    let unfolded = RwSignal::new(Vec::<String>::new());
    let pipeline: Query<PipelineView> =
        query(move || Some(PipelineQuery { job: address.clone(), width: width.get()?, unfolded: unfolded.get() }));
    let chain_note = move || {
        let note = pipeline.map(|pipeline| pipeline.chain_note.clone()).filter(|note| !note.is_empty())?;
        Some(format!(" {CHAIN_MARK}\u{a0}{note}"))
    };
    let axis = Signal::derive(move || pipeline.map(|pipeline| pipeline.axis.clone()).unwrap_or_default());
    let keys = move || {
        pipeline.map(|it| it.stages.iter().map(|stage| stage.key.clone()).collect::<Vec<_>>()).unwrap_or_default()
    };
    view! {
        <div class="pipeline">
            <p>{move || pipeline.map(|pipeline| pipeline.summary.clone())} {chain_note}</p>
            <div class="stage scale">
                <div class="swatches quiet" aria-hidden="true">
                    <span class="swatch blocked"></span>"not eligible"
                    <span class="swatch queued"></span>"queued"
                    <span class="swatch run"></span>"ran"
                </div>
                <div class="bars" node_ref=frame>
                    <Chart label="Time" drawing=axis />
                </div>
            </div>
            <ul>
                <For each=keys key=String::clone let:key>
                    {stage(pipeline, key, unfolded)}
                </For>
            </ul>
        </div>
    }
    .into_any()
}

/// Unfolding leaves the stage's own row as it is, so its button keeps the focus.
fn stage(pipeline: Query<PipelineView>, key: String, unfolded: RwSignal<Vec<String>>) -> AnyView {
    let key = StoredValue::new(key);
    let stage = Memo::new(move |_| {
        pipeline.map(|it| it.stages.iter().find(|stage| stage.key == *key.read_value()).cloned()).flatten()
    });
    let folded = Memo::new(move |_| stage.get().map(|stage| StageRow { jobs: Vec::new(), unlisted: 0, ..stage }));
    let is_unfolded = move || unfolded.read().contains(&key.read_value());
    let toggle = move |_| {
        let key = key.get_value();
        unfolded.update(|keys| if keys.contains(&key) { keys.retain(|other| *other != key) } else { keys.push(key) });
    };
    let head = move |StageRow { row: own, terms, size, .. }| {
        let button = (!size.is_empty()).then(|| {
            view! {
                <button type="button" class="link" aria-expanded=move || is_unfolded().to_string() on:click=toggle>
                    <span aria-hidden="true">{move || if is_unfolded() { "▾ " } else { "▸ " }}</span>
                    {size}
                </button>
            }
        });
        row(own, view! { {button} <span class="quiet">{terms}</span> }.into_any())
    };
    let jobs = |StageRow { jobs, unlisted, .. }| {
        let rest = (unlisted > 0)
            .then(|| view! { <p class="quiet">{with_commas(unlisted.into())} " more are in the list of jobs."</p> });
        view! { <div class="tasks">{jobs.into_iter().map(|job| row(job, ().into_any())).collect_view()} {rest}</div> }
    };
    view! { <li>{move || folded.get().map(head)} {move || stage.get().map(jobs)}</li> }.into_any()
}

fn row(row: Row, more: AnyView) -> AnyView {
    let Row { address, text, badges, is_open_job, is_on_chain, drawing } = row;
    let label = format!("When {text} waited and ran");
    let mark = is_on_chain.then(|| view! { <span role="img" aria-label="On the deciding chain">{CHAIN_MARK}</span> });
    view! {
        <div class="stage" aria-current=is_open_job.then_some("true")>
            <div class="about">
                {mark}
                <Link to=Page::Job(address)>{text}</Link>
                {badges.into_iter().map(badge).collect_view()}
                {more}
            </div>
            <div class="bars">
                <Chart label drawing />
            </div>
        </div>
    }
    .into_any()
}
