//! One attempt as a run of phases, drawn from the record's own timestamps.

use crate::privacy::Redactor;
use crate::slurm::field::Field;
use crate::slurm::reason;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::{HOUR, Time};
use crate::store::attempt::Attempt;
use crate::view::format::readable_duration;
use crate::view::tone::Tone;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Held,
    Queued,
    Running(Tone),
    Suspended,
    Completing,
    UnusedLimit,
    Forecast,
}

impl Kind {
    pub fn has_happened(self) -> bool {
        !matches!(self, Self::UnusedLimit | Self::Forecast)
    }

    pub fn is_run(self) -> bool {
        matches!(self, Self::Running(_))
    }

    pub fn class(self) -> String {
        match self {
            Self::Running(tone) => format!("run {}", tone.class()),
            Self::Held => "held".into(),
            Self::Queued => "queued".into(),
            Self::Suspended => "suspended".into(),
            Self::Completing => "completing".into(),
            Self::UnusedLimit => "unused".into(),
            Self::Forecast => "forecast".into(),
        }
    }
}

#[derive(Clone)]
pub struct Phase {
    pub kind: Kind,
    pub name: &'static str,
    pub from: Time,
    pub to: Time,
    /// As Slurm reported it, which beats a subtraction.
    seconds: Option<i64>,
    nodes: Option<String>,
    /// How far it has been moved from its real times.
    shift: i64,
}

impl Phase {
    fn new(kind: Kind, name: &'static str, from: Time, to: Time) -> Self {
        Self { kind, name, from, to, seconds: None, nodes: None, shift: 0 }
    }

    fn lasting(self, seconds: Option<i64>) -> Self {
        Self { seconds, ..self }
    }

    /// `2 h 14 min`
    pub fn length(&self) -> String {
        readable_duration(self.seconds.unwrap_or(self.to.since(self.from)))
    }

    /// `Ran 2 h 14 min`
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.length())
    }

    /// `Ran 2 h 14 min on gpu07`
    pub fn full_label(&self) -> String {
        match &self.nodes {
            Some(nodes) => format!("{} on {nodes}", self.label()),
            None => self.label(),
        }
    }

    pub fn tip(&self) -> String {
        let [from, to] = [self.from, self.to].map(|time| time.plus(-self.shift).readable());
        let tip = format!("{}, from {from} to {to}", self.full_label());
        // Daylight saving makes a gap of exactly an hour, and rounding one of a second.
        match self.seconds.map(|seconds| self.to.since(self.from) - seconds) {
            Some(gap) if gap > 1 && gap != HOUR => {
                format!("{tip}. Slurm does not count {} of that", readable_duration(gap))
            }
            _ => tip,
        }
    }
}

/// In the order that they are named when they fall together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    Submitted,
    Started,
    Requeued,
    Ended,
    LastSeen,
    ForecastStart,
    Limit,
}

impl Milestone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Submitted => "Submitted",
            Self::Started => "Started",
            Self::Requeued => "Requeued",
            Self::Ended => "Ended",
            Self::LastSeen => "Last seen",
            Self::ForecastStart => "Forecast start",
            Self::Limit => "Limit",
        }
    }

    /// Whether it closes a phase, so that its name belongs to the left of it.
    pub fn is_an_end(self) -> bool {
        matches!(self, Self::Requeued | Self::Ended | Self::LastSeen | Self::Limit)
    }
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub milestone: Milestone,
    pub time: Time,
}

#[derive(Clone, Default)]
pub struct Lane {
    pub phases: Vec<Phase>,
    pub moments: Vec<Moment>,
    /// The attempt's, where there are several.
    pub number: Option<u32>,
}

impl Lane {
    pub fn new(attempt: &Attempt, number: Option<u32>) -> Self {
        let mut lane = Self { number, ..Self::default() };
        let Some(now) = attempt.last_seen() else { return lane };
        lane.mark(Milestone::Submitted, attempt.submit);
        lane.mark(Milestone::Started, attempt.start);
        let ending = if attempt.state == Some(State::Requeued) { Milestone::Requeued } else { Milestone::Ended };
        lane.mark(ending, attempt.end);
        if attempt.end.is_none() && attempt.stage != Stage::Ended {
            lane.mark(Milestone::LastSeen, Some(now));
        }

        lane.add_wait(attempt, attempt.start.unwrap_or(now));
        if let Some(start) = attempt.start.or_else(|| start_by_run_time(attempt)) {
            lane.add_run(attempt, start, now.max(start));
            lane.add_after_run(attempt, now.max(start));
        }
        if let Some(forecast) = attempt.forecast_start().filter(|forecast| *forecast >= now) {
            let limit = forecast.plus(attempt.limit_seconds.unwrap_or(0));
            lane.add(Phase::new(Kind::Forecast, "Forecast wait", now, forecast));
            lane.add(Phase::new(Kind::Forecast, "Forecast run, up to", forecast, limit));
            lane.mark(Milestone::ForecastStart, Some(forecast));
        }
        lane
    }

