//! The table of groups.

use super::UsageState;
use crate::query::usage::figures::Column;
use crate::ui::client::Query;
use crate::ui::list::toggle;
use crate::ui::parts::button;
use crate::view::format::with_commas;
use crate::view::usage::table::{Cell, Row, Sort, UsageTable};
use leptos::prelude::*;

const MORE_ROWS: usize = 200;

#[component]
pub fn GroupTable(state: UsageState, table: Query<UsageTable>, show_jobs: Callback<String>) -> impl IntoView {
    // The headings and the rows outlast a new answer, so that they keep the focus.
    let columns = Memo::new(move |_| table.map(|table| table.columns.clone()).unwrap_or_default());
    let headings = move || columns.get().into_iter().map(|it| heading(state, table, Some(it))).collect_view();
    let rows = move || table.map(|table| table.rows.clone()).unwrap_or_default();
    let identity = |row: &Row| format!("{:?}", Row { is_open: row.is_open.map(|_| false), ..row.clone() });
    view! {
        <div class="scrolls" tabindex="0" role="group" aria-label="Usage table">
            <table class="groups">
                <thead>
                    <tr>{heading(state, table, None)}{headings}</tr>
                </thead>
                <tbody>
                    <For each=rows key=identity children=move |it| row(state, it, show_jobs) />
                </tbody>
                <tfoot>{move || table.map(|table| row(state, table.total.clone(), show_jobs))}</tfoot>
            </table>
        </div>
    }
}

#[component]
pub fn MoreRows(state: UsageState, table: Query<UsageTable>) -> impl IntoView {
    let unlisted = Memo::new(move |_| table.map(|table| table.unlisted).unwrap_or(0));
    let show_more = move |_| state.more_rows.update(|count| *count += MORE_ROWS);
    view! {
        <button type="button" class="link" style:display=move || if unlisted.get() == 0 { "none" } else { "" } on:click=show_more>
            {move || format!("Show more ({} not listed)", with_commas(unlisted.get() as u64))}
        </button>
        <span class="quiet">{move || table.map(|table| table.note.clone())}</span>
    }
}

/// `column` is `None` for the groups' names.
fn heading(state: UsageState, table: Query<UsageTable>, column: Option<Column>) -> AnyView {
    let is_descending =
        move || table.map(|table| table.sort).filter(|it| it.column == column).map(|it| it.is_descending);
    let direction = move || is_descending().map(|is_descending| if is_descending { "descending" } else { "ascending" });
    let sort = move |_| {
        let is_descending = is_descending().map_or(column.is_some(), |was| !was);
        state.sort.set(Some(Sort { column, is_descending }));
    };
    let title = move || column.map(|column| column.title().into()).or(table.map(|table| table.heading.clone()));
    view! {
        <th scope="col" class:number=column.is_some() aria-sort=direction title=column.map(Column::meaning)>
            <button type="button" class="plain" on:click=sort>
                {title}
            </button>
        </th>
    }
    .into_any()
}

fn row(state: UsageState, row: Row, show_jobs: Callback<String>) -> AnyView {
    let Row { title, term, filter, colour, is_second_level, is_open, cells } = row;
    let term = StoredValue::new(term);
    let opener = is_open.map(|_| {
        view! {
            <button
                type="button"
                class="plain twisty"
                aria-label=format!("Break down {title}")
                aria-expanded=move || state.opened.read().contains(&term.read_value()).to_string()
                on:click=move |_| state.opened.update(|opened| toggle(opened, &term.read_value()))
            />
        }
    });
    let swatch = colour.is_some().then(|| view! { <span class="swatch" /> });
    view! {
        <tr class=format!("{} {}", colour.unwrap_or_default(), if is_second_level { "inner" } else { "" })>
            <th scope="row">
                <div>{opener}{swatch}{button("link", title, move || show_jobs.run(filter.clone()))}</div>
            </th>
            {cells.into_iter().map(cell).collect_view()}
        </tr>
    }
    .into_any()
}

fn cell(Cell { text, rests_on, bar, is_low }: Cell) -> AnyView {
    let bar =
        bar.map(|share| view! { <span class="share"><span style:width=format!("{:.1}%", share * 100.0) /></span> });
    view! {
        <td class="number">
            {bar}
            <span class=if is_low { "badge warn" } else { "figure" }>{if text.is_empty() { "–".into() } else { text }}</span>
            {rests_on.map(|jobs| view! { <small>"from "{jobs}</small> })}
        </td>
    }
    .into_any()
}
