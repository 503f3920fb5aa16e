//! Each fault in words.

use super::table::readable_limit;
use crate::analysis::script::{Effect, Explanation, Fault, FaultKind, Ignored, ScriptCheck, Severity};
use crate::privacy::Redactor;
use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::sbatch::values::ValueKind;
use crate::slurm::time::MINUTE;
use crate::view::format::{counted, readable_duration, readable_size};
use crate::view::words::{listed, shell_word};
use serde::{Deserialize, Serialize};

pub struct Words {
    pub what: String,
    pub fix: String,
}

fn words(what: impl Into<String>, fix: impl Into<String>) -> Words {
    Words { what: what.into(), fix: fix.into() }
}

/// The fault that explains how a job ended. Each part is whole sentences, fit for a reply to the job's owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptVerdict {
    /// `Your --time=24:00:00 came after a command and was ignored.`
    pub headline: String,
    /// What that did to the job, and what else was ignored with it.
    pub consequence: String,
    pub fix: String,
    pub line: usize,
}

pub fn verdict(check: &ScriptCheck, redactor: Redactor) -> Option<ScriptVerdict> {
    let Explanation { fault, effect } = check.explanation.as_ref()?;
    let Words { what: headline, mut fix } = describe(fault, redactor);
    let limit = check.granted.time_limit.or(check.taken.time_limit());
    let mut consequence = match (effect, limit, check.granted.memory_bytes) {
        (Effect::OutOfTime, Some(limit), _) => {
            let source = check.superseded().into_iter().find(|setting| setting.name() == "time");
            let from = source.map(|it| format!(" from {}", redactor.show(&it.to_string().into()))).unwrap_or_default();
            format!("The job had a limit of {}{from}, and ran out of time.", readable_limit(limit))
        }
        (Effect::OutOfTime, None, _) => "The job had the default time limit, and reached it.".into(),
        (Effect::OutOfMemory, _, Some(bytes)) => {
            format!("The job had {} of memory, and ran out.", readable_size(bytes))
        }
        (Effect::OutOfMemory, _, None) => "The job ran out of memory.".into(),
        (Effect::NoGpu, ..) => "A job gets a GPU only by asking for one, even on a GPU partition.".into(),
        (Effect::NoSlots, ..) => "mpirun has one slot for each task, so it could not start.".into(),
        (Effect::NoLog, ..) => "The job failed before the script started, and left no log.".into(),
        (Effect::NoEnvironment, ..) => "The job ran without its environment.".into(),
        (Effect::EndedEarly, ..) => "The job ended at once, and shows as COMPLETED.".into(),
    };
    if let FaultKind::Ignored(why) = fault.kind {
        let is_alike = |other: &&Fault| other.kind == fault.kind && other.is_mended && other.line != fault.line;
        let others: Vec<String> =
            check.faults.iter().filter(is_alike).map(|other| redactor.show(&other.quote)).collect();
        if !others.is_empty() {
            let verb = if others.len() == 1 { "was" } else { "were" };
            consequence += &format!(" {} {verb} ignored too.", listed(&others));
        }
        if let Ignored::AfterCommand { command_line } = why {
            fix = format!("Move every #SBATCH line above the first command, which is on line {command_line}.");
        }
    }
    fix += &what_to_delete(check, fault, redactor);
    Some(ScriptVerdict { headline, consequence, fix, line: fault.line })
}

/// A sentence to follow the fix of an ignored line. Of two lines for one option, the later would win.
pub fn what_to_delete(check: &ScriptCheck, fault: &Fault, redactor: Redactor) -> String {
    let name = |it: &Setting| format!("{} from line {}", redactor.show(&it.to_string().into()), it.word.line);
    let superseded: Vec<String> = check.superseded().iter().map(name).collect();
    if superseded.is_empty() || !matches!(fault.kind, FaultKind::Ignored(_)) {
        return String::new();
    }
    format!(" Delete {}, since the last line for an option wins.", listed(&superseded))
}

