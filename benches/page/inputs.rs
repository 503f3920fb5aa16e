//! Seeded inputs in each format.

use crate::invent::{self, Job, SACCT_HEADER, date, json_document, span, stamp};
use crate::pack;
use std::collections::HashMap;
use std::path::PathBuf;
use tempfile::TempDir;

type Files = Vec<(String, Vec<u8>)>;
/// Takes a seed and a count, and gives the files and how many jobs they hold.
pub type Write = fn(u64, usize) -> (Files, usize);

/// Each with its name and its count at full size. The first six have goals of their own.
pub const FORMATS: &[(&str, usize, Write)] = &[
    ("200,000 captures of 20 jobs", 200_000, captures),
    ("`sacct -P`, a million rows", 500_000, sacct),
    ("600,000 array tasks whose names never repeat", 600_000, arrays),
    ("`sacct -P -o ALL`, 100,000 jobs", 100_000, all_columns),
    ("A folder of 5,000 captures", 5000, folder),
    ("A log of 3 million lines", 3_000_000, log),
    ("One job, 100,000 captures", 100_000, one_job),
    ("A queue of 5,000, polled 40 times", 5000, queue),
    ("`scontrol -o`, 100,000 jobs", 100_000, |seed, count| each(seed, count, "", |job| job.one_line(job.end()))),
    ("`sacct`, fixed width, 100,000 jobs", 100_000, |seed, count| {
        respelled(sacct(seed, count), |text| invent::fixed_width(text).into())
    }),
    ("`sacct` as CSV, 100,000 jobs", 100_000, |seed, count| respelled(sacct(seed, count), csv)),
    ("`sstat`, 100,000 samples", 100_000, samples),
    ("`sacct --json`, 30,000 jobs", 30_000, |seed, count| {
        one(json_document(invent::jobs(seed, count).map(|job| job.sacct_json())), count)
    }),
    ("`squeue --json`, 50,000 jobs", 50_000, |seed, count| {
        one(json_document(invent::jobs(seed, count).map(|job| job.queue_json())), count)
    }),
    ("`squeue`, 200,000 jobs", 200_000, |seed, count| each(seed, count, SQUEUE_HEADER, squeue_row)),
    ("`seff`, 100,000 jobs", 100_000, |seed, count| each(seed, count, "", seff)),
    ("`sinfo -N -l`, 100,000 rows", 100_000, sinfo),
    ("`nvidia-smi`, a million samples", 1_000_000, gpu_samples),
    ("`sacct -B`, 20,000 scripts", 20_000, scripts),
    ("A chain of 100,000 dependencies", 100_000, chain),
    ("zip of `sacct` and 20,000 logs", 20_000, sweep),
    ("A saved page of 20,000 captures", 20_000, |seed, count| {
        respelled(captures(seed, count), |text| format!("<html><pre>{text}</pre>").into())
    }),
    ("gzip of a million rows", 500_000, |seed, count| {
        respelled(sacct(seed, count), |text| pack::gzip(text.as_bytes()))
    }),
    ("zip of 5,000 captures", 5000, |seed, count| one(pack::zip(&folder(seed, count).0), count)),
    ("tar.gz of 5,000 captures", 5000, |seed, count| one(pack::gzip(&pack::tar(&folder(seed, count).0)), count)),
];

pub struct Input {
    pub files: Vec<PathBuf>,
    pub jobs: usize,
    _folder: TempDir,
}

impl Input {
    pub fn new(seed: u64, count: usize, write: Write) -> Self {
        let (folder, (files, jobs)) = (tempfile::tempdir().unwrap(), write(seed, count));
        let save = |(name, bytes): (String, Vec<u8>)| {
            std::fs::write(folder.path().join(&name), bytes).unwrap();
            folder.path().join(name)
        };
        Self { files: files.into_iter().map(save).collect(), jobs, _folder: folder }
    }

    pub fn sample() -> Self {
        Self::new(0, 1, |_, jobs| one(include_str!("../../public/samples/797381.txt"), jobs))
    }

    pub fn megabytes(&self) -> f64 {
        self.files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() as f64 / 1e6
    }
}

fn one(bytes: impl Into<Vec<u8>>, jobs: usize) -> (Files, usize) {
    (vec![("input".into(), bytes.into())], jobs)
}

fn each(seed: u64, count: usize, header: &str, write: impl Fn(&Job) -> String) -> (Files, usize) {
    one(invent::jobs(seed, count).fold(header.to_owned(), |text, job| text + &write(&job)), count)
}

fn respelled((files, jobs): (Files, usize), respell: fn(&str) -> Vec<u8>) -> (Files, usize) {
    one(respell(str::from_utf8(&files[0].1).unwrap()), jobs)
}

