//! Grouping, the choice of columns, and what can be done with the ticked jobs.

use super::{ListState, toggle};
use crate::query::groups::Grouping;
use crate::query::property::{PROPERTIES, field_key};
use crate::session::list::{IdsQuery, LogPathsQuery};
use crate::ui::browser::copy;
use crate::ui::client::Client;
use crate::ui::parts::{Menu, button, search_box, select};
use crate::ui::route::{Page, Router};
use crate::view::compare::MAX_COMPARED;
use crate::view::format::with_commas;
use leptos::prelude::*;

#[component]
pub fn Controls() -> impl IntoView {
    let (client, router, state): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    let grouping = Signal::derive(move || {
        Grouping::ALL.iter().position(|(_, grouping)| *grouping == router.list.read().grouping).unwrap_or(0)
    });
    let group = move |index: usize| {
        router.change_list(|list| (list.grouping, list.opened) = (Grouping::ALL[index].1, Vec::new()))
    };
    let copy_ids = move || {
        let query = IdsQuery { list: router.list.get(), chosen: state.selected.get() };
        client.attempt(async move { copy(&client.ask(query).await?).await.map(|()| "Copied.") });
    };
    let copy_log_paths = move || {
        let query = LogPathsQuery { list: router.list.get(), chosen: state.selected.get() };
        client.attempt(async move { copy(&client.ask(query).await?).await.map(|()| "Copied.") });
    };
    let compare = move || match state.selected.get() {
        jobs if (2..=MAX_COMPARED).contains(&jobs.len()) => router.go(Page::Compare(jobs)),
        _ => client.tell(format!("Tick from 2 to {MAX_COMPARED} jobs to compare them.")),
    };
    let ticked = move || {
        let count = state.selected.read().len() as u64;
        (count > 0).then(|| {
            view! {
                <span>{with_commas(count)}" ticked"</span>
                {button("link", "Clear", move || state.selected.set(Vec::new()))}
            }
        })
    };
    view! {
        {select("Group", Grouping::ALL.map(|(name, _)| format!("Group: {name}")).into(), grouping, group)}
        <Columns />
        {button("", "Compare", compare)}
        {button("", "Copy ids", copy_ids)}
        {button("", "Copy log paths", copy_log_paths)}
        {ticked}
    }
}

#[component]
fn Columns() -> impl IntoView {
    let (client, columns): (Client, _) = (expect_context(), expect_context::<ListState>().columns);
    let search = RwSignal::new(String::new());
    let choices = move || {
        let own = PROPERTIES[1..].iter().map(|(key, title, _)| (key.to_string(), title.to_string()));
        let fields =
            client.status.get().fields.into_iter().map(|name| (field_key(&name), format!("{name} (as written)")));
        let search = search.get().to_lowercase();
        let choice = |(key, title): (String, String)| {
            let key = StoredValue::new(key);
            view! {
                <label class="check">
                    <input
                        type="checkbox"
                        prop:checked=move || columns.read().contains(&key.read_value())
                        on:change=move |_| columns.update(|columns| toggle(columns, &key.read_value()))
                    />
                    {title}
                </label>
            }
        };
        own.chain(fields).filter(|(_, title)| title.to_lowercase().contains(&search)).map(choice).collect_view()
    };
    view! {
        <Menu label="Columns" is_open=RwSignal::new(false)>
            {search_box("Find a column", search.into(), move |text| search.set(text))}
            <div class="choices">{choices}</div>
        </Menu>
    }
}
