//! Why sbatch refused a job, told from its messages.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    DosLineBreaks,
    NoInterpreter,
    EmptyScript,
    NulInScript,
    UnreadableScript,
    UnknownOption,
    MissingValue,
    StrayWord,
    OpenQuote,
    ConflictingOptions,
    BadTime,
    BadMemory,
    TooMuchMemory,
    TooManyCpus,
    NodeCount,
    Gres,
    Feature,
    NodeName,
    UnknownPartition,
    NoPartition,
    PartitionClosed,
    Account,
    Qos,
    Reservation,
    License,
    TimeOverLimit,
    TooManyJobs,
    BudgetSpent,
    BelowMinimum,
    OverSizeLimit,
    Array,
    Dependency,
    BadValue,
    NodesUnavailable,
    NoNodeFits,
    PartitionLimits,
    Policy,
    Denied,
    QueueFull,
    ControllerDown,
    NoAnswer,
    ControllerDisk,
    /// A site's own rule, or a message that isn't listed here.
    Other,
}

/// Parts of Slurm's messages, in lower case. sbatch often prints a particular reason and then a general one, so the
/// particular ones come first.
const PHRASES: &[(Refusal, &[&str])] = &[
    (Refusal::DosLineBreaks, &["dos line breaks", "expected unix line breaks"]),
    (Refusal::NoInterpreter, &["does not look like a batch script", "must start with #!"]),
    (Refusal::EmptyScript, &["batch script is empty", "contains only whitespace"]),
    (Refusal::NulInScript, &["contain a null character"]),
    (Refusal::UnreadableScript, &["unable to open file"]),
    (Refusal::UnknownOption, &["unrecognized option", "invalid option", "is ambiguous"]),
    (Refusal::MissingValue, &["requires an argument"]),
    (Refusal::StrayWord, &["invalid directive found"]),
    (Refusal::OpenQuote, &["unmatched `"]),
    (Refusal::ConflictingOptions, &["mutually exclusive"]),
    (Refusal::BadTime, &["invalid --time specification", "invalid time limit specification"]),
    (Refusal::BadMemory, &["invalid --mem specification", "invalid --mem-per-", "invalid memory constraint"]),
    (
        Refusal::TooMuchMemory,
        &["memory specification can not be satisfied", "memory required by task is not available"],
    ),
    (Refusal::TooManyCpus, &["cpu count per node can not be satisfied", "more processors requested than permitted"]),
    (Refusal::NodeCount, &["node count specification invalid"]),
    (Refusal::Gres, &["generic resource (gres) specification", "invalid gres specification", "(tres) specification"]),
    (Refusal::Feature, &["invalid feature specification"]),
    (Refusal::NodeName, &["invalid node name specified", "requested nodes not in this partition"]),
    (Refusal::UnknownPartition, &["invalid partition"]),
    (Refusal::NoPartition, &["no partition specified"]),
    (
        Refusal::PartitionClosed,
        &["required partition not available", "partition in down state", "submissions disabled"],
    ),
    (Refusal::Account, &["invalid account"]),
    (Refusal::Qos, &["invalid qos specification"]),
    (Refusal::Reservation, &["requested reservation"]),
    (Refusal::License, &["invalid license specification"]),
    (Refusal::TimeOverLimit, &["requested time limit is invalid", "maxwalldurationperjob"]),
    (Refusal::TooManyJobs, &["maxsubmitjob", "grpsubmitjob"]),
    (Refusal::BudgetSpent, &["grpcpuminutes", "grpbillingminutes", "grpgresminutes"]),
    (Refusal::BelowMinimum, &["qosmin"]),
    (Refusal::OverSizeLimit, &["qosmax", "assocmax"]),
    (Refusal::Array, &["invalid job array specification"]),
    (Refusal::Dependency, &["job dependency problem", "circular job dependency"]),
    (Refusal::BadValue, &["invalid numeric value", "invalid --", "is not a valid node count", "--hint argument"]),
    (Refusal::NodesUnavailable, &["required node not available"]),
    (Refusal::NoNodeFits, &["requested node configuration is not available"]),
    (Refusal::PartitionLimits, &["requested partition configuration not available"]),
    (Refusal::Policy, &["violates accounting/qos policy"]),
    (Refusal::Denied, &["access/permission denied", "group not permitted to use this partition"]),
    (
        Refusal::QueueFull,
        &["maxjobcount limit", "temporarily unable to accept job", "resource temporarily unavailable"],
    ),
    (Refusal::ControllerDown, &["unable to contact slurm controller"]),
    (Refusal::NoAnswer, &["socket timed out", "zero bytes were transmitted"]),
    (Refusal::ControllerDisk, &["error writing script/environment"]),
];

/// What starts a message of refusal. `sbatch --test-only` words it as an allocation failure. srun's other errors are
/// about steps.
pub const OPENINGS: [&str; 4] =
    ["sbatch: ", "salloc: error: ", "allocation failure: ", "Unable to allocate resources: "];

/// The message in a line such as `sbatch: error: Invalid --time specification`, which a tool or a person may have put
/// other words before.
pub fn message(line: &str) -> Option<&str> {
    let (opening, rest) = OPENINGS.iter().find_map(|opening| Some((*opening, line.trim().split_once(opening)?.1)))?;
    let is_about_an_option =
        ["unrecognized option", "invalid option", "option "].iter().any(|start| rest.starts_with(start));
    if opening != "sbatch: " || is_about_an_option {
        return Some(rest);
    }
    rest.strip_prefix("error: ").or_else(|| rest.strip_prefix("fatal: "))
}

impl Refusal {
    /// From the lines that one run of sbatch printed. Gives nothing if they don't show that it refused the job: sites
    /// print mere advice as `sbatch: error:` too.
    pub fn classify<'a>(lines: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let messages: Vec<String> = lines.into_iter().filter_map(message).map(str::to_ascii_lowercase).collect();
        let is_said = |phrase: &&str| messages.iter().any(|message| message.contains(phrase));
        match PHRASES.iter().find(|(_, phrases)| phrases.iter().any(is_said)) {
            Some((refusal, _)) => Some(*refusal),
            None if is_said(&"submission failed") || is_said(&"submit/allocate failed") => Some(Self::Other),
            None => None,
        }
    }
}
