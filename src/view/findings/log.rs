//! What a job's log says.

use super::Finding;
use crate::analysis::findings::log::LogFact;
use crate::read::log::Clue;
use crate::view::job::JobView;

pub fn describe(LogFact::Error(clue): &LogFact, _: &JobView) -> Finding {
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
        Clue::PermissionDenied => ("Access to a file was refused", "Check that file's permissions."),
        Clue::MissingFile => {
            ("A file was not found", "Check the path. A relative one starts from the folder where sbatch was run.")
        }
    };
    Finding::new("Log", format!("{what}.")).next(next)
}
