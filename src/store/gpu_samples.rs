//! Finds the job that a file of `nvidia-smi` samples is of, and sorts the samples by GPU.

use super::log_name::LogName;
use super::place::{Place, SourceId};
use super::source::Source;
use super::summary::{Measure, Period, Summary};
use super::{Attachment, Store};
use crate::read::gpu_samples::GpuSample;
use crate::slurm::id::JobId;
use crate::slurm::time::{MINUTE, Time};
use rustc_hash::FxHashMap as HashMap;
use std::cell::LazyCell;
use std::collections::BTreeMap;

/// A node's clock may differ from the controller's, and a sampler may outlive its job's end by a moment.
const CLOCK_SLACK: i64 = MINUTE;

/// The samples of one GPU in one file.
pub struct SampledGpu {
    pub source: SourceId,
    /// `None` if the file's rows can't be told apart, so that this may be several GPUs.
    pub index: Option<u32>,
    /// In the file's order. There is at least one.
    pub samples: Vec<GpuSample>,
}

impl SampledGpu {
    pub fn place(&self) -> Place {
        Place { source: self.source, line: self.samples[0].line }
    }

    pub fn percents(&self) -> impl Iterator<Item = f64> {
        self.samples.iter().filter_map(|sample| sample.percent).map(f64::from)
    }

    pub fn span(&self) -> Option<Period> {
        span(&self.samples)
    }
}

fn span(samples: &[GpuSample]) -> Option<Period> {
    let times = || samples.iter().filter_map(|sample| sample.time);
    Period::between(times().min(), times().max())
}

/// The highest use at one time, as a share of all these GPUs.
pub fn peak_share(gpus: &[SampledGpu]) -> Option<f64> {
    let rounds = gpus.iter().map(|gpu| gpu.samples.len()).min()?;
    let sum = |round: usize| gpus.iter().map(|gpu| gpu.samples[round].percent).sum::<Option<f32>>();
    let highest = (0..rounds).filter_map(sum).reduce(f32::max)?;
    Some(f64::from(highest) / 100.0 / gpus.len() as f64)
}

/// When a job may have been running: up to its limit, if it was not seen to end.
fn possible_run(job: &Summary) -> Option<Period> {
    let ran = job.rows().filter_map(|row| row.ran()).reduce(Period::union)?;
    let limit_end =
        job.time(Measure::Start).zip(job.get(Measure::LimitSeconds)).map(|(start, limit)| start.plus(limit));
    let to = if job.latest.end().is_some() { ran.to } else { limit_end.unwrap_or(Time(i64::MAX)).max(ran.to) };
    Some(Period { from: ran.from.plus(-CLOCK_SLACK), to: to.plus(CLOCK_SLACK) })
}

/// The runs of the jobs that may have had GPUs, so that the one which covers a period is found without a scan.
struct Runs(Vec<Run>);

struct Run {
    from: Time,
    /// The two latest ends among this run and those that start before it, and the job of the latest.
    latest_end: Time,
    second_end: Time,
    job: usize,
}

impl Runs {
    fn new(jobs: &[Summary]) -> Self {
        let with_gpus = jobs.iter().enumerate().filter(|(_, job)| job.get(Measure::Gpus) != Some(0));
        let mut periods: Vec<_> = with_gpus.filter_map(|(index, job)| Some((possible_run(job)?, index))).collect();
        periods.sort_by_key(|(period, _)| period.from);
        let (mut latest_end, mut second_end, mut job) = (Time(i64::MIN), Time(i64::MIN), 0);
        let mut runs = Vec::new();
        for (period, index) in periods {
            second_end = second_end.max(period.to.min(latest_end));
            if period.to > latest_end {
                (latest_end, job) = (period.to, index);
            }
            runs.push(Run { from: period.from, latest_end, second_end, job });
        }
        Self(runs)
    }

    fn only_one_covering(&self, period: Period) -> Option<usize> {
        let run = self.0[..self.0.partition_point(|run| run.from <= period.from)].last()?;
        if run.latest_end >= period.to && run.second_end < period.to { Some(run.job) } else { None }
    }
}

/// `gpu-13.csv` is read as a log's name would be.
fn name_as_log(source: &Source) -> LogName {
    let name = source.name.as_written().trim_end_matches(".gz");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    LogName::parse(&format!("{stem}.out")).unwrap_or_default()
}

