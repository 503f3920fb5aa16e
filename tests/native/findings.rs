//! Verdicts and findings. Those of the samples and recordings are pinned in `snapshots/`.

use crate::invent::{self, Job, date};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_lacks, fixtures};
use jobscope::session::files::{SourceQuery, SourceText};
use jobscope::view::findings::Finding;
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
        ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB", "GPU ran out of memory"),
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
