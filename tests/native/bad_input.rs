//! Hostile and absurd input: a message, no wrong figure, and what was loaded stays.

use crate::invent::{self, Job, stamp};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, pack};
use jobscope::read::LOOKAHEAD;
use jobscope::read::unpack::unpack;
use jobscope::session::documents::DocumentsQuery;
use jobscope::session::files::{Status, StatusQuery};
use jobscope::session::intake::Intake;
use jobscope::session::job::TimelineQuery;
use jobscope::slurm::sbatch::script_length;
use jobscope::view::script::ScriptView;
use serde_json::json;

fn beside_a_job(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let loaded = load(invent::sacct([&Job::plain(1)])).with("bad", bytes);
    assert_job!(loaded.only_job(), { "id": "1", "state": "COMPLETED" });
    loaded.problems()
}

fn record_with(old: &str, new: &str) -> Loaded {
    let job = Job::plain(1);
    let loaded = load(job.scontrol(job.end()).replace(old, new));
    loaded.everything();
    loaded
}

#[test]
fn a_record_at_the_end_of_a_line_longer_than_the_lookahead_is_found() {
    let job = Job::plain(1);
    assert_job!(load("x".repeat(5 * LOOKAHEAD) + &job.scontrol(job.end())).only_job(), { "state": "COMPLETED" });
}

#[test]
fn deep_json() {
    assert_has(beside_a_job(format!("{{\"jobs\": [{{\"job_id\": {}", "[".repeat(200_000))), "The JSON is cut off");
    let deep = format!("{}{}", "{\"a\":".repeat(50_000), "}".repeat(50_000)).replacen("}", "1}", 1);
    let job = Job::plain(1).queue_json().to_string().replacen('{', &format!("{{\"deep\":{deep},"), 1);
    assert_job!(load(job).only_job(), { "state": "COMPLETED" });
}

#[test]
fn archives_nested_too_deep() {
    assert_has(beside_a_job((0..9).fold(b"x".to_vec(), |bytes, _| pack::gzip(&bytes))), "past the limit of 5");
}

#[test]
fn problems_past_the_limit_are_counted_as_one() {
    let problems = beside_a_job("JobId=\nprose\n".repeat(500));
    assert_eq!(problems.len(), 101);
    assert_has(&problems[100], "The limit is 100");
}

#[test]
fn a_vast_host_list_is_filtered_without_being_expanded() {
    let loaded = record_with("NodeList=node100", "NodeList=node[0-99999999999]");
    assert_eq!(loaded.addresses(&filtered("node:node4242")), ["1"]);
}

#[test]
fn a_number_that_overflows_is_unknown() {
    let loaded = record_with("TimeLimit=04:00:00", "TimeLimit=99999999999999999999-00:00:00");
    assert_job!(loaded.only_job(), { "limit_seconds": null });
    assert_has(loaded.problems(), "input.txt:6: TimeLimit is");
    assert_job!(record_with("16384M", "99999999999999999P").only_job(), { "memory_bytes": null });
}

#[test]
fn a_time_before_1970_or_after_9999_is_shown_but_not_used() {
    for time in ["1969-12-31T23:59:59", "10000-01-01T00:00:00"] {
        let job = record_with(&stamp(Job::plain(1).start), time).only_job();
        assert_job!(job, { "start": null, "wait_seconds": null, "run_seconds": 3600 });
        assert_eq!(job["fields"]["StartTime"], time);
    }
}

#[test]
fn an_end_before_its_start_gives_no_run_time() {
    let loaded =
        load("JobID|State|Submit|Start|End\n1|FAILED|2026-01-03T00:00:00|2026-01-02T00:00:00|2026-01-01T00:00:00\n");
    loaded.everything();
    assert_job!(loaded.only_job(), { "run_seconds": null, "wait_seconds": null });
}

