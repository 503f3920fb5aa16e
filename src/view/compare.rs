//! Two or more jobs side by side, for "it worked yesterday".

use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::time::Time;
use crate::store::summary::Measure;
use crate::view::draw::Drawing;
use crate::view::draw::axis::{Axis, Span};
use crate::view::fields::cell::Cell;
use crate::view::fields::table::{self, Arrangement, Column, Options, Row, Table};
use crate::view::figures;
use crate::view::job::JobView;
use crate::view::outcome::{self, Badge};
use crate::view::timeline::phases::Lane;
use crate::view::timeline::track::{self, BAR_HEIGHT};
use crate::view::verdict;
use serde::{Deserialize, Serialize};

/// More columns than this can't be read side by side.
pub const MAX_COMPARED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Each job's id, badge and verdict.
    pub verdicts: Vec<(String, Badge, String)>,
    pub drawing: Drawing,
    pub table: Table,
}

/// Each job's numbers, which its paths repeat without that being a difference.
struct ByDifference(Vec<Vec<String>>);

impl Arrangement for ByDifference {
    fn differs(&self, cells: &[Cell], column: usize) -> bool {
        let plain = |column: usize| {
            let text = cells[column].text.clone();
            if text.contains('/') { self.0[column].iter().fold(text, |text, id| text.replace(id, "%j")) } else { text }
        };
        // A field that one job's files lack is not known to differ.
        let first = cells.iter().position(|cell| cell.place.is_some()).unwrap_or(0);
        let are_unset = cells[first].is_unset && cells[column].is_unset;
        cells[column].place.is_some()
            && !are_unset
            && cells[first].text != cells[column].text
            && plain(first) != plain(column)
    }

    fn section(&self, field: Field, is_changed: bool) -> (u8, &'static str) {
        let is_id = field <= Field::HetJobOffset && field != Field::ArrayTaskThrottle
            || matches!(field, Field::JobIdRaw | Field::Sluid | Field::HetJobIdSet | Field::DbIndex | Field::AllocNode);
        match field.about().group {
            _ if is_id || field.kind() == Kind::Time => (4, "Set aside: ids and clock times"),
            Group::Outcome | Group::Usage | Group::Times
                if is_changed && !matches!(field, Field::TimeLimit | Field::TimeLimitRaw) =>
            {
                (2, "Different in how they went")
            }
            _ if is_changed => (1, "Different in what they asked for and got"),
            _ => (3, "Not known to differ"),
        }
    }
}

pub fn compare(cases: &[JobView], options: &Options, is_aligned_at_start: bool, width: u32) -> Comparison {
    let Some(first) = cases.first() else { return Comparison::default() };
    let id = |case: &JobView| case.summary.written_id(case.job.pool());
    let column = |case: &JobView| Column {
        title: id(case),
        source: outcome::name(case.summary, case.redactor).unwrap_or_default(),
        choice: None,
        is_chosen: false,
    };
    let numbers = |case: &JobView| {
        [Some(id(case)), case.summary.get(Measure::OwnNumber).map(|own| own.to_string())]
            .into_iter()
            .flatten()
            .collect()
    };
    let fields: Vec<_> = cases.iter().map(|case| case.job.latest_values()).collect();
    let mut table = table::build(
        cases.iter().map(column).collect(),
        &fields,
        options,
        &ByDifference(cases.iter().map(numbers).collect()),
        first.redactor,
    );
    if options.search.trim().is_empty() {
        table.sections.insert(0, ("Figures".into(), figure_rows(cases)));
    }
    Comparison {
        verdicts: cases
            .iter()
            .map(|case| (id(case), Badge::new(case.latest.state, case.latest.exit), verdict::of(case)))
            .collect(),
        drawing: aligned(cases, is_aligned_at_start, width),
        table,
    }
}

fn figure_rows(cases: &[JobView]) -> Vec<Row> {
    let figures: Vec<_> = cases.iter().map(figures::list).collect();
    let mut rows: Vec<Row> = Vec::new();
    for (column, figures) in figures.into_iter().enumerate() {
        for figure in figures {
            let place = rows.iter().position(|row| row.name == figure.label).unwrap_or(rows.len());
            if place == rows.len() {
                let cells = vec![Cell::absent(); cases.len()];
                rows.push(Row { name: figure.label, aside: String::new(), meaning: String::new(), cells });
            }
            rows[place].cells[column] = Cell { text: figure.value, note: figure.note, span: 1, ..Cell::default() };
        }
    }
    rows
}

fn aligned(cases: &[JobView], at_start: bool, width: u32) -> Drawing {
    let lane = |case: &JobView| {
        let attempt = &case.latest;
        let origin = if at_start { attempt.start.or(attempt.last_seen()) } else { attempt.submit.or(attempt.start) };
        Lane::new(attempt, None).shifted(-origin.unwrap_or_default().0)
    };
    let lanes: Vec<_> = cases.iter().map(lane).collect();
    let lived = lanes
        .iter()
        .flat_map(|lane| &lane.phases)
        .filter(|phase| phase.kind.has_happened())
        .flat_map(|phase| [phase.from, phase.to]);
    let mut drawing = Drawing::new(width);
    let Some(span) = Span::around(lived.chain([Time(0)])) else { return drawing };
    let axis = Axis::new(Span { to: span.to + span.length() * 0.15, ..span }, width);
    let pitch = BAR_HEIGHT + 24.0;
    drawing.height = (20.0 + pitch * lanes.len() as f64) as u32;
    axis.draw(axis.relative_ticks(), 12.0, drawing.height.into(), &mut drawing);
    for ((lane, case), row) in lanes.iter().zip(cases).zip(0..) {
        let top = 36.0 + pitch * f64::from(row);
        drawing.label("strong", axis.left, top - 5.0, case.summary.written_id(case.job.pool()));
        track::bar(lane, &axis, top, BAR_HEIGHT, &mut drawing);
    }
    drawing
}
