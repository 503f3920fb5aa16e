//! The jobs that dependencies, or a workflow tool, tie to one job.

mod deciding_chain;

use crate::slurm::id::Part;
use crate::slurm::workflow::Tool;
use crate::store::Store;
use crate::store::dependencies::JobIndex;
use crate::store::summary::{Label, Summary};
use crate::text::TextId;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::collections::VecDeque;

pub struct Pipeline {
    /// Those nearest to the job first, and its own stage first of all.
    pub stages: Vec<Stage>,
}

/// A job, an array, or the jobs of one Snakemake rule.
pub struct Stage {
    /// In order of id.
    pub jobs: Vec<JobIndex>,
}

impl Pipeline {
    /// `None` if the job stands alone.
    pub fn around(store: &Store, job: JobIndex) -> Option<Self> {
        let mut stages = by_dependencies(store, job);
        if stages.len() == 1 {
            stages = snakemake_run(store, job)?;
        }
        Some(Self { stages })
    }

    /// How many other jobs are in the pipeline around a job. A waiting range is one.
    pub fn count_related(store: &Store, job: &Summary) -> usize {
        let pipeline = store.index_of(job.id, job.owner).and_then(|job| Self::around(store, job));
        pipeline.map_or(0, |pipeline| pipeline.jobs().count() - 1)
    }

    pub fn jobs(&self) -> impl Iterator<Item = JobIndex> + Clone {
        self.stages.iter().flat_map(|stage| stage.jobs.iter().copied())
    }
}

/// The job and the rest of its array. Another user's job of the same number is no part of it.
fn stage_of(store: &Store, job: JobIndex) -> Stage {
    let own = &store.jobs[job];
    let is_sibling = |other: &JobIndex| {
        let other = &store.jobs[*other];
        let is_part = other.id.part != Part::Whole && own.id.part != Part::Whole;
        is_part && other.label(Label::User) == own.label(Label::User)
    };
    Stage { jobs: store.with_number(own.id.number).filter(|other| *other == job || is_sibling(other)).collect() }
}

/// A breadth-first search along edges in both directions.
fn by_dependencies(store: &Store, job: JobIndex) -> Vec<Stage> {
    let graph = store.dependencies();
    let mut stages = Vec::new();
    let (mut seen_jobs, mut seen_parents) = (HashSet::default(), HashSet::default());
    let mut queue = VecDeque::from([job]);
    while let Some(job) = queue.pop_front() {
        if seen_jobs.contains(&job) {
            continue;
        }
        let mut stage = stage_of(store, job);
        stage.jobs.retain(|job| seen_jobs.insert(*job));
        for &job in &stage.jobs {
            let upwards = graph.edges(job).iter().map(|edge| edge.parent);
            for parent in upwards.chain(graph.memberships(job).iter().copied()) {
                if seen_parents.insert(parent) {
                    queue.extend(&graph.parents[parent].members);
                    queue.extend(&graph.parents[parent].children);
                }
            }
        }
        stages.push(stage);
    }
    stages
}

/// Snakemake submits a job when its inputs are ready, with no dependency. All the jobs of a run share a name.
fn snakemake_run(store: &Store, job: JobIndex) -> Option<Vec<Stage>> {
    let own = &store.jobs[job];
    if own.tool() != Some(Tool::Snakemake) {
        return None;
    }
    let run = own.label(Label::Name)?;
    let mut places: HashMap<Option<TextId>, usize> = HashMap::from_iter([(own.label(Label::Rule), 0)]);
    let mut stages = vec![Stage { jobs: Vec::new() }];
    for (index, other) in store.jobs.iter().enumerate().filter(|(_, other)| other.label(Label::Name) == Some(run)) {
        let place = *places.entry(other.label(Label::Rule)).or_insert(stages.len());
        if place == stages.len() {
            stages.push(Stage { jobs: Vec::new() });
        }
        stages[place].jobs.push(index);
    }
    if stages.len() > 1 || stages[0].jobs.len() > 1 { Some(stages) } else { None }
}

/// The jobs whose needs a change to this job's rule must meet: those of the same user, tool and rule. For Snakemake,
/// whose rules' names recur from one workflow to the next, they must be of the same run.
pub fn jobs_of_rule(store: &Store, job: &Summary) -> Vec<u32> {
    let is_same = |other: &Summary, label| other.label(label) == job.label(label);
    let is_of_rule = |other: &&Summary| {
        other.tool() == job.tool()
            && is_same(other, Label::Rule)
            && is_same(other, Label::User)
            && (job.tool() != Some(Tool::Snakemake) || is_same(other, Label::Name))
    };
    store.jobs.iter().zip(0..).filter(|(other, _)| is_of_rule(other)).map(|(_, index)| index).collect()
}
