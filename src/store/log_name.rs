//! What a log's file name says of its job.
//!
//! ```text
//! Slurm's own   slurm-123.out   slurm-123_4.out
//! the user's    train_123_4.err   train_2026-05-02_123.log   job.o123   logs/123456/stdout
//! submitit      123_0_log.out (job and rank)   123_4_0_log.err (array, task and rank)
//! Snakemake     rule_align/s2/123.log
//! Nextflow      work/3f/9c01…/.command.log
//! Cromwell      wf/UUID/call-align/shard-2/execution/stderr
//! ```

use crate::slurm::id::{JobId, Part};
use crate::slurm::small_number;
use crate::slurm::time::Time;
use std::ops::Range;

const LOG_ENDINGS: [&str; 7] = ["out", "err", "log", "stdout", "stderr", "output", "error"];
/// What Slurm fills in for `%a` in a job that is no array.
const NO_TASK: &str = "4294967294";
/// A shorter number is as likely to be a seed, a fold or an epoch.
const LIKELY_ID_DIGITS: usize = 4;

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether only a job's output is called this, though it has no id: `slurm.out`, `job.err`, `.command.log`, `fit.Rout`.
pub fn is_named_as_output(path: &str) -> bool {
    let Some((stem, ending)) = base_name(path).rsplit_once('.') else { return false };
    ending == "Rout" || LOG_ENDINGS.contains(&ending) && ["slurm", "job", ".command"].contains(&stem)
}

/// The id that a log's name gives its job.
pub fn id_in_name(path: &str) -> Option<JobId> {
    LogName::parse(path)?.id
}

/// The name of a file that is named as logs are.
#[derive(Default)]
pub struct LogName {
    /// The id that it most likely gives.
    pub id: Option<JobId>,
    /// Whether the name has a form in which that can only be a job's id.
    pub is_certain: bool,
    /// The ids that it may give, the likeliest first. They count only if such a job is loaded.
    pub possible_ids: Vec<JobId>,
}

impl LogName {
    pub fn parse(path: &str) -> Option<Self> {
        let name = base_name(path).trim_end_matches(".gz").trim_end_matches(".txt");
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, name));
        if let Some((id, _)) = ending.strip_prefix(['o', 'e']).and_then(JobId::parse) {
            return Some(Self::certain(id));
        }
        let is_slurm_s = stem.starts_with("slurm-") && !["sh", "sbatch", "slurm"].contains(&ending);
        if !LOG_ENDINGS.contains(&ending) && !is_slurm_s {
            return None;
        }
        if let Some(id) = id_in_fixed_form(stem) {
            return Some(Self::certain(id));
        }
        let mut found = Self::guess(stem, ending);
        let folder = path.rsplit('/').nth(1).filter(|folder| folder.len() >= LIKELY_ID_DIGITS);
        found.possible_ids.extend(folder.and_then(JobId::parse).map(|(id, _)| id));
        Some(found)
    }

    fn certain(id: JobId) -> Self {
        Self { id: Some(id), is_certain: true, possible_ids: vec![id] }
    }

    /// Of `exp_2_123456` the id is the largest number, and of `123456_2` what follows it is a task.
    fn guess(stem: &str, ending: &str) -> Self {
        let numbers = numbers_in(stem);
        let id_at = |index: usize| {
            let follows = |next: &&Number| next.place.start == numbers[index].place.end + 1 && !next.is_doubtful;
            let task = numbers.get(index + 1).filter(follows);
            JobId { number: numbers[index].value, part: task.map_or(Part::Whole, |task| Part::Task(task.value)) }
        };
        let mut found = Self::default();
        let sound = (0..numbers.len()).filter(|index| !numbers[*index].is_doubtful);
        if let Some(index) = sound.rev().max_by_key(|index| numbers[*index].value) {
            let (id, place) = (id_at(index), &numbers[index].place);
            // `sweep-11_3.out` and `53.log` are named by their ids, but `fold_3.log` is not.
            let ends_name = stem[place.end..].chars().all(|it| it == '_' || it.is_ascii_digit());
            if place.len() >= LIKELY_ID_DIGITS || (ends_name && (place.start == 0 || ending != "log")) {
                found.id = Some(id);
            }
            found.possible_ids.push(id);
        }
        let long = (0..numbers.len()).filter(|index| numbers[*index].place.len() >= LIKELY_ID_DIGITS);
        found.possible_ids.extend(long.map(id_at));
        found
    }
}

/// The id in a name that Slurm or submitit chose.
fn id_in_fixed_form(stem: &str) -> Option<JobId> {
    let id = match stem.strip_suffix("_log") {
        Some(with_rank) => with_rank.rsplit_once('_').filter(|(_, rank)| small_number(rank).is_some())?.0,
        None => stem.strip_prefix("slurm-")?,
    };
    let id = id.strip_suffix(NO_TASK).and_then(|id| id.strip_suffix('_')).unwrap_or(id);
    Some(JobId::parse(id)?.0)
}

