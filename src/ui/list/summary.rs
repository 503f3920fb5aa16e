//! What stands beside the filter: the counts by outcome, and the hours.

use super::filter_by;
use crate::ui::client::Query;
use crate::ui::dialog::{Dialogs, Shown};
use crate::ui::parts::{badge, button};
use crate::ui::route::Router;
use crate::view::list::dashboard::Dashboard;
use crate::view::list::totals::Total;
use leptos::prelude::*;

#[component]
pub fn Outcomes(dashboard: Query<Dashboard>) -> impl IntoView {
    let router: Router = expect_context();
    let tallies = Memo::new(move |_| dashboard.map(|dashboard| dashboard.outcomes.clone()).unwrap_or_default());
    let terms = move || tallies.get().into_iter().map(|tally| tally.term);
    // A button lasts as long as its outcome does, so it keeps the focus when the counts change.
    let count = move |term: String| {
        let own = term.clone();
        let text = move || tallies.get().into_iter().find(|tally| tally.term == own).map(|tally| badge(tally.badge));
        view! {
            <button type="button" class="plain" on:click=move |_| filter_by(router, &term)>
                {text}
            </button>
        }
    };
    view! {
        <div class="tallies">
            <For each=terms key=String::clone children=count />
        </div>
    }
}

#[component]
pub fn Hours(dashboard: Query<Dashboard>) -> impl IntoView {
    let (router, dialogs): (Router, Dialogs) = (expect_context(), expect_context());
    let total = |total: Total| view! { <span><strong>{total.value}</strong>" "{total.unit}</span> };
    let totals = move || dashboard.map(|dashboard| dashboard.hours.iter().cloned().map(total).collect_view());
    let has_period = move || dashboard.map(|it| it.has_period && !it.hours.is_empty()) == Some(true);
    let has_jobs = move || dashboard.map(|dashboard| dashboard.count > 0) == Some(true);
    let suggest = move || dialogs.show(Shown::Advice(router.list.get().filter));
    view! {
        <div class="hours push">
            <Show when=has_period>
                <span class="quiet">"In the period:"</span>
            </Show>
            {totals}
            <Show when=has_jobs>{button("link screen-only", "Suggested request", suggest)}</Show>
        </div>
    }
}
