//! Tells a job's attempts apart, by SubmitTime. A record without one goes by its own times, or by its place in the file.

use super::Store;
use super::history::{History, RecordMeta, Role};
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::MINUTE;

const UNPLACED: i64 = i64::MIN;
/// How long after the controller has ended or requeued an attempt its node may write that in the log.
const LOG_LAG: i64 = 5 * MINUTE;

/// What the records placed so far show of one attempt.
struct Known {
    key: i64,
    start: Option<i64>,
    /// The latest moment of its run.
    until: i64,
    has_ended: bool,
}

struct Splitter<'a> {
    history: &'a mut History,
    store: &'a Store,
    /// In order of key.
    attempts: Vec<Known>,
    /// Source, line and attempt of each scontrol record, in order.
    polls: Vec<(u32, u32, i64)>,
    /// The rows just above, each of which was requeued.
    reruns: Vec<usize>,
}

pub fn into_attempts(history: &mut History, store: &Store) {
    let mut splitter = Splitter { history, store, attempts: Vec::new(), polls: Vec::new(), reruns: Vec::new() };
    let (mut first, mut is_one) = (None, true);
    for index in 0..splitter.history.entries.len() {
        let is_job = splitter.entry(index).role == Role::Job;
        let submit = is_job.then(|| splitter.time(index, Field::Submit)).flatten();
        is_one &= !is_job || first.replace(submit).is_none_or(|before| before == submit && submit.is_some());
        splitter.history.entries[index].attempt = submit.unwrap_or(UNPLACED);
    }
    if is_one {
        splitter.history.entries.iter_mut().for_each(|entry| entry.attempt = 0);
    } else {
        splitter.split();
    }
}

