//! Finds a script's directives, and which of them sbatch takes.
//!
//! A directive starts in column 1 with `#SBATCH`. Reading stops at the first line that is neither blank nor a comment.
//! The words of all directives form one list of arguments, or one for each part of a heterogeneous job.
//! `#PBS` and `#BSUB` lines, which sbatch translates, are not read here.

use super::arguments::Arguments;
use super::request::Request;
use super::words::{self, Word, is_blank};

pub const MARKER: &str = "#SBATCH";
/// Its name, and the ways that it is mistyped.
const SPELLINGS: [&str; 13] = [
    "SBATCH", "BATCH", "SATCH", "SBTCH", "SBACH", "SBATH", "SBATC", "BSATCH", "SABTCH", "SBTACH", "SBACTH", "SBATHC",
    "SSBATCH",
];

/// How a line that looks like a directive starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Exact,
    Indented,
    /// `#sbatch`, `#SBTACH` or `SBATCH`.
    Mistyped,
    /// `# SBATCH` or `#!SBATCH`. Some people switch a directive off that way.
    Spaced,
}

#[derive(Clone, Debug)]
pub struct Directive {
    /// Counted from 1.
    pub line: usize,
    pub marker: Marker,
    /// Where in its line the arguments start.
    pub arguments_start: usize,
    pub is_after_command: bool,
}

impl Directive {
    pub fn is_taken(&self) -> bool {
        self.marker == Marker::Exact && !self.is_after_command
    }
}

#[derive(Clone, Debug)]
pub struct Script {
    /// Every line that looks like a directive, taken or not. `##SBATCH` is plainly a comment, and is left out.
    pub directives: Vec<Directive>,
    /// The line at which sbatch stopped reading.
    pub first_command: Option<usize>,
    /// One, or one for each part of a heterogeneous job.
    pub components: Vec<Arguments>,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let mut script = Self { directives: Vec::new(), first_command: None, components: Vec::new() };
        let mut component: Vec<Word> = Vec::new();
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let start = text.trim_start_matches(is_blank);
            if script.first_command.is_none() && !start.is_empty() && !start.starts_with('#') {
                script.first_command = Some(line);
            }
            let Some((marker, arguments)) = split_marker(text) else { continue };
            let is_after_command = script.first_command.is_some_and(|command| command < line);
            let directive = Directive { line, marker, arguments_start: text.len() - arguments.len(), is_after_command };
            if directive.is_taken() {
                let mut words = words::split(arguments, line).words;
                if words.first().is_some_and(is_component_separator) {
                    script.components.push(Arguments::parse(&std::mem::take(&mut component)));
                    words.remove(0);
                }
                component.extend(words);
            }
            script.directives.push(directive);
        }
        script.components.push(Arguments::parse(&component));
        script
    }

    /// What sbatch took. For a heterogeneous job, that of its first part.
    pub fn request(&self) -> Request {
        Request::new(self.components.iter().take(1).flat_map(|component| &component.settings))
    }

    pub fn is_heterogeneous(&self) -> bool {
        self.components.len() > 1
    }
}

pub fn is_component_separator(word: &Word) -> bool {
    ["hetjob", "packjob"].iter().any(|separator| word.text.eq_ignore_ascii_case(separator))
}

/// The marker of a line that looks like a directive, and the text after it.
pub fn split_marker(line: &str) -> Option<(Marker, &str)> {
    if let Some(arguments) = line.strip_prefix(MARKER).or_else(|| line.strip_prefix("#SLURM")) {
        return Some((Marker::Exact, arguments));
    }
    let text = line.trim_start();
    let name_start = text.trim_start_matches(|c: char| matches!(c, '#' | '!' | '$') || c.is_whitespace());
    let lead = &text[..text.len() - name_start.len()];
    let arguments = name_start.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let name = &name_start[..name_start.len() - arguments.len()];
    // Without an option it is a remark, such as `# SBATCH settings`.
    if !arguments.trim_start().starts_with(|c| c == '-' || is_pasted_dash(c)) {
        return None;
    }
    let marker = match (lead.trim_end(), name) {
        ("#", "SBATCH") if lead == "#" => Marker::Indented,
        ("#" | "#!", "SBATCH") => Marker::Spaced,
        ("" | "$" | "!", "SBATCH") => Marker::Mistyped,
        // `#sbatch --array=1-4 job.sh` is a note on how to submit the script.
        ("#", "sbatch") if names_a_script(arguments) => return None,
        _ if lead == "#" && SPELLINGS.contains(&name.to_ascii_uppercase().as_str()) => Marker::Mistyped,
        _ => return None,
    };
    Some((marker, arguments))
}

fn names_a_script(arguments: &str) -> bool {
    !Arguments::parse(&words::split(arguments, 0).words).mistakes.is_empty()
}

/// What word processors and web pages make of `-` and `--`.
pub fn is_pasted_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}
