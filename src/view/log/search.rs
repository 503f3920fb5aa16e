//! Finds text in a log. It looks at what is shown, so a hidden name can't be found by searching for it.

use super::show_lines;
use crate::privacy::Redactor;
use crate::read::excerpt::FileLine;
use crate::view::format::with_commas;
use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Error,
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    Previous,
    Next,
}

/// Part of a line.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Piece {
    pub text: String,
    pub is_match: bool,
}

/// Plain text, in which A to Z match in either case. An empty one matches nothing.
pub struct Search(Option<AhoCorasick>);

impl Search {
    pub fn new(text: &str) -> Self {
        if text.is_empty() {
            return Self(None);
        }
        Self(AhoCorasick::builder().ascii_case_insensitive(true).build([text]).ok())
    }

    /// The numbers of the lines that match.
    pub fn matching_lines(&self, lines: &[FileLine], redactor: Redactor) -> Vec<u32> {
        let Some(finder) = &self.0 else { return Vec::new() };
        let shown = lines.iter().zip(show_lines(lines, redactor));
        shown.filter(|(_, text)| finder.is_match(text)).map(|(line, _)| line.number).collect()
    }

    pub fn split(&self, text: &str) -> Vec<Piece> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for found in self.0.iter().flat_map(|finder| finder.find_iter(text)) {
            pieces.push(Piece { text: text[start..found.start()].into(), is_match: false });
            pieces.push(Piece { text: text[found.range()].into(), is_match: true });
            start = found.end();
        }
        pieces.push(Piece { text: text[start..].into(), is_match: false });
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub line: Option<u32>,
    /// What to tell the user.
    pub note: String,
}

impl Found {
    pub fn at(line: u32) -> Self {
        Self { line: Some(line), note: format!("Line {}", with_commas(line.into())) }
    }

    pub fn after_wrapping(line: u32, direction: Direction) -> Self {
        let number = with_commas(line.into());
        let note = match direction {
            Direction::Previous => format!("Line {number}, the last match"),
            Direction::Next => format!("Line {number}, the first match"),
        };
        Self { line: Some(line), note }
    }

    pub fn nothing(target: &Target, direction: Direction) -> Self {
        let note = match (target, direction) {
            (Target::Error, Direction::Previous) => "No earlier error",
            (Target::Error, Direction::Next) => "No later error",
            (Target::Text(_), _) => "No match",
        };
        Self { line: None, note: note.into() }
    }
}
