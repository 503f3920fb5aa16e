//! Says which readers may want a line, so that the rest need not be asked. Readers are named by their place in the list.

use super::reader::Mark;
use super::readers;
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::sync::LazyLock;

pub static CUES: LazyLock<Cues> = LazyLock::new(Cues::new);

/// No mark is shorter than six bytes, so every mark covers four bytes that start at a multiple of three.
const STRIDE: usize = 3;
const SIEVE_BITS: u32 = 15;
const SIEVE_SIZE: usize = 1 << SIEVE_BITS;

pub struct Cues {
    /// For each byte, the readers whose lines may start with it.
    by_first_byte: Vec<Vec<usize>>,
    /// Each mark, with its reader.
    marks: Vec<(usize, &'static str)>,
    searcher: Option<AhoCorasick>,
    /// Whether any mark has four bytes with this hash near its start.
    sieve: Vec<bool>,
}

#[inline(always)]
fn hash_of_four(bytes: &[u8]) -> usize {
    let word = bytes.first_chunk().map_or(0, |four| u32::from_le_bytes(*four));
    (word.wrapping_mul(0x9e37_79b1) >> (32 - SIEVE_BITS)) as usize
}

impl Cues {
    fn new() -> Self {
        let readers = readers::all();
        let readers_for = |byte| (0..readers.len()).filter(|reader| readers[*reader].may_start_with(byte)).collect();
        let mut marks = Vec::new();
        let mut sieve = vec![false; SIEVE_SIZE];
        for (place, reader) in readers.iter().enumerate() {
            for text in reader.marks() {
                marks.push((place, text));
                for start in 0..STRIDE {
                    sieve[hash_of_four(&text.as_bytes()[start..])] = true;
                }
            }
        }
        let searcher =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(marks.iter().map(|(_, text)| text));
        Self { by_first_byte: (0..=u8::MAX).map(readers_for).collect(), searcher: searcher.ok(), marks, sieve }
    }

    pub fn readers_for_start(&self, text: &str) -> &[usize] {
        match text.bytes().next() {
            Some(byte) => &self.by_first_byte[usize::from(byte)],
            None => &[],
        }
    }

    /// Each mark in `line`, with its reader.
    pub fn marks_in(&self, line: &str) -> Vec<(usize, Mark)> {
        let mut marks = Vec::new();
        if self.may_have_mark(line)
            && let Some(searcher) = &self.searcher
        {
            for found in searcher.find_overlapping_iter(line) {
                let (reader, text) = self.marks[found.pattern().as_usize()];
                marks.push((reader, Mark { text, at: found.start() }));
            }
        }
        marks
    }

    /// The searcher has no SIMD under WebAssembly. This turns most lines away at five times its speed.
    fn may_have_mark(&self, line: &str) -> bool {
        let sieve = &self.sieve[..SIEVE_SIZE];
        let mut rest = line.as_bytes();
        while rest.len() > STRIDE && !sieve[hash_of_four(rest)] {
            rest = &rest[STRIDE..];
        }
        rest.len() > STRIDE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mark_is_found_wherever_it_stands() {
        for (reader, text) in &CUES.marks {
            assert!(!text.contains(|c: char| c.is_ascii_digit()), "`PlainLines` would hide {text}");
            for indent in 0..STRIDE {
                let found = CUES.marks_in(&("~".repeat(indent) + text));
                assert!(found.iter().any(|(owner, mark)| owner == reader && mark.at == indent), "{text}");
            }
        }
        assert!(!CUES.may_have_mark("step 12: loss=0.31"));
    }
}
