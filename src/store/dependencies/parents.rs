//! Finds the loaded jobs that a term's id names.

use super::{JobIndex, Parent, ParentIndex, Victims};
use crate::slurm::id::{JobId, Part, task_ranges};
use crate::slurm::time::{DAY, Time};
use crate::store::Store;
use crate::store::reuse::REUSE_SECONDS;
use crate::store::summary::{Label, Measure, Summary};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use std::cell::OnceCell;

/// Jobs that one user submitted on one day mean the same job by an id.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    id: JobId,
    user: Option<TextId>,
    day: Option<i64>,
}

pub(super) struct Parents<'a> {
    store: &'a Store,
    pub all: Vec<Parent>,
    known: HashMap<Key, ParentIndex>,
    /// Each task's id, by its own number.
    tasks: OnceCell<HashMap<i64, JobId>>,
    /// For each job, the latest one before it with the same user and name and another number.
    namesakes: OnceCell<Vec<Option<u32>>>,
}

impl<'a> Parents<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, all: Vec::new(), known: HashMap::default(), tasks: OnceCell::new(), namesakes: OnceCell::new() }
    }

    /// What `child` means by `id`.
    pub fn named(&mut self, id: JobId, child: &Summary) -> ParentIndex {
        let key = Key { id, user: child.label(Label::User), day: first_submit(child).map(|time| time.0 / DAY) };
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        let mut members = self.members(id, child);
        let mut id = id;
        if members.is_empty()
            && let Some(task) = self.task_with_own_number(id)
        {
            members = self.members(task, child);
            id = if members.is_empty() { id } else { task };
        }
        self.known.insert(key, self.all.len());
        self.add(id, members)
    }

    /// For `aftercorr`: the tasks of `array` that have the same indexes as `child`. Slurm falls back on the whole of it.
    pub fn corresponding(&mut self, array: JobId, child: &Summary) -> ParentIndex {
        let whole = self.named(array, child);
        let jobs = &self.store.jobs;
        let is_plain_job = self.all[whole].members.first().is_some_and(|job| jobs[*job].id.part == Part::Whole);
        if is_plain_job {
            return whole;
        }
        if let Part::Task(_) = child.id.part {
            return self.named(JobId { number: array.number, part: child.id.part }, child);
        }
        let Some(ranges) = child.waiting_tasks(self.store.pool()).and_then(task_ranges) else { return whole };
        let corresponds = |job: &JobIndex| match jobs[*job].id.part {
            Part::Task(task) => ranges.iter().any(|range| range.contains(task)),
            _ => true,
        };
        let members = self.all[whole].members.iter().copied().filter(corresponds).collect();
        self.add(array, members)
    }

    /// For `singleton`: the job of the same user and name before it, if that had not ended when it was submitted.
    pub fn namesake(&mut self, child: JobIndex) -> Option<ParentIndex> {
        let jobs = &self.store.jobs;
        let earlier = &jobs[self.namesakes.get_or_init(|| namesakes(jobs))[child]? as usize];
        if earlier.time(Measure::End).zip(first_submit(&jobs[child])).is_some_and(|(end, submit)| end < submit) {
            return None;
        }
        Some(self.named(JobId::whole(earlier.id.number), &jobs[child]))
    }

    fn add(&mut self, id: JobId, members: Vec<JobIndex>) -> ParentIndex {
        self.all.push(Parent { id, members, children: Vec::new(), victims: Victims::default() });
        self.all.len() - 1
    }

    fn members(&self, id: JobId, child: &Summary) -> Vec<JobIndex> {
        let Part::Task(task) = id.part else {
            // A heterogeneous job is known by its first component.
            let is_named = |job: &JobIndex| !matches!(self.store.jobs[*job].id.part, Part::Component(1..));
            return self.likeliest(self.store.with_number(id.number).filter(is_named), child);
        };
        let own = self.likeliest(self.store.with_id(id), child);
        if !own.is_empty() {
            return own;
        }
        let holds_task = |job: &JobIndex| {
            let ranges = self.store.jobs[*job].waiting_tasks(self.store.pool()).and_then(task_ranges);
            ranges.is_some_and(|ranges| ranges.iter().any(|range| range.contains(task)))
        };
        self.likeliest(self.store.with_id(JobId { part: Part::Waiting, ..id }).filter(holds_task), child)
    }

    /// Ids are used again, and by other clusters. The child's own user comes first, and then the nearest in time.
    fn likeliest(&self, candidates: impl Iterator<Item = JobIndex>, child: &Summary) -> Vec<JobIndex> {
        let jobs = &self.store.jobs;
        let distance = |job: &JobIndex| seconds_apart(&jobs[*job], child);
        let is_other_user = |job: &JobIndex| {
            jobs[*job].label(Label::User).zip(child.label(Label::User)).is_some_and(|(one, other)| one != other)
        };
        let mut members: Vec<JobIndex> = candidates.filter(|job| distance(job) < REUSE_SECONDS).collect();
        if !members.iter().all(is_other_user) {
            members.retain(|job| !is_other_user(job));
        }
        members.sort_by_key(|job| (jobs[*job].id, distance(job)));
        // An array may have several ranges of tasks that never got records of their own.
        members.dedup_by(|a, b| jobs[*a].id == jobs[*b].id && jobs[*a].id.part != Part::Waiting);
        members
    }

    fn task_with_own_number(&self, id: JobId) -> Option<JobId> {
        if id.part != Part::Whole {
            return None;
        }
        let tasks = self.tasks.get_or_init(|| {
            let tasks = self.store.jobs.iter().filter(|job| matches!(job.id.part, Part::Task(_)));
            tasks.filter_map(|job| Some((job.get(Measure::OwnNumber)?, job.id))).collect()
        });
        tasks.get(&i64::from(id.number)).copied()
    }
}

impl Store {
    /// The place in `jobs` of the job with this id and `Summary::owner`.
    pub fn index_of(&self, id: JobId, owner: u8) -> Option<JobIndex> {
        self.catalog().find(id, owner)
    }

    /// A job, or all the tasks or components that share its number.
    pub fn with_number(&self, number: u32) -> std::ops::Range<usize> {
        self.jobs.partition_point(|job| job.id.number < number)
            ..self.jobs.partition_point(|job| job.id.number <= number)
    }
}

/// A requeue changes a job's time of submission.
fn first_submit(job: &Summary) -> Option<Time> {
    job.rows().find_map(|row| row.submit.time())
}

/// How far outside `parent`'s life `child` was submitted. It is 0 where the files don't say.
fn seconds_apart(parent: &Summary, child: &Summary) -> i64 {
    let Some(submit) = first_submit(child) else { return 0 };
    let before = first_submit(parent).map_or(0, |born| born.since(submit));
    let after = parent.time(Measure::End).map_or(0, |end| submit.since(end));
    before.max(after).max(0)
}

fn namesakes(jobs: &[Summary]) -> Vec<Option<u32>> {
    let mut latest: HashMap<(Option<TextId>, TextId), usize> = HashMap::default();
    let mut namesakes: Vec<Option<u32>> = vec![None; jobs.len()];
    for (index, job) in jobs.iter().enumerate() {
        let Some(name) = job.label(Label::Name) else { continue };
        if let Some(before) = latest.insert((job.label(Label::User), name), index) {
            let is_sibling = jobs[before].id.number == job.id.number;
            namesakes[index] = if is_sibling { namesakes[before] } else { Some(before as u32) };
        }
    }
    namesakes
}
