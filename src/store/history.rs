//! All of one job's records from every source: split into attempts, put in order, and with repeats taken out.

use super::clock::Clock;
use super::index::Link;
use super::snapshot::Fields;
use super::{Store, owners};
use crate::read::record::{Format, ShapeId};
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part, step_order, task_ranges};
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::slurm::value::Value;
use crate::sort::Arrange;
use rustc_hash::FxHashMap as HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A record of the job itself.
    Job,
    Step,
    /// A message in a log that does not end the job.
    Note,
}

#[derive(Clone)]
pub struct Entry {
    pub source: u32,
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
    format: Format,
    shape: ShapeId,
    start: usize,
}

impl Entry {
    fn moment(&self) -> impl Ord + use<> {
        (self.attempt, self.role, self.step, self.stage, self.progress, self.format, self.captured)
    }
}

pub struct History {
    pub id: JobId,
    pub entries: Vec<Entry>,
    pub(super) clock: Clock,
    owner_count: u8,
    values: Vec<Value>,
    submits: Vec<i64>,
}

impl Default for History {
    fn default() -> Self {
        let (entries, clock, values, submits) = Default::default();
        Self { id: JobId::whole(0), entries, clock, owner_count: 1, values, submits }
    }
}

impl History {
    #[inline]
    pub fn fields<'a>(&'a self, entry: &Entry, store: &'a Store) -> Fields<'a> {
        fields(&self.values, entry, store)
    }

