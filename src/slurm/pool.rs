//! Every distinct text that was loaded, stored once.

use super::UNSET;
use super::bytes::{Outline, are_same};
use super::field::{Kind, Who};
use super::id::NAMED_STEPS;
use super::state::State;
use hashbrown::HashTable;
use std::borrow::Cow;
use std::num::NonZeroU32;

/// Texts are packed into pages of this size, so that growing never copies them all.
const PAGE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(pub NonZeroU32);

impl TextId {
    /// Of the empty text.
    pub const EMPTY: Self = Self(NonZeroU32::MIN);

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    #[inline]
    pub fn is_unset(self) -> bool {
        self.index() < UNSET.len()
    }

    /// The state whose bare name it is.
    #[inline]
    pub fn state(self) -> Option<State> {
        State::ALL.get(self.index().wrapping_sub(UNSET.len())).copied()
    }

    /// Its place in `NAMED_STEPS`.
    #[inline]
    pub fn usual_step(self) -> Option<u32> {
        let place = self.index().wrapping_sub(UNSET.len() + State::ALL.len());
        (place < NAMED_STEPS.len()).then_some(place as u32)
    }
}

/// Rewrites users' text on its way out.
pub trait Mask {
    fn apply<'a>(&self, text: &'a str) -> Cow<'a, str>;
}

#[derive(Default)]
struct Pages {
    pages: Vec<String>,
    /// Page, start and end of each text.
    spans: Vec<[u32; 3]>,
}

impl Pages {
    #[inline]
    fn get(&self, id: TextId) -> &str {
        let [page, start, end] = self.spans[id.index()];
        &self.pages[page as usize][start as usize..end as usize]
    }

    #[inline]
    fn bytes(&self, id: TextId) -> &[u8] {
        let [page, start, end] = self.spans[id.index()];
        &self.pages[page as usize].as_bytes()[start as usize..end as usize]
    }

    fn push(&mut self, text: &str) -> TextId {
        if self.pages.last().is_none_or(|page| page.capacity() - page.len() < text.len()) {
            self.pages.push(String::with_capacity(PAGE_BYTES.max(text.len())));
        }
        let index = self.pages.len() - 1;
        let page = &mut self.pages[index];
        let id = TextId(NonZeroU32::MIN.saturating_add(self.spans.len() as u32));
        self.spans.push([index, page.len(), page.len() + text.len()].map(|number| number as u32));
        page.push_str(text);
        id
    }
}

pub struct Pool {
    texts: Pages,
    /// With the outline at hand, finding a short text takes no further trip to memory.
    ids: HashTable<(Outline, TextId)>,
    /// For each text, whom it named when it first stood in a field that names someone.
    names: Vec<Option<Who>>,
    pub mask: Option<Box<dyn Mask>>,
}

impl Default for Pool {
    /// The texts that every record is searched for come first, so that their ids alone say what they are.
    fn default() -> Self {
        let mut pool = Self { texts: Pages::default(), ids: HashTable::new(), names: Vec::new(), mask: None };
        let states = State::ALL.iter().map(|state| state.name());
        UNSET.into_iter().chain(states).chain(NAMED_STEPS).for_each(|text| _ = pool.intern(text));
        pool
    }
}

impl Pool {
    #[inline(never)]
    pub fn intern(&mut self, text: &str) -> TextId {
        let outline = Outline::of(text.as_bytes());
        match self.ids.find(outline.hash(), |(known, _)| *known == outline) {
            Some((_, id)) if outline.is_whole() || are_same(self.texts.bytes(*id), text.as_bytes()) => *id,
            _ => self.add(text),
        }
    }

    /// Unless a text that shares its outline hid it.
    #[inline(never)]
    fn add(&mut self, text: &str) -> TextId {
        let outline = Outline::of(text.as_bytes());
        let is_it = |(known, id): &(Outline, TextId)| *known == outline && self.texts.get(*id) == text;
        if let Some((_, id)) = self.ids.find(outline.hash(), is_it) {
            return *id;
        }
        let id = self.texts.push(text);
        self.ids.insert_unique(outline.hash(), (outline, id), |(outline, _)| outline.hash());
        id
    }

    /// Interns a field's value, and notes if it names someone.
    #[inline]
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

    pub fn count(&self) -> usize {
        self.texts.spans.len()
    }

    /// The text as loaded. For parsing only: what people see goes through `shown`.
    pub fn raw(&self, id: TextId) -> &str {
        self.texts.get(id)
    }

    pub fn shown(&self, id: TextId) -> Cow<'_, str> {
        self.masked(self.raw(id))
    }

    pub fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask.as_ref().map_or(Cow::Borrowed(text), |mask| mask.apply(text))
    }
}
