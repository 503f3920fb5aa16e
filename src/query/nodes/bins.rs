//! One node's runs, cut into equal stretches of time.

use super::runs::{Run, RunId, Runs};

/// Cores and GPUs on one node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub cores: f64,
    pub gpus: f64,
}

impl Amount {
    fn add(&mut self, run: &Run, factor: f64) {
        self.cores += run.cores.get().unwrap_or(0.0) * factor;
        self.gpus += run.gpus.get().unwrap_or(0.0) * factor;
    }

    /// Of cores or of GPUs, whichever is fuller.
    pub fn share_of(self, whole: Self) -> f64 {
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        share(self.cores, whole.cores).max(share(self.gpus, whole.gpus))
    }
}

/// The most that a node ever had allocated at once. It stands in for the node's capacity, which may be more.
pub fn peak(runs: &Runs, on_node: &[RunId]) -> Amount {
    let mut changes = Vec::with_capacity(on_node.len() * 2);
    for id in on_node {
        let period = runs.get(*id).period;
        changes.extend([(period.from, true, *id), (period.to, false, *id)]);
    }
    // Within one second, ends come before starts.
    changes.sort_by_key(|(time, is_start, _)| (*time, *is_start));
    let (mut now, mut peak) = (Amount::default(), Amount::default());
    for (_, is_start, id) in changes {
        now.add(runs.get(id), if is_start { 1.0 } else { -1.0 });
        peak = Amount { cores: peak.cores.max(now.cores), gpus: peak.gpus.max(now.gpus) };
    }
    peak
}

#[derive(Clone, Copy, Default)]
pub struct Bin<'a> {
    /// The mean over its time.
    pub allocated: Amount,
    /// Whether it has a run whose cores the files don't give.
    pub is_partial: bool,
    /// The run with the most core time in it.
    pub largest: Option<&'a Run>,
    largest_weight: f64,
}

/// `from` and `to` are in seconds, like a `Time`.
pub fn bins<'a>(runs: impl Iterator<Item = &'a Run>, from: f64, to: f64, count: usize) -> Vec<Bin<'a>> {
    let mut bins = vec![Bin::default(); count];
    let place = |seconds: i64| ((seconds as f64 - from) / (to - from) * count as f64).clamp(0.0, count as f64);
    for run in runs {
        // A job that failed within its first second is still drawn.
        let (start, end) = (place(run.period.from.0), place(run.period.to.0.max(run.period.from.0 + 1)));
        if start >= end {
            continue;
        }
        for (number, bin) in bins.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
            let covered = end.min(number as f64 + 1.0) - start.max(number as f64);
            if run.period.seconds() > 0 {
                bin.allocated.add(run, covered);
            }
            bin.is_partial |= run.cores.get().is_none();
            let weight = covered * run.cores.get().unwrap_or(1.0);
            if bin.largest.is_none() || weight > bin.largest_weight {
                (bin.largest, bin.largest_weight) = (Some(run), weight);
            }
        }
    }
    bins
}

/// `None` if it is not known for all of them.
pub fn mean(bins: &[Bin]) -> Option<Amount> {
    if bins.iter().any(|bin| bin.is_partial) {
        return None;
    }
    let mean = |read: fn(&Bin) -> f64| bins.iter().map(read).sum::<f64>() / bins.len() as f64;
    Some(Amount { cores: mean(|bin| bin.allocated.cores), gpus: mean(|bin| bin.allocated.gpus) })
}
