//! What to ask for next time. One job is a group of one, so both go by the same rules.

use crate::analysis::detail::was_killed_at_memory_limit;
use crate::analysis::steps::Step;
use crate::analysis::thresholds::*;
use crate::slurm::amount::{self, GIB, MIB, Per};
use crate::slurm::duration::standard;
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::time::{DAY, HOUR, MINUTE};
use crate::store::attempt::Attempt;
use crate::store::resources::memory_request;
use crate::store::usage::Basis;
use crate::view::format::readable_duration;
use crate::view::format::{counted, readable_size, with_commas};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// `#SBATCH` lines.
    pub lines: Vec<String>,
    /// Why each line is as it is, or why there is none.
    pub reasons: Vec<String>,
    /// What the lines would have saved these jobs.
    pub savings: Vec<String>,
}

const NO_RUN_TIME: &str = "the run time is not in these files";

/// What one job shows about time, or about memory in the unit that it was asked for in.
#[derive(Clone, Copy)]
struct Need {
    asked: u64,
    used: Option<u64>,
    /// Whether the job ended for want of it.
    ran_out: bool,
    /// Whether that is only likely.
    is_presumed: bool,
    /// Why `used` may be less than the job needs.
    doubt: Option<&'static str>,
}

/// What the rules need of one job, so that a large group is gathered without holding its jobs.
pub struct Observation {
    id: JobId,
    is_completed: bool,
    run_seconds: u64,
    cpus: u64,
    time: Option<Need>,
    /// With the unit's name, and how many of them the job held.
    memory: Option<(Need, Per, u64)>,
}

impl Observation {
    pub fn of(attempt: &Attempt) -> Option<Self> {
        let run_seconds = attempt.run_seconds.filter(|_| !attempt.never_started).map(|seconds| seconds as u64);
        let is = |state| attempt.state == Some(state);
        // A requeued job may have gone on from a checkpoint, so its last run is not all that it needs.
        let is_rerun = attempt.all.entries.len() < attempt.all.job.history.entries.len()
            || attempt.records.latest(|record| record.count(Field::Restarts)) > Some(0);
        let rerun = is_rerun.then_some("it was requeued, and this is only its last attempt");
        let was_killed = attempt.all.entries.iter().any(|entry| entry.state == Some(State::OutOfMemory));
        let time = attempt.limit_seconds.map(|limit| Need {
            asked: limit as u64,
            used: run_seconds,
            ran_out: is(State::Timeout),
            is_presumed: false,
            doubt: run_seconds.is_none().then_some(NO_RUN_TIME).or(rerun),
        });
        (!attempt.never_started).then(|| Self {
            id: attempt.all.job.history.id,
            is_completed: is(State::Completed),
            run_seconds: run_seconds.unwrap_or(0),
            cpus: attempt.resources.cpus.unwrap_or(0),
            time,
            memory: memory_need(attempt, was_killed)
                .map(|(need, per, units)| (Need { doubt: need.doubt.or(rerun), ..need }, per, units)),
        })
    }
}

fn memory_need(attempt: &Attempt, was_killed: bool) -> Option<(Need, Per, u64)> {
    let held = attempt.resources;
    let line = attempt.records.latest(|record| record.text(Field::SubmitLine)).unwrap_or("");
    let is_per_gpu =
        [Field::MemPerTres, Field::MinMemoryTres].iter().any(|field| attempt.records.with(*field).is_some());
    let (per, units) = match memory_request(attempt.records).map(|(_, per)| per) {
        _ if line.contains("--mem-per-gpu") => (Per::Gpu, held.gpus?),
        None | Some(Per::Job) if is_per_gpu => (Per::Gpu, held.gpus?),
        per if per == Some(Per::Cpu) || line.contains("--mem-per-cpu") => (Per::Cpu, held.cpus?),
        _ => (Per::Node, held.nodes?),
    };
    let (nodes, peak) = (held.nodes.unwrap_or(1).max(1), attempt.usage.peak);
    let steps: Vec<_> = Step::all(attempt).collect();
    // The limit binds on each node, so what counts is the fullest one.
    let fullest_node = |step: &Step| {
        let count = |field| step.records.latest(|record| record.count(field)).filter(|count| *count > 0);
        let largest = step.records.latest(|s| s.bytes(Field::MaxRss).or(s.used(Field::UsageInMax).memory_bytes));
        let crowded = || largest?.checked_mul(count(Field::NumTasks)?.div_ceil(count(Field::NumNodes)?));
        Some(step.usage.peak?.bytes.min(crowded().unwrap_or(u64::MAX)))
    };
    let on_a_node = steps.iter().filter_map(fullest_node).max().filter(|_| nodes > 1).or(peak.map(|peak| peak.bytes));
    let mut launched: Vec<_> = steps.iter().filter(|step| step.is_launched()).filter_map(Step::span).collect();
    launched.sort();
    let sampled = attempt.sampled_seconds();
    let is_late = sampled.zip(attempt.run_seconds).is_some_and(|(at, run)| at as f64 >= run as f64 * LATE_SAMPLE_SHARE);
    let doubt = match peak.map(|peak| peak.basis) {
        None => Some("peak memory is not in these files"),
        Some(Basis::LargestTask) => Some("the figure is for one task of what may be several"),
        Some(basis) if basis == Basis::FirstNode || (nodes > 1 && steps.is_empty()) => {
            Some("only the first of its nodes was measured")
        }
        _ if attempt.run_seconds.is_none() => Some(NO_RUN_TIME),
        _ if sampled.is_none() => Some("these files don't say when memory was last sampled"),
        _ if !is_late && attempt.run_seconds <= Some(SHORTEST_RUN_TO_CUT) => Some("its run was too short to go by"),
        _ if !is_late => Some("memory was last sampled early in the run"),
        _ if launched.windows(2).any(|pair| pair[1].0 < pair[0].1) => {
            Some("steps ran side by side, and their total is not known")
        }
        _ => None,
    };
    let used = on_a_node.map(|bytes| bytes.saturating_mul(nodes).div_ceil(units.max(1)));
    let is_presumed = !was_killed && was_killed_at_memory_limit(attempt);
    let need =
        Need { asked: held.memory_bytes? / units.max(1), used, ran_out: was_killed || is_presumed, is_presumed, doubt };
    Some((need, per, units))
}

