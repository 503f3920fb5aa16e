//! Rules. They read text as it was written, and return typed facts: no sentences and no geometry.

pub mod advice;
pub mod detail;
pub mod findings;
pub mod log_cause;
pub mod pipeline;
pub mod queue;
pub mod script;
pub mod series;
pub mod steps;
pub mod thresholds;
