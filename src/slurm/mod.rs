//! Slurm's values as types. All of its value syntax is parsed here and nowhere else.

pub mod amount;
pub mod date;
pub mod dependency;
pub mod duration;
pub mod exit;
pub mod field;
mod field_table;
pub mod hosts;
pub mod id;
pub mod node_state;
pub mod pool;
pub mod reason;
pub mod sbatch;
pub mod state;
pub mod time;
pub mod tres;
pub mod value;
pub mod workflow;

/// Slurm's spellings of "nothing here". The last is sstat's, 2^64 - 1 ms, for a step that is starting or ending.
const UNSET: [&str; 8] = ["", "(null)", "N/A", "Unknown", "None", "None assigned", "*", "213503982334-14:25:51"];

/// Any number of this many digits fits in a `u64`.
const MAX_DIGITS: usize = 19;

pub fn is_unset(text: &str) -> bool {
    UNSET.contains(&text)
}

/// The number that `text` starts with, and how many digits it has. Past `MAX_DIGITS`, the number means nothing.
#[inline(always)]
pub fn leading_digits(text: &[u8]) -> (u64, usize) {
    let (mut number, mut width) = (0_u64, 0);
    while let Some(digit @ 0..10) = text.get(width).map(|byte| byte.wrapping_sub(b'0')) {
        number = number.wrapping_mul(10).wrapping_add(digit.into());
        width += 1;
    }
    (number, width)
}

/// A run of ASCII digits. Unlike `str::parse`, it takes no sign.
pub fn digits(text: &[u8]) -> Option<u64> {
    let (number, width) = leading_digits(text);
    (width == text.len() && (1..=MAX_DIGITS).contains(&width)).then_some(number)
}

/// Splits off the digits that `text` starts with.
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The number that `text` starts with, if it is small enough for an id, and the rest.
#[inline]
pub fn split_number(text: &str) -> Option<(u32, &str)> {
    let (number, width) = leading_digits(text.as_bytes());
    if !(1..=MAX_DIGITS).contains(&width) {
        return None;
    }
    Some((u32::try_from(number).ok()?, &text[width..]))
}

/// A run of digits that is small enough for an id.
pub fn small_number(text: &str) -> Option<u32> {
    digits(text.as_bytes())?.try_into().ok()
}
