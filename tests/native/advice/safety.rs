//! Advice must be safe to follow. A job is invented with its true use, Jobscope sees only what sacct would print of
//! it, and the advised lines are then applied to the true job.

use crate::invent::span;
use crate::loaded::load;
use jobscope::slurm::amount::{MIB, Per};
use jobscope::slurm::sbatch::Script;
use jobscope::slurm::sbatch::values::TimeLimit;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Completed,
    TimedOut,
    OutOfMemory,
    Failed,
}

#[derive(Clone, Debug)]
struct TrueJob {
    ending: Ending,
    tasks_on_nodes: Vec<u64>,
    cpus_per_task: u64,
    /// 2 under `--hint=nomultithread`, where accounting counts both threads of each core.
    threads: u64,
    memory_per: Per,
    memory_mib: u64,
    /// Of each task, as a percentage of what the fullest node has for it.
    memory_percent: u64,
    limit_minutes: u64,
    run_percent: u64,
    cpu_percent: u64,
    shows_options: bool,
    shows_total: bool,
}

prop_compose! {
    fn true_job()(
        ending in prop::sample::select(vec![
            Ending::Completed, Ending::Completed, Ending::TimedOut, Ending::OutOfMemory, Ending::Failed,
        ]),
        tasks_on_nodes in prop::collection::vec(1..6u64, 1..4),
        cpus_per_task in prop::sample::select(vec![1, 2, 8, 16u64]),
        threads in 1..3u64,
        memory_per in prop::sample::select(vec![Per::Node, Per::Cpu]),
        memory_mib in prop::sample::select(vec![500, 1024, 4096, 30_000u64]),
        memory_percent in prop_oneof![1..50u64, 1..300u64],
        limit_minutes in 10..5000u64,
        run_percent in 1..130u64,
        // At 1% of one core it would be idle, and get no more time.
        cpu_percent in prop_oneof![2..15u64, 2..100u64],
        shows_options in any::<bool>(),
        shows_total in any::<bool>(),
    ) -> TrueJob {
        TrueJob {
            ending, tasks_on_nodes, cpus_per_task, threads, memory_per, memory_mib, memory_percent, limit_minutes,
            run_percent, cpu_percent, shows_options, shows_total,
        }
    }
}

fn node_mib(per: Per, mib: u64, cpus: u64) -> u64 {
    if per == Per::Cpu { mib * cpus } else { mib }
}

impl TrueJob {
    fn node_mib(&self, tasks: u64) -> u64 {
        node_mib(self.memory_per, self.memory_mib, tasks * self.cpus_per_task)
    }

    fn task_mib(&self) -> u64 {
        let most = *self.tasks_on_nodes.iter().max().unwrap();
        (self.node_mib(most) / most * self.memory_percent / 100).max(1)
    }

    fn run_seconds(&self) -> u64 {
        let percent = if self.ending == Ending::TimedOut { self.run_percent.max(100) } else { self.run_percent };
        self.limit_minutes * 60 * percent / 100
    }

    fn task_cpu_seconds(&self) -> u64 {
        self.run_seconds() * self.cpus_per_task * self.cpu_percent / 100
    }

