//! Where identities stand: in the fields that hold them, and in the shapes that give them away in any other text.

use crate::slurm::field::Who;
use crate::slurm::id::Owner;
use crate::slurm::{is_unset, split_digits};
use std::ops::Range;

pub struct Identity {
    pub who: Who,
    pub span: Range<usize>,
}

/// The same on every cluster, so they identify no one.
const ANONYMOUS: [&str; 4] = ["root", "0", "nobody", "default"];
/// What comes just before a login in paths, options and JSON.
const BEFORE_LOGIN: [&str; 9] =
    ["/home/", "/homes/", "/users/", "/Users/", "/u/", "USER=", "LOGNAME=", "\"user\": \"", "\"user\":\""];

/// `part` must be a slice of `text`.
fn found(text: &str, part: &str, who: Who) -> Option<Identity> {
    let start = part.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
    let is_initial = who == Who::FullName && part.chars().count() < 2 && part.is_ascii();
    (!is_unset(part) && !ANONYMOUS.contains(&part) && !is_initial)
        .then(|| Identity { who, span: start..start + part.len() })
}

/// `login(uid Full Name)`, or any start of it.
fn owner(text: &str, part: &str, who: Who) -> impl Iterator<Item = Identity> {
    let owner = Owner::parse(part);
    let words = owner.full_name.split(|c: char| !c.is_alphanumeric()).map(|word| (word, Who::FullName));
    let number = if who == Who::Group { Who::Gid } else { Who::Uid };
    [(owner.name, who), (owner.number, number)]
        .into_iter()
        .chain(words)
        .filter_map(move |(part, who)| found(text, part, who))
}

/// In the value of a field that names `who`.
pub fn in_field(text: &str, who: Who) -> Vec<Identity> {
    // A `+` marks a value cut off by its column, and a `*` the default WCKey.
    let value = text.trim_end_matches('+').trim_start_matches('*');
    match who {
        Who::User | Who::Group => owner(text, value, who).collect(),
        Who::Mail => value.split([',', ' ']).flat_map(|address| mail(text, address)).collect(),
        Who::LoginHost => {
            let host = value.rsplit_once(':').map_or(value, |(host, _)| host);
            let short = host.split('.').next().filter(|short| short.starts_with(char::is_alphabetic));
            [Some(host), short].into_iter().flatten().filter_map(|part| found(text, part, who)).collect()
        }
        _ => found(text, value, who).into_iter().collect(),
    }
}

/// An address, and the login or the names before its `@`.
fn mail(text: &str, address: &str) -> Vec<Identity> {
    let Some((local, _)) = address.split_once('@') else {
        return found(text, address, Who::User).into_iter().collect();
    };
    let words = local.split(['.', '_', '-', '+']).filter(|word| word.len() >= 3 && word.len() < local.len());
    [(address, Who::Mail), (local, Who::User)]
        .into_iter()
        .chain(words.map(|word| (word, Who::FullName)))
        .filter_map(|(part, who)| found(text, part, who))
        .collect()
}

fn is_in_login(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_' | '-')
}

fn word_after(text: &str, at: usize) -> &str {
    text[at..].split(|c| !is_in_login(c)).next().unwrap_or("").trim_end_matches('.')
}

fn word_before(text: &str, at: usize) -> &str {
    text[..at].rsplit(|c| !is_in_login(c) && c != '+').next().unwrap_or("")
}

/// In text of any kind: mail addresses and their senders, prompts, home folders, cancellers and `UserId` values.
pub fn by_pattern(text: &str) -> Vec<Identity> {
    let mut all = Vec::new();
    for at in memchr::memchr2_iter(b'@', b'(', text.as_bytes()) {
        let (before, rest) = (word_before(text, at), &text[at + 1..]);
        let start = at - before.len();
        if !before.contains(char::is_alphabetic) {
            continue;
        } else if text.as_bytes()[at] == b'(' {
            let line = rest.lines().next().unwrap_or("");
            let is_owner = text[..start].ends_with("UserId=")
                || (rest.starts_with(|c: char| c.is_ascii_digit()) && line.contains(") GroupId="));
            let is_cut_off =
                split_digits(rest).0.len() >= 3 && !line.contains(')') && (start == 0 || text[..start].ends_with('\n'));
            let who = if text[..start].ends_with("GroupId=") {
                Some(Who::Group)
            } else {
                (is_owner || is_cut_off).then_some(Who::User)
            };
            all.extend(
                who.into_iter()
                    .flat_map(|who| owner(text, &text[start..at + 1 + line.find(')').unwrap_or(line.len())], who)),
            );
            continue;
        }
        let host = word_after(text, at + 1);
        let end = at + 1 + host.len();
        if host.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_alphabetic)) {
            all.extend(mail(text, &text[start..end]));
            // `Ada Lovelace <ada@example.org>`
            let sender = text[..start]
                .strip_suffix('<')
                .into_iter()
                .flat_map(|line| line.trim_end_matches([' ', '"']).rsplit([' ', '"']).take(4));
            let names = sender.take_while(|word| {
                word.starts_with(char::is_uppercase)
                    && word.chars().all(|c| c.is_alphabetic() || "-.,'".contains(c))
                    && *word != "PM"
                    && *word != "AM"
            });
            all.extend(names.filter_map(|word| found(text, word.trim_end_matches(['.', ',']), Who::FullName)));
        } else if host.starts_with(char::is_alphabetic)
            && (text[end..].starts_with([':', '$']) || text[..start].ends_with('['))
        {
            all.extend(found(text, before, Who::User).into_iter().chain(found(text, host, Who::LoginHost)));
        }
    }
    if text.contains(['/', '=', '"']) {
        for start in BEFORE_LOGIN.iter().flat_map(|mark| text.match_indices(mark).map(|(at, mark)| at + mark.len())) {
            // Some sites sort homes into folders by first letter.
            let login = Some(word_after(text, start))
                .filter(|word| word.len() > 1 || !text[start + word.len()..].starts_with('/'));
            let login = login.unwrap_or_else(|| word_after(text, start + word_after(text, start).len() + 1));
            all.extend(
                found(text, login, Who::User).filter(|_| login.len() > 1 && login.starts_with(char::is_alphabetic)),
            );
        }
    }
    all.extend(
        text.match_indices("CANCELLED by ")
            .filter_map(|(at, mark)| found(text, split_digits(&text[at + mark.len()..]).0, Who::Uid)),
    );
    all
}
