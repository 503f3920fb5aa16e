//! The filter language.
//!
//! ```text
//! filter  term…                        all must hold
//! term    [-]word | [-]key op value    - turns it round
//! op      :  =  <  <=  >  >=
//! value   item[,item…] | "in quotes"   any may hold; "" is a quote
//! ```

use crate::query::property::{Figure, PROPERTIES, Property, Unit, WHOLE};
use crate::slurm::amount::Amount;
use crate::slurm::exit::Exit;
use crate::slurm::field::Kind;
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::time::{DAY, HOUR, MINUTE, Time};
use crate::slurm::{duration, small_number};
use crate::store::summary::{Label, Measure};
use std::ops::RangeInclusive;

pub const PERIOD_KEY: &str = "during";
/// Stands for every state that `State::is_failure`.
pub const ANY_FAILURE: &str = "failure";

#[derive(Debug, PartialEq)]
pub enum Test {
    /// In the id, the name, the script, the user, the account, the partition or the nodes.
    Word(String),
    Ids(Vec<JobId>),
    /// `None` is an unknown state.
    States(Vec<Option<State>>),
    Exits(Vec<Exit>),
    /// Lower-case patterns, in which `*` is any text unless the match is exact.
    Text {
        of: Property,
        patterns: Vec<String>,
        is_exact: bool,
    },
    Range {
        of: Property,
        ranges: Vec<RangeInclusive<i64>>,
    },
    /// Waiting or running at some moment in it.
    During(RangeInclusive<i64>),
}

#[derive(Debug, PartialEq)]
pub struct Term {
    pub test: Test,
    pub is_negated: bool,
}

/// Splits on the spaces outside quotes.
pub fn words(filter: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let is_gap = move |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    };
    filter.split(is_gap).filter(|word| !word.is_empty())
}

/// The term that picks out exactly this value.
pub fn exact(key: &str, value: &str) -> String {
    let is_plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_-./+".contains(c));
    if is_plain { format!("{key}={value}") } else { format!("{key}=\"{}\"", value.replace('"', "\"\"")) }
}

/// Adds `terms` to a filter, in place of any with the same keys. If they are all there already, takes them out.
pub fn toggled(filter: &str, terms: &str) -> String {
    let key = |word| split(word).map(|(key, ..)| key.to_ascii_lowercase());
    let is_there = words(terms).all(|term| words(filter).any(|word| word == term));
    let kept = words(filter).filter(|word| key(word).is_none() || words(terms).all(|term| key(term) != key(word)));
    kept.chain(words(terms).filter(|_| !is_there)).collect::<Vec<_>>().join(" ")
}

pub fn period_term(from: Time, to: Time) -> String {
    format!("{PERIOD_KEY}:{from}..{to}")
}

/// Key, operator and value.
pub fn split(word: &str) -> Option<(&str, &str, &str)> {
    let (key, rest) = word.split_at(word.find([':', '=', '<', '>', '"'])?);
    let (operator, value) = rest.split_at(if rest.starts_with("<=") || rest.starts_with(">=") { 2 } else { 1 });
    (operator != "\"" && key.starts_with(|c: char| !c.is_ascii_digit())).then_some((key, operator, value))
}

fn unquoted(text: &str) -> Option<String> {
    text.strip_prefix('"').map(|rest| rest.strip_suffix('"').unwrap_or(rest).replace("\"\"", "\""))
}

pub fn parse(filter: &str) -> Result<Vec<Term>, String> {
    let term = |word: &str| {
        let positive = word.strip_prefix('-').filter(|rest| !rest.is_empty());
        let test = match split(positive.unwrap_or(word)) {
            // Nothing has been typed after the operator yet.
            Some((key, _, "")) if key == PERIOD_KEY || Property::named(key).is_some() => return None,
            Some((key, operator, value)) => test(key, operator, value),
            None => Ok(Test::Word(
                unquoted(positive.unwrap_or(word)).unwrap_or(positive.unwrap_or(word).into()).to_lowercase(),
            )),
        };
        Some(test.map(|test| Term { test, is_negated: positive.is_some() }))
    };
    words(filter).filter_map(term).collect()
}

