//! The charts of use over time: which there are, and what their lines and values are called.

use crate::analysis::series::{self, Point, Series};
use crate::privacy::Redactor;
use crate::read::gpu_samples::GpuSample;
use crate::store::attempt::Attempt;
use crate::store::usage::Usage;
use crate::view::format::readable_size;
use crate::view::job::JobView;

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Memory,
    Cpu,
    Io,
    Gpu,
    GpuMemory,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::Memory => "Memory",
            Self::Cpu => "CPU",
            Self::Io => "I/O",
            Self::Gpu => "GPU",
            Self::GpuMemory => "GPU memory",
        }
    }

    /// A value with its unit.
    pub fn write(self, value: f64) -> String {
        match self {
            Self::Memory | Self::GpuMemory => readable_size(value as u64),
            Self::Io => format!("{}/s", readable_size(value as u64)),
            Self::Gpu => format!("{value:.0}%"),
            Self::Cpu => match format!("{value:.1}").trim_end_matches(".0") {
                "0" => "< 0.1 cores".into(),
                "1" => "1 core".into(),
                count => format!("{count} cores"),
            },
        }
    }

    fn lines(self, attempt: &Attempt, redactor: Redactor) -> Vec<Line> {
        let sample = |read: fn(Usage) -> Option<f64>| series::sample(attempt, |record| read(Usage::of_record(record)));
        let lines =
            |all: Vec<Series>, what| all.into_iter().map(|series| Line::new(series, what, self, redactor)).collect();
        match self {
            Self::Memory => lines(series::memory(attempt), ""),
            Self::Gpu => lines(sample(|usage| Some(usage.gpu_percent? as f64)), ""),
            Self::GpuMemory => Vec::new(),
            Self::Cpu => lines(rates(sample(|usage| Some(usage.cpu_millis? as f64 / 1000.0))), ""),
            Self::Io => {
                let mut both: Vec<Line> = lines(rates(sample(|usage| Some(usage.read_bytes? as f64))), "read");
                both.extend(lines(rates(sample(|usage| Some(usage.written_bytes? as f64))), "write"));
                both
            }
        }
    }

    /// What the attempt was allocated.
    fn ceiling(self, attempt: &Attempt) -> Option<f64> {
        match self {
            Self::Memory => Some(attempt.resources.memory_bytes? as f64),
            Self::Cpu => Some(attempt.resources.cpus? as f64),
            Self::Gpu => Some(attempt.resources.gpus? as f64 * 100.0),
            Self::Io | Self::GpuMemory => None,
        }
    }
}

pub struct Line {
    /// `step 0`, `batch read`
    pub name: String,
    /// In order of time. There is at least one.
    pub points: Vec<Point>,
}

impl Line {
    fn new(series: Series, what: &str, measure: Measure, redactor: Redactor) -> Self {
        let step = series.step.map(|step| redactor.step(step).into_owned());
        // Captures name no step, and their figures are for one task.
        let name = match (step, measure) {
            (Some(step), _) if step.starts_with(|c: char| c.is_ascii_digit()) => format!("step {step} {what}"),
            (Some(step), _) => format!("{step} {what}"),
            (None, Measure::Memory) => "top task".into(),
            (None, Measure::Io) => format!("{what} per task"),
            (None, Measure::Cpu | Measure::Gpu | Measure::GpuMemory) => String::new(),
        };
        Self { name: name.trim_end().into(), points: series.points }
    }

    /// The first of its highest points.
    pub fn highest(&self) -> Point {
        self.points.iter().fold(self.points[0], |best, point| if point.value > best.value { *point } else { best })
    }
}

pub struct Chart {
    pub measure: Measure,
    /// The highest first.
    pub lines: Vec<Line>,
    /// What the job was allocated.
    pub ceiling: Option<f64>,
}

impl Chart {
    fn new(measure: Measure, mut lines: Vec<Line>, ceiling: Option<f64>) -> Self {
        // The bits of a float that is not negative sort as its value does.
        lines.sort_by_cached_key(|line| std::cmp::Reverse(line.highest().value.to_bits()));
        Self { measure, lines, ceiling }
    }

    pub fn highest(&self) -> Option<Point> {
        self.lines.first().map(Line::highest)
    }

    pub fn in_words(&self) -> String {
        let Some(Point { time, value }) = self.highest() else { return String::new() };
        let words = format!("{}: highest {} at {}", self.measure.title(), self.measure.write(value), time.readable());
        match self.ceiling {
            Some(ceiling) => format!("{words}, of {} allocated", self.measure.write(ceiling)),
            None => words,
        }
    }

    /// Samples from one moment show no course over time, and nor does I/O that is nil throughout.
    fn is_worth_drawing(&self) -> bool {
        let times = || self.lines.iter().flat_map(|line| &line.points).map(|point| point.time);
        let has_scale = self.ceiling.is_some() || self.highest().is_some_and(|point| point.value > 0.0);
        has_scale && times().min() < times().max()
    }
}

/// Turns running totals into rates, level across each interval. A total that falls gives none.
fn rates(mut totals: Vec<Series>) -> Vec<Series> {
    for series in &mut totals {
        let mut levels = Vec::new();
        for pair in series.points.windows(2).filter(|pair| pair[1].value >= pair[0].value) {
            let value = (pair[1].value - pair[0].value) / pair[1].time.since(pair[0].time) as f64;
            levels.extend([Point { time: pair[0].time, value }, Point { time: pair[1].time, value }]);
        }
        series.points = levels;
    }
    totals.retain(|series| !series.points.is_empty());
    totals
}

/// One line for each GPU that `nvidia-smi` sampled.
fn gpu_lines(job: &JobView, read: fn(&GpuSample) -> Option<f64>) -> Vec<Line> {
    let mut lines = Vec::new();
    for gpu in &job.sampled_gpus {
        let point = |sample: &GpuSample| Some(Point { time: sample.time?, value: read(sample)? });
        let mut points: Vec<_> = gpu.samples.iter().filter_map(point).collect();
        points.sort_by_key(|point| point.time);
        if points.len() > 1 {
            lines.push(Line { name: job.gpu_name(gpu), points });
        }
    }
    lines
}

pub fn charts(job: &JobView, attempts: &[&Attempt]) -> Vec<Chart> {
    let from_slurm = |measure: Measure| {
        let lines = attempts.iter().flat_map(|attempt| measure.lines(attempt, job.redactor)).collect();
        Chart::new(measure, lines, attempts.last().and_then(|attempt| measure.ceiling(attempt)))
    };
    let sampled = Chart::new(Measure::Gpu, gpu_lines(job, |sample| sample.percent.map(f64::from)), Some(100.0));
    let gpu = if sampled.is_worth_drawing() { sampled } else { from_slurm(Measure::Gpu) };
    let gpu_size = job.sampled_gpus.iter().flat_map(|gpu| &gpu.samples).filter_map(|sample| sample.total_bytes).max();
    let gpu_memory = gpu_lines(job, |sample| Some(sample.used_bytes? as f64));
    let gpu_memory = Chart::new(Measure::GpuMemory, gpu_memory, gpu_size.map(|bytes| bytes as f64));
    let all = [from_slurm(Measure::Memory), from_slurm(Measure::Cpu), from_slurm(Measure::Io), gpu, gpu_memory];
    all.into_iter().filter(Chart::is_worth_drawing).collect()
}
