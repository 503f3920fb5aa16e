//! One attempt as a run of phases, drawn from the record's own timestamps.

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
    /// Where there are several.
    attempt: Option<u32>,
    nodes: String,
    /// How far it has been moved from its real times.
    shift: i64,
}

impl Phase {
    /// The longest first.
    pub fn labels(&self) -> [String; 3] {
        let (name, length) = (self.name, readable_duration(self.seconds.unwrap_or(self.to.since(self.from))));
        let attempt = self.attempt.map(|number| format!("Attempt {number}: ")).unwrap_or_default();
        let on = if self.nodes.is_empty() { "" } else { " on " };
        [format!("{attempt}{name} {length}{on}{}", self.nodes), format!("{name} {length}"), length]
    }

    pub fn tip(&self) -> String {
        let [from, to] = [self.from, self.to].map(|time| time.plus(-self.shift).readable());
        // Daylight saving makes a gap of exactly an hour, and rounding one of a second.
        let gap = self.seconds.map(|seconds| self.to.since(self.from) - seconds).filter(|gap| *gap > 1 && *gap != HOUR);
        let uncounted =
            gap.map(|gap| format!(", less {} that Slurm does not count", readable_duration(gap))).unwrap_or_default();
        format!("{}, from {from} to {to}{uncounted}", self.labels()[0])
    }
}

#[derive(Clone, Default)]
pub struct Lane {
    pub phases: Vec<Phase>,
    /// The most important first.
    pub milestones: Vec<(&'static str, Time)>,
    number: Option<u32>,
}

impl Lane {
    /// `number` is the attempt's, where there are several.
    pub fn new(attempt: &Attempt, number: Option<u32>) -> Self {
        let mut lane = Self { number, ..Self::default() };
        let Some(now) = attempt.last_seen() else { return lane };
        lane.add_wait(attempt, attempt.start.unwrap_or(now));
        let end_name = if attempt.state == Some(State::Requeued) { "Requeued" } else { "Ended" };
        let moments = [(end_name, attempt.end), ("Started", attempt.start), ("Submitted", attempt.submit)];
        lane.milestones.extend(moments.into_iter().filter_map(|(name, time)| Some((name, time?))));
        if let Some(start) = attempt.start {
            lane.add_run(attempt, start, now.max(start));
        }
        if let Some(forecast) = attempt.forecast_start().filter(|forecast| *forecast >= now) {
            lane.add(Kind::Forecast, "Forecast wait", now, forecast, None, "");
            lane.add(
                Kind::Forecast,
                "Forecast run, up to",
                forecast,
                forecast.plus(attempt.limit_seconds.unwrap_or(0)),
                None,
                "",
            );
            lane.milestones.push(("Forecast start", forecast));
        }
        if attempt.end.is_none() && attempt.stage != Stage::Ended {
            lane.milestones.insert(0, ("Last seen", now));
        }
        lane
    }

    /// Moves every time, so that lanes of different jobs can be laid side by side.
    pub fn shifted(mut self, seconds: i64) -> Self {
        for phase in &mut self.phases {
            (phase.from, phase.to, phase.shift) = (phase.from.plus(seconds), phase.to.plus(seconds), seconds);
        }
        Self { milestones: Vec::new(), ..self }
    }

    fn add(&mut self, kind: Kind, name: &'static str, from: Time, to: Time, seconds: Option<i64>, nodes: &str) {
        if to < from || (to == from && !matches!(kind, Kind::Running(_))) {
            return;
        }
        self.phases.push(Phase { kind, name, from, to, seconds, attempt: self.number, nodes: nodes.into(), shift: 0 });
    }

    fn add_wait(&mut self, attempt: &Attempt, until: Time) {
        let Some(submit) =
            attempt.submit.filter(|submit| *submit <= until && (attempt.start.is_some() || attempt.never_started))
        else {
            return;
        };
        let last_reason = || attempt.records.latest(|record| reason::meaning(record.text(Field::Reason)?));
        match attempt.eligible().map(|eligible| eligible.clamp(submit, until)) {
            Some(eligible) => {
                self.add(Kind::Held, "Held", submit, eligible, None, "");
                self.add(
                    Kind::Queued,
                    "Queued",
                    eligible,
                    until,
                    attempt.wait_seconds.filter(|_| eligible == submit),
                    "",
                );
            }
            None if attempt.never_started && last_reason().is_some_and(|meaning| meaning.is_hold) => {
                self.add(Kind::Held, "Held", submit, until, None, "")
            }
            None => self.add(Kind::Queued, "Waited", submit, until, attempt.wait_seconds, ""),
        }
    }

    fn add_run(&mut self, attempt: &Attempt, start: Time, until: Time) {
        let is_over = attempt.stage >= Stage::Finishing;
        let tone = attempt.state.filter(|_| is_over).map_or(Tone::Live, State::tone);
        let name = if is_over { "Ran" } else { "Running" };
        let nodes = attempt.node_list.map(|nodes| attempt.all.job.pool().raw(nodes)).unwrap_or_default();
        let pauses = suspensions(attempt, start, until);
        let mut from = start;
        for (suspended, resumed) in &pauses {
            self.add(Kind::Running(tone), "Ran", from, *suspended, None, &nodes);
            self.add(Kind::Suspended, "Suspended", *suspended, *resumed, None, "");
            from = *resumed;
        }
        if from < until || pauses.is_empty() {
            self.add(Kind::Running(tone), name, from, until, attempt.run_seconds.filter(|_| pauses.is_empty()), &nodes);
        }

        let completing = attempt.records.latest(|record| {
            record.captured().filter(|_| record.meta.stage == Stage::Finishing && record.meta.state.is_some())
        });
        let left = attempt.limit_seconds.zip(attempt.run_seconds).map(|(limit, run)| limit - run);
        if let Some(left) =
            left.filter(|_| attempt.state != Some(State::Requeued) && (attempt.end.is_some() || !is_over))
        {
            let (kind, name) =
                if is_over { (Kind::UnusedLimit, "Unused limit") } else { (Kind::Forecast, "Time left") };
            self.add(kind, name, until, until.plus(left), None, "");
            self.milestones.push(("Limit", until.plus(left)));
        }
        if let Some(seen) = completing {
            self.add(Kind::Completing, "Completing for at least", until, seen, None, "");
        }
    }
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
