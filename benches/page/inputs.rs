//! Seeded inputs in each format.

use crate::invent::{self, Job, SACCT_HEADER, date, json_document};
use crate::pack;
use std::collections::HashMap;
use std::path::PathBuf;
use tempfile::TempDir;

type Files = Vec<(String, Vec<u8>)>;
/// Takes a seed and a count, and gives the files and how many jobs they hold.
type Write = fn(u64, usize) -> (Files, usize);

/// Each with its name and its count at full size. The first three have goals of their own.
pub const FORMATS: &[(&str, usize, Write)] = &[
    ("200,000 captures of 20 jobs", 200_000, captures),
    ("`sacct -P`, a million rows", 500_000, sacct),
    ("A folder of 5,000 captures", 5000, folder),
    ("One job, 100,000 captures", 100_000, one_job),
    ("A queue of 5,000, polled 40 times", 5000, queue),
    ("`scontrol -o`, 100,000 jobs", 100_000, |seed, count| each(seed, count, "", |job| job.one_line(job.end()))),
    ("`sacct -P -o ALL`, 100,000 jobs", 100_000, all_columns),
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
    ("A log with one record", 13_000_000, log),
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

fn log(seed: u64, lines: usize) -> (Files, usize) {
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
    one((0..lines).map(line).collect::<String>(), 1)
}
