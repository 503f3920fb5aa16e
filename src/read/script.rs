//! Batch scripts: a whole file, part of a paste, or the output of `sacct -B`.
//!
//! ```text
//! Batch Script for 14
//! ------------------------------------
//! #!/bin/bash
//! ```

use super::item::{Document, DocumentKind, ScriptText};
use super::line::Line;
use super::problem::NothingRead;
use super::reader::{Context, Input, Reader, Taken};
use crate::slurm::id::JobId;
use crate::slurm::sbatch::{is_batch_script, script_length, starts_script};

const STORED_TITLE: &str = "Batch Script for ";
/// As far as `starts_script` looks for a directive.
const HEAD_LINES: usize = 100;
/// `Submitted batch job 14` names the script's job if only the `sbatch` command and blank lines come between.
const LINES_TO_SUBMISSION: usize = 4;

pub struct ScriptReader;

impl Reader for ScriptReader {
    fn may_start_with(&self, byte: u8) -> bool {
        matches!(byte, b'#' | b'B')
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.is_piece {
            return None;
        }
        if let Some(id) = input.text.strip_prefix(STORED_TITLE) {
            return read_stored(JobId::parse(id)?.0, input, context);
        }
        if input.number == 1 && is_batch_script(input.view) {
            return Some(read_whole_file(input, context));
        }
        if !input.text.starts_with("#!") && !input.text.contains("SBATCH") {
            return None;
        }
        let head: Vec<&str> = script_lines(input, Taken::NOTHING).take(HEAD_LINES).collect();
        if !starts_script(&head) {
            return None;
        }
        let (mut script, taken) = take_script(input, Taken::NOTHING);
        if let Some(command) = context.file.output.last_command().filter(|last| last.line + 2 >= input.number) {
            script.job = job_in_command(&command.text);
            script.path = path_in_command(&command.text).map(|path| path.to_owned().into());
        }
        script.job = script.job.or_else(|| submitted_job(input, taken));
        keep(script, input.number, context);
        Some(taken)
    }
}

fn keep(script: ScriptText, first_line: u32, context: &mut Context) {
    let count = script.text.as_written().lines().count() as u32;
    let lines = first_line..=first_line.saturating_add(count.saturating_sub(1));
    context.file.items.documents.push(Document { lines, kind: DocumentKind::Script(script) });
    context.file.output.note_script();
    context.file.problems.end_run();
    context.file.capture.forget_time();
}

fn read_whole_file(input: &Input, context: &mut Context) -> Taken {
    let script = ScriptText { text: input.view.to_owned().into(), is_whole_file: true, job: None, path: None };
    keep(script, input.number, context);
    input.lines_after(Taken::NOTHING).fold(Taken::NOTHING, |taken, line| taken.and(&line))
}

/// Reads from the title that `sacct -B` prints. Where no script was stored, it prints `NONE` instead.
fn read_stored(job: JobId, input: &Input, context: &mut Context) -> Option<Taken> {
    let mut title = input.whole_line();
    for line in input.lines_after(title) {
        if line.text.trim_ascii().bytes().any(|byte| byte != b'-') {
            break;
        }
        title = title.and(&line);
    }
    let first = input.lines_after(title).next()?;
    if first.text.trim_ascii() == "NONE" {
        context.file.why_empty.get_or_insert(NothingRead::ScriptNotStored);
        return Some(title.and(&first));
    }
    if !first.text.trim_ascii().starts_with("#!") {
        return None;
    }
    let (script, taken) = take_script(input, title);
    keep(ScriptText { job: Some(job), ..script }, input.number.saturating_add(title.lines), context);
    Some(taken)
}

/// The script that starts after `before`, and all that is taken up to its end.
fn take_script(input: &Input, before: Taken) -> (ScriptText, Taken) {
    let count = script_length(script_lines(input, before));
    let mut text = String::new();
    let mut taken = before;
    for (written, line) in script_lines(input, before).zip(input.lines_after(before)).take(count) {
        // Mail and web pages turn spaces into no-break spaces, and terminals add colour.
        text += if line.start.is_some() { written } else { &line.text };
        text.push('\n');
        taken = taken.and(&line);
    }
    (ScriptText { text: text.into(), is_whole_file: false, job: None, path: None }, taken)
}

/// The lines after `before`, less the quote marks that the first one has. Unlike a `Line`, these keep a code fence,
/// which ends the script, and a `>` that redirects.
fn script_lines<'a>(input: &Input<'a>, before: Taken) -> impl Iterator<Item = &'a str> + use<'a> {
    let first = &input.view[..input.line.length];
    let depth = first.trim_start_matches(['>', ' ']).len().abs_diff(first.len());
    let depth = first[..depth].matches('>').count();
    input.view[before.bytes..].lines().enumerate().map_while(move |(index, mut line)| {
        for _ in 0..depth {
            if line.trim_ascii().is_empty() {
                break;
            }
            line = line.trim_ascii_start().strip_prefix('>')?;
            line = line.strip_prefix(' ').unwrap_or(line);
        }
        Some(if index == 0 { line.trim_start_matches("```") } else { line })
    })
}

/// `scontrol write batch_script 14 -`
fn job_in_command(command: &str) -> Option<JobId> {
    let (_, arguments) = command.split_once("batch_script ")?;
    Some(JobId::parse(arguments.split_whitespace().next()?)?.0)
}

/// `ada@login1:~$ cat run.sh`, or the `==> run.sh <==` of `head` and `tail`.
fn path_in_command(command: &str) -> Option<&str> {
    let words: Vec<&str> = command.split_whitespace().collect();
    match words[..] {
        ["==>", path, "<=="] => Some(path),
        [.., program, path] if matches!(program.trim_start_matches('$'), "cat" | "more" | "less") => {
            Some(path.trim_matches(['"', '\'']))
        }
        _ => None,
    }
}

fn submitted_job(input: &Input, script: Taken) -> Option<JobId> {
    let is_sbatch = |line: &Line| line.text.split_whitespace().any(|word| word.ends_with("sbatch"));
    let mut following = input.lines_after(script).take(LINES_TO_SUBMISSION);
    let answer = following.find(|line| !line.is_blank() && !is_sbatch(line))?;
    let id = answer.text.trim_ascii().strip_prefix("Submitted batch job ")?.split(' ').next()?;
    Some(JobId::parse(id)?.0)
}
