//! Leptos components. They draw what the worker returns, and compute nothing about jobs.

mod address;
mod arrival;
mod browser;
mod chart;
mod client;
mod compare;
mod dialog;
mod documents;
mod empty;
mod export;
mod field_table;
mod files;
mod header;
mod help;
mod job;
mod list;
mod log;
mod nodes;
mod open;
mod parts;
mod paste;
mod pipeline;
mod report;
mod route;
mod script;
mod source;
mod usage;
mod zoom;

use crate::session::documents::DocumentsQuery;
use crate::session::job::JobInDetailQuery;
use client::{Client, query};
use leptos::mount::mount_to;
use leptos::prelude::*;
use route::{Page, Router};

pub fn start() {
    console_error_panic_hook::set_once();
    browser::find("#starting").remove();
    mount_to(browser::find("main"), App).forget();
}

#[component]
fn App() -> impl IntoView {
    let client = Client::start();
    address::open_linked_files(client);
    let router = Router::start();
    provide_context(client);
    provide_context(router);
    provide_context(dialog::Dialogs::default());
    let pastes = open::Pastes::new(client);
    provide_context(pastes);
    provide_context(job::ShownJob::default());
    provide_context(list::ListState::default());
    mount_to(browser::find("header"), header::Header).forget();
    mount_to(browser::find("#paste-box"), paste::PasteBox).forget();
    mount_to(browser::find("body"), || view! { <open::DropZone /> <dialog::Dialog /> }).forget();
    open::take_over(pastes);
    let invitation = StoredValue::new_local(browser::find("#invitation"));
    // One job opens straight onto its page, and several onto the list.
    let page = Memo::new(move |_| {
        let status = client.status.read();
        match &status.only_job {
            Some(address) => Some(Page::Job(address.clone())),
            None if status.jobs > 0 => Some(router.page.get()),
            None => None,
        }
    });
    open_job_in_detail(router);
    let loose = query(|| Some(DocumentsQuery));
    let has_documents = Memo::new(move |_| loose.map(|loose| !loose.is_empty()) == Some(true));
    let documents = move || loose.value.get().map(documents::documents);
    let view = move || match page.get() {
        None if has_documents.get() => ().into_any(),
        None => view! { <empty::Empty invitation=invitation.get_value() /> }.into_any(),
        Some(Page::List) => view! { <list::ListPage /> }.into_any(),
        Some(Page::Job(address)) => view! { <job::JobPage address /> }.into_any(),
        Some(Page::Compare(addresses)) => view! { <compare::ComparePage addresses /> }.into_any(),
    };
    view! {
        <files::Problems />
        <Show when=move || client.status.read().has_only_cluster>
            <p class="banner" role="note">
                "These files describe the cluster, and hold no job. Add the output of sacct, squeue or scontrol show job."
            </p>
        </Show>
        {view}
        {documents}
    }
}

/// A paste with one job in detail and a queue around it opens on that job.
fn open_job_in_detail(router: Router) {
    let found = query(|| Some(JobInDetailQuery));
    let address = Memo::new(move |_| found.value.get().flatten());
    Effect::new(move || {
        if let Some(address) = address.get()
            && router.page.get_untracked() == Page::List
        {
            router.go(Page::Job(address));
        }
    });
}
