//! What a job's log says, or where to find it.

use super::{Evidence, Finding, Weight};
use crate::read::log::Clue;
use crate::slurm::exit::OUTPUT_FILE_MARKER;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::store::logs::log_path;
use crate::store::summary::Label;
use crate::view::job::JobView;
use crate::view::words::shell_word;

pub fn telling_line(case: &JobView) -> Option<Finding> {
    let (clue, place, line) = case.clues().into_iter().next()?;
    let is_failure = case.is(State::Failed) || case.is(State::OutOfMemory);
    let (what, next) = match clue {
        Clue::GpuMemory => (
            "The GPU's own memory ran out",
            "Use a smaller batch or model, or a GPU with more memory. --mem does not change it.",
        ),
        Clue::Quota => ("A disk quota was exceeded", "Delete files, or write to scratch space."),
        Clue::DiskFull => ("A disk was full", "Free some space, or point TMPDIR and the output elsewhere."),
        Clue::MemoryLimit => ("Slurm found it over its memory limit", "Ask for more memory."),
        Clue::Traceback => ("Python raised an exception", "The lines before it in the log show where."),
        Clue::MissingLibrary => ("A shared library was not found", "Load the modules that the program was built with."),
        Clue::CommandNotFound => {
            ("A command was not found", "Load its module or environment in the script, or give its full path.")
        }
        Clue::Crash => ("A program crashed", "Run it on a small input under a debugger."),
        // Jobs that go well print these two as a matter of course.
        Clue::PermissionDenied | Clue::MissingFile if !is_failure => return None,
        Clue::PermissionDenied => ("Access to a file was refused", "Check that file's permissions."),
        Clue::MissingFile => {
            ("A file was not found", "Check the path. A relative one starts from the folder where sbatch was run.")
        }
    };
    let (weight, text) = if is_failure {
        (Weight::Cause, format!("{what}:"))
    } else if !case.is(State::Completed) {
        (Weight::Warning, format!("{what} at some point, which may or may not have mattered:"))
    } else {
        (Weight::Warning, format!("{what} at some point, though Slurm does not count the job as failed for it:"))
    };
    let name = case.file_name(place.source);
    Some(Finding {
        quote: Some(line),
        evidence: vec![Evidence { name, place }],
        ..Finding::new("Log", weight, text, next)
    })
}

pub fn where_to_look(case: &JobView) -> Option<Finding> {
    let attempt = &case.latest;
    let has_log = !attempt.never_started && attempt.exit.is_none_or(|exit| exit.signal != OUTPUT_FILE_MARKER);
    (case.is(State::Failed) && has_log && case.logs.is_empty()).then_some(())?;
    let path =
        [Label::StdErr, Label::StdOut].into_iter().find_map(|label| log_path(case.summary, label, |id| case.shown(id)));
    let path = path.filter(|path| path != "/dev/null").map(|path| match case.field(Field::WorkDir) {
        Some(folder) if !path.starts_with('/') => format!("{folder}/{path}"),
        _ => path,
    });
    let next = if path.is_some() {
        "Read its end, or drop it here:"
    } else {
        "Drop it here. Unless --output named another, it is slurm-<id>.out in the folder where sbatch was run."
    };
    let finding = Finding::new(
        "Log",
        Weight::Warning,
        "Its error output is not loaded, and is the likeliest place to find the cause.",
        next,
    );
    Some(
        finding
            .command(path.map(|path| format!("tail -n 50 -- {}", shell_word(&path))))
            .citing(attempt.records, &[Field::StdErr, Field::StdOut]),
    )
}