pub fn sacct(seed: u64, count: usize) -> (Files, usize) {
    each(seed, count, SACCT_HEADER, Job::sacct_rows)
}

/// On 5,000 nodes.
pub fn cluster(seed: u64, count: usize) -> (Files, usize) {
    let node = |job: &Job| format!("cn{:04}", job.peak_kib % 5000);
    each(seed, count, SACCT_HEADER, |job| Job { node: node(job), ..job.clone() }.sacct_rows())
}

fn arrays(seed: u64, count: usize) -> (Files, usize) {
    each(seed, count, "JobID|User|JobName|State|Start|Elapsed|AllocCPUS|NodeList|WorkDir\n", |job| {
        let Job { id, user, name, state, cpus, node, .. } = job;
        let (array, task, start, run) = (id - id % 800, id % 800, stamp(job.start), span(job.run));
        format!("{array}_{task}|{user}|{name}.{id}|{state}|{start}|{run}|{cpus}|{node}|/work/{user}/case{id}\n")
    })
}

const SQUEUE_HEADER: &str = "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n";

fn squeue_row(job: &Job) -> String {
    let Job { id, partition, name, user, node, .. } = job;
    format!("{id:>18} {partition:>9} {name:>8.8} {user:>8}  R {:>10}      1 {node}\n", span(job.run))
}

fn seff(job: &Job) -> String {
    let Job { id, user, state, cpus, .. } = job;
    let [cpu, run, allocated] = [job.cpu_seconds, job.run, job.run * cpus].map(span);
    format!(
        "Job ID: {id}\nCluster: alpha\nUser/Group: {user}/{user}\nState: {state} (exit code 0)\nNodes: 1\n\
         Cores per node: {cpus}\nCPU Utilized: {cpu}\nCPU Efficiency: 50.00% of {allocated} core-walltime\n\
         Job Wall-clock time: {run}\nMemory Utilized: {}.00 MB\nMemory Efficiency: 50.00% of {}.00 MB\n\n",
        job.peak_kib / 1024,
        job.memory_mib
    )
}

fn sinfo(seed: u64, count: usize) -> (Files, usize) {
    let header = "NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON\n";
    let row = |job: &Job| {
        let Job { id, partition, .. } = job;
        format!("n{id:<9}     1 {partition:>9}       mixed   64   2:32:1 256000        0      1   (null) none\n")
    };
    (each(seed, count, header, row).0, 0)
}

fn gpu_samples(seed: u64, count: usize) -> (Files, usize) {
    let (mut rng, job) = (fastrand::Rng::with_seed(seed), Job { gpus: 4, run: count as i64, ..Job::plain(7001) });
    let mut text = "timestamp, index, utilization.gpu [%], memory.used [MiB]\n".to_owned();
    for index in 0..count as i64 {
        let time = stamp(job.start + index / 4).replace('-', "/").replace('T', " ");
        text += &format!("{time}.000, {}, {} %, {} MiB\n", index % 4, rng.u8(..=100), rng.u16(..));
    }
    (vec![("sacct.txt".into(), invent::sacct([&job]).into()), ("gpu-7001.csv".into(), text.into())], 1)
}

fn scripts(seed: u64, count: usize) -> (Files, usize) {
    let script = |job: &Job| {
        let Job { id, cpus, name, .. } = job;
        let rule = "-".repeat(80);
        format!("Batch Script for {id}\n{rule}\n#!/bin/bash\n#SBATCH -c {cpus}\nsrun ./{name}\n\n")
    };
    let table = ("sacct.txt".into(), sacct(seed, count).0.remove(0).1);
    ([vec![table], each(seed, count, "", script).0].concat(), count)
}

/// The first job failed, and each of the others waits for the one before it.
pub fn chain(_: u64, count: usize) -> (Files, usize) {
    let (submit, end) = (stamp(invent::NEW_YEAR), stamp(invent::NEW_YEAR + 60));
    let mut text = format!("JobID|User|State|Submit|Start|End|SubmitLine\n1|ada|FAILED|{submit}|{submit}|{end}|\n");
    for id in 2..=count {
        text += &format!("{id}|ada|PENDING|{submit}|||sbatch --dependency=afterok:{} next.sh\n", id - 1);
    }
    one(text, count)
}

pub fn sweep(seed: u64, count: usize) -> (Files, usize) {
    let log = |job: Job| {
        let mut text: String = (0..20).map(|epoch| format!("epoch {epoch} loss 0.{}\n", job.run + epoch)).collect();
        if job.state == "FAILED" {
            text += &format!("Traceback (most recent call last):\n  File \"fit.py\"\nKeyError: 'fold{}'\n", job.id);
        }
        (format!("slurm-{}.out", job.id), text.into())
    };
    let files: Files = invent::jobs(seed, count).map(log).chain(sacct(seed, count).0).collect();
    one(pack::zip(&files), count)
}

