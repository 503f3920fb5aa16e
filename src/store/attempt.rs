//! What happened in one attempt at a job: its state, reason, exit code and times.

pub use super::run::Run;

use super::attempt_usage::{self, gives_totals};
use super::history::Role;
use super::job::{Job, Records};
use super::node_count::NodeCount;
use super::record::Record;
use super::resources;
use super::run::seconds_between;
use super::segment::{self, Segment};
use super::usage::Usage;
use crate::read::record::Format;
use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{HOUR, Time};
use crate::slurm::tres::Resources;
use crate::text::TextId;

pub struct Attempt<'a> {
    /// Its steps' and messages too.
    pub all: Records<'a>,
    /// The job's own.
    pub records: Records<'a>,
    pub state: Option<State>,
    /// Known even where a table has no State column.
    pub stage: Stage,
    /// Why it is waiting, or why it ended, as of the latest record.
    pub reason: Option<TextId>,
    /// Accounting's Reason: something that once kept it waiting, and may have passed long ago.
    pub past_reason: Option<TextId>,
    pub exit: Option<Exit>,
    pub submit: Option<Time>,
    /// Only events that happened, never forecasts.
    pub start: Option<Time>,
    pub end: Option<Time>,
    /// Whether it is known to have ended, or to be waiting, without ever having been given nodes.
    pub never_started: bool,
    pub wait_seconds: Option<i64>,
    pub run_seconds: Option<i64>,
    pub limit_seconds: Option<i64>,
    /// Whether it is known to have no time limit. `limit_seconds` is then `None`.
    pub is_unlimited: bool,
    /// After the last resize, if there was one.
    pub node_list: Option<TextId>,
    /// Allocated, or else requested. After the last resize, if there was one.
    pub resources: Resources,
    pub usage: Usage<'a>,
}

impl<'a> Job<'a> {
    /// Earliest first. A job known only from its log has none.
    pub fn attempts(self) -> Vec<Attempt<'a>> {
        let mut attempts: Vec<_> = self.attempt_records().map(Attempt::from_records).collect();
        for index in 1..attempts.len() {
            let requeued = attempts[index].submit;
            attempts[index - 1].close_as_requeued(requeued);
        }
        attempts
    }

    pub fn latest_attempt(self) -> Attempt<'a> {
        Attempt::from_records(self.latest_attempt_records())
    }
}

impl<'a> Attempt<'a> {
    pub fn from_records(all: Records<'a>) -> Self {
        let records = all.with_role(Role::Job);
        let stage = records.entries.last().map_or(Stage::Live, |entry| entry.stage);
        // What a record from an earlier stage says of the state, the reason and the exit code is out of date.
        let current = records.since_stage(stage);
        let state = current.entries.iter().rev().find_map(|entry| entry.state);
        let has_exited = stage == Stage::Ended || (stage == Stage::Finishing && state.is_none());

        let run = segment::whole_run(records);
        let node_list = if stage == Stage::Waiting { None } else { resources::node_list(records) };
        let never_started = stage == Stage::Waiting || (node_list.is_none() && was_given_nothing(all, state, &run));
        let start = if never_started { None } else { run.start };
        let first_records = records.before_resizes();
        let submit = first_records.latest(|record| record.time(Field::Submit));
        let limit = records.latest(time_limit);
        let resources = resources::held(records);
        let reason = present_reason(current, never_started);
        Self {
            all,
            records,
            state,
            stage,
            reason,
            past_reason: records.latest(accounted_reason).filter(|past| Some(*past) != reason),
            exit: if has_exited { current.latest(exit) } else { None },
            submit,
            start,
            end: run.end,
            never_started,
            wait_seconds: wait_seconds(first_records, submit, start),
            run_seconds: run.seconds,
            limit_seconds: limit.and_then(TimeLimit::seconds),
            is_unlimited: limit == Some(TimeLimit::Unlimited),
            node_list,
            resources,
            usage: attempt_usage::measure(all, stage, run, &resources),
        }
    }

