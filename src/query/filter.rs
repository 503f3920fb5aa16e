//! Finds the jobs that pass a filter. It matches what is on screen, so hidden identities can't be found by guessing.

use crate::query::Jobs;
use crate::query::patterns::{NodeSet, TextSet};
use crate::query::property::{Property, field_figure};
use crate::query::terms::{Patterns, Term, Test};
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part, task_ranges};
use crate::slurm::small_number;
use crate::store::summary::{Label, Measure, SegmentRow, Summary};
use aho_corasick::AhoCorasick;
use rustc_hash::FxHashSet as HashSet;

const SEARCHED: [Label; 8] = [
    Label::Title,
    Label::Name,
    Label::Script,
    Label::User,
    Label::Account,
    Label::Partition,
    Label::NodeList,
    Label::GpuType,
];

type RowTest<'a> = Box<dyn Fn(&SegmentRow) -> bool + 'a>;

/// In order of id.
pub fn select<'a>(jobs: Jobs<'a>, terms: impl Iterator<Item = &'a Term>) -> Vec<u32> {
    let mut selection: Vec<u32> = (0..jobs.store.jobs.len() as u32).collect();
    let mut row_tests = Vec::new();
    // A cause takes a replay, so it is asked only of the jobs that pass the rest.
    let (costly, cheap): (Vec<_>, Vec<_>) = terms.partition(|term| matches!(term.test, Test::Causes(_)));
    for term in cheap {
        match row_test(jobs, &term.test) {
            Some(test) if term.is_negated => selection.retain(|index| !jobs.get(*index).rows().any(&test)),
            Some(test) => row_tests.push(test),
            None => {
                let passes = job_test(jobs, &term.test);
                selection.retain(|index| passes(*index) != term.is_negated);
            }
        }
    }
    // `node:gpu03 running:2026-11-12T12:00` asks who was there then, so one row must pass both.
    if !row_tests.is_empty() {
        selection.retain(|index| jobs.get(*index).rows().any(|row| row_tests.iter().all(|test| test(row))));
    }
    for term in costly {
        let passes = job_test(jobs, &term.test);
        selection.retain(|index| passes(*index) != term.is_negated);
    }
    selection
}

/// For the terms on where and when, which differ from one attempt to the next.
pub(super) fn row_test<'a>(jobs: Jobs<'a>, test: &'a Test) -> Option<RowTest<'a>> {
    match test {
        Test::During(period) => Some(Box::new(|row| row.is_active_in(*period))),
        Test::Running(period) => Some(Box::new(|row| row.ran().is_some_and(|ran| ran.overlaps(*period)))),
        Test::Text { of: Property::Text(Label::NodeList), patterns } => {
            let nodes = NodeSet::matching(jobs, patterns);
            Some(Box::new(move |row| nodes.meets(row.node_list)))
        }
        Test::Text { of: Property::Text(Label::Partition), patterns } => {
            let partitions = jobs.store.jobs.iter().flat_map(Summary::rows).filter_map(|row| row.partition);
            let texts = TextSet::matching(jobs, partitions, patterns);
            Some(Box::new(move |row| texts.contains(row.partition)))
        }
        _ => None,
    }
}

fn job_test<'a>(jobs: Jobs<'a>, test: &'a Test) -> Box<dyn Fn(u32) -> bool + 'a> {
    match test {
        Test::Word(word) => word_test(jobs, word),
        Test::Ids(ids) => {
            let wanted: HashSet<u32> = ids.iter().flat_map(|id| with_id(jobs, *id)).collect();
            Box::new(move |index| wanted.contains(&index))
        }
        Test::States(states) => Box::new(move |index| states.contains(&jobs.get(index).state)),
        Test::Exits(exits) => Box::new(move |index| jobs.get(index).exit.is_some_and(|exit| exits.contains(&exit))),
        Test::Causes(kinds) => Box::new(move |index| jobs.cause(index).is_some_and(|kind| kinds.contains(&kind))),
        Test::Log(texts) => {
            let search = AhoCorasick::builder().ascii_case_insensitive(true).build(texts);
            Box::new(move |index| search.as_ref().is_ok_and(|search| jobs.logs_match(index, search)))
        }
        Test::Error(patterns) => error_test(jobs, patterns),
        Test::Range { of, ranges } => {
            let figure = jobs.figures(*of);
            Box::new(move |index| figure(index).is_some_and(|it| ranges.iter().any(|range| range.contains(&it))))
        }
        // A workflow tool's job has the name that Slurm gave it as well as its title.
        Test::Text { of: Property::Text(Label::Title), patterns } => {
            let names = |job: &Summary| [job.label(Label::Title), job.label(Label::Name)];
            let texts = TextSet::matching(jobs, jobs.store.jobs.iter().flat_map(names).flatten(), patterns);
            Box::new(move |index| names(jobs.get(index)).into_iter().any(|name| texts.contains(name)))
        }
        Test::Text { of: Property::Text(label), patterns } => {
            let texts = TextSet::matching(jobs, jobs.store.jobs.iter().filter_map(|job| job.label(*label)), patterns);
            Box::new(move |index| texts.contains(jobs.get(index).label(*label)))
        }
        Test::Text { of: Property::Field(field), patterns } => field_test(jobs, *field, patterns),
        Test::Text { .. } | Test::During(_) | Test::Running(_) => Box::new(|_| false),
    }
}