pub fn for_one(attempt: &Attempt) -> Advice {
    Advice { savings: Vec::new(), ..for_group(Observation::of(attempt).as_slice()) }
}

pub fn for_group(jobs: &[Observation]) -> Advice {
    let mut advice = Advice::default();
    let of_time: Vec<_> = jobs.iter().filter_map(|job| Some((job, job.time?))).collect();
    advise(&TIME, "time", &of_time, &mut advice, |(job, need), new| (need.asked - new) as f64 * job.cpus as f64);

    // Requests in different forms can't be compared, so the commoner form stands for the group.
    let count = |form: Per| jobs.iter().filter(|job| job.memory.is_some_and(|(_, per, _)| per == form)).count();
    let forms = [(Per::Gpu, "mem-per-gpu"), (Per::Cpu, "mem-per-cpu"), (Per::Node, "mem")];
    let (form, option) = forms.into_iter().max_by_key(|(form, _)| count(*form)).unwrap_or(forms[2]);
    let of_memory: Vec<_> = jobs
        .iter()
        .filter_map(|job| job.memory.filter(|(_, per, _)| *per == form).map(|(need, ..)| (job, need)))
        .collect();
    let units = |job: &Observation| job.memory.map_or(1, |(.., units)| units);
    let scope = match form {
        Per::Cpu => " per CPU",
        Per::Gpu => " per GPU",
        _ if of_memory.iter().any(|(job, _)| units(job) > 1) => " per node",
        _ => "",
    };
    advise(&Resource { scope, ..MEMORY }, option, &of_memory, &mut advice, |(job, need), new| {
        (need.asked - new) as f64 * units(job) as f64 / GIB as f64 * job.run_seconds as f64
    });
    advice
}

struct Resource {
    name: &'static str,
    scope: &'static str,
    headroom: f64,
    /// Whether coming near the limit is a reason to ask for more. For memory it is not: file cache fills it harmlessly.
    grows_near_limit: bool,
    /// Below each amount, the step that requests are rounded up to.
    steps: &'static [(u64, u64)],
    for_slurm: fn(u64) -> String,
    for_people: fn(u64) -> String,
    saved_unit: &'static str,
}

const TIME: Resource = Resource {
    name: "Time",
    scope: "",
    headroom: TIME_HEADROOM,
    grows_near_limit: true,
    steps: &[
        (HOUR as u64, 5 * MINUTE as u64),
        (4 * HOUR as u64, 15 * MINUTE as u64),
        (2 * DAY as u64, HOUR as u64),
        (u64::MAX, 6 * HOUR as u64),
    ],
    for_slurm: |seconds| standard(seconds as i64),
    for_people: |seconds| readable_duration(seconds as i64),
    saved_unit: "core-hours of unused limit. That is room in the schedule, not hours charged",
};

const MEMORY: Resource = Resource {
    name: "Memory",
    scope: "",
    headroom: MEMORY_HEADROOM,
    grows_near_limit: false,
    steps: &[(900 * MIB, 100 * MIB), (4 * GIB, GIB / 2), (16 * GIB, GIB), (128 * GIB, 4 * GIB), (u64::MAX, 16 * GIB)],
    for_slurm: amount::request,
    for_people: readable_size,
    saved_unit: "GiB-hours of memory held",
};

impl Resource {
    fn with_headroom(&self, amount: u64) -> u64 {
        let wanted = ((amount as f64 * self.headroom).ceil() as u64).clamp(1, 1 << 62);
        wanted.next_multiple_of(self.steps.iter().find(|(below, _)| wanted <= *below).map_or(1, |(_, step)| *step))
    }
}

