//! Byte comparisons sixteen at a time. WebAssembly's own `memcmp` goes byte by byte.

use wide::u8x16;

/// A text's length and its first and last eight bytes, which for most of Slurm's words is all of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Outline {
    words: [u64; 2],
    length: u32,
}

impl Outline {
    /// With a hash of the whole text.
    #[inline(always)]
    pub fn of(text: &[u8]) -> (Self, u64) {
        let words = match text.first_chunk().zip(text.last_chunk()) {
            Some((first, last)) => [*first, *last].map(u64::from_le_bytes),
            None => [ends(text), 0],
        };
        let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut hash = mix(mix(text.len() as u64, words[0]), words[1]);
        if text.len() > 16 {
            hash = text[8..].as_chunks().0.iter().fold(hash, |hash, word| mix(hash, u64::from_le_bytes(*word)));
        }
        // A product's high bits are its best, and a 32-bit table sees only the low ones.
        (Self { words, length: text.len() as u32 }, hash ^ hash >> 32)
    }

    pub fn is_whole(self) -> bool {
        self.length <= 16
    }
}

/// The first and last four bytes. Two texts of one length, up to eight, differ only if these do.
#[inline(always)]
fn ends(text: &[u8]) -> u64 {
    match (text.first_chunk(), text.last_chunk(), text) {
        (Some(first), Some(last), _) => {
            u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
        }
        (.., []) => 0,
        _ => u64::from(text[0]) << 16 | u64::from(text[text.len() / 2]) << 8 | u64::from(text[text.len() - 1]),
    }
}

/// For the few bytes of a value.
#[inline(always)]
pub fn are_same(a: &[u8], b: &[u8]) -> bool {
    let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    a.len() == b.len()
        && match a.last_chunk().zip(b.last_chunk()) {
            Some((x, y)) => {
                word(x) == word(y) && a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(x, y)| word(x) == word(y))
            }
            None => ends(a) == ends(b),
        }
}

pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut same = 0;
    for (x, y) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let equal = u8x16::from_array(*x).simd_eq(u8x16::from_array(*y)).to_bitmask();
        if equal != 0xffff {
            return same + equal.trailing_ones() as usize;
        }
        same += 16;
    }
    same + a[same..].iter().zip(&b[same..]).take_while(|(x, y)| x == y).count()
}

/// Calls `found` with each position of `needle`. Beats `memchr` when matches are a few bytes apart.
#[inline(always)]
pub fn each_position(text: &[u8], needle: u8, mut found: impl FnMut(usize)) {
    let (blocks, rest) = text.as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        let mut matches = u8x16::from_array(*block).simd_eq(u8x16::splat(needle)).to_bitmask();
        while matches != 0 {
            found(index * 16 + matches.trailing_zeros() as usize);
            matches &= matches - 1;
        }
    }
    for (index, _) in rest.iter().enumerate().filter(|(_, byte)| **byte == needle) {
        found(blocks.len() * 16 + index);
    }
}

/// How many bytes `text` starts with that are neither control characters nor beyond ASCII.
#[inline]
pub fn plain_prefix(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        let bytes = u8x16::from_array(*block);
        let special = (bytes | bytes.min(u8x16::splat(0x1f)).simd_eq(bytes)).to_bitmask();
        if special != 0 {
            return index * 16 + special.trailing_zeros() as usize;
        }
    }
    blocks.len() * 16 + rest.iter().take_while(|byte| (0x20..0x80).contains(*byte)).count()
}
