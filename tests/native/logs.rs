//! Job logs: Slurm's messages in them, and which job they belong to.

use crate::invent::{Job, stamp};
use crate::loaded::{Loaded, load};
use crate::merge::store_of_files;
use crate::{assert_has, assert_job};
use jobscope::session::job::TimelineQuery;
use jobscope::store::Store;
use jobscope::store::record::SourceId;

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
        assert_has(crate::log_view::last_rows(&loaded, overview.logs[0]), "done");
        assert_eq!(overview.findings[0].quote.as_deref(), Some("KeyError: 'rate'"));
    }
}

#[test]
fn what_a_script_or_a_program_prints_is_no_problem() {
    let log = "JobId=8\nWorkDir=/scratch/ada\nJobName=a Partition=gpu\nNodeName=n1 Arch=x86_64\n   AllocTRES=cpu=4\n\
               {\"meta\": 1, \"loss\": NaN}\n{\"jobs\": [{\"name\": \"a\"}]}\n";
    assert_eq!(load(Job::plain(8).sacct_json().to_string()).with("slurm-8.out", log).problems(), [""; 0]);
}

const ERROR: &str = "Traceback (most recent call last):\n  File \"a.py\", line 3\nKeyError: 'rate'\n";

/// Each job's address, and its logs' names.
fn logs_by_job(store: &Store) -> Vec<String> {
    let describe = |index: usize| {
        let names: Vec<_> = store.logs_of(index).map(|(source, _)| source.name.as_written()).collect();
        format!("{}: {}", store.jobs[index].address(), names.join(" "))
    };
    (0..store.jobs.len()).map(describe).collect()
}

/// The same, for a table and some logs that each end in an error.
fn placed(table: &str, names: &[&str]) -> Vec<String> {
    let files: Vec<_> = names.iter().map(|name| (*name, ERROR)).chain([("table.txt", table)]).collect();
    logs_by_job(&store_of_files(&files))
}

#[test]
fn a_log_alone_is_a_job_of_unknown_state() {
    let loaded = Loaded::new(|_| 0).with("slurm-9.out", ERROR).with("slurm-9.err", "");
    assert_job!(loaded.only_job(), { "id": "9", "state": null, "run_seconds": null });
    assert_eq!(loaded.problems(), [""; 0]);
    assert_has(loaded.everything(), "KeyError");
    assert_has(load(ERROR).everything(), "KeyError");
    assert_eq!(load("Dear all,\nthe cluster is down on Monday.\n").jobs().len(), 0);
    assert_eq!(placed("JobID|State\n8|FAILED\n", &["slurm-9.out"]), ["8: ", "9: slurm-9.out"]);
}

#[test]
fn a_log_with_no_id_goes_to_the_only_job_that_ran() {
    assert_eq!(placed("JobID|State\n8123456|FAILED\n", &["net_1024.log", "paste"]), ["8123456: net_1024.log paste"]);
    assert_eq!(placed("JobID|State\n8|PENDING\n", &["train.log"]), ["log-1: train.log", "8: "]);
    assert_eq!(placed("", &["slurm-8.out", "train.log"]), ["8: slurm-8.out train.log"]);
}

#[test]
fn logs_with_no_id_keep_their_addresses_until_the_user_gives_them_to_a_job() {
    let mut store = store_of_files(&[("a.log", ERROR), ("b.log", ERROR), ("t", "JobID|State\n1|FAILED\n2|FAILED\n")]);
    store.remove_files(|file| file == 0);
    store.rebuild();
    assert_eq!(logs_by_job(&store), ["log-2: b.log", "1: ", "2: "]);
    assert_eq!(store.find("log-2"), Some(0));

    let log = SourceId { file: 1, member: 0 };
    assert!(!store.attach(log, "3"));
    assert!(store.attach(log, "2"));
    store.rebuild();
    assert_eq!(logs_by_job(&store), ["1: ", "2: b.log"]);
    store.remove_files(|file| file == 2);
    store.rebuild();
    assert_eq!(logs_by_job(&store), ["log-2: b.log"]);
}

#[test]
fn a_paste_gives_its_log_lines_to_its_one_job() {
    let paste = format!("JobID|State\n8|FAILED\n\n{ERROR}");
    assert_eq!(
        logs_by_job(&store_of_files(&[("paste", &paste), ("t", "JobID|State\n9|FAILED\n")])),
        ["8: paste", "9: "]
    );
}

#[test]
fn a_task_s_log_attaches_though_its_messages_give_only_its_own_number() {
    let log = "slurmstepd: error: *** STEP 8034.0 ON n1 CANCELLED AT 2026-05-02T09:40:00 ***\n";
    let store = store_of_files(&[("slurm-8030_3.out", log), ("t", "JobID|State\n8030_3|FAILED\n8030_9|FAILED\n")]);
    assert_eq!(logs_by_job(&store), ["8030_3: slurm-8030_3.out", "8030_9: "]);
}

