//! Puts one job's times on one wall clock: the cluster's where any source wrote it, and otherwise the browser's.

use super::record::RecordValues;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{MINUTE, Stamp, Time, Zone, zone_between};
use crate::slurm::value::{Unpacked, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Clock {
    /// Every time is as the cluster wrote it.
    #[default]
    Written,
    /// Some are epoch times, and the same event in both forms gave the cluster's offset from UTC.
    Matched(i64),
    /// All of the job's own times are epoch times. `cluster` is the offset of the `date` lines, if it can be told.
    Browser { cluster: Option<i64> },
}

const EVENTS: [Field; 3] = [Field::Submit, Field::Start, Field::End];

impl Clock {
    pub fn find<'a>(records: impl Iterator<Item = RecordValues<'a>> + Clone) -> Self {
        let mut epochs = Vec::new();
        for record in records.clone() {
            for field in EVENTS {
                if let Some(epoch) = record.get(field).epoch()
                    && !epochs.contains(&(field, epoch))
                    && epochs.len() < 100
                {
                    epochs.push((field, epoch));
                }
            }
        }
        if epochs.is_empty() {
            return Self::Written;
        }
        epochs.sort();
        let matched = epochs.iter().find_map(|(field, epoch)| {
            let offsets =
                records.clone().filter_map(|record| zone_between(written(record.get(*field), &record)?, *epoch));
            offsets.min_by_key(|offset| offset.abs())
        });
        matched.map_or_else(|| Self::Browser { cluster: records.filter_map(offset_of_capture).min() }, Self::Matched)
    }

    #[inline(always)]
    pub fn place(self, record: &RecordValues, field: Field, zone: Zone) -> Option<Time> {
        match (record.get(field).unpack(), self) {
            (Unpacked::Absent | Unpacked::Empty, _) => None,
            (Unpacked::Time(time), Self::Written) => Some(time),
            _ => self.convert(*record, field, zone),
        }
    }

    fn convert(self, record: RecordValues, field: Field, zone: Zone) -> Option<Time> {
        let local = |epoch: i64| Time(epoch + zone(epoch));
        match (record.get(field).stamp(record.pool)?, self) {
            (Stamp::Written(time), Self::Browser { cluster }) if field == Field::Captured => {
                Some(local(time.0 - cluster?))
            }
            (Stamp::Written(time), _) => Some(time),
            (Stamp::Epoch(epoch), Self::Matched(offset)) => Some(Time(epoch + offset)),
            (Stamp::Epoch(epoch), _) => Some(local(epoch)),
            (Stamp::Today(seconds), _) => Some(written(record.get(Field::Captured), &record)?.midnight().plus(seconds)),
        }
    }
}

fn written(value: Value, record: &RecordValues) -> Option<Time> {
    if let Stamp::Written(time) = value.stamp(record.pool)? { Some(time) } else { None }
}

/// A record with epoch times says roughly when it was printed, and its `date` line says when that was on the wall.
fn offset_of_capture(record: RecordValues) -> Option<i64> {
    let epoch = |field| record.get(field).epoch();
    let printed = match record.state()? {
        State::Running if epoch(Field::SuspendTime).is_none() => epoch(Field::Start)? + record.run_seconds()?,
        // Slurm forgets an ended job after five minutes, and looks at a waiting one about as often.
        state if state.stage() == Stage::Ended => epoch(Field::End)?,
        State::Pending => epoch(Field::LastSchedEval)?,
        _ => return None,
    };
    let captured = written(record.get(Field::Captured), &record)?;
    let late = (captured.0 - printed + MINUTE).rem_euclid(15 * MINUTE) - MINUTE;
    zone_between(captured.plus(-late), printed).filter(|_| late <= 6 * MINUTE && !record.format().is_accounting())
}
