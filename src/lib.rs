//! Jobscope: saved Slurm output in, an account of each job out.
//!
//! Data flows down this list, and each module uses only those above it. See `docs/architecture.md`.

pub mod text;

pub mod slurm;

pub mod read;

pub mod store;

pub mod analysis;

pub mod privacy;

pub mod query;

pub mod view;

pub mod export;

pub mod session;

#[cfg(target_arch = "wasm32")]
pub mod worker;

#[cfg(all(target_arch = "wasm32", feature = "ui"))]
pub mod ui;
