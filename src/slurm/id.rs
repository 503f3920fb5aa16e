//! Job, step and user ids.
//!
//! ```text
//! job    123   123_4 (array task)   123_[5-9%2] (tasks still waiting)   123+1 (heterogeneous component)
//! step   job.batch   job.extern   job.0
//! tasks  4-99   1,3,8-9   0-98:2, then perhaps %5; a long list is cut with ...
//! user   ada(2001)   ada(2001 Ada Lovelace)   ada
//! ```

use super::{small_number, split_digits, split_number};
use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Whole,
    Component(u32),
    Task(u32),
    /// All of an array's tasks that have no record of their own yet.
    Waiting,
    /// A log that names no job. The number tells such logs apart.
    Unnumbered(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId {
    pub number: u32,
    pub part: Part,
}

impl JobId {
    pub fn whole(number: u32) -> Self {
        Self { number, part: Part::Whole }
    }

    /// Whether it is an id that Slurm gave.
    pub fn is_known(self) -> bool {
        !matches!(self.part, Part::Unnumbered(_))
    }

    /// Whether it has a number of its own beside this id.
    pub fn is_task_or_component(self) -> bool {
        matches!(self.part, Part::Task(_) | Part::Component(_))
    }

    /// The id that `squeue` would give a record with this ArrayTaskId.
    pub fn in_array(number: u32, tasks: &str) -> Self {
        Self { number, part: small_number(tasks).map_or(Part::Waiting, Part::Task) }
    }

    /// Reads a job or a step, and returns the step's name too.
    pub fn parse(text: &str) -> Option<(Self, Option<&str>)> {
        let (number, rest) = split_number(text)?;
        let (part, rest) = match rest.as_bytes() {
            // Without its bracket, it was cut off by the column's width.
            [b'_', b'[', .., b']' | b'+'] => (Part::Waiting, ""),
            [b'_', ..] => split_number(&rest[1..]).map(|(task, rest)| (Part::Task(task), rest))?,
            [b'+', ..] => split_number(&rest[1..]).map(|(offset, rest)| (Part::Component(offset), rest))?,
            _ => (Part::Whole, rest),
        };
        let is_name = |step: &&str| !step.is_empty() && step.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'+');
        let step = if rest.is_empty() { None } else { Some(rest.strip_prefix('.').filter(is_name)?) };
        Some((Self { number, part }, step))
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.part {
            Part::Whole | Part::Waiting => write!(f, "{}", self.number),
            Part::Component(offset) => write!(f, "{}+{offset}", self.number),
            Part::Task(task) => write!(f, "{}_{task}", self.number),
            Part::Unnumbered(log) => write!(f, "log-{log}"),
        }
    }
}

/// The steps that have no number, as sacct lists them and as they follow a job's id.
pub const NAMED_STEPS: [&str; 3] = [".batch", ".extern", ".interactive"];

fn named_steps() -> impl Iterator<Item = &'static str> {
    NAMED_STEPS.into_iter().map(|suffix| &suffix[1..])
}

/// The step's name in what follows a job's number, such as `_4.batch`. A cut-off `ba+` is `batch`.
pub fn step_name(suffix: &str) -> Option<&str> {
    // The dots in `_[1,3,...]` are those of a long list of tasks.
    if suffix.starts_with("_[") {
        return None;
    }
    let dot = suffix.bytes().position(|byte| byte == b'.')?;
    let step = &suffix[dot + 1..];
    Some(named_step(step).unwrap_or(step))
}

/// The step with no number that `name` is, whole or cut off.
pub fn named_step(name: &str) -> Option<&'static str> {
    match name.strip_suffix('+') {
        Some("") => None,
        Some(start) => named_steps().find(|named| named.starts_with(start)),
        None => named_steps().find(|named| *named == name),
    }
}

/// The `step_order` of the first step that `srun` starts.
const FIRST_LAUNCHED: u32 = NAMED_STEPS.len() as u32;

/// A number that sorts steps as sacct lists them, if the name is one that Slurm gives.
pub fn step_order(name: &str) -> Option<u32> {
    let named = named_steps().position(|named| named == name).map(|place| place as u32);
    named.or_else(|| small_number(name)?.checked_add(FIRST_LAUNCHED))
}

