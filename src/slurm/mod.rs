//! Slurm's values as types. All of its value syntax is parsed here and nowhere else.

pub mod amount;
pub mod bytes;
pub mod date;
pub mod duration;
pub mod exit;
pub mod field;
mod field_table;
pub mod hosts;
pub mod id;
pub mod pool;
pub mod state;
pub mod time;
pub mod tres;
pub mod value;

/// Whether `text` is one of Slurm's spellings of "nothing here".
pub fn is_unset(text: &str) -> bool {
    // The last is how sstat prints "no value", 2^64 - 1 milliseconds, for a step that is just starting or ending.
    matches!(text, "" | "(null)" | "N/A" | "Unknown" | "None" | "None assigned" | "*" | "213503982334-14:25:51")
}

/// A run of ASCII digits. Unlike `str::parse`, it takes no sign.
pub fn digits(text: &[u8]) -> Option<u64> {
    // Nineteen digits always fit, so the loop needs no overflow check.
    if text.is_empty() || text.len() > 19 {
        return None;
    }
    text.iter().try_fold(0, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0')))
}

/// Splits off the digits that `text` starts with.
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

pub fn small_number(text: &str) -> Option<u32> {
    digits(text.as_bytes())?.try_into().ok()
}
