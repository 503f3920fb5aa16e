//! The log view: its rows, folds and searches, in logs that are kept and in those that are read again.

use crate::loaded::Loaded;
use crate::pack::{gzip, tar, zip};
use crate::{assert_has, assert_lacks};
use jobscope::session::Query;
use jobscope::session::files::SourceQuery;
use jobscope::session::log::{AttachQuery, FindQuery, LogsQuery, SuggestJobsQuery, WindowQuery};
use jobscope::store::record::{Place, SourceId};
use jobscope::view::log::layout::Anchor;
use jobscope::view::log::search::Direction::{self, Next, Previous};
use jobscope::view::log::search::Target;
use jobscope::view::log::window::Row;

const JOBS: &str = "JobID|JobName|User|State|ExitCode|Start|End\n\
                    701|train|mwangi|FAILED|1:0|2026-03-01T10:00:00|2026-03-01T11:00:00\n\
                    702|plot|mwangi|COMPLETED|0:0|2026-03-01T10:00:00|2026-03-01T11:00:00\n";
const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"fit.py\", line 9, in <module>\nKeyError: 'lr'\n";

/// Of a log that is small enough to be kept.
pub fn last_rows(loaded: &Loaded, source: SourceId) -> Vec<Row> {
    let query =
        WindowQuery { source, anchor: Anchor::End, pinned: Vec::new(), opened: Vec::new(), search: String::new() };
    loaded.ask(query).rows
}

/// A log beside `JOBS`, read again as the worker would.
struct Log {
    loaded: Loaded,
    source: SourceId,
}

impl Log {
    fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let loaded = Loaded::new(|_| 0).with("sacct.txt", JOBS).with("slurm-701.out", bytes.into());
        Self { loaded, source: SourceId { file: 1, member: 0 } }
    }

    fn ask<Q: Query>(&self, query: Q) -> Q::Reply {
        self.loaded.ask_from_files(query).unwrap()
    }

    fn at(&self, anchor: Anchor) -> WindowQuery {
        WindowQuery { source: self.source, anchor, pinned: Vec::new(), opened: Vec::new(), search: String::new() }
    }

    /// Errors have a `!`, and matches are in brackets.
    fn rows(&self, query: WindowQuery) -> Vec<String> {
        let describe = |row| match row {
            Row::Line { number, pieces, is_error } => {
                let text = pieces.into_iter().map(|it| if it.is_match { format!("[{}]", it.text) } else { it.text });
                format!("{number}{} {}", if is_error { "!" } else { "" }, text.collect::<String>())
            }
            Row::Fold { label, is_open, .. } => format!("{} {label}", if is_open { "-" } else { "+" }),
        };
        self.ask(query).rows.into_iter().map(describe).collect()
    }

    fn find(&self, target: Target, from: u32, direction: Direction) -> Option<u32> {
        self.ask(FindQuery { source: self.source, target, from, direction }).line
    }
}

fn text(text: &str) -> Target {
    Target::Text(text.into())
}

fn steps(count: u32) -> String {
    (1..=count).map(|step| format!("step {step} loss 0.{step}\n")).collect()
}

/// A line that is unlike its neighbours, and can be worked out from its number.
fn unique_line(number: u32) -> String {
    let word: String = number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
    format!("wrote sample {word} of the café survey {}", "~".repeat(40))
}

fn long_log(lines: u32) -> String {
    (1..=lines).map(|number| unique_line(number) + "\n").collect::<String>() + TRACEBACK
}

#[test]
fn the_log_with_the_cause_comes_first_and_names_its_line() {
    let loaded = Loaded::new(|_| 0)
        .with("sacct.txt", JOBS)
        .with("slurm-701.err", "")
        .with("slurm-701.out", steps(4) + TRACEBACK);
    let logs = loaded.ask(LogsQuery { job: "701".into() }).logs;
    let listed: Vec<_> = logs.iter().map(|log| (log.name.as_str(), log.cause_line)).collect();
    assert_eq!(listed, [("slurm-701.out", Some(7)), ("slurm-701.err", None)]);
}

