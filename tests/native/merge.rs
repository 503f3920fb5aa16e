//! One job, many sources.

use crate::assert_job;
use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, load};

#[test]
fn the_same_capture_twice_counts_once() {
    let job = Job::plain(1);
    let polls = job.poll(job.end() + 1) + &job.poll(job.end() + 31);
    assert_job!(load(&polls).with("copy", &polls).only_job(), { "snapshots": 2 });
}

#[test]
fn another_user_s_job_with_the_same_id_is_another_job() {
    let jobs = load(invent::sacct([&Job::plain(1)]))
        .with("b", invent::sacct([&Job { user: "bob".into(), ..Job::plain(1) }]))
        .jobs();
    assert_eq!(jobs.iter().map(|job| job["user"].as_str().unwrap()).collect::<Vec<_>>(), ["ada", "bob"]);
}

#[test]
fn scontrol_wins_on_exit_codes() {
    let job = Job { state: "FAILED", exit: (139, 0), ..Job::plain(1) };
    let loaded = load(job.scontrol(job.end())).with("z", invent::sacct([&Job { exit: (11, 0), ..job.clone() }]));
    assert_job!(loaded.only_job(), { "exit_status": 139, "cpu_seconds": job.cpu_seconds });
}

#[test]
fn an_epoch_time_and_a_written_time_are_one_event() {
    let written = Job::plain(1);
    let in_utc = Job { submit: written.submit - 20_700, start: written.start - 20_700, ..written.clone() };
    let loaded = Loaded::new(|_| 9 * 3600)
        .with("a", in_utc.sacct_json().to_string())
        .with("b", written.scontrol(written.start + 5));
    assert_job!(loaded.only_job(), { "attempts": 1, "start": stamp(written.start), "end": stamp(written.end()), "time_zone": "cluster" });
}

#[test]
fn a_requeue_is_a_new_attempt() {
    let first = Job::plain(1);
    let second = Job { submit: first.start + 100, start: first.start + 300, ..first.clone() };
    let loaded = load(second.poll(second.end())).with("later name", first.poll(first.start + 50));
    assert_job!(loaded.only_job(), { "attempts": 2, "state": "COMPLETED", "wait_seconds": 200 });
}

#[test]
fn usage_survives_later_captures_that_lack_it() {
    let job = Job { peak_kib: 4_000_000, ..Job::plain(1) };
    let loaded = load(job.capture(job.start + 1800) + &job.capture(job.end() + 5));
    assert_job!(loaded.only_job(), { "state": "COMPLETED", "peak_memory_bytes": 2_000_000 * 1024_i64 });
}

#[test]
fn removing_a_file_takes_out_what_it_gave() {
    let job = Job::plain(1);
    let loaded = load(job.poll(job.start + 5)).with("b", invent::sacct([&job, &Job::plain(2)]));
    loaded.session.remove_files(|file| file == 1);
    loaded.session.commit();
    assert_job!(loaded.only_job(), { "state": "RUNNING", "cpu_seconds": null });
}

fn ending(job: u32, time: i64, cause: &str) -> String {
    format!("slurmstepd: error: *** JOB {job} ON n1 CANCELLED AT {} DUE TO {cause} ***\n", stamp(time))
}

fn row(job: &Job, state: &str) -> String {
    let end = if state == "RUNNING" { "Unknown".into() } else { stamp(job.end()) };
    format!("JobID|State|Start|End|Elapsed\n{}|{state}|{}|{end}|{}\n", job.id, stamp(job.start), invent::span(job.run))
}

#[test]
fn a_message_from_before_an_attempt_ran_does_not_end_it() {
    let job = Job::plain(1);
    for record in [job.poll(job.start + 60), row(&job, "RUNNING")] {
        for (time, cause) in [(job.submit - 30, "TIME LIMIT"), (job.submit + 1, "JOB REQUEUE")] {
            let loaded = load(&record).with("slurm-1.out", ending(1, time, cause));
            assert_job!(loaded.only_job(), { "state": "RUNNING", "end": null, "attempts": 2 });
        }
    }
}

#[test]
fn without_submit_times_a_later_start_is_a_later_attempt() {
    let (first, second) = (Job::plain(1), Job { start: Job::plain(1).end() + 600, ..Job::plain(1) });
    for earlier in [row(&first, "TIMEOUT"), first.poll(first.end()), first.poll(first.start + 60)] {
        for name in ["a", "z"] {
            let loaded = load(&earlier).with(name, row(&second, "RUNNING"));
            assert_job!(loaded.only_job(), { "state": "RUNNING", "start": stamp(second.start), "attempts": 2 });
        }
    }
}

