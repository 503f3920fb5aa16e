//! Masks what differs between jobs that failed in the same way.

use crate::read::errors::without_prefix;

/// The quote on one line, without its rank or time, and with `…` for each number, path and host.
///
/// `[rank3]: ValueError: loss is NaN at step 135` gives `ValueError: loss is NaN at step …`. The result is still the
/// user's text.
pub fn fingerprint(quote: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for word in quote.lines().flat_map(|line| without_prefix(line).split_whitespace()) {
        let masked = mask(word);
        // `2.00 GiB` and `512.00 MiB` are the same failure.
        let is_unit = matches!(
            word.trim_end_matches(|c: char| c.is_ascii_punctuation()),
            "bytes" | "KiB" | "MiB" | "GiB" | "TiB" | "Kb" | "Mb" | "Gb" | "KB" | "MB" | "GB"
        );
        let follows_mask = words.last().is_some_and(|last| last.ends_with('…'));
        if !(follows_mask && (is_unit || masked == "…")) {
            words.push(masked);
        }
    }
    words.join(" ")
}

/// Masks each piece between punctuation that is a path or has a digit: `step=135,` gives `step=…,`.
fn mask(word: &str) -> String {
    let is_separator = |c: char| "'\"`‘’()[]{}<>=,;:".contains(c);
    let mut masked = String::new();
    for piece in word.split_inclusive(is_separator) {
        let text = piece.trim_end_matches(is_separator);
        let is_path = text.starts_with(['/', '~'])
            || text.contains('/') && text.contains(['.', '_'])
            || text.matches('/').count() > 1;
        if !is_path && !text.contains(|c: char| c.is_ascii_digit()) {
            masked.push_str(piece);
            continue;
        }
        // A time such as `09:40:00` gets one mask.
        if masked.ends_with("…:") {
            masked.pop();
        } else {
            masked.push('…');
        }
        masked.push_str(&piece[text.len()..]);
    }
    masked
}
