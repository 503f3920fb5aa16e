//! The charts behind "Show distributions".

use super::load::LoadChart;
use super::{FilterState, filter_by};
use crate::session::list::DistributionsQuery;
use crate::ui::browser::width_of;
use crate::ui::chart::Chart;
use crate::ui::client::{Query, query};
use crate::ui::parts::command;
use crate::ui::route::Router;
use crate::view::draw::Action;
use crate::view::list::dashboard::Distributions;
use leptos::prelude::*;

#[component]
pub fn DistributionCharts(filter: FilterState) -> impl IntoView {
    let router: Router = expect_context();
    let ruler = NodeRef::<leptos::html::Div>::new();
    let width = width_of(ruler);
    let found: Query<Distributions> =
        query(move || Some(DistributionsQuery { filter: filter.settled()?, chart_width: width.get()? }));
    let on_action = move |action| {
        if let Action::Filter(terms) = action {
            filter_by(router, &terms);
        }
    };
    let titles = move || {
        found
            .map(|found| found.histograms.iter().map(|chart| chart.title.clone()).collect::<Vec<_>>())
            .unwrap_or_default()
    };
    let histogram = move |title: String| {
        let label = format!("{title}: jobs in each range, green for completed and red for failed");
        let own = title.clone();
        let chart =
            Memo::new(move |_| found.map(|it| it.histograms.iter().find(|chart| chart.title == own).cloned())?);
        view! {
            <div>
                <h3>{title}" "<span class="quiet">{move || chart.get().map(|chart| chart.note)}</span></h3>
                <Chart
                    label
                    drawing=Signal::derive(move || chart.get().map(|chart| chart.drawing).unwrap_or_default())
                    on_action
                />
            </div>
        }
    };
    let lost = move || found.map(|found| found.lost.clone()).flatten().map(|text| view! { <p>{text}</p> });
    let missing = move || {
        let text = found.map(|found| found.command.clone())??;
        Some(view! { <p class="quiet">"For the missing charts, add the output of:"</p>{command(text)} })
    };
    view! {
        <div class="distributions">
            <div class="histograms">
                <div class="ruler" node_ref=ruler />
                <For each=titles key=String::clone children=histogram />
            </div>
            {lost}
            {missing}
            <LoadChart filter=Signal::derive(move || filter.settled()) />
        </div>
    }
}
