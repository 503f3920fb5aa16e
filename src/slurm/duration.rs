//! Durations: `[D-]HH:MM:SS`, and `MM:SS.mmm` for CPU time under an hour.
//!
//! Spreadsheets drop leading zeros, count hours past 24, shorten the fraction and add `AM`; all of these are read.

use super::leading_digits;
use super::time::{DAY, HOUR, MINUTE, parse_clock, standard_clock};
use crate::text::bytes::word;

/// Milliseconds, and whether it has a fraction, if `text` is just what `standard` or `with_fraction` would write.
#[inline(always)]
pub fn parse_standard(text: &str) -> Option<(i64, bool)> {
    let text = text.as_bytes();
    if let [m0, m1, b':', s0, s1, b'.', f0, f1, f2] = *text {
        let (minutes, seconds) = (super::digits(&[m0, m1])?, super::digits(&[s0, s1]).filter(|it| *it < 60)?);
        return Some((((minutes * 60 + seconds) * 1000 + super::digits(&[f0, f1, f2])?) as i64, true));
    }
    let clock_start = text.len().checked_sub(8)?;
    let days = match &text[..clock_start] {
        [] => 0,
        [days @ .., b'-'] if matches!(days, [b'1'..=b'9', ..]) && days.len() < 9 => super::digits(days)? as i64,
        _ => return None,
    };
    Some(((days * DAY + standard_clock(word(text, clock_start))?) * 1000, false))
}

/// Takes a number and the separator after it, and returns them with the number's width between.
fn next(rest: &mut &[u8]) -> Option<(i64, usize, Option<u8>)> {
    let (number, width) = leading_digits(rest);
    let separator = rest.get(width).copied();
    *rest = rest.get(width + 1..).unwrap_or_default();
    (1..9).contains(&width).then_some((number as i64, width, separator))
}

/// In any spelling, as milliseconds.
pub fn parse(text: &str) -> Option<i64> {
    if text.ends_with('M') {
        return parse_clock(text).map(|seconds| seconds * 1000);
    }
    let mut rest = text.as_bytes();
    let (mut first, mut days) = (next(&mut rest)?, 0);
    if first.2 == Some(b'-') {
        (days, first) = (first.0, next(&mut rest)?);
    }
    let (second, third) = (next(&mut rest)?, next(&mut rest)?);
    let thousandths = |(number, width, after): (i64, usize, Option<u8>)| {
        (width <= 3 && after.is_none()).then(|| number * [1000, 100, 10, 1][width])
    };
    match (first.2?, second.2?, third.2) {
        (b':', b':', after) if second.0 < 60 && third.0 < 60 => {
            let fraction = match after {
                None => 0,
                Some(b'.' | b',') => thousandths(next(&mut rest)?)?,
                Some(_) => return None,
            };
            Some((days * DAY + first.0 * HOUR + second.0 * MINUTE + third.0) * 1000 + fraction)
        }
        (b':', b'.' | b',', _) if days == 0 && second.0 < 60 => {
            Some((first.0 * MINUTE + second.0) * 1000 + thousandths(third)?)
        }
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
            assert_eq!(parse_standard(text).map(|(millis, _)| millis), is_standard.then_some(millis), "{text}");
        }
        for text in ["UNLIMITED", "10:00", "00:61:00", "1-00:00:0+", "99999999999999999999:00:00"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
