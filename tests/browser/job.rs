//! One job's page.

use crate::page::{ENTER, ESCAPE, Page};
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
    page.press("1 minimise");
    page.expect(".fields", "MaxRSS");
}