#[test]
fn a_cancelled_load_keeps_its_whole_jobs_and_marks_them_partial() {
    let (loaded, table) = (Loaded::new(|_| 0), invent::sacct(&invent::jobs(3, 6000).collect::<Vec<_>>()).into_bytes());
    let mut intake = Intake::new(&loaded.session, 0, "big", LOOKAHEAD, async || true);
    pollster::block_on(unpack(&table, table.len() as u64, "big", &mut intake));
    loaded.session.commit();
    let status: Status = loaded.ask(StatusQuery);
    assert!(status.is_partial && (1000..6000).contains(&status.jobs), "{status:?}");
    assert_has(loaded.problems(), "Loading was cancelled. The jobs read up to here are kept");
    assert!(loaded.overview(2_000_000).is_partial);
}

#[test]
fn json_that_breaks_in_its_first_job_is_reported() {
    let jobs = [1, 2].map(|id| Job::plain(id).sacct_json());
    let taken_out = format!("{:#}\n{:#}", jobs[0], jobs[1]);
    for text in [format!("{:#}", json!({ "jobs": jobs })), format!("{:#}", json!(jobs)), taken_out] {
        assert_has(load(text.replacen("\"physics\"", "NaN", 1)).problems(), "The JSON is malformed here");
    }
}

#[test]
fn json_that_is_cut_off_marks_its_jobs_partial() {
    let whole = json!({ "jobs": [Job::plain(1).sacct_json(), Job::plain(2).sacct_json()] }).to_string();
    let loaded = load(&whole[..whole.len() - 50]);
    assert_job!(loaded.only_job(), { "id": "1" });
    assert!(loaded.ask(StatusQuery).is_partial && !load(whole).ask(StatusQuery).is_partial);
}

#[test]
fn json_keeps_a_name_that_looks_like_a_number_and_prefers_the_fuller_reason() {
    let job = json!({
        "job_id": 61, "name": "Infinity", "job_state": ["PENDING"], "time_limit": "Infinity",
        "state_reason": "JobHeldAdmin", "state_description": "launch failed requeued held"
    });
    let job = load(job.to_string()).only_job();
    assert_job!(job, { "name": "Infinity", "reason": "launch failed requeued held", "limit_seconds": null });
    assert_eq!(job["fields"]["time_limit"], "UNLIMITED");
}

#[test]
fn a_row_over_the_lookahead_is_reported_and_costs_only_itself() {
    let long = "x ".repeat(LOOKAHEAD);
    let loaded = load(format!("JobID|State|SubmitLine\n1|COMPLETED|a\n2|FAILED|{long}\n3|COMPLETED|c\n"));
    assert_eq!((loaded.jobs().len(), loaded.problems().len()), (2, 1));
    assert_has(loaded.problems(), "input.txt:3: This row is over the limit of 1 MiB");
}

#[test]
fn rows_that_all_lack_a_cell_are_reported() {
    let rows: String =
        (1..=1000).map(|id| format!("{id}|sim|COMPLETED{}\n", "|2026-05-01T10:00:00".repeat(3))).collect();
    let loaded = load(format!("JobID|JobName|State|Submit|Start|End|Eligible\n{rows}"));
    assert_has(loaded.problems(), "6 cells where the header has 7");
}

#[test]
fn records_on_one_long_line_are_all_read() {
    let record = |id| {
        format!("JobId={id} JobName=a UserId=ada(1) Account=a JobState=RUNNING WorkDir=/a StdOut=/a/{id} Comment=a")
    };
    let records: Vec<String> = (1..=200).map(record).collect();
    assert_eq!(load(records.join(" ") + &"x".repeat(300_000)).jobs().len(), 200);
}

