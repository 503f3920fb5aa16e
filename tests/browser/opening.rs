//! The ways that files arrive and leave.

use crate::driver::Engine;
use crate::invent::{self, Job};
use crate::page::{ENTER, FILTER, Page, preceded, sample};
use crate::site::{Site, dist};
use serde_json::json;

#[test]
fn a_dropped_capture_opens_straight_onto_its_job() {
    let page = Page::new();
    page.driver.run(
        "const dataTransfer = new DataTransfer();
         dataTransfer.items.add(new File([arguments[0]], 'capture'));
         document.querySelector('h1').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));",
        json!([std::fs::read_to_string(sample("797381")).unwrap()]),
    );
    page.expect("[role=status]", "1 job from 1 file");
    page.expect("h1", "797381");
    assert_eq!(page.exported_jobs()[0]["snapshots"], 5);
}

/// Only in Chromium.
fn drop_from_disk(page: &Page, path: &std::path::Path) {
    for kind in ["dragEnter", "dragOver", "drop"] {
        let data = json!({ "items": [], "files": [path], "dragOperationsMask": 1 });
        let params = json!({ "type": kind, "x": 300, "y": 300, "data": data });
        page.driver.post("/goog/cdp/execute", json!({ "cmd": "Input.dispatchDragEvent", "params": params }));
    }
}

/// Only Chromium's driver can drop a folder. In the others, the picker is given what it would give.
#[test]
fn a_folder_gives_every_file_under_it() {
    let page = Page::new();
    for id in 1..=150 {
        page.file(&format!("sweep/{}/{id}", id % 2), Job::plain(id).capture(Job::plain(id).end()));
    }
    let folder = page.file("sweep/.DS_Store", "\0").parent().unwrap().to_owned();
    if Engine::chosen() != Engine::Chromium {
        let names = (1..=150).map(|id| format!("{}/{id}", id % 2)).chain([".DS_Store".into()]);
        let files = names.map(|name| (format!("sweep/{name}"), std::fs::read_to_string(folder.join(name)).unwrap()));
        page.driver.run(
            "const [chosen, input] = [new DataTransfer(), document.querySelector('input[webkitdirectory]')];
             for (const [value, text] of arguments[0]) {
               chosen.items.add(Object.defineProperty(new File([text], 'a'), 'webkitRelativePath', { value }));
             }
             input.files = chosen.files;
             input.dispatchEvent(new Event('change'));",
            json!([files.collect::<Vec<_>>()]),
        );
    } else {
        drop_from_disk(&page, &folder);
    }
    page.expect("[role=status]", "150 jobs from 150 files");
}

#[test]
fn pasted_text_is_a_file() {
    let page = Page::new();
    page.driver.run(
        "const box = document.body.appendChild(document.createElement('textarea'));
         box.value = arguments[0];
         box.focus();
         box.select();",
        json!([Job::plain(42).scontrol(Job::plain(42).end())]),
    );
    page.control('c');
    page.run("document.activeElement.remove()");
    page.control('v');
    page.expect("h1", "42 relax");
}

#[test]
fn files_add_up_a_bad_one_is_named_and_each_can_be_removed() {
    let page = Page::with_sample("59010");
    page.open(&[sample("190290"), page.file("empty.txt", "")], "2 jobs from 3 files");
    page.expect(".banner", "empty.txt, line 1: The file is empty.");
    page.press("Files and 1 problem");
    page.click("[aria-label='Remove 59010.txt']");
    page.expect("h1", "190290");
    page.press("Remove all");
    page.expect_empty();
}

#[test]
fn each_sample_opens_in_one_click() {
    let page = Page::new();
    for (title, status) in [("Five", "5 jobs from 5"), ("A recorded", "1 job from 1"), ("An invented", "300 jobs")] {
        page.driver.go(&page.site.url);
        page.press(title);
        page.expect("[role=status]", status);
    }
}

#[test]
fn text_in_the_paste_box_is_a_file_and_counts_once() {
    let page = Page::with_sample("59010");
    for _ in 0..2 {
        page.press("Paste");
        page.type_in("dialog textarea", &format!("JobID|State{ENTER}42|FAILED{ENTER}"));
        page.press("Read this text");
        page.wait("dialog", str::is_empty);
        page.expect("[role=status]", "2 jobs from 2 files");
    }
}

#[test]
fn a_sample_replaces_what_is_loaded_and_start_over_clears_it() {
    let page = Page::with_sample("invented-sweep");
    page.type_in(FILTER, "state:oom");
    page.press("?");
    page.press("Five captures");
    page.expect("[role=status]", "5 jobs from 5 files");
    assert_eq!(page.exported_jobs().len(), 5);
    page.press("Start over");
    page.expect_empty();
    page.wait("[role=status]", str::is_empty);
}

#[test]
fn a_file_opened_again_replaces_its_older_copy_but_not_a_namesake() {
    let page = Page::new();
    let save = |name, rows| page.file(name, format!("JobID|State\n{rows}"));
    page.open(&[save("a/job.txt", "1|FAILED\n")], "1 job from 1 file");
    page.open(&[save("b/job.txt", "2|FAILED\n")], "2 jobs from 2 files");
    page.open(&[save("a/job.txt", "1|FAILED\n3|FAILED\n")], "3 jobs from 2 files");
    let again = [page.driver.folder.path().join("b/job.txt"), save("c.txt", "4|FAILED\n")];
    page.open(&again, "4 jobs from 3 files");
    // WebKit tells that a file has changed by its time, in whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    page.open(&[save("a/job.txt", "5|COMPLETED\n")], "3 jobs from 3 files");
}