    fn sacct(&self) -> String {
        let (nodes, tasks) = (self.tasks_on_nodes.len(), self.tasks_on_nodes.iter().sum::<u64>());
        let tres = |on_nodes: &[u64], threads: u64| {
            let cpus = on_nodes.iter().sum::<u64>() * self.cpus_per_task * threads;
            let mib: u64 = on_nodes.iter().map(|tasks| self.node_mib(*tasks)).sum();
            format!("cpu={cpus},mem={mib}M,node={}", on_nodes.len())
        };
        let (asked, held) = (tres(&self.tasks_on_nodes, 1), tres(&self.tasks_on_nodes, self.threads));
        let first = tres(&self.tasks_on_nodes[..1], self.threads);
        let (state, step_state) = match self.ending {
            Ending::Completed => ("COMPLETED|0:0", "COMPLETED|0:0"),
            Ending::TimedOut => ("TIMEOUT|0:0", "CANCELLED|0:15"),
            Ending::OutOfMemory => ("OUT_OF_MEMORY|0:125", "OUT_OF_MEMORY|0:125"),
            Ending::Failed => ("FAILED|1:0", "FAILED|1:0"),
        };
        let option = if self.memory_per == Per::Cpu { "mem-per-cpu" } else { "mem" };
        let options = format!("-N {nodes} -n {tasks} -c {} --{option}={}M", self.cpus_per_task, self.memory_mib);
        let options = if self.shows_options { options.as_str() } else { "" };
        let [run, limit, cpu] = [self.run_seconds(), self.limit_minutes * 60, self.task_cpu_seconds() * tasks]
            .map(|time| span(time as i64));
        let largest = self.task_mib();
        let total = if self.shows_total { format!("mem={}M", largest * tasks) } else { String::new() };
        format!(
            "JobID|State|ExitCode|Elapsed|Timelimit|NNodes|NTasks|ReqTRES|AllocTRES|TotalCPU|MaxRSS|TRESUsageInTot|SubmitLine
1|{state}|{run}|{limit}|{nodes}||{asked}|{held}|{cpu}|||sbatch {options} run.sh
1.batch|COMPLETED|0:0|{run}||1|1||{first}|00:00.010|1M||
1.0|{step_state}|{run}||{nodes}|{tasks}||{held}|{cpu}|{largest}M|{total}|srun solve
"
        )
    }

    fn check(&self, lines: &[String]) -> Result<(), TestCaseError> {
        let script = Script::parse(&format!("#!/bin/bash\n{}\nsrun solve\n", lines.join("\n")));
        let request = script.request();
        prop_assert!(script.components.iter().all(|arguments| arguments.are_valid()));
        prop_assert_eq!(request.settings().len(), lines.len(), "two lines set the same thing");

        let cpus = request.cpus_per_task().unwrap_or(self.cpus_per_task);
        prop_assert!(cpus <= self.cpus_per_task && cpus * self.run_seconds() >= self.task_cpu_seconds());

        if let Some(TimeLimit::Seconds(seconds)) = request.time_limit() {
            prop_assert!(seconds as u64 > self.run_seconds());
        } else {
            prop_assert!(self.ending != Ending::TimedOut, "no more time after a timeout");
        }

        if request.memory().is_none() && cpus == self.cpus_per_task {
            let is_spread_hidden = self.tasks_on_nodes.len() > 2 && !self.shows_options;
            prop_assert!(self.ending != Ending::OutOfMemory || is_spread_hidden, "no more memory after running out");
            return Ok(());
        }
        let (per, mib) = request.memory().map_or((self.memory_per, self.memory_mib), |new| (new.per, new.bytes / MIB));
        for tasks in &self.tasks_on_nodes {
            let (old, new) = (self.node_mib(*tasks), node_mib(per, mib, tasks * cpus));
            // Past its limit, only one task's figure, or the average over nodes, is proof of use.
            let is_seen = self.shows_total && (self.tasks_on_nodes.len() == 1 || self.memory_per == Per::Cpu);
            let used = tasks * self.task_mib();
            prop_assert!(new >= if is_seen { used } else { used.min(old) }, "{} MiB for {}", new, used);
            prop_assert!(new > old || self.ending != Ending::OutOfMemory, "{} MiB after running out at {}", new, old);
        }
        Ok(())
    }
}

#[test]
fn the_lines_are_valid_and_give_the_job_at_least_what_it_used() {
    let config =
        ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let (cpu_lines, memory_lines) = (Cell::new(0), Cell::new(0));
    let result = TestRunner::new(config).run(&true_job(), |job| {
        let lines = load(job.sacct()).overview(1).advice.lines;
        for (option, count) in [("--cpus-per-task", &cpu_lines), ("--mem", &memory_lines)] {
            count.set(count.get() + lines.iter().filter(|line| line.contains(option)).count());
        }
        job.check(&lines).map_err(|error| TestCaseError::fail(format!("{error}\n{lines:?}\n{}", job.sacct())))
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
    // Advice that says nothing would be safe too.
    assert!(cpu_lines.get() > 30 && memory_lines.get() > 400, "{cpu_lines:?} {memory_lines:?}");
}