pub fn describe(fault: &Fault, redactor: Redactor) -> Words {
    let quote = redactor.show(&fault.quote);
    let replacement = fault.replacement.as_ref().map(|text| redactor.show(text));
    let write_or =
        |otherwise: &str| replacement.as_ref().map_or(otherwise.to_owned(), |text| format!("Write {}.", text.trim()));
    let new = replacement.as_deref().unwrap_or_default();
    match &fault.kind {
        FaultKind::NoInterpreter => words("The script doesn't start with #!.", "Make #!/bin/bash its first line."),
        FaultKind::InterpreterNotFirst => {
            words("#! must be the first two characters of the script.", "Move it to the very start of line 1.")
        }
        FaultKind::ByteOrderMark => words(
            "An invisible byte order mark comes before #!.",
            "Save the script as UTF-8 without a BOM, or run dos2unix on it.",
        ),
        FaultKind::DosLineBreaks => words("The script has Windows line ends (CRLF).", "Run dos2unix on it."),
        FaultKind::Nul => {
            words(format!("Line {} has a NUL character.", fault.line), "Save the script as plain UTF-8 text.")
        }
        FaultKind::Ignored(why) => ignored(fault, *why, &quote),
        FaultKind::OtherScheduler => words(
            "sbatch reads #PBS and #BSUB lines too, and they override #SBATCH lines.",
            "Remove them, or add #SBATCH --ignore-pbs.",
        ),
        FaultKind::PastedCharacters => {
            words(format!("{quote} has a dash, quote or space from a word processor or web page."), write_or(""))
        }
        FaultKind::OpenQuote => {
            words(format!("A quote on line {} is never closed.", fault.line), "Close it. A remark must start with #.")
        }
        FaultKind::WrongDashes => words(format!("{quote} has the wrong number of dashes."), write_or("")),
        FaultKind::WrongSeparator => {
            words(format!("sbatch misreads {quote}, because of a space or an = sign."), write_or(""))
        }
        FaultKind::StrayWord => words(
            format!("“{quote}” is not an option."),
            "Put # before a remark, and quotes around a value with spaces.",
        ),
        FaultKind::UnknownOption => words(
            format!("sbatch has no option {quote}."),
            write_or("Check its spelling, unless your site adds this option."),
        ),
        FaultKind::AmbiguousOption => {
            words(format!("{quote} could be short for several options."), write_or("Write its full name."))
        }
        FaultKind::RetiredOption => words(format!("{quote} is no longer an option of sbatch."), write_or("Remove it.")),
        FaultKind::SrunOption => {
            words(format!("{quote} is an option of srun, not of sbatch."), "Move it to the srun command.")
        }
        FaultKind::MissingValue => words(
            format!("{quote} has no value. If another option follows, sbatch takes that as the value."),
            "Give it a value.",
        ),
        FaultKind::UnwantedValue => {
            words(format!("{quote} has a value, but the option takes none."), "Remove the value.")
        }
        FaultKind::BadValue(kind) => {
            words(format!("{quote} is not a value that sbatch takes."), write_or(valid_form(*kind)))
        }
        FaultKind::Variable => words(
            format!("Your {quote} is taken as it stands: sbatch doesn't expand variables."),
            write_or("Write the value itself, or give the option on the sbatch command line."),
        ),
        FaultKind::Tilde => {
            words(format!("Your {quote} is taken as it stands: sbatch doesn't expand ~."), "Write the full path.")
        }
        FaultKind::MemoryUnit { bytes } => words(
            format!("Your {quote} has no unit, so it means {}.", readable_size(*bytes)),
            format!("For gigabytes, write {new}."),
        ),
        FaultKind::TimeUnit { seconds, meant_seconds } => {
            let rounding = if *seconds < MINUTE { ", which Slurm rounds up to a minute" } else { "" };
            words(
                format!("Your {quote} means {}{rounding}.", readable_duration(*seconds)),
                format!("For {}, write {new}.", readable_duration(*meant_seconds)),
            )
        }
        FaultKind::Overridden { by_line } => {
            words(format!("{quote} has no effect, because line {by_line} sets it again."), "Keep one of the two.")
        }
        FaultKind::Conflict { other, other_line } => {
            let place = if *other_line == 0 { "the command line".into() } else { format!("line {other_line}") };
            words(format!("{quote} can't be used with {} on {place}.", redactor.show(other)), "Keep one of the two.")
        }
        FaultKind::NeedsGpu => {
            words(format!("{quote} counts by GPU, but no GPU is requested."), "Request one, as with --gpus=1.")
        }
        FaultKind::MoreNodesThanTasks { nodes, tasks } => words(
            format!("{} can't fill {}, so Slurm gives fewer nodes.", counted(*tasks, "task"), counted(*nodes, "node")),
            "Ask for at least one task for each node.",
        ),
        FaultKind::NoLauncher { tasks } => words(
            format!(
                "{quote} asks for {}, but no srun or mpirun starts them. \
                The program runs once, and can use only the CPUs on the first node.",
                counted(*tasks, "task")
            ),
            match &replacement {
                Some(new) => format!(
                    "Write {new}, and tell the program to use those CPUs: it kept only one busy. If it can't use more, \
                    ask for one."
                ),
                None => {
                    "For threads, ask for --ntasks=1 and set --cpus-per-task. For MPI, start the program with srun."
                        .into()
                }
            },
        ),
        FaultKind::CpusForTasks { count } => words(
            format!("Your {quote} asks for one task with {count} CPUs, but mpirun needs {count} tasks."),
            if fault.is_mended {
                format!("Write {new} in place of {quote}.")
            } else {
                format!("Ask for --ntasks={count}, remove {quote}, and start mpirun with -np {count}.")
            },
        ),
        FaultKind::NoGpuRequested => {
            words("Your script asks for no GPU.", format!("Add this line to its other directives: #SBATCH {new}"))
        }
        FaultKind::SharedLog => {
            words(format!("With {quote}, all tasks of the array overwrite one file."), write_or(""))
        }
        FaultKind::IndexUnused => words(
            "The script never uses $SLURM_ARRAY_TASK_ID, so all tasks do the same work, unless the program reads it.",
            "Use it to pick each task's input.",
        ),
        FaultKind::NoWait { is_in_loop } => words(
            "The script starts work with & and ends without waiting, so Slurm kills that work.",
            match (fault.is_mended, is_in_loop) {
                (true, true) => format!("Add a line that says wait, after the loop that runs “{quote}”."),
                (true, false) => format!("Add a line that says wait, after “{quote}”."),
                (false, _) => format!("Wait for “{quote}” by its process id: wait $!."),
            },
        ),
        FaultKind::LogFolder => words(
            format!("Slurm couldn't create the log for {quote}. Its folder is probably missing, or not writable."),
            format!("Create the folder before you submit: mkdir -p {}", shell_word(new)),
        ),
        FaultKind::CondaNotInitialised => words(
            "conda activate failed, because conda isn't set up in a batch shell.",
            format!("Put this line before “{quote}”: {new}"),
        ),
        FaultKind::CondaNotFound => words(
            "conda activate failed, because the job's shell doesn't have conda.",
            format!("Before “{quote}”, load conda's module, or source etc/profile.d/conda.sh from your conda folder."),
        ),
        FaultKind::FailureHidden => words(
            "The script went on after an error. Its last command succeeded, so the job shows as COMPLETED.",
            format!("Add {new} before the work starts, so that the first error fails the job."),
        ),
    }
}

