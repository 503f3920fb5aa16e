//! Lines up the fields of several records, or of several jobs, as rows, and sorts the rows into sections.

use super::cell::{self, Cell};
use crate::privacy::Redactor;
use crate::read::record::Slot;
use crate::slurm::field::{Field, Group};
use crate::slurm::value::Value;
use crate::store::record::Record;
use crate::text::TextId;
use crate::view::format::counted;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

/// `scontrol -d` prints four fields for each group of nodes, and a job may have thousands. A search reaches the rest.
const MAX_NODE_ROWS: usize = 24;
/// Slurm has about 230 fields, but a file may name any number of its own.
const MAX_ROWS: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub search: String,
    pub show_unset: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub title: String,
    /// A capture's time, or a job's name.
    pub subtitle: String,
    /// The record that a click on it chooses.
    pub choice: Option<u32>,
    pub is_chosen: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    /// The nodes or the step that it is about, or its name in other sources.
    pub aside: String,
    pub meaning: String,
    /// One for each column.
    pub cells: Vec<Cell>,
    /// For a shared value that not every column reports: `sacct only`.
    pub remark: String,
}

impl Row {
    /// The cell that stands for all, where the value is shared.
    pub fn shared_cell(&self) -> Cell {
        let reported = self.cells.iter().rfind(|cell| cell.place.is_some());
        self.cells.iter().rfind(|cell| !cell.is_unset).or(reported).cloned().unwrap_or_default()
    }

    /// `search` is in lower case.
    fn matches(&self, search: &str) -> bool {
        let values = self.cells.iter().flat_map(|cell| [&cell.text, &cell.note]);
        values.chain([&self.name, &self.aside, &self.meaning]).any(|text| text.to_lowercase().contains(search))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The rows that need a value for each column.
    pub varying: Vec<Section>,
    /// The rows that have one value, and what to call it: `Same in both captures`.
    pub shared: Vec<Section>,
    pub shared_title: String,
    /// What is not shown.
    pub footnote: String,
}

/// A field as one column has it.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub record: Record<'a>,
    pub slot: &'a Slot,
    pub value: Value,
    /// The step, where a column has the fields of several.
    pub step: Option<&'a str>,
}

impl<'a> Located<'a> {
    pub fn all_in(record: Record<'a>) -> impl Iterator<Item = Self> {
        record.slots().map(move |(slot, value)| Self { record, slot, value, step: None })
    }

    pub fn is_unset(&self) -> bool {
        cell::is_unset(self.slot.field, self.value, &self.record)
    }
}

/// One field across the columns.
pub struct FieldRow<'a> {
    pub field: Field,
    pub row: Row,
    /// Where each cell came from.
    pub sources: Vec<Option<Located<'a>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    field: Field,
    /// For a field that Jobscope does not know.
    name: Option<TextId>,
    /// For the fields that come once for each group of nodes.
    nodes: Option<Value>,
    step: Option<&'a str>,
}

/// Makes a row of each field that any column has. If `by_nodes`, the fields of different nodes get different rows.
pub fn align<'a>(columns: &[Vec<Located<'a>>], by_nodes: bool, redactor: Redactor) -> Vec<FieldRow<'a>> {
    let mut rows: Vec<FieldRow> = Vec::new();
    let mut positions: HashMap<Key, usize> = HashMap::default();
    for (column, fields) in columns.iter().enumerate() {
        let mut nodes = None;
        for located in fields {
            let (field, name) = (located.slot.field, redactor.field_name(located.slot));
            if field == Field::Nodes && by_nodes {
                nodes = Some(located.value);
            }
            let key = Key {
                field,
                name: (field == Field::Unknown).then_some(located.slot.name),
                nodes: nodes.filter(|_| field.is_per_node()),
                step: located.step,
            };
            let position = *positions.entry(key).or_insert_with_key(|key| {
                rows.push(empty_row(key, &name, columns.len(), redactor));
                rows.len() - 1
            });
            let FieldRow { row, sources, .. } = &mut rows[position];
            if row.aside.is_empty() && !row.name.eq_ignore_ascii_case(&name) {
                row.aside = name.into();
            }
            if row.cells[column].is_unset {
                row.cells[column] = Cell::new(&located.record, located.slot, located.value, redactor);
                sources[column] = Some(*located);
            }
        }
    }
    rows
}

