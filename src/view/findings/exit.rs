//! A failed job's exit status or signal, in words.

use super::{Finding, Weight};
use crate::analysis::detail::was_killed_at_memory_limit;
use crate::slurm::exit::{OUT_OF_MEMORY_MARKER, OUTPUT_FILE_MARKER, SHELL_SIGNAL_BASE};
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::view::format::signal_in_words;
use crate::view::job::JobView;

const READ_THE_LOG: &str = "The program's own message, near the end of its error output, should say why.";

pub fn explained(case: &JobView) -> Option<Finding> {
    let attempt = Some(&case.latest).filter(|_| case.is(State::Failed))?;
    let exit = attempt.exit.filter(|exit| !exit.is_zero() && exit.signal != OUT_OF_MEMORY_MARKER)?;
    let (text, next) = match (exit.status, exit.signal) {
        (_, OUTPUT_FILE_MARKER) => (
            "Exit code 0:53 is no real signal. Slurm could not open the job's output file, so the script never ran \
             and there is no log."
                .into(),
            "Create the folder that --output and --error point to, and check that you can write there.",
        ),
        (126, _) => (
            "Exit status 126: a command was found but could not be run.".into(),
            "Make the file executable with chmod +x, and check its first line.",
        ),
        (127, _) => (
            "Exit status 127: a command or a library was not found.".into(),
            "Load its module or environment in the script, and check its path.",
        ),
        (status @ 129..=159, _) => {
            let opening = format!("Exit status {status} is how a shell reports a program ended by");
            of_signal(case, &opening, status - SHELL_SIGNAL_BASE)
        }
        (0, signal) => of_signal(case, "The script was ended by", signal),
        (status, _) => {
            let caveat = lost_signal(case, status).unwrap_or_default();
            let meaning = "which a program chooses to report an error";
            (format!("The script ended with exit status {status}, {meaning}.{caveat}"), READ_THE_LOG)
        }
    };
    let next = if next == READ_THE_LOG && !case.clues().is_empty() {
        "The line quoted from its log should say why."
    } else {
        next
    };
    let paths: &[Field] = if exit.signal == OUTPUT_FILE_MARKER { &[Field::StdOut, Field::StdErr] } else { &[] };
    Some(
        Finding::new("Exit code", Weight::Cause, text, next)
            .citing(attempt.records, &[Field::ExitCode])
            .citing(attempt.records, paths),
    )
}

fn of_signal(case: &JobView, opening: &str, signal: u8) -> (String, &'static str) {
    (format!("{opening} {}.{}", signal_in_words(signal), gloss(case, signal)), next_after(signal))
}

/// Only these are likely: SIGABRT, SIGBUS, SIGKILL, SIGSEGV and SIGTERM.
fn lost_signal(case: &JobView, status: u8) -> Option<String> {
    let is_from_sacct = case.latest.records.with(Field::ExitCode)?.format().is_accounting();
    (is_from_sacct && [6, 7, 9, 11, 15].contains(&status)).then(|| {
        format!(
            " Before Slurm 25.11 sacct shows {} as {status}, so it may instead be a program ended by {}.",
            status + SHELL_SIGNAL_BASE,
            signal_in_words(status)
        )
    })
}

fn gloss(case: &JobView, signal: u8) -> &'static str {
    match signal {
        9 if was_killed_at_memory_limit(&case.latest) => {
            " Its memory had reached the limit, so it was probably killed for that."
        }
        9 => " Running out of memory is the usual cause, but this does not prove it.",
        11 => " The program touched memory that was not its own.",
        4 => " The program was probably built for a newer CPU than this node has.",
        _ => "",
    }
}

fn next_after(signal: u8) -> &'static str {
    match signal {
        9 => "Look for “oom-kill” or “memory limit” in its error output. If either is there, ask for more memory.",
        11 => {
            "That is a fault in the program or a library, or too small a stack. Try ulimit -s unlimited, then a debugger."
        }
        4 => "Build it on the nodes that it runs on, or choose nodes with --constraint.",
        _ => READ_THE_LOG,
    }
}
