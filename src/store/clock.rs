//! Puts times on one wall clock: the cluster's where any source wrote it, and otherwise the browser's.

use super::values::RecordValues;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{MINUTE, Stamp, Time, Zone, zone_between};
use crate::slurm::value::Unpacked;
use crate::text::TextId;
use std::collections::{BTreeMap, BTreeSet};

/// The events that two sources may both give, one as an epoch time and one as written.
const EVENTS: [Field; 3] = [Field::Submit, Field::Start, Field::End];
/// Each epoch time is tried against every record, so a job with many attempts tries only this many.
const MAX_EPOCHS_TRIED: usize = 100;

/// How one job's times are read.
#[derive(Clone, Copy)]
pub struct Clock {
    browser_zone: Zone,
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// Every time is as the cluster wrote it.
    Written,
    /// Some are epoch times, and the cluster's offset from UTC is known.
    Matched(Offset),
    /// All of the job's own times are epoch times. `date_offset` is that of the `date` lines, if it can be told.
    Browser { date_offset: Option<i64> },
}

/// How far a cluster's clock was ahead of UTC at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset {
    cluster: Option<TextId>,
    epoch: i64,
    seconds: i64,
}

/// The offsets that some jobs show, for those jobs of the same cluster that have only epoch times.
#[derive(Default)]
pub struct ClusterOffsets {
    /// For each cluster, its offset by epoch time.
    clusters: BTreeMap<Option<u32>, BTreeMap<i64, i64>>,
}

impl ClusterOffsets {
    pub fn add(&mut self, offset: Offset) {
        let cluster = offset.cluster.map(|name| name.0.get());
        self.clusters.entry(cluster).or_default().insert(offset.epoch, offset.seconds);
    }

    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty()
    }

    /// Daylight saving changes the offset, so the one seen nearest in time is taken.
    fn nearest(&self, cluster: Option<TextId>, epoch: i64) -> Option<Offset> {
        let offsets = match self.clusters.get(&cluster.map(|name| name.0.get())) {
            Some(offsets) => offsets,
            // A job that names no cluster is of the only one that there is.
            None if cluster.is_none() && self.clusters.len() == 1 => self.clusters.values().next()?,
            None => self.clusters.get(&None)?,
        };
        let around = offsets.range(..epoch).next_back().into_iter().chain(offsets.range(epoch..).next());
        let (&epoch, &seconds) = around.min_by_key(|(seen, _)| seen.abs_diff(epoch))?;
        Some(Offset { cluster, epoch, seconds })
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self { browser_zone: |_| 0, reading: Reading::Written }
    }
}

impl Clock {
    /// The clock for the job that has these records.
    pub fn find<'a>(
        records: impl Iterator<Item = RecordValues<'a>> + Clone,
        browser_zone: Zone,
        offsets: &ClusterOffsets,
    ) -> Self {
        let has_epoch = |record: RecordValues| EVENTS.iter().any(|field| record.get(*field).epoch().is_some());
        let reading = if records.clone().any(has_epoch) { read_epochs(records, offsets) } else { Reading::Written };
        Self { browser_zone, reading }
    }

    /// The time that a field gives, on this clock.
    #[inline(always)]
    pub fn place(&self, record: &RecordValues, field: Field) -> Option<Time> {
        match record.filled(field)?.unpack() {
            Unpacked::Time(time) if matches!(self.reading, Reading::Written) => Some(time),
            _ => self.convert(record, field),
        }
    }

    fn convert(&self, record: &RecordValues, field: Field) -> Option<Time> {
        let in_browser_zone = |epoch: i64| Time(epoch + (self.browser_zone)(epoch));
        match (record.get(field).stamp(record.pool)?, self.reading) {
            (Stamp::Written(time), Reading::Browser { date_offset }) if field == Field::Captured => {
                Some(in_browser_zone(time.0 - date_offset?))
            }
            (Stamp::Written(time), _) => Some(time),
            (Stamp::Epoch(epoch), Reading::Matched(offset)) => Some(Time(epoch + offset.seconds)),
            (Stamp::Epoch(epoch), _) => Some(in_browser_zone(epoch)),
            (Stamp::Today(seconds), _) => Some(written(record, Field::Captured)?.midnight().plus(seconds)),
        }
    }
}

fn read_epochs<'a>(records: impl Iterator<Item = RecordValues<'a>> + Clone, offsets: &ClusterOffsets) -> Reading {
    let cluster = records.clone().find_map(|record| record.text_id(Field::Cluster));
    let epochs = |field| records.clone().filter_map(move |record| record.get(field).epoch());

    // The same event in both forms gives the offset: `1777731270` and `2026-05-02T16:14:30` are two hours apart.
    for field in EVENTS {
        let times = || records.clone().filter_map(|record| written(&record, field));
        if times().next().is_none() {
            continue;
        }
        for epoch in epochs(field).collect::<BTreeSet<_>>().into_iter().take(MAX_EPOCHS_TRIED) {
            if let Some(seconds) = times().filter_map(|time| zone_between(time, epoch)).min_by_key(|it| it.abs()) {
                return Reading::Matched(Offset { cluster, epoch, seconds });
            }
        }
    }
    let earliest = EVENTS.into_iter().find_map(|field| epochs(field).min());
    match earliest.and_then(|epoch| offsets.nearest(cluster, epoch)) {
        Some(offset) => Reading::Matched(offset),
        None => Reading::Browser { date_offset: records.filter_map(offset_of_date_line).min() },
    }
}

fn written(record: &RecordValues, field: Field) -> Option<Time> {
    match record.get(field).stamp(record.pool)? {
        Stamp::Written(time) => Some(time),
        _ => None,
    }
}

/// A record with epoch times says roughly when it was printed, and its `date` line says when that was on the wall.
fn offset_of_date_line(record: RecordValues) -> Option<i64> {
    if record.format().is_accounting() {
        return None;
    }
    let epoch = |field| record.get(field).epoch();
    let printed = match record.state()? {
        State::Running if epoch(Field::SuspendTime).is_none() => epoch(Field::Start)? + record.run_seconds()?,
        // Slurm forgets an ended job after five minutes, and looks at a waiting one about as often.
        state if state.stage() == Stage::Ended => epoch(Field::End)?,
        State::Pending => epoch(Field::LastSchedEval)?,
        _ => return None,
    };
    let captured = written(&record, Field::Captured)?;
    // Zones are whole quarters of an hour apart. What is left over is the delay, from a minute early to six late.
    let delay = (captured.0 - printed + MINUTE).rem_euclid(15 * MINUTE) - MINUTE;
    if delay > 6 * MINUTE {
        return None;
    }
    zone_between(captured.plus(-delay), printed)
}
