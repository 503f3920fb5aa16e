//! Dependencies in words.

use super::{Finding, JobLink};
use crate::analysis::findings::related::{Awaited, Chain, NAMED_JOBS, Related, RootJob, Victims};
use crate::read::errors::CauseKind;
use crate::slurm::dependency::Kind;
use crate::slurm::exit::Exit;
use crate::slurm::id::{JobId, Part, task_ranges};
use crate::slurm::state::{Stage, State};
use crate::store::dependencies::{Canceller, JobIndex};
use crate::store::summary::Label;
use crate::view::format::{counted, readable_duration, with_commas};
use crate::view::job::JobView;
use crate::view::words::{command_id, listed, shell_word};

const TOPIC: &str = "Dependency";
/// The most ids in one command. It keeps the line far below a shell's limit.
const IDS_IN_COMMAND: usize = 1000;
/// The same for a blocked job. An export words this for every job of a chain, so a long one is left to its root.
const IDS_OF_A_CHAIN: usize = 50;

pub fn describe(fact: &Related, job: &JobView) -> Finding {
    match fact {
        Related::Blocked { chain, canceller } => blocked(chain, *canceller, job),
        Related::Stalled { behind, chain } => stalled(*behind, chain, job),
        Related::Waiting { on, is_any } => waiting(on, *is_any, job),
        Related::Blocks(victims) => blocks(victims, job),
    }
}

fn blocked(chain: &Chain, canceller: Canceller, job: &JobView) -> Finding {
    let why = root_in_words(chain.root.as_ref(), job);
    let is_waiting = job.summary.is_waiting();
    let mut finding = match canceller {
        _ if is_waiting => {
            Finding::new(TOPIC, "Its dependency can no longer be met.").headline(format!("Will never start: {why}."))
        }
        Canceller::Slurm => Finding::new(TOPIC, "Its dependency could no longer be met.")
            .headline(format!("Slurm cancelled it before it started: {why}.")),
        Canceller::Person | Canceller::Unknown => Finding::new(TOPIC, format!("It could never have started: {why}.")),
    };
    finding.links = chain_links(chain, job);

    if !chain.missing.is_empty() {
        return finding.next("Accounting shows what happened there:").collect_with(sacct_for(&chain.missing));
    }
    let Some(root) = &chain.root else { return finding };
    let own = job.store.index_of(job.summary.id, job.summary.owner).filter(|_| is_waiting);
    match (root.kind, own) {
        (Kind::AfterNotOk, Some(own)) => finding.next("It is not needed. Cancel it:").command(scancel(&[own], job)),
        (Kind::AfterNotOk, None) => finding.next("It was not needed."),
        _ => start_again(finding, root, own, job),
    }
}

/// The whole chain has to be submitted again, since each job in it names the old id of the one before.
fn start_again(finding: Finding, root: &RootJob, own: Option<JobIndex>, job: &JobView) -> Finding {
    let id = root.id;
    let has_timed_out = root.index.is_some_and(|root| job.store.jobs[root].state == Some(State::Timeout));
    let mend = match root.cause {
        Some(CauseKind::Memory) => format!("First give {id} more memory, or it will run out again."),
        Some(CauseKind::TimeLimit) if has_timed_out => format!("First give {id} more time, unless it hung."),
        Some(CauseKind::Cancelled) => format!("First check that {id} is still wanted."),
        Some(CauseKind::Cluster) => format!("{id} can run again as it is."),
        _ => format!("First fix what made {id} fail."),
    };
    let submit = format!("submit the chain again from {id}, with the new ids as dependencies");
    let queued = match &root.victims {
        Some(victims) => victims.queued(job.store, IDS_OF_A_CHAIN + 1),
        None => own.into_iter().collect(),
    };
    match queued.len() {
        0 => finding.next(format!("{mend} Then {submit}.")),
        1 => finding.next(format!("{mend} Then cancel the blocked job, and {submit}:")).command(scancel(&queued, job)),
        2..=IDS_OF_A_CHAIN => {
            finding.next(format!("{mend} Then cancel the blocked jobs, and {submit}:")).command(scancel(&queued, job))
        }
        _ => finding.next(format!("{mend} Then cancel all the jobs that it blocked, and {submit}.")),
    }
}

fn stalled(behind: JobIndex, chain: &Chain, job: &JobView) -> Finding {
    let (name, why) = (job_name(behind, job), root_in_words(chain.root.as_ref(), job));
    let mut finding = Finding::new(TOPIC, format!("That job will never start: {why}."))
        .headline(format!("Stuck behind {name}."))
        .next("Slurm waits for as long as that job is in the queue. Cancelling it lets this part of the pipeline go on without its results:")
        .command(scancel(&[behind], job));
    finding.links = chain_links(chain, job);
    finding.links.push(link(behind, !finding.links.is_empty(), job));
    finding
}

