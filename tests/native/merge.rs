//! One job, many sources.

use crate::assert_job;
use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, load};
use jobscope::analysis::steps::Step;
use jobscope::session::job::OverviewQuery;
use jobscope::store::Store;
use jobscope::store::attempt::Attempt;
use jobscope::store::history::History;
use jobscope::store::loading::Loading;
use jobscope::store::record::SourceId;
use jobscope::store::segment::Segment;
use jobscope::store::usage::Basis;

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

/// A table whose times are given as `day hour`, such as `1 10`, in May 2026.
fn table(text: &str) -> String {
    let cell = |cell: &str| match cell.split_once(' ').map(|(day, hour)| (day.parse::<u8>(), hour.parse::<u8>())) {
        Some((Ok(day), Ok(hour))) => format!("2026-05-{day:02}T{hour:02}:00:00"),
        _ => cell.into(),
    };
    text.lines().map(|line| line.trim().split('|').map(cell).collect::<Vec<_>>().join("|") + "\n").collect()
}

fn store_of(texts: &[&str]) -> Store {
    store_of_files(&texts.iter().map(|text| ("input.txt", *text)).collect::<Vec<_>>())
}

/// From each file's name and text.
pub fn store_of_files(files: &[(&str, &str)]) -> Store {
    let mut store = Store::new(|_| 0);
    for (number, (name, text)) in (0..).zip(files) {
        let mut loading = Loading::begin(SourceId { file: number, member: 0 }, name, name, 1 << 20, &mut store);
        loading.feed(text.as_bytes(), &mut store);
        loading.finish(None, &mut store);
    }
    store.rebuild();
    store
}

/// The hours, CPUs and nodes of each segment of the only job's only attempt.
fn segments(files: &[&str]) -> Vec<String> {
    let (store, mut history) = (store_of(files), History::default());
    let attempts = store.replay(0, &mut history).attempts();
    assert_eq!((store.jobs.len(), attempts.len()), (1, 1));
    let describe = |segment: Segment| {
        let cpus = segment.resources.cpus.map_or("?".into(), |cpus| cpus.to_string());
        let nodes = segment.node_list.map_or("?", |list| store.pool().raw(list));
        format!("{} h, {cpus} on {nodes}", segment.run_seconds.unwrap() / 3600)
    };
    attempts[0].segments().map(describe).collect()
}

#[test]
fn each_resize_begins_a_segment_in_any_order_of_rows() {
    let header = "JobID|State|Submit|Start|End|Elapsed|AllocCPUS|NodeList";
    let rows = [
        "1|RUNNING|1 9|1 10|Unknown|01:00:00|128|n[1-4]",
        "1|RESIZING|1 9|1 10|1 12|02:00:00|128|n[1-4]",
        "1|RESIZING|1 12|1 12|1 15|03:00:00|64|n[1-2]",
        "1|COMPLETED|1 15|1 15|1 16|01:00:00|32|n1",
    ];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let text = table(&format!("{header}\n{}", order.map(|row| rows[row]).join("\n")));
        assert_eq!(segments(&[&text, &text]), ["2 h, 128 on n[1-4]", "3 h, 64 on n[1-2]", "1 h, 32 on n1"]);
        assert_job!(load(text).only_job(), { "run_seconds": 6 * 3600, "wait_seconds": 3600 });
    }
    let untimed = "JobID|State|Elapsed|AllocCPUS\n1|RESIZING|02:00:00|128\n1|COMPLETED|05:00:00|32\n";
    assert_eq!(segments(&[untimed]), ["2 h, 128 on ?", "5 h, 32 on ?"]);
}

#[test]
fn scontrol_shows_a_resize_by_its_resize_time() {
    let poll = |rest: &str| {
        format!(
            "JobId=1 JobName=a\n   UserId=ada(1) JobState=RUNNING\n   \
             SubmitTime=2026-05-01T09:00:00 StartTime=2026-05-01T10:00:00\n   {rest}\n\n"
        )
    };
    let before = poll("RunTime=01:00:00 NodeList=n[1-4] NumCPUs=128");
    let after = poll("RunTime=07:00:00 ResizeTime=2026-05-01T12:00:00 NodeList=n1 NumCPUs=32");
    assert_eq!(segments(&[&before, &after]), ["2 h, 128 on n[1-4]", "5 h, 32 on n1"]);
    assert_eq!(segments(&[&after]), ["2 h, ? on ?", "5 h, 32 on n1"]);
}

