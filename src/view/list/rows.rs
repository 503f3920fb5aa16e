//! The rows that are on screen.

use crate::query::Jobs;
use crate::query::groups::{Group, Key, Line};
use crate::query::property::Property;
use crate::query::selection::Selection;
use crate::store::history::History;
use crate::view::cause::cause_title;
use crate::view::draw::Drawing;
use crate::view::draw::axis::{Axis, Span};
use crate::view::format::counted;
use crate::view::job::JobView;
use crate::view::list::bars::{self, Alignment, Bar, Extent, Scale};
use crate::view::list::rerun::ArrayLine;
use crate::view::list::totals::{self, Tally, Total};
use crate::view::list::{FEW_JOBS, columns};
use crate::view::outcome::Badge;
use crate::view::verdict;
use serde::{Deserialize, Serialize};

/// More than the tallest screen shows.
const MAX_ROWS: usize = 200;
/// A longer name or path ends in an ellipsis. Ids and figures never do.
pub const LONGEST_TEXT: u32 = 36;
/// The width of a badge's symbol and padding, in characters.
const BADGE_TRIM: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub first: u32,
    pub count: u32,
    /// The keys of the columns. With none, they are chosen from the jobs.
    pub columns: Vec<String>,
    /// With none, it is chosen from the jobs.
    pub alignment: Option<Alignment>,
    pub view: Option<Span>,
    pub bar_width: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub key: String,
    /// What its title and the cells on screen need, in characters.
    pub width: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Job(JobRow),
    Group(GroupRow),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRow {
    pub address: String,
    pub badge: Badge,
    pub cells: Vec<String>,
    /// Only in a list of few jobs.
    pub verdict: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupRow {
    pub title: String,
    pub term: String,
    pub is_open: bool,
    /// `20 jobs · 160 core-hours`
    pub totals: String,
    pub outcomes: Vec<Tally>,
    pub rerun: Option<ArrayLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub content: Content,
    pub bars: Vec<Bar>,
    /// The bar in words.
    pub tip: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The filter that these rows passed.
    pub filter: String,
    pub total: u32,
    pub first: u32,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Whether all rows are here, each with its verdict.
    pub is_few: bool,
    pub has_groups: bool,
    /// `None` if no job has times.
    pub alignment: Option<Alignment>,
    pub axis: Drawing,
    pub span: Span,
    pub bounds: Span,
}

impl Rows {
    /// The places in the whole list of the rows that are here.
    pub fn indexes(&self) -> std::ops::Range<u32> {
        self.first..self.first + self.rows.len() as u32
    }

    pub fn get(&self, index: u32) -> Option<&Row> {
        self.rows.get(index.checked_sub(self.first)? as usize)
    }
}

/// How a selection is shown unless the user chooses otherwise.
pub struct Layout {
    columns: Vec<String>,
    extent: Option<Extent>,
}

impl Layout {
    pub fn new(jobs: Jobs, selection: &[u32]) -> Self {
        Self {
            columns: columns::usual(jobs, selection),
            extent: Extent::measure(jobs.each(selection), selection.len()),
        }
    }
}

/// The list as it has been filtered, sorted and grouped.
pub struct Listing<'a> {
    pub selection: &'a Selection,
    pub layout: &'a Layout,
    pub lines: &'a [Line],
    pub groups: &'a [Group],
    pub opened: &'a [String],
}

