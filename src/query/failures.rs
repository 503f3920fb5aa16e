//! Failures by cause, and the values that set them apart from the jobs that completed.

use crate::analysis::thresholds::{FALSE_ALARM_RATE, LEAST_FAILURE_RATIO};
use crate::query::Jobs;
use crate::query::chance::ln_chance;
use crate::query::terms::{self, ANY_FAILURE};
use crate::query::totals::{Tally, state_term};
use crate::slurm::amount;
use crate::slurm::duration::standard;
use crate::slurm::exit::Exit;
use crate::slurm::hosts;
use crate::slurm::state::{Stage, State};
use crate::store::summary::{Label, Measure, Summary};
use crate::text::TextId;
use crate::view::format::readable_duration;
use crate::view::format::{counted, readable_size, with_commas};
use crate::view::outcome::Badge;
use crate::view::words::shell_word;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

/// The commonest causes are each tested alone. All failures are tested together as well.
const TESTED_CAUSES: usize = 4;
const LISTED_CAUSES: usize = 8;
const LISTED_LEADS: usize = 4;
const LABELS: [Label; 3] = [Label::NodeList, Label::GpuType, Label::Partition];
const MEASURES: [Measure; 4] = [Measure::MemoryBytes, Measure::LimitSeconds, Measure::Cpus, Measure::Gpus];

/// For each tested cause, then for all failures, then for the completed.
type Counts = [u32; TESTED_CAUSES + 2];
const ALL_FAILED: usize = TESTED_CAUSES;
const COMPLETED: usize = TESTED_CAUSES + 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    /// `13 of 14 jobs that failed`
    pub who: String,
    /// `ran on gpu07, against 6 of 241 completed.`
    pub what: String,
    pub term: String,
    /// An option that would keep a job away from it.
    pub remedy: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    pub causes: Vec<Tally>,
    pub leads: Vec<Lead>,
    /// Why there are no leads.
    pub note: Option<String>,
}

type Cause = (State, Option<Exit>);

fn cause(job: &Summary) -> Option<Cause> {
    let state = job.state.filter(|state| state.is_failure())?;
    Some((state, job.exit.filter(|exit| state == State::Failed && !exit.is_zero())))
}

fn cause_term((state, exit): Cause) -> String {
    format!("{}{}", state_term(Some(state)), exit.map(|exit| format!(" exit:{exit}")).unwrap_or_default())
}

/// One value of one property, with how many jobs have it and how many have any.
struct Candidate {
    property: usize,
    phrase: String,
    term: String,
    counts: Counts,
}

pub fn of(jobs: Jobs, selection: &[u32]) -> Failures {
    let mut counts: HashMap<Cause, u32> = HashMap::default();
    jobs.each(selection).filter_map(cause).for_each(|cause| *counts.entry(cause).or_default() += 1);
    let mut causes: Vec<_> = counts.into_iter().collect();
    causes.sort_by_key(|((state, exit), count)| {
        (std::cmp::Reverse(*count), *state, exit.map(|exit| (exit.status, exit.signal)))
    });
    let tally = |(cause, count): &(Cause, u32)| Tally {
        badge: Badge::new(Some(cause.0), cause.1),
        count: *count,
        term: cause_term(*cause),
    };
    let tested: Vec<_> = causes.iter().take(TESTED_CAUSES).map(|(cause, _)| *cause).collect();
    let has_ended = |job: &Summary| job.state.is_some_and(|state| state.stage() == Stage::Ended);
    let leads = match tested.is_empty() {
        true if jobs.each(selection).all(has_ended) => Err("None of these jobs failed."),
        true => Err("None is known to have failed, but these files don't show how they all ended."),
        false => leads(jobs, selection, &tested),
    };
    Failures {
        causes: causes.iter().take(LISTED_CAUSES).map(tally).collect(),
        note: leads.as_ref().err().map(|why| why.to_string()),
        leads: leads.unwrap_or_default(),
    }
}

fn add(counts: &mut Counts, more: &Counts) {
    counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
}

#[derive(Default)]
struct Seen {
    of_label: [HashMap<TextId, Counts>; LABELS.len()],
    of_measure: [HashMap<i64, Counts>; MEASURES.len()],
}

impl Seen {
    #[inline(never)]
    fn add(&mut self, job: &Summary, tested: &[Cause]) {
        let (outcome, place) = match cause(job) {
            Some(cause) => (ALL_FAILED, tested.iter().position(|tested| *tested == cause)),
            None if job.state == Some(State::Completed) => (COMPLETED, None),
            None => return,
        };
        let count = |counts: &mut Counts| place.into_iter().chain([outcome]).for_each(|index| counts[index] += 1);
        for (label, counts) in LABELS.iter().zip(&mut self.of_label) {
            job.label(*label).into_iter().for_each(|text| count(counts.entry(text).or_default()));
        }
        for (measure, counts) in MEASURES.iter().zip(&mut self.of_measure) {
            job.get(*measure).into_iter().for_each(|figure| count(counts.entry(figure).or_default()));
        }
    }
}