#[test]
fn repeats_fold_but_a_line_that_differs_is_shown() {
    let log = Log::new(steps(1000) + "step 1001 loss nan\n> quit()");
    let expected = [
        "1 step 1 loss 0.1",
        "2 step 2 loss 0.2",
        "+ 996 similar lines",
        "999 step 999 loss 0.999",
        "1000 step 1000 loss 0.1000",
        "1001 step 1001 loss nan",
        "1002 > quit()",
    ];
    assert_eq!(log.rows(log.at(Anchor::End)), expected);
}

#[test]
fn a_fold_opens_and_gives_up_a_pinned_line() {
    let log = Log::new(steps(100));
    let opened = log.rows(WindowQuery { opened: vec![3], ..log.at(Anchor::Row(0)) });
    assert_eq!((opened.len(), &*opened[2], &*opened[3]), (101, "- 96 similar lines", "3 step 3 loss 0.3"));
    let pinned = log.rows(WindowQuery { pinned: vec![50], ..log.at(Anchor::Line(50)) });
    assert_eq!(
        [&pinned[2], &pinned[5], &pinned[8]],
        ["+ 45 similar lines", "50 step 50 loss 0.50", "+ 46 similar lines"]
    );
}

#[test]
fn progress_bars_fold_and_show_their_last_state() {
    let bar = |done: usize| format!("{done:3}%|{:10}| {done}/100 [00:01<00:02, 9.1it/s]", "█".repeat(done / 10));
    let log = Log::new((0..=100).map(|done| bar(done) + "\n").collect::<String>());
    assert_eq!(log.rows(log.at(Anchor::End))[2], "+ 97 lines of progress bars");

    // Lines of 700 kB, which are never held whole.
    let redrawn: String = (0..12_000).map(|state| format!("\r{}", bar(state / 120))).collect();
    let log = Log::new(format!("start\n{redrawn}\nMemoryError{redrawn}\n"));
    assert_eq!(log.rows(log.at(Anchor::End)), ["1 start".into(), format!("2 {}", bar(99)), "3! MemoryError".into()]);
}

#[test]
fn a_very_long_line_keeps_its_start_and_its_end() {
    let log = Log::new(format!("start\nsolving {} gave up\n", ". ".repeat(200_000)));
    let line = &log.rows(log.at(Anchor::End))[1];
    assert!(line.starts_with("2 solving . .") && line.contains('…') && line.ends_with(". .  gave up"), "{line}");
    assert!(line.len() < 10_000);
}

#[test]
fn errors_are_stepped_through_without_their_folded_repeats() {
    let repeated = "srun: error: node1: task 3: Exited with exit code 1\n".repeat(50);
    let log = Log::new(steps(20) + TRACEBACK + &repeated + "done\n");
    let forwards: Vec<_> = std::iter::successors(Some(22), |from| log.find(Target::Error, *from, Next)).collect();
    assert_eq!(forwards, [22, 23, 24, 25, 72, 73]);
    assert_eq!(log.find(Target::Error, 72, Previous), Some(25));
    assert_eq!(log.find(Target::Error, 21, Previous), None);
}

#[test]
fn a_search_ignores_case_looks_inside_folds_and_wraps() {
    let log = Log::new(steps(500));
    assert_eq!(log.find(text("STEP 25"), 25, Next), Some(250));
    assert_eq!(log.find(text("step 25"), 259, Next), Some(25));
    assert_eq!(log.find(text("step 25"), 25, Previous), Some(259));
    assert_eq!(log.find(text("step 250"), 250, Next), Some(250));
    assert_eq!(log.find(text("epoch"), 1, Next), None);
    assert_eq!(log.rows(WindowQuery { search: "Loss".into(), ..log.at(Anchor::End) })[0], "1 step 1 [loss] 0.1");
}

