//! What a log's file name says of its job.

use crate::slurm::id::{JobId, Part};
use crate::slurm::small_number;
use crate::slurm::time::Time;

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The id in a name such as `slurm-123.out`, `train_123_4.err` or `job.o123`.
pub fn id_in_name(path: &str) -> Option<JobId> {
    let name = base_name(path).trim_end_matches(".gz").trim_end_matches(".txt");
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    if let Some(id) = ending.strip_prefix(['o', 'e']).and_then(JobId::parse) {
        return Some(id.0);
    }
    (["out", "err", "log", "stdout", "stderr"].contains(&ending) || stem.starts_with("slurm-")).then_some(())?;
    let is_date = |text: &str| text.get(..10).is_some_and(|date| Time::parse_loosely(date).is_some());
    let dated = stem.char_indices().map(|(at, _)| at).find(|at| is_date(&stem[*at..]));
    let stem = dated.map_or(stem.into(), |at| format!("{}{}", &stem[..at], &stem[at + 10..]));
    let words: Vec<_> = stem.split(['-', '.', '_', ' ']).map(small_number).collect();
    // Of `exp_2_123456` the id is the largest number, and of `123456_2` what follows it is a task.
    let numbered = words.iter().enumerate().rev().filter_map(|(index, number)| Some((index, (*number)?)));
    let (index, number) = numbered.max_by_key(|(_, number)| *number)?;
    let task = words.get(index + 1).copied().flatten();
    Some(JobId { number, part: task.map_or(Part::Whole, Part::Task) })
}
