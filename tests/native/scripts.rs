//! Batch scripts.
