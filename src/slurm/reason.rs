//! What each reason for waiting means, and whether waiting will help.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    /// A clause, in the present tense.
    pub what: &'static str,
    pub next: &'static str,
    /// Whether the job will start if left alone.
    pub passes: bool,
    /// Whether the job is kept out of the queue, as against waiting in it.
    pub is_hold: bool,
}

pub fn meaning(reason: &str) -> Option<Meaning> {
    let reason = reason.to_ascii_lowercase();
    let (starts, has) = (|start| reason.starts_with(start), |part| reason.contains(part));
    let passes = |what, next| Meaning { what, next, passes: true, is_hold: false };
    let stuck = |what, next| Meaning { what, next, passes: false, is_hold: false };
    let hold = |meaning| Meaning { is_hold: true, ..meaning };
    Some(match reason.as_str() {
        "none" => passes("the scheduler has not looked at it yet", "Wait."),
        "priority" => passes("other jobs rank higher", "Wait. A shorter time limit helps it fit into gaps."),
        "resources" => passes("the resources that it needs are busy", "Wait, or ask for less."),
        "dependency" => hold(passes("a job that it depends on has not finished", "Look at that job.")),
        "dependencyneversatisfied" => hold(stuck(
            "its dependency can no longer be met",
            "Change the dependency with scontrol update, or cancel it.",
        )),
        "begintime" => {
            hold(passes("its earliest start is still ahead, through --begin or the pause after a requeue", "Wait."))
        }
        "jobhelduser" => hold(stuck("it is held by its owner", "Release it with scontrol release.")),
        "jobheldadmin" => hold(stuck("it is held by an administrator", "Ask the administrators why.")),
        "jobarraytasklimit" => hold(passes(
            "its array already runs as many tasks as its throttle allows",
            "Wait, or raise ArrayTaskThrottle.",
        )),
        "jobholdmaxrequeue" => {
            hold(stuck("it was held after being requeued too often", "Tell the administrators, then release it."))
        }
        "reservation" => passes("its reservation cannot be used yet", "Check the reservation's times."),
        "licenses" => passes("the licences that it needs are in use", "Wait."),
        "partitiontimelimit" | "partitionnodelimit" | "partitionconfig" => {
            stuck("it asks for more than its partition allows", "Ask for less, or use another partition.")
        }
        "partitiondown" | "partitioninactive" => stuck("its partition is closed", "Use another partition."),
        "invalidaccount" | "invalidqos" | "qosnotallowed" | "accountnotallowed" => {
            stuck("its account or QOS cannot be used here", "Correct --account or --qos.")
        }
        "badconstraints" => stuck("no nodes can satisfy its request", "Correct its features or sizes."),
        "cleaning" | "prolog" => passes("its nodes are being cleaned up or set up", "Wait."),
        _ if has("requeued_held") || has("requeued held") => {
            hold(stuck("it was held after its launch failed", "Tell the administrators, then release it."))
        }
        _ if starts("reqnodenotavail") && has("maintenance") => passes(
            "it would not finish before planned maintenance",
            "Shorten its time limit, or wait until the maintenance is over.",
        ),
        _ if starts("reqnodenotavail") => passes(
            "nodes that it needs are down, drained or reserved",
            "Loosen its choice of nodes, or wait until they return.",
        ),
        _ if starts("nodes_required_for_job") || starts("nodes required") => {
            passes("the nodes are unavailable, or kept for partitions of higher priority", "Usually, wait.")
        }
        _ if has("perjob") || has("pernode") || starts("qosmin") || starts("maxmemperlimit") => {
            stuck("the request itself is outside what one job may have", "Change the request.")
        }
        _ if has("grp") && (has("minutes") || has("wall")) && !has("run") => {
            stuck("too little of its budget of time is left", "Shorten the job, or ask for more budget.")
        }
        _ if has("grp") => passes("a cap shared with others has been reached", "Wait for their jobs to end."),
        _ if has("max") && (has("peruser") || has("peraccount") || has("jobslimit")) => passes(
            "a cap on what may run at once has been reached",
            "Wait for other jobs to end, unless this one alone is over the cap.",
        ),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_of_limits_are_told_apart() {
        let passes = |reason| meaning(reason).map(|meaning| meaning.passes);
        for reason in [
            "QOSMaxGRESPerUser",
            "AssocGrpCpuLimit",
            "AssocGrpCPURunMinutesLimit",
            "ReqNodeNotAvail,_UnavailableNodes:a",
        ] {
            assert_eq!(passes(reason), Some(true), "{reason}");
        }
        for reason in
            ["QOSMaxWallDurationPerJobLimit", "QOSGrpCPUMinutesLimit", "QOSMinGRES", "launch_failed_requeued_held"]
        {
            assert_eq!(passes(reason), Some(false), "{reason}");
        }
        assert_eq!(passes("NonZeroExitCode"), None);
    }
}
