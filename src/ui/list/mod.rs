//! The page of all jobs.

mod controls;
mod distributions;
mod failures;
mod filter;
mod head;
mod load;
mod row;
mod scroll;
mod summary;
mod table;

pub use controls::grouping_choice;
pub use load::PeriodDrag;

use super::browser::focus;
use super::client::{Query, query};
use super::nodes::NodesTab;
use super::parts::tabs;
use super::route::Router;
use super::usage::period::PeriodPicker;
use super::usage::{UsageState, UsageTab};
use crate::query::terms;
use crate::session::list::{DashboardQuery, FailuresQuery, Tab};
use crate::view::draw::axis::Span;
use crate::view::list::bars::Alignment;
use crate::view::list::dashboard::Dashboard;
use crate::view::list::load::LoadUnit;
use leptos::prelude::*;

const TABS: [(&str, Tab); 3] = [("Jobs", Tab::Jobs), ("Usage", Tab::Usage), ("Nodes", Tab::Nodes)];

/// What stays as it is while a job's page is open.
#[derive(Clone, Copy, Default)]
pub struct ListState {
    /// The addresses of the jobs that are ticked.
    pub selected: RwSignal<Vec<String>>,
    usage: UsageState,
    /// Empty until the user chooses some.
    columns: RwSignal<Vec<String>>,
    /// `None` until the user chooses one.
    alignment: RwSignal<Option<Alignment>>,
    /// The row that the keys act on.
    cursor: RwSignal<Option<u32>>,
    view: RwSignal<Option<Span>>,
    load_unit: RwSignal<LoadUnit>,
    shows_distributions: RwSignal<bool>,
}

impl ListState {
    /// Clears what was ticked or typed for the files that were loaded.
    pub fn forget_files(self) {
        self.selected.set(Vec::new());
        self.usage.typed.set(Vec::new());
    }
}

/// How far the answers have caught up with what is typed in the filter box.
#[derive(Clone, Copy)]
struct FilterState {
    typed: Memo<String>,
    /// The filter that the rows on screen are for.
    answered: RwSignal<Option<String>>,
    /// What is wrong with the typed one.
    error: RwSignal<Option<String>>,
}

impl FilterState {
    /// The filter, once its rows have come. All else waits for this, so that typing is never held up.
    fn settled(self) -> Option<String> {
        self.answered.get().filter(|answered| *answered == self.typed.get())
    }
}

pub fn toggle(items: &mut Vec<String>, item: &str) {
    match items.iter().position(|known| known == item) {
        Some(index) => _ = items.remove(index),
        None => items.push(item.into()),
    }
}

fn filter_by(router: Router, terms: &str) {
    router.change_list(|list| list.filter = terms::toggled(&list.filter, terms));
}

/// For a button that the new filter may take away: the focus goes on to the jobs that it asked for.
fn show_only(router: Router, terms: &str) {
    filter_by(router, terms);
    focus(".jobs");
}

#[component]
pub fn ListPage() -> impl IntoView {
    let router: Router = expect_context();
    document().set_title("All jobs · Jobscope");
    let typed = Memo::new(move |_| router.list.read().filter.clone());
    let filter = FilterState { typed, answered: RwSignal::new(None), error: RwSignal::new(None) };
    let ListState { usage, .. } = expect_context();
    let tab = Memo::new(move |_| router.list.read().tab);
    // Only the Jobs tab has rows to wait for, and to learn from what is wrong with the filter.
    let dashboard: Query<Dashboard> = query(move || {
        Some(DashboardQuery { filter: if tab.get() == Tab::Jobs { filter.settled()? } else { typed.get() } })
    });
    Effect::new(move || {
        if tab.get() != Tab::Jobs {
            filter.error.set(dashboard.error.get());
        }
    });
    Effect::new(move || {
        if filter.error.read().is_some() {
            dashboard.value.set(None);
        }
    });
    let banner = |error: String| view! { <p class="banner" role="alert">{error}</p> };
    let show_jobs = Callback::new(move |filter: String| {
        router.change_list(|list| {
            list.filter = filter;
            list.tab = Tab::Jobs;
        });
        focus(".tabs > button");
    });
    let names = Signal::stored(TABS.iter().map(|(name, _)| name.to_string()).collect());
    let place = Signal::derive(move || TABS.iter().position(|(_, known)| *known == tab.get()).unwrap_or(0));
    view! {
        <h1 class="unseen">"All jobs"</h1>
        <div class="bar filters">
            <filter::FilterBox filter=typed />
            <PeriodPicker filter=typed />
            <summary::Outcomes dashboard />
            <summary::Hours dashboard />
        </div>
        {move || filter.error.get().map(banner)}
        {tabs("Views of the jobs", names, place, move |place| router.change_list(|list| list.tab = TABS[place].1))}
        {move || match tab.get() {
            Tab::Jobs => view! { <JobsTab filter dashboard /> }.into_any(),
            Tab::Usage => view! { <UsageTab state=usage show_jobs /> }.into_any(),
            Tab::Nodes => view! { <NodesTab filter=typed show_jobs /> }.into_any(),
        }}
    }
}

#[component]
fn JobsTab(filter: FilterState, dashboard: Query<Dashboard>) -> impl IntoView {
    // The filter for which the user has asked for the failures in full.
    let examined = RwSignal::new(None);
    let full = query(move || Some(FailuresQuery { filter: examined.get()? }));
    Effect::watch(move || filter.typed.track(), move |_, _, _| examined.set(None), false);
    let examine = move || {
        full.value.set(None);
        examined.set(filter.settled());
        focus(".jobs");
    };
    let failures = Memo::new(move |_| {
        let asked = examined.get().and(full.value.get().flatten());
        let unasked = dashboard
            .map(|dashboard| dashboard.failures.clone().filter(|it| dashboard.has_many || it.adds_to_verdicts()));
        asked.or(unasked.flatten())
    });
    view! {
        {move || failures.get().map(|failures| failures::card(failures, Callback::new(move |()| examine())))}
        <section class="card list">
            <table::JobTable filter dashboard />
        </section>
    }
}
