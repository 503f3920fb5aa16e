//! Every threshold that a finding depends on, with its reason.

use crate::slurm::time::MINUTE;

// Findings and the next request must agree on these.
pub use super::advice::thresholds::{
    AT_LIMIT_SHARE, IDLE_GPU_PERCENT, SHARE_WORTH_CUTTING, SHORTEST_RUN_TO_CUT, TIME_HEADROOM,
};

/// A job that fails this soon has not reached its real work.
pub const DIED_AT_ONCE_SECONDS: i64 = 5;
/// A shorter wait is one pass of the scheduler, and needs no explaining.
pub const NOTABLE_WAIT: i64 = MINUTE;
/// In a shorter run, loading and starting up outweigh the work.
pub const SHORTEST_RUN_TO_JUDGE: i64 = 5 * MINUTE;
/// With fewer, one busy core is a fair share of the allocation.
pub const MANY_CORES: u64 = 4;
/// What a single thread gives, allowing for waits on I/O and for helper threads.
pub const ONE_CORE: std::ops::RangeInclusive<f64> = 0.7..=1.3;
/// Below this share of its CPUs, a job would queue less and cost less with fewer.
pub const LOW_CPU_SHARE: f64 = 0.25;
/// Fewer samples than this can rise in a row by chance.
pub const SAMPLES_FOR_A_TREND: usize = 6;
/// Growth under this share of the allocation, over the later half of the samples, is noise.
pub const CLIMB_SHARE: f64 = 0.02;

/// The chance of reporting anything at all about failures that in truth share nothing.
pub const FALSE_ALARM_RATE: f64 = 0.01;
/// Among many jobs a slight difference is no accident, but neither is it a lead.
pub const LEAST_FAILURE_RATIO: f64 = 2.0;

/// A job that has done nothing for this long may be hung. Start-up and checkpoints pause for less.
pub const STALL_SECONDS: i64 = 3 * MINUTE;
/// A heartbeat or a monitor beside a hung program uses less than this share of a core, and writes less than this.
pub const STALL_CORES: f64 = 0.005;
pub const STALL_BYTES_PER_SECOND: f64 = 1000.0;
