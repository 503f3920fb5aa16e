//! Tells a step's row from a job's where its id does not.

use super::cells::Cells;
use super::header::Column;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, named_step};

/// Whether sacct fills this column in every job's row and in no step's.
pub fn is_only_of_jobs(field: Field) -> bool {
    matches!(field, Field::User | Field::Partition | Field::TimeLimit | Field::TimeLimitRaw | Field::ReqTres)
}

/// Whether sacct leaves this column blank in every job's row.
pub fn is_only_of_steps(field: Field) -> bool {
    matches!(field, Field::MaxRss | Field::AveRss | Field::MaxVmSize | Field::NumTasks)
}

/// `None` if the row's cells don't show which it is.
pub fn is_step(columns: &[Column], cells: &Cells, text: &str) -> Option<bool> {
    let mut is_step = None;
    for (index, column) in columns.iter().enumerate() {
        let cell = cells.get(index, text).unwrap_or("");
        if is_only_of_jobs(column.field) && !cell.is_empty() {
            return Some(false);
        }
        if is_only_of_jobs(column.field)
            || (is_only_of_steps(column.field) && !cell.is_empty())
            || (column.field == Field::JobName && named_step(cell).is_some())
        {
            is_step = Some(true);
        }
    }
    is_step
}

/// The id that sacct gives a step whose name has no room.
pub fn nameless_id(job: JobId) -> String {
    format!("{job}.+")
}
