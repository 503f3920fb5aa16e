//! Identities that the text before them gives away: `--account=physics`, `User/Group: ada/staff`, `uid=2001(ada)`.

use super::identity::{Evidence, Found};
use super::scan::{is_in_name, is_number, name_after, run_after, run_before};
use crate::slurm::field::Who;
use crate::slurm::split_digits;

/// Commands whose `-A` and `-u` take an account and a login. Those of `grep` and `python` do not.
const SUBMITTING: [&str; 4] = ["#SBATCH", "sbatch", "salloc", "srun"];
const QUERYING: [&str; 8] = ["squeue", "sacct", "scancel", "sshare", "sprio", "sacctmgr", "sreport", "scontrol"];

/// What comes just before a number that is a uid, in lower case. The paths are systemd's, Kerberos's and cgroups'.
const BEFORE_UID: [&str; 9] =
    ["cancelled by ", "uid ", "uid=", "uid: ", "/uid_", "/run/user/", "krb5cc_", "/user-", "for user "];

/// The usual case by far is one word or one path, in which only a uid's folder can be a label.
pub fn may_be_in(text: &str) -> bool {
    text.bytes().any(|byte| b" =:@(\n".contains(&byte))
        || ["uid_", "/user/", "/user-", "krb5cc_"].iter().any(|part| text.contains(part))
}

pub fn find<'a>(text: &'a str, found: &mut Found<'a>) {
    for line in text.lines() {
        find_keys(line, found);
        find_numbers(line, found);
        if line.contains(' ') {
            find_options(line, found);
            find_file_owner(line, found);
        }
    }
}

/// Whom the value of `KEY=`, `"key":` or a summary's `Key:` names.
fn who_of_key(key: &str, is_json: bool) -> Option<Who> {
    match key {
        "user" | "user_name" | "kill_request_user" | "user_id" if is_json => Some(Who::User),
        "group" | "group_name" | "group_id" if is_json => Some(Who::Group),
        "account" | "wckey" if is_json => Some(Who::Account),
        "allocating_node" if is_json => Some(Who::LoginHost),
        "UserId" | "User" | "UserName" | "Username" | "MailUser" | "USER" | "USERNAME" | "LOGNAME" => Some(Who::User),
        "SLURM_JOB_USER" | "SUDO_USER" => Some(Who::User),
        "GroupId" => Some(Who::Group),
        "Account" | "DefaultAccount" | "WCKey" | "ACCOUNT" => Some(Who::Account),
        "SLURM_JOB_ACCOUNT" | "SLURM_ACCOUNT" | "SBATCH_ACCOUNT" | "SALLOC_ACCOUNT" => Some(Who::Account),
        "slurm_account" => Some(Who::Account),
        "Sid" | "SLURM_SUBMIT_HOST" => Some(Who::LoginHost),
        "SLURM_JOB_UID" => Some(Who::Uid),
        "SLURM_JOB_GID" => Some(Who::Gid),
        _ => None,
    }
}

fn find_keys<'a>(line: &'a str, found: &mut Found<'a>) {
    for at in memchr::memchr2_iter(b'=', b':', line.as_bytes()) {
        let gap = run_before(line, at, |c| c == ' ' || c == '"');
        let key = run_before(line, at - gap.len(), |c| c.is_ascii_alphabetic() || c == '_' || c == '/');
        let is_colon = line.as_bytes()[at] == b':';
        let is_json = is_colon && gap.contains('"');
        // After `Account= QOS=normal`, the next word is no value.
        let opening = run_after(line, at + 1, |c| c == '"' || c == '\'' || c == '*' || (is_colon && c == ' '));
        let start = at + 1 + opening.len();
        if key == "User/Group" {
            let user = name_after(line, start);
            found.add(user, Who::User, Evidence::Stated);
            if line[start + user.len()..].starts_with('/') {
                found.add(name_after(line, start + user.len() + 1), Who::Group, Evidence::Stated);
            }
        } else if let Some(who) = who_of_key(key, is_json) {
            let value = value_at(line, start);
            let rest = &line[start + value.len()..];
            // `User: ada` is a summary's line, and `User: what is 2+2?` is a chat bot's.
            let is_prose = is_colon && !is_json && !rest.trim_start().is_empty();
            if !is_prose && !rest.starts_with('@') && !["null", "true", "false"].contains(&value) {
                add_value(value, who, found);
            }
        }
    }
}

/// A name, with the bracket that `UserId=ada(2001 Ada King)` has after it, even if that is cut off.
fn value_at(line: &str, start: usize) -> &str {
    let name = name_after(line, start);
    let end = start + name.len();
    if line[end..].starts_with('(') && line[end + 1..].starts_with(|c: char| c.is_ascii_digit()) {
        return &line[start..end + run_after(line, end, |c| c != ')').len()];
    }
    name
}

