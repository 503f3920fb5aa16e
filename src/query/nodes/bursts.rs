//! Nodes on which, for a time, jobs failed far more often than like jobs did.
//!
//! Each job is a trial. Were all nodes equal, its chance of failing would be the failure rate of the like jobs that
//! were submitted around it. A trial's score is the logarithm of how much likelier its outcome is on a bad node, and
//! each node's best-scoring window is found in one pass (CUSUM). By chance, the windows that begin at a given trial
//! reach a score of `h` at most once in `e^h` (Ville's inequality), so the bar rises with the number of trials.

use super::blame::{self, Rate, Suspect, WIDEST_TESTED_JOB};
use super::runs::{Run, RunId, Runs};
use super::{BadNode, FALSE_ALARM_RATE_PER_TEST, Trouble};
use crate::slurm::state::State;
use crate::slurm::time::{HOUR, Time};
use crate::store::summary::Period;
use crate::store::summary::nodes::NodeId;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// What a bad node multiplies the odds of failure by: one that is unreliable, and one that fails nearly everything.
const ODDS_FACTORS: [f64; 2] = [5.0, 100.0];
/// The least number of trials that are compared with each other, if their set has so many. With more, a user's bad
/// week would be compared with their good ones.
const BLOCK_SIZE: usize = 20;

/// A failure this close to a burst, with no other outcome between them, is part of it.
const ADJOINING_SECONDS: i64 = 12 * HOUR;

/// A time-out or a lack of memory comes of what the job asked for, and node failures have their own test.
fn is_failure(run: &Run) -> bool {
    run.outcome() == Some(State::Failed)
}

fn score(has_failed: bool, chance: f64, odds_factor: f64) -> f64 {
    let weight = if has_failed { odds_factor } else { 1.0 };
    (weight / (1.0 - chance + chance * odds_factor)).ln()
}

pub fn find(runs: &Runs, by_start: &[RunId]) -> Vec<BadNode> {
    let trials = Trials::new(runs);
    let (windows, bar) = scan(runs, &trials, by_start);
    if windows.is_empty() {
        return Vec::new();
    }
    let history = History::new(runs, &trials, by_start);
    let nodes: Vec<_> = windows.iter().map(|window| window.node).collect();
    let examine = |(window, on_node): (&Window, Vec<RunId>)| examine(window, on_node, runs, &trials, &history);
    let suspects = windows.iter().zip(runs.on_nodes(&nodes)).filter_map(examine).filter(|it| it.score >= bar);
    blame::confirm(runs, suspects.collect(), is_failure, Trouble::Burst)
}

/// Like jobs that were submitted around the same time.
#[derive(Clone, Copy, Default)]
struct Block {
    rate: Rate,
    /// For each of `ODDS_FACTORS`.
    failed_scores: [f64; 2],
    completed_scores: [f64; 2],
}

struct Trials {
    blocks: Vec<Block>,
    /// For each run. `None` if it is no trial.
    block_of_run: Vec<Option<u32>>,
}

impl Trials {
    fn new(runs: &Runs) -> Self {
        let mut blocks = Vec::new();
        let mut block_of_run = vec![None; runs.all.len()];
        for trials in trials_by_set(runs) {
            let block_count = (trials.len() / BLOCK_SIZE).max(1);
            for number in 0..block_count {
                let boundary = |number: usize| (number as u64 * trials.len() as u64 / block_count as u64) as usize;
                let mut rate = Rate::default();
                for (id, has_failed) in &trials[boundary(number)..boundary(number + 1)] {
                    rate.add(*has_failed);
                    block_of_run[*id as usize] = Some(blocks.len() as u32);
                }
                let scores = |has_failed| ODDS_FACTORS.map(|factor| score(has_failed, rate.share(), factor));
                blocks.push(Block { rate, failed_scores: scores(true), completed_scores: scores(false) });
            }
        }
        Self { blocks, block_of_run }
    }

    /// A block that all failed is a user's bug, and says nothing of any node.
    fn block(&self, run: RunId) -> Option<&Block> {
        let block = &self.blocks[self.block_of_run[run as usize]? as usize];
        if block.rate.failed < block.rate.out_of { Some(block) } else { None }
    }
}

/// Each set's trials and whether they failed, in order of submission.
///
/// Like jobs that follow each other onto the same nodes are one trial. The 64 tasks of a submission with a typing
/// mistake fill one node, and show no more about it than the first of them does.
fn trials_by_set(runs: &Runs) -> Vec<Vec<(RunId, bool)>> {
    let mut trials = vec![Vec::new(); runs.sets.len()];
    let mut last_nodes = vec![&[][..]; runs.sets.len()];
    for (run, id) in runs.all.iter().zip(0..) {
        let is_tested = is_failure(run) || run.outcome() == Some(State::Completed);
        let set = run.set as usize;
        if is_tested && run.node_count <= WIDEST_TESTED_JOB && last_nodes[set] != runs.ranges(run) {
            last_nodes[set] = runs.ranges(run);
            trials[set].push((id, is_failure(run)));
        }
    }
    trials
}

/// The best-scoring stretch of one node's trials so far.
#[derive(Clone, Copy, Default)]
struct Cusum {
    sum: f64,
    since: Time,
    best_sum: f64,
    best: Option<Period>,
}

