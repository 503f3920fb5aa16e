//! Every view passes axe-core in light and dark, and fits 400 px.

use crate::driver::Driver;
use crate::page::{FILTER, Page, sample};
use crate::site::{Site, dist};
use crate::tabs::{PIPELINE, SCRIPT, timed_out};
use serde_json::json;

/// Calls `check` on each view in turn.
fn tour(page: &Page, check: impl Fn(&str)) {
    let look = |view: &str, selector: &str, awaited: &str| {
        page.expect(selector, awaited);
        check(view);
    };
    let in_dialog = |view: &str, awaited: &str| {
        page.press(view);
        look(view, "dialog", awaited);
        page.press("Close");
    };
    look("empty", ".empty h1", "See what happened");
    in_dialog("?", "Next failure");
    page.open(&[sample("recorded")], "1 job");
    look("job", ".fields", "JobState");
    in_dialog("Source text", "JobId=");
    in_dialog("Share report", "Key fields");
    page.open(&[sample("invented-sweep"), page.file("notes", "Buy milk")], "301 jobs");
    look("list", ".failures", "gpu07");
    in_dialog("Files and", "notes");
    in_dialog("Suggested request", "#SBATCH");
    page.click("header .opener");
    look("export", "header", "Export CSV");
    page.type_in(FILTER, "sta");
    look("suggestions", "#suggestions", "state:");
    page.control('a');
    page.keys('\u{e003}');
    page.click(".brand");
    page.press("Columns");
    look("columns", ".choices", "Exit code");
    page.click(".brand");
    ["2", "481200_0"].iter().for_each(|job| page.click(&format!("[aria-label='Tick job {job}']")));
    page.press("Group: array");
    look("groups", ".rows", "Array 481200");
    page.press("Compare");
    look("compare", ".fields", "Different");
    page.press("‹ All jobs");
    page.expect(".rows", "Array 481200");
    page.press("Usage");
    look("usage", "main th", "Core-hours");
    page.press("Nodes");
    look("nodes", ".node-map", "gpu07");

    page.press("Start over");
    page.expect_empty();
    let log = page.file("slurm-14.out", "module: command not found\n");
    page.open(&[page.file("job", timed_out()), page.file("relax.sbatch", SCRIPT), log], "1 job from 3 files");
    page.press("Script");
    look("script", ".script-lines", "gromacs");
    page.press("Log");
    look("log", ".log-rows", "command not found");
    page.open(&[page.file("pipeline", PIPELINE)], "3 jobs");
    page.run("location.hash = '#job=22'");
    page.press("Related jobs");
    look("related jobs", ".pipeline", "Blocked");
}

fn passes_axe(is_dark: bool) {
    let axe = std::fs::read_to_string(std::env::var("AXE_SCRIPT").unwrap()).unwrap();
    let page = Page { driver: Driver::start(is_dark), site: Site::serve(dist(), |_, bytes| bytes) };
    page.driver.go(&page.site.url);
    assert_eq!(page.run("return matchMedia('(prefers-color-scheme: dark)').matches"), is_dark);
    page.run(&axe);
    let grave = "const { violations } = await window.axe.run({ preload: false });
                 return violations.filter((it) => ['serious', 'critical'].includes(it.impact))
                   .map((it) => `${it.id}: ${it.nodes[0].html} ${it.nodes[0].failureSummary}`)";
    tour(&page, |view| assert_eq!(page.run(grave), json!([]), "{view}"));
}

#[test]
fn no_serious_finding_in_light() {
    passes_axe(false);
}

#[test]
fn no_serious_finding_in_dark() {
    passes_axe(true);
}

/// A browser's window can't be made this narrow, but a frame can.
#[test]
fn nothing_spills_out_of_400_px() {
    let frame = "<iframe width=400 height=800 src=index.html></iframe>";
    let page =
        Page::of(Site::serve(dist(), move |name, bytes| if name == "frame.html" { Some(frame.into()) } else { bytes }));
    page.driver.go(&format!("{}frame.html", page.site.url));
    page.driver.post("/frame", json!({ "id": 0 }));
    let spill = "return [...document.querySelectorAll('html, dialog')].map((it) => it.scrollWidth - it.clientWidth)";
    tour(&page, |view| assert_eq!(page.run(spill), json!([0, 0]), "{view}"));
}
