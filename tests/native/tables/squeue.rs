//! `squeue`, in each of its layouts.

use super::without_fields;
use crate::loaded::load;
use crate::{assert_has, assert_job};

const DEFAULT: &str = "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)
                12      main   my fit      ada  R 1-02:01:38      2 node[1-2]
                41       gpu bigtrain      ada PD       0:00      1 (ReqNodeNotAvail, Reserved for maintenance)
       50_[3-9%2]      main    sweep      bea PD       0:00      1 (JobArrayTaskLimit)
              50_2      main    sweep      bea CG       1:38      1 node3
";

#[test]
fn the_default_layout_has_short_states_and_times_and_cut_names() {
    let jobs = without_fields(DEFAULT);
    assert_eq!(jobs.len(), 4);
    assert_job!(jobs[0], { "name": "my fit", "state": "RUNNING", "run_seconds": 93_698, "node_list": "node[1-2]", "nodes": 2 });
    assert_job!(jobs[1], { "name": null, "user": "ada", "reason": "ReqNodeNotAvail, Reserved for maintenance", "node_list": null });
    assert_job!(jobs[2], { "id": "50_2", "state": "COMPLETING", "run_seconds": 98 });
    assert_job!(jobs[3], { "id": "50_[3-9%2]", "state": "PENDING" });
}

#[test]
fn it_reads_the_same_as_people_paste_it() {
    let each_line = |write: fn(&str) -> String| DEFAULT.lines().map(|line| write(line) + "\n").collect::<String>();
    for paste in [
        format!("Hello,\n$ squeue --me\n{DEFAULT}3 of these never start.\n"),
        DEFAULT.trim().into(),
        DEFAULT.replace('\n', "\r\n\r\n"),
        DEFAULT.replace(" Reserved", "\nReserved"),
        DEFAULT.replace("node[1-2]\n", "node[1-2]\n...\n"),
        each_line(|line| format!("> {line}")),
        each_line(|line| line.trim().into()),
        each_line(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")),
    ] {
        assert_eq!(without_fields(&paste), without_fields(DEFAULT), "{paste}");
    }
}

#[test]
fn a_row_of_the_default_layout_needs_no_header() {
    let loaded = load("It is stuck:\n   41       gpu      fit      ada PD       0:00      1 (Priority)\n");
    assert_job!(loaded.only_job(), { "id": "41", "name": "fit", "reason": "Priority" });
}

#[test]
fn chosen_columns_are_read_however_they_are_set_out() {
    for table in [
        "Mon Jan 04 19:31:51 2027\n   JOBID     NAME    STATE       TIME TIME_LIMI\n      12      fit  RUNNING       1:38 7-00:00:00\n",
        "JOBID NAME STATE TIME TIME_LIMIT\n12 fit RUNNING 1:38 7-00:00:00\n",
        "NAME|JOBID|ST|TIME|TIME_LIMIT\nfit|12|R|1:38|7-00:00:00\n",
        "JOBID   NAME    COMMENT     STATE     TIME    TIME_LIMIT\n12      fit     a long remarRUNNING   1:38    7-00:00:00\n",
    ] {
        assert_job!(without_fields(table)[0], { "id": "12", "name": "fit", "state": "RUNNING", "run_seconds": 98, "limit_seconds": 604_800 });
    }
}

#[test]
fn a_forecast_is_no_start_and_a_cut_list_of_resources_is_not_used() {
    let start = "JOBID ST          START_TIME  NODES SCHEDNODES           NODELIST(REASON)\n   \
                 41 PD 2027-01-06T07:31:51      4 node[001-004]        (Resources)\n";
    assert_job!(without_fields(start)[0], { "start": null, "node_list": null, "nodes": 4, "reason": "Resources" });
    let table =
        "JOBID   TRES_ALLOC          STATE\n1       cpu=4,mem=8G        RUNNING\n2       cpu=128,node=1,mem=5RUNNING\n";
    let jobs = without_fields(table);
    assert_job!(jobs[0], { "cpus": 4, "memory_bytes": 8_u64 << 30 });
    assert_job!(jobs[1], { "state": "RUNNING", "memory_bytes": null });
}

#[test]
fn a_damaged_row_is_reported_and_other_tools_tables_give_no_jobs() {
    let loaded = load(DEFAULT.replace("  R 1-02:01:38      2 node[1-2]", ""));
    assert_eq!(loaded.jobs().len(), 3);
    assert_has(loaded.problems(), "input.txt:2: This row does not line up");
    assert!(load("JOBID PARTITION USER PRIORITY AGE\n41 gpu ada 7732 10\n").jobs().is_empty());
}

#[test]
fn a_name_cut_at_a_space_is_not_whole() {
    assert_job!(without_fields(&DEFAULT.replace("  my fit", "my long "))[0], { "id": "12", "name": null });
}

#[test]
fn a_task_is_known_by_its_id_or_by_its_own_number() {
    assert_job!(load("JOBID|ST|JOBID\n50_2|R|53\n").only_job(), { "id": "50_2" });
    let loaded = load("JOBID   STATE\n53      RUNNING\n").with("sacct", "JobID|JobIDRaw|State\n50_2|53|FAILED\n");
    assert_job!(loaded.only_job(), { "id": "50_2", "state": "FAILED" });
}
