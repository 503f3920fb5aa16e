//! One file's records, each stored as what changed since that job's record before it.
//!
//! A chain is a run of one job's records. Each record in it is a series of words:
//!
//! ```text
//! shape, line, then for each 32 slots: a bit for each that changed, and their new values
//! ```
//!
//! A word takes one to eight bytes, and its lowest three bits say how many.

use crate::read::record::{Format, Interner, ParsedRecord, Shape, ShapeId, Sink};
use crate::slurm::id::{JobId, Part};
use crate::slurm::value::Value;
use crate::text::bytes::word;
use rustc_hash::FxHashMap as HashMap;
use std::rc::Rc;
use wide::u64x2;

const PAGE_BYTES: usize = 1 << 20;
const MASK_SLOTS: usize = 32;
/// As many as the reader keeps templates for. Past this, chains are closed and begun afresh.
const MAX_OPEN_CHAINS: usize = 30_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct FormatSet(u16);

const _: () = assert!(Format::ALL.len() <= u16::BITS as usize);

impl FormatSet {
    fn only(format: Format) -> Self {
        Self(1 << format as u16)
    }

    fn insert(&mut self, format: Format) {
        self.0 |= Self::only(format).0;
    }

    pub fn contains(self, format: Format) -> bool {
        self.0 & Self::only(format).0 != 0
    }

    /// Whether it is only a queue's listing, which shows many jobs and little of each.
    pub fn is_queue(self) -> bool {
        self.is_only(Format::Squeue) || self.is_only(Format::QueueJson)
    }

    pub fn is_only(self, format: Format) -> bool {
        self == Self::only(format)
    }
}

pub struct Chain {
    pub id: JobId,
    /// The number by which logs know it, or 0.
    pub own_number: u32,
    /// Whether `id` may be such a number.
    pub is_by_own_number: bool,
    pub formats: FormatSet,
    page: u16,
    start: u32,
    end: u32,
}

/// A record read back from a chain.
pub struct Replayed<'a> {
    pub shape: &'a Rc<Shape>,
    pub line: u32,
    pub values: &'a [Value],
    /// Where `values` start among all those read back.
    pub start: usize,
}

#[derive(Default)]
struct OpenChain {
    own_number: u32,
    is_by_own_number: bool,
    formats: FormatSet,
    /// Longer than what is in use, so that a word can be written as eight bytes whatever its length.
    bytes: Vec<u8>,
    used: usize,
    records: u32,
    shape: Option<ShapeId>,
    values: Vec<Value>,
}

#[derive(Default)]
pub struct Journal {
    pub chains: Vec<Chain>,
    pub records: u64,
    pub longest_chain: u32,
    pub formats: FormatSet,
    pages: Vec<Vec<u8>>,
    /// Polled jobs interleave, so each stays open.
    polled: HashMap<JobId, OpenChain>,
    /// A table gives a job's rows together, so only the last is open.
    listed_id: Option<JobId>,
    listed: OpenChain,
}

/// Writes a word at `at`, and returns its length. All eight bytes are written, since that is faster than a loop.
#[inline(always)]
fn put(bytes: &mut [u8], at: usize, word: u64) -> usize {
    let extra = ((word << 3) | 1).ilog2() / 8;
    if let Ok(eight) = <&mut [u8; 8]>::try_from(&mut bytes[at..at + 8]) {
        *eight = (word << 3 | u64::from(extra)).to_le_bytes();
    }
    extra as usize + 1
}

/// Reads the word at `at`, and moves past it. This relies on the seven bytes of padding that end every page.
#[inline(always)]
fn take(bytes: &[u8], at: &mut usize) -> u64 {
    let word = word(bytes, *at);
    let extra = word & 7;
    *at += extra as usize + 1;
    let mask = u64::MAX >> (56 - 8 * extra);
    (word & mask) >> 3
}

/// A bit for each of up to 32 slots, set where they differ. Slots are compared two at a time.
#[inline(always)]
fn differences(old: &[Value], new: &[Value]) -> u32 {
    let pair = |[first, second]: &[Value; 2]| u64x2::from_array([first.0, second.0]);
    let ((old_pairs, old_odd), (new_pairs, new_odd)) = (old.as_chunks(), new.as_chunks());
    let mut bits = u32::from(old_odd.first() != new_odd.first());
    for (old, new) in old_pairs.iter().zip(new_pairs).rev() {
        let same = pair(old).simd_eq(pair(new)).to_bitmask();
        bits = (bits << 2) | (same ^ 0b11);
    }
    bits
}

