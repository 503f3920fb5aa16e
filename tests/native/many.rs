//! The list of jobs, against calculations made here from the invented jobs themselves.

use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, fixtures};
use jobscope::query::groups::Grouping;
use jobscope::query::order::Sort;
use jobscope::query::suggest::Suggestion;
use jobscope::session::list::{DashboardQuery, ListView, SuggestQuery};
use jobscope::store::summary::Label;
use jobscope::view::list::dashboard::Dashboard;
use jobscope::view::list::rows::Content;

fn cluster(count: usize) -> (Vec<Job>, Loaded) {
    let jobs: Vec<_> = invent::jobs(4, count).collect();
    let loaded = load(invent::sacct(&jobs));
    (jobs, loaded)
}

fn dashboard(loaded: &Loaded, filter: &str) -> Dashboard {
    loaded.ask(DashboardQuery { filter: filter.into(), chart_width: 300 })
}

#[test]
fn totals_agree_with_an_independent_calculation() {
    let (jobs, loaded) = cluster(5000);
    let hours = |weight: fn(&Job) -> i64| jobs.iter().map(|job| weight(job) * job.run).sum::<i64>() as f64 / 3600.0;
    let lost = hours(|job| if job.state == "COMPLETED" { 0 } else { job.cpus }) / hours(|job| job.cpus);
    let dashboard = dashboard(&loaded, "");
    let shown: Vec<_> =
        dashboard.totals.iter().map(|total| format!("{} {}", total.value, total.basis).replace(',', "")).collect();
    assert_eq!(
        shown,
        [
            format!("{:.0} from 5000 jobs", hours(|job| job.cpus)),
            format!("{:.0} from {} jobs", hours(|job| job.gpus), jobs.iter().filter(|job| job.gpus > 0).count()),
            format!("{:.0}% from 5000 jobs", lost * 100.0),
        ]
    );
    for tally in dashboard.outcomes {
        assert_eq!(
            tally.count as usize,
            jobs.iter().filter(|job| tally.term[6..].eq_ignore_ascii_case(job.state)).count()
        );
    }
    let mut shares: Vec<_> = jobs.iter().map(|job| job.peak_kib as f64 / 1024.0 / job.memory_mib as f64).collect();
    shares.sort_by(f64::total_cmp);
    assert_eq!(
        dashboard.histograms[2].note,
        format!("median {:.0}%, of 5,000 jobs", (shares[2499] + shares[2500]) * 50.0)
    );
}

#[test]
fn each_filter_passes_the_jobs_that_it_should() {
    let (jobs, loaded) = cluster(200);
    let noon = invent::NEW_YEAR + 12 * 3600;
    let during = format!("during:{0}..{0}", stamp(noon));
    type Passes<'a> = &'a dyn Fn(&Job) -> bool;
    let cases: [(&str, Passes); 11] = [
        ("state:failed,timeout", &|job| ["FAILED", "TIMEOUT"].contains(&job.state)),
        ("state:oom", &|job| job.state == "OUT_OF_MEMORY"),
        ("mem>90%", &|job| job.peak_kib * 10 > job.memory_mib * 1024 * 9),
        ("wait>2h -partition:gpu", &|job| job.start - job.submit > 7200 && job.partition != "gpu"),
        ("FOLD gpus>=1", &|job| job.name.contains("fold") && job.gpus >= 1),
        ("node:cn00*", &|job| job.node.starts_with("cn00")),
        ("peak<=10G", &|job| job.peak_kib <= 10 << 20),
        ("exit:0:15", &|job| job.exit == (0, 15)),
        ("MaxRSS>50G", &|job| job.peak_kib > 50 << 20),
        ("20001", &|job| job.id >= 2_000_100),
        (&during, &|job| job.submit <= noon && noon <= job.end()),
    ];
    for (filter, passes) in cases {
        let expected: Vec<_> = jobs.iter().filter(|job| passes(job)).map(|job| job.id.to_string()).collect();
        assert!(!expected.is_empty() && expected.len() < jobs.len(), "{filter}");
        assert_eq!(loaded.addresses(&filtered(filter)), expected, "{filter}");
    }
}

#[test]
fn a_term_that_is_not_known_gets_a_message() {
    let (_, loaded) = cluster(2);
    assert_has(loaded.rows(&filtered("colour:red"), Vec::new()), "“colour” is not a filter term");
    assert_has(loaded.rows(&filtered("wait>soon"), Vec::new()), "takes a duration such as");
}

#[test]
fn suggestions_finish_the_last_term() {
    let found: Vec<Suggestion> = cluster(50).1.ask(SuggestQuery { filter: "mem>1% -partition:bi".into() });
    assert_eq!(found.iter().map(|it| it.filter.as_str()).collect::<Vec<_>>(), ["mem>1% -partition=bigmem "]);
}

