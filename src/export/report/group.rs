//! The report on many jobs.

use super::{Block, PICTURE_WIDTH, Report};
use crate::query::Jobs;
use crate::query::selection::Selection;
use crate::view::format::{counted, with_commas};
use crate::view::list::dashboard::{self, Dashboard, Distributions};
use crate::view::list::failures::{Depth, FailureLine, Failures};
use crate::view::list::load::{self, LoadUnit};
use crate::view::list::totals::Total;

impl Report {
    /// The filter itself is left out, since it may hold part of a name.
    pub fn of_group(jobs: Jobs, selection: &Selection) -> Self {
        let dashboard = Dashboard::new(jobs, selection);
        let mut report = Self { title: counted(dashboard.count, "job"), blocks: Vec::new() };
        if selection.jobs.len() < jobs.store.jobs.len() {
            let loaded = jobs.store.jobs.iter().map(|job| u64::from(job.job_count())).sum();
            report.blocks.push(Block::Paragraph(format!("Filtered from {}.", counted(loaded, "job"))));
        }
        report.list(dashboard.outcomes.into_iter().map(|tally| tally.badge.text));
        if let Some(failures) = dashboard.failures {
            report.add_failures(failures);
        }

        let mut usage: Vec<_> = dashboard.hours.iter().map(Total::in_words).collect();
        if let Some(period) = selection.period.filter(|_| !usage.is_empty()) {
            usage.push(format!("Hours are counted from {} to {}.", period.from.readable(), period.to.readable()));
        }
        let distributions = Distributions::new(jobs, selection, PICTURE_WIDTH);
        usage.extend(distributions.lost);
        usage.extend(distributions.histograms.iter().map(|chart| format!("{}: {}", chart.title, chart.note)));
        if !usage.is_empty() {
            report.blocks.extend([Block::Heading("Usage".into()), Block::List(usage)]);
        }
        if dashboard.has_many
            && let Some(load) = load::chart(jobs.each(&selection.jobs), LoadUnit::Jobs, selection.period, PICTURE_WIDTH)
        {
            report.blocks.extend([
                Block::Heading("Jobs running and waiting".into()),
                Block::Picture(load.drawing),
                Block::Paragraph(format!("{}.", load.peaks)),
            ]);
        }
        report.advise(dashboard::advice(jobs, &selection.jobs));
        report
    }

    fn add_failures(&mut self, failures: Failures) {
        self.blocks.push(Block::Heading("Why they failed".into()));
        self.list(failures.groups.iter().map(failure_in_words));
        self.blocks.extend(failures.unlisted.into_iter().chain(failures.note).map(Block::Paragraph));
        if failures.depth == Depth::Counts {
            self.blocks.push(Block::Paragraph("So many jobs were not searched for what the failures share.".into()));
        }
        for line in &failures.arrays.lines {
            let mut text = format!("{} has {} to run again.", line.title, line.count());
            text.extend(line.left_out.iter().map(|left_out| format!(" {left_out}")));
            self.blocks.extend([Block::Paragraph(text), Block::Code(line.option.clone())]);
        }
        self.blocks.extend(failures.arrays.unlisted().map(Block::Paragraph));
    }
}

fn failure_in_words(group: &FailureLine) -> String {
    let mut text = format!("{}: {}.", group.title, with_commas(group.count));
    text.extend(group.error.iter().map(|error| format!(" The logs say “{error}”.")));
    for lead in &group.leads {
        text += &format!(" {}", lead.in_words());
        text.extend(lead.remedy.iter().map(|option| format!(" Avoid it with {option}.")));
    }
    text
}
