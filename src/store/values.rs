//! A record's values by field, as types.

use crate::read::record::{Format, Shape, Slot};
use crate::slurm::amount::MIB;
use crate::slurm::exit::Exit;
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::{cut_step_order, named_step, step_name, step_order};
use crate::slurm::pool::Pool;
use crate::slurm::state::State;
use crate::slurm::time::MINUTE;
use crate::slurm::tres::Used;
use crate::slurm::value::{Unpacked, Value};
use crate::text::TextId;

/// Steps with names that Slurm does not give sort from here on, after all others.
const FIRST_ODD_STEP: u32 = 1 << 31;
/// Older JSON gives an unlimited or unset limit as 2^32 - 1 or 2^32 - 2 minutes. No true limit comes near this.
const MAX_MINUTES: i64 = 1 << 31;

/// A record's values, before it has a place in a job.
#[derive(Clone, Copy)]
pub struct RecordValues<'a> {
    pub pool: &'a Pool,
    pub shape: &'a Shape,
    pub values: &'a [Value],
}

impl<'a> RecordValues<'a> {
    pub fn format(&self) -> Format {
        self.shape.format
    }

    #[inline(always)]
    pub fn get(&self, field: Field) -> Value {
        self.shape.pick(field, self.values).copied().unwrap_or(Value::ABSENT)
    }

    /// Whether the record has the field at all, even if it is blank.
    pub fn has(&self, field: Field) -> bool {
        self.get(field) != Value::ABSENT
    }

    /// The field's value, unless it is absent or blank, as most fields of most records are.
    #[inline(always)]
    pub fn filled(&self, field: Field) -> Option<Value> {
        let value = self.get(field);
        if value == Value::ABSENT || value == Value::EMPTY { None } else { Some(value) }
    }

    /// Whole, set, and as loaded: for parsing, not for showing.
    #[inline(always)]
    pub fn text(&self, field: Field) -> Option<&'a str> {
        self.filled(field)?.text(self.pool)
    }

    #[inline(always)]
    pub fn text_id(&self, field: Field) -> Option<TextId> {
        self.get(field).text_id().filter(|id| !id.is_unset())
    }

    #[inline(always)]
    pub fn count(&self, field: Field) -> Option<u64> {
        self.filled(field)?.count(self.pool)
    }

    #[inline(always)]
    pub fn millis(&self, field: Field) -> Option<i64> {
        to_millis(self.filled(field)?, field, self.pool)
    }

    pub fn seconds(&self, field: Field) -> Option<i64> {
        self.millis(field).map(|millis| millis / 1000)
    }

    #[inline(always)]
    pub fn bytes(&self, field: Field) -> Option<u64> {
        to_bytes(self.filled(field)?, field, self.pool)
    }

    pub fn used(&self, field: Field) -> Used {
        self.text(field).map_or(Used::default(), Used::parse)
    }

    pub fn exit(&self, field: Field) -> Option<Exit> {
        Exit::parse(self.text(field)?)
    }

    pub fn state(&self) -> Option<State> {
        let value = self.filled(Field::State)?;
        value.text_id().and_then(TextId::state).or_else(|| State::parse(&value.raw(self.pool)))
    }

    pub fn run_seconds(&self) -> Option<i64> {
        self.seconds(Field::RunTime).or_else(|| self.seconds(Field::ElapsedRaw))
    }

    /// What follows the job's number in its id, such as `_4.batch`.
    pub fn id_suffix(&self) -> Option<TextId> {
        let id = self.filled(Field::JobId).or_else(|| self.filled(Field::JobIdRaw))?;
        match id.unpack() {
            Unpacked::Id(_, suffix) => Some(suffix),
            _ => None,
        }
    }

    /// The name of its step. Where the id is cut to `123.+`, JobName still says which are `batch` and `extern`.
    pub fn step(&self) -> Option<&'a str> {
        let name = step_name(self.pool.raw(self.id_suffix()?))?;
        if name == "+"
            && let Some(named) = named_step(&self.get(Field::JobName).raw(self.pool))
        {
            return Some(named);
        }
        Some(name)
    }

    /// Tells its step from the job's others, and sorts it among them. `above` is that of the row above.
    pub fn step_order(&self, above: Option<u32>) -> Option<u32> {
        let suffix = self.id_suffix().filter(|suffix| *suffix != TextId::EMPTY)?;
        if let Some(order) = suffix.usual_step() {
            return Some(order);
        }
        let name = self.step()?;
        match name.strip_suffix('+') {
            Some(shown) => Some(cut_step_order(shown, above, self.format().is_accounting())),
            None => Some(step_order(name).unwrap_or(FIRST_ODD_STEP | suffix.0.get())),
        }
    }

    /// The tasks that an array's waiting record stands for, such as `5-9%2`.
    pub fn waiting_tasks(&self) -> Option<&'a str> {
        if let Some(tasks) = self.text(Field::ArrayTaskId) {
            return Some(tasks);
        }
        let listed = self.pool.raw(self.id_suffix()?).strip_prefix("_[")?;
        Some(listed.trim_end_matches(']'))
    }

    /// The job's own fields, without those that describe the capture.
    pub fn slots(&self) -> impl Iterator<Item = (&'a Slot, Value)> + use<'a> {
        let all = self.shape.slots.iter().zip(self.values.iter().copied());
        all.filter(|(slot, _)| slot.field.about().group != Group::Capture)
    }
}

fn to_millis(value: Value, field: Field, pool: &Pool) -> Option<i64> {
    let count = || u32::try_from(value.count(pool)?).ok().map(i64::from);
    match field.kind() {
        Kind::Seconds => Some(count()? * 1000),
        Kind::Minutes => Some(count().filter(|minutes| *minutes < MAX_MINUTES)? * MINUTE * 1000),
        _ => value.millis(pool),
    }
}

fn to_bytes(value: Value, field: Field, pool: &Pool) -> Option<u64> {
    let amount = value.amount(pool)?;
    match field.kind() {
        Kind::CaptureSize => amount.capture_bytes(),
        Kind::Memory => amount.scaled(MIB),
        _ => amount.scaled(1),
    }
}