#[test]
fn sorting_by_a_figure_a_text_and_a_field() {
    let (mut jobs, loaded) = cluster(150);
    let sorted = |key: &str, is_descending| {
        loaded.addresses(&ListView { sort: Sort { key: key.into(), is_descending }, ..filtered("") })
    };
    let ids = |jobs: &[Job]| jobs.iter().map(|job| job.id.to_string()).collect::<Vec<_>>();
    jobs.sort_by_key(|job| (-job.run, job.id));
    assert_eq!(sorted("run", true), ids(&jobs));
    jobs.sort_by_key(|job| (job.name.clone(), job.id));
    assert_eq!(sorted("name", false), ids(&jobs));
    jobs.sort_by_key(|job| (job.peak_kib, job.id));
    assert_eq!(sorted("field.MaxRSS", false), ids(&jobs));
}

fn groups(loaded: &Loaded, grouping: Grouping) -> Vec<String> {
    let rows = loaded.rows(&ListView { grouping, ..filtered("") }, Vec::new()).unwrap().rows.into_iter();
    rows.map(|row| match row.content {
        Content::Group { title, totals, failed_tasks, .. } => {
            format!("{title}: {totals} {}", failed_tasks.unwrap_or_default())
        }
        Content::Job { address, .. } => address,
    })
    .map(|row| row.trim().into())
    .collect()
}

#[test]
fn a_job_on_several_nodes_counts_under_each() {
    let loaded = load(invent::sacct(&[
        Job { node: "n[1-2]".into(), ..Job::plain(1) },
        Job { node: "n2".into(), ..Job::plain(2) },
    ]));
    assert_eq!(
        groups(&loaded, Grouping::By(Label::NodeList)),
        ["n2: 2 jobs · 16 core-hours", "n1: 1 job · 8.0 core-hours"]
    );
    assert_eq!(loaded.addresses(&filtered("node:n1")), ["1"]);
}

#[test]
fn an_array_folds_into_one_row_with_its_failed_tasks() {
    let row =
        |task| format!("5_{task}|{}\n", if [3, 7, 12, 13, 14, 15].contains(&task) { "FAILED" } else { "COMPLETED" });
    let loaded = load(format!("JobID|State\n{}6|FAILED\n", (0..20).map(row).collect::<String>()));
    assert_eq!(groups(&loaded, Grouping::Array), ["Array 5: 20 jobs --array=3,7,12-15", "6"]);
}

#[test]
fn the_sweep_s_bad_node_is_found() {
    let leads = dashboard(&load(fixtures::sample("invented-sweep")), "").failures.leads;
    let said: Vec<_> = leads.iter().map(|lead| format!("{} {}", lead.who, lead.what)).collect();
    assert_eq!(said, ["16 of 16 jobs that failed with exit status 1 ran on gpu07, against 26 of 275 completed."]);
}

#[test]
fn shuffled_outcomes_share_nothing() {
    let (mut jobs, mut rng) = (invent::jobs(5, 200).collect::<Vec<_>>(), fastrand::Rng::with_seed(5));
    jobs.iter_mut().for_each(|job| job.node = format!("n{}", job.id % 8));
    let mut outcomes: Vec<_> = jobs.iter().map(|job| (job.state, job.exit)).collect();
    let has_a_lead = |_: &u32| {
        rng.shuffle(&mut outcomes);
        jobs.iter_mut().zip(&outcomes).for_each(|(job, outcome)| (job.state, job.exit) = *outcome);
        !dashboard(&load(invent::sacct(&jobs)), "").failures.leads.is_empty()
    };
    // The rule allows one false alarm in a hundred.
    assert!((0..200).filter(has_a_lead).count() <= 2);
}

#[test]
fn with_no_completed_job_to_compare_with_nothing_is_denied() {
    let failures = dashboard(&load(invent::sacct([&Job { state: "FAILED", ..Job::plain(1) }])), "").failures;
    assert_has(failures.note, "no completed jobs here");
}

#[test]
fn missing_figures_come_with_the_command_that_gives_them() {
    let command = dashboard(&load("JobID|State\n1|FAILED\n2|COMPLETED\n"), "").command;
    assert_eq!(
        (command.as_deref(), dashboard(&cluster(9).1, "").command),
        (Some("sacct -P -D -o ALL -j 1,2 > jobs.txt"), None)
    );
}

#[test]
fn failures_that_are_filtered_out_for_a_look_keep_their_lead() {
    let loaded = load(fixtures::sample("invented-sweep"));
    assert_eq!(dashboard(&loaded, "state:failed exit:1").failures.leads, dashboard(&loaded, "").failures.leads);
}

#[test]
fn jobs_with_no_outcome_are_not_said_to_have_done_well() {
    assert_has(
        dashboard(&load("JobID|State\n1|COMPLETED\n2|RUNNING\n"), "").failures.note,
        "don't show how they all ended",
    );
}

#[test]
fn a_waiting_job_is_listed_until_it_was_last_seen() {
    let job = Job { start: Job::plain(1).submit + 9000, ..Job::plain(1) };
    let rows = load(job.poll(job.submit + 3600)).rows(&ListView::default(), Vec::new()).unwrap();
    assert!(rows.bounds.to >= (job.submit + 3600) as f64 && rows.rows[0].bars[0].width > 400.0, "{rows:?}");
}
