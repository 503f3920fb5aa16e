//! Pasted tickets: people's words around the logs, and several logs in one paste.

use crate::loaded::{Loaded, load};
use crate::{assert_has, assert_job, assert_lacks};
use jobscope::session::export::ReplyQuery;
use jobscope::session::job::JobInDetailQuery;
use serde_json::{Value, json};

const KEY_ERROR: &str = "Traceback (most recent call last):\n  File \"a.py\", line 3\nKeyError: 'rate'\n";

fn table(rows: &str) -> String {
    format!("kim@head:~$ sacct -P\nJobID|State|ExitCode\n{rows}\n")
}

fn reply(loaded: &Loaded, job: &str) -> String {
    loaded.ask(ReplyQuery { job: job.into() })
}

fn queue(rows: &str) -> String {
    format!("$ squeue --me\nJOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n{rows}\n")
}

/// Each job's id, with the kind and line of a cause that a log gives.
fn causes(loaded: &Loaded) -> Vec<String> {
    let describe = |job: &Value| {
        let (id, cause) = (job["id"].as_str().unwrap_or("?"), &job["cause"]);
        match cause["line"].as_u64() {
            Some(line) => format!("{id} {} {line}", cause["kind"].as_str().unwrap()),
            None => id.into(),
        }
    };
    loaded.jobs().iter().map(describe).collect()
}

#[test]
fn what_people_write_is_no_cause() {
    for prose in [
        "I feared that it would run out of memory.",
        "Did it run out of memory?",
        "My labmate saw \"Disk quota exceeded\" on Monday.",
        "The run before this one ended in a segmentation fault.",
        "I am asking because the run that came before this one was stopped by a\nsegmentation fault.",
    ] {
        for before in ["", "$ cat slurm-70.out\ndone\n"] {
            let loaded = load(format!("Hello,\n\n{}{before}\n{prose}\nThanks\nKim\n", table("70|COMPLETED|0:0")));
            assert_job!(loaded.only_job(), { "state": "COMPLETED", "cause": null });
            assert_eq!(loaded.overview(70).logs.is_empty(), before.is_empty(), "{prose}");
        }
    }
}

#[test]
fn a_program_s_sentences_are_kept() {
    for message in [
        "There are not enough slots available in the system to satisfy the 8 slots",
        "Fatal error:\nI cannot find the topology",
        "Could not open the mesh, permission denied; do you own the file?",
    ] {
        let loaded = load(format!("{}\n{message}\n", table("70|FAILED|1:0")));
        assert_has(&loaded.only_job()["cause"]["quote"], message.lines().last().unwrap());
    }
    let own_file = load(table("70|FAILED|1:0")).with("slurm-70.out", "I ran out of memory in the solver\n");
    assert_eq!(causes(&own_file), ["70 memory 1"]);
}

#[test]
fn a_message_inside_a_sentence_is_quoted_alone() {
    let message = "slurmstepd: *** JOB 70 CANCELLED AT 2026-05-02T09:40:00 DUE TO TIME LIMIT on n4 ***";
    let job =
        load(format!("I left it overnight and it ended with \"{message}\". I had asked for a week.\n")).only_job();
    assert_job!(job, { "state": "TIMEOUT" });
    assert_eq!(job["cause"]["quote"], message);

    let message = "srun: error: n4: task 0: Out Of Memory";
    let job = load(format!("Each time I start it the log shows {message}, what should I change?\n")).only_job();
    assert_eq!(job["cause"]["quote"], message);
}

#[test]
fn each_file_that_a_paste_shows_finds_its_own_job() {
    let missing = "/var/spool/slurmd/job00082/slurm_script: line 4: ./fit: No such file or directory\n";
    let jobs = table("80_1|COMPLETED|0:0\n80_2|FAILED|127:0\n80_3|FAILED|1:0");
    for heading in ["[kim@head run]$ cat NAME", "$ tail -n 200 /home/kim/NAME", "==> NAME <=="] {
        let show = |task: u32| heading.replace("NAME", &format!("fit_80_{task}.log"));
        let paste = format!("{}\nok\n{}\n{missing}{}\n{KEY_ERROR}{jobs}", show(1), show(2), show(3));
        assert_eq!(causes(&load(paste)), ["80_1", "80_2 missing_file 4", "80_3 program 8"], "{heading}");
    }
}

