//! What must hold of any input. The seed is fixed, so a run is repeatable.

use crate::assert_job;
use crate::fixtures::{sample, text};
use crate::invent::{self, Job, json_document, stamp};
use crate::loaded::{Loaded, filtered, load};
use jobscope::read::unpack::Receiver;
use jobscope::session::intake::Intake;
use jobscope::session::list::{DashboardQuery, SuggestQuery};
use jobscope::view::format::{percent, readable_duration, readable_hours};
use jobscope::view::list::rows::Content;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::Value;

/// Short, so that files of a few kilobytes are scanned in many pieces.
const LOOKAHEAD: usize = 4096;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn files() -> Vec<String> {
    let recorded = [
        "comment-newline.txt",
        "name-non-ascii.txt",
        "requeued.txt",
        "logs/slurm-48.out",
        "sacct/requeued.D.txt",
        "sacct/timeout.json",
    ];
    let invented = invent::sacct(&invent::jobs(2, 60).collect::<Vec<_>>());
    recorded.iter().map(|name| text(&format!("recorded/{name}"))).chain([sample("797381"), invented]).collect()
}

/// Files in which one job's facts rest on another job, or on another file.
fn overlapping_files() -> Vec<(&'static str, String)> {
    let table = |rows: &str| {
        format!("JobID|User|State|Submit|Start|End|AllocTRES|SubmitLine\n{}", rows.replace('@', "2026-03-01T"))
    };
    vec![
        ("early.txt", table("1|ada|PENDING|@08:00:00||||\n2|ada|RUNNING|@08:00:00|@09:00:00||gres/gpu=1|\n\
                             3|ada|RUNNING|@08:00:00|@10:00:00|||\n5_[0-3]|ada|PENDING|@08:00:00||||\n\
                             7|ada|PENDING|@08:00:00||||sbatch --dependency=afterok:3 b.sh\n")),
        ("later.txt", table("3|ada|FAILED|@08:00:00|@10:00:00|@11:00:00||\n")),
        ("tasks.txt", table("5_0|ada|COMPLETED|@08:00:00|@08:10:00|@08:20:00||\n\
                             6|ada|PENDING|@08:00:00||||sbatch --dependency=afterok:3 a.sh\n")),
        ("slurm-4.out", "Traceback (most recent call last):\nKeyError: 'lr'\n".into()),
        ("slurm-9.out", "Traceback (most recent call last):\nKeyError: 'seed'\n".into()),
        ("four.txt", table("4|ada|FAILED|@08:00:00|@08:10:00|@08:20:00||\n")),
        ("gpu-2.csv", "timestamp, index, utilization.gpu [%]\n2026/03/01 09:10:00.000, 0, 40 %\n2026/03/01 09:20:00.000, 0, 50 %\n".into()),
    ]
}

/// It commits after each chunk, so most jobs are kept from one commit to the next.
fn load_in_chunks(files: &[(usize, String)], sizes: &[usize]) -> Value {
    let loaded = Loaded::new(|_| 0);
    for (number, text) in files {
        let (name, mut rest) = (format!("file{number}"), text.as_bytes());
        let mut intake = Intake::new(&loaded.session, *number as u32, &name, LOOKAHEAD, async || false);
        intake.begin(&name);
        for size in sizes.iter().cycle() {
            let Some(chunk) = rest.split_off(..rest.len().min(*size)).filter(|chunk| !chunk.is_empty()) else { break };
            intake.feed(chunk);
            loaded.session.commit();
        }
        intake.finish(None);
    }
    loaded.session.commit();
    loaded.export()
}

