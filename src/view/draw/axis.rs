//! A stretch of time across a width of pixels: zooming, panning and ticks.

use super::{Drawing, Path, Row, text_width};
use crate::slurm::time::{DAY, HOUR, MINUTE, Time};
use crate::view::format::readable_duration;
use chrono::Datelike;
use serde::{Deserialize, Serialize};

/// Room at each side for a mark that sits at the very end.
pub const MARGIN: f64 = 8.0;
/// Times come in whole seconds, so there is nothing to see closer in.
const SHORTEST_SECONDS: f64 = 4.0;
const TICK_SPACING: f64 = 90.0;
const MONTH: i64 = 30 * DAY;
const STEPS: [i64; 27] = [
    1,
    2,
    5,
    10,
    15,
    30,
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    10 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    4 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    7 * DAY,
    14 * DAY,
    MONTH,
    3 * MONTH,
    6 * MONTH,
    12 * MONTH,
    120 * MONTH,
    12_000 * MONTH,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub fn new(from: Time, to: Time) -> Self {
        let spare = (SHORTEST_SECONDS - to.since(from) as f64).max(0.0);
        Self { from: from.0 as f64 - spare.min(1.0), to: to.0 as f64 + spare - spare.min(1.0) }
    }

    pub fn around(times: impl Iterator<Item = Time> + Clone) -> Option<Self> {
        Some(Self::new(times.clone().min()?, times.max()?))
    }

    pub fn length(self) -> f64 {
        self.to - self.from
    }

    pub fn padded(self, share: f64) -> Self {
        Self { from: self.from - self.length() * share, to: self.to + self.length() * share }
    }

    pub fn holds(self, time: Time) -> bool {
        (self.from..=self.to).contains(&(time.0 as f64))
    }

    /// Scales it by `factor` about the point `anchor` of the way along, then moves it by `shift` of its length.
    pub fn moved(self, factor: f64, anchor: f64, shift: f64, bounds: Self) -> Self {
        let length = (self.length() * factor).min(bounds.length()).max(SHORTEST_SECONDS);
        let from = self.from + (self.length() - length) * anchor + length * shift;
        let from = from.min(bounds.to - length).max(bounds.from);
        Self { from, to: from + length }
    }
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub span: Span,
    pub left: f64,
    pub right: f64,
}

impl Axis {
    pub fn new(span: Span, width: u32) -> Self {
        Self { span, left: MARGIN, right: (f64::from(width) - MARGIN).max(MARGIN + 1.0) }
    }

    pub fn x(&self, time: Time) -> f64 {
        self.left + (time.0 as f64 - self.span.from) / self.span.length() * (self.right - self.left)
    }

    /// The part of a period that is in view, at least `least` pixels wide.
    pub fn extent(&self, from: Time, to: Time, least: f64) -> Option<(f64, f64)> {
        let (x0, x1) = (self.x(from).max(self.left), self.x(to).min(self.right));
        (x0 <= x1).then_some((x0, x1.max(x0 + least)))
    }

    fn step(&self) -> i64 {
        let least = self.span.length() * TICK_SPACING / (self.right - self.left);
        STEPS.into_iter().find(|step| *step as f64 >= least).unwrap_or(STEPS[STEPS.len() - 1])
    }

    fn multiples(&self, step: i64) -> impl Iterator<Item = Time> + use<> {
        let (first, last) = ((self.span.from / step as f64).ceil() as i64, (self.span.to / step as f64).floor() as i64);
        (first..=last).take(100).map(move |count| Time(count * step))
    }

    /// Round times on the clock and the calendar.
    pub fn clock_ticks(&self) -> Vec<(Time, String)> {
        let step = self.step();
        if step >= MONTH {
            let count = |seconds: f64| {
                Some(Time(seconds as i64).civil()).map_or(0, |date| date.year() as u32 * 12 + date.month0())
            };
            let every = (step / MONTH) as u32;
            let months = (count(self.span.from).next_multiple_of(every)..=count(self.span.to)).step_by(every as usize);
            let firsts = months
                .filter_map(|month| Time::from_parts(month / 12, month % 12 + 1, 1, 0))
                .filter(|time| self.span.holds(*time));
            return firsts.map(|time| (time, format!("{} {}", time.month(), time.civil().year()))).collect();
        }
        let label = |time: Time| match step {
            _ if time == time.midnight() => time.day(),
            ..MINUTE => time.clock(),
            _ => time.short_clock(),
        };
        self.multiples(step).map(|time| (time, label(time))).collect()
    }

    /// Round durations before and after zero.
    pub fn relative_ticks(&self) -> Vec<(Time, String)> {
        let label = |time: Time| format!("{}{}", if time.0 < 0 { "−" } else { "" }, readable_duration(time.0.abs()));
        self.multiples(self.step()).map(|time| (time, label(time))).collect()
    }

    /// Labels with their baseline at `top`, and lines from there down to `bottom`.
    pub fn draw(&self, ticks: Vec<(Time, String)>, top: f64, bottom: f64, drawing: &mut Drawing) {
        let (mut row, mut lines) = (Row::new(drawing), Path::default());
        for (time, text) in ticks {
            let (x, width) = (self.x(time), text_width(&text));
            lines = lines.line(x, top + 4.0, x, bottom);
            if let Some(left) = row.claim(x, width, 0.5) {
                drawing.label("quiet middle", left + width / 2.0, top, text);
            }
        }
        drawing.add("grid", lines);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_anchor_still_and_stays_in_bounds() {
        let whole = Span { from: 0.0, to: 1000.0 };
        assert_eq!(whole.moved(0.5, 0.8, 0.0, whole), Span { from: 400.0, to: 900.0 });
        assert_eq!(Span { from: 400.0, to: 900.0 }.moved(1.0, 0.0, 1.0, whole), Span { from: 500.0, to: 1000.0 });
        assert_eq!(whole.moved(3.0, 0.5, 0.0, whole), whole);
        assert_eq!(whole.moved(0.0, 0.0, 0.0, whole).length(), SHORTEST_SECONDS);
    }
}
