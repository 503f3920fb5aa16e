//! One job's page.

use crate::invent::Job;
use crate::page::{ENTER, ESCAPE, FILTER, LEFT, Page, RIGHT};
use serde_json::json;

const LABELS: &str = ".timeline .zoomable text";

#[test]
fn a_mark_chooses_its_column_and_a_column_its_mark() {
    let page = Page::with_sample("797381");
    page.click("path[aria-label^='Capture 1 at']");
    page.expect(".fields th.chosen", "Capture 1");
    page.press("Captures 2–5");
    crate::driver::eventually(|| page.driver.find("path.chosen[aria-label^='Capture 2 at']"));
    page.run("document.querySelector(\"path[aria-label^='Capture 1 at']\").focus()");
    page.expect(".tip", "Capture 1 at");
    page.keys(ENTER);
    page.expect(".fields th.chosen", "Capture 1");
    page.expect_focus("path.chosen[aria-label^='Capture 1 at']");
}

#[test]
fn the_timeline_zooms_and_pans_by_key_wheel_drag_and_pinch() {
    let page = Page::with_sample("797381");
    let (fitted, frame) = (page.text(LABELS), ".timeline .zoomable");
    let changes = |act: &dyn Fn()| {
        let before = page.text(LABELS);
        act();
        page.wait(LABELS, |labels| labels != before);
    };
    let fit = || {
        page.keys("0");
        page.wait(LABELS, |labels| labels == fitted);
    };
    ["w", "+", "d", "a", "s"].iter().for_each(|key| changes(&|| page.keys(key)));
    changes(&|| page.perform(json!([page.drag(frame, "mouse", 300, -100)])));
    fit();
    changes(&|| {
        // A wheel that has just scrolled the page goes on scrolling it.
        let scroll = json!({ "type": "scroll", "origin": page.driver.find(frame).unwrap(), "x": 0, "y": 0, "deltaX": 0, "deltaY": -200 });
        page.perform(
            json!([{ "type": "wheel", "id": "wheel", "actions": [{ "type": "pause", "duration": 600 }, scroll] }]),
        );
    });
    fit();
    changes(&|| page.perform(json!([page.drag(frame, "touch", -50, -200), page.drag(frame, "touch", 50, 200)])));
    fit();
}

#[test]
fn a_field_is_found_copied_and_traced_to_its_line() {
    let page = Page::with_sample("797381");
    page.keys("/timelim");
    page.wait(".fields th[scope=row]", |names| names.starts_with("TimeLimit") && !names.contains("JobState"));
    assert!(page.copied_by("//button[.='Copy table']").contains("\nTimeLimit="));
    page.click(".fields .value");
    page.expect("dialog .marked", " TimeLimit=");
    page.keys(ESCAPE);
    page.wait("dialog", str::is_empty);
}

#[test]
fn a_recorded_job_has_steps_charts_and_a_way_through_its_captures() {
    let page = Page::with_sample("recorded");
    ["1 minimise", "Memory", "CPU", "I/O"].iter().for_each(|label| page.expect(LABELS, label));
    page.press("« Previous change");
    page.expect(".fields td.changed", "RUNNING");
    page.press("Steps");
    page.press("1 minimise");
    page.expect(".fields", "MaxRSS");
}

#[test]
fn the_arrow_keys_go_through_a_chart_s_values_and_the_tabs() {
    let page = Page::with_sample("recorded");
    let fitted = page.text(LABELS);
    page.run("document.querySelector(\"path[aria-label^='Memory: highest']\").focus()");
    page.keys(RIGHT);
    page.expect(".tip", "202.4 MiB at");
    page.keys(RIGHT);
    page.expect(".tip", "(step 1)");
    page.keys(LEFT);
    page.expect(".tip", "(step 0)");
    assert_eq!(page.text(LABELS), fitted);

    assert_eq!(page.text("[role=tab]"), "Fields\nSteps 4");
    page.click("[role=tab]");
    page.keys(RIGHT);
    page.expect("[role=tabpanel]", "Peak memory");
    page.expect_focus("[role=tab][aria-selected=true]:last-child");
}

