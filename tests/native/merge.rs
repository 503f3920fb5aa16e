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
    loaded.session.borrow_mut().store.remove_files(|file| file == 1);
    loaded.session.borrow_mut().settle();
    assert_job!(loaded.only_job(), { "state": "RUNNING", "cpu_seconds": null });
}
