//! The field table, the timeline and the comparison.

use crate::fixtures::sample;
use crate::invent::Job;
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_lacks};
use jobscope::export::ListFormat;
use jobscope::session::export::ExportCountQuery;
use jobscope::session::job::{CompareQuery, FieldsQuery, NeighboursQuery, TimelineQuery, TimelineView};
use jobscope::session::list::ListView;
use jobscope::slurm::field::Field;
use jobscope::slurm::time::Time;
use jobscope::view::draw::Action;
use jobscope::view::fields::table::{Options, Row, Table};
use jobscope::view::fields::{FieldQuery, FieldView};
use serde_json::Value;

fn fields(loaded: &Loaded, job: &str, chosen: Option<u32>, options: Options) -> FieldView {
    loaded.ask(FieldsQuery { job: job.into(), query: FieldQuery { step: None, chosen, room: 4, options } })
}

fn rows(table: &Table) -> impl Iterator<Item = &Row> {
    table.varying.iter().chain(&table.shared).flat_map(|section| &section.rows)
}

/// The names in the section of varying fields whose title starts so.
fn names<'a>(table: &'a Table, title: &str) -> Vec<&'a str> {
    let sections = table.varying.iter().filter(|section| section.title.starts_with(title));
    sections.flat_map(|section| &section.rows).map(|row| row.name.as_str()).collect()
}

fn timeline(loaded: &Loaded, job: &str) -> TimelineView {
    loaded.ask(TimelineQuery { job: job.into(), view: None, width: 1200, chosen: None })
}

fn count_shapes(view: &TimelineView, class: &str) -> usize {
    view.picture.as_ref().unwrap().drawing.shapes.iter().filter(|shape| shape.class.contains(class)).count()
}

fn compare(text: &str, jobs: [&str; 2]) -> Table {
    let jobs = jobs.map(String::from).into();
    load(text).ask(CompareQuery { jobs, options: Options::default(), is_aligned_at_start: false, width: 900 }).table
}

fn trace(text: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&load(text).export_list(ListFormat::Trace, &ListView::default())).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn every_known_field_has_a_meaning() {
    let silent = Field::TABLE.iter().filter(|about| !about.field.name().is_empty() && about.meaning.is_empty());
    assert_eq!(silent.map(|about| about.field).collect::<Vec<_>>(), []);
}

#[test]
fn identical_captures_fold_and_changes_come_first() {
    let table = fields(&load(sample("797381")), "797381", None, Options::default()).table;
    assert_eq!(table.columns.len(), 2);
    assert!(table.columns[1].title.starts_with("Captures 2–5") && names(&table, "Changed").contains(&"JobState"));
}

#[test]
fn unset_fields_are_hidden_until_asked_for() {
    let loaded = load(sample("797381"));
    assert_lacks(fields(&loaded, "797381", None, Options::default()), "\"Deadline\"");
    assert_has(fields(&loaded, "797381", None, Options { show_unset: true, ..Options::default() }), "\"Deadline\"");
    let found = fields(&loaded, "797381", None, Options { search: "excnode".into(), ..Options::default() }).table;
    assert_eq!(rows(&found).map(|row| &row.name).collect::<Vec<_>>(), ["ExcNodeList"]);
}

#[test]
fn among_thousands_of_captures_the_steps_go_to_real_changes() {
    let job = Job::plain(1);
    let loaded = load((0..4000).map(|second| job.poll(job.submit + second)).collect::<String>());
    let view = fields(&loaded, "1", Some(2000), Options::default());
    assert_eq!(
        (view.count, view.table.columns.len(), view.previous_change, view.next_change),
        (4000, 2, Some(20), Some(3620))
    );
}

#[test]
fn each_capture_of_a_sample_is_a_mark_of_its_own_without_zooming() {
    for (job, captures) in [("797381", 5), ("380120", 5), ("964132", 5), ("190290", 5), ("59010", 4)] {
        let view: TimelineView =
            load(sample(job)).ask(TimelineQuery { job: job.into(), view: None, width: 360, chosen: None });
        let shapes = view.picture.unwrap().drawing.shapes;
        assert_eq!(
            shapes.iter().filter(|shape| matches!(shape.action, Some(Action::Choose(_)))).count(),
            captures,
            "{job}"
        );
    }
}

