//! What jobs can be grouped by, and which groups a job is in.

use crate::query::property::{Property, UNLIMITED, Unit, field_figure, field_key};
use crate::query::{Jobs, terms};
use crate::read::errors::CauseKind;
use crate::slurm::field::Field;
use crate::slurm::state::State;
use crate::slurm::time::Time;
use crate::slurm::value::Value;
use crate::store::summary::nodes::NodeId;
use crate::store::summary::{Label, Measure, Period, SegmentRow, Summary};
use crate::text::TextId;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    #[default]
    None,
    Array,
    By(Label),
    State,
    Cause,
    Count(Measure),
    Field(Field),
}

impl Grouping {
    /// All but Slurm's own fields. Each has its name, which is also its key in a filter.
    pub const ALL: [(&str, Self); 16] = [
        ("none", Self::None),
        ("array", Self::Array),
        ("name", Self::By(Label::Title)),
        ("script", Self::By(Label::Script)),
        ("rule", Self::By(Label::Rule)),
        ("user", Self::By(Label::User)),
        ("account", Self::By(Label::Account)),
        ("partition", Self::By(Label::Partition)),
        ("node", Self::By(Label::NodeList)),
        ("state", Self::State),
        ("cause", Self::Cause),
        ("reason", Self::By(Label::Reason)),
        ("gpu", Self::By(Label::GpuType)),
        ("cpus", Self::Count(Measure::Cpus)),
        ("gpus", Self::Count(Measure::Gpus)),
        ("nodes", Self::Count(Measure::Nodes)),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            _ => Self::ALL.iter().find(|(_, grouping)| *grouping == self).map_or("", |(name, _)| name),
        }
    }

    /// `ALL`, and then those of these fields that it does not cover.
    pub fn choices(fields: &[String]) -> Vec<Self> {
        let mut choices: Vec<_> = Self::ALL.iter().map(|(_, grouping)| *grouping).collect();
        for name in fields {
            if let Some(Property::Field(field)) = Property::named(name)
                && !matches!(field, Field::Unknown | Field::JobId)
                && !choices.contains(&Self::Field(field))
            {
                choices.push(Self::Field(field));
            }
        }
        choices
    }
}

/// One group. `None` is for the jobs that have no such value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Array(u32),
    Text(Label, Option<TextId>),
    Node(NodeId),
    State(Option<State>),
    Cause(Option<CauseKind>),
    Count(Measure, Option<u32>),
    Value(Field, Value),
}

impl Key {
    pub fn grouping(self) -> Grouping {
        match self {
            Self::Array(_) => Grouping::Array,
            Self::Text(label, _) => Grouping::By(label),
            Self::Node(_) => Grouping::By(Label::NodeList),
            Self::State(_) => Grouping::State,
            Self::Cause(_) => Grouping::Cause,
            Self::Count(measure, _) => Grouping::Count(measure),
            Self::Value(field, _) => Grouping::Field(field),
        }
    }

    /// As it is shown.
    pub fn name(self, jobs: Jobs) -> Option<String> {
        match self {
            Self::Array(number) => Some(number.to_string()),
            Self::Text(_, text) => text.map(|text| jobs.redactor.text(text).into()),
            Self::Node(node) => Some(jobs.node_name(node)),
            Self::State(state) => state.map(|state| state.name().into()),
            Self::Cause(kind) => kind.map(|kind| kind.key().into()),
            Self::Count(_, count) => count.map(|count| count.to_string()),
            Self::Value(_, value) if value.is_unset() => None,
            Self::Value(field, value) => Some(jobs.redactor.field_value(field, value).into()),
        }
    }

    /// The filter term that picks out its members.
    pub fn term(self, jobs: Jobs) -> String {
        let (key, name) = (self.grouping().name(), self.name(jobs).unwrap_or_default());
        match self {
            Self::Array(_) => terms::exact("id", &name),
            Self::State(state) => terms::state_term(state),
            Self::Cause(None) => format!("-{key}:{}", CauseKind::ALL.map(CauseKind::key).join(",")),
            Self::Count(_, None) => format!("-{key}>=0"),
            Self::Value(field, value) => match Property::Field(field).unit() {
                Some(unit) => figure_term(&field_key(key), field_figure(value, field, jobs.store.pool()), unit),
                None => terms::exact(&field_key(key), &name),
            },
            _ => terms::exact(key, &name),
        }
    }

