//! Stable sorting, compiled once. The standard sorts are compiled anew for each key, which for this crate's thirty
//! would add 45 kB to the download.

use std::cmp::Ordering;

pub trait Arrange<T> {
    fn arrange_with(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_with(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_with(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sources(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }
}

/// For each place, the index of the item that belongs there. Empty if all are in place.
#[inline(never)]
fn sources(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let is_sorted = (1..count).all(|index| compare(index - 1, index).is_le());
    let mut sources: Vec<_> = (0..if is_sorted { 0 } else { count }).collect();
    sources.sort_by(|a, b| compare(*a, *b));
    sources
}

#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let mut ours: Vec<_> = (0..count).map(|index| (rng.u8(..20), index)).collect();
            let mut standard = ours.clone();
            ours.arrange_by(|(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
