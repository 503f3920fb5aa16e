//! The Usage tab, against figures worked out by hand.

use crate::invent;
use crate::loaded::{Loaded, load};
use jobscope::export::usage::UsageFormat;
use jobscope::query::keys::Grouping;
use jobscope::query::load::LoadUnit;
use jobscope::query::usage::capacity::Typed;
use jobscope::query::usage::figures::Column;
use jobscope::query::usage::levels::Bins;
use jobscope::query::usage::table::Groupings;
use jobscope::session::files::StatusQuery;
use jobscope::session::list::DashboardQuery;
use jobscope::session::usage::{
    CapacityQuery, LeadsQuery, PeriodsQuery, Scope, UsageChartQuery, UsageExportQuery, UsageTableQuery,
};
use jobscope::slurm::time::Time;
use jobscope::store::summary::{Label, Period};
use jobscope::view::usage::table::{Options, Sort};
use serde_json::{Value, json};

/// Job 1 is half in May. Job 3 is requeued into another partition. Job 4's use was not measured.
const JOBS: &str = "JobID|JobName|User|Account|QOS|Partition|State|Submit|Start|End|Elapsed|Timelimit|AllocTRES|NodeList|TotalCPU|TRESUsageInTot
1|fold|adaline|physics|high|cpu|COMPLETED|2026-04-30T13:00:00|2026-04-30T14:00:00|2026-05-01T10:00:00|20:00:00|1-00:00:00|cpu=10,mem=10G,node=2|cn[1-2]|4-04:00:00|
1.0|fold||physics|||COMPLETED|2026-04-30T14:00:00|2026-04-30T14:00:00|2026-05-01T10:00:00|20:00:00||cpu=10,mem=10G,node=2|cn[1-2]|4-04:00:00|mem=2G
2|=cmd<b>|beatrix|physics|low|gpu|FAILED|2026-05-01T00:00:00|2026-05-01T03:00:00|2026-05-01T13:00:00|10:00:00|12:00:00|cpu=30,gres/gpu=2,mem=30G,node=1|gn1|12-12:00:00|
2.batch|batch||physics|||FAILED|2026-05-01T03:00:00|2026-05-01T03:00:00|2026-05-01T13:00:00|10:00:00||cpu=30,gres/gpu=2,mem=30G,node=1|gn1|12-12:00:00|gres/gpuutil=50,mem=18G
3|align|cyprian|biology|low|gpu|NODE_FAIL|2026-05-01T00:00:00|2026-05-01T00:00:00|2026-05-01T02:00:00|02:00:00|UNLIMITED|cpu=4,mem=4G,node=1|gn1||
3|align|cyprian|biology|low|cpu|COMPLETED|2026-05-01T02:00:00|2026-05-01T02:00:00|2026-05-01T05:00:00|03:00:00|UNLIMITED|cpu=4,mem=4G,node=1|cn1||
4|fold|adaline|physics|high|cpu|COMPLETED|2026-05-01T14:00:00|2026-05-01T19:00:00|2026-05-02T00:00:00|05:00:00|12:00:00|cpu=20,mem=8G,node=1|cn2||
";
const NODES: &str = "NODELIST|CPUS|GRES|PARTITION\ncn1|20|(null)|cpu\ncn2|20|(null)|cpu\ngn1|60|gpu:4|gpu\n";
const MAY_DAY: &str = "during:2026-05-01";
const ACCOUNT: Grouping = Grouping::By(Label::Account);

fn scope(filter: &str, first: Grouping, second: Grouping) -> Scope {
    Scope { filter: filter.into(), groupings: Groupings { first: Some(first), second }, typed: Vec::new() }
}

fn export(loaded: &Loaded, scope: Scope) -> Value {
    serde_json::from_str(&loaded.ask(UsageExportQuery { scope, format: UsageFormat::Json })).unwrap()
}

fn count(loaded: &Loaded, filter: &str) -> u64 {
    loaded.ask(DashboardQuery { filter: filter.into() }).count
}

