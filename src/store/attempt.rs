//! What happened in one attempt at a job. The design's rules of meaning on times, states and exit codes live here.

use super::history::{RecordMeta, Role};
use super::job::Records;
use super::record::Record;
use super::resources;
use super::usage::Usage;
use crate::read::record::Format;
use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{HOUR, Time};
use crate::slurm::tres::Resources;
use crate::slurm::value::Value;
use crate::text::TextId;

pub struct Attempt<'a> {
    /// Its steps' and messages too.
    pub all: Records<'a>,
    /// The job's own.
    pub records: Records<'a>,
    pub state: Option<State>,
    /// Known even where a table has no State column.
    pub stage: Stage,
    pub reason: Option<TextId>,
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
    pub node_list: Option<TextId>,
    /// Allocated, or else requested.
    pub resources: Resources,
    pub usage: Usage<'a>,
}

/// While a job is being requeued it shows COMPLETING with the moment of the requeue as its start.
fn is_being_requeued(record: &Record) -> bool {
    record.meta.state == Some(State::Completing)
        && record.run_seconds() == Some(0)
        && record.count(Field::Restarts).is_some_and(|restarts| restarts > 0)
        && record.get(Field::End) != record.get(Field::Start)
}

/// Reads what a job or a step shows of its own run.
pub struct Run {
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub seconds: Option<i64>,
}

impl Run {
    pub fn from_records(records: Records) -> Self {
        let stage = records.entries.last().map_or(Stage::Waiting, |entry| entry.stage);
        let from = |least: Stage| {
            records.iter().rev().take_while(move |s| s.meta.stage >= least).filter(|s| !is_being_requeued(s))
        };
        let start = from(Stage::Live).find_map(|record| record.time(Field::Start));
        let end = from(Stage::Finishing).find_map(|record| record.time(Field::End));
        // An ended job's run time is not that of a record from while it ran.
        let reported =
            from(if end.is_some() || stage == Stage::Ended { Stage::Finishing } else { stage.min(Stage::Live) })
                .find_map(|record| record.run_seconds());
        let subtracted = || {
            let resumed = records.latest(|s| Some((s.time(Field::SuspendTime)?, s.seconds(Field::SecsPreSuspend)?)));
            let (since, before) = resumed.or(start.map(|start| (start, 0)))?;
            let is_suspended = records.entries.last().is_some_and(|entry| entry.state == Some(State::Suspended));
            let paused = records.latest(|s| s.seconds(Field::Suspended)).filter(|_| resumed.is_none()).unwrap_or(0);
            if is_suspended {
                resumed.map(|_| before)
            } else {
                Some(end?.since(since) + before - paused).filter(|seconds| *seconds >= 0)
            }
        };
        Self { start, end, seconds: reported.or_else(subtracted) }
    }
}

impl<'a> Attempt<'a> {
    pub fn from_records(all: Records<'a>) -> Self {
        let records = all.with_role(Role::Job);
        let stage = records.entries.last().map_or(Stage::Live, |entry| entry.stage);
        let stated = records.iter().rev().find(|record| record.meta.state.is_some());
        let stated = stated.filter(|record| record.meta.stage >= stage);
        let state = stated.and_then(|record| record.meta.state);
        let current = || records.iter().rev().take_while(|record| record.meta.stage == stage);

        let (mut run, mut submit) = (Run::from_records(records), records.latest(|record| record.time(Field::Submit)));
        if records.entries.iter().any(RecordMeta::is_before_resize) {
            join_resized(records, &mut run, &mut submit);
        }
        // While a job completes, its list shrinks to the nodes still being cleaned.
        let node_list = (stage > Stage::Waiting)
            .then(|| {
                let settled =
                    records.latest(|s| s.text_id(Field::NodeList).filter(|_| s.meta.state != Some(State::Completing)));
                settled.or_else(|| records.latest(|s| s.text_id(Field::NodeList)))
            })
            .flatten();
        let never_started = stage == Stage::Waiting || (node_list.is_none() && was_given_nothing(all, state, &run));
        let start = run.start.filter(|_| !never_started);
        let resources = resources::of(records);
        Self {
            all,
            records,
            state,
            stage,
            // Accounting keeps the last reason for waiting, which says nothing of a job that then ran.
            reason: current()
                .find(|s| s.get(Field::Reason) != Value::ABSENT)
                .filter(|s| never_started || !s.format().is_accounting())
                .and_then(|s| s.text_id(Field::Reason)),
            exit: current()
                .filter(|_| stage == Stage::Ended || (state.is_none() && stage == Stage::Finishing))
                .find_map(|record| exit(&record)),
            submit,
            start,
            end: run.end,
            never_started,
            wait_seconds: start
                .zip(submit)
                .map(|(start, submit)| wait(records, submit, start))
                .filter(|wait| *wait >= 0),
            run_seconds: run.seconds,
            limit_seconds: records.latest(limit).flatten(),
            node_list,
            resources,
            usage: Usage::of(all, stage, resources.nodes),
        }
    }

    /// A later attempt exists, so this one is over even if no record saw it end.
    pub(super) fn close_as_requeued(&mut self, requeued: Option<Time>) {
        if self.stage != Stage::Ended {
            (self.state, self.stage, self.reason) = (Some(State::Requeued), Stage::Ended, None);
            self.end = self.end.or(requeued);
            self.run_seconds =
                self.start.zip(self.end).map(|(start, end)| end.since(start)).filter(|seconds| *seconds >= 0);
        }
    }

    /// When holds, dependencies and `--begin` allowed it, or will allow it, to start.
    pub fn eligible(&self) -> Option<Time> {
        self.records.iter().rev().find(|s| s.get(Field::Eligible) != Value::ABSENT)?.time(Field::Eligible)
    }

