//! Flattens a job's JSON to dotted paths in one pass. `spelling` then joins the leaves that make one value.

use super::spelling;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt::{self, Display, Write};
use std::ops::Range;

/// Slurm's own nesting is ten deep. Anything below this is kept as one value.
const MAX_DEPTH: usize = 16;

/// Each leaf repeats the keys above it.
const MAX_KEY_BYTES: usize = 100;

/// A leaf as it is kept, in `Leaves::texts`.
struct Spans {
    path: Range<usize>,
    text: Range<usize>,
    /// Where in memory its key stands, which tells its line.
    address: usize,
}

#[derive(Default)]
pub struct Leaves {
    /// Every leaf's path and text, end to end.
    texts: String,
    list: Vec<Spans>,
    pub steps: Vec<Leaves>,
    is_step: bool,
    /// Of the value being read.
    path: String,
}

pub struct Leaf<'a> {
    /// From the branch that it was reached by. A plain value is one leaf with no path.
    pub path: &'a str,
    pub text: &'a str,
    pub address: usize,
}

/// The leaves under one path.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    texts: &'a str,
    list: &'a [Spans],
    /// How much of each leaf's path is the branch's own, with its dot.
    stem: usize,
}

impl<'a> Branch<'a> {
    pub fn iter(self) -> impl Iterator<Item = Leaf<'a>> {
        self.list.iter().map(move |spans| Leaf {
            path: self.texts.get(spans.path.start + self.stem..spans.path.end).unwrap_or(""),
            text: &self.texts[spans.text.clone()],
            address: spans.address,
        })
    }

    pub fn text(self, path: &str) -> Option<&'a str> {
        self.iter().find(|leaf| leaf.path == path).map(|leaf| leaf.text)
    }
}

impl Leaves {
    pub fn all(&self) -> Branch<'_> {
        Branch { texts: &self.texts, list: &self.list, stem: 0 }
    }

    fn since(&self, first: usize) -> Branch<'_> {
        Branch { texts: &self.texts, list: &self.list[first..], stem: self.path.len() + 1 }
    }

    fn forget_since(&mut self, first: usize) {
        if let Some(leaf) = self.list.get(first) {
            self.texts.truncate(leaf.path.start);
            self.list.truncate(first);
        }
    }

    fn push(&mut self, address: usize, text: impl Display) {
        let (start, middle) = (self.texts.len(), self.texts.len() + self.path.len());
        self.texts += &self.path;
        // Writing to a String cannot fail.
        let _ = write!(self.texts, "{text}");
        self.list.push(Spans { path: start..middle, text: middle..self.texts.len(), address });
    }
}

impl<'de> Deserialize<'de> for Leaves {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut leaves = Self::default();
        Walk { leaves: &mut leaves, address: 0, depth: 0 }.deserialize(deserializer)?;
        Ok(leaves)
    }
}

/// Reads one value into `leaves`.
struct Walk<'a> {
    leaves: &'a mut Leaves,
    address: usize,
    depth: usize,
}

impl Walk<'_> {
    fn leaf<E>(self, text: impl Display) -> Result<(), E> {
        self.leaves.push(self.address, text);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth < MAX_DEPTH {
            deserializer.deserialize_any(self)
        } else {
            self.leaf(<&RawValue>::deserialize(deserializer)?)
        }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.leaf("")
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.leaf(text)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let (leaves, depth) = (self.leaves, self.depth + 1);
        let stem = leaves.path.len();
        while let Some(key) = members.next_key::<&RawValue>()?.map(RawValue::get) {
            let (first, address) = (leaves.list.len(), key.as_ptr().addr());
            if stem > 0 {
                leaves.path.push('.');
            }
            // The key is raw, so it still has its quotes.
            leaves.path += &key[1..key.floor_char_boundary(MAX_KEY_BYTES).min(key.len() - 1)];
            members.next_value_seed(Walk { leaves, address, depth })?;
            if let Some(text) = spelling::spell_member(&leaves.path, leaves.since(first)) {
                leaves.forget_since(first);
                leaves.push(address, text);
            }
            leaves.path.truncate(stem);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (address, depth) = (self.address, self.depth + 1);
        if self.leaves.path == "steps" && !self.leaves.is_step {
            loop {
                let mut step = Leaves { is_step: true, ..Leaves::default() };
                let Some(()) = items.next_element_seed(Walk { leaves: &mut step, address, depth })? else {
                    return Ok(());
                };
                self.leaves.steps.push(step);
            }
        }
        let (first, mut list) = (self.leaves.list.len(), String::new());
        let is_use = self.leaves.is_step && self.leaves.path != "tres.allocated";
        while items.next_element_seed(Walk { leaves: self.leaves, address, depth })?.is_some() {
            spelling::add_item(self.leaves.since(first), is_use, &mut list);
            self.leaves.forget_since(first);
        }
        self.leaf(list)
    }
}
