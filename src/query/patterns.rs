//! Matches a filter's patterns against each distinct text and each node only once.

use crate::query::Jobs;
use crate::query::terms::{Fit, Patterns};
use crate::slurm::hosts;
use crate::store::summary::nodes::{NodeId, NodeTable};
use crate::text::TextId;
use std::borrow::Cow;

impl Patterns {
    /// The keys of the texts that fit. Letter case counts only to tell `name=Blast` from a `blast` beside it.
    pub(super) fn pick<'a, K: Copy>(&self, texts: impl Iterator<Item = (K, Cow<'a, str>)>) -> Vec<K> {
        let texts: Vec<_> = texts.map(|(key, text)| (key, text.to_lowercase(), text)).collect();
        let mut picked = Vec::new();
        for item in &self.items {
            let is_spelled_so = self.fit == Fit::Exact && texts.iter().any(|(_, _, text)| text == item);
            let lower_item = item.to_lowercase();
            let part = format!("*{lower_item}*");
            let fits = |lower: &str, text: &str| match self.fit {
                Fit::Exact if is_spelled_so => text == item,
                Fit::Exact => lower == lower_item,
                // A waiting job may name `short,long`, and scontrol writes a user as `ada(2001)`.
                Fit::Whole => lower.split([',', '(']).chain([lower]).any(|word| fits_wildcards(&lower_item, word)),
                Fit::Part => fits_wildcards(&part, lower),
            };
            picked.extend(texts.iter().filter(|(_, lower, text)| fits(lower, text)).map(|(key, ..)| *key));
        }
        picked
    }

    /// `account=""` is for the jobs that have none.
    pub(super) fn takes_none(&self) -> bool {
        self.items.iter().any(String::is_empty)
    }
}

/// Each `*` in `pattern` is any text.
fn fits_wildcards(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut left) = text.strip_prefix(start).and_then(|text| text.strip_suffix(end)) else { return false };
    for piece in middle.split('*') {
        match left.split_once(piece) {
            Some((_, after)) => left = after,
            None => return false,
        }
    }
    true
}

pub struct TextSet {
    /// By the text's index in the pool.
    is_member: Vec<bool>,
    takes_none: bool,
}

impl TextSet {
    pub fn matching(jobs: Jobs, texts: impl Iterator<Item = TextId>, patterns: &Patterns) -> Self {
        let shown = jobs.distinct(texts).into_iter().map(|text| (text, jobs.redactor.text(text)));
        Self::new(jobs, patterns.pick(shown), patterns.takes_none())
    }

    /// `word` is in lower case.
    pub fn containing(jobs: Jobs, texts: impl Iterator<Item = TextId>, word: &str) -> Self {
        let mut texts = jobs.distinct(texts);
        texts.retain(|text| jobs.redactor.text(*text).to_lowercase().contains(word));
        Self::new(jobs, texts, false)
    }

    fn new(jobs: Jobs, members: Vec<TextId>, takes_none: bool) -> Self {
        let mut is_member = vec![false; jobs.store.pool().count()];
        for text in members {
            is_member[text.index()] = true;
        }
        Self { is_member, takes_none }
    }

    pub fn contains(&self, text: Option<TextId>) -> bool {
        text.map_or(self.takes_none, |text| self.is_member[text.index()])
    }
}

pub struct NodeSet<'a> {
    table: &'a NodeTable,
    /// Ascending.
    members: Vec<NodeId>,
    takes_none: bool,
}

impl<'a> NodeSet<'a> {
    /// Takes names, wildcards such as `gpu0*`, and lists such as `gpu[05-06]`.
    pub fn matching(jobs: Jobs<'a>, patterns: &Patterns) -> Self {
        let table = jobs.store.nodes();
        let names: Vec<_> = (0..table.count()).map(|node| jobs.node_name(node)).collect();
        let mut members = patterns.pick((0..).zip(names.iter().map(Cow::from)));
        for list in patterns.items.iter().filter(|item| item.contains(['[', ','])) {
            members.extend((0..table.count()).filter(|node| hosts::contains(list, &names[*node as usize])));
        }
        // A list too vast to open up stands as one node, under its own text.
        for (list, node) in names.iter().zip(0..).filter(|(name, _)| name.contains('[')) {
            if patterns.items.iter().any(|host| hosts::contains(list, host)) {
                members.push(node);
            }
        }
        members.sort_unstable();
        Self { table, members, takes_none: patterns.takes_none() }
    }

    /// `word` is in lower case.
    pub fn containing(jobs: Jobs<'a>, word: &str) -> Self {
        let table = jobs.store.nodes();
        let has_word = |node: &NodeId| {
            let name = jobs.node_name(*node).to_lowercase();
            name.contains(word) || hosts::contains(word, &name)
        };
        Self { table, members: (0..table.count()).filter(has_word).collect(), takes_none: false }
    }

    /// Whether any node of the list is in the set.
    pub fn meets(&self, list: Option<TextId>) -> bool {
        if list.is_none() {
            return self.takes_none;
        }
        !self.members.is_empty()
            && self.table.ranges(list).iter().any(|range| {
                let next = self.members.partition_point(|node| *node < range.start);
                self.members.get(next).is_some_and(|node| *node < range.end)
            })
    }
}
