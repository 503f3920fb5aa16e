//! Which job names are alike.

use crate::slurm::pool::Pool;
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;

/// Gives the same number to names that differ only in their digits, such as `fold_1` and `fold_22`.
#[derive(Default)]
pub struct NameStems {
    /// By `TextId::index`, since every job may have a name of its own.
    by_name: Vec<Option<u32>>,
    by_stem: HashMap<Vec<u8>, u32>,
    stem: Vec<u8>,
}

impl NameStems {
    pub fn number(&mut self, name: TextId, pool: &Pool) -> u32 {
        if self.by_name.is_empty() {
            self.by_name.resize(pool.count(), None);
        }
        *self.by_name[name.index()].get_or_insert_with(|| {
            self.stem.clear();
            self.stem.extend(pool.raw(name).bytes().filter(|byte| !byte.is_ascii_digit()));
            if let Some(number) = self.by_stem.get(&self.stem) {
                return *number;
            }
            let next = self.by_stem.len() as u32;
            self.by_stem.insert(self.stem.clone(), next);
            next
        })
    }
}

pub(super) fn without_digits(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}