/// `saved` gives the unit-seconds that a lower request would have saved one job.
fn advise(
    resource: &Resource,
    option: &str,
    jobs: &[(&Observation, Need)],
    advice: &mut Advice,
    saved: impl Fn(&(&Observation, Need), u64) -> f64,
) {
    let Some(asked) = jobs.iter().map(|(_, need)| need.asked).max() else { return };
    let shown = |amount| format!("{}{}", (resource.for_people)(amount), resource.scope);
    let (is_one, name) = (jobs.len() == 1, resource.name);
    let mut say = |new: Option<u64>, reason: String| {
        advice.lines.extend(new.map(|new| format!("#SBATCH --{option}={}", (resource.for_slurm)(new))));
        advice.reasons.push(format!("{name}: {reason}."));
    };
    let hours =
        |seconds: f64| (seconds >= HOUR as f64 / 2.0).then(|| with_commas((seconds / HOUR as f64).round() as u64));
    let who = |job: &Observation| if is_one { "it".into() } else { format!("job {}", job.id) };
    let completed = || jobs.iter().filter(|(job, _)| job.is_completed);
    let short: Vec<_> = jobs.iter().filter(|(_, need)| need.ran_out).collect();

    if let Some(bound) = short.iter().map(|(_, need)| need.asked).max() {
        let those = if is_one { "it".into() } else { counted(short.len() as u64, "job") };
        let verb = if short.iter().any(|(_, need)| need.is_presumed) { "probably ran" } else { "ran" };
        // The jobs that had more must still fit.
        let enough = |(job, need): &&(&Observation, Need)| match need.used {
            _ if job.is_completed && need.doubt.is_some() => need.asked,
            used => used.map_or(0, |used| resource.with_headroom(used).min(need.asked)),
        };
        let (least, ran_out) = (resource.with_headroom(bound), format!("{those} {verb} out at {}", shown(bound)));
        match jobs.iter().max_by_key(enough).filter(|largest| enough(largest) > least) {
            Some(largest) => say(
                Some(enough(&largest)),
                format!("{ran_out}. This leaves room for {}, which had more", who(largest.0)),
            ),
            None => say(Some(least), format!("{ran_out}, so this is a lower bound and more may be needed")),
        }
        let lost = hours(short.iter().map(|(job, _)| job.run_seconds as f64 * job.cpus as f64).sum());
        let name = name.to_lowercase();
        advice.savings.extend(
            lost.map(|lost| format!("Up to {lost} core-hours, spent on the {those} that {verb} out of {name}.")),
        );
        return;
    }
    let by_use = |(_, need): &&(&Observation, Need)| need.used;
    let (Some(largest), Some(largest_completed)) = (jobs.iter().max_by_key(by_use), completed().max_by_key(by_use))
    else {
        return say(None, "no change, since only a completed run shows what is needed".into());
    };
    let longest = completed().map(|(job, _)| job.run_seconds).max().unwrap_or(0);
    let used = |(_, need): &(&Observation, Need)| need.used.unwrap_or(0);
    let measured = |job: &(&Observation, Need)| {
        let most = match used(job) == used(largest) {
            _ if is_one => "",
            true => ", the largest,",
            false => ", the largest that completed,",
        };
        format!("{}{most} used {} of {}", who(job.0), shown(used(job)), shown(job.1.asked))
    };
    let with_headroom = |job| format!("{}; this is that × {}, rounded up", measured(job), resource.headroom);
    // Any job can be a reason not to ask for less, and only a completed one to ask for more.
    let (new, share) = (resource.with_headroom(used(largest)), used(largest) as f64 / asked.max(1) as f64);
    match completed().find_map(|(job, need)| Some((job, need.doubt?))) {
        _ if resource.grows_near_limit && used(largest_completed) as f64 * resource.headroom > asked as f64 => {
            say(Some(resource.with_headroom(used(largest_completed))), with_headroom(largest_completed))
        }
        _ if used(largest_completed) as f64 >= asked as f64 * AT_LIMIT_SHARE => say(
            None,
            format!(
                "no change. The figure is at the limit, but {} completed, and file cache can fill memory harmlessly",
                who(largest_completed.0)
            ),
        ),
        Some((_, doubt)) if is_one => say(None, format!("no change, since {doubt}")),
        Some((job, doubt)) => say(None, format!("no change, because of {}: {doubt}", who(job))),
        None if share >= SHARE_WORTH_CUTTING || new >= asked => {
            say(None, format!("no change, since {}", measured(largest)))
        }
        None if longest <= SHORTEST_RUN_TO_CUT as u64 => {
            say(None, format!("no change, since a run of {} is too short to go by", readable_duration(longest as i64)))
        }
        None => {
            say(Some(new), with_headroom(largest));
            let total = hours(jobs.iter().filter(|(_, need)| need.asked > new).map(|job| saved(job, new)).sum());
            advice.savings.extend(total.map(|total| format!("{total} {}.", resource.saved_unit)));
        }
    }
}
