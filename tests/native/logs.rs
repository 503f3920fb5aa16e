//! Job logs: Slurm's messages in them, and which job they belong to.

use crate::invent::{Job, stamp};
use crate::loaded::load;
use crate::{assert_has, assert_job};
use jobscope::session::job::TimelineQuery;

#[test]
fn a_message_for_the_job_ends_it_and_one_for_a_step_does_not() {
    let (job, at) = (Job::plain(8), stamp(Job::plain(8).start + 100));
    let after = |message: String| load(job.scontrol(job.start + 1) + " 41%|████      |\r" + &message + "\n");
    for (cause, state, event) in [
        ("", "CANCELLED", "Log: cancelled"),
        (" DUE TO TIME LIMIT", "TIMEOUT", "Log: time limit"),
        (" DUE TO PREEMPTION", "PREEMPTED", "Log: preempted"),
        (" DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS", "NODE_FAIL", "Log: node failure"),
    ] {
        let loaded = after(format!("slurmstepd: error: *** JOB 8 ON node100 CANCELLED AT {at}{cause} ***"));
        assert_job!(loaded.only_job(), { "state": state, "end": at, "run_seconds": 100 });
        assert_has(loaded.ask(TimelineQuery { job: "8".into(), view: None, width: 1200, chosen: None }), event);
    }
    let of_step = after(format!("slurmstepd: error: *** STEP 8.0 ON node100 CANCELLED AT {at} ***"));
    assert_job!(of_step.only_job(), { "state": "RUNNING", "end": null });
}

#[test]
fn a_record_can_start_behind_a_progress_bar() {
    let job = Job::plain(8);
    assert_job!(load(format!("epoch 1\n 10%|█|\r 20%|██|{}loss=0.3\n", job.scontrol(job.start + 9))).only_job(), { "run_seconds": 9 });
}

#[test]
fn an_oom_kill_is_a_finding() {
    let job = Job { state: "FAILED", exit: (1, 0), ..Job::plain(8) };
    let log = "slurmstepd: error: Detected 1 oom_kill event in StepId=8.batch. Some of the step tasks have been OOM Killed.\n";
    assert_has(&load(job.scontrol(job.end())).with("x", log).overview(8).findings[0], "killed in step batch");
}

#[test]
fn a_log_attaches_by_the_id_in_its_name_or_by_the_job_s_path() {
    let job = Job { state: "FAILED", exit: (1, 0), ..Job::plain(8) };
    let log = "Traceback (most recent call last):\n  File \"a.py\", line 3\n    f()\nKeyError: 'rate'\ndone\n";
    let record = job.scontrol(job.end());
    for (record, name) in
        [(record.clone(), "logs/train_8.err"), (record.replace("slurm-8.out", "output.txt"), "output.txt")]
    {
        let loaded = load(record).with(name, log);
        let overview = loaded.overview(8);
        assert_eq!(loaded.problems(), [""; 0]);
        assert_eq!(overview.logs[0].lines.last(), Some(&(5, "done".into())));
        assert_eq!(overview.findings[0].quote.as_deref(), Some("KeyError: 'rate'"));
    }
}

#[test]
fn a_log_of_another_job_says_how_to_get_that_job() {
    let loaded = load(Job::plain(8).sacct_json().to_string()).with("slurm-9.out", "hello\n");
    assert!(loaded.overview(8).logs.is_empty());
    assert_has(loaded.problems(), "sacct -P -D -o ALL -j 9");
}

#[test]
fn what_a_script_or_a_program_prints_is_no_problem() {
    let log = "JobId=8\nWorkDir=/scratch/ada\nJobName=a Partition=gpu\nNodeName=n1 Arch=x86_64\n   AllocTRES=cpu=4\n\
               {\"meta\": 1, \"loss\": NaN}\n{\"jobs\": [{\"name\": \"a\"}]}\n";
    assert_eq!(load(Job::plain(8).sacct_json().to_string()).with("slurm-8.out", log).problems(), [""; 0]);
}
