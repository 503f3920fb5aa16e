//! The log view.

use crate::page::{END, ENTER, Page};

const ROWS: &str = ".log-rows";

/// Whether the row that a selector matches is inside the log's frame.
fn is_in_sight(selector: &str) -> String {
    format!(
        "(() => {{ const row = document.querySelector('{selector}')?.getBoundingClientRect();
           const frame = document.querySelector('.log-lines').getBoundingClientRect();
           return !!row && row.top >= frame.top && row.bottom <= frame.bottom + 1 }})()"
    )
}

#[test]
fn a_large_log_opens_at_its_cause_and_can_be_searched_scrolled_and_unfolded() {
    let word = |number: u32| -> String { number.to_string().bytes().map(|digit| char::from(digit + 49)).collect() };
    let mut log: String =
        (1..=40_000).map(|number| format!("wrote sample {} to the results folder\n", word(number))).collect();
    log.extend((1..=500).map(|step| format!("step {step} loss 0.5\n")));
    log += "Traceback (most recent call last):\n  File \"fit.py\", line 9, in <module>\nKeyError: 'lr'\n";
    let jobs = "JobID|JobName|State|ExitCode|Start\n701|train|FAILED|1:0|2026-03-01T10:00:00\n";
    let page = Page::new();
    page.open(&[page.file("sacct.txt", jobs), page.file("slurm-701.out", log)], "1 job");
    page.press("Log");
    page.expect(".log-rows .cause", "KeyError: 'lr'");
    page.expect_true(&is_in_sight(".log-rows .cause"));

    page.press("496 similar lines");
    page.expect(ROWS, "step 3 loss");

    page.keys(format!("/sample {} {ENTER}", word(12_345)));
    page.expect(".log-rows .current", "12345");
    page.expect_true(&is_in_sight(".log-rows .current mark"));

    page.run("const frame = document.querySelector('.log-lines'); frame.scrollTop = 30000 * 19; frame.focus()");
    page.expect(ROWS, &format!("sample {} ", word(30_010)));
    page.keys(END);
    page.expect_true(&is_in_sight(".log-rows .cause"));
}
