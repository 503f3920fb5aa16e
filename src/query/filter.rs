//! Finds the jobs that pass a filter. It matches what is on screen, so hidden identities can't be found by guessing.

use crate::query::Jobs;
use crate::query::order::figure_of;
use crate::query::property::{Property, periods};
use crate::query::terms::{Term, Test};
use crate::slurm::hosts;
use crate::slurm::id::{JobId, Part};
use crate::slurm::small_number;
use crate::store::summary::{Label, Measure, Summary};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

const SEARCHED: [Label; 7] =
    [Label::Title, Label::Script, Label::User, Label::Account, Label::Partition, Label::NodeList, Label::GpuType];

/// In order of id.
pub fn select<'a>(jobs: Jobs, terms: impl Iterator<Item = &'a Term>) -> Vec<u32> {
    let mut selection: Vec<u32> = (0..jobs.store.jobs.len() as u32).collect();
    for term in terms {
        narrow(jobs, term, &mut selection);
    }
    selection
}

pub fn narrow(jobs: Jobs, term: &Term, selection: &mut Vec<u32>) {
    let pool = jobs.store.pool();
    // Generic, so that each test gets a loop of its own.
    fn keep(jobs: Jobs, term: &Term, selection: &mut Vec<u32>, mut passes: impl FnMut(u32, &Summary) -> bool) {
        selection.retain(|index| passes(*index, jobs.get(*index)) != term.is_negated);
    }
    match &term.test {
        Test::Word(word) => {
            let mut has_word = once_per_text(jobs, |text| {
                text.contains(word.as_str()) || (text.contains('[') && hosts::contains(text, word))
            });
            let id = IdStart::new(word);
            keep(jobs, term, selection, |_, job| {
                id.as_ref().is_some_and(|id| id.fits(job)) || SEARCHED.iter().any(|label| has_word(job.label(*label)))
            });
        }
        Test::Ids(ids) => keep(jobs, term, selection, |_, job| {
            ids.iter().any(|id| *id == job.id || (id.part == Part::Whole && id.number == job.id.number))
        }),
        Test::States(states) => keep(jobs, term, selection, |_, job| states.contains(&job.state)),
        Test::Exits(exits) => keep(jobs, term, selection, |_, job| job.exit.is_some_and(|exit| exits.contains(&exit))),
        Test::During(period) => {
            let overlaps = |(from, to): &(i64, i64)| from <= period.end() && to >= period.start();
            keep(jobs, term, selection, |_, job| periods(job, i64::MAX).iter().flatten().any(overlaps));
        }
        Test::Range { of: Property::Figure(figure), ranges } => {
            keep(jobs, term, selection, |_, job| {
                figure.of(job).is_some_and(|figure| ranges.iter().any(|range| range.contains(&figure)))
            });
        }
        Test::Range { of: Property::Field(field), ranges } => {
            let column = jobs.field_column(*field);
            keep(jobs, term, selection, |index, _| {
                figure_of(column[index as usize], *field, pool)
                    .is_some_and(|figure| ranges.iter().any(|range| range.contains(&figure)))
            });
        }
        Test::Text { of, patterns, is_exact } => {
            let fits = |text: &str| {
                patterns.iter().any(|pattern| if *is_exact { pattern == text } else { fits_pattern(pattern, text) })
            };
            match of {
                Property::Field(field) => {
                    let (column, mut known) = (jobs.field_column(*field), HashMap::default());
                    keep(jobs, term, selection, |index, _| {
                        *known
                            .entry(column[index as usize])
                            .or_insert_with_key(|value| fits(&jobs.redactor.value(*value).to_lowercase()))
                    });
                }
                Property::Text(label) => {
                    let has_host = |list: &str| patterns.iter().any(|host| hosts::contains(list, host));
                    let mut passes =
                        once_per_text(jobs, |text| fits(text) || (*label == Label::NodeList && has_host(text)));
                    let passes_if_none = patterns.iter().any(String::is_empty);
                    keep(jobs, term, selection, |_, job| {
                        job.label(*label).map_or(passes_if_none, |text| passes(Some(text)))
                    });
                }
                _ => {}
            }
        }
        Test::Range { .. } => {}
    }
}

/// Runs `test` on each distinct text only once, in lower case.
fn once_per_text(jobs: Jobs, test: impl Fn(&str) -> bool) -> impl FnMut(Option<TextId>) -> bool {
    let pool = jobs.store.pool();
    let mut answers: Vec<Option<bool>> = vec![None; pool.count()];
    move |text| {
        text.is_some_and(|text| {
            *answers[text.index()].get_or_insert_with(|| test(&jobs.redactor.text(text).to_lowercase()))
        })
    }
}

fn fits_pattern(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between
        .and_then(|between| {
            middle.split('*').try_fold(between, |left, piece| left.split_once(piece).map(|(_, after)| after))
        })
        .is_some()
}

/// A word that is a job's id, or the first digits of one.
enum IdStart {
    Digits(u32),
    Whole(JobId),
}

impl IdStart {
    fn new(word: &str) -> Option<Self> {
        let digits = small_number(word.trim_end_matches(['_', '+'])).filter(|_| !word.starts_with('0'));
        digits
            .map(Self::Digits)
            .or_else(|| JobId::parse(word).filter(|(id, _)| id.part != Part::Whole).map(|(id, _)| Self::Whole(id)))
    }

    fn fits(&self, job: &Summary) -> bool {
        match *self {
            Self::Whole(id) => id == job.id,
            Self::Digits(start) => {
                let mut number = job.id.number;
                while number > start {
                    number /= 10;
                }
                number == start || job.get(Measure::OwnNumber) == Some(start.into())
            }
        }
    }
}
