//! One record of one job, replayed, with its values as types.

use super::history::RecordMeta;
use super::job::Job;
use crate::read::record::{Format, Shape, Slot};
use crate::slurm::amount::MIB;
use crate::slurm::exit::Exit;
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::{cut_step_order, named_step, step_name, step_order};
use crate::slurm::pool::Pool;
use crate::slurm::state::State;
use crate::slurm::time::{MINUTE, Time};
use crate::slurm::tres::Used;
use crate::slurm::value::{Unpacked, Value};
use crate::text::TextId;
use serde::{Deserialize, Serialize};

/// Names a loaded file, or a member of an archive. It stays the same as other files come and go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId {
    /// The opened file that it came from, and its place among that file's members.
    pub file: u32,
    pub member: u32,
}

/// A line of a loaded file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub source: SourceId,
    pub line: u32,
}

/// A record's values by field, before it has a place in a job.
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

    /// Applies `read` only if the field has a value, which most fields of most records have not.
    #[inline(always)]
    fn read<T>(&self, field: Field, read: impl FnOnce(Value) -> Option<T>) -> Option<T> {
        let value = self.get(field);
        if value.0 > Value::EMPTY.0 { read(value) } else { None }
    }

    /// Whole, set, and as loaded: for parsing, not for showing.
    #[inline(always)]
    pub fn text(&self, field: Field) -> Option<&'a str> {
        self.read(field, |value| value.text(self.pool))
    }

    #[inline(always)]
    pub fn text_id(&self, field: Field) -> Option<TextId> {
        self.get(field).text_id().filter(|id| !id.is_unset())
    }

    #[inline(always)]
    pub fn count(&self, field: Field) -> Option<u64> {
        self.read(field, |value| value.count(self.pool))
    }

    #[inline(always)]
    pub fn millis(&self, field: Field) -> Option<i64> {
        self.read(field, |value| millis(value, field, self.pool))
    }

    #[inline(always)]
    pub fn seconds(&self, field: Field) -> Option<i64> {
        self.millis(field).map(|millis| millis / 1000)
    }

    #[inline(always)]
    pub fn bytes(&self, field: Field) -> Option<u64> {
        self.read(field, |value| bytes(value, field, self.pool))
    }

    #[inline(always)]
    pub fn used(&self, field: Field) -> Used {
        self.text(field).map_or(Used::default(), Used::parse)
    }

    pub fn exit(&self, field: Field) -> Option<Exit> {
        Exit::parse(self.text(field)?)
    }

    #[inline(always)]
    pub fn state(&self) -> Option<State> {
        self.read(Field::State, |value| {
            value.text_id().and_then(TextId::state).or_else(|| State::parse(&value.raw(self.pool)))
        })
    }

    #[inline(always)]
    pub fn run_seconds(&self) -> Option<i64> {
        self.seconds(Field::RunTime).or_else(|| self.seconds(Field::ElapsedRaw))
    }

    /// What follows the job's number in its id.
    #[inline(always)]
    pub fn id_suffix(&self) -> Option<TextId> {
        let id = self.read(Field::JobId, Some).or_else(|| self.read(Field::JobIdRaw, Some))?;
        if let Unpacked::Id(_, suffix) = id.unpack() { Some(suffix) } else { None }
    }

    /// Where the id is cut to `.+`, JobName still says which are `batch` and `extern`.
    pub fn step(&self) -> Option<&'a str> {
        let name = step_name(self.pool.raw(self.id_suffix().filter(|suffix| *suffix != TextId::EMPTY)?))?;
        (name == "+").then(|| named_step(&self.get(Field::JobName).raw(self.pool))).flatten().or(Some(name))
    }

    /// Tells its step from the job's others, and sorts it among them. `above` is that of the row above.
    #[inline(always)]
    pub fn step_order(&self, above: impl FnOnce() -> Option<u32>) -> Option<u32> {
        let suffix = self.id_suffix().filter(|suffix| *suffix != TextId::EMPTY)?;
        suffix.usual_step().or_else(|| {
            let name = self.step()?;
            let if_cut = || Some(cut_step_order(name.strip_suffix('+')?, above(), self.format().is_accounting()));
            // A name that Slurm does not give is told from the rest by its place in the pool.
            step_order(name).or_else(if_cut).or(Some(1 << 31 | suffix.0.get()))
        })
    }

    /// The tasks that an array's waiting record stands for.
    pub fn waiting_tasks(&self) -> Option<&'a str> {
        let listed = || self.pool.raw(self.id_suffix()?).strip_prefix("_[").map(|tasks| tasks.trim_end_matches(']'));
        self.text(Field::ArrayTaskId).or_else(listed)
    }

    /// The job's own fields, without those that describe the capture.
    pub fn slots(&self) -> impl Iterator<Item = (&'a Slot, Value)> + use<'a> {
        let all = self.shape.slots.iter().zip(self.values.iter().copied());
        all.filter(|(slot, _)| slot.field.about().group != Group::Capture)
    }
}

fn millis(value: Value, field: Field, pool: &Pool) -> Option<i64> {
    let counted = |unit: i64| Some(i64::from(u32::try_from(value.count(pool)?).ok()?) * unit * 1000);
    match field.kind() {
        Kind::Seconds => counted(1),
        // Older JSON gives an unlimited or unset limit as 2^32 - 1 or - 2.
        Kind::Minutes => counted(MINUTE).filter(|millis| *millis < 60_000 << 31),
        _ => value.millis(pool),
    }
}

fn bytes(value: Value, field: Field, pool: &Pool) -> Option<u64> {
    match (field.kind(), value.amount(pool)?) {
        (Kind::CaptureSize, amount) => amount.capture_bytes(),
        (Kind::Memory, amount) => amount.scaled(MIB),
        (_, amount) => amount.scaled(1),
    }
}

/// A record in its place in a job's history.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub job: Job<'a>,
    pub meta: &'a RecordMeta,
    pub fields: RecordValues<'a>,
}

impl<'a> std::ops::Deref for Record<'a> {
    type Target = RecordValues<'a>;

    #[inline(always)]
    fn deref(&self) -> &RecordValues<'a> {
        &self.fields
    }
}

impl Record<'_> {
    #[inline(always)]
    pub fn time(&self, field: Field) -> Option<Time> {
        self.job.history.clock.place(&self.fields, field, self.job.store.zone)
    }

    pub fn captured(&self) -> Option<Time> {
        self.meta.captured
    }

    /// Where it starts.
    pub fn place(&self) -> Place {
        Place { source: self.meta.source_id, line: self.meta.line }
    }

    /// Where a slot's value stands.
    pub fn place_of(&self, slot: &Slot) -> Place {
        Place { source: self.meta.source_id, line: self.meta.line.saturating_add_signed(slot.line) }
    }

    pub fn slot(&self, field: Field) -> Option<&Slot> {
        self.shape.slot(field)
    }
}
