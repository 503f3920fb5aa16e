//! Verdicts and findings. Those of the samples and recordings are pinned in `snapshots/`.

use crate::invent::{self, Job, date};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, assert_lacks, fixtures};
use jobscope::session::documents::DocumentsQuery;
use jobscope::session::export::ReplyQuery;
use jobscope::session::files::{SourceQuery, SourceText};
use jobscope::view::findings::Finding;
use serde_json::json;
use std::fmt::Write;

fn account(loaded: &Loaded) -> String {
    let mut text = String::new();
    for address in loaded.addresses(&filtered("")) {
        let overview = loaded.overview(&address);
        writeln!(text, "{}: {}", overview.id, overview.verdict).unwrap();
        for finding in overview.findings {
            let more: String =
                [finding.quote, finding.command].into_iter().flatten().map(|it| format!(" `{it}`")).collect();
            writeln!(text, "  [{}] {} {} Next: {}{more}", finding.topic, finding.text, finding.detail, finding.next)
                .unwrap();
            for evidence in finding.evidence {
                assert_is_on_its_line(loaded, &evidence.name, evidence.place);
            }
        }
        overview.advice.lines.iter().for_each(|line| writeln!(text, "  {line}").unwrap());
    }
    text
}

/// A field's name stands on the line that is cited for it or, in a table, in the header above a row with an id.
fn assert_is_on_its_line(loaded: &Loaded, name: &str, place: jobscope::store::record::Place) {
    let source: SourceText = loaded.ask(SourceQuery { place });
    let cited = source.lines.iter().position(|(number, _)| *number == place.line).unwrap();
    let line = &source.lines[cited].1;
    let is_key =
        line.contains(&format!("{name}=")) || line.contains(&format!("\"{}\"", name.rsplit('.').next().unwrap()));
    let is_header = |line: &str| line.contains("JobID") && line.to_lowercase().contains(&name.to_lowercase());
    let first_lines = loaded.ask(SourceQuery { place: jobscope::store::record::Place { line: 1, ..place } }).lines;
    let has_header = source.lines[..cited].iter().chain(&first_lines).any(|(_, line)| is_header(line));
    let is_cell = has_header
        && !line.contains("JobID")
        && line.contains(|c: char| c.is_ascii_digit())
        && !line.contains("JobId=");
    let is_from_slurm = ["slurmstepd", "Invalid job id"].iter().any(|sign| line.contains(sign));
    assert!(is_key || is_cell || (is_from_slurm && ["Message", "JobState"].contains(&name)), "{name} is not in {line}");
}

fn accounts(folder: &str) -> String {
    let entries = std::fs::read_dir(fixtures::path(folder)).unwrap().map(|entry| entry.unwrap());
    let mut names: Vec<_> =
        entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.retain(|name| !name.contains("sweep") && !name.starts_with("queue-") && name != "dates.json");
    names.sort();
    names
        .iter()
        .map(|name| format!("== {name}\n{}", account(&fixtures::open([format!("{folder}/{name}").as_str()]))))
        .collect()
}

#[test]
fn samples() {
    insta::assert_snapshot!(accounts("../../public/samples"));
}

#[test]
fn recordings() {
    insta::assert_snapshot!(["recorded", "recorded/logs", "recorded/forms"].map(accounts).concat());
}

#[test]
fn recorded_accounting() {
    insta::assert_snapshot!(accounts("recorded/sacct"));
}

fn findings(text: String) -> Vec<Finding> {
    load(text).overview(1).findings
}

#[test]
fn exit_codes_in_words() {
    for (exit, words) in [
        ((126, 0), "could not be run"),
        ((127, 0), "was not found"),
        ((137, 0), "SIGKILL"),
        ((139, 0), "segmentation fault"),
        ((0, 53), "could not open the job's output file"),
        ((0, 125), "at the 16 GiB memory limit"),
    ] {
        let job = Job { state: "FAILED", exit, ..Job::plain(1) };
        assert_has(&findings(job.scontrol(job.end()))[0].text, words);
    }
}

#[test]
fn telling_lines() {
    let job = Job { state: "FAILED", exit: (1, 0), ..Job::plain(1) };
    for (line, words) in [
        ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB", "more than the GPU had free"),
        ("run.sh: line 4: pyhton: command not found", "could not be found"),
        ("OSError: [Errno 122] Disk quota exceeded", "quota"),
    ] {
        let finding =
            &load(job.scontrol(job.end())).with("slurm-1.out", format!("a\n{line}\nb\n")).overview(1).findings[0];
        assert_has(&finding.text, words);
        assert_eq!((finding.quote.as_deref(), finding.quoted_from.as_ref().unwrap().place.line), (Some(line), 2));
    }
}