/// A run of digits in a name.
struct Number {
    place: Range<usize>,
    value: u32,
    /// Whether it looks like something else too: `20260502`, or the 50 of `resnet50`.
    is_doubtful: bool,
}

/// The numbers in a name, without those that can only be parts of a date.
fn numbers_in(stem: &str) -> Vec<Number> {
    let places = digit_runs(stem);
    let texts: Vec<&str> = places.iter().map(|place| &stem[place.clone()]).collect();
    let mut numbers = Vec::new();
    let mut follows_date = false;
    let mut index = 0;
    while index < texts.len() {
        let skipped = match texts[index..] {
            [a, b, c, ..] if is_date(a, b, c) || is_date(c, b, a) || is_date(c, a, b) => 3,
            // The time of day in `2026-05-02_10-30-00`.
            [a, b, c, ..] if follows_date && [a, b, c].iter().all(|part| part.len() == 2) => 3,
            [a, b, ..] if follows_date && a.len() == 2 && b.len() == 2 => 2,
            _ => 0,
        };
        if skipped > 0 {
            follows_date = true;
            index += skipped;
            continue;
        }
        let (text, place) = (texts[index], places[index].clone());
        let is_compact_date = text.len() == 8 && is_date(&text[..4], &text[4..6], &text[6..]);
        let is_compact_time = follows_date && matches!(text.len(), 4 | 6) && &text[..2] < "24" && &text[2..4] < "60";
        let is_epoch = text.len() == 10 && text.starts_with('1');
        let is_in_word =
            stem[..place.start].ends_with(char::is_alphabetic) || stem[place.end..].starts_with(char::is_alphabetic);
        if let Some(value) = small_number(text).filter(|_| text != NO_TASK) {
            let is_doubtful = is_compact_date || is_compact_time || is_epoch || is_in_word;
            numbers.push(Number { place, value, is_doubtful });
        }
        follows_date = is_compact_date;
        index += 1;
    }
    numbers
}

fn digit_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_digit()) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

fn is_date(year: &str, month: &str, day: &str) -> bool {
    year.starts_with("20") && Time::parse_loosely(&format!("{year}-{month}-{day}")).is_some()
}

/// Nextflow and Cromwell give every log the same name, in a folder of its task's own. This is that folder.
pub fn task_folder(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/')?;
    match name {
        ".command.log" | ".command.out" | ".command.err" => Some(folder),
        "stdout" | "stderr" if folder.contains("call-") => Some(folder),
        _ => None,
    }
}

/// The end of a task's folder that no other task's has, wherever it has been copied: Nextflow's hash, or all from
/// Cromwell's workflow id on.
pub fn task_key(folder: &str) -> &str {
    let folder = folder.trim_end_matches('/').trim_end_matches("/execution");
    let before_call = folder.rfind("/call-").unwrap_or(folder.len());
    &folder[before_call - base_name(&folder[..before_call]).len()..]
}

/// The job name that Cromwell gives a task: `cromwell_1a2b3c4d_align` for `1a2b3c4d-…/call-align`.
pub fn cromwell_job_name(task_key: &str) -> Option<String> {
    let (workflow, call) = task_key.split_once("/call-")?;
    // The shards and retries of a call all have its name.
    if call.contains('/') {
        return None;
    }
    Some(format!("cromwell_{}_{call}", workflow.get(..8)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_taken_only_from_the_names_of_logs() {
        let id = |name| id_in_name(name).map(|id| id.to_string());
        for (name, expected) in [
            ("a/slurm-123.out", "123"),
            ("slurm-9.out.txt", "9"),
            ("slurm-20260502.out", "20260502"),
            ("slurm-8301_4294967294.out", "8301"),
            ("otter_8301_4294967294.out", "8301"),
            ("exp_2_8800_7.err", "8800_7"),
            ("job.o55", "55"),
            ("a_5000_2026-05-02.log", "5000"),
            ("a_2026-05-02T10-30-00_5000.log", "5000"),
            ("a_5000_20260502_103000.log", "5000"),
            ("a_02.05.2026_5000.log", "5000"),
            ("5000-1777731270.out", "5000"),
            ("77_0_log.out", "77"),
            ("77_4_0_log.err", "77_4"),
            ("rule_align/s2/53.log", "53"),
        ] {
            assert_eq!(id(name).as_deref(), Some(expected), "{name}");
        }
        for name in ["notes-2.txt", "run2.log", "fold_3.log", "train_20260502.log", "resnet50.out", "slurm-7.sh"] {
            assert_eq!(id(name), None, "{name}");
        }
    }
}
