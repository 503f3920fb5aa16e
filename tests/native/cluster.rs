//! `sinfo`, `sprio`, `sshare`, and `scontrol show node` and `show partition`.

use crate::loaded::load;
use jobscope::read::LOOKAHEAD;
use jobscope::session::files::StatusQuery;
use jobscope::slurm::node_state::NodeState;
use jobscope::slurm::time::Time;
use jobscope::store::Store;
use jobscope::store::loading::Loading;
use jobscope::store::record::SourceId;

pub const NODES: &str = "\
NodeName=g1 Arch=x86_64 CoresPerSocket=16
   CPUAlloc=16 CPUEfctv=30 CPUTot=32 CPULoad=3.62
   Gres=gpu:a100:4(S:0-1)
   OS=Linux 6.1.0 #1 SMP
   RealMemory=128000 AllocMem=65536 FreeMem=20873 Sockets=2 Boards=1
   State=MIXED ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   Partitions=all,gpu
   AllocTRES=cpu=16,mem=64G,gres/gpu=4

NodeName=g2 Arch=x86_64 CoresPerSocket=16
   CPUAlloc=16 CPUEfctv=30 CPUTot=32 CPULoad=3.62
   Gres=gpu:a100:4(S:0-1)
   RealMemory=128000 AllocMem=65536 FreeMem=20873 Sockets=2 Boards=1
   State=MIXED+DRAIN ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   Partitions=all,gpu
   Reason=GPU 2 fell off the bus [ticket 7] [oskar@2026-05-02T09:30:00]

";
const REASONS: &str = "\
REASON               USER      TIMESTAMP           NODELIST
GPU 2 fell off the b oskar     2026-05-02T09:30:00 g2
";
const DEFAULT: &str = "\
PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
all*         up   infinite      3   idle c[1-3]
gpu          up 2-00:00:00      1   drng g2
gpu          up 2-00:00:00      1    mix g1
empty      down    1:00:00      0    n/a
";
const LONG: &str = "\
Sat May 02 10:00:00 2026
NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON
g1             1       gpu       mixed 32     2:16:1 128000        0      1   (null) none
g2             1       gpu    draining 32     2:16:1 128000        0      1   (null) GPU 2 fell off the b
";
const TOUCHING: &str = "\
NODELIST  PARTITION CPUS(A/I/O/T)  GRES      MEMORY    STATE
g1        gpu       16/16/0/32     gpu:a100:4128000    mixed
g2        gpu       16/0/16/32     gpu:a100:4128000    draining
";
const PARTITION: &str = "\
PartitionName=gpu
   MaxNodes=1 MaxTime=2-00:00:00 MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED
   Nodes=g[1-2]
   State=UP TotalCPUs=64 TotalNodes=2 SelectTypeParameters=NONE
   TRES=cpu=64,mem=250G,node=2,billing=254,gres/gpu=8,gres/gpu:a100=8
";
const SPRIO: &str = "\
          JOBID PARTITION     USER   PRIORITY       SITE        AGE  FAIRSHARE  PARTITION                 TRES
             39 gpu          wanda       2611          0         11       2500        100
             41 gpu            ada       7607          0          7       7500        100
";
const SSHARE: &str = "\
Account                    User  RawShares  NormShares    RawUsage  EffectvUsage  FairShare
-------------------- ---------- ---------- ----------- ----------- ------------- ----------
root                                          0.000000       11979      1.000000
 physics                                 1    0.333333        4827      0.402985
  physics                 wanda          1    1.000000        4827      1.000000   0.750000
";

fn store(files: &[&str]) -> Store {
    let mut store = Store::new(|_| 0);
    for (text, number) in files.iter().zip(0..) {
        let name = format!("{number}.txt");
        let mut loading = Loading::begin(SourceId { file: number, member: 0 }, &name, &name, LOOKAHEAD, &mut store);
        loading.feed(text.as_bytes(), &mut store);
        loading.finish(None, &mut store);
    }
    store.rebuild();
    store
}