impl Store {
    pub(super) fn attach_gpu_samples(&mut self) {
        self.gpu_attachments = self.place_gpu_samples();
        for place in 0..self.gpu_attachments.len() {
            let Attachment { job, source } = self.gpu_attachments[place];
            self.sources[source].is_attached = true;
            let is_last_of_job = self.gpu_attachments.get(place + 1).is_none_or(|next| next.job != job);
            if is_last_of_job && let Some(share) = peak_share(&self.own_gpus(job)) {
                self.jobs.set_gpu_share(job, share);
            }
        }
    }

    /// A file is of the job whose log it is, or else whose id is in its name, or else of the only job that was running
    /// throughout its samples.
    fn place_gpu_samples(&self) -> Vec<Attachment> {
        let job_of_log = LazyCell::new(|| self.jobs_of_logs());
        let runs = LazyCell::new(|| Runs::new(&self.jobs));
        // In an array's task, $SLURM_JOB_ID is the task's own number.
        let by_own_number = LazyCell::new(|| {
            let number = |job: &Summary| u32::try_from(job.get(Measure::OwnNumber)?).ok().map(JobId::whole);
            self.jobs
                .iter()
                .enumerate()
                .filter_map(|(index, job)| Some((number(job)?, index)))
                .collect::<HashMap<_, _>>()
        });
        let mut found = Vec::new();
        for (place, source) in self.sources.iter().enumerate().filter(|(_, source)| !source.gpu_samples().is_empty()) {
            let sampled = span(source.gpu_samples());
            let is_in_time = |index: &usize| {
                let job = &self.jobs[*index];
                let has_run = job.rows().any(|row| !row.never_started);
                has_run && possible_run(job).zip(sampled).is_none_or(|(run, sampled)| run.overlaps(sampled))
            };
            let name = name_as_log(source);
            let named = |id: &JobId| self.with_id(*id).chain(by_own_number.get(id).copied()).find(is_in_time);
            // `gpu-190291.csv` is not job 190290's, though they ran together. The 0 of `gpu-0.csv` is no job's id.
            let names_another = name.id.is_some_and(|id| id.number >= 1000);
            let by_time = || match sampled {
                _ if names_another => None,
                Some(sampled) => runs.only_one_covering(sampled),
                None => (self.jobs.len() == 1).then_some(0).filter(is_in_time),
            };
            let job =
                job_of_log.get(&place).copied().or_else(|| name.possible_ids.iter().find_map(named)).or_else(by_time);
            found.extend(job.map(|job| Attachment { job, source: place }));
        }
        found.sort();
        found
    }

    /// Every GPU that was sampled during any attempt of job number `index`.
    pub fn sampled_gpus(&self, index: usize) -> Vec<SampledGpu> {
        let first = self.gpu_attachments.partition_point(|attachment| attachment.job < index);
        let mut gpus = Vec::new();
        let mut previous: &[GpuSample] = &[];
        for attachment in self.gpu_attachments[first..].iter().take_while(|attachment| attachment.job == index) {
            let (source, run) = (&self.sources[attachment.source], possible_run(&self.jobs[index]));
            // A second copy of a file shows no more GPUs.
            if std::mem::replace(&mut previous, source.gpu_samples()) == source.gpu_samples() {
                continue;
            }
            let mut by_index: BTreeMap<Option<u32>, Vec<GpuSample>> = BTreeMap::new();
            for sample in source.gpu_samples() {
                if sample.time.zip(run).is_none_or(|(time, run)| run.from <= time && time <= run.to) {
                    by_index.entry(sample.gpu).or_default().push(*sample);
                }
            }
            gpus.extend(by_index.into_iter().map(|(index, samples)| SampledGpu { source: source.id, index, samples }));
        }
        gpus
    }

    /// The same for its latest attempt, if they can be taken as its own. Where a site does not confine jobs to their
    /// GPUs, `nvidia-smi` lists more than the job has. And one look at the start of a script shows nothing of a run.
    pub fn own_gpus(&self, index: usize) -> Vec<SampledGpu> {
        let (job, mut gpus) = (&self.jobs[index], self.sampled_gpus(index));
        let start = job.time(Measure::Start).filter(|_| job.attempts > 1);
        for gpu in &mut gpus {
            gpu.samples.retain(|sample| sample.time.is_none() || sample.time >= start);
        }
        gpus.retain(|gpu| gpu.samples.len() > 1 && (gpu.index.is_some() || job.get(Measure::Gpus) == Some(1)));
        if job.get(Measure::Gpus).is_some_and(|allocated| allocated < gpus.len() as i64) { Vec::new() } else { gpus }
    }
}
