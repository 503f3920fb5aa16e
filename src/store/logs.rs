//! Finds which job each log belongs to: by the job's StdOut or StdErr, by the id in the log's name, or by Slurm's
//! messages in it.

pub use super::log_name::{base_name, id_in_name};

use super::Store;
use super::summary::{Label, Measure, Summary};
use crate::read::record::Format;
use crate::slurm::id::{JobId, Part};
use crate::slurm::pool::Pool;
use crate::slurm::split_digits;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// A job's StdOut or StdErr with its `%` patterns filled in. `text` gives the texts, as loaded or as shown.
pub fn log_path(job: &Summary, label: Label, text: impl Fn(TextId) -> String) -> Option<String> {
    let pattern = text(job.label(label)?);
    let task = if let Part::Task(task) = job.id.part { Some(task) } else { None };
    let own_number = job.get(Measure::OwnNumber).or((job.id.part == Part::Whole).then_some(job.id.number.into()));
    let mut pieces = pattern.split('%');
    let mut path = pieces.next()?.to_owned();
    for piece in pieces {
        let (width, rest) = split_digits(piece);
        let padded = |number: i64| format!("{number:0width$}", width = width.parse().unwrap_or(0).min(10));
        let filling = match rest.as_bytes().first() {
            Some(b'j') => own_number.map(padded),
            Some(b'A') => Some(padded(job.id.number.into())),
            Some(b'a') => task.map(|task| padded(task.into())),
            Some(b'x') => job.label(Label::Name).map(&text),
            Some(b'u') => job.label(Label::User).map(&text),
            _ => None,
        };
        path += &filling.map_or_else(|| format!("%{piece}"), |filling| filling + &rest[1..]);
    }
    Some(path)
}

/// If more logs than this fit a job's path equally well, the path says nothing.
const MAX_NAMESAKES: usize = 16;

/// The last part of a path, then the last two, and so on.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]).take(MAX_NAMESAKES)
}

/// How well a log fits a job. The best fit wins, unless two jobs tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// How many parts of the log's path, from the end, are those of the job's StdOut or StdErr.
    path_parts: usize,
    has_id: bool,
}

pub(super) fn attach(store: &Store) -> Vec<(u32, u32)> {
    let mut by_name: HashMap<&str, Vec<u32>> = HashMap::default();
    let mut by_id: HashMap<JobId, Vec<u32>> = HashMap::default();
    for (source, index) in
        store.sources.iter().zip(0..).filter(|(source, _)| !source.log.tail.is_empty() || source.bytes == 0)
    {
        let has_messages = source.journal.formats & 1 << Format::Log as u8 != 0
            && source.journal.formats & 1 << Format::Sstat as u8 == 0;
        let shows_a_run =
            has_messages && source.journal.formats == 1 << Format::Log as u8 || !source.log.clues.is_empty();
        let own_job = source
            .journal
            .chains
            .first()
            .map(|chain| chain.id)
            .filter(|id| shows_a_run && source.journal.chains.iter().all(|chain| chain.id == *id));
        endings(source.name.as_written().trim_end_matches(".gz"))
            .for_each(|ending| by_name.entry(ending).or_default().push(index));
        if let Some(id) = own_job.or_else(|| id_in_name(source.name.as_written())) {
            // A number after the id is a task only if the job is an array.
            let is_plain = store.with_id(id).is_empty() && !store.with_id(JobId::whole(id.number)).is_empty();
            by_id.entry(if is_plain { JobId::whole(id.number) } else { id }).or_default().push(index);
        }
    }
    if by_name.is_empty() {
        return Vec::new();
    }

    let mut best: HashMap<u32, (Fit, Option<u32>)> = HashMap::default();
    for (job, index) in store.jobs.iter().zip(0..) {
        let leader = (job.id.part == Part::Component(0)).then_some(job.id.number);
        let own = job.get(Measure::OwnNumber).map(|number| number as u32).or(leader).map(JobId::whole);
        let named: Vec<u32> =
            [Some(job.id), own].iter().flatten().filter_map(|id| by_id.get(id)).flatten().copied().collect();
        let mut fits: Vec<_> = named.iter().map(|source| (*source, Fit { path_parts: 0, has_id: true })).collect();
        for path in paths(job, store.pool()) {
            let found = endings(&path).zip(1..).map_while(|(ending, parts)| Some((by_name.get(ending)?, parts))).last();
            if let Some((sources, path_parts)) = found.filter(|(sources, _)| sources.len() <= MAX_NAMESAKES) {
                fits.extend(sources.iter().map(|source| (*source, Fit { path_parts, has_id: named.contains(source) })));
            }
        }
        for (source, fit) in fits {
            let known = best.entry(source).or_insert((fit, Some(index)));
            if fit > known.0 {
                *known = (fit, Some(index));
            } else if fit == known.0 && known.1 != Some(index) {
                known.1 = None;
            }
        }
    }
    let mut pairs: Vec<_> = best.into_iter().filter_map(|(source, (_, job))| Some((job?, source))).collect();
    pairs.sort();
    pairs
}

fn paths(job: &Summary, pool: &Pool) -> impl Iterator<Item = String> {
    [Label::StdOut, Label::StdErr].into_iter().filter_map(|label| log_path(job, label, |id| pool.raw(id).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_taken_only_from_the_names_of_logs() {
        let id = |name| id_in_name(name).map(|id| id.to_string());
        for (name, expected) in [
            ("a/slurm-123.out", "123"),
            ("exp_2_8800_7.err", "8800_7"),
            ("job.o55", "55"),
            ("a_500_2026-05-02.log", "500"),
            ("slurm-9.out.txt", "9"),
        ] {
            assert_eq!(id(name).as_deref(), Some(expected));
        }
        assert_eq!([id("notes-2.txt"), id("run2.log")], [None, None]);
    }
}
