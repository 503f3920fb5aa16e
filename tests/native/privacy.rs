//! With identities hidden, a planted name is in no view, export or copy.

use crate::invent::{self, Job, json_document};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, assert_lacks, pack};
use jobscope::export::report::ReportFormat;
use jobscope::query::nodes::rows::Order;
use jobscope::session::documents::DocumentsQuery;
use jobscope::session::export::{ReplyQuery, ReportQuery, Subject};
use jobscope::session::hiding::HideQuery;
use jobscope::session::nodes::{NodeCellQuery, NodeReportQuery};
use jobscope::session::pipeline::PipelineQuery;
use jobscope::slurm::time::Time;
use jobscope::view::draw::axis::Span;
use jobscope::view::nodes::cell::Cursor;
use serde_json::Value;

const MARKERS: [&str; 7] = ["zqlogin", "zqgrant", "zqfirst", "zqlast", "zqteam", "zqhost", "77123"];

fn marked() -> Job {
    let (name, user, account) = ("ZQLOGIN-run".into(), "zqlogin".into(), "zqgrant".into());
    Job { name, user, account, uid: 77_123, state: "FAILED", exit: (1, 0), ..Job::plain(1) }
}

fn record() -> String {
    let record = marked().capture(marked().end()).replace("(77123)", "(77123 Zqfirst Zqlast)");
    record
        .replace("staff", "zqteam")
        .replace("head2", "zqhost")
        .replace("Power=", "Power=\n   MailUser=zqfirst.zqlast@example.org")
}

fn leaks(loaded: &Loaded) -> Vec<&'static str> {
    let shown = loaded.everything().to_lowercase();
    MARKERS.into_iter().filter(|marker| shown.contains(marker)).collect()
}

#[test]
fn a_marker_planted_in_each_format_is_found_nowhere() {
    let (job, record, table) = (marked(), record(), invent::sacct([&marked()]));
    let log = "[zqlogin@zqhost ~]$ ./a\nTraceback (most recent call last):\nOSError: /home/zqlogin/x\n";
    let headless = record.replace("JobId=1 JobName=ZQLOGIN-run\n   UserId=", "");
    let inputs: [(&str, Vec<u8>); 13] = [
        ("capture", record.clone().into()),
        ("capture without UserId=", headless.into()),
        ("cut-off capture", record[..record.find(" GroupId").unwrap() - 1].into()),
        ("one line", job.one_line(job.end()).into()),
        ("sacct", table.replace("FAILED", "CANCELLED by 77123").into()),
        ("fixed width", invent::fixed_width(&table).into()),
        ("bad value", table.replace("01:00:00", "zqlogin").into()),
        ("sstat", (job.poll(job.start + 9) + &job.sstat(9, 9, "")).into()),
        ("sacct JSON", json_document([job.sacct_json()].into_iter()).into()),
        ("queue JSON", json_document([job.queue_json()].into_iter()).into()),
        ("mail", format!("From: Zqfirst Zqlast <zqlogin@example.org>\n\n{}", job.poll(job.end())).into()),
        ("html", format!("<html><pre>{record}</pre>").into()),
        ("zip", pack::zip(&[("zqlogin/a.txt".into(), record.clone().into())])),
    ];
    for (format, bytes) in inputs {
        let loaded = Loaded::new(|_| 0).with("zqlogin.txt", bytes).with("zqlogin/slurm-1.out", log);
        assert!(leaks(&loaded).contains(&"zqlogin"), "{format}");
        assert_eq!(leaks(&loaded.hiding()), [""; 0], "{format}");
    }
}

