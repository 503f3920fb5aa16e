//! Tells a job's attempts apart, by SubmitTime. A record without one goes by its own times, or by its place in the file.
//!
//! An attempt's key is its SubmitTime in seconds or, where no record gives that, a time soon after it.

use super::history::{History, RecordMeta, Role};
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::pool::Pool;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::MINUTE;
use rustc_hash::FxHashMap as HashMap;
use std::collections::BTreeMap;

/// How long after the controller has ended or requeued an attempt its node may write that in the log.
const LOG_LAG: i64 = 5 * MINUTE;

/// What the records placed so far show of one attempt.
#[derive(Clone, Copy)]
struct Known {
    key: i64,
    start: Option<i64>,
    /// The latest moment of its run.
    until: i64,
    has_ended: bool,
    /// Whether a record gave it any time. If none did, its key says only which attempts came before it.
    is_dated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct FileLine {
    source: u32,
    line: u32,
}

/// The rows of one step that stand under one row of the job.
#[derive(PartialEq, Eq, Hash)]
struct StepUnderRow {
    row: usize,
    step: Option<u32>,
}

/// Records are named by their index among the history's entries, which are still in the files' order.
struct Splitter<'a> {
    history: &'a mut History,
    pool: &'a Pool,
    /// The job's own records, in order.
    own: Vec<usize>,
    attempts: BTreeMap<i64, Known>,
    /// The attempt of each scontrol record.
    polls: BTreeMap<FileLine, i64>,
}

/// Sets each entry's `attempt`, unless they are all of one.
pub fn into_attempts(history: &mut History, pool: &Pool) {
    let own = history.entries.iter().filter(|entry| entry.role == Role::Job);
    let mut submits = own.map(|entry| history.time(entry, Field::Submit, pool));
    let first = submits.next().flatten();
    if first.is_some() && submits.all(|submit| submit == first) {
        return;
    }
    let (own, others): (Vec<usize>, Vec<usize>) =
        (0..history.entries.len()).partition(|index| history.entries[*index].role == Role::Job);
    let mut splitter = Splitter { history, pool, own, attempts: BTreeMap::new(), polls: BTreeMap::new() };
    let undated = splitter.place_by_submit_time();
    splitter.place_undated(&undated);
    splitter.place_steps_and_notes(&others);
}

