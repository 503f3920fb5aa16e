//! Recognises an error by its form, whatever the program.

use super::prefix::Level;
use super::signatures::{Severity, Signature, general};

/// Every shape in this file has one of these, or a complaint. The sieve needs each to be five bytes or more.
pub const ALARM_WORDS: &[&str] = &[
    "error",
    "fatal",
    "exception",
    "critical",
    "severe",
    "abort",
    ": line ",
    "slurm_script",
    "(err)",
    // R's heading, under which complaints are only warnings.
    "warning message",
    // The tags of bwa, htslib and minimap2, such as `[E::main]`. `[e::` alone would be too short.
    "[e::b",
    "[e::c",
    "[e::f",
    "[e::h",
    "[e::i",
    "[e::m",
    "[e::s",
    "[e::v",
];

/// Words with which a program gives up without saying "error".
pub const COMPLAINTS: &[&str] = &[
    "cannot ",
    "can't ",
    "can not ",
    "could not",
    "couldn't",
    "unable to",
    "failed",
    "fail to ",
    "not found",
    "does not exist",
    "doesn't exist",
    "no such ",
    "invalid ",
    "not recognized",
    "not a valid",
    "has no attribute",
    "is not defined",
];

/// Words that good runs use too, and that count only on the last line before a known failure.
const HINTS: &[&str] = &[
    "must ",
    "should ",
    "needs ",
    "requires ",
    "required",
    "unknown",
    "unexpected",
    "expected ",
    "illegal",
    "wrong",
    "bad ",
    "missing",
    "too many",
    "too few",
    "too large",
    "too small",
    "too long",
    "mismatch",
    "not ",
    "n't ",
    "no ",
    "exceed",
    "insufficient",
    "incorrect",
    "unsupported",
    "exiting",
    "stopping",
    "stop ",
    "please ",
    "diverge",
    "fail",
];

/// What programs call their work as a whole.
const WHOLE_RUNS: &[&str] =
    &["run", "job", "pipeline", "workflow", "analysis", "program", "script", "execution", "command", "build", "step"];
/// A longer sentence has something more to say.
const LONGEST_REMARK_WORDS: usize = 6;

/// A complaint is a short sentence. A longer line is data or prose.
const LONGEST_COMPLAINT: usize = 300;

const SOURCE_ENDINGS: &[&str] = &[".c", ".cc", ".cpp", ".cu", ".h", ".hpp", ".f", ".f90"];
const COMPILERS: &[&str] =
    &["gcc", "g++", "gfortran", "clang", "clang++", "icc", "icpc", "icx", "icpx", "ifort", "ifx"];

pub struct Shape {
    pub signature: &'static Signature,
    pub severity: Severity,
}

/// `message` has no prefix or decoration, and `lower` is the same in lower case.
pub fn recognise(line: &str, message: &str, lower: &str, level: Option<Level>) -> Option<Shape> {
    let usual = |signature: &'static Signature| Some(Shape { signature, severity: signature.severity });
    if let Some(severity) = exception_severity(message) {
        return Some(Shape { signature: &general::EXCEPTION, severity });
    }
    if is_compiler_error(lower) {
        return usual(&general::COMPILER_ERROR);
    }
    if is_shell_error(lower) {
        return usual(&general::SHELL_ERROR);
    }
    if is_measurement(lower) {
        return None;
    }
    if message.starts_with("Error in ") && (message.contains(" : ") || message.ends_with(':')) {
        return usual(&general::R_ERROR);
    }
    // `fatal: …`, `nvcc fatal : …`
    let opens_with_fatal = lower.split(' ').take(2).any(|word| word.trim_end_matches(':') == "fatal");
    if level == Some(Level::Fatal) || opens_with_fatal || lower.contains("fatal error") {
        return Some(Shape { signature: &general::ERROR_MESSAGE, severity: Severity::Exception });
    }

    let is_tagged =
        level == Some(Level::Error) || ["[E::", "[error]", "[Error]", "(ERR)"].iter().any(|tag| line.contains(tag));
    if is_tagged || opens_with_error(lower) || names_error(message, lower) {
        return usual(if is_closing_remark(lower) { &general::CLOSING_REMARK } else { &general::ERROR_MESSAGE });
    }
    // `3 passed, 0 failed`, `0 tests failed the residual check`
    let counts_none = lower.contains("0 failed") || line.trim_start().starts_with("0 ");
    if complains(lower) && lower.len() <= LONGEST_COMPLAINT && !counts_none && !lower.starts_with('(') {
        return usual(&general::COMPLAINT);
    }
    None
}

