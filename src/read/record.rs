//! What every format is read into: a record is a job's id, a shape and one value for each slot of the shape.

use super::capture::CaptureTime;
pub use super::format::{Format, Trust};
use super::reader::Context;
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// As the file names it.
    pub name: TextId,
    pub field: Field,
    /// Counted from the record's first line.
    pub line: i32,
}

/// The fields that may name GPUs, besides the lists of all a job's resources.
const GRES_FIELDS: [Field; 8] = [
    Field::JobGres,
    Field::TresPerJob,
    Field::TresPerNode,
    Field::TresPerSocket,
    Field::TresPerTask,
    Field::Gres,
    Field::NodeGres,
    Field::SubmitLine,
];

/// The fields that a record has, in order. Records of one layout share a shape.
pub struct Shape {
    pub format: Format,
    pub slots: Rc<[Slot]>,
    /// Whether any field measures use, or may name GPUs. Most tables lack one or both, which saves looking for each field.
    pub has_usage: bool,
    pub has_gres: bool,
    /// -1 for a field that it lacks, which as an index is past any record's end.
    positions: [i16; Field::COUNT],
}

impl Shape {
    /// Of `items`, one for each slot, the one where the field first stands.
    #[inline(always)]
    pub fn pick<'a, T>(&self, field: Field, items: &'a [T]) -> Option<&'a T> {
        items.get(self.positions[field as usize] as usize)
    }

    pub fn slot(&self, field: Field) -> Option<&Slot> {
        self.pick(field, &self.slots)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShapeId(pub u32);

/// The texts and shapes that records refer to.
#[derive(Default)]
pub struct Interner {
    pub pool: Pool,
    shapes: Vec<Rc<Shape>>,
    shape_ids: HashMap<Format, HashMap<Rc<[Slot]>, ShapeId>>,
}

impl Interner {
    pub fn shape(&self, id: ShapeId) -> &Rc<Shape> {
        &self.shapes[id.0 as usize]
    }

    pub fn shape_id(&mut self, format: Format, slots: &[Slot]) -> ShapeId {
        let known = self.shape_ids.entry(format).or_default();
        if let Some(id) = known.get(slots) {
            return *id;
        }
        let mut positions = [-1; Field::COUNT];
        for (position, slot) in slots.iter().enumerate().take(i16::MAX as usize).rev() {
            positions[slot.field as usize] = position as i16;
        }
        let id = ShapeId(self.shapes.len() as u32);
        let slots = Rc::from(slots);
        known.insert(Rc::clone(&slots), id);
        let has_usage = slots.iter().any(|slot| slot.field.about().group == Group::Usage);
        let has_gres = slots.iter().any(|slot| GRES_FIELDS.contains(&slot.field));
        self.shapes.push(Rc::new(Shape { format, slots, has_usage, has_gres, positions }));
        id
    }

    /// The fields that any record has had.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        let all = Field::TABLE.iter().map(|about| about.field);
        all.filter(|field| self.shapes.iter().any(|shape| shape.slot(*field).is_some()))
    }

    pub fn slot(&mut self, name: &str, field: Field, line: i32) -> Slot {
        Slot { name: self.pool.intern(name), field, line }
    }
}

pub struct ParsedRecord<'a> {
    pub id: JobId,
    /// The number by which logs and sstat know an array task or a component. Beside a plain id, it says that the id
    /// may be such a number.
    pub own_number: Option<u32>,
    pub format: Format,
    pub shape: ShapeId,
    pub line: u32,
    pub values: &'a [Value],
}

pub trait Sink {
    fn record(&mut self, record: ParsedRecord);
}

/// A record being put together one field at a time.
#[derive(Default)]
pub struct Draft {
    pub slots: Vec<Slot>,
    pub values: Vec<Value>,
}

impl Draft {
    pub fn add(&mut self, name: &str, field: Field, line: i32, text: &str, interner: &mut Interner) {
        self.slots.push(interner.slot(name, field, line));
        self.values.push(Value::pack(text, field.kind(), &mut interner.pool));
    }

    /// Adds a field under its usual name, on the record's first line.
    pub fn add_field(&mut self, field: Field, text: &str, interner: &mut Interner) {
        self.add(field.name(), field, 0, text, interner);
    }

    pub fn add_time(&mut self, time: CaptureTime, interner: &mut Interner) {
        self.slots.extend(CaptureTime::slots(interner));
        self.values.extend(time.values());
    }

    pub fn emit(&self, id: JobId, own_number: Option<u32>, format: Format, line: u32, context: &mut Context) {
        let shape = context.interner.shape_id(format, &self.slots);
        context.sink.record(ParsedRecord { id, own_number, format, shape, line, values: &self.values });
    }
}

/// Whether a packed value is of its kind. One that packed as a figure always is.
#[inline(always)]
pub fn is_sound(value: Value, text: &str, kind: Kind) -> bool {
    match value.text_id() {
        Some(id) if kind.is_checked() => (kind == Kind::State && id.state().is_some()) || kind.accepts(text),
        _ => true,
    }
}
