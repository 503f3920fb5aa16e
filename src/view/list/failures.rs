//! "Why they failed": a line for each group of failures, with what its jobs share and how to run them again.

use crate::query::Jobs;
use crate::query::failures::{FailureGroup, FailureKind, Pattern, Rate, Shared};
use crate::query::rerun::Rerun;
use crate::query::selection::Selection;
use crate::query::terms::{ANY_FAILURE, ERROR_KEY, exact, state_term};
use crate::slurm::{amount, duration};
use crate::view::cause::cause_title;
use crate::view::format::{counted, readable_duration, readable_size, with_commas};
use crate::view::list::rerun::{ArrayLine, completed_since};
use crate::view::outcome::Badge;
use crate::view::words::{listed, shell_word};
use serde::{Deserialize, Serialize};

/// Grouping by array gives every array's line.
const MAX_GROUPS: usize = 40;
const MAX_ARRAY_LINES: usize = 40;
/// Patterns and `--array` lines take a tenth of a second for this many jobs, at every change of the filter.
const MOST_JOBS_EXAMINED_UNASKED: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Depth {
    Counts,
    /// With what each group's jobs share, and the tasks to run again.
    Full,
}

impl Depth {
    /// Of a file that is half read, the `--array` lines would leave tasks out.
    pub fn unasked(jobs: Jobs, selection: &Selection) -> Self {
        if selection.jobs.len() > MOST_JOBS_EXAMINED_UNASKED || jobs.store.is_loading() {
            Self::Counts
        } else {
            Self::Full
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    pub depth: Depth,
    /// `4 of the 29 have since completed in array 481950.`
    pub note: Option<String>,
    /// The largest first.
    pub groups: Vec<FailureLine>,
    /// `3 rarer kinds of failure are not listed.`
    pub unlisted: Option<String>,
    /// For the failures of all groups together.
    pub arrays: ArrayLines,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArrayLines {
    /// The latest arrays first.
    pub lines: Vec<ArrayLine>,
    /// How many there are, with those that are not listed.
    pub total: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureLine {
    pub count: u64,
    /// `Failed, exit 1`, or `GPU memory`
    pub title: String,
    /// The line of the logs that tells.
    pub error: Option<String>,
    pub term: String,
    pub leads: Vec<Lead>,
    /// Whether a pattern was sought. With no completed job to compare with, none is denied.
    pub is_tested: bool,
    /// Empty if this is the only group, since `Failures::arrays` then says the same.
    pub arrays: ArrayLines,
}

/// One sentence, whose middle filters on click.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    pub before: String,
    pub subject: String,
    pub after: String,
    pub term: String,
    /// The option that keeps a job away from it.
    pub remedy: Option<String>,
}

impl Failures {
    /// Whether it tells more than each job's own verdict does.
    pub fn adds_to_verdicts(&self) -> bool {
        self.note.is_some() || self.arrays.total > 0 || self.groups.iter().any(|group| group.count > 1)
    }
}

impl Lead {
    pub fn in_words(&self) -> String {
        format!("{}{}{}", self.before, self.subject, self.after)
    }
}

impl ArrayLines {
    fn new(jobs: Jobs, reruns: &[Rerun]) -> Self {
        let lines = reruns.iter().rev().filter_map(|rerun| ArrayLine::new(jobs, rerun)).take(MAX_ARRAY_LINES).collect();
        Self { lines, total: reruns.iter().filter(|rerun| !rerun.tasks.is_empty()).count() as u32 }
    }

    /// `12 earlier arrays are not listed.`
    pub fn unlisted(&self) -> Option<String> {
        match u64::from(self.total) - self.lines.len() as u64 {
            0 => None,
            count => Some(format!("Not listed: {}.", counted(count, "earlier array"))),
        }
    }
}

/// `None` if nothing failed.
pub fn describe(jobs: Jobs, selection: &Selection, depth: Depth) -> Option<Failures> {
    let groups = selection.failures(jobs);
    if groups.is_empty() {
        return None;
    }
    let has_errors = groups.iter().any(|group| matches!(group.kind, FailureKind::Error(_)));
    let (patterns, reruns) = match depth {
        Depth::Counts => (&[][..], &[][..]),
        Depth::Full => (selection.patterns(jobs), selection.reruns(jobs)),
    };
    let line = |(place, group): (usize, &FailureGroup)| {
        let patterns = patterns.get(place).filter(|_| group.jobs.len() > 1);
        let mut arrays = ArrayLines::default();
        if groups.len() > 1 && !reruns.is_empty() {
            arrays = ArrayLines::new(jobs, &selection.sweeps(jobs).reruns(jobs, &group.jobs));
            // What is left out is said once, of the whole array.
            arrays.lines.iter_mut().for_each(|line| line.left_out = None);
        }
        let (title, error) = match &group.kind {
            FailureKind::Error(error) => (cause_title(error.kind).into(), Some(jobs.redactor.show(&error.text))),
            FailureKind::State { state, exit } => (Badge::new(Some(*state), *exit).text, None),
        };
        FailureLine {
            count: jobs.each(&group.jobs).map(|job| u64::from(job.job_count())).sum(),
            title,
            error,
            term: term(jobs, group, has_errors),
            leads: patterns.into_iter().flatten().map(|pattern| lead(jobs, pattern, group.jobs.len())).collect(),
            is_tested: patterns.is_some(),
            arrays,
        }
    };
    let rarer = groups.len().saturating_sub(MAX_GROUPS) as u64;
    Some(Failures {
        depth,
        note: completed_since(reruns, groups.iter().map(|group| group.jobs.len() as u64).sum()),
        groups: groups.iter().take(MAX_GROUPS).enumerate().map(line).collect(),
        unlisted: (rarer > 0).then(|| format!("Not listed: {} of failure.", counted(rarer, "rarer kind"))),
        arrays: ArrayLines::new(jobs, reruns),
    })
}

/// The filter that picks out a group. `has_errors` says whether other groups were told apart by their logs.
fn term(jobs: Jobs, group: &FailureGroup, has_errors: bool) -> String {
    let mut terms = Vec::new();
    match &group.kind {
        FailureKind::Error(error) => {
            let has_unknown = jobs.each(&group.jobs).any(|job| job.state.is_none());
            terms.push(format!("state:{ANY_FAILURE}{}", if has_unknown { ",unknown" } else { "" }));
            terms.push(exact(ERROR_KEY, &jobs.redactor.show(&error.text)));
        }
        FailureKind::State { state, exit } => {
            terms.push(state_term(Some(*state)));
            terms.extend(exit.map(|exit| format!("exit:{exit}")));
            if has_errors {
                terms.push(exact(ERROR_KEY, ""));
            }
        }
    }
    terms.join(" ")
}

/// `All on gpu07: 16 of 42 like jobs failed this way, against 0 of 258 elsewhere.`
fn lead(jobs: Jobs, pattern: &Pattern, group_size: usize) -> Lead {
    let text = |text| jobs.redactor.text(text).into_owned();
    let (mut detail, mut remedy) = (String::new(), None);
    let (preposition, subject, term) = match &pattern.shared {
        Shared::User { user, name } => {
            detail = name.map(|name| format!(", named {}", text(name))).unwrap_or_default();
            ("from user", text(*user), exact("user", &text(*user)))
        }
        Shared::Name(name) => ("named", text(*name), exact("name", &text(*name))),
        Shared::Nodes(nodes) => {
            let names: Vec<_> = nodes.iter().map(|node| jobs.node_name(*node)).collect();
            remedy = Some(format!("--exclude={}", shell_word(&names.join(","))));
            ("on", listed(&names), exact("node", &names.join(",")))
        }
        Shared::GpuType(kind) => {
            detail = " GPUs".into();
            ("on", text(*kind), exact("gpu", &text(*kind)))
        }
        Shared::Partition(partition) => ("in partition", text(*partition), exact("partition", &text(*partition))),
        Shared::MemoryBytes(bytes) => {
            detail = " of memory".into();
            ("with", readable_size(*bytes as u64), format!("held={}", amount::request(*bytes as u64)))
        }
        Shared::LimitSeconds(limit) => {
            ("with a limit of", readable_duration(*limit), format!("limit={}", duration::standard(*limit)))
        }
        Shared::Cores(count) => ("with", counted(*count as u64, "core"), format!("cpus={count}")),
        Shared::Gpus(count) => ("with", counted(*count as u64, "GPU"), format!("gpus={count}")),
    };
    // Only like jobs are counted, so a node may have run more than these.
    let (these, others) = match pattern.shared {
        Shared::User { .. } | Shared::Name(_) => ("", "other jobs"),
        Shared::Nodes(_) | Shared::Partition(_) => (" like jobs", "elsewhere"),
        _ => (" like jobs", "others"),
    };
    let rate = |rate: Rate| format!("{} of {}", with_commas(rate.failed.into()), with_commas(rate.out_of.into()));
    let share =
        if pattern.with.failed as usize == group_size { "All".into() } else { with_commas(pattern.with.failed.into()) };
    Lead {
        before: format!("{share} {preposition} "),
        subject,
        after: format!(
            "{detail}: {}{these} failed this way, against {} {others}.",
            rate(pattern.with),
            rate(pattern.without)
        ),
        term,
        remedy,
    }
}
