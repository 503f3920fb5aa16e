//! Groups jobs, and lays the groups and their opened members out as rows.

use crate::query::totals::Totals;
use crate::query::{Jobs, filter, terms};
use crate::slurm::hosts;
use crate::slurm::id::{Part, task_list};
use crate::store::summary::{Label, Summary};
use crate::text::TextId;
use rustc_hash::FxHashMap as HashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    #[default]
    None,
    Array,
    By(Label),
}

impl Grouping {
    /// Each with its name, which is also its key in a filter.
    pub const ALL: [(&str, Self); 8] = [
        ("none", Self::None),
        ("array", Self::Array),
        ("name", Self::By(Label::Title)),
        ("script", Self::By(Label::Script)),
        ("user", Self::By(Label::User)),
        ("account", Self::By(Label::Account)),
        ("partition", Self::By(Label::Partition)),
        ("node", Self::By(Label::NodeList)),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, grouping)| *grouping == self).map_or("", |(name, _)| name)
    }
}

enum Key {
    Array(u32),
    Text(Option<TextId>),
    Host(Box<str>),
}

pub struct Group {
    key: Key,
    pub totals: Totals,
    /// Its first member's place in the sorted order.
    first: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    Job(u32),
    Group(u32),
}

impl Group {
    pub fn title(&self, jobs: Jobs) -> String {
        match &self.key {
            Key::Array(number) => number.to_string(),
            Key::Text(text) => text.map(|text| jobs.redactor.text(text).into()).unwrap_or_default(),
            Key::Host(host) => host.to_string(),
        }
    }

    /// The filter term that picks out its members.
    pub fn term(&self, jobs: Jobs, grouping: Grouping) -> String {
        terms::exact(if grouping == Grouping::Array { "id" } else { grouping.name() }, &self.title(jobs))
    }

    pub fn array(&self) -> Option<u32> {
        if let Key::Array(number) = self.key { Some(number) } else { None }
    }
}

pub fn is_in_array(job: &Summary) -> bool {
    matches!(job.id.part, Part::Task(_) | Part::Waiting)
}

/// `--array=3,7,12-15` for the tasks of one array that failed. `selection` is in order of id.
pub fn failed_tasks(jobs: Jobs, selection: &[u32], array: u32) -> Option<String> {
    let first = selection.partition_point(|index| jobs.get(*index).id.number < array);
    let members = jobs.each(&selection[first..]).take_while(|job| job.id.number == array);
    let failed = members.filter(|job| job.state.is_some_and(|state| state.is_failure()));
    let tasks: Vec<_> =
        failed.filter_map(|job| if let Part::Task(task) = job.id.part { Some(task) } else { None }).collect();
    (!tasks.is_empty()).then(|| format!("--array={}", task_list(&tasks)))
}

/// In order of their first members in `order`.
pub fn gather(jobs: Jobs, order: &[u32], grouping: Grouping) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut slot_of_job = Vec::with_capacity(order.len());
    let mut add = |slot: &mut u32, key: &dyn Fn() -> Key, place: u32| {
        if *slot == u32::MAX {
            *slot = groups.len() as u32;
            groups.push(Group { key: key(), totals: Totals::default(), first: place });
        }
        slot_of_job.push((*slot, order[place as usize]));
    };
    match grouping {
        Grouping::None => {}
        Grouping::Array => {
            let mut slots = HashMap::default();
            for (job, place) in jobs.each(order).zip(0..).filter(|(job, _)| is_in_array(job)) {
                add(slots.entry(job.id.number).or_insert(u32::MAX), &|| Key::Array(job.id.number), place);
            }
        }
        Grouping::By(label) => {
            let mut slots = vec![u32::MAX; jobs.store.pool().count() + 1];
            for (job, place) in jobs.each(order).zip(0..) {
                let text = job.label(label);
                add(&mut slots[text.map_or(0, |text| text.index() + 1)], &|| Key::Text(text), place);
            }
        }
    }
    slot_of_job.chunks(64).for_each(|batch| add_up(jobs, batch, &mut groups));
    if grouping == Grouping::By(Label::NodeList) { by_host(jobs, groups) } else { groups }
}

/// Takes pairs of a group and a job. Touching them all first lets their trips to memory overlap.
#[inline(never)]
fn add_up(jobs: Jobs, batch: &[(u32, u32)], groups: &mut [Group]) {
    let touch = |(slot, index): &(u32, u32)| groups[*slot as usize].totals.touch() ^ jobs.get(*index).id.number;
    std::hint::black_box(batch.iter().map(touch).fold(0, |all, one| all ^ one));
    batch.iter().for_each(|(slot, index)| groups[*slot as usize].totals.add(jobs.get(*index)));
}

/// A job on several nodes counts in full under each of them.
fn by_host(jobs: Jobs, lists: Vec<Group>) -> Vec<Group> {
    let (mut groups, mut slots): (Vec<Group>, HashMap<String, usize>) = Default::default();
    let mut budget = hosts::Budget::default();
    for list in lists {
        let Some(hosts) =
            Some(list.title(jobs)).filter(|title| !title.is_empty()).and_then(|title| budget.expand(&title))
        else {
            groups.push(list);
            continue;
        };
        for host in hosts {
            let slot = *slots.entry(host).or_insert_with_key(|host| {
                groups.push(Group {
                    key: Key::Host(host.as_str().into()),
                    totals: Totals::default(),
                    first: list.first,
                });
                groups.len() - 1
            });
            groups[slot].totals.merge(&list.totals);
        }
    }
    groups
}

/// `opened` holds the terms of the groups whose members are shown.
pub fn lines(
    jobs: Jobs,
    order: &[u32],
    groups: &[Group],
    grouping: Grouping,
    opened: &[String],
    largest_first: bool,
) -> Vec<Line> {
    let mut heads: Vec<(u64, Line)> =
        groups.iter().zip(0..).map(|(group, index)| (group.first.into(), Line::Group(index))).collect();
    match grouping {
        Grouping::None => return order.iter().map(|index| Line::Job(*index)).collect(),
        Grouping::Array => heads.extend(
            order
                .iter()
                .zip(0..)
                .filter(|(index, _)| !is_in_array(jobs.get(**index)))
                .map(|(index, place)| (place, Line::Job(*index))),
        ),
        Grouping::By(_) => {}
    }
    if largest_first && grouping != Grouping::Array {
        let size = |group: &Group| u64::MAX - (group.totals.core.seconds as u64).max(group.totals.jobs.into());
        heads.iter_mut().zip(groups).for_each(|(head, group)| head.0 = size(group));
    }
    heads.sort_by_key(|(place, _)| *place);
    let mut lines = Vec::with_capacity(heads.len());
    for (_, head) in heads {
        lines.push(head);
        let (Line::Group(index), false) = (head, opened.is_empty()) else { continue };
        let term = groups[index as usize].term(jobs, grouping);
        if opened.contains(&term) {
            let mut members = order.to_vec();
            terms::parse(&term).iter().flatten().for_each(|term| filter::narrow(jobs, term, &mut members));
            lines.extend(members.into_iter().map(Line::Job));
        }
    }
    lines
}
