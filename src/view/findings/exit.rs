//! Exit codes in words.

use super::Finding;
use crate::analysis::findings::exit::ExitFact;
use crate::slurm::exit::SHELL_SIGNAL_BASE;
use crate::view::format::{counted, signal_in_words};
use crate::view::job::JobView;
use crate::view::words::{after, sacct_command};

const READ_THE_LOG: &str = "Read the end of its log, where the program should say why.";

pub fn describe(fact: &ExitFact, job: &JobView) -> Finding {
    match fact {
        ExitFact::OutputNotOpened => {
            Finding::new("Exit code", "Slurm could not open the job's output file (0:53), so the script never ran.")
                .headline("Failed before it began.")
                .next("Create the folder that --output and --error point to, and check that you can write there.")
        }
        ExitFact::NotExecutable => {
            Finding::new("Exit code", "Exit status 126: a command was found but could not be run.")
                .next("Make the file executable with chmod +x, and check its first line.")
        }
        ExitFact::NotFound => Finding::new("Exit code", "Exit status 127: a command or a library was not found.")
            .next("Load its module or environment in the script, and check its path."),
        ExitFact::Signal { signal, status } => killed_by(*signal, *status, job),
        ExitFact::Status { status, unfolded } => {
            let text = match unfolded {
                Some(real @ (254 | 255)) => {
                    let usual = if *status == 127 { "command not found" } else { "could not be run" };
                    format!("Exit status {status} is either “{usual}” or a program's own status {real}.")
                }
                Some(real) => format!(
                    "Exit status {status} is either the program's own, or {}.",
                    signal_in_words(real - SHELL_SIGNAL_BASE)
                ),
                None => format!("Exit status {status} means that a program reported an error, and does not say which."),
            };
            let finding = Finding::new("Exit code", text).next(READ_THE_LOG);
            match unfolded {
                Some(real) => finding.detail(format!("Before Slurm 25.11, sacct prints {real} as {status}.")),
                None => finding,
            }
        }
        ExitFact::DiedAtOnce => Finding::new("Died at once", "It probably stopped before its real work began.")
            .next("Check the script for a wrong path, a missing module or a typing mistake. More time will not help."),
        ExitFact::FailedSteps { count, first, exit } => {
            let how = exit.map(|exit| format!(" with {}", exit.readable())).unwrap_or_default();
            let text = match first {
                None => format!("One of its srun steps ended{how}."),
                Some(step) if *count == 1 => format!("Step {} failed{how}.", step.title(job.redactor)),
                Some(step) => format!(
                    "{} failed. The first was step {}{how}.",
                    counted(*count as u64, "step"),
                    step.title(job.redactor)
                ),
            };
            let finding = Finding::new("Failed step", text)
                .headline(format!("Completed{}, but a step failed.", after(job.latest.run_seconds)))
                .detail("Slurm goes by the script's last command, which succeeded.")
                .next("Check its results. With set -e, the script stops at the first command that fails.");
            if first.is_none() { finding.collect_with(sacct_command(job.summary.id)) } else { finding }
        }
    }
}

fn killed_by(signal: u8, status: Option<u8>, job: &JobView) -> Finding {
    let text = match status {
        Some(status) => format!("Exit status {status} means that a program died of {}.", signal_in_words(signal)),
        None => format!("The script died of {}.", signal_in_words(signal)),
    };
    let finding = Finding::new("Exit code", text);
    let crashed = format!("Crashed{}.", after(job.latest.run_seconds));
    match signal {
        4 => finding
            .headline(crashed)
            .detail("The program was probably built for a newer CPU than this node has.")
            .next("Build it on the nodes that it runs on, or choose nodes with --constraint."),
        9 => finding
            .detail("Running out of memory is the usual cause, but this does not prove it.")
            .next("Look for “oom-kill” or “memory limit” in its log. If either is there, ask for more memory."),
        11 => finding
            .headline(crashed)
            .detail("That is a bug in the program or a library, or too small a stack.")
            .next("Try ulimit -s unlimited, then a debugger."),
        _ => finding.next(READ_THE_LOG),
    }
}
