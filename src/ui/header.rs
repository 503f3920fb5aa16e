//! The bar at the top of every page, after what `index.html` has of it.

use super::browser::on_key;
use super::client::Client;
use super::dialog::{Dialogs, Shown};
use super::export::ExportMenu;
use super::open::{FolderPicker, start_over};
use super::parts::{button, checkbox};
use super::route::Router;
use crate::view::format::counted;
use leptos::prelude::*;
use leptos::task::spawn_local;

#[component]
pub fn Header() -> impl IntoView {
    let (client, router, dialogs): (Client, Router, Dialogs) = (expect_context(), expect_context(), expect_context());
    let hide = move |is_on| {
        spawn_local(async move {
            let filter = client.hide(is_on, router.list.get_untracked().filter).await;
            router.restart_filters(filter);
        });
    };
    on_key(move |key, _| {
        if key == "?" {
            dialogs.show(Shown::Help);
        }
        key == "?"
    });
    view! {
        <FolderPicker />
        {button("", "Paste", move || dialogs.show(Shown::Paste))}
        <LoadStatus />
        <span class="quiet promise">"Files stay on this computer"</span>
        {checkbox("Hide identities", client.is_hiding.into(), hide)}
        <ExportMenu />
        <button type="button" class="help" aria-label="Help" on:click=move |_| dialogs.show(Shown::Help)>
            "?"
        </button>
    }
}

/// What is loaded or loading, and what can be done about it.
#[component]
fn LoadStatus() -> impl IntoView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    let start_over = start_over();
    let is_loading = Memo::new(move |_| client.progress.read().is_some());
    let has_files = Memo::new(move |_| client.status.read().files > 0);
    let status = move || {
        let status = client.status.read();
        if is_loading.get() && client.shows_part.get() && status.jobs > 0 {
            return format!("Partial: the first {}. Loading…", counted(status.jobs.into(), "job"));
        }
        if is_loading.get() {
            return "Loading…".into();
        }
        if status.files == 0 {
            return String::new();
        }
        let partial = if status.is_partial { " (partial)" } else { "" };
        format!("{} from {}{partial}", counted(status.jobs.into(), "job"), counted(status.files.into(), "file"))
    };
    let files = move || match client.status.read().problem_count {
        0 => "Files".into(),
        count => format!("Files and {}", counted(count.into(), "problem")),
    };
    view! {
        <span class="state">
            <span role="status">{status}</span>
            <Show when=move || is_loading.get()>
                <span class="loading">
                    <progress aria-label="Loaded so far" value=move || client.progress.get() />
                    {button("link", "Cancel", move || client.cancel())}
                </span>
            </Show>
            <Show when=move || has_files.get() && !is_loading.get()>
                <button type="button" class="link" on:click=move |_| dialogs.show(Shown::Files)>
                    {files}
                </button>
                {button("link", "Start over", start_over)}
            </Show>
        </span>
    }
}
