//! Nothing leaves, nothing stays, and hidden names stay hidden.

use crate::invent::{self, Job};
use crate::page::{FILTER, Page, preceded};
use crate::site::{Site, dist};
use serde_json::json;

const MARKER: &str = "zqlogin";

fn with_marked_jobs() -> Page {
    let marked = |id| Job { name: format!("{MARKER}-run"), user: MARKER.into(), state: "FAILED", ..Job::plain(id) };
    let page = Page::new();
    let files = [
        page.file("zqlogin.txt", marked(1).capture(marked(1).end())),
        page.file("table.txt", invent::sacct([&marked(2)]).replace("01:00:00", MARKER)),
        page.file("slurm-1.out", "cat: /home/zqlogin/x: No such file or directory\n"),
    ];
    page.open(&files, "2 jobs from 3 files");
    page
}

#[test]
fn with_identities_hidden_no_view_shows_the_name() {
    let page = with_marked_jobs();
    let shows_marker = || {
        let all = "return document.documentElement.outerHTML + location + [...document.querySelectorAll('input')].map((it) => it.value)";
        page.run(all).as_str().unwrap().contains(MARKER)
    };
    page.type_in(FILTER, "user:zqlogin");
    assert!(shows_marker());
    page.press("Hide identities");
    crate::driver::eventually(|| if shows_marker() { Err("the list shows the name".into()) } else { Ok(()) });
    page.click(".rows a");
    page.press("Log");
    page.expect(".log", "/home/user1/x");
    page.press("Fields");
    for (button, awaited) in
        [("Source text", "JobName=user1-run"), ("Files", "user1.txt"), ("Share report", "user1-run")]
    {
        page.press(button);
        page.expect("dialog", awaited);
        assert!(!shows_marker(), "{button}");
        page.press("Close");
    }
    assert!(!page.copied_by("//button[.='Copy table']").contains(MARKER));
    assert!(!json!(page.exported_jobs()).to_string().contains(MARKER));
    page.back();
    page.back();
    page.expect(".rows", "user1-run");
    assert!(!shows_marker());
}

#[test]
fn a_report_hides_identities_whatever_the_checkbox_says() {
    let page = with_marked_jobs();
    page.click(".rows a");
    page.press("Share report");
    page.expect(".preview", "user1-run");
    let report = page.copied_by("//dialog//button[.='Copy']");
    assert!(report.starts_with("# Job 1 user1-run") && !report.contains(MARKER), "{report}");
    page.press("Use stand-ins");
    page.expect(".preview", MARKER);
}

#[test]
fn use_makes_no_request_and_stores_nothing() {
    let page = with_marked_jobs();
    let asked = page.site.requests.lock().unwrap().clone();
    page.type_in(FILTER, MARKER);
    page.exported_jobs();
    page.click(".rows a");
    page.export("Export timeline as PNG", "timeline-1.png");
    assert_eq!(*page.site.requests.lock().unwrap(), asked);
    let kept = "return [localStorage.length, sessionStorage.length, document.cookie, await indexedDB.databases(),
                        await caches.keys(), typeof history.state, location.search + location.hash]";
    assert_eq!(page.run(kept), json!([0, 0, "", [], [], "number", "#job=1"]));
}

#[test]
fn the_policy_stops_a_request_to_another_site_from_the_page_and_from_the_worker() {
    let other = Site::serve(dist(), |_, bytes| bytes);
    for file in ["boot.js", "worker.js"] {
        let attempt = format!(
            "fetch('{}', {{ mode: 'no-cors' }}).then(() => 'sent', () => 'refused').then((it) => fetch(location.origin + '/' + it));",
            other.url
        );
        let page = Page::of(preceded(file, attempt));
        let is_refused = || page.site.requests.lock().unwrap().contains(&"/refused".into());
        crate::driver::eventually(|| is_refused().then_some(()).ok_or(format!("not refused in {file}")));
    }
    assert!(other.requests.lock().unwrap().is_empty());
}
