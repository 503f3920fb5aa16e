//! The filter language.
//!
//! ```text
//! filter  term…                        all must hold
//! term    [-]word | [-]key op value    - turns it round
//! op      :  =  <  <=  >  >=
//! value   item[,item…] | "in quotes"   any may hold; "" is a quote
//! ```

use crate::query::property::{Figure, Property, UNLIMITED, Unit, WHOLE};
use crate::read::errors::CauseKind;
use crate::slurm::amount::Amount;
use crate::slurm::exit::Exit;
use crate::slurm::field::Kind;
use crate::slurm::hosts::split_list;
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::time::{DAY, HOUR, MINUTE, Time};
use crate::slurm::{duration, small_number};
use crate::store::summary::{Label, Measure, Period};
use std::ops::RangeInclusive;

pub const PERIOD_KEY: &str = "during";
pub const RUNNING_KEY: &str = "running";
pub const LOG_KEY: &str = "log";
pub const ERROR_KEY: &str = "error";
/// The keys that are not columns.
pub const OTHER_KEYS: [&str; 4] = [PERIOD_KEY, RUNNING_KEY, LOG_KEY, ERROR_KEY];
/// Stands for every state that `State::is_failure`.
pub const ANY_FAILURE: &str = "failure";

#[derive(Debug, PartialEq)]
pub enum Test {
    /// In lower case. It is sought in the id, the name, the script, the user, the account, the partition and the nodes.
    Word(String),
    Ids(Vec<JobId>),
    /// `None` is an unknown state.
    States(Vec<Option<State>>),
    Exits(Vec<Exit>),
    Causes(Vec<CauseKind>),
    /// Any of these texts, in its logs.
    Log(Vec<String>),
    /// On the line of its log that tells why it went wrong.
    Error(Patterns),
    Text {
        of: Property,
        patterns: Patterns,
    },
    Range {
        of: Property,
        ranges: Vec<RangeInclusive<i64>>,
    },
    /// Waiting or running at some moment in it.
    During(Period),
    /// Running at some moment in it.
    Running(Period),
}

#[derive(Debug, PartialEq)]
pub struct Patterns {
    /// As typed.
    pub items: Vec<String>,
    pub fit: Fit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// `name=fold`
    Exact,
    /// `user:ada`, in which a `*` would be any text.
    Whole,
    /// `name:fold`
    Part,
}

#[derive(Debug, PartialEq)]
pub struct Term {
    pub test: Test,
    pub is_negated: bool,
}

#[derive(Debug, PartialEq)]
pub enum FilterError {
    UnknownKey {
        key: String,
    },
    /// `user>3`
    NotANumber {
        key: String,
        operator: String,
    },
    WrongValue {
        key: String,
        value: String,
        expected: Expected,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Figure(Unit),
    Period,
    Id,
    State,
    Exit,
    Cause,
    Text,
}

/// A word such as `wait>=2h`, in its parts.
pub struct Comparison<'a> {
    pub key: &'a str,
    pub operator: &'a str,
    pub value: &'a str,
}

impl<'a> Comparison<'a> {
    /// `None` for plain text, such as `train`, `"a:b"` or `12:30`.
    pub fn split(word: &'a str) -> Option<Self> {
        let (key, rest) = word.split_at(word.find([':', '=', '<', '>', '"'])?);
        let (operator, value) = rest.split_at(if rest.starts_with("<=") || rest.starts_with(">=") { 2 } else { 1 });
        if operator == "\"" || !key.starts_with(|c: char| !c.is_ascii_digit()) {
            return None;
        }
        Some(Self { key, operator, value })
    }

    fn wrong(&self, expected: Expected) -> FilterError {
        FilterError::WrongValue { key: self.key.into(), value: self.value.into(), expected }
    }

    fn items(&self) -> Vec<String> {
        match unquoted(self.value) {
            Some(whole) => vec![whole],
            None => split_list(self.value).map(String::from).collect(),
        }
    }

