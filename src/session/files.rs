//! The loaded files: their count, their problems and their text.

use super::State;
use super::protocol::{Answer, Query, requests};
use super::reread::{FileReader, Files, LineQuery, answer_from_kept_text};
use crate::store::record::{Place, SourceId};
use crate::store::source::Source;
use crate::view::format::{counted, readable_size};
use crate::view::log::show_lines;
use crate::view::problem::{FileProblem, list_problems};
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const FIRST_PROBLEMS: usize = 4;
const LISTED_FILES: usize = 200;
const LISTED_PROBLEMS: usize = 101;
/// How many lines the source view shows on each side of the one asked for.
pub const CONTEXT_LINES: u32 = 150;

fn around(line: u32) -> Range<u32> {
    line.saturating_sub(CONTEXT_LINES).max(1)..line.saturating_add(CONTEXT_LINES)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Changes whenever an earlier answer may no longer hold.
    pub revision: u32,
    pub jobs: u32,
    pub files: u32,
    /// The first few, and how many there are.
    pub problems: Vec<FileProblem>,
    pub problem_count: u32,
    pub is_partial: bool,
    pub only_job: Option<String>,
    /// Whether the files describe nodes, partitions or priorities, with no job to use that for.
    pub has_only_cluster: bool,
    /// The names of the fields that can be columns.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    pub file: u32,
    pub name: String,
    pub summary: String,
    pub problems: Vec<FileProblem>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileList {
    pub rows: Vec<FileRow>,
    /// How many more fit the search.
    pub more: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceText {
    pub name: String,
    pub lines: Vec<(u32, String)>,
    pub has_more: bool,
}

requests!(Files: StatusQuery, FilesQuery, SourceQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusQuery;

impl Query for StatusQuery {
    type Reply = Status;

    fn answer(self, state: &mut State) -> Answer<Status> {
        Ok(state.status())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilesQuery {
    pub search: String,
}

impl Query for FilesQuery {
    type Reply = FileList;

    fn answer(self, state: &mut State) -> Answer<FileList> {
        Ok(state.files(&self.search))
    }
}

/// The lines around one line of a loaded file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceQuery {
    pub place: Place,
}

impl Query for SourceQuery {
    type Reply = SourceText;

    fn answer(self, state: &mut State) -> Answer<SourceText> {
        answer_from_kept_text(self, state)
    }
}

impl LineQuery for SourceQuery {
    type Reply = SourceText;

    fn source(&self) -> SourceId {
        self.place.source
    }

    async fn read(self, file: &FileReader<'_, impl Files>) -> Answer<SourceText> {
        let wanted = around(self.place.line);
        let lines = file.lines(std::slice::from_ref(&wanted)).await?;
        let name = file.with_source(|source| source.name.clone())?;
        Ok(file.with_redactor(|redactor| SourceText {
            name: redactor.show(&name),
            has_more: lines.len() == wanted.len(),
            lines: lines.iter().map(|line| line.number).zip(show_lines(&lines, redactor)).collect(),
        }))
    }
}

impl State {
    pub(super) fn status(&self) -> Status {
        let (store, sources) = (&self.store, self.store.committed_sources());
        Status {
            revision: self.revision,
            jobs: store.jobs.len() as u32,
            files: sources.iter().filter(|source| source.id.member == 0).count() as u32,
            problems: sources
                .iter()
                .flat_map(|source| list_problems(source, self.redactor()))
                .take(FIRST_PROBLEMS)
                .collect(),
            problem_count: sources.iter().map(|source| source.problems().count() as u32).sum(),
            is_partial: sources.iter().any(|source| source.is_partial),
            only_job: if let [job] = &store.jobs[..] { Some(job.address()) } else { None },
            has_only_cluster: store.jobs.is_empty() && sources.iter().any(|source| !source.cluster().is_empty()),
            fields: store
                .interner
                .fields()
                .map(|field| field.name().into())
                .filter(|name: &String| !name.is_empty())
                .collect(),
        }
    }

    /// Those with problems first.
    pub(super) fn files(&self, search: &str) -> FileList {
        let mut files: Vec<Vec<&Source>> = Vec::new();
        let mut places: HashMap<u32, usize> = HashMap::default();
        for source in self.store.committed_sources() {
            let place = *places.entry(source.id.file).or_insert(files.len());
            if place == files.len() {
                files.push(Vec::new());
            }
            files[place].push(source);
        }
        if !search.is_empty() {
            let search = search.to_lowercase();
            files.retain(|members| self.redactor().show(&members[0].opened_name()).to_lowercase().contains(&search));
        }
        files.sort_by_cached_key(|members| members.iter().all(|source| source.problems().next().is_none()));
        FileList {
            rows: files.iter().take(LISTED_FILES).map(|members| self.file_row(members)).collect(),
            more: files.len().saturating_sub(LISTED_FILES) as u32,
        }
    }

    /// `members` are the sources of one opened file.
    fn file_row(&self, members: &[&Source]) -> FileRow {
        let mut summary = readable_size(members.iter().map(|source| source.bytes).sum());
        if members.len() > 1 {
            summary += &format!(" in {}", counted(members.len() as u64, "file"));
        }
        let records: u64 = members.iter().map(|source| source.records()).sum();
        let scripts: usize = members.iter().map(|source| source.scripts().count()).sum();
        if records > 0 || scripts == 0 {
            summary += &format!(", {}", counted(records, "record"));
        }
        if scripts > 0 {
            summary += &format!(", {}", counted(scripts as u64, "script"));
        }
        let problems = members.iter().flat_map(|source| list_problems(source, self.redactor()));
        FileRow {
            file: members[0].id.file,
            name: self.redactor().show(&members[0].opened_name()),
            summary,
            problems: problems.take(LISTED_PROBLEMS).collect(),
        }
    }
}
