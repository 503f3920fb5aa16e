//! Turns what jobs mention into edges.

use super::mentions::Mentions;
use super::parents::Parents;
use super::{Dependent, Edge, Graph, JobIndex, Outlook, Shown};
use crate::slurm::dependency::{Dependency, Kind, Term};
use crate::slurm::id::JobId;
use crate::slurm::sbatch::{Script, SubmitLine};
use crate::store::Store;
use crate::store::history::History;
use crate::store::summary::{Label, Measure, Summary};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::collections::BTreeMap;

pub(super) fn graph(store: &Store, mentions: &[Mentions]) -> Graph {
    let mut graph = Graph::default();
    let mut parents = Parents::new(store);
    let mut scripted = scripted(store);
    let mut add = |job, mentions: &Mentions, scripted: Option<Dependency>| {
        if let Some(dependent) = dependent(store, job, mentions, scripted, &mut parents) {
            graph.dependents.insert(job, dependent);
        }
    };
    for mentions in mentions {
        if let Some(job) = store.index_of(mentions.id, mentions.owner) {
            add(job, mentions, scripted.remove(&job));
        }
    }
    let mut history = History::default();
    for (job, dependency) in scripted {
        add(job, &Mentions::new(store.replay(job, &mut history), store.jobs[job].owner), Some(dependency));
    }
    graph.parents = parents.all;
    for (job, dependent) in &graph.dependents {
        for edge in &dependent.edges {
            graph.parents[edge.parent].children.push(*job);
        }
    }
    for (index, parent) in graph.parents.iter_mut().enumerate() {
        parent.children.sort_unstable();
        parent.children.dedup();
        for member in parent.members.iter().filter(|_| !parent.children.is_empty()) {
            graph.memberships.entry(*member).or_default().push(index);
        }
    }
    graph
}

/// What jobs' scripts, or their pasted commands, ask for. Each script is parsed once, however many jobs it serves.
fn scripted(store: &Store) -> BTreeMap<JobIndex, Dependency> {
    let mut parsed = HashMap::default();
    let mut scripted = BTreeMap::new();
    for &job in store.scripts.of_jobs.keys() {
        let Some(script) = store.script_of(job) else { continue };
        let dependency = parsed.entry((script.source.id, script.first_line)).or_insert_with(|| {
            Dependency::parse(Script::parse(script.script.text.as_written()).request().text("dependency")?)
        });
        // A script that names a later job has been edited since this one was submitted.
        let is_earlier = |term: &Term| term.job.is_none_or(|id| id.number < store.jobs[job].id.number);
        if let Some(dependency) = dependency.as_ref().filter(|dependency| dependency.terms.iter().all(is_earlier)) {
            scripted.insert(job, dependency.clone());
        }
    }
    for &job in store.scripts.commands.keys() {
        let request = store.pasted_command(job).and_then(SubmitLine::parse).unwrap_or_default().request();
        // It overrides the script even if it can't be read, as with `afterok:$id`.
        match request.text("dependency").map(Dependency::parse) {
            Some(Some(dependency)) => scripted.insert(job, dependency),
            Some(None) => scripted.remove(&job),
            None => continue,
        };
    }
    scripted
}

/// `scripted` is what the job's script or pasted command asks for. Its SubmitLine overrides that.
fn dependent(
    store: &Store,
    index: JobIndex,
    mentions: &Mentions,
    scripted: Option<Dependency>,
    parents: &mut Parents,
) -> Option<Dependent> {
    let (pool, job) = (store.pool(), &store.jobs[index]);
    let request = mentions.submit_line.and_then(|line| SubmitLine::parse(pool.raw(line))).map(|line| line.request());
    let submitted = match request.as_ref().and_then(|request| request.text("dependency")) {
        Some(typed) => Dependency::parse(typed),
        None => scripted,
    };
    let printed: Vec<Dependency> =
        mentions.values.iter().filter_map(|text| Dependency::parse(pool.raw(*text))).collect();
    let latest: Option<HashMap<(Kind, Option<JobId>), bool>> =
        printed.last().map(|latest| latest.terms.iter().map(|term| ((term.kind, term.job), term.has_failed)).collect());
    let shown = |term: &Term| match latest.as_ref().map(|latest| latest.get(&(term.kind, term.job))) {
        None => Shown::Unknown,
        Some(None) => Shown::Gone,
        Some(Some(true)) => Shown::Failed,
        Some(Some(false)) => Shown::Unfulfilled,
    };

    let mut seen = HashSet::default();
    let mut edges = Vec::new();
    for term in submitted.iter().chain(&printed).flat_map(|dependency| &dependency.terms) {
        if !seen.insert((term.kind, term.job)) {
            continue;
        }
        let parent = match term.job {
            Some(array) if term.kind == Kind::AfterCorr => Some(parents.corresponding(array, job)),
            Some(id) => Some(parents.named(id, job)),
            None => parents.namesake(index),
        };
        if let Some(parent) = parent {
            let Term { kind, delay_minutes, .. } = *term;
            edges.push(Edge { kind, parent, delay_minutes, shown: shown(term), is_open: false });
        }
    }
    if edges.is_empty() {
        return None;
    }
    let is_released = mentions.is_cleared || has_started(job) || became_eligible(store, job);
    Some(Dependent {
        edges,
        is_any: printed.last().or(submitted.as_ref()).is_some_and(|dependency| dependency.is_any),
        is_released,
        is_never_satisfied: mentions.is_never_satisfied,
        canceller: mentions.canceller,
        outlook: Outlook::Free,
    })
}

fn has_started(job: &Summary) -> bool {
    job.rows().any(|row| !row.never_started)
}

/// Accounting shows only in this way that a dependency was met, or taken away with `scontrol update`.
fn became_eligible(store: &Store, job: &Summary) -> bool {
    // `--begin` sets the time too.
    if job.label(Label::Reason).is_some_and(|reason| store.pool().raw(reason).starts_with("Dependency")) {
        return false;
    }
    let Some(eligible) = job.latest.eligible.time() else { return false };
    Some(eligible) > job.time(Measure::Submit) && job.time(Measure::End).is_none_or(|end| eligible < end)
}
