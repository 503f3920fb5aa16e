//! The output of `date`, in the spellings of its common locales.
//!
//! The words may come in any order: a weekday, a day, a month, a year, a clock time, `AM` or `PM`, and a zone.

use super::time::{HOUR, Time, in_half_day, parse_clock, parse_date, standard_clock};
use super::{small_number, split_digits};
use crate::text::bytes::{are_same, word};
use std::ops::Range;

/// How each month's name starts in English, German, French, Spanish, Portuguese, Italian, Dutch, Nordic and Russian.
const MONTHS: [&[&str]; 12] = [
    &["jan", "ene", "gen", "jän", "янв"],
    &["feb", "fév", "fev", "фев"],
    &["mar", "mär", "mrz", "mrt", "мар"],
    &["apr", "avr", "abr", "апр"],
    &["may", "mai", "mag", "mei", "maj", "мая", "май"],
    &["jun", "juin", "giu", "июн"],
    &["jul", "juil", "lug", "июл"],
    &["aug", "aoû", "ago", "авг"],
    &["sep", "set", "сен"],
    &["oct", "okt", "out", "ott", "окт"],
    &["nov", "ноя"],
    &["dec", "dez", "déc", "dic", "des", "дек"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date<'a> {
    pub time: Time,
    pub zone: Option<&'a str>,
}

/// The last line that was a date. A poll's next one mostly differs only in its minutes and seconds.
#[derive(Default)]
pub struct LastDate {
    line: String,
    /// Where its `HH:MM:SS` starts.
    clock: usize,
    hour: Time,
    zone: Option<Range<usize>>,
}

impl LastDate {
    /// As `parse`.
    pub fn parse<'a>(&mut self, line: &'a str) -> Option<Date<'a>> {
        self.in_same_hour(line).or_else(|| parse(line).inspect(|date| _ = self.keep(line, date)))
    }

    fn in_same_hour<'a>(&self, line: &'a str) -> Option<Date<'a>> {
        let (old, new, clock) = (self.line.as_bytes(), line.as_bytes(), self.clock);
        let is_same = |part: Range<usize>| are_same(&old[part.clone()], &new[part]);
        (!old.is_empty() && old.len() == new.len() && is_same(0..clock + 3) && is_same(clock + 8..old.len()))
            .then_some(())?;
        let time = self.hour.plus(standard_clock(word(new, clock))? % HOUR);
        Some(Date { time, zone: self.zone.clone().and_then(|zone| line.get(zone)) })
    }

    fn keep(&mut self, line: &str, date: &Date) -> Option<()> {
        let clock = line.find(':')?.checked_sub(2).filter(|clock| line.rfind(':') == Some(clock + 5))?;
        let seconds = standard_clock(word(line.get(clock..clock + 8)?.as_bytes(), 0))? % HOUR;
        (seconds == date.time.0 % HOUR && !line[clock + 8..].starts_with(|c: char| c.is_ascii_digit())).then_some(())?;
        let zone = date.zone.and_then(|zone| line.rfind(zone).map(|start| start..start + zone.len()));
        *self = Self { line: line.into(), clock, hour: date.time.plus(-seconds), zone };
        Some(())
    }
}

/// Reads a line that holds a date and nothing else.
pub fn parse(line: &str) -> Option<Date<'_>> {
    // The longest spelling, Japanese, has 50 bytes.
    if !(19..=64).contains(&line.len()) || memchr::memchr(b':', line.as_bytes()).is_none() {
        return None;
    }
    let (mut year, mut month, mut day, mut clock, mut zone, mut half_day) = (None, None, None, None, None, None);
    let (mut names, mut last_names) = (0, [""; 2]);
    for word in line.split_ascii_whitespace() {
        let (figures, after) = split_digits(word);
        match after.as_bytes().first() {
            _ if figures.is_empty() => {
                if !matches!(word.len(), 1 | 3) && in_half_day(0, word).is_some() {
                    half_day = Some(word);
                } else if clock.is_some() && is_zone(word) {
                    zone = Some(word);
                } else if names == 2 || word.bytes().any(|byte| matches!(byte, b'=' | b':' | b'|')) {
                    return None;
                } else {
                    (names, last_names) = (names + 1, [word, last_names[0]]);
                }
            }
            Some(b':') => clock = Some(parse_clock(word)?),
            _ => match after {
                "月" | "월" => month = small_number(figures),
                "" | "," | "年" | "년" if figures.len() == 4 => year = small_number(figures),
                "" | "." | "," | "日" | "일" if day.is_none() => day = small_number(figures),
                _ => {
                    let (date, rest) = word.split_once('T').unwrap_or((word, ""));
                    let parts = parse_date(date)?;
                    (year, month, day) = (Some(parts.0), Some(parts.1), Some(parts.2));
                    if !rest.is_empty() {
                        let (time, offset) = rest.split_at_checked(8)?;
                        (clock, zone) = (parse_clock(time), Some(offset).filter(|offset| is_zone(offset)));
                    }
                    // A date in figures with words beside it is a line of a log.
                    names += 2;
                }
            },
        }
    }
    let clock = half_day.map_or(clock, |half| in_half_day(clock?, half))?;
    // The later word wins: Spanish `mar` is Tuesday before it is March.
    let month = last_names.into_iter().filter(|name| !name.is_empty()).find_map(month_named).or(month);
    (names <= 2).then_some(Date { time: Time::from_parts(year?, month?, day?, clock)?, zone })
}

fn is_zone(word: &str) -> bool {
    match word.as_bytes() {
        [b'+' | b'-', offset @ ..] => offset.len() >= 2 && offset.iter().all(|b| b.is_ascii_digit() || *b == b':'),
        letters => (1..=5).contains(&letters.len()) && letters.iter().all(u8::is_ascii_uppercase),
    }
}

fn month_named(word: &str) -> Option<u32> {
    let starts = |name: &&str| {
        // Comparing the first byte alone settles nearly every name.
        name.as_bytes()[0] | 0x20 == word.as_bytes()[0] | 0x20
            && word.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    let english = MONTHS.iter().position(|names| starts(&names[0]));
    english.or_else(|| MONTHS.iter().position(|names| names[1..].iter().any(starts))).map(|index| index as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            "Вт 29 июл 2025 00:39:01 MSK",
            "2025年  7月 29日 火曜日 00:39:01 JST",
            "2025年 07月 29日 星期二 00:39:01 CST",
            "2025-07-29T00:39:01+02:00",
            "2025-07-29 00:39:01",
        ] {
            assert_eq!(parse(line).map(|date| date.time.to_string()).as_deref(), Some("2025-07-29T00:39:01"), "{line}");
            let mut last = LastDate::default();
            for (from, to) in [("", ""), ("39:01", "59:58"), ("39:01", "60:00"), ("00:39", "12:39"), ("29", "28")] {
                let line = line.replace(from, to);
                assert_eq!(last.parse(&line), parse(&line), "{line}");
            }
        }
    }

    #[test]
    fn a_sentence_with_a_date_is_not_a_date() {
        assert_eq!(parse("Starting at Sat Jan  2 19:01:36 SAST 2027"), None);
        assert_eq!(parse("2025-07-29 00:39:01 loading data"), None);
    }
}
