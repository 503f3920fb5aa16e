//! Records in, jobs out.
//!
//! There are two tiers. Each file's records are kept as changes in a `journal`, and each job has one compact
//! `Summary` for lists. Everything else about a job is replayed from the journals into a `History` when asked for.
//!
//! Each module uses only those before it in this table, and this file uses them all. `loading` fills the store,
//! and `rebuild` brings its jobs up to date.
//!
//! | Modules | What they do |
//! |---|---|
//! | `place`, `log_name`, `journal`, `source` | Keep a file and its records |
//! | `values`, `clock`, `history` | Hold one job's records, and read their values and times |
//! | `order`, `split`, `reuse`, `owners` | Sort the records into segments, attempts and jobs |
//! | `record`, `job` | Give access to a history's records |
//! | `run`, `resources`, `node_count`, `segment`, `usage`, `overlap`, `attempt_usage`, `attempt` | Say what happened: docs/meaning.md |
//! | `links`, `replay`, `address` | Make the history of each job that has an id, and keep its address |
//! | `summary`, `index` | Make every job's summary |
//! | `dependencies` | Say which jobs wait for which. `index` gathers what it needs |
//! | `log_candidate`, `log_finder`, `logs`, `scripts` | Find each log's and each script's job |
//! | `gpu_samples` | Find the job of each file of GPU samples |
//! | `cluster` | Join what the files say about nodes and partitions |

mod address;
pub mod attempt;
mod attempt_usage;
mod clock;
pub mod cluster;
pub mod dependencies;
pub mod gpu_samples;
pub mod history;
mod index;
pub mod job;
mod journal;
mod links;
pub mod loading;
mod log_candidate;
mod log_finder;
pub mod log_name;
pub mod logs;
pub mod node_count;
mod order;
mod overlap;
mod owners;
mod place;
mod rebuild;
pub mod record;
mod replay;
pub mod resources;
mod reuse;
mod run;
pub mod scripts;
pub mod segment;
pub mod source;
mod split;
pub mod summary;
pub mod usage;
mod values;

use crate::read::log::LogPart;
use crate::read::record::Interner;
use crate::slurm::id::{JobId, Part};
use crate::slurm::pool::Pool;
use crate::slurm::time::Zone;
use address::Addresses;
use clock::ClusterOffsets;
use cluster::Cluster;
use history::History;
use index::Catalog;
use job::{Job, TresCache};
use links::Link;
use logs::{JobKey, LogChoices};
use place::{LogPlace, SourceId};
use replay::Replayer;
use rustc_hash::FxHashMap as HashMap;
use scripts::{ScriptRef, Scripts};
use source::Source;
use std::cell::OnceCell;
use std::ops::Range;
use summary::Summaries;

/// Well above a large cluster's year, and within what a 4 GiB WebAssembly memory holds.
pub const MAX_JOBS: usize = 5_000_000;

/// A job, by its place in `Store::jobs`, and one of its logs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LogAttachment {
    job: usize,
    log: LogPlace,
}