fn waiting(on: &[Awaited], is_any: bool, job: &JobView) -> Finding {
    let mut phrases: Vec<String> = on.iter().take(NAMED_JOBS).map(|awaited| awaited_in_words(awaited, job)).collect();
    if on.len() > NAMED_JOBS {
        phrases.push(format!("{} more", with_commas((on.len() - NAMED_JOBS) as u64)));
    }
    let phrases = if is_any { phrases.join(", or for ") } else { listed(&phrases) };
    let mut finding = Finding::new(TOPIC, format!("It waits for {phrases}."));
    for awaited in on.iter().take(NAMED_JOBS) {
        // Of an array, a task that has yet to end says most.
        let members = &awaited.parent.members;
        let is_unfinished = |member: &&JobIndex| job.store.jobs[**member].latest.stage != Stage::Ended;
        let Some(&member) = members.iter().rev().take(IDS_IN_COMMAND).find(is_unfinished).or(members.last()) else {
            continue;
        };
        finding.links.push(link(member, false, job));
        let parent = &job.store.jobs[member];
        if parent.state.is_some_and(State::may_be_requeued) {
            let what = ending_in_words(member, None, job);
            finding = finding.detail(format!("{} {what}, but Slurm may run it again.", parent.id));
        }
    }
    let missing: Vec<JobId> = on.iter().filter(|it| it.parent.members.is_empty()).map(|it| it.parent.id).collect();
    match missing[..] {
        [] => finding,
        [id] => finding.next(format!("{id} is not in these files. To add it:")).collect_with(sacct_for(&missing)),
        _ => finding
            .next(format!("{} of those are not in these files. To add them:", with_commas(missing.len() as u64)))
            .collect_with(sacct_for(&missing)),
    }
}

/// `2 (align) to complete`
fn awaited_in_words(awaited: &Awaited, job: &JobView) -> String {
    let parent = awaited.parent;
    let first = parent.members.first().map(|member| &job.store.jobs[*member]);
    let is_array = parent.id.part == Part::Whole
        && first.is_some_and(|first| matches!(first.id.part, Part::Task(_) | Part::Waiting));
    let title = first.and_then(|first| first.label(Label::Title)).map(|title| format!(" ({})", job.shown(title)));
    let name = format!("{}{}{}", if is_array { "array " } else { "" }, parent.id, title.unwrap_or_default());
    match awaited.kind {
        Kind::After if awaited.delay_minutes > 0 => {
            format!("{} to pass after the start of {name}", readable_duration(i64::from(awaited.delay_minutes) * 60))
        }
        Kind::After | Kind::Expand => format!("{name} to start"),
        Kind::AfterAny => format!("{name} to end"),
        Kind::AfterCorr if is_array => format!("the matching tasks of {name} to complete"),
        Kind::AfterOk | Kind::AfterCorr => format!("{name} to complete"),
        Kind::AfterNotOk => format!("{name} to fail"),
        Kind::AfterBurstBuffer => format!("{name} to end and stage out its data"),
        Kind::Singleton => format!("{name}, which has the same name, to end"),
    }
}

fn blocks(victims: &Victims, job: &JobView) -> Finding {
    let (queued, queued_count) = (victims.queued(job.store, IDS_IN_COMMAND), victims.queued_count(job.store));
    let jobs = counted(victims.count, "job");
    let text = if victims.awaited_failure {
        format!("It completed, which ruled out {jobs} meant to follow a failure.")
    } else {
        format!("It blocked {jobs}.")
    };
    let mut finding = Finding::new("Blocked", text);
    finding.links = victims.named.iter().map(|victim| link(*victim, false, job)).collect();
    if queued.is_empty() {
        return finding.detail("None of them is still in the queue.");
    }
    let command = scancel(&queued, job);
    finding.text += &match queued_count {
        ..=NAMED_JOBS => format!(" Run {command} to clear the queue."),
        _ => " They stay in the queue until they are cancelled with scancel.".into(),
    };
    if queued_count > queued.len() {
        finding = finding.detail(format!("The command has the first {}.", with_commas(queued.len() as u64)));
    }
    if !victims.awaited_failure {
        let (waits, them) = if queued_count == 1 { ("depends", "it") } else { ("depend", "them") };
        finding.in_reply = Some(format!(
            "{} in the queue {waits} on this run, and will never start. Cancel {them}, and submit {them} again with \
            the new ids as dependencies:",
            counted(queued_count as u64, "job")
        ));
    }
    finding
        .next("Cancel those in the queue. They would wait for good, even if this job were run again:")
        .command(command)
}

