//! Finds the identities in what was loaded, and replaces them in any text.
//!
//! Stand-ins are numbered in the order that identities were first seen. Nothing is derived from the name itself, so
//! they can't be reversed by trying guesses.

mod find;
mod redactor;
mod replace;

pub use redactor::Redactor;
pub use replace::Masker;

use crate::slurm::field::Who;
use crate::store::Store;
use find::Identity;
use rustc_hash::FxHashMap as HashMap;

/// Every identity seen so far with its number. It outlives each load, so that stand-ins stay the same.
#[derive(Default)]
pub struct Directory {
    /// By lower-case text.
    known: HashMap<String, (Who, u32)>,
    counts: HashMap<Who, u32>,
}

impl Directory {
    pub fn learn(&mut self, store: &Store) {
        let pool = store.pool();
        for (text, who) in pool.identities() {
            find::in_field(text, who).into_iter().for_each(|identity| self.add(text, identity));
        }
        let of_sources = store.sources.iter().flat_map(|source| {
            let lines = source.log.tail.iter().chain(source.log.clues.iter().map(|(_, line)| line));
            lines.map(|line| line.text.as_str()).chain([source.name.as_written()]).chain(source.text.as_deref())
        });
        for text in pool.texts().chain(of_sources) {
            find::by_pattern(text).into_iter().for_each(|identity| self.add(text, identity));
        }
    }

    fn add(&mut self, text: &str, Identity { who, span }: Identity) {
        self.known.entry(text[span].to_lowercase()).or_insert_with(|| {
            let count = self.counts.entry(who).or_default();
            *count += 1;
            (who, *count)
        });
    }

    pub fn masker(&self) -> Masker {
        Masker::new(self.stand_ins())
    }

    /// A filter that was written with stand-ins, with the identities back in their place.
    pub fn revealed(&self, filter: &str) -> String {
        let identities: HashMap<_, _> = self.stand_ins().map(|(text, (_, stand_in))| (stand_in, text)).collect();
        let reveal = |piece: &str| {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            [identities.get(word).unwrap_or(&word), &piece[word.len()..]].concat()
        };
        filter.split_inclusive(|c: char| !c.is_alphanumeric()).map(reveal).collect()
    }

    fn stand_ins(&self) -> impl Iterator<Item = (&str, (Who, String))> {
        let is_taken = |prefix: &&str| {
            self.known.keys().any(|known| {
                known.strip_prefix(*prefix).is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
            })
        };
        // Where real logins look like user1, a stand-in that did too would name someone.
        let prefixes: HashMap<Who, &str> = self
            .counts
            .keys()
            .map(|who| (*who, prefixes(*who).into_iter().find(|prefix| !is_taken(prefix)).unwrap_or("hidden")))
            .collect();
        self.known
            .iter()
            .map(move |(text, (who, number))| (text.as_str(), (*who, format!("{}{number}", prefixes[who]))))
    }
}

fn prefixes(who: Who) -> [&'static str; 2] {
    match who {
        Who::User => ["user", "person"],
        Who::FullName => ["name", "word"],
        Who::Uid => ["uid", "number"],
        Who::Mail => ["mail", "address"],
        Who::Group => ["group", "team"],
        Who::Gid => ["gid", "index"],
        Who::Account => ["account", "project"],
        Who::LoginHost => ["host", "machine"],
    }
}