    pub(super) fn all<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = Fields<'a>> + Clone {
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
            journal.replay(link.chain as usize, &store.vocabulary, &mut self.values, |shape, line, start| {
                self.entries.push(Entry {
                    source: link.source,
                    line,
                    role: Role::Job,
                    state: None,
                    stage: Stage::Live,
                    step: None,
                    captured: None,
                    attempt: 0,
                    owner: 0,
                    follows: self.entries.len() > first,
                    progress: 0,
                    format: store.vocabulary.shape(shape).format,
                    shape,
                    start,
                });
            });
        }
        for entry in &mut self.entries {
            let record = fields(&self.values, entry, store);
            // Any other name is told from the rest by its place in the pool.
            let unusual = || record.id_suffix().map(|suffix| 1 << 31 | suffix.0.get());
            entry.step = record.step().and_then(|name| step_order(name).or_else(unusual));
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
        self.gauge(store);
        self.split_attempts(store);
        if !self.entries.is_sorted_by(|a, b| a.moment() < b.moment()) {
            self.entries.arrange_by(|entry| (entry.moment(), entry.source, entry.line));
            self.drop_repeats(store);
        }
    }

    /// Says of each record what it is and how far along it shows the job.
    fn gauge(&mut self, store: &Store) {
        for entry in &mut self.entries {
            let record = fields(&self.values, entry, store);
            entry.state = record.state();
            entry.captured = self.clock.place(&record, Field::Captured, store.zone);
            entry.role = match (entry.format, entry.step, entry.state) {
                (Format::Log, Some(_), _) | (Format::Log, _, None) => Role::Note,
                (_, Some(_), _) => Role::Step,
                _ => Role::Job,
            };
            let has_ended = || entry.format.is_accounting() && record.get(Field::End).stamp(record.pool).is_some();
            entry.stage =
                entry.state.map_or_else(|| if has_ended() { Stage::Finishing } else { Stage::Live }, State::stage);
            entry.progress = match entry.stage {
                Stage::Live => record.run_seconds().unwrap_or(0),
                // An array's waiting tasks only ever get fewer.
                Stage::Waiting if self.id.part == Part::Waiting => {
                    let ranges = record.waiting_tasks().and_then(task_ranges);
                    ranges.map_or(i64::MIN, |ranges| -(ranges.iter().map(|range| range.count()).sum::<u64>() as i64))
                }
                _ => 0,
            };
        }
    }

    /// Attempts are told apart by SubmitTime. A record without one goes by its own times, or by its place in the file.
    fn split_attempts(&mut self, store: &Store) {
        const UNPLACED: i64 = i64::MIN;
        self.submits.clear();
        for entry in &mut self.entries {
            let submit = (entry.role == Role::Job)
                .then(|| self.clock.place(&fields(&self.values, entry, store), Field::Submit, store.zone));
            entry.attempt = submit.flatten().map_or(UNPLACED, |time| time.0);
            if entry.attempt != UNPLACED && self.submits.last() != Some(&entry.attempt) {
                self.submits.push(entry.attempt);
            }
        }
        self.submits.arrange_with(Ord::cmp);
        self.submits.dedup();
        let latest = self.submits.last().copied().unwrap_or(0);

        let mut last_job_entry: Option<usize> = None;
        for index in 0..self.entries.len() {
            let entry = &self.entries[index];
            last_job_entry = last_job_entry.filter(|last| {
                self.entries[*last].source == entry.source && self.entries[*last].format == entry.format
            });
            let before = last_job_entry.map(|last| &self.entries[last]);
            let attempt = match before {
                _ if entry.attempt != UNPLACED => entry.attempt,
                Some(job) if entry.role == Role::Step => job.attempt,
                _ => {
                    let record = self.fields(entry, store);
                    let time = self
                        .clock
                        .place(&record, Field::Start, store.zone)
                        .filter(|_| entry.stage > Stage::Waiting)
                        .or(entry.captured);
                    let placed = time
                        .map(|time| self.attempt_at(time, entry))
                        .or_else(|| self.attempt_above(entry))
                        .unwrap_or(latest);
                    let is_rerun = |job: &&Entry| {
                        matches!(job.state, Some(State::Requeued | State::NodeFail | State::Preempted))
                            && entry.role == Role::Job
                            && entry.format != Format::Scontrol
                            && job.attempt >= placed
                            && self.fields(job, store).values != record.values
                    };
                    match before.filter(is_rerun) {
                        // With no times to go by, the rows are the last of the attempts that other sources show.
                        Some(_) if time.is_none() && self.submits.len() > 1 => {
                            let earlier = self.submits[self.submits.len() - 2];
                            self.entries[last_job_entry.unwrap_or(index)..index]
                                .iter_mut()
                                .for_each(|entry| entry.attempt = earlier);
                            placed
                        }
                        Some(job) => job.attempt + 1,
                        None => placed,
                    }
                }
            };
            self.entries[index].attempt = attempt;
            if self.entries[index].role == Role::Job {
                last_job_entry = Some(index);
            }
        }
    }

    fn attempt_at(&self, time: Time, entry: &Entry) -> i64 {
        // The message that ends an attempt comes in the very second that the next is submitted.
        let is_message = entry.format == Format::Log;
        let submitted = self.submits.partition_point(|submit| *submit + i64::from(is_message) <= time.0);
        let is_requeue = matches!(entry.state, Some(State::Requeued | State::NodeFail | State::Preempted));
        match (submitted.checked_sub(1), self.submits.first()) {
            (Some(index), _) => self.submits[index],
            (None, Some(_)) if is_message && is_requeue => time.0 - 1,
            (None, first) => first.copied().unwrap_or(0),
        }
    }

    /// The attempt of the nearest scontrol record above this one in its file.
    fn attempt_above(&self, entry: &Entry) -> Option<i64> {
        let is_above = |other: &&Entry| {
            other.format == Format::Scontrol && other.source == entry.source && other.line < entry.line
        };
        (self.submits.len() > 1)
            .then(|| self.entries.iter().filter(is_above).max_by_key(|other| other.line))
            .flatten()
            .map(|other| other.attempt)
            .filter(|attempt| *attempt != i64::MIN)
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

#[inline]
fn fields<'a>(values: &'a [Value], entry: &Entry, store: &'a Store) -> Fields<'a> {
    let shape = store.vocabulary.shape(entry.shape);
    Fields { pool: store.pool(), shape, values: &values[entry.start..entry.start + shape.slots.len()] }
}
