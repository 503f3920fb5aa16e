//! The card "Why they failed".

use super::show_only;
use crate::query::groups::Grouping;
use crate::ui::browser::copy;
use crate::ui::client::Client;
use crate::ui::parts::button;
use crate::ui::route::Router;
use crate::view::format::{counted, with_commas};
use crate::view::list::failures::{ArrayLines, Depth, FailureLine, Failures, Lead};
use crate::view::list::rerun::ArrayLine;
use leptos::prelude::*;

/// The rest are one click away, so that the jobs stay on the first screen.
const GROUPS_IN_SIGHT: usize = 4;
const ARRAYS_IN_SIGHT: usize = 2;

/// `examine` asks for them in full.
pub fn card(failures: Failures, examine: Callback<()>) -> AnyView {
    let offer = (failures.depth == Depth::Counts)
        .then(|| button("link screen-only", "Look for patterns and tasks to run again", move || examine.run(())));
    let mut groups = failures.groups;
    // A line that says "1 more" takes as much room as that one does.
    let in_sight = if groups.len() > GROUPS_IN_SIGHT + 1 { GROUPS_IN_SIGHT } else { groups.len() };
    let rarer = groups.split_off(in_sight);
    let more = (!rarer.is_empty()).then(|| {
        view! {
            <details>
                <summary>{format!("{} of failure", counted(rarer.len() as u64, "more kind"))}</summary>
                <ul class="failure-groups">{rarer.into_iter().map(group).collect_view()}</ul>
                {failures.unlisted.map(|text| view! { <p class="quiet">{text}</p> })}
            </details>
        }
    });
    view! {
        <section class="card failures">
            <div class="bar">
                <h2>"Why they failed"</h2>
                <span class="quiet">{failures.note}</span>
                {offer}
            </div>
            <ul class="failure-groups">{groups.into_iter().map(group).collect_view()}</ul>
            {more}
            {reruns(failures.arrays)}
        </section>
    }
    .into_any()
}

fn group(line: FailureLine) -> AnyView {
    let router: Router = expect_context();
    let label = format!("Show {}: {}", counted(line.count, "job"), line.title);
    let has_no_pattern = line.is_tested && line.leads.is_empty();
    let leads = line.leads.into_iter().map(|it| lead(it, &line.term)).collect_view();
    let term = line.term;
    view! {
        <li>
            <button type="button" class="link count" aria-label=label on:click=move |_| show_only(router, &term)>
                {with_commas(line.count)}
            </button>
            <strong>{line.title}</strong>
            <div class="shared">
                {line.error.map(|error| view! { <code>{error}</code> })}
                {leads}
                {has_no_pattern.then(|| view! { <p class="quiet">"No pattern found."</p> })}
            </div>
            <div class="own-line">{own_lines(line.arrays, line.count)}</div>
        </li>
    }
    .into_any()
}

/// `group` is the term of the failures that it is about.
fn lead(lead: Lead, group: &str) -> AnyView {
    let router: Router = expect_context();
    let terms = format!("{group} {}", lead.term);
    view! {
        <p>
            {lead.before}
            {button("link", lead.subject, move || show_only(router, &terms))}
            {lead.after}
            {lead.remedy.map(|option| view! { " Avoid it with "<code class="remedy">{option}</code> })}
        </p>
    }
    .into_any()
}

/// The lines of one group of `jobs` jobs.
fn own_lines(mut arrays: ArrayLines, jobs: u64) -> AnyView {
    let only = |line: ArrayLine| {
        let count = (line.tasks < jobs).then(|| view! { <span class="quiet">{line.count()}": "</span> });
        view! { {count}{option(&line)} }
    };
    match arrays.total {
        0 | 1 => arrays.lines.pop().map(only).into_any(),
        total => {
            folded(format!("--array lines for {} arrays", with_commas(total.into())), arrays.unlisted(), arrays.lines)
        }
    }
}

/// The lines for all the failures.
fn reruns(arrays: ArrayLines) -> AnyView {
    let (unlisted, mut lines) = (arrays.unlisted(), arrays.lines);
    let earlier = lines.split_off(lines.len().min(ARRAYS_IN_SIGHT));
    let summary = counted(u64::from(arrays.total) - lines.len() as u64, "more array");
    view! {
        {lines.into_iter().map(rerun).collect_view()}
        {(!earlier.is_empty()).then(|| folded(summary, unlisted, earlier))}
    }
    .into_any()
}

fn folded(summary: String, unlisted: Option<String>, lines: Vec<ArrayLine>) -> AnyView {
    let router: Router = expect_context();
    let group_by_array = move || router.change_list(|list| list.grouping = Grouping::Array);
    view! {
        <details>
            <summary>{summary}</summary>
            {lines.into_iter().map(rerun).collect_view()}
            {unlisted.map(|text| view! { <p class="quiet">{text}" "{button("link", "Group by array", group_by_array)}</p> })}
        </details>
    }
    .into_any()
}

fn rerun(line: ArrayLine) -> AnyView {
    let option = option(&line);
    view! {
        <div class="rerun">
            <span>{format!("{} has {} to run again:", line.title, line.count())}</span>
            {option}
            {line.left_out.map(|text| view! { <span class="quiet">{text}</span> })}
        </div>
    }
    .into_any()
}

fn option(line: &ArrayLine) -> AnyView {
    // A long line breaks after a comma, and never inside a number.
    let piece = |text: &str| view! { <span>{text.to_owned()}</span><wbr /> };
    let pieces = line.option.split_inclusive(',').map(piece).collect_view();
    let is_long = line.option.len() > 200;
    view! {
        <span class="option">
            <code tabindex=is_long.then_some(0)>{pieces}</code>
            {copy_button("Copy", line)}
        </span>
    }
    .into_any()
}

pub fn copy_button(text: impl Into<String>, line: &ArrayLine) -> AnyView {
    let client: Client = expect_context();
    let (option, done) = (line.option.clone(), format!("Copied the --array line for {}.", line.count()));
    button("link screen-only", text, move || {
        let (option, done) = (option.clone(), done.clone());
        client.attempt(async move { copy(&option).await.map(|()| done) });
    })
}