/// Every value seen, and for each property how many jobs have any.
fn candidates(jobs: Jobs, selection: &[u32], tested: &[Cause]) -> (Vec<Candidate>, Vec<Counts>) {
    let mut seen = Seen::default();
    jobs.each(selection).for_each(|job| seen.add(job, tested));
    let Seen { of_label, of_measure } = seen;
    let (mut found, mut known) = (Vec::new(), vec![Counts::default(); LABELS.len() + MEASURES.len()]);
    let (mut of_host, mut budget) = (HashMap::<String, Counts>::default(), hosts::Budget::default());
    for (property, (label, values)) in LABELS.iter().zip(of_label).enumerate() {
        for (text, counts) in values {
            let text = jobs.redactor.text(text);
            let (key, phrase) = match label {
                Label::NodeList => {
                    let Some(hosts) = budget.expand(&text) else { continue };
                    hosts.into_iter().for_each(|host| add(of_host.entry(host).or_default(), &counts));
                    add(&mut known[property], &counts);
                    continue;
                }
                Label::GpuType => ("gpu", format!("had {text} GPUs")),
                _ => ("partition", format!("ran in partition {text}")),
            };
            add(&mut known[property], &counts);
            found.push(Candidate { property, phrase, term: terms::exact(key, &text), counts });
        }
    }
    found.extend(of_host.into_iter().map(|(host, counts)| Candidate {
        property: 0,
        phrase: format!("ran on {host}"),
        term: terms::exact("node", &host),
        counts,
    }));
    for (property, (measure, values)) in (LABELS.len()..).zip(MEASURES.iter().zip(of_measure)) {
        for (figure, counts) in values {
            let (phrase, term) = match measure {
                Measure::MemoryBytes => (
                    format!("held {} of memory", readable_size(figure as u64)),
                    format!("held={}", amount::request(figure as u64)),
                ),
                Measure::LimitSeconds => {
                    (format!("had a limit of {}", readable_duration(figure)), format!("limit={}", standard(figure)))
                }
                Measure::Cpus => (format!("held {}", counted(figure as u64, "core")), format!("cpus={figure}")),
                _ => (format!("held {}", counted(figure as u64, "GPU")), format!("gpus={figure}")),
            };
            add(&mut known[property], &counts);
            found.push(Candidate { property, phrase, term, counts });
        }
    }
    (found, known)
}

fn leads(jobs: Jobs, selection: &[u32], tested: &[Cause]) -> Result<Vec<Lead>, &'static str> {
    let (candidates, known) = candidates(jobs, selection, tested);
    if known.iter().all(|counts| counts[COMPLETED] == 0) {
        return Err("There are no completed jobs here, with their nodes or requests, to compare them with.");
    }
    // Bonferroni: among this many tests, some would pass a single test's bar by chance.
    let bar = (FALSE_ALARM_RATE / (candidates.len() * (tested.len() + 1)).max(1) as f64).ln();
    let mut passed: Vec<(f64, usize, &Candidate)> = Vec::new();
    for candidate in &candidates {
        let (counts, all) = (&candidate.counts, &known[candidate.property]);
        let share = |index: usize| f64::from(counts[index]) / f64::from(all[index]);
        let is_likelier = |cause: &usize| counts[*cause] > 0 && share(*cause) >= share(COMPLETED) * LEAST_FAILURE_RATIO;
        // A host listed twice would count a job twice.
        let causes = (0..tested.len())
            .chain([ALL_FAILED])
            .filter(is_likelier)
            .filter(|cause| counts[*cause] <= all[*cause] && counts[COMPLETED] <= all[COMPLETED]);
        let chances = causes
            .map(|cause| (ln_chance(counts[cause], all[cause], counts[COMPLETED], all[COMPLETED]), cause, candidate));
        passed.extend(chances.filter(|(chance, ..)| *chance < bar).min_by(|a, b| a.0.total_cmp(&b.0)));
    }
    passed.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.2.term.cmp(&b.2.term)));
    let lead = |(_, cause, candidate): &(f64, usize, &Candidate)| {
        let of = |index: usize| {
            format!(
                "{} of {}",
                with_commas(candidate.counts[index].into()),
                with_commas(known[candidate.property][index].into())
            )
        };
        let (kind, term) = match tested.get(*cause) {
            Some((State::Failed, Some(exit))) => {
                (format!("jobs that failed with {}", exit.readable()), cause_term(tested[*cause]))
            }
            Some((State::OutOfMemory, _)) => ("jobs that ran out of memory".into(), cause_term(tested[*cause])),
            Some((State::Timeout, _)) => ("jobs that timed out".into(), cause_term(tested[*cause])),
            Some((state, _)) => (format!("jobs that ended as {}", state.name()), cause_term(tested[*cause])),
            None => ("failures".into(), format!("state:{ANY_FAILURE}")),
        };
        Lead {
            who: format!("{} {kind}", of(*cause)),
            what: format!("{}, against {} completed.", candidate.phrase, of(COMPLETED)),
            term: format!("{term} {}", candidate.term),
            remedy: candidate.term.strip_prefix("node=").map(|node| format!("--exclude={}", shell_word(node))),
        }
    };
    passed
        .first()
        .ok_or("Nothing that these files give sets them apart from the completed jobs by more than chance could.")?;
    Ok(passed.iter().take(LISTED_LEADS).map(lead).collect())
}