impl Splitter<'_> {
    fn entry(&self, index: usize) -> &RecordMeta {
        &self.history.entries[index]
    }

    fn time(&self, index: usize, field: Field) -> Option<i64> {
        self.history.time(self.entry(index), field, self.pool)
    }

    /// A waiting job's is a forecast, and a completing one's may be the moment of its requeue.
    fn start(&self, index: usize) -> Option<i64> {
        let entry = self.entry(index);
        if entry.stage == Stage::Waiting || entry.state == Some(State::Completing) {
            return None;
        }
        self.time(index, Field::Start)
    }

    fn run_seconds(&self, index: usize) -> Option<i64> {
        self.history.fields(self.entry(index), self.pool).run_seconds()
    }

    /// A moment at which the record's attempt existed. A step's Submit is its start.
    fn moment(&self, index: usize) -> Option<i64> {
        let entry = self.entry(index);
        let by_end = || Some(self.time(index, Field::End)? - self.run_seconds(index)?);
        let of_row =
            || if entry.format.is_accounting() { self.time(index, Field::Submit).or_else(by_end) } else { None };
        self.start(index).or_else(of_row).or(entry.captured.map(|time| time.0))
    }

    fn place(&mut self, index: usize, key: i64) {
        let start = self.start(index);
        let entry = self.entry(index);
        let has_ended = entry.stage == Stage::Ended;
        // Accounting's End is never a forecast: `sacct -T` gives a running job the end of the period.
        let end = if has_ended || entry.format.is_accounting() { self.time(index, Field::End) } else { None };
        let ran_until = start.map(|start| start + self.run_seconds(index).unwrap_or(0));
        let until = end.or(ran_until).unwrap_or(key);
        let is_dated = start.or(end).or(self.time(index, Field::Submit)).is_some();

        let known = self.attempts.entry(key).or_insert(Known { key, start, until, has_ended: false, is_dated });
        known.start = known.start.into_iter().chain(start).min();
        known.until = known.until.max(until);
        known.has_ended |= has_ended && end.is_some();
        known.is_dated |= is_dated;
        self.history.entries[index].attempt = key;
    }

    /// Places the job's own records that have a SubmitTime, and returns the rest.
    fn place_by_submit_time(&mut self) -> Vec<usize> {
        let (mut dated, mut undated) = (Vec::new(), Vec::new());
        for &index in &self.own {
            match self.time(index, Field::Submit) {
                Some(submit) => dated.push((submit, index)),
                None => undated.push(index),
            }
        }
        dated.sort_unstable();
        // The row that follows a resize has the moment of the resize as its Submit, yet is of the same attempt.
        let mut attempt_resized_at = HashMap::default();
        for (submit, index) in dated {
            let key = attempt_resized_at.get(&submit).copied().unwrap_or(submit);
            let entry = self.entry(index);
            let field = if entry.is_before_resize() { Field::End } else { Field::ResizeTime };
            if entry.format == Format::Scontrol {
                self.polls.insert(FileLine { source: entry.source, line: entry.line }, key);
            }
            if let Some(resized) = self.time(index, field) {
                attempt_resized_at.insert(resized, key);
            }
            self.place(index, key);
        }
        undated
    }

    fn place_undated(&mut self, undated: &[usize]) {
        // Slurm's messages say only when an attempt ended, so they come after the records that say when it began.
        let (messages, mut records): (Vec<usize>, Vec<usize>) =
            undated.iter().partition(|index| self.entry(**index).format == Format::Log);
        // Rows that give their start can come in any order. The rest follow them, in the files' order.
        records.sort_by_key(|index| self.start(*index).unwrap_or(i64::MAX));
        // The rows just gone through, each of the run after the one before.
        let mut reruns: Vec<usize> = Vec::new();
        for index in records.into_iter().chain(messages) {
            let above = self.row_above(index);
            let earlier_run = above.filter(|row| self.is_rerun_of(*row, index));
            if reruns.last().copied() != earlier_run {
                self.match_to_known_attempts(&reruns);
                reruns = earlier_run.into_iter().collect();
            }
            let nearest = self.nearest(index);
            match (self.other_attempt(index, nearest, above), earlier_run) {
                (Some(key), _) => self.place(index, key),
                (None, Some(row)) => {
                    reruns.push(index);
                    self.place(index, self.entry(row).attempt + 1);
                }
                (None, None) => self.place(index, nearest),
            }
        }
        self.match_to_known_attempts(&reruns);
    }

    /// Rows of successive runs that have no times to go by are the last of the attempts that other sources show.
    fn match_to_known_attempts(&mut self, rows: &[usize]) {
        let Some(first) = rows.first().map(|row| self.entry(*row).attempt) else { return };
        let keys: Vec<i64> = self.attempts.range(..=first).rev().take(rows.len()).map(|(key, _)| *key).collect();
        if keys.len() < rows.len() || rows.iter().any(|row| self.moment(*row).is_some()) {
            return;
        }
        for (row, key) in rows.iter().rev().zip(keys) {
            let guessed = std::mem::replace(&mut self.history.entries[*row].attempt, key);
            if guessed > first && self.attempts.get(&guessed).is_some_and(|known| !known.is_dated) {
                self.attempts.remove(&guessed);
            }
        }
    }

    /// A step belongs to the attempt that its times fall in. Without times, it belongs to the job's row above it.
    fn place_steps_and_notes(&mut self, others: &[usize]) {
        let mut undated: HashMap<StepUnderRow, Vec<usize>> = HashMap::default();
        for &index in others {
            let nearest = self.nearest(index);
            let row = self.row_above(index).filter(|_| self.entry(index).role == Role::Step);
            let key = match row {
                Some(row) if self.has_own_time(index) && self.attempts.get(&nearest).is_some_and(|it| it.is_dated) => {
                    if self.runs_within(index, row) {
                        self.entry(row).attempt
                    } else {
                        nearest
                    }
                }
                Some(row) => {
                    undated.entry(StepUnderRow { row, step: self.entry(index).step }).or_default().push(index);
                    self.entry(row).attempt
                }
                None => nearest,
            };
            self.history.entries[index].attempt = key;
        }
        // Sorting a sheet by JobID gives `7, 7, 7.batch, 7.batch`, and keeps the order of each.
        for (under, steps) in undated {
            let rows_end = self.own.partition_point(|row| *row <= under.row);
            let Some(rows_start) = rows_end.checked_sub(steps.len()) else { continue };
            let rows = &self.own[rows_start..rows_end];
            if under.row - rows[0] + 1 == rows.len() {
                for (step, row) in steps.into_iter().zip(rows) {
                    self.history.entries[step].attempt = self.history.entries[*row].attempt;
                }
            }
        }
    }

    /// The `date` line above a table of accounting says nothing of when its steps ran.
    fn has_own_time(&self, index: usize) -> bool {
        self.moment(index).is_some_and(|moment| Some(moment) != self.entry(index).captured.map(|time| time.0))
    }

    fn runs_within(&self, step: usize, row: usize) -> bool {
        let (Some(moment), Some(start)) = (self.moment(step), self.start(row)) else { return false };
        start <= moment && self.time(row, Field::End).is_some_and(|end| moment <= end)
    }

    /// The job's own record before this one, in the same file and format.
    fn row_above(&self, index: usize) -> Option<usize> {
        let above = *self.own[..self.own.partition_point(|own| *own < index)].last()?;
        let (row, entry) = (self.entry(above), self.entry(index));
        if row.source == entry.source && row.format == entry.format { Some(above) } else { None }
    }

    /// The key of the known attempt that a record fits best.
    fn nearest(&self, index: usize) -> i64 {
        let entry = self.entry(index);
        let Some(time) = self.moment(index) else {
            return match self.polls.range(..FileLine { source: entry.source, line: entry.line }).next_back() {
                Some((poll, key)) if poll.source == entry.source => *key,
                _ => self.attempts.keys().next_back().copied().unwrap_or(0),
            };
        };
        let mut submitted = self.attempts.range(..=time).rev().map(|(_, known)| known);
        let Some(current) = submitted.next() else { return self.attempts.keys().next().copied().unwrap_or(time) };
        if entry.format == Format::Log && self.was_written_before(index, time, current) {
            return submitted.next().unwrap_or(current).key;
        }
        current.key
    }

    /// Whether a message of this time was written before the attempt ran.
    fn was_written_before(&self, index: usize, time: i64, attempt: &Known) -> bool {
        if let Some(start) = attempt.start {
            return time < start;
        }
        let is_requeue = self.entry(index).state.is_some_and(State::may_be_requeued);
        time < attempt.key || (is_requeue && !attempt.has_ended && time <= attempt.key + LOG_LAG)
    }

    /// The key of a new attempt, if the record's times show that it is not of the nearest one.
    fn other_attempt(&self, index: usize, nearest: i64, above: Option<usize>) -> Option<i64> {
        let known = self.attempts.get(&nearest)?;
        // Written times can't be set against epoch times that are shown in the browser's zone.
        if self.history.is_in_browser_zone() || above.is_some_and(|row| self.entry(row).is_before_resize()) {
            return None;
        }
        if let (Some(start), Some(known_start)) = (self.start(index), known.start) {
            // A row that starts just as another ends is the same run, cut by `sacct -T` or by a resize.
            let starts_after = start > known.until && (known.until > known_start || known.has_ended);
            let ends_before = start < known_start && self.time(index, Field::End).is_some_and(|end| end < known_start);
            if starts_after {
                return Some(start);
            }
            if ends_before {
                return Some(start.min(nearest - 1));
            }
        }
        let entry = self.entry(index);
        let seen = entry.captured?.0;
        if entry.format == Format::Log && self.was_written_before(index, seen, known) {
            return Some(seen.min(nearest - 1));
        }
        // `squeue` shows it waiting after it had started, or something shows it alive after it had ended.
        let waits_again = entry.stage == Stage::Waiting && known.start.is_some_and(|start| seen > start + LOG_LAG);
        let is_alive = entry.format == Format::Log || (entry.state.is_some() && entry.stage <= Stage::Live);
        let outlives = is_alive && known.has_ended && seen > known.until + LOG_LAG;
        // Accounting can lag behind the controller by any length of time.
        if (waits_again || outlives) && !entry.format.is_accounting() { Some(seen) } else { None }
    }

    /// Whether a row is of the run after that of the row above: `1|REQUEUED|01:00:00`, then `1|COMPLETED|00:10:00`.
    fn is_rerun_of(&self, above: usize, index: usize) -> bool {
        let (row, entry) = (self.entry(above), self.entry(index));
        if entry.format == Format::Scontrol || row.stage != Stage::Ended || row.attempt < self.nearest(index) {
            return false;
        }
        if self.start(index).is_some() && self.start(above).is_some() {
            return false;
        }
        let name = |entry| self.history.fields(entry, self.pool).text_id(Field::JobName);
        let has_other_outcome = row.state != entry.state
            || differ(self.run_seconds(above), self.run_seconds(index))
            || differ(self.time(above, Field::End), self.time(index, Field::End));
        differ(name(row), name(entry)) || (row.state.is_some_and(State::may_be_requeued) && has_other_outcome)
    }
}

/// Whether both are known, and not the same.
pub fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.is_some() && b.is_some() && a != b
}
