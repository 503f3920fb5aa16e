//! One loaded file, or one member of an archive.

use super::journal::Journal;
use super::log_name::{base_name, id_in_name};
use super::place::SourceId;
use crate::read::cluster::ClusterItems;
use crate::read::gpu_samples::GpuSample;
use crate::read::item::{Document, Items, RefusedSubmission, ScriptText, Submission};
use crate::read::log::LogPart;
use crate::read::problem::{NothingRead, Problem, ProblemKind};
use crate::text::UserText;

pub struct Source {
    pub id: SourceId,
    pub name: UserText<'static>,
    /// How much of `name` is the opened file's.
    pub(super) opened_length: usize,
    pub bytes: u64,
    /// Once it has been read, at least one, which may be empty. Only a paste has more.
    pub logs: Vec<LogPart>,
    /// All of it, if it is small.
    pub text: Option<String>,
    /// Whether jobs are missing from its end.
    pub is_partial: bool,
    /// While it is being read, it has only its records so far.
    pub(super) is_loading: bool,
    pub(super) journal: Journal,
    pub(super) items: Items,
    /// Whether it is some job's log or GPU samples.
    pub(super) is_attached: bool,
    pub(super) problems: Vec<Problem>,
    pub(super) why_empty: Option<NothingRead>,
}

impl Source {
    pub(super) fn new(id: SourceId, name: &str, opened_length: usize) -> Self {
        Self {
            id,
            name: name.to_owned().into(),
            opened_length,
            bytes: 0,
            logs: Vec::new(),
            text: None,
            is_partial: true,
            is_loading: true,
            journal: Journal::default(),
            items: Items::default(),
            is_attached: false,
            problems: Vec::new(),
            why_empty: None,
        }
    }

    /// The name of the opened file, which for a member is the archive.
    pub fn opened_name(&self) -> UserText<'_> {
        let name = self.name.as_written();
        name.get(..self.opened_length).unwrap_or(name).into()
    }

    /// Its name without the folders.
    pub fn base_name(&self) -> UserText<'_> {
        base_name(self.name.as_written()).into()
    }

    /// The name of one of its logs: the one that a command gave, or else its own.
    pub(super) fn path_of<'a>(&'a self, log: &'a LogPart) -> &'a str {
        log.name.as_ref().unwrap_or(&self.name).as_written()
    }

    /// How many job records it has.
    pub fn records(&self) -> u64 {
        self.journal.records
    }

    pub fn cluster(&self) -> &ClusterItems {
        &self.items.cluster
    }

    pub fn gpu_samples(&self) -> &[GpuSample] {
        &self.items.gpu_samples
    }

    /// Its scripts in order, and then its log.
    pub fn documents(&self) -> &[Document] {
        &self.items.documents
    }

    /// Each script, with the document that gives its lines.
    pub fn scripts(&self) -> impl Iterator<Item = (&Document, &ScriptText)> {
        self.documents().iter().filter_map(|document| Some((document, document.script()?)))
    }

    pub fn submissions(&self) -> &[Submission] {
        &self.items.submissions
    }

    pub fn refusals(&self) -> &[RefusedSubmission] {
        &self.items.refusals
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let unused = self.why_unused().map(|why| Problem { line: 1, kind: ProblemKind::NothingRead(why) });
        self.problems.iter().cloned().chain(unused)
    }

    /// Why it adds nothing, unless it does or one of its problems says so already.
    fn why_unused(&self) -> Option<NothingRead> {
        let is_of_use = self.records() > 0 || self.is_attached || self.items.stand_alone();
        if self.is_loading || is_of_use || !self.problems.is_empty() {
            return None;
        }
        let by_name = || id_in_name(self.name.as_written()).map(NothingRead::LogOfUnknownJob);
        Some(self.why_empty.or_else(by_name).unwrap_or(NothingRead::UnknownFormat))
    }
}