#[test]
fn json_spells_a_requeued_or_resized_row_as_pending() {
    let first = Job::plain(1);
    for (flag, gap, attempts, runs) in [("REQUEUED", 200, 2, 1), ("RESIZING", 0, 1, 2)] {
        let second = Job { submit: first.end(), start: first.end() + gap, ..first.clone() };
        let mut row = first.sacct_json();
        row["state"]["current"] = serde_json::json!(["PENDING", flag]);
        let loaded = load(invent::json_document([row, second.sacct_json()].into_iter()));
        assert_job!(loaded.only_job(), { "attempts": attempts, "run_seconds": first.run * runs });
    }
}

#[test]
fn steps_sorted_away_from_their_row_find_their_attempt() {
    let timed = "JobID|State|Submit|Start|End|MaxRSS\n7|COMPLETED|1 11|1 12|1 19|\n7|NODE_FAIL|1 9|1 10|1 11|
        7.batch|COMPLETED|1 12|1 12|1 19|2G\n7.batch|CANCELLED|1 10|1 10|1 11|60G";
    let untimed = "JobID|State|MaxRSS\n7|NODE_FAIL|\n7|COMPLETED|\n7.batch|CANCELLED|60G\n7.batch|COMPLETED|2G";
    for text in [timed, untimed] {
        assert_job!(load(table(text)).only_job(), { "attempts": 2, "peak_memory_bytes": 2_u64 << 30 });
    }
}

#[test]
fn daily_dumps_that_cut_a_run_at_midnight_are_joined() {
    // A dump made later shows the final state on every day.
    for state in ["RUNNING", "COMPLETED"] {
        let days = [
            format!("7|{state}|1 9|1 10|2 0|14:00:00"),
            format!("7|{state}|1 9|2 0|3 0|1-00:00:00"),
            "7|COMPLETED|1 9|3 0|3 6|06:00:00".into(),
        ];
        for order in [&[0, 1, 2][..], &[2, 1, 0], &[0, 2]] {
            let dump = |day: &usize| table(&format!("JobID|State|Submit|Start|End|Elapsed\n{}", days[*day]));
            assert_job!(load(order.iter().map(dump).collect::<String>()).only_job(), {
                "attempts": 1, "run_seconds": 44 * 3600, "wait_seconds": 3600, "end": "2026-05-03T06:00:00"
            });
        }
    }
    let without_submit = table("JobID|State|Start|End\n7|RUNNING|1 10|2 0\n7|COMPLETED|2 0|2 6");
    assert_job!(load(without_submit).only_job(), { "attempts": 1, "run_seconds": 20 * 3600 });
}

#[test]
fn an_id_used_again_is_another_job() {
    let count = |first: &str, second: &str| {
        load(table(&format!("JobID|JobName|State|Submit|End\n5|{first}|1 9|1 10\n5|{second}"))).jobs().len()
    };
    assert_eq!(count("a|COMPLETED", "a|FAILED|2 9|2 10"), 1);
    assert_eq!(count("a|COMPLETED", "b|FAILED|2 9|2 10"), 2);
    assert_eq!(count("a|COMPLETED", "a|FAILED|31 11|31 12"), 2);
    assert_eq!(count("a|REQUEUED", "b|FAILED|2 9|2 10"), 1);
    assert_eq!(load("JobID|JobName|State\n5|a|COMPLETED\n5|b|FAILED\n").jobs().len(), 2);
}

#[test]
fn jobs_of_one_cluster_share_its_clock() {
    let in_utc = |job: &Job| Job { submit: job.submit - 7200, start: job.start - 7200, ..job.clone() }.sacct_json();
    let (first, second) = (Job::plain(1), Job::plain(2));
    let loaded = Loaded::new(|_| 9 * 3600)
        .with("a", invent::json_document([in_utc(&first), in_utc(&second)].into_iter()))
        .with("b", second.scontrol(second.end()));
    assert_job!(loaded.jobs()[0], { "start": stamp(first.start), "time_zone": "cluster" });
}

