//! JSON from `scontrol`, `squeue`, `sacct` and slurmrestd, read one job at a time.
//!
//! A document is `{ …, "jobs": [ job, … ], … }`. Jobs that `jq` has taken out of theirs, singly or as a list, are
//! read too.

mod document;
mod job;
mod leaves;
mod spelling;

use super::LOOKAHEAD;
use super::line::count_lines;
use super::problem::{NothingRead, ProblemKind};
use super::reader::{Context, Input, Next, Reader, Stream, Taken};
use document::Document;

/// How deep in other JSON Slurm's is looked for. Each level reads the same text again.
const MAX_WRAPPING: usize = 6;
/// If none of this many first lines has quote marks or colour, the rest are taken to have none.
const SAMPLE_LINES: usize = 8;

#[derive(Default)]
pub struct JsonReader {
    document: Option<Document>,
    /// The last line of each piece of other JSON that this line is inside.
    other_json: Vec<u32>,
}

impl Reader for JsonReader {
    fn may_start_with(&self, byte: u8) -> bool {
        matches!(byte, b'{' | b'[')
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        // Most lines that start with a bracket are a log's: `[2026-05-02 09:40:00] step 12`.
        if input.text.strip_prefix('[').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric())) {
            return None;
        }
        self.other_json.retain(|last_line| *last_line >= input.number);
        if self.other_json.len() >= MAX_WRAPPING {
            return None;
        }
        let cleaned = cleaned(input);
        let text = cleaned.as_deref().unwrap_or(input.view);
        let start = text.find(['{', '['])?;
        let document = match Document::open(&text[start..]) {
            Ok(document) => document,
            Err(other) => {
                let lines = if cleaned.is_some() { count_lines(text) } else { other.lines };
                self.other_json.push(input.number.saturating_add(lines));
                return None;
            }
        };
        context.file.why_empty.get_or_insert(NothingRead::JsonWithoutJobs);
        if cleaned.is_some() {
            return Some(read_cleaned(document, &text[start..], input, context));
        }
        self.document = Some(document);
        Some(Taken::part_of_line(start).then(Next::Stream))
    }

    fn stream(&mut self, stream: Stream, context: &mut Context) -> Option<Taken> {
        let taken = self.document.as_mut()?.read(stream, context)?;
        if taken.next != Next::Stream {
            self.document = None;
        }
        Some(taken)
    }

    fn finish(&mut self, last_line: u32, context: &mut Context) {
        if self.document.is_some() {
            document::report_break(last_line, ProblemKind::JsonCutOff, context);
        }
    }
}

/// JSON that was quoted in a mail or copied from a page, without what that added, as far as the lookahead goes.
fn cleaned(input: &Input) -> Option<String> {
    let lines = || input.lines_after(Taken::NOTHING);
    if input.text.len() > 1 || lines().take(SAMPLE_LINES).all(|line| line.start == Some(0)) {
        return None;
    }
    let closing = input.line.text.replace('{', "}").replace('[', "]");
    let mut text = String::new();
    for line in lines() {
        text += &line.text;
        text.push('\n');
        if line.text.starts_with(&closing) {
            break;
        }
    }
    Some(text)
}

fn read_cleaned(mut document: Document, mut text: &str, input: &Input, context: &mut Context) -> Taken {
    let mut line_ends = 0;
    while !text.is_empty() {
        let stream = Stream { text, line: input.number.saturating_add(line_ends), at_end: true };
        let Some(taken) = document.read(stream, context) else { break };
        line_ends += taken.lines;
        text = if taken.next == Next::Stream { &text[taken.bytes..] } else { "" };
    }
    let lines = input.lines_after(Taken::NOTHING).take(line_ends as usize + 1);
    let taken = lines.fold(Taken::NOTHING, |taken, line| taken.and(&line));
    // The view ends on a whole character, so a full one can be up to three bytes short.
    if taken.bytes == input.view.len() && input.view.len() + 4 > LOOKAHEAD {
        document::report_break(input.number, ProblemKind::QuotedJsonTooLarge, context);
    }
    taken
}
