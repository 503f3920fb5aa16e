//! Reads a log line by line, and gathers its errors into blocks.

use super::blocks::Blocks;
use super::classify::{self, Class};
use super::progress::{self, Weigher};
use super::signatures::{MATLAB, Message, R_HALT, general};
use super::signs::Signs;
use super::traceback::{Link, Part, Traceback};
use super::{ErrorBlock, LogErrors, Role, Severity, prefix, shape};
use crate::read::problem::shortened;
use crate::slurm::time::Time;
use crate::text::PlainLines;

/// Ordinary lines are weighed until this much progress follows an error. After that they are only counted.
const WATCHED_PROGRESS: u32 = 400;
const LONGEST_QUOTE: usize = 400;
/// A message comes within this many lines of its heading, even past a banner or other ranks' headings.
const MOST_LINES_TO_MESSAGE: u32 = 16;
/// MATLAB wraps at about 80 columns, so a shorter line is the end of its message.
const SHORTEST_WRAPPED_LINE: usize = 60;
/// MATLAB opens an error with a brace and a backspace.
const MATLAB_ERROR_MARK: &str = "{\u{8}";

/// An error whose message is still to come.
struct Heading {
    block: ErrorBlock,
    link: Option<Link>,
}

/// Lines that quote commands or warnings, in which nothing is an error.
#[derive(Clone, Copy, PartialEq)]
enum Quoted {
    /// The indented lines under Snakemake's `Error in rule` or Nextflow's `Command executed:`.
    Command,
    /// The lines under R's `Warning message:`.
    RWarnings,
}

#[derive(Default)]
pub struct ErrorScanner {
    blocks: Blocks,
    unsuspected: PlainLines,
    progress: u32,
    watched_until: u32,
    weigher: Weigher,
    signs: Signs,
    traceback: Traceback,
    last_exception_line: u32,
    heading: Option<Heading>,
    quoted: Option<Quoted>,
    /// The last ordinary line, if no error has come since.
    previous: String,
    previous_line: u32,
}

impl ErrorScanner {
    /// Takes each line of output in turn, without colour codes or its line break.
    pub fn push_line(&mut self, text: &str, line: u32) {
        let suspect = self.suspect_part(text);
        let is_in_block = self.traceback.is_open() || self.heading.is_some() || self.quoted.is_some();
        let is_watching = self.progress < self.watched_until || self.signs.is_undecided();
        if suspect.is_none() && !is_in_block && !is_watching {
            self.progress = self.progress.saturating_add(1);
            return self.remember(text, line);
        }
        let text = suspect.unwrap_or_else(|| classify::visible_part(text));
        if !self.read_block_line(text, line, suspect.is_some()) {
            let weight = self.weigher.weigh(text);
            self.progress = self.progress.saturating_add(weight);
            self.signs.note_line(text, weight);
            self.remember(text, line);
        }
    }

    pub fn finish(mut self) -> LogErrors {
        self.close_heading();
        self.push_hint();
        LogErrors {
            blocks: self.blocks.into_vec(),
            progress: self.progress,
            is_job_log: self.signs.is_job_log(),
            spool_job_id: self.signs.spool_job_id,
        }
    }

