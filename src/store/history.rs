//! All of one job's records from every source, with what is known of each one's place in the job.

use super::clock::{Clock, Reading};
use super::place::SourceId;
use super::values::RecordValues;
use crate::read::record::{Format, Shape};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::slurm::value::Value;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A record of the job itself.
    Job,
    Step,
    /// A message in a log that does not end the job.
    Note,
}

#[derive(Clone)]
pub struct RecordMeta {
    /// Its source's place in order of name.
    pub(super) source: u32,
    pub source_id: SourceId,
    pub line: u32,
    pub role: Role,
    pub state: Option<State>,
    pub stage: Stage,
    /// Tells its step from the others, and sorts it among them.
    pub step: Option<u32>,
    pub captured: Option<Time>,
    /// Which of the users and clusters that share the id it belongs to.
    pub(super) owner: u8,
    /// Equal within an attempt, and larger for a later one.
    pub(super) attempt: i64,
    /// For the job's own records: equal between two resizes, and larger after each.
    pub(super) segment: i64,
    /// How far along it is within its stage. Unlike a clock, this is not turned back by daylight saving.
    pub(super) progress: i64,
    /// Orders records of different formats that are equally far along. It is 0 where only trust can decide.
    pub(super) recency: i64,
    /// Whether the entry before it is the record before it in the file.
    pub(super) follows: bool,
    pub(super) format: Format,
    pub(super) shape: Rc<Shape>,
    /// Where its values stand among the history's.
    pub(super) values: Range<usize>,
}

impl RecordMeta {
    /// Accounting closes a job's row when its size changes, and opens another as if it had just been submitted.
    pub(super) fn is_before_resize(&self) -> bool {
        self.state == Some(State::Resizing) && self.format.is_accounting()
    }
}

pub struct History {
    pub id: JobId,
    /// By attempt, then role, then step, and then earliest first. A job known only from its log has none.
    pub entries: Vec<RecordMeta>,
    pub(super) clock: Clock,
    pub(super) values: Vec<Value>,
    /// Whether a file that it comes from was not read to its end.
    pub(super) is_partial: bool,
}

impl Default for History {
    fn default() -> Self {
        Self {
            id: JobId::whole(0),
            entries: Vec::new(),
            clock: Clock::default(),
            values: Vec::new(),
            is_partial: false,
        }
    }
}

impl History {
    #[inline(always)]
    pub(super) fn fields<'a>(&'a self, entry: &'a RecordMeta, pool: &'a Pool) -> RecordValues<'a> {
        RecordValues { pool, shape: &entry.shape, values: &self.values[entry.values.clone()] }
    }

    pub(super) fn all<'a>(&'a self, pool: &'a Pool) -> impl Iterator<Item = RecordValues<'a>> + Clone {
        self.entries.iter().map(move |entry| self.fields(entry, pool))
    }

    /// The time that a field of one of its entries gives, in seconds.
    pub(super) fn time(&self, entry: &RecordMeta, field: Field, pool: &Pool) -> Option<i64> {
        self.clock.place(&self.fields(entry, pool), field).map(|time| time.0)
    }

    /// Whether its times are epoch times, shown in the browser's zone.
    pub fn is_in_browser_zone(&self) -> bool {
        matches!(self.clock.reading, Reading::Browser { .. })
    }
}
