//! Identities in mails and terminal sessions: addresses, their senders, signatures and prompts.

use super::identity::{Evidence, Found, is_particle};
use super::scan::{is_in_name, name_after, run_after, run_before, span_in};
use crate::slurm::field::Who;

/// Words in the address of a service, as in `hpc-support@example.org`. They are no one's name.
const ROLES: [&str; 16] = [
    "support",
    "help",
    "helpdesk",
    "servicedesk",
    "admin",
    "info",
    "hpc",
    "rc",
    "slurm",
    "root",
    "noreply",
    "reply",
    "tickets",
    "contact",
    "bugs",
    "users",
];
/// Ends of domains beside the countries' two letters. Any word would take `x@self.weight` for an address.
const DOMAINS: [&str; 16] = [
    "com", "org", "net", "edu", "gov", "mil", "int", "info", "name", "email", "cat", "eus", "local", "example", "test",
    "invalid",
];
pub const GREETINGS: [&str; 3] = ["Hi ", "Hello ", "Dear "];
const SIGN_OFFS: [&str; 11] = [
    "thanks",
    "many thanks",
    "thank you",
    "thanks in advance",
    "regards",
    "best",
    "best regards",
    "kind regards",
    "best wishes",
    "cheers",
    "sincerely",
];
const MOST_WORDS_OF_NAME: usize = 4;
/// Capitalised words that stand where a name could.
const NOT_NAMES: [&str; 18] = [
    "AM",
    "PM",
    "UTC",
    "HPC",
    "Support",
    "Team",
    "Help",
    "Desk",
    "Helpdesk",
    "Research",
    "Computing",
    "Slurm",
    "All",
    "World",
    "Admin",
    "Sir",
    "Madam",
    "The",
];

pub fn find<'a>(text: &'a str, found: &mut Found<'a>) {
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        find_around_at_sign(text, at, found);
    }
    greeted_names(text).chain(signed_names(text)).for_each(|name| found.add_full_name(name));
}

fn find_around_at_sign<'a>(text: &'a str, at: usize, found: &mut Found<'a>) {
    let local = run_before(text, at, |c| is_in_name(c) || c == '+').trim_start_matches(['.', '-', '+']);
    let host = name_after(text, at + 1);
    if !local.contains(char::is_alphanumeric) || !host.starts_with(char::is_alphanumeric) || local == "git" {
        return;
    }
    let (start, end) = (at - local.len(), at + 1 + host.len());
    if is_login_at_host(text, start, end) {
        found.add(local, Who::User, Evidence::Stated);
        found.add_host(host);
    } else if let Some((_, domain)) = host.rsplit_once('.')
        && (DOMAINS.contains(&domain.to_ascii_lowercase().as_str())
            || (domain.len() == 2 && domain.chars().all(char::is_alphabetic)))
    {
        add_address(&text[start..end], found);
        if text[..start].ends_with('<') && !is_role(local) {
            found.add_full_name(sender_before(text, start - 1));
        }
    }
}

/// `ada@login1:~$`, `[ada@login1 run]$`, `scp ada@login1:/tmp/a .` or `ssh ada@login1`; not `[mpiexec@node1] error`.
fn is_login_at_host(text: &str, start: usize, end: usize) -> bool {
    let (before, after) = (&text[..start], &text[end..]);
    if before.ends_with('[') && after.starts_with(' ') {
        let folder = run_after(text, end, |c| c != ']' && c != '\n');
        return ["]$", "]#", "]%", "] $"].iter().any(|mark| after[folder.len()..].starts_with(mark));
    }
    before.ends_with("ssh ") || [":~", ":/", "$ ", ":$", " ~"].iter().any(|mark| after.starts_with(mark))
}

fn is_role(local: &str) -> bool {
    local.split(['.', '_', '-']).any(|word| ROLES.iter().any(|role| role.eq_ignore_ascii_case(word)))
}

/// An address, and the login or the names before its `@`. Slurm also takes a bare login for an address.
pub fn add_address<'a>(address: &'a str, found: &mut Found<'a>) {
    let Some((local, _)) = address.split_once('@') else {
        return found.add(address, Who::User, Evidence::Stated);
    };
    found.add(address, Who::Mail, Evidence::Stated);
    // What follows the plus in `ada+jobs@example.org` is a tag.
    let local = local.split('+').next().unwrap_or(local);
    if is_role(local) || local.len() < 3 {
        return;
    }
    if local.contains(['.', '_', '-']) {
        found.add_full_name(local);
    } else {
        found.add(local, Who::User, Evidence::Likely);
    }
}

pub fn is_word_of_name(word: &str) -> bool {
    let word = word.trim_end_matches([',', '.']);
    let is_capitalised = word.starts_with(char::is_uppercase) && !NOT_NAMES.contains(&word);
    (is_capitalised || is_particle(word)) && word.chars().all(|c| c.is_alphabetic() || "-.'’".contains(c))
}

/// The `Ada King` of `From: Ada King <ada@example.org>`, whose bracket is at `bracket`.
fn sender_before(text: &str, bracket: usize) -> &str {
    let line = run_before(text, bracket, |c| c != '\n').trim_end_matches([' ', '"']);
    match line.rsplit([' ', '"']).take_while(|word| is_word_of_name(word)).last() {
        Some(first) => &line[span_in(line, first).start..],
        None => "",
    }
}

/// Without the marks of a quotation.
pub fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', ' ']).trim_end()
}

pub fn is_name(words: &str) -> bool {
    words.split(' ').nth(MOST_WORDS_OF_NAME).is_none() && words.split(' ').all(is_word_of_name)
}

/// Words such as `Best regards,`, or the two dashes above a signature.
pub fn is_sign_off(words: &str) -> bool {
    let words = words.trim_end_matches([',', '!', '.']);
    words == "--" || SIGN_OFFS.iter().any(|sign_off| sign_off.eq_ignore_ascii_case(words))
}

/// `Dear Ada,`
fn greeted_names(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(unquoted);
    let greeted = lines.filter_map(|line| GREETINGS.iter().find_map(|greeting| line.strip_prefix(greeting)));
    greeted.filter_map(|rest| rest.strip_suffix(',')).filter(|name| is_name(name))
}

/// `Thanks, Ada`, and a name on the line after a sign-off.
pub fn signed_names(text: &str) -> impl Iterator<Item = &str> {
    let mut follows_sign_off = false;
    text.lines().map(unquoted).filter(|line| !line.is_empty()).filter_map(move |line| {
        let name = match line.split_once(", ") {
            Some((words, name)) if is_sign_off(words) => Some(name),
            _ if !follows_sign_off || is_sign_off(line) => None,
            // `King, Ada` is all name, but `Ada King, PhD student` is not.
            Some((name, _)) if name.contains(' ') => Some(name),
            _ => Some(line),
        };
        follows_sign_off = is_sign_off(line);
        name.filter(|name| is_name(name))
    })
}
