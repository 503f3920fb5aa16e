//! Undoes what a spreadsheet does to the id of a step, which it takes for a number.

use super::cells::within;
use super::header::Column;
use super::rows::RowId;
use super::steps::{is_only_of_jobs, is_only_of_steps};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::small_number;
use crate::slurm::state::State;
use crate::slurm::value::Value;
use std::borrow::Cow;
use std::ops::Range;

/// Where a spreadsheet writes decimals with a comma, it saves step `5.1` as `5,1`. Gives `None` for any other cell.
pub fn mend_decimal_comma(id_cell: &Range<usize>, text: &mut Cow<str>) -> Option<()> {
    let span = within(id_cell, text);
    let (job, step) = text.get(span.clone())?.split_once(',')?;
    // Three digits could as well follow a thousands separator.
    if small_number(job).is_none() || small_number(step).is_none() || step.len() == 3 {
        return None;
    }
    let comma = span.start + job.len();
    text.to_mut().replace_range(comma..=comma, ".");
    Some(())
}

/// Finds step `7.0`, which a spreadsheet saves as `7`, the id of its job.
#[derive(Default)]
pub struct StepZero {
    /// The last job's own row.
    job: Option<JobId>,
    job_row: Vec<Value>,
    follows_step: bool,
    /// Whether any row has had a User, a Partition or the like. A sheet may have had them blanked to hide them.
    has_job_cells: bool,
}

fn cells<'a>(columns: &'a [Column], row: &'a [Value]) -> impl Iterator<Item = (Field, Value)> {
    columns.iter().map(|column| column.field).zip(row.iter().copied())
}

fn has_any(columns: &[Column], row: &[Value], is_wanted: fn(Field) -> bool) -> bool {
    cells(columns, row).any(|(field, value)| is_wanted(field) && value != Value::EMPTY)
}

impl StepZero {
    /// In a sorted sheet, a step may come before any job.
    pub fn look_ahead<'a>(&mut self, columns: &[Column], mut rows: impl Iterator<Item = &'a [Value]>) {
        self.has_job_cells = self.has_job_cells || rows.any(|row| has_any(columns, row, is_only_of_jobs));
    }

    /// Takes each row in turn, and says whether it has a job's id but the cells of a step.
    pub fn is_next(&mut self, id: RowId, columns: &[Column], row: &[Value], pool: &Pool) -> bool {
        let follows_step = std::mem::replace(&mut self.follows_step, id.is_step);
        // Only a plain number looks like a decimal.
        if id.is_step || id.job != JobId::whole(id.job.number) {
            return false;
        }
        let has_job_columns = columns.iter().any(|column| is_only_of_jobs(column.field));
        let is_step = if self.has_job_cells {
            !has_any(columns, row, is_only_of_jobs)
        } else if self.job == Some(id.job) {
            self.differs_as_step(columns, row) || (follows_step && !self.may_be_next_run(columns, row, pool))
        } else {
            has_job_columns && has_any(columns, row, is_only_of_steps)
        };
        if !is_step {
            self.job = Some(id.job);
            self.job_row.clear();
            self.job_row.extend_from_slice(row);
        }
        is_step
    }

    fn differs_as_step(&self, columns: &[Column], row: &[Value]) -> bool {
        cells(columns, row).zip(&self.job_row).any(|((field, value), of_job)| match field {
            // The rows of a requeued job have one name.
            Field::JobName => value != *of_job,
            Field::ReqMem => value == Value::EMPTY && *of_job != Value::EMPTY,
            _ => is_only_of_steps(field) && value != Value::EMPTY && *of_job == Value::EMPTY,
        })
    }

    /// Whether the job's row can have been followed by another run of it.
    fn may_be_next_run(&self, columns: &[Column], row: &[Value], pool: &Pool) -> bool {
        let find = |row, wanted| cells(columns, row).find(|(field, _)| *field == wanted).map(|(_, value)| value);
        let state = find(&self.job_row, Field::State).and_then(|state| State::parse(&state.raw(pool)));
        let starts_later = match (find(row, Field::Start), find(&self.job_row, Field::End)) {
            (Some(start), Some(end)) => start.0 >= end.0,
            _ => false,
        };
        starts_later || state.is_some_and(|state| state.may_be_requeued() || state == State::Resizing)
    }
}
