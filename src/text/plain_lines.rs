//! Recognises lines that differ only in their digits, as nearly all the lines of a large log do.

use super::bytes::{block, mix};
use wide::u8x16;

/// A log's loop prints a few kinds of line, each with numbers of a few lengths.
const SLOTS: usize = 1 << 13;
/// A short file gains nothing, and there may be thousands of them.
const LINES_BEFORE_USE: u32 = 1000;

/// A hash of a line with each digit taken as 0, so the same for `step 17 loss 0.31` and `step 18 loss 0.29`.
#[derive(Clone, Copy, PartialEq)]
struct LineHash(u64);

impl LineHash {
    /// `None` for a line that is too short to be worth it.
    fn new(line: &str) -> Option<Self> {
        let line = line.as_bytes();
        let last = line.len().checked_sub(16)?;
        // Two hashes, since the processor can work on both at once.
        let (mut low, mut high, mut at) = (line.len() as u64, 0, 0);
        while at < line.len() {
            let bytes = block(line, at.min(last));
            let values = bytes - u8x16::splat(b'0');
            let is_digit = values.min(u8x16::splat(9)).simd_eq(values);
            let masked = u128::from_le_bytes((bytes - (values & is_digit)).to_array());
            (low, high) = (mix(low, masked as u64), mix(high, (masked >> 64) as u64));
            at += 16;
        }
        // An empty slot holds 0.
        Some(Self(mix(low, high) | 1))
    }

    fn slot(self) -> usize {
        (self.0 >> 32) as usize % SLOTS
    }
}

/// The lines in which a search found nothing, so that it need not be made again in lines like them.
#[derive(Default)]
pub struct PlainLines {
    count: u32,
    slots: Vec<LineHash>,
}

impl PlainLines {
    pub fn contains(&self, line: &str) -> bool {
        !self.slots.is_empty() && LineHash::new(line).is_some_and(|hash| self.slots[hash.slot()] == hash)
    }

    pub fn insert(&mut self, line: &str) {
        if self.count < LINES_BEFORE_USE {
            self.count += 1;
        } else if let Some(hash) = LineHash::new(line) {
            self.slots.resize(SLOTS, LineHash(0));
            self.slots[hash.slot()] = hash;
        }
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.slots.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digits_may_differ() {
        let line = "epoch 17 loss=0.31 and some words after 09";
        let mut plain = PlainLines::default();
        (0..=LINES_BEFORE_USE).for_each(|_| plain.insert(line));
        for (place, byte) in (0..line.len()).flat_map(|place| (0..128).map(move |byte| (place, byte))) {
            let mut other = line.as_bytes().to_vec();
            let old = std::mem::replace(&mut other[place], byte);
            let is_alike = old == byte || (old.is_ascii_digit() && byte.is_ascii_digit());
            assert_eq!(plain.contains(str::from_utf8(&other).unwrap()), is_alike, "{place} {byte}");
        }
    }
}
