//! How much was running and how much was waiting, over time. Every attempt counts, with what it was allocated.

use crate::store::summary::{Period, SegmentRow, Summary};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LoadUnit {
    #[default]
    Jobs,
    Cores,
    Gpus,
}

impl LoadUnit {
    /// What the row was allocated or, if it never started, what it asked for.
    pub fn amount(self, row: &SegmentRow) -> Option<i64> {
        match self {
            Self::Jobs => Some(1),
            Self::Cores => row.cpus.get(),
            Self::Gpus => row.gpus.get(),
        }
    }
}

/// The running work or the waiting work.
#[derive(Debug, PartialEq)]
pub struct Series {
    /// The mean in each of equal parts of the span.
    pub means: Vec<f64>,
    /// The most at any one moment.
    pub peak: i64,
}

/// From the first submission to the last moment that any of these jobs was seen.
pub fn span<'a>(jobs: impl Iterator<Item = &'a Summary>) -> Option<Period> {
    jobs.filter_map(Summary::span).reduce(Period::union)
}

/// `period_of` is `SegmentRow::ran` or `SegmentRow::waited`.
pub fn series<'a>(
    jobs: impl Iterator<Item = &'a Summary>,
    period_of: fn(&SegmentRow) -> Option<Period>,
    unit: LoadUnit,
    span: Period,
    bins: usize,
) -> Series {
    // Each period is a step up and a step down, at so many seconds into the span.
    let mut steps: Vec<(i64, i64)> = Vec::new();
    for job in jobs {
        for row in job.rows() {
            let (Some(each), Some(period)) = (unit.amount(row), period_of(row)) else { continue };
            let (weight, period) = (each.saturating_mul(job.job_count().into()), period.intersection(span));
            if weight > 0 && period.seconds() > 0 {
                steps.extend([(period.from.since(span.from), weight), (period.to.since(span.from), -weight)]);
            }
        }
    }
    // At the same second, steps down come first: a job that follows another does not overlap it.
    steps.sort_unstable();

    let bins_per_second = bins as f64 / span.seconds().max(1) as f64;
    let mut series = Series { means: vec![0.0; bins], peak: 0 };
    let (mut level, mut from) = (0_i64, 0.0);
    for (second, change) in steps {
        let to = second as f64 * bins_per_second;
        for (bin, mean) in series.means.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
            *mean += level as f64 * (to.min(bin as f64 + 1.0) - f64::max(from, bin as f64));
        }
        level = level.saturating_add(change);
        series.peak = series.peak.max(level);
        from = to;
    }
    series
}
