//! The list of jobs, against calculations made here from the invented jobs themselves.

mod failures;
mod filters;
mod rows;
mod totals;

use crate::invent::{self, Job};
use crate::loaded::{Loaded, load};
use jobscope::session::list::DashboardQuery;
use jobscope::view::list::dashboard::Dashboard;

/// Job 1 loses two nodes after 7 hours and finishes on cn01 two days later. Job 2 shrinks from 128 cores to 32.
const MOVED: &str = "JobID|State|Partition|Submit|Start|End|Elapsed|AllocTRES|NodeList
1|NODE_FAIL|old|2026-05-02T00:00:00|2026-05-02T01:00:00|2026-05-02T08:00:00|07:00:00|cpu=8,gres/gpu=2,node=2|cn[13-14]
1|COMPLETED|new|2026-05-04T09:00:00|2026-05-04T10:00:00|2026-05-04T11:00:00|01:00:00|cpu=4,gres/gpu=1,node=1|cn01
2|RESIZING|new|2026-05-02T10:00:00|2026-05-02T10:00:00|2026-05-02T12:00:00|02:00:00|cpu=128,node=4|cn[01-04]
2|COMPLETED|new|2026-05-02T12:00:00|2026-05-02T12:00:00|2026-05-02T17:00:00|05:00:00|cpu=32,node=1|cn01
";

const WAITING_RANGE: &str = "JobID|State|Submit|Start|End|AllocCPUS
7_0|FAILED|2026-05-02T10:00:00|2026-05-02T10:00:00|2026-05-03T11:00:00|1
7_1|CANCELLED|2026-05-02T10:00:00|2026-05-02T10:00:00|2026-05-02T11:00:00|1
7_[1-292%8]|PENDING|2026-05-02T10:00:00|Unknown|Unknown|1
";

fn cluster(count: usize) -> (Vec<Job>, Loaded) {
    let jobs: Vec<_> = invent::jobs(4, count).collect();
    let loaded = load(invent::sacct(&jobs));
    (jobs, loaded)
}

fn dashboard(loaded: &Loaded, filter: &str) -> Dashboard {
    loaded.ask(DashboardQuery { filter: filter.into() })
}
