//! A table with no JobID column, under a command such as `sacct -j 8007 -o State,Elapsed` that names its job.

use super::cells::{Cells, Layout};
use super::command::Command;
use super::header::Column;
use super::steps;
use crate::read::reader::{Context, Input, Taken};
use crate::read::record::{Draft, Format};
use crate::slurm::field::{Field, Kind};
use crate::slurm::value::Value;
use std::borrow::Cow;

/// A job with its `batch` and `extern` steps. The smallest array, with two tasks and their steps, has more.
const ROWS_OF_A_PLAIN_JOB: usize = 3;

struct Row {
    line: u32,
    is_step: Option<bool>,
    values: Vec<Value>,
}

/// Reads the rows that follow `header`. Gives nothing unless they are of one job: `-j` also lists an array's tasks.
pub fn read(
    layout: &Layout,
    columns: &[Column],
    command: &Command,
    header: Taken,
    input: &Input,
    context: &mut Context,
) -> Option<Taken> {
    let job = command.job?;
    let (mut rows, mut cells) = (Vec::new(), Cells::default());
    let (mut seen, mut taken) = (header, header);
    for line in input.lines_after(header) {
        let number = input.number.saturating_add(seen.lines);
        seen = seen.and(&line);
        // A job's own row is blank in columns such as MaxRSS, where a blank line has no padding.
        if line.text.is_empty() {
            continue;
        }
        let text = cells.split(layout, Cow::Borrowed(&line.text));
        let Some(values) = pack(layout, columns, &cells, &text, context) else { break };
        rows.push(Row { line: number, is_step: steps::is_step(columns, &cells, &text), values });
        taken = seen;
    }

    let (first, others) = rows.split_first()?;
    let is_step = |row: &Row| !command.omits_steps && row.is_step.unwrap_or(rows.len() <= ROWS_OF_A_PLAIN_JOB);
    if first.is_step == Some(true) || !others.iter().all(is_step) {
        return None;
    }
    for (index, row) in rows.iter().enumerate() {
        let id = if index == 0 { job.to_string() } else { steps::nameless_id(job) };
        let mut draft = Draft::default();
        draft.add("JobID", Field::JobId, 0, &id, context.interner);
        draft.slots.extend(columns.iter().map(|column| context.interner.slot(&column.name, column.field, 0)));
        draft.values.extend(&row.values);
        draft.emit(job, Some(job.number), Format::Sacct, row.line, context);
    }
    context.file.problems.end_run();
    Some(taken)
}

/// The row's values, if each cell is of its column's kind. With no id to go by, nothing less shows that it is a row.
fn pack(layout: &Layout, columns: &[Column], cells: &Cells, text: &str, context: &mut Context) -> Option<Vec<Value>> {
    let can_tell = |column: &Column| column.kind.is_checked() || column.kind == Kind::Tres;
    if cells.count() != columns.len() || !columns.iter().any(can_tell) {
        return None;
    }
    let pool = &mut context.interner.pool;
    let mut values = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let cell = cells.get(index, text)?;
        if cells.is_cut(layout, index, text) {
            values.push(Value::cut(cell, column.kind, pool));
        } else if column.kind.accepts(cell) {
            values.push(Value::pack(cell, column.kind, pool));
        } else {
            return None;
        }
    }
    Some(values)
}
