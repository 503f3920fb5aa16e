//! Rows wait here and are packed a column at a time. One kind of value after another is predictable work for the
//! processor, and the trips to memory that look up job names overlap.

use super::cells::{Layout, is_cut, within};
use super::header::Column;
use super::rows::RowId;
use crate::read::capture::CaptureTime;
use crate::read::problem::Problems;
use crate::read::record::is_sound;
use crate::slurm::field::Kind;

use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use crate::text::bytes::are_same;
use std::ops::Range;

/// So that a batch's text, cells and values stay in the nearest cache.
const MAX_CELLS: usize = 1000;

/// What is known of a row besides its cells.
pub struct Row {
    pub id: RowId,
    pub line: u32,
    /// The capture's time, which follows the cells among its values.
    pub time: CaptureTime,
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
    pub fn push(&mut self, row: Row, text: &str, cells: &[Range<usize>]) {
        let start = self.text.len();
        self.text += text;
        self.cells.extend(cells.iter().map(|cell| within(cell, text)).map(|cell| start + cell.start..start + cell.end));
        self.rows.push(row);
    }

    pub fn is_full(&self) -> bool {
        self.cells.len() >= MAX_CELLS
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.text.clear();
        self.cells.clear();
    }

    pub fn pack(&mut self, columns: &[Column], layout: &Layout, problems: &mut Problems, pool: &mut Pool) {
        let needed = self.rows.len() * (columns.len() + CaptureTime::FIELDS);
        self.values.resize(self.values.len().max(needed), Value::EMPTY);
        for (index, column) in columns.iter().enumerate() {
            // An id that was cut off still says whose it is.
            let cut_width = if column.kind == Kind::Id { usize::MAX } else { layout.width(index) };
            if let Some(cell) = self.pack_column(index, columns.len(), column.kind, cut_width, pool) {
                let text = self.text[self.cells[cell].clone()].trim_ascii();
                problems.bad_value(self.rows[cell / columns.len()].line, &column.name, column.kind, text);
            }
        }
    }

    /// Returns the place in `cells` of the first that is not of its `kind`.
    #[inline(never)]
    fn pack_column(
        &mut self,
        column: usize,
        columns: usize,
        kind: Kind,
        cut_width: usize,
        pool: &mut Pool,
    ) -> Option<usize> {
        let (text, cells, values) = (&self.text[..], &self.cells[..], &mut self.values[..]);
        let mut above: &[u8] = &[];
        let mut value_above = Value::EMPTY;
        let mut fault = None;
        // The places of the cell and of its value. A row has more values than cells.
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
            from += columns;
            to += columns + CaptureTime::FIELDS;
        }
        fault
    }
}
