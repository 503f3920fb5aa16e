//! Small pieces that several pages use.

use super::browser::focus;
use super::client::Client;
use super::dialog::{Dialogs, Shown};
use crate::store::record::Place;
use crate::view::advice::Advice;
use crate::view::outcome::Badge;
use leptos::prelude::*;

/// The symbol says what the colour does.
pub fn badge(badge: Badge) -> AnyView {
    view! {
        <span class=format!("badge {}", badge.tone.class())>
            <span aria-hidden="true">{badge.tone.symbol()}" "</span>
            {badge.text}
        </span>
    }
    .into_any()
}

pub fn button(class: &'static str, text: impl Into<String>, act: impl Fn() + Send + 'static) -> AnyView {
    fn build(class: &'static str, text: String, act: Box<dyn Fn() + Send>) -> AnyView {
        view! {
            <button type="button" class=class on:click=move |_| act()>
                {text}
            </button>
        }
        .into_any()
    }
    build(class, text.into(), Box::new(act))
}

pub fn checkbox(text: &'static str, is_checked: Signal<bool>, set: impl Fn(bool) + Send + 'static) -> AnyView {
    fn build(text: &'static str, is_checked: Signal<bool>, set: Box<dyn Fn(bool) + Send>) -> AnyView {
        view! {
            <label class="check">
                <input
                    type="checkbox"
                    prop:checked=is_checked
                    on:change:target=move |event| set(event.target().checked())
                />
                {text}
            </label>
        }
        .into_any()
    }
    build(text, is_checked, Box::new(set))
}

/// `choose` gets the index of the option.
pub fn select(
    label: &'static str,
    options: Vec<String>,
    chosen: Signal<usize>,
    choose: impl Fn(usize) + Send + 'static,
) -> AnyView {
    fn build(
        label: &'static str,
        options: Vec<String>,
        chosen: Signal<usize>,
        choose: Box<dyn Fn(usize) + Send>,
    ) -> AnyView {
        let option = |(index, text)| {
            view! {
                <option value=index prop:selected=move || chosen.get() == index>
                    {text}
                </option>
            }
        };
        let options: Vec<_> = options.into_iter().enumerate().map(option).collect();
        view! {
            <select aria-label=label on:change:target=move |event| choose(event.target().value().parse().unwrap_or(0))>
                {options}
            </select>
        }
        .into_any()
    }
    build(label, options, chosen, Box::new(choose))
}

/// A row of tabs. `choose` gets the index of the tab, on a click or an arrow key.
pub fn tabs(
    label: &'static str,
    names: Signal<Vec<String>>,
    chosen: Signal<usize>,
    choose: impl Fn(usize) + Send + Sync + 'static,
) -> AnyView {
    let choose = Callback::new(choose);
    let names = Memo::new(move |_| names.get());
    let on_key = move |event: web_sys::KeyboardEvent| {
        let count = names.read().len().max(1);
        let index = match event.key().as_str() {
            "ArrowRight" => (chosen.get() + 1) % count,
            "ArrowLeft" => (chosen.get() + count - 1) % count,
            "Home" => 0,
            "End" => count - 1,
            _ => return,
        };
        event.prevent_default();
        choose.run(index);
        focus(&format!(".tabs[aria-label='{label}'] > :nth-child({})", index + 1));
    };
    let tab = move |(index, name): (usize, String)| {
        view! {
            <button
                type="button"
                role="tab"
                aria-selected=move || (chosen.get() == index).to_string()
                tabindex=move || if chosen.get() == index { 0 } else { -1 }
                on:click=move |_| choose.run(index)
            >
                {name}
            </button>
        }
    };
    view! {
        <div class="tabs" role="tablist" aria-label=label on:keydown=on_key>
            {move || names.get().into_iter().enumerate().map(tab).collect_view()}
        </div>
    }
    .into_any()
}

pub fn search_box(label: &'static str, text: Signal<String>, set: impl Fn(String) + Send + 'static) -> AnyView {
    view! {
        <input
            type="search"
            aria-label=label
            placeholder=label
            autocomplete="off"
            spellcheck="false"
            prop:value=text
            on:input:target=move |event| set(event.target().value())
        />
    }
    .into_any()
}

/// Text to be pasted into a shell or a script.
pub fn command(text: String) -> AnyView {
    let (client, copied): (Client, _) = (expect_context(), text.clone());
    view! {
        <div class="command">
            <code>{text}</code>
            {button("link", "Copy", move || client.copy(copied.clone()))}
        </div>
    }
    .into_any()
}

pub fn source_link(class: &'static str, text: String, place: Place) -> AnyView {
    let dialogs: Dialogs = expect_context();
    button(class, text, move || dialogs.show(Shown::Source(place)))
}

/// Prose in which an option such as `--time=00:30:00` stays whole. A browser would break the line after its dashes.
pub fn sentence(text: &str) -> AnyView {
    let is_option = |word: &str| word.starts_with('-') || word.contains("--");
    let mut pieces = Vec::new();
    let mut prose = String::new();
    for word_and_space in text.split_inclusive(' ') {
        let word = word_and_space.trim_end_matches(' ');
        if is_option(word) {
            pieces.push(view! { {std::mem::take(&mut prose)}<span class="unbroken">{word.to_string()}</span> });
            prose += &word_and_space[word.len()..];
        } else {
            prose += word_and_space;
        }
    }
    view! { {pieces}{prose} }.into_any()
}

pub fn list(items: Vec<String>) -> AnyView {
    view! { <ul>{items.into_iter().map(|item| view! { <li>{sentence(&item)}</li> }).collect_view()}</ul> }.into_any()
}

pub fn advice(advice: Advice) -> AnyView {
    let is_empty = advice.reasons.is_empty();
    view! {
        {(!advice.lines.is_empty()).then(|| command(advice.lines.join("\n")))}
        {is_empty.then(|| view! { <p class="quiet">"These files show no run, with its limits, to go by."</p> })}
        {list(advice.reasons)}
        {(!advice.savings.is_empty())
            .then(|| {
                view! {
                    <h3>"What it would have saved"</h3>
                    {list(advice.savings)}
                }
            })}
    }
    .into_any()
}

/// A button with a panel that closes on Escape, and when the focus or a click goes elsewhere.
#[component]
pub fn Menu(label: &'static str, is_open: RwSignal<bool>, children: ChildrenFn) -> impl IntoView {
    let (menu, opener) = (NodeRef::<leptos::html::Div>::new(), NodeRef::<leptos::html::Button>::new());
    let close_if_outside = move |event: &web_sys::Event| {
        let is_inside = menu.get_untracked().is_some_and(|menu| event.composed_path().includes(&menu, 0));
        is_open.maybe_update(|is_open| !is_inside && std::mem::take(is_open));
    };
    let listeners = [
        window_event_listener(leptos::ev::click, move |event| close_if_outside(&event)),
        window_event_listener(leptos::ev::focusin, move |event| close_if_outside(&event)),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape" {
            is_open.set(false);
            opener.get().map(|opener| opener.focus());
        }
    };
    view! {
        <div class="menu" node_ref=menu on:keydown=on_key>
            <button
                type="button"
                class="opener"
                node_ref=opener
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                {label}
            </button>
            {move || is_open.get().then(|| view! { <div class="panel">{children()}</div> })}
        </div>
    }
}
