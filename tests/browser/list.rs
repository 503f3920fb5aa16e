//! The page of all jobs.

use crate::invent;
use crate::page::{DOWN, END, ENTER, ESCAPE, FILTER, Page};
use serde_json::json;

fn filter(page: &Page) -> String {
    page.driver.run("return document.querySelector(arguments[0]).value", json!([FILTER])).as_str().unwrap().into()
}

/// Waits until a JavaScript expression is true.
#[track_caller]
fn holds(page: &Page, condition: &str) {
    let check = || if page.run(&format!("return {condition}")) == true { Ok(()) } else { Err(condition.into()) };
    crate::driver::eventually(check);
}

#[test]
fn from_a_sweep_to_the_line_that_runs_its_failures_again() {
    let text = std::fs::read_to_string(crate::page::sample("invented-sweep")).unwrap();
    let on_bad_node = |row: &&str| row.contains("|FAILED|1:0|") && !row.contains(".batch|");
    let expected: Vec<u32> =
        text.lines().filter(on_bad_node).map(|row| row[7..row.find('|').unwrap()].parse().unwrap()).collect();

    let page = Page::with_sample("invented-sweep");
    page.expect(".failures", "All on gpu07: 16 of 42 like jobs failed this way");
    page.click(".failures .count");
    page.wait(".filters .tallies", |tallies| tallies.trim() == "✕ 16 failed");
    page.press("Group: array");
    let line = page.copied_by("//button[.='Copy --array (16 tasks)']");
    let range = |range: &str| {
        range.split('-').next().unwrap().parse().unwrap()..=range.rsplit('-').next().unwrap().parse().unwrap()
    };
    assert_eq!(line.strip_prefix("--array=").unwrap().split(',').flat_map(range).collect::<Vec<u32>>(), expected);
    page.click("//*[contains(@class, 'group')]//button[.='Suggested request']");
    page.expect("dialog", "only a completed run");
}

#[test]
fn back_and_forward_restore_the_view() {
    let page = Page::with_sample("invented-sweep");
    page.click("[aria-label^='Show 8 jobs']");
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
fn an_unknown_term_gets_a_message_and_leaves_nothing_stale() {
    let page = Page::with_sample("invented-sweep");
    page.expect(".failures", "gpu07");
    page.type_in(FILTER, "wait>x");
    page.expect("[role=alert]", "takes a duration");
    holds(&page, "!document.querySelector('.rows a, .failures, .tallies button')");
    page.keys("\u{e003}0");
    page.expect(".rows", "481200_0");
    page.expect(".tallies", "275 completed");
}

#[test]
fn the_focus_stays_on_a_count_or_goes_to_its_jobs() {
    let page = Page::with_sample("invented-sweep");
    page.expect(".failures", "gpu07");
    page.run("document.querySelector('.tallies button:last-of-type').focus()");
    page.keys(ENTER);
    page.wait(".filters .tallies", |tallies| tallies.trim() == "✕ 25 failed");
    holds(&page, "document.activeElement.matches('.tallies button')");
    page.run("document.querySelector('.failures .count').focus()");
    page.keys(ENTER);
    page.expect(".filters .tallies", "16 failed");
    holds(&page, "document.activeElement.matches('.jobs')");
}

#[test]
fn back_keeps_the_place_sideways_too() {
    let page = Page::with_sample("invented-sweep");
    page.press("Columns");
    ["Submitted", "Started", "Ended", "Account"].iter().for_each(|column| page.press(column));
    page.click(".brand");
    holds(
        &page,
        "(document.querySelector('.jobs').scrollTo(40, 640), document.querySelector('.jobs').scrollLeft == 40)",
    );
    page.expect(".rows", "481200_40");
    page.run("document.querySelector('#row-22 a').click()");
    page.expect(".title", "481200_22");
    page.back();
    holds(
        &page,
        "document.querySelector('.jobs')?.scrollLeft == 40 && document.querySelector('.jobs').scrollTop == 640",
    );
}

#[test]
fn nothing_is_cut_off_and_a_print_says_that_it_is_partial() {
    let page = Page::new();
    let rows: String = (1000..1100).map(|task| format!("48120077_{task}|OUT_OF_MEMORY|9-23:00:00\n")).collect();
    page.open(&[page.file("jobs", format!("JobID|State|Elapsed\n{rows}"))], "100 jobs");
    page.expect(".rows", "48120077_1000");
    holds(
        &page,
        "[...document.querySelectorAll('.rows [role=gridcell]')].every((cell) => cell.scrollWidth <= cell.clientWidth)",
    );
    holds(
        &page,
        "/^Only rows 1 to [0-9]+ of 100 are printed/.test(document.querySelector('.list .print-only').textContent)",
    );
}

#[test]
fn a_group_s_counts_stand_under_outcome_until_the_groups_go() {
    let page = Page::with_sample("invented-sweep");
    let outcome = "[...document.querySelectorAll('[role=columnheader]')].find((it) => it.textContent == 'Outcome')";
    page.expect(".rows", "481200_0");
    let ungrouped_width = page.run(&format!("return {outcome}.offsetWidth"));
    page.press("Group: array");
    page.expect(".group .counts", "275 completed");
    for edge in ["left", "right"] {
        let cell = format!("document.querySelector('.group .counts').getBoundingClientRect().{edge}");
        page.expect_true(&format!("{cell} == {outcome}.getBoundingClientRect().{edge}"));
    }
    page.expect_true(
        "[...document.querySelectorAll('.group > *, .group .name')].every((it) => it.scrollWidth <= it.clientWidth)",
    );
    page.click("//select[option[.='Group: array']]/option[1]");
    page.expect_true(&format!("{outcome}.offsetWidth == {ungrouped_width}"));
}

#[test]
fn a_drag_on_the_load_chooses_a_period_and_a_bar_a_range() {
    let page = Page::with_sample("invented-sweep");
    page.press("Show distributions");
    page.expect(".distributions", "Peak: ");
    page.perform(json!([page.drag(".load", "mouse", -200, -100)]));
    page.wait(".filters .tallies", |tallies| !tallies.contains("275"));
    assert!(filter(&page).starts_with("during:"));
    page.press("Clear the period");
    page.expect(".filters .tallies", "275");
    page.click(".histograms path[role=button]");
    assert!(filter(&page).starts_with("wait>="));
}

#[test]
fn ticked_jobs_are_copied_and_compared() {
    let page = Page::with_sample("invented-sweep");
    ["0", "2"].iter().for_each(|task| page.click(&format!("[aria-label='Tick job 481200_{task}']")));
    page.click(".copy-menu .opener");
    assert_eq!(page.copied_by("//button[.='Copy ids']"), "481200_0,481200_2");
    page.expect(".notice", "Copied 2 ids.");
    page.press("Compare");
    page.expect(".fields", "Different outcome");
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
    // The table may still have only the rows that were shown during the load.
    page.expect_true("document.querySelector('.jobs')?.ariaRowCount == 600001");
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
