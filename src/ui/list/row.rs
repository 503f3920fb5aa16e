//! One row of the list: a job, or the head of a group.

use super::failures::copy_button;
use super::head::{cell_class, property};
use super::{ListState, show_only, toggle};
use crate::query::property::Property;
use crate::ui::client::Query;
use crate::ui::dialog::{Dialogs, Shown};
use crate::ui::parts::{badge, button};
use crate::ui::route::{Page, Router};
use crate::view::list::bars::Bar;
use crate::view::list::rows::{Content, GroupRow, JobRow, Rows};
use crate::view::list::totals::Tally;
use leptos::prelude::*;

/// Its cells and its bars are each drawn again only when they change, so a zoom or a short scroll costs little.
pub fn row(rows: Query<Rows>, keys: Memo<Vec<String>>, index: u32) -> AnyView {
    let state: ListState = expect_context();
    let content = Memo::new(move |_| rows.map(|rows| Some(rows.get(index)?.content.clone()))?);
    let bars = Memo::new(move |_| rows.map(|rows| rows.get(index).map(|row| (row.bars.clone(), row.tip.clone())))?);
    let is_group = Memo::new(move |_| matches!(*content.read(), Some(Content::Group(_))));
    let cells = move || {
        content.get().map(|content| match content {
            Content::Job(job) => job_cells(index, job, &keys.read()),
            Content::Group(group) => group_head(group, &keys.read()),
        })
    };
    let bar = |bar: Bar| {
        view! { <i class=bar.class style:left=format!("{}px", bar.left) style:width=format!("{}px", bar.width) /> }
    };
    let bars = move || {
        let (bars, tip) = bars.get().filter(|_| !is_group.get())?;
        Some(view! { <div role="gridcell" class="bars" title=tip>{bars.into_iter().map(bar).collect_view()}</div> })
    };
    let verdict = move || match content.get()? {
        Content::Job(job) => Some(view! { <div role="gridcell" class="outcome"><p>{job.verdict?}</p></div> }),
        Content::Group(_) => None,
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
            {verdict}
        </div>
    }
    .into_any()
}

fn job_cells(index: u32, job: JobRow, keys: &[String]) -> AnyView {
    let state: ListState = expect_context();
    let cell = |(text, key): (String, &String)| {
        let property = property(key);
        let class = cell_class(property);
        let whole_text = if class == "text" { Some(text.clone()) } else { None };
        let content = match property {
            Property::Id => job_link(index, &job.address, text),
            Property::State => badge(job.badge.clone()),
            _ => text.into_any(),
        };
        view! { <div role="gridcell" class=class title=whole_text>{content}</div> }
    };
    let cells = job.cells.iter().cloned().zip(keys).map(cell).collect_view();
    let (label, address, ticked) = (format!("Tick job {}", job.address), job.address.clone(), job.address.clone());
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

fn job_link(index: u32, address: &str, text: String) -> AnyView {
    let (router, state): (Router, ListState) = (expect_context(), expect_context());
    let page = Page::Job(address.into());
    let href = page.link();
    let follow = move |event: web_sys::MouseEvent| {
        event.prevent_default();
        state.cursor.set(Some(index));
        router.go(page.clone());
    };
    view! { <a href=href tabindex="-1" on:click=follow>{text}</a> }.into_any()
}

/// The title takes the columns before Outcome, and the totals take those after it.
fn group_head(group: GroupRow, keys: &[String]) -> AnyView {
    let (router, dialogs): (Router, Dialogs) = (expect_context(), expect_context());
    let count = |tally: Tally| {
        let terms = format!("{} {}", group.term, tally.term);
        view! { <button type="button" class="plain" on:click=move |_| show_only(router, &terms)>{badge(tally.badge)}</button> }
    };
    let outcomes = group.outcomes.into_iter().map(count).collect_view();
    let outcome_place = keys.iter().position(|key| property(key) == Property::State);
    let title_span = outcome_place.unwrap_or(keys.len());
    let (in_own_column, with_totals) = match outcome_place {
        Some(_) => (Some(view! { <div role="gridcell" class="counts">{outcomes}</div> }), None),
        None => (None, Some(outcomes)),
    };
    // The bars have a column too.
    let totals_span = (keys.len() - title_span).max(1);
    let (to_open, to_filter, to_advise) = (group.term.clone(), group.term.clone(), group.term);
    let suggest =
        move || dialogs.show(Shown::Advice(format!("{} {to_advise}", router.list.get().filter).trim().into()));
    view! {
        <div role="gridcell">
            <button
                type="button"
                class="plain fold"
                aria-label=format!("Jobs of {}", group.title)
                aria-expanded=group.is_open.to_string()
                on:click=move |_| router.list.update(|list| toggle(&mut list.opened, &to_open))
            />
        </div>
        <div role="gridcell" aria-colspan=title_span style:grid-column=format!("span {title_span}") title=group.title.clone()>
            {button("link name", group.title.clone(), move || show_only(router, &to_filter))}
        </div>
        {in_own_column}
        <div role="gridcell" class="about" aria-colspan=totals_span style:grid-column-start=format!("span {totals_span}")>
            {with_totals}
            <span class="quiet">{group.totals}</span>
            {group.rerun.map(|line| copy_button(format!("Copy --array ({})", line.count()), &line))}
            {button("link screen-only", "Suggested request", suggest)}
        </div>
    }
    .into_any()
}
