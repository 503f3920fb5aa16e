//! The output of `date`, in the spellings of its common locales.
//!
//! The words may come in any order: a weekday, a day, a month, a year, a clock time, `AM` or `PM`, and a zone. Only
//! the weekday must come before the month.

use super::time::{HOUR, MINUTE, Time, in_half_day, parse_clock, parse_date};
use super::{small_number, split_digits};
use crate::text::bytes::are_same;
use std::ops::{Range, RangeInclusive};

/// From `2025-07-29 00:39:01` to the longest spelling, Japanese, with room to spare.
const LENGTHS: RangeInclusive<usize> = 19..=64;

const ENGLISH_MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// In German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Romanian and Russian.
const OTHER_MONTHS: [&str; 12] = [
    "januari jänner janvier enero janeiro gennaio ianuarie января январь",
    "februarie février febrero fevereiro febbraio февраля февраль",
    "märz mars marzo março maart mrz mrt marts martie марта",
    "avril abril aprile aprilie апреля апрель",
    "maio mayo maggio mei maj мая май",
    "junio juin junho giugno iunie июня июнь",
    "julio juillet julho luglio iulie июля июль",
    "août agosto augustus augusti августа",
    "septembre septiembre setembro settembre septembrie сентября сентябрь",
    "oktober octobre octubre outubro ottobre octombrie октября октябрь",
    "novembre noviembre novembro noiembrie ноября ноябрь",
    "dezember décembre diciembre dezembro dicembre desember decembrie декабря декабрь",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date<'a> {
    pub time: Time,
    pub zone: Option<&'a str>,
}

#[derive(Default)]
struct Parts<'a> {
    year: Option<u32>,
    month: Option<u32>,
    day: Option<u32>,
    clock: Option<i64>,
    half_day: Option<&'a str>,
    zone: Option<&'a str>,
    /// Of the weekday and the month, the later.
    last_name: Option<&'a str>,
    names: usize,
    is_in_figures: bool,
}

/// Reads a series of dates. A poll's next one mostly differs only in its minutes and seconds, and parsing each in full
/// takes a tenth of the time that a file of captures does.
#[derive(Default)]
pub struct DateReader {
    last: Option<LastDate>,
}

struct LastDate {
    line: String,
    /// Where its `:MM:SS` starts.
    minutes_at: usize,
    hour: Time,
    zone: Option<Range<usize>>,
}

/// From `:39:01`.
fn seconds_into_hour(text: &[u8]) -> Option<i64> {
    let [b':', m10 @ b'0'..=b'5', m1 @ b'0'..=b'9', b':', s10 @ b'0'..=b'5', s1 @ b'0'..=b'9'] = *text.first_chunk()?
    else {
        return None;
    };
    let number = |tens: u8, ones: u8| i64::from((tens - b'0') * 10 + ones - b'0');
    Some(number(m10, m1) * MINUTE + number(s10, s1))
}

impl DateReader {
    /// As `parse`.
    pub fn parse<'a>(&mut self, line: &'a str) -> Option<Date<'a>> {
        if let Some(date) = self.last.as_ref().and_then(|last| last.in_same_hour(line)) {
            return Some(date);
        }
        let date = parse(line)?;
        self.last = LastDate::new(line, date);
        Some(date)
    }
}

impl LastDate {
    fn new(line: &str, date: Date) -> Option<Self> {
        let minutes_at = line.find(':')?;
        let seconds =
            seconds_into_hour(&line.as_bytes()[minutes_at..]).filter(|seconds| *seconds == date.time.0 % HOUR)?;
        let zone = date.zone.and_then(|zone| line.rfind(zone).map(|start| start..start + zone.len()));
        Some(Self { line: line.into(), minutes_at, hour: date.time.plus(-seconds), zone })
    }

    fn in_same_hour<'a>(&self, line: &'a str) -> Option<Date<'a>> {
        let (old, new) = (self.line.as_bytes(), line.as_bytes());
        let (start, end) = (self.minutes_at, self.minutes_at + ":39:01".len());
        if old.len() != new.len() || !are_same(&old[..start], &new[..start]) || !are_same(&old[end..], &new[end..]) {
            return None;
        }
        let time = self.hour.plus(seconds_into_hour(&new[start..])?);
        Some(Date { time, zone: self.zone.clone().and_then(|zone| line.get(zone)) })
    }
}

/// Reads a line that holds a date and nothing else.
pub fn parse(line: &str) -> Option<Date<'_>> {
    if !LENGTHS.contains(&line.len()) || memchr::memchr(b':', line.as_bytes()).is_none() {
        return None;
    }
    let mut parts = Parts::default();
    for word in line.split_ascii_whitespace() {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            parts.add_figures(word)?;
        } else {
            parts.add_name(word)?;
        }
    }
    // A date in figures with words beside it is a line of a log.
    if parts.is_in_figures && parts.names > 0 {
        return None;
    }
    let clock = match parts.half_day {
        Some(half) => in_half_day(parts.clock?, half)?,
        None => parts.clock?,
    };
    // A weekday is never tried as a month: Spanish `mar` and Romanian `marți` are Tuesday.
    let month = parts.month.or_else(|| month_named(parts.last_name?))?;
    Some(Date { time: Time::from_parts(parts.year?, month, parts.day?, clock)?, zone: parts.zone })
}

impl<'a> Parts<'a> {
    /// Gives `None` for a word that no date has.
    fn add_name(&mut self, word: &'a str) -> Option<()> {
        // Most names and zones have three letters, and no spelling of AM or PM has.
        if word.len() != 3 && in_half_day(0, word).is_some() {
            self.half_day = Some(word);
        } else if self.clock.is_some() && is_zone(word) {
            self.zone = Some(word);
        } else if self.names == 2 || word.bytes().any(|byte| matches!(byte, b'=' | b':' | b'|')) {
            return None;
        } else {
            self.names += 1;
            self.last_name = Some(word);
        }
        Some(())
    }

