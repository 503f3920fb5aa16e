//! The jobs that ran in one cell of the map.

use super::Nodes;
use crate::query::nodes::rows::Order;
use crate::query::terms::{self, RUNNING_KEY};
use crate::slurm::time::{HOUR, Time};
use crate::store::summary::{Label, Period};
use crate::view::draw::axis::Span;
use crate::view::format::counted;
use crate::view::outcome::Badge;
use serde::{Deserialize, Serialize};

/// The rest are one click away, in the list.
const LISTED_JOBS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub row: u32,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub heading: String,
    /// Failures first.
    pub jobs: Vec<CellJob>,
    pub link_text: String,
    /// The filter that lists them all.
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellJob {
    pub address: String,
    pub id: String,
    pub badge: Badge,
    /// `train · ada · 2 May, 10:00 to 12:30`
    pub text: String,
}

impl Cell {
    /// `None` if there is no such row.
    pub fn describe(nodes: Nodes, filter: &str, order: Order, cursor: Cursor) -> Option<Self> {
        let (jobs, node) = (nodes.jobs, *nodes.rows.nodes(order).get(cursor.row as usize)?);
        let period = Period { from: Time(cursor.span.from.floor() as i64), to: Time(cursor.span.to.ceil() as i64) };
        let ids = nodes.runs.on_nodes(&[node]).concat();
        let mut runs: Vec<_> = ids.iter().map(|id| nodes.runs.get(*id)).collect();
        runs.retain(|run| nodes.rows.shows(run) && run.period.overlaps(period));
        // A job that was requeued onto the same node is listed once, by a failed attempt if it has one.
        runs.sort_by_key(|run| (run.job, !run.has_failed()));
        runs.dedup_by_key(|run| run.job);
        runs.sort_by_key(|run| !run.has_failed());

        let mut listed = Vec::new();
        for run in runs.iter().take(LISTED_JOBS) {
            let job = jobs.get(run.job);
            let labels = [Label::Title, Label::User].into_iter().filter_map(|label| job.label(label));
            let mut parts: Vec<String> = labels.map(|text| jobs.redactor.text(text).into()).collect();
            parts.push(readable_period(run.period));
            listed.push(CellJob {
                address: job.address(),
                id: job.written_id(jobs.store.pool()),
                badge: Badge::new(run.state, job.exit.filter(|_| job.state == run.state)),
                text: parts.join(" · "),
            });
        }
        let count = match (runs.len(), filter.trim()) {
            (0, "") => "no job ran".into(),
            (0, _) => "no job that passes the filter ran".into(),
            (count, _) => counted(count as u64, "job"),
        };
        let name = jobs.node_name(node);
        let terms = format!("{} {RUNNING_KEY}:{}..{}", terms::exact("node", &name), period.from, period.to);
        Some(Self {
            heading: format!("{name}, {}: {count}", readable_period(period)),
            jobs: listed,
            link_text: if runs.len() > LISTED_JOBS { format!("List all {count}") } else { "Show in the list".into() },
            filter: format!("{filter} {terms}").trim().into(),
        })
    }
}

/// `2 May, 10:00 to 12:30`, with seconds if it is short.
fn readable_period(period: Period) -> String {
    let Period { from, to } = period;
    let clock = |time: Time| if period.seconds() < HOUR / 6 { time.clock() } else { time.short_clock() };
    let end_day = if from.midnight() == to.midnight() { String::new() } else { format!("{}, ", to.day()) };
    format!("{}, {} to {end_day}{}", from.day(), clock(from), clock(to))
}
