//! The page of all jobs.

mod controls;
mod filter;
mod load;
mod row;
mod summary;
mod table;

use super::client::{Query, query};
use super::parts;
use super::route::Router;
use crate::query::property::USUAL_COLUMNS;
use crate::query::terms;
use crate::query::totals::Tally;
use crate::session::list::DashboardQuery;
use crate::view::draw::axis::Span;
use crate::view::format::with_commas;
use crate::view::list::dashboard::Dashboard;
use crate::view::list::load::LoadUnit;
use crate::view::outcome::Badge;
use leptos::prelude::*;

/// What stays as it is while a job's page is open.
#[derive(Clone, Copy)]
pub struct ListState {
    /// The addresses of the jobs that are ticked.
    pub selected: RwSignal<Vec<String>>,
    columns: RwSignal<Vec<String>>,
    /// The row that the keys act on.
    cursor: RwSignal<Option<u32>>,
    view: RwSignal<Option<Span>>,
    load_unit: RwSignal<LoadUnit>,
}

impl Default for ListState {
    fn default() -> Self {
        let (selected, cursor, view, load_unit) = Default::default();
        // On a phone, the name would push the outcome out of sight.
        let is_narrow = document().document_element().is_some_and(|root| root.client_width() < 600);
        let mut columns = USUAL_COLUMNS.map(String::from);
        columns[1..3].rotate_left(is_narrow.into());
        Self { selected, columns: RwSignal::new(columns.into()), cursor, view, load_unit }
    }
}

fn toggle(items: &mut Vec<String>, item: &str) {
    match items.iter().position(|known| known == item) {
        Some(index) => _ = items.remove(index),
        None => items.push(item.into()),
    }
}

fn filter_by(router: Router, terms: &str) {
    router.change_list(|list| list.filter = terms::toggled(&list.filter, terms));
}

/// `within` is a term that goes with it, such as its group's.
fn tally(tally: Tally, within: &str) -> AnyView {
    let (router, terms): (Router, _) = (expect_context(), format!("{within} {}", tally.term));
    let text = format!("{} {}", with_commas(tally.count.into()), tally.badge.text.to_lowercase());
    view! {
        <button type="button" class="plain" on:click=move |_| filter_by(router, &terms)>
            {parts::badge(Badge { text, ..tally.badge })}
        </button>
    }
    .into_any()
}

#[component]
pub fn ListPage() -> impl IntoView {
    let router: Router = expect_context();
    document().set_title("All jobs · Jobscope");
    let filter = Memo::new(move |_| router.list.read().filter.clone());
    // The rows are asked for first, and the summary only once they have come, so that typing is never held up by it.
    let (answered, chart_width, error) = (RwSignal::new(None::<String>), RwSignal::new(None), RwSignal::new(None));
    let dashboard: Query<Dashboard> = query(move || {
        Some(DashboardQuery {
            filter: answered.get().filter(|answered| *answered == filter.get())?,
            chart_width: chart_width.get()?,
        })
    });
    view! {
        <h1 class="unseen">"All jobs"</h1>
        <div class="bar filters">
            <filter::FilterBox filter />
            <div class="tallies">
                {move || {
                    dashboard
                        .map(|dashboard| {
                            dashboard.outcomes.iter().map(|outcome| tally(outcome.clone(), "")).collect_view()
                        })
                }}
            </div>
        </div>
        {move || {
            error
                .get()
                .map(|error: String| {
                    view! {
                        <p class="banner" role="alert">
                            {error}
                        </p>
                    }
                })
        }}
        <summary::Summary dashboard chart_width />
        <section class="card">
            <load::LoadChart filter=Signal::derive(move || {
                answered.get().filter(|answered| *answered == filter.get())
            }) />
            <table::JobTable
                filter
                answered
                error
                is_in_place=Signal::derive(move || dashboard.value.read().is_some())
            />
        </section>
    }
}
