//! Slurm's messages in a job's log, placed in time.

use crate::analysis::steps::Step;
use crate::privacy::Redactor;
use crate::read::FORGOTTEN;
use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::store::attempt::Attempt;
use crate::store::history::Role;
use crate::store::record::Record;

/// For each attempt.
const MAX_EVENTS: usize = 200;

#[derive(Clone, Copy)]
pub enum EventKind {
    Ended(State),
    /// `scontrol` no longer knew the job.
    Forgotten,
    Other,
}

impl EventKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ended(State::OutOfMemory) => "Log: killed for memory",
            Self::Ended(State::Timeout) => "Log: time limit",
            Self::Ended(State::Preempted) => "Log: preempted",
            Self::Ended(State::NodeFail) => "Log: node failure",
            Self::Ended(State::Requeued) => "Log: requeued",
            Self::Ended(_) => "Log: cancelled",
            Self::Forgotten => "Forgotten by Slurm",
            Self::Other => "Log message",
        }
    }
}

pub struct Event {
    pub time: Time,
    pub kind: EventKind,
    pub text: String,
}

pub fn collect(attempt: &Attempt, steps: &[Step], redactor: Redactor) -> Vec<Event> {
    let messages = attempt.all.iter().filter(|record| record.format() == Format::Log);
    messages.take(MAX_EVENTS).filter_map(|record| event(&record, attempt, steps, redactor)).collect()
}

fn event(record: &Record, attempt: &Attempt, steps: &[Step], redactor: Redactor) -> Option<Event> {
    let kind = match record.meta.state {
        Some(state) => EventKind::Ended(state),
        None if record.text(Field::Message).is_some_and(|text| text.ends_with(FORGOTTEN)) => EventKind::Forgotten,
        None => EventKind::Other,
    };
    let message = redactor.value(record.get(Field::Message));
    if let Some(time) = record.captured() {
        return Some(Event { time, kind, text: format!("{}: {message}", time.readable()) });
    }
    if record.meta.role == Role::Note && record.meta.state.is_none() {
        return None;
    }
    // The kernel's kill is logged without a time, as its step ends.
    let step = steps.iter().find(|step| Some(step.id) == record.step());
    let time = step.and_then(|step| step.run.end).or(attempt.end)?;
    Some(Event { time, kind, text: format!("By {}: {message}", time.readable()) })
}
