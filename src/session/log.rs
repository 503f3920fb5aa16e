//! Queries of the log view: a job's logs, a window of one, and the next error or match in it.

use super::State;
use super::job::find;
use super::protocol::{Answer, Query, requests};
use super::reread::{FileReader, Files, LineQuery, answer_from_kept_text};
use crate::read::errors::is_error_line;
use crate::read::excerpt::FileLine;
use crate::store::record::SourceId;
use crate::view::log::layout::{Anchor, Layout};
use crate::view::log::outline::{Outline, Outliner};
use crate::view::log::search::{Direction, Found, Search, Target};
use crate::view::log::window::{LogWindow, ROWS_AROUND};
use crate::view::log::{self, JobLogs, SuggestedJob};
use serde::{Deserialize, Serialize};
use std::cell::{OnceCell, RefCell};
use std::ops::{ControlFlow, Range};

/// A file with no checkpoints is read from its start each time, so this many rows on each side are kept from a reading.
const CACHED_ROWS_AROUND: u32 = 2500;
/// A search backwards reads this many lines first, and four times as many each time it finds nothing.
const FIRST_LINES_BACK: u32 = 20_000;

#[derive(Default)]
pub(super) struct LogMemory {
    outline: OnceCell<Outline>,
    /// The lines around the last window, in order.
    lines: RefCell<Vec<FileLine<'static>>>,
}

requests!(Log: LogsQuery, WindowQuery, FindQuery, SuggestJobsQuery, AttachQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogsQuery {
    pub job: String,
}

impl Query for LogsQuery {
    type Reply = JobLogs;

    fn answer(self, state: &mut State) -> Answer<JobLogs> {
        let (job, _) = state.open_job(&self.job)?;
        Ok(log::list(&job))
    }
}

/// The rows around one place in a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowQuery {
    pub source: SourceId,
    pub anchor: Anchor,
    /// Lines that no fold may hide, in any order.
    pub pinned: Vec<u32>,
    /// A line of each fold that has been opened.
    pub opened: Vec<u32>,
    pub search: String,
}

impl Query for WindowQuery {
    type Reply = LogWindow;

    fn answer(self, state: &mut State) -> Answer<LogWindow> {
        answer_from_kept_text(self, state)
    }
}

impl LineQuery for WindowQuery {
    type Reply = LogWindow;

    fn source(&self) -> SourceId {
        self.source
    }

    async fn read(self, file: &FileReader<'_, impl Files>) -> Answer<LogWindow> {
        let layout = Layout::new(outline(file).await?, &self.pinned, &self.opened);
        let cache = &file.memory.log.lines;
        let wanted = layout.lines_in(layout.rows_around(self.anchor, ROWS_AROUND));
        let is_cached = |number| cache.borrow().binary_search_by_key(&number, |line| line.number).is_ok();
        if !wanted.iter().cloned().flatten().all(is_cached) {
            let margin = if file.has_checkpoints() { ROWS_AROUND } else { CACHED_ROWS_AROUND };
            let lines = file.lines(&layout.lines_in(layout.rows_around(self.anchor, margin))).await?;
            cache.replace(lines);
        }
        let search = Search::new(&self.search);
        Ok(file.with_redactor(|redactor| LogWindow::new(&layout, self.anchor, &cache.borrow(), &search, redactor)))
    }
}

/// The first query about a log reads all of it, to count its lines and find its folds.
async fn outline<'a>(file: &'a FileReader<'_, impl Files>) -> Answer<&'a Outline> {
    let known = &file.memory.log.outline;
    if let Some(outline) = known.get() {
        return Ok(outline);
    }
    let mut outliner = Outliner::default();
    let mut take = |lines: &[FileLine]| {
        lines.iter().for_each(|line| outliner.push(line));
        ControlFlow::Continue(())
    };
    let all = 1..u32::MAX;
    file.scan(&[all], &mut take).await?;
    Ok(known.get_or_init(|| outliner.finish()))
}

