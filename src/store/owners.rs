//! Tells apart jobs that share an id. Another user or another cluster is another job; a missing one matches any.

use super::Store;
use super::history::History;
use super::record::RecordValues;
use crate::slurm::field::Field;
use crate::slurm::id::{Owner, Part, TaskRange, task_count, task_ranges};
use crate::slurm::state::Stage;
use crate::slurm::value::Value;
use crate::slurm::{small_number, split_digits};

/// Any further owners of one id are counted with the last.
const MAX_OWNERS: usize = 250;

/// User, cluster and, for an array's waiting tasks, which of them.
type Key<'a> = [Option<&'a str>; 3];

fn is_compatible(a: &Key, b: &Key) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

fn fitting<'a>(owners: &'a [Key], key: Key<'a>) -> impl Iterator<Item = usize> {
    (0..owners.len()).filter(move |owner| is_compatible(&owners[*owner], &key))
}

fn ended_tasks<'a>(record: &RecordValues<'a>) -> Option<&'a str> {
    record.waiting_tasks().filter(|_| record.state().is_some_and(|state| state.stage() == Stage::Ended))
}

fn first_task(tasks: &str) -> &str {
    split_digits(tasks).0
}

/// Each set of tasks that was cancelled while it waited is a job. Gives the first task of the set that the latest
/// waiting ones became, if they did.
fn fate_of_remainder<'a>(history: &'a History, store: &'a Store) -> &'a str {
    let waiting = history.all(store).filter(|record| ended_tasks(record).is_none());
    let fewest =
        waiting.filter_map(|record| task_ranges(record.waiting_tasks()?)).min_by_key(|ranges| task_count(ranges));
    let was_waiting = |tasks: &&str| {
        let task = small_number(first_task(tasks));
        let is_among =
            |ranges: &Vec<TaskRange>| ranges.iter().any(|range| task.is_some_and(|task| range.contains(task)));
        // Lists that were cut off may look alike and be different.
        fewest.as_ref().map_or(!tasks.ends_with('+'), is_among)
    };
    history.all(store).filter_map(|record| ended_tasks(&record)).find(was_waiting).map_or("", first_task)
}

/// Gives each entry its owner, and returns how many there are.
pub fn assign(history: &mut History, store: &Store) -> u8 {
    let varies = |field| {
        let mut set = history.all(store).map(|record| record.get(field)).filter(|value| value.0 > Value::EMPTY.0);
        set.next().is_some_and(|first| set.any(|value| value != first))
    };
    let is_remainder = history.id.part == Part::Waiting;
    if !varies(Field::User) && !varies(Field::Cluster) && !is_remainder {
        return 1;
    }

    let still_waiting = is_remainder.then(|| fate_of_remainder(history, store));
    let mut keys: Vec<Key> = Vec::with_capacity(history.entries.len());
    for entry in &history.entries {
        let record = history.fields(entry, store);
        // A login that Slurm could not look up is a number.
        let user = record
            .get(Field::User)
            .text(store.pool())
            .map(|user| Owner::parse(user).name)
            .filter(|name| small_number(name).is_none());
        let own = [
            user,
            record.get(Field::Cluster).text(store.pool()),
            still_waiting.map(|rest| ended_tasks(&record).map_or(rest, first_task)),
        ];
        keys.push(keys.last().copied().filter(|_| entry.step.is_some() && entry.follows).unwrap_or(own));
    }
    let mut distinct = keys.clone();
    distinct.sort_by_key(|key| (key.iter().filter(|part| part.is_none()).count(), *key));
    distinct.dedup();
    let mut owners: Vec<Key> = Vec::new();
    for key in distinct {
        match owners.iter().position(|owner| is_compatible(owner, &key)) {
            Some(found) => owners[found] = std::array::from_fn(|part| owners[found][part].or(key[part])),
            None if owners.len() < MAX_OWNERS => owners.push(key),
            None => {}
        }
    }

    // A record that fits several goes with the one submitted at the same time, or else seen in the same file.
    let fitting = |key| fitting(&owners, key);
    let marks: Vec<_> =
        history.entries.iter().map(|entry| (history.fields(entry, store).get(Field::Submit), entry.source)).collect();
    let mut sure: Vec<_> = keys
        .iter()
        .zip(&marks)
        .filter(|(key, _)| fitting(**key).count() == 1)
        .filter_map(|(key, mark)| Some((fitting(*key).next()?, *mark)))
        .collect();
    sure.dedup();
    let (mut last, mut assigned) = (0, Vec::new());
    for ((entry, key), (submit, source)) in history.entries.iter().zip(keys).zip(marks) {
        let shares = |owner: usize, is_same: &dyn Fn(&(Value, u32)) -> bool| {
            sure.iter().any(|(known, mark)| *known == owner && is_same(mark))
        };
        let unlikeliness = |owner: &usize| {
            (
                !shares(*owner, &|mark| mark.0 == submit && submit != Value::ABSENT),
                !shares(*owner, &|mark| mark.1 == source),
            )
        };
        if entry.step.is_none() || !entry.follows {
            last = match fitting(key).count() {
                1 => fitting(key).next(),
                _ => fitting(key).min_by_key(unlikeliness),
            }
            .unwrap_or(owners.len() - 1);
        }
        assigned.push(last as u8);
    }
    let count = owners.len() as u8;
    history.entries.iter_mut().zip(assigned).for_each(|(entry, owner)| entry.owner = owner);
    count
}
