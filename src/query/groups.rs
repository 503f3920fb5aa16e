//! Groups jobs, and lays the groups and their opened members out as lines.

pub use crate::query::keys::{Grouping, Key};

use crate::query::Jobs;
use crate::query::keys::{Grouper, rows_in};
use crate::query::totals::Totals;
use crate::store::summary::nodes::{NodeId, merged};
use crate::store::summary::{Hours, Label, Period};
use rustc_hash::FxHashMap as HashMap;
use std::ops::Range;

pub struct Group {
    pub key: Key,
    pub totals: Totals,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    Job(u32),
    Group(u32),
}

/// In order of their first members in `order`, but nodes in order of name. Hours are those inside `period`.
pub fn gather(jobs: Jobs, order: &[u32], grouping: Grouping, period: Option<Period>) -> Vec<Group> {
    if grouping == Grouping::By(Label::NodeList) {
        return by_node(jobs, order, period);
    }
    let (mut groups, mut grouper) = (Gathered::default(), Grouper::new(jobs, grouping, period));
    for index in order {
        let job = jobs.get(*index);
        for key in grouper.keys(*index) {
            groups.totals(*key).add(job, job.rows().filter(|row| key.share(jobs, row) > 0.0), period);
        }
    }
    groups.groups
}

#[derive(Default)]
struct Gathered {
    groups: Vec<Group>,
    places: HashMap<Key, u32>,
}

impl Gathered {
    fn totals(&mut self, key: Key) -> &mut Totals {
        let place = *self.places.entry(key).or_insert_with(|| {
            self.groups.push(Group { key, totals: Totals::default() });
            self.groups.len() as u32 - 1
        });
        &mut self.groups[place as usize].totals
    }
}

/// A job counts once under each node that it ran on. Each row's hours are shared evenly among that row's nodes.
fn by_node(jobs: Jobs, order: &[u32], period: Option<Period>) -> Vec<Group> {
    let table = jobs.store.nodes();
    // Each entry is the change from the node before, so a range of any width takes two steps.
    let mut changes = vec![Totals::default(); table.count() as usize + 1];
    let mut spread = |totals: &Totals, ranges: &[Range<NodeId>]| {
        for range in ranges {
            changes[range.start as usize].merge(totals, 1);
            changes[range.end as usize].merge(totals, -1);
        }
    };
    let mut nowhere = Totals::default();
    for job in jobs.each(order) {
        let rows = rows_in(job, period).filter(|row| row.node_list.is_some());
        let mut all_ranges = Vec::new();
        for row in rows.clone() {
            let (ranges, hours) = (table.ranges(row.node_list), row.hours(period));
            let node_count: usize = ranges.iter().map(Range::len).sum();
            let mut share = Totals::default();
            share.add_hours(hours.times(1.0 / node_count.max(1) as f64));
            spread(&share, ranges);
            all_ranges.extend_from_slice(ranges);
        }
        if all_ranges.is_empty() {
            nowhere.add(job, job.rows(), period);
        } else {
            let mut counts = Totals::default();
            counts.count(job, Hours::sum(rows, period));
            spread(&counts, &merged(all_ranges));
        }
    }

    let (mut groups, mut totals) = (Vec::new(), Totals::default());
    for (change, node) in changes.iter().zip(0..table.count()) {
        totals.merge(change, 1);
        groups.push(Group { key: Key::Node(node), totals });
    }
    groups.push(Group { key: Key::Text(Label::NodeList, None), totals: nowhere });
    groups.retain(|group| group.totals.jobs > 0);
    groups
}

/// The most core-hours first, and then the most jobs.
pub fn sort_largest_first(groups: &mut [Group]) {
    let hours = |group: &Group| group.totals.core.hours().unwrap_or(0.0);
    groups.sort_by(|a, b| hours(b).total_cmp(&hours(a)).then(b.totals.jobs.cmp(&a.totals.jobs)));
}

/// `opened` holds the terms of the groups whose members are shown.
pub fn lines(
    jobs: Jobs,
    order: &[u32],
    groups: &[Group],
    grouping: Grouping,
    opened: &[String],
    period: Option<Period>,
) -> Vec<Line> {
    let heads = match grouping {
        Grouping::None => return order.iter().map(|index| Line::Job(*index)).collect(),
        Grouping::Array => arrays_among_jobs(jobs, order, groups),
        _ => (0..groups.len() as u32).map(Line::Group).collect(),
    };
    if opened.is_empty() {
        return heads;
    }
    let (mut lines, mut grouper) = (Vec::new(), Grouper::new(jobs, grouping, period));
    for head in heads {
        lines.push(head);
        let Line::Group(place) = head else { continue };
        let key = groups[place as usize].key;
        if opened.contains(&key.term(jobs)) {
            let members = order.iter().filter(|index| grouper.holds(key, **index));
            lines.extend(members.map(|index| Line::Job(*index)));
        }
    }
    lines
}

/// Each array stands where its first task would. `groups` are in that order already.
fn arrays_among_jobs(jobs: Jobs, order: &[u32], groups: &[Group]) -> Vec<Line> {
    let (mut lines, mut next) = (Vec::new(), 0);
    for index in order {
        match jobs.get(*index).array() {
            None => lines.push(Line::Job(*index)),
            Some(number) if groups.get(next).is_some_and(|group| group.key == Key::Array(number)) => {
                lines.push(Line::Group(next as u32));
                next += 1;
            }
            Some(_) => {}
        }
    }
    lines
}
