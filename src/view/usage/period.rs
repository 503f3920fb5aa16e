//! Periods in words, and those that the period picker offers.

use crate::query::terms::PERIOD_KEY;
use crate::slurm::time::{DAY, Time};
use crate::store::summary::Period;
use chrono::Datelike;
use serde::{Deserialize, Serialize};

/// The latest two years. Earlier months can be chosen by their dates.
const MAX_MONTHS: usize = 24;

/// A run of whole days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Days {
    /// `2026-11-01`
    pub first: String,
    pub last: String,
}

impl Days {
    pub fn covering(period: Period) -> Self {
        let date = |time: Time| time.civil().date().to_string();
        Self { first: date(period.from), last: date(last_second(period)) }
    }

    pub fn term(&self) -> String {
        format!("{PERIOD_KEY}:{}..{}", (&self.first).min(&self.last), (&self.first).max(&self.last))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    pub name: String,
    pub days: Days,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Periods {
    /// Of all the loaded jobs.
    pub whole: Days,
    /// Empty if the jobs all fall on one day.
    pub presets: Vec<Preset>,
}

impl Periods {
    /// The last day and week of `span`, and its months, the latest first.
    pub fn new(span: Period) -> Self {
        let end = last_second(span).midnight().plus(DAY);
        let mut periods: Vec<_> = [1, 7].map(|days| Period { from: end.plus(-days * DAY), to: end }).into();
        periods.retain(|period| period.from > span.from);
        if !periods.is_empty() {
            let months = std::iter::successors(month_of(last_second(span)), |month| month_of(month.from.plus(-1)));
            periods.extend(months.take_while(|month| month.to > span.from).take(MAX_MONTHS));
        }
        let preset = |period: Period| Preset { name: name(period), days: Days::covering(period) };
        Self { whole: Days::covering(span), presets: periods.into_iter().map(preset).collect() }
    }
}

fn last_second(period: Period) -> Time {
    period.to.plus(-1).max(period.from)
}

fn month_of(time: Time) -> Option<Period> {
    let (year, month) = (time.civil().year() as u32, time.civil().month());
    Period::between(Time::from_parts(year, month, 1, 0), Time::from_parts(year + month / 12, month % 12 + 1, 1, 0))
}

/// `Nov 2026`, `3 Nov 2026`, `3 Nov – 9 Nov 2026` or `3 Nov 12:00 – 9 Nov 2026 08:30`
pub fn name(period: Period) -> String {
    let is_whole_days = period.from == period.from.midnight() && period.to == period.to.midnight();
    let (first, last) = (period.from, if is_whole_days { last_second(period) } else { period.to });
    let dated = |time: Time| format!("{} {}", time.day(), time.civil().year());
    let start = if first.civil().year() == last.civil().year() { first.day() } else { dated(first) };
    if month_of(first) == Some(period) {
        format!("{} {}", first.month(), first.civil().year())
    } else if !is_whole_days {
        format!("{start} {} – {} {}", first.short_clock(), dated(last), last.short_clock())
    } else if first == last.midnight() {
        dated(first)
    } else {
        format!("{start} – {}", dated(last))
    }
}
