//! The report on a period's usage.

use super::{Block, PICTURE_WIDTH, Report};
use crate::query::load::LoadUnit;
use crate::query::terms::with_period;
use crate::view::format::counted;
use crate::view::list::totals::{self, Total};
use crate::view::nodes::report::Sentence;
use crate::view::usage::capacity::{CapacityView, SupplyCell};
use crate::view::usage::chart::Chart;
use crate::view::usage::table::{Cell, Options, Row, UsageTable};
use crate::view::usage::{Usage, leads, period};

/// On each level. The CSV has every row.
const MAX_ROWS: usize = 100;

impl Report {
    pub fn on_usage(usage: Usage, bad_nodes: &[Sentence]) -> Self {
        let when = usage.selection.period.or(usage.covered).map(|period| format!(", {}", period::name(period)));
        let mut report = Self { title: format!("Usage{}", when.unwrap_or_default()), blocks: Vec::new() };
        let (filter, is_hiding) = (with_period(&usage.selection.filter, ""), usage.jobs.redactor.is_hiding());
        if !filter.is_empty() {
            // A filter may hold part of a name.
            let filter = if is_hiding { "a filter".into() } else { format!("the filter {filter}") };
            report.blocks.push(Block::Paragraph(format!("Only the jobs that pass {filter}.")));
        }
        let (totals, capacity) = (&usage.table.whole.totals, CapacityView::new(usage));
        let mut summary = vec![counted(totals.jobs as u64, "job")];
        summary.extend(totals::hours(totals).iter().map(Total::in_words));
        summary.extend(capacity.shares.iter().map(|share| format!("{share} allocated, {}", capacity.period)));
        report.list(summary.into_iter());

        let leads = [leads::about_jobs(usage), leads::about_nodes(bad_nodes)].concat();
        if !leads.is_empty() {
            report.blocks.push(Block::Heading("Worth a look".into()));
            report.list(leads.iter().map(|lead| format!("{}: {}", lead.badge.text, lead.in_words())));
        }
        for unit in usage.units().into_iter().filter(|unit| *unit != LoadUnit::Jobs) {
            if let Some(chart) = Chart::new(usage, unit, PICTURE_WIDTH) {
                let heading = Block::Heading(format!("{} over time", unit.name()));
                report.blocks.extend([heading, Block::Picture(chart.drawing)]);
            }
        }
        report.add_groups(UsageTable::new(usage, &Options { limit: MAX_ROWS, ..Options::default() }));
        report.add_partitions(&capacity);
        if is_hiding {
            report.note_stand_ins();
        }
        report
    }

    fn add_groups(&mut self, table: UsageTable) {
        let cell = |cell: &Cell| match &cell.rests_on {
            Some(jobs) => format!("{} ({jobs})", cell.text),
            None => cell.text.clone(),
        };
        let line = |row: &Row| {
            let title = if row.is_second_level { format!("· {}", row.title) } else { row.title.clone() };
            [title].into_iter().chain(row.cells.iter().map(cell)).collect()
        };
        let header = [table.heading.clone()].into_iter().chain(table.columns.iter().map(|it| it.title().into()));
        self.blocks.extend([
            Block::Heading("Where the hours went".into()),
            Block::Table {
                header: header.collect(),
                rows: table.rows.iter().chain([&table.total]).map(line).collect(),
            },
            Block::Paragraph("A figure that is known for only some of the jobs says for how many.".into()),
        ]);
        if table.unlisted > 0 {
            self.blocks
                .push(Block::Paragraph(format!("Not listed: {}.", counted(table.unlisted as u64, "smaller group"))));
        }
        self.blocks.extend(table.note.map(Block::Paragraph));
    }

    fn add_partitions(&mut self, capacity: &CapacityView) {
        let mut rows = Vec::new();
        for line in capacity.partitions.iter().filter(|line| line.cells.iter().any(|cell| !cell.share.is_empty())) {
            let cells = line.cells.iter().flat_map(|SupplyCell { count, share, .. }| [count.clone(), share.clone()]);
            rows.push([line.title.clone()].into_iter().chain(cells).collect());
        }
        if !rows.is_empty() {
            let titles = capacity.units.iter().flat_map(|unit| [unit.name(), "Allocated"]);
            let header = ["Partition"].into_iter().chain(titles).map(String::from).collect();
            self.blocks.extend([Block::Heading("Capacity".into()), Block::Table { header, rows }]);
        }
    }
}
