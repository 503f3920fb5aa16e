//! The exports, and users' text staying text in them.

use crate::invent::{self, Job};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_lacks, fixtures};
use jobscope::export::ListFormat;
use jobscope::export::report::ReportFormat;
use jobscope::session::export::{ReportQuery, Subject, SvgQuery};
use jobscope::session::list::LogPathsQuery;
use serde_json::Value;
use std::collections::HashMap;

fn named(name: &str) -> Loaded {
    let job = Job { name: name.into(), node: name.replace(' ', ""), state: "FAILED", exit: (1, 0), ..Job::plain(1) };
    load(job.scontrol(job.end()).replace("slurm-1.out", name))
}

fn report(loaded: &Loaded, format: ReportFormat) -> String {
    loaded.ask(ReportQuery { subject: Subject::Job("1".into()), format, hides_identities: false }).text
}

#[test]
fn an_export_in_many_parts_has_each_job_that_passes_the_filter_once() {
    let jobs: Vec<_> = invent::jobs(6, 6000).collect();
    let text = load(invent::sacct(&jobs)).export_list(ListFormat::Json, &filtered("state:completed"));
    let export: Value = serde_json::from_str(&text).unwrap();
    let ids: Vec<_> = export["jobs"].as_array().unwrap().iter().map(|job| job["id"].as_str().unwrap()).collect();
    assert!(text.len() > 3 << 20 && export["format"] == "jobscope" && export["version"] == 1);
    assert_eq!(
        ids,
        jobs.iter().filter(|job| job.state == "COMPLETED").map(|job| job.id.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn the_csv_s_columns_are_those_in_the_manual() {
    let csv = named("a").export_list(ListFormat::Csv, &filtered(""));
    let manual = include_str!("../../docs/exports.md");
    let header = csv.strip_prefix('\u{feff}').unwrap().lines().next().unwrap();
    assert_eq!(
        header.split(',').filter(|column| !manual.contains(&format!("`{column}`"))).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_formula_is_text_in_a_spreadsheet() {
    for (name, cell) in [
        ("=cmd|x", "'=cmd|x"),
        ("@SUM(1,2)", "\"'@SUM(1,2)\""),
        ("-1+\"a\"", "\"'-1+\"\"a\"\"\""),
        ("a;=1", "\"a;=1\""),
    ] {
        let csv = named(name).export_list(ListFormat::Csv, &filtered(""));
        assert!(csv.contains(&format!("\r\n1,{cell},ada,")), "{csv}");
    }
}

#[test]
fn markup_is_text_in_a_picture_and_in_a_report() {
    let loaded = named("<script>alert(1)</script>");
    for markup in [loaded.ask(SvgQuery { job: "1".into(), view: None }), report(&loaded, ReportFormat::Html)] {
        assert_has(&markup, "&lt;script&gt;");
        assert_lacks(&markup, "<script");
    }
    let markdown = report(&named("**a** [b](http://c) <i> `d`"), ReportFormat::Markdown);
    assert_eq!(markdown.lines().next(), Some(r"# Job 1 \*\*a\*\* \[b\](http\://c) \<i\> \`d\`"));
}

#[test]
fn a_command_offered_for_copying_expands_nothing() {
    let loaded = named("$(rm x)");
    assert_eq!(loaded.ask(LogPathsQuery { list: filtered(""), chosen: Vec::new() }).text, "'/scratch/ada/$(rm x)'");
    assert_has(loaded.overview(1).findings, "tail -n 50 -- '/scratch/ada/$(rm x)'");
}

/// Perfetto's rule: two slices of one track lie apart, or one inside the other.
#[test]
fn the_slices_of_a_trace_nest() {
    let crossing = "JobID|State|Start|End\n900|COMPLETED|2026-01-01T00:00:00|2026-01-01T00:10:00\n\
                    900.0|COMPLETED|2026-01-01T00:01:00|2026-01-01T00:05:00\n900.1|COMPLETED|2026-01-01T00:03:00|2026-01-01T00:11:00\n";
    let recorded = [
        "suspended.txt",
        "sacct/suspended.all.txt",
        "requeued.txt",
        "sacct/requeued.D.txt",
        "sacct/completed-srun-steps.all.txt",
    ]
    .map(|name| format!("recorded/{name}"));
    let loaded = fixtures::open(recorded.iter().map(String::as_str)).with("crossing", crossing);
    let trace: Value = serde_json::from_str(&loaded.export_list(ListFormat::Trace, &filtered(""))).unwrap();
    let mut tracks: HashMap<_, Vec<_>> = HashMap::new();
    for slice in trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X") {
        let [track, start, length] = ["tid", "ts", "dur"].map(|key| slice[key].as_i64().unwrap());
        tracks.entry(track).or_default().push((start, start + length));
    }
    assert!(tracks.values().flatten().any(|slice| *slice == (1_767_225_780_000_000, 1_767_226_260_000_000)));
    for slices in tracks.values() {
        let crosses = |a: &(i64, i64)| slices.iter().any(|b| a.0 < b.0 && b.0 < a.1 && a.1 < b.1);
        assert!(!slices.iter().any(crosses), "{slices:?}");
    }
}
