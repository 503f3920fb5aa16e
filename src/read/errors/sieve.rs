//! Turns away, at little cost, the lines that cannot be errors. That is nearly every line of a large log.
//!
//! aho-corasick has no SIMD under WebAssembly, so this looks up four bytes at every other place in a table instead.

use super::{shape, signatures, traceback};
use std::sync::LazyLock;

/// No needle is shorter than five bytes, so each covers four bytes that start at an even place in the line.
const STRIDE: usize = 2;
const TABLE_BITS: u32 = 15;

/// A needle, and where in it the four bytes that lead to it start.
struct Probe {
    slot: usize,
    needle: &'static str,
    offset: usize,
}

struct Sieve {
    /// For each slot, one more than the place of its first probe, or 0 if it has none.
    table: Vec<u16>,
    /// In the order of their slots.
    probes: Vec<Probe>,
}

/// Text that every line of interest has. A needle that holds a shorter one is left out.
fn needles() -> Vec<&'static str> {
    let patterns =
        signatures::all().flat_map(|signature| signature.patterns).map(|pattern| signatures::needle(pattern));
    let words = || shape::ALARM_WORDS.iter().chain(shape::COMPLAINTS).chain(traceback::MARKERS).copied();
    words().chain(patterns.filter(|needle| !words().any(|word| needle.contains(word)))).collect()
}

static SIEVE: LazyLock<Sieve> = LazyLock::new(|| {
    let mut probes = Vec::new();
    for needle in needles() {
        for (offset, four) in needle.as_bytes().array_windows().take(STRIDE).enumerate() {
            probes.push(Probe { slot: slot(*four), needle, offset });
        }
    }
    probes.sort_by_key(|probe| probe.slot);
    let mut table = vec![0; 1 << TABLE_BITS];
    for (place, probe) in probes.iter().enumerate().rev() {
        table[probe.slot] = place as u16 + 1;
    }
    Sieve { table, probes }
});

/// The same for upper and lower case.
#[inline(always)]
fn slot(four: [u8; 4]) -> usize {
    let folded = u32::from_le_bytes(four) | 0x2020_2020;
    (folded.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize
}

/// Where the first needle in `line` starts.
pub fn find(line: &str) -> Option<usize> {
    let sieve = &*SIEVE;
    let table = &sieve.table[..1 << TABLE_BITS];
    let line = line.as_bytes();
    let mut rest = line;
    while let Some(four) = rest.first_chunk() {
        let first_probe = table[slot(*four)];
        if first_probe != 0
            && let Some(start) = confirm(&sieve.probes[usize::from(first_probe) - 1..], line, line.len() - rest.len())
        {
            return Some(start);
        }
        rest = &rest[STRIDE..];
    }
    None
}

/// Tries the needles of the first probe's slot at `place`. Inlined, it would take the registers of the loop in `find`.
#[inline(never)]
fn confirm(probes: &[Probe], line: &[u8], place: usize) -> Option<usize> {
    for probe in probes.iter().take_while(|probe| probe.slot == probes[0].slot) {
        let Some(start) = place.checked_sub(probe.offset) else { continue };
        let end = start + probe.needle.len();
        let Some(found) = line.get(start..end) else { continue };
        // Four bytes near the start have matched already, so the end is what tells soonest.
        let has_same_end = found.last().map(u8::to_ascii_lowercase) == probe.needle.as_bytes().last().copied();
        if !has_same_end
            || !found.iter().zip(probe.needle.bytes()).all(|(found, wanted)| found.to_ascii_lowercase() == wanted)
        {
            continue;
        }
        if probe.needle != "error" || !is_metric(&line[end..]) {
            return Some(start);
        }
    }
    None
}

/// Whether what follows "error" makes it a measurement: `mean_error=0.31`, `error: 1.2e-3`.
fn is_metric(after: &[u8]) -> bool {
    let value = after.iter().position(|byte| !b" :=-".contains(byte)).map_or(&[][..], |start| &after[start..]);
    let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0 && (after[0] == b'=' || matches!(value[digits..], [b'.', b'0'..=b'9', ..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_needle_gets_through_wherever_it_stands() {
        for needle in needles() {
            assert!(!needle.contains(|c: char| c.is_ascii_digit()), "`PlainLines` would hide {needle}");
            for indent in 0..STRIDE {
                assert!(find(&("~".repeat(indent) + &needle.to_uppercase())).is_some(), "{needle}");
            }
        }
    }

    #[test]
    fn measurements_are_turned_away() {
        assert_eq!(find("[2026-01-01T00:00:00] rank 3 step 12 loss=0.31 mean_error=0.2 lr=3e-4 tokens/s=812"), None);
        assert_eq!(find("epoch 3 mean absolute error: 0.87"), None);
        assert_eq!(find("Error: 12 atoms overlap"), Some(0));
    }
}
