//! `sacct` and `sstat`, in each layout and as spreadsheets save them.

mod squeue;

use crate::invent::{self, Job, date};
use crate::loaded::load;
use crate::{assert_has, assert_job};
use serde_json::Value;

fn without_fields(text: &str) -> Vec<Value> {
    let loaded = load(text);
    assert_eq!(loaded.problems(), [""; 0], "{text}");
    let mut jobs = loaded.jobs();
    jobs.iter_mut().for_each(|job| job["fields"] = Value::Null);
    jobs
}

fn each_row(table: &str, write: impl Fn(Vec<&str>) -> String) -> String {
    table.lines().map(|row| write(row.split('|').collect()) + "\n").collect()
}

#[test]
fn every_layout_gives_the_same_jobs() {
    let table = invent::sacct(&invent::jobs(1, 20).collect::<Vec<_>>());
    let quoted = |cell: &&str| if cell.contains(',') { format!("\"{cell}\"") } else { cell.to_string() };
    let (header, rows) = table.split_once('\n').unwrap();
    for layout in [
        invent::fixed_width(&table),
        each_row(&table, |cells| cells.join("|") + "|"),
        each_row(&table, |cells| cells.join("\t")),
        each_row(&table, |cells| cells.join(";")),
        each_row(&table, |cells| cells.join("^|^")),
        each_row(&table, |cells| cells.join(",")),
        each_row(&table, |cells| cells.iter().map(quoted).collect::<Vec<_>>().join(",")),
        each_row(&table, |cells| format!("\"{}\"", cells.join("\",\""))),
        each_row(&table, |cells| cells.into_iter().rev().collect::<Vec<_>>().join("|")),
        format!("{}\n{rows}", header.to_lowercase()),
        format!("Jobs of January\n\n{}", table.replace('\n', "\n\n")),
        format!("\u{feff}{}", table.replace('\n', "\r\n")),
        table.replace('\n', "\r"),
        table.trim_end().into(),
    ] {
        assert_eq!(without_fields(&layout), without_fields(&table), "{layout}");
    }
}

#[test]
fn what_a_spreadsheet_respells_is_read_back() {
    let csv = "JobID,JobName,User,State,ExitCode,Start,Elapsed,MaxRSS,NTasks\n\
               7,Überprüfung 解析,ada,FAILED,01:00:00,5/22/2026 4:14:30 PM,0:05:00,,\n\
               7,solve,,FAILED,01:00:00,5/22/2026 4:14:30 PM,0:05:00,100M,2\n";
    assert_job!(load(csv).only_job(), {
        "name": "Überprüfung 解析", "exit_status": 1, "start": "2026-05-22T16:14:30", "run_seconds": 300,
        "peak_memory_bytes": 200 << 20, "attempts": 1
    });
}

#[test]
fn a_date_that_could_be_either_way_round_is_named_and_not_guessed() {
    let loaded = load("JobID,State,Start\n7,COMPLETED,01/02/2026 10:00:00\n");
    assert_job!(loaded.only_job(), { "start": null });
    assert_has(loaded.problems(), "input.txt:2: Start is “01/02/2026 10:00:00”");
}

#[test]
fn a_cut_off_cell_is_never_a_whole_value() {
    let table = "       JobID    JobName      State  AllocCPUS     MaxRSS \n\
                 ------------ ---------- ---------- ---------- ---------- \n\
                 9            a_long_na+ CANCELLED+          4            \n\
                 9.batch           batch  CANCELLED          4 123456789+ \n";
    assert_job!(load(table).only_job(), { "name": null, "state": "CANCELLED", "cpus": 4, "peak_memory_bytes": null });
}

#[test]
fn units_and_noconvert_agree() {
    for (request, peak) in [("4G", "1.50G"), ("4096M", "1536M"), ("4194304K", "1610612736"), ("1Gc", "1572864K")] {
        let table =
            format!("JobID|State|AllocCPUS|ReqMem|MaxRSS\n3|COMPLETED|4|{request}|\n3.batch|COMPLETED|4||{peak}\n");
        assert_job!(load(table).only_job(), { "memory_bytes": 4_u64 << 30, "peak_memory_bytes": 1536 << 20 });
    }
}

