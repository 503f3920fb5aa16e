//! Undoes what a spreadsheet does to the id of a step, which it takes for a number.

use super::Table;
use super::cells::within;
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::small_number;
use crate::slurm::state::State;
use crate::slurm::value::Value;
use std::borrow::Cow;

impl Table {
    /// Where a spreadsheet writes decimals with a comma, it saves step `5.1` as `5,1`.
    pub(super) fn mend_decimal_comma(&self, text: &mut Cow<str>) -> Option<(JobId, bool)> {
        let span =
            within(self.cells.spans.get(self.id_column).filter(|_| self.layout.may_be_from_spreadsheet())?, text);
        let (job, step) = text.get(span.clone())?.split_once(',')?;
        // Three digits could as well follow a thousands separator.
        small_number(job).and(small_number(step)).filter(|_| step.len() != 3)?;
        let comma = span.start + job.len();
        text.to_mut().replace_range(comma..=comma, ".");
        self.id(text)
    }

    /// Whether this row has its job's number but the cells of a step.
    pub(super) fn is_step_zero(&self, id: JobId, values: &[Value], pool: &Pool) -> bool {
        let Some((_, job_row)) = self.job_row.as_ref().filter(|(job, _)| *job == id) else { return false };
        let cells = || self.columns.iter().map(|column| column.field).zip(job_row.iter().zip(values));
        let signs = cells().filter_map(|(field, (job, this))| match field {
            Field::User | Field::Partition | Field::TimeLimit | Field::ReqMem | Field::ReqTres => {
                (*job != Value::EMPTY).then_some(*this == Value::EMPTY)
            }
            Field::MaxRss | Field::NumTasks => (*job == Value::EMPTY && *this != Value::EMPTY).then_some(true),
            // The rows of a requeued job have one name.
            Field::JobName => (job != this).then_some(true),
            _ => None,
        });
        let cell = |wanted| cells().find(|(field, _)| *field == wanted).map(|(_, pair)| pair);
        // With no such column, it is a step unless the job's row can have been followed by another run.
        signs.max().unwrap_or_else(|| {
            let state = cell(Field::State).and_then(|(job, _)| State::parse(&job.raw(pool)));
            let is_later =
                cell(Field::Start).zip(cell(Field::End)).is_some_and(|((_, start), (end, _))| start.0 >= end.0);
            self.follows_step
                && !is_later
                && state.is_none_or(|state| !state.may_be_requeued() && state != State::Resizing)
        })
    }
}
