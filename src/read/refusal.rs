//! What sbatch prints when it refuses a job: a run of lines such as `sbatch: error: Invalid --time specification`.

use super::item::RefusedSubmission;
use super::log::LINE_BYTES;
use super::problem::shortened;
use super::reader::{Context, Input, Mark, Reader, Taken};
use crate::slurm::sbatch::{Refusal, refusal};

/// A site's submit filter may print a page of advice.
const MAX_LINES: usize = 100;
/// sbatch says this last, so a line after it is from another run.
const LAST_WORDS: &str = "submission failed";

#[derive(Default)]
pub struct RefusalReader {
    /// The last line of the last run that was looked at.
    last_line: u32,
}

impl Reader for RefusalReader {
    fn marks(&self) -> Vec<&'static str> {
        refusal::OPENINGS.into()
    }

    /// Takes nothing, since a job that submits other jobs has these lines as part of its log.
    fn read_mark(&mut self, _: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.number <= self.last_line {
            return None;
        }
        self.last_line = input.number;
        let mut messages = Vec::new();
        for (line, number) in input.lines_after(Taken::NOTHING).take(MAX_LINES).zip(input.number..=u32::MAX) {
            if line.is_blank() {
                continue;
            }
            if refusal::message(&line.text).is_none() {
                break;
            }
            self.last_line = number;
            messages.push(shortened(line.text.trim(), LINE_BYTES));
            if line.text.contains(LAST_WORDS) {
                break;
            }
        }
        let refusal = Refusal::classify(messages.iter().map(String::as_str))?;
        context.file.items.refusals.push(RefusedSubmission {
            lines: input.number..=self.last_line,
            refusal,
            messages: messages.into_iter().map(Into::into).collect(),
        });
        None
    }
}