    fn read_items<T>(&self, expected: Expected, read: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, FilterError> {
        self.items().iter().map(|item| read(item).ok_or_else(|| self.wrong(expected))).collect()
    }

    /// `None` if nothing has been typed after the operator yet.
    fn test(&self) -> Result<Option<Test>, FilterError> {
        let (key, property) = (self.key.to_ascii_lowercase(), Property::named(self.key));
        if property.is_none() && !OTHER_KEYS.contains(&key.as_str()) {
            return Err(FilterError::UnknownKey { key: self.key.into() });
        }
        if self.value.is_empty() {
            return Ok(None);
        }
        let period = || parse_period(self.operator, self.value).ok_or_else(|| self.wrong(Expected::Period));
        Ok(Some(match (key.as_str(), property) {
            (PERIOD_KEY, _) => Test::During(period()?),
            (RUNNING_KEY, _) => Test::Running(period()?),
            (LOG_KEY | ERROR_KEY, _) if !matches!(self.operator, ":" | "=") => return Err(self.wrong(Expected::Text)),
            (LOG_KEY, _) => Test::Log(self.items()),
            (ERROR_KEY, _) | (_, None) => {
                let fit = if self.operator == "=" { Fit::Exact } else { Fit::Part };
                Test::Error(Patterns { items: self.items(), fit })
            }
            (_, Some(property)) => self.property_test(property)?,
        }))
    }

    fn property_test(&self, named: Property) -> Result<Test, FilterError> {
        // `mem>16G` and `time>2h` can only mean the amounts, and `gpu<10%` the share.
        let property = match named {
            Property::Figure(Figure::MemoryShare) if self.value.ends_with(char::is_alphabetic) => {
                Property::Figure(Figure::Of(Measure::PeakBytes))
            }
            Property::Figure(Figure::TimeShare) if !self.value.ends_with('%') => {
                Property::Figure(Figure::Of(Measure::RunSeconds))
            }
            Property::Text(Label::GpuType) if self.value.ends_with('%') => Property::Figure(Figure::GpuShare),
            other => other,
        };
        if let Some(unit) = property.unit() {
            let range = |item: &str| Some(compared(self.operator, parse_quantity(item, unit)?));
            return Ok(Test::Range { of: property, ranges: self.read_items(Expected::Figure(unit), range)? });
        }
        if !matches!(self.operator, ":" | "=") {
            return Err(FilterError::NotANumber { key: self.key.into(), operator: self.operator.into() });
        }
        Ok(match property {
            Property::Id => Test::Ids(self.read_items(Expected::Id, |item| JobId::parse(item).map(|(id, _)| id))?),
            Property::State => Test::States(self.read_items(Expected::State, parse_states)?.concat()),
            Property::Cause => {
                let parse = |item: &str| CauseKind::from_key(&item.to_ascii_lowercase().replace([' ', '-'], "_"));
                Test::Causes(self.read_items(Expected::Cause, parse)?)
            }
            Property::Exit => Test::Exits(self.read_items(Expected::Exit, parse_exit)?),
            _ => Test::Text { of: property, patterns: Patterns { items: self.items(), fit: self.fit(property) } },
        })
    }

    /// People remember part of a name or a path, but the whole of a login, a partition or a QOS.
    fn fit(&self, property: Property) -> Fit {
        match property {
            _ if self.operator == "=" => Fit::Exact,
            Property::Text(Label::Title | Label::Script | Label::Reason) => Fit::Part,
            Property::Field(field) if !matches!(field.kind(), Kind::Word | Kind::Names(_)) => Fit::Part,
            _ => Fit::Whole,
        }
    }
}

pub fn parse(filter: &str) -> Result<Vec<Term>, FilterError> {
    let mut terms = Vec::new();
    for word in words(filter) {
        let (word, is_negated) = match word.strip_prefix('-') {
            Some(rest) if !rest.is_empty() => (rest, true),
            _ => (word, false),
        };
        let test = match Comparison::split(word) {
            Some(comparison) => comparison.test()?,
            None => Some(Test::Word(unquoted(word).unwrap_or(word.into()).to_lowercase())),
        };
        terms.extend(test.map(|test| Term { test, is_negated }));
    }
    Ok(terms)
}

impl Term {
    /// Whether it picks jobs by how they ended.
    pub fn is_on_outcome(&self) -> bool {
        matches!(self.test, Test::States(_) | Test::Exits(_) | Test::Causes(_) | Test::Log(_) | Test::Error(_))
    }

