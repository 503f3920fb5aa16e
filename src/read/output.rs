//! Sorts the lines that no reader takes into logs.
//!
//! A job's own file is one log. A paste may hold several: each that a command such as `cat fit.out` shows, and among
//! the loose lines around those, one for each job or file that they name.

use super::log::{LogLine, LogPart};
use super::pasted_log::{LogBuilder, named_job};
use super::prompt::Prompt;
use super::prose::{ProseFilter, introduced_log};
use crate::slurm::id::JobId;

/// Loose lines wait for the end of the file, which shows whether it is a ticket. More than this are one long log.
const MOST_HELD_LINES: usize = 1000;
const MOST_HELD_BYTES: usize = 128 << 10;

/// The lines that are under no command that shows a file.
enum Loose {
    Held { lines: Vec<LogLine>, bytes: usize },
    Streamed(Box<LogBuilder>),
}

impl Default for Loose {
    fn default() -> Self {
        Self::Held { lines: Vec::new(), bytes: 0 }
    }
}

#[derive(Default)]
pub struct Output {
    /// A file with a log's name is taken as a program wrote it, unless it starts with a prompt.
    pub is_named_as_log: bool,
    has_script: bool,
    last_prompt: Option<LogLine>,
    loose: Loose,
    /// The file that the last prompt shows.
    shown: Option<LogBuilder>,
    shown_before: Vec<LogPart>,
}

impl Output {
    pub fn push(&mut self, text: &str, line: u32) {
        let is_own_file = self.is_named_as_log && self.last_prompt.is_none();
        if is_own_file && let Loose::Streamed(log) = &mut self.loose {
            return log.push(text, line);
        }
        if let Some(prompt) = Prompt::parse(text) {
            self.close_shown();
            if let Prompt::ShowsFile(path) = prompt {
                self.shown = Some(LogBuilder::new(Some(path), ProseFilter::under_command(line)));
            }
            self.last_prompt = Some(LogLine { line, text: text.into() });
        } else if let Some(log) = &mut self.shown {
            log.push_pasted(text, line);
        } else if is_own_file {
            let mut log = LogBuilder::default();
            log.push(text, line);
            self.loose = Loose::Streamed(log.into());
        } else {
            self.push_loose(text, line);
        }
    }

    fn push_loose(&mut self, text: &str, line: u32) {
        let is_ticket = self.is_ticket();
        match &mut self.loose {
            Loose::Streamed(log) if is_ticket => log.push_pasted(text, line),
            Loose::Streamed(log) => log.push(text, line),
            Loose::Held { lines, bytes } => {
                lines.push(LogLine { line, text: text.into() });
                *bytes += text.len();
                if lines.len() > MOST_HELD_LINES || *bytes > MOST_HELD_BYTES {
                    let mut log = LogBuilder::new(None, ProseFilter::new(is_ticket));
                    for held in lines.iter() {
                        if is_ticket { log.push_pasted(&held.text, held.line) } else { log.push(&held.text, held.line) }
                    }
                    self.loose = Loose::Streamed(log.into());
                }
            }
        }
    }

    fn is_ticket(&self) -> bool {
        self.has_script || self.last_prompt.is_some()
    }

    fn close_shown(&mut self) {
        self.shown_before.extend(self.shown.take().filter(|log| !log.is_empty()).map(LogBuilder::finish));
    }

    /// A script has been read. If it is the file that the last prompt shows, what follows it is loose again.
    pub fn note_script(&mut self) {
        self.has_script = true;
        self.shown.take_if(|log| log.is_empty());
    }

    /// The last line that may be a command, typed with or without a prompt.
    pub fn last_command(&self) -> Option<&LogLine> {
        let last_loose = match &self.loose {
            Loose::Held { lines, .. } => lines.last(),
            Loose::Streamed(_) => None,
        };
        last_loose.into_iter().chain(&self.last_prompt).max_by_key(|last| last.line)
    }

    /// How many files its commands have shown so far.
    pub fn shown_count(&self) -> usize {
        self.shown_before.len()
    }

    /// The logs, of which there is at least one. `has_records` says that the file has records of jobs too.
    pub fn finish(mut self, has_records: bool) -> Vec<LogPart> {
        self.close_shown();
        let is_ticket = has_records || self.is_ticket();
        let mut parts = match self.loose {
            Loose::Held { lines, .. } => split_by_job(&lines, is_ticket),
            Loose::Streamed(log) => vec![log.finish()],
        };
        parts.append(&mut self.shown_before);
        parts
    }
}

/// Makes a log for each file that the prose introduces, and for each job that the lines name.
fn split_by_job(lines: &[LogLine], is_ticket: bool) -> Vec<LogPart> {
    let gather = |lines: &[LogLine], name: Option<&str>| {
        let mut log = LogBuilder::new(name, ProseFilter::new(is_ticket));
        lines.iter().for_each(|held| log.push_pasted(&held.text, held.line));
        log.finish()
    };
    let mut parts = Vec::new();
    let (mut start, mut name) = (0, None);
    let mut last_named: Option<(usize, JobId)> = None;
    for (index, held) in lines.iter().enumerate() {
        if let Some(file) = introduced_log(&held.text).filter(|file| name != Some(*file)) {
            parts.push(gather(&lines[start..index], name));
            (start, name, last_named) = (index, Some(file), None);
        }
        let Some(job) = named_job(&held.text) else { continue };
        if let Some((last, _)) = last_named.filter(|(_, last_job)| *last_job != job) {
            // Slurm's messages come at a log's end, so the next log starts at the first blank line after them.
            let after_blank = (last + 1..=index).find(|at| lines[*at].line - lines[at - 1].line > 1);
            let end = after_blank.unwrap_or(last + 1);
            parts.push(gather(&lines[start..end], name.take()));
            start = end;
        }
        last_named = Some((index, job));
    }
    parts.push(gather(&lines[start..], name));
    parts
}
