//! Sorts jobs by any column. Jobs without a value come last either way, and ties stay in order of id.

use crate::query::Jobs;
use crate::query::property::{Property, Unit};
use crate::query::terms::unit_of;
use crate::slurm::amount::{MIB, parse_request};
use crate::slurm::field::{Field, Kind};
use crate::slurm::pool::Pool;
use crate::slurm::time::{MINUTE, Stamp};
use crate::slurm::value::Value;
use crate::text::TextId;
use serde::{Deserialize, Serialize};

/// A key and a job's index share one word, which sorts three times as fast as a pair.
const INDEX_BITS: u32 = 23;
const UNKNOWN: u64 = (1 << (64 - INDEX_BITS)) - 1;
const _: () = assert!(crate::store::MAX_JOBS < 1 << INDEX_BITS);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    pub key: String,
    pub is_descending: bool,
}

impl Default for Sort {
    fn default() -> Self {
        Self { key: "id".into(), is_descending: false }
    }
}

/// A field's value as a number in its `Unit`.
pub fn figure_of(value: Value, field: Field, pool: &Pool) -> Option<i64> {
    let unsigned = match field.kind() {
        Kind::Time => {
            return value.stamp(pool).map(
                |(Stamp::Written(crate::slurm::time::Time(seconds))
                 | Stamp::Epoch(seconds)
                 | Stamp::Today(seconds))| seconds,
            );
        }
        Kind::Duration => return value.millis(pool).map(|millis| millis / 1000),
        Kind::Count | Kind::Seconds => value.count(pool),
        Kind::Minutes => value.count(pool)?.checked_mul(MINUTE as u64),
        Kind::Size => value.amount(pool)?.scaled(1),
        Kind::CaptureSize => value.amount(pool)?.capture_bytes(),
        Kind::Memory => {
            value.amount(pool).map_or_else(|| Some(parse_request(value.text(pool)?)?.0), |amount| amount.scaled(MIB))
        }
        _ => None,
    };
    unsigned?.try_into().ok()
}

pub fn sorted(jobs: Jobs, selection: &[u32], sort: &Sort) -> Vec<u32> {
    let (pool, property) =
        (jobs.store.pool(), Property::named(&sort.key).map_or(Property::Id, |(_, property)| property));
    // Sizes are sorted by the KiB, which keeps a pebibyte inside the key.
    let shift = if unit_of(property) == Some(Unit::Bytes) { 10 } else { 0 };
    fn by(selection: &[u32], sort: &Sort, key: impl Fn(u32) -> Option<i64>) -> Vec<u32> {
        let packed = |index: &u32| {
            let known = key(*index).map(|key| (key.max(0) as u64).min(UNKNOWN - 1));
            known.map_or(UNKNOWN, |key| if sort.is_descending { UNKNOWN - 1 - key } else { key }) << INDEX_BITS
                | u64::from(*index)
        };
        let mut keys: Vec<u64> = selection.iter().map(packed).collect();
        keys.sort_unstable();
        keys.iter().map(|key| (key & ((1 << INDEX_BITS) - 1)) as u32).collect()
    }
    let by_text = |text: &dyn Fn(u32) -> Option<TextId>| {
        let ranks = ranks(jobs, selection.iter().filter_map(|index| text(*index)));
        by(selection, sort, |index| Some(ranks[text(index)?.index()].into()))
    };
    match property {
        Property::Id | Property::Field(Field::JobId) => by(selection, sort, |index| Some(index.into())),
        Property::State => by(selection, sort, |index| jobs.get(index).state.map(|state| state as i64)),
        Property::Exit => by(selection, sort, |index| {
            jobs.get(index).exit.map(|exit| i64::from(exit.signal) << 8 | i64::from(exit.status))
        }),
        Property::Figure(figure) => by(selection, sort, |index| Some(figure.of(jobs.get(index))? >> shift)),
        Property::Text(label) => by_text(&|index| jobs.get(index).label(label)),
        Property::Field(field) => {
            let column = jobs.field_column(field);
            match field.kind() {
                _ if unit_of(property).is_some() => {
                    by(selection, sort, |index| Some(figure_of(column[index as usize], field, pool)? >> shift))
                }
                Kind::Opaque | Kind::Id => by(selection, sort, |index| column[index as usize].leading_number()),
                _ => by_text(&|index| column[index as usize].text_id()),
            }
        }
    }
}

/// Each text's place in the alphabet, by its index in the pool.
fn ranks(jobs: Jobs, texts: impl Iterator<Item = TextId>) -> Vec<u32> {
    let mut ranks = vec![0; jobs.store.pool().count()];
    let unseen = texts.filter(|text| std::mem::replace(&mut ranks[text.index()], 1) == 0);
    let mut distinct: Vec<_> = unseen.map(|text| (jobs.redactor.text(text).to_lowercase(), text)).collect();
    distinct.sort();
    for ((_, text), rank) in distinct.iter().zip(0..) {
        ranks[text.index()] = rank;
    }
    ranks
}
