//! Hostile and absurd input: a message, no wrong figure, and what was loaded stays.

use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, pack};
use jobscope::read::LOOKAHEAD;
use jobscope::read::unpack::unpack;
use jobscope::session::files::{Status, StatusQuery};
use jobscope::session::intake::Intake;
use serde_json::json;
use std::time::Instant;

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

#[test]
fn json_that_is_cut_off_marks_its_jobs_partial() {
    let whole = json!({ "jobs": [Job::plain(1).sacct_json(), Job::plain(2).sacct_json()] }).to_string();
    let loaded = load(&whole[..whole.len() - 50]);
    assert_job!(loaded.only_job(), { "id": "1" });
    assert!(loaded.ask(StatusQuery).is_partial && !load(whole).ask(StatusQuery).is_partial);
}

#[test]
fn json_keeps_a_name_that_looks_like_a_number_and_prefers_the_fuller_reason() {
    let job = json!({
        "job_id": 61, "name": "Infinity", "job_state": ["PENDING"], "time_limit": "Infinity",
        "state_reason": "JobHeldAdmin", "state_description": "launch failed requeued held"
    });
    let job = load(job.to_string()).only_job();
    assert_job!(job, { "name": "Infinity", "reason": "launch failed requeued held", "limit_seconds": null });
    assert_eq!(job["fields"]["time_limit"], "UNLIMITED");
}

#[test]
fn a_row_over_the_lookahead_is_reported_and_costs_only_itself() {
    let long = "x ".repeat(LOOKAHEAD);
    let loaded = load(format!("JobID|State|SubmitLine\n1|COMPLETED|a\n2|FAILED|{long}\n3|COMPLETED|c\n"));
    assert_eq!((loaded.jobs().len(), loaded.problems().len()), (2, 1));
    assert_has(loaded.problems(), "input.txt:3: This row is over the limit of 1 MiB");
}

/// How many times longer `text` takes to load than `usual`. The best of three, since other tests run beside it.
fn slowdown(text: &str, usual: &str) -> f64 {
    let seconds = |text: &str| {
        let once = |_| {
            let start = Instant::now();
            load(text);
            start.elapsed().as_secs_f64()
        };
        (0..3).map(once).fold(f64::MAX, f64::min)
    };
    seconds(text) / seconds(usual)
}

#[test]
fn short_rows_load_about_as_fast_as_whole_ones() {
    let rows: String =
        (1..=1000).map(|id| format!("{id}|sim|COMPLETED{}\n", "|2026-05-01T10:00:00".repeat(3))).collect();
    let table = |last_title| format!("JobID|JobName|State|Submit|Start|End{last_title}\n{rows}");
    assert_has(load(table("|Eligible")).problems(), "6 cells where the header has 7");
    let slowdown = slowdown(&table("|Eligible"), &table(""));
    assert!(slowdown < 15.0, "{slowdown}");
}

#[test]
fn records_on_one_line_load_about_as_fast_as_on_many() {
    let record = |id| {
        format!("JobId={id} JobName=a UserId=ada(1) Account=a JobState=RUNNING WorkDir=/a StdOut=/a/{id} Comment=a")
    };
    let records: Vec<String> = (1..=200).map(record).collect();
    // The rest of the line is what each record might go through again.
    let rest = "x".repeat(300_000);
    assert_eq!(load(records.join(" ")).jobs().len(), 200);
    let slowdown = slowdown(&(records.join(" ") + &rest), &(records.join("\n") + &rest));
    assert!(slowdown < 8.0, "{slowdown}");
}