impl Splitter<'_> {
    fn entry(&self, index: usize) -> &RecordMeta {
        &self.history.entries[index]
    }

    fn time(&self, index: usize, field: Field) -> Option<i64> {
        let record = self.history.fields(self.entry(index), self.store);
        self.history.clock.place(&record, field, self.store.zone).map(|time| time.0)
    }

    /// A waiting job's is a forecast, and a completing one's may be the moment of its requeue.
    fn start(&self, index: usize) -> Option<i64> {
        let entry = self.entry(index);
        self.time(index, Field::Start)
            .filter(|_| entry.stage > Stage::Waiting && entry.state != Some(State::Completing))
    }

    fn run_seconds(&self, index: usize) -> Option<i64> {
        self.history.fields(self.entry(index), self.store).run_seconds()
    }

    #[inline(never)]
    fn split(&mut self) {
        let count = self.history.entries.len();
        let (jobs, others): (Vec<_>, Vec<_>) = (0..count).partition(|index| self.entry(*index).role == Role::Job);
        let (mut dated, undated): (Vec<usize>, Vec<usize>) =
            jobs.iter().partition(|index| self.entry(**index).attempt != UNPLACED);
        dated.sort_by_key(|index| self.entry(*index).attempt);
        let mut resized = std::collections::BTreeMap::new();
        for index in dated {
            let submit = self.entry(index).attempt;
            let key = resized.get(&submit).copied().unwrap_or(submit);
            let field = if self.entry(index).is_before_resize() { Field::End } else { Field::ResizeTime };
            resized.extend(self.time(index, field).map(|time| (time, key)));
            self.place(index, key);
        }
        let polls = self.history.entries.iter().filter(|it| it.format == Format::Scontrol && it.attempt != UNPLACED);
        self.polls = polls.map(|entry| (entry.source, entry.line, entry.attempt)).collect();
        self.polls.sort();

        // Slurm's messages say only when an attempt ended, so they come after the records that say when it began.
        let (messages, records): (Vec<usize>, Vec<usize>) =
            undated.iter().partition(|index| self.entry(**index).format == Format::Log);
        for index in records.into_iter().chain(messages) {
            let key = self.key_of_job(index, self.row_above(index, &jobs));
            self.place(index, key);
        }
        for index in others {
            let row = self.row_above(index, &jobs).filter(|_| self.entry(index).role == Role::Step);
            self.history.entries[index].attempt =
                row.map_or_else(|| self.nearest(index), |row| self.entry(row).attempt);
        }
    }

    fn place(&mut self, index: usize, key: i64) {
        let (start, end) =
            (self.start(index), self.time(index, Field::End).filter(|_| self.entry(index).stage == Stage::Ended));
        let ran_until = start.map(|start| start + self.run_seconds(index).unwrap_or(0));
        let (until, has_ended) = (end.or(ran_until).unwrap_or(key), end.is_some());
        match self.attempts.binary_search_by_key(&key, |known| known.key) {
            Ok(found) => {
                let known = &mut self.attempts[found];
                known.start = known.start.into_iter().chain(start).min();
                (known.until, known.has_ended) = (known.until.max(until), known.has_ended || has_ended);
            }
            Err(place) => self.attempts.insert(place, Known { key, start, until, has_ended }),
        }
        self.history.entries[index].attempt = key;
    }

    /// The job's own record before this one, in the same file and format.
    fn row_above(&self, index: usize, jobs: &[usize]) -> Option<usize> {
        let above = jobs[jobs.partition_point(|job| *job < index).checked_sub(1)?];
        let origin = |index| (self.entry(index).source, self.entry(index).format);
        (origin(above) == origin(index)).then_some(above)
    }

    fn moment(&self, index: usize) -> Option<i64> {
        self.start(index).or(self.entry(index).captured.map(|time| time.0))
    }

    /// The latest attempt that had been submitted by then.
    fn current(&self, time: i64) -> Option<usize> {
        self.attempts.partition_point(|known| known.key <= time).checked_sub(1)
    }

    /// The known attempt that a record fits best.
    fn nearest(&self, index: usize) -> i64 {
        let entry = self.entry(index);
        let Some(time) = self.moment(index) else {
            let above =
                self.polls[..self.polls.partition_point(|poll| (poll.0, poll.1) < (entry.source, entry.line))].last();
            let latest = self.attempts.last().map_or(0, |known| known.key);
            return above.filter(|poll| poll.0 == entry.source).map_or(latest, |poll| poll.2);
        };
        let found = self.current(time).unwrap_or(0);
        let is_early =
            entry.format == Format::Log && self.attempts.get(found).is_some_and(|it| self.precedes(index, time, it));
        self.attempts.get(found.saturating_sub(is_early.into())).map_or(time, |known| known.key)
    }

    /// Whether a message of this time was written before the attempt ran.
    fn precedes(&self, index: usize, time: i64, attempt: &Known) -> bool {
        let is_requeue = self.entry(index).state.is_some_and(State::may_be_requeued);
        let was_requeued = is_requeue && !attempt.has_ended && time <= attempt.key + LOG_LAG;
        attempt.start.map_or(was_requeued || time < attempt.key, |start| time < start)
    }

    fn key_of_job(&mut self, index: usize, above: Option<usize>) -> i64 {
        let (entry, key) = (self.entry(index), self.nearest(index));
        let Ok(found) = self.attempts.binary_search_by_key(&key, |known| known.key) else { return key };
        let (known, is_resized) = (&self.attempts[found], above.is_some_and(|row| self.entry(row).is_before_resize()));
        // Written times can't be set against epoch times that are shown in the browser's zone.
        let are_comparable = !self.history.is_in_browser_zone() && !is_resized;
        match (self.start(index).zip(known.start), self.moment(index).filter(|_| entry.format == Format::Log)) {
            _ if !are_comparable => {}
            (Some((start, other)), _)
                if start > other && start >= known.until && (known.until > other || known.has_ended) =>
            {
                return start;
            }
            (Some((start, other)), _)
                if start < other && self.time(index, Field::End).is_some_and(|end| end <= other) =>
            {
                return start.min(key - 1);
            }
            (_, Some(time)) if self.precedes(index, time, known) => return time.min(key - 1),
            (_, Some(time)) if known.has_ended && time > known.until + LOG_LAG => return time,
            _ => {}
        }

        let outcome = |index| (self.entry(index).state, self.run_seconds(index), self.time(index, Field::End));
        let is_rerun = |row: &usize| {
            let (row, (state, run, end), this) = (self.entry(*row), outcome(*row), outcome(index));
            let differs = state != this.0
                || run.zip(this.1).is_some_and(|(a, b)| a != b)
                || end.zip(this.2).is_some_and(|(a, b)| a != b);
            state.is_some_and(State::may_be_requeued)
                && entry.format != Format::Scontrol
                && row.attempt >= key
                && differs
        };
        let Some(row) = above.filter(is_rerun) else {
            self.reruns.clear();
            return key;
        };
        self.reruns.push(row);
        // With no times to go by, the rows are the last of the attempts that other sources show.
        let Some(first) = found.checked_sub(self.reruns.len()).filter(|_| self.moment(index).is_none()) else {
            return self.entry(row).attempt + 1;
        };
        for (row, known) in self.reruns.iter().zip(&self.attempts[first..]) {
            self.history.entries[*row].attempt = known.key;
        }
        key
    }
}
