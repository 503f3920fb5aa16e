//! Totals, groups and the load chart.

use super::{MOVED, WAITING_RANGE, cluster, dashboard};
use crate::invent::Job;
use crate::loaded::{Loaded, filtered, load};
use jobscope::export::ListFormat;
use jobscope::query::groups::Grouping;
use jobscope::session::list::{DistributionsQuery, ListView, LoadQuery};
use jobscope::store::summary::Label;
use jobscope::view::list::dashboard::Distributions;
use jobscope::view::list::load::LoadUnit;
use serde_json::{Value, json};

fn distributions(loaded: &Loaded) -> Distributions {
    loaded.ask(DistributionsQuery { filter: String::new(), chart_width: 300 })
}

fn export(loaded: &Loaded, filter: &str, grouping: Grouping) -> Value {
    serde_json::from_str(&loaded.export_list(ListFormat::Json, &ListView { grouping, ..filtered(filter) })).unwrap()
}

/// Each as its name, its jobs and its core-hours.
fn groups(loaded: &Loaded, filter: &str, label: Label) -> Vec<String> {
    let export = export(loaded, filter, Grouping::By(label));
    let describe =
        |group: &Value| format!("{} {} {}", group["name"].as_str().unwrap(), group["jobs"], group["core_hours"]);
    export["groups"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn totals_agree_with_an_independent_calculation() {
    let (jobs, loaded) = cluster(5000);
    let hours = |weight: fn(&Job) -> i64| jobs.iter().map(|job| weight(job) * job.run).sum::<i64>() as f64 / 3600.0;
    let dashboard = dashboard(&loaded, "");
    let shown: Vec<_> = dashboard.hours.iter().map(|total| total.in_words().replace(',', "")).collect();
    assert_eq!(
        shown,
        [format!("{:.0} core-hours", hours(|job| job.cpus)), format!("{:.0} GPU-hours", hours(|job| job.gpus))]
    );

    let count = |states: &[&str]| jobs.iter().filter(|job| states.contains(&job.state)).count();
    let shown: Vec<_> = dashboard.outcomes.iter().map(|tally| tally.badge.text.replace(',', "")).collect();
    assert_eq!(
        shown,
        [
            format!("{} completed", count(&["COMPLETED"])),
            format!("{} failed", count(&["FAILED", "TIMEOUT", "OUT_OF_MEMORY"])),
            format!("{} cancelled", count(&["CANCELLED"])),
        ]
    );

    let distributions = distributions(&loaded);
    let lost = hours(|job| if job.state == "COMPLETED" { 0 } else { job.cpus }) / hours(|job| job.cpus);
    assert!(distributions.lost.unwrap().contains(&format!(" {:.0}% ", lost * 100.0)));
    let mut shares: Vec<_> = jobs.iter().map(|job| job.peak_kib as f64 / 1024.0 / job.memory_mib as f64).collect();
    shares.sort_by(f64::total_cmp);
    assert_eq!(
        distributions.histograms[2].note,
        format!("median {:.0}%, from 5,000 jobs", (shares[2499] + shares[2500]) * 50.0)
    );
}

#[test]
fn each_attempt_and_segment_counts_with_what_it_was_allocated() {
    let export = export(&load(MOVED), "", Grouping::None);
    assert_eq!([&export["jobs"][0]["core_hours"], &export["jobs"][1]["core_hours"]], [60.0, 416.0]);
    assert_eq!(export["totals"], json!({ "jobs": 2, "core_hours": 476.0, "gpu_hours": 15.0, "billing_hours": null }));
    assert_eq!(export.get("groups"), None);
}

#[test]
fn a_period_counts_only_the_hours_inside_it() {
    let hours = |filter| export(&load(MOVED), filter, Grouping::None)["totals"]["core_hours"].clone();
    assert_eq!(hours("during:2026-05-02T07:00..2026-05-02T13:00"), 8.0 + 256.0 + 32.0);
    assert_eq!(hours("during:2026-05-04"), 4.0);
    assert_eq!(hours("running:2026-05-04T10:30"), 60.0);
}

#[test]
fn hours_go_to_the_nodes_and_the_partition_that_gave_them() {
    let loaded = load(MOVED);
    assert_eq!(
        groups(&loaded, "", Label::NodeList),
        ["cn01 2 228.0", "cn02 1 64.0", "cn03 1 64.0", "cn04 1 64.0", "cn13 1 28.0", "cn14 1 28.0"]
    );
    assert_eq!(groups(&loaded, "during:2026-05-04", Label::NodeList), ["cn01 1 4.0"]);
    assert_eq!(groups(&loaded, "", Label::Partition), ["new 2 420.0", "old 1 56.0"]);
}

#[test]
fn wide_jobs_are_counted_on_every_node_however_many_there_are() {
    let row = |id: u32| format!("{id}|COMPLETED|3600|4000|n[{id:04}-{:04}]\n", id + 3999);
    let loaded =
        load(format!("JobID|State|ElapsedRaw|AllocCPUS|NodeList\n{}", (1..=2000).map(row).collect::<String>()));
    let groups = groups(&loaded, "", Label::NodeList);
    assert_eq!((groups.len(), groups[0].as_str(), groups[5998].as_str()), (5999, "n2000 2000 2000.0", "n5999 1 1.0"));
}

#[test]
fn a_waiting_range_counts_as_the_tasks_that_have_no_record() {
    let loaded = load(WAITING_RANGE);
    assert_eq!(dashboard(&loaded, "").outcomes[2].badge.text, "291 pending");
    let export = export(&loaded, "", Grouping::Array);
    assert_eq!(
        [&export["totals"]["jobs"], &export["groups"][0]["jobs"], &export["groups"][0]["pending"]],
        [293, 293, 291]
    );
}

#[test]
fn a_total_that_leaves_jobs_out_says_so() {
    let loaded =
        load("JobID|State|Elapsed|AllocCPUS\n1|COMPLETED|10:00:00|4\n").with("more", "JobID|State\n2|FAILED\n");
    assert_eq!(dashboard(&loaded, "").hours[0].in_words(), "40 core-hours (known for 1 job)");
}

#[test]
fn the_load_chart_has_the_peak_and_the_mean_of_each_bin() {
    // Four bins of an hour. Job 2 starts as job 1 ends, and job 3 runs beside it for half an hour.
    let loaded = load(
        "JobID|State|Submit|Start|End|AllocCPUS
1|COMPLETED|2026-05-02T00:00:00|2026-05-02T00:00:00|2026-05-02T01:30:00|8
2|COMPLETED|2026-05-02T00:00:00|2026-05-02T01:30:00|2026-05-02T04:00:00|4
3|COMPLETED|2026-05-02T00:30:00|2026-05-02T03:00:00|2026-05-02T03:30:00|2
",
    );
    let chart = |unit| loaded.ask(LoadQuery { filter: String::new(), unit, width: 40 });
    assert_eq!(chart(LoadUnit::Jobs).peaks, "Peak: 2 running, 2 waiting");
    let cores = chart(LoadUnit::Cores);
    assert_eq!(cores.peaks, "Peak: 8 running, 6 waiting");
    let means: Vec<_> =
        cores.drawing.shapes.iter().filter_map(|shape| shape.tip.as_ref()?.split(": ").nth(1)).collect();
    let expected = [(8, 5), (6, 4), (4, 2), (5, 0)]
        .map(|(running, waiting)| format!("{running}.0 running, {waiting}.0 waiting on average"));
    assert_eq!(means, expected);
}

#[test]
fn missing_figures_come_with_the_command_that_gives_them() {
    let bare = distributions(&load("JobID|State\n1|FAILED\n2|COMPLETED\n"));
    assert_eq!((bare.histograms.len(), bare.command.as_deref()), (0, Some("sacct -P -D -o ALL -j 1,2 > jobs.txt")));
    assert_eq!(distributions(&cluster(9).1).command, None);
}
