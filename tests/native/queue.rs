//! Why a job waited, from the other jobs and the nodes.

use crate::cluster::NODES;
use crate::loaded::{Loaded, load};
use crate::{assert_has, assert_lacks};
use jobscope::export::report::ReportFormat;
use jobscope::session::export::{ReplyQuery, ReportQuery, Subject};

const SQUEUE: &str = "\
Sat May  2 10:00:00 UTC 2026
JOBID|PARTITION|USER|ACCOUNT|QOS|STATE|TIME|TIME_LIMIT|NODES|CPUS|TRES_PER_NODE|PRIORITY|SUBMIT_TIME|NODELIST(REASON)
";
const WANDA_S_JOBS: &str = "\
35|gpu|wanda|vision|normal|RUNNING|50:00|2:00:00|1|8|gres:gpu:4|90|2026-05-02T09:00:00|g1
36|gpu|wanda|vision|normal|RUNNING|50:00|2:00:00|1|8|gres:gpu:4|90|2026-05-02T09:00:00|g2
39|gpu|wanda|vision|normal|PENDING|0:00|2:00:00|1|8|gres:gpu:2|10|2026-05-02T09:00:00|(Priority)
40|gpu|xavier|vision|normal|PENDING|0:00|2:00:00|1|8|gres:gpu:2|70|2026-05-02T09:50:00|(Resources)
";

/// Ada's job 41, which waits for `reason`.
fn waiting(nodes: u32, gpus: u32, reason: &str) -> String {
    format!(
        "41|gpu|ada|physics|normal|PENDING|0:00|2:00:00|{nodes}|8|gres:gpu:{gpus}|50|2026-05-02T09:40:00|({reason})\n"
    )
}

fn queue(own: &str) -> Loaded {
    load(format!("{SQUEUE}{WANDA_S_JOBS}{own}")).with("nodes.txt", NODES)
}

/// Each row is an id, a user, a partition, the times of eligibility, start and end, a node, and cores and GPUs.
fn accounting(rows: &[&str]) -> String {
    let mut text = String::from("JobID|User|Partition|State|Submit|Eligible|Start|End|NodeList|AllocTRES\n");
    for row in rows {
        let [id, user, partition, eligible, start, end, node, cpus, gpus] = row.split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let times = [eligible, eligible, start, end].map(|time| format!("2026-05-01T{time}:00")).join("|");
        text += &format!("{id}|{user}|{partition}|COMPLETED|{times}|{node}|cpu={cpus},node=1,gres/gpu={gpus}\n");
    }
    text
}

const WAITED: &str = "41 ada gpu 10:00 12:00 13:00 g1 8 4";
const LONG_BEFORE: &str = "1 wanda gpu 01:00 01:00 02:00 g1 8 4";

fn said(loaded: &Loaded, topic: &str) -> Vec<String> {
    let findings = loaded.overview(41).findings.into_iter();
    findings.filter(|finding| finding.topic == topic).map(|finding| finding.text).collect()
}

#[test]
fn the_page_names_who_has_the_gpus_the_drained_node_and_the_rank() {
    let loaded = queue(&waiting(1, 4, "Priority"));
    assert_eq!(said(&loaded, "Queue"), ["wanda has all 8 GPUs in gpu."]);
    assert_has(said(&loaded, "Nodes"), "Node g2 is draining, since 2 May 2026, 09:30:00 (“GPU 2 fell off the bus");
    assert_eq!(said(&loaded, "Order"), ["Of the 3 waiting jobs seen in gpu, only 40 ranks higher."]);
    assert_lacks(loaded.hiding().overview(41), "wanda");
}

#[test]
fn sprio_says_which_factor_counts() {
    let sprio = "JOBID PARTITION PRIORITY AGE FAIRSHARE\n39 gpu 900 100 800\n40 gpu 700 0 700\n41 gpu 300 50 250\n7 cpu 999 0 999\n";
    let loaded = queue(&waiting(1, 4, "Priority")).with("sprio.txt", sprio);
    assert_eq!(
        said(&loaded, "Order"),
        ["Of the 3 waiting jobs that sprio lists in gpu, 2 rank higher, mainly by fair share."]
    );
}

#[test]
fn reports_and_replies_name_no_other_user() {
    let nodes = NODES.replace("GPU 2 fell off the bus", "broken by xavier");
    let loaded = load(format!("{SQUEUE}{WANDA_S_JOBS}{}", waiting(1, 4, "Priority"))).with("nodes.txt", nodes);
    assert_has(loaded.overview(41), "xavier");
    let report =
        ReportQuery { subject: Subject::Job("41".into()), format: ReportFormat::Html, hides_identities: false };
    for text in [loaded.ask(report).text, loaded.ask(ReplyQuery { job: "41".into() })] {
        assert_has(&text, "Another user has all 8 GPUs in gpu.");
        assert_has(&text, "g2 is draining");
        ["wanda", "xavier", "oskar", "vision"].iter().for_each(|name| assert_lacks(&text, name));
    }
}

