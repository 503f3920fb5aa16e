//! What each reason for waiting means, and whether waiting will help.
//!
//! The names are those of Slurm's `job_state_reason.c` (26.11), and the free text that `slurmctld` prints in their
//! place. Reasons that say only why a job ended, such as NonZeroExitCode, have no entry.

use Kind::*;
use Outlook::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    pub kind: Kind,
    pub outlook: Outlook,
    /// A clause, in the present tense.
    pub what: &'static str,
    /// What to do, in whole sentences.
    pub next: &'static str,
    /// Whether the job is kept out of the queue, as against waiting in it.
    pub is_hold: bool,
}

/// Whether waiting will help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// The job will start if left alone.
    Passes,
    /// Waiting helps only if something changes, and `next` says what.
    Depends,
    /// Someone has to change, release or cancel the job.
    Stuck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Priority,
    Resources,
    Dependency,
    DependencyNeverSatisfied,
    BeginTime,
    /// A hold that the job's owner can release, whoever set it.
    UserHold,
    AdminHold,
    /// A cap or a budget that other jobs use up.
    Limit,
    NodesUnavailable,
    BadConstraints,
    /// The request itself is outside what is allowed.
    BadRequest,
    Other,
}

/// Takes a reason as any command prints it: `launch failed requeued held` in squeue is
/// `launch_failed_requeued_held` in scontrol.
pub fn meaning(reason: &str) -> Option<Meaning> {
    let name: String = reason.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    named(&name).or_else(|| free_text(&name)).or_else(|| accounting_limit(&name))
}

fn queued(kind: Kind, outlook: Outlook, what: &'static str, next: &'static str) -> Meaning {
    Meaning { kind, outlook, what, next, is_hold: false }
}

fn held(kind: Kind, outlook: Outlook, what: &'static str, next: &'static str) -> Meaning {
    Meaning { is_hold: true, ..queued(kind, outlook, what, next) }
}

#[rustfmt::skip]
fn named(name: &str) -> Option<Meaning> {
    Some(match name {
        "none" | "scheddefer" => queued(Other, Passes,
            "the scheduler has not looked at it yet",
            "Wait."),
        "priority" => queued(Priority, Passes,
            "other jobs rank higher",
            "Wait. A shorter time limit helps it fit into gaps."),
        "resources" => queued(Resources, Passes,
            "the resources that it needs are busy",
            "Wait, or ask for less."),
        "licenses" => queued(Resources, Passes,
            "the licences that it needs are in use",
            "Wait."),
        "mpiportsbusy" => queued(Resources, Passes,
            "the ports reserved for MPI are in use",
            "Wait."),
        "nvidiaimexchannels" => queued(Resources, Passes,
            "the NVIDIA IMEX channels are in use",
            "Wait."),
        "burstbufferresources" => queued(Resources, Passes,
            "the burst buffer has too little free space",
            "Wait, or ask for less of it."),
        "burstbufferstagein" => queued(Other, Passes,
            "its files are being copied to the burst buffer",
            "Wait."),
        "burstbufferoperation" => held(AdminHold, Stuck,
            "a burst buffer operation failed",
            "Check its burst buffer directives. Only an administrator can release it."),
        "cleaning" => queued(Other, Passes,
            "its last run is still being cleaned up",
            "Wait."),
        "prolog" => queued(Other, Passes,
            "its nodes are being set up",
            "Wait."),
        "fedjoblock" => queued(Other, Passes,
            "the clusters of the federation are agreeing on which will run it",
            "Wait."),

        "dependency" => held(Dependency, Passes,
            "a job that it depends on has not finished",
            "Look at that job."),
        "dependencyneversatisfied" => held(DependencyNeverSatisfied, Stuck,
            "its dependency can no longer be met",
            "Change the dependency with scontrol update, or cancel it."),
        "begintime" => held(BeginTime, Passes,
            "its earliest start is still ahead",
            "Wait. That time comes from --begin, or from the pause after a requeue."),
        "jobhelduser" => held(UserHold, Stuck,
            "it is held by its owner",
            "Release it with scontrol release."),
        "jobheldadmin" => held(AdminHold, Stuck,
            "it is held by an administrator",
            "Only an administrator can release it."),
        "jobholdmaxrequeue" => held(AdminHold, Stuck,
            "it was held after being requeued too often",
            "Only an administrator can release it."),
        "jobarraytasklimit" => held(Limit, Passes,
            "its array already runs as many tasks as its throttle allows",
            "Wait, or raise ArrayTaskThrottle."),

        "reservation" => queued(Other, Passes,
            "its reservation cannot be used yet",
            "Check the reservation's times."),
        "reservationdeleted" => held(BadRequest, Stuck,
            "its reservation is gone",
            "Submit it again with another reservation, or with none."),
        "reservationinvalid" => held(BadRequest, Stuck,
            "its reservation is not valid for it",
            "Submit it again with another reservation, or with none."),

        "partitiondown" => queued(NodesUnavailable, Depends,
            "its partition is down",
            "It can start once the partition is back up. Wait for that, or use another."),
        "partitioninactive" => queued(NodesUnavailable, Depends,
            "its partition is inactive",
            "It can start only if the partition is reopened. Use another if you can."),
        "nodedown" => queued(NodesUnavailable, Depends,
            "a node that it needs is down",
            "It can start when that node returns, or if you let it use others."),
        "frontenddown" => queued(NodesUnavailable, Depends,
            "no front-end node is up to launch it",
            "It can start when one is back."),
        "maxpoweredupnodes" | "powernotavail" | "powerreserved" => queued(Limit, Passes,
            "the cluster is at its power cap",
            "Wait for other jobs to end."),
        // Slurm also gives this reason when the partition has the nodes, but too many are down or drained.
        "partitionnodelimit" => queued(BadRequest, Depends,
            "its partition cannot give it that number of nodes",
            "Waiting helps if nodes are only down or drained. If the number is outside the partition's limits, change \
             --nodes or the partition."),
        "partitiontimelimit" => queued(BadRequest, Stuck,
            "its time limit is longer than its partition allows",
            "Lower --time, or use another partition."),
        "partitionconfig" => queued(BadRequest, Stuck,
            "it asks for something that its partition does not allow",
            "Ask for less, or use another partition."),
        "maxmemperlimit" => queued(BadRequest, Stuck,
            "it asks for more memory per CPU or node than its partition allows",
            "Ask for less memory or more CPUs, or use another partition."),
        "badconstraints" => queued(BadConstraints, Stuck,
            "no nodes can satisfy its request",
            "Correct its features or sizes."),
        "constraints" => queued(BadConstraints, Depends,
            "no nodes meet its constraints at present",
            "It can start if the nodes' features change. Otherwise, loosen --constraint, --prefer or --extra."),
        "invalidaccount" | "accountnotallowed" => queued(BadRequest, Stuck,
            "its account cannot be used here",
            "Correct --account, or use another partition."),
        "invalidqos" | "qosnotallowed" => queued(BadRequest, Stuck,
            "its QOS cannot be used here",
            "Correct --qos, or use another partition."),

        "qosusagethreshold" => queued(Limit, Depends,
            "its fair share is below the threshold of its QOS",
            "It can start once past use has decayed enough. Otherwise, use another QOS."),
        "associationjoblimit" | "qosjoblimit" | "assocmaxjobslimit" | "assocmaxsubmitjoblimit" => queued(Limit, Passes,
            "a cap on the number of jobs has been reached",
            "Wait for other jobs to end."),
        "accountingpolicy" | "associationresourcelimit" | "associationtimelimit" | "qosresourcelimit"
        | "qostimelimit" => queued(Limit, Depends,
            "a limit of its account or QOS is in the way",
            "Waiting helps if other jobs are using up that limit. If this job alone is over it, ask for less."),
        _ => return None,
    })
}