#[test]
fn a_shown_task_is_not_a_second_job_under_its_own_number() {
    let log = "slurmstepd: error: *** JOB 82 ON n1 CANCELLED AT 2026-05-02T09:40:00 DUE TO TIME LIMIT ***";
    let paste = format!("$ cat slurm-80_2.out\n{log}\n{}", table("80_1|COMPLETED|0:0\n80_2|TIMEOUT|0:0"));
    assert_eq!(causes(&load(paste)), ["80_1", "80_2 time_limit 2"]);
}

#[test]
fn a_shown_file_is_not_the_log_of_another_job_in_the_paste() {
    let job = table("70|FAILED|1:0");
    assert_eq!(causes(&load(format!("$ cat slurm-71.out\n{KEY_ERROR}{job}"))), ["70", "71 program 4"]);
    assert_eq!(causes(&load(format!("$ cat train.log\n{KEY_ERROR}{job}"))), ["70 program 4"]);
    assert_eq!(causes(&load(format!("$ cat fit.out\ncat: fit.out: No such file or directory\n{job}"))), ["70"]);
}

#[test]
fn lines_that_name_another_job_are_that_job_s() {
    let paste = "slurmstepd: error: Detected 1 oom_kill event in StepId=70.0. Some of the step tasks have been OOM Killed.\n\
        srun: error: n1: task 4: Out Of Memory\n\n\
        srun: error: n2: task 9: Bus error\n\
        slurmstepd: error: *** STEP 71.0 ON n2 CANCELLED AT 2026-05-02T09:40:00 ***\n";
    assert_eq!(causes(&load(paste)), ["70 memory 1", "71 crash 4"]);

    let other = "/var/spool/slurmd/job00071/slurm_script: line 4: fit: command not found\n";
    assert_eq!(causes(&load(format!("{other}{}", table("70|FAILED|1:0")))), ["70", "71 environment 1"]);
}

#[test]
fn messages_that_a_mail_has_wrapped_are_read_whole() {
    let memory = "slurmstepd: error: StepId=70.batch exceeded memory limit\r\n(2048 > 1024), being killed\r\n";
    let ending = "slurmstepd: error: *** JOB 70 ON node1 CANCELLED AT\r\n2026-05-02T09:40:00";
    let paste = format!("$ cat slurm-70.out\r\n{memory}{ending} ***\r\n{memory}{}", table("70|FAILED|0:0"));
    assert_eq!(causes(&load(paste)), ["70 memory 2"]);
    assert_job!(load(format!("{ending} DUE TO TIME LIMIT ***\r\n")).only_job(), { "state": "TIMEOUT" });
}

#[test]
fn a_long_pasted_log_keeps_its_last_error() {
    let steps: String = (0..1500).map(|step| format!("step {step} loss 0.3\n")).collect();
    let paste = format!("{}{steps}{KEY_ERROR}I think it ran out of memory.\n", table("70|FAILED|1:0"));
    assert_eq!(causes(&load(paste)), ["70 program 1506"]);
}

#[test]
fn a_pasted_command_overrides_the_script() {
    let script = "#!/bin/bash\n#SBATCH --mem=4G\n./fit\n";
    let kill = "slurmstepd: error: Detected 1 oom_kill event in StepId=70.batch.\n";
    let advised = |command: &str| {
        let job = load(format!("Hello,\n\n{command}\n\n{script}\n{kill}")).only_job();
        job["next_request"]["memory_bytes"].as_u64().unwrap() >> 30
    };
    for command in [
        "$ sbatch --mem=100G fit.sh\nSubmitted batch job 70",
        "kim@head:~$ sbatch -p long \\\n  --mem 100G fit.sh\nsbatch: no account given\nSubmitted batch job 70",
        "$ sbatch --mem=8G fit.sh\nSubmitted batch job 69\n$ sbatch --parsable --mem=100G fit.sh\n70",
        "sbatch --mem=100G fit.sh",
    ] {
        assert!(advised(command) > 100, "{command}");
    }
    assert_eq!(advised("$ sbatch --mem=100G fit.sh\nSubmitted batch job 71"), 5);
    assert_eq!(advised("Should I try sbatch --mem=100G fit.sh?"), 5);
}

