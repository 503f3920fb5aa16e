//! The users whose jobs waste the most, in each of a few ways.

use super::figures::{Use, gib_hours, memory_share};
use crate::analysis::thresholds::{IDLE_GPU_PERCENT, MANY_CORES, SHORTEST_RUN_TO_JUDGE};
use crate::query::Jobs;
use crate::query::keys::Key;
use crate::query::property::{Figure, WHOLE};
use crate::query::selection::Selection;
use crate::slurm::exit::Exit;
use crate::slurm::state::State;
use crate::slurm::time::{HOUR, MINUTE};
use crate::store::summary::nodes::{NodeId, merged};
use crate::store::summary::{Label, Measure, Period, SegmentRow, Summary};
use crate::text::TextId;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// A job that peaks under this percentage of its memory could do with a fraction of it, with room to spare.
pub const UNUSED_MEMORY_PERCENT: i64 = 20;
/// A smaller request keeps no other job off a node.
const LEAST_MEMORY_GIB: i64 = 16;
/// A job that fails this soon has not got past starting up.
pub const INSTANT_SECONDS: i64 = MINUTE;
/// Someone debugging by hand makes fewer failures than this.
const LEAST_FLOOD: u32 = 50;
/// Less than this share of what all the jobs had is not worth anyone's time.
const LEAST_SHARE: f64 = 0.01;
const USERS_PER_KIND: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    IdleGpus,
    OneBusyCore,
    UnusedMemory,
    NoGpusOnGpuNodes,
    InstantFailures,
}

impl Kind {
    const ALL: [Self; 5] =
        [Self::IdleGpus, Self::OneBusyCore, Self::UnusedMemory, Self::NoGpusOnGpuNodes, Self::InstantFailures];

    /// `terms` says the same as a filter.
    fn fits(self, job: &Summary, gpu_nodes: &GpuNodes) -> bool {
        let (run, gpus) = (job.get(Measure::RunSeconds), job.get(Measure::Gpus));
        let is_under = |figure: Figure, limit: i64| figure.read(job).is_some_and(|value| value < limit);
        match self {
            Self::InstantFailures => job.state == Some(State::Failed) && run.is_some_and(|run| run <= INSTANT_SECONDS),
            _ if run < Some(SHORTEST_RUN_TO_JUDGE) => false,
            Self::IdleGpus => is_under(Figure::GpuShare, IDLE_GPU_PERCENT as i64 * WHOLE / 100 + 1),
            // One core that feeds a GPU is usual.
            Self::OneBusyCore => {
                job.get(Measure::Cpus) >= Some(MANY_CORES as i64) && gpus <= Some(0) && is_under(Figure::BusyCores, 2)
            }
            Self::UnusedMemory => {
                job.get(Measure::MemoryBytes) >= Some(LEAST_MEMORY_GIB << 30)
                    && is_under(Figure::MemoryShare, UNUSED_MEMORY_PERCENT * WHOLE / 100)
                    && memory_share(&job.latest).is_some()
            }
            Self::NoGpusOnGpuNodes => gpus == Some(0) && gpu_nodes.share(&job.latest) > 0.0,
        }
    }

    fn terms(self) -> String {
        let long = format!("run>={}m", SHORTEST_RUN_TO_JUDGE / MINUTE);
        match self {
            Self::IdleGpus => format!("gpu_use<={IDLE_GPU_PERCENT}% {long}"),
            Self::OneBusyCore => format!("busy_cores<2 cpus>={MANY_CORES} -gpus>0 {long}"),
            Self::UnusedMemory => format!("mem<{UNUSED_MEMORY_PERCENT}% held>={LEAST_MEMORY_GIB}G {long}"),
            Self::NoGpusOnGpuNodes => format!("gpus=0 {long}"),
            Self::InstantFailures => format!("state:failed run<={INSTANT_SECONDS}s"),
        }
    }

    /// Less than this is small on any cluster: a GPU for a morning, or a node for a few hours.
    fn least_hours(self) -> f64 {
        match self {
            Self::IdleGpus => 4.0,
            Self::OneBusyCore | Self::NoGpusOnGpuNodes => 100.0,
            Self::UnusedMemory => 500.0,
            Self::InstantFailures => 0.0,
        }
    }
}

