//! The texts that were loaded, with Slurm's own words at known places.

use super::UNSET;
use super::field::{Kind, Who};
use super::id::NAMED_STEPS;
use super::state::State;
use crate::text::{StringTable, TextId, UserText};
use std::num::NonZeroU32;

impl TextId {
    pub fn is_unset(self) -> bool {
        self.index() < UNSET.len()
    }

    /// The state whose bare name it is.
    pub fn state(self) -> Option<State> {
        State::ALL.get(self.index().checked_sub(UNSET.len())?).copied()
    }

    /// Its place in `NAMED_STEPS`.
    pub fn usual_step(self) -> Option<u32> {
        let place = self.index().checked_sub(UNSET.len() + State::ALL.len())?;
        (place < NAMED_STEPS.len()).then_some(place as u32)
    }
}

pub struct Pool {
    strings: StringTable,
    /// For each text, whom it named when it first stood in a field that names someone.
    names: Vec<Option<Who>>,
}

impl Default for Pool {
    /// The texts that every record is searched for come first, so that their ids alone say what they are.
    fn default() -> Self {
        let mut pool = Self { strings: StringTable::default(), names: Vec::new() };
        let states = State::ALL.iter().map(|state| state.name());
        for text in UNSET.into_iter().chain(states).chain(NAMED_STEPS) {
            pool.intern(text);
        }
        pool
    }
}

impl Pool {
    pub fn intern(&mut self, text: &str) -> TextId {
        self.strings.intern(text)
    }

    pub fn count(&self) -> usize {
        self.strings.count()
    }

    /// The text as loaded, for parsing and for rules. What people see goes through a `Redactor`.
    pub fn raw(&self, id: TextId) -> &str {
        self.strings.get(id)
    }

    pub fn text(&self, id: TextId) -> UserText<'_> {
        self.raw(id).into()
    }

    /// Interns a field's value, and notes if it names someone.
    pub fn intern_value(&mut self, text: &str, kind: Kind) -> TextId {
        let id = self.intern(text);
        if let Kind::Names(who) = kind {
            if self.names.len() <= id.index() {
                self.names.resize(id.index() + 1, None);
            }
            self.names[id.index()].get_or_insert(who);
        }
        id
    }

    /// In the order first seen.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (1..=self.count() as u32).filter_map(NonZeroU32::new).map(|id| self.raw(TextId(id)))
    }

    pub fn identities(&self) -> impl Iterator<Item = (&str, Who)> {
        self.texts().zip(&self.names).filter_map(|(text, who)| Some((text, (*who)?)))
    }
}
