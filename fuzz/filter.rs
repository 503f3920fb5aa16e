//! Any text as a filter.

#![no_main]

#[allow(dead_code, reason = "the native tests use the rest")]
#[path = "../tests/common/loaded.rs"]
mod loaded;

use jobscope::query::terms;
use jobscope::session::list::{LoadQuery, SuggestQuery};
use jobscope::view::list::load::LoadUnit;

thread_local! {
    static JOBS: loaded::Loaded = loaded::load(include_bytes!("../tests/fixtures/recorded/sacct/array.all.txt"))
        .with("nodes", include_bytes!("../tests/fixtures/recorded/sacct/multi-node.all.txt"));
}

libfuzzer_sys::fuzz_target!(|filter: &str| {
    JOBS.with(|jobs| {
        drop(jobs.rows(&loaded::filtered(filter), Vec::new()));
        let load = LoadQuery { filter: filter.into(), unit: LoadUnit::Jobs, width: 60 };
        drop(jobs.try_ask(load));
        drop(jobs.try_ask(SuggestQuery { filter: filter.into() }));
    });
    assert_eq!(terms::parse(&terms::exact("name", filter)).map(|terms| terms.len()), Ok(1));
});