fn csv(table: &str) -> Vec<u8> {
    let quoted = |cell: &str| if cell.contains(',') { format!("\"{cell}\"") } else { cell.into() };
    table
        .lines()
        .map(|row| row.split('|').map(quoted).collect::<Vec<_>>().join(",") + "\r\n")
        .collect::<String>()
        .into()
}

/// A recorded job's rows, with each invented job's values and with figures of use that never repeat.
fn all_columns(seed: u64, count: usize) -> (Files, usize) {
    let recorded = include_str!("../../tests/fixtures/recorded/sacct/completed.all.txt");
    let (header, rows) = recorded.split_once('\n').unwrap();
    each(seed, count, &format!("{header}\n"), |job| {
        let row = |(invented, recorded): (&str, &str)| {
            let known: HashMap<_, _> = SACCT_HEADER.trim().split('|').zip(invented.split('|')).collect();
            let cell = |(title, cell): (&str, &str)| match known.get(if title == "JobIDRaw" { "JobID" } else { title })
            {
                Some(cell) => cell.to_string(),
                None if title.starts_with("TRESUsage") && !title.ends_with(['e', 'k']) || title.ends_with("Ave") => {
                    cell.replace("fs/disk=", &format!("fs/disk={}", job.peak_kib % 99_991 + 1))
                }
                None => cell.replace("/home/ada", &format!("/home/{}/{}", job.user, job.name)),
            };
            header.split('|').zip(recorded.split('|')).map(cell).collect::<Vec<_>>().join("|") + "\n"
        };
        job.sacct_rows().lines().zip(rows.lines()).map(row).collect()
    })
}

/// Jobs that run for as long as `count` polls take.
fn polled(seed: u64, jobs: usize, count: usize, write: impl Fn(&Job, i64) -> String) -> (Files, usize) {
    let run = (count / jobs) as i64 * 30 - 60;
    let long: Vec<_> =
        invent::jobs(seed, jobs).map(|job| Job { start: job.submit + 20, run, limit: run * 2, ..job }).collect();
    let polls = (0..count).map(|index| (&long[index % jobs], (index / jobs) as i64 * 30));
    one(polls.map(|(job, age)| write(job, job.submit + age)).collect::<String>(), jobs)
}

fn captures(seed: u64, count: usize) -> (Files, usize) {
    polled(seed, 20, count, Job::capture)
}

pub fn one_job(seed: u64, count: usize) -> (Files, usize) {
    polled(seed, 1, count, Job::capture)
}

fn samples(seed: u64, count: usize) -> (Files, usize) {
    polled(seed, 1, count, |job, now| format!("{}\n{}", date(now), job.sstat(now % 999_983, now - job.submit, "")))
}

fn queue(seed: u64, count: usize) -> (Files, usize) {
    let jobs: Vec<_> = invent::jobs(seed, count)
        .map(|job| Job { submit: invent::NEW_YEAR, start: job.start / 4 + invent::NEW_YEAR / 4 * 3, ..job })
        .collect();
    let round = |now| jobs.iter().fold(date(now) + "\n", |text, job| text + &job.scontrol(now));
    one((0..40).map(|poll| round(invent::NEW_YEAR + poll * 600)).collect::<String>(), count)
}

fn folder(seed: u64, count: usize) -> (Files, usize) {
    let file = |job: Job| {
        (format!("{}.txt", job.id), [-20, 10, 40, 70, 100].map(|age| job.capture(job.end() + age)).concat().into())
    };
    (invent::jobs(seed, count).map(file).collect(), count)
}

pub fn log(seed: u64, lines: usize) -> (Files, usize) {
    let (mut rng, job) = (fastrand::Rng::with_seed(seed), Job::plain(1));
    let line = |index: usize| match index % 4 {
        _ if index == lines / 2 => job.poll(job.start),
        0 => format!(
            "2026-01-01 10:{:02}:07,114 INFO trainer: wrote /scratch/run/part-{index}.pt in {} ms\n",
            index % 60,
            rng.u16(..)
        ),
        1 => format!("{:3}%|█████     | {index}/{lines} [01:07<02:11, {:.2}it/s]\n", index * 100 / lines, rng.f32()),
        2 => format!("{index:10} {:14.6e} {:14.6e} {:14.6e} {:14.6e}\n", rng.f64(), rng.f64(), rng.f64(), rng.f64()),
        _ => format!(
            "Epoch {} step {index}: loss={:.5} accuracy={:.4} lr=3e-4 grad_norm={:.3} (ok)\n",
            index / 9000,
            rng.f32(),
            rng.f32(),
            rng.f32()
        ),
    };
    (vec![("slurm-1.out".into(), (0..lines).map(line).collect::<String>().into())], 1)
}
