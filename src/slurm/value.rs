//! A field's value in one word, from which the text as written can be had back.
//!
//! Times, durations and numbers in Slurm's own spelling are held as figures, so that they are parsed once and take no
//! room in the pool. Anything else is interned, and parsed when asked for.

use super::amount::{self, Amount};
use super::field::Kind;
use super::pool::Pool;
use super::time::{Stamp, Time, epoch};
use super::{duration, split_number};
use crate::text::TextId;
use std::borrow::Cow;
use std::num::NonZeroU32;

const TAG_BITS: u32 = 3;
/// The store needs a word's top three bits.
const PAYLOAD_BITS: u32 = 61 - TAG_BITS;

// A value's lowest bits say which of these it is, and the rest are its payload.
const TAG_MASK: u64 = (1 << TAG_BITS) - 1;
const ABSENT: u64 = 0;
const EMPTY: u64 = 1;
const TEXT: u64 = 2;
const CUT: u64 = 3;
const TIME: u64 = 4;
/// Milliseconds, then one bit for whether it was written with a fraction.
const DURATION: u64 = 5;
/// The mantissa, then two bits for the decimals and three for the unit.
const AMOUNT: u64 = 6;
/// The text that follows the number, then 32 bits for the number.
const ID: u64 = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(pub u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unpacked {
    /// The record has no such field.
    Absent,
    Empty,
    Text(TextId),
    /// Cut off by a column's width: shown, and never taken as a whole value.
    Cut(TextId),
    Time(Time),
    Duration {
        millis: i64,
        has_fraction: bool,
    },
    Amount(Amount),
    /// A job's number and what follows it, such as `.batch`.
    Id(u32, TextId),
}

impl Value {
    pub const ABSENT: Self = Self(ABSENT);
    pub const EMPTY: Self = Self(EMPTY);

    /// `None` if the payload is too large.
    fn tagged(tag: u64, payload: u64) -> Option<Self> {
        (payload >> PAYLOAD_BITS == 0).then_some(Self(payload << TAG_BITS | tag))
    }

    pub fn of_text(id: TextId) -> Self {
        Self(u64::from(id.0.get()) << TAG_BITS | TEXT)
    }

    pub fn cut(text: &str, kind: Kind, pool: &mut Pool) -> Self {
        Self(u64::from(pool.intern_value(text, kind).0.get()) << TAG_BITS | CUT)
    }

    pub fn of_time(time: Time) -> Self {
        Self((time.0 as u64) << TAG_BITS | TIME)
    }

    #[inline(never)]
    pub fn pack(text: &str, kind: Kind, pool: &mut Pool) -> Self {
        Self::pack_in_loop(text, kind, pool)
    }

    /// `pack`, for the one loop that must not pay for a call.
    #[inline(always)]
    pub fn pack_in_loop(text: &str, kind: Kind, pool: &mut Pool) -> Self {
        if text.is_empty() {
            return Self::EMPTY;
        }
        let figure = match kind {
            // SLURM_TIME_FORMAT=%s makes a time a plain number.
            Kind::Time => Time::parse_standard(text).map(Self::of_time).or_else(|| Self::pack_amount(text)),
            Kind::Duration => Self::pack_duration(text),
            Kind::Id => Self::pack_id(text, pool),
            _ if kind.is_number() => Self::pack_amount(text),
            _ => None,
        };
        figure.unwrap_or_else(|| Self::of_text(pool.intern_value(text, kind)))
    }

    #[inline(always)]
    fn pack_duration(text: &str) -> Option<Self> {
        let duration = duration::parse_standard(text)?;
        Self::tagged(DURATION, (duration.millis as u64) << 1 | u64::from(duration.has_fraction))
    }

    fn pack_id(text: &str, pool: &mut Pool) -> Option<Self> {
        // A leading zero would be lost.
        if text.as_bytes()[0] == b'0' {
            return None;
        }
        let (number, suffix) = split_number(text)?;
        let suffix = if suffix.is_empty() { TextId::EMPTY } else { pool.intern(suffix) };
        Self::tagged(ID, u64::from(suffix.0.get()) << 32 | u64::from(number))
    }

    #[inline(always)]
    fn pack_amount(text: &str) -> Option<Self> {
        let (amount, is_standard) = Amount::parse(text)?;
        if !is_standard || amount.decimals > 3 {
            return None;
        }
        Self::tagged(AMOUNT, amount.mantissa.checked_mul(1 << 5)? | u64::from(amount.decimals << 3 | amount.unit))
    }

    #[inline(always)]
    pub fn unpack(self) -> Unpacked {
        let payload = self.0 >> TAG_BITS;
        let id = |bits: u64| TextId(NonZeroU32::new(bits as u32).unwrap_or(NonZeroU32::MIN));
        match self.0 & TAG_MASK {
            ABSENT => Unpacked::Absent,
            EMPTY => Unpacked::Empty,
            TEXT => Unpacked::Text(id(payload)),
            CUT => Unpacked::Cut(id(payload)),
            TIME => Unpacked::Time(Time(payload as i64)),
            DURATION => Unpacked::Duration { millis: (payload >> 1) as i64, has_fraction: payload & 1 == 1 },
            AMOUNT => Unpacked::Amount(Amount {
                mantissa: payload >> 5,
                decimals: (payload as u32 >> 3) & 0b11,
                unit: payload as u32 & 0b111,
            }),
            _ => Unpacked::Id(payload as u32, id(payload >> 32)),
        }
    }

    /// As written, for parsing. What people see goes through a `Redactor`.
    pub fn raw(self, pool: &Pool) -> Cow<'_, str> {
        match self.unpack() {
            Unpacked::Absent | Unpacked::Empty => "".into(),
            Unpacked::Text(id) | Unpacked::Cut(id) => pool.raw(id).into(),
            Unpacked::Time(time) => time.to_string().into(),
            Unpacked::Duration { millis, has_fraction: true } => duration::with_fraction(millis).into(),
            Unpacked::Duration { millis, .. } => duration::standard(millis / 1000).into(),
            Unpacked::Amount(amount) => amount.to_string().into(),
            Unpacked::Id(number, suffix) => format!("{number}{}", pool.raw(suffix)).into(),
        }
    }

    /// Its text, whole or cut off, unless it is held as a figure.
    pub fn any_text_id(self) -> Option<TextId> {
        match self.unpack() {
            Unpacked::Text(id) | Unpacked::Cut(id) => Some(id),
            _ => None,
        }
    }

    pub fn is_cut(self) -> bool {
        matches!(self.unpack(), Unpacked::Cut(_))
    }

    pub fn is_unset(self) -> bool {
        match self.unpack() {
            Unpacked::Absent | Unpacked::Empty => true,
            Unpacked::Text(id) => id.is_unset(),
            _ => false,
        }
    }

    /// A whole text, even one that means "unset".
    pub fn text_id(self) -> Option<TextId> {
        if let Unpacked::Text(id) = self.unpack() { Some(id) } else { None }
    }

    /// A whole text that says something.
    pub fn text(self, pool: &Pool) -> Option<&str> {
        self.text_id().filter(|id| !id.is_unset()).map(|id| pool.raw(id))
    }

    pub fn stamp(self, pool: &Pool) -> Option<Stamp> {
        match self.unpack() {
            Unpacked::Time(time) => Some(Stamp::Written(time)),
            Unpacked::Amount(_) => self.epoch().map(Stamp::Epoch),
            _ => Stamp::parse(self.text(pool)?),
        }
    }

    /// The digits of an id or a number, for sorting.
    pub fn leading_number(self) -> Option<i64> {
        match self.unpack() {
            Unpacked::Id(number, _) => Some(number.into()),
            Unpacked::Amount(amount) => amount.scaled(1)?.try_into().ok(),
            _ => None,
        }
    }

    pub fn epoch(self) -> Option<i64> {
        let Unpacked::Amount(Amount { mantissa, decimals: 0, unit: 0 }) = self.unpack() else { return None };
        epoch(mantissa)
    }

    pub fn millis(self, pool: &Pool) -> Option<i64> {
        match self.unpack() {
            Unpacked::Duration { millis, .. } => Some(millis),
            _ => duration::parse(self.text(pool)?),
        }
    }

    pub fn amount(self, pool: &Pool) -> Option<Amount> {
        match self.unpack() {
            Unpacked::Amount(amount) => Some(amount),
            _ => Amount::parse(self.text(pool)?).map(|(amount, _)| amount),
        }
    }

    /// A count, or the low end of a range.
    pub fn count(self, pool: &Pool) -> Option<u64> {
        match self.unpack() {
            Unpacked::Amount(amount) => amount.scaled(1),
            _ => amount::lowest_count(self.text(pool)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn packing_keeps_the_text_as_written(
            text in r"[0-9]{0,20}([.,][0-9]{0,4})?[KMGx]?|([0-9]{1,3}-)?[0-9]{1,3}:[0-9]{1,2}[:.][0-9]{1,3}|[12][0-9]{3}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-6]9:[0-6]0|.{0,9}",
            kind in prop::sample::select(&[Kind::Time, Kind::Duration, Kind::Size, Kind::Id, Kind::Word][..]),
        ) {
            let mut pool = Pool::default();
            let value = Value::pack(&text, kind, &mut pool);
            prop_assert_eq!(value.raw(&pool), text);
        }
    }
}