#[test]
fn a_pasted_command_names_the_job_of_the_error_below_it() {
    let command = "$ sbatch fit.sh\nSubmitted batch job 70\n";
    assert_eq!(causes(&load(format!("{command}{KEY_ERROR}"))), ["70 program 5"]);
    assert_eq!(causes(&load(format!("{KEY_ERROR}{command}"))), ["? program 3"]);
}

fn stuck_chain() -> Loaded {
    let commands = "$ sbatch -d afterok:70 b.sh\nSubmitted batch job 71\n\
        $ sbatch --array=1-3 --dependency=afterok:71 c.sh\nSubmitted batch job 72\n";
    let waiting =
        queue("71 main b kim PD 0:00 1 (DependencyNeverSatisfied)\n72_[1-3] main c kim PD 0:00 1 (Dependency)");
    load(format!("{commands}{waiting}{}", table("70|TIMEOUT|0:0")))
}

#[test]
fn pasted_commands_give_dependencies() {
    let loaded = stuck_chain();
    let roots: Vec<Value> = loaded.jobs().iter().map(|job| job["blocked_by"].clone()).collect();
    assert_eq!(roots, [json!(null), json!("70"), json!("70")]);
    assert_has(reply(&loaded, "72_[]"), "Will never start: 70");
}

#[test]
fn the_writer_s_name_is_hidden_however_the_ticket_gives_it() {
    let error = "/var/spool/slurmd/job00070/slurm_script: line 8: ./quill_run.sh: Permission denied";
    for ticket in [
        "ERROR\n\n-- \nDr. Tamsin Quill\nDepartment of Physics\n",
        "ERROR\n\nThanks,\n-- \nTamsin Quill, PhD student\n",
        "Hi, this is Tamsin Quill from the Varga group.\n\nERROR\n\nTel +44 20 7946 0000\n",
        "ERROR\n\nWhat am I doing wrong?\nQuill\n",
        "Hi,\nmy job fails.\n\nERROR\n\nTamsin Quill\nPhD student, Varga lab\n",
        "My job fails.\n\nERROR\n\n- Quill\n\n",
    ] {
        let loaded = load(ticket.replace("ERROR", error));
        assert_has(reply(&loaded, "70"), "./quill_run.sh");
        let shown = loaded.hiding().everything().to_lowercase();
        ["tamsin", "quill", "varga", "7946"].iter().for_each(|name| assert_lacks(&shown, name));
    }
}

#[test]
fn a_program_s_last_word_is_no_name() {
    for (text, word) in [("My job stops.\n\nKilled\n", "Killed"), ("step 1\n\nConverged\n", "Converged")] {
        assert_has(load(format!("{KEY_ERROR}{text}")).hiding().everything(), word);
    }
}

#[test]
fn a_log_is_not_of_a_job_that_never_started() {
    let waiting = queue("70 main fit kim PD 0:00 1 (Priority)");
    for records in [&waiting, &table("70|PENDING|0:0")] {
        assert_eq!(causes(&load(format!("{KEY_ERROR}{records}"))), ["? program 3", "70"]);
        assert_eq!(causes(&load(format!("$ cat fit.log\n{KEY_ERROR}{records}"))), ["? program 4", "70"]);
    }
    let requeued = load(waiting).with("slurm-70.out", KEY_ERROR);
    assert_eq!(causes(&requeued), ["70"]);
    assert_has(reply(&requeued, "70"), "Job 70 (fit): Waiting.");
}

#[test]
fn an_error_beside_several_jobs_finds_its_own() {
    let (one_failed, both_failed) = (table("70|COMPLETED|0:0\n71|FAILED|1:0"), table("70|FAILED|1:0\n71|FAILED|1:0"));
    assert_eq!(causes(&load(format!("{KEY_ERROR}{one_failed}"))), ["70", "71 program 3"]);
    assert_eq!(causes(&load(format!("{KEY_ERROR}{both_failed}"))), ["? program 3", "70", "71"]);
    for heading in ["slurm-71.out says:", "New log (logs/slurm-71.out):", "and my slurm-71.out has"] {
        assert_eq!(causes(&load(format!("{heading}\n{KEY_ERROR}{both_failed}"))), ["70", "71 program 4"], "{heading}");
    }
    let old = "Old log:\nslurmstepd: error: Detected 1 oom_kill event in StepId=70.batch.\n";
    let paste = format!("{old}\nNew log (slurm-71.out):\n{KEY_ERROR}{both_failed}");
    assert_eq!(causes(&load(paste)), ["70 memory 2", "71 program 7"]);
}

