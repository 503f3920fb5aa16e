//! A report to pass on. It is built from a list of allowed fields, so that a new field can't slip into it.

mod group;
mod job;
mod usage;
mod write;

use crate::view::advice::Advice;
use crate::view::draw::Drawing;

use serde::{Deserialize, Serialize};

pub const PICTURE_WIDTH: u32 = 860;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Code(String),
    Table {
        header: Vec<String>,
        rows: Vec<Vec<String>>,
    },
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
        match self {
            Self::Markdown => ("Markdown", "report.md", "text/markdown"),
            Self::Text => ("Plain text", "report.txt", "text/plain"),
            Self::Html => ("HTML", "report.html", "text/html"),
        }
    }
}

impl Report {
    /// Tells the reader that the names in it are not the real ones.
    pub fn note_stand_ins(&mut self) {
        self.blocks
            .push(Block::Paragraph("Names of people and projects were replaced by stand-ins such as user1.".into()));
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
