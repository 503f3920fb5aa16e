//! The jobs that pass a filter, and what is worked out from all of them.

use crate::query::failures::{self, FailureGroup, FailureKind, Pattern};
use crate::query::property::Property;
use crate::query::rerun::{Rerun, Sweeps};
use crate::query::terms::{self, FilterError, Term, Test};
use crate::query::totals::Totals;
use crate::query::{Jobs, filter};
use crate::slurm::state::State;
use crate::store::summary::{Label, Period, SegmentRow};
use std::cell::OnceCell;

pub struct Selection {
    pub filter: String,
    terms: Vec<Term>,
    /// In order of id.
    pub jobs: Vec<u32>,
    /// The period that hours are counted in.
    pub period: Option<Period>,
    pub totals: Totals,
    failures: OnceCell<Vec<FailureGroup>>,
    patterns: OnceCell<Vec<Vec<Pattern>>>,
    sweeps: OnceCell<Sweeps>,
    reruns: OnceCell<Vec<Rerun>>,
}

impl Selection {
    pub fn new(jobs: Jobs, filter: &str) -> Result<Self, FilterError> {
        let terms = terms::parse(filter)?;
        let passing = filter::select(jobs, terms.iter());
        let period = terms::chosen_period(&terms);
        Ok(Self {
            filter: filter.into(),
            terms,
            period,
            totals: Totals::new(jobs.each(&passing), period),
            jobs: passing,
            failures: OnceCell::new(),
            patterns: OnceCell::new(),
            sweeps: OnceCell::new(),
            reruns: OnceCell::new(),
        })
    }

    /// The jobs that would pass if the filter had no period.
    pub fn without_period(&self, jobs: Jobs) -> Vec<u32> {
        filter::select(jobs, self.terms.iter().filter(|term| term.period().is_none()))
    }

    /// Tells the rows in the partitions that the filter picks. `None` if it says nothing about partitions.
    pub fn partition_test<'a>(&'a self, jobs: Jobs<'a>) -> Option<impl Fn(&SegmentRow) -> bool + 'a> {
        let is_on_partition =
            |term: &&Term| matches!(term.test, Test::Text { of: Property::Text(Label::Partition), .. });
        let with_test = |term: &'a Term| Some((term, filter::row_test(jobs, &term.test)?));
        let tests: Vec<_> = self.terms.iter().filter(is_on_partition).filter_map(with_test).collect();
        if tests.is_empty() {
            return None;
        }
        Some(move |row: &SegmentRow| tests.iter().all(|(term, test)| test(row) != term.is_negated))
    }

    fn failed(&self, jobs: Jobs) -> Vec<u32> {
        self.jobs.iter().copied().filter(|index| FailureKind::classify(jobs, *index).is_some()).collect()
    }

    pub fn failures(&self, jobs: Jobs) -> &[FailureGroup] {
        self.failures.get_or_init(|| failures::group(jobs, &self.jobs))
    }

    /// For the first few of `failures`, or for none if there is no completed job to compare with. A filter that picks
    /// out failures still leaves them those.
    pub fn patterns(&self, jobs: Jobs) -> &[Vec<Pattern>] {
        self.patterns.get_or_init(|| {
            let mut completed = if self.terms.iter().any(Term::is_on_outcome) {
                filter::select(jobs, self.terms.iter().filter(|term| !term.is_on_outcome()))
            } else {
                self.jobs.clone()
            };
            completed.retain(|index| jobs.get(*index).state == Some(State::Completed));
            if completed.is_empty() {
                Vec::new()
            } else {
                failures::find_patterns(jobs, self.failures(jobs), &completed)
            }
        })
    }

    pub fn sweeps(&self, jobs: Jobs) -> &Sweeps {
        self.sweeps.get_or_init(|| Sweeps::new(jobs))
    }

    /// One for each array with a failed task, in order of id.
    pub fn reruns(&self, jobs: Jobs) -> &[Rerun] {
        self.reruns.get_or_init(|| self.sweeps(jobs).reruns(jobs, &self.failed(jobs)))
    }
}