fn add_value<'a>(value: &'a str, who: Who, found: &mut Found<'a>) {
    match who {
        _ if value.starts_with('-') => {}
        Who::User if is_number(value) => found.add_field(value, Who::Uid),
        Who::Group if is_number(value) => found.add_field(value, Who::Gid),
        _ => found.add_field(value, who),
    }
}

/// `CANCELLED by 2001`, `uid=2001(ada) gid=300(staff)`, and `ada(2001) GroupId=` in a record that has lost its head.
fn find_numbers<'a>(line: &'a str, found: &mut Found<'a>) {
    let mut rest = line;
    while let Some(offset) = rest.find(|c: char| c.is_ascii_digit()) {
        let at = line.len() - rest.len() + offset;
        let (number, after) = split_digits(&line[at..]);
        rest = after;
        let before = &line[..at];
        if let Some(head) = before.strip_suffix('(') {
            let login = run_before(line, head.len(), is_in_name);
            let start = head.len() - login.len();
            let owner = value_at(line, start);
            let following = &line[start + owner.len()..];
            let is_cut_off = start == 0 && following.is_empty() && number.len() >= 3;
            if !login.is_empty() && (following.starts_with(") GroupId=") || is_cut_off) {
                found.add_field(owner, Who::User);
            }
            continue;
        }
        if !before.ends_with([' ', '=', '_', '/', '-']) {
            continue;
        }
        let (id, named) = if BEFORE_UID.iter().any(|label| ends_with_label(before, label)) {
            (Who::Uid, Who::User)
        } else if ["gid=", "gid ", "groups="].iter().any(|label| ends_with_label(before, label)) {
            (Who::Gid, Who::Group)
        } else {
            continue;
        };
        // A device's `uid 3f2a-…` is no number, and neither is `uid 1.5`.
        if name_after(line, at).trim_end_matches(".slice").split('_').next() != Some(number) {
            continue;
        }
        found.add(number, id, Evidence::Stated);
        if after.starts_with('(') {
            found.add(name_after(after, 1), named, Evidence::Stated);
        }
    }
}

/// In any letter case, and not as the end of a longer word such as `fluid` or `uuid`.
fn ends_with_label(text: &str, label: &str) -> bool {
    let Some((head, tail)) = text.len().checked_sub(label.len()).and_then(|at| text.split_at_checked(at)) else {
        return false;
    };
    tail.eq_ignore_ascii_case(label) && (label.starts_with('/') || !head.ends_with(char::is_alphabetic))
}

/// `#SBATCH -A physics`, `sbatch -Aphysics`, `squeue -u ada,bea`, `sacctmgr show assoc user=ada`.
fn find_options<'a>(line: &'a str, found: &mut Found<'a>) {
    let mut command = None;
    let mut words = line.split_whitespace().peekable();
    while let Some(word) = words.next() {
        let program = word.rsplit(['/', '(', '=', '|', '"', '`', '$']).next().unwrap_or(word);
        if SUBMITTING.contains(&program) || QUERYING.contains(&program) || program == "##SBATCH" {
            command = Some(program);
            continue;
        }
        if ["|", "&&", ";"].contains(&word) {
            command = None;
        }
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) => (option, value),
            None if word.starts_with("-A") || word.starts_with("-u") => word.split_at(2),
            None if word.starts_with("--") => (word, &word[word.len()..]),
            None => continue,
        };
        let is_query = command.is_some_and(|command| QUERYING.contains(&command));
        let who = match option {
            "--account" | "--accounts" | "--wckey" => Who::Account,
            "--mail-user" => Who::Mail,
            "-A" if command.is_some() => Who::Account,
            "account" | "accounts" if is_query => Who::Account,
            "-u" | "--user" | "--users" | "user" | "users" if is_query => Who::User,
            "--uid" if command.is_some() => Who::User,
            "--gid" if command.is_some() => Who::Group,
            _ => continue,
        };
        let values = if attached.is_empty() { words.peek().copied().unwrap_or(attached) } else { attached };
        for value in values.split(',') {
            let value = value.trim_start_matches(['"', '\'']);
            let name = name_after(value, 0);
            // Whole addresses are found wherever they stand.
            if !value[name.len()..].starts_with(['@', '+']) {
                add_value(name, who, found);
            }
        }
    }
}

/// A line of `ls -l`: `-rw-r--r-- 1 ada staff 512 May 4 10:30 job.sh`.
fn find_file_owner<'a>(line: &'a str, found: &mut Found<'a>) {
    let mut words = line.split_whitespace();
    let mode = words.next().unwrap_or_default().trim_end_matches(['.', '+', '@']);
    let is_mode = mode.len() == 10 && mode.contains('r') && mode.chars().all(|c| "-dlrwxsStT".contains(c));
    if is_mode
        && words.next().is_some_and(is_number)
        && let (Some(user), Some(group)) = (words.next(), words.next())
    {
        add_value(user, Who::User, found);
        if !is_number(group) {
            add_value(group, Who::Group, found);
        }
    }
}
