//! What people paste into a ticket: seff, mail subjects, scripts and sbatch's refusals.

use crate::invent::{self, Job};
use crate::loaded::load;
use crate::{assert_has, assert_job};
use jobscope::read::LOOKAHEAD;
use jobscope::read::item::{DocumentKind, ScriptText};
use jobscope::store::Store;
use jobscope::store::loading::Loading;
use jobscope::store::record::SourceId;
use jobscope::store::source::Source;
use std::ops::RangeInclusive;

const SEFF: &str = "Job ID: 14
Cluster: pond
User/Group: ada/staff
State: FAILED (exit code 3)
Nodes: 2
Cores per node: 2
CPU Utilized: 00:10:00
CPU Efficiency: 20.00% of 00:50:00 core-walltime
Job Wall-clock time: 00:10:00
Memory Utilized: 2.00 GB
Memory Efficiency: 12.50% of 16.00 GB
";
const SCRIPT: &str = "#!/bin/bash\n#SBATCH --time=10\n\necho 'command not found' \\\n  > out.txt\n";

fn read(text: &str) -> Source {
    let mut store = Store::new(|_| 0);
    let mut loading = Loading::begin(SourceId { file: 0, member: 0 }, "paste", "paste", LOOKAHEAD, &mut store);
    loading.feed(text.as_bytes(), &mut store);
    loading.finish(None, &mut store);
    store.sources.remove(0)
}

/// Of a text that must have no problems.
fn source(text: &str) -> Source {
    let source = read(text);
    assert_eq!(source.problems().collect::<Vec<_>>(), [], "{text}");
    source
}

fn scripts(text: &str) -> Vec<(RangeInclusive<u32>, ScriptText)> {
    source(text).scripts().map(|(document, script)| (document.lines.clone(), script.clone())).collect()
}

#[test]
fn seff_is_read_alone_in_prose_and_many_to_a_file() {
    let quoted: String = SEFF.lines().map(|line| format!("> {line}\r\n\r\n")).collect();
    for text in [SEFF.into(), format!("Job ID: 14\nstarting\n{SEFF}Thanks: Ada\n"), quoted] {
        assert_job!(load(text).only_job(), {
            "id": "14", "user": "ada", "state": "FAILED", "exit_status": 3, "nodes": 2, "cpus": 5, "run_seconds": 600,
            "cpu_seconds": 600, "peak_memory_bytes": 2_u64 << 30, "memory_bytes": 16_u64 << 30
        });
    }
    let task = SEFF.replace("Job ID: 14", "Job ID: 25\nArray Job ID: 20_3");
    let jobs = load(format!("{SEFF}{task}")).jobs();
    assert_eq!([&jobs[0]["id"], &jobs[1]["id"]], ["14", "20_3"]);
}

#[test]
fn seff_s_figures_are_not_used_where_they_mislead() {
    let with_state = |state| load(SEFF.replace("FAILED (exit code 3)", state)).only_job();
    assert_job!(with_state("FAILED (exit code 0)"), { "state": "FAILED", "exit_status": null });
    assert_job!(with_state("RUNNING"), { "cpu_seconds": null, "peak_memory_bytes": null, "run_seconds": 600 });
    let estimated = load(SEFF.replace("2.00 GB", "2.00 GB (estimated maximum)"));
    assert_job!(estimated.only_job(), { "peak_memory_basis": "upper_estimate" });
    assert_has(load(&SEFF[..SEFF.find("State").unwrap()]).problems(), "seff's report on job 14 has no state");
}

#[test]
fn accounting_beats_seff_and_a_later_state_beats_the_queue() {
    let job = Job::plain(14);
    let accounting = invent::sacct([&job]);
    let seff = SEFF.replace("ada/", &format!("{}/", job.user)).replace("Cluster: pond\n", "");
    let both = load(seff).with("queue", "JOBID ST TIME\n14 R 1:38\n").with("sacct", &accounting).only_job();
    let alone = load(accounting).only_job();
    for key in ["state", "attempts", "cpus", "run_seconds", "cpu_seconds", "peak_memory_bytes", "memory_bytes"] {
        assert_eq!(both[key], alone[key], "{key}");
    }
}

#[test]
fn a_mail_s_subject_is_a_job() {
    let subject = "Subject: Fwd: Slurm Job_id=80 Name=Ended runs Failed, Run time 1-01:00:00, FAILED, ExitCode 3\n";
    for text in [subject.into(), subject.replace(" Run time", "\n Run time"), subject.replace(" Failed", "\n Failed")] {
        assert_job!(load(text).only_job(), { "id": "80", "name": "Ended runs", "state": "FAILED", "exit_status": 3, "run_seconds": 90_000 });
    }
    let began = "Slurm Array Task Job_id=11_3 (25) Name=sweep Began, Queued time 00:02:10\n";
    assert_job!(load(began).only_job(), { "id": "11_3", "state": "RUNNING", "run_seconds": null });
    let ended = "Slurm Array Task Job_id=11_3 (25) Name=sweep Failed, Run time 01:00:09, TIMEOUT, ExitCode 0\n";
    assert_job!(load(format!("{ended}{began}")).only_job(), { "state": "TIMEOUT", "exit_status": null, "attempts": 1 });
}

