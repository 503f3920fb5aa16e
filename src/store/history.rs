//! All of one job's records from every source: split into attempts, put in order, and with repeats taken out.

use super::clock::Clock;
use super::index::Link;
use super::record::RecordValues;
use super::record::SourceId;
use super::{Store, owners, split};
use crate::read::record::{Format, Shape};
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part, task_count, task_ranges};
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::slurm::value::Value;
use rustc_hash::FxHashMap as HashMap;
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
    /// Equal within an attempt, and larger for a later one.
    pub(super) attempt: i64,
    pub(super) owner: u8,
    /// Whether the entry before it is the record before it in the file.
    pub(super) follows: bool,
    /// How far along it is within its stage. Unlike a clock, this is not turned back by daylight saving.
    progress: i64,
    pub(super) format: Format,
    shape: Rc<Shape>,
    /// Among the history's.
    values: Range<usize>,
}

/// Accounting closes a job's row when its size changes, and opens another as if it had just been submitted.
fn is_before_resize(state: Option<State>, format: Format) -> bool {
    state == Some(State::Resizing) && format.is_accounting()
}

impl RecordMeta {
    pub(super) fn is_before_resize(&self) -> bool {
        is_before_resize(self.state, self.format)
    }

    fn moment(&self) -> impl Ord + use<> {
        (self.attempt, self.role, self.step, self.stage, self.progress, self.format, self.captured)
    }
}

pub struct History {
    pub id: JobId,
    pub entries: Vec<RecordMeta>,
    pub(super) clock: Clock,
    owner_count: u8,
    values: Vec<Value>,
}

impl Default for History {
    fn default() -> Self {
        let (entries, clock, values) = Default::default();
        Self { id: JobId::whole(0), entries, clock, owner_count: 1, values }
    }
}

impl History {
    #[inline(always)]
    pub fn fields<'a>(&'a self, entry: &'a RecordMeta, store: &'a Store) -> RecordValues<'a> {
        fields(&self.values, entry, store)
    }

    pub(super) fn all<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = RecordValues<'a>> + Clone {
        self.entries.iter().map(move |entry| self.fields(entry, store))
    }

    /// Whether its times are epoch times, shown in the browser's zone.
    pub fn is_in_browser_zone(&self) -> bool {
        matches!(self.clock, Clock::Browser { .. })
    }

    /// Replays the chains, and returns how many jobs share their id.
    pub(super) fn load(&mut self, store: &Store, id: JobId, links: &[Link]) -> u8 {
        self.id = id;
        self.entries.clear();
        self.values.clear();
        for link in links {
            let first = self.entries.len();
            let journal = &store.sources[link.source as usize].journal;
            journal.replay(link.chain as usize, &store.interner, &mut self.values, |shape, line, values, start| {
                // sstat has no row for the job to mark where the next sample begins.
                let is_in_table = |last: &&RecordMeta| shape.format.is_accounting() || last.line.abs_diff(line) == 1;
                let above = || self.entries[first..].last().filter(is_in_table)?.step;
                self.entries.push(RecordMeta {
                    source: link.source,
                    source_id: store.sources[link.source as usize].id,
                    line,
                    role: Role::Job,
                    state: None,
                    stage: Stage::Live,
                    step: RecordValues { pool: store.pool(), shape, values }.step_order(above),
                    captured: None,
                    attempt: 0,
                    owner: 0,
                    follows: self.entries.len() > first,
                    progress: 0,
                    format: shape.format,
                    shape: Rc::clone(shape),
                    values: start..start + values.len(),
                });
            });
        }
        self.owner_count = owners::assign(self, store);
        self.owner_count
    }

    /// Keeps one owner's records, and puts them in order.
    pub(super) fn arrange(&mut self, store: &Store, owner: u8) {
        if self.owner_count > 1 {
            self.entries.retain(|entry| entry.owner == owner);
        }
        self.clock = Clock::find(self.all(store));
        self.classify(store);
        split::into_attempts(self, store);
        if !self.entries.is_sorted_by(|a, b| a.moment() < b.moment()) {
            self.entries.sort_by_key(|entry| (entry.moment(), entry.source, entry.line));
            self.drop_repeats(store);
        }
    }

    /// Says of each record what it is and how far along it shows the job.
    fn classify(&mut self, store: &Store) {
        for entry in &mut self.entries {
            let record = fields(&self.values, entry, store);
            let state = record.state();
            let has_ended = || entry.format.is_accounting() && record.get(Field::End).stamp(record.pool).is_some();
            let stage = state.map_or_else(|| if has_ended() { Stage::Finishing } else { Stage::Live }, State::stage);
            let progress = match stage {
                Stage::Live if is_before_resize(state, entry.format) => -1,
                Stage::Live => record.run_seconds().unwrap_or(0),
                // An array's waiting tasks only ever get fewer.
                Stage::Waiting if self.id.part == Part::Waiting => {
                    let ranges = record.waiting_tasks().and_then(task_ranges);
                    ranges.map_or(i64::MIN, |ranges| -(task_count(&ranges) as i64))
                }
                _ => 0,
            };
            entry.captured = self.clock.place(&record, Field::Captured, store.zone);
            (entry.state, entry.stage, entry.progress) = (state, stage, progress);
            entry.role = match (entry.format, entry.step, state) {
                (Format::Log, Some(_), _) | (Format::Log, _, None) => Role::Note,
                (_, Some(_), _) => Role::Step,
                _ => Role::Job,
            };
        }
    }

    /// The same capture seen twice counts once. Without a time, a record may well be repeated within one file.
    fn drop_repeats(&mut self, store: &Store) {
        let mut is_repeat = Vec::with_capacity(self.entries.len());
        for group in self.entries.chunk_by(|a, b| a.moment() == b.moment()) {
            if group.len() == 1 {
                is_repeat.push(false);
                continue;
            }
            // For each content: how many are kept, and how many the current source has shown.
            let mut counts: HashMap<&[Value], (u32, u32, u32)> = HashMap::default();
            for entry in group {
                let (kept, source, shown) = counts.entry(self.fields(entry, store).values).or_default();
                *shown = if *source == entry.source && entry.captured.is_none() { *shown + 1 } else { 1 };
                *source = entry.source;
                is_repeat.push(*shown <= *kept);
                *kept = (*kept).max(*shown);
            }
        }
        let mut is_repeat = is_repeat.into_iter();
        self.entries.retain(|_| is_repeat.next() != Some(true));
    }
}

#[inline(always)]
fn fields<'a>(values: &'a [Value], entry: &'a RecordMeta, store: &'a Store) -> RecordValues<'a> {
    RecordValues {
        pool: store.pool(),
        shape: &entry.shape,
        values: values.get(entry.values.clone()).unwrap_or_default(),
    }
}
