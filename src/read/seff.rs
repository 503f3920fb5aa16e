//! The report of `seff`, alone or at the end of a log.
//!
//! ```text
//! Job ID: 14
//! [Array Job ID: 11_3]
//! Cluster: lab
//! User/Group: ada/staff
//! State: TIMEOUT (exit code 0)
//! Nodes: 1                                           (or only "Cores: 1")
//! Cores per node: 16
//! CPU Utilized: 00:00:04
//! CPU Efficiency: 0.28% of 00:23:28 core-walltime
//! Job Wall-clock time: 00:01:28
//! Memory Utilized: 254.42 MB [(estimated maximum)]
//! Memory Efficiency: 3.18% of 7.81 GB [(500.00 MB/core)]
//! ```

use super::problem::ProblemKind;
use super::reader::{Context, Input, Reader, Taken};
use super::record::{Draft, Format, Interner};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::state::{Stage, State};
use crate::slurm::{amount, duration, small_number};

const LABELS: [&str; 13] = [
    "Job ID",
    "Array Job ID",
    "Cluster",
    "User/Group",
    "State",
    "Nodes",
    "Cores",
    "Cores per node",
    "CPU Utilized",
    "CPU Efficiency",
    "Job Wall-clock time",
    "Memory Utilized",
    "Memory Efficiency",
];
/// How the sentences that seff may end with start.
const REMARKS: [&str; 3] = ["WARNING: Efficiency", "Efficiency not available", "The task which had the largest"];
/// Enough for a double-spaced report to which a site has added lines.
const MAX_LINES: usize = 60;

pub struct SeffReader;

impl Reader for SeffReader {
    fn may_start_with(&self, byte: u8) -> bool {
        matches!(byte, b'J' | b'#')
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let (listed, _) = JobId::parse(without_frame(input.text).strip_prefix("Job ID:")?.trim_ascii())?;
        let report = Report::read(input);
        // Many batch scripts echo `Job ID: $SLURM_JOB_ID`.
        if report.text("User/Group").is_none() && report.text("CPU Efficiency").is_none() {
            return None;
        }
        let task = report.text("Array Job ID").and_then(JobId::parse).map(|(task, _)| task);
        let job = task.filter(|task| task.is_task_or_component()).unwrap_or(listed);
        match report.draft(job, context.interner) {
            Some(mut draft) => {
                draft.add_time(context.file.capture.time, context.interner);
                draft.emit(job, Some(listed.number), Format::Seff, input.number, context);
            }
            None => context.file.problems.add(input.number, ProblemKind::SeffCutOff(job)),
        }
        context.file.problems.end_run();
        Some(report.taken)
    }
}

/// Some sites frame the report, as in `# State:   COMPLETED`.
fn without_frame(line: &str) -> &str {
    line.trim_ascii().trim_start_matches('#').trim_ascii_start()
}

struct Entry {
    label: &'static str,
    text: String,
    /// Counted from the report's first line.
    line: i32,
}

struct Report {
    entries: Vec<Entry>,
    taken: Taken,
}

impl Report {
    fn read(input: &Input) -> Self {
        let mut report = Self { entries: Vec::new(), taken: Taken::NOTHING };
        let mut seen = Taken::NOTHING;
        for (line, index) in input.lines_after(Taken::NOTHING).take(MAX_LINES).zip(0..) {
            seen = seen.and(&line);
            let text = without_frame(&line.text);
            if text.is_empty() {
                continue;
            }
            if REMARKS.iter().any(|remark| text.starts_with(remark)) {
                report.taken = seen;
                continue;
            }
            let Some((label, text)) = text.split_once(':') else { break };
            let label = if label == "Wall-clock time" { "Job Wall-clock time" } else { label };
            match LABELS.iter().find(|known| **known == label) {
                // The next report has begun.
                Some(label) if report.text(label).is_some() => break,
                Some(label) => report.entries.push(Entry { label, text: text.trim_ascii().into(), line: index }),
                // Sites add lines such as `Job Name: fit`.
                None if report.text("Memory Efficiency").is_none() && label.starts_with(char::is_uppercase) => continue,
                None => break,
            }
            report.taken = seen;
        }
        report
    }

