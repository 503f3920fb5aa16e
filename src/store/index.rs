//! Gathers each job's chains from all the sources, and makes its summary.

use super::Store;
use super::history::History;
use super::job::Job;
use super::logs::{base_name, id_in_name};
use super::source::Source;
use super::summary::Summaries;
use crate::slurm::id::{JobId, Part};

use rustc_hash::FxHashMap as HashMap;

/// Which chain of which source, and the job that it belongs to.
pub struct Link {
    id: JobId,
    pub source: u32,
    pub chain: u32,
}

pub fn build(store: &mut Store) {
    store.jobs = Summaries::default();
    store.links = Vec::new();
    store.links = links(store);
    let groups = || store.links.chunk_by(|a, b| a.id == b.id);
    let mut jobs = Summaries::with_capacity(groups().count());
    let (mut history, mut start) = (History::default(), 0);
    for links in groups() {
        summarise(store, links, start, &mut history, &mut jobs);
        start += links.len() as u32;
    }

    jobs.finish(&mut store.interner.pool);
    store.jobs = jobs;
}

/// Adds the jobs of one id, whose links start at `start`.
#[inline(never)]
fn summarise(store: &Store, links: &[Link], start: u32, history: &mut History, jobs: &mut Summaries) {
    let chain = |link: &Link| &store.sources[link.source as usize].journal.chains[link.chain as usize];
    let (id, own_number) = (links[0].id, links.iter().map(|link| chain(link).own_number).max().unwrap_or(0));
    for owner in 0..history.load(store, id, links) {
        if owner > 0 {
            history.load(store, id, links);
        }
        history.arrange(store, owner);
        if !history.entries.is_empty() {
            jobs.add(Job { store, history }, owner, start..start + links.len() as u32, own_number);
        }
    }
}

fn task_in_name(source: &Source) -> Option<JobId> {
    id_in_name(source.name.as_written()).filter(|id| id.part != Part::Whole && source.journal.chains.len() == 1)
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
        let named = task_in_name(source)
            .filter(|task| named[task] || base_name(source.name.as_written()).starts_with("slurm-"));
        links.extend(source.journal.chains.iter().zip(0..).map(|(chain, place)| {
            let alias = chain.is_by_own_number.then(|| aliases[&chain.id].or(named)).flatten();
            Link { id: alias.unwrap_or(chain.id), source: index, chain: place }
        }));
    }
    links.sort_by_key(|link| link.id);
    links
}
