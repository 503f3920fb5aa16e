//! Finds the few lines of a program's output that are worth a closer look.

use super::log::Clue;
use crate::slurm::state::State;
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::sync::LazyLock;

/// Something worth a closer look in a line of prose.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Record,
    /// A step or a state, as in a table's row.
    Row,
    Message,
    OomKill,
    Clue(Clue),
}

const MARKS: &[(&str, Mark)] = &[
    ("JobId=", Mark::Record),
    (".batch", Mark::Row),
    (".extern", Mark::Row),
    ("*** JOB ", Mark::Message),
    ("*** STEP ", Mark::Message),
    ("oom-kill event", Mark::OomKill),
    ("oom_kill event", Mark::OomKill),
    ("CUDA out of memory", Mark::Clue(Clue::GpuMemory)),
    ("CUDA error: out of memory", Mark::Clue(Clue::GpuMemory)),
    ("CUDA_ERROR_OUT_OF_MEMORY", Mark::Clue(Clue::GpuMemory)),
    ("HIP out of memory", Mark::Clue(Clue::GpuMemory)),
    ("uota exceeded", Mark::Clue(Clue::Quota)),
    ("No space left on device", Mark::Clue(Clue::DiskFull)),
    ("xceeded job memory limit", Mark::Clue(Clue::MemoryLimit)),
    ("exceeded memory limit", Mark::Clue(Clue::MemoryLimit)),
    ("Traceback (most recent call last)", Mark::Clue(Clue::Traceback)),
    ("while loading shared libraries", Mark::Clue(Clue::MissingLibrary)),
    ("command not found", Mark::Clue(Clue::CommandNotFound)),
    ("Segmentation fault", Mark::Clue(Clue::Crash)),
    ("Illegal instruction", Mark::Clue(Clue::Crash)),
    ("Permission denied", Mark::Clue(Clue::PermissionDenied)),
    ("No such file or directory", Mark::Clue(Clue::MissingFile)),
];

/// No mark is shorter than six bytes, so every mark covers four bytes that start at a multiple of three.
const STRIDE: usize = 3;
const SIEVE_BITS: u32 = 15;

fn all() -> impl Iterator<Item = (&'static str, Mark)> {
    MARKS.iter().copied().chain(State::ALL.iter().map(|state| (state.name(), Mark::Row)))
}

#[inline(always)]
fn place_in_sieve(bytes: &[u8]) -> usize {
    let word = bytes.first_chunk().map_or(0, |four| u32::from_le_bytes(*four));
    (word.wrapping_mul(0x9e37_79b1) >> (32 - SIEVE_BITS)) as usize
}

/// The searcher has no SIMD under WebAssembly. This turns most lines away at five times its speed.
fn may_be_in(line: &str) -> bool {
    static SIEVE: LazyLock<Vec<bool>> = LazyLock::new(|| {
        let mut sieve = vec![false; 1 << SIEVE_BITS];
        for (text, _) in all() {
            (0..STRIDE).for_each(|start| sieve[place_in_sieve(&text.as_bytes()[start..])] = true);
        }
        sieve
    });
    let (sieve, mut rest) = (&SIEVE[..1 << SIEVE_BITS], line.as_bytes());
    while rest.len() > STRIDE && !sieve[place_in_sieve(rest)] {
        rest = &rest[STRIDE..];
    }
    rest.len() > STRIDE
}

/// Each mark in `line`, with where it starts.
pub fn find(line: &str) -> Vec<(usize, Mark)> {
    static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(all().map(|(text, _)| text)).ok()
    });
    let Some(searcher) = may_be_in(line).then(|| SEARCHER.as_ref()).flatten() else { return Vec::new() };
    let mark = |index: usize| MARKS.get(index).map_or(Mark::Row, |(_, mark)| *mark);
    searcher.find_iter(line).map(|found| (found.start(), mark(found.pattern().as_usize()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_lets_every_mark_through_wherever_it_stands() {
        for (text, _) in all() {
            assert!((0..STRIDE).all(|indent| may_be_in(&(" ".repeat(indent) + text))), "{text}");
        }
        assert!(!may_be_in("step 12: loss=0.31"));
    }
}
