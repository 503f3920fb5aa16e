//! What the filter box says: why a filter is refused, and ways to finish the term that is being typed.

use crate::query::property::{PROPERTIES, Property, Unit};
use crate::query::terms::{
    self, Comparison, ERROR_KEY, Expected, FilterError, LOG_KEY, OTHER_KEYS, PERIOD_KEY, RUNNING_KEY,
};
use crate::query::totals::count_states;
use crate::query::{Jobs, suggest};
use crate::read::errors::CauseKind;
use crate::view::cause::cause_title;
use crate::view::format::counted;
use crate::view::list::columns;
use serde::{Deserialize, Serialize};

const MAX_SUGGESTIONS: usize = 8;

pub fn explain(error: FilterError) -> String {
    match error {
        FilterError::UnknownKey { key } => {
            let keys: Vec<_> = PROPERTIES.iter().map(|(key, _)| *key).chain(OTHER_KEYS).collect();
            format!(
                "“{key}” is not a filter term. To search for the text, put it in quotes. The terms are {} and Slurm's field names.",
                keys.join(", ")
            )
        }
        FilterError::NotANumber { key, operator } => {
            format!("{key} is not a number. Use : or = instead of {operator}.")
        }
        FilterError::WrongValue { key, value, expected } => {
            let example = match expected {
                Expected::Figure(Unit::Count) => "a whole number",
                Expected::Figure(Unit::Seconds) => "a duration such as 90s, 30m, 2h or 1d",
                Expected::Figure(Unit::Bytes) => "a size such as 500M or 16G",
                Expected::Figure(Unit::Time) => "a time such as 2026-05-02T16:00",
                Expected::Figure(Unit::Share) => "a percentage such as 90%",
                Expected::Period => "a colon and then a day, a time, or a period such as 2026-05-02..2026-05-03T12:00",
                Expected::Cause => {
                    "a cause such as memory, gpu_memory, time_limit, missing_file, environment or program"
                }
                Expected::Text => "a colon and then some text",
                Expected::Id => "an id such as 123 or 123_4",
                Expected::State => "a state such as completed, failed, timeout, oom, cancelled, running or pending",
                Expected::Exit => "an exit code such as 1 or 0:9",
            };
            format!("Can't read “{value}”: {key} takes {example}.")
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub term: String,
    pub note: String,
    /// The whole filter, with this term in place of the last.
    pub filter: String,
}

struct Offer {
    term: String,
    note: String,
}

pub fn suggestions(jobs: Jobs, filter: &str) -> Vec<Suggestion> {
    let word = terms::words(filter).last().filter(|word| filter.ends_with(word)).unwrap_or("");
    let typed = word.trim_start_matches('-');
    let offers = match Comparison::split(typed) {
        Some(comparison) => values(jobs, &comparison),
        None => keys(typed),
    };
    let before = &filter[..filter.len() - typed.len()];
    let suggestion = |Offer { term, note }| {
        let gap = if term.ends_with([':', '>']) { "" } else { " " };
        Suggestion { filter: format!("{before}{term}{gap}"), term, note }
    };
    offers.into_iter().filter(|offer| offer.term != typed).take(MAX_SUGGESTIONS).map(suggestion).collect()
}

fn keys(typed: &str) -> Vec<Offer> {
    let mut offers = Vec::new();
    for (key, property) in PROPERTIES {
        let operator = if property.unit().is_some() { ">" } else { ":" };
        offers.push(Offer { term: format!("{key}{operator}"), note: columns::title(*property).into() });
    }
    offers.push(Offer { term: format!("{PERIOD_KEY}:"), note: "Waiting or running in a period".into() });
    offers.push(Offer { term: format!("{RUNNING_KEY}:"), note: "Running at a time".into() });
    offers.push(Offer { term: format!("{LOG_KEY}:"), note: "Text in the log".into() });
    offers.push(Offer { term: format!("{ERROR_KEY}:"), note: "Text in the error that ended it".into() });
    offers.retain(|offer| offer.term.starts_with(&typed.to_lowercase()));
    offers
}

fn values(jobs: Jobs, Comparison { key, operator, value }: &Comparison) -> Vec<Offer> {
    let typed = value.trim_start_matches('"').to_lowercase();
    match Property::named(key) {
        Some(Property::State) => count_states(jobs.store.jobs.iter())
            .into_iter()
            .map(|(state, count)| Offer { term: terms::state_term(state), note: counted(count, "job") })
            .filter(|offer| offer.term.starts_with(&format!("state:{typed}")))
            .collect(),
        Some(Property::Cause) => CauseKind::ALL
            .into_iter()
            .filter(|kind| kind.key().starts_with(&typed))
            .map(|kind| Offer { term: format!("cause:{}", kind.key()), note: cause_title(kind).into() })
            .collect(),
        Some(Property::Text(label)) => suggest::values(jobs, label, &typed)
            .into_iter()
            .take(MAX_SUGGESTIONS + 1)
            .map(|found| Offer { term: terms::exact(key, &found.value), note: counted(found.jobs, "job") })
            .collect(),
        Some(property) if typed.is_empty() => {
            let examples: &[&str] = match property.unit() {
                Some(Unit::Share) => &["10%", "50%", "90%"],
                Some(Unit::Seconds) => &["10m", "2h", "1d"],
                Some(Unit::Bytes) => &["1G", "16G", "128G"],
                _ => &[],
            };
            examples
                .iter()
                .map(|example| Offer { term: format!("{key}{operator}{example}"), note: String::new() })
                .collect()
        }
        _ => Vec::new(),
    }
}
