//! The page of all jobs: what passes the filter, in what order and groups, and what it adds up to.

pub mod causes;
pub mod failures;
pub mod filter;
pub mod groups;
pub mod keys;
pub mod load;
pub mod order;
mod patterns;
pub mod property;

pub mod nodes;
pub mod rerun;
pub mod selection;
pub mod suggest;
pub mod terms;
pub mod totals;
pub mod usage;

use crate::privacy::Redactor;
use crate::slurm::field::Field;
use crate::slurm::value::Value;
use crate::store::Store;
use crate::store::history::History;
use crate::store::summary::Summary;
use crate::store::summary::nodes::NodeId;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// What takes a replay of each job, gathered the first time that a column or a filter asks for it.
#[derive(Default)]
pub struct FieldColumns {
    /// A field's latest value for every job.
    values: RefCell<HashMap<Field, Rc<[Value]>>>,
    causes: RefCell<causes::Causes>,
}

/// The loaded jobs, as the functions here see them.
#[derive(Clone, Copy)]
pub struct Jobs<'a> {
    pub store: &'a Store,
    pub fields: &'a FieldColumns,
    /// Filters match what is on screen, so that a hidden name can't be found by guessing.
    pub redactor: Redactor<'a>,
}

impl<'a> Jobs<'a> {
    pub fn get(self, index: u32) -> &'a Summary {
        &self.store.jobs[index as usize]
    }

    pub fn each(self, selection: &[u32]) -> impl Iterator<Item = &'a Summary> + Clone {
        selection.iter().map(move |index| self.get(*index))
    }

    /// A job, or all the tasks or components under one number.
    fn with_number(self, number: u32) -> Range<usize> {
        let all = &self.store.jobs;
        all.partition_point(|job| job.id.number < number)..all.partition_point(|job| job.id.number <= number)
    }

    /// As it is shown.
    pub fn node_name(self, node: NodeId) -> String {
        self.redactor.show(&self.store.nodes().name(node))
    }

    fn distinct(self, texts: impl Iterator<Item = TextId>) -> Vec<TextId> {
        crate::store::summary::distinct(texts, self.store.pool())
    }

    /// The job's own value or, for a field that only steps have, the largest of theirs.
    pub fn field_value(self, index: u32, field: Field, history: &mut History) -> Value {
        let job = self.store.replay(index as usize, history);
        let own = job.latest(|record| Some(record.get(field)).filter(|value| !value.is_unset()));
        let of_steps = || {
            let steps =
                job.attempt_records().next_back()?.steps().filter_map(|step| Some(step.with(field)?.get(field)));
            steps.max_by_key(|value| property::field_figure(*value, field, job.pool()))
        };
        own.or_else(of_steps).unwrap_or_default()
    }

    fn field_column(self, field: Field) -> Rc<[Value]> {
        let gather = || {
            let mut history = History::default();
            (0..self.store.jobs.len() as u32).map(|index| self.field_value(index, field, &mut history)).collect()
        };
        Rc::clone(self.fields.values.borrow_mut().entry(field).or_insert_with(gather))
    }
}
