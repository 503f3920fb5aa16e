//! Every distinct text that was loaded, stored once.

use super::bytes::common_prefix;
use super::field::{Kind, Who};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU32;

/// Texts are packed into pages of this size, so that growing never copies them all.
const PAGE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(pub NonZeroU32);

impl TextId {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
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
    fn get(&self, id: TextId) -> &str {
        let [page, start, end] = self.spans[id.index()];
        &self.pages[page as usize][start as usize..end as usize]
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

#[derive(Default)]
pub struct Pool {
    texts: Pages,
    ids: HashTable<TextId>,
    /// For each text, whom it named when it first stood in a field that names someone.
    names: Vec<Option<Who>>,
    pub mask: Option<Box<dyn Mask>>,
}

fn hash(text: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(text.as_bytes());
    hasher.finish()
}

impl Pool {
    pub fn intern(&mut self, text: &str) -> TextId {
        let (texts, hashed) = (&mut self.texts, hash(text));
        let same = |id: &TextId| {
            let known = texts.get(*id);
            known.len() == text.len() && common_prefix(known.as_bytes(), text.as_bytes()) == text.len()
        };
        if let Some(id) = self.ids.find(hashed, same) {
            return *id;
        }
        let id = texts.push(text);
        self.ids.insert_unique(hashed, id, |id| hash(texts.get(*id)));
        id
    }

    /// Interns a field's value, and notes if it names someone.
    #[inline]
    pub fn intern_value(&mut self, text: &str, kind: Kind) -> TextId {
        let id = self.intern(text);
        if let Kind::Names(who) = kind {
            self.names.resize(self.names.len().max(id.index() + 1), None);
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
