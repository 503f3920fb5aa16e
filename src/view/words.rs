//! Small pieces of the sentences and commands that the page offers.

use super::format::readable_duration;
use crate::slurm::id::{JobId, Part};

/// ` after 2 h 14 min`, or nothing if the time is not known.
pub fn after(seconds: Option<i64>) -> String {
    seconds.map(|seconds| format!(" after {}", readable_duration(seconds))).unwrap_or_default()
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// `a`, `a and b`, `a, b and c`
pub fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// `text` as one word of a POSIX shell, in which nothing is expanded. Control characters become `?`, since a
/// terminal may act on them even inside quotes.
pub fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+:,@%".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace(char::is_control, "?").replace('\'', r"'\''"))
}

/// The id as Slurm's commands take it. It holds only digits, `_` and `+`.
pub fn command_id(id: JobId) -> String {
    if id.part == Part::Waiting { id.number.to_string() } else { id.to_string() }
}

pub fn sacct_command(id: JobId) -> String {
    format!("sacct -P -D -o ALL -j {0} > {0}-sacct.txt", command_id(id))
}

pub fn sstat_command(id: JobId) -> String {
    format!("(date; sstat -P -a -j {0}) >> {0}-sstat.txt", command_id(id))
}

pub fn scontrol_command(id: JobId) -> String {
    format!("(date; scontrol -d show job {0}) >> {0}.txt", command_id(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_gets_back_exactly_the_text() {
        for text in ["$(rm x)", "a b; `id` 'c' \"d\" \\ !e *", "=cmd|x", "~root"] {
            let output =
                std::process::Command::new("sh").args(["-c", &format!("printf %s {}", shell_word(text))]).output();
            assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), text);
        }
        assert_eq!(shell_word("a\nrm x\x1b[201~"), "'a?rm x?[201~'");
    }
}
