//! Use over time, from captures and `sstat` samples.

use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::time::Time;
use crate::store::attempt::Attempt;
use crate::store::record::Record;
use crate::store::usage::Usage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub time: Time,
    pub value: f64,
}

/// One figure of one step.
pub struct Series<'a> {
    /// `batch` or `0`. `None` for captures, which don't say what they measured.
    pub step: Option<&'a str>,
    /// In order of time. There is at least one.
    pub points: Vec<Point>,
}

/// One series for each step that `read` finds a figure in. Captures stand in where there is no `sstat`.
pub fn sample<'a>(attempt: &Attempt<'a>, read: impl Fn(&Record) -> Option<f64>) -> Vec<Series<'a>> {
    let from_sstat = sample_format(attempt, Format::Sstat, &read);
    if from_sstat.is_empty() { sample_format(attempt, Format::Scontrol, &read) } else { from_sstat }
}

fn sample_format<'a>(attempt: &Attempt<'a>, format: Format, read: impl Fn(&Record) -> Option<f64>) -> Vec<Series<'a>> {
    let mut all = Vec::new();
    for records in attempt.all.steps().chain([attempt.records]) {
        let mut points = Vec::new();
        for record in records.iter().filter(|record| record.format() == format) {
            if let (Some(time), Some(value)) = (record.captured(), read(&record)) {
                points.push(Point { time, value });
            }
        }
        points.sort_by_key(|point| point.time);
        points.dedup_by_key(|point| point.time);
        if !points.is_empty() {
            all.push(Series { step: records.latest(|record| record.step()), points });
        }
    }
    all
}

/// In bytes: current use where `sstat` gives it, and otherwise the peak so far.
pub fn memory<'a>(attempt: &Attempt<'a>) -> Vec<Series<'a>> {
    sample(attempt, |record| {
        let current = record.used(Field::UsageInTotal).memory_bytes;
        let bytes = current.or_else(|| Some(Usage::of_record(record).peak?.bytes))?;
        Some(bytes as f64)
    })
}