impl Cusum {
    fn add(&mut self, start: Time, score: f64) {
        if self.sum <= 0.0 {
            (self.sum, self.since) = (0.0, start);
        }
        self.sum += score;
        if self.sum > self.best_sum {
            (self.best_sum, self.best) = (self.sum, Some(Period { from: self.since, to: start.plus(1) }));
        }
    }
}

struct Window {
    node: NodeId,
    /// From the start of its first failed job to just after the start of its last.
    period: Period,
    odds_factor: f64,
}

/// The best window of each node that passes the bar, and that bar.
fn scan(runs: &Runs, trials: &Trials, by_start: &[RunId]) -> (Vec<Window>, f64) {
    let mut cusums = vec![[Cusum::default(); 2]; runs.node_count];
    let mut tests = 0;
    for id in by_start {
        let Some(block) = trials.block(*id).filter(|block| block.rate.failed > 0) else { continue };
        let run = runs.get(*id);
        let scores = if is_failure(run) { block.failed_scores } else { block.completed_scores };
        for node in runs.nodes(run) {
            for (cusum, score) in cusums[node as usize].iter_mut().zip(scores) {
                cusum.add(run.period.from, score);
                tests += 1_u64;
            }
        }
    }
    let bar = (tests.max(1) as f64 / FALSE_ALARM_RATE_PER_TEST).ln();
    let window = |(own, node): (&[Cusum; 2], NodeId)| {
        let (cusum, odds_factor) = own.iter().zip(ODDS_FACTORS).max_by(|a, b| a.0.best_sum.total_cmp(&b.0.best_sum))?;
        Some(Window { node, period: cusum.best.filter(|_| cusum.best_sum >= bar)?, odds_factor })
    };
    (cusums.iter().zip(0..).filter_map(window).collect(), bar)
}

/// For each partition, when each trial started and how many had failed up to and including it.
struct History(HashMap<Option<TextId>, Vec<(Time, u32)>>);

impl History {
    fn new(runs: &Runs, trials: &Trials, by_start: &[RunId]) -> Self {
        let mut partitions: HashMap<_, Vec<_>> = HashMap::default();
        for run in by_start.iter().filter(|id| trials.block(**id).is_some()).map(|id| runs.get(*id)) {
            let starts = partitions.entry(runs.like(run).partition).or_default();
            let failed_so_far = starts.last().map_or(0, |(_, failed)| *failed);
            starts.push((run.period.from, failed_so_far + u32::from(is_failure(run))));
        }
        Self(partitions)
    }

    fn rate(&self, partition: Option<TextId>, period: Period) -> Rate {
        let starts = self.0.get(&partition).map_or(&[][..], Vec::as_slice);
        let before = |time| &starts[..starts.partition_point(|(start, _)| *start < time)];
        let failed = |time| before(time).last().map_or(0, |(_, failed)| *failed);
        let out_of = before(period.to).len() - before(period.from).len();
        Rate { failed: failed(period.to) - failed(period.from), out_of: out_of as u32 }
    }
}

/// Scores a window again, now against the rest of the partition at that time. When a file system is down, jobs fail
/// on every node.
fn examine(window: &Window, mut ids: Vec<RunId>, runs: &Runs, trials: &Trials, history: &History) -> Option<Suspect> {
    ids.retain(|id| runs.get(*id).outcome().is_some());
    let period = widened(window.period, ids.iter().map(|id| runs.get(*id)).collect());
    ids.retain(|id| (period.from..period.to).contains(&runs.get(*id).period.from));
    let failures: Vec<_> = ids.iter().copied().filter(|id| is_failure(runs.get(*id))).collect();
    let partition = runs.like(runs.get(*failures.first()?)).partition;
    let own_trials = || ids.iter().filter_map(|id| Some((runs.get(*id), trials.block(*id)?)));
    let mut others = history.rate(partition, period);
    for (run, _) in own_trials().filter(|(run, _)| runs.like(run).partition == partition) {
        others.failed -= u32::from(is_failure(run));
        others.out_of -= 1;
    }
    let rescore = |(run, block): (&Run, &Block)| {
        score(is_failure(run), block.rate.share().max(others.share()), window.odds_factor)
    };
    let score = own_trials().filter(|(_, block)| block.rate.failed > 0).map(rescore).sum();
    Some(Suspect { node: window.node, score, period, failures, out_of: ids.len() as u32 })
}

/// Takes in the failures at each end that scored nothing, such as those of a user with no completed job.
fn widened(mut period: Period, mut on_node: Vec<&Run>) -> Period {
    on_node.sort_by_key(|run| run.period.from);
    let first = on_node.partition_point(|run| run.period.from < period.from);
    let end = on_node.partition_point(|run| run.period.from < period.to);
    for run in on_node[..first].iter().rev() {
        if !is_failure(run) || period.from.since(run.period.from) > ADJOINING_SECONDS {
            break;
        }
        period.from = run.period.from;
    }
    for run in &on_node[end..] {
        if !is_failure(run) || run.period.from.since(period.to) > ADJOINING_SECONDS {
            break;
        }
        period.to = run.period.from.plus(1);
    }
    period
}
