//! The filter's text box, with suggestions.

use crate::session::list::SuggestQuery;
use crate::ui::browser::on_key;
use crate::ui::client::{Query, query};
use crate::ui::route::Router;
use crate::view::list::filter::Suggestion;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

#[component]
pub fn FilterBox(filter: Memo<String>) -> impl IntoView {
    let (router, input): (Router, NodeRef<leptos::html::Input>) = (expect_context(), NodeRef::new());
    let (is_open, active) = (RwSignal::new(false), RwSignal::new(None::<usize>));
    let found: Query<Vec<Suggestion>> = query(move || is_open.get().then(|| SuggestQuery { filter: filter.get() }));
    let suggestions = Memo::new(move |_| found.value.get().filter(|_| is_open.get()).unwrap_or_default());
    // One bout of typing is one step for Back.
    let last_typed = StoredValue::new(None::<String>);
    let set = move |text: String| {
        active.set(None);
        is_open.set(true);
        if last_typed.write_value().replace(text.clone()) == Some(filter.get_untracked()) {
            router.list.update(|list| list.filter = text);
            router.scroll.set(0.0);
        } else {
            router.change_list(|list| list.filter = text);
        }
    };
    let close = move || {
        // The old suggestions may be of names that are about to be hidden.
        found.value.try_set(None);
        is_open.try_set(false);
        last_typed.try_set_value(None);
    };
    let on_keydown = move |event: KeyboardEvent| {
        let count = suggestions.read().len();
        match (event.key().as_str(), active.get().and_then(|index| suggestions.read().get(index).cloned())) {
            ("ArrowDown", _) if count == 0 => is_open.set(true),
            ("ArrowDown", _) => active.update(|active| *active = Some(active.map_or(0, |index| (index + 1) % count))),
            ("ArrowUp", _) if count > 0 => {
                active.update(|active| *active = Some((active.unwrap_or(0) + count - 1) % count))
            }
            ("Enter" | "Tab", Some(suggestion)) => set(suggestion.filter),
            ("Escape", _) if count > 0 => close(),
            ("Enter" | "Escape", _) => _ = input.get().map(|input| input.blur()),
            _ => return,
        }
        event.prevent_default();
    };
    on_key(move |key, _| key == "/" && input.get().is_some_and(|input| input.focus().is_ok()));
    let option = move |(index, suggestion): (usize, Suggestion)| {
        // On press, and without taking the focus, or the box would close first.
        let take = move |event: web_sys::MouseEvent| {
            event.prevent_default();
            set(suggestion.filter.clone());
        };
        view! {
            <li
                role="option"
                id=format!("suggestion-{index}")
                aria-selected=move || (active.get() == Some(index)).to_string()
                on:mousedown=take
            >
                <code>{suggestion.term}</code>
                <span class="quiet">{suggestion.note}</span>
            </li>
        }
    };
    view! {
        <div class="filter">
            <input
                type="search"
                role="combobox"
                aria-label="Filter jobs"
                placeholder="Filter: text, or state:failed mem>90%"
                autocomplete="off"
                spellcheck="false"
                aria-controls="suggestions"
                aria-autocomplete="list"
                aria-expanded=move || (!suggestions.read().is_empty()).to_string()
                aria-activedescendant=move || active.get().map(|index| format!("suggestion-{index}"))
                node_ref=input
                prop:value=filter
                on:input:target=move |event| set(event.target().value())
                on:keydown=on_keydown
                on:blur=move |_| close()
            />
            <ul
                id="suggestions"
                class="panel"
                role="listbox"
                aria-label="Suggestions"
                hidden=move || suggestions.read().is_empty()
            >
                {move || suggestions.get().into_iter().enumerate().map(option).collect_view()}
            </ul>
        </div>
    }
}