#[test]
fn one_busy_core_of_many() {
    let with_cpu_time = |cpu_seconds| findings(invent::sacct([&Job { cpu_seconds, ..Job::plain(1) }]));
    assert_has(with_cpu_time(3500), "1.0 of its 8 cores busy, as a program with one thread does");
    assert_lacks(with_cpu_time(20_000), "cores busy");
}

/// Ten samples, a minute apart.
fn sampled(job: &Job, kib: fn(i64) -> i64, more: &str) -> Vec<Finding> {
    let poll = |minute: i64| {
        format!(
            "{}\n{}{}",
            date(job.start + minute * 60),
            job.scontrol(job.start + minute * 60),
            job.sstat(kib(minute), minute * 400, more)
        )
    };
    findings((1..=10).map(poll).collect())
}

#[test]
fn an_idle_gpu() {
    let job = Job { gpus: 1, ..Job::plain(1) };
    assert_has(sampled(&job, |_| 1000, ",gres/gpuutil=0"), "no sample shows more than 0% use");
    assert_lacks(sampled(&job, |_| 1000, ",gres/gpuutil=60"), "no sample shows");
    assert_lacks(sampled(&job, |_| 1000, ""), "no sample shows");
}

#[test]
fn memory_still_climbing_says_when_it_would_reach_the_limit() {
    let job = Job::plain(1);
    assert_has(sampled(&job, |minute| minute << 20, ""), "Memory fills in about 6 min");
    assert_lacks(sampled(&job, |minute| if minute < 9 { 1 << 20 } else { 9 << 20 }, ""), "Memory fills");
}

#[test]
fn a_wait_that_no_capture_saw_has_no_reason() {
    let job = Job { start: Job::plain(1).submit + 600, ..Job::plain(1) };
    assert_has(findings(job.poll(job.end())), "The reason is not recorded");
    assert_has(
        findings([60, 180, 5000].map(|age| job.poll(job.submit + age)).concat()),
        "for at least 2 min: other jobs rank higher (Priority)",
    );
}

#[test]
fn each_state_has_a_verdict_of_its_own() {
    let mut seen = std::collections::HashMap::new();
    for state in jobscope::slurm::state::State::ALL {
        let verdict = load(invent::sacct([&Job { state: state.name(), ..Job::plain(1) }])).overview(1).verdict;
        assert!(verdict.ends_with('.'), "{verdict}");
        assert_eq!(seen.insert(verdict.clone(), state.name()), None, "{} is also “{verdict}”", state.name());
    }
}

fn cause_of(loaded: &Loaded) -> serde_json::Value {
    loaded.only_job()["cause"].clone()
}

#[test]
fn the_cause_comes_from_the_evidence_and_not_from_the_state() {
    let traceback = "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\nKeyError: 'rate'\n";
    let completed = load(invent::sacct([&Job::plain(1)])).with("slurm-1.out", traceback);
    let expected = json!({ "kind": "program", "quote": "KeyError: 'rate'", "file": "slurm-1.out", "line": 3 });
    assert_eq!(cause_of(&completed), expected);
    assert_has(completed.overview(1).verdict, "Slurm says Completed, but it failed with a program error");
    assert_eq!(completed.overview(1).advice.lines, [""; 0]);

    for (state, exit, kind) in [
        ("COMPLETED", (0, 0), None),
        ("FAILED", (1, 0), None),
        // sacct prints 255 as 127.
        ("FAILED", (127, 0), None),
        ("FAILED", (0, 11), Some("crash")),
        ("OUT_OF_MEMORY", (0, 125), Some("memory")),
        ("NODE_FAIL", (0, 0), Some("cluster")),
    ] {
        let cause = cause_of(&load(invent::sacct([&Job { state, exit, ..Job::plain(1) }])));
        assert_eq!((cause["kind"].as_str(), cause["quote"].as_str()), (kind, None), "{state} {exit:?}");
    }
}

#[test]
fn a_known_cause_silences_the_guesses() {
    let record = "JobID|State|ExitCode|Elapsed\n1|FAILED|1:0|00:00:01\n";
    assert_has(load(record).overview(1).findings, "Died at once");
    let with_log = load(record).with("slurm-1.out", "ModuleNotFoundError: No module named 'scipy'\n");
    assert_lacks(with_log.overview(1).findings, "Died at once");
}

#[test]
fn a_step_that_crashed_is_in_a_completed_job_s_verdict() {
    let loaded = load("JobID|JobName|State|ExitCode\n1|a|COMPLETED|0:0\n1.0|solver|CANCELLED|0:11\n");
    assert_has(&loaded.only_job()["verdict"], "but a step failed. Step 0 solver failed with signal 11");
    assert_eq!(cause_of(&loaded)["kind"], "crash");
}

