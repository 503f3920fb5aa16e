//! When a job or a step ran, and for how long.

use super::job::Records;
use super::record::Record;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use std::cmp::Reverse;

/// Only events that happened, never forecasts.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: Option<Time>,
    pub end: Option<Time>,
    /// Without any time spent suspended.
    pub seconds: Option<i64>,
}

impl Run {
    /// From one step's records, or from a job's own between two resizes.
    pub fn from_records(records: Records) -> Self {
        let stage = records.entries.last().map_or(Stage::Waiting, |entry| entry.stage);
        let start = latest_since(records, Stage::Live, |record| record.time(Field::Start));
        let end = latest_since(records, Stage::Finishing, |record| record.time(Field::End));
        // An ended job's run time is not that of a record from while it ran.
        let is_over = end.is_some() || stage == Stage::Ended;
        let least = if is_over { Stage::Finishing } else { stage.min(Stage::Live) };
        let reported = latest_since(records, least, |record| record.run_seconds());
        let run = Self { start, end, seconds: reported.or_else(|| subtract_times(records, start, end)) };
        if records.entries.len() > 1 { join_windows(records, run) } else { run }
    }
}

/// The seconds from one time to another, unless that is backwards.
pub(super) fn seconds_between(start: Option<Time>, end: Option<Time>) -> Option<i64> {
    Some(end?.since(start?)).filter(|seconds| *seconds >= 0)
}

fn latest_since<T>(records: Records, stage: Stage, read: impl Fn(&Record) -> Option<T>) -> Option<T> {
    records.since_stage(stage).latest(|record| if is_being_requeued(record) { None } else { read(record) })
}

/// While a job is being requeued it shows COMPLETING with the moment of the requeue as its start.
fn is_being_requeued(record: &Record) -> bool {
    record.meta.state == Some(State::Completing)
        && record.run_seconds() == Some(0)
        && record.count(Field::Restarts).is_some_and(|restarts| restarts > 0)
        && record.get(Field::End) != record.get(Field::Start)
}

/// The run time where no record reports one.
fn subtract_times(records: Records, start: Option<Time>, end: Option<Time>) -> Option<i64> {
    let is_suspended = records.entries.last().is_some_and(|entry| entry.state == Some(State::Suspended));
    // SuspendTime is when it was last suspended or resumed, and SecsPreSuspend how long it had run by then.
    let last_change =
        records.latest(|record| Some((record.time(Field::SuspendTime)?, record.seconds(Field::SecsPreSuspend)?)));
    let seconds = match last_change {
        Some((_, before)) if is_suspended => before,
        Some((resumed, before)) => before + end?.since(resumed),
        None if is_suspended => return None,
        None => end?.since(start?) - records.latest(|record| record.seconds(Field::Suspended)).unwrap_or(0),
    };
    if seconds < 0 { None } else { Some(seconds) }
}

/// The part of a run that one record shows.
struct Window {
    start: Time,
    end: Time,
    seconds: i64,
}

impl Window {
    fn from_record(record: &Record) -> Option<Self> {
        let start = record.time(Field::Start)?;
        let stated_end = record.time(Field::End).filter(|_| record.format().is_accounting());
        let seconds = record.run_seconds().or(seconds_between(Some(start), stated_end))?;
        // A job that waited through the whole period is shown as starting and ending when the period ends.
        if seconds == 0 && record.format().is_accounting() {
            return None;
        }
        Some(Self { start, end: stated_end.unwrap_or(start.plus(seconds)), seconds })
    }
}

/// `sacct -T` cuts a run down to the period asked for, so daily dumps show one from 10:00 to 06:00 as a row that ends
/// at midnight and a row that starts then. This joins such rows, and otherwise gives `run` back.
fn join_windows(records: Records, run: Run) -> Run {
    let started = records.since_stage(Stage::Live);
    let latest = started.iter().rfind(|record| record.time(Field::Start).is_some());
    if !latest.is_some_and(|record| record.format().is_accounting()) {
        return run;
    }
    let rows = started.iter().filter(|record| record.format().is_accounting());
    let mut windows: Vec<Window> = rows.filter_map(|record| Window::from_record(&record)).collect();
    if windows.is_empty() {
        return run;
    }
    // Other sources are never cut, so a poll from while it ran gives the true start.
    let is_poll = |record: &Record| record.meta.state == Some(State::Running) && !record.format().is_accounting();
    windows.extend(started.iter().rfind(is_poll).and_then(|record| Window::from_record(&record)));
    windows.sort_by_key(|window| (window.start, Reverse(window.end)));
    windows.dedup_by(|later, earlier| later.end <= earlier.end);

    let (first, last) = (&windows[0], &windows[windows.len() - 1]);
    let mut seconds = last.seconds;
    for pair in windows.windows(2) {
        // Where a dump is missing or two overlap, it ran all the way from one start to the next.
        seconds += if pair[0].end == pair[1].start { pair[0].seconds } else { pair[1].start.since(pair[0].start) };
    }
    let start = Some(first.start);
    match run.end {
        _ if start == run.start && run.seconds >= Some(seconds) => run,
        // Another source, such as the log, saw it end after the last row was printed.
        Some(end) if end > last.end => Run { start, end: Some(end), seconds: Some(seconds + end.since(last.end)) },
        Some(_) => Run { start, end: Some(last.end), seconds: Some(seconds) },
        None => Run { start, end: None, seconds: run.seconds.map(|own| own.max(seconds)) },
    }
}