/// A job and a file of its GPU samples, by their places in `Store::jobs` and `Store::sources`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Attachment {
    job: usize,
    source: usize,
}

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
    /// In order.
    attachments: Vec<LogAttachment>,
    /// The same for files of GPU samples.
    gpu_attachments: Vec<Attachment>,
    log_choices: LogChoices,
    scripts: Scripts,
    cluster: OnceCell<Cluster>,
    addresses: Addresses,
    zone: Zone,
    offsets: ClusterOffsets,
    /// Whether any job has epoch times, and so may depend on others for its clock.
    has_epoch_times: bool,
    /// The jobs that only their logs show.
    lone_jobs: Vec<JobId>,
    tres_cache: TresCache,
    /// How much of small files' text is being kept.
    kept_bytes: usize,
    /// In all sources, for the limits.
    chains: usize,
    records: u64,
    /// How many sources the jobs were built from. Any after those have come since.
    committed: usize,
    dependencies: dependencies::Dependencies,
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
            attachments: Vec::new(),
            gpu_attachments: Vec::new(),
            log_choices: LogChoices::default(),
            scripts: Scripts::default(),
            cluster: OnceCell::new(),
            addresses: Addresses::default(),
            zone,
            offsets: ClusterOffsets::default(),
            has_epoch_times: false,
            lone_jobs: Vec::new(),
            tres_cache: TresCache::default(),
            kept_bytes: 0,
            chains: 0,
            records: 0,
            committed: 0,
            dependencies: dependencies::Dependencies::default(),
        }
    }

    /// The nodes that any attempt of any job ran on.
    pub fn nodes(&self) -> &summary::nodes::NodeTable {
        self.jobs.nodes(self.pool())
    }

    /// The nodes and partitions that `sinfo` and `scontrol` describe.
    pub fn cluster(&self) -> &Cluster {
        self.cluster.get_or_init(|| Cluster::new(self.committed_sources(), &self.jobs, self.pool()))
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

    /// Makes a source the log of the job with this address, from the next `rebuild` and for as long as that job is
    /// loaded. Returns false if either is not there.
    pub fn attach(&mut self, source: SourceId, address: &str) -> bool {
        let (Some(_), Some(job)) = (self.source(source), self.find(address)) else { return false };
        self.log_choices.chosen.insert(source, JobKey { id: self.jobs[job].id, owner: self.jobs[job].owner });
        true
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

    fn catalog(&self) -> Catalog<'_> {
        Catalog { jobs: &self.jobs, replayer: self.replayer(), links: &self.links, addresses: &self.addresses }
    }

    /// `None` once it has been removed.
    pub fn source(&self, id: SourceId) -> Option<&Source> {
        self.sources.get(*self.source_places.get(&id)?)
    }

    /// Whether the jobs were built while a file was being read.
    pub fn is_loading(&self) -> bool {
        self.committed_sources().iter().any(|source| source.is_loading)
    }

    pub fn committed_sources(&self) -> &[Source] {
        &self.sources[..self.committed]
    }

    /// The jobs with this id. There are several only if users or clusters differ, or the id was used again.
    pub fn with_id(&self, id: JobId) -> Range<usize> {
        self.catalog().with_id(id)
    }

    /// The place in `jobs` of the job with this address.
    pub fn find(&self, address: &str) -> Option<usize> {
        let id = match address.strip_prefix("log-") {
            Some(number) => JobId { number: 0, part: Part::Unnumbered(number.parse().ok()?) },
            None => JobId::parse(address.split('~').next()?)?.0,
        };
        self.with_id(id).find(|index| self.jobs[*index].address() == address)
    }

    /// Replays job number `index` into `history`, whose memory is reused.
    pub fn replay<'a>(&'a self, index: usize, history: &'a mut History) -> Job<'a> {
        self.catalog().replay(index, history)
    }

    /// A job that has been replayed already.
    pub fn job<'a>(&'a self, history: &'a History) -> Job<'a> {
        self.replayer().job(history)
    }

    /// The one job of which more is known than a row of `squeue`.
    pub fn job_in_detail(&self) -> Option<usize> {
        self.catalog().job_in_detail()
    }

    /// The batch script that this job was submitted as.
    pub fn script_of(&self, index: usize) -> Option<ScriptRef<'_>> {
        self.scripts.of_jobs.get(&index)?.get(&self.sources)
    }

    /// The scripts that are no loaded job's.
    pub fn loose_scripts(&self) -> impl Iterator<Item = ScriptRef<'_>> {
        self.scripts.loose.iter().filter_map(|place| place.get(&self.sources))
    }

    /// This job's logs, each with the source that it is all or part of. Those of one source come together.
    pub fn logs_of(&self, index: usize) -> impl Iterator<Item = (&Source, &LogPart)> {
        let first = self.attachments.partition_point(|attachment| attachment.job < index);
        let own = self.attachments[first..].iter().take_while(move |attachment| attachment.job == index);
        own.map(|attachment| {
            let source = &self.sources[attachment.log.source];
            (source, &source.logs[attachment.log.part])
        })
    }
}
