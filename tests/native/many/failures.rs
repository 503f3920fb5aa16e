//! "Why they failed": what is blamed, and what is to be run again.

use super::{WAITING_RANGE, dashboard};
use crate::fixtures;
use crate::loaded::{Loaded, filtered, load};
use fastrand::Rng;
use jobscope::view::list::failures::{FailureLine, Failures, Lead};

fn failures(loaded: &Loaded, filter: &str) -> Failures {
    dashboard(loaded, filter).failures.unwrap()
}

fn leads(loaded: &Loaded) -> Vec<Lead> {
    dashboard(loaded, "").failures.into_iter().flat_map(|it| it.groups).flat_map(|group| group.leads).collect()
}

struct Run {
    user: String,
    node: String,
    has_failed: bool,
}

fn table(runs: impl Iterator<Item = Run>) -> Loaded {
    let mut text = String::from("JobID|JobName|User|State|NodeList\n");
    for (Run { user, node, has_failed }, id) in runs.zip(1..) {
        text += &format!("{id}|sim{id}|{user}|{}|{node}\n", if has_failed { "FAILED" } else { "COMPLETED" });
    }
    load(text)
}

#[test]
fn the_sweep_s_bad_node_is_found_even_with_only_its_failures_in_sight() {
    let loaded = load(fixtures::sample("invented-sweep"));
    let lead = &failures(&loaded, "").groups[0].leads[0];
    assert_eq!(lead.in_words(), "All on gpu07: 16 of 42 like jobs failed this way, against 0 of 258 elsewhere.");
    assert_eq!(lead.remedy.as_deref(), Some("--exclude=gpu07"));
    assert_eq!(failures(&loaded, "state:failed exit:1").groups[0].leads[0].subject, "gpu07");
}

#[test]
fn a_user_s_bug_is_not_blamed_on_the_nodes_that_it_ran_on() {
    let buggy = (0..200).map(|n| Run { user: "bo".into(), node: format!("n{}", n % 2), has_failed: true });
    let others =
        (0..400).map(|n| Run { user: format!("u{}", n % 7), node: format!("n{}", n % 20), has_failed: n == 5 });
    let said: Vec<_> = leads(&table(buggy.chain(others))).iter().map(Lead::in_words).collect();
    assert_eq!(said, ["200 from user bo: 200 of 200 failed this way, against 1 of 400 other jobs."]);
}

#[test]
fn a_node_on_which_many_users_did_worse_is_named_and_not_its_neighbours() {
    let run = |n: u32| {
        let first = n % 19;
        Run {
            user: format!("u{}", n % 30),
            node: format!("n[{first}-{}]", first + 1),
            has_failed: matches!(first, 6 | 7),
        }
    };
    let blamed: Vec<_> = leads(&table((0..600).map(run))).into_iter().map(|lead| lead.subject).collect();
    assert_eq!(blamed, ["n7"]);
}

#[test]
fn a_buggy_submission_that_was_packed_on_one_node_does_not_blame_it() {
    for id in [|n: u32| n.to_string(), |n: u32| format!("{}_{}", 1 + (n - 1) / 64, n % 64)] {
        let row = |n| format!("{}|sim|ada|{}\n", id(n), if n <= 64 { "FAILED|n1" } else { "COMPLETED|n2" });
        let rows: String = (1..=128).map(row).collect();
        assert_eq!(leads(&load(format!("JobID|JobName|User|State|NodeList\n{rows}"))), []);
    }
}

/// Users fail at very different rates and each keeps to a few nodes, which is what misleads a test without a control.
#[test]
fn equal_nodes_yield_a_culprit_in_under_one_run_in_a_hundred() {
    const RUNS: u64 = 400;
    let has_culprit = |seed: &u64| {
        let mut rng = Rng::with_seed(*seed);
        let run = |_| {
            let user = rng.usize(..4);
            let node = format!("n{}", user * 2 + rng.usize(..4));
            Run { user: format!("u{user}"), node, has_failed: rng.f64() < [0.02, 0.1, 0.3, 0.9][user] }
        };
        leads(&table((0..160).map(run))).iter().any(|lead| lead.remedy.is_some())
    };
    assert!((0..RUNS).filter(has_culprit).count() < RUNS as usize / 100);
}

#[test]
fn with_no_completed_job_to_compare_with_no_pattern_is_denied() {
    let is_tested =
        |rows: &str| failures(&load(format!("JobID|State\n1|FAILED\n2|FAILED\n{rows}")), "").groups[0].is_tested;
    assert_eq!([is_tested(""), is_tested("3|COMPLETED\n")], [false, true]);
    assert_eq!(dashboard(&load("JobID|State\n1|COMPLETED\n"), "").failures, None);
}

fn array_lines(failures: &Failures) -> Vec<String> {
    let lines = failures.arrays.lines.iter();
    lines.map(|line| format!("{} {} {}", line.option, line.count(), line.left_out.as_deref().unwrap_or("-"))).collect()
}

