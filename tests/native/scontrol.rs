//! `scontrol show job`, beyond what the recordings cover.

use crate::invent::{self, Job, NEW_YEAR, date, stamp};
use crate::loaded::load;
use crate::{assert_has, assert_job, fixtures};
use jobscope::slurm::date;

#[test]
fn every_recorded_spelling_of_date_is_read_as_written() {
    let spellings: Vec<serde_json::Value> = serde_json::from_str(&fixtures::text("recorded/dates.json")).unwrap();
    for spelling in spellings {
        let offset: i64 = spelling["utc_offset"].as_str().unwrap().parse().unwrap();
        let written = spelling["epoch"].as_i64().unwrap() + offset / 100 * 3600 + offset % 100 * 60;
        let read = date::parse(spelling["printed"].as_str().unwrap()).map(|date| date.time.to_string());
        assert_eq!(read, Some(stamp(written)), "{spelling}");
    }
}

#[test]
fn a_record_from_slurm_17_11() {
    let record = "JobId=77 JobName=old style
   UserId=ada(5001) GroupId=staff(900) MCS_label=N/A
   Priority=1 Nice=0 Account=(null) QOS=normal
   JobState=FAILED Reason=NonZeroExitCode Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=2:0
   RunTime=00:10:00 TimeLimit=01:00:00 TimeMin=N/A
   SubmitTime=2018-03-01T10:00:00 EligibleTime=2018-03-01T10:00:00
   StartTime=2018-03-01T10:05:00 EndTime=2018-03-01T10:15:00 Deadline=N/A
   PreemptTime=None SuspendTime=None SecsPreSuspend=0
   Partition=gpu AllocNode:Sid=head:1
   NodeList=g[1-2]
   NumNodes=2 NumCPUs=8 NumTasks=2 CPUs/Task=4 ReqB:S:C:T=0:0:*:*
   TRES=cpu=8,mem=16G,node=2
   MinCPUsNode=4 MinMemoryCPU=2G MinTmpDiskNode=0
   Gres=gpu:k80:2 Reservation=(null)
   Command=/home/ada/a.sh
   WorkDir=/home/ada
";
    assert_job!(load(record).only_job(), {
        "name": "old style", "account": null, "exit_status": 2, "wait_seconds": 300, "nodes": 2, "gpus": 4,
        "memory_bytes": 16_u64 << 30
    });
}

#[test]
fn a_forecast_is_not_an_event() {
    let job = Job::plain(1);
    assert_job!(load(job.poll(job.submit + 5)).only_job(), { "state": "PENDING", "start": null, "end": null, "wait_seconds": null });
    assert_job!(load(job.poll(job.start + 5)).only_job(), { "state": "RUNNING", "end": null, "exit_status": null });
}

#[test]
fn an_unknown_field_is_kept() {
    let job = Job::plain(1);
    let loaded = load(job.scontrol(job.end()).replace("Nice=0", "Nice=0 Flavour=mint"));
    assert_eq!(loaded.only_job()["fields"]["Flavour"], "mint");
}

#[test]
fn a_poll_of_the_whole_queue_keeps_its_jobs_apart() {
    let jobs: Vec<_> = (1..=30).map(|id| Job { run: i64::from(id) * 10, ..Job::plain(id) }).collect();
    let round = |now| jobs.iter().fold(date(now) + "\n", |text, job| text + &job.scontrol(now));
    let read = load((0..12).map(|poll| round(NEW_YEAR + poll * 30)).collect::<String>()).jobs();
    assert_eq!(read.len(), 30);
    for (read, job) in read.iter().zip(&jobs) {
        assert_job!(read, { "snapshots": 12, "state": "COMPLETED", "run_seconds": job.run });
    }
}

#[test]
fn a_poll_that_ends_in_invalid_job_id_says_that_the_job_is_over() {
    let job = Job::plain(1);
    let tail = format!("{}\nslurm_load_jobs error: Invalid job id specified\n", date(job.end() + 400));
    let loaded = load(job.poll(job.start + 60) + &tail);
    assert_eq!(loaded.problems(), [""; 0]);
    assert_job!(loaded.only_job(), { "state": "RUNNING", "end": null });
    assert_has(loaded.overview(1).verdict, "It has ended since");
}

#[test]
fn a_reported_run_time_beats_a_subtraction_across_daylight_saving() {
    let job = Job { run: 7200, ..Job::plain(1) };
    let record = job.scontrol(job.end()).replace(&stamp(job.end()), &stamp(job.end() + 3600));
    assert_job!(load(record).only_job(), { "run_seconds": 7200, "end": stamp(job.end() + 3600) });
}

#[test]
fn the_recording_script_s_file_has_polls_samples_and_accounting() {
    let loaded = load(fixtures::sample("recorded"));
    assert_eq!(loaded.problems(), [""; 0]);
    // seff printed these two figures for the job.
    assert_job!(loaded.only_job(), { "state": "COMPLETED", "cpus": 4, "attempts": 1 });
    let figure = |key: &str| loaded.only_job()[key].as_f64().unwrap();
    assert_eq!(figure("cpu_seconds").round(), 329.0);
    assert_eq!(format!("{:.2} MB", figure("peak_memory_bytes") / 1024.0 / 1024.0), "842.62 MB");
}

