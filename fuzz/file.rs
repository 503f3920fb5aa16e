//! Any bytes as a file, and then every view of what was read. The seeds decide which reader is reached.

#![no_main]

#[allow(dead_code, reason = "the native tests use the rest")]
#[path = "../tests/common/loaded.rs"]
mod loaded;

use jobscope::session::documents::DocumentsQuery;
use jobscope::session::files::StatusQuery;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let loaded = loaded::load(bytes);
    let has_other_items = loaded.ask(StatusQuery).has_only_cluster || !loaded.ask(DocumentsQuery).is_empty();
    assert!(!loaded.jobs().is_empty() || !loaded.problems().is_empty() || has_other_items, "dropped in silence");
    // The views take a hundred times as long as the reading.
    if bytes.len().is_multiple_of(8) {
        loaded.hiding().everything();
    }
});
