//! A report to pass on. It is built from a list of allowed fields, so that a new field can't slip into it.

mod group;
mod write;

use crate::view::advice::Advice;
use crate::view::draw::Drawing;
use crate::view::fields::Captures;
use crate::view::job::JobView;

use crate::view::overview;
use crate::view::timeline::Timeline;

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
    pub fn of_job(case: &JobView) -> Self {
        let overview = overview::describe(case);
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

        let timeline = Timeline::new(case, &Captures::of_job(case.job));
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