/// A value that all of some jobs share, if they do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Common<T>(pub Option<T>);

impl<T: PartialEq> Common<T> {
    pub(super) fn meet(&mut self, value: Option<T>) {
        if self.0 != value {
            self.0 = None;
        }
    }
}

/// One user's jobs that are wasteful in one way.
#[derive(Debug)]
pub struct Waste {
    pub kind: Kind,
    pub user: Option<TextId>,
    pub jobs: u32,
    pub name: Common<TextId>,
    pub exit: Common<Exit>,
    /// In GPU-hours for idle GPUs, GiB-hours for memory, and otherwise core-hours.
    pub hours: Use,
    /// How long the jobs ran, added up.
    pub run_hours: f64,
    pub span: Option<Period>,
    /// What was wasted, as a share of all that the selected jobs had of it.
    pub share: f64,
    /// The filter terms that pick out the jobs.
    pub terms: String,
}

impl Waste {
    fn new(kind: Kind, job: &Summary) -> Self {
        Self {
            kind,
            user: job.label(Label::User),
            jobs: 0,
            name: Common(job.label(Label::Title)),
            exit: Common(job.exit),
            hours: Use::default(),
            run_hours: 0.0,
            span: None,
            share: 0.0,
            terms: String::new(),
        }
    }

    fn add(&mut self, job: &Summary, period: Option<Period>, gpu_nodes: &GpuNodes) {
        self.jobs += 1;
        self.name.meet(job.label(Label::Title));
        self.exit.meet(job.exit);
        self.span = self.span.into_iter().chain(job.latest.ran()).reduce(Period::union);
        // It is the latest attempt that was judged. That is its last row, and those that resizes lead back to.
        for row in job.rows().rev() {
            let hours = row.hours(period);
            match self.kind {
                Kind::IdleGpus => self.hours.add_row(hours.gpu, row.gpu_share.get()),
                Kind::OneBusyCore => self.hours.add_row(hours.core, row.cpu_share.get()),
                Kind::UnusedMemory => self.hours.add_row(gib_hours(row, period), memory_share(row)),
                Kind::NoGpusOnGpuNodes => self.hours.add_row(hours.times(gpu_nodes.share(row)).core, Some(0.0)),
                Kind::InstantFailures => self.hours.add_row(hours.core, Some(0.0)),
            }
            self.run_hours += row.seconds_run(period).unwrap_or(0.0) / HOUR as f64;
            if !row.follows_resize {
                break;
            }
        }
    }

    pub fn wasted_hours(&self) -> f64 {
        self.hours.allocated - self.hours.used
    }
}

/// The largest share first.
pub fn find(jobs: Jobs, selection: &Selection) -> Vec<Waste> {
    let (gpu_nodes, period) = (GpuNodes::new(jobs), selection.period);
    let mut found: HashMap<(Kind, Option<TextId>), Waste> = HashMap::default();
    let (mut all_gib_hours, mut core_hours_on_gpu_nodes) = (0.0, 0.0);
    for job in jobs.each(&selection.jobs) {
        for row in job.rows() {
            all_gib_hours += gib_hours(row, period).unwrap_or(0.0);
            core_hours_on_gpu_nodes += row.hours(period).core.unwrap_or(0.0) * gpu_nodes.share(row);
        }
        for kind in Kind::ALL.into_iter().filter(|kind| kind.fits(job, &gpu_nodes)) {
            let waste = found.entry((kind, job.label(Label::User))).or_insert_with(|| Waste::new(kind, job));
            waste.add(job, period, &gpu_nodes);
        }
    }

    let mut found: Vec<_> = found.into_values().filter(|it| it.wasted_hours() >= it.kind.least_hours()).collect();
    for waste in &mut found {
        let share_of = |all: Option<f64>| all.filter(|all| *all > 0.0).map_or(0.0, |all| waste.wasted_hours() / all);
        waste.share = match waste.kind {
            Kind::IdleGpus => share_of(selection.totals.gpu.hours()),
            Kind::OneBusyCore => share_of(selection.totals.core.hours()),
            Kind::UnusedMemory => share_of(Some(all_gib_hours)),
            Kind::NoGpusOnGpuNodes => share_of(Some(core_hours_on_gpu_nodes)),
            Kind::InstantFailures if waste.jobs < LEAST_FLOOD => 0.0,
            Kind::InstantFailures => f64::from(waste.jobs) / selection.totals.jobs as f64,
        };
    }
    found.sort_by(|a, b| b.share.total_cmp(&a.share));
    let mut kept: Vec<Waste> = Vec::new();
    for mut waste in found.into_iter().take_while(|waste| waste.share >= LEAST_SHARE) {
        if kept.iter().filter(|known| known.kind == waste.kind).count() < USERS_PER_KIND {
            waste.terms = format!("{} {}", Key::Text(Label::User, waste.user).term(jobs), waste.kind.terms());
            if waste.kind == Kind::NoGpusOnGpuNodes {
                waste.terms += &gpu_nodes.term(selection, waste.user);
            }
            kept.push(waste);
        }
    }
    kept
}

