//! The page of all jobs.

use crate::invent;
use crate::page::{DOWN, END, ENTER, ESCAPE, FILTER, Page};
use serde_json::json;

fn filter(page: &Page) -> String {
    page.driver.run("return document.querySelector(arguments[0]).value", json!([FILTER])).as_str().unwrap().into()
}

#[test]
fn from_a_sweep_to_the_line_that_runs_its_failures_again() {
    let text = std::fs::read_to_string(crate::page::sample("invented-sweep")).unwrap();
    let on_bad_node = |row: &&str| row.contains("|FAILED|1:0|") && !row.contains(".batch|");
    let expected: Vec<u32> =
        text.lines().filter(on_bad_node).map(|row| row[7..row.find('|').unwrap()].parse().unwrap()).collect();

    let page = Page::with_sample("invented-sweep");
    page.expect(".failures", "ran on gpu07, against 26 of 275 completed");
    page.press("16 of 16 jobs");
    page.wait(".filters .tallies", |tallies| tallies.trim() == "✕ 16 failed");
    page.press("Group: array");
    let line = page.copied_by("//button[.='Copy failed tasks']");
    let range = |range: &str| {
        range.split('-').next().unwrap().parse().unwrap()..=range.rsplit('-').next().unwrap().parse().unwrap()
    };
    assert_eq!(line.strip_prefix("--array=").unwrap().split(',').flat_map(range).collect::<Vec<u32>>(), expected);
    page.press("Suggest request");
    page.expect("dialog", "only a completed run");
}

#[test]
fn back_and_forward_restore_the_view() {
    let page = Page::with_sample("invented-sweep");
    page.click("//*[contains(@class, 'filters')]//button[contains(., 'out of memory')]");
    page.wait(".rows", |rows| !rows.contains("Completed"));
    page.click(".rows a");
    page.expect(".verdict", "Ran out of memory");
    page.back();
    page.expect(".rows", "Out of memory");
    assert_eq!(filter(&page), "state:out_of_memory");
    page.back();
    page.expect(".rows", "Completed");
    page.driver.post("/forward", json!({}));
    page.wait(".rows", |rows| !rows.contains("Completed"));
}

#[test]
fn the_keys_filter_find_a_failure_and_open_it() {
    let page = Page::with_sample("invented-sweep");
    page.keys("/node:gpu07");
    page.expect("#suggestions", "node=gpu07");
    page.keys(format!("{DOWN}{ENTER}{ENTER}"));
    page.expect(".filters .tallies", "26 completed");
    page.keys("e");
    page.expect(".cursor", "✕");
    page.keys(format!("jk{ENTER}"));
    page.expect(".title .badge", "✕");
    page.keys(format!("?{ESCAPE}"));
    page.back();
    let is_in_sight = "const row = document.querySelector('.jobs:focus .cursor'); return row?.getBoundingClientRect().bottom <= innerHeight + 2";
    crate::driver::eventually(|| (page.run(is_in_sight) == true).then_some(()).ok_or("the row is out of sight".into()));
}

#[test]
fn an_unknown_term_gets_a_message() {
    let page = Page::with_sample("invented-sweep");
    page.type_in(FILTER, "colour:red");
    page.expect("[role=alert]", "“colour” is not a filter term");
}

#[test]
fn a_drag_on_the_load_chooses_a_period_and_a_bar_a_range() {
    let page = Page::with_sample("invented-sweep");
    page.perform(json!([page.drag(".load", "mouse", -200, -100)]));
    page.wait(".filters .tallies", |tallies| !tallies.contains("275"));
    assert!(filter(&page).starts_with("during:"));
    page.press("Clear the period");
    page.expect(".filters .tallies", "275");
    page.click(".summary path[role=button]");
    assert!(filter(&page).starts_with("wait>="));
}

#[test]
fn ticked_jobs_are_copied_and_compared() {
    let page = Page::with_sample("invented-sweep");
    ["0", "2"].iter().for_each(|task| page.click(&format!("[aria-label='Tick job 481200_{task}']")));
    assert_eq!(page.copied_by("//button[.='Copy ids']"), "481200_0,481200_2");
    page.press("Compare");
    page.expect(".fields", "Different in how they went");
}

#[test]
fn any_field_can_be_a_column_and_sorted_by() {
    let page = Page::with_sample("invented-sweep");
    page.press("Columns");
    page.press("NodeList (as written)");
    page.click(".brand");
    page.click("//*[@role='columnheader']/button[.='NodeList']");
    page.expect("#row-0", "gpu01");
    page.click("//*[@role='columnheader']/button[.='NodeList']");
    page.expect("#row-0", "gpu08");
}

/// These rows would be taller than the table is allowed to be.
#[test]
fn the_last_of_very_many_rows_can_be_reached() {
    let page = Page::new();
    let rows: String = (1..=600_000).map(|id| format!("{id}|COMPLETED|{}\n", invent::span(id))).collect();
    page.open(&[page.file("jobs", format!("JobID|State|Elapsed\n{rows}"))], "600,000 jobs");
    let is_in_sight =
        "const [row, frame] = ['#row-599999', '.jobs'].map((it) => document.querySelector(it).getBoundingClientRect());
                       return row.top >= frame.top && row.bottom <= frame.bottom + 2";
    page.run("document.querySelector('.jobs').scrollTop = 1e9");
    page.expect(".rows", "600000");
    assert_eq!(page.run(is_in_sight), true);
    page.keys("k");
    page.expect("#row-0", "1");
    let scroll = json!({ "type": "scroll", "origin": page.driver.find("#row-5").unwrap(), "x": 0, "y": 0, "deltaX": 0, "deltaY": 320 });
    page.perform(json!([{ "type": "wheel", "id": "wheel", "actions": [scroll] }]));
    assert!(page.wait(".rows a", |ids| !ids.starts_with("1\n")).contains("\n11\n"));
    page.keys(END);
    page.expect(".cursor", "600000");
}
