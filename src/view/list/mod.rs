//! The page of all jobs.

pub mod dashboard;
mod histogram;
pub mod load;
pub mod rows;
