//! A job's state as a badge, and its name as a heading.

use crate::privacy::Redactor;
use crate::slurm::exit::Exit;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::store::job::Job;
use crate::store::logs::base_name;
use crate::store::summary::{Label, Summary};
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub text: String,
    pub tone: Tone,
}

impl Badge {
    pub fn new(state: Option<State>, exit: Option<Exit>) -> Self {
        let text = match (state, exit) {
            (None, _) => "State unknown".into(),
            (Some(State::Failed), Some(Exit { status: 1.., .. })) => {
                format!("Failed, exit {}", exit.unwrap_or_default().status)
            }
            (Some(State::Failed), Some(Exit { signal: signal @ 1.., .. })) => format!("Failed, signal {signal}"),
            (Some(state), _) => state.label().into(),
        };
        Self { text, tone: state.map_or(Tone::Plain, State::tone) }
    }
}

/// Its name or, if the files give none, its script's.
pub fn name(job: &Summary, redactor: Redactor) -> Option<String> {
    let script = || Some(base_name(&redactor.text(job.label(Label::Script)?)).into());
    job.label(Label::Name).map(|name| redactor.text(name).into()).or_else(script)
}

/// What is left of a name that a column's width cut off, with its `+`.
pub fn cut_name(job: Job, redactor: Redactor) -> Option<String> {
    job.latest(|record| Some(record.get(Field::JobName)).filter(|name| name.is_cut()))
        .map(|name| redactor.value(name).into())
}
