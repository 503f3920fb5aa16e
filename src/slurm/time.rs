//! Timestamps.
//!
//! ```text
//! standard   2026-05-02T16:14:30
//! respelled  2026-05-02 16:14:30   2026/05/02 16:14:30   02.05.2026 16:14:30   5/22/2026 4:14:30 PM   2 May 2026 16:14:30
//! epoch      1777731270
//! relative   16:14:30 (on the day of the capture)
//! ```
//!
//! Not placed, since any placing would be a guess: a time without seconds (`Ystday 14:05`), and a date whose day and
//! month could be either way round.

use super::{digits, small_number, split_number};
use crate::text::bytes::{three_pairs, word};
use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike};
use serde::{Deserialize, Serialize};
use std::fmt;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 3600;
pub const DAY: i64 = 86_400;
const LAST_SECOND_OF_9999: i64 = 253_402_300_799;

/// A reading of a wall clock, with no zone, as seconds since that clock showed 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(pub i64);

/// Seconds east of UTC at a Unix time.
pub type Zone = fn(i64) -> i64;

/// A timestamp in the form it was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Written(Time),
    Epoch(i64),
    /// Seconds since the midnight before the capture.
    Today(i64),
}

impl Time {
    #[inline(always)]
    pub fn from_parts(year: u32, month: u32, day: u32, second_of_day: i64) -> Option<Self> {
        if !(1970..=9999).contains(&year) {
            return None;
        }
        let date = NaiveDate::from_ymd_opt(year as i32, month, day)?;
        Some(Self(i64::from(date.to_epoch_days()) * DAY + second_of_day))
    }

    /// Reads only `2026-05-02T16:14:30`.
    #[inline(always)]
    pub fn parse_standard(text: &str) -> Option<Self> {
        let text: &[u8; 19] = text.as_bytes().try_into().ok()?;
        if text[10] != b'T' || !text[0].is_ascii_digit() || !text[1].is_ascii_digit() {
            return None;
        }
        let century = u32::from(text[0] - b'0') * 10 + u32::from(text[1] - b'0');
        let [year, month, day] = three_pairs(word(text, 2), b'-')?;
        Self::from_parts(century * 100 + year, month, day, standard_clock(word(text, 11))?)
    }

    /// A date such as `2026-05-02`, with or without a time of day.
    pub fn parse_loosely(text: &str) -> Option<Self> {
        let completed = ["", ":00", "T00:00:00"].iter().map(|ending| format!("{text}{ending}"));
        completed.into_iter().find_map(|text| Self::parse_standard(&text))
    }

    pub fn plus(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(seconds))
    }

    pub fn since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    pub fn midnight(self) -> Self {
        Self(self.0 - self.0.rem_euclid(DAY))
    }

    pub fn civil(self) -> NaiveDateTime {
        DateTime::from_timestamp(self.0.clamp(0, LAST_SECOND_OF_9999), 0).unwrap_or_default().naive_utc()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // An export writes millions of these, and padded numbers are the slowest thing that `write!` does.
        let time = self.civil();
        let mut text = *b"0000-00-00T00:00:00";
        let mut write_pair = |at: usize, pair: u32| {
            text[at] += (pair / 10) as u8;
            text[at + 1] += (pair % 10) as u8;
        };
        write_pair(0, time.year() as u32 / 100);
        write_pair(2, time.year() as u32 % 100);
        write_pair(5, time.month());
        write_pair(8, time.day());
        write_pair(11, time.hour());
        write_pair(14, time.minute());
        write_pair(17, time.second());
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

/// The number as a Unix time, if it can be one.
pub fn epoch(seconds: u64) -> Option<i64> {
    // Below 1973 a number is 0 for "unset" or a spreadsheet's day count. Slurm's NO_VAL is 2^32 - 2.
    (100_000_000..4_294_967_294).contains(&seconds).then_some(seconds as i64)
}

impl Stamp {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(seconds) = digits(text.as_bytes()) {
            return epoch(seconds).map(Self::Epoch);
        }
        if let Some(seconds) = parse_clock(text) {
            return Some(Self::Today(seconds));
        }
        let in_figures = || {
            let (date, clock) = text.split_once(['T', ' '])?;
            let CalendarDay { year, month, day } = parse_date(date.trim_end_matches(','))?;
            Time::from_parts(year, month, day, parse_clock(clock.trim_start())?)
        };
        in_figures().or_else(|| Some(super::date::parse(text)?.time)).map(Self::Written)
    }
}