#[test]
fn the_array_line_leaves_out_what_the_same_sweep_has_run_again() {
    let loaded = load(
        "JobID|JobName|User|State
5_4|fold|ada|COMPLETED
10_1|fold|ada|FAILED
10_2|fold|ada|FAILED
10_3|fold|ada|TIMEOUT
10_4|fold|ada|FAILED
10_5|fold|ada|FAILED
20_1|fold|ada|COMPLETED
20_2|fold|ada|FAILED
30_3|fold|bo|COMPLETED
40_5|relax|ada|COMPLETED
",
    );
    let all = failures(&loaded, "");
    assert_eq!(all.note.as_deref(), Some("1 of the 6 has since completed in array 20."));
    assert_eq!(
        array_lines(&all),
        [
            "--array=2 1 task -",
            "--array=3-5 3 tasks Leaves out 1 that completed in array 20 and 1 that failed again in array 20.",
        ]
    );
    assert_eq!(
        [&all.groups[0].arrays.lines[1].option, &all.groups[1].arrays.lines[0].option],
        ["--array=4-5", "--array=3"]
    );
    assert_eq!(
        array_lines(&failures(&loaded, "state:timeout")),
        ["--array=3 1 task Leaves out 4 failed that the filter hides."]
    );
}

#[test]
fn the_array_line_leaves_out_what_is_already_in_the_queue_again() {
    let loaded = load(
        "JobID|JobName|User|State
10_1|fold|ada|FAILED
10_2|fold|ada|FAILED
10_3|fold|ada|FAILED
10_4|fold|ada|FAILED
20_1|fold|ada|RUNNING
20_[2,4%1]|fold|ada|PENDING
30_[3]|fold|bo|PENDING
",
    );
    assert_eq!(
        array_lines(&failures(&loaded, "")),
        ["--array=3 1 task Leaves out 3 that went back into the queue in array 20."]
    );
}

#[test]
fn the_array_line_says_which_other_tasks_are_unfinished() {
    assert_eq!(
        array_lines(&failures(&load(WAITING_RANGE), "")),
        ["--array=0 1 task Leaves out 291 waiting and 1 cancelled."]
    );
}

#[test]
fn every_array_gets_a_line_or_is_counted() {
    let rows: String = (1..=45).map(|array| format!("{array}_{array}|FAILED\n")).collect();
    let arrays = failures(&load(format!("JobID|State\n{rows}")), "").arrays;
    assert_eq!((arrays.lines.len(), arrays.unlisted().as_deref()), (40, Some("Not listed: 5 earlier arrays.")));
}

/// Tasks 1 to 4 all exit with 1. Task 4 has no log.
fn sweep_with_logs() -> Loaded {
    let rows: String = (1..=4).map(|task| format!("9_{task}|ada|FAILED|1:0\n")).collect();
    let traceback =
        |last: &str| format!("Traceback (most recent call last):\n  File \"t.py\", line 3, in <module>\n{last}\n");
    load(format!("JobID|User|State|ExitCode\n{rows}9_5|ada|COMPLETED|0:0\n"))
        .with("slurm-9_1.out", traceback("ValueError: loss is NaN at step 135"))
        .with("slurm-9_2.out", traceback("FileNotFoundError: [Errno 2] No such file or directory: '/home/ada/x.pt'"))
        .with("slurm-9_3.out", traceback("ValueError: loss is NaN at step 7"))
        .with("slurm-9_5.out", "epoch 1 done\n")
}

#[test]
fn failures_are_grouped_by_their_error_and_each_group_s_term_finds_it() {
    let loaded = sweep_with_logs();
    let groups = failures(&loaded, "").groups;
    let describe = |group: &FailureLine| {
        format!(
            "{} {} {}",
            group.title,
            group.arrays.lines[0].option,
            loaded.addresses(&filtered(&group.term)).join(" ")
        )
    };
    assert_eq!(
        groups.iter().map(describe).collect::<Vec<_>>(),
        ["Program error --array=1,3 9_1 9_3", "Missing file --array=2 9_2", "Failed, exit 1 --array=4 9_4"]
    );
    assert_eq!(groups[0].error.as_deref(), Some("ValueError: loss is NaN at step …"));
}

#[test]
fn causes_and_logs_can_be_searched_but_not_for_a_hidden_name() {
    let passing = |loaded: &Loaded, filter| loaded.addresses(&filtered(filter)).join(" ");
    let loaded = sweep_with_logs();
    let found =
        ["cause:missing_file", "log:nan", "log:epoch", "error:epoch", "log:ada"].map(|filter| passing(&loaded, filter));
    assert_eq!(found, ["9_2", "9_1 9_3", "9_5", "", "9_2"]);
    assert_eq!(passing(&loaded.hiding(), "log:ada"), "");
}
