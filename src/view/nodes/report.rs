//! What is said above the map.

use super::Nodes;
use crate::query::Jobs;
use crate::query::nodes::owner::{self, Owner};
use crate::query::nodes::rows::Order;
use crate::query::nodes::{BadNode, Failures, Trouble, Untested};
use crate::query::terms;
use crate::slurm::time::DAY;
use crate::store::summary::Period;
use crate::view::draw::axis::Span;
use crate::view::draw::text_width;
use crate::view::format::{counted, readable_duration, with_commas};
use crate::view::outcome::Badge;
use crate::view::tone::Tone;
use chrono::Datelike;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub bad_nodes: Vec<Sentence>,
    /// Failures on the map that no node is blamed for.
    pub explanations: Vec<Sentence>,
    /// What was looked for, and what could not be.
    pub scope: String,
    pub row_count: u32,
    /// `None` if there is no map to draw.
    pub bounds: Option<Span>,
    /// Of the longest node name, in pixels.
    pub name_width: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    pub badge: Badge,
    /// Its first words, which link to the jobs.
    pub subject: String,
    pub rest: String,
    /// The whole filter that lists those jobs.
    pub filter: String,
}

fn badge(text: &str, tone: Tone) -> Badge {
    Badge { text: text.into(), tone }
}

impl Report {
    pub fn new(nodes: Nodes, filter: &str) -> Self {
        let Some(bounds) = nodes.rows.bounds else {
            let scope = if nodes.runs.all.is_empty() {
                "These files don't say where and when any job ran. Add NodeList, Start and End to sacct's columns."
            } else {
                "No job that passes the filter ran on a node."
            };
            return Self { scope: scope.into(), ..Self::default() };
        };
        let bad_nodes: Vec<_> = nodes.rows.bad_nodes(nodes.bad).iter().map(|bad| sentence(nodes.jobs, bad)).collect();
        let owner = owner::find(nodes.jobs.store, nodes.runs, nodes.rows, nodes.bad);
        let mut explanations: Vec<_> = owner.iter().map(|owner| owner_sentence(nodes.jobs, owner, filter)).collect();
        if nodes.rows.other_node_failures > 0 {
            explanations.push(other_node_failures(nodes.rows.other_node_failures, !bad_nodes.is_empty(), filter));
        }
        let rows = nodes.rows.nodes(Order::Name);
        let name_widths = rows.iter().map(|node| text_width(&nodes.jobs.node_name(*node)).ceil() as u32);
        Self {
            scope: scope(bad_nodes.is_empty(), filter, nodes.bad.untested),
            bad_nodes,
            explanations,
            row_count: rows.len() as u32,
            bounds: Some(Span::new(bounds.from, bounds.to)),
            name_width: name_widths.max().unwrap_or(0),
        }
    }
}

fn scope(is_clean: bool, filter: &str, untested: Option<Untested>) -> String {
    let mut parts = Vec::new();
    if is_clean {
        parts.push("No node stands out from the others.");
    }
    if !filter.trim().is_empty() {
        parts.push("Nodes are judged from all the loaded jobs, whatever the filter.");
    }
    parts.extend(untested.map(|untested| match untested {
        Untested::IdleInPartialFiles => "Finding idle nodes takes everyone's jobs (sacct -a).",
        Untested::TooManyWideJobs => "There are too many wide jobs to test for node failures and idle nodes.",
    }));
    parts.join(" ")
}