fn empty_row<'a>(key: &Key, name: &str, columns: usize, redactor: Redactor) -> FieldRow<'a> {
    let aside = match (key.step, key.nodes) {
        (Some(step), _) => format!("step {}", redactor.step(step)),
        (None, Some(nodes)) if key.field != Field::Nodes => format!("on {}", redactor.value(nodes)),
        _ => String::new(),
    };
    let cells = vec![Cell::blank("not reported"); columns];
    let row = Row { name: name.into(), aside, meaning: key.field.about().meaning.into(), cells, ..Row::default() };
    FieldRow { field: key.field, row, sources: vec![None; columns] }
}

/// Where a row goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// Sections with a lower rank come first.
    Varying {
        rank: u8,
        title: &'static str,
    },
    Shared(Group),
}

/// Leaves out what the options don't ask for, and sorts the rest into sections. `place` may mark a row's cells.
pub fn arrange(
    columns: Vec<Column>,
    rows: Vec<FieldRow>,
    options: &Options,
    place: impl Fn(&mut FieldRow) -> Placement,
) -> Table {
    let search = options.search.trim().to_lowercase();
    let mut placed = Vec::new();
    let (mut unset, mut node_rows, mut over_limit) = (0, 0, 0);
    for mut found in rows.into_iter().filter(|found| found.row.matches(&search)) {
        if !options.show_unset && search.is_empty() && found.row.cells.iter().all(|cell| cell.is_unset) {
            unset += 1;
            continue;
        }
        node_rows += usize::from(found.field.is_per_node());
        if placed.len() >= MAX_ROWS || (found.field.is_per_node() && node_rows > MAX_NODE_ROWS) {
            over_limit += 1;
            continue;
        }
        placed.push((place(&mut found), found.row));
    }
    placed.sort_by_key(|(placement, _)| *placement);

    let footnote = footnote(placed.is_empty() && !search.is_empty(), unset, over_limit);
    let mut table = Table { columns, footnote, ..Table::default() };
    for (placement, row) in placed {
        let (sections, title) = match placement {
            Placement::Varying { title, .. } => (&mut table.varying, title),
            Placement::Shared(group) => (&mut table.shared, group.label()),
        };
        match sections.last_mut() {
            Some(section) if section.title == title => section.rows.push(row),
            _ => sections.push(Section { title: title.into(), rows: vec![row] }),
        }
    }
    table
}

fn footnote(found_nothing: bool, unset: u64, over_limit: u64) -> String {
    let mut sentences = Vec::new();
    if found_nothing {
        sentences.push("No field or value matches.".into());
    }
    if over_limit > 0 {
        sentences
            .push(format!("{} not shown. Search for a node or a field to find one.", counted(over_limit, "more line")));
    }
    if unset > 0 {
        sentences.push(format!("{} hidden.", counted(unset, "unset field")));
    }
    sentences.join(" ")
}

impl Table {
    /// As plain text, in the `Key=value` form that Slurm's users know, one block for each column.
    pub fn to_text(&self) -> String {
        let mut blocks = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let mut block = format!("# {}\n", column.title);
            for row in self.varying.iter().chain(&self.shared).flat_map(|section| &section.rows) {
                let cell = &row.cells[index];
                if cell.place.is_some() {
                    // A value's own line ends and tabs would start a new cell in a spreadsheet.
                    block += &format!("{}={}\n", row.name, cell.text.replace(char::is_control, " "));
                }
            }
            blocks.push(block);
        }
        blocks.join("\n")
    }
}