#[test]
fn a_marker_is_in_no_script_pipeline_node_or_reply() {
    let child = "JobId=2 JobName=zqlogin-merge\n   UserId=zqlogin(77123)\n   \
                 JobState=PENDING Reason=Dependency Dependency=afterok:1(unfulfilled)\n";
    let script = "#!/bin/bash\n#SBATCH -J other -Azqgrant\n#SBATCH --mail-user = zqfirst.zqlast@example.org\n\
                  cd /home/zqlogin\n#SBATCH -o /scratch/zqlogin/out\n./run\n\n\
                  $ sbatch run.sh\nsbatch: error: Invalid account zqgrant for zqlogin\n";
    let views = |loaded: &Loaded| {
        let cursor = Cursor { row: 0, span: Span::new(Time(marked().start), Time(marked().end())) };
        [
            format!("{:?}", loaded.ask(DocumentsQuery)),
            format!("{:?}", loaded.ask(PipelineQuery { job: "2".into(), width: 600, unfolded: Vec::new() })),
            format!(
                "{:?} {:?}",
                loaded.ask(NodeReportQuery { filter: String::new() }),
                loaded.ask(NodeCellQuery { filter: String::new(), order: Order::Name, cursor })
            ),
            loaded.ask(ReplyQuery { job: "2".into() }),
        ]
        .map(|view| view.to_lowercase())
    };
    let loaded = load(record()).with("2.txt", child).with("ticket.txt", script);
    for view in views(&loaded) {
        assert_has(view, "zqlogin");
    }
    for view in views(&loaded.hiding()) {
        MARKERS.into_iter().for_each(|marker| assert_lacks(&view, marker));
    }
}

#[test]
fn stand_ins_stay_the_same_as_files_are_added_and_do_not_depend_on_the_name() {
    let of_user = |id, user: &str| invent::sacct([&Job { user: user.into(), ..Job::plain(id) }]);
    for (first, second) in [("zed", "amy"), ("amy", "zed")] {
        let jobs = load(of_user(1, first)).hiding().with("a", of_user(2, second)).jobs();
        assert_job!(jobs[0], { "id": "1", "user": "user1", "account": "account1", "cpus": 8 });
        assert_job!(jobs[1], { "user": "user2" });
    }
}

#[test]
fn a_hidden_name_cannot_be_found_by_filtering_for_it() {
    let loaded = load(record()).hiding();
    assert_eq!(
        ["user:zqlogin", "zqlog", "WorkDir:zqlogin", "user:user1"]
            .map(|filter| loaded.addresses(&filtered(filter)).len()),
        [0, 0, 0, 1]
    );
}

#[test]
fn a_report_has_only_allowed_fields_and_leaves_the_page_as_it_was() {
    let loaded = load(record().replace("   StdIn", "   Comment=embargoed\n   StdIn"));
    let request = ReportQuery { subject: Subject::Job("1".into()), format: ReportFormat::Text, hides_identities: true };
    let report = loaded.ask(request).text;
    assert_has(&report, "JobState=FAILED");
    ["embargoed", "zq"].iter().for_each(|part| assert_lacks(report.to_lowercase(), part));
    assert_job!(loaded.only_job(), { "user": "zqlogin" });
}

#[test]
fn a_name_that_no_field_gives_is_found_by_where_it_stands() {
    for text in [
        "cat: /scratch/zqlogin/data.csv",
        "/home1/01234/zqlogin /users/ZQGRANT/zqteam/x",
        "sbatch --account=zqgrant job.sh",
        "/scratch/gpfs/zqlogin/x",
        "squeue -l -u zqlogin",
        "User/Group: zqlogin/zqteam",
        "JOBID PARTITION NAME USER ST\n  7 main a zqlogin R",
        "From: Zqfirst van Zqlast <a@example.org>",
    ] {
        assert_eq!(leaks(&load("JobID|State\n1|FAILED\n").with("slurm-1.out", text).hiding()), [""; 0], "{text}");
    }
}

#[test]
fn the_rest_of_a_login_that_was_cut_off_is_hidden_too() {
    let table = "JobID        User JobName    \n------ ---------- ---------- \n1      christoph+ christophz \n";
    assert_job!(load(table).hiding().only_job(), { "name": "user1" });
}