fn ignored(fault: &Fault, why: Ignored, quote: &str) -> Words {
    let Words { what, fix } = match why {
        Ignored::AfterCommand { command_line } => words(
            format!("Your {quote} came after a command and was ignored."),
            format!("Move it above line {command_line}."),
        ),
        Ignored::Indented => words(
            format!("Your {quote} was ignored, because its line is indented."),
            "Start the line with #SBATCH, with no space before it.",
        ),
        Ignored::Mistyped | Ignored::Spaced => words(
            format!("Your {quote} was ignored, because its line doesn't start with exactly #SBATCH."),
            "Start the line with #SBATCH.",
        ),
    };
    match (fault.severity, why) {
        (Severity::Note, Ignored::Spaced) => words(what, "If it should count, start the line with #SBATCH."),
        (Severity::Note, _) => words(what, "The option is set elsewhere, so this line can go."),
        _ => words(what, fix),
    }
}

pub fn valid_form(kind: ValueKind) -> &'static str {
    match kind {
        ValueKind::Time => "Write the time as HH:MM:SS or D-HH:MM:SS.",
        ValueKind::Memory => "Write a whole number and a unit, such as 1500M or 4G.",
        ValueKind::Count => "Write a whole number, 1 or more.",
        ValueKind::Nodes => "Write a number or a range, such as 2 or 2-4.",
        ValueKind::Array => "Write indexes such as 0-99, 1,3,5 or 0-99%10.",
        ValueKind::MailType => "Use BEGIN, END, FAIL, ALL or NONE, with commas between them.",
        ValueKind::Hint => "Use compute_bound, memory_bound, multithread or nomultithread.",
        ValueKind::Gres => "Write it as gpu:2 or gpu:TYPE:2.",
        ValueKind::Distribution => "Start it with block, cyclic, arbitrary or plane.",
        ValueKind::Other => "See man sbatch for its form.",
    }
}
