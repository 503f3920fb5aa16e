//! What to ask for next time. Taken together, the lines are valid for sbatch and give the job at least what it was
//! seen to use. Where that can't be shown there is no line, and the reason is given.

mod asked;
mod devices;
mod group;
mod job;
mod memory_use;
mod observe;
mod shortage;
mod sizing;
pub mod thresholds;
mod types;

pub use group::for_group;
pub use job::for_attempt;
pub use shortage::{MemoryLimit, MemoryShortage, MemorySign, Timeout, memory_shortage, timeout};
pub use types::*;

use crate::analysis::detail::JobDetail;

pub fn for_job(job: &JobDetail, evidence: Evidence) -> NextRequest {
    for_attempt(&job.latest, evidence)
}
