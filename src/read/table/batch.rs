//! Rows wait here and are packed a column at a time. One kind of value after another is predictable work for the
//! processor, and the trips to memory that look up job names overlap.

use super::cells::{Layout, is_cut, within};
use super::header::Column;
use crate::read::problem::Problems;
use crate::read::record::is_sound;
use crate::slurm::field::Kind;
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use crate::text::bytes::are_same;
use std::ops::Range;

/// So that a batch's text, cells and values stay in the nearest cache.
const MAX_CELLS: usize = 1000;

/// What is known of a row besides its cells.
pub struct Row {
    pub id: JobId,
    pub is_step: bool,
    pub line: u32,
    /// The capture's time, which follows the cells among its values.
    pub time: [Value; 2],
}

#[derive(Default)]
pub struct Batch {
    pub rows: Vec<Row>,
    text: String,
    /// In `text`, row by row.
    cells: Vec<Range<usize>>,
    /// Row by row, once packed.
    pub values: Vec<Value>,
}

impl Batch {
    /// Returns whether it is now full.
    #[inline]
    pub fn push(&mut self, row: Row, text: &str, cells: &[Range<usize>]) -> bool {
        let start = self.text.len();
        self.text += text;
        self.cells.extend(cells.iter().map(|cell| within(cell, text)).map(|cell| start + cell.start..start + cell.end));
        self.rows.push(row);
        self.cells.len() >= MAX_CELLS
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.text.clear();
        self.cells.clear();
    }

    pub fn pack(&mut self, columns: &[Column], layout: &Layout, problems: &mut Problems, pool: &mut Pool) {
        self.values.resize(self.values.len().max(self.rows.len() * (columns.len() + 2)), Value::EMPTY);
        for (index, column) in columns.iter().enumerate() {
            let cut_width = if column.kind == Kind::Id { usize::MAX } else { layout.width(index) };
            if let Some((line, cell)) = self.pack_column(index, columns.len(), column.kind, cut_width, pool) {
                problems.bad_value(line, &column.name, column.kind, cell);
            }
        }
    }

    /// Returns the first cell that is not of its `kind`, with its line.
    #[inline(never)]
    fn pack_column(
        &mut self,
        column: usize,
        columns: usize,
        kind: Kind,
        cut_width: usize,
        pool: &mut Pool,
    ) -> Option<(u32, &str)> {
        let (text, cells, values) = (&self.text[..], &self.cells[..], &mut self.values[..]);
        let (mut above, mut value_above, mut fault) = (&[][..], Value::EMPTY, None);
        let (mut from, mut to) = (column, column);
        while let Some(span) = cells.get(from) {
            let bytes = text.as_bytes().get(span.clone()).unwrap_or_default();
            // A step repeats most of the row above it.
            if !bytes.is_empty() && !are_same(bytes, above) {
                let cell = text.get(span.clone()).unwrap_or("").trim_ascii();
                above = bytes;
                value_above = if is_cut(bytes, cut_width) {
                    Value::cut(cell, kind, pool)
                } else {
                    Value::pack_in_loop(cell, kind, pool)
                };
                if !is_sound(value_above, cell, kind) {
                    fault = fault.or(Some(from));
                }
            }
            values[to] = if bytes.is_empty() { Value::EMPTY } else { value_above };
            (from, to) = (from + columns, to + columns + 2);
        }
        fault.map(|cell| (self.rows[cell / columns].line, text[cells[cell].clone()].trim_ascii()))
    }
}
