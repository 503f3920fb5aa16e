//! What a support engineer would point out about a job, as typed facts with their evidence.
//!
//! Each topic is a file with an enum of facts and a function that finds them. `view/findings/` has the same files, and
//! puts the facts into words.

pub mod ending;
pub mod exit;
pub mod health;
pub mod history;
pub mod log;
pub mod memory;
pub mod queue;
pub mod related;
pub mod script;
pub mod unknown;
pub mod usage;
pub mod wait;

use super::advice::{self, NextRequest};
use super::detail::JobDetail;
use crate::read::errors::CauseKind;
use crate::slurm::field::Field;
use crate::store::job::Records;
use crate::store::record::{Place, Record};
use crate::text::{TextId, UserText};

type Rule = for<'a> fn(&JobDetail<'a>, &mut Findings<'a>);

/// Findings of equal weight keep this order. A rule can see what those before it found.
const RULES: &[Rule] = &[
    script::find,
    memory::find_kill,
    log::find,
    related::find,
    ending::find,
    exit::find,
    log::find_setup_error,
    health::find,
    usage::find,
    memory::find_use,
    usage::find_time,
    wait::find,
    history::find,
    unknown::find,
];

pub enum Fact<'a> {
    Script(script::ScriptFact),
    Log(log::LogFact),
    Memory(memory::MemoryFact<'a>),
    Ending(ending::Ending),
    Exit(exit::ExitFact<'a>),
    Health(health::Health),
    Usage(usage::UsageFact),
    Related(related::Related<'a>),
    Wait(wait::Wait),
    Queue(queue::QueueFact),
    History(history::HistoryFact),
    Unknown(unknown::Unknown),
}

impl Fact<'_> {
    /// The kind of failure that it shows, if it shows one.
    fn cause_kind(&self) -> Option<CauseKind> {
        match self {
            Self::Script(script::ScriptFact::Explains(_)) => Some(CauseKind::Script),
            Self::Log(log::LogFact::Error { signature, .. }) => Some(signature.kind),
            Self::Memory(memory::MemoryFact::RanOut { .. }) => Some(CauseKind::Memory),
            Self::Ending(ending) => Some(ending.cause_kind()),
            Self::Exit(fact) => fact.cause_kind(),
            Self::Related(fact) => fact.cause_kind(),
            Self::Wait(wait) => wait.cause_kind(),
            _ => None,
        }
    }
}

/// Why a job went wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub kind: CauseKind,
    /// `None` where Slurm's record is the only evidence.
    pub quote: Option<Quote>,
}

/// How much a finding matters, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Why the job went wrong, or can't start.
    Cause,
    /// Something that needs looking at.
    Warning,
    /// Something that could go better next time.
    Tip,
    Note,
    /// What the files don't tell.
    Unknown,
}

/// A field of a record that a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    /// The field's name as its file spells it.
    pub name: TextId,
    pub place: Place,
}

/// A line of a log or a script.
#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    pub text: UserText<'static>,
    pub place: Place,
}

pub struct Finding<'a> {
    pub fact: Fact<'a>,
    pub weight: Weight,
    pub quote: Option<Quote>,
    pub evidence: Vec<Evidence>,
}

/// A job's findings, the weightiest first.
#[derive(Default)]
pub struct Findings<'a>(Vec<Finding<'a>>);

impl<'a> Findings<'a> {
    pub fn find(job: &JobDetail<'a>) -> Self {
        let mut findings = Self::default();
        for rule in RULES {
            rule(job, &mut findings);
        }
        findings.0.sort_by_key(|finding| finding.weight);
        findings
    }

    /// The same, with what the other jobs show about its wait. That reads them all, so it is not for lists or exports.
    pub fn find_with_queue(job: &JobDetail<'a>) -> Self {
        let mut findings = Self::find(job);
        queue::find(job, &mut findings);
        findings.0.sort_by_key(|finding| finding.weight);
        findings
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding<'a>> {
        self.0.iter()
    }

    /// The one that the verdict is about, if any matters enough.
    pub fn lead(&self) -> Option<&Finding<'a>> {
        self.0.first().filter(|finding| finding.weight <= Weight::Tip)
    }

    /// `None` if nothing went wrong, or nothing shows what.
    pub fn cause(&self) -> Option<Cause> {
        let mut causes = self.0.iter().filter(|finding| finding.weight == Weight::Cause);
        causes.find_map(|finding| Some(Cause { kind: finding.fact.cause_kind()?, quote: finding.quote.clone() }))
    }

    /// What to ask for next time. A job that went wrong shows too little to cut its request.
    pub fn next_request(&self, job: &JobDetail) -> NextRequest {
        advice::for_job(job, advice::Evidence { has_failed: self.has_cause(), ..job.evidence() })
    }

    /// One known cause silences the guesses.
    fn has_cause(&self) -> bool {
        self.0.iter().any(|finding| finding.weight == Weight::Cause)
    }

    fn add(&mut self, weight: Weight, fact: Fact<'a>) -> &mut Finding<'a> {
        self.0.push_mut(Finding { fact, weight, quote: None, evidence: Vec::new() })
    }
}

impl Finding<'_> {
    /// Cites the latest value of each of `fields` that is set.
    fn cite(&mut self, records: Records, fields: &[Field]) -> &mut Self {
        for field in fields {
            self.cite_record(records.with(*field), *field);
        }
        self
    }

    fn cite_record(&mut self, record: Option<Record>, field: Field) -> &mut Self {
        if let Some(record) = record
            && let Some(slot) = record.slot(field)
        {
            let evidence = Evidence { name: slot.name, place: record.place_of(slot) };
            if !self.evidence.contains(&evidence) {
                self.evidence.push(evidence);
            }
        }
        self
    }
}

/// The fields that give a job's run time and its limit.
const TIME_FIELDS: &[Field] = &[Field::RunTime, Field::ElapsedRaw, Field::TimeLimit, Field::TimeLimitRaw];
