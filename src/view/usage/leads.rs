//! "Worth a look": a sentence for each of the few things that cost the most.

use super::{Usage, noun};
use crate::query::keys::Key;
use crate::query::terms::{RUNNING_KEY, period_term};
use crate::query::usage::queues::{self, Cause, LONG_WAIT, Queue};
use crate::query::usage::waste::{self, INSTANT_SECONDS, Kind, Waste};
use crate::slurm::time::HOUR;
use crate::store::summary::{Label, Period};
use crate::view::format::{counted, percent, readable_duration, readable_hours};
use crate::view::list::load::readable_mean;
use crate::view::nodes::report::{Sentence, on_days};
use crate::view::outcome::Badge;
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

/// A user with less of a full partition than this is one of a crowd.
const DOMINANT_SHARE: f64 = 1.0 / 3.0;
/// The Nodes tab has the rest.
const MAX_NODES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    pub text: String,
    /// The whole filter for the jobs that it links to.
    pub filter: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    pub badge: Badge,
    pub phrases: Vec<Phrase>,
}

impl Lead {
    fn new(label: &str) -> Self {
        Self { badge: Badge { text: label.into(), tone: Tone::Warn }, phrases: Vec::new() }
    }

    fn link(mut self, text: String, filter: String) -> Self {
        self.phrases.push(Phrase { text, filter: Some(filter) });
        self
    }

    fn say(mut self, text: impl Into<String>) -> Self {
        self.phrases.push(Phrase { text: text.into(), filter: None });
        self
    }

    pub fn in_words(&self) -> String {
        self.phrases.iter().map(|phrase| phrase.text.as_str()).collect()
    }
}

/// Waste, and then queues.
pub fn about_jobs(usage: Usage) -> Vec<Lead> {
    let mut leads: Vec<_> = waste::find(usage.jobs, usage.selection).iter().map(|it| wasteful(usage, it)).collect();
    if let Some(span) = usage.covered {
        let queues = queues::find(usage.jobs, usage.selection, span, usage.capacity);
        leads.extend(queues.iter().map(|queue| long_queue(usage, queue)));
    }
    leads
}

pub fn about_nodes(bad_nodes: &[Sentence]) -> Vec<Lead> {
    let lead = |sentence: &Sentence| {
        let start = Lead { badge: Badge { text: "Node".into(), tone: sentence.badge.tone }, phrases: Vec::new() };
        start.link(sentence.subject.clone(), sentence.filter.clone()).say(format!(" {}", sentence.rest))
    };
    let mut leads: Vec<_> = bad_nodes.iter().take(MAX_NODES).map(lead).collect();
    if bad_nodes.len() > MAX_NODES {
        leads.push(Lead::new("Node").say(format!("The Nodes tab has {} more.", bad_nodes.len() - MAX_NODES)));
    }
    leads
}

fn wasteful(usage: Usage, waste: &Waste) -> Lead {
    let show = |text| usage.jobs.redactor.text(text);
    let mut subject = counted(waste.jobs.into(), "job");
    subject.extend(waste.user.map(|user| format!(" of {}", show(user))));
    subject.extend(waste.name.0.map(|name| format!(" ({})", show(name))));
    let (hours, share) = (readable_hours(waste.wasted_hours()), percent(waste.share));
    let (label, rest) = match waste.kind {
        Kind::IdleGpus => ("Idle GPUs", format!("left {hours} GPU-hours idle, {share} of all GPU-hours.")),
        Kind::OneBusyCore => (
            "One busy core",
            format!(
                "kept {} of {} cores busy on average. That left {hours} core-hours unused, {share} of all core-hours.",
                readable_mean(waste.hours.used / waste.run_hours),
                (waste.hours.allocated / waste.run_hours).round(),
            ),
        ),
        Kind::UnusedMemory => (
            "Unused memory",
            format!(
                "peaked at {} of the memory allocated. That left {hours} GiB-hours unused, {share} of all GiB-hours.",
                percent(waste.hours.used / waste.hours.allocated),
            ),
        ),
        Kind::NoGpusOnGpuNodes => (
            "No GPUs",
            format!(
                "ran on GPU nodes without a GPU, for {hours} core-hours, {share} of the core-hours on those nodes."
            ),
        ),
        Kind::InstantFailures => {
            let mut text = format!("failed within {}", readable_duration(INSTANT_SECONDS));
            text.extend(waste.exit.0.map(|exit| format!(" with {}", exit.readable())));
            text.extend(waste.span.map(|span| format!(" {}", on_days(span))));
            ("Instant failures", format!("{text}. They are {share} of all jobs, and took {hours} core-hours."))
        }
    };
    Lead::new(label).link(subject, usage.narrowed(&waste.terms)).say(format!(" {rest}"))
}

fn long_queue(usage: Usage, queue: &Queue) -> Lead {
    let (Period { from, to }, partition) = (queue.period, Key::Text(Label::Partition, queue.partition));
    let terms =
        format!("{} wait>{}h {} -start<={from}", partition.term(usage.jobs), LONG_WAIT / HOUR, period_term(from, to));
    let lead = Lead::new("Queue").link(counted(queue.jobs, "job"), usage.narrowed(&terms)).say(format!(
        " waited over {}{} {}, {} hours in all.",
        readable_duration(LONG_WAIT),
        partition.name(usage.jobs).map(|name| format!(" for partition {name}")).unwrap_or_default(),
        on_days(queue.period),
        readable_hours(queue.hours),
    ));
    let Some(cause) = &queue.cause else { return lead.say(" These files show no job running there then.") };
    let running = format!("{} {RUNNING_KEY}:{from}..{to}", partition.term(usage.jobs));
    explain(usage, lead, cause, running)
}

/// `running` is the filter for the jobs that had the partition meanwhile.
fn explain(usage: Usage, lead: Lead, cause: &Cause, running: String) -> Lead {
    let (noun, fullness) = (noun(cause.unit), percent(cause.fullness));
    let lead = lead.say(if cause.is_of_capacity {
        format!(" Its {noun}s were {fullness} allocated")
    } else {
        format!(" Allocated {noun}s were at {fullness} of their peak")
    });
    let user = Key::Text(Label::User, cause.user);
    let lead = match user.name(usage.jobs) {
        Some(name) if cause.user_share >= DOMINANT_SHARE => {
            let holder = cause.array.map_or(format!("{name}'s jobs"), |array| format!("{name}'s array {array}"));
            let filter = format!("{} {running}", user.term(usage.jobs));
            lead.say(", and ").link(holder, filter).say(format!(" had {} of those.", percent(cause.user_share)))
        }
        Some(_) => lead.say(", and ").link("several users' jobs".into(), running).say(" shared them."),
        None => lead.say(", and ").link("these jobs".into(), running).say(" had them."),
    };
    if cause.is_full() {
        return lead;
    }
    lead.say(" That is not full, so also check whole-node requests, memory, limits and reservations.")
}
