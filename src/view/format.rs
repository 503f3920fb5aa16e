//! Slurm's values as people read them.

use crate::slurm::amount;
use crate::slurm::exit::{Exit, OUT_OF_MEMORY_MARKER, OUTPUT_FILE_MARKER};
use crate::slurm::time::{HOUR, MINUTE, Time};
use crate::slurm::tres::{entries, gpu_entries};
use chrono::{Datelike, Timelike};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// `34.8 GiB`
pub fn readable_size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(5);
    let figure = format!("{:.1}", (bytes as f64 / (1_u64 << (10 * power)) as f64 * 10.0).round() / 10.0);
    format!("{} {}", figure.trim_end_matches(".0"), ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power as usize])
}

/// `1,204`
pub fn with_commas(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

/// `0.25`, `4.5` or `1,204`
pub fn readable_hours(hours: f64) -> String {
    match hours {
        0.0 => "0".into(),
        ..0.005 => "under 0.01".into(),
        ..0.095 => format!("{hours:.2}"),
        ..9.95 => format!("{hours:.1}"),
        _ => with_commas(hours.round() as u64),
    }
}

/// `1 job`, `1,204 jobs`
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(number), if number == 1 { "" } else { "s" })
}

/// A share as a percentage. Only nothing is `0%`.
pub fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.005 => "under 1%".into(),
        0.995..1.0 => "over 99%".into(),
        _ => format!("{:.0}%", share * 100.0),
    }
}

/// The two largest units, rounded: `14 h 55 min`.
pub fn readable_duration(seconds: i64) -> String {
    let rounded = |unit: i64| (seconds + unit / 2) / unit;
    let (count, per_large, large, small) = match seconds {
        ..MINUTE => return format!("{seconds} s"),
        MINUTE..HOUR => (seconds, 60, "min", "s"),
        _ if rounded(MINUTE) < 48 * 60 => (rounded(MINUTE), 60, "h", "min"),
        _ => (rounded(HOUR), 24, "d", "h"),
    };
    match (count / per_large, count % per_large) {
        (whole, 0) => format!("{whole} {large}"),
        (whole, part) => format!("{whole} {large} {part} {small}"),
    }
}

/// One phrase for each resource. `bare_memory_unit` is what `mem` counts when it has no unit.
pub fn readable_tres(list: &str, bare_memory_unit: u64) -> Vec<String> {
    let typed_gpus: u64 = gpu_entries(list).filter(|(kind, _)| kind.is_some()).map(|(_, count)| count).sum();
    let phrase = |(name, count): (&str, &str)| {
        let size = |unit| amount::parse(count, unit).map(readable_size);
        let number = amount::parse(count, 1);
        let known = match name {
            "gres/gpu" if number == Some(typed_gpus) => return None,
            "gres/gpu" => number.map(|n| counted(n, "GPU")),
            "cpu" => number.map(|n| counted(n, "CPU")),
            "node" => number.map(|n| counted(n, "node")),
            "mem" => size(bare_memory_unit),
            "vmem" | "fs/disk" | "gres/gpumem" => size(1).map(|size| format!("{name} {size}")),
            _ => name.strip_prefix("gres/gpu:").map(|kind| format!("{count} × {kind}")),
        };
        Some(known.unwrap_or_else(|| format!("{name} {count}")))
    };
    entries(list).filter_map(phrase).collect()
}

/// Numbered as on Linux for x86 and Arm.
pub fn signal_in_words(signal: u8) -> String {
    let name = match signal {
        1 => "SIGHUP, hang-up",
        2 => "SIGINT, interrupt",
        3 => "SIGQUIT, quit",
        4 => "SIGILL, illegal instruction",
        6 => "SIGABRT, abort",
        7 => "SIGBUS, bus error",
        8 => "SIGFPE, arithmetic error",
        9 => "SIGKILL, killed outright",
        10 => "SIGUSR1",
        11 => "SIGSEGV, segmentation fault",
        12 => "SIGUSR2",
        13 => "SIGPIPE, broken pipe",
        14 => "SIGALRM, alarm",
        15 => "SIGTERM, asked to stop",
        24 => "SIGXCPU, CPU time limit",
        25 => "SIGXFSZ, file size limit",
        _ => return format!("signal {signal}"),
    };
    format!("signal {signal} ({name})")
}

impl Exit {
    pub fn readable(self) -> String {
        match (self.status, self.signal) {
            (status, 0) => format!("exit status {status}"),
            (_, OUT_OF_MEMORY_MARKER) => "Slurm's out-of-memory marker".into(),
            (_, OUTPUT_FILE_MARKER) => "Slurm could not set up the output".into(),
            (_, signal) => signal_in_words(signal),
        }
    }
}

impl Time {
    /// `16:14:30`
    pub fn clock(self) -> String {
        format!("{}:{:02}", self.short_clock(), self.civil().second())
    }

    /// `16:14`
    pub fn short_clock(self) -> String {
        format!("{:02}:{:02}", self.civil().hour(), self.civil().minute())
    }

    /// `May`
    pub fn month(self) -> &'static str {
        MONTHS[self.civil().month0() as usize]
    }

    /// `2 May`
    pub fn day(self) -> String {
        format!("{} {}", self.civil().day(), self.month())
    }

    /// `2 May 2026, 16:14:30`
    pub fn readable(self) -> String {
        format!("{} {}, {}", self.day(), self.civil().year(), self.clock())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readable_rounds_to_two_units() {
        let texts = [0, 58, 205, 3600, 53_689, 7199, 200_000].map(readable_duration);
        assert_eq!(texts, ["0 s", "58 s", "3 min 25 s", "1 h", "14 h 55 min", "2 h", "2 d 8 h"]);
    }
}
