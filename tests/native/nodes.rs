//! The Nodes tab: which nodes are blamed, and what the map shows.

mod cluster;

use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_lacks};
use cluster::{FIRST_DAY, Fault, HEADER, Shape, simulate};
use jobscope::query::nodes::rows::Order;
use jobscope::session::nodes::{NodeCellQuery, NodeMapQuery, NodeReportQuery};
use jobscope::slurm::time::{HOUR, Time};
use jobscope::view::draw::axis::Span;
use jobscope::view::nodes::cell::{Cell, Cursor};
use jobscope::view::nodes::map::{Map, Window};
use jobscope::view::nodes::paint::Colouring;
use jobscope::view::nodes::report::Report;

const SHARED: Shape = Shape {
    nodes: 12,
    slots: 2,
    days: 14,
    users: 8,
    mean_run_seconds: 4 * HOUR,
    largest_array: 1,
    widest_job: 1,
    load: 0.8,
    packs: false,
};
const ARRAYS: Shape =
    Shape { nodes: 10, slots: 8, mean_run_seconds: 10 * HOUR, largest_array: 16, packs: true, ..SHARED };
const WIDE: Shape = Shape { nodes: 32, slots: 1, mean_run_seconds: 2 * HOUR, widest_job: 4, packs: true, ..SHARED };
const QUIET: Shape = Shape { nodes: 16, load: 0.6, packs: true, ..SHARED };

fn report(loaded: &Loaded, filter: &str) -> Report {
    loaded.ask(NodeReportQuery { filter: filter.into() })
}

/// Each as `n003 Idle`.
fn blamed(loaded: &Loaded, filter: &str) -> Vec<String> {
    report(loaded, filter).bad_nodes.iter().map(|bad| format!("{} {}", bad.subject, bad.badge.text)).collect()
}

/// Ten cells wide.
fn map(loaded: &Loaded, filter: &str, order: Order, colouring: Colouring) -> Map {
    let window = Window { order, colouring, first_row: 0, row_count: 50, view: None, width: 106 };
    loaded.ask(NodeMapQuery { filter: filter.into(), window })
}

fn cell(loaded: &Loaded, row: u32, from_hour: i64, to_hour: i64) -> Cell {
    let cursor = Cursor { row, span: Span::new(hour(from_hour), hour(to_hour)) };
    loaded.ask(NodeCellQuery { filter: String::new(), order: Order::Name, cursor }).unwrap()
}

fn hour(number: i64) -> Time {
    Time(FIRST_DAY + number * HOUR)
}

/// A row under `HEADER`, for a job that ran for an hour.
fn job(id: i64, user: &str, state: &str, start_hour: i64, nodes: &str) -> String {
    let (start, end) = (hour(start_hour), hour(start_hour + 1));
    format!("{id}|fit|{user}|lab|main|{state}|{start}|{start}|{end}|4|{nodes}\n")
}

fn jobs(count: i64, row: impl Fn(i64) -> String) -> Loaded {
    load(HEADER.to_string() + &(1..=count).map(row).collect::<String>())
}

fn state(has_failed: bool) -> &'static str {
    if has_failed { "FAILED" } else { "COMPLETED" }
}

mod properties {
    use super::*;

    #[test]
    fn equal_nodes_yield_a_culprit_in_under_one_run_in_a_hundred() {
        let (mut runs, mut alarms) = (0, Vec::new());
        for shape in [SHARED, ARRAYS, WIDE, QUIET] {
            for seed in 0..75 {
                let found = blamed(&load(simulate(shape, &[], seed)), "");
                runs += 1;
                if !found.is_empty() {
                    alarms.push((shape, seed, found));
                }
            }
        }
        assert!(alarms.len() * 100 < runs, "{alarms:?}");
    }

    #[test]
    fn planted_faults_are_found_on_clusters_of_several_shapes() {
        let faults = [
            (Fault::FailsJobs { node: 2, days: 5..8, chance: 1.0 }, "n002 Failing jobs"),
            (Fault::Crashes { node: 3, times: 14 }, "n003 Node failures"),
            (Fault::Drained { node: 1, days: 2..13 }, "n001 Idle"),
        ];
        let mut misses = Vec::new();
        for shape in [SHARED, ARRAYS, WIDE] {
            for (fault, expected) in &faults {
                let find = |seed| blamed(&load(simulate(shape, std::slice::from_ref(fault), seed)), "");
                let wrong: Vec<_> = (0..10).map(find).filter(|found| found != &[*expected]).collect();
                if wrong.len() > 2 {
                    misses.push((shape, expected, wrong));
                }
            }
        }
        assert!(misses.is_empty(), "{misses:?}");
    }
}

