//! Why each line of the next request is as it is, or why there is none.

use crate::analysis::advice::thresholds::{MEMORY_HEADROOM, TIME_HEADROOM};
use crate::analysis::advice::{Measured, NextRequest, Obstacle, RanOut, Resource, Why};
use crate::slurm::amount::Per;
use crate::slurm::id::JobId;
use crate::view::format::{counted, readable_duration, readable_size};

pub fn describe(next: &NextRequest) -> Vec<String> {
    let why = &next.why;
    if why.has_mixed_users {
        return vec!["These jobs belong to several users, so no one request suits them. Filter to one user's.".into()];
    }
    if why.time == Some(Why::NotCompleted) && why.memory == Some(Why::NotCompleted) {
        return vec!["Time and memory stay as they are, since only a completed run shows what is needed.".into()];
    }
    let mut sentences = Vec::new();
    for (resource, name, why) in [
        (Resource::Time, "Time", why.time),
        (Resource::Memory, "Memory", why.memory),
        (Resource::Cpus, "CPUs", why.cpus),
        (Resource::Gpus, "GPUs", why.gpus),
    ] {
        if let Some(why) = why {
            sentences.push(format!("{name}: {}.", Wording { next, resource }.reason(why)));
        }
    }
    sentences
}

struct Wording<'a> {
    next: &'a NextRequest,
    resource: Resource,
}

impl Wording<'_> {
    fn reason(&self, why: Why) -> String {
        match why {
            Why::RanOut(ran_out) => self.ran_out(ran_out),
            Why::PartitionMaximum => "the old limit was too short, and this is all that the partition allows".into(),
            Why::Meant => "this is what the script meant to ask for".into(),
            Why::AboveLimit(measured) if self.is_group() => {
                format!("{}, and was not stopped. This fits every job", self.used(measured))
            }
            Why::AboveLimit(measured) => {
                format!("{}, and was not stopped. This is {}", self.used(measured), self.headroom())
            }
            Why::NearLimit(measured) | Why::Oversized(measured) => {
                format!("{}. This is {}", self.used(measured), self.headroom())
            }
            Why::IdleCpus { busy } => format!(
                "on average each task kept {} of its {} busy. Ask for fewer, or tell the program to use more",
                if busy < 0.1 { "under 0.1".into() } else { format!("{busy:.1}") },
                counted(self.next.old.cpus_per_task.unwrap_or(1), "CPU")
            ),
            Why::IdleGpus => "no step was given the other GPUs, and the script did not use them".into(),
            Why::FollowsCut => self.follows_cut().into(),
            Why::Fits(measured) => format!("no change, since {}", self.used(measured)),
            Why::AtLimit { job } => format!(
                "no change. The peak is at the limit, but {} completed, and file cache can fill memory harmlessly",
                self.who(job)
            ),
            Why::NotCompleted => "no change, since only a completed run shows what is needed".into(),
            Why::Withheld { job, obstacle } if self.is_group() => {
                format!("no change, because of job {job}: {}", obstacle_in_words(obstacle))
            }
            Why::Withheld { obstacle, .. } => format!("no change, since {}", obstacle_in_words(obstacle)),
        }
    }

    fn is_group(&self) -> bool {
        self.next.jobs > 1
    }

    fn who(&self, job: JobId) -> String {
        if self.is_group() { format!("job {job}") } else { "it".into() }
    }

    fn amount(&self, amount: u64) -> String {
        if self.resource == Resource::Time { readable_duration(amount as i64) } else { readable_size(amount) }
    }

    fn unit(&self) -> &'static str {
        match self.next.why.memory_per.filter(|_| self.resource == Resource::Memory) {
            Some(Per::Node) => " per node",
            Some(Per::Cpu) => " per CPU",
            Some(Per::Gpu) => " per GPU",
            Some(Per::Job) | None => "",
        }
    }

    fn headroom(&self) -> String {
        let factor = if self.resource == Resource::Time { TIME_HEADROOM } else { MEMORY_HEADROOM };
        format!("that × {factor}, rounded up")
    }

    fn used(&self, measured: Measured) -> String {
        let at_most = if measured.is_upper_estimate { "at most " } else { "" };
        let (used, asked) = (self.amount(measured.used), self.amount(measured.asked));
        format!("{} used {at_most}{used} of {asked}{}", self.who(measured.job), self.unit())
    }

    fn ran_out(&self, ran_out: RanOut) -> String {
        let who = if self.is_group() { counted(ran_out.jobs as u64, "job") } else { "it".into() };
        let probably = if ran_out.is_presumed { " probably" } else { "" };
        let seen = ran_out.seen.map(|seen| format!(" and needed {} by then", self.amount(seen))).unwrap_or_default();
        let event = format!("{who}{probably} ran out at {}{}{seen}", self.amount(ran_out.limit), self.unit());
        match ran_out.room_for {
            Some(job) => format!("{event}. This leaves room for job {job}, which had more"),
            None => format!("{event}, so this is a lower bound and more may be needed"),
        }
    }

    fn follows_cut(&self) -> &'static str {
        match self.resource {
            Resource::Time if self.next.time_seconds.is_none() => "no change, in case it runs slower on fewer CPUs",
            Resource::Time => "this leaves room in case it runs slower on fewer CPUs",
            _ if self.next.cpus_per_task.is_some() => "this keeps enough for the job when it has fewer CPUs",
            _ => "this keeps enough for the job when it has fewer GPUs",
        }
    }
}

