//! A report to pass on. It is built from a list of allowed fields, so that a new field can't slip into it.

mod write;

use crate::analysis::advice::Advice;
use crate::analysis::case::Case;
use crate::analysis::draw::Drawing;
use crate::analysis::fields::Captures;
use crate::analysis::many::dashboard::Dashboard;
use crate::analysis::many::load::Load;
use crate::analysis::many::totals::Tally;
use crate::analysis::overview;
use crate::analysis::timeline::Timeline;
use crate::slurm::amount::{counted, with_commas};
use crate::slurm::field::Field;
use serde::{Deserialize, Serialize};

pub const PICTURE_WIDTH: u32 = 860;
/// Nothing here is free text, a path or a person.
const ALLOWED_FIELDS: &[Field] = &[
    Field::State,
    Field::Reason,
    Field::ExitCode,
    Field::DerivedExitCode,
    Field::Restarts,
    Field::RunTime,
    Field::TimeLimit,
    Field::Partition,
    Field::Qos,
    Field::NodeList,
    Field::NumTasks,
    Field::ReqTres,
    Field::AllocTres,
    Field::Tres,
    Field::ReqMem,
    Field::TotalCpu,
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Code(String),
    /// Left out of the forms that are only text, in which a list says the same.
    Picture(Drawing),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReportFormat {
    #[default]
    Markdown,
    Text,
    Html,
}

impl ReportFormat {
    pub const ALL: [Self; 3] = [Self::Markdown, Self::Text, Self::Html];

    /// Its name, its file's name and its media type.
    pub fn about(self) -> (&'static str, &'static str, &'static str) {
        [
            ("Markdown", "report.md", "text/markdown"),
            ("Plain text", "report.txt", "text/plain"),
            ("HTML", "report.html", "text/html"),
        ][self as usize]
    }
}

impl Report {
    pub fn of_job(case: &Case) -> Self {
        let overview = overview::of(case);
        let mut report = Self {
            title: format!("Job {} {}", overview.id, overview.name).trim().into(),
            blocks: vec![Block::Paragraph(overview.verdict)],
        };
        let figures = overview.figures.iter().filter(|figure| figure.is_known);
        report.list(
            figures.map(|figure| format!("{}: {} ({})", figure.label, figure.value, figure.note).replace(" ()", "")),
        );

        report.blocks.extend(overview.findings.first().map(|_| Block::Heading("Findings".into())));
        for finding in overview.findings {
            report.blocks.push(Block::Paragraph(format!("{}. {}", finding.topic, finding.text)));
            report.blocks.extend(finding.quote.map(Block::Code));
            report.blocks.push(Block::Paragraph(format!("Next: {}", finding.next.replace(" here", " on Jobscope"))));
            report.blocks.extend(finding.command.map(Block::Code));
        }
        report.advise(overview.advice);

        let timeline = Timeline::of(case, &Captures::of_job(case.job));
        if let Some(picture) = timeline.picture(None, PICTURE_WIDTH, None) {
            report
                .blocks
                .extend([Block::Heading(format!("Timeline, in {}", timeline.clock)), Block::Picture(picture.drawing)]);
            report.list(timeline.in_words().into_iter());
        }
        report.blocks.push(Block::Heading("Key fields".into()));
        report
            .list(ALLOWED_FIELDS.iter().filter_map(|field| Some(format!("{}={}", field.name(), case.field(*field)?))));
        report
    }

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

    fn list(&mut self, items: impl Iterator<Item = String>) {
        self.blocks.extend(Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty()).map(Block::List));
    }

    fn advise(&mut self, advice: Advice) {
        if !advice.lines.is_empty() {
            self.blocks.extend([Block::Heading("Next request".into()), Block::Code(advice.lines.join("\n"))]);
            self.list(
                advice.reasons.into_iter().chain(
                    advice.savings.into_iter().map(|saving| format!("Saved, had they asked for this: {saving}")),
                ),
            );
        }
    }
}
