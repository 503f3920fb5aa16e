//! What is taken away: exports, reports and the offline copy.

use crate::invent::{self, Job};
use crate::page::{FILTER, Page, sample};
use crate::site::dist;
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

const HOSTILE: &str = "<script>document.title='run'</script><img src=x>";

#[test]
fn only_the_jobs_that_pass_the_filter_are_exported() {
    let page = Page::with_sample("invented-sweep");
    page.type_in(FILTER, "state:oom");
    assert_eq!(page.exported_jobs().len(), 8);
    assert_eq!(String::from_utf8(page.export("Export CSV", "jobscope.csv")).unwrap().lines().count(), 9);
    let trace = String::from_utf8(page.export("Export trace", "jobscope-trace.json")).unwrap();
    assert_eq!(trace.matches("thread_name").count(), 8);
}

#[test]
fn markup_in_a_job_is_text_in_the_page_the_picture_and_the_report() {
    let (page, job) = (Page::new(), Job { name: HOSTILE.into(), node: "<img/src=x>".into(), ..Job::plain(1) });
    page.open(&[page.file("job", job.poll(job.end()))], "1 job");
    let is_inert = |shown: &str| {
        page.expect(":root", shown);
        assert_eq!(page.run("return document.querySelectorAll('img, script:not(#boot), parsererror').length"), 0);
    };
    is_inert(HOSTILE);
    let png = page.export("Export timeline as PNG", "timeline-1.png");
    assert_eq!((&png[1..4], &png[16..20]), (&b"PNG"[..], &2400_u32.to_be_bytes()[..]));
    let svg = page.export("Export timeline as SVG", "timeline-1.svg");
    page.press("Share report");
    page.press("HTML");
    page.expect(".preview h3", HOSTILE);
    page.press("Save");
    for (name, bytes, shown) in [("a.html", page.downloaded("report.html"), HOSTILE), ("a.svg", svg, "<img/src=x>")] {
        page.driver.go(&format!("file://{}", page.file(name, bytes).display()));
        is_inert(shown);
    }
}

#[test]
fn the_offline_copy_works_from_a_file_with_no_request() {
    let page = Page::new();
    page.press("Download Jobscope as one file");
    let copy = page.file("elsewhere/copy.html", page.downloaded("jobscope.html"));
    let asked = page.site.requests.lock().unwrap().len();
    page.driver.go(&format!("file://{}", copy.display()));
    page.press("A recorded job");
    page.expect(".verdict", "Completed");
    page.open(&[sample("59010")], "2 jobs from 2 files");
    assert_eq!(page.exported_jobs().len(), 2);
    assert_eq!(page.site.requests.lock().unwrap().len(), asked);
}

/// In WebKit, the offline copy reads files in a way of its own.
#[test]
fn the_offline_copy_reads_large_files_and_archives() {
    let page = Page::new();
    page.driver.go(&format!("file://{}", dist().join("jobscope.html").display()));
    page.expect_empty();
    let table = |seed| invent::sacct(&invent::jobs(seed, 20_000).collect::<Vec<_>>());
    page.open(&[page.file("jobs", table(1))], "20,000 jobs from 1 file");
    page.run("location.hash = '#job=2019999'");
    page.press("Source text");
    page.expect("dialog .marked", "400002019999|");
    page.press("Close");
    page.press("Start over");
    page.expect_empty();

    // Uncompressed, so that it is too large to be read in one call.
    let mut archive = GzEncoder::new(Vec::new(), Compression::none());
    archive.write_all(table(2).as_bytes()).unwrap();
    page.open(&[page.file("jobs.gz", archive.finish().unwrap())], "20,000 jobs from 1 file");
}

#[test]
fn ticked_jobs_are_exported_and_counted() {
    let page = Page::with_sample("invented-sweep");
    ["481200_0", "481200_1"].iter().for_each(|job| page.click(&format!("[aria-label='Tick job {job}']")));
    page.click("header .opener");
    page.expect("header .panel", "Ticked: 2 jobs");
    page.click("header .opener");
    assert_eq!(page.exported_jobs().len(), 2);
    page.expect(".notice", "Exported 2 jobs.");
}

#[test]
fn a_notice_shows_above_a_dialog() {
    let page = Page::new();
    page.press("?");
    page.press("Copy");
    page.expect("dialog[open] .notice", "Copied");
}