    /// How much of a member's row belongs to the group. A job can change partition from one attempt to the next, and
    /// each row is shared evenly among its nodes.
    pub fn share(self, jobs: Jobs, row: &SegmentRow) -> f64 {
        match self {
            Self::Text(Label::Partition, partition) if row.partition != partition => 0.0,
            Self::Node(node) => {
                let ranges = jobs.store.nodes().ranges(row.node_list);
                if !ranges.iter().any(|range| range.contains(&node)) {
                    return 0.0;
                }
                1.0 / ranges.iter().map(Range::len).sum::<usize>() as f64
            }
            _ => 1.0,
        }
    }
}

fn figure_term(key: &str, figure: Option<i64>, unit: Unit) -> String {
    match (figure, unit) {
        (None, Unit::Time) => format!("-{key}>={}", Time(0)),
        (None, _) => format!("-{key}>=0"),
        (Some(UNLIMITED), _) => format!("{key}=UNLIMITED"),
        (Some(seconds), Unit::Seconds) => format!("{key}={seconds}s"),
        (Some(bytes), Unit::Bytes) => format!("{key}={bytes}B"),
        (Some(time), Unit::Time) => format!("{key}={}", Time(time)),
        (Some(count), _) => format!("{key}={count}"),
    }
}

/// An attempt from outside the period puts its job in no group.
pub fn rows_in(job: &Summary, period: Option<Period>) -> impl Iterator<Item = &SegmentRow> + Clone {
    job.rows().filter(move |row| period.is_none_or(|period| row.is_active_in(period)))
}

/// Finds the groups of one job after another, in a list that it reuses.
pub struct Grouper<'a> {
    jobs: Jobs<'a>,
    grouping: Grouping,
    period: Option<Period>,
    /// Every job's value, when grouping by a field.
    column: Rc<[Value]>,
    keys: Vec<Key>,
}

impl<'a> Grouper<'a> {
    pub fn new(jobs: Jobs<'a>, grouping: Grouping, period: Option<Period>) -> Self {
        let column = if let Grouping::Field(field) = grouping { jobs.field_column(field) } else { Rc::default() };
        Self { jobs, grouping, period, column, keys: Vec::new() }
    }

    pub fn keys(&mut self, index: u32) -> &[Key] {
        let job = self.jobs.get(index);
        self.keys.clear();
        match self.grouping {
            Grouping::None => {}
            Grouping::Array => self.keys.extend(job.array().map(Key::Array)),
            Grouping::By(Label::NodeList) => self.add_nodes(job),
            Grouping::By(Label::Partition) => {
                for key in rows_in(job, self.period).map(|row| Key::Text(Label::Partition, row.partition)) {
                    if !self.keys.contains(&key) {
                        self.keys.push(key);
                    }
                }
            }
            Grouping::By(label) => self.keys.push(Key::Text(label, job.label(label))),
            Grouping::State => self.keys.push(Key::State(job.state)),
            Grouping::Cause => self.keys.push(Key::Cause(self.jobs.cause(index))),
            Grouping::Count(measure) => self.keys.push(Key::Count(measure, job.get(measure).map(|count| count as u32))),
            Grouping::Field(field) => self.keys.push(Key::Value(field, self.column[index as usize])),
        }
        &self.keys
    }

    /// Whether the job is in that group, without listing a wide job's nodes.
    pub fn holds(&mut self, key: Key, index: u32) -> bool {
        let mut rows = rows_in(self.jobs.get(index), self.period);
        match key {
            Key::Node(_) => rows.any(|row| key.share(self.jobs, row) > 0.0),
            Key::Text(Label::NodeList, _) => rows.all(|row| self.jobs.store.nodes().ranges(row.node_list).is_empty()),
            _ => self.keys(index).contains(&key),
        }
    }

    /// Fills `places` with those in `wanted` of the groups that the job is in.
    pub fn places_among(&mut self, wanted: &[Key], index: u32, places: &mut Vec<usize>) {
        places.clear();
        if self.grouping == Grouping::By(Label::NodeList) {
            places.extend((0..wanted.len()).filter(|place| self.holds(wanted[*place], index)));
        } else {
            places.extend(self.keys(index).iter().filter_map(|key| wanted.iter().position(|known| known == key)));
        }
    }

    fn add_nodes(&mut self, job: &Summary) {
        let table = self.jobs.store.nodes();
        self.keys.extend(rows_in(job, self.period).flat_map(|row| table.ids(row.node_list)).map(Key::Node));
        self.keys.sort_unstable_by_key(|key| if let Key::Node(node) = key { *node } else { 0 });
        self.keys.dedup();
        if self.keys.is_empty() {
            self.keys.push(Key::Text(Label::NodeList, None));
        }
    }
}