/// The `step_order`s of steps that a column's width left without a name: `sstat`'s in turn, and then accounting's.
pub const NAMELESS: [Range<u32>; 2] = [2 << 29..3 << 29, 3 << 29..4 << 29];

/// Whether `srun` started the step of this `step_order`. The first ten fit wherever `.+` does, so are never nameless.
pub fn is_launched(order: u32) -> bool {
    order >= FIRST_LAUNCHED && !(NAMELESS[0].start..NAMELESS[1].end).contains(&order)
}

/// The `step_order` of a step whose id was cut off after `shown`, from that of the row above: `.+` after step 9 is
/// step 10. Where nothing follows from that row, it is the first of the nameless.
pub fn cut_step_order(shown: &str, above: Option<u32>, is_accounting: bool) -> u32 {
    let [in_sstat, in_accounting] = NAMELESS;
    let nameless = if is_accounting { in_accounting } else { in_sstat };
    let Some(next) = above.map(|above| above.saturating_add(1)) else { return nameless.start };
    let would_be_cut_so = next.checked_sub(FIRST_LAUNCHED).is_some_and(|number| {
        let number = number.to_string();
        number.len() > shown.len() + 1 && number.starts_with(shown)
    });
    if nameless.contains(&next) || would_be_cut_so { next } else { nameless.start }
}

/// A run of an array's tasks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TaskRange {
    pub first: u32,
    pub last: u32,
    pub stride: u32,
}

impl TaskRange {
    pub fn contains(self, task: u32) -> bool {
        (self.first..=self.last).contains(&task) && (task - self.first).is_multiple_of(self.stride)
    }
}

pub fn task_count(ranges: &[TaskRange]) -> u64 {
    ranges.iter().map(|range| u64::from((range.last - range.first) / range.stride) + 1).sum()
}

/// Whether it has only the characters of a list of tasks, which may be cut off: `1,3,8-9%2`, `1,3,...` or `4-9+`.
pub fn is_task_list(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit() || b",-:%.+".contains(&byte))
}

/// The ranges in a list of tasks, unexpanded. `None` if the list was cut off.
pub fn task_ranges(tasks: &str) -> Option<Vec<TaskRange>> {
    let range = |text: &str| {
        let (span, stride) = text.split_once(':').unwrap_or((text, "1"));
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        let range = TaskRange { first: small_number(first)?, last: small_number(last)?, stride: small_number(stride)? };
        (range.first <= range.last && range.stride > 0).then_some(range)
    };
    tasks.split('%').next()?.split(',').map(range).collect()
}

/// Ascending tasks as `--array` takes them: `3,7,12-15`.
pub fn task_list(tasks: &[u32]) -> String {
    let runs = tasks.chunk_by(|a, b| b - a <= 1).map(|run| match (run[0], run[run.len() - 1]) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    });
    runs.collect::<Vec<_>>().join(",")
}

/// A user or a group.
#[derive(Debug, Default, PartialEq)]
pub struct Owner<'a> {
    pub name: &'a str,
    pub number: &'a str,
    /// Some sites add it; stock Slurm does not.
    pub full_name: &'a str,
}

impl<'a> Owner<'a> {
    pub fn parse(text: &'a str) -> Self {
        let Some((name, inside)) = text.split_once('(') else { return Self { name: text, ..Self::default() } };
        let (number, full_name) = split_digits(inside.strip_suffix(')').unwrap_or(inside));
        Self { name, number, full_name: full_name.trim() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_off_number_is_no_id() {
        assert_eq!(JobId::parse("12345678_10+"), None);
        assert_eq!(JobId::parse("42+0.b+"), Some((JobId { number: 42, part: Part::Component(0) }, Some("b+"))));
        assert_eq!(step_name("+0.b+"), Some("batch"));
    }

    #[test]
    fn task_lists_stay_unexpanded() {
        let count = |text| task_ranges(text).map(|ranges| task_count(&ranges));
        assert_eq!([count("2-6,9,12-14%2"), count("0-98:2"), count("1,3,...")], [Some(9), Some(50), None]);
        assert_eq!(count("0-4294967295"), Some(1 << 32));
        assert_eq!(task_list(&[3, 7, 12, 13, 14, 15]), "3,7,12-15");
    }
}