/// The nearest error or match before or after a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindQuery {
    pub source: SourceId,
    pub target: Target,
    pub from: u32,
    pub direction: Direction,
}

impl Query for FindQuery {
    type Reply = Found;

    fn answer(self, state: &mut State) -> Answer<Found> {
        answer_from_kept_text(self, state)
    }
}

impl LineQuery for FindQuery {
    type Reply = Found;

    fn source(&self) -> SourceId {
        self.source
    }

    async fn read(self, file: &FileReader<'_, impl Files>) -> Answer<Found> {
        let end = outline(file).await?.line_count.saturating_add(1);
        let (from, after) = (self.from.min(end), self.from.saturating_add(1).min(end));
        let (ahead, behind) = match self.direction {
            Direction::Next => (after..end, 1..after),
            Direction::Previous => (1..from, from.max(1)..end),
        };
        if let Some(line) = self.nearest(file, ahead).await? {
            return Ok(Found::at(line));
        }
        if self.target != Target::Error
            && let Some(line) = self.nearest(file, behind).await?
        {
            return Ok(Found::after_wrapping(line, self.direction));
        }
        Ok(Found::nothing(&self.target, self.direction))
    }
}

impl FindQuery {
    /// The first hit among these lines or, going backwards, the last.
    async fn nearest(&self, file: &FileReader<'_, impl Files>, mut lines: Range<u32>) -> Answer<Option<u32>> {
        let is_stepping_back = self.direction == Direction::Previous && file.has_checkpoints();
        let mut length = if is_stepping_back { FIRST_LINES_BACK } else { u32::MAX };
        while !lines.is_empty() {
            let start = lines.end.saturating_sub(length).max(lines.start);
            if let Some(line) = self.scan(file, start..lines.end).await? {
                return Ok(Some(line));
            }
            lines.end = start;
            length = length.saturating_mul(4);
        }
        Ok(None)
    }

    async fn scan(&self, file: &FileReader<'_, impl Files>, lines: Range<u32>) -> Answer<Option<u32>> {
        let (wanted, search) = match &self.target {
            Target::Error => (outline(file).await?.where_errors_are(lines), None),
            Target::Text(text) => (vec![lines], Some(Search::new(text))),
        };
        let mut found = None;
        let mut take = |lines: &[FileLine]| {
            let hits = match &search {
                Some(search) => file.with_redactor(|redactor| search.matching_lines(lines, redactor)),
                None => lines.iter().filter(|line| is_error_line(&line.text)).map(|line| line.number).collect(),
            };
            match (self.direction, &hits[..]) {
                (Direction::Next, [first, ..]) => {
                    found = Some(*first);
                    return ControlFlow::Break(());
                }
                (Direction::Previous, [.., last]) => found = Some(*last),
                (_, []) => {}
            }
            ControlFlow::Continue(())
        };
        file.scan(&wanted, &mut take).await?;
        Ok(found)
    }
}

/// Jobs that a log with no id may belong to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestJobsQuery {
    pub typed: String,
}

impl Query for SuggestJobsQuery {
    type Reply = Vec<SuggestedJob>;

    fn answer(self, state: &mut State) -> Answer<Vec<SuggestedJob>> {
        Ok(log::suggest_jobs(&state.store, self.typed.trim(), state.redactor()))
    }
}

/// Makes a log that of the job whose id was typed. The reply is that job's address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttachQuery {
    pub source: SourceId,
    pub job: String,
}

impl Query for AttachQuery {
    type Reply = String;

    fn answer(self, state: &mut State) -> Answer<String> {
        let store = &mut state.store;
        if store.committed_sources().len() < store.sources.len() {
            return Err("Files are still loading. Try again when they are done.".into());
        }
        let address = store.jobs[find(store, self.job.trim())?].address();
        if !store.attach(self.source, &address) {
            return Err("That file is no longer loaded.".into());
        }
        state.commit();
        Ok(address)
    }
}
