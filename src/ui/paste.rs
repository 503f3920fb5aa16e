//! The box for pasted text, on the empty page and behind the Paste button.

use super::dialog::Dialogs;
use super::open::Pastes;
use super::parts::button;
use leptos::prelude::*;

/// Text that is pasted into the empty box is opened at once, as it is anywhere else on the page.
#[component]
pub fn PasteBox() -> impl IntoView {
    let (pastes, dialogs): (Pastes, Dialogs) = (expect_context(), expect_context());
    let text = RwSignal::new(String::new());
    let open = move || {
        if pastes.open(&text.get_untracked()) {
            text.set(String::new());
            dialogs.close();
        }
    };
    let on_paste = move |event: web_sys::ClipboardEvent| {
        event.stop_propagation();
        let pasted = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        if let Some(pasted) = pasted.filter(|_| text.read().trim().is_empty()) {
            event.prevent_default();
            text.set(pasted);
            open();
        }
    };
    view! {
        <div class="paste">
            <textarea
                aria-label="Text to read"
                placeholder="Paste a job's log, its script, or the output of sacct, scontrol, squeue or seff"
                rows="5"
                spellcheck="false"
                autocomplete="off"
                prop:value=text
                on:input=move |event| text.set(event_target_value(&event))
                on:paste=on_paste
            />
            {button("primary", "Read this text", open)}
        </div>
    }
}
