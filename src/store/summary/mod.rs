//! The compact facts that lists, filters and totals work from. A figure that the list, a job's page and the exports
//! all show is derived here, once.

mod all;
mod dump_times;
mod log_paths;
pub mod nodes;
pub mod packed;
mod row;
mod workflow;

pub use all::Summaries;
pub use row::{Hours, Period, SegmentRow};

use super::job::Job;
use crate::slurm::workflow::Tool;

use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::id::{JobId, Part, is_task_list};
use crate::slurm::pool::Pool;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::text::TextId;
use packed::Small;
use serde::{Deserialize, Serialize};

/// Picks one of a job's texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Label {
    /// As Slurm wrote it.
    Name,
    /// The name that the list shows: a workflow's rule and wildcards, its own name or, failing that, its script's or what
    /// is left of a cut-off one.
    Title,
    /// A workflow's rule or process. For any other job, its title.
    Rule,
    /// The login alone.
    User,
    Account,
    Partition,
    NodeList,
    Reason,
    Script,
    GpuType,
    StdOut,
    StdErr,
}

/// Picks one of the figures of a job's latest attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Measure {
    Submit,
    Start,
    End,
    MemoryBytes,
    PeakBytes,
    WaitSeconds,
    RunSeconds,
    LimitSeconds,
    Nodes,
    Cpus,
    Gpus,
    /// For a job that is still waiting, how long it had waited when last seen.
    WaitedSoFar,
    OwnNumber,
}

pub struct Summary {
    pub id: JobId,
    /// Which of the jobs that share its id it is.
    pub owner: u8,
    pub state: Option<State>,
    pub exit: Option<Exit>,
    pub attempts: u16,
    /// Whether its time limit is UNLIMITED.
    pub is_unlimited: bool,
    /// The last segment of the latest attempt.
    pub latest: SegmentRow,
    own_number: Small,
    limit_seconds: Small,
    title: Option<TextId>,
    /// Whether `title` is its whole name.
    is_named: bool,
    user: Option<TextId>,
    account: Option<TextId>,
    reason: Option<TextId>,
    script: Option<TextId>,
    gpu_type: Option<TextId>,
    std_out: Option<TextId>,
    std_err: Option<TextId>,
    work_dir: Option<TextId>,

    rare: Option<Box<Rare>>,
}

/// What only a requeued or resized job, an array's waiting range or a workflow tool's job has.
struct Rare {
    /// The rows before `Summary::latest`, earliest first.
    earlier: Vec<SegmentRow>,
    /// Of the whole of the latest attempt.
    start: Small,
    run_seconds: Small,
    /// What holds the tasks of a waiting range.
    tasks: Option<TextId>,
    job_count: u32,
    workflow: Option<workflow::Labels>,
}

impl Summary {
    fn new(job: Job, owner: u8, own_number: u32) -> Option<Self> {
        let attempt = job.latest_attempt();
        let (mut rows, mut attempts) = (Vec::new(), 1);
        if attempt.all.entries.len() < job.history.entries.len() {
            let mut earlier = job.attempts();
            attempts = earlier.len();
            earlier.pop();
            rows.extend(earlier.iter().flat_map(SegmentRow::from_attempt));
        }
        let mut segments = SegmentRow::from_attempt(&attempt);
        let mut latest = segments.next()?;
        for segment in segments {
            rows.push(std::mem::replace(&mut latest, segment));
        }
        latest.partition = latest.partition.or_else(|| job.text_id(Field::Partition));

        let tasks = waiting_tasks(job);
        let mut rare = None;
        if !rows.is_empty() || tasks.is_some() {
            let start = Small::from_time(attempt.start);
            let run_seconds = Small::new(attempt.run_seconds.filter(|_| !attempt.never_started));
            rare = Some(Box::new(Rare { earlier: rows, start, run_seconds, tasks, job_count: 1, workflow: None }));
        }
        let (name, script) = (job.text_id(Field::JobName), job.text_id(Field::Command));
        let (std_out, std_err) = (job.text_id(Field::StdOut), job.text_id(Field::StdErr));
        Some(Self {
            id: job.history.id,
            owner,
            state: attempt.state,
            exit: attempt.exit,
            attempts: attempts.try_into().unwrap_or(u16::MAX),
            is_unlimited: attempt.is_unlimited,
            latest,
            own_number: Small::new(Some(own_number).filter(|number| *number > 0)),
            limit_seconds: Small::new(attempt.limit_seconds),
            title: name.or_else(|| cut_name(job)),
            is_named: name.is_some(),
            user: job.text_id(Field::User),
            account: job.text_id(Field::Account),
            reason: attempt.reason,
            script,
            gpu_type: if attempt.resources.gpus > Some(0) { gpu_list(job) } else { None },
            std_out,
            std_err,
            work_dir: std_out.or(std_err).and_then(|_| job.text_id(Field::WorkDir)),

            rare,
        })
    }

