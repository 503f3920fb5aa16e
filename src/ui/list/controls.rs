//! The bar above the table: grouping, columns, what can be done with the ticked jobs, and the bars' alignment.

use super::{ListState, toggle};
use crate::export::arguments::Arguments;
use crate::query::groups::Grouping;
use crate::query::property::{PROPERTIES, field_key};
use crate::session::list::{IdsQuery, LogPathsQuery};
use crate::session::{self, Answer};
use crate::ui::browser::{copy, focus};
use crate::ui::client::Client;
use crate::ui::parts::{Menu, button, search_box, select};
use crate::ui::route::{Page, Router};
use crate::view::compare::MAX_COMPARED;
use crate::view::format::with_commas;
use crate::view::list::bars::Alignment;
use crate::view::list::columns::title;
use crate::view::list::rows::Column;
use leptos::prelude::*;

#[component]
pub fn Controls(
    /// The columns on screen.
    columns: RwSignal<Vec<Column>>,
    /// Whether there are enough jobs for distributions.
    has_many: Memo<bool>,
) -> impl IntoView {
    let (client, router, state): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    let grouping = Signal::derive(move || router.list.read().grouping);
    let group = Callback::new(move |grouping: Grouping| {
        router.change_list(|list| {
            list.grouping = grouping;
            list.opened.clear();
        });
    });
    let compare = move || match state.selected.get() {
        jobs if (2..=MAX_COMPARED).contains(&jobs.len()) => router.go(Page::Compare(jobs)),
        _ => client.tell(format!("Tick 2 to {MAX_COMPARED} jobs to compare them.")),
    };
    let untick = move || {
        state.selected.set(Vec::new());
        focus(".jobs");
    };
    let is_shown = state.shows_distributions;
    view! {
        {grouping_choice("Group", grouping, group)}
        <ColumnMenu columns />
        {button("", "Compare", compare)}
        <CopyMenu />
        <Show when=move || !state.selected.read().is_empty()>
            <span>{move || with_commas(state.selected.read().len() as u64)}" ticked"</span>
            {button("link", "Clear", untick)}
        </Show>
        <Show when=move || has_many.get() || is_shown.get()>
            <button type="button" class="link" on:click=move |_| is_shown.set(!is_shown.get())>
                {move || if is_shown.get() { "Hide distributions" } else { "Show distributions" }}
            </button>
        </Show>
    }
}

/// A select whose options are `label` and then a key or one of the loaded fields: `Group: account`.
pub fn grouping_choice(label: &'static str, chosen: Signal<Grouping>, choose: Callback<Grouping>) -> AnyView {
    let client: Client = expect_context();
    let choices = Memo::new(move |_| Grouping::choices(&client.status.read().fields));
    let place = Signal::derive(move || choices.read().iter().position(|it| *it == chosen.get()).unwrap_or(0));
    let build = move || {
        let options = choices.read().iter().map(|grouping| format!("{label}: {}", grouping.name())).collect();
        select(label, options, place, move |place| choose.run(choices.get_untracked()[place]))
    };
    build.into_any()
}

#[component]
pub fn AlignmentChoice(shown: Memo<Option<Alignment>>) -> impl IntoView {
    let state: ListState = expect_context();
    let chosen = Signal::derive(move || Alignment::ALL.iter().position(|it| Some(*it) == shown.get()).unwrap_or(0));
    let choose = move |index: usize| {
        state.view.set(None);
        state.alignment.set(Some(Alignment::ALL[index]));
    };
    view! {
        <span class="quiet wide-only" aria-hidden="true">"Bars"</span>
        {select("Bars", Alignment::ALL.map(|alignment| alignment.name().into()).into(), chosen, choose)}
    }
}

async fn copy_arguments(client: Client, query: impl session::Query<Reply = Arguments>) -> Answer<String> {
    let arguments = client.ask(query).await?;
    copy(&arguments.text).await?;
    Ok(format!("Copied {}.", arguments.count))
}

#[component]
fn CopyMenu() -> impl IntoView {
    let (client, router, state): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    let is_open = RwSignal::new(false);
    let close = move || {
        focus(".copy-menu .opener");
        is_open.set(false);
    };
    let copy_ids = move || {
        client.attempt(copy_arguments(client, IdsQuery { list: router.list.get(), chosen: state.selected.get() }));
        close();
    };
    let copy_log_paths = move || {
        client.attempt(copy_arguments(client, LogPathsQuery { list: router.list.get(), chosen: state.selected.get() }));
        close();
    };
    view! {
        <div class="copy-menu">
            <Menu label="Copy" is_open>
                {button("", "Copy ids", copy_ids)}
                {button("", "Copy log paths", copy_log_paths)}
                <p class="quiet">"Of the ticked jobs in this list, or of all if none is ticked."</p>
            </Menu>
        </div>
    }
}

#[component]
fn ColumnMenu(columns: RwSignal<Vec<Column>>) -> impl IntoView {
    let (client, state): (Client, ListState) = (expect_context(), expect_context());
    let search = RwSignal::new(String::new());
    let keys = move || match state.columns.get() {
        chosen if chosen.is_empty() => columns.get().into_iter().map(|column| column.key).collect(),
        chosen => chosen,
    };
    let choice = move |(key, title): (String, String)| {
        let key = StoredValue::new(key);
        let change = move |_| {
            let mut keys = keys();
            toggle(&mut keys, &key.read_value());
            state.columns.set(keys);
        };
        view! {
            <label class="check">
                <input type="checkbox" prop:checked=move || keys().contains(&key.read_value()) on:change=change />
                {title}
            </label>
        }
    };
    let choices = move || {
        let own = PROPERTIES[1..].iter().map(|(key, property)| (key.to_string(), title(*property).to_string()));
        let fields =
            client.status.get().fields.into_iter().map(|name| (field_key(&name), format!("{name} (as written)")));
        let search = search.get().to_lowercase();
        own.chain(fields).filter(|(_, title)| title.to_lowercase().contains(&search)).map(choice).collect_view()
    };
    view! {
        <Menu label="Columns" is_open=RwSignal::new(false)>
            {search_box("Find a column", search.into(), move |text| search.set(text))}
            <div class="choices">{choices}</div>
        </Menu>
    }
}