#[test]
fn a_record_broken_at_a_terminal_s_edge_or_given_a_margin_reads_the_same() {
    let job = Job { user: "a".repeat(70), ..Job::plain(1) };
    let short = Job::plain(1);
    let broken = |text: String, width| {
        let pieces = text.lines().flat_map(|line| line.as_bytes().chunks(width)).map(|piece| [piece, b"\n"].concat());
        pieces.collect::<Vec<_>>().concat()
    };
    for width in [80, 97, 120, 211] {
        assert_eq!(
            load(broken(short.one_line(short.end()), width)).jobs(),
            load(short.one_line(short.end())).jobs(),
            "{width}"
        );
    }
    let record = job.scontrol(job.end());
    assert_eq!(load(broken(record.clone(), 97)).jobs(), load(&record).jobs());
    let record = short.scontrol(short.end());
    let numbered: String = record.lines().zip(5..).map(|(line, number)| format!("{number}: {line}\n")).collect();
    for changed in [numbered, record.replace("JobId=1 ", "JobId=1\n")] {
        assert_eq!((load(&changed).jobs(), load(&changed).problems()), (load(&record).jobs(), Vec::new()));
    }
}

#[test]
fn a_capture_flowed_into_one_line_keeps_its_use() {
    let (job, capture) = (Job::plain(1), Job::plain(1).capture(NEW_YEAR + 1820));
    let loaded = load(capture.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    assert_job!(loaded.only_job(), { "user": job.user, "peak_memory_bytes": 4_200_000 * 1024_i64, "run_seconds": 1800 });
}

#[test]
fn records_and_captures_run_together_on_one_line_are_all_read() {
    let [first, second] = [1, 2].map(Job::plain);
    let records = first.scontrol(first.end()) + &second.scontrol(second.start);
    for text in [&records, &fixtures::sample("190290")] {
        let loaded = load(text.split_whitespace().collect::<Vec<_>>().join(" "));
        assert_eq!((loaded.jobs(), loaded.problems()), (load(text).jobs(), vec![]));
    }
}

#[test]
fn a_capture_is_read_behind_line_numbers_and_file_names() {
    for text in &["190290", "380120"].map(fixtures::sample) {
        for margin in [|number| format!("{number:6}\t"), |_| "job.txt:".to_owned()] {
            let loaded =
                load(text.lines().zip(1..).map(|(line, number)| margin(number) + line + "\n").collect::<String>());
            assert_eq!((loaded.jobs(), loaded.problems()), (load(text).jobs(), vec![]));
        }
    }
}

#[test]
fn a_capture_s_usage_never_goes_to_another_job() {
    let other = Job::plain(77);
    let loaded = load(format!("JOB DETAILS FOR JOB 5\nMaxRAM=10.2G\n{}", other.scontrol(other.start)));
    assert_job!(loaded.only_job(), { "id": "77", "peak_memory_bytes": null });
    assert_has(loaded.problems(), "This capture of job 5 has no record after it");
}

#[test]
fn a_record_reads_the_same_after_other_jobs_as_alone() {
    let names = ["a", "", "two words", "UserId=x", "é", "`a`", &"long".repeat(30)];
    let named = |(job, name): (Job, &&str)| Job { name: name.to_string(), ..job };
    let jobs: Vec<_> = invent::jobs(2, 60).zip(names.iter().cycle()).map(named).collect();
    for write in [Job::scontrol, Job::one_line, Job::capture] {
        let polls = |job: &Job| [job.submit, job.start, job.end() - 1, job.end()].map(|now| write(job, now)).concat();
        let alone: Vec<_> = jobs.iter().map(|job| load(polls(job)).only_job()).collect();
        assert_eq!(load(jobs.iter().map(polls).collect::<String>()).jobs(), alone);
    }
}

#[test]
fn a_remark_inside_a_capture_is_not_its_usage() {
    let clean = fixtures::sample("190290");
    assert_eq!(load(clean.replace("MaxRAM=", "Note: I expected MaxRAM=99G\nMaxRAM=")).jobs(), load(&clean).jobs());
}

#[test]
fn a_record_shortened_with_dots_is_read_with_no_complaint() {
    for dots in ["...", "   [...]", "…", "<snip>"] {
        let record =
            |id| format!("JobId={id} JobName=heron\n{dots}\n   JobState=PENDING Reason=Priority {dots}\n{dots}\n");
        let whole = Job::plain(3);
        let loaded = load(record(1) + &record(2) + &whole.scontrol(whole.end()));
        assert_eq!((loaded.jobs().len(), loaded.problems()), (3, vec![]), "{dots}");
        assert_job!(loaded.jobs()[1], { "id": "2", "name": "heron", "state": "PENDING", "reason": "Priority", "user": null });
    }
}

#[test]
fn times_in_an_unknown_format_are_reported_once() {
    let odd = |id| Job::plain(id).scontrol(NEW_YEAR + 9000).replace(&stamp(Job::plain(id).start), "Thu-0020h");
    let loaded = load(Job::plain(1).scontrol(NEW_YEAR + 9000) + &odd(2) + &odd(3));
    assert_job!(loaded.jobs()[2], { "start": null });
    assert_eq!(loaded.problems().len(), 1);
    assert_has(loaded.problems(), "Times such as “Thu-0020h” can't be placed");
}

#[test]
fn a_date_in_an_unknown_locale_is_reported_and_the_last_one_is_not_used_for_it() {
    let job = Job::plain(1);
    for line in ["czw, 1 sty 2026, 00:00:10 CET", "to 1.1.2026 00.00.10 +0200"] {
        let loaded = load(format!("{line}\n{}", job.scontrol(job.submit + 10)));
        assert_job!(loaded.only_job(), { "state": "PENDING" });
        assert_has(loaded.problems(), &format!("input.txt:1: The date “{line}” is in a form"));
    }
}
