//! The report on many jobs.

use super::{Block, Report};
use crate::query::totals::Tally;
use crate::view::advice::Advice;
use crate::view::format::{counted, with_commas};
use crate::view::list::dashboard::Dashboard;
use crate::view::list::load::Load;

impl Report {
    /// The filter itself is left out, since it may hold part of a name.
    pub fn of_group(dashboard: Dashboard, loaded: usize, load: Option<Load>, advice: Advice) -> Self {
        let tally = |tally: &Tally| format!("{}: {}", tally.badge.text, with_commas(tally.count.into()));
        let mut report = Self { title: counted(dashboard.count.into(), "job"), blocks: Vec::new() };
        if (dashboard.count as usize) < loaded {
            let text = format!("These are only the jobs that passed a filter, out of {}.", with_commas(loaded as u64));
            report.blocks.push(Block::Paragraph(text));
        }
        report.list(dashboard.outcomes.iter().map(tally));
        report.blocks.push(Block::Heading("Totals".into()));
        let totals = dashboard.totals.iter().map(|total| format!("{} {} ({})", total.value, total.what, total.basis));
        report
            .list(totals.chain(
                dashboard.histograms.iter().map(|histogram| format!("{}: {}", histogram.title, histogram.note)),
            ));
        if let Some(load) = load {
            report.blocks.extend([
                Block::Heading("Jobs running and waiting".into()),
                Block::Picture(load.drawing),
                Block::Paragraph(format!("There were {}.", load.in_words)),
            ]);
        }
        if !dashboard.failures.causes.is_empty() {
            report.blocks.push(Block::Heading("Failures".into()));
            report.list(dashboard.failures.causes.iter().map(tally));
            report.blocks.extend(
                dashboard.failures.leads.iter().map(|lead| Block::Paragraph(format!("{} {}", lead.who, lead.what))),
            );
            for (array, line) in dashboard.failed_tasks {
                report
                    .blocks
                    .extend([Block::Paragraph(format!("The failed tasks of array {array}:")), Block::Code(line)]);
            }
        }
        report.advise(advice);
        report
    }
}
