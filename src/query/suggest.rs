//! Ways to finish the term that is being typed.

use crate::query::Jobs;
use crate::query::groups::{self, Grouping};
use crate::query::property::{PROPERTIES, Property, Unit};
use crate::query::terms::{self, PERIOD_KEY};
use crate::query::totals::Totals;
use crate::view::format::counted;
use serde::{Deserialize, Serialize};

const MAX_SUGGESTIONS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub term: String,
    pub note: String,
    /// The whole filter, with this term in place of the last.
    pub filter: String,
}

pub fn of(jobs: Jobs, filter: &str) -> Vec<Suggestion> {
    let word = terms::words(filter).last().filter(|word| filter.ends_with(word)).unwrap_or("");
    let typed = word.trim_start_matches('-');
    let all = || (0..jobs.store.jobs.len() as u32).collect::<Vec<_>>();
    let found: Vec<(String, String)> = match terms::split(typed) {
        None => {
            let opening = |(key, title, property): &(&str, &str, Property)| {
                (format!("{key}{}", if terms::unit_of(*property).is_some() { ">" } else { ":" }), title.to_string())
            };
            PROPERTIES
                .iter()
                .map(opening)
                .chain([(format!("{PERIOD_KEY}:"), "Waiting or running in a period".into())])
                .filter(|(term, _)| term.starts_with(&typed.to_lowercase()))
                .collect()
        }
        Some((key, operator, value)) => {
            let value = value.trim_start_matches('"').to_lowercase();
            match Property::named(key).map(|(_, property)| property) {
                Some(Property::State) => {
                    let outcomes = Totals::of(jobs.store.jobs.iter()).outcomes().into_iter();
                    outcomes
                        .filter(|tally| tally.term.starts_with(&format!("state:{value}")))
                        .map(|tally| (tally.term, counted(tally.count.into(), "job")))
                        .collect()
                }
                Some(Property::Text(label)) => {
                    let groups = groups::gather(jobs, &all(), Grouping::By(label));
                    let mut fitting: Vec<_> = groups
                        .iter()
                        .map(|group| (group.totals.jobs, group.title(jobs)))
                        .filter(|(_, title)| !title.is_empty() && title.to_lowercase().contains(&value))
                        .collect();
                    fitting.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
                    fitting
                        .iter()
                        .take(MAX_SUGGESTIONS)
                        .map(|(count, title)| (terms::exact(key, title), counted((*count).into(), "job")))
                        .collect()
                }
                property => {
                    let examples: &[&str] = match property.and_then(terms::unit_of).filter(|_| value.is_empty()) {
                        Some(Unit::Share) => &["10%", "50%", "90%"],
                        Some(Unit::Seconds) => &["10m", "2h", "1d"],
                        Some(Unit::Bytes) => &["1G", "16G", "128G"],
                        _ => &[],
                    };
                    examples.iter().map(|example| (format!("{key}{operator}{example}"), String::new())).collect()
                }
            }
        }
    };
    let before = &filter[..filter.len() - typed.len()];
    let suggestion = |(term, note): (String, String)| {
        let gap = if term.ends_with([':', '>']) { "" } else { " " };
        Suggestion { filter: format!("{before}{term}{gap}"), term, note }
    };
    found.into_iter().filter(|(term, _)| term != typed).take(MAX_SUGGESTIONS).map(suggestion).collect()
}
