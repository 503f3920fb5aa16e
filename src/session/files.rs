//! The loaded files: their count, their problems and their text.

use super::Session;
use super::protocol::{FileList, FileRow, SourceText, Status};
use crate::analysis::many::rows::address;
use crate::read::excerpt::Excerpt;
use crate::read::log::LogLine;
use crate::slurm::amount::{counted, readable_size};
use crate::sort::Arrange;
use crate::store::snapshot::Place;
use crate::store::source::Source;
use rustc_hash::FxHashMap as HashMap;
use std::ops::Range;

const FIRST_PROBLEMS: usize = 4;
const LISTED_FILES: usize = 200;
const LISTED_PROBLEMS: usize = 101;
/// How many lines the source view shows on each side of the one asked for.
pub const CONTEXT_LINES: u32 = 150;

/// Lines that must be read again from an opened file, whose text was too long to keep.
pub struct Reread {
    pub file: u32,
    pub member: u32,
    pub lines: Range<u32>,
}

fn around(line: u32) -> Range<u32> {
    line.saturating_sub(CONTEXT_LINES).max(1)..line.saturating_add(CONTEXT_LINES)
}

impl Session {
    pub(super) fn status(&self) -> Status {
        let (store, sources) = (&self.store, self.store.settled_sources());
        Status {
            revision: self.revision,
            jobs: store.jobs.len() as u32,
            files: sources.iter().filter(|source| source.member == 0).count() as u32,
            problems: store.problems().take(FIRST_PROBLEMS).collect(),
            problem_count: sources.iter().map(|source| source.problems().count() as u32).sum(),
            is_partial: sources.iter().any(|source| source.is_partial),
            only_job: if let [job] = store.jobs.as_slice() { Some(address(job)) } else { None },
            fields: store
                .vocabulary
                .fields()
                .map(|field| field.name().into())
                .filter(|name: &String| !name.is_empty())
                .collect(),
        }
    }

    /// Those with problems first.
    pub(super) fn files(&self, search: &str) -> FileList {
        let (store, search) = (&self.store, search.to_lowercase());
        let mut members: HashMap<u32, Vec<(u32, &Source)>> = HashMap::default();
        (0..)
            .zip(store.settled_sources())
            .for_each(|(index, source)| members.entry(source.file).or_default().push((index, source)));
        let name = |members: &[(u32, &Source)]| store.pool().masked(members[0].1.opened_name()).into_owned();
        let mut files: Vec<_> = members
            .into_values()
            .filter(|members| search.is_empty() || name(members).to_lowercase().contains(&search))
            .collect();
        files
            .arrange_by(|members| (members.iter().all(|(_, source)| source.problems().next().is_none()), members[0].0));
        let row = |members: &Vec<(u32, &Source)>| {
            let sum = |read: fn(&Source) -> u64| members.iter().map(|(_, source)| read(source)).sum();
            let inside = if members.len() > 1 {
                format!(" in {}", counted(members.len() as u64, "file"))
            } else {
                String::new()
            };
            FileRow {
                file: members[0].1.file,
                name: name(members),
                summary: format!(
                    "{}{inside}, {}",
                    readable_size(sum(|source| source.bytes)),
                    counted(sum(Source::records), "record")
                ),
                problems: members
                    .iter()
                    .flat_map(|(index, _)| store.problems_of(*index))
                    .take(LISTED_PROBLEMS)
                    .collect(),
            }
        };
        FileList {
            rows: files.iter().take(LISTED_FILES).map(row).collect(),
            more: files.len().saturating_sub(LISTED_FILES) as u32,
        }
    }

    pub fn to_reread(&self, place: Place) -> Option<Reread> {
        let source = self.store.settled_sources().get(place.source as usize).filter(|source| source.text.is_none())?;
        Some(Reread { file: source.file, member: source.member, lines: around(place.line) })
    }

    /// `reread` holds the lines that `to_reread` asked for.
    pub fn source_text(&self, place: Place, reread: Option<Vec<LogLine>>) -> Result<SourceText, String> {
        let source = self.store.settled_sources().get(place.source as usize).ok_or("That file is no longer loaded.")?;
        let lines =
            reread.or_else(|| Some(Excerpt::of_text(source.text.as_ref()?, around(place.line)))).unwrap_or_default();
        let pool = self.store.pool();
        Ok(SourceText {
            name: pool.masked(&source.name).into(),
            has_more: lines.last().is_some_and(|last| last.line + 1 == around(place.line).end),
            lines: lines.iter().map(|line| (line.line, pool.masked(&line.text).into())).collect(),
        })
    }
}