#[test]
fn rows_without_a_header_give_no_jobs_and_one_problem() {
    let loaded = load(Job::plain(1).sacct_rows() + &Job::plain(2).sacct_rows());
    assert!(loaded.jobs().is_empty() && loaded.problems().len() == 1);
    assert_has(loaded.problems(), "no header");
}

#[test]
fn a_bad_row_costs_only_itself() {
    let loaded = load(invent::sacct([&Job::plain(1)]) + "2|relax|ada\n" + &Job::plain(3).sacct_rows());
    assert_eq!(loaded.jobs().len(), 2);
    assert_eq!(loaded.problems(), ["input.txt:4: This row has 3 cells where the header has 20. It may be cut off."]);
}

#[test]
fn sstat_alone_keeps_the_highest_sample() {
    let job = Job::plain(5);
    let sample =
        |(index, kib): (i64, i64)| format!("{}\n{}", date(job.start + index * 30), job.sstat(kib, index * 20, ""));
    let loaded = load([(1, 1000), (2, 9000), (3, 2000)].map(sample).concat());
    assert_job!(loaded.only_job(), { "id": "5", "state": null, "peak_memory_bytes": 9000 * 1024, "cpu_seconds": 60 });
}

#[test]
fn the_batch_step_does_not_stand_in_for_a_step_whose_figures_can_t_be_used() {
    let cut = "JobID          TotalCPU     MaxRSS \n------------ ---------- ---------- \n\
               5            13-01:00:+            \n5.batch       00:01.234    5120000 \n5.0          13-00:59:+ 150000000+ \n";
    assert_job!(load(cut).only_job(), { "cpu_seconds": null, "peak_memory_bytes": null });
    let without_tasks = "JobID|State|AveCPU\n5|COMPLETED|\n5.batch|COMPLETED|00:00:01\n5.0|COMPLETED|00:59:00\n";
    assert_job!(load(without_tasks).only_job(), { "cpu_seconds": null });
}

#[test]
fn one_measured_node_of_many_is_not_the_job_s_memory() {
    let loaded = load(
        "JobID|State|Elapsed|NNodes|ReqMem|MaxRSS\n5|COMPLETED|01:00:00|20|100Gn|\n5.batch|COMPLETED|01:00:00|1||30G\n",
    );
    assert_job!(loaded.only_job(), { "peak_memory_basis": "first_node", "verdict": "Completed after 1 h." });
}

#[test]
fn rows_are_found_after_a_note_with_padding_and_without_their_leading_spaces() {
    for table in [
        "User,JobID,State,Start\nada,1,FAILED,5/2/2026 10:05\nsecond batch,,,\nada,2,FAILED,5/2/2026 10:05\n",
        "JobID,JobName,State\n1,a,FAILED,,\n2,b,FAILED,,\n",
        "User JobID             State \n--------- ------------ ---------- \n      ada 1                FAILED \nada 2                FAILED\n",
    ] {
        let jobs = load(table).jobs();
        assert!(jobs.len() == 2 && jobs.iter().all(|job| job["state"] == "FAILED"), "{table}");
    }
}

#[test]
fn step_0_saved_as_the_job_s_number_is_still_a_step() {
    let loaded = load("JobID,State,Elapsed\n5,COMPLETED,1:00:00\n5.batch,COMPLETED,1:00:00\n5,FAILED,0:10:00\n");
    assert_job!(loaded.only_job(), { "state": "COMPLETED", "run_seconds": 3600 });
}

