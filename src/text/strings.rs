//! Every distinct text, stored once.

use super::bytes::{Fingerprint, are_same};
use hashbrown::HashTable;
use std::num::NonZeroU32;

/// Texts are packed into pages of this size, so that growing never copies them all.
const PAGE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(pub NonZeroU32);

impl TextId {
    /// Of the empty text.
    pub const EMPTY: Self = Self(NonZeroU32::MIN);

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

struct Span {
    page: u32,
    start: u32,
    end: u32,
}

#[derive(Default)]
struct Pages {
    pages: Vec<String>,
    /// One for each text.
    spans: Vec<Span>,
}

impl Pages {
    fn get(&self, id: TextId) -> &str {
        let Span { page, start, end } = self.spans[id.index()];
        &self.pages[page as usize][start as usize..end as usize]
    }

    /// Unlike `get`, it does not check that the text starts and ends on whole characters.
    fn bytes(&self, id: TextId) -> &[u8] {
        let Span { page, start, end } = self.spans[id.index()];
        &self.pages[page as usize].as_bytes()[start as usize..end as usize]
    }

    fn push(&mut self, text: &str) -> TextId {
        if self.pages.last().is_none_or(|page| page.capacity() - page.len() < text.len()) {
            self.pages.push(String::with_capacity(PAGE_BYTES.max(text.len())));
        }
        let index = self.pages.len() - 1;
        let page = &mut self.pages[index];
        let id = TextId(NonZeroU32::MIN.saturating_add(self.spans.len() as u32));
        let start = page.len() as u32;
        page.push_str(text);
        self.spans.push(Span { page: index as u32, start, end: page.len() as u32 });
        id
    }
}

#[derive(Default)]
pub struct StringTable {
    texts: Pages,
    /// With the fingerprint at hand, finding a short text takes no further trip to memory.
    ids: HashTable<(Fingerprint, TextId)>,
}

impl StringTable {
    pub fn intern(&mut self, text: &str) -> TextId {
        let fingerprint = Fingerprint::new(text.as_bytes());
        match self.ids.find(fingerprint.hash(), |(known, _)| *known == fingerprint) {
            Some((_, id)) if fingerprint.is_whole() || are_same(self.texts.bytes(*id), text.as_bytes()) => *id,
            _ => self.add(text),
        }
    }

    /// Two long texts can share a fingerprint, so this looks at them all before it adds one.
    fn add(&mut self, text: &str) -> TextId {
        let fingerprint = Fingerprint::new(text.as_bytes());
        let is_it = |(known, id): &(Fingerprint, TextId)| *known == fingerprint && self.texts.get(*id) == text;
        if let Some((_, id)) = self.ids.find(fingerprint.hash(), is_it) {
            return *id;
        }
        let id = self.texts.push(text);
        self.ids.insert_unique(fingerprint.hash(), (fingerprint, id), |(fingerprint, _)| fingerprint.hash());
        id
    }

    pub fn count(&self) -> usize {
        self.texts.spans.len()
    }

    pub fn get(&self, id: TextId) -> &str {
        self.texts.get(id)
    }
}