/// Follows "no change, since".
fn obstacle_in_words(obstacle: Obstacle) -> String {
    let fixed = match obstacle {
        Obstacle::NoRunTime => "the run time is not in these files",
        Obstacle::ShortRun => "its run was too short to go by",
        Obstacle::Requeued => "it was requeued, and this is only its last attempt",
        Obstacle::Resized => "it was resized while it ran",
        Obstacle::PartlyFailed => "part of it failed, so a full run may need more",
        Obstacle::OneTaskOfArray => "the other tasks of its array may need more. The list suggests a request for all",

        Obstacle::EarlyTimeout => {
            "it was stopped well before its limit. Slurm also sets TIMEOUT when a reservation ends, a budget runs \
             out or an interactive job stops responding"
        }
        Obstacle::IdleTimeout => "it sat idle until its limit. Find what it was waiting for",
        Obstacle::PerhapsIdleTimeout { seconds } => {
            return format!(
                "it shows almost no CPU time, and may have hung. Slurm can miss the time of killed processes, so if \
                 its output shows progress, ask for at least {}",
                readable_duration(seconds as i64)
            );
        }
        Obstacle::TimeMin => "sbatch refuses a limit below its --time-min",
        Obstacle::ShortenedLimit => {
            "with --time-min, Slurm may have given it less than it asked for. Raise --time-min, or remove it"
        }
        Obstacle::EarlySignal => "under a shorter limit, its --signal would come before it had finished",
        Obstacle::OneComponent => "the other components of its job may need longer",
        Obstacle::PartitionTime { seconds } => {
            return format!(
                "its partition allows at most {}. Use another partition, or save checkpoints and resume from them",
                readable_duration(seconds as i64)
            );
        }

        Obstacle::LargestNode { bytes } => {
            return format!(
                "the largest node in its partition has {}. Use a larger node, or spread it over more nodes",
                readable_size(bytes)
            );
        }
        Obstacle::NoNodeCount => "it had several nodes, and these files don't say how many. Add NNodes",
        Obstacle::NoPeak => "peak memory is not in these files",
        Obstacle::OneTaskMeasured => "the peak is for one task of what may be several",
        Obstacle::FirstNodeMeasured => "only the first of its nodes was measured",
        Obstacle::NoSampleTime => "these files don't say when memory was last sampled",
        Obstacle::EarlySample => "memory was last sampled early in the run",
        Obstacle::LooseEstimate => "these files give only a loose upper estimate of its peak",
        Obstacle::UnknownSpread => {
            "these files don't say how much each node had. Raise the --mem… option in the script by a fifth or more"
        }
        Obstacle::NodeCountNotFixed => "Slurm chose the number of nodes, and may put more tasks on each next time",
        Obstacle::MixedMemoryOptions => "the jobs ask for memory in different ways",
        Obstacle::StepLimit { bytes } => {
            return format!(
                "a step ran out of its own {}, and the job had more. Raise or remove the --mem… option on its srun line",
                readable_size(bytes)
            );
        }
        Obstacle::WholeNode => "it had all of a node's memory. Use a larger node, or spread it over more nodes",
        Obstacle::HugeAllocation { bytes } => {
            return format!("it tried to allocate {}. Check the sizes in the program", readable_size(bytes));
        }
        Obstacle::AllocationWithinLimit { bytes } => {
            return format!(
                "the {} that it could not allocate would have fitted. Look for another limit, such as ulimit -v",
                readable_size(bytes)
            );
        }
        Obstacle::SetBySrun => "an srun line asks for its own amount, and would fail in a smaller job",

        Obstacle::UnknownTasks => "these files don't say how many each task had. Most were idle, so add the script",
        Obstacle::Exclusive => "--exclusive takes whole nodes, whatever else is asked for",
        Obstacle::FeedsGpus => "fewer could starve its GPUs, although most were idle on average",
        Obstacle::TasksCouldCrowd => "with fewer, more tasks could land on one node and fill its memory",
        Obstacle::GpusNotProvedIdle => {
            "Slurm's figure is low, but does not prove that a whole GPU was idle. Check with nvidia-smi"
        }
    };
    fixed.into()
}