#[test]
fn a_burst_is_told_with_its_control_and_links_to_its_jobs() {
    // Job 123, and each tenth after it up to 313, fails on n3.
    let is_hit = |id: i64| id % 10 == 3 && (120..320).contains(&id);
    let loaded =
        jobs(600, |id| job(id, ["ada", "bea", "cy"][id as usize % 3], state(is_hit(id)), id, &format!("n{}", id % 10)));
    let [bad] = &report(&loaded, "").bad_nodes[..] else { panic!("{:?}", report(&loaded, "")) };
    assert_eq!(
        format!("{} {}", bad.subject, bad.rest),
        "n3 failed 20 of 20 jobs on 6–14 Mar, for 3 users. Elsewhere, none of their 540 like jobs failed."
    );
    assert_eq!(loaded.addresses(&filtered(&bad.filter)).len(), 20);
    assert_eq!(blamed(&loaded, "state:failed"), ["n3 Failing jobs"], "a filter must not take the control away");
    assert!(blamed(&loaded, "node:n4").is_empty() && blamed(&loaded, "during:2026-03-20").is_empty());
    let first = &map(&loaded, "", Order::Trouble, Colouring::Share).rows[0];
    assert_eq!((first.name.as_str(), first.note.as_str(), first.is_bad), ("n3", "20 of 20 jobs failed", true));
}

#[test]
fn one_users_bug_is_put_down_to_that_user() {
    // Most of it lands on n0, as failures free their slots at once.
    let row = |id: i64| match id % 2 {
        0 => job(id, "bea", "FAILED", id, &format!("n{}", if id % 3 == 0 { id % 7 } else { 0 })),
        _ => job(id, "ada", state(id == 5), id, &format!("n{}", id % 7)),
    };
    let loaded = jobs(400, row);
    let found = report(&loaded, "");
    assert!(found.bad_nodes.is_empty());
    assert_has(&found.explanations[0].subject, "bea's jobs named fit");
    assert_has(&found.explanations[0].rest, "200 of the 201 failures");

    let hidden = loaded.hiding();
    let shown = (report(&hidden, ""), map(&hidden, "", Order::Name, Colouring::User), cell(&hidden, 0, 0, 20));
    assert_eq!(shown.0.explanations[0].rest, found.explanations[0].rest);
    assert_eq!(hidden.addresses(&filtered(&shown.0.explanations[0].filter)).len(), 200);
    assert_lacks(&shown, "bea");
    assert_lacks(&shown, "ada");
}

#[test]
fn a_broken_submission_that_fills_one_node_blames_none() {
    let row = |id: i64| match id {
        100..164 => job(id, "ada", "FAILED", 100, "n1"),
        _ => job(id, "ada", "COMPLETED", id, &format!("n{}", id % 8)),
    };
    assert!(blamed(&jobs(400, row), "").is_empty());
}

#[test]
fn a_bad_nodes_neighbours_are_cleared_unless_they_never_ran_without_it() {
    let pair = |id: i64, first: i64| {
        job(id, "ada", state((first == 4 || first == 5) && id > 100), id, &format!("n[{first}-{}]", first + 1))
    };
    assert_eq!(blamed(&jobs(900, |id| pair(id, id % 15)), ""), ["n5 Failing jobs"]);
    assert_eq!(blamed(&jobs(900, |id| pair(id, id % 15 * 2)), ""), ["n4 or n5 Failing jobs"]);
}

#[test]
fn one_crash_is_one_event_however_many_jobs_it_ends() {
    let row = |id: i64| match id {
        100..130 => job(id, &format!("u{}x", id % 6), "NODE_FAIL", 100, "n1"),
        _ => job(id, &format!("u{}x", id % 6), "COMPLETED", id, &format!("n{}", id % 7)),
    };
    let found = report(&jobs(400, row), "");
    assert!(found.bad_nodes.is_empty());
    assert_eq!(found.explanations[0].subject, "30 jobs");
}

#[test]
fn idle_time_is_claimed_only_from_everyones_jobs() {
    let text = simulate(SHARED, &[Fault::Drained { node: 1, days: 2..13 }], 1);
    let all = load(&text);
    assert_eq!(blamed(&all, ""), ["n001 Idle"]);
    assert_eq!(blamed(&all, "during:2026-03-08"), ["n001 Idle"]);
    assert!(blamed(&load(simulate(SHARED, &[], 1)), "user:user1x").is_empty());

    let few_users = (0..8).fold(text.clone(), |text, user| text.replace(&format!("user{user}x"), "ada"));
    let one_account: String = text.split_inclusive('\n').step_by(2).collect();
    for part in [few_users, one_account.replace("lab1x", "lab0x").replace("lab2x", "lab0x")] {
        let found = report(&load(part), "");
        assert!(found.bad_nodes.is_empty());
        assert_has(found.scope, "sacct -a");
    }
}

