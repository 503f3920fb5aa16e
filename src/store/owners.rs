//! Tells apart jobs that share an id. Another user or another cluster is another job; a missing one matches any.

use super::history::{History, RecordMeta};
use super::split::differ;
use super::values::RecordValues;
use crate::slurm::field::Field;
use crate::slurm::id::{self, Part, task_count, task_ranges};
use crate::slurm::pool::Pool;
use crate::slurm::state::Stage;
use crate::slurm::value::Value;
use crate::slurm::{small_number, split_digits};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Any further jobs of one id are counted with the last.
pub const MAX_JOBS_OF_AN_ID: usize = 250;

/// Whose job a record is, as far as it says.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Owner<'a> {
    user: Option<&'a str>,
    cluster: Option<&'a str>,
    /// For an array's waiting tasks: the first of a set that was cancelled, or nothing for those that still wait.
    first_task: Option<&'a str>,
}

impl Owner<'_> {
    fn fits(self, other: Self) -> bool {
        !differ(self.user, other.user)
            && !differ(self.cluster, other.cluster)
            && !differ(self.first_task, other.first_task)
    }

    fn unknown_parts(self) -> usize {
        [self.user, self.cluster, self.first_task].iter().filter(|part| part.is_none()).count()
    }

    fn completed_by(self, other: Self) -> Self {
        Self {
            user: self.user.or(other.user),
            cluster: self.cluster.or(other.cluster),
            first_task: self.first_task.or(other.first_task),
        }
    }
}

/// What is seen in the records that can only be one owner's.
#[derive(Clone, Default)]
struct Marks {
    submits: HashSet<Value>,
    sources: HashSet<u32>,
}

/// Gives each entry its owner, and returns how many there are.
pub fn assign(history: &mut History, pool: &Pool) -> u8 {
    let varies = |field| {
        let mut values = history.all(pool).filter_map(|record| record.filled(field));
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    if !varies(Field::User) && !varies(Field::Cluster) && history.id.part != Part::Waiting {
        return 1;
    }
    let stated = stated_owners(history, pool);
    let owners = distinct_owners(&stated);
    let mut candidates: HashMap<Owner, Vec<usize>> = HashMap::default();
    for owner in &stated {
        candidates.entry(*owner).or_insert_with(|| (0..owners.len()).filter(|at| owners[*at].fits(*owner)).collect());
    }

    let submit = |entry| history.fields(entry, pool).filled(Field::Submit);
    let mut marks = vec![Marks::default(); owners.len()];
    for (entry, owner) in history.entries.iter().zip(&stated) {
        if let [only] = candidates[owner][..] {
            marks[only].submits.extend(submit(entry));
            marks[only].sources.insert(entry.source);
        }
    }

    // A record that fits several goes with the one submitted at the same time, or else seen in the same file.
    let mut assigned: Vec<usize> = Vec::with_capacity(stated.len());
    for (entry, owner) in history.entries.iter().zip(&stated) {
        let fitting = || candidates[owner].iter().copied();
        let chosen = match assigned.last() {
            Some(above) if is_step_under_row(entry) => *above,
            _ => (fitting().find(|at| submit(entry).is_some_and(|submit| marks[*at].submits.contains(&submit))))
                .or_else(|| fitting().find(|at| marks[*at].sources.contains(&entry.source)))
                .or_else(|| fitting().next())
                .unwrap_or(owners.len() - 1),
        };
        assigned.push(chosen);
    }
    let count = owners.len() as u8;
    for (entry, owner) in history.entries.iter_mut().zip(assigned) {
        entry.owner = owner as u8;
    }
    count
}

/// A step's row names no user, and belongs with the row above it.
fn is_step_under_row(entry: &RecordMeta) -> bool {
    entry.step.is_some() && entry.follows
}

/// The login of a record's user. One that Slurm could not look up is a number, and says nothing.
pub fn login<'a>(record: &RecordValues<'a>) -> Option<&'a str> {
    Some(id::Owner::parse(record.text(Field::User)?).name).filter(|name| small_number(name).is_none())
}

/// What each entry says of its owner.
fn stated_owners<'a>(history: &'a History, pool: &'a Pool) -> Vec<Owner<'a>> {
    let is_waiting_range = history.id.part == Part::Waiting;
    let fate = if is_waiting_range { Some(fate_of_waiting_tasks(history, pool)) } else { None };
    let mut owners: Vec<Owner> = Vec::with_capacity(history.entries.len());
    for entry in &history.entries {
        let record = history.fields(entry, pool);
        let owner = match owners.last() {
            Some(above) if is_step_under_row(entry) => *above,
            _ => Owner {
                user: login(&record),
                cluster: record.text(Field::Cluster),
                first_task: fate.map(|fate| ended_tasks(&record).map_or(fate, first_task)),
            },
        };
        owners.push(owner);
    }
    owners
}

/// The fewest owners that account for all of those stated, in an order that does not depend on the files'.
fn distinct_owners<'a>(stated: &[Owner<'a>]) -> Vec<Owner<'a>> {
    let mut fullest_first = stated.to_vec();
    fullest_first.sort_by_key(|owner| (owner.unknown_parts(), *owner));
    fullest_first.dedup();
    let mut owners: Vec<Owner> = Vec::new();
    for owner in fullest_first {
        if let Some(known) = owners.iter_mut().find(|known| known.fits(owner)) {
            *known = known.completed_by(owner);
        } else if owners.len() < MAX_JOBS_OF_AN_ID {
            owners.push(owner);
        }
    }
    owners
}

/// The tasks of a row such as `28_[2-4]|CANCELLED`.
pub fn ended_tasks<'a>(record: &RecordValues<'a>) -> Option<&'a str> {
    if record.state()?.stage() == Stage::Ended { record.waiting_tasks() } else { None }
}

pub fn first_task(tasks: &str) -> &str {
    split_digits(tasks).0
}

/// Each set of tasks that was cancelled while it waited is a job. Gives the first task of the set that the latest
/// waiting ones became, or nothing if they still wait.
fn fate_of_waiting_tasks<'a>(history: &'a History, pool: &'a Pool) -> &'a str {
    let waiting = history.all(pool).filter(|record| ended_tasks(record).is_none());
    let latest =
        waiting.filter_map(|record| task_ranges(record.waiting_tasks()?)).min_by_key(|ranges| task_count(ranges));
    let were_waiting = |tasks: &&str| match &latest {
        Some(ranges) => small_number(first_task(tasks)).is_some_and(|task| ranges.iter().any(|it| it.contains(task))),
        // Lists that were cut off may look alike and be different.
        None => !tasks.ends_with('+'),
    };
    history.all(pool).filter_map(|record| ended_tasks(&record)).find(were_waiting).map_or("", first_task)
}