#[test]
fn a_last_column_of_text_does_not_swallow_a_record() {
    let job = Job::plain(2);
    let jobs = load(format!("JobID|State|JobName\n1|FAILED|a\n{}3|FAILED|c\n", job.scontrol(job.end()))).jobs();
    assert_eq!(jobs.iter().map(|job| job["name"].as_str().unwrap()).collect::<Vec<_>>(), ["a", "relax", "c"]);
}

#[test]
fn another_command_s_rows_are_not_read_under_the_header_above() {
    let above = "JobID|State|Elapsed\n1|FAILED|00:01:00\n";
    let jobs = load(format!("{above}$ sacct -nP -o User,JobID,State\nada|2|FAILED\n")).jobs();
    assert_job!(jobs[1], { "id": "2", "user": "ada", "state": "FAILED" });
    let loaded = load(format!("{above}$ sacct -nP -o $COLUMNS\nada|2|FAILED\n"));
    assert_job!(loaded.only_job(), { "id": "1" });
    assert_has(loaded.problems(), "input.txt:4: These rows have no header");
}

#[test]
fn a_step_saved_with_a_decimal_comma_is_still_a_step() {
    let loaded = load("JobID;State;MaxRSS\n5;COMPLETED;\n5.batch;COMPLETED;1M\n5,1;FAILED;5G\n");
    assert_job!(loaded.only_job(), { "state": "COMPLETED", "peak_memory_bytes": 5_u64 << 30 });
}

#[test]
fn steps_whose_ids_are_cut_to_a_plus_are_still_told_apart() {
    let table = |has_names: bool, is_cut: bool| {
        let steps = ["batch", "extern"].map(String::from).into_iter().chain((0..12).map(|step| step.to_string()));
        let row = |id: &str, name: &str, read: &str| {
            let id = if is_cut && id.len() > 12 { format!("{}+", &id[..11]) } else { id.into() };
            format!("{id}|{}|1|{read}\n", if has_names { name } else { "" })
        };
        let rows: String = steps.map(|step| row(&format!("1234567_12.{step}"), &step, "1K")).collect();
        invent::fixed_width(&format!("JobID|JobName|NTasks|AveDiskRead\n{}{rows}", row("1234567_12", "sweep", "")))
    };
    for has_names in [true, false] {
        let cut = table(has_names, true);
        let beside = |other: &str| load(&cut).with("other.txt", other);
        let unmeasured = "JobID|State\n1234567_12|COMPLETED\n1234567_12.batch|COMPLETED\n";
        for loaded in [load(&cut), load(cut.repeat(2)), beside(&table(true, false)), beside(unmeasured)] {
            assert_job!(loaded.only_job(), { "read_bytes": 14 * 1024 });
        }
    }
}

const NARROW: &str = "\
JobID             State    Elapsed      NCPUS 
------------ ---------- ---------- ---------- 
1001          COMPLETED   01:00:00        128 
";

#[test]
fn what_stands_around_a_table_changes_nothing() {
    let indented = NARROW.replace('\n', "\n    ");
    for text in [
        format!("{NARROW}37\n"),
        format!("{NARROW}$ squeue -h | wc -l\n37\n0.9731\n"),
        format!("{NARROW}\n12 tests FAILED\n2 FAILED, 38 passed\n"),
        format!("```{}```", NARROW.trim_end()),
        format!("\r{NARROW}"),
        indented,
    ] {
        let loaded = load(&text);
        assert_eq!((loaded.jobs(), loaded.problems()), (load(NARROW).jobs(), vec![]), "{text}");
    }
}

#[test]
fn a_value_cut_with_no_mark_is_not_used() {
    let chopped: String = NARROW.lines().map(|line| format!("{}\n", &line[..44])).collect();
    assert_job!(load(chopped).only_job(), { "run_seconds": 3600, "cpus": null });
    assert_job!(load("JobID|State|End\n1|FAILED|2025-01-01T11:00:3\n").only_job(), { "end": null });
}