#[test]
fn a_blocked_chain_is_mended_at_its_root_and_cancelled_whole() {
    let loaded = stuck_chain();
    assert_has(reply(&loaded, "70"), "2 jobs in the queue depend on this run");
    assert_has(reply(&loaded, "72_[]"), "Will never start: 70 timed out.");
    assert_has(reply(&loaded, "71"), "First give 70 more time");
    ["70", "71", "72_[]"].iter().for_each(|job| assert_has(reply(&loaded, job), "scancel 71 72"));

    let sample = load(include_str!("../../public/samples/pipeline/sacct.txt"))
        .with("align-2_3.out", include_str!("../../public/samples/pipeline/align-2_3.out"));
    assert_has(reply(&sample, "4"), "First give 2_3 more memory");
    assert_has(reply(&sample, "4"), "scancel 3 4 5");
}

const TIME_LIMIT: &str = "slurmstepd: error: *** JOB 70 ON n1 CANCELLED AT 2026-05-02T09:40:00 DUE TO TIME LIMIT ***\n";

#[test]
fn a_reply_has_all_that_the_next_run_needs() {
    let script = "#!/bin/bash\n#SBATCH -t 0:20\nmodule load fit\n#SBATCH --mem=32G\n#SBATCH -t 12:00:00\nfit\n";
    let log = format!("/run/slurmd/job00070/slurm_script: line 3: module: command not found\n{TIME_LIMIT}");
    let record = "JobID|State|Elapsed|Timelimit|AllocTRES\n70|TIMEOUT|00:01:10|00:01:00|cpu=1,mem=2G,node=1\n";
    assert_eq!(
        reply(&load(format!("{script}\n{log}\n$ sacct -P\n{record}")), "70"),
        "Job 70: Your -t 12:00:00 came after a command and was ignored.\n\n\
        The job had a limit of 1 min from -t 0:20, and ran out of time. --mem=32G was ignored too.\n\n\
        Move every #SBATCH line above the first command, which is on line 3. \
        Delete -t 0:20 from line 2, since the last line for an option wins.\n\n\
        For the next run, use:\n\n    #SBATCH --time=12:00:00\n    #SBATCH --mem=32G\n\n\
        The next run will also hit this error from the log: \
        “/run/slurmd/job00070/slurm_script: line 3: module: command not found”. \
        The job's shell has no module command, so no module was loaded. \
        Make #!/bin/bash -l the script's first line, which sets that command up on most clusters.\n"
    );
}

#[test]
fn a_reply_quotes_the_line_to_change() {
    let conda = "#!/bin/bash\n#SBATCH -n 1\nconda activate fit\nfit\n\n\
        $ cat slurm-70.out\nCondaError: Run 'conda init' before 'conda activate'\n";
    assert_has(reply(&load(conda), "70"), "before “conda activate fit”");
    let looped = "#!/bin/bash\n#SBATCH -n 1\nfor f in *; do\n  fit $f &\ndone\n\n\
        $ sacct -P\nJobID|State|Elapsed\n70|COMPLETED|00:00:02\n";
    assert_has(reply(&load(looped), "70"), "after the loop that runs “fit $f &”");
}

#[test]
fn a_reply_does_not_send_its_reader_to_the_administrators() {
    let held = queue("70 main fit kim PD 0:00 1 (launch failed requeued held)");
    [held, table("70|NODE_FAIL|0:0")]
        .iter()
        .for_each(|paste| assert_lacks(reply(&load(paste), "70"), "administrators"));
    jobscope::read::errors::signatures::all().for_each(|signature| assert_lacks(signature.advice, "administrators"));
}

