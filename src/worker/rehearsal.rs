//! The browser compiles a function when it is first called, and optimises it only once it has run for a while. So the
//! worker, while it waits for files, goes through made-up ones in sessions that it throws away.

use super::pause::Pause;
use crate::query::property::USUAL_COLUMNS;
use crate::view::list::load::LoadUnit;
use crate::view::list::rows::Window;

use crate::session::Request;
use crate::session::Session;
use crate::session::files::StatusQuery;
use crate::session::job::{FieldsQuery, OverviewQuery, TimelineQuery};
use crate::session::list::{DashboardQuery, LoadQuery, RowsQuery};

/// Rounds are short, since a file that arrives waits for the end of one.
const ROUNDS: usize = 40;
const RECORDS_PER_FILE: u32 = 200;

pub async fn rehearse(is_idle: impl Fn() -> bool) {
    let (files, pause) = ([captures(), table()], Pause::new());
    // A job's page runs no long loop, so compiling it once is enough.
    let mut for_job = Some(job_requests());
    for _ in 0..ROUNDS {
        pause.now().await;
        if !is_idle() {
            return;
        }
        let session = Session::new(|_| 0);
        for (number, text) in (0..).zip(&files) {
            session.add_file(number, "", text.as_bytes()).await;
        }
        session.commit();
        for request in list_requests().into_iter().chain(for_job.take().into_iter().flatten()) {
            drop(session.answer(request));
        }
    }
}

fn captures() -> String {
    let sample = include_str!("../../public/samples/59010.txt");
    let first = sample.split_once("UCT").map_or(sample, |(first, _)| first);
    let at = |n| format!("{:02}:{:02}", n / 60, n % 60);
    (0..RECORDS_PER_FILE).map(|n| first.replace("04:37", &at(n)).replace("15:11", &at(n))).collect()
}

fn table() -> String {
    let mut text = "JobID|JobName|User|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|AllocCPUS|ReqMem|MaxRSS|\
                    TotalCPU|AllocTRES|NodeList\n"
        .to_owned();
    for n in 1..=RECORDS_PER_FILE {
        let (day, state) = (format!("2026-01-{:02}", 1 + n % 28), ["COMPLETED|0:0", "FAILED|1:0"][n as usize % 2]);
        let run = format!("{state}|{day}T01:00:00|{day}T02:00:00|{day}T03:00:00|01:00:00");
        let rest = format!("01:{:02}:00|cpu=2,mem={n}G,node=1|node{n}", n % 60);
        text += &format!("{n}|job{n}|ada|{run}|02:00:00|2|{n}G||{rest}\n{n}.batch|batch||{run}||2||{n}K|{rest}\n");
    }
    text
}

const WIDTH: u32 = 600;

fn list_requests() -> [Request; 4] {
    let window =
        Window { count: 1, columns: USUAL_COLUMNS.map(String::from).into(), bar_width: WIDTH, ..Window::default() };
    [
        StatusQuery.into(),
        RowsQuery { list: Default::default(), window }.into(),
        DashboardQuery { filter: String::new() }.into(),
        LoadQuery { filter: String::new(), unit: LoadUnit::Jobs, width: WIDTH }.into(),
    ]
}

fn job_requests() -> [Request; 3] {
    let job = || "59010".to_owned();
    [
        OverviewQuery { job: job() }.into(),
        TimelineQuery { job: job(), view: None, width: WIDTH, chosen: None }.into(),
        FieldsQuery { job: job(), query: Default::default() }.into(),
    ]
}
