//! Gathers each job's chains from all the sources, and makes its summary.

use super::Store;
use super::history::History;
use super::job::Job;
use super::logs::{base_name, id_in_name};
use super::source::Source;
use super::summary::{Label, Summary};
use crate::slurm::id::{JobId, Owner, Part, task_count, task_ranges};
use crate::slurm::pool::Pool;
use crate::slurm::tres::gpu_type;
use crate::sort::Arrange;
use rustc_hash::FxHashMap as HashMap;

/// Which chain of which source, and the job that it belongs to.
pub struct Link {
    id: JobId,
    pub source: u32,
    pub chain: u32,
}

pub fn build(store: &mut Store) {
    store.jobs = Vec::new();
    store.links = Vec::new();
    store.links = links(store);
    let groups = || store.links.chunk_by(|a, b| a.id == b.id);
    let mut jobs: Vec<Summary> = Vec::with_capacity(groups().count());
    let (mut history, mut start) = (History::default(), 0);
    for links in groups() {
        summarise(store, links, start, &mut history, &mut jobs);
        start += links.len() as u32;
    }

    // The pool can't grow while jobs are replayed from it, so these two are cut out of their fields afterwards.
    narrow(&mut jobs, Label::User, &mut store.vocabulary.pool, |user| Some(Owner::parse(user).name));
    narrow(&mut jobs, Label::GpuType, &mut store.vocabulary.pool, gpu_type);
    store.jobs = jobs;
}

/// Adds the jobs of one id, whose links start at `start`.
#[inline(never)]
fn summarise(store: &Store, links: &[Link], start: u32, history: &mut History, jobs: &mut Vec<Summary>) {
    let chain = |link: &Link| &store.sources[link.source as usize].journal.chains[link.chain as usize];
    let (id, own_number) = (links[0].id, links.iter().map(|link| chain(link).own_number).max().unwrap_or(0));
    for owner in 0..history.load(store, id, links) {
        if owner > 0 {
            history.load(store, id, links);
        }
        history.arrange(store, owner);
        let summary = Summary::of(Job { store, history }, owner, start..start + links.len() as u32, own_number);
        if !history.entries.is_empty() && !is_spent(&summary, jobs, store) {
            // Growing by doubling would ask for as much again as a million rows take.
            jobs.reserve_exact(usize::from(jobs.len() == jobs.capacity()) * 1024);
            jobs.push(summary);
        }
    }
}

/// Replaces each job's label with a part of its text.
fn narrow(jobs: &mut [Summary], label: Label, pool: &mut Pool, part: fn(&str) -> Option<&str>) {
    let mut parts = HashMap::default();
    for text in jobs.iter_mut().map(|job| job.label_mut(label)) {
        *text = text.and_then(|whole| {
            *parts
                .entry(whole)
                .or_insert_with(|| part(pool.raw(whole)).map(String::from).map(|part| pool.intern(&part)))
        });
    }
}

fn task_in_name(source: &Source) -> Option<JobId> {
    id_in_name(&source.name).filter(|id| id.part != Part::Whole && source.journal.chains.len() == 1)
}

/// Logs, sstat and JobIDRaw know an array task or a component by its own number, which is looked up here.
fn links(store: &Store) -> Vec<Link> {
    let chains = || store.sources.iter().flat_map(|source| &source.journal.chains);
    let mut aliases: HashMap<JobId, Option<JobId>> =
        chains().filter(|chain| chain.is_by_own_number).map(|chain| (chain.id, None)).collect();
    let mut named: HashMap<JobId, bool> =
        store.sources.iter().filter_map(|source| Some((task_in_name(source)?, false))).collect();
    if !aliases.is_empty() {
        for chain in chains().filter(|chain| !chain.is_by_own_number) {
            let is_first = matches!(chain.id.part, Part::Whole | Part::Component(0));
            let own = JobId::whole(if is_first { chain.id.number } else { chain.own_number });
            aliases.get_mut(&own).into_iter().for_each(|alias| *alias = Some(chain.id));
            named.get_mut(&chain.id).into_iter().for_each(|is_loaded| *is_loaded = true);
        }
    }
    let mut links = Vec::with_capacity(store.sources.iter().map(|source| source.journal.chains.len()).sum());
    for (source, index) in store.sources.iter().zip(0..) {
        // Any two numbers in a name look like a task, so it takes Slurm's own name or a record of that task.
        let named = task_in_name(source).filter(|task| named[task] || base_name(&source.name).starts_with("slurm-"));
        links.extend(source.journal.chains.iter().zip(0..).map(|(chain, place)| {
            let alias = chain.is_by_own_number.then(|| aliases[&chain.id].or(named)).flatten();
            Link { id: alias.unwrap_or(chain.id), source: index, chain: place }
        }));
    }
    links.arrange_by(|link| link.id);
    links
}

/// Whether this is an array's waiting record, all of whose tasks have since got records of their own.
fn is_spent(summary: &Summary, before: &[Summary], store: &Store) -> bool {
    let Some(ranges) = summary.waiting_tasks(store.pool()).and_then(task_ranges) else { return false };
    let siblings = before.iter().rev().take_while(|job| job.id.number == summary.id.number);
    let is_listed =
        |job: &&Summary| matches!(job.id.part, Part::Task(task) if ranges.iter().any(|range| range.contains(task)));
    siblings.filter(|job| job.owner == 0).filter(is_listed).count() as u64 >= task_count(&ranges)
}
