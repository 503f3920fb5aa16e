//! The stretches of an attempt during which its allocation stayed the same.

use super::job::Records;
use super::resources;
use super::run::{Run, seconds_between};
use crate::slurm::field::Field;
use crate::slurm::state::Stage;
use crate::slurm::time::Time;
use crate::slurm::tres::Resources;
use crate::text::TextId;

/// An attempt has one segment, and one more for each resize.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub start: Option<Time>,
    /// `None` while it runs.
    pub end: Option<Time>,
    /// Without any time spent suspended. `None` if it never started, or the files don't say.
    pub run_seconds: Option<i64>,
    pub node_list: Option<TextId>,
    /// All unknown for a segment that ended before any record was made.
    pub resources: Resources,
}

/// These are for the job's own records in one attempt.
impl<'a> Records<'a> {
    /// The records of each segment that has any, earliest first.
    pub(super) fn by_segment(self) -> impl DoubleEndedIterator<Item = Self> {
        let segments = self.since_stage(Stage::Live).entries.chunk_by(|a, b| a.segment == b.segment);
        segments.map(move |entries| Self { entries, ..self })
    }

    pub(super) fn spans_a_resize(self) -> bool {
        self.entries.first().map(|entry| entry.segment) != self.entries.last().map(|entry| entry.segment)
    }

    /// Those up to the first resize. After one, accounting gives its moment as Submit, Eligible and Start.
    pub(super) fn before_resizes(self) -> Self {
        if !self.spans_a_resize() {
            return self;
        }
        self.by_segment().next().unwrap_or(self)
    }
}

/// When the segment that has these records began. `scontrol` keeps the first StartTime, and adds ResizeTime.
fn start_of(segment: Records) -> Option<Time> {
    let resized = segment.latest(|record| record.time(Field::ResizeTime));
    let reopened = || segment.iter().filter(|it| it.format().is_accounting()).find_map(|it| it.time(Field::Submit));
    resized.or_else(|| Run::from_records(segment).start.max(reopened()))
}

/// The segments that a resize ended, from the job's own records in one attempt. Most attempts have none.
pub(super) fn ended_by_resize(records: Records) -> Vec<Segment> {
    let mut segments = Vec::new();
    if let Some(resized) = records.before_resizes().latest(|record| record.time(Field::ResizeTime)) {
        let start = Run::from_records(records.before_resizes()).start;
        let run_seconds = seconds_between(start, Some(resized));
        segments.push(Segment {
            start,
            end: Some(resized),
            run_seconds,
            node_list: None,
            resources: Resources::default(),
        });
    }
    if records.spans_a_resize() {
        let parts: Vec<Records> = records.by_segment().collect();
        for pair in parts.windows(2) {
            segments.push(read_segment(pair[0], start_of(pair[1])));
        }
    }
    segments.retain(|segment| segment.start.is_none() || segment.start < segment.end || segment.end.is_none());
    segments
}

fn read_segment(records: Records, next_start: Option<Time>) -> Segment {
    let start = start_of(records);
    let closing_rows = records.iter().filter(|record| record.meta.is_before_resize());
    let end = closing_rows.clone().filter_map(|row| row.time(Field::End)).max().or(next_start);
    // A run time from `scontrol` counts from the attempt's start, and ends at the poll.
    let run = Run::from_records(records);
    let is_reported = closing_rows.count() > 0 && run.start == start;
    Segment {
        start,
        end,
        run_seconds: run.seconds.filter(|_| is_reported).or(seconds_between(start, end)),
        node_list: resources::node_list(records),
        resources: resources::held(records),
    }
}

/// The run of a whole attempt, from the job's own records in it.
pub(super) fn whole_run(records: Records) -> Run {
    if !records.spans_a_resize() {
        return Run::from_records(records);
    }
    let last_records = records.by_segment().next_back().unwrap_or(records);
    let last = Run::from_records(last_records);
    let first_start = Run::from_records(records.before_resizes()).start;
    // Accounting's last row covers only the time since the last resize. Other sources count from the start.
    let is_last_whole = match (first_start, last.start) {
        (Some(first), Some(last)) => last <= first,
        _ => last_records.latest(|it| it.run_seconds().map(|_| it.format())).is_some_and(|it| !it.is_accounting()),
    };
    if is_last_whole {
        return Run { start: last.start.or(first_start), ..last };
    }
    let earlier: Option<i64> = ended_by_resize(records).iter().map(|segment| segment.run_seconds).sum();
    let seconds = earlier.zip(last.seconds).map(|(earlier, last)| earlier + last);
    Run { start: first_start, end: last.end, seconds: seconds.or(seconds_between(first_start, last.end)) }
}