#[test]
fn accounting_s_reason_is_a_past_one() {
    let header = "JobID|State|Reason|Submit|Eligible|Start|End\n";
    let released = format!("{header}1|PENDING|JobHeldUser|2026-03-02T08:00:00|2026-03-02T08:05:00|Unknown|Unknown\n");
    assert_lacks(load(released).overview(1), "scontrol release");

    let times = "2026-03-02T08:00:00|2026-03-02T08:02:00|2026-03-02T20:02:00|2026-03-02T21:00:00";
    let queued = findings(format!("{header}1|COMPLETED|Dependency|{times}\n"));
    assert_has(&queued, "2 min until it was eligible, then 12 h in the queue");
    assert_has(&queued, "fit into gaps sooner");
}

#[test]
fn a_job_that_does_nothing_for_three_minutes_may_be_hung() {
    let job = Job::plain(1);
    let verdict = |busy_minutes: i64| {
        let poll = |minute: i64| {
            let (now, worked) = (job.start + minute * 60, minute.min(busy_minutes));
            let row = format!("1.batch|1|cpu=00:{worked:02}:00,fs/disk={},mem=1G", worked << 30);
            format!("{}\n{}JobID|NTasks|TRESUsageInTot\n{row}\n", date(now), job.scontrol(now))
        };
        load((1..=10).map(poll).collect::<String>()).overview(1)
    };
    assert_has(verdict(7).verdict, "it may be hung");
    assert_lacks(verdict(7), "cores busy");
    assert_lacks(verdict(8).verdict, "hung");
}

#[test]
fn an_ignored_directive_leads_the_verdict_and_the_reply() {
    let script = "#!/bin/bash\n#SBATCH --time=0:30\nmodule load x\n#SBATCH --time=24:00:00\n#SBATCH --mem=64G\n./run\n";
    let record =
        "JobID|JobName|State|Elapsed|Timelimit|AllocTRES\n1|run.sh|TIMEOUT|00:01:20|00:01:00|cpu=1,mem=2G,node=1\n";
    let loaded = load(record).with("run.sh", script);
    assert_job!(loaded.only_job()["cause"], { "kind": "script", "file": "run.sh", "line": 4 });
    assert_job!(loaded.only_job()["next_request"], { "time_seconds": 86_400, "memory_bytes": 64_u64 << 30 });
    let reply = loaded.ask(ReplyQuery { job: "1".into() });
    assert_has(&reply, "--time=24:00:00 came after a command and was ignored");
    assert!(reply.contains("#SBATCH --time=24:00:00\n    #SBATCH --mem=64G"), "{reply}");
    ["more time", "Jobscope"].iter().for_each(|words| assert_lacks(&reply, words));
}

#[test]
fn the_samples_show_what_they_promise() {
    let open = |folder: &str, names: &[&str]| {
        let paths: Vec<_> = names.iter().map(|name| format!("../../public/samples/{folder}/{name}")).collect();
        let loaded = fixtures::open(paths.iter().map(String::as_str));
        assert_eq!(loaded.problems(), [""; 0]);
        loaded
    };
    let failed = open("failed", &["sacct.txt", "slurm-48120.out", "finetune.sbatch"]);
    assert_eq!(cause_of(&failed)["kind"], "gpu_memory");
    assert!(failed.overview(48120).script.is_some());
    assert_has(open("pipeline", &["sacct.txt", "align-2_3.out"]).overview(5).verdict, "2_3");
    assert!(open("cluster", &["sacct.txt", "sinfo.txt"]).jobs().len() > 500);
}

#[test]
fn a_refusal_is_explained_whoever_printed_it_and_is_no_job() {
    for (text, words) in [
        (
            "salloc: error: QOSMaxSubmitJobPerUserLimit\nsalloc: error: Job submit/allocate failed: Job violates\n",
            "TooManyJobs",
        ),
        ("srun: error: Unable to allocate resources: Requested node configuration is not available\n", "NoNodeFits"),
        ("I get `sbatch: error: Invalid --mem specification` each time.\n", "BadMemory"),
    ] {
        let loaded = load(text);
        assert_eq!((loaded.jobs().len(), loaded.ask(DocumentsQuery).refusals.len()), (0, 1), "{text}");
        assert_has(jobscope::slurm::sbatch::Refusal::classify(text.lines()), words);
    }
}

#[test]
fn a_framed_seff_report_and_a_wrapped_squeue_are_read() {
    let seff = "# Job ID:   9\n# State:   COMPLETED (exit code 0)\n# Cores:   8\n\
                # CPU Efficiency:  50.00% of 00:08:00 core-walltime\n# Wall-clock time: 00:01:00\n";
    assert_job!(load(seff).only_job(), { "id": "9", "cpus": 8, "run_seconds": 60 });
    let squeue = "             JOBID PARTITION     NAME     USER ST       TIME  NODES\nNODELIST(REASON)\n               \
                  463      main     post      ada PD       0:00      1\n(Resources)\n";
    assert_job!(load(squeue).only_job(), { "id": "463", "reason": "Resources" });
}
