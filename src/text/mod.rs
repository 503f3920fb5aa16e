//! Text handling that knows nothing of Slurm: interning, fast byte comparisons, and the type for users' text.

pub mod bytes;
mod plain_lines;
mod strings;
mod user_text;

pub use plain_lines::PlainLines;
pub use strings::{StringTable, TextId};
pub use user_text::UserText;
