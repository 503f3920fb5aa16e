//! What the rules are given, and what they return.

use crate::slurm::amount::Per;
use crate::slurm::id::JobId;
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::request::MemoryRequest;
use crate::text::UserText;

/// What a job's logs and script show, beyond Slurm's records.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    pub log_memory: Option<LogMemory>,
    /// Whether something went wrong even though Slurm may call the job COMPLETED.
    pub has_failed: bool,
    /// The sbatch command, which a paste may show where no record does.
    pub submit_line: Option<&'a str>,
    /// What sbatch took from the script's directives.
    pub script: Option<&'a Request>,
    /// What the script meant to ask for and did not get, as when `--time=2:00` was meant as two hours.
    pub meant_time_seconds: Option<u64>,
    pub meant_memory: Option<MemoryRequest>,
}

/// What a log says of the node's memory. A GPU's memory, and a Java heap, are other things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogMemory {
    /// With what it was using, as in `exceeded memory limit (9437184000 > 8589934592)`.
    Killed { used_bytes: Option<u64> },
    /// With what it wanted on top, as in `Unable to allocate 74.5 GiB`.
    AllocationFailed { wanted_bytes: Option<u64> },
}

/// Each figure is `None` where no change is advised. Those that are given are right only together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NextRequest {
    pub time_seconds: Option<u64>,
    pub memory_bytes: Option<u64>,
    /// `Node`, `Cpu` or `Gpu`.
    pub memory_per: Option<Per>,
    pub cpus_per_task: Option<u64>,
    /// For the whole job.
    pub gpus: Option<u64>,
    pub old: OldRequest,
    pub why: Reasons,
    /// Whether the script is known, and has no memory option of another kind than `memory_per`.
    pub fits_script_s_memory: bool,
    /// The changed resources that the sbatch command line set. It overrides the script.
    pub on_command_line: Vec<Resource>,
    /// The changed resources that an srun line sets again.
    pub on_srun_line: Vec<Resource>,
    /// How many jobs that ran it was worked out from.
    pub jobs: usize,
    pub savings: Savings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Time,
    Memory,
    Cpus,
    Gpus,
}

/// What was asked for, where the files show it and the jobs agree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OldRequest {
    pub time_seconds: Option<u64>,
    /// Known only where the files show which of the three options was used.
    pub memory: Option<MemoryRequest>,
    pub cpus_per_task: Option<u64>,
    pub gpus: Option<GpuRequest>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GpuRequest {
    pub count: u64,
    pub gpu_type: Option<UserText<'static>>,
    pub option: Option<GpuOption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuOption {
    Gres,
    Gpus,
    GpusPerNode,
}

/// Why each resource has a line, or has none. Each is `None` where there is nothing to say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reasons {
    /// The jobs belong to several users, so no one request can suit them.
    pub has_mixed_users: bool,
    pub time: Option<Why>,
    pub memory: Option<Why>,
    /// What the figures in `memory` are counted by. For jobs on one node it is `Job`.
    pub memory_per: Option<Per>,
    pub cpus: Option<Why>,
    pub gpus: Option<Why>,
}

/// Amounts are seconds or bytes, by the resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Why {
    /// More, as a lower bound.
    RanOut(RanOut),
    /// More: what the script meant to ask for.
    Meant,
    /// More: it used more than a limit that was not enforced.
    AboveLimit(Measured),
    /// More: it completed with little time to spare.
    NearLimit(Measured),
    /// More: it ran out, and this is all that its partition allows.
    PartitionMaximum,
    /// Less.
    Oversized(Measured),
    /// Fewer CPUs, of which each task kept this many busy on average.
    IdleCpus { busy: f64 },
    /// Fewer GPUs: the others were given to no step, and the script did not use them.
    IdleGpus,
    /// The line keeps the job whole when it has fewer CPUs or GPUs.
    FollowsCut,
    /// No change: there is little to gain.
    Fits(Measured),
    /// No change: memory was full, but the job completed.
    AtLimit { job: JobId },
    /// No change: only a completed run shows what is needed.
    NotCompleted,
    /// No change: no line can be shown to be safe, or to help.
    Withheld { job: JobId, obstacle: Obstacle },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RanOut {
    pub limit: u64,
    /// What a job was seen to use or want, if that is above the limit.
    pub seen: Option<u64>,
    pub jobs: usize,
    /// Whether it is only likely.
    pub is_presumed: bool,
    /// Another job of the group, which needs still more.
    pub room_for: Option<JobId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    pub job: JobId,
    pub used: u64,
    pub asked: u64,
    pub is_upper_estimate: bool,
}

/// What stands in the way of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    NoRunTime,
    ShortRun,
    Requeued,
    Resized,
    /// It is COMPLETED, but a step or its log shows a failure.
    PartlyFailed,
    /// The lines would apply to the other tasks of its array too.
    OneTaskOfArray,

    EarlyTimeout,
    IdleTimeout,
    /// With the limit to ask for if it was working after all.
    PerhapsIdleTimeout {
        seconds: u64,
    },
    /// sbatch refuses a time limit below `--time-min`.
    TimeMin,
    /// With `--time-min`, the limit that it ran out of may be less than it asked for.
    ShortenedLimit,
    /// Under a shorter limit, its `--signal` would come before the work is done.
    EarlySignal,
    /// The other components of a heterogeneous job may run for longer.
    OneComponent,
    /// It needs more time than its partition allows.
    PartitionTime {
        seconds: u64,
    },

    /// The memory that it should ask for is more than its partition's largest node has.
    LargestNode {
        bytes: u64,
    },
    /// It had several nodes, and the files don't say how many.
    NoNodeCount,
    NoPeak,
    OneTaskMeasured,
    FirstNodeMeasured,
    NoSampleTime,
    EarlySample,
    /// Only an upper estimate is known, and it is too high to go by.
    LooseEstimate,
    /// How the memory was spread over its nodes is not known.
    UnknownSpread,
    /// Slurm chose the number of nodes, so it may put more tasks on each next time.
    NodeCountNotFixed,
    /// The jobs ask for memory in ways that can't be compared.
    MixedMemoryOptions,
    /// A step ran out of what its own srun line asked for on each node.
    StepLimit {
        bytes: u64,
    },
    WholeNode,
    HugeAllocation {
        bytes: u64,
    },
    /// The allocation that failed would have fitted, so some other limit refused it.
    AllocationWithinLimit {
        bytes: u64,
    },
    /// An srun line asks for its own amount, and would fail in a smaller job.
    SetBySrun,

    /// The files don't say how many of the CPUs each task had.
    UnknownTasks,
    Exclusive,
    FeedsGpus,
    /// With fewer CPUs, more tasks could land on one node and overfill it.
    TasksCouldCrowd,
    /// Slurm gives only the sum over GPUs, and gives 0 for those that it can't measure.
    GpusNotProvedIdle,
}

/// What the lines would have saved the jobs that they were worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Savings {
    pub core_seconds_of_limit: f64,
    pub byte_seconds_of_memory: f64,
    /// Spent on jobs that then ran out.
    pub core_seconds_out_of_time: f64,
    pub core_seconds_out_of_memory: f64,
}
