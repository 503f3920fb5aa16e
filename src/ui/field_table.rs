//! The table of fields, for one job's captures and for several jobs alike.

use super::browser::on_key;
use super::client::Client;
use super::dialog::{Dialogs, Shown};
use super::parts::{button, checkbox, search_box};
use crate::view::fields::cell::Cell;
use crate::view::fields::table::{Column, Options, Row, Table};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

/// The search and the switches above a table.
#[component]
pub fn FieldOptions(
    options: RwSignal<Options>,
    #[prop(into)] table: Signal<Table>,
    #[prop(optional)] offers_order: bool,
) -> impl IntoView {
    let client: Client = expect_context();
    // What was typed may be a name.
    Effect::watch(
        move || client.is_hiding.get(),
        move |_, _, _| options.update(|options| options.search.clear()),
        false,
    );
    on_key(|key, _| {
        let search = document().query_selector("main input[type=search]").ok().flatten().filter(|_| key == "/");
        search.is_some_and(|search| search.unchecked_into::<web_sys::HtmlElement>().focus().is_ok())
    });
    view! {
        {search_box(
            "Find a field or value",
            Signal::derive(move || options.get().search),
            move |text| options.update(|options| options.search = text),
        )}
        {offers_order
            .then(|| checkbox(
                "Changed first",
                Signal::derive(move || options.read().changed_first),
                move |is_on| options.update(|options| options.changed_first = is_on),
            ))}
        {checkbox(
            "Show unset",
            Signal::derive(move || options.read().show_unset),
            move |is_on| options.update(|options| options.show_unset = is_on),
        )}
        {button("link push", "Copy table", move || client.copy(table.read().to_text()))}
    }
}

#[component]
pub fn FieldTable(
    #[prop(into)] table: Signal<Table>,
    #[prop(optional, into)] on_choose: Option<Callback<u32>>,
) -> impl IntoView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    let column = move |column: Column| {
        let title = match column.choice.zip(on_choose) {
            Some((choice, on_choose)) => button("plain", column.title, move || on_choose.run(choice)),
            None => column.title.into_any(),
        };
        view! {
            <th scope="col" class:chosen=column.is_chosen aria-current=column.is_chosen.then_some("true")>
                {title}
                <span class="origin">{column.source}</span>
            </th>
        }
    };
    let cell = move |cell: Cell| {
        let copied = cell.text.clone();
        let value = match cell.place.filter(|_| !cell.text.is_empty()) {
            Some(place) => view! {
                <button
                    type="button"
                    class="value"
                    title=format!("Show line {} of the source", place.line)
                    on:click=move |_| dialogs.show(Shown::Source(place))
                >
                    {cell.text}
                </button>
                <button
                    type="button"
                    class="copy"
                    tabindex="-1"
                    aria-label="Copy the value"
                    on:click=move |_| client.copy(copied.clone())
                />
            }
            .into_any(),
            None => cell.text.into_any(),
        };
        view! {
            <td
                colspan=cell.span
                class:changed=cell.is_changed
                style:grid-column=format!("span {}", cell.span)
                class:unset=cell.is_unset && cell.place.is_some()
            >
                {cell
                    .is_changed
                    .then(|| {
                        view! {
                            <span class="delta" role="img" aria-label="changed">
                                "▸"
                            </span>
                        }
                    })}
                {(!cell.chips.is_empty())
                    .then(|| {
                        view! {
                            <div class="chips">
                                {cell
                                    .chips
                                    .into_iter()
                                    .map(|chip| view! { <span class="badge plain">{chip}</span> })
                                    .collect_view()}
                            </div>
                        }
                    })}
                {value}
                " "
                <span class="quiet">{cell.note}</span>
            </td>
        }
    };
    let row = move |row: Row| {
        view! {
            <tr>
                <th scope="row">
                    {row.name}" "<span class="quiet">{row.aside}</span><span class="meaning">{row.meaning}</span>
                </th>
                {row.cells.into_iter().map(cell).collect_view()}
            </tr>
        }
    };
    let whole = move || {
        let Table { columns, sections, hidden_unset } = table.get();
        let (width, is_empty) = (columns.len() + 1, sections.is_empty());
        let section = |(title, rows): (String, Vec<Row>)| {
            view! {
                <tbody>
                    <tr>
                        <th scope="rowgroup" colspan=width>
                            {title}
                        </th>
                    </tr>
                    {rows.into_iter().map(row).collect_view()}
                </tbody>
            }
        };
        (width > 1).then(|| view! {
            <table class="fields" style=("--columns", (width - 1).to_string())>
                <thead>
                    <tr>
                        <th scope="col">"Field"</th>
                        {columns.into_iter().map(column).collect_view()}
                    </tr>
                </thead>
                {sections.into_iter().map(section).collect_view()}
            </table>
            <p class="quiet">
                {is_empty.then_some("No field or value matches. ")}
                {(hidden_unset > 0)
                    .then(|| format!("{} hidden. ", crate::view::format::counted(hidden_unset.into(), "unset field")))}
                <span class="screen-only">"Choose a value to see it in its file."</span>
            </p>
        })
    };
    view! { <div class="scrolls">{whole}</div> }.into_any()
}
