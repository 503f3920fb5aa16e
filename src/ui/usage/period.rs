//! The period picker. It writes the filter's `during:` term, so every tab follows it.

use crate::query::terms::{self, Test, with_period};
use crate::session::usage::PeriodsQuery;
use crate::store::summary::Period;
use crate::ui::client::query;
use crate::ui::parts::select;
use crate::ui::route::Router;
use crate::view::usage::period::{self, Days, Periods};
use leptos::prelude::*;

fn period_in(filter: &str) -> Option<Period> {
    let terms = terms::parse(filter).ok()?;
    let during = terms.iter().filter(|term| matches!(term.test, Test::During(_)));
    during.filter_map(terms::Term::period).reduce(Period::intersection)
}

/// Nothing is shown for jobs that all fall on one day, until a drag on a chart chooses a period.
#[component]
pub fn PeriodPicker(filter: Memo<String>) -> impl IntoView {
    let periods = query(|| Some(PeriodsQuery));
    let chosen = Memo::new(move |_| period_in(&filter.read()));
    let shown = Memo::new(move |_| {
        periods.value.get().flatten().filter(|periods| !periods.presets.is_empty() || chosen.get().is_some())
    });
    move || shown.get().map(|periods| picker(periods, chosen))
}

fn picker(Periods { whole, presets }: Periods, chosen: Memo<Option<Period>>) -> AnyView {
    let router: Router = expect_context();
    let set_term = move |term: String| router.change_list(|list| list.filter = with_period(&list.filter, &term));
    let mut options = vec!["All dates".to_string()];
    options.extend(presets.iter().map(|preset| preset.name.clone()));
    options.push("Other dates…".into());
    let (other, presets, wants_dates) = (options.len() - 1, StoredValue::new(presets), RwSignal::new(false));
    let place = Memo::new(move |_| {
        let Some(name) = chosen.get().map(period::name) else { return if wants_dates.get() { other } else { 0 } };
        let preset = presets.read_value().iter().position(|preset| preset.name == name);
        preset.filter(|_| !wants_dates.get()).map_or(other, |place| place + 1)
    });
    let choose = move |place: usize| {
        wants_dates.set(place == other);
        match place {
            0 => set_term(String::new()),
            _ if place == other => {}
            _ => set_term(presets.read_value()[place - 1].days.term()),
        }
    };
    let days = Memo::new(move |_| chosen.get().map_or(whole.clone(), Days::covering));
    let date = move |label: &'static str, part: fn(&mut Days) -> &mut String| {
        let set = move |date: String| {
            // A year that is still being typed reads 0002, 0020 and 0202.
            if date.len() == "2026-11-01".len() && !date.starts_with('0') {
                let mut days = days.get_untracked();
                *part(&mut days) = date;
                set_term(days.term());
            }
        };
        view! {
            <input
                type="date"
                aria-label=label
                prop:value=move || part(&mut days.get()).clone()
                on:change:target=move |event| set(event.target().value())
            />
        }
    };
    view! {
        <div class="bar period">
            {select("Period", options, place.into(), choose)}
            <Show when=move || place.get() == other>
                {date("First day", |days| &mut days.first)}
                {date("Last day", |days| &mut days.last)}
            </Show>
        </div>
    }
    .into_any()
}