#[test]
fn a_row_seen_again_is_not_another_attempt() {
    let poll = |minute: i64| {
        format!("{}\nJobID|State|Elapsed\n1|NODE_FAIL|01:00:00\n", invent::date(invent::NEW_YEAR + minute * 60))
    };
    let other_columns = "JobID|State|Elapsed|NNodes\n1|NODE_FAIL|01:00:00|1\n";
    assert_job!(load([0, 1, 2].map(poll).concat() + other_columns).only_job(), { "attempts": 1 });
    let thrice = "JobID|State|Elapsed\n1|REQUEUED|01:00:00\n1|REQUEUED|00:30:00\n1|COMPLETED|00:10:00\n";
    assert_job!(load(thrice).with("copy", thrice).only_job(), { "attempts": 3, "state": "COMPLETED" });
    let loaded = load("JobID|State\n1|TIMEOUT\n").with("slurm-1.out", ending(1, invent::NEW_YEAR, "TIME LIMIT"));
    assert_job!(loaded.only_job(), { "attempts": 1 });
}

#[test]
fn a_resize_is_not_a_requeue() {
    let job = Job::plain(1);
    let [submit, start, resize, end] = [job.submit, job.start, job.start + 3000, job.end()].map(stamp);
    let table = format!(
        "JobID|State|Submit|Start|End|Elapsed\n1|RESIZING|{submit}|{start}|{resize}|00:50:00\n1|COMPLETED|{resize}|{resize}|{end}|00:10:00\n"
    );
    for loaded in [load(&table), load(&table).with("b", job.scontrol(job.end()))] {
        assert_job!(loaded.only_job(), { "attempts": 1, "state": "COMPLETED", "run_seconds": 3600, "wait_seconds": 20 });
    }
}

#[test]
fn a_job_cancelled_while_it_waited_and_then_forgotten_never_started() {
    let job = Job { state: "CANCELLED", run: 0, node: String::new(), ..Job::plain(1) };
    let loaded = load(job.poll(job.end()) + "slurm_load_jobs error: Invalid job id specified\n");
    assert_job!(loaded.only_job(), { "state": "CANCELLED", "start": null, "wait_seconds": null });
}

fn ids(loaded: &Loaded) -> Vec<String> {
    loaded
        .jobs()
        .iter()
        .map(|job| format!("{} {}", job["id"].as_str().unwrap(), job["state"].as_str().unwrap()))
        .collect()
}

#[test]
fn tasks_cancelled_while_waiting_are_apart_from_those_that_still_wait() {
    let earlier = "JobID|State\n28_[2-99]|PENDING\n";
    let loaded = load(earlier).with("b", "JobID|State\n28_[2-4]|CANCELLED\n28_[5-99]|PENDING\n");
    assert_eq!(ids(&loaded), ["28_[5-99] PENDING", "28_[2-4] CANCELLED"]);
    assert_eq!(ids(&load(earlier).with("b", "JobID|State\n28_[2-99]|CANCELLED\n")), ["28_[2-99] CANCELLED"]);
}

#[test]
fn a_job_known_by_its_own_number_is_listed_once() {
    let job = Job::plain(505);
    let (running, message) = (job.scontrol(job.start + 5), ending(505, job.end(), "TIME LIMIT"));
    let with_keys = |keys: &str| load(running.replace("JobId=505", &format!("JobId=505 {keys}")));
    assert_eq!(
        ids(&with_keys("ArrayJobId=500 ArrayTaskId=5").with("b", "JobIDRaw|State\n505|FAILED\n505.batch|FAILED\n")),
        ["500_5 FAILED"]
    );
    assert_eq!(ids(&load("JobID|State\n505+0|RUNNING\n").with("slurm-505.out", &message)), ["505+0 TIMEOUT"]);
    for name in ["train_505_2026-05-02.log", "job-505-0.err"] {
        assert_eq!(ids(&load(&running).with(name, &message)), ["505 TIMEOUT"]);
    }
}

#[test]
fn json_s_flags_and_masks_are_read() {
    let mut requeued = Job::plain(1).queue_json();
    requeued["job_state"] = serde_json::json!(["PENDING", "COMPLETING"]);
    let mut waiting = Job { state: "PENDING", ..Job::plain(2) }.sacct_json();
    waiting["array"] = serde_json::json!({ "job_id": 2, "task": "0x16" });
    assert_eq!(ids(&load(invent::json_document([requeued, waiting].into_iter()))), ["1 PENDING", "2_[1-2,4] PENDING"]);
}