#[test]
fn a_tres_list_without_gpus_gives_none_unless_some_are_asked_for() {
    let gpus = |columns: &str, cells: &str| {
        load(format!("JobID|State|{columns}\n1|COMPLETED|{cells}\n")).only_job()["gpus"].as_u64()
    };
    assert_eq!(gpus("AllocCPUS", "4"), None);
    assert_eq!(gpus("AllocTRES|SubmitLine", "cpu=4,node=2|sbatch -p gpu run.sh"), Some(0));
    assert_eq!(gpus("AllocTRES|ReqGRES", "cpu=4,node=2|gpu:2"), Some(4));
    assert_eq!(gpus("AllocTRES|SubmitLine", "cpu=4,node=2|sbatch --gres=gpu:2 run.sh"), Some(4));
    assert_eq!(gpus("AllocTRES|SubmitLine", "cpu=4,node=2|srun --gpus-per-socket=1 a.out"), None);
}

#[test]
fn accounting_s_reason_is_a_past_one() {
    let reasons = |reason: &str| {
        let store = store_of(&[&format!("JobID|State|Reason|Timelimit\n1|PENDING|{reason}|UNLIMITED\n")]);
        let mut history = History::default();
        let attempt = store.replay(0, &mut history).latest_attempt();
        assert!(attempt.is_unlimited);
        (attempt.reason.is_some(), attempt.past_reason.is_some())
    };
    assert_eq!(reasons("JobHeldUser"), (false, true));
    assert_eq!(reasons("DependencyNeverSatisfied"), (true, false));
}

#[test]
fn an_address_names_the_same_job_as_files_come_and_go() {
    let of = |user: &str| invent::sacct([&Job { user: user.into(), ..Job::plain(1) }]);
    let user_at = |loaded: &Loaded, address: &str| {
        let overview = format!("{:?}", loaded.try_ask(OverviewQuery { job: address.into() }));
        ["zora", "adele", "mira"].into_iter().find(|user| overview.contains(user))
    };
    let users = |loaded: &Loaded| ["1", "1~1", "1~2"].map(|address| user_at(loaded, address));
    let loaded = load(of("zora")).with("a", of("adele"));
    assert_eq!(users(&loaded), [Some("zora"), Some("adele"), None]);
    loaded.session.remove_files(|file| file == 0);
    loaded.session.commit();
    let loaded = loaded.with("b", of("mira"));
    assert_eq!(users(&loaded), [None, Some("adele"), Some("mira")]);
    assert_eq!(users(&loaded.with("again", of("zora"))), [Some("zora"), Some("adele"), Some("mira")]);
}

fn with_attempt<T>(text: &str, read: impl Fn(&Attempt) -> T) -> T {
    read(&store_of(&[&table(text)]).replay(0, &mut History::default()).latest_attempt())
}

/// In MiB.
fn peak(text: &str) -> (u64, Basis) {
    with_attempt(text, |attempt| attempt.usage.peak.map(|peak| (peak.bytes >> 20, peak.basis)).unwrap())
}

#[test]
fn only_steps_that_overlap_add_up() {
    let of = |rows: &str| peak(&format!("JobID|Start|End|NTasks|MaxRSS\n1|1 1|1 9||\n{rows}"));
    assert_eq!(of("1.0|1 1|1 4|1|300M\n1.1|1 4|1 9|1|400M"), (400, Basis::Total));
    assert_eq!(of("1.0|1 1|1 5|1|300M\n1.1|1 4|1 7|1|400M\n1.2|1 6|1 9|1|100M"), (700, Basis::UpperEstimate));
    assert_eq!(of("1.batch|1 1|1 9|1|900M\n1.0|1 1|1 9|1|900M"), (1800, Basis::UpperEstimate));
    assert_eq!(of("1.batch|1 1|1 9|1|255M\n1.extern|1 1|1 9|1|300M\n1.0|1 1|1 9|1|900M"), (900, Basis::Total));
    assert_eq!(of("1.extern|1 1|1 9|1|999M\n1.0|1 1|1 9|1|300M\n1.1|1 1|1 9|1|300M"), (999, Basis::Total));
    assert_eq!(of("1.0|1 1|1 9||300M\n1.1|1 1|1 9||300M"), (600, Basis::LargestTask));
}