/// The nodes that have GPUs, by the cluster's own account or because a job was given one there.
struct GpuNodes<'a> {
    jobs: Jobs<'a>,
    /// How many of the nodes before each have GPUs. Empty if none has, or if all have and so jobs have no choice.
    before: Vec<u32>,
}

impl<'a> GpuNodes<'a> {
    fn new(jobs: Jobs<'a>) -> Self {
        let table = jobs.store.nodes();
        let rows = jobs.store.jobs.iter().flat_map(Summary::rows).filter(|row| row.gpus.get() > Some(0));
        let has_one_on_each_node = |row: &&SegmentRow| row.gpus.get() >= row.nodes.get();
        let lists: HashSet<_> = rows.filter(has_one_on_each_node).map(|row| row.node_list).collect();
        let mut has_gpus = vec![false; table.count() as usize];
        for range in merged(lists.into_iter().flat_map(|list| table.ranges(list)).cloned().collect()) {
            has_gpus[range.start as usize..range.end as usize].fill(true);
        }
        let (cluster, mut before, mut count) = (jobs.store.cluster(), vec![0], 0);
        for (node, has_gpus) in (0..).zip(has_gpus) {
            let is_listed = || !cluster.nodes().is_empty() && cluster.node_capacity(&table.name(node)).gpus > Some(0);
            count += u32::from(has_gpus || is_listed());
            before.push(count);
        }
        let has_other_nodes = count < table.count() || cluster.nodes().iter().any(|it| it.capacity.gpus == Some(0));
        if count == 0 || !has_other_nodes {
            before.clear();
        }
        Self { jobs, before }
    }

    fn has_gpus(&self, node: NodeId) -> bool {
        self.before[node as usize + 1] > self.before[node as usize]
    }

    /// Of the row's nodes, the share that have GPUs.
    fn share(&self, row: &SegmentRow) -> f64 {
        if self.before.is_empty() {
            return 0.0;
        }
        let (mut with_gpus, mut all) = (0, 0);
        for range in self.jobs.store.nodes().ranges(row.node_list) {
            with_gpus += self.before[range.end as usize] - self.before[range.start as usize];
            all += range.end - range.start;
        }
        f64::from(with_gpus) / f64::from(all.max(1))
    }

    /// ` node:gpu01,gpu03`: those on which the user ran jobs without GPUs.
    fn term(&self, selection: &Selection, user: Option<TextId>) -> String {
        let own = self.jobs.each(&selection.jobs).filter(|job| job.label(Label::User) == user);
        let fitting = own.filter(|job| Kind::NoGpusOnGpuNodes.fits(job, self));
        let ranges = fitting.flat_map(|job| self.jobs.store.nodes().ranges(job.latest.node_list)).cloned().collect();
        let nodes = merged(ranges).into_iter().flatten().filter(|node| self.has_gpus(*node));
        format!(" node:{}", nodes.map(|node| self.jobs.node_name(node)).collect::<Vec<_>>().join(","))
    }
}
