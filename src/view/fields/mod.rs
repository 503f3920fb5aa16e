//! The field table: every field of a job or a step, across its captures.

mod captures;
pub mod cell;
pub mod table;

pub use captures::Captures;

use crate::read::record::Format;
use crate::slurm::field::Group;
use crate::store::record::Place;
use crate::view::job::JobView;

use serde::{Deserialize, Serialize};
use std::ops::Range;
use table::{Column, FieldRow, Located, Options, Placement, Table};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldQuery {
    /// A step's place in the latest attempt, or `None` for the job itself.
    pub step: Option<u32>,
    /// A record's place among the captures. `None` leaves the choice to the table.
    pub chosen: Option<u32>,
    /// How many columns there is room for.
    pub room: u32,
    pub options: Options,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldView {
    pub table: Table,
    pub chosen: u32,
    pub count: u32,
    /// Whether there are more columns than are shown.
    pub is_paged: bool,
    pub previous_change: Option<u32>,
    pub next_change: Option<u32>,
    /// Where the chosen record starts.
    pub place: Option<Place>,
}

pub fn view(job: &JobView, captures: &Captures, query: &FieldQuery) -> FieldView {
    let Some(chosen) = captures.chosen(query.chosen) else { return FieldView::default() };
    let room = query.room.max(2) as usize;
    let mut columns = Vec::new();
    let mut records = Vec::new();
    for fold in folds_to_show(job, captures, chosen, room) {
        let is_chosen = fold.contains(&chosen);
        columns.push(column(job, captures, fold, is_chosen));
        records.push(captures.record(job.job, if is_chosen { chosen } else { fold.start }));
    }
    let fields: Vec<Vec<_>> = records.iter().map(|record| Located::all_in(*record).collect()).collect();
    let rows = table::align(&fields, true, job.redactor);
    let mut table = table::arrange(columns.clone(), rows, &query.options, |row| place(row, &columns));
    table.shared_title = match &columns[..] {
        [only] => only.title.clone(),
        [_, _] => "Same in both".into(),
        all => format!("Same in all {}", all.len()),
    };
    FieldView {
        table,
        chosen,
        count: captures.count(),
        is_paged: captures.folds.len() > room,
        previous_change: captures.changes.iter().rfind(|change| **change < chosen).copied(),
        next_change: captures.changes.iter().find(|change| **change > chosen).copied(),
        place: Some(captures.record(job.job, chosen).place()),
    }
}

/// All, if there is room. Otherwise the chosen one beside the one before it.
fn folds_to_show<'a>(job: &JobView, captures: &'a Captures, chosen: u32, room: usize) -> Vec<&'a Range<u32>> {
    let folds = &captures.folds;
    if folds.len() <= room {
        return folds.iter().collect();
    }
    let current = folds.partition_point(|fold| fold.end <= chosen);
    let second = current.max(1);
    let mut shown = vec![&folds[second - 1], &folds[second]];
    // Another source's last word stays in sight while stepping through the captures.
    let format = |index: usize| captures.record(job.job, folds[index].start).format();
    let last = folds.len() - 1;
    if room > 2 && second < last && format(last) != format(current) {
        shown.push(&folds[last]);
    }
    shown
}

/// Marks the cells that changed, and says where the row goes.
fn place(found: &mut FieldRow, columns: &[Column]) -> Placement {
    let FieldRow { field, row, sources } = found;
    let mut differs_by_source = false;
    let mut before: Option<Located> = None;
    for (cell, source) in row.cells.iter_mut().zip(sources.iter()) {
        let Some(now) = source else { continue };
        if let Some(before) = before.replace(*now)
            && before.value != now.value
            && !(before.is_unset() && now.is_unset())
        {
            // Two sources that spell a value differently have not seen it change.
            cell.is_changed = before.record.format() == now.record.format();
            differs_by_source |= !cell.is_changed;
        }
    }
    let group = field.about().group;
    let is_changed = row.cells.iter().any(|cell| cell.is_changed);
    if is_changed && group != Group::Usage {
        Placement::Varying { rank: 0, title: "Changed" }
    } else if is_changed {
        Placement::Varying { rank: 1, title: "Usage" }
    } else if differs_by_source {
        Placement::Varying { rank: 2, title: "Differs between sources" }
    } else {
        row.remark = reported_by(sources, columns);
        Placement::Shared(group)
    }
}

/// Which columns report a field, if not all do: `capture 1 only`, `not in sacct`.
fn reported_by(sources: &[Option<Located>], columns: &[Column]) -> String {
    let names = |is_reported: bool| -> Vec<String> {
        let matching = columns.iter().zip(sources).filter(|(_, source)| source.is_some() == is_reported);
        matching.map(|(column, _)| column.title.to_lowercase()).collect()
    };
    let (with, without) = (names(true), names(false));
    if without.is_empty() {
        String::new()
    } else if with.len() <= without.len() {
        format!("{} only", with.join(", "))
    } else {
        format!("not in {}", without.join(", "))
    }
}

fn column(job: &JobView, captures: &Captures, fold: &Range<u32>, is_chosen: bool) -> Column {
    let first = captures.record(job.job, fold.start);
    let last = captures.record(job.job, fold.end - 1);
    let noun = if first.format() == Format::Sstat { "Sample" } else { "Capture" };
    let title = match first.format() {
        Format::Scontrol | Format::Sstat if fold.len() == 1 => format!("{noun} {}", fold.end),
        Format::Scontrol | Format::Sstat => format!("{noun}s {}–{}", fold.start + 1, fold.end),
        format => format.label().into(),
    };
    let subtitle = match (first.captured(), last.captured()) {
        (Some(from), Some(to)) if from != to => format!("{} to {}", from.clock(), to.clock()),
        (Some(time), _) => time.clock(),
        _ => job.file_name(first.meta.source_id),
    };
    Column { title, subtitle, choice: Some(fold.start), is_chosen: is_chosen && captures.folds.len() > 1 }
}
