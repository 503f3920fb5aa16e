//! Leptos components. They draw what the worker returns, and compute nothing about jobs.

mod address;
mod browser;
mod chart;
mod client;
mod compare;
mod dialog;
mod empty;
mod export;
mod field_table;
mod files;
mod header;
mod help;
mod job;
mod list;
mod nodes;
mod open;
mod parts;
mod paste;
mod pipeline;
mod report;
mod route;
mod source;
mod zoom;

use client::Client;
use leptos::prelude::*;
use route::{Page, Router};

pub fn start() {
    console_error_panic_hook::set_once();
    if let Some(placeholder) = document().get_element_by_id("starting") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(App);
}

#[component]
fn App() -> impl IntoView {
    let client = Client::start();
    address::open_linked_files(client);
    let router = Router::start();
    provide_context(client);
    provide_context(router);
    provide_context(dialog::Dialogs::default());
    provide_context(open::Pastes::new(client));
    provide_context(job::ShownJob::default());
    provide_context(list::ListState::default());
    // One job opens straight onto its page, and several onto the list.
    let page = Memo::new(move |_| {
        let status = client.status.read();
        match &status.only_job {
            Some(address) => Some(Page::Job(address.clone())),
            None if status.jobs > 0 => Some(router.page.get()),
            None => None,
        }
    });
    let view = move || match page.get() {
        None => view! { <empty::Empty /> }.into_any(),
        Some(Page::List) => view! { <list::ListPage /> }.into_any(),
        Some(Page::Job(address)) => view! { <job::JobPage address /> }.into_any(),
        Some(Page::Compare(addresses)) => view! { <compare::ComparePage addresses /> }.into_any(),
    };
    view! {
        <header::Header />
        <main>
            <files::Problems />
            {view}
        </main>
        <open::DropZone />
        <dialog::Dialog />

    }
}
