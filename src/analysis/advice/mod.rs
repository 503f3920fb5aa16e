//! What to ask for next time. Taken together, the lines are valid for sbatch and give the job at least what it was
//! seen to use. Where that can't be shown there is no line, and the reason is given.

mod asked;
mod devices;
mod group;
mod job;
mod memory_use;
mod observe;
mod partition;
mod shortage;
mod sizing;
pub mod thresholds;
mod types;

pub use group::for_group;
pub use job::for_job;
pub use shortage::{MemoryLimit, MemoryShortage, MemorySign, Timeout, memory_shortage, timeout};
pub use types::*;