    /// A later attempt exists, so this one is over even if no record saw it end.
    fn close_as_requeued(&mut self, requeued: Option<Time>) {
        if self.stage == Stage::Ended {
            return;
        }
        self.state = Some(State::Requeued);
        self.stage = Stage::Ended;
        self.reason = None;
        self.end = self.end.or(requeued);
        self.run_seconds = seconds_between(self.start, self.end);
    }

    /// Earliest first. There is always at least one.
    pub fn segments(&self) -> impl Iterator<Item = Segment> + use<> {
        let earlier = if self.never_started { Vec::new() } else { segment::ended_by_resize(self.records) };
        let earlier_seconds = earlier.iter().try_fold(0, |sum, segment| Some(sum + segment.run_seconds?));
        let run_seconds = match (self.run_seconds, earlier_seconds) {
            (Some(whole), Some(earlier)) if !self.never_started => Some((whole - earlier).max(0)),
            _ => None,
        };
        let last = Segment {
            start: earlier.last().map_or(self.start, |segment| segment.end),
            end: self.end,
            run_seconds,
            node_list: self.node_list,
            resources: self.resources,
        };
        earlier.into_iter().chain([last])
    }

    /// When holds, dependencies and `--begin` allowed it, or will allow it, to start.
    pub fn eligible(&self) -> Option<Time> {
        self.records.before_resizes().iter().rfind(|record| record.has(Field::Eligible))?.time(Field::Eligible)
    }

    /// The scheduler's latest guess at a waiting job's start. Accounting makes none.
    pub fn forecast_start(&self) -> Option<Time> {
        if self.stage != Stage::Waiting {
            return None;
        }
        self.records
            .iter()
            .rfind(|record| record.has(Field::Start) && !record.format().is_accounting())?
            .time(Field::Start)
    }

    /// The latest moment at which it is known to have been as the files show it.
    pub fn last_seen(&self) -> Option<Time> {
        if self.end.is_some() {
            return self.end;
        }
        let last = self.records.iter().next_back();
        let considered = last.and_then(|record| record.time(Field::LastSchedEval));
        let run_from = last.and_then(|record| start_without_suspensions(&record)).or(self.start);
        let run_until = run_from.zip(self.run_seconds).map(|(start, seconds)| start.plus(seconds));
        let polls = self.all.entries.iter().filter(|entry| entry.role != Role::Note);
        let captured = polls.filter_map(|entry| entry.captured).max();
        [captured, considered, run_until, self.start, self.submit].into_iter().flatten().max()
    }

    /// The last record that measured its use.
    pub fn last_sample(&self) -> Option<Record<'a>> {
        let is_measured = |record: &Record| {
            let usage = Usage::of_record(record);
            usage.peak.is_some() || usage.read_bytes.is_some() || usage.cpu_millis.is_some()
        };
        let is_accounted = self.is_accounted();
        let runs = self.all.steps().chain([self.records]);
        runs.filter_map(|records| records.iter().rfind(is_measured)).max_by_key(|record| {
            let is_final = is_accounted && gives_totals(record.format());
            (is_final, record.captured(), record.run_seconds())
        })
    }

    /// How long it had run when its use was last measured.
    pub fn sampled_seconds(&self) -> Option<i64> {
        let sample = self.last_sample()?;
        match sample.format() {
            Format::Scontrol => sample.run_seconds(),
            Format::Sstat => {
                let since_start = seconds_between(self.start, sample.captured())?;
                Some(self.run_seconds.map_or(since_start, |run| run.min(since_start)))
            }
            _ if self.is_accounted() => self.run_seconds,
            _ => None,
        }
    }

    /// Whether accounting's record of its end is loaded, or `seff`'s summary of that.
    pub fn is_accounted(&self) -> bool {
        self.records.since_stage(Stage::Finishing).entries.iter().any(|entry| gives_totals(entry.format))
    }

    /// Unlike `resources.nodes`, it may rest on the node list or the batch step.
    pub fn node_count(&self) -> Option<NodeCount> {
        NodeCount::find(self.all, &self.resources)
    }

    pub fn tasks(&self) -> Option<u64> {
        self.records.latest(|record| record.count(Field::NumTasks))
    }
}