const TEN_HOURS: &str = "JobID|JobName|User|State|Start|End|NCPUS|NodeList
1|wide|ada|COMPLETED|2026-03-01T00:00:00|2026-03-01T04:00:00|16|n[1-2]
2|small|bea|FAILED|2026-03-01T02:00:00|2026-03-01T06:00:00|2|n1
3|last|bea|NODE_FAIL|2026-03-01T09:00:00|2026-03-01T10:00:00|8|n2
";

/// Each stripe as `row: first hour..last hour legend`.
fn stripes(map: &Map) -> Vec<String> {
    let mut found = Vec::new();
    for layer in &map.layers {
        for it in &layer.stripes {
            found.push(format!(
                "{}: {}..{} {}",
                it.row,
                it.first_bin / 3,
                (it.first_bin + it.bins) / 3,
                layer.swatch.text
            ));
        }
    }
    found.sort();
    found
}

#[test]
fn the_map_shows_each_nodes_share_of_its_own_peak() {
    let loaded = load(TEN_HOURS);
    let shares = map(&loaded, "", Order::Name, Colouring::Share);
    let full = ["0: 2..4 100% of its peak", "1: 0..4 100% of its peak", "1: 9..10 100% of its peak"];
    assert_eq!(stripes(&shares), ["0: 0..2 80%", full[0], "0: 4..6 up to 20%", full[1], full[2]]);
    assert_eq!(shares.rows[0].note, "mean 4.0, peak 10 cores");
    // The sixth cell of the first row, and the tenth of the second.
    assert!(shares.crosses.starts_with("M49 9m") && shares.diamonds.starts_with("M85 27m"), "{shares:?}");

    let users = map(&loaded, "", Order::Name, Colouring::User);
    assert_eq!(stripes(&users), ["0: 0..4 ada", "0: 4..6 bea", "1: 0..4 ada", "1: 9..10 bea"]);
    let only_small = map(&loaded, "name:small", Order::Name, Colouring::Share);
    assert_eq!(stripes(&only_small), ["0: 0..10 up to 20%"], "the peak is of all jobs, whatever the filter");
}

#[test]
fn a_nodes_capacity_replaces_its_peak_where_it_is_known() {
    let node =
        |name| format!("NodeName={name} Arch=x86_64 CoresPerSocket=16\n   CPUAlloc=0 CPUTot=32\n   State=IDLE\n\n");
    let shares = |nodes: String| map(&load(nodes + TEN_HOURS), "", Order::Name, Colouring::Share);

    let both = shares(node("n1") + &node("n2"));
    assert_eq!(stripes(&both), ["0: 0..4 40%", "0: 4..6 up to 20%", "1: 0..4 40%", "1: 9..10 40%"]);
    assert_eq!(both.rows[0].note, "mean 4.0 of 32 cores");
    assert_lacks(&both.caption, "most ever");

    let one = shares(node("n1"));
    assert_eq!(stripes(&one)[2], "1: 0..4 100% of its capacity or peak");
    assert_eq!(one.rows[1].note, "mean 4.0, peak 8 cores");
}

#[test]
fn unknown_cores_are_not_drawn_as_none() {
    let shown = map(&load(TEN_HOURS.replace("NCPUS", "Priority")), "", Order::Name, Colouring::Share);
    assert_eq!((stripes(&shown)[0].as_str(), shown.rows[0].note.as_str()), ("0: 0..6 cores not given", ""));
    assert_has(report(&load(TEN_HOURS.replace("NodeList", "Comment")), "").scope, "Add NodeList");
}

#[test]
fn a_cell_lists_the_jobs_that_its_filter_does() {
    let loaded = load(TEN_HOURS);
    let busy = cell(&loaded, 0, 3, 4);
    assert_eq!(busy.heading, "n1, 1 Mar, 03:00 to 04:00: 2 jobs");
    assert_eq!(busy.jobs.iter().map(|job| job.id.as_str()).collect::<Vec<_>>(), ["2", "1"]);
    assert_eq!(loaded.addresses(&filtered(&busy.filter)).len(), 2);
    let idle = cell(&loaded, 1, 4, 5);
    assert!(idle.jobs.is_empty() && loaded.addresses(&filtered(&idle.filter)).is_empty());
}
