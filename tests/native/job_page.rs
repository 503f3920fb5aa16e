//! The field table, the timeline and the comparison.

use crate::fixtures::sample;
use crate::invent::Job;
use crate::loaded::{Loaded, load};
use crate::{assert_has, assert_lacks};
use jobscope::session::job::{CompareQuery, FieldsQuery, TimelineQuery, TimelineView};
use jobscope::slurm::field::Field;
use jobscope::view::draw::Action;
use jobscope::view::fields::table::{Options, Table};
use jobscope::view::fields::{FieldQuery, FieldView};

fn fields(loaded: &Loaded, job: &str, chosen: Option<u32>, options: Options) -> FieldView {
    loaded.ask(FieldsQuery { job: job.into(), query: FieldQuery { step: None, chosen, room: 4, options } })
}

fn names(table: &Table, section: usize) -> Vec<&str> {
    table.sections[section].1.iter().map(|row| row.name.as_str()).collect()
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
    assert!(table.columns[1].title.starts_with("Captures 2–5") && names(&table, 0).contains(&"JobState"));
}

#[test]
fn unset_fields_are_hidden_until_asked_for() {
    let loaded = load(sample("797381"));
    assert_lacks(fields(&loaded, "797381", None, Options::default()), "\"Deadline\"");
    assert_has(fields(&loaded, "797381", None, Options { show_unset: true, ..Options::default() }), "\"Deadline\"");
    assert_eq!(
        names(&fields(&loaded, "797381", None, Options { search: "excnode".into(), ..Options::default() }).table, 0),
        ["ExcNodeList"]
    );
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
    assert_eq!(names(&table, 1), ["TRES", "MinMemoryNode"]);
    assert!(names(&table, table.sections.len() - 1).contains(&"SubmitTime"));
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
