//! Byte comparisons sixteen at a time. WebAssembly's own `memcmp` goes byte by byte.

use wide::u8x16;

/// A text's first and last eight bytes, and its length, which for most of Slurm's words is all of it.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Fingerprint {
    first: u64,
    last: u64,
    /// The length up to sixteen. Beyond that, a hash of it and of the bytes between, with the top bit set.
    rest: u32,
}

impl PartialEq for Fingerprint {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (self.first ^ other.first) | (self.last ^ other.last) | u64::from(self.rest ^ other.rest) == 0
    }
}

impl Fingerprint {
    #[inline(always)]
    pub fn new(text: &[u8]) -> Self {
        let (first, last) = if text.len() < 8 { (ends(text), 0) } else { (word(text, 0), word(text, text.len() - 8)) };
        if text.len() <= 16 {
            return Self { first, last, rest: text.len() as u32 };
        }
        let mut middle = text.len() as u64;
        let mut at = 8;
        while at + 8 < text.len() {
            middle = mix(middle, word(text, at));
            at += 8;
        }
        Self { first, last, rest: (middle >> 32) as u32 | 1 << 31 }
    }

    /// It needs no text, so a table can grow without visiting them all.
    #[inline(always)]
    pub fn hash(self) -> u64 {
        let hash = mix(mix(self.rest.into(), self.first), self.last);
        // A product's high bits are its best, and a 32-bit table sees only the low ones.
        hash ^ hash >> 32
    }

    /// Whether it holds all of its text, so that equal fingerprints mean equal texts.
    pub fn is_whole(self) -> bool {
        self.rest <= 16
    }
}

#[inline(always)]
pub(super) fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The eight bytes from `at` on, which must be there.
#[inline(always)]
pub fn word(text: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(text[at..at + 8].try_into().unwrap_or_default())
}

#[inline(always)]
pub(super) fn block(text: &[u8], at: usize) -> u8x16 {
    u8x16::from_array(text[at..at + 16].try_into().unwrap_or_default())
}

/// The first and last four bytes. Two texts of one length, up to eight, differ only if these do.
#[inline(always)]
fn ends(text: &[u8]) -> u64 {
    let half = |at: usize| u64::from(u32::from_le_bytes(text[at..at + 4].try_into().unwrap_or_default()));
    match text.len() {
        0 => 0,
        length @ 1..4 => u64::from(text[0]) << 16 | u64::from(text[length / 2]) << 8 | u64::from(text[length - 1]),
        length => half(0) << 32 | half(length - 4),
    }
}

/// For the few bytes of a value.
#[inline(always)]
pub fn are_same(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let Some(mut at) = a.len().checked_sub(8) else { return ends(a) == ends(b) };
    while word(a, at) == word(b, at) {
        if at == 0 {
            return true;
        }
        at = at.saturating_sub(8);
    }
    false
}

/// The numbers in eight bytes such as `16:14:30` or `26-05-02`, all three at once.
#[inline(always)]
pub fn three_pairs(eight: u64, separator: u8) -> Option<[u32; 3]> {
    const SEPARATORS: u64 = u64::from_le_bytes([0, 0, 1, 0, 0, 1, 0, 0]);
    const ONES: u64 = u64::MAX / 0xff;
    // This leaves each digit as its value, and each separator as zero.
    let digits = eight ^ (((ONES ^ SEPARATORS) * u64::from(b'0')) | (SEPARATORS * u64::from(separator)));
    // Adding six takes any byte over nine into its upper half.
    let faults = (digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0) | digits & (SEPARATORS * 0xff);
    // Each byte becomes ten times itself plus the next.
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8);
    (faults == 0).then_some([pairs as u32 & 0xff, (pairs >> 24) as u32 & 0xff, (pairs >> 48) as u32 & 0xff])
}

/// How many bytes both start with.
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
    let Some(last) = text.len().checked_sub(16) else {
        return (0..text.len()).filter(|at| text[*at] == needle).for_each(found);
    };
    // The loop over matches ends at a point that can't be predicted, so it is entered once for 64 bytes.
    let mut start = 0;
    while start < text.len() {
        let part = |offset: usize| {
            // A block that would pass the end is moved back, and the bits of what it repeats are shifted out.
            let at = (start + offset).min(last);
            let back = (start + offset - at).min(16);
            u64::from(block(text, at).simd_eq(u8x16::splat(needle)).to_bitmask() >> back) << offset
        };
        let mut matches = part(0) | part(16) | part(32) | part(48);
        while matches != 0 {
            found(start + matches.trailing_zeros() as usize);
            matches &= matches - 1;
        }
        start += 64;
    }
}

/// How many bytes `text` starts with that are neither control characters nor beyond ASCII.
#[inline]
pub fn plain_prefix(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        let bytes = u8x16::from_array(*block);
        // The mask takes each top bit, which is set beyond ASCII and where the comparison finds a control character.
        let special = (bytes | bytes.min(u8x16::splat(0x1f)).simd_eq(bytes)).to_bitmask();
        if special != 0 {
            return index * 16 + special.trailing_zeros() as usize;
        }
    }
    blocks.len() * 16 + rest.iter().take_while(|byte| (0x20..0x80).contains(*byte)).count()
}

/// How many bytes `text` starts with that are visible ASCII, up to any backtick of a code fence.
pub fn word_length(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        let bytes = u8x16::from_array(*block);
        let is_visible = bytes.max(u8x16::splat(b'!')).min(u8x16::splat(b'~')).simd_eq(bytes).to_bitmask();
        let in_word = is_visible & !bytes.simd_eq(u8x16::splat(b'`')).to_bitmask();
        if in_word != 0xffff {
            return index * 16 + in_word.trailing_ones() as usize;
        }
    }
    blocks.len() * 16 + rest.iter().take_while(|byte| byte.is_ascii_graphic() && **byte != b'`').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agrees_with_a_plain_loop() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in (0..200).cycle().take(4000) {
            let a: Vec<u8> = (0..length).map(|_| b"|ab"[rng.usize(..3)]).collect();
            let mut found = Vec::new();
            each_position(&a, b'|', |at| found.push(at));
            assert_eq!(found, (0..length).filter(|at| a[*at] == b'|').collect::<Vec<_>>());

            let (mut b, changed) = (a.clone(), rng.usize(..=length));
            b.iter_mut().skip(changed).take(1).for_each(|byte| *byte = b'\n');
            assert_eq!((are_same(&a, &b), common_prefix(&a, &b), plain_prefix(&b)), (a == b, changed, changed));
            assert_eq!(word_length(&b), changed);
        }
    }

    #[test]
    fn three_pairs_takes_only_digits_and_the_separator() {
        assert_eq!(three_pairs(word(b"99:08:70", 0), b':'), Some([99, 8, 70]));
        for (place, byte) in (0..8).flat_map(|place| (0..=u8::MAX).map(move |byte| (place, byte))) {
            let mut text = *b"19:00:59";
            text[place] = byte;
            let is_sound = if place % 3 == 2 { byte == b':' } else { byte.is_ascii_digit() };
            assert_eq!(three_pairs(word(&text, 0), b':').is_some(), is_sound, "{text:?}");
        }
    }
}
