//! Use over time, from captures and `sstat` samples.

use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::time::Time;
use crate::store::attempt::Attempt;
use crate::store::record::Record;
use crate::store::usage::Usage;
use crate::view::format::readable_size;

pub struct Line {
    /// The step, or what is measured.
    pub name: String,
    /// In order of time.
    pub points: Vec<(Time, f64)>,
}

pub struct Chart {
    pub title: &'static str,
    pub lines: Vec<Line>,
    /// What the job held.
    pub ceiling: Option<f64>,
    pub in_words: fn(f64) -> String,
}

impl Chart {
    pub fn highest(&self) -> Option<(Time, f64)> {
        self.lines
            .iter()
            .flat_map(|line| &line.points)
            .copied()
            .reduce(|best, point| if point.1 > best.1 { point } else { best })
    }

    pub fn in_words(&self) -> String {
        let (time, value) = self.highest().unwrap_or_default();
        let held = self.ceiling.map(|ceiling| format!(", of {} held", (self.in_words)(ceiling))).unwrap_or_default();
        format!("{}: highest {} at {}{held}", self.title, (self.in_words)(value), time.readable())
    }
}

/// One line for each step that has two samples or more. Captures stand in where there is no `sstat`.
fn lines(attempt: &Attempt, read: impl Fn(&Record) -> Option<f64>) -> Vec<Line> {
    let of_format = |format| {
        let runs = attempt.all.steps().chain([attempt.records]).filter_map(|records| {
            let samples = records.iter().filter(|record| record.format() == format);
            let mut points: Vec<_> = samples.filter_map(|record| Some((record.captured()?, read(&record)?))).collect();
            points.sort_by_key(|(time, _)| *time);
            points.dedup_by_key(|(time, _)| *time);
            let name = records.latest(|record| record.step()).map(|step| format!("step {step}")).unwrap_or_default();
            (points.len() >= 2).then_some(Line { name, points })
        });
        runs.collect::<Vec<_>>()
    };
    Some(of_format(Format::Sstat)).filter(|lines| !lines.is_empty()).unwrap_or_else(|| of_format(Format::Scontrol))
}

/// Current use where `sstat` gives it, and otherwise the peak so far.
pub fn memory_lines(attempt: &Attempt) -> Vec<Line> {
    let bytes = |record: &Record| {
        record.used(Field::UsageInTotal).memory_bytes.or_else(|| Some(Usage::of_record(record).peak?.bytes))
    };
    lines(attempt, |record| bytes(record).map(|bytes| bytes as f64))
}

/// Turns running totals into a rate, level across each interval. A total that falls gives none.
fn rates(mut totals: Vec<Line>, what: &str) -> Vec<Line> {
    for line in &mut totals {
        let intervals = line.points.windows(2).filter(|pair| pair[1].1 >= pair[0].1);
        let levels = intervals.flat_map(|pair| {
            [pair[0].0, pair[1].0].map(|time| (time, (pair[1].1 - pair[0].1) / pair[1].0.since(pair[0].0) as f64))
        });
        line.points = levels.collect();
        line.name = format!("{what} {}", line.name).trim().into();
    }
    totals.retain(|line| !line.points.is_empty());
    totals
}

pub fn charts<'a>(attempts: impl Iterator<Item = &'a Attempt<'a>>) -> Vec<Chart> {
    let chart = |title, in_words| Chart { title, lines: Vec::new(), ceiling: None, in_words };
    let mut memory = chart("Memory", |bytes| readable_size(bytes as u64));
    let mut cpu = chart("CPU", |cores| match format!("{cores:.1}").trim_end_matches(".0") {
        "0" => "under 0.1 cores".into(),
        "1" => "1 core".into(),
        count => format!("{count} cores"),
    });
    let mut io = chart("I/O", |rate| format!("{}/s", readable_size(rate as u64)));
    let mut gpu = chart("GPU", |percent| format!("{percent:.0}%"));
    for attempt in attempts {
        let figure = |read: fn(&Usage) -> Option<u64>| {
            lines(attempt, |record| read(&Usage::of_record(record)).map(|figure| figure as f64))
        };
        memory.lines.extend(memory_lines(attempt));
        cpu.lines.extend(rates(
            lines(attempt, |record| Usage::of_record(record).cpu_millis.map(|millis| millis as f64 / 1000.0)),
            "",
        ));
        io.lines.extend(rates(figure(|usage| usage.read_bytes), "read"));
        io.lines.extend(rates(figure(|usage| usage.written_bytes), "written"));
        gpu.lines.extend(figure(|usage| usage.gpu_percent));
        let held = attempt.resources;
        memory.ceiling = held.memory_bytes.map(|bytes| bytes as f64);
        cpu.ceiling = held.cpus.map(|cpus| cpus as f64);
        gpu.ceiling = held.gpus.map(|gpus| gpus as f64 * 100.0);
    }
    if memory.lines.iter().all(|line| line.name.is_empty()) {
        (memory.title, io.title) = ("Peak memory so far, largest task", "I/O per task");
    }
    [memory, cpu, io, gpu].into_iter().filter(|chart| !chart.lines.is_empty()).collect()
}
