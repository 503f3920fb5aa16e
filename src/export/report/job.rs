//! The report on one job.

use super::{Block, PICTURE_WIDTH, Report};
use crate::slurm::field::Field;
use crate::view::fields::Captures;
use crate::view::figures::Figure;
use crate::view::findings::Finding;
use crate::view::job::JobView;
use crate::view::overview;
use crate::view::timeline::Timeline;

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

impl Report {
    pub fn of_job(job: &JobView) -> Self {
        let overview = overview::describe_for_sharing(job);
        let title = format!("Job {} {}", overview.id, overview.name).trim().into();
        let mut report =
            Self { title, blocks: vec![Block::Heading("What happened".into()), Block::Paragraph(overview.verdict)] };
        let mut findings = overview.findings.into_iter();
        if overview.has_lead
            && let Some(lead) = findings.next()
        {
            report.blocks.extend(finding_blocks(lead));
        }
        report.advise(overview.advice);
        if !overview.figures.is_empty() {
            report.blocks.push(Block::Heading("Figures".into()));
            report.list(overview.figures.iter().map(figure_line));
        }
        for finding in findings {
            report.blocks.push(Block::Heading(finding.topic.clone()));
            report.blocks.extend(finding_blocks(finding));
        }
        let timeline = Timeline::new(job, &Captures::of_job(job.job));
        if let Some(picture) = timeline.picture(None, PICTURE_WIDTH, None) {
            report.blocks.push(Block::Heading(format!("Timeline, in {}", timeline.clock)));
            report.blocks.push(Block::Picture(picture.drawing));
            report.list(timeline.in_words().into_iter());
        }
        let fields: Vec<_> = ALLOWED_FIELDS
            .iter()
            .filter_map(|field| Some(format!("{}={}", field.name(), job.field(*field)?)))
            .collect();
        if !fields.is_empty() {
            report.blocks.extend([Block::Heading("Key fields".into()), Block::List(fields)]);
        }
        report
    }
}

fn figure_line(Figure { label, value, note, .. }: &Figure) -> String {
    if note.is_empty() { format!("{label}: {value}") } else { format!("{label}: {value} ({note})") }
}

fn finding_blocks(finding: Finding) -> Vec<Block> {
    let mut blocks = vec![Block::Paragraph(format!("{} {}", finding.text, finding.detail).trim().into())];
    if let (Some(quote), Some(from)) = (finding.quote, finding.quoted_from) {
        blocks.extend([Block::Paragraph(format!("From {}:", from.in_words())), Block::Code(quote)]);
    }
    if !finding.next.is_empty() {
        blocks.push(Block::Paragraph(format!("What to do: {}", finding.next)));
    }
    blocks.extend(finding.command.map(Block::Code));
    blocks
}
