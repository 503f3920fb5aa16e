//! Says what one line is, from its shape and the signatures.

use super::prefix::{self, Level};
use super::signatures::{self, Message, Role, Severity, Signature, general};
use super::{shape, sieve};

/// Only this much of a line is examined.
const LONGEST_LINE: usize = 2000;
/// A longer line that does not look like an error is data or prose, whatever words it has.
const LONGEST_PLAIN_MATCH: usize = 600;
const LONGEST_SLURM_MESSAGE: usize = 250;
/// How much is kept before a telling word that stands far into a line.
const LEAD_IN: usize = 100;

#[derive(Clone, Copy)]
pub struct Class {
    pub signature: &'static Signature,
    pub severity: Severity,
}

impl Class {
    /// Whether the line follows its message, as MATLAB's `Error in fit (line 12)` does.
    pub fn is_frame(self) -> bool {
        self.signature.message == Message::Above
    }
}

/// Whether a line reads as an error when taken alone. Warnings, noise and mere complaints do not.
pub fn is_error_line(text: &str) -> bool {
    let class = suspect_part(text).and_then(classify);
    class.is_some_and(|class| class.signature.role != Role::Noise && class.severity >= Severity::Error)
}

/// The signature that a line has when taken alone.
pub fn signature_of(text: &str) -> Option<&'static Signature> {
    Some(classify(suspect_part(text)?)?.signature)
}

/// The part of a line that may be an error, without the progress bars around it.
pub fn suspect_part(text: &str) -> Option<&str> {
    sieve::find(text)?;
    let (drawn, needle) = text.rsplit('\r').find_map(|drawn| Some((drawn, sieve::find(drawn)?)))?;
    Some(prefix::after_progress_bar(bounded(&drawn[start_of_message(drawn, needle)..])))
}

/// A message can be glued to the end of a long line, such as a row of dots.
fn start_of_message(line: &str, needle: usize) -> usize {
    if line.len() > LONGEST_SLURM_MESSAGE
        && let Some(start) = line.rfind("slurmstepd").or_else(|| line.rfind("error: *** "))
    {
        return start;
    }
    // R's progress counters end in spaces, with no line break.
    if let Some(start) = line.rfind("  Error in ") {
        return start;
    }
    if needle < LONGEST_LINE / 2 { 0 } else { line.floor_char_boundary(needle - LEAD_IN) }
}

/// The part of any line that a terminal would show last.
pub fn visible_part(text: &str) -> &str {
    bounded(crate::read::line::last_drawn(text))
}

fn bounded(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_LINE)]
}

/// The message without the frame that some programs draw round it: `*** ERROR ***`, `| Error |`, `❌ Error`.
pub fn undecorated(message: &str) -> &str {
    let is_frame = |c: char| c.is_whitespace() || c.is_control() || !c.is_ascii() && !c.is_alphabetic() || c == 'ℹ';
    message.trim_start_matches(|c| is_frame(c) || "*#!=->|%{?".contains(c)).trim_end()
}

pub fn classify(line: &str) -> Option<Class> {
    let unprefixed = prefix::strip(line);
    let message = undecorated(unprefixed);
    let lower = message.to_ascii_lowercase();
    let known = signatures::find(&line.to_ascii_lowercase(), &lower);
    if let Some(signature) = known
        && matches!(signature.role, Role::Kill | Role::Noise)
    {
        return Some(Class { signature, severity: signature.severity });
    }
    let level = prefix::level(line);
    if level == Some(Level::Warning) || shape::is_code(line, unprefixed.trim_start()) || shape::is_option_help(line) {
        return None;
    }
    let shape = shape::recognise(line, message, &lower, level);
    let mut class = match (known, shape) {
        (Some(signature), Some(shape)) => Class { signature, severity: signature.severity.max(shape.severity) },
        (Some(signature), None) if line.len() <= LONGEST_PLAIN_MATCH => {
            Class { signature, severity: signature.severity }
        }
        (None, Some(shape)) => Class { signature: shape.signature, severity: shape.severity },
        _ => return None,
    };
    if level == Some(Level::Info) {
        class.severity = Severity::Weak;
    }
    // Julia logs what it has caught behind a bar, and Python's rich draws source code between two.
    if unprefixed.trim_start().starts_with('│') {
        class.severity = if line.trim_end().ends_with('│') { Severity::Weak } else { Severity::Hint };
    }
    let is_vague = class.severity <= Severity::Error || *class.signature == general::ERROR_MESSAGE;
    if is_vague && shape::is_handled(&lower)
        || lower.ends_with("(ignored)")
        || level == Some(Level::Info) && class.signature.role == Role::Wrapper
    {
        return None;
    }
    Some(class)
}

/// The signature of a line that is known to be an exception.
pub fn exception_signature(line: &str) -> &'static Signature {
    let message = undecorated(prefix::strip(line)).to_ascii_lowercase();
    let known = signatures::find(&line.to_ascii_lowercase(), &message);
    known.filter(|signature| signature.role != Role::Noise).unwrap_or(&general::EXCEPTION)
}
