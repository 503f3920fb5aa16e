//! Records in, jobs out.
//!
//! There are two tiers. Each file's records are kept as changes in a `journal`, and each job has one compact
//! `Summary` for lists. Everything else about a job is replayed from the journals into a `History` when asked for.

mod address;
pub mod attempt;
mod attempt_usage;
mod clock;
pub mod dependencies;
pub mod history;
mod index;
pub mod job;
mod journal;
pub mod loading;
pub mod log_name;
pub mod logs;
mod order;
mod overlap;
mod owners;
mod place;
pub mod record;
mod replay;
pub mod resources;
mod reuse;
mod run;
pub mod segment;
pub mod source;
mod split;
pub mod summary;
pub mod usage;
mod values;

use crate::read::record::Interner;
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::time::Zone;
use address::Addresses;
use clock::ClusterOffsets;
use history::History;
use job::{Job, TresCache};
use record::SourceId;
use replay::{Link, Replayer};
use rustc_hash::FxHashMap as HashMap;
use source::Source;

use summary::Summaries;

/// Well above a large cluster's year, and within what a 4 GiB WebAssembly memory holds.
pub const MAX_JOBS: usize = 5_000_000;

pub struct Store {
    pub interner: Interner,
    /// In order of name after `rebuild`, so that the order of opening changes nothing.
    pub sources: Vec<Source>,
    /// In order of id.
    pub jobs: Summaries,
    /// Where each source stands in `sources`.
    source_places: HashMap<SourceId, usize>,
    /// Each job's chains, job by job.
    links: Vec<Link>,
    /// Pairs of a job and a source that is its log, in order.
    logs: Vec<(u32, u32)>,
    zone: Zone,
    /// How much of small files' text is being kept.
    kept_bytes: usize,
    /// In all sources, for the limits.
    chains: usize,
    records: u64,
    /// How many sources the jobs were built from. Any after those are still loading.
    committed: usize,
    addresses: Addresses,
    offsets: ClusterOffsets,
    tres_cache: TresCache,
}

impl Store {
    /// `zone` places epoch times.
    pub fn new(zone: Zone) -> Self {
        Self {
            interner: Interner::default(),
            sources: Vec::new(),
            jobs: Summaries::default(),
            source_places: HashMap::default(),
            links: Vec::new(),
            logs: Vec::new(),
            zone,
            kept_bytes: 0,
            chains: 0,
            records: 0,
            committed: 0,
            addresses: Addresses::default(),
            offsets: ClusterOffsets::default(),
            tres_cache: TresCache::default(),
        }
    }

    /// The nodes that any attempt of any job ran on.
    pub fn nodes(&self) -> &summary::nodes::NodeTable {
        self.jobs.nodes(self.pool())
    }

    pub fn pool(&self) -> &Pool {
        &self.interner.pool
    }

    /// Takes effect at the next `rebuild`.
    pub fn remove_files(&mut self, is_removed: impl Fn(u32) -> bool) {
        self.sources.retain(|source| !is_removed(source.id.file));
        self.kept_bytes = self.sources.iter().filter_map(|source| source.text.as_ref()).map(String::len).sum();
        self.chains = self.sources.iter().map(|source| source.journal.chains.len()).sum();
        self.records = self.sources.iter().map(Source::records).sum();
        if self.sources.is_empty() {
            *self = Self::new(self.zone);
        }
    }

    /// Merges the sources into jobs.
    pub fn rebuild(&mut self) {
        self.sources.sort_by(|a, b| (&a.name, a.bytes).cmp(&(&b.name, b.bytes)));
        self.committed = self.sources.len();
        self.source_places = self.sources.iter().enumerate().map(|(place, source)| (source.id, place)).collect();
        self.build_jobs();
        self.logs = logs::attach(self);
        for source in &mut self.sources {
            source.is_attached = false;
        }
        for (_, source) in &self.logs {
            self.sources[*source as usize].is_attached = true;
        }
    }

    fn build_jobs(&mut self) {
        // The old jobs and links are dropped first, since there may be millions.
        self.jobs = Summaries::default();
        self.links = Vec::new();
        self.links = index::links(&self.sources);
        self.offsets = ClusterOffsets::default();
        let mut addresses = std::mem::take(&mut self.addresses);
        let mut index = index::build(self.replayer(), &self.links, &mut addresses);
        if index.has_job_in_browser_zone && !index.offsets.is_empty() {
            // Some jobs showed their cluster's offset from UTC, so its other jobs can be put on the same clock.
            self.offsets = index.offsets;
            drop(index.jobs);
            index = index::build(self.replayer(), &self.links, &mut addresses);
        }
        self.addresses = addresses;
        self.jobs = index.jobs;
        self.jobs.finish(&mut self.interner.pool);
    }

    fn replayer(&self) -> Replayer<'_> {
        Replayer {
            sources: &self.sources,
            interner: &self.interner,
            browser_zone: self.zone,
            offsets: &self.offsets,
            tres_cache: &self.tres_cache,
        }
    }

    /// `None` once it has been removed.
    pub fn source(&self, id: SourceId) -> Option<&Source> {
        self.sources.get(*self.source_places.get(&id)?)
    }

    pub fn committed_sources(&self) -> &[Source] {
        &self.sources[..self.committed]
    }

    /// The jobs with this id. There are several only if users or clusters differ, or the id was used again.
    pub fn with_id(&self, id: JobId) -> std::ops::Range<usize> {
        self.jobs.partition_point(|job| job.id < id)..self.jobs.partition_point(|job| job.id <= id)
    }

    /// The place in `jobs` of the job with this address.
    pub fn find(&self, address: &str) -> Option<usize> {
        let (id, _) = JobId::parse(address.split('~').next()?)?;
        self.with_id(id).find(|index| self.jobs[*index].address() == address)
    }

    /// Replays job number `index` into `history`, whose memory is reused.
    pub fn replay<'a>(&'a self, index: usize, history: &'a mut History) -> Job<'a> {
        let summary = &self.jobs[index];
        let links = &self.links[summary.links.start as usize..summary.links.end as usize];
        if let Some(mut jobs) = self.replayer().replay(summary.id, links, history) {
            *history = jobs.swap_remove(self.addresses.place_of(summary.id, summary.owner).unwrap_or(0));
        }
        self.job(history)
    }

    /// A job that has been replayed already.
    pub fn job<'a>(&'a self, history: &'a History) -> Job<'a> {
        self.replayer().job(history)
    }

    /// The sources that are this job's logs.
    pub fn logs_of(&self, index: usize) -> impl Iterator<Item = &Source> {
        let first = self.logs.partition_point(|(job, _)| (*job as usize) < index);
        self.logs[first..]
            .iter()
            .take_while(move |(job, _)| *job as usize == index)
            .map(|(_, source)| &self.sources[*source as usize])
    }
}