/// Whether an error says only that the whole has failed: `ERROR: The pipeline has failed.`
fn is_closing_remark(lower: &str) -> bool {
    let sentence = lower.split(". ").next().unwrap_or(lower).trim_end_matches(['.', '!']);
    let words: Vec<&str> = sentence.split(' ').filter(|word| !matches!(*word, "has" | "have")).collect();
    match words[..] {
        [.., subject, "failed"] => WHOLE_RUNS.contains(&subject) && words.len() <= LONGEST_REMARK_WORDS,
        ["an", "error", "occurred"] | ["an", _, "error", "occurred"] => true,
        _ => false,
    }
}

fn complains(lower: &str) -> bool {
    // "Invalid mesh" complains, and "Removing invalid reads" does not.
    let counts = |word: &str| {
        word != "invalid " || lower.starts_with(word) || lower.contains(": invalid ") || lower.contains(" is invalid ")
    };
    COMPLAINTS.iter().chain(&["aborting", "aborted"]).any(|word| lower.contains(word) && counts(word))
}

/// The dotted name before the first colon, or the whole message if it is only a name.
pub fn leading_name(message: &str) -> Option<&str> {
    let name = message.split_once(':').map_or(message, |(name, _)| name);
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"._$<>".contains(&b));
    is_name.then_some(name)
}

/// `KeyError` and `java.io.IOException`, but not `Error` alone.
pub fn is_exception_name(name: &str) -> bool {
    name != "Error" && ["Error", "Exception", "Interrupt"].iter().any(|ending| name.ends_with(ending))
}

fn exception_severity(message: &str) -> Option<Severity> {
    if message.starts_with("Exception in thread \"main\"") {
        return Some(Severity::Fatal);
    }
    if message.starts_with("Exception in thread \"") {
        return Some(Severity::Exception);
    }
    // Snakemake's `KeyError in file Snakefile, line 9:`
    if let Some((name, place)) = message.split_once(" in ")
        && (place.starts_with("file ") || place.starts_with("line "))
        && leading_name(name) == Some(name)
        && is_exception_name(name)
    {
        return Some(Severity::Exception);
    }
    let name = leading_name(message.strip_prefix("Caused by: ").unwrap_or(message))?;
    is_exception_name(name).then_some(Severity::Error)
}

/// `solve.c:41:6: error: …`, `gcc: error: …`, Intel's `solve.f90(41): error #6404: …`,
/// and gfortran's `Error: … at (1)`.
fn is_compiler_error(lower: &str) -> bool {
    if lower.starts_with("error: ") && lower.contains(" at (1)") {
        return true;
    }
    let Some((place, after)) = lower.split_once(": ") else { return false };
    let is_place = place.contains('.') && place.contains([':', '(']) && !place.contains(' ');
    let has_line_number = place.trim_end_matches(')').ends_with(|c: char| c.is_ascii_digit());
    (is_place && has_line_number || COMPILERS.contains(&place))
        && ["error", "fatal error", "catastrophic error"].iter().any(|word| after.starts_with(word))
}