/// Sentences that Slurm prints in place of a name. They may hold the name of a node or a reservation.
#[rustfmt::skip]
fn free_text(text: &str) -> Option<Meaning> {
    let starts = |start| text.starts_with(start);
    Some(match text {
        _ if starts("launchfailurelimit") => return named("jobholdmaxrequeue"),
        _ if starts("launchfailed") => held(UserHold, Stuck,
            "it was requeued and held after its launch failed",
            "The fault is usually a node's. Release it with scontrol release, and report it if it is held again."),
        _ if starts("userenvretrieval") => held(UserHold, Stuck,
            "it was requeued and held because its owner's login environment could not be loaded",
            "Check that your login scripts finish quickly, then release it with scontrol release."),
        _ if starts("jobrequeuedinheld") => held(UserHold, Stuck,
            "it was requeued and held",
            "That comes from scontrol requeuehold, or from an exit code that the cluster holds jobs for. Release it \
             with scontrol release."),
        _ if starts("jobrequeuedinspecial") => held(UserHold, Stuck,
            "it was requeued and held in the special exit state",
            "Find out why its last run ended, then release it with scontrol release."),
        _ if starts("reqnodenotavailreservedformaint") => queued(NodesUnavailable, Passes,
            "it would not finish before planned maintenance",
            "Shorten its time limit, or wait until the maintenance is over."),
        _ if starts("reqnodenotavailmaybereserved") => queued(NodesUnavailable, Passes,
            "nodes that it needs may be reserved for another job",
            "Wait, or loosen its choice of nodes."),
        _ if starts("reqnodenotavail") => queued(NodesUnavailable, Depends,
            "nodes that it needs are down, drained or reserved",
            "It can start when they return. To start sooner, loosen its choice of nodes."),
        _ if starts("nodesrequiredforjob") => queued(NodesUnavailable, Passes,
            "the nodes are down, drained or kept for partitions of higher priority",
            "Wait. Usually they are only busy."),
        // "Reservation gpu-week was deleted"
        _ if starts("reservation") && (text.ends_with("wasdeleted") || text.ends_with("hasended")) => {
            return named("reservationdeleted");
        }
        _ if starts("reservation") && text.ends_with("isinvalid") => return named("reservationinvalid"),
        // "uid 2001 not in group permitted to use this partition (gpu). groups allowed: vision"
        _ if starts("uid") && text.contains("notingrouppermitted") => queued(BadRequest, Stuck,
            "its owner is not in a group that may use its partition",
            "Use another partition, or apply for access to this one."),
        _ => return None,
    })
}

