//! Puts a job's records in order, so that the last is the one to believe, and takes out repeats.

use super::history::{History, RecordMeta, Role};
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::id::{Part, task_count, task_ranges};
use crate::slurm::pool::Pool;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::slurm::value::Value;
use rustc_hash::FxHashMap as HashMap;
use std::collections::BTreeMap;

/// Records sort by these, in this order. A later state beats an earlier one, and at one moment the fuller source wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    attempt: i64,
    role: Role,
    step: Option<u32>,
    segment: i64,
    stage: Stage,
    progress: i64,
    recency: i64,
    /// Formats compare by how far they are trusted.
    format: Format,
    captured: Option<Time>,
}

fn position(entry: &RecordMeta) -> Position {
    Position {
        attempt: entry.attempt,
        role: entry.role,
        step: entry.step,
        segment: entry.segment,
        stage: entry.stage,
        progress: entry.progress,
        recency: entry.recency,
        format: entry.format,
        captured: entry.captured,
    }
}

/// Says of each record what it is and how far along it shows the job. Returns how many are the job's own.
pub fn classify(history: &mut History, pool: &Pool) -> usize {
    let mut own_records = 0;
    for index in 0..history.entries.len() {
        let entry = &history.entries[index];
        let record = history.fields(entry, pool);
        let state = record.state();
        let stage = match state {
            Some(state) => state.stage(),
            None if entry.format.is_accounting() && record.get(Field::End).stamp(pool).is_some() => Stage::Finishing,
            None => Stage::Live,
        };
        let progress = match stage {
            // It closes its segment, so nothing in that segment is further along.
            Stage::Live if state == Some(State::Resizing) && entry.format.is_accounting() => i64::MAX,
            Stage::Live => record.run_seconds().unwrap_or(0),
            // An array's waiting tasks only ever get fewer.
            Stage::Waiting if history.id.part == Part::Waiting => {
                let ranges = record.waiting_tasks().and_then(task_ranges);
                ranges.map_or(i64::MIN, |ranges| -(task_count(&ranges) as i64))
            }
            _ => 0,
        };
        let role = if entry.format == Format::Log && (entry.step.is_some() || state.is_none()) {
            Role::Note
        } else if entry.step.is_some() {
            Role::Step
        } else {
            own_records += 1;
            Role::Job
        };
        let captured = history.clock.place(&record, Field::Captured);

        let entry = &mut history.entries[index];
        entry.state = state;
        entry.stage = stage;
        entry.progress = progress;
        entry.role = role;
        entry.captured = captured;
    }
    own_records
}

/// Gives the job's own records their segments, once they have their attempts.
pub fn mark_segments(history: &mut History, pool: &Pool) {
    let mut last_resizes: HashMap<i64, Option<i64>> = HashMap::default();
    for entry in history.entries.iter().filter(|entry| entry.role == Role::Job) {
        let resized = history.time(entry, if entry.is_before_resize() { Field::End } else { Field::ResizeTime }, pool);
        if resized.is_some() || entry.is_before_resize() {
            let last = last_resizes.entry(entry.attempt).or_default();
            *last = resized.max(*last);
        }
    }
    if last_resizes.is_empty() {
        return;
    }
    for index in 0..history.entries.len() {
        let entry = &history.entries[index];
        let Some(last_resize) = last_resizes.get(&entry.attempt).filter(|_| entry.role == Role::Job) else { continue };
        // Accounting's Submit after a resize is scontrol's ResizeTime, so both give a segment the same key.
        let time = |field| history.time(entry, field, pool);
        let began = time(Field::ResizeTime).or(time(Field::Submit));
        let segment = match (entry.stage, began) {
            (Stage::Waiting, _) => i64::MIN,
            _ if entry.is_before_resize() => {
                // With no times at all, only their lengths tell such rows apart.
                began.or(time(Field::Start)).or(history.fields(entry, pool).run_seconds()).unwrap_or(0)
            }
            (Stage::Live, Some(began)) if Some(began) < *last_resize => began,
            _ => i64::MAX,
        };
        history.entries[index].segment = segment;
    }
}

/// Lets a later poll beat an earlier one of a fuller format: `squeue` at 11:00 beats `scontrol` at 10:00.
pub fn mark_recency(history: &mut History) {
    // All records of an ended job show the same moment, whenever they were printed.
    let is_poll = |entry: &RecordMeta| entry.role == Role::Job && entry.stage < Stage::Ended;
    let mut formats = history.entries.iter().filter(|entry| is_poll(entry)).map(|entry| entry.format);
    let first = formats.next();
    if formats.all(|format| Some(format) == first) {
        return;
    }
    let mut latest_polls: BTreeMap<Format, Option<Time>> = BTreeMap::new();
    for entry in history.entries.iter().filter(|entry| is_poll(entry)) {
        let latest = latest_polls.entry(entry.format).or_default();
        *latest = entry.captured.max(*latest);
    }
    for entry in history.entries.iter_mut().filter(|entry| is_poll(entry)) {
        // A record with no date is not known to be older than any, so it beats those that are trusted less.
        let of_lesser_formats = || latest_polls.range(..entry.format).filter_map(|(_, latest)| *latest).max();
        entry.recency = entry.captured.or_else(of_lesser_formats).map_or(0, |time| time.0);
    }
}

pub fn sort(history: &mut History, pool: &Pool) {
    // The rows of most jobs come in order, and no two of them can be repeats.
    if history.entries.is_sorted_by(|a, b| position(a) < position(b)) {
        return;
    }
    history.entries.sort_by_key(|entry| (position(entry), entry.source, entry.line));
    drop_repeats(history, pool);
}

/// How often one content has been seen among records of the same position.
#[derive(Default)]
struct Copies {
    kept: u32,
    /// The source being gone through, and how many it has shown.
    source: u32,
    in_source: u32,
}

/// The same capture seen twice counts once. Without a time, a record may well be repeated within one file.
fn drop_repeats(history: &mut History, pool: &Pool) {
    let mut is_repeat = Vec::with_capacity(history.entries.len());
    for group in history.entries.chunk_by(|a, b| position(a) == position(b)) {
        if group.len() == 1 {
            is_repeat.push(false);
            continue;
        }
        let mut by_content: HashMap<&[Value], Copies> = HashMap::default();
        for entry in group {
            let copies = by_content.entry(history.fields(entry, pool).values).or_default();
            let is_another_poll = copies.source == entry.source && entry.captured.is_none();
            copies.in_source = if is_another_poll { copies.in_source + 1 } else { 1 };
            copies.source = entry.source;
            is_repeat.push(copies.in_source <= copies.kept);
            copies.kept = copies.kept.max(copies.in_source);
        }
    }
    let mut is_repeat = is_repeat.into_iter();
    history.entries.retain(|_| is_repeat.next() != Some(true));
}
