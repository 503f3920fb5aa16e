//! The values of sbatch's options. They differ from what Slurm prints: `10:00` is ten minutes, and `1.5G` is refused.

use crate::slurm::amount::{GIB, KIB, MIB};
use crate::slurm::time::{DAY, HOUR, MINUTE};
use crate::slurm::{small_number, split_digits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeLimit {
    Seconds(i64),
    Unlimited,
}

/// `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, rounded up to a whole minute. Zero means no limit.
pub fn time_limit(text: &str) -> Option<TimeLimit> {
    if ["-1", "infinite", "unlimited"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return Some(TimeLimit::Unlimited);
    }
    let number = |part: &str| small_number(part).map(i64::from);
    let numbers = |clock: &str| clock.split(':').map(number).collect::<Option<Vec<i64>>>();
    let seconds = match text.split_once('-') {
        Some((days, "")) => number(days)? * DAY,
        Some((days, clock)) => {
            let within_day = match numbers(clock)?[..] {
                [hours] => hours * HOUR,
                [hours, minutes] => hours * HOUR + minutes * MINUTE,
                [hours, minutes, seconds] => hours * HOUR + minutes * MINUTE + seconds,
                _ => return None,
            };
            number(days)? * DAY + within_day
        }
        None => match numbers(text)?[..] {
            [minutes] => minutes * MINUTE,
            [minutes, seconds] => minutes * MINUTE + seconds,
            [hours, minutes, seconds] => hours * HOUR + minutes * MINUTE + seconds,
            _ => return None,
        },
    };
    if seconds == 0 {
        return Some(TimeLimit::Unlimited);
    }
    Some(TimeLimit::Seconds((seconds + MINUTE - 1) / MINUTE * MINUTE))
}

/// A whole number with `K`, `M`, `G` or `T` in either case, and maybe `B`. A bare number is megabytes.
pub fn memory_bytes(text: &str) -> Option<u64> {
    let (number, unit) = split_digits(text.strip_prefix('+').unwrap_or(text));
    let unit = match unit.to_ascii_uppercase().as_str() {
        "K" | "KB" => KIB,
        "" | "M" | "MB" => MIB,
        "G" | "GB" => GIB,
        "T" | "TB" => 1024 * GIB,
        _ => return None,
    };
    number.parse::<u64>().ok()?.checked_mul(unit)?.checked_next_multiple_of(MIB)
}

pub fn count(text: &str) -> Option<u64> {
    small_number(text.strip_prefix('+').unwrap_or(text)).map(u64::from)
}

/// The fewest nodes that `4`, `2-4`, `2,4,8` or `1k` allows.
pub fn node_count(text: &str) -> Option<u64> {
    let one = |part: &str| match part.strip_suffix(['k', 'K']) {
        Some(thousands) => Some(count(thousands)? * 1024),
        None => count(part),
    };
    let counts = text.split(['-', ',', ':']).map(one).collect::<Option<Vec<u64>>>()?;
    counts.first().copied()
}

/// `2` or `a100:2`, as the `--gpus` options take it. A list adds up.
pub fn gpu_count(text: &str) -> Option<u64> {
    text.split(',').map(|item| count(item.rsplit(':').next()?)).sum()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArraySize {
    pub tasks: u64,
    /// How many may run at once.
    pub throttle: Option<u64>,
}

/// `0-11`, `1,3,5` or `1-9:2`, maybe with `%4`.
pub fn array_size(text: &str) -> Option<ArraySize> {
    let (ranges, throttle) = match text.split_once('%') {
        Some((ranges, throttle)) => (ranges, Some(count(throttle)?)),
        None => (text, None),
    };
    let mut tasks = 0;
    for range in ranges.split(',').filter(|range| !range.is_empty()) {
        let range = range.trim_matches(['[', ']']);
        let (range, step) = range.split_once(':').unwrap_or((range, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        tasks += count(last)?.checked_sub(count(first)?)?.checked_div(count(step)?)? + 1;
    }
    Some(ArraySize { tasks, throttle })
}

/// The form that an option's value must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Time,
    Memory,
    Count,
    Nodes,
    Array,
    MailType,
    Hint,
    Gres,
    Distribution,
    /// Free text, or a value that only the cluster can judge.
    Other,
}

pub fn kind(option: &str) -> ValueKind {
    match option {
        "time" | "time-min" => ValueKind::Time,
        "mem" | "mem-per-cpu" | "mem-per-gpu" | "tmp" => ValueKind::Memory,
        "ntasks" | "cpus-per-task" | "cpus-per-gpu" | "ntasks-per-node" | "tasks-per-node" | "ntasks-per-gpu" => {
            ValueKind::Count
        }
        "nodes" => ValueKind::Nodes,
        "array" => ValueKind::Array,
        "mail-type" => ValueKind::MailType,
        "hint" => ValueKind::Hint,
        "gres" => ValueKind::Gres,
        "distribution" => ValueKind::Distribution,
        _ => ValueKind::Other,
    }
}

pub fn is_valid(option: &str, value: &str) -> bool {
    const MAIL_TYPES: &str = "NONE ALL BEGIN END FAIL REQUEUE INVALID_DEPEND STAGE_OUT ARRAY_TASKS TIME_LIMIT \
        TIME_LIMIT_90 TIME_LIMIT_80 TIME_LIMIT_50";
    const DISTRIBUTIONS: [&str; 8] = ["block", "cyclic", "arbitrary", "hostfile", "plane", "pack", "nopack", "*"];
    const HINTS: [&str; 4] = ["compute_bound", "memory_bound", "multithread", "nomultithread"];
    match kind(option) {
        ValueKind::Time => time_limit(value).is_some(),
        ValueKind::Memory => memory_bytes(value).is_some(),
        ValueKind::Count => count(value).is_some_and(|count| count > 0),
        ValueKind::Nodes => node_count(value).is_some(),
        ValueKind::Array => array_size(value).is_some(),
        // One known type is enough for sbatch.
        ValueKind::MailType => {
            value.split(',').any(|given| MAIL_TYPES.split(' ').any(|known| known.eq_ignore_ascii_case(given)))
        }
        ValueKind::Hint => value.split(',').all(|given| HINTS.iter().any(|known| known.eq_ignore_ascii_case(given))),
        ValueKind::Gres => !value.starts_with("gpu="),
        ValueKind::Distribution => DISTRIBUTIONS.iter().any(|known| value.to_ascii_lowercase().starts_with(known)),
        ValueKind::Other => true,
    }
}
