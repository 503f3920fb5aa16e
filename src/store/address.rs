//! Numbers the jobs that share an id, so that an address such as `123~1` keeps naming one job as files come and go.
//!
//! The job that was opened first keeps the bare id. A job that is removed keeps its number for when it comes back.

use super::history::Role;
use super::job::Job;
use super::owners::{ended_tasks, first_task, login};
use super::place::SourceId;
use super::reuse::REUSE_SECONDS;
use super::split::differ;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part};
use crate::slurm::time::Time;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// What tells a job from others of its id. More files may fill in what is unknown.
#[derive(Clone)]
struct Identity {
    user: Option<String>,
    cluster: Option<TextId>,
    /// The first of an array's tasks that were cancelled while they waited.
    first_task: Option<String>,
    submit: Option<Time>,
    /// The first of its sources to be opened.
    first_source: Option<SourceId>,
}

/// How unlike two identities are. The least is the best match.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    /// How many parts one knows and the other does not.
    unmatched_parts: usize,
    seconds: i64,
    is_from_other_source: bool,
}

impl Identity {
    fn new(job: Job) -> Self {
        let own = job.all().iter().filter(|record| record.meta.role == Role::Job);
        let tasks = if job.history.id.part == Part::Waiting { job.latest(|record| ended_tasks(record)) } else { None };
        Self {
            user: job.latest(|record| login(record)).map(String::from),
            cluster: job.text_id(Field::Cluster),
            first_task: tasks.map(|tasks| first_task(tasks).into()),
            submit: own.filter_map(|record| record.time(Field::Submit).or(record.time(Field::Start))).min(),
            first_source: job.history.entries.iter().map(|entry| entry.source_id).min(),
        }
    }

    /// `None` if they can't be the same job.
    fn distance(&self, other: &Self) -> Option<Distance> {
        let seconds = self.submit.zip(other.submit).map_or(0, |(a, b)| a.since(b).abs());
        let is_from_other_source = self.first_source != other.first_source;
        if differ(self.user.as_ref(), other.user.as_ref())
            || differ(self.cluster, other.cluster)
            || differ(self.first_task.as_ref(), other.first_task.as_ref())
            || (seconds >= REUSE_SECONDS && is_from_other_source)
        {
            return None;
        }
        let unmatched = [
            self.user != other.user,
            self.cluster != other.cluster,
            self.first_task != other.first_task,
            self.submit.is_some() != other.submit.is_some(),
        ];
        Some(Distance { unmatched_parts: unmatched.iter().filter(|it| **it).count(), seconds, is_from_other_source })
    }
}

#[derive(Default)]
struct SharedId {
    /// Every job that the id has named, by number.
    identities: Vec<Identity>,
    /// The numbers of those now loaded, in the order that a replay gives them.
    loaded: Vec<u8>,
}

/// Holds only the ids that have been shared. The job of any other id has the number 0.
#[derive(Default)]
pub struct Addresses {
    shared: HashMap<JobId, SharedId>,
}

impl Addresses {
    /// Gives a number to each of the jobs that one id now has.
    pub fn assign(&mut self, id: JobId, jobs: &[Job]) -> &[u8] {
        if jobs.len() == 1 && !self.shared.contains_key(&id) {
            return &[0];
        }
        let shared = self.shared.entry(id).or_default();
        let identities: Vec<Identity> = jobs.iter().map(|job| Identity::new(*job)).collect();
        let mut numbers = match_known(&identities, &shared.identities);

        let mut first_opened_first: Vec<usize> = (0..jobs.len()).collect();
        first_opened_first.sort_by_key(|job| identities[*job].first_source);
        for job in first_opened_first {
            let number = numbers[job].unwrap_or_else(|| free_number(shared.identities.len(), &numbers));
            numbers[job] = Some(number);
            match shared.identities.get_mut(usize::from(number)) {
                Some(known) => *known = identities[job].clone(),
                None => shared.identities.push(identities[job].clone()),
            }
        }
        shared.loaded = numbers.into_iter().flatten().collect();
        &shared.loaded
    }

    /// Where the job with this number stands among those that a replay of its id gives.
    pub fn place_of(&self, id: JobId, number: u8) -> Option<usize> {
        self.shared.get(&id)?.loaded.iter().position(|loaded| *loaded == number)
    }
}

/// For each job, the number of the known identity that is most like it. No number is given twice.
fn match_known(jobs: &[Identity], known: &[Identity]) -> Vec<Option<u8>> {
    let mut pairs = Vec::new();
    for (job, identity) in jobs.iter().enumerate() {
        for (number, known) in (0..=u8::MAX).zip(known) {
            pairs.extend(identity.distance(known).map(|distance| (distance, job, number)));
        }
    }
    pairs.sort();
    let mut numbers = vec![None; jobs.len()];
    for (_, job, number) in pairs {
        if numbers[job].is_none() && !numbers.contains(&Some(number)) {
            numbers[job] = Some(number);
        }
    }
    numbers
}

/// The next number or, once all have been given out, that of a job that is no longer loaded.
fn free_number(given_out: usize, in_use: &[Option<u8>]) -> u8 {
    let unused = || (0..=u8::MAX).rfind(|number| !in_use.contains(&Some(*number))).unwrap_or(u8::MAX);
    u8::try_from(given_out).unwrap_or_else(|_| unused())
}
