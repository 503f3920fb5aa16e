//! A job's timeline: gathered once here, and drawn by `picture` for each view of it.

mod charts;
pub mod phases;
pub mod picture;
pub mod series;
pub mod track;

use crate::analysis::steps::Step;
use crate::read::FORGOTTEN;
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::store::history::Role;
use crate::view::fields::Captures;
use crate::view::format::readable_duration;
use crate::view::job::JobView;
use crate::view::tone::Tone;
use phases::Lane;
use series::Chart;

/// A job requeued more often than this shows its latest attempts.
const MAX_LANES: usize = 12;
const MAX_EVENTS: usize = 200;

/// One capture.
pub struct Mark {
    pub time: Time,
    /// Its place among the field table's records.
    pub index: u32,
    pub state: Option<State>,
    /// Whether anything but the clocks and the usage differs from the capture before.
    pub is_change: bool,
    /// Whether nothing at all differs.
    pub is_repeat: bool,
}

/// A step.
pub struct Bar {
    pub label: String,
    pub from: Time,
    pub to: Time,
    pub tone: Tone,
    pub tip: String,
    pub is_launched: bool,
}

/// A message from Slurm in the job's log.
pub struct Event {
    pub time: Time,
    pub name: &'static str,
    pub text: String,
}

#[derive(Default)]
pub struct Timeline {
    pub lanes: Vec<Lane>,
    /// In order of time.
    pub marks: Vec<Mark>,
    pub steps: Vec<Bar>,
    pub events: Vec<Event>,
    pub charts: Vec<Chart>,
    /// Whose clock the times are on.
    pub clock: String,
}

impl Timeline {
    pub fn new(case: &JobView, captures: &Captures) -> Self {
        let count = case.earlier.len() + 1;
        let attempts = || case.attempts().zip(1..).skip(count.saturating_sub(MAX_LANES));
        let mut timeline = Self {
            lanes: attempts().map(|(attempt, number)| Lane::new(attempt, (count > 1).then_some(number))).collect(),
            marks: captures.marks(case.job),
            charts: series::charts(attempts().map(|(attempt, _)| attempt)),
            clock: clock(case),
            ..Self::default()
        };
        timeline.marks.sort_by_key(|mark| mark.time);
        for (attempt, _) in attempts() {
            let steps: Vec<_> = Step::all(attempt).collect();
            timeline.steps.extend(steps.iter().filter_map(|step| bar(step, case)));
            let messages = attempt.all.iter().filter(|record| record.format() == Format::Log);
            timeline.events.extend(messages.take(MAX_EVENTS).filter_map(|record| {
                let message = case.redactor.value(record.get(Field::Message));
                let name = match record.meta.state {
                    Some(State::OutOfMemory) => "Log: killed for memory",
                    Some(State::Timeout) => "Log: time limit",
                    Some(State::Preempted) => "Log: preempted",
                    Some(State::NodeFail) => "Log: node failure",
                    Some(State::Requeued) => "Log: requeued",
                    Some(_) => "Log: cancelled",
                    None if message.ends_with(FORGOTTEN) => "Forgotten by Slurm",
                    None => "Log message",
                };
                // The kernel's kill is logged without a time, as its step ends.
                let step_end =
                    || steps.iter().find(|step| Some(step.id) == record.step()).and_then(|step| step.run.end);
                match record.captured() {
                    Some(time) => Some(Event { time, name, text: format!("{}: {message}", time.readable()) }),
                    None if record.meta.role == Role::Note && record.meta.state.is_none() => None,
                    None => step_end().or(attempt.end).map(|time| Event {
                        time,
                        name,
                        text: format!("By {}: {message}", time.readable()),
                    }),
                }
            }));
        }
        timeline
    }

    /// The same account in words, for those who can't see the picture.
    pub fn in_words(&self) -> Vec<String> {
        const MAX_LISTED: usize = 50;
        let phases = self.lanes.iter().flat_map(|lane| &lane.phases).map(phases::Phase::tip);
        let marks = self.marks.iter().filter(|mark| mark.is_change).take(MAX_LISTED).map(Mark::tip);
        let steps = self.steps.iter().take(MAX_LISTED).map(|bar| bar.tip.clone());
        let events = self.events.iter().take(MAX_LISTED).map(|event| event.text.clone());
        phases.chain(marks).chain(events).chain(steps).chain(self.charts.iter().map(Chart::in_words)).collect()
    }
}

impl Mark {
    pub fn tip(&self) -> String {
        format!(
            "Capture {} at {}: {}",
            self.index + 1,
            self.time.readable(),
            self.state.map_or("state unknown", State::label)
        )
    }
}

fn bar(step: &Step, case: &JobView) -> Option<Bar> {
    let (from, to) = step.span()?;
    let what = match step.state {
        Some(state) => {
            format!(
                "{}, {}",
                state.label().to_lowercase(),
                readable_duration(step.run.seconds.unwrap_or(to.since(from)))
            )
        }
        None => "sampled".into(),
    };
    let tip = format!("Step {}: {what}, from {} to {}", step.title(case.redactor), from.readable(), to.readable());
    Some(Bar {
        label: step.state.map_or(String::new(), |state| format!("{} ", state.tone().symbol()))
            + &step.title(case.redactor),
        from,
        to,
        tone: step.state.map_or(Tone::Plain, State::tone),
        tip,
        is_launched: step.is_launched(),
    })
}

fn clock(case: &JobView) -> String {
    if case.job.history.is_in_browser_zone() {
        return "this browser's time zone, since the files give epoch times".into();
    }
    let zone = case.job.all().latest(|record| record.text_id(Field::CaptureZone));
    zone.map_or("cluster time".into(), |zone| format!("cluster time ({})", case.shown(zone)))
}
