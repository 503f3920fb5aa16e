//! Gives each node an id, and each node list its ranges of ids.
//!
//! Ids follow the order of the names, so `cn[001-064]` is one range. No list is kept expanded.

use crate::slurm::hosts::{self, HostRange, Series};
use crate::slurm::pool::Pool;
use crate::text::{TextId, UserText};
use rustc_hash::FxHashMap as HashMap;
use std::ops::Range;

/// From 0 to `NodeTable::count`. It holds until files are added or removed.
pub type NodeId = u32;

/// Several times the largest cluster. Past it, the widest lists each stand for a single node under their own text.
const MAX_NODES: u64 = 1_000_000;

#[derive(Default)]
pub struct NodeTable {
    /// In order of name, with no node twice.
    blocks: Vec<Block>,
    series: Vec<Series>,
    /// Where each list's ranges are in `ranges`.
    lists: HashMap<TextId, Range<u32>>,
    ranges: Vec<Range<NodeId>>,
    count: u32,
}

/// Nodes with consecutive numbers in one series.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Block {
    series: u32,
    first: u64,
    last: u64,
    first_id: NodeId,
}

impl NodeTable {
    pub(super) fn new(lists: impl Iterator<Item = TextId>, pool: &Pool) -> Self {
        let distinct = super::distinct(lists, pool);
        let mut widest = hosts::MAX_HOSTS;
        loop {
            if let Some(table) = Self::build(&distinct, pool, widest) {
                return table;
            }
            widest /= 16;
        }
    }

    /// Opens up only the lists of at most `widest` nodes. `None` if that gives too many.
    fn build(lists: &[TextId], pool: &Pool, widest: u64) -> Option<Self> {
        let limit = MAX_NODES.max(lists.len() as u64);
        let mut numbers: HashMap<Series, u32> = HashMap::default();
        let (mut pieces, mut ends) = (Vec::new(), Vec::new());
        for list in lists {
            let text = pool.raw(*list);
            for range in hosts::ranges(text, widest).unwrap_or_else(|| vec![HostRange::named(text)]) {
                let next = numbers.len() as u32;
                let series = *numbers.entry(range.series).or_insert(next);
                pieces.push(Block { series, first: range.first, last: range.last, first_id: 0 });
            }
            ends.push(pieces.len());
            // `r[1-999]n[1-99]x1` is a few bytes, and a piece for each of its nodes.
            if numbers.len() as u64 > limit || pieces.len() as u64 > 16 * limit {
                return None;
            }
        }

        let mut table = Self::default();
        let places = table.sort_series(numbers);
        for piece in &mut pieces {
            piece.series = places[piece.series as usize];
        }
        table.number_nodes(pieces.clone(), limit)?;
        let mut start = 0;
        for (list, end) in lists.iter().zip(ends) {
            let ranges = merged(pieces[start..end].iter().map(|piece| table.ids_of_piece(piece)).collect());
            let first = table.ranges.len() as u32;
            table.ranges.extend(ranges);
            table.lists.insert(*list, first..table.ranges.len() as u32);
            start = end;
        }
        Some(table)
    }

    /// Keeps the series in order of name, and returns the place that each number has moved to.
    fn sort_series(&mut self, numbers: HashMap<Series, u32>) -> Vec<u32> {
        let mut sorted: Vec<_> = numbers.into_iter().collect();
        sorted.sort_unstable();
        let mut places = vec![0; sorted.len()];
        for (series, number) in sorted {
            places[number as usize] = self.series.len() as u32;
            self.series.push(series);
        }
        places
    }

    fn number_nodes(&mut self, mut pieces: Vec<Block>, limit: u64) -> Option<()> {
        pieces.sort_unstable();
        for piece in pieces {
            match self.blocks.last_mut() {
                Some(block) if block.series == piece.series && piece.first <= block.last + 1 => {
                    block.last = block.last.max(piece.last);
                }
                _ => self.blocks.push(piece),
            }
        }
        let mut count = 0;
        for block in &mut self.blocks {
            block.first_id = count as NodeId;
            count += block.last - block.first + 1;
            if count > limit {
                return None;
            }
        }
        self.count = count as u32;
        Some(())
    }

    fn ids_of_piece(&self, piece: &Block) -> Range<NodeId> {
        let after = self.blocks.partition_point(|block| (block.series, block.first) <= (piece.series, piece.first));
        let block = &self.blocks[after - 1];
        let id = |number: u64| block.first_id + (number - block.first) as NodeId;
        id(piece.first)..id(piece.last) + 1
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn name(&self, node: NodeId) -> UserText<'static> {
        let block = &self.blocks[self.blocks.partition_point(|block| block.first_id <= node) - 1];
        self.series[block.series as usize].name(block.first + u64::from(node - block.first_id)).into()
    }

    /// For a row's `node_list` or `failed_node`. They ascend, and never overlap.
    pub fn ranges(&self, list: Option<TextId>) -> &[Range<NodeId>] {
        match list.and_then(|list| self.lists.get(&list)) {
            Some(place) => &self.ranges[place.start as usize..place.end as usize],
            None => &[],
        }
    }

    pub fn ids(&self, list: Option<TextId>) -> impl Iterator<Item = NodeId> {
        self.ranges(list).iter().flat_map(Range::clone)
    }
}

/// The same nodes as ascending ranges that don't overlap.
pub fn merged(mut ranges: Vec<Range<NodeId>>) -> Vec<Range<NodeId>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let is_joined = next.start <= kept.end;
        if is_joined {
            kept.end = kept.end.max(next.end);
        }
        is_joined
    });
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(lists: &[String]) -> (NodeTable, Vec<TextId>) {
        let mut pool = Pool::default();
        let ids: Vec<_> = lists.iter().map(|list| pool.intern(list)).collect();
        (NodeTable::new(ids.iter().copied(), &pool), ids)
    }

    #[test]
    fn a_node_has_one_id_however_it_is_written() {
        let (table, lists) = table(&["n[8-11],gpu0[1-2]", "gpu02,n10,n10", "login", "n08"].map(String::from));
        let names: Vec<_> = (0..table.count()).map(|node| table.name(node).as_written().to_owned()).collect();
        assert_eq!(names, ["gpu01", "gpu02", "login", "n8", "n9", "n08", "n10", "n11"]);
        assert_eq!(table.ids(Some(lists[1])).collect::<Vec<_>>(), [1, 6]);
    }

    #[test]
    fn vast_lists_leave_the_others_whole() {
        let mut lists: Vec<_> = (0..50).map(|rack| format!("r{rack}n[1-150000]")).collect();
        lists.extend(["x[0-99999999999]".into(), "cn[1-64]".into()]);
        let (table, lists) = table(&lists);
        assert_eq!((table.count(), table.ids(lists.last().copied()).count()), (51 + 64, 64));
    }
}