#[test]
fn logs_attach_under_the_names_that_people_and_pipelines_give_them() {
    let table = "JobID|JobIDRaw|JobName|State|WorkDir\n\
        1230|1230|a|FAILED|/w\n\
        8030_3|8034|a|FAILED|/w\n\
        9001|9001|nf-ALIGN|FAILED|/scratch/work/3f/9c01ab\n\
        9002|9002|cromwell_1a2b3c4d_align|FAILED|/scratch/wf/1a2b3c4d-77/call-align/shard-1\n\
        9003|9003|cromwell_1a2b3c4d_merge|FAILED|\n";
    for (name, job) in [
        ("fit_8034.out", "8030_3"),
        ("fit_1230_4294967294.out", "1230"),
        ("fit_20260502_1230.log", "1230"),
        ("fit_2026-05-02_10-30-00_1230.log", "1230"),
        ("logs/1230/stderr", "1230"),
        ("1230_0_log.err", "1230"),
        ("8030_3_0_log.err", "8030_3"),
        (".snakemake/slurm_logs/rule_align/s2/1230.log", "1230"),
        ("work/3f/9c01ab/.command.log", "9001"),
        ("work/77/00aa11/.command.log", "log-1"),
        ("1a2b3c4d-77/call-align/shard-1/execution/stderr", "9002"),
        ("1a2b3c4d-77/call-align/shard-2/execution/stderr", "log-1"),
        ("1a2b3c4d-77/call-merge/execution/stderr", "9003"),
    ] {
        assert_has(placed(table, &[name]), &format!("\"{job}: {name}\""));
    }
}

#[test]
fn the_spool_path_gives_a_log_its_id() {
    let log = "/var/spool/slurmd/job00123/slurm_script: line 4: fit: command not found\n";
    assert_eq!(
        logs_by_job(&store_of_files(&[("paste", log), ("t", "JobID|State\n8|FAILED\n")])),
        ["8: ", "123: paste"]
    );
}

fn script(job_name: &str) -> String {
    format!("#!/bin/bash\n#SBATCH --job-name={job_name}\n#SBATCH --time=10\n./fit\n")
}

/// For each job, the name of the file that has its script. The loose scripts follow.
fn scripts(files: &[(&str, &str)]) -> String {
    let store = store_of_files(files);
    let of_jobs = (0..store.jobs.len()).map(|job| store.script_of(job).map_or("-", |it| it.source.name.as_written()));
    let loose = store.loose_scripts().map(|script| script.source.name.as_written());
    of_jobs.chain(["|"]).chain(loose).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_script_attaches_by_id_file_name_or_job_name() {
    let table = "JobID|JobName|User|State|SubmitLine\n\
        1_0|fit|ada|FAILED|sbatch --array=0-1 run.sh\n1_1|fit|ada|FAILED|sbatch --array=0-1 run.sh\n\
        2|other|ada|FAILED|sbatch run.sh\n3|x|ada|FAILED|sbatch -J x run.sh\n4|plot|ada|FAILED|\n";
    let with = |name: &str, text: &str| scripts(&[("t", table), (name, text)]);
    assert_eq!(with("run.sh", &script("fit")), "run.sh run.sh - run.sh - |");
    assert_eq!(with("p.sh", &script("plot")), "- - - - p.sh |");
    assert_eq!(with("q.sh", &script("none")), "- - - - - | q.sh");
    assert_eq!(with("b", &format!("Batch Script for 2\n-----\n{}", script("fit"))), "- - b - - |");

    let shared = "JobID|JobName|User|State\n1|fit|ada|FAILED\n2|fit|bob|FAILED\n";
    assert_eq!(scripts(&[("t", shared), ("a.sh", &script("fit"))]), "- - | a.sh");
}

#[test]
fn a_ticket_s_script_and_log_go_to_the_job_in_detail_and_not_to_the_queue() {
    let ticket = format!(
        "My script:\n\n{}\nThe log says:\n\n{ERROR}\n$ squeue --me\n\
         JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n   \
         12      main     tune      ada  R       1:38      1 node1\n\
         $ sacct -P -j 14\nJobID|State\n14|FAILED\n",
        script("fit")
    );
    let store = store_of_files(&[("ticket", &ticket)]);
    assert_eq!(logs_by_job(&store), ["12: ", "14: ticket"]);
    assert_eq!(store.job_in_detail(), Some(1));
    assert_eq!(scripts(&[("ticket", &ticket)]), "- ticket |");
}

#[test]
fn the_errors_of_slurm_s_commands_make_no_log() {
    let job = Job::plain(8);
    let recording = job.poll(job.end()) + "sstat: error: No steps running for job 8\n";
    assert_eq!(logs_by_job(&store_of_files(&[("job-8.txt", &recording)])), ["8: "]);
    assert_eq!(load("slurm_load_jobs error: Invalid job id specified\n").jobs().len(), 0);
}