#[test]
fn samples_of_use_become_charts() {
    let view: TimelineView =
        load(sample("recorded")).ask(TimelineQuery { job: "2".into(), view: None, width: 1200, chosen: None });
    ["Held", "Step 1 minimise", "Memory: highest", "CPU: highest", "I/O: highest"]
        .iter()
        .for_each(|part| assert_has(&view.in_words, part));
}

#[test]
fn a_comparison_puts_differences_first_and_sets_ids_and_times_aside() {
    let (worked, failed) =
        (Job::plain(11), Job { memory_mib: 2048, submit: Job::plain(1).submit + 9, ..Job::plain(12) });
    let loaded = load(worked.scontrol(worked.end()) + &failed.scontrol(failed.end()));
    let request = CompareQuery {
        jobs: vec!["11".into(), "12".into()],
        options: Options::default(),
        is_aligned_at_start: false,
        width: 900,
    };
    let table = loaded.ask(request).table;
    assert_eq!(names(&table, "Different request"), ["TRES", "MinMemoryNode"]);
    assert!(names(&table, "Ids and clock times").contains(&"SubmitTime"));
}

#[test]
fn one_node_s_cpu_time_is_not_set_against_all_the_job_s_cores() {
    let table = "JobID|State|Elapsed|NNodes|NCPUS|TotalCPU\n1|COMPLETED|01:00:00|2|8|04:00:00\n1.batch|COMPLETED|01:00:00|1|4|04:00:00\n";
    let cpu = |table: &str| {
        load(table).overview(1).figures.into_iter().find(|figure| figure.label.starts_with("CPU")).unwrap()
    };
    assert_eq!((cpu(table).share, &*cpu(table).note), (None, "first node only"));
    assert_eq!(cpu(&table.replace(".batch", ".0")).share, Some(0.5));
}

#[test]
fn a_shared_value_is_shown_once_and_says_who_reported_it() {
    let table = fields(&load(sample("797381")), "797381", None, Options::default()).table;
    let shared = |name| table.shared.iter().flat_map(|section| &section.rows).find(|row| row.name == name).unwrap();
    assert_eq!((&*shared("Partition").shared_cell().text, &*shared("Partition").remark), ("l40s", ""));
    assert_eq!((&*shared("MaxRAM").shared_cell().text, &*shared("MaxRAM").remark), ("36.5G", "capture 1 only"));
    assert_eq!(names(&table, ""), ["JobState", "RunTime", "EndTime", "GRES"]);
}

#[test]
fn thousands_of_node_lines_make_few_rows_and_a_search_finds_any() {
    let nodes: String =
        (1..=5000).map(|node| format!("     Nodes=n{node:05} CPU_IDs=0-{node} Mem=64000 GRES=\n")).collect();
    let loaded = load(format!(
        "JobId=7 JobName=sim\n   JobState=RUNNING Reason=None\n   JOB_GRES=(null)\n{nodes}   WorkDir=/a\n"
    ));
    let table = fields(&loaded, "7", None, Options::default()).table;
    assert!(rows(&table).count() < 40 && rows(&table).any(|row| row.name == "WorkDir"));
    assert_has(&table.footnote, "14,976 more lines not shown");
    let found = fields(&loaded, "7", None, Options { search: "n04321".into(), ..Options::default() }).table;
    assert_has(&found.shared, "0-4321");
}

#[test]
fn previous_and_next_follow_the_filter() {
    let loaded = load("JobID|State\n1|FAILED\n2|COMPLETED\n3|FAILED\n4|FAILED\n");
    let around = |job: &str| loaded.ask(NeighboursQuery { job: job.into(), list: filtered("state:failed") });
    let middle = around("3");
    assert_eq!((middle.previous.as_deref(), middle.next.as_deref()), (Some("1"), Some("4")));
    assert_eq!((middle.position, middle.count), (Some(1), 3));
    assert_eq!((around("1").previous, around("4").next, around("2").position), (None, None, None));
}

#[test]
fn a_single_capture_is_not_magnified() {
    let job = Job::plain(1);
    let view = timeline(&load(job.poll(job.end())), "1");
    assert_eq!((count_shapes(&view, "mark"), count_shapes(&view, "beam")), (1, 0));
}

