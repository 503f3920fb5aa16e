//! How much was allocated and how much was waited for, as means over equal parts of a period.

use crate::query::Jobs;
use crate::query::keys::{Grouper, Grouping, Key};
use crate::query::load::LoadUnit;
use crate::slurm::field::Field;
use crate::store::summary::{Period, SegmentRow};

/// Adding a period takes the same few steps however many bins it covers.
#[derive(Clone)]
pub struct Bins {
    span: Period,
    bins_per_second: f64,
    /// Each bin's mean, less that of the bin before.
    changes: Vec<f64>,
}

impl Bins {
    pub fn new(span: Period, count: usize) -> Self {
        Self { span, bins_per_second: count as f64 / span.seconds().max(1) as f64, changes: vec![0.0; count + 2] }
    }

    pub fn add(&mut self, period: Period, amount: f64) {
        let period = period.intersection(self.span);
        if period.seconds() == 0 {
            return;
        }
        for (time, step) in [(period.from, amount), (period.to, -amount)] {
            let place = time.since(self.span.from) as f64 * self.bins_per_second;
            let bin = place as usize;
            let before = place - bin as f64;
            self.changes[bin] += step * (1.0 - before);
            self.changes[bin + 1] += step * before;
        }
    }

    pub fn means(&self) -> Vec<f64> {
        let mut level = 0.0;
        let next = |change: &f64| {
            level += change;
            // Adding and taking away leaves dust.
            if level < 1e-6 { 0.0 } else { level }
        };
        self.changes[..self.changes.len() - 2].iter().map(next).collect()
    }
}

/// The part of a row's wait in which it could have started: not held, and not waiting for another job or a begin time.
pub fn queued(row: &SegmentRow) -> Option<Period> {
    let waited = row.waited()?;
    Period::between(Some(row.eligible.time().map_or(waited.from, |time| time.max(waited.from))), Some(waited.to))
}

/// Whether it neither started nor was ever free to. A table with no Eligible column makes every waiting job look so.
pub fn was_never_eligible(row: &SegmentRow) -> bool {
    row.never_started && row.eligible.get().is_none()
}

pub struct Levels {
    /// One for each key that was asked for.
    pub groups: Vec<Vec<f64>>,
    /// Of all the jobs, in those groups or not.
    pub allocated: Vec<f64>,
    pub waiting: Vec<f64>,
}

impl Levels {
    pub fn new(jobs: Jobs, selection: &[u32], keys: &[Key], unit: LoadUnit, span: Period, count: usize) -> Self {
        let empty = Bins::new(span, count);
        let (mut groups, mut allocated, mut waiting) = (vec![empty.clone(); keys.len()], empty.clone(), empty);
        let mut grouper = Grouper::new(jobs, keys.first().map_or(Grouping::None, |key| key.grouping()), None);
        let mut places = Vec::new();
        let knows_eligible = jobs.store.interner.fields().any(|field| field == Field::Eligible);
        for index in selection {
            let job = jobs.get(*index);
            grouper.places_among(keys, *index, &mut places);
            for row in job.rows() {
                let Some(amount) = unit.amount(row).filter(|amount| *amount > 0) else { continue };
                if let Some(period) = queued(row).filter(|_| !(knows_eligible && was_never_eligible(row))) {
                    waiting.add(period, amount as f64 * f64::from(job.job_count()));
                }
                let Some(ran) = row.ran() else { continue };
                allocated.add(ran, amount as f64);
                for &place in &places {
                    groups[place].add(ran, amount as f64 * keys[place].share(jobs, row));
                }
            }
        }
        Self {
            groups: groups.iter().map(Bins::means).collect(),
            allocated: allocated.means(),
            waiting: waiting.means(),
        }
    }
}
