//! Chosen jobs as the arguments of a command.

use crate::query::Jobs;
use crate::store::logs::log_path;
use crate::store::summary::Label;
use crate::view::words::shell_word;

/// As `sacct -j` and `scancel` take them.
pub fn ids(jobs: Jobs, chosen: &[u32]) -> String {
    shell_word(&jobs.each(chosen).map(|job| job.written_id(jobs.store.pool())).collect::<Vec<_>>().join(","))
}

pub fn log_paths(jobs: Jobs, chosen: &[u32]) -> Result<String, String> {
    let of_job =
        |job| [Label::StdOut, Label::StdErr].map(|label| log_path(job, label, |text| jobs.redactor.text(text).into()));
    let mut paths: Vec<_> = jobs.each(chosen).flat_map(of_job).flatten().map(|path| shell_word(&path)).collect();
    paths.dedup();
    Some(paths.join(" ")).filter(|paths| !paths.is_empty()).ok_or_else(|| {
        "These files don't give the jobs' log paths. sacct has StdOut and StdErr from Slurm 24.05 on.".into()
    })
}
