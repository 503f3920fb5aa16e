//! An identity found in a text, and those in the fields that name someone.

use super::scan::{count_work, span_in};
use super::spelling::is_accent;
use super::{columns, labels, mail};
use crate::slurm::field::Who;
use crate::slurm::id::Owner;
use crate::slurm::is_unset;

/// Accounts, groups and logins that most clusters have, so that they identify no one.
const ANONYMOUS: [&str; 16] = [
    "0",
    "root",
    "nobody",
    "slurm",
    "users",
    "user",
    "default",
    "none",
    "all",
    "general",
    "normal",
    "debug",
    "batch",
    "cpu",
    "gpu",
    "localhost",
];
/// Small words in a full name that are no one's own.
const PARTICLES: [&str; 16] =
    ["van", "von", "de", "der", "den", "da", "di", "du", "del", "la", "le", "bin", "al", "dr", "prof", "jr"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// A field or a label says what it is.
    Stated,
    /// The same, but a column's width cut off its end: `project_2+`.
    Cut,
    /// It is often a login, but need not be: the `ada` of `ada@example.org`.
    Likely,
}

#[derive(Clone, Copy, Debug)]
pub struct Identity<'a> {
    /// A slice of the text that it was found in.
    pub name: &'a str,
    pub who: Who,
    pub evidence: Evidence,
}

/// The identities found in one text.
#[derive(Default)]
pub struct Found<'a> {
    pub identities: Vec<Identity<'a>>,
    /// Each whole, as in `Ada King`. Their words are among `identities`.
    pub full_names: Vec<&'a str>,
}

impl<'a> Found<'a> {
    /// In text of any kind: a log, a script, a mail or a table.
    pub fn in_text(text: &'a str) -> Self {
        count_work(text.len());
        let mut found = Self::default();
        if labels::may_be_in(text) {
            labels::find(text, &mut found);
            mail::find(text, &mut found);
            columns::find(text, &mut found);
        }
        found
    }

    /// In the value of a field that names `who`.
    pub fn in_field(value: &'a str, who: Who) -> Self {
        let mut found = Self::default();
        found.add_field(value, who);
        found
    }

    pub fn add_field(&mut self, value: &'a str, who: Who) {
        let evidence = if value.ends_with('+') { Evidence::Cut } else { Evidence::Stated };
        // A `*` marks the default WCKey.
        let value = value.trim_end_matches('+').trim_start_matches('*');
        if is_unset(value) {
            return;
        }
        match who {
            Who::User | Who::Group => self.add_owner(value, who, evidence),
            Who::Mail => {
                for address in value.split([',', ' ']) {
                    mail::add_address(address, self);
                }
            }
            Who::LoginHost => self.add_host(value.rsplit_once(':').map_or(value, |(host, _session)| host)),
            _ => self.add(value, who, evidence),
        }
    }

    /// `ada(2001 Ada King)`, or any start of it.
    fn add_owner(&mut self, value: &'a str, who: Who, evidence: Evidence) {
        let owner = Owner::parse(value);
        let is_name_whole = owner.name.len() < value.len();
        self.add(owner.name, who, if is_name_whole { Evidence::Stated } else { evidence });
        self.add(owner.number, if who == Who::Group { Who::Gid } else { Who::Uid }, Evidence::Stated);
        self.add_full_name(owner.full_name);
    }

    /// `login1.example.org`, which prompts shorten to `login1`.
    pub fn add_host(&mut self, host: &'a str) {
        self.add(host, Who::LoginHost, Evidence::Stated);
        if let Some((short, _domain)) = host.split_once('.')
            && short.starts_with(char::is_alphabetic)
        {
            self.add(short, Who::LoginHost, Evidence::Stated);
        }
    }

    pub fn add_full_name(&mut self, full_name: &'a str) {
        if full_name.is_empty() {
            return;
        }
        self.full_names.push(full_name);
        for word in words_of_name(full_name) {
            self.add(word, Who::FullName, Evidence::Stated);
        }
    }

    pub fn add(&mut self, name: &'a str, who: Who, evidence: Evidence) {
        let is_anonymous = ANONYMOUS.iter().any(|anonymous| anonymous.eq_ignore_ascii_case(name));
        if name.contains(char::is_alphanumeric) && !is_unset(name) && !is_anonymous {
            self.identities.push(Identity { name, who, evidence });
        }
    }
}

impl Identity<'_> {
    pub fn span(&self, text: &str) -> std::ops::Range<usize> {
        span_in(text, self.name)
    }
}

/// The words of `José van Müller-O'Neil`, without initials and particles: José, Müller and Neil.
pub fn words_of_name(full_name: &str) -> impl Iterator<Item = &str> {
    full_name.split(|c: char| !c.is_alphabetic() && !is_accent(c)).filter(|word| word.len() > 1 && !is_particle(word))
}

pub fn is_particle(word: &str) -> bool {
    // `Du` and `Le` are surnames, where `du` and `le` are not.
    PARTICLES.contains(&word) || ["Dr", "Prof", "Jr"].contains(&word)
}