#[test]
fn a_short_group_number_or_account_leaves_nodes_and_figures_alone() {
    let job = Job { account: "bio".into(), node: "bio012,node900,bio[900-903]".into(), ..Job::plain(1) };
    let loaded = load(job.scontrol(job.end())).with("slurm-1.out", "step 900: 900%\n").hiding();
    assert_job!(loaded.only_job(), { "account": "account1", "node_list": job.node });
    assert_eq!(loaded.only_job()["fields"]["GroupId"], "group1(gid1)");
    assert_has(crate::log_view::last_rows(&loaded, loaded.overview(1).logs[0]), "step 900: 900%");
}

#[test]
fn a_filter_follows_identities_into_hiding_and_back() {
    let loaded = load(invent::sacct([&marked()]));
    let hide = |is_on, filter: &str| loaded.ask(HideQuery { is_on, filter: filter.into() });
    assert_eq!(hide(true, "user:zqlogin state:failed"), "user:user1 state:failed");
    assert_eq!(hide(false, "user:user1 state:failed"), "user:zqlogin state:failed");
    assert_eq!(hide(false, &hide(true, "zqlogin24 name:account1")), "zqlogin24 name:account1");
    hide(true, "");
    assert_eq!(hide(false, "user:user1"), "user:zqlogin");
}

#[test]
fn half_a_name_or_an_unknown_one_in_the_filter_is_hidden_too() {
    let loaded = load(invent::sacct([&marked()]));
    for (typed, hidden) in [
        ("user:zq*", "user:user1*"),
        ("zqlog -account:zqgr", "user1 -account:account1"),
        ("user:stranger,zqlogin", "user:hidden,user1"),
        ("WorkDir:/home/zqlogin/*", "WorkDir:/home/user1/*"),
        ("failed cpus>8 77123 name:run submit>2026-01-01", "failed cpus>8 77123 name:run submit>2026-01-01"),
    ] {
        assert_eq!(loaded.ask(HideQuery { is_on: true, filter: typed.into() }), hidden);
        assert_eq!(loaded.ask(HideQuery { is_on: false, filter: hidden.into() }), typed);
    }
}

#[test]
fn a_user_whose_group_has_their_name_is_a_user() {
    let loaded = load("GID|Group|JobID|State|UID|User\n2001|tquill|9|FAILED|2001|tquill\n").hiding();
    assert_job!(loaded.only_job(), { "user": "user1" });
    assert_lacks(loaded.everything(), "tquill");
}

#[test]
fn a_job_named_like_a_uid_keeps_its_name() {
    let job = load("JobID|JobName|State|UID\n9|1000|FAILED|1000\n").hiding().only_job();
    assert_job!(job, { "name": "1000" });
    assert_eq!(job["fields"]["UID"], "uid1");
}

#[test]
fn a_folder_keeps_its_stand_in_when_a_later_file_says_whose_it_is() {
    let first = "JobID|State|User|WorkDir|StdOut\n1|FAILED|amy|/scratch/p77grant/zqlogin/x|/home/zqlast/o.out\n";
    let loaded = load(first).hiding();
    let before = loaded.only_job();
    assert_eq!(before["fields"]["WorkDir"], "/scratch/folder1/folder2/x");
    assert_eq!(before["fields"]["StdOut"], "/home/user2/o.out");
    let later = "JobID|State|User|Account\n2|FAILED|zqlogin|p77grant\n3|FAILED|zqlast|a1\n4|FAILED|user1|a1\n";
    let jobs = loaded.with("a.txt", later).jobs();
    assert_eq!(jobs[0], before);
    assert_eq!(jobs.iter().map(|job| job["user"].clone()).collect::<Vec<_>>(), ["user1", "user3", "user2", "user4"]);
}

#[test]
fn files_opened_after_all_were_removed_are_searched_too() {
    let loaded = load(record()).hiding();
    loaded.session.remove_files(|_| true);
    let loaded = loaded.with("b.txt", "JobID|State|JobName|SubmitLine\n2|FAILED|zzfund|sbatch -A zzfund a.sh\n");
    assert_job!(loaded.only_job(), { "name": "account2" });
}

