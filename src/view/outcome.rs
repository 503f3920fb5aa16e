//! A job's state as a badge.

use crate::slurm::exit::Exit;
use crate::slurm::state::State;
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
