//! Reads from a cause how much of the node's memory the job needed.

use super::LogCause;
use crate::analysis::advice::LogMemory;
use crate::read::errors::signatures::{ALLOCATION, KILLED, R_VECTOR};
use crate::read::errors::{CauseKind, Role};

/// A step's limit can differ from its job's by this factor, which is still far from the 1024 between KiB and bytes.
const LIMITS_DIFFER_BY: u64 = 16;

impl LogCause {
    /// What the cause says of `--mem`, if more of it is the cure. `limit_bytes` is the job's memory on one node.
    pub fn memory_need(&self, limit_bytes: Option<u64>) -> Option<LogMemory> {
        let quote = self.quote.as_written().to_ascii_lowercase();
        if *self.signature == ALLOCATION || *self.signature == R_VECTOR {
            return Some(LogMemory::AllocationFailed { wanted_bytes: wanted_bytes(&quote) });
        }
        let is_kill = self.signature.role == Role::Kill || *self.signature == KILLED;
        if !is_kill || self.kind != CauseKind::Memory || !self.is_certain {
            return None;
        }
        Some(LogMemory::Killed { used_bytes: limit_bytes.and_then(|limit| used_bytes(&quote, limit)) })
    }
}

/// `exceeded memory limit (41943040 > 16777216)` is in KiB in old releases and in bytes in new ones. The second
/// figure is the limit, so it shows which.
fn used_bytes(quote: &str, limit_bytes: u64) -> Option<u64> {
    let (_, figures) = quote.split_once("exceeded memory limit (")?;
    let (used, limit) = figures.split_once(')')?.0.split_once(" > ")?;
    let (used, limit): (u64, u64) = (used.parse().ok()?, limit.parse().ok()?);
    let plausible = limit_bytes / LIMITS_DIFFER_BY..=limit_bytes.saturating_mul(LIMITS_DIFFER_BY);
    let unit = [1, 1024].into_iter().find(|unit| plausible.contains(&limit.saturating_mul(*unit)))?;
    used.checked_mul(unit)
}

/// The first size after the word "allocate": `Unable to allocate 74.5 GiB`, `cannot allocate vector of size 6.0 Gb`.
fn wanted_bytes(quote: &str) -> Option<u64> {
    let (_, request) = quote.split_once("allocat")?;
    let words: Vec<&str> = request.split_whitespace().collect();
    words.array_windows().find_map(|[number, unit]| {
        let number: f64 = number.parse().ok()?;
        let unit_bytes: u64 = match unit.trim_end_matches(|c: char| c.is_ascii_punctuation()) {
            "bytes" => 1,
            "kib" | "kb" => 1 << 10,
            "mib" | "mb" => 1 << 20,
            "gib" | "gb" => 1 << 30,
            "tib" | "tb" => 1 << 40,
            "pib" => 1 << 50,
            "eib" => 1 << 60,
            _ => return None,
        };
        Some((number * unit_bytes as f64) as u64)
    })
}