    /// Gives `None` for a word that no date has.
    fn add_figures(&mut self, word: &'a str) -> Option<()> {
        let (figures, after) = split_digits(word);
        match after {
            "" | "," | "年" | "년" if figures.len() == 4 => self.year = small_number(figures),
            "" | "." | "," | "日" | "일" if self.day.is_none() => self.day = small_number(figures),
            _ if after.starts_with(':') => self.clock = Some(parse_clock(word)?),
            "月" | "월" => self.month = small_number(figures),
            // `2025-07-29`, or `2025-07-29T00:39:01+02:00`.
            _ => {
                let (date, rest) = word.split_once('T').unwrap_or((word, ""));
                let date = parse_date(date)?;
                (self.year, self.month, self.day) = (Some(date.year), Some(date.month), Some(date.day));
                self.is_in_figures = true;
                if !rest.is_empty() {
                    let (clock, offset) = rest.split_at_checked("00:39:01".len())?;
                    self.clock = parse_clock(clock);
                    self.zone = is_zone(offset).then_some(offset);
                }
            }
        }
        Some(())
    }
}

/// Whether a line has the shape of a date in any locale, as `wto, 19 sty 2027, 14:05:09 CET` has. A line of a log,
/// such as `Started: 2027-01-19 14:05:09`, has a label, more words or an ISO date.
pub fn looks_like_date(line: &str) -> bool {
    if !LENGTHS.contains(&line.len()) {
        return false;
    }
    let words = || line.split_ascii_whitespace();
    let is_clock = |word: &str| parse_clock(&word.replace('.', ":")).is_some();
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && word.len() > 2 && !is_zone(word);
    let is_of_log = |word: &str| word.ends_with(':') || word.contains('=') || word.matches('-').count() == 2;
    let mut numbers = line.split(|c: char| !c.is_ascii_digit());
    words().any(is_clock)
        && numbers.any(|number| number.len() == 4 && number.starts_with("20"))
        && words().filter(is_name).count() <= 2
        && !words().any(is_of_log)
}

/// `CEST`, `+0545`, `-03` or `+02:00`.
fn is_zone(word: &str) -> bool {
    match word.as_bytes() {
        [b'+' | b'-', offset @ ..] => offset.len() >= 2 && offset.iter().all(|b| b.is_ascii_digit() || *b == b':'),
        letters => (1..=5).contains(&letters.len()) && letters.iter().all(u8::is_ascii_uppercase),
    }
}

/// The month that `word` is the name of, or the start of the name of. Finnish `marras` is November, and matches none.
fn month_named(word: &str) -> Option<u32> {
    let word = word.trim_end_matches(['.', ',']);
    let is_named = |name: &str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if word.len() < 3 {
        return None;
    }
    let english = ENGLISH_MONTHS.into_iter().position(is_named);
    let index = english.or_else(|| {
        // French `jui` could be June or July.
        let mut fitting = (0..12).filter(|month| OTHER_MONTHS[*month].split(' ').any(is_named));
        fitting.next().filter(|_| fitting.next().is_none())
    })?;
    Some(index as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(line: &str) -> Option<String> {
        parse(line).map(|date| date.time.to_string())
    }

    #[test]
    fn a_series_reads_as_each_date_does_alone() {
        for line in ["Tue Jul 29 12:39:01 AM SAST 2025", "2025-07-29T12:39:01+02:00", "Di 29. Jul 12:39:01 CEST 2025"] {
            let mut series = DateReader::default();
            for (from, to) in
                [("", ""), ("39:01", "59:58"), ("39:01", "60:00"), ("12:39", "01:39"), ("", ""), ("29", "28")]
            {
                let line = line.replace(from, to);
                assert_eq!(series.parse(&line), parse(&line), "{line}");
            }
        }
    }

    #[test]
    fn every_spelling_is_the_same_time() {
        for line in [
            "Tue Jul 29 00:39:01 SAST 2025",
            "Tue Jul 29 12:39:01 AM SAST 2025",
            "Tue 29 Jul 00:39:01 +0545 2025",
            "Tue 29 Jul 2025 00:39:01 -03",
            "Tue, 29 Jul 2025 00:39:01 +0200",
            "Di 29. Jul 00:39:01 CEST 2025",
            "mar. 29 juil. 2025 00:39:01 CEST",
            "mar 29 jul 2025 00:39:01 CEST",
            "marți 29 iulie 2025, 00:39:01 +0300",
            "Вт 29 июл 2025 00:39:01 MSK",
            "2025年  7月 29日 火曜日 00:39:01 JST",
            "2025年 07月 29日 星期二 00:39:01 CST",
            "2025-07-29T00:39:01+02:00",
            "2025-07-29 00:39:01",
        ] {
            assert_eq!(time(line).as_deref(), Some("2025-07-29T00:39:01"), "{line}");
        }
    }

    #[test]
    fn an_unknown_month_is_not_guessed_from_a_word_like_it() {
        for line in ["mar 19 xan 2027 14:05:09 CET", "ti 16 marras 2027 14:05:09 EET"] {
            assert!(time(line).is_none() && looks_like_date(line), "{line}");
        }
    }

    #[test]
    fn a_sentence_with_a_date_is_not_a_date() {
        for line in ["Starting at Sat Jan  2 19:01:36 SAST 2027", "2025-07-29 00:39:01 loading data"] {
            assert!(time(line).is_none() && !looks_like_date(line), "{line}");
        }
    }
}
