//! What bounds a request besides the job's use: its nodes, its other options and its partition.

use super::advice;
use crate::loaded::load;
use crate::{assert_has, assert_lacks};
use jobscope::session::list::AdviceQuery;

/// A job of 160 CPUs and 400 GiB whose first node has 40 CPUs, with no column for the number of nodes.
fn spread(state: &str, node_list: &str) -> String {
    format!(
        "JobID|State|Elapsed|ReqMem|AllocCPUS|MaxRSS|NodeList\n\
         1|{state}|01:30:00|400G|160||{node_list}\n1.batch|{state}|01:30:00||40|30G|\n"
    )
}

#[test]
fn the_node_list_gives_the_number_of_nodes() {
    assert_eq!(advice(spread("OUT_OF_MEMORY", "c[1-3,7]")).lines, ["#SBATCH --mem=120G"]);
    assert_has(load(spread("OUT_OF_MEMORY", "c[1-3,7]")).overview(1).findings, "over all its nodes");
}

#[test]
fn a_job_on_several_nodes_is_not_taken_for_one_on_a_single_node() {
    assert_eq!(advice(spread("OUT_OF_MEMORY", "")).lines, [""; 0]);
    for node_list in ["", "c[1-4]"] {
        let overview = load(spread("COMPLETED", node_list)).overview(1);
        assert_eq!(overview.advice.lines, [""; 0]);
        assert_has(overview.findings, "Only its first node was measured");
    }
}

#[test]
fn the_first_node_s_cpu_time_does_not_make_a_job_idle() {
    let overview = |state: &str| {
        let header = "JobID|State|Elapsed|Timelimit|AllocCPUS|TotalCPU|NodeList";
        let rows = format!("1|{state}|02:00:00|02:00:00|160|00:00:01|c[1-4]\n1.batch|{state}|02:00:00||40|00:00:01|c1");
        load(format!("{header}\n{rows}\n")).overview(1)
    };
    assert_lacks(overview("COMPLETED").findings, "cores busy");
    assert_has(overview("COMPLETED").figures, "first node");
    assert_eq!(overview("TIMEOUT").advice.lines, ["#SBATCH --time=02:30:00"]);
}

fn submitted(state: &str, limit: &str, options: &str) -> String {
    format!("JobID|State|Elapsed|Timelimit|SubmitLine\n1|{state}|00:40:00|{limit}|sbatch {options} run.sh\n")
}

#[test]
fn a_shorter_limit_suits_the_job_s_other_options() {
    assert_eq!(advice(submitted("COMPLETED", "12:00:00", "--signal=B:USR1@120")).lines, ["#SBATCH --time=00:50:00"]);
    for (options, reason) in [("--signal=B:USR1@1800", "--signal"), ("--time-min=2:00:00", "--time-min")] {
        let advice = advice(submitted("COMPLETED", "12:00:00", options));
        assert_eq!(advice.lines, [""; 0]);
        assert_has(advice.reasons, reason);
    }
}

#[test]
fn a_limit_that_slurm_shortened_is_no_base_for_the_next() {
    let shortened = advice(submitted("TIMEOUT", "00:40:00", "-t 10:00:00 --time-min=30"));
    assert_eq!(shortened.lines, [""; 0]);
    assert_has(shortened.reasons, "Raise --time-min");
    assert_eq!(advice(submitted("TIMEOUT", "00:40:00", "-t 40 --time-min=30")).lines, ["#SBATCH --time=00:50:00"]);
}

#[test]
fn one_component_does_not_shorten_a_heterogeneous_job() {
    let loaded =
        load("JobID|State|Elapsed|Timelimit\n1+0|COMPLETED|09:00:00|10:00:00\n1+1|COMPLETED|01:00:00|10:00:00\n");
    assert_eq!(loaded.overview("1+1").advice.lines, [""; 0]);
}

#[test]
fn more_stays_within_a_partition_that_is_loaded() {
    let nodes = "NODELIST|PARTITION|STATE|CPUS|MEMORY|TIMELIMIT\n\
                 s1|short|idle|48|191000|2-00:00:00\ns2|short|idle|48|191000|2-00:00:00\n";
    let lines = |state: &str, limit: &str, memory: &str| {
        let jobs = format!(
            "JobID|Partition|State|Elapsed|Timelimit|AllocTRES\n1|short|{state}|{limit}|{limit}|cpu=1,mem={memory},node=1\n"
        );
        let loaded = load(jobs).with("nodes.txt", nodes);
        let lines = loaded.overview(1).advice.lines;
        assert_eq!(loaded.ask(AdviceQuery { filter: String::new() }).lines, lines);
        lines
    };
    assert_eq!(lines("TIMEOUT", "1-20:00:00", "1G"), ["#SBATCH --time=2-00:00:00"]);
    assert_eq!(lines("TIMEOUT", "2-00:00:00", "1G"), [""; 0]);
    // Its QOS must lift the partition's limit.
    assert_eq!(lines("TIMEOUT", "4-00:00:00", "1G"), ["#SBATCH --time=5-00:00:00"]);
    assert_eq!(lines("OUT_OF_MEMORY", "01:00:00", "100G"), ["#SBATCH --mem=120G"]);
    assert_eq!(lines("OUT_OF_MEMORY", "01:00:00", "180G"), [""; 0]);
}