#[test]
fn figures_are_clipped_to_the_period_and_weighted_by_time() {
    let physics = &export(&load(JOBS), scope(MAY_DAY, ACCOUNT, Grouping::None))["groups"][0];
    let expected = json!({
        "name": "physics", "jobs": 3, "core_hours": 500.0, "gpu_hours": 20.0, "share_of_core_hours": 0.961538,
        "cpu_use": 0.875, "unused_core_hours": 50.0, "memory_use": 0.5, "gpu_use": 0.25, "unused_gpu_hours": 15.0,
        "failure_rate": 0.333333, "median_wait_seconds": 10800, "p90_wait_seconds": 18000,
        "rests_on": { "cpu_use": 2, "memory_use": 2, "unused_core_hours": 2 },
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&physics[key], value, "{key}");
    }
}

#[test]
fn each_attempt_counts_where_it_ran_on_both_levels() {
    let export = export(&load(JOBS), scope(MAY_DAY, Grouping::By(Label::Partition), Grouping::By(Label::NodeList)));
    let mut hours = Vec::new();
    for outer in export["groups"].as_array().unwrap() {
        for inner in outer["groups"].as_array().unwrap() {
            hours.push(format!("{} {} {}", outer["name"], inner["name"], inner["core_hours"]).replace('"', ""));
        }
    }
    assert_eq!(hours, ["gpu gn1 308.0", "cpu cn2 150.0", "cpu cn1 62.0"]);
}

#[test]
fn every_row_of_every_grouping_leads_to_as_many_jobs_as_it_counts() {
    let loaded = load(JOBS);
    let groupings = Grouping::choices(&loaded.ask(StatusQuery).fields);
    assert!(groupings.iter().any(|grouping| grouping.name() == "QOS"));
    for grouping in groupings {
        let options = Options { limit: 50, ..Options::default() };
        for row in loaded.ask(UsageTableQuery { scope: scope(MAY_DAY, grouping, ACCOUNT), options }).rows {
            assert_eq!(count(&loaded, &row.filter).to_string(), row.cells[0].text, "{}", row.filter);
        }
    }
}

#[test]
fn rows_with_no_figure_sort_last_either_way() {
    let titles = |is_descending| {
        let options = Options {
            sort: Some(Sort { column: Some(Column::CpuUse), is_descending }),
            limit: 9,
            ..Options::default()
        };
        let scope = scope("", Grouping::By(Label::User), Grouping::None);
        load(JOBS).ask(UsageTableQuery { scope, options }).rows.into_iter().map(|row| row.title).collect::<Vec<_>>()
    };
    assert_eq!(titles(true), ["beatrix", "adaline", "cyprian"]);
    assert_eq!(titles(false), ["adaline", "beatrix", "cyprian"]);
}

#[test]
fn capacity_is_claimed_only_when_every_used_partition_has_one() {
    let shares = |loaded: &Loaded, filter: &str, typed: &[(&str, u64)]| {
        let typed =
            typed.iter().map(|(name, count)| Typed { partition: (*name).into(), unit: LoadUnit::Cores, count: *count });
        loaded
            .ask(CapacityQuery { scope: Scope { filter: filter.into(), typed: typed.collect(), ..Scope::default() } })
            .shares
    };
    let (bare, known) = (load(JOBS), load(JOBS).with("nodes.txt", NODES));
    assert!(shares(&bare, MAY_DAY, &[]).is_empty());
    assert!(shares(&bare, MAY_DAY, &[("cpu", 40)]).is_empty());
    assert_eq!(shares(&bare, MAY_DAY, &[("cpu", 40), ("gpu", 60)]), ["22% of core capacity (100 cores)"]);
    // The jobs end with 1 May, so the rest of the month is not known to have been idle.
    let whole = ["22% of core capacity (100 cores)", "21% of GPU capacity (4 GPUs)"];
    assert_eq!(shares(&known, "during:2026-05-01..2026-05-31", &[]), whole);
    assert_eq!(
        shares(&known, &format!("{MAY_DAY} partition:cpu"), &[("cpu", 20)]),
        ["44% of core capacity (20 cores)"]
    );
}