    fn entry(&self, label: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.label == label)
    }

    fn text(&self, label: &str) -> Option<&str> {
        self.entry(label).map(|entry| entry.text.as_str())
    }

    /// Gives nothing if the report has no state.
    fn draft(&self, job: JobId, interner: &mut Interner) -> Option<Draft> {
        let written_state = self.text("State")?;
        let state = State::parse(written_state.split(' ').next()?)?;
        let mut draft = Draft::default();
        let mut add = |name: &str, field: Field, label: &str, text: Option<&str>| {
            if let (Some(entry), Some(text)) = (self.entry(label), text) {
                draft.add(name, field, entry.line, text, interner);
            }
        };
        let owner = self.text("User/Group").and_then(|text| text.split_once('/'));
        let nodes = self.text("Nodes").or(self.text("Cores").filter(|cores| *cores == "1"));
        let cores_label = if self.entry("Cores").is_some() { "Cores" } else { "Cores per node" };

        add("Job ID", Field::JobId, "Job ID", Some(&job.to_string()));
        add("Cluster", Field::Cluster, "Cluster", self.text("Cluster"));
        add("User", Field::User, "User/Group", owner.map(|(user, _)| user));
        add("Group", Field::Group, "User/Group", owner.map(|(_, group)| group));
        add("State", Field::State, "State", Some(state.name()));
        add("Exit code", Field::ExitCode, "State", exit_code(written_state, state).as_deref());
        // For a job with no allocation yet, seff prints 1 core whatever was asked for.
        if self.seconds("Job Wall-clock time").is_some_and(|seconds| seconds > 0) || self.entry("Nodes").is_some() {
            add("Nodes", Field::NumNodes, cores_label, nodes);
            add("Cores", Field::NumCpus, cores_label, self.cores().map(|cores| cores.to_string()).as_deref());
        }
        add("Job Wall-clock time", Field::RunTime, "Job Wall-clock time", self.text("Job Wall-clock time"));
        let request = self.text("Memory Efficiency").and_then(|text| size(text.split_once(" of ")?.1));
        add("Memory requested", Field::ReqMem, "Memory Efficiency", request.as_deref());

        // Accounting has no figures for a step until it ends, and writes 0 where it has measured nothing.
        if state.stage() == Stage::Ended {
            if self.seconds("CPU Utilized").is_some_and(|seconds| seconds > 0) {
                add("CPU Utilized", Field::TotalCpu, "CPU Utilized", self.text("CPU Utilized"));
            }
            let used = self.text("Memory Utilized").unwrap_or("");
            let field = if used.contains("estimated") { Field::MemoryEstimate } else { Field::MemoryUtilized };
            add("Memory Utilized", field, "Memory Utilized", size(used).as_deref());
        }
        Some(draft)
    }

    fn seconds(&self, label: &str) -> Option<i64> {
        Some(duration::parse(self.text(label)?)? / 1000)
    }

    /// "Cores per node" is rounded down, so on uneven nodes only the core-walltime gives the true count.
    fn cores(&self) -> Option<i64> {
        let by_time = || {
            let (_, held) = self.text("CPU Efficiency")?.split_once(" of ")?;
            let held_seconds = duration::parse(held.split(' ').next()?)? / 1000;
            held_seconds.checked_div(self.seconds("Job Wall-clock time")?).filter(|cores| *cores > 0)
        };
        let count = |label| self.text(label).and_then(small_number).map(i64::from);
        count("Cores").or_else(by_time).or_else(|| count("Nodes")?.checked_mul(count("Cores per node")?))
    }
}

/// seff drops the signal, so `FAILED (exit code 0)` is a job that a signal ended, and its code is unknown.
fn exit_code(written_state: &str, state: State) -> Option<String> {
    let (_, code) = written_state.split_once("(exit code ")?;
    let status = small_number(code.strip_suffix(')')?)?;
    if status == 0 && state != State::Completed {
        return None;
    }
    Some(format!("{status}:0"))
}

/// `254.42 MB` as Slurm spells it elsewhere: `254.42M`. Zero means unknown.
fn size(text: &str) -> Option<String> {
    let mut words = text.split_ascii_whitespace();
    let size = format!("{}{}", words.next()?, words.next()?.strip_suffix('B')?);
    amount::parse(&size, 1).is_some_and(|bytes| bytes > 0).then_some(size)
}
