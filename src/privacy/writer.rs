//! What the writer of a ticket says of themselves, where no label or sign-off marks it.
//!
//! A program's last word can look like a name, so these rules are only for a whole file that has someone's prose.

use super::identity::{Evidence, Found};
use super::mail::{GREETINGS, is_name, is_sign_off, is_word_of_name, signed_names, unquoted};
use super::scan::{run_after, span_in};
use crate::read::errors::is_error_line;
use crate::slurm::field::Who;

const INTRODUCTIONS: [&str; 7] = ["This is ", "this is ", "My name is ", "my name is ", "I am ", "I'm ", "I’m "];
const PHONE_LABELS: [&str; 5] = ["Tel", "Phone", "Mobile", "Cell", "Fax"];
const SHORTEST_PHONE_NUMBER: usize = 7;
/// A name, and what stands under it.
const SIGNATURE_LINES: usize = 4;
/// What programs and people write on a line by itself, and what follows "this is" without being a name.
const OTHER_WORDS: &str = "aborted any bye cancelled complete completed done end error exiting failed finished help \
    job killed linux log my no not ok output please python running script start started starting stopped success \
    terminated the urgent";

/// The writer's name, group and phone number.
pub fn find(text: &str) -> Found<'_> {
    let mut found = Found::default();
    signed_names(text).for_each(|name| found.add_full_name(name));
    let lines: Vec<&str> = text.lines().map(unquoted).collect();
    if !lines.iter().any(|line| is_personal(line)) {
        return found;
    }
    let end = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0);
    for (index, line) in lines.iter().enumerate() {
        let above = lines[..index].last().unwrap_or(&"");
        let ends_text = end < index + SIGNATURE_LINES && (above.is_empty() || above.ends_with(['.', '!']));
        let name = line.trim_start_matches(['-', '–', '—', '~', ' ']);
        if (ends_text || above.ends_with('?')) && is_bare_name(name) {
            found.add_full_name(name);
        }
        if let Some(name) = introduced_name(line) {
            found.add_full_name(name);
        }
        if let Some(group) = named_group(line) {
            found.add(group, Who::Group, Evidence::Likely);
        }
        if let Some(number) = phone_number(line) {
            found.add(number, Who::Mail, Evidence::Stated);
        }
    }
    found
}

/// A greeting, or a sentence in the first person.
fn is_personal(line: &str) -> bool {
    let is_greeting = |greeting: &&str| line.split([' ', ',']).next() == Some(greeting.trim_end());
    GREETINGS.iter().any(is_greeting) || line.split(' ').any(|word| ["I", "I'm", "I’m", "My", "my"].contains(&word))
}

fn is_bare_name(words: &str) -> bool {
    let is_other = |word: &str| OTHER_WORDS.split(' ').any(|other| other.eq_ignore_ascii_case(word.trim_matches('.')));
    is_name(words)
        && words.contains(char::is_uppercase)
        && words.contains(char::is_lowercase)
        && !words.ends_with(',')
        && !words.split(' ').any(is_other)
        && !is_sign_off(words)
        && !is_error_line(words)
}

/// `Hi, this is Ada King from physics.`
fn introduced_name(line: &str) -> Option<&str> {
    let (_, rest) = INTRODUCTIONS.iter().find_map(|words| line.split_once(words))?;
    let clause = rest.split(',').next()?;
    let last = clause.split(' ').take_while(|word| is_word_of_name(word)).last()?;
    Some(&clause[..span_in(clause, last).end]).filter(|name| is_bare_name(name))
}

/// `from the King group`, or `PhD student, King lab`.
fn named_group(line: &str) -> Option<&str> {
    let words: Vec<&str> = line.split(' ').collect();
    words.array_windows().find_map(|[before, name, kind]| {
        let is_group = ["lab", "Lab", "group", "Group"].contains(&kind.trim_end_matches([',', '.']));
        (is_group && (*before == "the" || before.ends_with(',')) && is_bare_name(name)).then_some(*name)
    })
}

/// `Tel: +44 20 7946 0000`
fn phone_number(line: &str) -> Option<&str> {
    let rest = PHONE_LABELS.iter().find_map(|label| line.strip_prefix(label))?;
    let rest = rest.trim_start_matches(char::is_alphabetic).trim_start_matches([':', '.', ' ']);
    let number = run_after(rest, 0, |c| c.is_ascii_digit() || "+-(). ".contains(c)).trim_end();
    (number.matches(char::is_numeric).count() >= SHORTEST_PHONE_NUMBER).then_some(number)
}