    /// One for each attempt and each resize, earliest first.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &SegmentRow> + Clone {
        self.earlier_rows().iter().chain([&self.latest])
    }

    /// The rows before `latest`. Most jobs have none.
    pub fn earlier_rows(&self) -> &[SegmentRow] {
        self.rare.as_ref().map_or(&[], |rare| &rare.earlier)
    }

    pub fn label(&self, label: Label) -> Option<TextId> {
        match label {
            Label::Name => self.title.filter(|_| self.is_named),
            Label::Title => self.workflow().map(|labels| labels.title).or(self.title),
            Label::Rule => self.workflow().map(|labels| labels.rule).or(self.title),
            Label::User => self.user,
            Label::Account => self.account,
            Label::Partition => self.latest.partition,
            Label::NodeList => self.latest.node_list,
            Label::Reason => self.reason,
            Label::Script => self.script,
            Label::GpuType => self.gpu_type,
            Label::StdOut => self.std_out,
            Label::StdErr => self.std_err,
        }
    }

    fn workflow(&self) -> Option<&workflow::Labels> {
        self.rare.as_ref()?.workflow.as_ref()
    }

    fn set_workflow(&mut self, labels: workflow::Labels) {
        let (start, run_seconds) = (self.latest.start, self.latest.run_seconds);
        let plain = || Rare { earlier: Vec::new(), start, run_seconds, tasks: None, job_count: 1, workflow: None };
        self.rare.get_or_insert_with(|| Box::new(plain())).workflow = Some(labels);
    }

    /// The workflow tool that submitted it.
    pub fn tool(&self) -> Option<Tool> {
        Some(self.workflow()?.tool)
    }

    pub fn get(&self, measure: Measure) -> Option<i64> {
        let row = &self.latest;
        match measure {
            Measure::Submit => row.submit.get(),
            Measure::Start => self.rare.as_ref().map_or(row.start, |rare| rare.start).get(),
            Measure::End => row.end().map(|end| end.0),
            Measure::MemoryBytes => row.memory_bytes.get(),
            Measure::PeakBytes => row.peak_bytes.get(),
            Measure::WaitSeconds => row.wait_seconds.get(),
            Measure::RunSeconds => self.rare.as_ref().map_or(row.run_seconds, |rare| rare.run_seconds).get(),
            Measure::LimitSeconds => self.limit_seconds.get(),
            Measure::Nodes => row.nodes.get(),
            Measure::Cpus => row.cpus.get(),
            Measure::Gpus => row.gpus.get(),
            // A record that does not say when it was made shows no wait at all.
            Measure::WaitedSoFar if self.is_waiting() => row.waited().map(Period::seconds).filter(|wait| *wait > 0),
            Measure::WaitedSoFar => None,
            Measure::OwnNumber => self.own_number.get(),
        }
    }

    pub fn time(&self, measure: Measure) -> Option<Time> {
        self.get(measure).map(Time)
    }

    pub fn is_waiting(&self) -> bool {
        self.latest.stage == Stage::Waiting
    }

    pub fn has_failed(&self) -> bool {
        self.state.is_some_and(State::is_failure)
    }

    /// How many jobs it counts as: 292 for `7000_[8-299]`, and otherwise 1.
    pub fn job_count(&self) -> u32 {
        self.rare.as_ref().map_or(1, |rare| rare.job_count)
    }

    /// The number of the array that it is a task or a waiting range of.
    pub fn array(&self) -> Option<u32> {
        match self.id.part {
            Part::Task(_) | Part::Waiting => Some(self.id.number),
            _ => None,
        }
    }

    /// From its first submission until it ended or was last seen.
    pub fn span(&self) -> Option<Period> {
        self.rows().flat_map(|row| row.waited().into_iter().chain(row.ran())).reduce(Period::union)
    }

    /// Over all its attempts.
    pub fn hours(&self) -> Hours {
        if self.rows().all(|row| row.never_started) { self.latest.hours(None) } else { Hours::sum(self.rows(), None) }
    }

    /// CPU time, as a share of the core time that it covers. Unknown if only the first node was measured.
    pub fn cpu_share(&self) -> Option<f64> {
        self.latest.cpu_share.get()
    }

    /// The highest GPU use seen, as a share of all its GPUs.
    pub fn gpu_share(&self) -> Option<f64> {
        self.latest.gpu_share.get()
    }

    /// Peak memory, as a share of what was allocated. `latest.peak_basis` says if it is only a bound.
    pub fn memory_share(&self) -> Option<f64> {
        self.ratio(Measure::PeakBytes, Measure::MemoryBytes)
    }

    /// Run time, as a share of the limit.
    pub fn time_share(&self) -> Option<f64> {
        self.ratio(Measure::RunSeconds, Measure::LimitSeconds)
    }

    fn ratio(&self, part: Measure, whole: Measure) -> Option<f64> {
        Some(self.get(part)? as f64 / self.get(whole).filter(|whole| *whole > 0)? as f64)
    }

    fn tasks(&self) -> Option<TextId> {
        self.rare.as_ref()?.tasks
    }

    /// For an array's waiting range: `2-4%2`.
    pub fn waiting_tasks<'a>(&self, pool: &'a Pool) -> Option<&'a str> {
        Some(pool.raw(self.tasks()?).trim_start_matches("_[").trim_end_matches(']'))
    }

    /// How a job is named in the page's address: its id, and which owner's if several share it.
    pub fn address(&self) -> String {
        let waiting = if self.tasks().is_some() { "_[]" } else { "" };
        if self.owner == 0 { format!("{}{waiting}", self.id) } else { format!("{}{waiting}~{}", self.id, self.owner) }
    }

    /// As `squeue` writes it. It needs no `Redactor`, since any text but a list of tasks is left out.
    pub fn written_id(&self, pool: &Pool) -> String {
        match self.waiting_tasks(pool) {
            Some(text) if !is_task_list(text) => format!("{}_[…]", self.id),
            Some(cut) if cut.ends_with('+') => format!("{}_[{cut}", self.id),
            Some(tasks) => format!("{}_[{tasks}]", self.id),
            None => self.id.to_string(),
        }
    }
}

/// Each text once, in the order first met.
pub fn distinct(texts: impl Iterator<Item = TextId>, pool: &Pool) -> Vec<TextId> {
    let mut is_seen = vec![false; pool.count()];
    texts.filter(|text| !std::mem::replace(&mut is_seen[text.index()], true)).collect()
}

fn waiting_tasks(job: Job) -> Option<TextId> {
    if job.history.id.part != Part::Waiting {
        return None;
    }
    job.latest(|record| record.text_id(Field::ArrayTaskId).or_else(|| record.waiting_tasks().and(record.id_suffix())))
}

/// What a column's width left of a name, such as `lr-sweep-+`.
fn cut_name(job: Job) -> Option<TextId> {
    job.latest(|record| Some(record.get(Field::JobName)).filter(|name| name.is_cut()))?.any_text_id()
}

/// The list that is most likely to name the type of its GPUs.
fn gpu_list(job: Job) -> Option<TextId> {
    [Field::JobGres, Field::AllocTres, Field::Tres, Field::ReqTres].into_iter().find_map(|field| job.text_id(field))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_summary_stays_small() {
        assert!(size_of::<super::Summary>() <= 176, "{}", size_of::<super::Summary>());
    }
}