impl OpenChain {
    /// Returns how many records it now has.
    fn push(&mut self, record: &ParsedRecord) -> u32 {
        if self.shape.replace(record.shape) != Some(record.shape) {
            self.values.clear();
            self.values.resize(record.values.len(), Value::EMPTY);
        }
        self.own_number = record.own_number.unwrap_or(self.own_number);
        let may_be_own_number = record.own_number.is_some() || matches!(record.format, Format::Log | Format::Sstat);
        self.is_by_own_number |= may_be_own_number && record.id.part == Part::Whole;
        self.formats.insert(record.format);
        // Eight bytes for each value, less than one for its share of a mask, and room for the shape and the line.
        let most = self.used + 9 * (record.values.len() + 3);
        if self.bytes.len() < most {
            self.bytes.resize(most, 0);
        }
        let (bytes, mut at) = (&mut self.bytes[..], self.used);
        at += put(bytes, at, record.shape.0.into());
        at += put(bytes, at, record.line.into());
        for (old, new) in self.values.chunks_mut(MASK_SLOTS).zip(record.values.chunks(MASK_SLOTS)) {
            let mut changed = differences(old, new);
            at += put(bytes, at, changed.into());
            while changed != 0 {
                let slot = changed.trailing_zeros() as usize;
                old[slot] = new[slot];
                at += put(bytes, at, new[slot].0);
                changed &= changed - 1;
            }
        }
        self.used = at;
        self.records += 1;
        self.records
    }

    /// Moves its bytes to the last page, and leaves it ready for another job.
    fn close(&mut self, id: JobId, pages: &mut Vec<Vec<u8>>) -> Chain {
        const PADDING: [u8; 7] = [0; 7];
        if pages.last().is_none_or(|page| page.len() + self.used > PAGE_BYTES) {
            // Most files are small, so only a second page is made at full size.
            pages.push(Vec::with_capacity(if pages.is_empty() { 0 } else { PAGE_BYTES }));
        }
        let index = pages.len() - 1;
        let page = &mut pages[index];
        let start = page.len().saturating_sub(PADDING.len());
        page.truncate(start);
        page.reserve(self.used + PADDING.len());
        page.extend_from_slice(&self.bytes[..std::mem::take(&mut self.used)]);
        let end = page.len() as u32;
        page.extend(PADDING);
        self.shape = None;
        self.records = 0;
        Chain {
            id,
            own_number: std::mem::take(&mut self.own_number),
            formats: std::mem::take(&mut self.formats),
            is_by_own_number: std::mem::take(&mut self.is_by_own_number),
            page: index as u16,
            start: start as u32,
            end,
        }
    }
}

impl Sink for Journal {
    fn record(&mut self, record: ParsedRecord) {
        self.records += 1;
        self.formats.insert(record.format);
        let chain = if record.format == Format::Scontrol {
            if self.polled.len() == MAX_OPEN_CHAINS {
                self.close_polled();
            }
            self.polled.entry(record.id).or_default()
        } else {
            if let Some(id) = self.listed_id.replace(record.id).filter(|id| *id != record.id) {
                self.chains.push(self.listed.close(id, &mut self.pages));
            }
            &mut self.listed
        };
        self.longest_chain = self.longest_chain.max(chain.push(&record));
    }
}

impl Journal {
    /// The one job that it shows or, where a queue is listed too, the one that it shows in detail.
    pub fn only_job(&self) -> Option<JobId> {
        let has_details = self.has_details();
        let mut ids =
            self.chains.iter().filter(|chain| !has_details || !chain.formats.is_queue()).map(|chain| chain.id);
        let first = ids.next()?;
        if ids.all(|id| id == first) { Some(first) } else { None }
    }

    /// Whether it has any records besides a queue's.
    pub fn has_details(&self) -> bool {
        self.chains.iter().any(|chain| !chain.formats.is_queue())
    }

    fn close_polled(&mut self) {
        for (id, mut chain) in std::mem::take(&mut self.polled) {
            self.chains.push(chain.close(id, &mut self.pages));
        }
    }

    pub fn close(&mut self) {
        self.close_polled();
        let mut listed = std::mem::take(&mut self.listed);
        if let Some(id) = self.listed_id.take() {
            self.chains.push(listed.close(id, &mut self.pages));
        }
        self.chains.shrink_to_fit();
    }

    /// Appends every value of each of the chain's records to `values`, and shows each record to `found`.
    pub fn replay(&self, chain: usize, interner: &Interner, values: &mut Vec<Value>, mut found: impl FnMut(Replayed)) {
        let chain = &self.chains[chain];
        let (page, mut at) = (&self.pages[chain.page as usize][..], chain.start as usize);
        let mut last_shape = None;
        while at < chain.end as usize {
            let id = ShapeId(take(page, &mut at) as u32);
            let (shape, line) = (interner.shape(id), take(page, &mut at) as u32);
            let (start, count) = (values.len(), shape.slots.len());
            if last_shape.replace(id) == Some(id) {
                values.extend_from_within(start - count..);
            } else {
                values.resize(start + count, Value::EMPTY);
            }
            for slots in values[start..].chunks_mut(MASK_SLOTS) {
                let mut changed = take(page, &mut at) as u32;
                while changed != 0 {
                    slots[changed.trailing_zeros() as usize] = Value(take(page, &mut at));
                    changed &= changed - 1;
                }
            }
            found(Replayed { shape, line, values: &values[start..], start });
        }
    }
}
