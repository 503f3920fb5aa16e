//! One value as written, beside its readable form.

use crate::privacy::Redactor;
use crate::read::record::Slot;
use crate::slurm::amount::{MIB, Per, parse_request};
use crate::slurm::exit::Exit;
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::reason;
use crate::slurm::state::Stage;
use crate::slurm::time::{MINUTE, Stamp};
use crate::view::format::{readable_duration, readable_size, readable_tres};

use crate::slurm::value::Value;
use crate::store::record::{Place, Record};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub text: String,
    /// The readable form, or a word on how to take the value.
    pub note: String,
    /// `None` where the record has no such field.
    pub place: Option<Place>,
    pub is_unset: bool,
    pub is_changed: bool,
}

impl Cell {
    /// A cell with no value, and a word on why.
    pub fn blank(note: &str) -> Self {
        Self { note: note.into(), is_unset: true, ..Self::default() }
    }

    pub fn new(record: &Record, slot: &Slot, value: Value, redactor: Redactor) -> Self {
        let text = redactor.field_value(slot.field, value).into_owned();
        let is_set = !is_unset(slot.field, value, record);
        let note = match slot.field.kind() {
            _ if value.is_cut() => Some("cut off by the column's width".into()),
            // TRESUsageInMaxNode has the same form, but lists nodes.
            Kind::Tres if is_set && slot.field.about().group != Group::Usage => {
                Some(readable_tres(&text, MIB).join(", "))
            }
            Kind::TresUsed if is_set => Some(readable_tres(&text, 1).join(", ")),
            _ => note(record, slot.field, value),
        };
        let note = match note {
            Some(note) if note != text => note,
            _ if text.is_empty() => "not set".into(),
            _ => String::new(),
        };
        Self { text, note, place: Some(record.place_of(slot)), is_unset: !is_set, is_changed: false }
    }
}

/// Slurm's JSON writes a time that has not come as 0.
#[allow(clippy::disallowed_methods, reason = "the text is compared, and never shown")]
pub fn is_unset(field: Field, value: Value, record: &Record) -> bool {
    value.is_unset() || (field.kind() == Kind::Time && value.raw(record.pool) == "0")
}

fn note(record: &Record, field: Field, value: Value) -> Option<String> {
    let (pool, stage) = (record.pool, record.meta.stage);
    // A field that comes more than once is read from this value, not from the record's first.
    let bytes = |unit| value.amount(pool)?.scaled(unit).filter(|bytes| *bytes >= 1024).map(readable_size);
    match (field, field.kind()) {
        (Field::NodeGres, _)
            if value == Value::EMPTY && stage >= Stage::Finishing && record.text(Field::JobGres).is_some() =>
        {
            Some("released".into())
        }
        (Field::Reason, _) => reason::meaning(value.text(pool)?).map(|meaning| meaning.what.into()),
        (Field::AveCpuFreq, _) => (value != Value::EMPTY).then(|| "unreliable".into()),
        (_, Kind::Time) => time_note(record, field, value),
        (_, Kind::Duration | Kind::Seconds | Kind::Minutes) => {
            record.seconds(field).filter(|seconds| *seconds >= MINUTE).map(readable_duration)
        }
        (_, Kind::CaptureSize) => {
            record.bytes(field).map(|bytes| if bytes == 0 { "not measured".into() } else { readable_size(bytes) })
        }
        (_, Kind::Size) => bytes(1),
        (_, Kind::Memory) => bytes(MIB).or_else(|| {
            let (bytes, per) = parse_request(value.text(pool)?).filter(|(bytes, _)| *bytes > 0)?;
            Some(format!("{} per {}", readable_size(bytes), if per == Per::Cpu { "CPU" } else { "node" }))
        }),
        (_, Kind::Exit) if stage < Stage::Finishing && record.meta.state.is_some() => {
            value.text(pool).map(|_| "not final".into())
        }
        (_, Kind::Exit) => Exit::parse(value.text(pool)?).map(Exit::readable),
        _ => None,
    }
}

fn time_note(record: &Record, field: Field, value: Value) -> Option<String> {
    let Some(time) = record.time(field) else {
        return value.text(record.pool).map(|_| "not a full date, so not on the timeline".into());
    };
    let has_no_nodes = record.get(Field::NodeList) != Value::ABSENT && record.get(Field::NodeList).is_unset();
    let how_to_take = match (field, record.meta.stage) {
        (Field::Start | Field::End, Stage::Waiting) => Some("a forecast"),
        (Field::End, Stage::Live) => Some("the limit"),
        (Field::Start, Stage::Ended) if has_no_nodes && record.run_seconds().is_none_or(|seconds| seconds == 0) => {
            Some("it never started")
        }
        _ => None,
    };
    let respelled = (!matches!(value.stamp(record.pool), Some(Stamp::Written(_)))).then(|| time.readable());
    let parts: Vec<_> = respelled.into_iter().chain(how_to_take.map(String::from)).collect();
    Some(parts.join(", "))
}
