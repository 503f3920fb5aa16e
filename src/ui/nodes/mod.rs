//! The Nodes tab: the bad nodes in words, and a map of nodes by time.

mod cell;
mod map;
mod picture;

use super::client::{Query, query};
use super::parts::{badge, button, sentence};
use crate::session::nodes::NodeReportQuery;
use crate::view::nodes::report::{Report, Sentence};
use leptos::prelude::*;

/// More would push the map off the screen.
const FIRST_SENTENCES: usize = 6;

#[component]
pub fn NodesTab(
    filter: Memo<String>,
    /// Opens the list of jobs with the filter that it is given.
    show_jobs: Callback<String>,
) -> impl IntoView {
    let report: Query<Report> = query(move || Some(NodeReportQuery { filter: filter.get() }));
    let has_map = Memo::new(move |_| report.map(|report| report.bounds.is_some()) == Some(true));
    let shows_all = RwSignal::new(false);
    view! {
        <section class="card bad-nodes">
            {move || match report.value.get() {
                Some(report) => findings(report, shows_all, show_jobs),
                None => view! { <p class="quiet">"Looking at the nodes…"</p> }.into_any(),
            }}
        </section>
        {move || has_map.get().then(|| view! { <map::NodeMap filter report show_jobs /> })}
    }
}

fn findings(mut report: Report, shows_all: RwSignal<bool>, show_jobs: Callback<String>) -> AnyView {
    let count = report.bad_nodes.len();
    let is_cut = count > FIRST_SENTENCES && !shows_all.get();
    if is_cut {
        report.bad_nodes.truncate(FIRST_SENTENCES);
    }
    let line = move |Sentence { badge: label, subject, rest, filter }| {
        view! {
            <li>
                {badge(label)}
                <p>{button("link", subject, move || show_jobs.run(filter.clone()))}" "{sentence(&rest)}</p>
            </li>
        }
    };
    let lines: Vec<_> = report.bad_nodes.into_iter().chain(report.explanations).map(line).collect();
    view! {
        <div class="bar">
            <h2>"Bad nodes"</h2>
            <span class="quiet">{sentence(&report.scope)}</span>
            {is_cut.then(|| button("link", format!("Show all {count}"), move || shows_all.set(true)))}
        </div>
        <ul>{lines}</ul>
    }
    .into_any()
}