/// Eight bytes that say `HH:MM:SS`, as seconds.
#[inline(always)]
pub fn standard_clock(eight: u64) -> Option<i64> {
    let [hour, minute, second] = three_pairs(eight, b':')?;
    second_of_day(hour, minute, second)
}

fn second_of_day(hour: u32, minute: u32, second: u32) -> Option<i64> {
    (hour < 24 && minute < 60 && second < 60).then(|| i64::from(hour * 3600 + minute * 60 + second))
}

/// Moves seconds on a twelve-hour clock to the half of the day that `word` names.
pub fn in_half_day(seconds: i64, word: &str) -> Option<i64> {
    let is = |spellings: [&str; 5]| spellings.iter().any(|spelling| word.eq_ignore_ascii_case(spelling));
    let in_morning = seconds % (12 * HOUR);
    if is(["AM", "a.m.", "上午", "午前", "오전"]) {
        Some(in_morning)
    } else if is(["PM", "p.m.", "下午", "午後", "오후"]) {
        Some(in_morning + 12 * HOUR)
    } else {
        None
    }
}

/// `H:MM:SS`, perhaps with `AM` or `PM`, as seconds since midnight.
pub fn parse_clock(text: &str) -> Option<i64> {
    let ([hour, minute, second], rest) = three_numbers(text, b':')?;
    // A narrow column cuts a time off with no mark, as in `11:00:3`.
    let last_digit = text.len() - rest.len() - 1;
    if text[..last_digit].ends_with(':') {
        return None;
    }
    let seconds = second_of_day(hour, minute, second)?;
    if rest.is_empty() { Some(seconds) } else { in_half_day(seconds, rest.strip_prefix(' ')?) }
}

/// Three numbers with a separator between, as in `4:14:30`, and what follows them.
fn three_numbers(text: &str, separator: u8) -> Option<([u32; 3], &str)> {
    let next = |rest| split_number(str::strip_prefix(rest, char::from(separator))?);
    let (first, rest) = split_number(text)?;
    let (second, rest) = next(rest)?;
    next(rest).map(|(third, rest)| ([first, second, third], rest))
}

pub struct CalendarDay {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

/// A date in figures: `2026-05-22`, `22.05.2026`, `22/5/2026` or `5/22/2026`, but not `01/02/2026`.
pub fn parse_date(text: &str) -> Option<CalendarDay> {
    let separator = text.bytes().find(|byte| b"-/.".contains(byte))?;
    let ([first, second, third], "") = three_numbers(text, separator)? else { return None };
    if small_number(text.get(..4)?).is_some() {
        Some(CalendarDay { year: first, month: second, day: third })
    } else if separator == b'.' || first > 12 || first == second {
        Some(CalendarDay { year: third, month: second, day: first })
    } else if second > 12 {
        Some(CalendarDay { year: third, month: first, day: second })
    } else {
        None
    }
}

/// By how much the clock that wrote `written` is ahead of UTC, if it could be the same event as `epoch`.
pub fn zone_between(written: Time, epoch: i64) -> Option<i64> {
    let offset = written.0 - epoch;
    (offset % (15 * MINUTE) == 0 && offset.abs() <= 26 * HOUR).then_some(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(text: &str) -> Option<String> {
        match Stamp::parse(text)? {
            Stamp::Written(time) => Some(time.to_string()),
            _ => None,
        }
    }

    #[test]
    fn respelled_times_are_the_same_time() {
        for text in [
            "2026-05-22 16:14:30",
            "2026/5/22 16:14:30",
            "22.05.2026 16:14:30",
            "5/22/2026 4:14:30 PM",
            "22 May 2026 16:14:30",
        ] {
            assert_eq!(placed(text).as_deref(), Some("2026-05-22T16:14:30"), "{text}");
        }
    }

    #[test]
    fn guesses_are_not_made() {
        for text in ["01/02/2026 16:14:30", "2026-05-22 16:14", "Ystday 14:05", "1969-12-31T23:59:59", "4294967294"] {
            assert_eq!(Stamp::parse(text), None, "{text}");
        }
        assert_eq!(Time::parse_standard("2026-02-30T00:00:00"), None);
    }
}
