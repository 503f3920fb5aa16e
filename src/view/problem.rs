//! What could not be read, in words.

use crate::privacy::Redactor;
use crate::read::problem::Problem;
use crate::store::record::Place;
use crate::store::source::Source;
use serde::{Deserialize, Serialize};

/// A problem as the page and the export show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileProblem {
    pub file: String,
    pub place: Place,
    pub message: String,
}

pub fn list_problems(source: &Source, redactor: Redactor) -> impl Iterator<Item = FileProblem> {
    source.problems().map(move |problem| FileProblem {
        file: redactor.show(&source.name),
        place: Place { source: source.id, line: problem.line },
        message: problem.shown(redactor),
    })
}

impl Problem {
    /// Users' text stands between curly quotes, and only that is masked: a login may be a plain English word.
    fn shown(&self, redactor: Redactor) -> String {
        let quoted = self.message.split_once('“').and_then(|(before, rest)| Some((before, rest.rsplit_once('”')?)));
        quoted.map_or_else(
            || self.message.clone(),
            |(before, (text, after))| format!("{before}“{}”{after}", redactor.show(&text.into())),
        )
    }
}