impl<'a> Jobs<'a> {
    /// Reads a numeric property of each job, in its `Unit`.
    pub(super) fn figures(self, property: Property) -> Box<dyn Fn(u32) -> Option<i64> + 'a> {
        match property {
            Property::Figure(figure) => Box::new(move |index| figure.read(self.get(index))),
            Property::Field(field) => {
                let column = self.field_column(field);
                Box::new(move |index| field_figure(column[index as usize], field, self.store.pool()))
            }
            _ => Box::new(|_| None),
        }
    }
}

fn field_test<'a>(jobs: Jobs, field: Field, patterns: &Patterns) -> Box<dyn Fn(u32) -> bool + 'a> {
    let column = jobs.field_column(field);
    let distinct: HashSet<_> = column.iter().copied().collect();
    let shown = distinct.into_iter().map(|value| (value, jobs.redactor.field_value(field, value)));
    let passing: HashSet<_> = patterns.pick(shown).into_iter().collect();
    Box::new(move |index| passing.contains(&column[index as usize]))
}

fn error_test<'a>(jobs: Jobs<'a>, patterns: &'a Patterns) -> Box<dyn Fn(u32) -> bool + 'a> {
    let all = 0..jobs.store.jobs.len() as u32;
    let shown = all.filter_map(|index| Some((index, jobs.redactor.show(&jobs.error_line(index)?.text).into())));
    let passing: HashSet<_> = patterns.pick(shown).into_iter().collect();
    Box::new(move |index| passing.contains(&index) || (patterns.takes_none() && jobs.error_line(index).is_none()))
}

fn word_test<'a>(jobs: Jobs<'a>, word: &str) -> Box<dyn Fn(u32) -> bool + 'a> {
    let searched = jobs.store.jobs.iter().flat_map(|job| SEARCHED.iter().filter_map(|label| job.label(*label)));
    let texts = TextSet::containing(jobs, searched, word);
    let nodes = NodeSet::containing(jobs, word);
    let digits = small_number(word.trim_end_matches(['_', '+'])).filter(|_| !word.starts_with('0'));
    let tasks = match JobId::parse(word) {
        Some((id, _)) if id.part != Part::Whole => with_id(jobs, id),
        _ => Vec::new(),
    };
    Box::new(move |index| {
        let job = jobs.get(index);
        digits.is_some_and(|digits| id_starts_with(job, digits))
            || tasks.contains(&index)
            || SEARCHED.iter().any(|label| texts.contains(job.label(*label)))
            || job.rows().any(|row| nodes.meets(row.node_list))
    })
}

fn id_starts_with(job: &Summary, digits: u32) -> bool {
    let mut number = job.id.number;
    while number > digits {
        number /= 10;
    }
    number == digits || job.get(Measure::OwnNumber) == Some(digits.into())
}

/// An array's number takes all its tasks. A task with no record of its own is found in the range that it waits in.
fn with_id(jobs: Jobs, id: JobId) -> Vec<u32> {
    let found = if id.part == Part::Whole { jobs.with_number(id.number) } else { jobs.store.with_id(id) };
    match id.part {
        Part::Task(task) if found.is_empty() => {
            let holds_task = |index: &usize| {
                let ranges = jobs.store.jobs[*index].waiting_tasks(jobs.store.pool()).and_then(task_ranges);
                ranges.is_some_and(|ranges| ranges.iter().any(|range| range.contains(task)))
            };
            let waiting = jobs.store.with_id(JobId { part: Part::Waiting, ..id });
            waiting.filter(holds_task).map(|index| index as u32).collect()
        }
        _ => found.map(|index| index as u32).collect(),
    }
}
