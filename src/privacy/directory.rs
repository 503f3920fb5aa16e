//! Every identity seen so far, with its stand-in.
//!
//! Stand-ins are numbered in the order that names were first seen. Nothing is derived from the name itself, so they
//! can't be reversed by trying guesses. Once given, a stand-in never changes.

use super::context;
use super::identity::{Evidence, Found, Identity, words_of_name};
use super::paths::{self, Guess};
use super::scan::is_number;
use super::spelling::fold;
use crate::slurm::field::Who;
use rustc_hash::FxHashMap as HashMap;

/// A login this long is no accident even inside a word. A shorter one, such as `ada` in `adapter`, may be.
const TELLING_LENGTH: usize = 5;

/// Where a name is replaced, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Only where it stands as an identity: a uid, or an account called `memory`.
    Labelled,
    WholeWord,
    Everywhere,
}

#[derive(Clone)]
pub struct Name {
    /// As first seen.
    pub written: String,
    pub folded: String,
    pub who: Who,
    pub reach: Reach,
    /// Whether it may be only the start of the name.
    pub is_cut: bool,
    pub stand_in: String,
}

#[derive(Clone, Default)]
pub struct Directory {
    /// In the order first seen.
    names: Vec<Name>,
    /// The place in `names` of each folded name.
    places: HashMap<String, usize>,
    /// The stand-in of each folded folder that no name explained when it was first seen.
    folders: HashMap<String, String>,
    /// The last number given with each prefix.
    counts: HashMap<&'static str, u32>,
}

impl Directory {
    pub fn names(&self) -> &[Name] {
        &self.names
    }

    pub fn get(&self, text: &str) -> Option<&Name> {
        self.places.get(&fold(text)).map(|place| &self.names[*place])
    }

    pub fn who_is(&self, text: &str) -> Option<Who> {
        self.get(text).map(|name| name.who)
    }

    /// A folder keeps its stand-in even after a later file has said whose it is.
    pub fn folder_stand_in(&self, folder: &str) -> Option<&str> {
        self.folders.get(&fold(folder)).or_else(|| Some(&self.get(folder)?.stand_in)).map(String::as_str)
    }

    /// The name or folder that a stand-in is for.
    pub fn behind(&self, stand_in: &str) -> Option<&str> {
        if let Some(name) = self.names.iter().find(|name| name.stand_in == stand_in) {
            return Some(&name.written);
        }
        self.folders.iter().find(|(_, given)| *given == stand_in).map(|(folder, _)| folder.as_str())
    }

    /// Takes in the names and folders in the texts of a load, and gives stand-ins to all that are new.
    pub fn search(&mut self, texts: &[&str]) {
        for text in texts {
            self.add(&Found::in_text(text));
        }
        self.give_stand_ins();
        // Folders come last, since a known login tells where the owners' part of a path ends.
        for text in texts {
            for guess in paths::guess(text, |folder| self.who_is(folder)) {
                self.add_folder(&guess);
            }
        }
    }

    /// New names have no stand-in until the next `search`.
    pub fn add(&mut self, found: &Found) {
        for identity in &found.identities {
            self.add_identity(*identity);
        }
        // People also run their names together, as in `AdaKing_thesis`.
        for full_name in &found.full_names {
            let words: Vec<_> = words_of_name(full_name).collect();
            if let [first, .., last] = words[..] {
                for name in [format!("{first}{last}"), format!("{last}{first}")] {
                    self.add_identity(Identity { name: &name, who: Who::FullName, evidence: Evidence::Likely });
                }
            }
        }
    }

    fn add_identity(&mut self, Identity { name: written, who, evidence }: Identity) {
        let folded = fold(written);
        let is_long = folded.chars().count() >= TELLING_LENGTH;
        let is_cut = evidence == Evidence::Cut && is_long;
        let reach = if is_number(&folded) || folded.len() < 2 || context::is_common_word(&folded) {
            Reach::Labelled
        } else if who == Who::User && is_long && evidence != Evidence::Likely {
            Reach::Everywhere
        } else {
            Reach::WholeWord
        };
        let Some(place) = self.places.get(&folded) else {
            self.places.insert(folded.clone(), self.names.len());
            self.names.push(Name { written: written.into(), folded, who, reach, is_cut, stand_in: String::new() });
            return;
        };
        let name = &mut self.names[*place];
        name.reach = name.reach.max(reach);
        name.is_cut |= is_cut;
        // Many sites give each user or account a group of the same name and number.
        let replaces_group = matches!((name.who, who), (Who::Group, Who::Account) | (Who::Gid, Who::Uid));
        if replaces_group || (who == Who::User && evidence != Evidence::Likely) {
            name.who = who;
        }
    }

    /// Comes after a whole load has been added, when it is known which names are logins.
    fn give_stand_ins(&mut self) {
        for place in 0..self.names.len() {
            let name = &self.names[place];
            if !name.stand_in.is_empty() {
                continue;
            }
            let prefix = prefix(name.who);
            // A home folder may have been given this user's number already.
            let of_folder = self.folders.get(&name.folded).filter(|stand_in| stand_in.starts_with(prefix)).cloned();
            self.names[place].stand_in = of_folder.unwrap_or_else(|| self.next_stand_in(prefix));
        }
    }

    fn add_folder(&mut self, guess: &Guess) {
        if self.folder_stand_in(guess.folder).is_none() {
            let stand_in = self.next_stand_in(if guess.is_home { prefix(Who::User) } else { "folder" });
            self.folders.insert(fold(guess.folder), stand_in);
        }
    }

    /// Where real logins look like `user1`, those numbers are passed over, since they would name someone.
    fn next_stand_in(&mut self, prefix: &'static str) -> String {
        let count = self.counts.entry(prefix).or_default();
        loop {
            *count += 1;
            let stand_in = format!("{prefix}{count}");
            if !self.places.contains_key(&stand_in) && !self.folders.contains_key(&stand_in) {
                return stand_in;
            }
        }
    }
}

fn prefix(who: Who) -> &'static str {
    match who {
        Who::User => "user",
        Who::FullName => "name",
        Who::Uid => "uid",
        Who::Mail => "mail",
        Who::Group => "group",
        Who::Gid => "gid",
        Who::Account => "account",
        Who::LoginHost => "host",
    }
}
