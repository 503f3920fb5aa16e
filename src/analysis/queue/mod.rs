//! Why a job waited, from the other jobs and the nodes that are loaded.
//!
//! This reads every job's summary, so it is for one job's page, report or reply, and never for a list or an export.

pub mod holders;
pub mod limit;
pub mod nodes;
pub mod order;
mod scope;

pub use scope::Scope;

use crate::slurm::tres::Resources;
use crate::store::summary::SegmentRow;

/// How many other jobs are replayed for a field that summaries lack, such as the QOS.
const MAX_REPLAYS: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Gpus,
    Cores,
    Memory,
    Nodes,
    /// For a limit on their number, or where the files don't say what jobs had.
    Jobs,
}

impl Resource {
    fn in_row(self, row: &SegmentRow) -> Option<f64> {
        let amount = match self {
            Self::Gpus => row.gpus.get(),
            Self::Cores => row.cpus.get(),
            Self::Memory => row.memory_bytes.get(),
            Self::Nodes => row.nodes.get(),
            Self::Jobs => Some(1),
        };
        amount.map(|amount| amount as f64)
    }

    fn among(self, resources: Resources) -> Option<u64> {
        match self {
            Self::Gpus => resources.gpus,
            Self::Cores => resources.cpus,
            Self::Memory => resources.memory_bytes,
            Self::Nodes => resources.nodes,
            Self::Jobs => None,
        }
    }
}
