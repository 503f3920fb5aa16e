//! Lines up the fields of several records, or of several jobs, as rows.

use super::cell::Cell;
use crate::privacy::Redactor;
use crate::read::record::Slot;
use crate::slurm::field::Field;
use crate::slurm::value::Value;
use crate::store::record::Record;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub search: String,
    pub changed_first: bool,
    pub show_unset: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { search: String::new(), changed_first: true, show_unset: false }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub title: String,
    pub source: String,
    /// The record that a click on it chooses.
    pub choice: Option<u32>,
    pub is_chosen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    /// The nodes that it is about, or its name in other sources.
    pub aside: String,
    pub meaning: String,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub sections: Vec<(String, Vec<Row>)>,
    pub hidden_unset: u32,
}

/// A field as one column has it.
pub type Located<'a> = (Record<'a>, &'a Slot, Value);

/// How the rows are compared and sorted.
pub trait Arrangement {
    /// Whether the cell in `column` counts as changed.
    fn differs(&self, cells: &[Cell], column: usize) -> bool;
    /// The rank and the title of the section that a field goes in.
    fn section(&self, field: Field, is_changed: bool) -> (u8, &'static str);
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    field: Field,
    /// For a field that Jobscope does not know.
    name: Option<TextId>,
    /// For the fields that come once for each group of nodes.
    nodes: Value,
}

pub fn build(
    columns: Vec<Column>,
    fields: &[Vec<Located>],
    options: &Options,
    arrangement: &impl Arrangement,
    redactor: Redactor,
) -> Table {
    let (mut rows, mut places): (Vec<(Field, Row)>, HashMap<Key, usize>) = Default::default();
    for (column, located) in fields.iter().enumerate() {
        let mut nodes = Value::ABSENT;
        for (record, slot, value) in located {
            let (field, name) = (slot.field, redactor.field_name(slot));
            nodes = if field == Field::Nodes { *value } else { nodes };
            let nodes = if field.is_per_node() { nodes } else { Value::ABSENT };
            let key = Key { field, name: (field == Field::Unknown).then_some(slot.name), nodes };
            let place = *places.entry(key).or_insert_with(|| {
                let aside = if nodes == Value::ABSENT || field == Field::Nodes {
                    String::new()
                } else {
                    format!("on {}", redactor.value(nodes))
                };
                let (meaning, cells) = (field.about().meaning.into(), vec![Cell::absent(); fields.len()]);
                rows.push((field, Row { name: name.to_string(), aside, meaning, cells }));
                rows.len() - 1
            });
            let row = &mut rows[place].1;
            if row.aside.is_empty() && !row.name.eq_ignore_ascii_case(&name) {
                row.aside = name.into();
            }
            if row.cells[column].is_unset {
                row.cells[column] = Cell::of(record, slot, *value, redactor);
            }
        }
    }

    let search = options.search.trim().to_lowercase();
    let (mut sorted, mut hidden_unset) = (Vec::new(), 0);
    for (field, mut row) in rows {
        let texts = row.cells.iter().flat_map(|cell| [&cell.text, &cell.note].into_iter().chain(&cell.chips));
        if !texts.chain([&row.name, &row.aside, &row.meaning]).any(|text| text.to_lowercase().contains(&search)) {
            continue;
        }
        if !options.show_unset && search.is_empty() && row.cells.iter().all(|cell| cell.is_unset) {
            hidden_unset += 1;
            continue;
        }
        for column in 0..row.cells.len() {
            row.cells[column].is_changed = arrangement.differs(&row.cells, column);
        }
        let is_changed = row.cells.iter().any(|cell| cell.is_changed);
        row.cells.dedup_by(|next, kept| {
            let is_same = !is_changed && (&next.text, &next.note) == (&kept.text, &kept.note);
            kept.span += u32::from(is_same);
            is_same
        });
        sorted.push((arrangement.section(field, is_changed), row));
    }
    sorted.sort_by_key(|(section, _)| *section);
    let sections = sorted
        .chunk_by(|a, b| a.0 == b.0)
        .map(|rows| (rows[0].0.1.into(), rows.iter().map(|(_, row)| row.clone()).collect()));
    Table { columns, sections: sections.collect(), hidden_unset }
}

impl Table {
    /// As plain text, in the `Key=value` form that Slurm's users know, one block for each column.
    pub fn to_text(&self) -> String {
        let block = |(index, column): (usize, &Column)| {
            let lines = self.sections.iter().flat_map(|(_, rows)| rows).filter_map(|row| {
                let cell =
                    row.cells.iter().flat_map(|cell| std::iter::repeat_n(cell, cell.span as usize)).nth(index)?;
                // A value's own line ends and tabs would start a new cell in a spreadsheet.
                cell.place.map(|_| format!("{}={}\n", row.name, cell.text.replace(char::is_control, " ")))
            });
            format!("# {}\n{}", column.title, lines.collect::<String>())
        };
        self.columns.iter().enumerate().map(block).collect::<Vec<_>>().join("\n")
    }
}