/// `./run.sh: line 9: …`, or the same from the batch script in any language.
fn is_shell_error(lower: &str) -> bool {
    if lower.split(' ').next().is_some_and(|script| script.ends_with("/slurm_script:")) {
        return true;
    }
    let Some((script, after)) = lower.split_once(": line ") else { return false };
    let is_numbered = after.split_once(": ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    is_numbered && !script.contains(' ')
}

/// `Error of the fit = 0.03`, `Errors: 0`, `reads failed: 1752`, `Error: None`.
fn is_measurement(lower: &str) -> bool {
    let Some((label, value)) = lower.rsplit_once([':', '=']) else { return false };
    // `send.c:308` is a place in the source.
    if value.starts_with(|c: char| c.is_ascii_digit()) && SOURCE_ENDINGS.iter().any(|ending| label.ends_with(ending)) {
        return false;
    }
    let value = value.split_whitespace().next().unwrap_or("").trim_end_matches(['%', ',', ')']);
    if matches!(value, "0" | "none" | "false" | "null" | "[]") {
        return !label.contains(": ") || label.ends_with("errors");
    }
    let is_only_error = label.trim() == "error" && lower.ends_with(value);
    let is_count =
        value.parse::<u64>().is_ok() && (is_only_error || !label.contains("error") && !label.contains("fatal"));
    let is_fraction = value.contains(['.', 'e']) && value.parse::<f64>().is_ok();
    (is_count || is_fraction) && !label.contains(": ")
}

/// `Error: …`, `error reading mesh`, but not `Error rate by cycle`.
fn opens_with_error(lower: &str) -> bool {
    let Some(after) = ["error", "exception"].iter().find_map(|word| lower.strip_prefix(word)) else { return false };
    if after.trim_start().starts_with([':', '!', '-', ',', '(', '[', '#', '*', '>']) {
        return true;
    }
    let next = after.strip_prefix(' ').and_then(|after| after.split([' ', ':']).next()).unwrap_or("");
    let joins = [
        "in",
        "at",
        "on",
        "while",
        "during",
        "when",
        "from",
        "with",
        "occurred",
        "occured",
        "detected",
        "encountered",
        "code",
        "message",
        "caught",
    ];
    joins.contains(&next) || next.ends_with("ing") && next != "correcting" || next.parse::<u32>().is_ok()
}

/// `fit.py: error: …`, `An error occurred …`, `worker 3 stopped: KeyError: 'lr'`.
fn names_error(message: &str, lower: &str) -> bool {
    let phrases = [
        ": error",
        "] error",
        " error: ",
        " error! ",
        "error occurred",
        "error has occurred",
        "error encountered",
        "encountered an error",
        "error while ",
        "exception occurred",
        "exception caught",
        "caught exception",
        "unhandled exception",
        "uncaught exception",
        "with error ",
        "with error:",
        "with errors",
        "due to error",
        ": fatal",
        ") fatal: ",
    ];
    phrases.iter().any(|phrase| lower.contains(phrase))
        || message.contains("Error: ")
        || message.contains("Exception: ")
}

/// Source code that a shell, an interpreter or a compiler echoes: `+ echo ERROR`, `raise KeyError(key)`.
pub fn is_code(line: &str, message: &str) -> bool {
    let openings = [
        "+ ",
        "++ ",
        "raise ",
        "except ",
        "except:",
        "echo ",
        "print(",
        "printf",
        "if ",
        "if(",
        "throw ",
        "return ",
        "warnings.warn",
        "logger.",
        "logging.",
        "#SBATCH",
        "export ",
        "trap ",
    ];
    let is_listing = line.split_once(" | ").is_some_and(|(number, _)| number.trim().parse::<u32>().is_ok());
    is_listing
        || openings.iter().any(|opening| message.starts_with(opening))
        || message.contains(" <- ") && !message.contains("rror in ")
        || message.contains("|| echo")
}

/// A line of a program's help: `  --strict   stop at an invalid read`.
pub fn is_option_help(line: &str) -> bool {
    let Some(option) = line.trim_start().strip_prefix('-') else { return false };
    line.starts_with([' ', '\t'])
        && option.trim_start_matches('-').starts_with(char::is_alphabetic)
        && !option.starts_with("--")
}

/// Whether the program says that it carries on: `request failed, retrying`.
pub fn is_handled(lower: &str) -> bool {
    let words = [
        "retrying",
        "will retry",
        "trying again",
        "ignoring",
        "ignored",
        "ignore this",
        "continuing",
        "falling back",
        "fall back",
        "skipping",
        "non-fatal",
        "not fatal",
        "using default",
        "use default",
        "is retried",
        "no error",
        "without error",
        " 0 errors",
    ];
    words.iter().any(|word| lower.contains(word))
}

pub fn is_hint(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let starts_word = |start: usize| !lower[..start].ends_with(|c: char| c.is_ascii_alphabetic());
    let has = |hint: &&str| lower.match_indices(hint).any(|(start, _)| hint.starts_with("n't") || starts_word(start));
    lower.len() <= LONGEST_COMPLAINT && HINTS.iter().any(has) && !is_measurement(&lower) && !is_handled(&lower)
}