#[test]
fn an_unreadable_row_is_reported_after_a_gap_too() {
    let problems = |row: &str| load(format!("{NARROW}...\n{row}\n")).problems();
    assert_has(problems("12345678_10+     FAILED   01:00:00          4 "), "“12345678_10+” is cut off");
    assert_has(problems("1002  OUT_OF_ME+ 01:00:00 4"), "does not line up");
    assert_has(load("JobID\tJobName\tState\n1\t1001\ttrain\tFAILED\n").problems(), "4 cells where the header has 3");
}

#[test]
fn marks_and_messages_between_rows_are_no_part_of_a_name() {
    let jobs = load("JobID|State|JobName\n1|FAILED|a\n...\n2|FAILED|a\nsacct: error: x\n3|FAILED|a\n").jobs();
    assert_eq!(jobs.iter().map(|job| job["name"].as_str()).collect::<Vec<_>>(), [Some("a"); 3]);
}

#[test]
fn lists_of_tasks_that_were_cut_alike_stay_apart() {
    let jobs = load("JobID|State\n12345678_[1+|CANCELLED\n12345678_[1+|PENDING\n").jobs();
    assert_job!(jobs[0], { "id": "12345678_[1+", "state": "PENDING" });
    assert_job!(jobs[1], { "state": "CANCELLED" });
}

#[test]
fn samples_of_a_nameless_step_are_not_added_up() {
    let samples = "JobID|NTasks|AveCPU\n1234567_12.+|1|00:01:00\n1234567_12.+|1|00:02:00\n1234567_12.+|1|00:03:00\n";
    assert_job!(load(samples).only_job(), { "cpu_seconds": 180 });
}

#[test]
fn a_row_may_be_blank_but_for_its_id() {
    let table = "JobID        Comment \n------------ ------- \n101             note \n102                  \n";
    for table in [table.to_owned(), table.lines().map(|line| format!("{}\n", line.trim_end())).collect()] {
        assert_eq!(load(table).jobs().len(), 2);
    }
}

#[test]
fn a_last_column_keeps_its_tabs_and_its_lines_of_punctuation() {
    let jobs = load("JobID\tState\tSubmitLine\n1\tFAILED\tf() {\n}\n2\tFAILED\ta\tb\n3\tFAILED\tc\n").jobs();
    assert_eq!([&jobs[0]["fields"]["SubmitLine"], &jobs[1]["fields"]["SubmitLine"]], ["f() {\n}", "a\tb"]);
}

#[test]
fn a_quoted_line_break_is_part_of_its_cell_in_any_column() {
    for table in [
        "JobID,JobName,State\n1,a,FAILED\n2,\"two\nlines\",FAILED\n3,c,FAILED\n",
        "JobName,JobID,State\na,1,FAILED\n\"two\nlines\",2,FAILED\nc,3,FAILED\n",
        "JobID,State,JobName\n1,FAILED,a\n2,FAILED,\"two\nlines\"\n3,FAILED,c\n",
    ] {
        let jobs = without_fields(table);
        assert_eq!(jobs.len(), 3, "{table}");
        assert_job!(jobs[1], { "name": "two\nlines", "state": "FAILED" });
    }
}

#[test]
fn step_0_is_still_a_step_in_a_sorted_sheet() {
    let rows = ["7,prep,,COMPLETED,00:10:00", "7.batch,batch,,CANCELLED,02:00:00", "7,sim,ada,TIMEOUT,02:00:00"];
    for order in [[0, 1, 2], [1, 0, 2], [2, 0, 1], [0, 2, 1]] {
        let loaded = load(format!("JobID,JobName,User,State,Elapsed\n{}\n", order.map(|row| rows[row]).join("\n")));
        assert_job!(loaded.only_job(), { "name": "sim", "state": "TIMEOUT", "run_seconds": 7200, "attempts": 1 });
    }
}

#[test]
fn a_sheet_whose_users_were_blanked_still_has_jobs() {
    let jobs = without_fields("JobID,JobName,User,State\n7,a,,FAILED\n8,b,,FAILED\n");
    assert_eq!([&jobs[0]["name"], &jobs[1]["name"]], ["a", "b"]);
}

