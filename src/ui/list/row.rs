//! One row of the list: a job, or the head of a group.

use super::{ListState, filter_by, tally, toggle};
use crate::query::property::{Property, Unit};
use crate::query::terms::unit_of;
use crate::store::summary::Label;
use crate::ui::client::{Client, Query};
use crate::ui::dialog::{Dialogs, Shown};
use crate::ui::parts::{badge, button};
use crate::ui::route::{Page, Router};
use crate::view::list::rows::{Bar, Content, Rows};
use crate::view::outcome::Badge;
use leptos::prelude::*;

pub fn class_of(property: Property) -> &'static str {
    if unit_of(property).is_some_and(|unit| unit != Unit::Time) { "number" } else { "" }
}

/// As a track of a CSS grid.
pub fn width_of_column(key: &str) -> &'static str {
    let property = Property::named(key).map_or(Property::Id, |(_, property)| property);
    match (property, unit_of(property)) {
        (Property::Id, _) => "7.5rem",
        (Property::State, _) => "9.5rem",
        (Property::Text(Label::Name | Label::Script), _) | (Property::Field(_), None) => "minmax(9rem, 1fr)",
        (_, Some(Unit::Time)) => "10rem",
        (Property::Figure(_), Some(Unit::Share | Unit::Count)) => "5.25rem",
        _ => "7rem",
    }
}

/// Its cells and its bars are each drawn again only when they change, so a zoom or a short scroll costs little.
pub fn row(rows: Query<Rows>, index: u32) -> AnyView {
    let state: ListState = expect_context();
    let content =
        Memo::new(move |_| rows.map(|rows| Some((rows.get(index)?.content.clone(), rows.columns.clone())))?);
    let bars = Memo::new(move |_| rows.map(|rows| rows.get(index).map(|row| (row.bars.clone(), row.tip.clone())))?);
    let is_group = Memo::new(move |_| matches!(*content.read(), Some((Content::Group { .. }, _))));
    let cells = move || {
        content.get().map(|(content, columns)| match content {
            Content::Job { address, badge, cells } => job_cells(index, address, badge, cells, &columns),
            group => group_head(group),
        })
    };
    let bar = |bar: Bar| {
        view! { <i class=bar.class style:left=format!("{}px", bar.left) style:width=format!("{}px", bar.width) /> }
    };
    let bars = move || {
        bars.get().filter(|_| !is_group.get()).map(|(bars, tip)| {
            view! {
                <div role="gridcell" class="bars" title=tip>
                    {bars.into_iter().map(bar).collect_view()}
                </div>
            }
        })
    };
    view! {
        <div
            role="row"
            id=format!("row-{index}")
            aria-rowindex=index + 2
            class:group=is_group
            class:cursor=move || state.cursor.get() == Some(index)
        >
            {cells}
            {bars}
        </div>
    }
    .into_any()
}

fn job_cells(index: u32, address: String, outcome: Badge, cells: Vec<String>, columns: &[String]) -> AnyView {
    let (router, state): (Router, ListState) = (expect_context(), expect_context());
    let cell = |(text, key): (String, &String)| {
        let property = Property::named(key).map_or(Property::Id, |(_, property)| property);
        let content = match property {
            Property::Id => {
                let page = Page::Job(address.clone());
                let href = page.link();
                let follow = move |event: web_sys::MouseEvent| {
                    event.prevent_default();
                    state.cursor.set(Some(index));
                    router.go(page.clone());
                };
                view! {
                    <a href=href tabindex="-1" on:click=follow>
                        {text.clone()}
                    </a>
                }
                .into_any()
            }
            Property::State => badge(outcome.clone()),
            _ => text.clone().into_any(),
        };
        // Only what may not fit is clipped, since each clip is costly to paint.
        let is_long = text.len() > 11;
        view! {
            <div role="gridcell" class=class_of(property) title=is_long.then_some(text)>
                {content}
            </div>
        }
    };
    let cells = cells.into_iter().zip(columns).map(cell).collect_view();
    let (label, ticked) = (format!("Tick job {address}"), address.clone());
    view! {
        <div role="gridcell">
            <input
                type="checkbox"
                tabindex="-1"
                aria-label=label
                prop:checked=move || state.selected.read().contains(&ticked)
                on:change=move |_| state.selected.update(|selected| toggle(selected, &address))
            />
        </div>
        {cells}
    }
    .into_any()
}

fn group_head(group: Content) -> AnyView {
    let Content::Group { title, term, is_open, totals, outcomes, failed_tasks } = group else { return ().into_any() };
    let (client, router, dialogs): (Client, Router, Dialogs) = (expect_context(), expect_context(), expect_context());
    let outcomes = outcomes.into_iter().map(|outcome| tally(outcome, &term)).collect_view();
    let (label, to_open, to_filter) = (format!("Jobs of {title}"), term.clone(), term.clone());
    let suggest = move || dialogs.show(Shown::Advice(format!("{} {term}", router.list.get().filter).trim().into()));
    view! {
        <div role="gridcell">
            <button
                type="button"
                class="plain fold"
                aria-label=label
                aria-expanded=is_open.to_string()
                on:click=move |_| router.list.update(|list| toggle(&mut list.opened, &to_open))
            />
        </div>
        <div role="gridcell" class="about">
            {button("link name", title, move || filter_by(router, &to_filter))}
            <span class="quiet">{totals}</span>
            {button("link", "Suggest request", suggest)}
            {failed_tasks.map(|line| button("link", "Copy failed tasks", move || client.copy(line.clone())))}
            {outcomes}
        </div>
    }
    .into_any()
}
