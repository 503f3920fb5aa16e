//! What sets a group of failures apart from the jobs that completed.
//!
//! The user and the job name are tested first. Everything else is tested only among like jobs, which are one user's
//! with the same name but for its digits, so that a user's bug is not blamed on where that user's jobs happened to run.

use super::chance::{Evidence, Table, shift};
use super::{FailureGroup, TESTED_GROUPS};
use crate::analysis::thresholds::{FALSE_ALARM_RATE, LEAST_FAILURE_RATIO};
use crate::query::Jobs;
use crate::query::nodes::NameStems;
use crate::store::summary::nodes::NodeId;
use crate::store::summary::{Label, Measure, Summary, distinct};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use std::ops::Range;

/// Nodes that always ran together can't be told apart. More than this many are no lead.
const MAX_TIED_NODES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Shared {
    /// With the job name, if all of that user's failures have the same one.
    User {
        user: TextId,
        name: Option<TextId>,
    },
    Name(TextId),
    Nodes(Vec<NodeId>),
    GpuType(TextId),
    Partition(TextId),
    MemoryBytes(i64),
    LimitSeconds(i64),
    Cores(i64),
    Gpus(i64),
}

/// How many jobs failed in a group's way, out of those that completed or failed in any way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rate {
    pub failed: u32,
    pub out_of: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub shared: Shared,
    pub with: Rate,
    /// Among all other jobs for a user or a name, and otherwise among like jobs.
    pub without: Rate,
}

/// One value that a job can have.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Value {
    User(TextId),
    Name(TextId),
    GpuType(TextId),
    Partition(TextId),
    MemoryBytes(i64),
    LimitSeconds(i64),
    Cores(i64),
    Gpus(i64),
    Node(NodeId),
}

type ReadValue = fn(&Summary) -> Option<Value>;

const REQUESTS: [ReadValue; 6] = [
    |job| job.label(Label::GpuType).map(Value::GpuType),
    |job| job.label(Label::Partition).map(Value::Partition),
    |job| job.get(Measure::MemoryBytes).map(Value::MemoryBytes),
    |job| job.get(Measure::LimitSeconds).map(Value::LimitSeconds),
    |job| job.get(Measure::Cpus).map(Value::Cores),
    |job| job.get(Measure::Gpus).map(Value::Gpus),
];

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Completed,
    /// With its group's place in the list.
    Failed(u32),
}

#[derive(Clone, Copy)]
struct Ended<'a> {
    job: &'a Summary,
    outcome: Outcome,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    all: u32,
    completed: u32,
    /// By the group's place in the list.
    failed: [u32; TESTED_GROUPS],
}

impl Counts {
    /// The places of the groups that have any of these jobs.
    fn groups(&self) -> impl Iterator<Item = usize> {
        (0..TESTED_GROUPS).filter(|group| self.failed[*group] > 0)
    }