#[test]
fn bins_hold_the_mean_level() {
    let period = |from, to| Period { from: Time(from), to: Time(to) };
    let mut bins = Bins::new(period(0, 64), 4);
    bins.add(period(-9, 24), 2.0);
    bins.add(period(36, 40), 4.0);
    bins.add(period(56, 99), 6.0);
    assert_eq!(bins.means(), [2.0, 1.0, 1.0, 3.0]);
}

#[test]
fn the_picker_offers_the_last_day_and_each_month() {
    let presets = load(JOBS).ask(PeriodsQuery).unwrap().presets;
    let offered: Vec<_> = presets.iter().map(|preset| format!("{} {}", preset.name, preset.days.term())).collect();
    assert_eq!(
        offered,
        [
            "1 May 2026 during:2026-05-01..2026-05-01",
            "May 2026 during:2026-05-01..2026-05-31",
            "Apr 2026 during:2026-04-01..2026-04-30"
        ]
    );
}

#[test]
fn names_stay_text_in_the_csv_and_the_report_and_hiding_covers_them() {
    let write = |loaded: &Loaded, format| {
        let scope = scope(MAY_DAY, Grouping::By(Label::User), Grouping::By(Label::Title));
        loaded.ask(UsageExportQuery { scope, format })
    };
    let (csv, report) = (write(&load(JOBS), UsageFormat::Csv), write(&load(JOBS), UsageFormat::Report));
    assert!(csv.starts_with("\u{feff}user,name,jobs,share_of_jobs,core_hours,"), "{csv}");
    assert!(csv.contains("\r\nbeatrix,'=cmd<b>,1,0.25,300.0,"), "{csv}");
    assert!(report.contains("=cmd&lt;b&gt;") && !report.contains("<b>"));
    assert_eq!(report.matches("<svg").count(), 2);
    for format in [UsageFormat::Csv, UsageFormat::Json, UsageFormat::Report] {
        assert!(!write(&load(JOBS).hiding(), format).contains("beatrix"));
    }
}

/// One user's like jobs. Times are in hours from the first of May.
#[derive(Clone, Copy)]
struct Batch {
    user: &'static str,
    count: u32,
    submit: i64,
    start: i64,
    run_seconds: i64,
    state: &'static str,
    cpus: i64,
    gpus: i64,
    node: &'static str,
    busy_cores: i64,
    peak_gib: i64,
    gpu_percent: i64,
}

const SOUND: Batch = Batch {
    user: "sound",
    count: 4,
    submit: 0,
    start: 0,
    run_seconds: 36_000,
    state: "COMPLETED",
    cpus: 8,
    gpus: 0,
    node: "cpu1",
    busy_cores: 8,
    peak_gib: 80,
    gpu_percent: 90,
};
const ON_GPU: Batch = Batch { gpus: 1, node: "gpu1", busy_cores: 1, ..SOUND };

fn load_batches(batches: &[Batch]) -> Loaded {
    let mut text =
        String::from("JobID|User|Partition|State|Submit|Start|End|AllocTRES|NodeList|TotalCPU|TRESUsageInTot\n");
    let time = |seconds: i64| Time::from_parts(2026, 5, 1, 0).unwrap().plus(seconds);
    for (id, batch) in (1..).zip(batches.iter().flat_map(|batch| std::iter::repeat_n(batch, batch.count as usize))) {
        let Batch { user, state, cpus, gpus, node, peak_gib, gpu_percent, .. } = batch;
        let (submit, start) = (time(batch.submit * 3600), time(batch.start * 3600));
        let (end, cpu) = (start.plus(batch.run_seconds), invent::span(batch.busy_cores * batch.run_seconds));
        let gpu_use = if *gpus > 0 { format!("gres/gpuutil={gpu_percent},") } else { String::new() };
        let run = format!("{start}|{end}|cpu={cpus},gres/gpu={gpus},mem=100G,node=1|{node}|{cpu}");
        text += &format!("{id}|{user}|{}|{state}|{submit}|{run}|\n", &node[..3]);
        text += &format!("{id}.batch|||{state}|{start}|{run}|{gpu_use}mem={peak_gib}G\n");
    }
    load(text)
}