/// Each form that gives all of an ended job.
fn forms(job: &Job) -> [String; 7] {
    let (now, table) = (job.end() + 1, invent::sacct([job]));
    let [accounting, queue] = [job.sacct_json(), job.queue_json()].map(|job| json_document([job].into_iter()));
    [job.poll(now), job.one_line(now), job.capture(now), queue, invent::fixed_width(&table), table, accounting]
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn chunk_boundaries_and_file_order_never_change_the_result(
        shuffled in Just(files().into_iter().enumerate().collect::<Vec<_>>()).prop_shuffle(),
        sizes in prop::collection::vec(1..9000_usize, 1..6),
    ) {
        let whole = load_in_chunks(&files().into_iter().enumerate().collect::<Vec<_>>(), &[usize::MAX]);
        prop_assert!(whole["jobs"].as_array().unwrap().len() > 60);
        prop_assert_eq!(load_in_chunks(&shuffled, &sizes), whole);
    }

    #[test]
    fn adding_and_removing_files_one_by_one_gives_what_loading_the_rest_at_once_does(
        files in Just(overlapping_files()).prop_shuffle(),
        removed in prop::collection::vec(0..overlapping_files().len() as u32, 0..5),
    ) {
        let one_by_one = files.iter().fold(Loaded::new(|_| 0), |loaded, (name, text)| loaded.with(name, text));
        for number in &removed {
            one_by_one.session.remove_files(|file| file == *number);
        }
        let at_once = Loaded::new(|_| 0);
        for (number, (name, text)) in (0..).zip(&files).filter(|(number, _)| !removed.contains(number)) {
            pollster::block_on(at_once.session.add_file(number, name, text.as_bytes()));
        }
        at_once.session.commit();
        prop_assert_eq!(one_by_one.export(), at_once.export());
        let rows = |loaded: &Loaded| loaded.rows(&filtered(""), vec!["wait".into(), "gpu_use".into()]);
        prop_assert_eq!(rows(&one_by_one), rows(&at_once));
    }

    #[test]
    fn polls_read_against_each_other_are_the_same_as_polls_read_alone(seed: u64) {
        let job = invent::jobs(seed, 1).next().unwrap();
        let polls: Vec<_> = (0..12).map(|step| job.capture(job.submit + (job.end() - job.submit + 10) * step / 10)).collect();
        let apart = polls.iter().fold(Loaded::new(|_| 0), |loaded, poll| loaded.with("input.txt", poll));
        prop_assert_eq!(load(polls.concat()).jobs(), apart.jobs());
    }

    #[test]
fn the_list_the_page_and_the_export_agree(seed: u64, attempts in 1..4_usize) {
    // Each attempt is allocated something else, and all but the last lose their node.
    let first = invent::jobs(seed, 1).next().unwrap();
    let mut runs: Vec<Job> = Vec::new();
    for mut run in invent::jobs(seed, attempts) {
        let submit = runs.last().map_or(run.submit, |before| before.end() + 1);
        (run.submit, run.start) = (submit, submit + run.start - run.submit);
        (run.id, run.name, run.user) = (first.id, first.name.clone(), first.user.clone());
        runs.last_mut().into_iter().for_each(|before| before.state = "NODE_FAIL");
        runs.push(run);
    }
    let loaded = load(invent::sacct(&runs));
    let (export, page) = (loaded.export(), loaded.overview(first.id));
    let job = &export["jobs"][0];
    let number = |key: &str| job[key].as_f64().unwrap();
    let page_shows = |text: &str| page.figures.iter().any(|it| format!("{} {} {}", it.value, it.label, it.note).contains(text));

    let core_hours = runs.iter().map(|run| run.cpus * run.run).sum::<i64>() as f64 / 3600.0;
    prop_assert!((number("core_hours") - core_hours).abs() < 1e-5);
    prop_assert!((export["totals"]["core_hours"].as_f64().unwrap() - core_hours).abs() < 1e-5);
    let listed_hours = &loaded.ask(DashboardQuery { filter: String::new() }).hours[0].value;
    prop_assert_eq!(listed_hours, &readable_hours(core_hours));
    prop_assert!(page_shows(listed_hours), "{listed_hours} in {:?}", page.figures);

    let keys = ["name", "run", "mem", "cpu"].map(String::from).into();
    let Content::Job(row) = loaded.rows(&filtered(""), keys).unwrap().rows.remove(0).content else { panic!() };
    prop_assert_eq!([&row.cells[0], &page.name], [job["label"].as_str().unwrap(); 2]);
    let exported = [
        readable_duration(number("run_seconds") as i64),
        percent(number("peak_memory_bytes") / number("memory_bytes")),
        percent(number("cpu_seconds") / number("run_seconds") / number("cpus")),
    ];
    for (cell, figure) in row.cells[1..].iter().zip(exported) {
        prop_assert_eq!(cell, &figure);
        prop_assert!(page_shows(cell), "{cell} in {:?}", page.figures);
    }
}

#[test]
fn a_job_written_in_each_format_reads_back_the_same(seed: u64, name in "[a-zé解][a-z0-9 =_.é解-]{0,3}[a-z]") {
        let job = Job { name, ..invent::jobs(seed, 1).next().unwrap() };
        for (index, form) in forms(&job).iter().enumerate() {
            let read = load(form).only_job();
            assert_job!(read, {
                "id": job.id.to_string(), "name": job.name, "user": job.user, "account": job.account,
                "partition": job.partition, "node_list": job.node, "state": job.state, "exit_status": job.exit.0,
                "exit_signal": job.exit.1, "submit": stamp(job.submit), "start": stamp(job.start),
                "end": stamp(job.end()), "run_seconds": job.run, "limit_seconds": job.limit, "cpus": job.cpus,
                "gpus": job.gpus, "memory_bytes": job.memory_mib << 20
            });
            if index >= 4 {
                assert_job!(read, { "peak_memory_bytes": job.peak_kib << 10, "cpu_seconds": job.cpu_seconds });
            }
        }
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_bytes_give_a_message_and_no_panic(bytes: Vec<u8>) {
        let loaded = load(bytes);
        prop_assert!(!loaded.problems().is_empty() && loaded.everything().contains("\"jobs\":[\n]"));
    }

    #[test]
    fn a_damaged_file_gives_no_panic_in_any_view(seed: u64, form in 0..7_usize, edits: Vec<(Index, Index)>) {
        const PIECES: [&str; 12] = ["\n", "|", "=", " ", "0", "99999999999", "[", "-", "é", ":", "\"", ","];
        let mut text = forms(&invent::jobs(seed, 1).next().unwrap())[form].repeat(2);
        for (place, piece) in edits.iter().take(6) {
            text.insert_str(text.floor_char_boundary(place.index(text.len())), PIECES[piece.index(PIECES.len())]);
        }
        prop_assert!(load(text).hiding().everything().contains("\"format\":\"jobscope\""));
    }

    #[test]
    fn any_filter_gives_rows_or_a_sentence(filter in r#"(-?(state|mem|wait|node|during|running|id|qos|é)?[:=<>"]{0,2}[0-9a-z%*,.é\[-]{0,6} ?){1,3}"#) {
        let loaded = load(invent::sacct([&Job::plain(1)]));
        let suggest = SuggestQuery { filter: filter.clone() };
        prop_assert!(loaded.session.ask(suggest).is_ok());
        prop_assert!(loaded.rows(&filtered(&filter), Vec::new()).map_or_else(|why| why.ends_with('.'), |rows| rows.total <= 1));
    }
}

/// A last line without its line end is usual in a paste, so a cut inside a file's very last value can't be seen.
#[test]
fn no_prefix_of_a_file_gives_a_false_value() {
    let job = Job { gpus: 2, ..Job::plain(123) };
    for form in forms(&job) {
        let whole = load(&form).only_job();
        let is_in_last_cell = |length: &usize| {
            form[..*length].ends_with(|c: char| c != '\n')
                && form[*length..].split('\n').next().is_some_and(|rest| !rest.contains('|'))
                && form.contains('|')
        };
        for length in (0..form.len()).filter(|length| !is_in_last_cell(length)) {
            for read in load(&form[..length]).jobs() {
                // Advice can be less for a part of a file, but never something else.
                for (read, whole) in [(&read, &whole), (&read["next_request"], &whole["next_request"])] {
                    for (key, value) in read.as_object().unwrap() {
                        if !value.is_null() && !["fields", "verdict", "next_request", "partial"].contains(&key.as_str())
                        {
                            assert_eq!(value, &whole[key], "{key} of {:?}", &form[..length]);
                        }
                    }
                }
            }
        }
    }
}