    /// `change` is 1 or -1.
    fn add(&mut self, outcome: Outcome, change: i32) {
        self.all = self.all.wrapping_add_signed(change);
        let count = match outcome {
            Outcome::Completed => Some(&mut self.completed),
            Outcome::Failed(group) => self.failed.get_mut(group as usize),
        };
        if let Some(count) = count {
            *count = count.wrapping_add_signed(change);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Trial {
    evidence: Evidence,
    with: Rate,
    without: Rate,
}

impl Trial {
    /// Adds one set of jobs, of which `with` have the value.
    fn add_rates(&mut self, group: usize, with: &Counts, all: &Counts) {
        self.with.failed += with.failed[group];
        self.with.out_of += with.all;
        self.without.failed += all.failed[group] - with.failed[group];
        self.without.out_of += all.all - with.all;
    }

    fn add_evidence(&mut self, group: usize, with: &Counts, all: &Counts) {
        self.evidence.add(Table {
            failed_with: with.failed[group],
            completed_with: with.completed,
            failed_without: all.failed[group] - with.failed[group],
            completed_without: all.completed - with.completed,
        });
    }

    /// Adds `other` if `sign` is 1, and takes it away if it is -1.
    fn merge(&mut self, other: &Self, sign: i32) {
        self.evidence.merge(&other.evidence, sign);
        shift(&mut self.with.failed, other.with.failed, sign);
        shift(&mut self.with.out_of, other.with.out_of, sign);
        shift(&mut self.without.failed, other.without.failed, sign);
        shift(&mut self.without.out_of, other.without.out_of, sign);
    }
}

/// Each value's trials, by the group's place in the list.
#[derive(Default)]
struct Trials(HashMap<Value, [Trial; TESTED_GROUPS]>);

/// How each node's trials differ from those of the node before it. A wide job then costs no more than a narrow one.
#[derive(Default)]
struct NodeSteps(HashMap<NodeId, [Trial; TESTED_GROUPS]>);

/// A value that passed its test.
struct Lead {
    group: usize,
    value: Value,
    ln_chance: f64,
    with: Rate,
    without: Rate,
}

impl NodeSteps {
    /// `set` is in order of id.
    fn add(&mut self, jobs: Jobs, set: &[Ended]) {
        each_range(jobs, set.iter(), |nodes, with, all| self.add_range(nodes, with, all, Trial::add_rates));
        // A loop submits 64 buggy jobs, which are packed on one node, and the mended ones complete elsewhere. That is
        // one piece of evidence and not 64. An array's tasks are only compared with each other, so they all count.
        let is_repeat = |a: &Ended, b: &Ended| {
            a.job.array().is_none() && a.outcome == b.outcome && a.job.latest.node_list == b.job.latest.node_list
        };
        let independent = set.chunk_by(is_repeat).map(|repeats| &repeats[0]);
        each_range(jobs, independent, |nodes, with, all| self.add_range(nodes, with, all, Trial::add_evidence));
    }

    fn add_range(
        &mut self,
        nodes: Range<NodeId>,
        with: &Counts,
        all: &Counts,
        add: fn(&mut Trial, usize, &Counts, &Counts),
    ) {
        for (node, sign) in [(nodes.start, 1), (nodes.end, -1)] {
            let steps = self.0.entry(node).or_default();
            for group in all.groups() {
                let mut trial = Trial::default();
                add(&mut trial, group, with, all);
                steps[group].merge(&trial, sign);
            }
        }
    }

    /// Adds up the steps, to give the trials of each node that there is any evidence on.
    fn finish(self, trials: &mut Trials) {
        let mut nodes: Vec<NodeId> = self.0.keys().copied().collect();
        nodes.sort_unstable();
        let mut here = [Trial::default(); TESTED_GROUPS];
        for pair in nodes.windows(2) {
            for (trial, step) in here.iter_mut().zip(&self.0[&pair[0]]) {
                trial.merge(step, 1);
            }
            if here.iter().any(|trial| trial.evidence.has_control()) {
                trials.0.extend((pair[0]..pair[1]).map(|node| (Value::Node(node), here)));
            }
        }
    }
}

impl Trials {
    /// Adds one set of jobs, of which `with` have the value.
    fn add(&mut self, value: Value, with: &Counts, all: &Counts) {
        let trials = self.0.entry(value).or_default();
        for group in all.groups() {
            trials[group].add_rates(group, with, all);
            trials[group].add_evidence(group, with, all);
        }
    }

    /// The strongest first. Among so many `tests`, some would pass a single test's bar by chance (Bonferroni).
    fn leads(self, tests: usize) -> Vec<Lead> {
        // Users and names have one half of the false alarms allowed, and everything else has the other.
        let bar = (FALSE_ALARM_RATE / 2.0 / tests.max(1) as f64).ln();
        let mut leads = Vec::new();
        for (value, trials) in self.0 {
            for (group, Trial { evidence, with, without }) in trials.into_iter().enumerate() {
                if let Some(ln_chance) = evidence.ln_chance(LEAST_FAILURE_RATIO).filter(|chance| *chance < bar) {
                    leads.push(Lead { group, value, ln_chance, with, without });
                }
            }
        }
        leads.sort_by(|a, b| a.ln_chance.total_cmp(&b.ln_chance).then(a.value.cmp(&b.value)));
        leads
    }
}

/// Visits each range of nodes that the same jobs ran on, with the counts of those that ran there and of them all.
fn each_range<'a>(
    jobs: Jobs,
    set: impl Iterator<Item = &'a Ended<'a>>,
    mut visit: impl FnMut(Range<NodeId>, &Counts, &Counts),
) {
    // Each range of nodes is a step up and a step down, so a wide job costs no more than a narrow one.
    let (mut steps, mut all) = (Vec::new(), Counts::default());
    for ended in set.filter(|ended| ended.job.latest.node_list.is_some()) {
        all.add(ended.outcome, 1);
        for range in jobs.store.nodes().ranges(ended.job.latest.node_list) {
            steps.extend([(range.start, 1, ended.outcome), (range.end, -1, ended.outcome)]);
        }
    }
    steps.sort_unstable_by_key(|(node, ..)| *node);
    let (mut here, mut from) = (Counts::default(), 0);
    for (to, change, outcome) in steps {
        if here.all > 0 && from < to {
            visit(from..to, &here, &all);
        }
        here.add(outcome, change);
        from = to;
    }
}

/// The counts for each value, and for all the jobs that have any.
fn tally(set: &[Ended], read: ReadValue) -> (HashMap<Value, Counts>, Counts) {
    let (mut by_value, mut all) = (HashMap::<Value, Counts>::default(), Counts::default());
    for ended in set {
        if let Some(value) = read(ended.job) {
            by_value.entry(value).or_default().add(ended.outcome, 1);
            all.add(ended.outcome, 1);
        }
    }
    (by_value, all)
}

/// For each of the first `TESTED_GROUPS` groups: whose they are, and then where or with what request they ran.
/// `completed` are the jobs that the failures are set against.
pub fn find_patterns(jobs: Jobs, groups: &[FailureGroup], completed: &[u32]) -> Vec<Vec<Pattern>> {
    let mut ended = Vec::new();
    for (group, place) in groups.iter().zip(0..) {
        ended.extend(jobs.each(&group.jobs).map(|job| Ended { job, outcome: Outcome::Failed(place) }));
    }
    ended.extend(jobs.each(completed).map(|job| Ended { job, outcome: Outcome::Completed }));
    let (owners, others) = (owner_leads(jobs, &ended, groups), leads_among_like_jobs(jobs, &ended));
    let patterns = |(place, group): (usize, &FailureGroup)| {
        let owners: Vec<_> = owners.iter().filter(|lead| lead.group == place).collect();
        let others: Vec<_> = others.iter().filter(|lead| lead.group == place).collect();
        // Values are ordered with users first.
        let owner = owners.into_iter().min_by_key(|lead| lead.value).map(|lead| pattern(jobs, lead, group));
        owner.into_iter().chain(best_of_others(jobs, &others, group)).collect()
    };
    groups.iter().take(TESTED_GROUPS).enumerate().map(patterns).collect()
}

/// A user or a name explains a group only if it has more than half of it.
fn owner_leads(jobs: Jobs, ended: &[Ended], groups: &[FailureGroup]) -> Vec<Lead> {
    let is_most = |group: usize, failed: u32| failed as usize * 2 > groups[group].jobs.len();
    let tested = &groups[..groups.len().min(TESTED_GROUPS)];
    let (mut trials, mut tests) = (Trials::default(), 0);
    for label in [Label::User, Label::Title] {
        let value = if label == Label::User { Value::User } else { Value::Name };
        tests +=
            distinct(ended.iter().filter_map(|ended| ended.job.label(label)), jobs.store.pool()).len() * tested.len();
        // Every job may have a name of its own, so only those that can have more than half are counted.
        let favourites: Vec<_> =
            tested.iter().filter_map(|group| favourite(jobs.each(&group.jobs).map(|job| job.label(label)))).collect();
        let (mut by_text, mut all) = (HashMap::<TextId, Counts>::default(), Counts::default());
        for ended in ended {
            let Some(text) = ended.job.label(label) else { continue };
            all.add(ended.outcome, 1);
            if favourites.contains(&text) {
                by_text.entry(text).or_default().add(ended.outcome, 1);
            }
        }
        for (text, with) in by_text {
            trials.add(value(text), &with, &all);
        }
    }
    trials.leads(tests).into_iter().filter(|lead| is_most(lead.group, lead.with.failed)).collect()
}

/// If more than half of the texts are the same, this is that text (Boyer and Moore's majority vote).
fn favourite(texts: impl Iterator<Item = Option<TextId>>) -> Option<TextId> {
    let (mut leader, mut lead) = (None, 0);
    for text in texts {
        if lead == 0 {
            leader = text;
        }
        lead += if text == leader { 1 } else { -1 };
    }
    leader
}

fn leads_among_like_jobs(jobs: Jobs, ended: &[Ended]) -> Vec<Lead> {
    let (mut trials, mut node_steps) = (Trials::default(), NodeSteps::default());
    for mut set in like_jobs(jobs, ended) {
        add_like_jobs(jobs, &mut set, &mut trials, &mut node_steps);
    }
    node_steps.finish(&mut trials);
    let tests = trials.0.values().flatten().filter(|trial| trial.evidence.has_control()).count();
    trials.leads(tests)
}

/// A browser optimises a function only between calls, so this must stay out of the loop that is entered once.
#[inline(never)]
fn add_like_jobs(jobs: Jobs, set: &mut [Ended], trials: &mut Trials, node_steps: &mut NodeSteps) {
    for read in REQUESTS {
        let (by_value, all) = tally(set, read);
        by_value.iter().for_each(|(value, with)| trials.add(*value, with, &all));
    }
    // A node is compared only with its own kind, a wide job meets more nodes than a narrow one, and a later array
    // may be a mended one.
    let kind = |Ended { job, .. }: &Ended| {
        (job.label(Label::Partition), job.label(Label::GpuType), job.get(Measure::Nodes), job.array())
    };
    set.sort_by_cached_key(|ended| (kind(ended), ended.job.id));
    for alike in set.chunk_by(|a, b| kind(a) == kind(b)) {
        if alike.iter().any(|ended| ended.outcome != Outcome::Completed) {
            node_steps.add(jobs, alike);
        }
    }
}

/// One user's `fold_1` and `fold_2` are alike. Only sets with a failure are kept, so the failures must come first.
fn like_jobs<'a>(jobs: Jobs, ended: &[Ended<'a>]) -> Vec<Vec<Ended<'a>>> {
    let pool = jobs.store.pool();
    let mut stems = NameStems::default();
    let mut sets: HashMap<(Option<TextId>, Option<u32>), Vec<Ended>> = HashMap::default();
    for ended in ended {
        let stem = ended.job.label(Label::Title).map(|name| stems.number(name, pool));
        let key = (ended.job.label(Label::User), stem);
        match ended.outcome {
            Outcome::Failed(_) => sets.entry(key).or_default().push(*ended),
            Outcome::Completed => sets.get_mut(&key).into_iter().for_each(|set| set.push(*ended)),
        }
    }
    sets.into_values().collect()
}

