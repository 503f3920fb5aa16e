//! The terms of `--dependency`, as they are typed and as Slurm prints them.
//!
//! ```text
//! typed     afterok:12:13_4,after:14+30    afterok:12?afternotok:13    singleton    12 (which means afterany:12)
//! printed   afterok:12(unfulfilled),afterok:13_*(failed)
//! ```

use super::id::{JobId, Part};
use super::{small_number, split_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The other job has started or been cancelled.
    After,
    AfterAny,
    AfterOk,
    AfterNotOk,
    /// The task with the same index in the other array has completed.
    AfterCorr,
    AfterBurstBuffer,
    /// This job's resources are to be added to the other, which must be running.
    Expand,
    /// Earlier jobs of the same user and name have ended.
    Singleton,
}

const KINDS: [(&str, Kind); 8] = [
    ("after", Kind::After),
    ("afterany", Kind::AfterAny),
    ("afterok", Kind::AfterOk),
    ("afternotok", Kind::AfterNotOk),
    ("aftercorr", Kind::AfterCorr),
    ("afterburstbuffer", Kind::AfterBurstBuffer),
    ("expand", Kind::Expand),
    ("singleton", Kind::Singleton),
];

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }

    fn parse(text: &str) -> Option<Self> {
        KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, kind)| *kind)
    }

    /// Whether it needs the other job to succeed.
    pub fn needs_success(self) -> bool {
        matches!(self, Self::AfterOk | Self::AfterCorr)
    }

    /// Whether the way that the other job ends can rule it out.
    pub fn can_fail(self) -> bool {
        self.needs_success() || self == Self::AfterNotOk
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub kind: Kind,
    /// A whole id stands for all of an array's tasks. `singleton` has none.
    pub job: Option<JobId>,
    pub delay_minutes: u32,
    /// Whether Slurm printed `(failed)`. That is for good.
    pub has_failed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dependency {
    /// One for each id.
    pub terms: Vec<Term>,
    /// Joined by `?`, so that one term is enough.
    pub is_any: bool,
}

impl Dependency {
    /// `None` for what sbatch would refuse, such as `afterok:$JOB`, and for `(null)`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_any = text.contains('?');
        let mut terms = Vec::new();
        // Slurm passes over a separator at the end, which a loop that builds the list often leaves.
        for item in text.trim().split([',', '?']).filter(|item| !item.is_empty()) {
            let (item, state) = item.split_once('(').unwrap_or((item, ""));
            let has_failed = state == "failed)";
            let (name, ids) = item.split_once(':').unwrap_or((item, ""));
            match Kind::parse(name) {
                Some(Kind::Singleton) => {
                    terms.push(Term { kind: Kind::Singleton, job: None, delay_minutes: 0, has_failed });
                }
                Some(kind) => {
                    for id in ids.trim_end_matches(':').split(':') {
                        terms.push(term(kind, id, has_failed)?);
                    }
                }
                // A bare id after a comma is `afterany`, even in `afterok:12,13`.
                None => terms.push(term(Kind::AfterAny, item, has_failed)?),
            }
        }
        if terms.is_empty() { None } else { Some(Self { terms, is_any }) }
    }
}

/// Reads `12`, `12_4` or `12_*`, perhaps followed by `+30`.
fn term(kind: Kind, text: &str, has_failed: bool) -> Option<Term> {
    let (id, minutes) = text.split_once('+').unwrap_or((text, "0"));
    let (number, task) = split_number(id)?;
    let part = match task {
        "" | "_*" => Part::Whole,
        _ => Part::Task(small_number(task.strip_prefix('_')?)?),
    };
    Some(Term { kind, job: Some(JobId { number, part }), delay_minutes: small_number(minutes)?, has_failed })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        let dependency = Dependency::parse(text)?;
        let terms = dependency.terms.iter().map(|term| {
            let job = term.job.map(|job| job.to_string()).unwrap_or_default();
            format!("{}:{job}+{}{}", term.kind.name(), term.delay_minutes, if term.has_failed { "!" } else { "" })
        });
        Some(terms.collect::<Vec<_>>().join(if dependency.is_any { " or " } else { " and " }))
    }

    #[test]
    fn reads_typed_and_printed_terms() {
        for (text, expected) in [
            ("afterok:12:13_4,after:14+30", "afterok:12+0 and afterok:13_4+0 and after:14+30"),
            ("afterok:12_*(failed)?afternotok:13(unfulfilled)", "afterok:12+0! or afternotok:13+0"),
            ("singleton(unfulfilled),AfterCorr:7", "singleton:+0 and aftercorr:7+0"),
            ("afterok:12,13", "afterok:12+0 and afterany:13+0"),
            ("afterburstbuffer:5:,", "afterburstbuffer:5+0"),
        ] {
            assert_eq!(read(text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_sbatch_refuses_gives_nothing() {
        for text in ["", "(null)", "afterok", "afterok:", "afterok:$JOB", "before:12", "afterok:12_", "afterok:12+"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
