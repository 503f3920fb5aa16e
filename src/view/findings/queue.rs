//! The other jobs and the nodes behind a wait, in words. `text` and `detail` name no other user, since they go into
//! reports and replies. Only `text_with_names` does.

use super::{Evidence, Finding, JobLink};
use crate::analysis::findings::queue::{QueueFact, QueueKind};
use crate::analysis::queue::Resource;
use crate::analysis::queue::holders::{Holder, Holders};
use crate::analysis::queue::limit::{Counted, FilledLimit};
use crate::analysis::queue::nodes::{Misfit, MisfitKind, Outages};
use crate::analysis::queue::order::{Order, Rank};
use crate::read::cluster::Factor;
use crate::slurm::node_state::NodeState;
use crate::store::cluster::Outage;
use crate::store::record::Place;
use crate::view::format::{counted, readable_duration, readable_size, with_commas};
use crate::view::job::JobView;
use crate::view::words::{capitalised, listed, shell_word};

/// More users or nodes than this are counted, not named.
const NAMED: usize = 3;
/// A user who had less than this share of what was in use is not named.
const NAMED_SHARE: f64 = 0.05;
const LINKED_JOBS: usize = 8;

const SACCT_FIELDS: &str =
    "JobID,User,Account,Partition,QOS,State,Submit,Eligible,Start,End,Elapsed,NodeList,ReqTRES,AllocTRES";
const SQUEUE_FORMAT: &str = "'%i|%P|%u|%a|%q|%T|%M|%D|%C|%m|%b|%Q|%V|%S|%R'";
const SINFO: &str = "sinfo -N -o '%N|%P|%T|%c|%m|%G|%H|%E'";

pub fn describe(fact: &QueueFact, job: &JobView) -> Finding {
    let wording = Wording { fact, job, partition: job.shown(fact.partition) };
    let finding = match &fact.kind {
        QueueKind::Misfit(misfit) => wording.misfit(misfit),
        QueueKind::Limit(limit) => wording.limit(limit),
        QueueKind::Holders(holders) => wording.holders(holders),
        QueueKind::Outages(outages) => wording.outages(outages),
        QueueKind::Order(order) => wording.order(order),
        QueueKind::OnlyOwnJobs => return wording.only_own_jobs(),
    };
    Finding { explains_wait: true, ..finding }
}

/// `8`, `2.5` or `64 GiB`
fn figure(resource: Resource, amount: f64) -> String {
    match resource {
        Resource::Memory => readable_size(amount as u64),
        _ if amount < 0.05 && amount > 0.0 => "under 0.1".into(),
        _ if amount < 20.0 => format!("{amount:.1}").trim_end_matches(".0").into(),
        _ => with_commas(amount.round() as u64),
    }
}

/// `8 GPUs`, `1 core` or `64 GiB of memory`
fn quantity(resource: Resource, amount: f64) -> String {
    let (figure, noun) = (figure(resource, amount), noun(resource));
    match resource {
        Resource::Memory => format!("{figure} of {noun}"),
        // The figure has one decimal.
        _ if (amount * 10.0).round() == 10.0 => format!("{figure} {noun}"),
        _ => format!("{figure} {noun}s"),
    }
}

fn noun(resource: Resource) -> &'static str {
    match resource {
        Resource::Memory => "memory",
        Resource::Gpus => "GPU",
        Resource::Cores => "core",
        Resource::Nodes => "node",
        Resource::Jobs => "job",
    }
}

fn state_word(outage: &Outage) -> &'static str {
    match outage.state {
        Some(NodeState::Down) => "down",
        Some(NodeState::Draining) => "draining",
        Some(_) => "drained",
        None => "drained or down",
    }
}

struct Wording<'a> {
    fact: &'a QueueFact,
    job: &'a JobView<'a>,
    partition: String,
}

