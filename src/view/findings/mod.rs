//! Findings in words. Each file here words the facts of the same file in `analysis/findings/`.

mod ending;
mod exit;
mod health;
mod history;
mod log;
mod memory;
mod queue;
mod related;
mod script;
mod unknown;
mod usage;
mod wait;

use super::format::with_commas;
use super::job::JobView;
use super::tone::Tone;
use crate::analysis::findings::{self, Fact, Weight};
use crate::store::record::Place;
use serde::{Deserialize, Serialize};

/// A link to a line of a loaded file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// A field's name, or the file's.
    pub name: String,
    pub place: Place,
}

impl Evidence {
    /// `slurm-8.out, line 1,204`
    pub fn in_words(&self) -> String {
        format!("{}, line {}", self.name, with_commas(self.place.line.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobLink {
    pub address: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A word or two.
    pub topic: String,
    pub tone: Tone,
    /// The job's headline if this finding leads, where it says more than the state does.
    pub headline: Option<String>,
    /// One line.
    pub text: String,
    /// For the page only, in place of `text`. It may name other users, which reports and replies never do.
    pub text_with_names: Option<String>,
    pub detail: String,
    /// Whether it goes into a reply beside the wait itself.
    pub explains_wait: bool,
    /// For a finding that a reply adds though it does not lead: what it says there, before its command.
    pub in_reply: Option<String>,
    /// A line of a log or a script, and the link to it.
    pub quote: Option<String>,
    pub quoted_from: Option<Evidence>,
    /// What to do, if anything.
    pub next: String,
    pub command: Option<String>,
    /// Whether the command's output is worth opening here.
    pub command_adds_data: bool,
    pub links: Vec<JobLink>,
    pub evidence: Vec<Evidence>,
}

pub fn describe(finding: &findings::Finding, job: &JobView) -> Finding {
    let mut words = match &finding.fact {
        Fact::Script(fact) => script::describe(fact, job),
        Fact::Log(fact) => log::describe(fact, job),
        Fact::Memory(fact) => memory::describe(fact, job),
        Fact::Ending(fact) => ending::describe(fact, job),
        Fact::Exit(fact) => exit::describe(fact, job),
        Fact::Health(fact) => health::describe(fact, job),
        Fact::Usage(fact) => usage::describe(fact, job),
        Fact::Related(fact) => related::describe(fact, job),
        Fact::Queue(fact) => queue::describe(fact, job),
        Fact::Wait(fact) => wait::describe(fact, job),
        Fact::History(fact) => history::describe(fact, job),
        Fact::Unknown(fact) => unknown::describe(fact, job),
    };
    words.tone = match finding.weight {
        Weight::Cause => Tone::Bad,
        Weight::Warning => Tone::Warn,
        Weight::Tip | Weight::Note | Weight::Unknown => Tone::Plain,
    };
    if let Some(quote) = &finding.quote {
        words.quote = Some(job.redactor.show(&quote.text));
        words.quoted_from = Some(Evidence { name: job.file_name(quote.place.source), place: quote.place });
    }
    words.evidence.extend(finding.evidence.iter().map(|it| Evidence { name: job.shown(it.name), place: it.place }));
    words
}

impl Finding {
    fn new(topic: &str, text: impl Into<String>) -> Self {
        Self { topic: topic.into(), text: text.into(), ..Self::default() }
    }

    fn headline(self, headline: impl Into<String>) -> Self {
        Self { headline: Some(headline.into()), ..self }
    }

    /// Adds a sentence to the detail.
    fn detail(self, sentence: impl Into<String>) -> Self {
        let detail = format!("{} {}", self.detail, sentence.into()).trim().into();
        Self { detail, ..self }
    }

    fn next(self, next: impl Into<String>) -> Self {
        Self { next: next.into(), ..self }
    }

    fn command(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    /// A command that collects what the files lack.
    fn collect_with(self, command: String) -> Self {
        Self { command: Some(command), command_adds_data: true, ..self }
    }
}