    fn suspect_part<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        if self.unsuspected.contains(text) {
            return None;
        }
        let suspect = classify::suspect_part(text);
        if suspect.is_none() {
            self.unsuspected.insert(text);
        }
        suspect
    }

    fn remember(&mut self, text: &str, line: u32) {
        if progress::has_words(text) {
            self.previous.clear();
            self.previous.push_str(&text[..text.floor_char_boundary(2 * LONGEST_QUOTE)]);
            self.previous_line = line;
        }
    }

    /// Returns false for a line that is no part of any error.
    fn read_block_line(&mut self, text: &str, line: u32, is_suspect: bool) -> bool {
        self.signs.note_spool_path(text);
        let message = prefix::strip(text);
        let class = if is_suspect { classify::classify(text) } else { None };
        if let Some(class) = class
            && self.cuts_in(class)
        {
            self.open_block(text, line, class, None);
            return true;
        }
        if self.read_quoted(text) {
            return true;
        }
        match self.traceback.read(message) {
            Part::Outside => {}
            Part::Inside => {
                // `Unhandled exception occurred:` only announces the traceback.
                self.heading.take_if(|heading| *heading.block.signature == general::ERROR_MESSAGE);
                self.close_heading();
                self.previous.clear();
                return true;
            }
            Part::Exception { severity, link } => {
                let signature = classify::exception_signature(text);
                self.open_block(text, line, Class { signature, severity: severity.max(signature.severity) }, link);
                return true;
            }
        }
        if self.read_message(text, line, class) {
            return true;
        }
        let Some(class) = class else { return false };
        self.signs.note_complaint(text);
        if class.signature.role == Role::Noise {
            self.weigher.note_error();
            self.signs.note_line(text, 0);
        } else if class.is_frame() {
            self.read_frame_under_message(class);
        } else {
            let link = message.trim_start().starts_with("Caused by: ").then_some(Link::Cause);
            self.open_block(text, line, class, link);
        }
        true
    }

    /// A kill can be printed in the middle of anything, and a death among R's warnings.
    fn cuts_in(&self, class: Class) -> bool {
        class.signature.role == Role::Kill
            || class.severity == Severity::Fatal && self.quoted == Some(Quoted::RWarnings)
    }

    fn read_quoted(&mut self, text: &str) -> bool {
        let is_indented = text.is_empty() || text.starts_with([' ', '\t']);
        let is_inside = match self.quoted {
            Some(Quoted::Command) => is_indented,
            Some(Quoted::RWarnings) => {
                let is_numbered = text.split_once(": ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
                is_indented || is_numbered || text.starts_with("In ")
            }
            None => false,
        };
        if is_inside {
            return true;
        }
        self.quoted = None;
        if text.starts_with("Error in rule ") || text.starts_with("Command executed:") {
            self.quoted = Some(Quoted::Command);
        } else if text.trim_start_matches("In addition: ").starts_with("Warning message") {
            self.quoted = Some(Quoted::RWarnings);
        }
        false
    }

    fn new_block(&self, text: &str, line: u32, class: Class) -> ErrorBlock {
        let time = text.split_once(" CANCELLED AT ").and_then(|(_, time)| time.split(' ').next());
        let unmarked = text.split_once(MATLAB_ERROR_MARK).map_or(text, |(_, message)| message);
        ErrorBlock {
            line,
            quote: shortened(unmarked.trim(), LONGEST_QUOTE).into(),
            signature: class.signature,
            severity: class.severity,
            progress: self.progress,
            last_progress: self.progress,
            is_recurring: false,
            cancelled_at: time.and_then(Time::parse_standard),
            template: progress::template(prefix::strip(text)),
        }
    }

    fn open_block(&mut self, text: &str, line: u32, class: Class, link: Option<Link>) {
        self.close_heading();
        if class.signature.role == Role::Wrapper {
            self.push_hint();
        }
        if *class.signature == R_HALT {
            self.blocks.note_r_halt(self.progress);
        }
        self.previous.clear();
        let block = self.new_block(text, line, class);
        let is_unfinished = text.trim_end().ends_with(':') && block.role() != Role::Wrapper;
        self.heading = Some(Heading { block, link });
        if class.signature.message == Message::Here && !is_unfinished {
            self.close_heading();
        }
    }

    /// Takes the line as the message of the heading before it, if there is one and the line can be that.
    fn read_message(&mut self, text: &str, line: u32, class: Option<Class>) -> bool {
        let Some(Heading { block, .. }) = &mut self.heading else { return false };
        let role = class.map(|class| class.signature.role);
        let is_explanation = text.contains("what():");
        let is_own_error = matches!(role, Some(Role::Kill | Role::Wrapper | Role::Fallout)) && !is_explanation;
        if is_own_error && block.signature.message == Message::Below {
            // The heading is that error's, and says nothing by itself.
            self.heading = None;
            return false;
        }
        let is_wrapped = block.signature.message == Message::Wrapped;
        let has_message = block.quote.as_written().contains('\n');
        if is_wrapped && has_message && (!progress::has_words(text) || class.is_some_and(Class::is_frame)) {
            self.close_heading();
            return false;
        }
        let is_repeat = progress::template(prefix::strip(text)) == block.template && progress::has_words(text);
        if is_own_error || line.saturating_sub(block.line) > MOST_LINES_TO_MESSAGE {
            self.close_heading();
            return false;
        }
        // VASP draws the word ERROR in large letters.
        if is_repeat || role == Some(Role::Noise) || text.chars().all(|c| !c.is_alphanumeric() || "ERO".contains(c)) {
            return true;
        }
        let message = shortened(text.trim_matches([' ', '\t', '|']), LONGEST_QUOTE);
        if block.signature.message == Message::Below {
            block.line = line;
            block.quote = message.into();
        } else {
            let joint = if has_message { ' ' } else { '\n' };
            let quote = format!("{}{joint}{message}", block.quote.as_written());
            block.quote = shortened(&quote, 2 * LONGEST_QUOTE).into();
        }
        block.template ^= progress::template(text).rotate_left(1);
        if let Some(class) = class
            && !class.signature.is_general()
            && (block.signature.is_general() || block.signature.message != Message::Here)
        {
            block.signature = class.signature;
            block.severity = block.severity.max(class.severity);
        }
        let goes_on = is_wrapped && text.len() >= SHORTEST_WRAPPED_LINE && !text.trim_end().ends_with('.');
        if !goes_on {
            self.close_heading();
        }
        true
    }

    fn close_heading(&mut self) {
        let Some(Heading { mut block, link }) = self.heading.take() else { return };
        // A label with nothing after it, as under a command's empty output.
        if block.quote.as_written().eq_ignore_ascii_case("error:") {
            block.severity = Severity::Hint;
        }
        let line = block.line;
        if block.severity >= Severity::Error {
            self.signs.note_error();
            self.weigher.note_error();
        }
        let is_exception =
            block.severity >= Severity::Exception || *block.signature == general::EXCEPTION || link.is_some();
        // Java prints `Caused by:` under a launcher's error too, and that is no cause of the compiler's.
        let is_compiler_error = *block.signature == general::COMPILER_ERROR;
        match link {
            Some(link) => self.blocks.push_chained(block, self.last_exception_line, link),
            None => self.blocks.push(block),
        }
        if is_exception && !is_compiler_error {
            self.last_exception_line = line;
        }
        self.watched_until = self.progress.saturating_add(WATCHED_PROGRESS);
    }

    /// MATLAB prints its message first, and then `Error in fit (line 12)` for each frame. Gaussian closes
    /// its message with `Error termination`.
    fn read_frame_under_message(&mut self, class: Class) {
        let progress = self.progress;
        match self.blocks.last_mut() {
            Some(error) if error.role() == Role::Root && progress - error.last_progress < progress::LOOP_LINE => {
                error.severity = error.severity.max(class.severity);
                error.last_progress = progress;
            }
            _ => self.push_previous(class),
        }
        self.previous.clear();
    }

    /// Keeps the last line before a failure or the end of the log, if it reads like a reason.
    fn push_hint(&mut self) {
        if self.previous.contains(MATLAB_ERROR_MARK) {
            self.push_previous(Class { signature: &MATLAB, severity: MATLAB.severity });
        } else if shape::is_hint(&self.previous) && prefix::level(&self.previous).is_none() {
            self.push_previous(Class { signature: &general::COMPLAINT, severity: Severity::Hint });
        }
    }

    fn push_previous(&mut self, class: Class) {
        let text = classify::visible_part(&self.previous);
        if !text.is_empty() {
            self.heading = Some(Heading { block: self.new_block(text, self.previous_line, class), link: None });
            self.close_heading();
        }
    }
}