#[test]
fn a_past_wait_is_averaged_and_counts_other_partitions_on_the_same_nodes() {
    let rows = [
        LONG_BEFORE,
        "2 wanda gpu 09:00 09:00 12:00 g1 8 4",
        "3 xavier all 09:00 09:00 11:00 g2 8 4",
        "4 xavier gpu 09:30 12:30 13:00 g2 8 4",
        "5 wanda gpu 10:30 11:00 11:30 g2 8 2",
        "6 yusuf other 09:00 09:00 12:00 h1 8 4",
        WAITED,
    ];
    let loaded = load(accounting(&rows));
    assert_eq!(
        said(&loaded, "Queue"),
        ["While it waited, 2 users had 6.5 GPUs in gpu on average (wanda 4.5, xavier 2)."]
    );
    assert_eq!(said(&loaded, "Order"), ["1 job was in the queue before it. 1 later job started before it."]);
    assert_lacks(loaded.ask(ReplyQuery { job: "41".into() }), "wanda");

    // The node was drained only on the next day.
    let loaded = loaded.with("nodes.txt", NODES);
    assert_has(said(&loaded, "Queue"), "6.5 of the 8 GPUs");
    assert_eq!(said(&loaded, "Nodes"), [""; 0]);
}

#[test]
fn cores_are_named_where_jobs_without_gpus_filled_the_nodes() {
    let rows = [LONG_BEFORE, "2 wanda gpu 09:00 09:00 12:00 g1 30 0", "3 wanda gpu 09:00 09:00 12:00 g2 30 1", WAITED];
    let loaded = load(accounting(&rows)).with("nodes.txt", NODES);
    assert_eq!(said(&loaded, "Queue"), ["While it waited, wanda had all 60 cores in gpu."]);
}

#[test]
fn files_that_start_during_the_wait_give_a_lower_bound() {
    let loaded = load(accounting(&["2 wanda gpu 09:00 11:00 12:00 g1 8 4", WAITED]));
    assert_has(said(&loaded, "Queue"), "had at least 2 GPUs");
}

#[test]
fn the_owner_s_jobs_alone_say_nothing_of_the_cluster() {
    let loaded =
        load(accounting(&["2 ada gpu 09:00 09:00 12:00 g1 8 4", "3 ada gpu 10:30 11:00 12:00 g2 8 1", WAITED]));
    assert_eq!([said(&loaded, "Queue"), said(&loaded, "Order")].concat(), [""; 0]);
    assert_has(loaded.overview(41), "sacct -a -X -D -P -S 2026-05-01T10:00:00 -E 2026-05-01T12:00:00");
}

#[test]
fn a_limit_is_filled_by_the_same_user_s_jobs_in_the_same_qos() {
    let own = "37|cpu|ada|physics|normal|RUNNING|5:00|2:00:00|1|24|N/A|50|2026-05-02T09:00:00|c1\n\
               38|cpu|ada|physics|long|RUNNING|5:00|2:00:00|1|16|N/A|50|2026-05-02T09:00:00|c1\n";
    let loaded = queue(&format!("{own}{}", waiting(1, 4, "QOSMaxCpuPerUserLimit")));
    assert_eq!(
        said(&loaded, "Limit"),
        [
            "1 running job of the same user in QOS normal counts towards that limit, with 24 cores. This one needs 8 more."
        ]
    );
    assert_eq!(said(&loaded, "Queue"), [""; 0]);
}

#[test]
fn a_qos_s_limit_is_not_explained_without_the_qos() {
    let loaded =
        load("JOBID|PARTITION|USER|STATE|REASON\n37|cpu|ada|RUNNING|None\n41|cpu|ada|PENDING|QOSMaxCpuPerUserLimit\n");
    assert_has(said(&loaded, "Wait"), "QOSMaxCpuPerUserLimit");
    assert_eq!(said(&loaded, "Limit"), [""; 0]);
}

#[test]
fn a_request_that_the_partition_cannot_meet() {
    assert_has(
        said(&queue(&waiting(1, 6, "Resources")), "Request"),
        "6 GPUs on each, and the most on a node of gpu is 4",
    );
    assert_has(said(&queue(&waiting(2, 1, "Resources")), "Nodes"), "It needs 2 nodes, and gpu has 1 in service.");
    assert_eq!(said(&queue(&waiting(1, 4, "Resources")), "Request"), [""; 0]);
}

#[test]
fn a_held_job_waits_for_no_one() {
    let loaded = queue(&waiting(1, 4, "JobHeldUser"));
    assert_eq!(["Queue", "Nodes", "Order"].map(|topic| said(&loaded, topic)).concat(), [""; 0]);
}
