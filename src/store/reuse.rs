//! Finds where one user's id passed to another job. Ids wrap round, and start again when a cluster is set up afresh.

use super::history::{History, RecordMeta, Role};
use super::split::differ;
use crate::slurm::field::Field;
use crate::slurm::pool::Pool;
use crate::slurm::state::Stage;
use crate::slurm::time::DAY;
use std::ops::Range;

/// Slurm forgets an ended job within minutes, after which it can't be requeued. A month leaves no doubt.
pub const REUSE_SECONDS: i64 = 30 * DAY;

/// Whether a sorted history holds more than one job.
pub fn is_reused(history: &History, pool: &Pool) -> bool {
    let attempt = |entry: &RecordMeta| entry.attempt;
    history.entries.first().map(attempt) != history.entries.last().map(attempt) && jobs_in(history, pool, 2).len() > 1
}

/// The entries of each job in a sorted history, earliest first. Past `most` jobs, the rest go with the last.
pub fn jobs_in(history: &History, pool: &Pool, most: usize) -> Vec<Range<usize>> {
    let attempts: Vec<&[RecordMeta]> = history.entries.chunk_by(|a, b| a.attempt == b.attempt).collect();
    let mut jobs = Vec::new();
    let (mut start, mut end) = (0, 0);
    for pair in attempts.windows(2) {
        end += pair[0].len();
        if jobs.len() + 1 < most && is_another_job(history, pool, pair[0], pair[1]) {
            jobs.push(start..end);
            start = end;
        }
    }
    jobs.push(start..history.entries.len());
    jobs
}

fn is_another_job(history: &History, pool: &Pool, earlier: &[RecordMeta], later: &[RecordMeta]) -> bool {
    let name = |attempt| own(attempt).rev().find_map(|entry| history.fields(entry, pool).text_id(Field::JobName));
    let is_renamed = differ(name(earlier), name(later));

    let time = |entry, field| history.time(entry, field, pool);
    let last_seen = own(earlier).filter_map(|it| time(it, Field::End).max(time(it, Field::Submit))).max();
    let first_seen =
        own(later).filter_map(|it| time(it, Field::Submit).or(time(it, Field::Start)).or(time(it, Field::End))).min();
    let is_long_after = last_seen.zip(first_seen).is_some_and(|(last, first)| first - last >= REUSE_SECONDS);

    let state = own(earlier).next_back().and_then(|entry| entry.state);
    let has_ended_for_good = state.is_some_and(|state| state.stage() == Stage::Ended && !state.may_be_requeued());
    if has_ended_for_good { is_renamed || is_long_after } else { is_renamed && is_long_after }
}

fn own(attempt: &[RecordMeta]) -> impl DoubleEndedIterator<Item = &RecordMeta> {
    attempt.iter().filter(|entry| entry.role == Role::Job)
}