/// `2_3 (align) ran out of memory`
fn root_in_words(root: Option<&RootJob>, job: &JobView) -> String {
    let Some(root) = root else { return "a job that it depends on did not end as required".into() };
    match (root.index, root.kind) {
        (Some(index), Kind::AfterNotOk) => {
            format!("it was to follow a failure, and {} completed", job_name(index, job))
        }
        (Some(index), _) => format!("{} {}", job_name(index, job), ending_in_words(index, root.cause, job)),
        (None, Kind::AfterNotOk) => format!("it was to follow a failure, and job {} completed", root.id),
        (None, _) => format!("job {} did not complete", root.id),
    }
}

fn ending_in_words(index: JobIndex, cause: Option<CauseKind>, job: &JobView) -> String {
    let parent = &job.store.jobs[index];
    let words = match (parent.state, cause) {
        (Some(state), _) if state == State::Completed || state.stage() != Stage::Ended => {
            "failed before it was requeued"
        }
        (Some(State::OutOfMemory), _) | (_, Some(CauseKind::Memory)) => "ran out of memory",
        (_, Some(CauseKind::Crash)) => "crashed",
        (_, Some(CauseKind::GpuMemory)) => "ran out of GPU memory",
        (Some(State::Timeout), _) => "timed out",
        (Some(State::Deadline), _) => "missed its deadline",
        (Some(State::NodeFail | State::BootFail), _) => "lost a node",
        (Some(State::Preempted), _) => "was preempted",
        (Some(State::Requeued), _) => "was requeued",
        (Some(State::Cancelled), _) => "was cancelled",
        _ => match parent.exit {
            // sacct may have taken 128 off the code, so only the job's own page explains it.
            Some(Exit { signal: 9, .. }) => "was killed",
            _ => "failed",
        },
    };
    words.into()
}

/// `2_3 (align)`
fn job_name(index: JobIndex, job: &JobView) -> String {
    let other = &job.store.jobs[index];
    let id = other.written_id(job.store.pool());
    match other.label(Label::Title) {
        Some(title) => format!("{id} ({})", job.shown(title)),
        None => id,
    }
}

fn link(index: JobIndex, follows_another: bool, job: &JobView) -> JobLink {
    let arrow = if follows_another { "→ " } else { "" };
    JobLink { address: job.store.jobs[index].address(), text: format!("{arrow}{}", job_name(index, job)) }
}

/// From the root down.
fn chain_links(chain: &Chain, job: &JobView) -> Vec<JobLink> {
    let mut links: Vec<JobLink> = chain.root.iter().filter_map(|root| Some(link(root.index?, false, job))).collect();
    for (place, index) in chain.between.iter().rev().enumerate() {
        let mut link = link(*index, !links.is_empty(), job);
        if place == 0 && chain.is_cut {
            link.text.insert_str(0, "→ … ");
        }
        links.push(link);
    }
    links
}

fn scancel(jobs: &[JobIndex], job: &JobView) -> String {
    let id = |index: &JobIndex| {
        let other = &job.store.jobs[*index];
        // The bare number of a waiting range would take the array's other tasks with it.
        let has_siblings = job.store.with_number(other.id.number).len() > 1;
        match other.waiting_tasks(job.store.pool()).filter(|_| has_siblings).and_then(task_ranges) {
            Some(ranges) if ranges.iter().all(|range| range.stride == 1) => {
                let ranges: Vec<String> =
                    ranges.iter().map(|range| format!("{}-{}", range.first, range.last)).collect();
                shell_word(&format!("{}_[{}]", other.id.number, ranges.join(",")))
            }
            _ => command_id(other.id),
        }
    };
    let ids: Vec<String> = jobs.iter().map(id).collect();
    let takes_whole_array = |index: &JobIndex| {
        let other = &job.store.jobs[*index];
        other.id.part == Part::Waiting && job.store.with_number(other.id.number).len() > 1
    };
    let only_pending = if jobs.iter().any(takes_whole_array) { "--state=PENDING " } else { "" };
    format!("scancel {only_pending}{}", ids.join(" "))
}

fn sacct_for(ids: &[JobId]) -> String {
    let ids: Vec<String> = ids.iter().take(IDS_IN_COMMAND).map(|id| command_id(*id)).collect();
    format!("sacct -P -D -o ALL -j {} > {}-sacct.txt", ids.join(","), ids.first().map_or("jobs", String::as_str))
}
