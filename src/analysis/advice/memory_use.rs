//! Memory used against memory allowed. The limit binds on each node, so what counts is the fullest one.

use super::asked::{Asked, positive_count, srun_options, step_nodes, tres};
use super::thresholds::TASKS_OF_A_FULL_NODE;
use crate::analysis::steps::Step;
use crate::slurm::amount::Per;
use crate::slurm::field::Field;
use crate::slurm::tres::Resources;
use crate::store::usage::Basis;

/// What the job was allowed, in the unit that the next request should be made in.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub per: Per,
    pub bytes: u64,
    /// Over all its nodes.
    pub total_bytes: u64,
    /// Whether some node may have had more than `bytes`, when that is per node.
    pub is_spread_unknown: bool,
}

/// Use at its fullest, in the unit of the allowance.
#[derive(Clone, Copy)]
pub struct MemoryUse {
    /// What one measurement proves.
    pub at_least: u64,
    /// The same, but with the peaks of overlapping steps added up.
    pub summed: u64,
    /// What it could have been, if its largest tasks shared a node and peaked together.
    pub at_most: u64,
}

impl Allowance {
    pub fn new(job: &Asked) -> Option<Self> {
        let (request, nodes) = (job.memory().filter(|request| request.bytes > 0), job.nodes());
        let total = job.attempt.resources.memory_bytes;
        if let Some(request) = request {
            let total_bytes = total.unwrap_or(request.bytes.saturating_mul(units(job, request.per)));
            let bytes = if request.per == Per::Node { total_bytes / nodes } else { request.bytes };
            return Some(Self { per: request.per, bytes, total_bytes, is_spread_unknown: false });
        }
        let total_bytes = total.filter(|bytes| *bytes > 0)?;
        if let Some(cpus) = job.requested_cpus().filter(|_| job.memory().is_none() && follows_cpus(job)) {
            let bytes = total_bytes.div_ceil(cpus);
            return Some(Self { per: Per::Cpu, bytes, total_bytes, is_spread_unknown: false });
        }
        let is_even = match job.first_node.memory_bytes {
            // An average share of memory beside an odd share of CPUs can only come from --mem.
            Some(first) => first == total_bytes / nodes && (!has_average_first_node(job) || has_even_cpus(job)),
            None => job.attempt.resources.cpus.is_none_or(|cpus| cpus.is_multiple_of(nodes)),
        };
        let is_spread_unknown = job.is_node_count_guessed() || (nodes > 1 && !is_even);
        Some(Self { per: Per::Node, bytes: total_bytes / nodes, total_bytes, is_spread_unknown })
    }

    /// The same allowance as one amount, for a job on one node.
    pub fn on_one_node(self) -> Self {
        Self { per: Per::Node, bytes: self.total_bytes, ..self }
    }

    /// How many times over the job got `bytes`. With `--hint=nomultithread` that is half of its allocated CPUs.
    pub fn units(self) -> f64 {
        self.total_bytes as f64 / self.bytes.max(1) as f64
    }

    /// From bytes over the whole job to the unit of the allowance.
    pub fn share_out(self, total_bytes: u64) -> u64 {
        (total_bytes as f64 / self.units()).ceil() as u64
    }
}

/// How many nodes, CPUs or GPUs a request for memory is multiplied by.
pub fn units(job: &Asked, per: Per) -> u64 {
    let typed_cpus = || job.options.tasks().unwrap_or(1).saturating_mul(job.options.cpus_per_task().unwrap_or(1));
    let count = match per {
        Per::Job => 1,
        Per::Node => job.nodes(),
        Per::Cpu => job.requested_cpus().unwrap_or_else(typed_cpus),
        Per::Gpu => job.attempt.resources.gpus.or(job.options.gpus()).unwrap_or(1),
    };
    count.max(1)
}

fn has_average_first_node(job: &Asked) -> bool {
    job.first_node.cpus.is_some_and(|first| Some(first.saturating_mul(job.nodes())) == job.attempt.resources.cpus)
}

/// Whether every node has the same number of CPUs. Accounting gives only the first node's.
fn has_even_cpus(job: &Asked) -> bool {
    let is_full = job.most_tasks / job.nodes() >= TASKS_OF_A_FULL_NODE;
    let is_set = job.most_tasks <= job.nodes() || job.options.setting("ntasks-per-node").is_some();
    has_average_first_node(job) && (job.nodes() <= 2 || is_full || is_set)
}

/// Whether accounting shows that memory was asked for per CPU, which it does not record as such.
fn follows_cpus(job: &Asked) -> bool {
    let held = job.attempt.resources;
    // `cpu=40,mem=160G,node=3` with a batch step of `cpu=32,mem=128G`, where --mem would give each node the same.
    let is_uneven = |step: &Step| {
        let own = tres(step.records, Field::AllocTres).memory_bytes;
        let even = held.memory_bytes.map(|total| total / job.nodes() * step_nodes(step).unwrap_or(1).min(job.nodes()));
        own != even && has_memory_by_cpus(job, step)
    };
    let has_own_option = |step: &Step| srun_options(step).is_some_and(|options| options.memory().is_some());
    // ReqTRES of `mem=160G,node=1` that became `mem=160G,node=3`, where --mem would have been tripled.
    let did_not_grow = !job.is_node_count_fixed()
        && held.gpus.unwrap_or(0) == 0
        && tres(job.attempt.records, Field::ReqTres).memory_bytes == held.memory_bytes;
    did_not_grow || job.steps.iter().any(|step| is_uneven(step) && !has_own_option(step))
}

