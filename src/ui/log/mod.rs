//! The log view: the content of a job's Log tab.

mod attach;
mod rows;
mod scroll;
mod viewer;

use super::client::{Query, query};
use super::parts::select;
use crate::session::log::LogsQuery;
use crate::store::record::Place;
use crate::view::log::{JobLogs, LogFile};
use leptos::prelude::*;

/// `wanted` is a line of one of the job's logs to go to. The view clears it once it has.
#[component]
pub fn LogView(job: String, wanted: RwSignal<Option<Place>>) -> impl IntoView {
    let listed: Query<JobLogs> = query(move || Some(LogsQuery { job: job.clone() }));
    let logs = Memo::new(move |_| listed.map(|listed| listed.logs.clone()).unwrap_or_default());
    let can_attach = Memo::new(move |_| listed.map(|listed| listed.can_attach) == Some(true));
    let chosen = RwSignal::new(0);
    Effect::new(move || {
        let Some(place) = wanted.get() else { return };
        if let Some(index) = logs.read().iter().position(|log| log.source == place.source) {
            chosen.set(index);
        }
    });
    let log = Memo::new(move |_| logs.with(|logs| logs.get(chosen.get()).or(logs.first()).cloned()));
    // Hiding changes the log's name, and must not lose the place in it.
    let opened = Memo::new(move |_| log.read().as_ref().map(|log| (log.source, log.cause_line)));
    let length = RwSignal::new(String::new());
    let name = move || match &logs.get()[..] {
        [only] => view! { <strong>{only.name.clone()}</strong> }.into_any(),
        [] => ().into_any(),
        several => {
            let names = several.iter().map(|log| log.name.clone()).collect();
            select("Log", names, chosen.into(), move |index| chosen.set(index))
        }
    };
    let size = move || log.get().map(|LogFile { size, .. }| size);
    view! {
        <div class="log">
            {move || opened.get().filter(|_| can_attach.get()).map(|(source, _)| view! { <attach::Attach source /> })}
            <div class="bar log-name">{name} <span class="quiet">{size} {length}</span></div>
            {move || {
                opened.get().map(|(source, cause_line)| view! { <viewer::Viewer source cause_line wanted length /> })
            }}
        </div>
    }
}