#[test]
fn a_script_s_file_is_kept_as_written() {
    let text = SCRIPT.replace('\n', "\r\n");
    let whole = ScriptText { text: text.clone().into(), is_whole_file: true, job: None, path: None };
    assert_eq!(scripts(&text), [(1..=5, whole)]);
    assert!(source(&text).logs[0].log.tail.is_empty());
}

#[test]
fn a_script_in_a_paste_ends_where_other_text_starts() {
    let paste = format!("My script:\n\n{SCRIPT}\nThe log says:\nkilled\n");
    let quoted: String = paste.lines().map(|line| format!("> {line}\r\n")).collect();
    for text in [&paste, &quoted, &format!("My script:\n```bash\n{SCRIPT}```\nkilled\n")] {
        let [(lines, script)] = &scripts(text)[..] else { panic!("{text}") };
        assert_eq!((lines, script.text.as_written(), script.is_whole_file), (&(3..=7), SCRIPT, false), "{text}");
    }
    let source = source(&paste);
    let log = source.documents().iter().find(|document| document.kind == DocumentKind::Log).unwrap();
    assert_eq!((&log.lines, source.logs[0].log.tail.len()), (&(1..=10), 2));
}

#[test]
fn the_commands_around_a_script_give_its_job_and_path() {
    let job_of = |script: &ScriptText| script.job.unwrap().to_string();
    let (_, script) =
        &scripts(&format!("ada@head:~$ cat fit.sh\n{SCRIPT}ada@head:~$ sbatch fit.sh\nSubmitted batch job 9\n"))[0];
    assert_eq!((job_of(script), script.path.clone()), ("9".into(), Some("fit.sh".into())));
    assert_eq!(job_of(&scripts(&format!("$ scontrol write batch_script 7 -\n{SCRIPT}"))[0].1), "7");

    let stored = scripts(&format!(
        "Batch Script for 11_0\n--------\n{SCRIPT}\nBatch Script for 11_1\n--------\n#!/bin/sh\nhostname\n"
    ));
    let found: Vec<_> = stored.iter().map(|(lines, script)| (lines.clone(), job_of(script))).collect();
    assert_eq!(found, [(3..=7, "11_0".into()), (11..=12, "11_1".into())]);
}

#[test]
fn each_refusal_of_sbatch_is_one_item() {
    let refusal = "sbatch: error: Memory specification can not be satisfied\n\
                   sbatch: error: Batch job submission failed: Requested node configuration is not available\n";
    let source = source(&format!("$ sbatch a.sh\n{refusal}{refusal}"));
    let found: Vec<_> = source.refusals().iter().map(|it| (it.lines.clone(), it.messages.len())).collect();
    assert_eq!(found, [(2..=3, 2), (4..=5, 2)]);
}

#[test]
fn a_script_that_slurm_did_not_store_is_named_as_the_cause() {
    assert_has(load("Batch Script for 4\n--------\nNONE\n").problems(), "did not store this job's script");
}

#[test]
fn damaged_pastes_never_panic() {
    let whole = format!(
        "JOBID PARTITION     NAME ST  TIME NODELIST(REASON)\n   41       gpu   my fit PD  0:00 (Priority)\n{SEFF}\
         Batch Script for 4\n-----\n{SCRIPT}$ cat a\n{SCRIPT}sbatch: error: Batch job submission failed: no\n\
         JOBID,NAME,ST\n1,a,R\nSlurm Job_id=8 Name=a Ended, Run time 00:00:01, COMPLETED, ExitCode 0\n\
         $ sacct -n -j 5 -o State%6,Elapsed\nFAILED   00:00:01 \n$ sacct -nP -o JobID,State\n6|FAILED\n\
         JobId=7 JobName=a\n...\n   JobState=PENDING ...\n"
    );
    let scraps =
        ["é", "解", " ", "\n", "\t", "\r", "> ", "```", "(", ")", ",", "\"", "\u{a0}", "\x1b[m", "99999999999", "-"];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = whole.clone();
        for _ in 0..rng.usize(1..25) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..4));
            text.replace_range(start..end, scraps[rng.usize(..scraps.len())]);
        }
        let source = read(&text);
        assert!(
            source.records() > 0 || source.problems().next().is_some() || source.scripts().next().is_some(),
            "{text}"
        );
    }
}
