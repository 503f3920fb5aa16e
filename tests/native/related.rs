//! Dependencies, pipelines and workflow tools.

use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, assert_lacks};
use jobscope::session::pipeline::PipelineQuery;
use jobscope::view::findings::Finding;
use jobscope::view::pipeline::PipelineView;
use serde_json::{Value, json};
use std::fmt::Write;

/// Recorded from Slurm 22.05. Task 425_2 fails, and there is a job for each kind of term.
const PIPELINE: &str = include_str!("related/pipeline.txt");
/// The same, after one `scancel` of all that was left.
const CLEARED: &str = include_str!("related/pipeline-cleared.txt");

fn job(loaded: &Loaded, id: &str) -> Value {
    loaded.jobs().into_iter().find(|job| job["id"] == id).unwrap()
}

fn blocked(loaded: &Loaded) -> Vec<String> {
    let pair = |job: &Value| Some(format!("{}<{}", job["id"].as_str()?, job["blocked_by"].as_str()?));
    loaded.jobs().iter().filter_map(pair).collect()
}

fn finding(loaded: &Loaded, id: &str, topic: &str) -> Finding {
    loaded.overview(id).findings.into_iter().find(|finding| finding.topic == topic).unwrap()
}

fn pipeline(loaded: &Loaded, id: &str, unfolded: &[&str]) -> PipelineView {
    loaded.ask(PipelineQuery {
        job: id.into(),
        width: 600,
        unfolded: unfolded.iter().map(|key| (*key).into()).collect(),
    })
}

/// Rows of `JobID|State|End|options`, for jobs submitted at 10:00. One that ended at `~10:05` never started.
fn accounting(rows: &[&str]) -> String {
    let mut text = "JobID|User|JobName|State|Submit|Start|End|SubmitLine\n".to_owned();
    for row in rows {
        let [id, state, end, options] = row.split('|').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let start = if state == "PENDING" || end.starts_with('~') { "None" } else { "2026-03-02T10:01:00" };
        let end =
            if end.is_empty() { "Unknown".into() } else { format!("2026-03-02T{}:00", end.trim_start_matches('~')) };
        writeln!(text, "{id}|ada|step|{state}|2026-03-02T10:00:00|{start}|{end}|sbatch {options} run.sh").unwrap();
    }
    text
}

fn snapshot(id: u32, reason: &str, dependency: &str) -> String {
    format!(
        "JobId={id} JobName=step\n   UserId=ada(2001)\n   JobState=PENDING Reason={reason} Dependency={dependency}\n   \
         SubmitTime=2026-03-02T10:00:00 EligibleTime=Unknown\n\n"
    )
}

#[test]
fn each_kind_of_term_comes_to_what_slurm_made_of_it() {
    let loaded = load(PIPELINE);
    let expected = ["426_2<425_2", "427<425_2", "429<424", "430<425_2", "431<425_2", "434<425_2"];
    assert_eq!(blocked(&loaded), expected);
    assert_job!(job(&loaded, "426_3"), {"depends_on": ["425_3"]});
    assert_job!(job(&loaded, "432"), {"depends_on": ["428", "431"], "cause": null});
    assert_job!(job(&loaded, "441"), {"depends_on": ["437"]});
    assert_job!(job(&loaded, "424"), {"depends_on": null});
    assert_has(loaded.overview(429).verdict, "it was to follow a failure, and 424 (prep) completed");
    assert_eq!(loaded.overview(435).verdict, "Stuck behind 427 (gather).");
    assert_eq!(
        finding(&loaded, "436", "Dependency").text,
        "It waits for 30 min to pass after the start of 424 (prep)."
    );
}

#[test]
fn a_victim_names_the_root_and_links_the_chain() {
    let loaded = load(PIPELINE);
    let page = loaded.overview(427);
    assert_eq!(page.verdict, "Will never start: 425_2 (split) failed.");
    assert_eq!(page.findings[0].links.iter().map(|link| &link.address).collect::<Vec<_>>(), ["425_2", "426_2"]);
    assert!(page.findings.iter().all(|finding| finding.topic != "Wait"));
    assert_has(loaded.overview(431).verdict, "Slurm cancelled it before it started: 425_2 (split)");
    assert_eq!(job(&loaded, "431")["cause"]["kind"], "dependency");
}

#[test]
fn the_culprit_offers_to_cancel_only_what_is_queued() {
    let text = finding(&load(PIPELINE), "425_2", "Blocked").text;
    assert_eq!(text, "It blocked 5 jobs. Run scancel 426_2 427 434 to clear the queue.");
    assert_lacks(load(PIPELINE).overview("425_3"), "blocked");
    assert_eq!(finding(&load(CLEARED), "425_2", "Blocked").command, None);
}

