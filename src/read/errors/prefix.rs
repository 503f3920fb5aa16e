//! Takes off what launchers and loggers put before a message.
//!
//! ```text
//! [rank3]: KeyError: 'lr'
//! 3: [2026-05-02 09:40:00] KeyError: 'lr'
//! (Worker pid=41) ERROR 05-02 09:40:00 [core.py:12] KeyError: 'lr'
//! ```

/// No single part of a prefix is longer than this.
const LONGEST_PART: usize = 100;
/// More parts than this are a row of numbers.
const MOST_PARTS: usize = 12;

/// The level that a logger gave a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

/// The line without its prefix. The message keeps its own indentation.
pub fn strip(line: &str) -> &str {
    let mut rest = line;
    for _ in 0..MOST_PARTS {
        let trimmed = rest.trim_ascii_start();
        let Some(length) = part_length(trimmed) else { break };
        let after = &trimmed[length..];
        rest = after.strip_prefix(' ').unwrap_or(after);
    }
    rest
}

/// The length of the rank, time, host or level that `text` starts with.
fn part_length(text: &str) -> Option<usize> {
    let text = &text[..text.floor_char_boundary(LONGEST_PART)];
    if text.starts_with('[') {
        let end = text.find(']')? + 1;
        return Some(end + usize::from(text[end..].starts_with(':')));
    }
    if text.starts_with('(') {
        let end = text.find(')')? + 1;
        return text[..end].contains("pid=").then_some(end);
    }
    let (word, after) = text.split_once(' ')?;
    let is_time = |next: &str| is_number_or_time(next) && next.contains(['-', ':', '/']);
    let is_level_before_time = level_named(word).is_some() && after.split(' ').next().is_some_and(is_time);
    let is_part = is_number_or_time(word) || is_host(word) || is_level_before_time || matches!(word, "-" | "|");
    // glog ends its prefix with the place in the source: `api.py:869]`.
    (is_part || word.ends_with(']')).then_some(word.len())
}

/// `3:`, `09:40:00,123`, `2026-05-02T09:40:00Z`, or glog's level and date, `E0502`.
fn is_number_or_time(word: &str) -> bool {
    let word = word.strip_prefix(['I', 'W', 'E', 'F']).unwrap_or(word);
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.bytes().all(|b| b.is_ascii_digit() || b"-:/.,+TZ".contains(&b))
}

/// `node-12:`
fn is_host(word: &str) -> bool {
    let Some(name) = word.strip_suffix(':') else { return false };
    name.ends_with(|c: char| c.is_ascii_digit()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
}

fn level_named(word: &str) -> Option<Level> {
    match word {
        "INFO" | "DEBUG" | "NOTE" | "Note" | "Info" => Some(Level::Info),
        "WARN" | "WARNING" | "Warning" | "warning" => Some(Level::Warning),
        "ERROR" | "SEVERE" => Some(Level::Error),
        "FATAL" | "CRITICAL" => Some(Level::Fatal),
        _ => None,
    }
}

/// The first level that the line's opening words name. `fit.py:12: UserWarning:` and glog's `W0502` count too.
pub fn level(line: &str) -> Option<Level> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    for word in words.take(40) {
        match word.as_bytes() {
            [b'I', b'0' | b'1', _, _, b'0'..=b'9'] => return Some(Level::Info),
            [b'W', b'0' | b'1', _, _, b'0'..=b'9'] => return Some(Level::Warning),
            _ if word.ends_with("Warning") => return Some(Level::Warning),
            // What comes after this is the error's own text.
            _ if word.ends_with("Error") || word == "error" => return None,
            _ if level_named(word).is_some() => return level_named(word),
            _ => {}
        }
    }
    None
}

/// The line without a progress bar that it was glued to: `14%|█▍ | 5/36 [8:17<65:44, 7s/it]slurmstepd: error: …`.
pub fn after_progress_bar(line: &str) -> &str {
    let glued = line.rsplit_once("%|").and_then(|(_, bar)| bar.split_once(']'));
    match glued {
        Some((bar, after)) if bar.contains('<') && !after.trim().is_empty() => after,
        _ => line,
    }
}
