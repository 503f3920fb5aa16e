//! Text that could not be read, with its line and the cause.

use crate::slurm::field::Kind;

/// A file with more than this has something wrong with all of it.
pub const MAX_PROBLEMS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub line: u32,
    pub message: String,
}

#[derive(Default)]
pub struct Problems {
    list: Vec<Problem>,
    /// Whether the lines since the last problem have all been unreadable or blank.
    in_run: bool,
    topics: Vec<String>,
}

impl Problems {
    pub fn add(&mut self, line: u32, message: String) {
        if self.list.len() < MAX_PROBLEMS {
            self.list.push(Problem { line, message });
        } else if self.list.len() == MAX_PROBLEMS {
            let message = format!("More problems follow. The limit is {MAX_PROBLEMS} for each file.");
            self.list.push(Problem { line, message });
        }
    }

    /// A run of unreadable lines is one problem.
    pub fn unreadable(&mut self, line: u32, message: impl FnOnce() -> String) {
        if !std::mem::replace(&mut self.in_run, true) {
            self.add(line, message());
        }
    }

    pub fn is_in_run(&self) -> bool {
        self.in_run
    }

    pub fn end_run(&mut self) {
        self.in_run = false;
    }

    /// Reports only the first problem of its topic in the file.
    pub fn once(&mut self, topic: &str, line: u32, message: impl FnOnce() -> String) {
        if self.topics.len() <= MAX_PROBLEMS && !self.topics.iter().any(|seen| seen == topic) {
            self.topics.push(topic.into());
            self.add(line, message());
        }
    }

    pub fn bad_value(&mut self, line: u32, name: &str, kind: Kind, text: &str) {
        let expected = match kind {
            Kind::Time => {
                "a time that can be placed. That needs seconds and a clear order of day and month, as in \
                 2026-05-02T16:14:30; spreadsheets often lose them"
            }
            Kind::Duration => "a duration such as 1-02:03:04",
            Kind::State => "a job state",
            Kind::Exit => "an exit code such as 1:0",
            _ => "a number as Slurm writes it",
        };
        self.once(name, line, || {
            format!("{name} is “{}”, which is not {expected}. Such values are shown but not used.", brief(text))
        });
    }

    /// Reports a record that has bytes which were not UTF-8.
    pub fn check_encoding(&mut self, line: u32, text: &str) {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            self.once("encoding", line, || {
                "Some text here is not UTF-8, and shows as �. Save the file as UTF-8.".into()
            });
        }
    }

    pub fn into_list(mut self) -> Vec<Problem> {
        let listed = self.list.len().min(MAX_PROBLEMS);
        self.list[..listed].sort_by_key(|problem| problem.line);
        self.list
    }
}

/// At most `limit` bytes of `text`. It is cut between words, since half a name could not be found and hidden.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}…", text[..text.floor_char_boundary(limit)].trim_end_matches(|c: char| !" /|,=:".contains(c)))
}

fn brief(text: &str) -> String {
    shortened(text, 60)
}
