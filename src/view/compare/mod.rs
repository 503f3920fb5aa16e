//! Two or more jobs side by side, for "it worked yesterday".

mod fields;
mod same;

use crate::slurm::time::Time;
use crate::view::draw::Drawing;
use crate::view::draw::axis::{Axis, Span};
use crate::view::fields::cell::Cell;
use crate::view::fields::table::{Options, Row, Section, Table};
use crate::view::figures;
use crate::view::job::JobView;
use crate::view::outcome::Badge;
use crate::view::timeline::phases::Lane;
use crate::view::timeline::track::{self, BAR_HEIGHT};
use crate::view::verdict;
use serde::{Deserialize, Serialize};

/// More columns than this can't be read side by side.
pub const MAX_COMPARED: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparedJob {
    pub id: String,
    pub badge: Badge,
    pub verdict: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub jobs: Vec<ComparedJob>,
    pub drawing: Drawing,
    pub table: Table,
}

pub fn compare(jobs: &[JobView], options: &Options, is_aligned_at_start: bool, width: u32) -> Comparison {
    if jobs.is_empty() {
        return Comparison::default();
    }
    let mut table = fields::table(jobs, options);
    let rows = figure_rows(jobs);
    if options.search.trim().is_empty() && !rows.is_empty() {
        table.varying.insert(0, Section { title: "Figures".into(), rows });
    }
    let describe = |job: &JobView| ComparedJob {
        id: job.summary.written_id(job.job.pool()),
        badge: Badge::new(job.latest.state, job.latest.exit),
        verdict: verdict::in_words(job),
    };
    Comparison {
        jobs: jobs.iter().map(describe).collect(),
        drawing: timelines(jobs, is_aligned_at_start, width),
        table,
    }
}

/// A row for each figure that any of the jobs has.
fn figure_rows(jobs: &[JobView]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (column, job) in jobs.iter().enumerate() {
        for figure in figures::list(job) {
            let position = rows.iter().position(|row| row.name == figure.label).unwrap_or(rows.len());
            if position == rows.len() {
                let cells = vec![Cell::blank("not known"); jobs.len()];
                rows.push(Row { name: figure.label, cells, ..Row::default() });
            }
            rows[position].cells[column] = Cell { text: figure.value, note: figure.note, ..Cell::default() };
        }
    }
    rows
}

/// Each job's latest attempt, with its submit or its start at zero.
fn timelines(jobs: &[JobView], at_start: bool, width: u32) -> Drawing {
    let lane = |job: &JobView| {
        let attempt = &job.latest;
        let origin = if at_start { attempt.start.or(attempt.last_seen()) } else { attempt.submit.or(attempt.start) };
        Lane::new(attempt, None).with_nodes(attempt, job.redactor).shifted(-origin.unwrap_or_default().0)
    };
    let lanes: Vec<_> = jobs.iter().map(lane).collect();
    let past = lanes.iter().flat_map(|lane| &lane.phases).filter(|phase| phase.kind.has_happened());
    let mut drawing = Drawing::new(width);
    let Some(span) = Span::around(past.flat_map(|phase| [phase.from, phase.to]).chain([Time(0)])) else {
        return drawing;
    };
    let axis = Axis::new(Span { to: span.to + span.length() * 0.15, ..span }, width);
    let pitch = BAR_HEIGHT + 22.0;
    drawing.height = (20.0 + pitch * lanes.len() as f64) as u32;
    axis.draw(axis.relative_ticks(), 12.0, drawing.height.into(), &mut drawing);
    for (row, (lane, job)) in lanes.iter().zip(jobs).enumerate() {
        let top = 36.0 + pitch * row as f64;
        drawing.label("strong halo", axis.left, top - 5.0, job.summary.written_id(job.job.pool()));
        track::draw_bar(lane, &axis, top, &mut drawing);
    }
    drawing
}
