//! The page of all jobs.

pub mod bars;
pub mod columns;
pub mod dashboard;
pub mod failures;
pub mod filter;
mod histogram;
pub mod load;
pub mod rerun;
pub mod rows;
pub mod totals;

/// Up to this many jobs, each shows its verdict and there are no distributions.
pub const FEW_JOBS: usize = 9;
