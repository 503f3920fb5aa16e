//! Filtering and sorting.

use super::{MOVED, WAITING_RANGE, cluster};
use crate::assert_has;
use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, filtered, load};
use jobscope::query::order::Sort;
use jobscope::session::list::{ListView, SuggestQuery};
use jobscope::view::list::filter::Suggestion;

/// Each filter comes with the addresses that must pass it.
#[track_caller]
fn check(loaded: &Loaded, cases: &[(&str, &str)]) {
    for (filter, expected) in cases {
        assert_eq!(loaded.addresses(&filtered(filter)).join(" "), *expected, "{filter}");
    }
}

#[test]
fn each_filter_passes_the_jobs_that_it_should() {
    let (jobs, loaded) = cluster(200);
    let noon = invent::NEW_YEAR + 12 * 3600;
    let during = format!("during:{0}..{0}", stamp(noon));
    type Passes<'a> = &'a dyn Fn(&Job) -> bool;
    let cases: [(&str, Passes); 11] = [
        ("state:failed,timeout", &|job| ["FAILED", "TIMEOUT"].contains(&job.state)),
        ("state:oom", &|job| job.state == "OUT_OF_MEMORY"),
        ("mem>90%", &|job| job.peak_kib * 10 > job.memory_mib * 1024 * 9),
        ("wait>2h -partition:gpu", &|job| job.start - job.submit > 7200 && job.partition != "gpu"),
        ("FOLD gpus>=1", &|job| job.name.contains("fold") && job.gpus >= 1),
        ("node:cn00*", &|job| job.node.starts_with("cn00")),
        ("peak<=10G", &|job| job.peak_kib <= 10 << 20),
        ("exit:0:15", &|job| job.exit == (0, 15)),
        ("MaxRSS>50G", &|job| job.peak_kib > 50 << 20),
        ("20001", &|job| job.id >= 2_000_100),
        (&during, &|job| job.submit <= noon && noon <= job.end()),
    ];
    for (filter, passes) in cases {
        let expected: Vec<_> = jobs.iter().filter(|job| passes(job)).map(|job| job.id.to_string()).collect();
        assert!(!expected.is_empty() && expected.len() < jobs.len(), "{filter}");
        assert_eq!(loaded.addresses(&filtered(filter)), expected, "{filter}");
    }
}

#[test]
fn a_term_that_is_not_known_gets_a_message() {
    let (_, loaded) = cluster(2);
    assert_has(loaded.rows(&filtered("colour:red"), Vec::new()), "“colour” is not a filter term");
    assert_has(loaded.rows(&filtered("wait>soon"), Vec::new()), "takes a duration such as");
}

#[test]
fn suggestions_finish_the_last_term() {
    let found: Vec<Suggestion> = cluster(50).1.ask(SuggestQuery { filter: "mem>1% -partition:bi".into() });
    assert_eq!(found.iter().map(|it| it.filter.as_str()).collect::<Vec<_>>(), ["mem>1% -partition=bigmem "]);
}

#[test]
fn sorting_by_a_figure_a_text_and_a_field() {
    let (mut jobs, loaded) = cluster(150);
    let sorted = |key: &str, is_descending| {
        loaded.addresses(&ListView { sort: Sort { key: key.into(), is_descending }, ..filtered("") })
    };
    let ids = |jobs: &[Job]| jobs.iter().map(|job| job.id.to_string()).collect::<Vec<_>>();
    jobs.sort_by_key(|job| (-job.run, job.id));
    assert_eq!(sorted("run", true), ids(&jobs));
    jobs.sort_by_key(|job| (job.name.clone(), job.id));
    assert_eq!(sorted("name", false), ids(&jobs));
    jobs.sort_by_key(|job| (job.peak_kib, job.id));
    assert_eq!(sorted("field.MaxRSS", false), ids(&jobs));
}

#[test]
fn where_and_when_are_asked_of_every_attempt_and_of_the_same_one() {
    check(
        &load(MOVED),
        &[
            ("node:cn14", "1"),
            ("cn13", "1"),
            ("-node:cn13", "2"),
            ("node:cn04", "2"),
            ("partition:old", "1"),
            ("during:2026-05-02", "1 2"),
            ("during:2026-05-03", ""),
            ("during:2026-05-02T00:30", "1"),
            ("running:2026-05-02T00:30", ""),
            ("running:2026-05-02T07:59:59", "1"),
            ("running:2026-05-02T08:00", ""),
            ("node:cn01 during:2026-05-02", "2"),
            ("node:cn04 running:2026-05-02T11:00", "2"),
            ("node:cn04 running:2026-05-02T13:00", ""),
        ],
    );
}

#[test]
fn nodes_limits_and_texts_match_as_people_mean_them() {
    let loaded = load(
        "JobID|JobName|QOS|Timelimit|AllocTRES|NodeList|State
1|Blast|long|08:00:00|cpu=4,gres/gpu=1|gpu05|COMPLETED
2|blast|verylong|1-12:00:00|cpu=4,gres/gpu=4|gpu[06-11]|COMPLETED
3|Fold|normal|UNLIMITED|cpu=4|cn01|COMPLETED
",
    );
    check(
        &loaded,
        &[
            ("node:gpu0*", "1 2"),
            ("node:GPU1*", "2"),
            ("node:gpu[05-06]", "1 2"),
            ("node:gpu[11-20],cn01", "2 3"),
            ("node:gpu5", ""),
            ("gpus=0", "3"),
            ("limit>1d", "2 3"),
            ("limit<9H", "1"),
            ("limit=unlimited", "3"),
            ("limit=1d12h", "2"),
            ("TimeLimit>2d", "3"),
            ("qos:long", "1"),
            ("qos:*long", "1 2"),
            ("name:blast", "1 2"),
            ("name=Blast", "1"),
            ("name=fold", "3"),
        ],
    );
}

#[test]
fn a_waiting_range_holds_its_tasks_until_the_table_s_latest_event() {
    check(
        &load(WAITING_RANGE),
        &[
            ("id:7_250", "7_[]"),
            ("7_250", "7_[]"),
            ("id:7_1", "7_1"),
            ("id:7_293", ""),
            ("during:2026-05-03", "7_0 7_[]"),
            ("during:2026-05-04", ""),
            ("wait>1d", "7_[]"),
        ],
    );
}

#[test]
fn cpu_time_of_the_first_node_alone_gives_no_share() {
    let loaded = load(
        "JobID|State|Elapsed|NNodes|NCPUS|TotalCPU
1|COMPLETED|01:00:00|4|16|04:00:00
1.batch|COMPLETED|01:00:00|1|4|04:00:00
2|COMPLETED|01:00:00|1|4|00:30:00
",
    );
    check(&loaded, &[("cpu<30%", "2"), ("cpu=12.5%", "2")]);
}
