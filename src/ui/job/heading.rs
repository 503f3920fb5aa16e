//! The job's id, name and outcome, and the way to other jobs.

use super::Job;
use crate::session::job::{Neighbours, NeighboursQuery};
use crate::ui::browser::{focus, on_key};
use crate::ui::client::{Client, Query, query};
use crate::ui::list::ListState;
use crate::ui::parts::{badge, button};
use crate::ui::route::{Link, Page, Router};
use crate::view::format::with_commas;
use crate::view::overview::Overview;
use leptos::prelude::*;

#[component]
pub(super) fn Heading(job: Job) -> impl IntoView {
    let client: Client = expect_context();
    let has_others = Memo::new(move |_| client.status.read().jobs > 1);
    let title = |overview: &Overview| {
        view! {
            <h1><bdi>{overview.id.clone()}</bdi>" "<span>{overview.name.clone()}</span></h1>
            {badge(overview.badge.clone())}
        }
    };
    view! {
        <div class="title">
            <Show when=move || has_others.get()>
                <Link to=Page::List>"‹ All jobs"</Link>
            </Show>
            {move || job.overview.map(title)}
            <span class="quiet push">{move || job.overview.map(|overview| overview.context.clone())}</span>
            <Show when=move || has_others.get()>
                <OtherJobs job />
            </Show>
        </div>
    }
}

/// Compare, and the jobs before and after this one in the list as it is filtered and sorted.
#[component]
fn OtherJobs(job: Job) -> impl IntoView {
    let (client, router, list): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    let neighbours: Query<Neighbours> =
        query(move || Some(NeighboursQuery { job: job.address.get_value(), list: router.list.get() }));
    let previous = Signal::derive(move || neighbours.value.get()?.previous);
    let next = Signal::derive(move || neighbours.value.get()?.next);
    let go = move |target: Signal<Option<String>>| {
        if let Some(address) = target.get_untracked() {
            router.go(Page::Job(address));
        }
    };
    on_key(move |key, _| {
        match key {
            "[" => go(previous),
            "]" => go(next),
            _ => return false,
        }
        true
    });
    let arrow = move |label: &'static str, symbol: &'static str, target: Signal<Option<String>>| {
        let on_click = move |_| {
            go(target);
            // The next job's page has a button of its own.
            request_animation_frame(move || _ = focus(&format!("[aria-label='{label}']")));
        };
        view! {
            <button type="button" aria-label=label title=label aria-disabled=move || target.read().is_none().to_string() on:click=on_click>
                {symbol}
            </button>
        }
    };
    let position = move || {
        let Neighbours { position, count, .. } = neighbours.value.get()?;
        Some(format!("{} of {}", with_commas(u64::from(position?) + 1), with_commas(count.into())))
    };
    let compare = move || {
        list.selected.set(vec![job.address.get_value()]);
        router.go(Page::List);
        client.tell("Tick the jobs to compare it with, then choose Compare.");
    };
    view! {
        <nav class="neighbours" aria-label="Other jobs">
            {button("link", "Compare with…", compare)}
            {arrow("Previous job", "‹", previous)}
            <span class="quiet">{position}</span>
            {arrow("Next job", "›", next)}
        </nav>
    }
}