#[test]
fn a_job_that_a_person_cancelled_was_blocked_only_by_an_earlier_failure() {
    let loaded = load(CLEARED);
    assert_eq!(blocked(&loaded), blocked(&load(PIPELINE)));
    assert_eq!(job(&loaded, "427")["cause"]["kind"], "cancelled");
    let rows = [
        "1|CANCELLED by 2001|10:05|",
        "2|CANCELLED by 2001|~10:05|-d afterok:1",
        "3|FAILED|10:09|",
        "4|CANCELLED by 2001|~10:05|-d afterok:3",
    ];
    assert_eq!(blocked(&load(accounting(&rows))), [""; 0]);
}

#[test]
fn a_parent_that_may_be_requeued_blocks_nothing_until_slurm_says_so() {
    let table = accounting(&["1|NODE_FAIL|10:05|", "2|PENDING||-d afterok:1"]);
    assert_eq!(blocked(&load(&table)), [""; 0]);
    assert_has(finding(&load(&table), "2", "Dependency").detail, "may run it again");
    let loaded = load(table).with("2.txt", snapshot(2, "DependencyNeverSatisfied", "afterok:1(failed)"));
    assert_eq!(loaded.overview(2).verdict, "Will never start: 1 (step) lost a node.");
}

#[test]
fn one_hope_is_enough_under_a_question_mark() {
    let loaded = load(accounting(&["1|FAILED|10:05|", "2|RUNNING||", "3|PENDING||-d afterok:1?afterok:2"]));
    assert_eq!(blocked(&loaded), [""; 0]);
    assert_eq!(finding(&loaded, "3", "Dependency").text, "It waits for 2 (step) to complete.");
}

#[test]
fn terms_that_vanish_are_kept_but_hold_nothing_back() {
    let history = snapshot(3, "Dependency", "afterok:1(unfulfilled),afterok:2(unfulfilled)")
        + &snapshot(3, "Dependency", "afterok:2(unfulfilled)");
    let loaded = load(&history).with("parents.txt", accounting(&["1|FAILED|10:05|"]));
    assert_job!(job(&loaded, "3"), {"depends_on": ["1", "2"], "blocked_by": null});
    assert_eq!(finding(&loaded, "3", "Dependency").command.unwrap(), "sacct -P -D -o ALL -j 2 > 2-sacct.txt");
    let cleared = load(history + &snapshot(3, "Priority", "(null)"));
    assert_lacks(job(&cleared, "3")["verdict"].clone(), "waits for");
}

#[test]
fn a_root_that_is_not_loaded_is_asked_for() {
    let loaded = load(
        snapshot(8, "DependencyNeverSatisfied", "afterok:7_*(failed)")
            + &snapshot(9, "Dependency", "afterok:8(unfulfilled)"),
    );
    assert_eq!(blocked(&loaded), ["8<7", "9<7"]);
    assert_has(finding(&loaded, "9", "Dependency").command, "-j 7 ");
}

#[test]
fn a_waiting_range_counts_as_its_tasks() {
    let rows =
        ["1_1|FAILED|10:05|", "1_2|RUNNING||", "2_[1-2]|PENDING||-d aftercorr:1", "3_[0-9]|PENDING||-d afterok:1"];
    let loaded = load(accounting(&rows));
    assert_eq!(blocked(&loaded), ["3_[0-9]<1_1"]);
    assert_eq!(finding(&loaded, "1_1", "Blocked").text, "It blocked 10 jobs. Run scancel 3 to clear the queue.");
}

#[test]
fn an_id_from_long_ago_is_another_job() {
    let old = accounting(&["1|FAILED|10:05|"]).replace("2026-03", "2025-03");
    assert_eq!(blocked(&load(accounting(&["2|PENDING||-d afterok:1"])).with("old.txt", old)), [""; 0]);
}

#[test]
fn a_script_gives_the_dependency_unless_the_command_line_does() {
    let rows = ["1|FAILED|10:05|", "2|RUNNING||", "3|PENDING||", "4|PENDING||-d afterok:2"];
    let loaded = load(accounting(&rows)).with("run.sh", "#!/bin/bash\n#SBATCH --dependency=afterok:1\n./merge\n");
    assert_eq!(blocked(&loaded), ["3<1"]);
    assert_job!(job(&loaded, "1"), {"depends_on": null});
}

#[test]
fn a_cycle_ends() {
    let rows = ["1|PENDING||-d afterok:2", "2|PENDING||-d afterok:1", "3|PENDING||-d afterok:3:2"];
    let loaded = load(accounting(&rows));
    assert_eq!(blocked(&loaded), [""; 0]);
    assert_eq!(pipeline(&loaded, "1", &[]).stages.len(), 3);
}

