//! Any bytes as a file, and then every view of what was read. The seeds decide which reader is reached.

#![no_main]

#[allow(dead_code, reason = "the native tests use the rest")]
#[path = "../tests/common/loaded.rs"]
mod loaded;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let loaded = loaded::load(bytes);
    assert!(!loaded.jobs().is_empty() || !loaded.problems().is_empty(), "dropped in silence");
    // The views take a hundred times as long as the reading.
    if bytes.len().is_multiple_of(8) {
        loaded.hiding().everything();
    }
});
