//! The one modal dialog, and what can be shown in it.

use super::browser::focus;
use super::client::{Client, Query, query};
use super::parts::{self, button};
use super::{files, help, paste, report, source};
use crate::session::export::Subject;
use crate::session::list::AdviceQuery;
use crate::store::record::Place;
use crate::view::advice::Advice;
use leptos::prelude::*;

#[derive(Clone, PartialEq)]
pub enum Shown {
    Files,
    Help,
    Paste,
    Source(Place),
    Report(Subject),
    /// For the jobs that pass this filter.
    Advice(String),
}

#[derive(Clone, Copy, Default)]
pub struct Dialogs(RwSignal<Option<Shown>>);

impl Dialogs {
    pub fn show(self, shown: Shown) {
        self.0.set(Some(shown));
    }

    pub fn close(self) {
        self.0.set(None);
    }
}

#[component]
pub fn Dialog() -> impl IntoView {
    let (dialogs, element): (Dialogs, NodeRef<leptos::html::Dialog>) = (expect_context(), NodeRef::new());
    Effect::new(move || match (element.get(), dialogs.0.read().is_some()) {
        (Some(element), true) if !element.open() => {
            _ = element.show_modal();
            request_animation_frame(|| _ = focus("dialog textarea"));
        }
        (Some(element), false) => element.close(),
        _ => {}
    });
    let shown = move |shown| {
        let (title, body) = match shown {
            Shown::Files => ("Files", view! { <files::Files /> }.into_any()),
            Shown::Help => ("Help", view! { <help::Help /> }.into_any()),
            Shown::Paste => ("Paste text", view! { <paste::PasteBox /> }.into_any()),
            Shown::Source(place) => ("Source text", view! { <source::Source place /> }.into_any()),
            Shown::Report(subject) => ("Share report", view! { <report::ReportPreview subject /> }.into_any()),
            Shown::Advice(filter) => ("Suggested request", view! { <GroupAdvice filter /> }.into_any()),
        };
        view! {
            <div class="bar">
                <h2 id="dialog-title">{title}</h2>
                {button("push", "Close", move || dialogs.close())}
            </div>
            {body}
        }
    };
    // A click on the dialog itself, and not on anything in it, is a click on its backdrop.
    let on_click = move |event: web_sys::MouseEvent| {
        if event.target() == event.current_target() {
            dialogs.close();
        }
    };
    // An open dialog covers everything outside it, so it has a place of its own for notices.
    let client: Client = expect_context();
    let notice = move |is_in_dialog: bool| {
        let text = move || client.notice.get().filter(|_| dialogs.0.read().is_some() == is_in_dialog);
        view! {
            <div class="notice" aria-live="polite">
                {text}
            </div>
        }
    };
    view! {
        <dialog node_ref=element aria-labelledby="dialog-title" on:close=move |_| dialogs.close() on:click=on_click>
            <div class="dialog-body">{move || dialogs.0.get().map(shown)}</div>
            {notice(true)}
        </dialog>
        {notice(false)}
    }
}

#[component]
fn GroupAdvice(filter: String) -> impl IntoView {
    let scope = if filter.trim().is_empty() {
        "For all loaded jobs.".into()
    } else {
        format!("For the jobs that match {filter}")
    };
    let advice: Query<Advice> = query(move || Some(AdviceQuery { filter: filter.clone() }));
    view! {
        <p class="quiet">{scope}</p>
        {move || {
            advice
                .value
                .get()
                .map_or_else(|| advice.error.get().unwrap_or("Working it out…".into()).into_any(), parts::advice)
        }}
    }
}