/// The limits of an association or a QOS. There are some 170, named by one pattern: whose limit it is, `Grp`, `Max`
/// or `Min`, the resource, and what it is counted over, as in QOSMaxGRESPerUser and AssocGrpCPUMinutesLimit.
#[rustfmt::skip]
fn accounting_limit(name: &str) -> Option<Meaning> {
    let limit = name.strip_prefix("assoc").or(name.strip_prefix("qos")).unwrap_or(name);
    let (is_shared, is_maximum) = (limit.starts_with("grp"), limit.starts_with("max"));
    let has = |part| limit.contains(part);
    Some(match limit {
        _ if name.starts_with("qosmin") => queued(BadRequest, Stuck,
            "it asks for less than the minimum of its QOS",
            "Ask for at least that, such as a GPU in a GPU queue, or use another QOS."),
        _ if is_maximum && has("walldurationperjob") => queued(BadRequest, Stuck,
            "its time limit is longer than its account or QOS allows",
            "Lower --time, or use another QOS."),
        _ if is_maximum && (has("perjob") || has("pernode")) => queued(BadRequest, Stuck,
            "it asks for more than one job may have",
            "Ask for less, or use another QOS."),
        _ if (is_shared || is_maximum) && has("runmin") => queued(Limit, Passes,
            "a cap on the time that running jobs have left has been reached",
            "Wait for running jobs to progress. A shorter time limit fits under the cap sooner."),
        _ if is_shared && (has("minutes") || has("wall")) => queued(Limit, Depends,
            "too little of its budget is left",
            "Waiting helps if running jobs end early, or if the budget decays or is renewed. Otherwise, shorten the \
             job or ask for more budget."),
        _ if is_shared => queued(Limit, Passes,
            "a cap shared with others has been reached",
            "Wait for their jobs to end, unless this one alone is over the cap."),
        _ if is_maximum && has("peruser") => queued(Limit, Passes,
            "its owner has reached a cap on what may run at once",
            "Wait for your other jobs to end, unless this one alone is over the cap."),
        _ if is_maximum && has("peraccount") => queued(Limit, Passes,
            "its account has reached a cap on what may run at once",
            "Wait for the account's other jobs to end, unless this one alone is over the cap."),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_has_its_kind_and_outlook() {
        for (reason, kind, outlook) in [
            ("QOSMaxGRESPerUser", Limit, Passes),
            ("MaxCpuPerAccount", Limit, Passes),
            ("MaxGRESRunMinsPerUser", Limit, Passes),
            ("AssocGrpCpuLimit", Limit, Passes),
            ("AssocGrpCPURunMinutesLimit", Limit, Passes),
            ("AssocMaxJobsLimit", Limit, Passes),
            ("QOSGrpCPUMinutesLimit", Limit, Depends),
            ("AssocGrpWallLimit", Limit, Depends),
            ("AssocMaxCpuMinutesPerJobLimit", BadRequest, Stuck),
            ("QOSMaxWallDurationPerJobLimit", BadRequest, Stuck),
            ("QOSMinGRES", BadRequest, Stuck),
            ("PartitionDown", NodesUnavailable, Depends),
            ("PartitionNodeLimit", BadRequest, Depends),
            ("ReqNodeNotAvail, Reserved for maintenance", NodesUnavailable, Passes),
            ("ReqNodeNotAvail,_UnavailableNodes:maintenance01", NodesUnavailable, Depends),
            ("Reservation gpu-week was deleted", BadRequest, Stuck),
        ] {
            assert_eq!(meaning(reason).map(|found| (found.kind, found.outlook)), Some((kind, outlook)), "{reason}");
        }
    }

    #[test]
    fn free_text_holds_read_the_same_with_spaces_or_underscores() {
        for reason in [
            "launch failed requeued held",
            "launch failure limit exceeded requeued held",
            "user env retrieval failed requeued held",
            "job requeued in held state",
            "job requeued in special exit state",
        ] {
            assert!(meaning(reason).is_some_and(|found| found.is_hold && found.outlook == Stuck), "{reason}");
            assert_eq!(meaning(&reason.replace(' ', "_")), meaning(reason));
        }
    }

    #[test]
    fn a_reason_for_ending_is_no_reason_for_waiting() {
        for reason in ["NonZeroExitCode", "TimeLimit", "OutOfMemory", "RaisedSignal:9(Killed)", ""] {
            assert_eq!(meaning(reason), None, "{reason}");
        }
    }
}