#[test]
fn steps_with_no_times_add_up_only_if_they_must_have_overlapped() {
    let of = |time: &str| {
        peak(&format!(
            "JobID|State|Elapsed|NTasks|MaxRSS\n1|FAILED|01:00:00||\n1.0|FAILED|{time}|1|3M\n1.1|FAILED|{time}|1|4M"
        ))
        .0
    };
    assert_eq!([of("00:30:00"), of("00:50:00")], [4, 7]);
    assert_eq!(peak("JobID|MaxRSS|NTasks\n1.0|3M|1\n1.1|4M|1").0, 7);
}

#[test]
fn gpu_use_adds_up_over_steps_that_overlap() {
    let percent = |second_start: &str, gpus: u8| {
        let text = format!(
            "JobID|Start|End|AllocTRES|TRESUsageInTot\n1|1 1|1 9|gres/gpu={gpus}|
             1.0|1 1|1 5||gres/gpuutil=97\n1.1|{second_start}|1 9||gres/gpuutil=99"
        );
        with_attempt(&text, |attempt| (attempt.usage.gpu_percent.unwrap(), attempt.usage.is_gpu_estimate))
    };
    assert_eq!([percent("1 1", 2), percent("1 1", 1), percent("1 5", 2)], [(196, true), (100, true), (99, false)]);
}

#[test]
fn without_srun_cpu_time_covers_only_the_first_node() {
    let is_partial =
        |rows: &str| with_attempt(&format!("JobID|State|NNodes\n{rows}"), |attempt| attempt.usage.is_cpu_of_first_node);
    assert!(is_partial("1|COMPLETED|2\n1.batch|COMPLETED|1"));
    assert!(!is_partial("1|COMPLETED|2\n1.batch|COMPLETED|1\n1.0|COMPLETED|2"));
    assert!(!is_partial("1|COMPLETED|1\n1.batch|COMPLETED|1"));
}

#[test]
fn a_step_fails_by_its_own_fault_and_not_by_its_job_s_end() {
    for (job, step, has_failed) in [
        ("COMPLETED", "CANCELLED|0:11|1 9", true),
        ("COMPLETED", "CANCELLED|0:10|1 5", true),
        ("COMPLETED", "CANCELLED|0:9|1 5", true),
        ("COMPLETED", "CANCELLED|0:9|1 9", false),
        ("COMPLETED", "CANCELLED by 2001|0:9|1 5", false),
        ("COMPLETED", "FAILED|1:0|1 9", true),
        ("TIMEOUT", "CANCELLED|0:15|1 9", false),
        ("TIMEOUT", "FAILED|1:0|1 9", false),
        ("TIMEOUT", "FAILED|143:0|", false),
        ("TIMEOUT", "CANCELLED|0:11|1 5", true),
        ("CANCELLED", "OUT_OF_MEMORY|0:125|1 9", true),
    ] {
        let text = format!("JobID|State|ExitCode|End\n1|{job}|0:0|1 9\n1.0|{step}");
        assert_eq!(with_attempt(&text, |attempt| Step::all(attempt).any(|it| it.has_failed())), has_failed, "{text}");
    }
}

#[test]
fn samples_of_a_task_s_siblings_make_no_jobs() {
    let job = Job::plain(504);
    let poll = job.poll(job.start + 60).replace("JobId=504", "JobId=504 ArrayJobId=500 ArrayTaskId=4");
    let recording = poll + "JobID|MaxRSS|NTasks\n501.batch|1G|1\n504.batch|4G|1\n500.batch|7G|1\n";
    assert_job!(load(&recording).only_job(), { "id": "500_4", "peak_memory_bytes": 4_u64 << 30 });
    let jobs = load(&recording).with("b", "JobID|JobIDRaw|State\n500_1|501|RUNNING\n").jobs();
    assert_job!(jobs[0], { "id": "500_1", "peak_memory_bytes": 1 << 30 });
    assert_eq!(jobs.len(), 2);
}
