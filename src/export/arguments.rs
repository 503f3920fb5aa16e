//! Chosen jobs as the arguments of a command.

use crate::query::Jobs;
use crate::view::format::counted;
use crate::view::words::shell_word;
use rustc_hash::FxHashSet as HashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arguments {
    pub text: String,
    /// `12 ids`
    pub count: String,
}

/// As `sacct -j` and `scancel` take them.
pub fn ids(jobs: Jobs, chosen: &[u32]) -> Result<Arguments, String> {
    let ids: Vec<_> =
        jobs.each(chosen).filter(|job| job.id.is_known()).map(|job| job.written_id(jobs.store.pool())).collect();
    if ids.is_empty() {
        return Err("There are no ids to copy.".into());
    }
    Ok(Arguments { text: shell_word(&ids.join(",")), count: counted(ids.len() as u64, "id") })
}

pub fn log_paths(jobs: Jobs, chosen: &[u32]) -> Result<Arguments, String> {
    let mut paths: Vec<_> = jobs.each(chosen).flat_map(|job| job.log_paths(jobs.store.pool())).collect();
    let mut seen = HashSet::default();
    paths.retain(|path| seen.insert(path.clone()));
    if paths.is_empty() {
        return Err("These files give no log paths. scontrol has them, and sacct from Slurm 24.05 on.".into());
    }
    let words: Vec<_> = paths.iter().map(|path| shell_word(&jobs.redactor.show(path))).collect();
    Ok(Arguments { text: words.join(" "), count: counted(paths.len() as u64, "log path") })
}
