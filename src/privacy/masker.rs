//! Puts stand-ins in place of identities.

use super::directory::{Directory, Name};
use super::identity::Found;
use super::paths::{self, Guess};
use super::scan::{is_number, span_in};
use super::searcher::Searcher;
use super::spelling::fold;
use super::{columns, context};
use crate::slurm::field::Who;
use rustc_hash::FxHashSet as HashSet;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

/// For what only its place gives away, in text that the directory has not seen.
pub(super) const UNLISTED: &str = "hidden";

pub struct Masker {
    pub(super) directory: Rc<Directory>,
    /// `None` if it could not be built, in which case all text is hidden.
    searcher: Option<Searcher>,
    spared: Option<Spared>,
}

/// What a reply to a job's owner keeps, beside all that is not a person. Everything here is folded.
pub(super) struct Spared {
    pub login: Option<String>,
    /// The owner's login, uid, address and names, and the folders that the job ran in.
    pub names: HashSet<String>,
}

struct Replacement<'a> {
    span: Range<usize>,
    /// `None` keeps the text, and shields it from shorter matches inside it.
    stand_in: Option<&'a str>,
}

impl Masker {
    pub(super) fn new(directory: Rc<Directory>, node_lists: HashSet<&str>) -> Self {
        Self { searcher: Searcher::new(&directory, node_lists), directory, spared: None }
    }

    pub(super) fn sparing(self, spared: Spared) -> Self {
        Self { spared: Some(spared), ..self }
    }

    pub(super) fn is_uid_or_gid(&self, text: &str) -> bool {
        is_number(text) && matches!(self.directory.who_is(text), Some(Who::Uid | Who::Gid))
    }

    pub(super) fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.apply_with(text, Vec::new())
    }

    /// For lines of a file. A row that was not read has names that only their column gives away.
    pub(super) fn apply_to_lines<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let cells = columns::under_headers(text)
            .unwrap_or_else(|| columns::among_known(text, |cell| self.directory.who_is(cell)));
        let mut replacements = Vec::new();
        for cell in cells {
            for identity in Found::in_field(cell.text, cell.who).identities {
                let span = identity.span(text);
                if !context::is_in_slurm_word(text, &span) {
                    replacements.push(Replacement { span, stand_in: self.stand_in(identity.name, identity.who) });
                }
            }
        }
        self.apply_with(text, replacements)
    }

    fn apply_with<'a, 'm>(&'m self, text: &'a str, mut replacements: Vec<Replacement<'m>>) -> Cow<'a, str> {
        let Some(searcher) = &self.searcher else { return UNLISTED.into() };
        // A field's whole value, which is how a uid or an account called `memory` is known for one.
        if let Some(name) = self.directory.get(text).filter(|name| name.written == text)
            && !searcher.is_in_node(text, &(0..text.len()), name.who)
        {
            replacements.push(self.replace_name(0..text.len(), name));
        }
        // Of two replacements for one span, the first counts.
        for guess in paths::guess(text, |folder| self.directory.who_is(folder)) {
            let span = span_in(text, guess.folder);
            if !searcher.is_in_node(text, &span, Who::LoginHost) {
                replacements.push(Replacement { span, stand_in: self.folder_stand_in(&guess) });
            }
        }
        for found in searcher.find(text, &self.directory) {
            replacements.push(self.replace_name(found.span, found.name));
        }
        for identity in Found::in_text(text).identities {
            let span = identity.span(text);
            if !searcher.is_in_node(text, &span, identity.who) {
                replacements.push(Replacement { span, stand_in: self.stand_in(identity.name, identity.who) });
            }
        }
        replace(text, replacements)
    }

    fn replace_name<'m>(&self, span: Range<usize>, name: &'m Name) -> Replacement<'m> {
        let stand_in = if self.is_spared(&name.folded, name.who) { None } else { Some(name.stand_in.as_str()) };
        Replacement { span, stand_in }
    }

    fn stand_in(&self, name: &str, who: Who) -> Option<&str> {
        let known = self.directory.get(name);
        if self.is_spared(name, known.map_or(who, |known| known.who)) {
            return None;
        }
        Some(known.map_or(UNLISTED, |known| &known.stand_in))
    }

    fn folder_stand_in(&self, guess: &Guess) -> Option<&str> {
        if let Some(spared) = &self.spared {
            let is_kept = match (self.directory.who_is(guess.folder), &spared.login) {
                (Some(who), _) => self.is_spared(guess.folder, who),
                (None, Some(login)) => {
                    spared.names.contains(&fold(guess.folder)) || guess.path.split('/').any(|part| fold(part) == *login)
                }
                // With no owner on record, the paths in a job's log are taken for the owner's.
                (None, None) => true,
            };
            if is_kept {
                return None;
            }
        }
        Some(self.directory.folder_stand_in(guess.folder).unwrap_or(UNLISTED))
    }

    fn is_spared(&self, name: &str, who: Who) -> bool {
        let Some(spared) = &self.spared else { return false };
        let is_person = matches!(who, Who::User | Who::FullName | Who::Uid | Who::Mail);
        !is_person || spared.names.contains(&fold(name))
    }
}

/// Where spans start together, the longest counts.
fn replace<'a>(text: &'a str, mut replacements: Vec<Replacement>) -> Cow<'a, str> {
    if replacements.is_empty() {
        return text.into();
    }
    replacements.sort_by_key(|replacement| (replacement.span.start, Reverse(replacement.span.end)));
    let mut masked = String::new();
    let mut done = 0;
    for Replacement { span, stand_in } in replacements {
        if span.end <= done {
            continue;
        }
        let start = span.start.max(done);
        masked += &text[done..start];
        masked += stand_in.unwrap_or(&text[start..span.end]);
        done = span.end;
        // `ada2` must not read as `user12`.
        if stand_in.is_some() && text.get(done..=done).is_some_and(is_number) {
            masked.push('_');
        }
    }
    masked += &text[done..];
    masked.into()
}