/// When a resumed job would have started, had it never been suspended.
fn start_without_suspensions(record: &Record) -> Option<Time> {
    if record.meta.state == Some(State::Suspended) {
        return None;
    }
    Some(record.time(Field::SuspendTime)?.plus(-record.seconds(Field::SecsPreSuspend)?))
}

fn accounted_reason(record: &Record) -> Option<TextId> {
    if record.format().is_accounting() { record.text_id(Field::Reason) } else { None }
}

/// Accounting keeps the last reason other than Priority and Resources, and does not clear it: a job that was released
/// hours ago still shows `JobHeldUser`. Only a dependency that can never be met does not pass.
fn present_reason(current: Records, never_started: bool) -> Option<TextId> {
    if let Some(record) = current.iter().rfind(|record| !record.format().is_accounting() && record.has(Field::Reason)) {
        return record.text_id(Field::Reason);
    }
    if !never_started {
        return None;
    }
    let row = current.with(Field::Reason)?;
    let is_for_good =
        row.text(Field::Reason) == Some("DependencyNeverSatisfied") && row.time(Field::Eligible).is_none();
    if is_for_good { row.text_id(Field::Reason) } else { None }
}

/// A job that ends while it waits has its StartTime set all the same.
fn was_given_nothing(all: Records, state: Option<State>, run: &Run) -> bool {
    let shows_a_run = |record: Record| {
        record.meta.role == Role::Step
            || record.meta.state.is_some_and(|state| state.stage() == Stage::Live)
            || (record.format() == Format::Log && record.meta.state.is_some())
    };
    if run.seconds.is_some_and(|seconds| seconds > 0) || all.iter().any(shows_a_run) {
        return false;
    }
    let shows_nothing_given = |record: &Record| {
        if record.has(Field::NodeList) {
            Some(record.get(Field::NodeList).is_unset())
        } else if record.has(Field::Start) && record.get(Field::Start).is_unset() {
            Some(true)
        } else {
            None
        }
    };
    let ended_at_once = matches!(state, Some(State::Cancelled | State::Deadline)) && run.seconds == Some(0);
    all.latest(shows_nothing_given).unwrap_or(ended_at_once)
}

fn exit(record: &Record) -> Option<Exit> {
    let exit = record.exit(Field::ExitCode)?;
    // Accounting's JSON in Slurm 23.02 and before reports every normal exit as 0, failures included.
    let is_doubtful =
        record.format() == Format::SacctJson && record.meta.state == Some(State::Failed) && exit.is_zero();
    if is_doubtful { None } else { Some(exit) }
}

#[derive(Clone, Copy, PartialEq)]
enum TimeLimit {
    Seconds(i64),
    Unlimited,
}

impl TimeLimit {
    /// A limit of 0 is one that Slurm had not set.
    fn seconds(self) -> Option<i64> {
        match self {
            Self::Seconds(seconds) if seconds > 0 => Some(seconds),
            _ => None,
        }
    }
}

fn time_limit(record: &Record) -> Option<TimeLimit> {
    for field in [Field::TimeLimit, Field::TimeLimitRaw] {
        if let Some(seconds) = record.seconds(field) {
            return Some(TimeLimit::Seconds(seconds));
        }
        // Older JSON writes Slurm's INFINITE as the number that it is.
        if record.text(field) == Some("UNLIMITED") || record.count(field) == Some(u32::MAX.into()) {
            return Some(TimeLimit::Unlimited);
        }
    }
    None
}

/// Daylight saving can put a subtraction out by an hour, which the epoch times or sacct's Planned will show.
fn wait_seconds(records: Records, submit: Option<Time>, start: Option<Time>) -> Option<i64> {
    let submit = submit?;
    let subtracted = start?.since(submit);
    let by_planned =
        |record: &Record| Some(record.seconds(Field::Planned)? + record.time(Field::Eligible)?.since(submit));
    let by_epoch = |record: &Record| Some(record.get(Field::Start).epoch()? - record.get(Field::Submit).epoch()?);
    let seconds = match records.latest(|record| by_planned(record).or_else(|| by_epoch(record))) {
        Some(reported) if (reported - subtracted).abs() == HOUR => reported,
        _ => subtracted,
    };
    if seconds < 0 { None } else { Some(seconds) }
}