#[test]
fn the_tab_folds_arrays_and_marks_the_deciding_chain() {
    let loaded = load(CLEARED);
    let view = pipeline(&loaded, "425_2", &["425_1"]);
    assert_has(&view.chain_note, "decided when it finished: 424 → 425_4 → 428 → 432.");
    assert_eq!(view.stages.len(), 13);
    let split = &view.stages[1];
    assert_eq!(
        (split.row.text.as_str(), split.terms.as_str(), split.size.as_str()),
        ("425 split", "afterok 424", "4 tasks")
    );
    assert_eq!(split.jobs.iter().map(|row| row.is_on_chain).collect::<Vec<_>>(), [false, false, false, true]);
    assert!(view.stages[2].jobs.is_empty());
    assert_eq!(loaded.overview(424).related_jobs, 18);
    assert_eq!(load(accounting(&["1_1|FAILED|10:05|", "1_2|RUNNING||"])).overview("1_1").related_jobs, 0);
}

const RUN: &str = "0f3c9a1e-5b7d-4c2a-9e80-1d2c3b4a5f60";

/// Rows of a name, a comment, a state and a run time, for jobs with an hour and 4 GiB.
fn workflow(rows: &[[&str; 4]]) -> Loaded {
    let mut text = "JobID|User|JobName|Comment|State|Elapsed|Timelimit|ReqMem|AllocCPUS|NNodes\n".to_owned();
    for ([name, comment, state, elapsed], id) in rows.iter().zip(1..) {
        writeln!(text, "{id}|ada|{name}|{comment}|{state}|{elapsed}|01:00:00|4G|1|1").unwrap();
    }
    load(text)
}

#[test]
fn snakemakes_jobs_are_labelled_found_and_advised_by_rule() {
    let loaded = workflow(&[
        [RUN, "rule_trim_wildcards_s1", "COMPLETED", "00:50:00"],
        [RUN, "rule_align_wildcards_s1", "COMPLETED", "00:10:00"],
        [RUN, "rule_align_wildcards_s2", "TIMEOUT", "01:00:10"],
    ]);
    assert_job!(job(&loaded, "3"), {"name": RUN, "label": "align s2"});
    assert_eq!(loaded.addresses(&filtered("rule:align")), ["2", "3"]);
    assert_eq!(loaded.addresses(&filtered("s1")), ["1", "2"]);
    assert_eq!(loaded.addresses(&filtered("name:0f3c9a1e")).len(), 3);
    // Job 2 alone would be told to ask for less.
    let lines = loaded.overview(2).advice.lines;
    assert_eq!(json!(lines), json!(["rule align:", "    resources: runtime=90"]));
    assert_eq!(
        pipeline(&loaded, "2", &[]).stages.iter().map(|it| &it.row.text).collect::<Vec<_>>(),
        ["1 trim s1", "align"]
    );
}

#[test]
fn each_tool_gets_its_own_terms() {
    for (name, line) in [
        ("nf-RNA_ALIGN_(s1)", "withName: 'RNA.ALIGN' {\n        memory = '5 GB'"),
        ("submitit", "executor.update_parameters(mem_gb=5)"),
        ("cromwell_1a2b3c4d_align", "memory: \"5120 MiB\""),
    ] {
        let lines = workflow(&[[name, "", "OUT_OF_MEMORY", "00:10:00"]]).overview(1).advice.lines.join("\n");
        assert!(lines.contains(line), "{lines}");
    }
}

/// What must hold at any size. These are slow.
mod properties {
    use super::*;
    use jobscope::export::ListFormat;

    /// Each job depends on a later one, which is the order that takes the deepest search.
    #[test]
    fn a_long_chain_is_followed_to_its_root() {
        // Recursion this deep would overflow the stack.
        const LENGTH: u32 = 30_000;
        let mut rows: Vec<String> = (1..LENGTH).map(|id| format!("{id}|PENDING||-d afterok:{}", id + 1)).collect();
        rows.push(format!("{LENGTH}|TIMEOUT|10:05|"));
        let loaded = load(accounting(&rows.iter().map(String::as_str).collect::<Vec<_>>()));
        assert_eq!(loaded.overview(1).verdict, "Will never start: 30000 (step) timed out.");
        assert_has(finding(&loaded, "30000", "Blocked").text, "29,999 jobs");
        assert_eq!(pipeline(&loaded, "500", &[]).stages.len(), 100);
        let csv = loaded.export_list(ListFormat::Csv, &filtered("id:1,29999"));
        assert_eq!(csv.lines().filter(|line| line.contains("Will never start: 30000 ")).count(), 2);
    }
}