/// Whether a step has the same memory for each CPU as its job.
pub fn has_memory_by_cpus(job: &Asked, step: &Step) -> bool {
    let per_cpu = |held: Resources| held.memory_bytes?.checked_div(held.cpus?);
    per_cpu(tres(step.records, Field::AllocTres)).is_some_and(|own| Some(own) == per_cpu(job.attempt.resources))
}

impl MemoryUse {
    pub fn new(job: &Asked, allowance: Allowance) -> Option<Self> {
        let peak = job.attempt.usage.peak?;
        let measured: Vec<&Step> = job.steps.iter().filter(|step| step.usage.peak.is_some()).collect();
        let is_multiplied = |step: &&Step| step.usage.peak.is_some_and(|peak| peak.basis == Basis::UpperEstimate);

        let of_steps = measured.iter().map(|step| surely_used(job, step, allowance)).max().unwrap_or(0);
        let of_job = allowance.share_out(peak.bytes);
        let is_one_measurement = matches!(peak.basis, Basis::Total | Basis::LargestTask | Basis::FirstNode);
        let at_least = if is_one_measurement { of_steps.max(of_job) } else { of_steps };
        let summed = if measured.iter().any(is_multiplied) { at_least } else { at_least.max(of_job) };

        let each = measured.iter().map(|step| possibly_used(job, step, allowance));
        let overlaps = measured.iter().filter_map(|step| step.usage.peak).all(|step| step.bytes < peak.bytes);
        let at_most = match job.nodes() {
            1 => of_job,
            _ if overlaps => each.fold(0, u64::saturating_add),
            _ => each.max().unwrap_or(0),
        };
        // The job's peak leaves out a small batch step, but it counts against the limit all the same.
        let most = |is_launched: bool| {
            let steps = measured.iter().filter(|step| step.id != "extern" && step.is_launched() == is_launched);
            steps.map(|step| possibly_used(job, step, allowance)).max().unwrap_or(0)
        };
        let with_script = most(true).saturating_add(most(false));
        Some(Self { at_least, summed, at_most: at_most.max(summed).max(with_script) })
    }
}

fn largest_task(step: &Step) -> Option<u64> {
    step.records.latest(|record| record.bytes(Field::MaxRss).or(record.used(Field::UsageInMax).memory_bytes))
}

/// The least that a step's fullest node can have held.
fn surely_used(job: &Asked, step: &Step, allowance: Allowance) -> u64 {
    let largest = largest_task(step).unwrap_or(0);
    let total = step.usage.peak.filter(|peak| peak.basis != Basis::UpperEstimate).map_or(largest, |peak| peak.bytes);
    let nodes = if step.is_launched() { step_nodes(step).unwrap_or(job.nodes()) } else { 1 };
    let on_a_node = largest.max(total / nodes);
    if allowance.per == Per::Node {
        return on_a_node;
    }
    match job.first_node.memory_bytes.filter(|_| step.id == "batch" && job.nodes() > 1) {
        Some(limit) => (total as f64 / limit as f64 * allowance.bytes as f64) as u64,
        None => allowance.share_out(total),
    }
}

/// The most that a step's fullest node can have held.
fn possibly_used(job: &Asked, step: &Step, allowance: Allowance) -> u64 {
    let total = step.usage.peak.map_or(0, |peak| peak.bytes);
    let tasks = positive_count(step.records, Field::NumTasks);
    let nodes = if step.is_launched() { step_nodes(step) } else { Some(1) };
    let is_even = has_even_cpus(job);

    let mut on_a_node = total;
    if let (Some(largest), Some(tasks), Some(nodes)) = (largest_task(step), tasks, nodes) {
        let spans_job = nodes == job.nodes();
        if allowance.per != Per::Node && spans_job && !is_even && tasks > nodes {
            // Tasks follow the CPUs, and so does the memory.
            return allowance.share_out(largest.saturating_mul(tasks));
        }
        // Slurm does not spread tasks evenly: `-N 2 -n 4` can put three on one node.
        let crowd = if spans_job && is_even { tasks.div_ceil(nodes) } else { tasks.saturating_sub(nodes - 1).max(1) };
        on_a_node = total.min(largest.saturating_mul(crowd));
    }
    match allowance.per {
        Per::Job | Per::Node => on_a_node,
        _ if is_even => allowance.share_out(on_a_node.saturating_mul(job.nodes())),
        _ if step.id == "batch" && job.first_node.cpus.is_some() => surely_used(job, step, allowance),
        // It may have run on a node where the job had a single CPU.
        _ => on_a_node,
    }
}
