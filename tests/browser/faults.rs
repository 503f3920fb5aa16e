//! A worker that dies, and a browser that lacks something.

use crate::page::{Page, preceded, sample};
use crate::site::{Site, dist};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[test]
fn after_a_panic_the_files_are_loaded_again_with_identities_still_hidden() {
    let page = Page::of(preceded(
        "boot.js",
        "window.Worker = class extends Worker { constructor(url) { window.worker = super(url); } };",
    ));
    page.open(&[sample("797381")], "1 job");
    page.press("Hide identities");
    page.expect(".title", "user user1");
    page.run("window.worker.postMessage([new Uint8Array([255])])");
    page.expect("[role=alert]", "Your files have been loaded again");
    page.expect("[role=status]", "1 job from 1 file");
    assert_eq!(page.exported_jobs()[0]["user"], "user1");
}

/// Gives the module's memory a maximum of 1,024 pages, or 64 MiB.
fn with_little_memory(mut wasm: Vec<u8>) -> Vec<u8> {
    const MEMORY_SECTION: u8 = 5;
    let mut at = 8;
    while wasm[at] != MEMORY_SECTION {
        let width = wasm[at + 1..].iter().position(|byte| *byte < 128).unwrap() + 1;
        at += 1 + width + wasm[at + 1..][..width].iter().rfold(0, |size, byte| size << 7 | usize::from(byte & 127));
    }
    let end = at + 2 + usize::from(wasm[at + 1]);
    (wasm[at + 1], wasm[at + 3]) = (wasm[at + 1] + 2, 1);
    wasm.splice(end..end, [0x80, 0x08]);
    wasm
}

#[test]
fn a_file_that_exhausts_memory_is_left_out_and_the_rest_stay() {
    let limited =
        |name: &str, bytes: Option<_>| if name == "worker_bg.wasm" { bytes.map(with_little_memory) } else { bytes };
    let page = Page::of(Site::serve(dist(), limited));
    page.open(&[sample("59010")], "1 job");
    let rows: String = (1..80_000).map(|id| format!("{id}|FAILED|{id:x>1000}\n")).collect();
    page.open(&[page.file("vast", format!("JobID|State|JobName\n{rows}")), sample("190290")], "2 jobs from 3 files");
    page.expect(".banner", "it stopped the reader, probably for lack of memory");
}

#[test]
fn a_missing_worker_is_reported_and_tried_again_with_the_next_file() {
    let is_there = Arc::new(AtomicBool::new(false));
    let switch = is_there.clone();
    let page = Page::of(Site::serve(dist(), move |name, bytes| {
        bytes.filter(|_| name != "worker_bg.wasm" || switch.load(Ordering::SeqCst))
    }));
    page.expect("[role=alert]", "could not be loaded");
    is_there.store(true, Ordering::SeqCst);
    page.open(&[sample("59010")], "1 job from 1 file");
    assert_eq!(page.text("[role=alert]"), "");
}

#[test]
fn without_webassembly_there_is_a_sentence() {
    Page::of(preceded("boot.js", "delete globalThis.WebAssembly;")).expect("body", "Jobscope needs WebAssembly");
}

#[test]
fn files_and_pastes_that_come_before_the_webassembly_are_opened() {
    let hold = "const held = new Promise((resolve) => (window.release = resolve)), realFetch = fetch;
                window.fetch = (...request) => held.then(() => realFetch(...request));";
    let page = Page::of(preceded("boot.js", hold));
    page.expect("h1", "See what happened");
    page.driver.choose_files(&[sample("59010")]);
    page.run(
        "const event = new Event('paste', { bubbles: true });
         event.clipboardData = new DataTransfer();
         event.clipboardData.setData('text/plain', 'JobID|State\\n7|FAILED\\n');
         document.body.dispatchEvent(event);",
    );
    page.expect("#starting", "will open in a moment");
    page.run("window.release()");
    page.expect("[role=status]", "2 jobs from 2 files");
    page.press("Start over");
    page.expect_empty();
}

#[test]
fn without_scripts_there_is_a_sentence() {
    let frame = "<iframe sandbox=allow-same-origin src=index.html></iframe>";
    let page =
        Page::of(Site::serve(dist(), move |name, bytes| if name == "frame.html" { Some(frame.into()) } else { bytes }));
    page.driver.go(&format!("{}frame.html", page.site.url));
    let shown = page.run("return document.querySelector('iframe').contentDocument.body.innerText");
    assert!(shown.as_str().unwrap().contains("needs JavaScript"), "{shown}");
}

#[test]
fn a_restarted_worker_does_not_undo_cancel() {
    // The first worker is sent nothing, so that the load lasts until it is cancelled.
    let page = Page::of(preceded(
        "boot.js",
        "window.Worker = class extends Worker {
           constructor(url) {
             super(url);
             window.first ??= this;
             this.addEventListener('message', () => (window.isReady = true));
           }
           postMessage(parts) { if (this !== window.first) super.postMessage(parts); }
         };",
    ));
    page.driver.choose_files(&[sample("59010")]);
    page.press("Cancel");
    // A worker that is still starting would miss the message.
    page.expect_true("window.isReady");
    page.run("Object.getPrototypeOf(Worker.prototype).postMessage.call(window.first, [new Uint8Array([255])])");
    page.expect("[role=status]", "0 jobs from 1 file");
    page.expect(".banner", "Loading was cancelled");
}