#[test]
fn a_step_whose_id_is_cut_before_its_dot_belongs_to_the_task_above() {
    let table = "JobID|JobName|Partition|State|MaxRSS\n\
                 80000011_10|heron|short|COMPLETED|\n80000011_10+|batch||COMPLETED|1M\n80000011_10+|extern||COMPLETED|\n\
                 80000011_100|heron|short|FAILED|\n80000011_10+|batch||FAILED|2M\n";
    let jobs = without_fields(&invent::fixed_width(table));
    assert_job!(jobs[0], { "id": "80000011_10", "state": "COMPLETED", "peak_memory_bytes": 1 << 20 });
    assert_job!(jobs[1], { "id": "80000011_100", "state": "FAILED", "peak_memory_bytes": 2 << 20 });

    let with_task_1000 = format!("{table}80000011_10+|heron|short|FAILED|\n80000011_10+|batch||FAILED|9M\n");
    let loaded = load(invent::fixed_width(&with_task_1000));
    assert_eq!(loaded.jobs()[1]["peak_memory_bytes"], 2 << 20);
    assert_has(loaded.problems(), "input.txt:8: The job id “80000011_10+” is cut off");
}

#[test]
fn a_wrapped_table_is_one_problem_that_says_so() {
    let table = invent::sacct(&invent::jobs(1, 5).collect::<Vec<_>>());
    for table in [invent::fixed_width(&table), table] {
        for width in [80, 100, 132] {
            let pieces = table.lines().flat_map(|line| line.as_bytes().chunks(width));
            let loaded = load(pieces.map(|piece| [piece, b"\n"].concat()).collect::<Vec<_>>().concat());
            assert_eq!((loaded.jobs().len(), loaded.problems().len()), (0, 1), "{width} {:?}", loaded.problems());
            assert_has(loaded.problems(), "input.txt:1: A terminal or a mail program wrapped");
        }
    }
}

#[test]
fn the_pasted_command_stands_in_for_a_header() {
    for paste in [
        "ada@head:~$ sacct -P -n --format=JobId,State,Elapsed -j 12\n12|FAILED|00:05:00\n12.batch|FAILED|00:05:00\n",
        "$ sacct -npo jobid,state -o elapsed --delimiter=';' | grep -v batch\n12;FAILED;00:05:00;\n",
        "$ sacct -n -o JobID%8,State,Elapsed\n      12     FAILED   00:05:00 \n",
        "$ sacct -nXP -j 12 -o State,Elapsed\nFAILED|00:05:00\n$ ls\n",
        "$ sacct -j12 -o State,Elapsed\n     State    Elapsed \n---------- ---------- \n    FAILED   00:05:00 \n COMPLETED   00:05:01 \nWhy?\n",
    ] {
        let jobs = without_fields(paste);
        assert_eq!(jobs.len(), 1, "{paste}");
        assert_job!(jobs[0], { "id": "12", "state": "FAILED", "run_seconds": 300 });
    }
}

#[test]
fn rows_with_no_id_go_to_no_job_if_they_may_be_an_array_s_tasks() {
    for paste in [
        "$ sacct -P -j 12 -o State,Elapsed,Timelimit\nState|Elapsed|Timelimit\nFAILED|00:05:00|01:00:00\nCOMPLETED|00:09:00|01:00:00\n",
        "$ sacct -PX -j 12 -o State,Elapsed,NCPUS\nState|Elapsed|NCPUS\nFAILED|00:05:00|1\nCOMPLETED|00:09:00|1\n",
        "$ sacct -P -j 12,13 -o State,Elapsed,NCPUS\nState|Elapsed|NCPUS\nFAILED|00:05:00|1\n",
    ] {
        let loaded = load(paste);
        assert!(loaded.jobs().is_empty(), "{paste}");
        assert_has(loaded.problems(), "input.txt:2: This table has no JobID column");
    }
}