/// Each job has one absurd cell, in its own row and its steps'.
#[test]
fn absurd_figures_give_no_absurd_words() {
    const COUNTS: &[&str] = &["0", "4294967295", "18446744073709551615"];
    const DURATIONS: &[&str] = &["00:00:00", "99999999-00:00:00"];
    const TIMES: &[&str] = &["1970-01-01T00:00:01", "9999-12-31T23:59:59"];
    const SIZES: &[&str] = &["0", "1", "16383P"];
    const TRES: &[&str] = &["cpu=0,mem=0,node=0", "cpu=18446744073709551615,mem=16383P,node=4294967295,gres/gpu=9"];
    let columns: [(&str, &str, &[&str]); 14] = [
        ("Submit", "2026-05-01T08:00:00", TIMES),
        ("Eligible", "2026-05-01T09:00:00", TIMES),
        ("Start", "2026-05-01T10:00:00", TIMES),
        ("End", "2026-05-01T11:00:00", TIMES),
        ("Elapsed", "01:00:00", DURATIONS),
        ("Timelimit", "01:00:00", DURATIONS),
        ("TotalCPU", "00:50:00", DURATIONS),
        ("ReqCPUS", "8", COUNTS),
        ("AllocCPUS", "8", COUNTS),
        ("NNodes", "2", COUNTS),
        ("NTasks", "2", COUNTS),
        ("ReqMem", "4Gc", SIZES),
        ("MaxRSS", "3G", SIZES),
        ("AllocTRES", "cpu=8,mem=32G,node=2", TRES),
    ];
    let mut table = format!("JobID|State|{}\n", columns.map(|(title, ..)| title).join("|"));
    let mut count = 0;
    for state in ["COMPLETED", "OUT_OF_MEMORY", "TIMEOUT"] {
        for (place, (_, _, absurd_values)) in columns.iter().enumerate() {
            for absurd in *absurd_values {
                let mut cells = columns.map(|(_, usual, _)| usual);
                cells[place] = absurd;
                count += 1;
                for step in ["", ".batch", ".0"] {
                    table += &format!("{count}{step}|{state}|{}\n", cells.join("|"));
                }
            }
        }
    }
    let loaded = load(table);
    assert_eq!(loaded.jobs().len(), count);
    let mut shown = vec![loaded.everything()];
    for job in 1..=count {
        let timeline = loaded.ask(TimelineQuery { job: job.to_string(), view: None, width: 400, chosen: None });
        shown.push(format!("{:?} {timeline:?}", loaded.overview(job)));
    }
    for text in shown {
        for word in ["NaN", "inf%", "inf "] {
            let at = text.find(word).map(|at| text.floor_char_boundary(at.saturating_sub(80))..at + word.len());
            assert_eq!(at.map(|at| &text[at]), None);
        }
    }
}

fn script(directives: &str) -> ScriptView {
    load(format!("#!/bin/bash\n{directives}\nrun\n")).ask(DocumentsQuery).scripts.remove(0).view
}

#[test]
fn a_directive_whose_word_ends_in_a_space_is_removed_whole() {
    for name in ["a\u{a0}", "a\\ "] {
        let view = script(&format!("#SBATCH -J {name} -J b\n  #SBATCH -J c"));
        assert_eq!(view.correction.unwrap().text, "#!/bin/bash\n#SBATCH -J c\nrun\n");
    }
}

#[test]
fn a_corrected_value_keeps_its_quotes_and_backslashes() {
    for (written, mended) in [(r#""it's.log""#, r#""it's_%a.log""#), (r#"a\"b\\.log"#, r#"a\"b\\_%a.log"#)] {
        let view = script(&format!("#SBATCH -a 1-4\n#SBATCH -o {written}"));
        assert_eq!(view.correction.unwrap().text, format!("#!/bin/bash\n#SBATCH -a 1-4\n#SBATCH -o {mended}\nrun\n"));
    }
}

#[test]
fn a_long_option_is_not_quoted_for_each_of_many_that_conflict_with_it() {
    let directives = "#SBATCH --mem=1G\n".repeat(500) + "#SBATCH --mem-per-cpu=" + &"0".repeat(10_000) + "1G";
    let shown = format!("{:?}", script(&directives));
    assert!(shown.contains("Refused") && shown.len() < 20 * directives.len(), "{}", shown.len());
}

#[test]
fn an_error_after_a_script_that_printed_itself_is_no_part_of_the_script() {
    let script = "#!/bin/bash\n#SBATCH -n 1\ncat $0\nERROR \"no $file\"\n";
    for error in ["ERROR! File not found (contigs): threads", "FATAL cannot open index"] {
        assert_eq!(script_length(format!("{script}{error}\n").lines()), 4, "{error}");
    }
}