#[test]
fn a_capture_s_timeline_and_first_fields_fit_900_px() {
    for name in ["59010", "190290", "380120", "797381", "964132"] {
        let page = Page::with_sample(name);
        page.expect(".fields", "JobState");
        let bottom = page.run("return document.querySelector('.fields td').getBoundingClientRect().bottom");
        assert!(bottom.as_f64().unwrap() < 900.0, "{name}: {bottom}");
    }
}

#[test]
fn a_field_s_meaning_is_shown_on_demand() {
    let page = Page::with_sample("797381");
    let is_explained =
        || page.run("return document.querySelector('.fields').innerText.includes('Where the job stands')");
    assert_eq!(is_explained(), false);
    page.press("Explain each field");
    assert_eq!(is_explained(), true);
}

#[test]
fn next_and_previous_go_through_the_filtered_list_and_keep_the_focus() {
    let page = Page::with_sample("invented-sweep");
    page.type_in(FILTER, "state:oom");
    page.wait(".rows a", |ids| ids.lines().count() == 8);
    let ids = page.text(".rows a");
    let ids: Vec<_> = ids.lines().collect();
    page.click(".rows a");
    page.expect(".neighbours", "1 of 8");
    page.click("[aria-label='Next job']");
    page.expect(".neighbours", "2 of 8");
    page.expect_focus("[aria-label='Next job']");
    page.keys(ENTER);
    page.expect(".neighbours", "3 of 8");
    page.expect("h1", ids[2]);
    page.keys("[");
    page.expect("h1", ids[1]);
}

#[test]
fn back_returns_to_the_same_place_in_a_comparison() {
    let page = Page::new();
    page.open(&["59010", "797381"].map(crate::page::sample), "2 jobs");
    ["59010", "797381"].iter().for_each(|job| page.click(&format!("[aria-label='Tick job {job}']")));
    page.press("Compare");
    page.expect(".fields", "Different");
    page.run("scrollTo(0, 600); document.querySelector('.verdicts a').click()");
    page.expect("h1", "59010");
    page.back();
    page.expect("h1", "Compare");
    page.expect_true("scrollY === 600");
    page.back();
    page.expect_true("document.querySelectorAll('.rows :checked').length === 2");
}

#[test]
fn a_value_s_direction_is_isolated() {
    let (page, job) = (Page::new(), Job { name: "שלום 1".into(), ..Job::plain(1) });
    page.open(&[page.file("job", job.poll(job.end()))], "1 job");
    for selector in ["h1 span", ".fields .value", ".chart text"] {
        page.expect_true(&format!("getComputedStyle(document.querySelector('{selector}')).unicodeBidi === 'isolate'"));
    }
}

#[test]
fn the_field_table_s_sections_are_tables_with_their_title_on_top() {
    let page = Page::with_sample("59010");
    page.expect(".fields", "MinCPUsNode");
    page.expect_true(
        "[...document.querySelectorAll('.fields table')].every(({ tHead, tBodies }) =>
           tHead.getBoundingClientRect().bottom <= tBodies[0].getBoundingClientRect().top + 1)",
    );
}

#[test]
fn a_log_with_no_id_is_headed_by_its_name_and_has_nothing_empty() {
    let page = Page::new();
    page.open(&[page.file("train.log", "Traceback (most recent call last):\nKeyError: 'lr'\n")], "1 job");
    page.expect("h1", "train.log");
    assert_eq!(page.text("[role=tab]"), "Log");
    page.expect_true("document.querySelector('.timeline').clientHeight === 0");
}

#[test]
fn a_quote_from_a_log_leads_to_its_line_in_the_log_tab() {
    let (page, job) = (Page::new(), Job { state: "FAILED", exit: (1, 0), ..Job::plain(8) });
    let log = page.file("slurm-8.out", "Traceback (most recent call last):\nKeyError: 'lr'\n");
    page.open(&[page.file("job", job.scontrol(job.end())), log], "1 job");
    page.press("slurm-8.out, line 2");
    page.expect("[role=tab][aria-selected=true]", "Log");
    page.expect(".log-rows .current", "KeyError");
}
