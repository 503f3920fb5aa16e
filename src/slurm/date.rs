//! The output of `date`, in the spellings of its common locales.
//!
//! The words may come in any order: a weekday, a day, a month, a year, a clock time, `AM` or `PM`, and a zone.

use super::time::{Time, in_half_day, parse_clock, parse_date};
use super::{small_number, split_digits};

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
        }
    }

    #[test]
    fn a_sentence_with_a_date_is_not_a_date() {
        assert_eq!(parse("Starting at Sat Jan  2 19:01:36 SAST 2027"), None);
        assert_eq!(parse("2025-07-29 00:39:01 loading data"), None);
    }
}
