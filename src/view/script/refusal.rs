//! Why sbatch refused a job, and what to do about it.

use super::faults::valid_form;
use crate::slurm::sbatch::Refusal;
use crate::slurm::sbatch::values::ValueKind;
use serde::{Deserialize, Serialize};

const LIST_NODES: &str = "sinfo -e -o '%P %D %c %m %G %f'";
const LIST_PARTITIONS: &str = "scontrol show partition";
const LIST_ACCOUNTS: &str = "sacctmgr show associations user=$USER format=Account%30,Partition,QOS%40";
const LIST_LIMITS: &str = "sacctmgr show qos format=Name,MaxWall,MaxSubmitPU,MaxTRES%30,MaxTRESPU%30";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefusalView {
    pub explanation: String,
    pub fix: String,
    /// A command that shows what the cluster has or allows.
    pub command: Option<String>,
}

fn view(explanation: &str, fix: &str) -> RefusalView {
    RefusalView { explanation: explanation.into(), fix: fix.into(), command: None }
}

impl RefusalView {
    fn see(self, command: &str) -> Self {
        Self { command: Some(command.into()), ..self }
    }
}

pub fn explain_refusal(refusal: Refusal) -> RefusalView {
    match refusal {
        Refusal::DosLineBreaks => view("The script has Windows line ends (CRLF).", "Run dos2unix on it."),
        Refusal::NoInterpreter => {
            view("The script doesn't start with #!.", "Make #!/bin/bash its very first line, with nothing before it.")
        }
        Refusal::EmptyScript => {
            view("The script is empty.", "Check that it was saved, and that your quota isn't full.")
        }
        Refusal::NulInScript => {
            view("The script has NUL characters. It may be UTF-16, or a program.", "Save it as plain UTF-8 text.")
        }
        Refusal::UnreadableScript => view(
            "sbatch couldn't open the script.",
            "Check its path. sbatch takes the first word that is not an option as the script.",
        ),
        Refusal::UnknownOption => {
            view("An option is misspelled, or this Slurm doesn't have it.", "Check it against this cluster's list.")
                .see("sbatch --help")
        }
        Refusal::MissingValue => {
            view("An option has no value.", "Give it one. If it comes from a variable, check that the variable is set.")
        }
        Refusal::StrayWord => view(
            "An #SBATCH line has a word that is not an option.",
            "Look for a space around =, a remark without #, or a dash pasted from a web page.",
        ),
        Refusal::OpenQuote => {
            view("An #SBATCH line has a quote that is never closed.", "Close it. A remark must start with #.")
        }
        Refusal::ConflictingOptions => {
            view("Two of the options can't be used together.", "Keep one of those that the message names.")
        }
        Refusal::BadTime => view("The time limit isn't in a form that sbatch takes.", valid_form(ValueKind::Time)),
        Refusal::BadMemory => {
            view("The memory request isn't in a form that sbatch takes.", valid_form(ValueKind::Memory))
        }
        Refusal::TooMuchMemory => view(
            "No node in the partition has as much memory as the job asks for.",
            "Ask for less, or use a partition with larger nodes. --mem-per-cpu is multiplied by the CPUs on a node.",
        )
        .see(LIST_NODES),
        Refusal::TooManyCpus => view(
            "The job asks for more CPUs than the partition's nodes have.",
            "Ask for fewer CPUs on each node, or use a partition with larger nodes.",
        )
        .see(LIST_NODES),
        Refusal::NodeCount => view(
            "The partition doesn't allow that number of nodes, or the tasks don't fit it.",
            "Check --nodes against --ntasks and the partition's MinNodes and MaxNodes.",
        )
        .see(LIST_PARTITIONS),
        Refusal::Gres => view(
            "The request for GPUs or another generic resource is not valid here.",
            "Write it as --gres=gpu:2 or --gres=gpu:TYPE:2, with a type that the cluster has.",
        )
        .see(LIST_NODES),
        Refusal::Feature => {
            view("No node has the feature that --constraint names.", "Use one of the features listed, or remove it.")
                .see("sinfo -o '%P %D %f'")
        }
        Refusal::NodeName => view(
            "--nodelist or --exclude names a node that is unknown, or not in the partition.",
            "Check the names, or remove the option.",
        )
        .see("sinfo -o '%P %N'"),
        Refusal::UnknownPartition => {
            view("This cluster has no partition of that name.", "Use one that it lists.").see("sinfo -s")
        }
        Refusal::NoPartition => {
            view("The job names no partition, and the cluster has no default.", "Add --partition.").see("sinfo -s")
        }
        Refusal::PartitionClosed => {
            view("The partition isn't taking jobs now.", "Use another, or try again after the maintenance.")
                .see("sinfo -s")
        }
        Refusal::Account => view(
            "You can't use that account, or not in that partition.",
            "Set --account to one of yours. If none is listed, ask support to add you.",
        )
        .see(LIST_ACCOUNTS),
        Refusal::Qos => view(
            "That QOS doesn't exist, or is not open to your account or this partition.",
            "Set --qos to one of yours, or remove it.",
        )
        .see(LIST_ACCOUNTS),
        Refusal::Reservation => view(
            "The reservation doesn't exist, has ended, or is not open to you.",
            "Check its name, times and users, or remove --reservation.",
        )
        .see("scontrol show reservation"),
        Refusal::License => view(
            "The cluster has no such license, or fewer than the job asks for.",
            "Check --licenses against its list.",
        )
        .see("scontrol show licenses"),
        Refusal::TimeOverLimit => view(
            "The time limit is missing, or longer than the partition or QOS allows.",
            "Set --time within the limit, or use a partition or QOS for longer jobs.",
        )
        .see("sinfo -o '%P %l'; sacctmgr show qos format=Name,MaxWall"),
        Refusal::TooManyJobs => view(
            "This would put more jobs in the queue than you or your account may have. Each array task counts.",
            "Wait for some to finish, or submit a smaller array.",
        )
        .see(LIST_LIMITS),
        Refusal::BudgetSpent => view(
            "The account has too little of its allocation left for this job.",
            "Ask for less time or fewer resources, use another account, or ask for more hours.",
        )
        .see("sshare -U -o Account,GrpTRESMins%40,GrpTRESRaw%80"),
        Refusal::BelowMinimum => view(
            "The job asks for less than this QOS's minimum. In a GPU partition, that usually means no GPU.",
            "Request the minimum, or use another partition.",
        )
        .see("sacctmgr show qos format=Name,MinTRES%30"),
        Refusal::OverSizeLimit => {
            view("The job is larger than your QOS or account allows.", "Ask for less of what the message names.")
                .see(LIST_LIMITS)
        }
        Refusal::Array => view(
            "The array's indexes are malformed, or one is too high for this cluster.",
            "Keep every index below MaxArraySize, and use no variables in #SBATCH lines.",
        )
        .see("scontrol show config | grep MaxArraySize"),
        Refusal::Dependency => view(
            "--dependency is malformed, or names a job that Slurm doesn't know or that ended a while ago.",
            "Check the ids, and drop those of jobs that have finished. sbatch --parsable prints a new job's id alone.",
        ),
        Refusal::BadValue => view(
            "An option's value isn't in a form that sbatch takes.",
            "Correct the one that the message names. Variables are not expanded in #SBATCH lines.",
        ),
        Refusal::NodesUnavailable => view(
            "The nodes that the job needs are down, drained or reserved.",
            "Remove --nodelist, or try again later.",
        )
        .see("sinfo -R"),
        Refusal::NoNodeFits => view(
            "No node in the partition fits the request for CPUs, memory, GPUs and features together.",
            "Compare the request with what the nodes have. GPUs often need their own partition.",
        )
        .see(LIST_NODES),
        Refusal::PartitionLimits => view(
            "The request is outside the partition's limits, or the partition is down.",
            "Compare the time and nodes requested with its limits.",
        )
        .see(LIST_PARTITIONS),
        Refusal::Policy => view(
            "The job breaks a limit of your QOS or account: on jobs in the queue, their size or their time.",
            "Compare the request with the limits.",
        )
        .see(LIST_LIMITS),
        Refusal::Denied => view(
            "You are not allowed to use that partition, or one of the options.",
            "Use a partition that is open to your group or account, or ask support for access.",
        )
        .see(LIST_PARTITIONS),
        Refusal::QueueFull => view("The cluster's queue is full. The job is not at fault.", "Try again later."),
        Refusal::ControllerDown => view(
            "sbatch couldn't reach Slurm's controller. The job is not at fault.",
            "Try again in a few minutes, and tell support if it lasts.",
        )
        .see("scontrol ping"),
        Refusal::NoAnswer => view(
            "Slurm's controller didn't answer in time. The job may have been queued all the same.",
            "Look for it in the queue before you submit it again.",
        )
        .see("squeue --me"),
        Refusal::ControllerDisk => view(
            "Slurm's controller couldn't save the job. Its disk may be full.",
            "Tell support. The job is not at fault.",
        ),
        Refusal::Other => view(
            "The cluster refused the job, perhaps by a rule of its own.",
            "Follow the message, or send it to support.",
        ),
    }
}
