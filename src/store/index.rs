//! Gathers each job's chains from all the sources, and makes its summary.

use super::address::Addresses;
use super::clock::{ClusterOffsets, Reading};
use super::history::History;
use super::job::Job;
use super::logs::{base_name, id_in_name};
use super::replay::{Link, Replayer};
use super::source::Source;
use super::summary::Summaries;
use crate::slurm::id::{JobId, Part};
use rustc_hash::FxHashMap as HashMap;

/// Every job's summary, and what the jobs showed of their clusters' clocks.
pub struct Index {
    pub jobs: Summaries,
    pub offsets: ClusterOffsets,
    pub has_job_in_browser_zone: bool,
}

/// `links` are in order of id.
pub fn build(replayer: Replayer, links: &[Link], addresses: &mut Addresses) -> Index {
    let by_id = || links.chunk_by(|a, b| a.id == b.id);
    let mut index = Index {
        jobs: Summaries::with_capacity(by_id().count()),
        offsets: ClusterOffsets::default(),
        has_job_in_browser_zone: false,
    };
    let mut history = History::default();
    let mut start = 0;
    for links in by_id() {
        let id = links[0].id;
        let range = start..start + links.len() as u32;
        start = range.end;
        let own_number = links.iter().map(|link| replayer.chain(link).own_number).max().unwrap_or(0);
        let mut add = |jobs: &[Job]| {
            for (job, number) in jobs.iter().zip(addresses.assign(id, jobs)) {
                index.note_clock(job.history);
                index.jobs.add(*job, *number, range.clone(), own_number);
            }
        };
        match replayer.replay(id, links, &mut history) {
            None => add(&[replayer.job(&history)]),
            Some(histories) => add(&histories.iter().map(|history| replayer.job(history)).collect::<Vec<_>>()),
        }
    }
    index
}

impl Index {
    fn note_clock(&mut self, history: &History) {
        match history.clock.reading {
            Reading::Written => {}
            Reading::Matched(offset) => self.offsets.add(offset),
            Reading::Browser { .. } => self.has_job_in_browser_zone = true,
        }
    }
}

fn task_in_name(source: &Source) -> Option<JobId> {
    id_in_name(source.name.as_written()).filter(|id| id.part != Part::Whole && source.journal.chains.len() == 1)
}

/// Logs, sstat and JobIDRaw know an array task or a component by its own number, which is looked up here.
pub fn links(sources: &[Source]) -> Vec<Link> {
    let chains = || sources.iter().flat_map(|source| &source.journal.chains);
    let mut aliases: HashMap<JobId, Option<JobId>> =
        chains().filter(|chain| chain.is_by_own_number).map(|chain| (chain.id, None)).collect();
    let mut named: HashMap<JobId, bool> =
        sources.iter().filter_map(|source| Some((task_in_name(source)?, false))).collect();
    if !aliases.is_empty() {
        for chain in chains().filter(|chain| !chain.is_by_own_number) {
            let is_first = matches!(chain.id.part, Part::Whole | Part::Component(0));
            let own = JobId::whole(if is_first { chain.id.number } else { chain.own_number });
            aliases.get_mut(&own).into_iter().for_each(|alias| *alias = Some(chain.id));
            named.get_mut(&chain.id).into_iter().for_each(|is_loaded| *is_loaded = true);
        }
    }
    let mut links = Vec::with_capacity(sources.iter().map(|source| source.journal.chains.len()).sum());
    for (source, index) in sources.iter().zip(0..) {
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
