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
    /// A short text is all in its fingerprint, so finding it takes no further trip to memory.
    short: HashTable<(Fingerprint, TextId)>,
    /// Paths and other long texts seldom repeat, and may be millions. Only their hashes are kept here.
    long: HashTable<(u32, TextId)>,
}

/// The table takes bits from both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl StringTable {
    pub fn intern(&mut self, text: &str) -> TextId {
        let fingerprint = Fingerprint::new(text.as_bytes());
        if !fingerprint.is_whole() {
            return self.intern_long(text, fingerprint.hash() as u32);
        }
        if let Some((_, id)) = self.short.find(fingerprint.hash(), |(known, _)| *known == fingerprint) {
            return *id;
        }
        let id = self.texts.push(text);
        self.short.insert_unique(fingerprint.hash(), (fingerprint, id), |(fingerprint, _)| fingerprint.hash());
        id
    }

    fn intern_long(&mut self, text: &str, hash: u32) -> TextId {
        let is_it = |(known, id): &(u32, TextId)| *known == hash && are_same(self.texts.bytes(*id), text.as_bytes());
        if let Some((_, id)) = self.long.find(widened(hash), is_it) {
            return *id;
        }
        let id = self.texts.push(text);
        self.long.insert_unique(widened(hash), (hash, id), |(hash, _)| widened(*hash));
        id
    }

    pub fn count(&self) -> usize {
        self.texts.spans.len()
    }

    pub fn get(&self, id: TextId) -> &str {
        self.texts.get(id)
    }
}