pub fn window(jobs: Jobs, listing: &Listing, window: &Window) -> Rows {
    let extent = listing.layout.extent;
    let alignment = window.alignment.or(extent.map(|extent| extent.best)).unwrap_or_default();
    let bounds = extent.map(|extent| extent.bounds(alignment)).unwrap_or_default();
    let scale = Scale { axis: Axis::new(window.view.unwrap_or(bounds), window.bar_width), alignment };
    let keys = if window.columns.is_empty() { &listing.layout.columns } else { &window.columns };
    let properties: Vec<_> = keys.iter().map(|key| Property::named(key).unwrap_or(Property::Id)).collect();
    let is_few = listing.groups.is_empty() && listing.lines.len() <= FEW_JOBS;
    let first = if is_few { 0 } else { (window.first as usize).min(listing.lines.len().saturating_sub(1)) };

    let (mut rows, mut history) = (Vec::new(), History::default());
    for line in listing.lines[first..].iter().take((window.count as usize).min(MAX_ROWS)) {
        rows.push(match *line {
            Line::Job(index) => Row {
                content: Content::Job(job_row(jobs, index, &properties, is_few, &mut history)),
                bars: scale.bars(jobs.get(index)),
                tip: bars::tip(jobs.get(index)),
            },
            Line::Group(place) => Row {
                content: Content::Group(group_row(jobs, &listing.groups[place as usize], listing)),
                bars: Vec::new(),
                tip: String::new(),
            },
        });
    }
    let column =
        |(place, key): (usize, &String)| Column { key: key.clone(), width: width(properties[place], place, &rows) };
    let mut columns: Vec<_> = keys.iter().enumerate().map(column).collect();
    let before_outcome = properties.iter().take_while(|property| **property != Property::State).count();
    fit_group_titles(&mut columns[..before_outcome], &rows);
    Rows {
        filter: listing.selection.filter.clone(),
        total: listing.lines.len() as u32,
        first: first as u32,
        columns,
        rows,
        is_few,
        has_groups: !listing.groups.is_empty(),
        alignment: extent.map(|_| alignment),
        axis: extent.map(|_| scale.draw(window.bar_width)).unwrap_or_default(),
        span: scale.axis.span,
        bounds,
    }
}

fn text_width(text: &str) -> u32 {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum()
}

/// A group's title lies across these columns, so the last grows by what they lack.
fn fit_group_titles(columns: &mut [Column], rows: &[Row]) {
    let title_width = |row: &Row| match &row.content {
        // It is bold.
        Content::Group(group) => text_width(&group.title).min(LONGEST_TEXT) + 2,
        Content::Job(_) => 0,
    };
    let needed = rows.iter().map(title_width).max().unwrap_or(0);
    let room = columns.iter().map(|column| column.width).sum();
    if let Some(last) = columns.last_mut() {
        last.width += needed.saturating_sub(room);
    }
}

fn width(property: Property, place: usize, rows: &[Row]) -> u32 {
    let length = |row: &Row| match &row.content {
        Content::Job(job) => text_width(&job.cells[place]),
        Content::Group(group) if property == Property::State => group
            .outcomes
            .iter()
            .map(|tally| text_width(&tally.badge.text) + BADGE_TRIM)
            .sum::<u32>()
            .saturating_sub(BADGE_TRIM),
        Content::Group(_) => 0,
    };
    let longest = rows.iter().map(length).max().unwrap_or(0);
    let cells = match property {
        Property::State => longest + BADGE_TRIM,
        Property::Text(_) | Property::Field(_) => longest.min(LONGEST_TEXT),
        _ => longest,
    };
    // The title has the sort's arrow.
    cells.max(columns::title(property).len() as u32 + 2)
}

fn job_row(jobs: Jobs, index: u32, properties: &[Property], has_verdict: bool, history: &mut History) -> JobRow {
    let job = jobs.get(index);
    let cells = properties.iter().map(|property| columns::cell(jobs, index, *property, history).unwrap_or("–".into()));
    JobRow {
        address: job.address(),
        badge: Badge::new(job.state, job.exit),
        cells: cells.collect(),
        verdict: has_verdict
            .then(|| verdict::in_words(&JobView::replay(jobs.store, index as usize, history, jobs.redactor))),
    }
}

pub fn group_title(jobs: Jobs, key: Key) -> String {
    match (key, key.name(jobs)) {
        (Key::Array(number), _) => format!("Array {number}"),
        (Key::Cause(Some(kind)), _) => cause_title(kind).into(),
        (Key::State(None) | Key::Count(_, None), _) => "Unknown".into(),
        (_, Some(name)) => name,
        (_, None) => format!("No {}", key.grouping().name()),
    }
}

fn group_row(jobs: Jobs, group: &Group, listing: &Listing) -> GroupRow {
    let term = group.key.term(jobs);
    let (title, rerun) = match group.key {
        Key::Array(number) => {
            let reruns = listing.selection.reruns(jobs);
            let place = reruns.binary_search_by_key(&number, |rerun| rerun.array).ok();
            (group_title(jobs, group.key), place.and_then(|place| ArrayLine::new(jobs, &reruns[place])))
        }
        _ => (group_title(jobs, group.key), None),
    };
    let mut figures = vec![counted(group.totals.jobs as u64, "job")];
    figures.extend(totals::hours(&group.totals).iter().map(Total::in_words));
    GroupRow {
        title,
        is_open: listing.opened.contains(&term),
        term,
        totals: figures.join(" · "),
        outcomes: totals::brief_outcomes(&group.totals),
        rerun,
    }
}