#[test]
fn a_row_that_is_cut_short_and_a_broken_archive_member_name_no_one() {
    let table = "JobID|User|Account|State|Elapsed\n1|amy|a1|FAILED|00:01:00\n2|zqlogin|zqgrant\n";
    let mut archive =
        pack::zip(&[("home/zqlast/a.txt".into(), invent::sacct(&invent::jobs(1, 40).collect::<Vec<_>>()).into())]);
    let middle = archive.len() / 2;
    archive[middle..middle + 40].fill(0xff);
    let loaded = load(table).with("backup.zip", archive);
    assert!(loaded.problems().iter().any(|problem| problem.contains("zqlast")), "{:?}", loaded.problems());
    assert_eq!(leaks(&loaded), ["zqlogin", "zqgrant", "zqlast"]);
    assert_eq!(leaks(&loaded.hiding()), [""; 0]);
}

#[test]
fn a_bidi_override_in_a_name_reverses_nothing_and_shields_no_one() {
    let loaded = load(invent::sacct([&Job { name: "a\u{202e}b-zq\u{2067}login".into(), ..marked() }]));
    assert_eq!(loaded.overview(1).name, "ab-zqlogin");
    assert_eq!(loaded.hiding().overview(1).name, "ab-user1");
}

/// The parts of an exported job that may name someone.
fn without_identities(mut job: Value) -> Value {
    let object = job.as_object_mut().unwrap();
    for key in ["user", "account"] {
        assert!(object.remove(key).is_some(), "{key}");
    }
    let fields = object["fields"].as_object_mut().unwrap();
    for key in ["User", "UserId", "GroupId", "Account", "AllocNode:Sid", "Command", "WorkDir", "StdOut", "StdErr"] {
        fields.remove(key);
    }
    job
}

/// Names that are also in Slurm's states, reasons, keys, resources, nodes and dates, and uids that are also figures.
const AWKWARD_NAMES: [&str; 18] = [
    "priority",
    "limit",
    "admin",
    "memory",
    "failed",
    "timeout",
    "max",
    "jan",
    "thu",
    "node",
    "mem",
    "gres",
    "assoc",
    "resources",
    "billing",
    "time",
    "cancel",
    "tquill",
];

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 60,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn hiding_changes_no_conclusion_and_no_figure(
        seed: u64,
        user in proptest::sample::select(&AWKWARD_NAMES[..]),
        account in proptest::sample::select(&AWKWARD_NAMES[..]),
        uid in proptest::sample::select(&[1, 8, 64, 100, 1000, 1024, 2026][..]),
    ) {
        let rename = |job| Job { name: "sweep".into(), user: user.into(), account: account.into(), uid, ..job };
        let jobs: Vec<_> = invent::jobs(seed, 6).map(rename).collect();
        let waiting = "JobId=9 JobName=a\n   JobState=PENDING Reason=AssocMaxJobsLimit\n\n\
                       JobId=10 JobName=a\n   JobState=PENDING Reason=JobHeldAdmin\n\n\
                       JobId=11 JobName=a\n   JobState=PENDING Reason=Priority\n";
        let loaded = load(invent::sacct(&jobs[..4]))
            .with("a.txt", jobs[4].capture(jobs[4].end()))
            .with("b.txt", jobs[5].one_line(jobs[5].end()))
            .with("c.txt", waiting);
        let mut plain = loaded.export();
        let mut hidden = loaded.hiding().export();
        assert_eq!(plain["jobs"].as_array().unwrap().len(), 9);
        for export in [&mut plain, &mut hidden] {
            for job in export["jobs"].as_array_mut().unwrap() {
                *job = without_identities(job.take());
            }
        }
        for (plain, hidden) in plain["jobs"].as_array().unwrap().iter().zip(hidden["jobs"].as_array().unwrap()) {
            assert_eq!(plain, hidden);
        }
        assert_eq!(plain, hidden);
    }
}

#[test]
fn a_name_in_a_step_s_id_or_an_array_s_brackets_is_hidden() {
    let table = "JobID|User|State|ExitCode\n7|tquill|OUT_OF_MEMORY|0:125\n7.tquill||OUT_OF_MEMORY|0:125\n\
        8_[tquill]|tquill|PENDING|0:0\n";
    assert_lacks(load(table).hiding().everything(), "tquill");
}