    /// Says where its runs took place.
    pub fn with_nodes(mut self, attempt: &Attempt, redactor: Redactor) -> Self {
        for run in self.phases.iter_mut().filter(|phase| phase.kind.is_run()) {
            run.nodes = attempt.node_list.map(|nodes| redactor.text(nodes).into());
        }
        self
    }

    /// Moves every time, so that lanes of different jobs can be laid side by side.
    pub fn shifted(mut self, seconds: i64) -> Self {
        for phase in &mut self.phases {
            phase.from = phase.from.plus(seconds);
            phase.to = phase.to.plus(seconds);
            phase.shift = seconds;
        }
        Self { moments: Vec::new(), ..self }
    }

    fn mark(&mut self, milestone: Milestone, time: Option<Time>) {
        self.moments.extend(time.map(|time| Moment { milestone, time }));
    }

    /// Only a run is kept if it took no time.
    fn add(&mut self, phase: Phase) {
        if phase.from < phase.to || (phase.from == phase.to && phase.kind.is_run()) {
            self.phases.push(phase);
        }
    }

    fn add_wait(&mut self, attempt: &Attempt, until: Time) {
        let Some(submit) = attempt.submit else { return };
        if submit > until || (attempt.start.is_none() && !attempt.never_started) {
            return;
        }
        if let Some(eligible) = attempt.eligible() {
            let eligible = eligible.clamp(submit, until);
            let reported = attempt.wait_seconds.filter(|_| eligible == submit);
            self.add(Phase::new(Kind::Held, "Held", submit, eligible));
            self.add(Phase::new(Kind::Queued, "Queued", eligible, until).lasting(reported));
            return;
        }
        let last_reason = attempt.records.latest(|record| reason::meaning(record.text(Field::Reason)?));
        if attempt.never_started && last_reason.is_some_and(|meaning| meaning.is_hold) {
            self.add(Phase::new(Kind::Held, "Held", submit, until));
        } else {
            self.add(Phase::new(Kind::Queued, "Waited", submit, until).lasting(attempt.wait_seconds));
        }
    }

    fn add_run(&mut self, attempt: &Attempt, start: Time, until: Time) {
        let (kind, name) = if attempt.stage >= Stage::Finishing {
            (Kind::Running(attempt.state.map_or(Tone::Live, State::tone)), "Ran")
        } else {
            (Kind::Running(Tone::Live), "Running")
        };
        let pauses = suspensions(attempt, start, until);
        if pauses.is_empty() {
            self.add(Phase::new(kind, name, start, until).lasting(attempt.run_seconds));
            return;
        }
        let mut from = start;
        for (suspended, resumed) in pauses {
            self.add(Phase::new(kind, "Ran", from, suspended));
            self.add(Phase::new(Kind::Suspended, "Suspended", suspended, resumed));
            from = resumed;
        }
        if from < until {
            self.add(Phase::new(kind, name, from, until));
        }
    }

    /// What was left of the limit, and any time spent completing.
    fn add_after_run(&mut self, attempt: &Attempt, until: Time) {
        let is_over = attempt.stage >= Stage::Finishing;
        if let (Some(limit), Some(run)) = (attempt.limit_seconds, attempt.run_seconds)
            && attempt.state != Some(State::Requeued)
            && (attempt.end.is_some() || !is_over)
        {
            let expiry = until.plus(limit - run);
            let (kind, name) =
                if is_over { (Kind::UnusedLimit, "Unused limit") } else { (Kind::Forecast, "Time left") };
            self.add(Phase::new(kind, name, until, expiry));
            self.mark(Milestone::Limit, Some(expiry));
        }
        let completing = attempt.records.latest(|record| {
            record.captured().filter(|_| record.meta.stage == Stage::Finishing && record.meta.state.is_some())
        });
        if let Some(seen) = completing {
            self.add(Phase::new(Kind::Completing, "Completing for at least", until, seen));
        }
    }
}

/// A log gives the end and `seff` the run time, and neither gives the start.
fn start_by_run_time(attempt: &Attempt) -> Option<Time> {
    if attempt.never_started {
        return None;
    }
    Some(attempt.end?.plus(-attempt.run_seconds?))
}

/// SuspendTime is the last suspension or resumption, and SecsPreSuspend is how long the job had run by then.
fn suspensions(attempt: &Attempt, start: Time, until: Time) -> Vec<(Time, Time)> {
    let mut pauses = Vec::new();
    let (mut resumed, mut ran) = (start, 0);
    let mut open = None;
    for record in attempt.records.iter() {
        let Some((time, before)) = record.time(Field::SuspendTime).zip(record.seconds(Field::SecsPreSuspend)) else {
            continue;
        };
        let began = resumed.plus(before - ran);
        if time <= resumed || time > until || before < ran {
            continue;
        } else if time <= began {
            open = Some(time);
        } else if record.meta.state == Some(State::Suspended) {
            // It was resumed and suspended again between two captures, and only the total is known.
            open = Some(began);
        } else {
            pauses.push((began, time));
            (resumed, ran, open) = (time, before, None);
        }
    }
    pauses.extend(open.map(|began| (began, until)));
    pauses
}