#[test]
fn a_hidden_name_is_neither_shown_nor_found() {
    let mut log = Log::new(format!("reading /home/mwangi/data.csv\n{}", long_log(4000)));
    assert_has(log.rows(log.at(Anchor::Row(0))), "mwangi");
    log.loaded = log.loaded.hiding();
    assert_lacks(log.rows(log.at(Anchor::Row(0))), "mwangi");
    assert_eq!(log.find(text("mwangi"), 5, Next), None);
    assert_eq!(log.find(text("/home/user1/"), 5, Next), Some(1));
}

#[test]
fn a_large_log_reads_the_same_however_it_was_saved() {
    let plain = long_log(9000);
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let members = [("a.txt".into(), b"other\n".into()), ("slurm-701.out".into(), plain.clone().into_bytes())];
    let forms: [(Vec<u8>, u32); 6] = [
        (plain.clone().into(), 0),
        (plain.replace('\n', "\r\n").into(), 0),
        (utf16, 0),
        (gzip(plain.as_bytes()), 0),
        (tar(&members), 1),
        (zip(&members), 1),
    ];
    for (bytes, member) in forms {
        let mut log = Log::new(bytes);
        log.source.member = member;
        assert_eq!(log.rows(log.at(Anchor::End)).last().unwrap(), "9003! KeyError: 'lr'");
        for line in [8500, 900, 7000] {
            let expected: Vec<_> = (line - 200..line + 200).map(|at| format!("{at} {}", unique_line(at))).collect();
            assert_eq!(log.rows(log.at(Anchor::Line(line))), expected);
        }
        assert_eq!(log.find(text(&unique_line(77)), 9000, Previous), Some(77));
        assert_eq!(log.find(Target::Error, 9002, Next), Some(9003));
        let dialog = log.ask(SourceQuery { place: Place { source: log.source, line: 8000 } });
        assert!(dialog.has_more && dialog.lines.contains(&(8000, unique_line(8000))));
    }
}

#[test]
fn scrolling_does_not_read_a_large_log_again() {
    let plain = long_log(20_000);
    for (bytes, most) in [(gzip(plain.as_bytes()), 0), (plain.into_bytes(), 700_000)] {
        let log = Log::new(bytes);
        log.ask(log.at(Anchor::End));
        log.loaded.bytes_read.set(0);
        assert_has(log.rows(log.at(Anchor::Line(19_000))), &unique_line(19_000));
        assert!(log.loaded.bytes_read.get() <= most, "{} bytes", log.loaded.bytes_read.get());
    }
}

#[test]
fn a_fold_of_megabytes_is_skipped() {
    let log = Log::new(steps(60_000) + TRACEBACK);
    log.find(Target::Error, 0, Next);
    log.loaded.bytes_read.set(0);
    let rows = log.rows(log.at(Anchor::End));
    assert_eq!(rows[2..4], ["+ 59,996 similar lines", "59999 step 59999 loss 0.59999"]);
    assert!(log.loaded.bytes_read.get() < 800_000, "{} bytes", log.loaded.bytes_read.get());
}

#[test]
fn a_large_log_that_is_gone_says_so() {
    let log = Log::new(long_log(4000));
    assert_has(log.loaded.try_ask(log.at(Anchor::End)), "changed or gone");
}

#[test]
fn a_log_with_no_id_can_be_given_to_a_job() {
    let loaded = Loaded::new(|_| 0).with("sacct.txt", JOBS).with("output.txt", TRACEBACK);
    let own = loaded.ask(LogsQuery { job: "log-1".into() });
    assert!(own.can_attach);
    let suggested = loaded.ask(SuggestJobsQuery { typed: "7".into() });
    assert_eq!(suggested.iter().map(|job| &job.address).collect::<Vec<_>>(), ["701"]);

    let source = own.logs[0].source;
    assert_has(loaded.try_ask(AttachQuery { source, job: "9".into() }), "Job 9 is not in the loaded files.");
    assert_eq!(loaded.ask(AttachQuery { source, job: " 701 ".into() }), "701");
    let attached = loaded.ask(LogsQuery { job: "701".into() });
    assert_eq!((attached.logs[0].cause_line, attached.can_attach, loaded.jobs().len()), (Some(3), false, 2));
}
