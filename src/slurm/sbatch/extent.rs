//! Tells a batch script from other text, and finds where one ends in a paste.

use super::script::split_marker;
use super::shell::{Scanner, is_shell_script};

/// A script's first directive is looked for within this many lines.
const HEAD_LINES: usize = 100;

/// Whether `text` is one batch script and nothing else. A ticket that holds a script is not.
pub fn is_batch_script(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim();
    let head: Vec<&str> = text.lines().take(HEAD_LINES).collect();
    let start = head.iter().position(|line| is_first_line(line) || !(line.is_empty() || line.starts_with('#')));
    let Some(start) = start.filter(|start| starts_script(&head[*start..])) else { return false };
    start + script_length(text.lines().skip(start)) == text.lines().count()
}

/// Whether a batch script starts at the first of `lines`: a directive, or `#!` with a directive soon after.
pub fn starts_script(lines: &[&str]) -> bool {
    let head = &lines[..lines.len().min(HEAD_LINES)];
    head.first().is_some_and(|line| is_first_line(line))
        && head[..script_length(head.iter().copied())].iter().any(|line| split_marker(line).is_some())
}

fn is_first_line(line: &str) -> bool {
    line.trim_start().starts_with("#!") || split_marker(line).is_some()
}

/// How many of `lines` belong to the script that starts at the first. Blank lines at its end are not counted.
pub fn script_length<'a>(lines: impl IntoIterator<Item = &'a str>) -> usize {
    let mut scanner = Scanner::default();
    let mut is_shell = true;
    let mut length = 0;
    for (index, line) in lines.into_iter().enumerate() {
        let text = line.trim();
        if index == 0 {
            is_shell = is_shell_script(text);
        } else if !scanner.is_in_here_document() {
            let follows_blank = length < index;
            let may_be_prose = !scanner.is_in_text() && !scanner.is_continued() && (is_shell || follows_blank);
            let is_next_script = line.starts_with("#!/") && !scanner.is_in_text() && !scanner.commands.is_empty();
            if is_next_script || is_other_output(text) || (may_be_prose && is_prose(text, follows_blank)) {
                break;
            }
        }
        scanner.scan(line);
        if !text.is_empty() {
            length = index + 1;
        }
    }
    length
}

/// A prompt, the end of a code block, a mail's signature, or what Slurm and failing programs print.
fn is_other_output(text: &str) -> bool {
    const STARTS: [&str; 16] = [
        "$ ",
        "```",
        "~~~",
        "[/code]",
        "</",
        "---",
        "===",
        "___",
        "Batch Script for ",
        "Submitted batch job ",
        "JobId=",
        "JOBID ",
        "JobID ",
        "JobID|",
        "Job ID: ",
        "Traceback (",
    ];
    let first_word = text.split_whitespace().next().unwrap_or_default();
    // `sbatch: error: ...`, `slurmstepd-node1: error: ...`, `/var/spool/slurm_script: line 5: ...`
    let is_message = first_word.len() > 1 && first_word.ends_with(':') && text.len() > first_word.len();
    // `ERROR! File not found` or `Error in library(x)`, but not a call of the script's own `ERROR "no $file"`.
    let is_alarm = matches!(first_word.trim_end_matches('!'), "ERROR" | "Error" | "FATAL" | "WARNING")
        && (first_word.ends_with('!') || !text.contains(['"', '\'', '$', '{']));
    let is_stamped_message = first_word.starts_with("[20") && text.contains("] error: ");
    !text.starts_with('#')
        && (text == "--"
            || STARTS.iter().any(|start| text.starts_with(start))
            || is_message
            || is_alarm
            || is_stamped_message
            || is_prompt(text))
}

/// `ada@login1:~$ squeue`, `[ada@login1 run]$ squeue` or `(base) ada@login1:~> squeue`.
fn is_prompt(text: &str) -> bool {
    let text = text.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(text, |(_, rest)| rest);
    let Some((user, rest)) = text.trim_start_matches('[').split_once('@') else { return false };
    !user.is_empty()
        && user.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
        && rest.split_whitespace().take(3).any(|word| word.ends_with(['$', '#', '%', '>']))
}

/// `The log says:`, `Thanks, Ada` or `and then it dies after a minute`, but not `Rscript fit.R` or `echo it is done`.
fn is_prose(text: &str, follows_blank: bool) -> bool {
    const COMMON_WORDS: &str = "i i'm i've my me we our you the a an it it's this that is was are but and when what why \
        how any get gets got with of to not can please here after says";
    const CLOSINGS: [&str; 8] = ["thanks", "thank", "regards", "best", "cheers", "kind", "many", "sincerely"];
    const PRINTERS: [&str; 5] = ["echo", "printf", "for", "if", "elif"];
    let Some(first) = text.split_whitespace().next() else { return false };
    let name = first.trim_end_matches([',', ':', '.', '!', '?']);
    let is_plain_word = !name.is_empty() && name.chars().all(|c| c.is_alphabetic() || matches!(c, '\'' | '’'));
    if !is_plain_word || PRINTERS.contains(&name) {
        return false;
    }
    // Words in quotes or after `#` say nothing about the line.
    let unquoted = text.split(['"', '#']).next().unwrap_or(text).split(" '").next().unwrap_or(text).to_lowercase();
    let common = unquoted.split_whitespace().filter(|word| COMMON_WORDS.split(' ').any(|known| known == *word)).count();
    let is_capitalised = name.starts_with(char::is_uppercase);
    let is_sentence_end =
        text.strip_suffix([':', '?', '.', '!', ',']).is_some_and(|rest| rest.ends_with(char::is_alphabetic));
    let has_shell_syntax = text.contains(['$', '=', '|', '>', '<', '(']) || text.contains(" -");
    if CLOSINGS.contains(&name.to_lowercase().as_str()) || (is_capitalised && is_sentence_end && !has_shell_syntax) {
        return true;
    }
    match (is_capitalised, has_shell_syntax) {
        (true, false) => common >= 1,
        (true, true) => common >= 2,
        (false, false) => common >= 3 || (follows_blank && (common >= 2 || (is_sentence_end && common >= 1))),
        (false, true) => follows_blank && common >= 4,
    }
}
