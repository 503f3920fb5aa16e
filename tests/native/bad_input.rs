//! Hostile and absurd input: a message, no wrong figure, and what was loaded stays.

use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, pack};
use jobscope::read::LOOKAHEAD;
use jobscope::read::unpack::unpack;
use jobscope::session::files::{Status, StatusQuery};
use jobscope::session::intake::Intake;
use serde_json::json;

fn beside_a_job(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let loaded = load(invent::sacct([&Job::plain(1)])).with("bad", bytes);
    assert_job!(loaded.only_job(), { "id": "1", "state": "COMPLETED" });
    loaded.problems()
}

fn record_with(old: &str, new: &str) -> Loaded {
    let job = Job::plain(1);
    let loaded = load(job.scontrol(job.end()).replace(old, new));
    loaded.everything();
    loaded
}

#[test]
fn a_record_at_the_end_of_a_line_longer_than_the_lookahead_is_found() {
    let job = Job::plain(1);
    assert_job!(load("x".repeat(5 * LOOKAHEAD) + &job.scontrol(job.end())).only_job(), { "state": "COMPLETED" });
}

#[test]
fn deep_json() {
    assert_has(beside_a_job(format!("{{\"jobs\": [{{\"job_id\": {}", "[".repeat(200_000))), "The JSON is cut off");
    let deep = format!("{}{}", "{\"a\":".repeat(50_000), "}".repeat(50_000)).replacen("}", "1}", 1);
    let job = Job::plain(1).queue_json().to_string().replacen('{', &format!("{{\"deep\":{deep},"), 1);
    assert_job!(load(job).only_job(), { "state": "COMPLETED" });
}

#[test]
fn archives_nested_too_deep() {
    assert_has(beside_a_job((0..9).fold(b"x".to_vec(), |bytes, _| pack::gzip(&bytes))), "past the limit of 5");
}

#[test]
fn problems_past_the_limit_are_counted_as_one() {
    let problems = beside_a_job("JobId=\nprose\n".repeat(500));
    assert_eq!(problems.len(), 101);
    assert_has(&problems[100], "The limit is 100");
}

#[test]
fn a_vast_host_list_is_filtered_without_being_expanded() {
    let loaded = record_with("NodeList=node100", "NodeList=node[0-99999999999]");
    assert_eq!(loaded.addresses(&filtered("node:node4242")), ["1"]);
}

#[test]
fn a_number_that_overflows_is_unknown() {
    let loaded = record_with("TimeLimit=04:00:00", "TimeLimit=99999999999999999999-00:00:00");
    assert_job!(loaded.only_job(), { "limit_seconds": null });
    assert_has(loaded.problems(), "input.txt:6: TimeLimit is");
    assert_job!(record_with("16384M", "99999999999999999P").only_job(), { "memory_bytes": null });
}

#[test]
fn a_time_before_1970_or_after_9999_is_shown_but_not_used() {
    for time in ["1969-12-31T23:59:59", "10000-01-01T00:00:00"] {
        let job = record_with(&stamp(Job::plain(1).start), time).only_job();
        assert_job!(job, { "start": null, "wait_seconds": null, "run_seconds": 3600 });
        assert_eq!(job["fields"]["StartTime"], time);
    }
}

#[test]
fn an_end_before_its_start_gives_no_run_time() {
    let loaded =
        load("JobID|State|Submit|Start|End\n1|FAILED|2026-01-03T00:00:00|2026-01-02T00:00:00|2026-01-01T00:00:00\n");
    loaded.everything();
    assert_job!(loaded.only_job(), { "run_seconds": null, "wait_seconds": null });
}

#[test]
fn a_cancelled_load_keeps_its_whole_jobs_and_marks_them_partial() {
    let (loaded, table) = (Loaded::new(|_| 0), invent::sacct(&invent::jobs(3, 6000).collect::<Vec<_>>()).into_bytes());
    let mut intake = Intake::new(&loaded.session, 0, "big", LOOKAHEAD, async || true);
    pollster::block_on(unpack(&table, table.len() as u64, "big", &mut intake));
    loaded.session.commit();
    let status: Status = loaded.ask(StatusQuery);
    assert!(status.is_partial && (1000..6000).contains(&status.jobs), "{status:?}");
    assert_has(loaded.problems(), "Loading was cancelled. The jobs read up to here are kept");
    assert!(loaded.overview(2_000_000).is_partial);
}

#[test]
fn json_that_breaks_in_its_first_job_is_reported() {
    let jobs = [1, 2].map(|id| Job::plain(id).sacct_json());
    let taken_out = format!("{:#}\n{:#}", jobs[0], jobs[1]);
    for text in [format!("{:#}", json!({ "jobs": jobs })), format!("{:#}", json!(jobs)), taken_out] {
        assert_has(load(text.replacen("\"physics\"", "NaN", 1)).problems(), "The JSON is malformed here");
    }
}
