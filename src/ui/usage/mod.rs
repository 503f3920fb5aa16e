//! The Usage tab: allocation over time, the table of groups, what is worth a look, and capacity.

mod capacity;
pub mod period;
mod table;

use super::browser::{save, text_blob, width_of};
use super::chart::Chart;
use super::client::{Client, Query, query};
use super::list::{PeriodDrag, grouping_choice};
use super::parts::{badge, button, select};
use super::route::Router;
use crate::export::usage::UsageFormat;
use crate::query::keys::Grouping;
use crate::query::load::LoadUnit;
use crate::query::usage::capacity::Typed;
use crate::session::nodes::NodeReportQuery;
use crate::session::usage::{CapacityQuery, LeadsQuery, Scope, UsageChartQuery, UsageExportQuery, UsageTableQuery};
use crate::view::usage::leads::{self, Lead, Phrase};
use crate::view::usage::table::{Options, Sort, UsageTable};
use leptos::prelude::*;

/// Few enough that "Worth a look" stays close under the table.
const FIRST_ROWS: usize = 12;

/// What stays as it is while another tab or a job's page is open.
#[derive(Clone, Copy, Default)]
pub struct UsageState {
    unit: RwSignal<Option<LoadUnit>>,
    sort: RwSignal<Option<Sort>>,
    opened: RwSignal<Vec<String>>,
    /// How many rows to show beyond `FIRST_ROWS`.
    more_rows: RwSignal<usize>,
    pub typed: RwSignal<Vec<Typed>>,
}

#[component]
pub fn UsageTab(
    state: UsageState,
    /// Opens the list of jobs with the filter that it is given.
    show_jobs: Callback<String>,
) -> impl IntoView {
    let router: Router = expect_context();
    let scope = Memo::new(move |_| {
        let list = router.list.read();
        Scope { filter: list.filter.clone(), groupings: list.usage, typed: state.typed.get() }
    });
    let table: Query<UsageTable> = query(move || {
        let options = Options {
            unit: state.unit.get(),
            sort: state.sort.get(),
            opened: Some(state.opened.get()),
            limit: FIRST_ROWS + state.more_rows.get(),
        };
        Some(UsageTableQuery { scope: scope.get(), options })
    });
    let capacity = query(move || Some(CapacityQuery { scope: scope.get() }));
    // The figures of an earlier filter must not pass for those of one that can't be read.
    view! {
        <div class="usage" hidden=move || table.error.read().is_some()>
            <section class="card">
                <div class="bar">
                    <h2>"Allocated over time"</h2>
                    <Choices state table />
                    <capacity::Shares capacity />
                </div>
                <AllocationChart state scope />
                <table::GroupTable state table show_jobs />
                <Saving state scope table />
            </section>
            <WorthALook scope show_jobs />
            <capacity::Partitions typed=state.typed capacity />
        </div>
    }
}

#[component]
fn Choices(state: UsageState, table: Query<UsageTable>) -> impl IntoView {
    let router: Router = expect_context();
    let units = Memo::new(move |_| table.map(|table| table.units.clone()).unwrap_or_default());
    let unit = Signal::derive(move || {
        table.map(|table| table.units.iter().position(|unit| *unit == table.unit)).flatten().unwrap_or(0)
    });
    let choose_unit = move |index: usize| {
        state.unit.set(units.read_untracked().get(index).copied());
        state.sort.set(None);
    };
    let first = Signal::derive(move || router.list.read().usage.first.or(table.map(|it| it.first)).unwrap_or_default());
    let second = Signal::derive(move || router.list.read().usage.second);
    let choose_first = Callback::new(move |grouping: Grouping| {
        state.more_rows.set(0);
        router.change_list(|list| list.usage.first = Some(grouping));
    });
    let choose_second = Callback::new(move |grouping| router.change_list(|list| list.usage.second = grouping));
    view! {
        {move || select("What to count", units.get().iter().map(|it| it.name().into()).collect(), unit, choose_unit)}
        {grouping_choice("Group", first, choose_first)}
        {grouping_choice("Then", second, choose_second)}
    }
}

#[component]
fn AllocationChart(state: UsageState, scope: Memo<Scope>) -> impl IntoView {
    let frame = NodeRef::new();
    let width = width_of(frame);
    let chart =
        query(move || Some(UsageChartQuery { scope: scope.get(), unit: state.unit.get(), width: width.get()? }));
    let chart = Memo::new(move |_| chart.value.get().flatten());
    let drawing = Signal::derive(move || chart.get().map(|chart| chart.drawing).unwrap_or_default());
    view! {
        <PeriodDrag frame span=Signal::derive(move || chart.read().as_ref().map(|chart| chart.span))>
            <Chart label="Allocation over time" drawing />
        </PeriodDrag>
    }
}

async fn save_usage(client: Client, scope: Scope, format: UsageFormat) -> Result<String, String> {
    if client.progress.read_untracked().is_some() {
        return Err(super::export::STILL_LOADING.into());
    }
    let text = client.ask(UsageExportQuery { scope, format }).await?;
    save(&text_blob(&text, format.media_type()), format.file_name());
    Ok(format!("Saved {}.", format.file_name()))
}

#[component]
fn Saving(state: UsageState, scope: Memo<Scope>, table: Query<UsageTable>) -> impl IntoView {
    let client: Client = expect_context();
    let save_as = move |text, format| {
        button("link", text, move || client.attempt(save_usage(client, scope.get_untracked(), format)))
    };
    view! {
        <div class="bar screen-only">
            <table::MoreRows state table />
            <span class="push" />
            {save_as("Save as CSV", UsageFormat::Csv)}
            {save_as("Save as JSON", UsageFormat::Json)}
            {save_as("Save report with charts", UsageFormat::Report)}
        </div>
    }
}

#[component]
fn WorthALook(scope: Memo<Scope>, show_jobs: Callback<String>) -> impl IntoView {
    let about_jobs = query(move || Some(LeadsQuery { scope: scope.get() }));
    // Asked last, since it is the slowest.
    let nodes = query(move || about_jobs.map(|_| NodeReportQuery { filter: scope.get().filter }));
    let all = Memo::new(move |_| {
        let about_nodes = nodes.map(|report| leads::about_nodes(&report.bad_nodes));
        about_jobs.value.get().into_iter().chain(about_nodes).flatten().collect::<Vec<_>>()
    });
    let phrase = move |Phrase { text, filter }| match filter {
        Some(filter) => button("link", text, move || show_jobs.run(filter.clone())),
        None => text.into_any(),
    };
    let line = move |lead: Lead| {
        view! { <li>{badge(lead.badge)}<p>{lead.phrases.into_iter().map(phrase).collect_view()}</p></li> }
    };
    view! {
        <section class="card leads" hidden=move || all.read().is_empty()>
            <h2>"Worth a look"</h2>
            <ul>{move || all.get().into_iter().map(line).collect_view()}</ul>
        </section>
    }
}
