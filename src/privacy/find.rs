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
/// What comes just before a name in options, in JSON and in the output of `seff`.
const LABELS: [(&str, Who); 12] = [
    ("USER=", Who::User),
    ("LOGNAME=", Who::User),
    ("\"user\": \"", Who::User),
    ("\"user\":\"", Who::User),
    ("User/Group: ", Who::User),
    ("--user=", Who::User),
    ("--user ", Who::User),
    (" -u ", Who::User),
    ("ACCOUNT=", Who::Account),
    ("--account=", Who::Account),
    ("--account ", Who::Account),
    (" -A ", Who::Account),
];
/// Folders that hold one for each person, with or without a number after their name.
const SHELVES: [&str; 9] = ["home", "homes", "scratch", "users", "user", "u", "people", "nobackup", "work"];
/// Folders on those shelves that are no one's.
const COMMON_FOLDERS: &str =
    "tmp local global data shared slurm jobs projects software apps gpfs lustre beegfs ceph nfs";
/// Small words that do not end a name.
const PARTICLES: [&str; 12] = ["van", "von", "de", "der", "den", "da", "di", "du", "del", "la", "bin", "al"];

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

/// The first folder that is someone's, and any project's that it lies in: `/home1/01234/ada`, `/users/PAS1/ada`.
fn in_path(text: &str, path: &str) -> Vec<Identity> {
    let is_shelf = |folder: &str| {
        SHELVES.iter().any(|shelf| folder.trim_end_matches(char::is_numeric).eq_ignore_ascii_case(shelf))
    };
    let mut all = Vec::new();
    for folder in path.trim_end_matches('.').split('/').skip(1).skip_while(|folder| !is_shelf(folder)) {
        // Some sites sort homes into folders by first letter or by number.
        let is_common = COMMON_FOLDERS.split(' ').any(|common| folder.trim_end_matches(char::is_numeric) == common);
        if is_common || is_shelf(folder) || folder.len() < 2 || !folder.starts_with(char::is_alphabetic) {
            continue;
        }
        let is_project = !folder.contains(char::is_lowercase);
        all.extend(found(text, folder, if is_project { Who::Account } else { Who::User }));
        if !is_project {
            break;
        }
    }
    all
}

/// Under USER in a table that is not read as jobs, such as that of `squeue`.
fn in_user_column(text: &str) -> Vec<Identity> {
    let (mut all, mut column) = (Vec::new(), None);
    for line in text.lines().filter(|_| text.contains('\n')) {
        let cells: Vec<_> =
            line.split(|c: char| c.is_whitespace() || c == '|').filter(|cell| !cell.is_empty()).collect();
        let position = |title: &str| cells.iter().position(|cell| cell.eq_ignore_ascii_case(title));
        match (position("user").zip(position("jobid")), column) {
            (Some((user, id)), _) => column = Some((user, id, cells.len())),
            (_, Some((user, id, count)))
                if cells.len() == count && cells[id].starts_with(char::is_numeric) && !line.contains("||") =>
            {
                all.extend(
                    found(text, cells[user].trim_end_matches('+'), Who::User)
                        .filter(|_| cells[user].starts_with(char::is_alphabetic) && !cells[id].contains('.')),
                );
            }
            _ => {}
        }
    }
    all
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
                .flat_map(|line| line.trim_end_matches([' ', '"']).rsplit([' ', '"']).take(6))
                .filter(|word| !PARTICLES.contains(word));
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
    for (label, who) in LABELS.into_iter().filter(|_| text.contains([' ', '=', '"'])) {
        for (at, _) in text.match_indices(label) {
            // Other programs have these short options too.
            let line = || text[text.floor_char_boundary(at.saturating_sub(200))..at].rsplit('\n').next().unwrap_or("");
            let commands = if who == Who::User {
                ["squeue", "sacct", "scancel", "sshare"]
            } else {
                ["sbatch", "SBATCH", "salloc", "sacct"]
            };
            if label.len() == " -u ".len() && !commands.iter().any(|command| line().contains(command)) {
                continue;
            }
            let name = word_after(text, at + label.len());
            let group = text[at + label.len() + name.len()..].strip_prefix('/').filter(|_| label.contains("Group"));
            all.extend(found(text, name, who).filter(|_| name.len() > 1 && !name.starts_with('-')));
            all.extend(group.and_then(|group| found(text, word_after(group, 0), Who::Group)));
        }
    }
    if text.contains('/') {
        all.extend(text.split(|c| !is_in_login(c) && c != '/').flat_map(|path| in_path(text, path)));
    }
    all.extend(in_user_column(text));
    all.extend(
        text.match_indices("CANCELLED by ")
            .filter_map(|(at, mark)| found(text, split_digits(&text[at + mark.len()..]).0, Who::Uid)),
    );
    all
}
