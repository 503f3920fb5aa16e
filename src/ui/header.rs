//! The bar at the top of every page.

use super::browser::on_key;
use super::client::Client;
use super::dialog::{Dialogs, Shown};
use super::export::ExportMenu;
use super::open::Picker;
use super::parts::{button, checkbox};
use super::route::Router;
use crate::view::format::counted;
use leptos::prelude::*;
use leptos::task::spawn_local;

#[component]
pub fn Header() -> impl IntoView {
    let (client, router, dialogs): (Client, Router, Dialogs) = (expect_context(), expect_context(), expect_context());
    let is_loading = Memo::new(move |_| client.progress.read().is_some());
    let status = move || match &*client.status.read() {
        _ if is_loading.get() => "Loading…".into(),
        status if status.files == 0 => String::new(),
        status => format!(
            "{} from {}{}",
            counted(status.jobs.into(), "job"),
            counted(status.files.into(), "file"),
            if status.is_partial { " (partial)" } else { "" }
        ),
    };
    let beside_status = move || match &*client.status.read() {
        _ if is_loading.get() => view! {
            <span class="loading">
                <progress aria-label="Share read" value=move || client.progress.get() />
                {button("link", "Cancel", move || client.cancel())}
            </span>
        }
        .into_any(),
        status if status.files == 0 => ().into_any(),
        status if status.problem_count == 0 => button("link", "Files", move || dialogs.show(Shown::Files)),
        status => button("link", format!("Files and {}", counted(status.problem_count.into(), "problem")), move || {
            dialogs.show(Shown::Files)
        }),
    };
    let hide = move |is_on| {
        spawn_local(async move {
            let filter = client.hide(is_on, router.list.get_untracked().filter).await;
            router.restart_filters(filter);
        });
    };
    on_key(move |key, _| (key == "?").then(|| dialogs.show(Shown::Help)).is_some());
    view! {
        <header>
            <span class="brand">"Jobscope"</span>
            <Picker label="Open files" class="button primary" />
            <Picker label="Open folder" class="button wide-only" takes_folder=true />
            <span class="state">
                <span role="status">{status}</span>
                {beside_status}
            </span>
            <span class="quiet promise">"Files stay on this computer"</span>
            {checkbox("Hide identities", client.is_hiding.into(), hide)}
            <ExportMenu />
            <button type="button" aria-label="Help" on:click=move |_| dialogs.show(Shown::Help)>
                "?"
            </button>
        </header>
    }
}
