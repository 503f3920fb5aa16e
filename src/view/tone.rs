//! The colour and the symbol that go with a state.

use crate::slurm::state::{Stage, State};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Good,
    Bad,
    Warn,
    Live,
    Wait,
    #[default]
    Plain,
}

impl Tone {
    /// Its CSS class.
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Live => "live",
            Self::Wait => "wait",
            Self::Plain => "plain",
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Good => "✓",
            Self::Bad => "✕",
            Self::Warn => "!",
            Self::Live => "▸",
            Self::Wait => "…",
            Self::Plain => "–",
        }
    }
}

impl State {
    pub fn tone(self) -> Tone {
        match self {
            Self::Completed => Tone::Good,
            Self::Failed | Self::OutOfMemory | Self::NodeFail | Self::BootFail => Tone::Bad,
            Self::Timeout | Self::Deadline | Self::Preempted => Tone::Warn,
            Self::Suspended | Self::Stopped => Tone::Wait,
            _ => match self.stage() {
                Stage::Waiting => Tone::Wait,
                Stage::Live | Stage::Finishing => Tone::Live,
                Stage::Ended => Tone::Plain,
            },
        }
    }
}