    /// The scheduler's latest guess at a waiting job's start.
    pub fn forecast_start(&self) -> Option<Time> {
        self.records.iter().next_back().filter(|_| self.stage == Stage::Waiting)?.time(Field::Start)
    }

    /// The latest moment at which it is known to have been as the files show it.
    pub fn last_seen(&self) -> Option<Time> {
        let last = self.records.iter().next_back();
        let considered = last.and_then(|record| record.time(Field::LastSchedEval));
        let resumed = last
            .filter(|s| s.meta.state != Some(State::Suspended))
            .and_then(|s| Some(s.time(Field::SuspendTime)?.plus(-s.seconds(Field::SecsPreSuspend)?)));
        let run_until = resumed.or(self.start).zip(self.run_seconds).map(|(start, seconds)| start.plus(seconds));
        let captured =
            self.all.entries.iter().filter(|entry| entry.role != Role::Note).filter_map(|entry| entry.captured).max();
        self.end.or([captured, considered, run_until, self.start, self.submit].into_iter().flatten().max())
    }

    /// The last record that measured its use.
    pub fn last_sample(&self) -> Option<Record<'a>> {
        let is_measured = |record: &Record| {
            let usage = Usage::of_record(record);
            usage.peak.is_some() || usage.read_bytes.is_some() || usage.cpu_millis.is_some()
        };
        let runs = self.all.steps().chain([self.records]);
        let last_of_each = runs.filter_map(|records| records.iter().rev().find(is_measured));
        last_of_each.max_by_key(|s| (s.format().is_accounting() && self.is_accounted(), s.captured(), s.run_seconds()))
    }

    /// How long it had run when its use was last measured.
    pub fn sampled_seconds(&self) -> Option<i64> {
        let sample = self.last_sample()?;
        match sample.format() {
            Format::Scontrol => sample.run_seconds(),
            Format::Sstat => Some(sample.captured()?.since(self.start?).min(self.run_seconds.unwrap_or(i64::MAX)))
                .filter(|seconds| *seconds >= 0),
            _ => self.run_seconds.filter(|_| self.is_accounted()),
        }
    }

    /// Whether accounting's record of its end is loaded.
    pub fn is_accounted(&self) -> bool {
        self.records.iter().rev().take_while(|s| s.meta.stage >= Stage::Finishing).any(|s| s.format().is_accounting())
    }

    pub fn tasks(&self) -> Option<u64> {
        self.records.latest(|record| record.count(Field::NumTasks))
    }
}

/// Accounting's last row of a resized job covers only the time since the last resize.
#[inline(never)]
fn join_resized(records: Records, run: &mut Run, submit: &mut Option<Time>) {
    let earlier = records
        .iter()
        .filter(|s| s.meta.is_before_resize() && s.meta.state != records.entries.last().and_then(|it| it.state));
    let mut parts: Vec<_> = earlier.map(|s| (s.time(Field::Start), s.time(Field::Submit), s.run_seconds())).collect();
    parts.sort();
    parts.dedup();
    if let Some(first) =
        parts.first().filter(|_| records.iter().next_back().is_some_and(|s| s.format().is_accounting()))
    {
        (run.start, *submit) = (first.0, first.1);
        run.seconds = parts.iter().map(|part| part.2).chain([run.seconds]).sum();
    }
}

/// A job that ends while it waits has its StartTime set all the same.
fn was_given_nothing(all: Records, state: Option<State>, run: &Run) -> bool {
    let was_live = |s: Record| {
        s.meta.role == Role::Step
            || s.meta.state.is_some_and(|state| state.stage() == Stage::Live)
            || (s.format() == Format::Log && s.meta.state.is_some())
    };
    if run.seconds.is_some_and(|seconds| seconds > 0) || all.iter().any(was_live) {
        return false;
    }
    let shows_nothing = |s: &Record| match [Field::NodeList, Field::Start].map(|field| s.get(field)) {
        [nodes, _] if nodes != Value::ABSENT => Some(nodes.is_unset()),
        [_, start] if start != Value::ABSENT && start.is_unset() => Some(true),
        _ => None,
    };
    let ended_at_once = matches!(state, Some(State::Cancelled | State::Deadline)) && run.seconds == Some(0);
    all.latest(shows_nothing).unwrap_or(ended_at_once)
}

fn exit(record: &Record) -> Option<Exit> {
    // Accounting's JSON in Slurm 23.02 and before reports every normal exit as 0, failures included.
    let is_doubtful = |exit: &Exit| {
        record.format() == Format::SacctJson && record.meta.state == Some(State::Failed) && exit.is_zero()
    };
    record.exit(Field::ExitCode).filter(|exit| !is_doubtful(exit))
}

/// `Some(None)` where the record says that there is no limit.
fn limit(record: &Record) -> Option<Option<i64>> {
    [Field::TimeLimit, Field::TimeLimitRaw].into_iter().find_map(|field| match record.seconds(field) {
        Some(seconds) => Some(Some(seconds).filter(|seconds| *seconds > 0)),
        None => (record.text(field) == Some("UNLIMITED")).then_some(None),
    })
}

/// Daylight saving can put a subtraction out by an hour, which the epoch times or sacct's Planned will show.
fn wait(records: Records, submit: Time, start: Time) -> i64 {
    let subtracted = start.since(submit);
    let reported = records.latest(|s| {
        let by_epoch = || Some(s.get(Field::Start).epoch()? - s.get(Field::Submit).epoch()?);
        s.seconds(Field::Planned)
            .and_then(|planned| Some(planned + s.time(Field::Eligible)?.since(submit)))
            .or_else(by_epoch)
    });
    reported.filter(|reported| (reported - subtracted).abs() == HOUR).unwrap_or(subtracted)
}