/// Only Chromium gives a handle for a dropped file, so the others can't follow one.
#[test]
fn a_dropped_file_is_followed_as_it_grows() {
    if Engine::chosen() != Engine::Chromium {
        return;
    }
    let (page, job) = (Page::new(), Job::plain(7));
    let running = job.poll(job.submit + 100);
    drop_from_disk(&page, &page.file("job.txt", &running));
    page.expect(".title", "Running");
    page.type_in("input[type=search]", "JobState");
    page.file("job.txt", running + &job.poll(job.end()));
    page.expect(".title", "Completed");
    page.expect("[role=status]", "1 job from 1 file");
    assert_eq!(page.run("return document.activeElement.value"), "JobState");
}

#[test]
fn a_link_opens_a_file_from_the_page_s_own_origin_only() {
    let serve = || {
        Site::serve(
            dist(),
            |name, bytes| if name == "job.txt" { Some("JobID|State\n9|FAILED\n".into()) } else { bytes },
        )
    };
    let (page, other) = (Page::of(serve()), serve());
    page.expect_empty();
    page.run(&format!("location.hash = '#open={}job.txt'", other.url));
    page.expect("[role=alert]", "only from the site that serves it");
    page.run("location.hash = '#open=missing.txt'");
    page.expect("[role=alert]", "status 404");
    page.driver.go("about:blank");
    page.driver.go(&format!("{}#open=job.txt", page.site.url));
    page.expect("[role=status]", "1 job from 1 file");
    assert!(other.requests.lock().unwrap().is_empty());
}

#[test]
fn a_second_wrong_file_gets_a_banner_of_its_own() {
    let page = Page::new();
    page.open(&[page.file("first", "")], "from 1 file");
    page.press("Dismiss");
    page.press("Start over");
    page.wait("[role=status]", str::is_empty);
    page.open(&[page.file("second", "")], "from 1 file");
    page.expect(".banner", "second, line 1");
}

fn large_table() -> String {
    invent::sacct(&invent::jobs(1, 40_000).collect::<Vec<_>>())
}

#[test]
fn a_large_file_loads_without_the_reader_that_safari_lacks() {
    let page = Page::of(preceded("worker.js", "delete globalThis.ReadableStreamBYOBReader;"));
    page.open(&[page.file("jobs", large_table())], "40,000 jobs from 1 file");
}

/// The second read of a large file waits for the test's word.
fn held_in_mid_read() -> Page {
    Page::of(preceded(
        "worker.js",
        "{ const { prototype } = globalThis.ReadableStreamBYOBReader ?? ReadableStreamDefaultReader;
           const read = prototype.read, word = new BroadcastChannel('test');
           const allowed = new Promise((resolve) => (word.onmessage = ({ data }) => resolve(data)));
           let reads = 0;
           prototype.read = async function (view) {
             if (++reads === 2) {
               await new Promise((resolve) => setTimeout(resolve, 100));
             } else if (reads === 3 && (await allowed) === 'fail') {
               throw new DOMException('gone', 'NotReadableError');
             }
             return read.call(this, view);
           }; }",
    ))
}

fn begin_large_load(page: &Page) {
    page.driver.choose_files(&[page.file("jobs", large_table())]);
    crate::driver::eventually(|| page.driver.find("progress:not([value='0'])"));
}

#[test]
fn a_cancelled_load_keeps_what_was_read() {
    let page = held_in_mid_read();
    begin_large_load(&page);
    page.press("Cancel");
    page.run(
        "await new Promise((resolve) => setTimeout(resolve, 100)); new BroadcastChannel('test').postMessage('go')",
    );
    page.expect("[role=status]", "jobs from 1 file (partial)");
    page.expect(".banner", "Loading was cancelled. The jobs read up to here are kept");
}

#[test]
fn an_export_during_a_load_is_refused() {
    let page = held_in_mid_read();
    begin_large_load(&page);
    page.click("header .opener");
    page.press("Export JSON");
    page.expect(".notice", "Not exported: files are still loading");
}

#[test]
fn files_opened_during_a_load_join_it() {
    let page = held_in_mid_read();
    begin_large_load(&page);
    page.driver.choose_files(&[sample("59010")]);
    page.run("new BroadcastChannel('test').postMessage('go')");
    page.expect("[role=status]", "40,001 jobs from 2 files");
}

#[test]
fn a_file_that_goes_in_mid_read_keeps_what_was_read() {
    let page = held_in_mid_read();
    begin_large_load(&page);
    page.run("new BroadcastChannel('test').postMessage('fail')");
    page.expect("[role=status]", "jobs from 1 file (partial)");
    page.expect(".banner", "changed, moved or deleted");
}

#[test]
fn a_large_file_s_text_is_read_again_and_its_loss_costs_no_job() {
    let page = Page::new();
    let file = page.file("jobs", large_table());
    page.open(std::slice::from_ref(&file), "40,000 jobs");
    page.run("location.hash = '#job=2039999'");
    page.press("Source text");
    page.expect("dialog .marked", "800002039999|");
    page.press("Close");
    std::fs::remove_file(file).unwrap();
    page.press("Source text");
    page.expect("dialog", "has changed or gone");
    page.expect("[role=status]", "40,000 jobs");
}
