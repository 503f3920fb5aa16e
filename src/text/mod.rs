//! Text handling that knows nothing of Slurm: interning, fast byte comparisons, and the type for users' text.

pub mod bytes;
mod strings;
mod user_text;

pub use strings::{StringTable, TextId};
pub use user_text::UserText;
