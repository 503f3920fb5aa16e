//! Sorts jobs by any column. Jobs without a value come last either way, and ties stay in order of id.

use crate::query::Jobs;
use crate::query::property::{Property, Unit};
use crate::slurm::field::{Field, Kind};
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

pub fn sorted(jobs: Jobs, selection: &[u32], sort: &Sort) -> Vec<u32> {
    let property = Property::named(&sort.key).unwrap_or(Property::Id);
    if let Some(unit) = property.unit() {
        // Sizes are sorted by the KiB, which keeps a pebibyte inside the key.
        let divisor = if unit == Unit::Bytes { 1024 } else { 1 };
        let figure = jobs.figures(property);
        return by_number(selection, sort, |index| Some(figure(index)? / divisor));
    }
    match property {
        Property::State => by_number(selection, sort, |index| jobs.get(index).state.map(|state| state as i64)),
        Property::Cause => by_number(selection, sort, |index| jobs.cause(index).map(|kind| kind as i64)),
        Property::Exit => by_number(selection, sort, |index| {
            jobs.get(index).exit.map(|exit| i64::from(exit.signal) * 256 + i64::from(exit.status))
        }),
        Property::Text(label) => by_text(jobs, selection, sort, |index| jobs.get(index).label(label)),
        Property::Field(field) if field != Field::JobId => {
            let column = jobs.field_column(field);
            match field.kind() {
                Kind::Opaque | Kind::Id => by_number(selection, sort, |index| column[index as usize].leading_number()),
                _ => by_text(jobs, selection, sort, |index| column[index as usize].text_id()),
            }
        }
        _ => by_number(selection, sort, |index| Some(index.into())),
    }
}

fn by_number(selection: &[u32], sort: &Sort, number: impl Fn(u32) -> Option<i64>) -> Vec<u32> {
    let key = |index: u32| {
        let Some(number) = number(index) else { return UNKNOWN };
        let ascending = (number.max(0) as u64).min(UNKNOWN - 1);
        if sort.is_descending { UNKNOWN - 1 - ascending } else { ascending }
    };
    let mut packed: Vec<u64> = selection.iter().map(|index| key(*index) << INDEX_BITS | u64::from(*index)).collect();
    packed.sort_unstable();
    packed.iter().map(|word| (word & ((1 << INDEX_BITS) - 1)) as u32).collect()
}

fn by_text(jobs: Jobs, selection: &[u32], sort: &Sort, text: impl Fn(u32) -> Option<TextId>) -> Vec<u32> {
    let mut distinct = jobs.distinct(selection.iter().filter_map(|index| text(*index)));
    distinct.sort_by_cached_key(|text| (jobs.redactor.text(*text).to_lowercase(), *text));
    let mut ranks = vec![0_u32; jobs.store.pool().count()];
    for (text, rank) in distinct.iter().zip(0..) {
        ranks[text.index()] = rank;
    }
    by_number(selection, sort, |index| Some(ranks[text(index)?.index()].into()))
}