/// The nodes, cores and GPUs of the partition `gpu`.
fn capacity(files: &[&str]) -> [Option<u64>; 3] {
    let mut store = store(files);
    let name = store.interner.pool.intern("gpu");
    let capacity = store.cluster().partition_capacity(name);
    [capacity.nodes, capacity.cpus, capacity.gpus]
}

#[test]
fn each_layout_gives_the_capacity_that_it_shows_and_no_more() {
    assert_eq!(capacity(&[DEFAULT]), [Some(2), None, None]);
    assert_eq!(capacity(&[LONG]), [Some(2), Some(64), None]);
    assert_eq!(capacity(&[NODES]), [Some(2), Some(60), Some(8)]);
    for text in [TOUCHING, PARTITION, "NODELIST|CPUS|GRES|PARTITION\ng[1-2]|32|gpu:4|gpu*\n"] {
        assert_eq!(capacity(&[text]), [Some(2), Some(64), Some(8)], "{text}");
    }
    assert_eq!(capacity(&["PARTITION CPUS(A/I/O/T)\ngpu 32/16/16/64\n"]), [None, Some(64), None]);
    // Nodes that differ, and a GRES that was cut before its count.
    assert_eq!(capacity(&["PARTITION CPUS GRES NODELIST\ngpu 32+ gpu:tesla_ g[1-2]\n"]), [Some(2), None, None]);
}

#[test]
fn some_of_a_partition_s_nodes_are_not_its_capacity() {
    let one_node = NODES.split("\n\n").next().unwrap();
    let elsewhere = "JobID|Partition|NodeList|State|Elapsed\n7|gpu|g9|COMPLETED|00:01:00\n";
    let (filtered, shortened) = (format!("$ sinfo -N -l -t mix,drng\n{LONG}"), format!("{LONG}...\n"));
    for files in [&[one_node][..], &[LONG, elsewhere], &[&filtered], &[&shortened]] {
        assert_eq!(capacity(files), [None; 3], "{files:?}");
    }
}

#[test]
fn an_outage_is_joined_from_its_sightings_in_any_order() {
    for files in [[NODES, REASONS, LONG], [LONG, REASONS, NODES]] {
        let store = store(&files);
        let outage = store.cluster().node(&"g2".into()).unwrap().outage.unwrap();
        assert_eq!(store.pool().raw(outage.reason.unwrap()), "GPU 2 fell off the bus [ticket 7]");
        assert_eq!(store.pool().raw(outage.set_by.unwrap()), "oskar");
        assert_eq!((outage.state, outage.since), (Some(NodeState::Draining), Time::parse_loosely("2026-05-02T09:30")));
        assert_eq!(store.cluster().node(&"g1".into()).unwrap().outage, None);
    }
}

#[test]
fn none_is_a_problem_alone_or_in_a_mail() {
    let all = [NODES, REASONS, DEFAULT, LONG, TOUCHING, PARTITION, SPRIO, SSHARE];
    for text in all {
        assert_eq!(load(text).problems(), [""; 0], "{text}");
    }
    let quoted: String = all.join("And then I got this:\n").lines().map(|line| format!("> {line}\r\n")).collect();
    let mail = format!("Hello,\n{quoted}Thanks, Ada\n");
    assert_eq!((load(&mail).problems(), load(&mail).jobs().len()), (vec![], 0));
    assert_eq!(capacity(&[&mail]), [Some(2), Some(64), Some(8)]);
    assert_eq!(store(&[&mail]).sources[0].cluster().priorities.len(), 2);
}

#[test]
fn a_damaged_row_is_reported_and_leaves_the_capacity_unknown() {
    let damaged = format!("{LONG}g3             1       gpu       mixed\n");
    let unknown_state = LONG.replace("mixed", "novel");
    for text in [damaged, unknown_state] {
        assert_eq!((load(&text).problems().len(), capacity(&[&text])), (1, [None; 3]), "{text}");
    }
}

#[test]
fn nodes_without_jobs_are_not_passed_over_in_silence() {
    let loaded = crate::loaded::load(crate::fixtures::text("pasted/sinfo.txt"));
    assert!(loaded.ask(StatusQuery).has_only_cluster);
    assert!(!loaded.with("sacct.txt", "JobID|State\n7|FAILED\n").ask(StatusQuery).has_only_cluster);
}