impl Wording<'_> {
    fn tense(&self, present: &'static str, past: &'static str) -> &'static str {
        if self.fact.is_waiting { present } else { past }
    }

    fn links(&self, jobs: impl IntoIterator<Item = usize>) -> Vec<JobLink> {
        let store = self.job.store;
        let link =
            |index: usize| JobLink { address: store.jobs[index].address(), text: store.jobs[index].id.to_string() };
        jobs.into_iter().take(LINKED_JOBS).map(link).collect()
    }

    fn evidence(&self, place: Option<Place>) -> Vec<Evidence> {
        place.map(|place| Evidence { name: self.job.file_name(place.source), place }).into_iter().collect()
    }

    fn holders(&self, holders: &Holders) -> Finding {
        let mut finding = Finding::new("Queue", self.who_had(holders, false));
        finding.text_with_names = Some(self.who_had(holders, true));
        if holders.leaves_much_free() {
            finding = finding.detail(format!(
                "That {} much of it free, so these jobs alone don't explain the wait.",
                self.tense("leaves", "left")
            ));
        }
        if holders.counts_other_partitions {
            finding = finding.detail("This counts jobs of other partitions on the same nodes.");
        }
        finding =
            finding.detail(format!("Inferred from {} in these files.", counted(holders.jobs.len() as u64, "job")));
        finding.links = self.links(holders.jobs.iter().copied());
        if holders.capacity.is_none() && holders.resource != Resource::Jobs {
            finding =
                finding.next("To see how full that is, add the nodes:").collect_with(format!("{SINFO} > nodes.txt"));
        }
        finding
    }

    /// `bea has all 8 GPUs in gpu.`, or `While it waited, 5 users had 28 of the 32 GPUs in gpu on average: bea 20, …`
    fn who_had(&self, holders: &Holders, has_names: bool) -> String {
        let (resource, total) = (holders.resource, holders.total());
        let at_least = if holders.is_lower_bound { "at least " } else { "" };
        let whole = holders.capacity.map(|capacity| capacity as f64);
        let is_all = whole.is_some_and(|whole| figure(resource, whole) == figure(resource, total));
        let amount = match whole {
            Some(1.0) if is_all => format!("the only {}", noun(resource)),
            Some(whole) if is_all => format!("all {}", quantity(resource, whole)),
            Some(whole) => format!("{at_least}{} of the {}", figure(resource, total), quantity(resource, whole)),
            None if resource == Resource::Jobs => format!("{at_least}{} running", quantity(resource, total)),
            None => format!("{at_least}{}", quantity(resource, total)),
        };
        let name = |holder: &Holder| match holder.user {
            _ if holder.is_owner => "its owner's other jobs".into(),
            Some(user) if has_names => self.job.shown(user),
            Some(_) => "another user".into(),
            None => "other jobs".to_owned(),
        };
        let (subject, is_plural) = match &holders.users[..] {
            [only] => (name(only), only.is_owner || only.user.is_none()),
            users => (counted(users.len() as u64, "user"), true),
        };
        let is_login = has_names && !is_plural;
        let mut text = match (self.fact.is_waiting, holders.covered_seconds) {
            (true, _) if is_login => format!("{subject} has"),
            (true, _) => format!("{} {}", capitalised(&subject), if is_plural { "have" } else { "has" }),
            (false, None) => format!("While it waited, {subject} had"),
            (false, Some(seconds)) => {
                format!("For the first {} of its wait, {subject} had", readable_duration(seconds))
            }
        };
        text += &format!(" {amount} in {}", self.partition);
        if !self.fact.is_waiting && !is_all {
            text += " on average";
        }
        if holders.users.len() > 1 {
            let shown = holders
                .users
                .iter()
                .take(NAMED)
                .filter(|holder| holder.amount >= total * NAMED_SHARE)
                .filter(|holder| has_names || holder.is_owner);
            let parts: Vec<_> =
                shown.map(|holder| format!("{} {}", name(holder), figure(resource, holder.amount))).collect();
            if !parts.is_empty() {
                text += &format!(" ({})", parts.join(", "));
            }
        }
        text + "."
    }

    fn outages(&self, outages: &Outages) -> Finding {
        let mut finding = Finding::new("Nodes", self.what_is_out(outages, false));
        // A reason is an administrator's free text, such as "bea's job filled /tmp".
        finding.text_with_names = Some(self.what_is_out(outages, true));
        if let Some(needed) = outages.nodes_needed {
            finding = finding.detail("It can't start until a node is back.");
            finding =
                finding.next(if needed > 1 { "Wait for that, or ask for fewer nodes." } else { "Wait for that." });
        }
        finding.evidence = self.evidence(outages.nodes.first().map(|(_, outage)| outage.place));
        finding
    }

    fn what_is_out(&self, outages: &Outages, has_reasons: bool) -> String {
        let reason = |outage: &Outage| outage.reason.filter(|_| has_reasons).map(|reason| self.job.shown(reason));
        let mut text = if let [(name, outage)] = &outages.nodes[..] {
            let name = self.job.redactor.show(name);
            let mut text = format!("Node {name} {} {}", self.tense("is", "was"), state_word(outage));
            if let Some(since) = outage.since {
                text += &format!(", {} {}", self.tense("since", "from"), since.readable());
            }
            text + &reason(outage).map(|reason| format!(" (“{reason}”)")).unwrap_or_default()
        } else {
            let count = outages.nodes.len() as u64;
            let subject = match outages.node_count {
                Some(all) => format!("{} of the {}", with_commas(count), counted(all, "node")),
                None => counted(count, "node"),
            };
            let one =
                |(name, outage): &(_, Outage)| format!("{} ({})", self.job.redactor.show(name), state_word(outage));
            let mut names: Vec<_> = outages.nodes.iter().take(NAMED).map(one).collect();
            if outages.nodes.len() > NAMED {
                names.push(format!("{} more", with_commas(count - NAMED as u64)));
            }
            format!("{subject} in {} {} out of service: {}", self.partition, self.tense("are", "were"), listed(&names))
        };
        if let (Some(needed), Some(all)) = (outages.nodes_needed, outages.node_count) {
            let left = all.saturating_sub(outages.nodes.len() as u64);
            text += &format!(". It needs {}, and {} has {left} in service", counted(needed, "node"), self.partition);
        }
        text + "."
    }

    fn order(&self, order: &Order) -> Finding {
        let mut sentences = Vec::new();
        let mut finding = Finding::new("Order", "");
        let mut linked = Vec::new();
        if let Some(rank) = &order.rank {
            sentences.push(self.rank(rank));
            finding.evidence = self.evidence(rank.place);
            linked.extend(rank.higher.iter().flat_map(|id| self.job.store.with_id(*id).last()).take(LINKED_JOBS));
        } else if order.earlier > 0 {
            let verb = if order.earlier == 1 { self.tense("is", "was") } else { self.tense("are", "were") };
            sentences.push(format!("{} {verb} in the queue before it.", counted(order.earlier, "job")));
            finding = finding.detail(
                "Inferred from when each joined the queue. Slurm goes by priority, so not all need start first.",
            );
        }
        if !order.overtakers.is_empty() {
            sentences.push(format!("{} started before it.", counted(order.overtakers.len() as u64, "later job")));
            finding = finding.detail("A later job starts first if it ranks higher, or fits into a gap.");
            linked.extend(&order.overtakers);
        }
        Finding { text: sentences.join(" "), links: self.links(linked), ..finding }
    }

    fn rank(&self, rank: &Rank) -> String {
        let all = counted(rank.compared as u64 + 1, "waiting job");
        let source = if rank.place.is_some() { "that sprio lists" } else { "seen" };
        let among = format!("the {all} {source} in {}", self.partition);
        let higher = match &rank.higher[..] {
            [] => return format!("None of {among} ranks higher."),
            [only] => format!("only {only} ranks"),
            several => format!("{} rank", with_commas(several.len() as u64)),
        };
        let factor = rank.main_factor.map(|factor| match factor {
            Factor::Age => ", mainly for having waited longer",
            Factor::Association => ", mainly by association",
            Factor::FairShare => ", mainly by fair share",
            Factor::JobSize => ", mainly by job size",
            Factor::Partition => ", mainly by partition",
            Factor::Qos => ", mainly by QOS",
            Factor::Site => ", mainly by the site's own factor",
        });
        format!("Of {among}, {higher} higher{}.", factor.unwrap_or_default())
    }

    fn limit(&self, limit: &FilledLimit) -> Finding {
        let count = limit.jobs.len() as u64;
        let jobs = match limit.counted {
            Counted::User => format!("{} of the same user", counted(count, "running job")),
            Counted::Account => format!("{} of the same account", counted(count, "running job")),
            Counted::Qos => counted(count, "running job"),
            Counted::Array => format!("{} of its array", counted(count, "running task")),
        };
        let qos = limit.qos.map(|qos| format!(" in QOS {}", self.job.shown(qos))).unwrap_or_default();
        let verb = if count == 1 { self.tense("counts", "counted") } else { self.tense("count", "counted") };
        let mut text = if self.fact.is_waiting {
            format!("{jobs}{qos} {verb} towards that limit")
        } else {
            format!("At the end of its wait, {jobs}{qos} {verb} towards {}", self.job.shown(limit.reason))
        };
        if let (Some(in_use), Some(asked)) = (limit.in_use, limit.asked)
            && limit.resource != Resource::Jobs
        {
            let (in_use, asked) = (quantity(limit.resource, in_use), figure(limit.resource, asked));
            text += &format!(", with {in_use}. This one {} {asked} more", self.tense("needs", "needed"));
        }
        let finding =
            Finding::new("Limit", text + ".").detail("Inferred from the limit's name and the jobs in these files.");
        Finding { links: self.links(limit.jobs.iter().copied()), ..finding }
    }

    fn misfit(&self, misfit: &Misfit) -> Finding {
        let partition = &self.partition;
        let text = match misfit.kind {
            MisfitKind::PartitionDown => format!("Partition {partition} is down, and starts no jobs."),
            MisfitKind::TimeLimit { asked_seconds, max_seconds } => {
                let (asked, most) = (readable_duration(asked_seconds), readable_duration(max_seconds));
                format!("It asks for {asked}, and {partition} allows at most {most}.")
            }
            MisfitKind::PerNode { resource, asked, most } => format!(
                "No node fits: it asks for {} on each, and the most on a node of {partition} is {}.",
                quantity(resource, asked as f64),
                figure(resource, most as f64)
            ),
            MisfitKind::Total { resource, asked, most } => format!(
                "It asks for {}, and {partition} can give at most {}.",
                quantity(resource, asked as f64),
                figure(resource, most as f64)
            ),
        };
        let next = match misfit.kind {
            MisfitKind::PartitionDown => "Use another partition, or wait until this one is up.",
            _ => "Ask for less, or use another partition.",
        };
        Finding { evidence: self.evidence(misfit.place), ..Finding::new("Request", text).next(next) }
    }

    fn only_own_jobs(&self) -> Finding {
        let text =
            format!("These files don't show who else {} {}.", self.tense("is using", "was using"), self.partition);
        // Every partition is asked for, since others may share its nodes.
        let jobs = match self.fact.period.filter(|_| !self.fact.is_waiting) {
            Some(period) => format!("sacct -a -X -D -P -S {} -E {} -o {SACCT_FIELDS}", period.from, period.to),
            None => format!("date; squeue -o {SQUEUE_FORMAT}; sprio -p {}", shell_word(&self.partition)),
        };
        Finding::new("Not known", text)
            .next("This collects the rest, if the cluster shows other users' jobs:")
            .collect_with(format!("({jobs}; {SINFO}) > queue.txt"))
    }
}
