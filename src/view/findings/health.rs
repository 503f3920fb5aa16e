//! How a running job is getting on.

use super::Finding;
use crate::analysis::findings::health::Health;
use crate::slurm::state::Stage;
use crate::slurm::time::{HOUR, MINUTE};
use crate::view::format::{readable_duration, readable_size};
use crate::view::job::JobView;
use crate::view::words::command_id;

pub fn describe(health: &Health, job: &JobView) -> Finding {
    match health {
        Health::Stalled { since, seconds, has_idle_gpus } => {
            let gpus = if *has_idle_gpus { "The GPU samples show no work in that time either." } else { "" };
            let (clock, length) = (since.short_clock(), readable_duration(*seconds));
            if job.latest.stage == Stage::Ended {
                return Finding::new(
                    "Hung",
                    format!("It used no CPU and did no I/O for its last {length}, from {clock}."),
                )
                .detail(gpus)
                .next("Look at where its log stops. More time will not help.");
            }
            Finding::new("Hung", format!("Every sample of the last {length} shows it doing nothing."))
                .headline(format!("No CPU or I/O since {clock}: it may be hung."))
                .detail(gpus)
                .next("Look at where its log stops. If it is not waiting on purpose, cancel it:")
                .command(format!("scancel {}", command_id(job.summary.id)))
        }
        Health::MemoryFilling { bytes_per_second, seconds_left, full_at } => {
            let left = readable_duration(((seconds_left + MINUTE / 2) / MINUTE).max(1) * MINUTE);
            let limit = job.latest.resources.memory_bytes.map(readable_size).unwrap_or_default();
            let hourly = readable_size((bytes_per_second * HOUR as f64) as u64);
            let text = format!(
                "At {hourly} an hour, it reaches its {limit} limit around {} on {}.",
                full_at.short_clock(),
                full_at.day()
            );
            Finding::new("Memory", text)
                .headline(format!("Memory fills in about {left}."))
                .detail("If the growth is only file cache, it will level off.")
                .next("Save its progress before then.")
        }
        Health::NearTimeLimit { seconds_left } => {
            Finding::new("Time", format!("It has {} of its time limit left.", readable_duration(*seconds_left)))
                .next("Only an administrator can extend a running job.")
        }
    }
}
