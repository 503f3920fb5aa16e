//! Any text as a job's log, alone and under each state.

#![no_main]

use jobscope::analysis::log_cause::{JobFacts, find_cause, fingerprint};
use jobscope::read::errors::{LogErrors, is_error_line};
use jobscope::slurm::state::State;
use std::hint::black_box;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let errors = LogErrors::scan(text);
    assert!(errors.blocks.len() <= 16, "the list of errors is bounded");
    for state in [None, Some(State::Failed), Some(State::Completed), Some(State::Timeout), Some(State::OutOfMemory)] {
        if let Some(cause) = find_cause(&[&errors], &JobFacts { state, ..JobFacts::default() }) {
            assert!((1..=text.split('\n').count()).contains(&(cause.line as usize)), "the line is in the log");
            black_box(fingerprint(cause.quote.as_written()));
        }
    }
    black_box((is_error_line(text), fingerprint(text)));
});
