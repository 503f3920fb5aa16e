//! The rows of the list, their columns and their bars.

use super::{MOVED, WAITING_RANGE};
use crate::invent::{self, Job};
use crate::loaded::{Loaded, filtered, load};
use jobscope::query::groups::Grouping;
use jobscope::session::list::{IdsQuery, ListView, LogPathsQuery};
use jobscope::store::summary::Label;
use jobscope::view::list::bars::Alignment;
use jobscope::view::list::rows::{Content, Rows};

fn rows(loaded: &Loaded) -> Rows {
    loaded.rows(&ListView::default(), Vec::new()).unwrap()
}

/// Groups by their titles and jobs by their addresses.
fn lines(loaded: &Loaded, grouping: Grouping, opened: &[&str]) -> String {
    let list = ListView { grouping, opened: opened.iter().map(|term| term.to_string()).collect(), ..filtered("") };
    let describe = |content| match content {
        Content::Group(group) => format!("[{}]", group.title),
        Content::Job(job) => job.address,
    };
    let rows = loaded.rows(&list, Vec::new()).unwrap().rows;
    rows.into_iter().map(|row| describe(row.content)).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_opened_group_shows_exactly_its_members() {
    let loaded =
        load("JobID|JobName|State\n1|Blast|FAILED\n2|blast|FAILED\n3|Blast|FAILED\n4||FAILED\n5_1|b*|FAILED\n");
    let by_name = |opened| lines(&loaded, Grouping::By(Label::Title), opened);
    assert_eq!(by_name(&["name=Blast"]), "[Blast] 1 3 [blast] [No name] [b*]");
    assert_eq!(by_name(&["name=\"\"", "name=\"b*\""]), "[Blast] [blast] [No name] 4 [b*] 5_1");
    assert_eq!(lines(&loaded, Grouping::Array, &["id=5"]), "1 2 3 4 [Array 5] 5_1");
    assert_eq!(
        lines(&load(MOVED), Grouping::By(Label::NodeList), &["node=cn01", "node=cn13"]),
        "[cn01] 1 2 [cn02] [cn03] [cn04] [cn13] 1 [cn14]"
    );
}

#[test]
fn the_columns_are_those_that_tell_something() {
    let keys =
        |text: &str| rows(&load(text)).columns.into_iter().map(|column| column.key).collect::<Vec<_>>().join(" ");
    assert_eq!(keys("JobID|User|State|Elapsed\n1|ada|FAILED|00:01:00\n2|ada|FAILED|00:01:00\n"), "id state run");
    let queue = [Job::plain(1), Job { user: "bo".into(), ..Job::plain(2) }].map(|job| job.poll(job.submit + 10));
    assert_eq!(keys(&queue.concat()), "id name state user reason wait");
    let Content::Job(waiting) = &rows(&load(WAITING_RANGE)).rows[2].content else { panic!() };
    assert_eq!(waiting.cells[..3], ["7_[1-292%8]", "Pending", "25 h so far"]);
}

#[test]
fn the_bars_are_aligned_so_that_each_can_be_read() {
    let alignment = |gap: i64, second_run: i64| {
        let first = Job::plain(1);
        let second = Job { submit: first.submit + gap, start: first.start + gap, run: second_run, ..Job::plain(2) };
        let rows = rows(&load(invent::sacct([&first, &second])));
        for row in &rows.rows {
            assert!(row.bars.iter().any(|bar| bar.class.starts_with("run") && bar.width > 20.0), "{row:?}");
            assert!(matches!(&row.content, Content::Job(job) if job.verdict.is_some()));
        }
        rows.alignment.unwrap()
    };
    let year = 365 * 86_400;
    assert_eq!([alignment(3600, 3600), alignment(year, 3600), alignment(year, 10)], Alignment::ALL);
}

#[test]
fn a_waiting_job_is_listed_until_it_was_last_seen() {
    let job = Job { start: Job::plain(1).submit + 9000, ..Job::plain(1) };
    let rows = rows(&load(job.poll(job.submit + 3600)));
    assert!(rows.bounds.to >= (job.submit + 3600) as f64 && rows.rows[0].bars[0].width > 400.0, "{rows:?}");
}

#[test]
fn a_copy_takes_the_ticked_jobs_that_pass_the_filter_and_counts_them() {
    let loaded = load("JobID|State\n1|FAILED\n2|COMPLETED\n3|FAILED\n");
    let copy = |filter, ticked: &[&str]| {
        let chosen = ticked.iter().map(|address| address.to_string()).collect();
        loaded.try_ask(IdsQuery { list: filtered(filter), chosen }).map(|ids| format!("{}: {}", ids.count, ids.text))
    };
    assert_eq!(copy("state:failed", &["2", "3"]).unwrap(), "1 id: 3");
    assert_eq!(copy("state:failed", &[]).unwrap(), "2 ids: 1,3");
    assert_eq!(copy("state:timeout", &["2"]).unwrap_err(), "There are no ids to copy.");
}

#[test]
fn log_paths_are_filled_in_and_start_in_the_working_folder() {
    let loaded = load(
        "JobID|JobName|State|WorkDir|StdOut|StdErr
7_4|fold|FAILED|/w/|%x-%A_%3a.out|/e/100%%-%N.err
8|fold|FAILED|/w|%j-%a.out|/dev/null
",
    );
    let paths = loaded.ask(LogPathsQuery { list: filtered(""), chosen: Vec::new() });
    assert_eq!(paths.text, "/w/fold-7_004.out /e/100%-%N.err /w/8-4294967294.out");
}