fn test(key: &str, operator: &str, value: &str) -> Result<Test, String> {
    let wrong = |expected: &str| format!("“{value}” does not fit {key}, which takes {expected}.");
    if key.eq_ignore_ascii_case(PERIOD_KEY) {
        let (from, to) = value.split_once("..").unwrap_or((value, value));
        let period = quantity(from, Unit::Time).zip(quantity(to, Unit::Time));
        return period
            .map(|(from, to)| Test::During(*from.start()..=*to.end()))
            .ok_or_else(|| wrong("a period such as 2026-05-02..2026-05-03T12:00"));
    }
    let Some((_, property)) = Property::named(key) else {
        let keys: Vec<_> = PROPERTIES.iter().map(|(key, ..)| *key).collect();
        return Err(format!(
            "“{key}” is not a filter term. Use {}, {PERIOD_KEY} or the name of a Slurm field. To search for the text itself, put it in quotes.",
            keys.join(", ")
        ));
    };
    let items: Vec<String> = unquoted(value)
        .map_or_else(|| crate::slurm::hosts::split_list(value).map(String::from).collect(), |whole| vec![whole]);
    fn each<T>(items: &[String], read: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
        items.iter().map(|item| read(item)).collect()
    }
    // `mem>16G` and `time>2h` can only mean the amounts, not the shares.
    let property = match property {
        Property::Figure(Figure::MemoryShare) if value.ends_with(char::is_alphabetic) => {
            Property::Figure(Figure::Of(Measure::PeakBytes))
        }
        Property::Figure(Figure::TimeShare) if !value.ends_with('%') => {
            Property::Figure(Figure::Of(Measure::RunSeconds))
        }
        other => other,
    };
    if let Some(unit) = unit_of(property) {
        let example = [
            "a whole number",
            "a duration such as 90s, 30m, 2h or 1d",
            "a size such as 500M or 16G",
            "a time such as 2026-05-02T16:00",
            "a share such as 90%",
        ];
        let ranges = each(&items, |item| Some(compared(operator, quantity(item, unit)?)));
        return ranges.map(|ranges| Test::Range { of: property, ranges }).ok_or_else(|| wrong(example[unit as usize]));
    }
    if !matches!(operator, ":" | "=") {
        return Err(format!("{key} is not a number, so it takes : or =, not {operator}."));
    }
    match property {
        Property::Id => each(&items, |item| JobId::parse(item).map(|(id, _)| id))
            .map(Test::Ids)
            .ok_or_else(|| wrong("an id such as 123 or 123_4")),
        Property::State => each(&items, states)
            .map(|states| Test::States(states.concat()))
            .ok_or_else(|| wrong("a state such as completed, failed, timeout, oom, cancelled, running or pending")),
        Property::Exit => {
            let exit = |item: &str| {
                Exit::parse(item).or_else(|| Some(Exit { status: small_number(item)?.try_into().ok()?, signal: 0 }))
            };
            each(&items, exit).map(Test::Exits).ok_or_else(|| wrong("an exit code such as 1 or 0:9"))
        }
        _ => {
            // People remember part of a name, but the whole of a login or a partition.
            let is_partial = operator == ":"
                && matches!(
                    property,
                    Property::Text(Label::Title | Label::Script | Label::Reason) | Property::Field(_)
                );
            let pattern =
                |item: &String| if is_partial { format!("*{}*", item.to_lowercase()) } else { item.to_lowercase() };
            Ok(Test::Text { of: property, patterns: items.iter().map(pattern).collect(), is_exact: operator == "=" })
        }
    }
}

pub fn unit_of(property: Property) -> Option<Unit> {
    match property {
        Property::Figure(figure) => Some(figure.unit()),
        Property::Field(field) => match field.kind() {
            Kind::Count => Some(Unit::Count),
            Kind::Duration | Kind::Seconds | Kind::Minutes => Some(Unit::Seconds),
            Kind::Size | Kind::Memory | Kind::CaptureSize => Some(Unit::Bytes),
            Kind::Time => Some(Unit::Time),
            _ => None,
        },
        _ => None,
    }
}

fn states(word: &str) -> Option<Vec<Option<State>>> {
    let name = word.to_ascii_uppercase().replace([' ', '-'], "_");
    match name.as_str() {
        "UNKNOWN" => Some(vec![None]),
        "OOM" => Some(vec![Some(State::OutOfMemory)]),
        "CANCELED" => Some(vec![Some(State::Cancelled)]),
        _ if word.eq_ignore_ascii_case(ANY_FAILURE) => {
            Some(State::ALL.iter().filter(|state| state.is_failure()).map(|state| Some(*state)).collect())
        }
        _ => State::parse(&name).map(|state| vec![Some(state)]),
    }
}

fn compared(operator: &str, value: RangeInclusive<i64>) -> RangeInclusive<i64> {
    match operator {
        "<" => i64::MIN..=value.start().saturating_sub(1),
        "<=" => i64::MIN..=*value.end(),
        ">" => value.end().saturating_add(1)..=i64::MAX,
        ">=" => *value.start()..=i64::MAX,
        _ => value,
    }
}

/// A date stands for its whole day, and anything else for itself.
fn quantity(text: &str, unit: Unit) -> Option<RangeInclusive<i64>> {
    let scaled =
        |number: &str, unit: i64| Amount::parse(number).filter(|(amount, _)| amount.unit == 0)?.0.scaled(unit as u64);
    let figure = match unit {
        Unit::Count => scaled(text, 1).filter(|_| !text.contains('.'))?,
        Unit::Share => scaled(text.strip_suffix('%')?, WHOLE / 100)?,
        Unit::Bytes => {
            let size = text.to_ascii_uppercase();
            Amount::parse(size.trim_end_matches('B').trim_end_matches('I'))
                .filter(|(amount, _)| amount.unit > 0 || amount.mantissa == 0 || size.ends_with('B'))?
                .0
                .scaled(1)?
        }
        Unit::Seconds if text == "0" => 0,
        Unit::Seconds => {
            let units = [("min", MINUTE), ("s", 1), ("m", MINUTE), ("h", HOUR), ("d", DAY)];
            let with_unit = units.iter().find_map(|(name, unit)| scaled(text.strip_suffix(name)?, *unit));
            with_unit.or_else(|| duration::parse(text).map(|millis| millis as u64 / 1000))?
        }
        Unit::Time => {
            let time = Time::parse_loosely(text)?;
            return Some(time.0..=time.0 + if text.contains('T') { 0 } else { DAY - 1 });
        }
    };
    i64::try_from(figure).ok().map(|figure| figure..=figure)
}
