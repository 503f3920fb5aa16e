//! Which job names are alike.

use crate::slurm::pool::Pool;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// Gives the same number to names that differ only in their digits, such as `fold_1` and `fold_22`.
#[derive(Default)]
pub struct NameStems {
    by_name: HashMap<TextId, u32>,
    by_stem: HashMap<String, u32>,
}

impl NameStems {
    pub fn number(&mut self, name: TextId, pool: &Pool) -> u32 {
        *self.by_name.entry(name).or_insert_with(|| {
            let next = self.by_stem.len() as u32;
            *self.by_stem.entry(without_digits(pool.raw(name))).or_insert(next)
        })
    }
}

pub(super) fn without_digits(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}
