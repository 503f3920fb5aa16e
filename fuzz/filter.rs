//! Any text as a filter.

#![no_main]

#[allow(dead_code, reason = "the native tests use the rest")]
#[path = "../tests/common/loaded.rs"]
mod loaded;

use jobscope::analysis::many::load::LoadUnit;
use jobscope::analysis::many::terms;
use jobscope::session::protocol::Request;

thread_local! {
    static JOBS: loaded::Loaded = loaded::load(include_bytes!("../tests/fixtures/recorded/sacct/array.all.txt"))
        .with("nodes", include_bytes!("../tests/fixtures/recorded/sacct/multi-node.all.txt"));
}

libfuzzer_sys::fuzz_target!(|filter: &str| {
    JOBS.with(|jobs| {
        drop(jobs.rows(&loaded::filtered(filter), Vec::new()));
        let load = Request::Load { filter: filter.into(), unit: LoadUnit::Jobs, width: 60 };
        for request in [Request::Suggest { filter: filter.into() }, load] {
            drop(jobs.session.borrow_mut().answer(request));
        }
    });
    assert_eq!(terms::parse(&terms::exact("name", filter)).map(|terms| terms.len()), Ok(1));
});