/// `leads` has the strongest first.
fn best_of_others(jobs: Jobs, leads: &[&Lead], group: &FailureGroup) -> Option<Pattern> {
    // A node that stands out even within its partition and GPU type explains why those stand out too.
    let has_node = leads.iter().any(|lead| matches!(lead.value, Value::Node(_)));
    let is_explained = |lead: &Lead| has_node && matches!(lead.value, Value::GpuType(_) | Value::Partition(_));
    let best = leads.iter().find(|lead| !is_explained(lead))?;
    let mut found = pattern(jobs, best, group);
    if let Shared::Nodes(nodes) = &mut found.shared {
        let tied_node = |lead: &&Lead| match lead.value {
            Value::Node(node) if (lead.with, lead.without) == (best.with, best.without) => Some(node),
            _ => None,
        };
        *nodes = leads.iter().filter_map(tied_node).collect();
        if nodes.len() > MAX_TIED_NODES {
            return None;
        }
    }
    Some(found)
}

fn pattern(jobs: Jobs, lead: &Lead, group: &FailureGroup) -> Pattern {
    let shared = match lead.value {
        Value::User(user) => {
            let own = jobs.each(&group.jobs).filter(|job| job.label(Label::User) == Some(user));
            let mut names = own.map(|job| job.label(Label::Title));
            let name = names.next().flatten().filter(|first| names.all(|name| name == Some(*first)));
            Shared::User { user, name }
        }
        Value::Name(name) => Shared::Name(name),
        Value::Node(node) => Shared::Nodes(vec![node]),
        Value::GpuType(kind) => Shared::GpuType(kind),
        Value::Partition(partition) => Shared::Partition(partition),
        Value::MemoryBytes(bytes) => Shared::MemoryBytes(bytes),
        Value::LimitSeconds(seconds) => Shared::LimitSeconds(seconds),
        Value::Cores(count) => Shared::Cores(count),
        Value::Gpus(count) => Shared::Gpus(count),
    };
    Pattern { shared, with: lead.with, without: lead.without }
}
