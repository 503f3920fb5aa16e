//! Durations: `[D-]HH:MM:SS`, and `MM:SS.mmm` for CPU time under an hour.
//!
//! Spreadsheets drop leading zeros, count hours past 24, shorten the fraction and add `AM`; all of these are read.

use super::digits;
use super::time::{DAY, HOUR, MINUTE, parse_clock, standard_clock};
use crate::text::bytes::word;

/// No part of a duration has more digits than this, so their sum cannot overflow.
const MAX_PART_DIGITS: usize = 8;

/// A duration as Slurm spells it.
pub struct Standard {
    pub millis: i64,
    /// Whether `with_fraction` gives its text back, and not `standard`.
    pub has_fraction: bool,
}

/// Reads only what `standard` or `with_fraction` would write.
#[inline(always)]
pub fn parse_standard(text: &str) -> Option<Standard> {
    let text = text.as_bytes();
    if let [m0, m1, b':', s0, s1, b'.', f0, f1, f2] = *text {
        let minutes = digits(&[m0, m1])?;
        let seconds = digits(&[s0, s1]).filter(|seconds| *seconds < 60)?;
        let millis = (minutes * 60 + seconds) * 1000 + digits(&[f0, f1, f2])?;
        return Some(Standard { millis: millis as i64, has_fraction: true });
    }
    let clock_start = text.len().checked_sub("HH:MM:SS".len())?;
    let days = match &text[..clock_start] {
        [] => 0,
        [days @ .., b'-'] if matches!(days, [b'1'..=b'9', ..]) && days.len() <= MAX_PART_DIGITS => digits(days)? as i64,
        _ => return None,
    };
    let seconds = days * DAY + standard_clock(word(text, clock_start))?;
    Some(Standard { millis: seconds * 1000, has_fraction: false })
}

/// In any spelling, as milliseconds.
pub fn parse(text: &str) -> Option<i64> {
    if text.ends_with('M') {
        return parse_clock(text).map(|seconds| seconds * 1000);
    }
    let (days, text) = match text.split_once('-') {
        Some((days, rest)) => (part(days)?, rest),
        None => (0, text),
    };
    let (clock, fraction) = match text.split_once(['.', ',']) {
        Some((clock, fraction)) => (clock, Some(thousandths(fraction)?)),
        None => (text, None),
    };
    let (first, rest) = clock.split_once(':')?;
    let below_sixty = |text| part(text).filter(|number| *number < 60);
    let seconds = match rest.split_once(':') {
        Some((minutes, seconds)) => part(first)? * HOUR + below_sixty(minutes)? * MINUTE + below_sixty(seconds)?,
        // Without a fraction, `10:00` could be hours and minutes as well.
        None if fraction.is_some() && days == 0 => part(first)? * MINUTE + below_sixty(rest)?,
        None => return None,
    };
    Some((days * DAY + seconds) * 1000 + fraction.unwrap_or(0))
}

fn part(text: &str) -> Option<i64> {
    if text.len() > MAX_PART_DIGITS {
        return None;
    }
    digits(text.as_bytes()).map(|number| number as i64)
}

/// From the digits after a decimal point.
fn thousandths(fraction: &str) -> Option<i64> {
    match fraction.len() {
        1 => Some(part(fraction)? * 100),
        2 => Some(part(fraction)? * 10),
        3 => part(fraction),
        _ => None,
    }
}

/// As Slurm writes it, and as `--time` takes it.
pub fn standard(seconds: i64) -> String {
    let clock = format!("{:02}:{:02}:{:02}", seconds % DAY / HOUR, seconds % HOUR / MINUTE, seconds % MINUTE);
    if seconds < DAY { clock } else { format!("{}-{clock}", seconds / DAY) }
}

pub fn with_fraction(millis: i64) -> String {
    format!("{:02}:{:02}.{:03}", millis / 60_000, millis / 1000 % 60, millis % 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms() {
        for (text, millis, is_standard) in [
            ("14:54:31", 53_671_000, true),
            ("2-00:00:00", 172_800_000, true),
            ("05:30.120", 330_120, true),
            ("05:30.1", 330_100, false),
            ("00:05:30.12", 330_120, false),
            ("0:00:37", 37_000, false),
            ("48:00:00", 172_800_000, false),
            ("12:00:37 AM", 37_000, false),
        ] {
            assert_eq!(parse(text), Some(millis), "{text}");
            assert_eq!(parse_standard(text).map(|standard| standard.millis), is_standard.then_some(millis), "{text}");
        }
        for text in ["UNLIMITED", "10:00", "00:61:00", "1-00:00:0+", "99999999999999999999:00:00"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
