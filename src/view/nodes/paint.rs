//! The map's colours and their legend. A canvas can't follow the page's theme, so these work on light and dark.

use super::Nodes;
use crate::query::nodes::bins::{Amount, Bin};
use crate::slurm::state::State;
use crate::store::summary::Label;
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Colouring {
    #[default]
    Share,
    User,
    Outcome,
}

/// What the shares of the rows on screen are shares of.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Capacity,
    Peak,
    Mixed,
}

/// One blue, from faint to solid.
const SHARE_COLOURS: [&str; 5] = ["#3474e038", "#3474e066", "#3474e099", "#3474e0cc", "#3474e0"];
/// Okabe and Ito's, which stay apart with the common kinds of colour blindness.
const USER_COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const GREY: &str = "#8a93a380";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swatch {
    pub colour: String,
    pub text: String,
}

fn swatch(colour: &str, text: impl Into<String>) -> Swatch {
    Swatch { colour: colour.into(), text: text.into() }
}

impl Colouring {
    /// What the colours stand for.
    pub fn caption(self, scale: Scale) -> &'static str {
        match self {
            Self::Share => match scale {
                Scale::Capacity => "Cores or GPUs allocated, whichever is fuller, as a share of the node's capacity.",
                Scale::Peak => {
                    "Cores or GPUs allocated, whichever is fuller, as a share of the most ever allocated on that node \
                     in these files. Add the output of scontrol show node to use its capacity."
                }
                Scale::Mixed => {
                    "Cores or GPUs allocated, whichever is fuller, as a share of the node's capacity. Where the files \
                     don't give that, it is a share of the most ever allocated there."
                }
            },
            Self::User => "Where jobs shared a node, the colour is that of the largest job's user.",
            Self::Outcome => "Where jobs shared a node, the colour is the largest job's.",
        }
    }

    /// The last is for all that the others leave out.
    pub fn swatches(self, nodes: Nodes, scale: Scale) -> Vec<Swatch> {
        match self {
            Self::Share => {
                let full = match scale {
                    Scale::Capacity => "100% of its capacity",
                    Scale::Peak => "100% of its peak",
                    Scale::Mixed => "100% of its capacity or peak",
                };
                let texts = ["up to 20%", "40%", "60%", "80%", full];
                let steps = SHARE_COLOURS.into_iter().zip(texts).map(|(colour, text)| swatch(colour, text));
                steps.chain([swatch(GREY, "cores not given")]).collect()
            }
            Self::User => {
                let users = USER_COLOURS.into_iter().zip(&nodes.rows.users);
                let rest = if nodes.rows.users.is_empty() { "user not given" } else { "other users" };
                let named = users.map(|(colour, user)| swatch(colour, nodes.jobs.redactor.text(*user)));
                named.chain([swatch(GREY, rest)]).collect()
            }
            Self::Outcome => vec![
                swatch("#2f9e6a99", "completed"),
                swatch("#d6453a", "failed"),
                swatch("#e6a817", "out of time or preempted"),
                swatch("#3474e0", "running"),
                swatch(GREY, "cancelled or other"),
            ],
        }
    }

    /// A place among the `swatches`. `None` if nothing ran.
    pub fn pick(self, nodes: Nodes, bin: &Bin, whole: Amount) -> Option<usize> {
        let largest = bin.largest?;
        Some(match self {
            Self::Share if bin.is_partial => SHARE_COLOURS.len(),
            Self::Share => {
                // Rounding must not lift exactly 20% into the next step.
                let step = (bin.allocated.share_of(whole) * SHARE_COLOURS.len() as f64 - 1e-6) as usize;
                step.min(SHARE_COLOURS.len() - 1)
            }
            Self::User => {
                let user = nodes.jobs.get(largest.job).label(Label::User);
                let named = &nodes.rows.users[..nodes.rows.users.len().min(USER_COLOURS.len())];
                named.iter().position(|named| Some(*named) == user).unwrap_or(named.len())
            }
            Self::Outcome => match largest.state.map_or(Tone::Plain, State::tone) {
                Tone::Good => 0,
                Tone::Bad => 1,
                Tone::Warn => 2,
                Tone::Live => 3,
                Tone::Wait | Tone::Plain => 4,
            },
        })
    }
}
