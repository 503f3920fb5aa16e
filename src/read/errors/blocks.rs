//! Keeps a log's latest errors, with repeats folded, in a list of bounded length.

use super::signatures::WORKFLOW_STEP;
use super::traceback::Link;
use super::{ErrorBlock, Role, Severity};

const MOST_BLOCKS: usize = 16;
/// Errors with less progress than this between them come from one failure, as when every rank prints the same.
const SAME_FAILURE: u32 = 12;
/// A program that makes this much progress while it repeats an error is living with it.
const LIVING_WITH_IT: u32 = 48;

#[derive(Default)]
pub struct Blocks(Vec<ErrorBlock>);

impl Blocks {
    pub fn into_vec(mut self) -> Vec<ErrorBlock> {
        self.0.shrink_to_fit();
        self.0
    }

    pub fn last_mut(&mut self) -> Option<&mut ErrorBlock> {
        self.0.last_mut()
    }

    pub fn push(&mut self, mut block: ErrorBlock) {
        if let Some(place) = self.place_of_twin(&block) {
            let twin = &mut self.0[place];
            if twin.progress_until(&block) < SAME_FAILURE && twin.cancelled_at == block.cancelled_at {
                // A list of like complaints, such as one for each missing file, is chatter.
                let is_chatter = block.severity <= Severity::Weak && twin.quote != block.quote;
                twin.is_recurring |= is_chatter || block.progress - twin.progress >= LIVING_WITH_IT;
                twin.last_progress = block.progress;
                twin.severity = twin.severity.max(block.severity);
                return;
            }
            // Nextflow prints a failed step's report again each time that it redraws its table.
            block.is_recurring = !self.0[place..].iter().any(|since| *since.signature == WORKFLOW_STEP);
            self.0.remove(place);
        }
        self.0.push(block);
        if self.0.len() > MOST_BLOCKS {
            self.0.remove(self.place_of_least_useful());
        }
    }

    /// Adds an exception that is chained to the one on `earlier_line`, and keeps whichever of the two says more.
    pub fn push_chained(&mut self, block: ErrorBlock, earlier_line: u32, link: Link) {
        if let Some(place) = self.0.iter().position(|earlier| earlier.line == earlier_line) {
            let earlier = &mut self.0[place];
            earlier.severity = earlier.severity.max(block.severity);
            earlier.last_progress = block.progress;
            let says_less = link == Link::Cause && block.signature.is_general() && !earlier.signature.is_general();
            if block.role() == Role::Root && (says_less || earlier.kind().is_exhaustion()) {
                return;
            }
            if block.role() == Role::Root {
                let severity = self.0.remove(place).severity;
                return self.push(ErrorBlock { severity, ..block });
            }
        }
        self.push(block);
    }

    /// R prints "Error" whether or not `try` caught it. Only the last one before it halts was fatal.
    pub fn note_r_halt(&mut self, progress: u32) {
        let last_error = self.0.iter_mut().rfind(|block| block.quote.as_written().contains("Error"));
        if let Some(error) = last_error.filter(|error| progress - error.last_progress < LIVING_WITH_IT) {
            error.severity = Severity::Fatal;
        }
    }

    /// The same error since the last kill, which may have ended an attempt.
    fn place_of_twin(&self, block: &ErrorBlock) -> Option<usize> {
        let is_twin = |other: &ErrorBlock| other.template == block.template && other.signature == block.signature;
        let place = self
            .0
            .iter()
            .rposition(|other| is_twin(other) || other.cancelled_at.is_some() && other.role() == Role::Kill)?;
        is_twin(&self.0[place]).then_some(place)
    }

    /// A mere complaint if there is one, else an error that the job outlived, else one from the middle: a failure's
    /// first errors hold its root, and its last ones show how it ended.
    fn place_of_least_useful(&self) -> usize {
        let older = &self.0[..self.0.len() - 2];
        if let Some(place) = older.iter().position(|block| block.severity <= Severity::Weak) {
            return place;
        }
        let is_outlived = |pair: &[ErrorBlock]| pair[0].progress_until(&pair[1]) >= LIVING_WITH_IT;
        if self.0.windows(2).any(is_outlived) && self.0[0].role() != Role::Kill {
            return 0;
        }
        let middle = older.iter().enumerate().skip(MOST_BLOCKS / 4).rev();
        let least = middle.min_by_key(|(_, block)| {
            (block.role() == Role::Kill, block.role() == Role::Root && block.severity >= Severity::Exception)
        });
        least.map_or(0, |(place, _)| place)
    }
}