    /// The period that it confines the jobs to.
    pub fn period(&self) -> Option<Period> {
        match self.test {
            Test::During(period) | Test::Running(period) if !self.is_negated => Some(period),
            _ => None,
        }
    }
}

/// The period that hours are counted in. A single moment has no hours, and so only picks jobs.
pub fn chosen_period(terms: &[Term]) -> Option<Period> {
    terms.iter().filter_map(Term::period).filter(|period| period.seconds() > 0).reduce(Period::intersection)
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

pub fn state_term(state: Option<State>) -> String {
    format!("state:{}", state.map_or("unknown", State::name).to_lowercase())
}

pub fn period_term(from: Time, to: Time) -> String {
    format!("{PERIOD_KEY}:{from}..{to}")
}

/// Puts `term` in place of the filter's period. An empty one leaves it with none.
pub fn with_period(filter: &str, term: &str) -> String {
    let is_period = |word| Comparison::split(word).is_some_and(|it| it.key.eq_ignore_ascii_case(PERIOD_KEY));
    words(filter).filter(|word| !is_period(*word)).chain(words(term)).collect::<Vec<_>>().join(" ")
}

/// Adds `terms` to a filter, in place of any with the same keys. If they are all there already, takes them out.
pub fn toggled(filter: &str, terms: &str) -> String {
    let key = |word| Comparison::split(word).map(|comparison| comparison.key.to_ascii_lowercase());
    let is_replaced = |word| key(word).is_some() && words(terms).any(|term| key(term) == key(word));
    let mut kept: Vec<_> = words(filter).filter(|word| !is_replaced(*word)).collect();
    if !words(terms).all(|term| words(filter).any(|word| word == term)) {
        kept.extend(words(terms));
    }
    kept.join(" ")
}

fn unquoted(text: &str) -> Option<String> {
    text.strip_prefix('"').map(|rest| rest.strip_suffix('"').unwrap_or(rest).replace("\"\"", "\""))
}

fn parse_states(word: &str) -> Option<Vec<Option<State>>> {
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

fn parse_exit(text: &str) -> Option<Exit> {
    Exit::parse(text).or_else(|| Some(Exit { status: small_number(text)?.try_into().ok()?, signal: 0 }))
}

/// `2026-05-02`, `2026-05-02T12:00` or `2026-05-02..2026-05-04`. A date is its whole day.
fn parse_period(operator: &str, text: &str) -> Option<Period> {
    if !matches!(operator, ":" | "=") {
        return None;
    }
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first, last) = (parse_quantity(first, Unit::Time)?, parse_quantity(last, Unit::Time)?);
    let is_day = last.start() != last.end();
    Period::between(Some(Time(*first.start())), Some(Time(last.end() + i64::from(is_day))))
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
fn parse_quantity(text: &str, unit: Unit) -> Option<RangeInclusive<i64>> {
    let text = text.to_ascii_uppercase();
    let figure = match unit {
        Unit::Count if text.contains('.') => return None,
        Unit::Count => scaled(&text, 1)?,
        Unit::Share => scaled(text.strip_suffix('%')?, WHOLE / 100)?,
        Unit::Bytes => parse_bytes(&text)?,
        Unit::Seconds => parse_seconds(&text)?,
        Unit::Time => {
            let time = Time::parse_loosely(&text)?.0;
            return Some(time..=if text.contains('T') { time } else { time + DAY - 1 });
        }
    };
    Some(figure..=figure)
}

/// A plain number such as `1.5`, times `unit`.
fn scaled(number: &str, unit: i64) -> Option<i64> {
    let (amount, _) = Amount::parse(number).filter(|(amount, _)| amount.unit == 0)?;
    amount.scaled(unit as u64)?.try_into().ok()
}

/// `16G`, `16GB` or `16GIB`. A bare number is refused, since Slurm would take it for MiB.
fn parse_bytes(text: &str) -> Option<i64> {
    let (amount, _) = Amount::parse(text.trim_end_matches('B').trim_end_matches('I'))?;
    if amount.unit == 0 && amount.mantissa != 0 && !text.ends_with('B') {
        return None;
    }
    amount.scaled(1)?.try_into().ok()
}

/// `2H`, `1H30M`, `01:30:00` or `UNLIMITED`.
fn parse_seconds(text: &str) -> Option<i64> {
    match text {
        "0" => return Some(0),
        "UNLIMITED" => return Some(UNLIMITED),
        _ if !text.ends_with(char::is_alphabetic) => return duration::parse(text).map(|millis| millis / 1000),
        _ => {}
    }
    let mut seconds: i64 = 0;
    for part in text.replace("MIN", "M").split_inclusive(char::is_alphabetic) {
        let unit = match part.chars().next_back()? {
            'S' => 1,
            'M' => MINUTE,
            'H' => HOUR,
            'D' => DAY,
            _ => return None,
        };
        seconds = seconds.checked_add(scaled(&part[..part.len() - 1], unit)?)?;
    }
    Some(seconds)
}
