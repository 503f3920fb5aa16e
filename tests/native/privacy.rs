//! With identities hidden, a planted name is in no view, export or copy.

use crate::invent::{self, Job, json_document};
use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_job, assert_lacks, pack};
use jobscope::export::report::ReportFormat;
use jobscope::session::export::{ReportQuery, Subject};
use jobscope::session::hiding::HideQuery;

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
    let job = Job { account: "gpu".into(), node: "gpu012,node900,c[900-903]".into(), ..Job::plain(1) };
    let loaded = load(job.scontrol(job.end())).with("slurm-1.out", "step 900: 900%\n").hiding();
    assert_job!(loaded.only_job(), { "account": "account1", "node_list": job.node });
    assert_eq!(loaded.only_job()["fields"]["GroupId"], "group1(gid1)");
    assert_has(loaded.overview(1).logs, "step 900: 900%");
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
fn a_long_run_that_matches_an_identity_at_every_place_is_got_through() {
    let name = format!("{} {}", "1".repeat(20_000), "a".repeat(20_000));
    let loaded = load(format!("JobID|UID|User|JobName|Account\n7|111|aaaaa|{name}|{}\n", "b".repeat(50_000))).hiding();
    assert_lacks(loaded.overview(7).name, "aaaaa");
}