#[test]
fn a_run_of_no_length_is_drawn_once_and_labelled() {
    let view = timeline(
        &load(
            "JobID|State|Submit|Start|End|Elapsed|Timelimit\n\
             1|FAILED|2026-05-02T08:00:00|2026-05-02T10:00:00|2026-05-02T10:00:00|00:00:00|01:00:00\n\
             1.0|FAILED|2026-05-02T10:00:00|2026-05-02T10:00:00|2026-05-02T10:00:00|00:00:00|\n",
        ),
        "1",
    );
    assert_eq!((count_shapes(&view, "phase run"), count_shapes(&view, "beam")), (1, 0));
    assert_has(&view.picture, "← Ran 0 s");
    assert_has(&view.picture, "Started and ended 10:00");
}

#[test]
fn the_memory_chart_has_a_scale_and_keeps_a_step_that_was_sampled_once() {
    let job = Job::plain(1);
    let poll = |seconds, rows: &str| format!("{}JobID|MaxRSS|NTasks\n{rows}\n", job.poll(job.submit + seconds));
    let text = poll(100, "1.batch|10M|1\n") + &poll(200, "1.batch|12M|1\n1.0|900M|1\n") + &poll(300, "1.batch|12M|1\n");
    let view = timeline(&load(text), "1");
    assert_has(&view.in_words, "Memory: highest 900 MiB");
    assert_eq!(count_shapes(&view, "dot"), 1);
    let labels: Vec<_> = view.picture.unwrap().drawing.labels.into_iter().map(|label| label.text).collect();
    for label in ["0", &format!("{} GiB", job.memory_mib / 1024), "step 0: peak 900 MiB", "batch: peak 12 MiB"] {
        assert!(labels.iter().any(|text| text == label), "{label} is not in {labels:?}");
    }
}

#[test]
fn a_step_s_name_cannot_reverse_the_words_of_a_chart() {
    let times = "2026-05-02T10:00:00|2026-05-02T11:00:00";
    let loaded = load(format!("JobID|JobName|State|Start|End\n1|a|FAILED|{times}\n1.0|a\u{202e}b|FAILED|{times}\n"));
    let shapes = timeline(&loaded, "1").picture.unwrap().drawing.shapes;
    assert!(shapes.iter().filter_map(|shape| shape.tip.as_ref()).any(|tip| tip.starts_with("Step 0 ab: failed")));
}

#[test]
fn a_value_that_one_job_left_blank_is_a_difference() {
    let table =
        compare("JobID|State|Constraints|Comment|Licenses\n1|FAILED|avx512||\n2|FAILED||new input|\n", ["1", "2"]);
    assert_eq!(names(&table, "Different request"), ["Constraints", "Comment"]);
    let record = |id, gres| format!("JobId={id} JobName=a\n   JobState=FAILED Reason=None\n{gres}\n");
    let table = compare(&(record(1, "   TresPerNode=gres/gpu:1\n") + &record(2, "")), ["1", "2"]);
    assert_eq!(names(&table, "Different request"), ["TresPerNode"]);
}

#[test]
fn a_comparison_has_the_figures_of_steps() {
    let table =
        compare("JobID|State|MaxRSS\n1|COMPLETED|\n1.0|COMPLETED|9000M\n2|FAILED|\n2.0|FAILED|50M\n", ["1", "2"]);
    let row = rows(&table).find(|row| row.name == "MaxRSS").unwrap();
    assert_eq!((&*row.aside, &*row.cells[0].text, &*row.cells[1].text), ("step 0", "9000M", "50M"));
    assert!(row.cells[1].is_changed);
}

#[test]
fn another_spelling_or_another_source_is_no_difference() {
    let text = "JobId=1 JobName=a\n   UserId=ada(2001) GroupId=lab(30)\n   JobState=FAILED Reason=None\n   \
                RunTime=00:10:00 TimeLimit=1-00:00:00\n   AllocTRES=cpu=4,mem=16G,node=1\n   WorkDir=/work\n\n\
                JobID|User|State|Timelimit|AllocTRES\n2|ada|FAILED|24:00:00|node=1,cpu=4,mem=16384M\n";
    let table = compare(text, ["1", "2"]);
    assert_eq!(names(&table, "Different"), [""; 0]);
    assert!(names(&table, "Not in every").contains(&"WorkDir"));
    assert_has(&table.shared, "AllocTRES");
}