pub fn sentence(jobs: Jobs, bad: &BadNode) -> Sentence {
    let names: Vec<_> = bad.nodes.iter().map(|node| jobs.node_name(*node)).collect();
    let (node, days, Period { from, to }) = (terms::exact("node", &names[0]), on_days(bad.period), bad.period);
    let (badge, mut rest, filter) = match &bad.trouble {
        Trouble::NodeFailures(failures) => (
            badge("Node failures", Tone::Bad),
            format!("had node failures in {} {days}{}", share_of_jobs(failures), control(failures, "had one")),
            // `state:` would leave out the jobs that were requeued and then completed.
            if is_any_requeued(jobs, bad) { node } else { format!("{node} state:node_fail,boot_fail") },
        ),
        Trouble::Burst(failures) => (
            badge("Failing jobs", Tone::Bad),
            format!("failed {} {days}{}", share_of_jobs(failures), control(failures, "failed")),
            format!("{node} start>={from} start<{to}"),
        ),
        Trouble::Idle(idle) => (
            badge("Idle", Tone::Warn),
            format!(
                "ran no job for {} {days}. Most of the {} like it were never idle over {} while the rest were busy.",
                readable_duration(bad.period.seconds()),
                counted(idle.like_nodes.into(), "node"),
                readable_duration(idle.usual_seconds),
            ),
            // Its last jobs before the gap, and its first after.
            format!("{node} {}:{}..{}", terms::RUNNING_KEY, from.plus(-DAY), to.plus(DAY)),
        ),
    };
    if names.len() > 1 {
        rest += " Those jobs all had these nodes together.";
    }
    Sentence { badge, subject: names.join(" or "), rest, filter }
}

fn is_any_requeued(jobs: Jobs, bad: &BadNode) -> bool {
    bad.failures().is_some_and(|failures| failures.jobs.iter().any(|job| jobs.get(*job).attempts > 1))
}

/// `13 of 14 jobs`
fn share_of_jobs(failures: &Failures) -> String {
    format!("{} of {}", with_commas(failures.here.failed.into()), counted(failures.here.out_of.into(), "job"))
}

/// `, for 5 users. Elsewhere, 3 of their 120 like jobs failed.`
fn control(failures: &Failures, verb: &str) -> String {
    let users =
        if failures.users > 0 { format!(", for {}", counted(failures.users.into(), "user")) } else { "".into() };
    let failed =
        if failures.elsewhere.failed > 0 { with_commas(failures.elsewhere.failed.into()) } else { "none".into() };
    format!("{users}. Elsewhere, {failed} of their {} {verb}.", counted(failures.elsewhere.out_of.into(), "like job"))
}

/// For the side of the map.
pub fn short_note(bad: &BadNode) -> String {
    match &bad.trouble {
        Trouble::NodeFailures(failures) => format!("Node failures in {}", counted(failures.here.failed.into(), "job")),
        Trouble::Burst(failures) => format!("{} failed", share_of_jobs(failures)),
        Trouble::Idle(_) => format!("Nothing ran for {}", readable_duration(bad.period.seconds())),
    }
}

fn owner_sentence(jobs: Jobs, owner: &Owner, filter: &str) -> Sentence {
    let user = jobs.redactor.text(owner.user);
    let name = owner.name.map(|name| format!(" named {}", jobs.redactor.text(name))).unwrap_or_default();
    Sentence {
        badge: badge("One user", Tone::Plain),
        subject: format!("{user}'s jobs{name}"),
        rest: format!(
            "are {} of the {} failures that no node explains. They are spread over {}.",
            with_commas(owner.failures.into()),
            with_commas(owner.all_failures.into()),
            counted(owner.nodes.into(), "node"),
        ),
        filter: format!("{filter} {} state:{}", terms::exact("user", &user), terms::ANY_FAILURE).trim().into(),
    }
}

fn other_node_failures(count: u32, has_bad_nodes: bool, filter: &str) -> Sentence {
    Sentence {
        badge: badge("Node failures", Tone::Plain),
        subject: counted(count.into(), if has_bad_nodes { "other job" } else { "job" }),
        rest: "had a node failure (◆ on the map), with no pattern that singles out a node.".into(),
        filter: format!("{filter} state:node_fail,boot_fail").trim().into(),
    }
}

/// `on 23 Nov`, `on 23–25 Nov` or `from 28 Nov to 2 Dec`
pub fn on_days(period: Period) -> String {
    let (first, last) = (period.from, period.to.plus(-1).max(period.from));
    let (start, end) = (first.civil(), last.civil());
    if start.year() != end.year() {
        format!("from {} {} to {} {}", first.day(), start.year(), last.day(), end.year())
    } else if start.month() != end.month() {
        format!("from {} to {}", first.day(), last.day())
    } else if start.day() != end.day() {
        format!("on {}–{}", start.day(), last.day())
    } else {
        format!("on {}", first.day())
    }
}
