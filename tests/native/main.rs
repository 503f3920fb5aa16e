//! Everything but the page and the worker's shell, tested through the session's requests.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

#[path = "../common/invent.rs"]
mod invent;
#[path = "../common/loaded.rs"]
mod loaded;
#[path = "../common/pack.rs"]
mod pack;

mod advice;
mod bad_input;
mod cluster;
mod exports;
mod findings;
mod fixtures;
mod gpu_samples;
mod job_page;
mod log_causes;
mod log_view;
mod logs;
mod many;
mod merge;
mod nodes;
mod privacy;
mod properties;
mod queue;
mod related;
mod saved;
mod scontrol;
mod scripts;
mod tables;
mod tickets;
mod usage;

/// Asserts the keys given of an exported job, and no others.
#[macro_export]
macro_rules! assert_job {
    ($job:expr, $expected:tt) => {{
        let job = &$job;
        for (key, value) in serde_json::json!($expected).as_object().unwrap() {
            assert_eq!(job.get(key), Some(value), "{key} of {job}");
        }
    }};
}

#[track_caller]
fn assert_has(text: impl std::fmt::Debug, part: &str) {
    assert!(format!("{text:?}").contains(part), "“{part}” is not in {text:#?}");
}

#[track_caller]
fn assert_lacks(text: impl std::fmt::Debug, part: &str) {
    assert!(!format!("{text:?}").contains(part), "“{part}” is in {text:#?}");
}
