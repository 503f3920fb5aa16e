//! The table of fields, for one job's captures and for several jobs alike.
//!
//! Fields that vary get a column for each capture or job. The others get one value each, in small tables that flow
//! down two columns of a wide page.

use super::browser::{focus, on_key};
use super::client::Client;
use super::dialog::{Dialogs, Shown};
use super::parts::{button, checkbox, search_box};
use crate::view::fields::cell::Cell;
use crate::view::fields::table::{Column, Options, Row, Section, Table};
use leptos::prelude::*;

/// With more columns than this, the varying fields take the page's whole width.
const HALF_WIDTH_COLUMNS: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub options: RwSignal<Options>,
    explains: RwSignal<bool>,
}

/// The search and the switches above a table.
#[component]
pub fn FieldOptions(settings: Settings, table: Memo<Table>) -> impl IntoView {
    let client: Client = expect_context();
    let Settings { options, explains } = settings;
    // What was typed may be a name.
    Effect::watch(move || client.is_hiding.get(), move |_, _, _| options.write().search.clear(), false);
    on_key(|key, _| key == "/" && focus("main input[type=search]"));
    let search = Signal::derive(move || options.get().search);
    let shows_unset = Signal::derive(move || options.read().show_unset);
    view! {
        {search_box("Find a field or value", search, move |text| options.write().search = text)}
        {checkbox("Explain each field", explains.into(), move |is_on| explains.set(is_on))}
        {checkbox("Show unset", shows_unset, move |is_on| options.write().show_unset = is_on)}
        {button("link", "Copy table", move || client.copy(table.read().to_text()))}
    }
}

#[component]
pub fn FieldTable(
    table: Memo<Table>,
    settings: Settings,
    /// Called with the record of a column whose title is clicked.
    #[prop(optional)]
    on_choose: Option<Callback<u32>>,
) -> impl IntoView {
    let varying = move || {
        let Table { columns, varying, .. } = table.get();
        (!varying.is_empty()).then(|| varying_table(columns, varying, on_choose))
    };
    let shared = move || {
        let Table { shared, shared_title, .. } = table.get();
        shared.into_iter().map(|section| shared_table(section, shared_title.clone())).collect_view()
    };
    view! {
        <div class="fields" class:explained=settings.explains>
            {varying}
            {shared}
        </div>
        <p class="quiet footnote">{move || table.read().footnote.clone()}</p>
    }
    .into_any()
}

fn varying_table(columns: Vec<Column>, sections: Vec<Section>, on_choose: Option<Callback<u32>>) -> AnyView {
    let count = columns.len();
    let column = move |column: Column| {
        let title = match column.choice.zip(on_choose) {
            Some((choice, on_choose)) => button("plain", column.title, move || on_choose.run(choice)),
            None => column.title.into_any(),
        };
        view! {
            <th scope="col" class:chosen=column.is_chosen aria-current=column.is_chosen.then_some("true")>
                {title} " " <span class="quiet">{column.subtitle}</span>
            </th>
        }
    };
    let row = |row: Row| {
        let cells = row.cells.iter().map(|cell| value(cell.clone(), String::new())).collect_view();
        view! { <tr>{name(row)} {cells}</tr> }
    };
    let section = |Section { title, rows }| {
        view! {
            <tbody>
                <tr class="section"><th scope="rowgroup" colspan=count + 1>{title}</th></tr>
                {rows.into_iter().map(row).collect_view()}
            </tbody>
        }
    };
    let class = if count > HALF_WIDTH_COLUMNS { "varying wide" } else { "varying" };
    view! {
        <div class=class style=("--columns", count.to_string())>
            <table>
                <thead>
                    <tr><th scope="col">"Field"</th> {columns.into_iter().map(column).collect_view()}</tr>
                </thead>
                {sections.into_iter().map(section).collect_view()}
            </table>
        </div>
    }
    .into_any()
}

fn shared_table(section: Section, title: String) -> AnyView {
    // "Same in both" would be untrue of a section that only one capture reports.
    let title = if section.rows.iter().any(|row| row.remark.is_empty()) { title } else { "Value".into() };
    let row = |row: Row| {
        let cell = value(row.shared_cell(), row.remark.clone());
        view! { <tr>{name(row)} {cell}</tr> }
    };
    view! {
        <table class="shared">
            <thead>
                <tr class="section"><th scope="col">{section.title}</th> <th scope="col" class="quiet">{title}</th></tr>
            </thead>
            <tbody>{section.rows.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn name(row: Row) -> AnyView {
    let title = Some(row.meaning.clone()).filter(|meaning| !meaning.is_empty());
    view! {
        <th scope="row">
            <span title=title>{row.name}</span> " " <span class="quiet">{row.aside}</span>
            <span class="meaning">{row.meaning}</span>
        </th>
    }
    .into_any()
}

fn value(cell: Cell, remark: String) -> AnyView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    let copied = cell.text.clone();
    let text = match cell.place {
        Some(place) if !cell.text.is_empty() => view! {
            <button
                type="button"
                class="value"
                title=format!("Show line {} of the file", place.line)
                on:click=move |_| dialogs.show(Shown::Source(place))
            >
                {cell.text}
            </button>
            <button type="button" class="copy" tabindex="-1" aria-label="Copy the value" on:click=move |_| client.copy(copied.clone()) />
        }
        .into_any(),
        _ => cell.text.into_any(),
    };
    let delta = cell.is_changed.then(|| view! { <span class="delta" role="img" aria-label="changed">"▸"</span> });
    let note = (!cell.note.is_empty()).then(|| view! { <span class="quiet">{cell.note}</span> });
    let remark = (!remark.is_empty()).then(|| view! { <span class="remark">{remark}</span> });
    view! {
        <td class:changed=cell.is_changed class:unset=cell.is_unset>
            {delta} {text} " " {note} " " {remark}
        </td>
    }
    .into_any()
}
