//! The field table: every field of a job or a step, across its captures.

mod captures;
pub mod cell;
pub mod table;

pub use captures::Captures;

use crate::read::record::Format;
use crate::slurm::field::{Field, Group};
use crate::store::record::{Place, Record};
use crate::view::job::JobView;
use cell::Cell;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use table::{Arrangement, Column, Options, Table};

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

struct ByChange {
    formats: Vec<Format>,
    changed_first: bool,
}

impl Arrangement for ByChange {
    /// Two sources that spell a value differently have not seen it change.
    fn differs(&self, cells: &[Cell], column: usize) -> bool {
        let Some(before) = column.checked_sub(1).filter(|before| self.formats[*before] == self.formats[column]) else {
            return false;
        };
        let (old, new) = (&cells[before], &cells[column]);
        old.text != new.text && new.place.is_some() && !(old.is_unset && new.is_unset)
    }

    fn section(&self, field: Field, is_changed: bool) -> (u8, &'static str) {
        let group = field.about().group;
        if is_changed && self.changed_first && group != Group::Usage {
            (0, "Changed")
        } else {
            (1 + group as u8, group.label())
        }
    }
}

pub fn view(case: &JobView, captures: &Captures, query: &FieldQuery) -> FieldView {
    let job = case.job;
    let Some(chosen) = captures.chosen(query.chosen) else { return FieldView::default() };
    let (folds, room) = (&captures.folds, query.room.max(2) as usize);
    let current = folds.partition_point(|fold| fold.end <= chosen);
    let format = |fold: &Range<u32>| captures.record(job, fold.start).format();
    let mut shown: Vec<_> = (0..folds.len().min(room + 1)).collect();
    if folds.len() > room {
        shown = if current == 0 { vec![0, 1] } else { vec![current - 1, current] };
        // Another source's last word stays in sight while stepping through the captures.
        let last = folds.len() - 1;
        shown.extend((room > 2 && shown[1] < last && format(&folds[last]) != format(&folds[current])).then_some(last));
    }
    let record = |fold: &Range<u32>| captures.record(job, if fold.contains(&chosen) { chosen } else { fold.start });
    let records: Vec<_> = shown.iter().map(|fold| record(&folds[*fold])).collect();
    let column = |fold: &usize| column(case, captures, &folds[*fold], *fold == current);
    let fields: Vec<Vec<_>> =
        records.iter().map(|record| record.slots().map(|(slot, value)| (*record, slot, value)).collect()).collect();
    let arrangement = ByChange {
        formats: records.iter().map(|record| record.format()).collect(),
        changed_first: query.options.changed_first,
    };
    let chosen_record = captures.record(job, chosen);
    FieldView {
        table: table::build(shown.iter().map(column).collect(), &fields, &query.options, &arrangement, case.redactor),
        chosen,
        count: captures.count(),
        is_paged: folds.len() > room,
        previous_change: captures.changes.iter().rfind(|change| **change < chosen).copied(),
        next_change: captures.changes.iter().find(|change| **change > chosen).copied(),
        place: Some(chosen_record.place()),
    }
}

fn column(case: &JobView, captures: &Captures, fold: &Range<u32>, is_chosen: bool) -> Column {
    let job = case.job;
    let (first, last): (Record, Record) = (captures.record(job, fold.start), captures.record(job, fold.end - 1));
    let noun = if first.format() == Format::Sstat { "Sample" } else { "Capture" };
    let title = match first.format() {
        Format::Scontrol | Format::Sstat if fold.len() == 1 => format!("{noun} {}", fold.end),
        Format::Scontrol | Format::Sstat => format!("{noun}s {}–{}", fold.start + 1, fold.end),
        format => format.label().into(),
    };
    let when = match (first.captured(), last.captured()) {
        (Some(from), Some(to)) if from != to => format!(" · {} to {}", from.clock(), to.clock()),
        (Some(time), _) => format!(" · {}", time.clock()),
        _ => String::new(),
    };
    let source = case.file_name(first.meta.source_id);
    Column { title: title + &when, source, choice: Some(fold.start), is_chosen: is_chosen && captures.folds.len() > 1 }
}
