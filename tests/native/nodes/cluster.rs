//! A seeded, simulated cluster whose jobs fail for their users' reasons, and on which faults can be planted.

use fastrand::Rng;
use jobscope::slurm::time::{DAY, HOUR, Time};
use std::ops::Range;

pub const HEADER: &str = "JobID|JobName|User|Account|Partition|State|Submit|Start|End|NCPUS|NodeList\n";
/// 1 March 2026
pub const FIRST_DAY: i64 = 1_772_323_200;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub nodes: usize,
    /// How many jobs a node runs at once.
    pub slots: usize,
    pub days: i64,
    pub users: usize,
    pub mean_run_seconds: i64,
    pub largest_array: usize,
    pub widest_job: usize,
    /// The share of the slots that is in use, on average.
    pub load: f64,
    /// Whether a job gets the first free nodes, as with Slurm's defaults, or any.
    pub packs: bool,
}

/// Days count from the first. Nodes are named `n000` and up.
#[derive(Clone, Debug)]
pub enum Fault {
    FailsJobs { node: usize, days: Range<i64>, chance: f64 },
    Crashes { node: usize, times: usize },
    Drained { node: usize, days: Range<i64> },
}

struct Cluster<'a> {
    shape: Shape,
    faults: &'a [Fault],
    rng: Rng,
    /// When each slot of each node is next free.
    free_at: Vec<Vec<i64>>,
    crashes: Vec<Vec<i64>>,
    /// Hours in which the file system fails every job that starts.
    outage: Range<i64>,
}

/// As `sacct -P` writes it.
pub fn simulate(shape: Shape, faults: &[Fault], seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let end = shape.days * DAY;
    // Any node may crash now and then.
    let mut crashes = vec![Vec::new(); shape.nodes];
    (0..shape.nodes / 3).for_each(|_| crashes[rng.usize(..shape.nodes)].push(rng.i64(0..end)));
    for fault in faults {
        if let Fault::Crashes { node, times } = fault {
            crashes[*node].extend((0..*times).map(|_| rng.i64(0..end)));
        }
    }
    let outage_start = rng.i64(0..end);
    let outage = outage_start..outage_start + rng.i64(0..12 * HOUR);
    let rates: Vec<f64> = (0..shape.users).map(|_| rng.f64().powi(3) * 0.3).collect();
    let bad_days: Vec<i64> = (0..shape.users).map(|_| rng.i64(0..shape.days)).collect();
    let free_at = vec![vec![0; shape.slots]; shape.nodes];
    let mut cluster = Cluster { shape, faults, rng, free_at, crashes, outage };

    let work = (1 + shape.largest_array) as f64 / 2.0 * (1 + shape.widest_job) as f64 / 2.0;
    let pause = work * shape.mean_run_seconds as f64 / (shape.load * (shape.nodes * shape.slots) as f64);
    let (mut text, mut id, mut submit) = (HEADER.to_string(), 1000, 0);
    while submit < end {
        let user = cluster.rng.usize(..shape.users);
        // A submission with a mistake fails as a whole, and so does all that a user tries on their bad day.
        let is_broken = cluster.rng.f64() < 0.04 || submit / DAY == bad_days[user];
        let (name, width) = (cluster.rng.choice(["fit", "sim"]).unwrap(), cluster.rng.usize(1..=shape.widest_job));
        for _ in 0..cluster.rng.usize(1..=shape.largest_array) {
            let run = cluster.run(submit, width, if is_broken { 1.0 } else { rates[user] });
            text += &format!("{id}|{name}|user{user}x|lab{}x|main|{run}\n", user % 3);
            id += 1;
        }
        submit += 1 + (cluster.rng.f64() * 2.0 * pause) as i64;
    }
    text
}

impl Cluster<'_> {
    fn next_free(&self, node: usize, submit: i64) -> i64 {
        let time = submit.max(*self.free_at[node].iter().min().unwrap());
        let reopening = |fault: &Fault| match fault {
            Fault::Drained { node: own, days } if *own == node && days.contains(&(time / DAY)) => Some(days.end * DAY),
            _ => None,
        };
        self.faults.iter().find_map(reopening).unwrap_or(time)
    }

    /// Schedules one job, and gives its columns from State on.
    fn run(&mut self, submit: i64, width: usize, own_chance: f64) -> String {
        let mut nodes: Vec<usize> = (0..self.shape.nodes).collect();
        if !self.shape.packs {
            self.rng.shuffle(&mut nodes);
        }
        nodes.sort_by_cached_key(|node| self.next_free(*node, submit));
        nodes.truncate(width);
        let start = self.next_free(nodes[width - 1], submit);
        let mut chance = if self.outage.contains(&start) { 1.0 } else { own_chance };
        for fault in self.faults {
            if let Fault::FailsJobs { node, days, chance: planted } = fault
                && nodes.contains(node)
                && days.contains(&(start / DAY))
            {
                chance = chance.max(*planted);
            }
        }
        let (mut state, mut end) = ("COMPLETED", start + self.rng.i64(1..2 * self.shape.mean_run_seconds));
        if self.rng.f64() < chance {
            (state, end) = ("FAILED", start + (end - start) / 10);
        }
        let crashes = nodes.iter().flat_map(|node| &self.crashes[*node]);
        if let Some(crash) = crashes.filter(|crash| (start..end).contains(crash)).min() {
            (state, end) = ("NODE_FAIL", *crash);
        }
        for node in &nodes {
            *self.free_at[*node].iter_mut().min().unwrap() = end;
        }
        let names: Vec<_> = nodes.iter().map(|node| format!("n{node:03}")).collect();
        let [submit, start, end] = [submit, start, end].map(|seconds| Time(FIRST_DAY + seconds));
        format!("{state}|{submit}|{start}|{end}|{}|{}", 4 * width, names.join(","))
    }
}