#[test]
fn a_path_differs_unless_only_the_job_s_id_does() {
    let differs = |ids: [&str; 2], paths: [&str; 2]| {
        let text = format!("JobID|State|StdOut\n{}|FAILED|{}\n{}|FAILED|{}\n", ids[0], paths[0], ids[1], paths[1]);
        names(&compare(&text, ids), "Different") == ["StdOut"]
    };
    assert!(differs(["1", "2"], ["/v1/log", "/v2/log"]));
    assert!(differs(["1", "2"], ["/run/1/slurm-1.out", "/run/2/slurm-2.out"]));
    assert!(!differs(["1", "2"], ["/v1/slurm-1.out", "/v1/slurm-2.out"]));
    assert!(!differs(["48120", "48133"], ["/run/48120/log", "/run/48133/log"]));
}

/// A row of `JobID|State|Submit|Start|End`, in seconds from some day.
fn timed_row(id: &str, state: &str, from: i64, to: i64) -> String {
    let [from, to] = [from, to].map(|seconds| Time(1_780_000_000 + seconds));
    format!("{id}|{state}|{from}|{from}|{to}\n")
}

const TIMED_HEADER: &str = "JobID|State|Submit|Start|End\n";

#[test]
fn a_trace_says_what_it_leaves_out() {
    // Each step overlaps all the others without lying inside one, and so needs a track.
    let steps: String = (0..300).map(|step| timed_row(&format!("1.{step}"), "COMPLETED", step, 1000 + step)).collect();
    let events = trace(&format!("{TIMED_HEADER}{}{steps}2|FAILED|||\n", timed_row("1", "COMPLETED", 0, 2000)));
    assert_eq!(events.iter().filter(|event| event["cat"] == "step").count(), 255);
    assert_has(&events, "45 steps left out");
    assert_has(&events, "2 (not drawn: its files give no times)");
}

#[test]
fn a_trace_of_many_requeues_or_equal_steps_has_each_step_once_on_few_tracks() {
    let requeue = |n: i64| {
        timed_row("1", "REQUEUED", n * 700, n * 700 + 600) + &timed_row("1.batch", "FAILED", n * 700, n * 700 + 600)
    };
    let equal_step = |n| timed_row(&format!("1.{n}"), "CANCELLED", 0, 600);
    let requeues: String = (1..=1000).map(requeue).collect();
    let equal_steps: String = (1..=1000).map(equal_step).collect();
    // Up to 200 steps lie inside each other on one track.
    for (rows, tracks) in [(requeues, 1), (equal_steps, 5)] {
        let events = trace(&format!("{TIMED_HEADER}{}{rows}", timed_row("1", "REQUEUED", 0, 600)));
        assert_eq!(events.iter().filter(|event| event["cat"] == "step").count(), 1000);
        assert_eq!(events.iter().filter(|event| event["name"] == "thread_name").count(), tracks);
    }
}

#[test]
fn an_export_counts_its_jobs_and_those_with_no_times() {
    let loaded = load(format!("{TIMED_HEADER}{}2|FAILED|||\n3|FAILED|||\n", timed_row("1", "COMPLETED", 0, 60)));
    let count = loaded.ask(ExportCountQuery { list: ListView::default(), ticked: vec!["1".into(), "3".into()] });
    assert_eq!((count.jobs, count.listed, count.untimed), (2, 3, 1));
}

#[test]
fn a_run_is_drawn_from_its_end_and_its_length_but_an_end_alone_is_not() {
    let log = "slurmstepd: error: *** JOB 14 ON node1 CANCELLED AT 2026-03-01T10:01:28 DUE TO TIME LIMIT ***\n";
    let seff = "Job ID: 14\nCluster: lab\nUser/Group: ada/ada\nState: TIMEOUT (exit code 0)\nCores: 1\n\
                CPU Utilized: 00:00:04\nJob Wall-clock time: 00:01:28\n";
    assert_eq!(timeline(&load(log), "14").picture, None);
    let both = timeline(&load(log).with("seff.txt", seff), "14");
    assert!(both.picture.is_some());
    assert_has(&both.in_words[0], "Ran 1 min 28 s");
    assert_has(&both.in_words[0], "10:00:00 to");
}