/// Each as its words, and how many jobs each of its links leads to.
fn leads(batches: &[Batch], filter: &str) -> Vec<String> {
    let loaded = load_batches(batches);
    let mut described = Vec::new();
    for lead in loaded.ask(LeadsQuery { scope: Scope { filter: filter.into(), ..Scope::default() } }) {
        let links = lead.phrases.iter().filter_map(|phrase| phrase.filter.as_ref());
        described.push(format!("{} {:?}", lead.in_words(), links.map(|it| count(&loaded, it)).collect::<Vec<_>>()));
    }
    described
}

#[test]
fn sound_jobs_are_not_worth_a_look() {
    assert_eq!(leads(&[SOUND, ON_GPU], ""), [""; 0]);
}

#[test]
fn each_kind_of_waste_names_its_user_and_leads_to_its_jobs() {
    let with =
        |batch: Batch| leads(&[SOUND, ON_GPU, Batch { user: "ada", ..batch }, Batch { user: "ada", ..SOUND }], "");
    assert_eq!(
        with(Batch { gpu_percent: 0, ..ON_GPU }),
        ["4 jobs of ada left 40 GPU-hours idle, 50% of all GPU-hours. [4]"]
    );
    assert_eq!(
        with(Batch { busy_cores: 1, ..SOUND }),
        [
            "4 jobs of ada kept 1.0 of 8 cores busy on average. That left 280 core-hours unused, 22% of all core-hours. [4]"
        ]
    );
    assert_eq!(
        with(Batch { peak_gib: 4, ..SOUND }),
        [
            "4 jobs of ada peaked at 4% of the memory allocated. That left 3,840 GiB-hours unused, 24% of all GiB-hours. [4]"
        ]
    );
    assert_eq!(
        with(Batch { node: "gpu1", ..SOUND }),
        ["4 jobs of ada ran on GPU nodes without a GPU, for 320 core-hours, 50% of the core-hours on those nodes. [4]"]
    );
    assert_eq!(
        with(Batch { count: 108, state: "FAILED", run_seconds: 5, ..SOUND }),
        ["108 jobs of ada failed within 1 min on 1 May. They are 90% of all jobs, and took 1.2 core-hours. [108]"]
    );
}

#[test]
fn a_queue_says_who_had_the_partition_and_whether_it_was_full() {
    let waiting = Batch { user: "bea", start: 10, ..ON_GPU };
    let sweep = Batch { user: "ada", count: 8, ..ON_GPU };
    let start = "4 jobs waited over 1 h for partition gpu on 1 May, 40 hours in all. Allocated GPUs were at";
    // The jobs in the way are found even though the filter leaves them out.
    assert_eq!(
        leads(&[sweep, waiting], "user:bea"),
        [format!("{start} 100% of their peak, and ada's jobs had 100% of those. [4, 8]")]
    );
    let quiet = leads(&[Batch { count: 1, ..sweep }, waiting], "");
    assert!(quiet[0].starts_with(&format!("{start} 25% of their peak")) && quiet[0].contains("not full"), "{quiet:?}");
}

#[test]
fn a_job_that_never_became_eligible_is_not_drawn_as_waiting() {
    let is_drawn = |eligible: &str| {
        let loaded = load(format!(
            "JobID|State|Submit|Eligible|Start|End|ReqTRES\n\
            1|COMPLETED|2026-05-02T09:00:00|2026-05-02T09:00:00|2026-05-02T09:00:00|2026-05-02T12:00:00|cpu=4\n\
            2|CANCELLED|2026-05-02T09:00:00|{eligible}|None|2026-05-02T12:00:00|cpu=8\n"
        ));
        let chart = loaded.ask(UsageChartQuery { scope: Scope::default(), unit: None, width: 600 });
        format!("{chart:?}").contains("\"queued\"")
    };
    assert!(is_drawn("2026-05-02T10:00:00"));
    assert!(!is_drawn("Unknown"));
}
