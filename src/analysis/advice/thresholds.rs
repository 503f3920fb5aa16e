//! Every threshold that the next request depends on, with its reason.

use crate::slurm::amount::{GIB, MIB};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// Use is sampled every 30 s by default, which misses short spikes, and inputs vary from run to run.
pub const MEMORY_HEADROOM: f64 = 1.2;
/// A slower node or a busy file system can add this much, and a job that times out loses all its work.
pub const TIME_HEADROOM: f64 = 1.25;
/// CPU time gives only an average, and use is seldom level.
pub const CPU_HEADROOM: f64 = 1.25;

/// A shorter run is often a test, and has too few samples to show its real needs.
pub const SHORTEST_RUN_TO_CUT: u64 = 15 * MINUTE;
/// Above half, the headroom and the rounding leave little to gain.
pub const SHARE_WORTH_CUTTING: f64 = 0.5;
/// A program that keeps more than a quarter of its CPUs busy is parallel, and would be slower with fewer.
pub const CPU_SHARE_WORTH_CUTTING: f64 = 0.25;
/// A sample from before this share of the run says nothing of how the run ended.
pub const LATE_SAMPLE_SHARE: f64 = 0.9;

/// Memory is sampled and rounded, so "at the limit" must allow for a little under it.
pub const AT_LIMIT_SHARE: f64 = 0.95;
/// File cache stops at the limit. A peak this far past it is no rounding either, so the limit is not enforced.
pub const ABOVE_LIMIT_SHARE: f64 = 1.05;
/// A capture rounds MaxRAM to 100,000 KiB, so it can be half of that too high.
pub const CAPTURE_ERROR_BYTES: u64 = 50_000 * 1024;
/// Of three nodes or more, the first may have the average share by chance. With this many tasks that is unlikely: the
/// job has filled its nodes.
pub const TASKS_OF_A_FULL_NODE: u64 = 8;
/// Few clusters have a node with more, so a larger allocation is nearly always a bug, such as a wrong array shape.
pub const LARGEST_LIKELY_NODE: u64 = 2048 * GIB;

/// The clock of a limit can include the time that nodes took to boot, which the run time leaves out.
pub const EARLY_TIMEOUT_SHARE: f64 = 0.9;
/// Slurm checks limits every 30 s, and counts them in whole minutes.
pub const EARLY_TIMEOUT_SLACK: u64 = MINUTE;
/// In a shorter run, a program may still be loading.
pub const SHORTEST_RUN_TO_CALL_IDLE: u64 = 5 * MINUTE;
/// Even a program that only copies files uses more than this share of one core.
pub const IDLE_CORES: f64 = 0.01;
/// A job that moves more than this each second is working, whatever its CPU time.
pub const IDLE_BYTES_PER_SECOND: u64 = 100 * 1024;
/// An idle GPU reads 0 or 1 percent.
pub const IDLE_GPU_PERCENT: u64 = 1;

/// Requests up to `up_to` are rounded up to a multiple of `step`, so that they look like what people write.
pub struct Rounding {
    pub up_to: u64,
    pub step: u64,
}

pub const TIME_ROUNDING: &[Rounding] = &[
    Rounding { up_to: HOUR, step: 5 * MINUTE },
    Rounding { up_to: 4 * HOUR, step: 15 * MINUTE },
    Rounding { up_to: 2 * DAY, step: HOUR },
    Rounding { up_to: u64::MAX, step: 6 * HOUR },
];

pub const MEMORY_ROUNDING: &[Rounding] = &[
    Rounding { up_to: 900 * MIB, step: 100 * MIB },
    Rounding { up_to: 4 * GIB, step: GIB / 2 },
    Rounding { up_to: 16 * GIB, step: GIB },
    Rounding { up_to: 128 * GIB, step: 4 * GIB },
    Rounding { up_to: u64::MAX, step: 16 * GIB },
];