/// The reply to a script of job 70 and what is pasted under it, and the corrected script.
fn answer(script: &str, evidence: &str) -> (String, String) {
    let loaded = load(format!("#!/bin/bash\n{script}\n\n{evidence}\n"));
    let correction = loaded.overview(70).script.unwrap().correction;
    (reply(&loaded, "70"), correction.map(|it| it.text).unwrap_or_default())
}

#[test]
fn tasks_that_ran_as_one_process_become_its_cpus() {
    let record = "$ sacct -P\nJobID|State|Elapsed|TotalCPU|AllocTRES\n70|COMPLETED|02:00:00|01:59:00|cpu=8,node=1";
    let (reply, corrected) = answer("#SBATCH --ntasks=8\nRscript fit.R", record);
    assert_has(reply, "Write --ntasks=1 --cpus-per-task=8");
    assert_has(corrected, "#SBATCH --ntasks=1 --cpus-per-task=8");
    assert_has(answer("#SBATCH --ntasks=8\n./solver", record).0, "For MPI, start the program with srun.");
}

#[test]
fn advice_fits_what_the_script_has() {
    let preempted = TIME_LIMIT.replace("TIME LIMIT", "PREEMPTION");
    assert_lacks(answer("#SBATCH --requeue\n./fit", &preempted).0, "add --requeue");
    assert_has(answer("#SBATCH --no-requeue\n./fit", &preempted).0, "add --requeue");

    let no_gpu = "$ cat slurm-70.out\nRuntimeError: No CUDA GPUs are available";
    let (reply, corrected) = answer("#SBATCH -p gpu\npython fit.py", no_gpu);
    assert_has(reply, "Your script asks for no GPU.");
    assert_eq!(corrected, "#!/bin/bash\n#SBATCH -p gpu\n#SBATCH --gres=gpu:1\npython fit.py\n");
    assert_lacks(answer("#SBATCH -G 1\npython fit.py", no_gpu).0, "asks for no GPU");

    let slots = "$ cat slurm-70.out\nThere are not enough slots available in the system to satisfy the 8";
    let (reply, corrected) = answer("#SBATCH -c 8\nmpirun -np 8 ./fit", slots);
    assert_has(reply, "Write --ntasks=8 in place of -c 8.");
    assert_eq!(corrected, "#!/bin/bash\n#SBATCH --ntasks=8\nmpirun -np 8 ./fit\n");
    assert_lacks(answer("#SBATCH -c 8\nmpirun -np 2 ./fit", slots).0, "--ntasks");
}

#[test]
fn an_unknown_module_is_the_cause_wherever_it_is_pasted() {
    let library = "./fit: error while loading shared libraries: libmpi.so.40: cannot open shared object file\n";
    let module = "Lmod has detected the following error: The following module(s) are unknown: \"mpi/4\"\n";
    let failed = table("70|FAILED|127:0");
    assert_eq!(causes(&load(format!("{module}{library}{failed}"))), ["70 environment 1"]);
    assert_eq!(causes(&load(format!("{library}\nMy log starts with:\n{module}{failed}"))), ["70 environment 4"]);
}

#[test]
fn the_recorded_tickets_get_replies_that_can_be_sent() {
    let replies = ["ticket-1", "ticket-2"].map(|name| {
        let loaded = load(crate::fixtures::text(&format!("pasted/{name}.txt")));
        reply(&loaded, &loaded.ask(JobInDetailQuery).unwrap())
    });
    insta::assert_snapshot!(replies.join("\n-----\n"));
}

#[test]
fn after_thousands_of_like_lines_each_command_and_error_is_still_seen() {
    let progress: String = (1000..4000).map(|step| format!("step {step} of 4000, mean_error=0.{step}\n")).collect();
    let submitted: String = (11..14)
        .map(|id| format!("$ sbatch --dependency=afterok:{} next.sh\nSubmitted batch job {id}\n", id - 1))
        .collect();
    let loaded =
        load(format!("{}{progress}{submitted}", table("10|FAILED|1:0\n11|PENDING|\n12|PENDING|\n13|PENDING|")));
    assert_job!(loaded.jobs()[3], { "id": "13", "blocked_by": "10" });

    let loaded =
        Loaded::new(|_| 0).with("slurm-7.out", format!("{progress}step 4000 of 4000, Bus error (core dumped)\n"));
    assert_eq!(causes(&loaded), ["7 crash 3001"]);
}
