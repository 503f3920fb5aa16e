//! Each job's cause, and what its logs say. A cause takes a replay, so it is found when first asked for, and kept.

use crate::analysis::detail::JobDetail;
use crate::analysis::findings::Findings;
use crate::analysis::findings::ending::kind_of_state;
use crate::analysis::log_cause::fingerprint;
use crate::query::Jobs;
use crate::read::errors::CauseKind;
use crate::read::log::LogPart;
use crate::store::history::History;
use crate::store::source::Source;
use crate::text::UserText;
use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap as HashMap;
use std::rc::Rc;

/// The line of a log that tells why its job went wrong, with its numbers and paths masked.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ErrorLine {
    pub kind: CauseKind,
    pub text: UserText<'static>,
}

#[derive(Default)]
pub(super) struct Causes {
    /// By job, once it has been replayed.
    kinds: HashMap<u32, Option<CauseKind>>,
    errors: HashMap<u32, Rc<ErrorLine>>,
    history: History,
}

impl Causes {
    fn find(&mut self, jobs: Jobs, index: u32) -> Option<CauseKind> {
        if let Some(kind) = self.kinds.get(&index) {
            return *kind;
        }
        let job = JobDetail::new(jobs.store, jobs.store.replay(index as usize, &mut self.history), index as usize);
        let cause = Findings::find(&job).cause();
        let kind = cause.as_ref().map(|cause| cause.kind);
        // `CANCELLED … DUE TO TIME LIMIT` adds nothing to TIMEOUT, and would set the jobs with logs apart from the rest.
        if let Some(cause) = cause.filter(|_| kind != job.latest.state.and_then(kind_of_state))
            && let Some(quote) = cause.quote
        {
            let text = fingerprint(quote.text.as_written()).into();
            self.errors.insert(index, Rc::new(ErrorLine { kind: cause.kind, text }));
        }
        self.kinds.insert(index, kind);
        kind
    }
}

impl Jobs<'_> {
    pub fn cause(self, index: u32) -> Option<CauseKind> {
        self.fields.causes.borrow_mut().find(self, index)
    }

    pub fn has_logs(self, index: u32) -> bool {
        self.store.logs_of(index as usize).next().is_some()
    }

    /// `None` too where the line only repeats the job's state.
    pub fn error_line(self, index: u32) -> Option<Rc<ErrorLine>> {
        if !self.has_logs(index) {
            return None;
        }
        self.cause(index)?;
        self.fields.causes.borrow().errors.get(&index).cloned()
    }

    /// Whether what is kept of its logs has a match that is on screen too, and so is not a hidden name.
    pub(super) fn logs_match(self, index: u32, search: &AhoCorasick) -> bool {
        let is_shown = |line: &str| search.is_match(line) && search.is_match(&self.redactor.show(&line.into()));
        let has_match = |text: &str| search.is_match(text) && text.lines().any(is_shown);
        self.store.logs_of(index as usize).any(|(source, part)| kept_text(source, part).into_iter().any(has_match))
    }
}

/// All of a small file. Of a large one, or of one among a paste's logs, its last lines and its errors.
fn kept_text<'a>(source: &'a Source, part: &'a LogPart) -> Vec<&'a str> {
    match &source.text {
        Some(text) if source.logs.len() == 1 => vec![text],
        _ => part.kept_lines().collect(),
    }
}
