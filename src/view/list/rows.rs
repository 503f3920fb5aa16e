//! The rows that are on screen, each with its bar on the shared axis.

use crate::query::Jobs;
use crate::query::groups::{self, Group, Grouping, Line};
use crate::query::property::{Property, periods};
use crate::query::totals::Tally;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::store::history::History;
use crate::store::summary::{Label, Measure, Summary};
use crate::view::draw::Drawing;
use crate::view::draw::axis::{Axis, Span};
use crate::view::format::counted;
use crate::view::outcome::{self, Badge};
use crate::view::timeline::phases::{Kind, Lane};
use crate::view::tone::Tone;
use serde::{Deserialize, Serialize};

/// More than the tallest screen shows.
const MAX_ROWS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub first: u32,
    pub count: u32,
    pub columns: Vec<String>,
    pub view: Option<Span>,
    pub bar_width: u32,
}

/// In pixels from the left of the bars' column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub class: String,
    pub left: f32,
    pub width: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Job {
        address: String,
        badge: Badge,
        cells: Vec<String>,
    },
    Group {
        title: String,
        term: String,
        is_open: bool,
        totals: String,
        outcomes: Vec<Tally>,
        failed_tasks: Option<String>,
    },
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
    /// The keys of the columns that the cells are for.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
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

/// The list as it has been filtered, sorted and grouped.
pub struct Listing<'a> {
    pub filter: &'a str,
    pub selection: &'a [u32],
    pub lines: &'a [Line],
    pub groups: &'a [Group],
    pub grouping: Grouping,
    pub opened: &'a [String],
    pub span: Option<(i64, i64)>,
}

pub fn window(jobs: Jobs, listing: &Listing, window: &Window) -> Rows {
    let (from, now) = listing.span.unwrap_or_default();
    let bounds = Span::new(Time(from), Time(now)).padded(0.01);
    let axis = Axis::new(window.view.unwrap_or(bounds), window.bar_width);
    let mut scale = Drawing { height: 20, ..Drawing::new(window.bar_width) };
    if listing.span.is_some() {
        axis.draw(axis.clock_ticks(), 12.0, 20.0, &mut scale);
    }
    let properties: Vec<_> =
        window.columns.iter().map(|key| Property::named(key).map(|(_, property)| property)).collect();
    let count = (window.count as usize).min(MAX_ROWS);
    let first = (window.first as usize).min(listing.lines.len().saturating_sub(1));
    let mut history = History::default();
    let row = |line: &Line| {
        let (content, periods, tip) = match *line {
            Line::Job(index) => {
                let job = jobs.get(index);
                let cells = properties.iter().map(|property| {
                    property
                        .and_then(|property| cell(jobs, index, property, &mut history))
                        .unwrap_or_else(|| "–".into())
                });
                let content = Content::Job {
                    address: job.address(),
                    badge: Badge::new(job.state, job.exit),
                    cells: cells.collect(),
                };
                (content, job_periods(jobs, index, now, &mut history), times_in_words(job))
            }
            Line::Group(index) => {
                (group_content(jobs, &listing.groups[index as usize], listing), Vec::new(), String::new())
            }
        };
        let bar = |(class, (from, to)): (String, (i64, i64))| {
            let (left, right) = axis.extent(Time(from), Time(to), if class.starts_with("run") { 3.0 } else { 0.0 })?;
            Some(Bar { class, left: left as f32, width: (right - left) as f32 })
        };
        Row { content, bars: periods.into_iter().filter_map(bar).collect(), tip }
    };
    let rows = listing.lines[first..].iter().take(count).map(row).collect();
    Rows {
        filter: listing.filter.into(),
        total: listing.lines.len() as u32,
        first: first as u32,
        columns: window.columns.clone(),
        rows,
        axis: scale,
        span: axis.span,
        bounds,
    }
}

pub fn cell(jobs: Jobs, index: u32, property: Property, history: &mut History) -> Option<String> {
    let (job, pool) = (jobs.get(index), jobs.store.pool());
    match property {
        Property::Id => Some(job.written_id(pool)),
        Property::State => Some(Badge::new(job.state, job.exit).text),
        Property::Exit => job.exit.map(|exit| exit.to_string()),
        Property::Text(Label::Title) => outcome::name(job, jobs.redactor)
            .or_else(|| outcome::cut_name(jobs.store.replay(index as usize, history), jobs.redactor)),
        Property::Text(label) => job.label(label).map(|text| jobs.redactor.text(text).into()),
        Property::Figure(figure) => figure.text(job),
        Property::Field(field) => Some(jobs.redactor.value(jobs.field_value(index, field, history)).into_owned())
            .filter(|text| !text.is_empty()),
    }
}

fn group_content(jobs: Jobs, group: &Group, listing: &Listing) -> Content {
    let (totals, term) = (&group.totals, group.term(jobs, listing.grouping));
    let hours = [(totals.core, "core-hours"), (totals.gpu, "GPU-hours")]
        .into_iter()
        .filter_map(|(sum, unit)| Some(format!("{} {unit}", sum.hours()?)));
    let title = match (group.title(jobs), group.array()) {
        (title, Some(_)) => format!("Array {title}"),
        (title, None) if title.is_empty() => format!("No {}", listing.grouping.name()),
        (title, None) => title,
    };
    Content::Group {
        title,
        is_open: listing.opened.contains(&term),
        term,
        totals: [counted(totals.jobs.into(), "job")].into_iter().chain(hours).collect::<Vec<_>>().join(" · "),
        outcomes: totals.outcomes(),
        failed_tasks: group.array().and_then(|array| groups::failed_tasks(jobs, listing.selection, array)),
    }
}

/// Back to front.
fn job_periods(jobs: Jobs, index: u32, now: i64, history: &mut History) -> Vec<(String, (i64, i64))> {
    let job = jobs.get(index);
    let [waited, ran] = periods(job, now);
    let is_over = job.state.is_some_and(|state| state.stage() >= Stage::Finishing);
    let left = job
        .get(Measure::LimitSeconds)
        .zip(job.get(Measure::RunSeconds))
        .map(|(limit, run)| limit - run)
        .filter(|left| *left > 0);
    let unused = ran.zip(left).map(|((_, end), left)| (end, end + left));
    let kinds = [
        if is_over { Kind::UnusedLimit } else { Kind::Forecast },
        Kind::Queued,
        Kind::Running(job.state.map_or(Tone::Plain, State::tone)),
    ];
    let mut found: Vec<_> = kinds
        .into_iter()
        .zip([unused, waited, ran])
        .filter_map(|(kind, period)| Some((kind.class(), period?)))
        .collect();
    if job.attempts > 1 {
        let attempts = jobs.store.replay(index as usize, history).attempts();
        let earlier = attempts.iter().rev().skip(1).take(20).flat_map(|attempt| Lane::new(attempt, None).phases);
        found.extend(
            earlier
                .filter(|phase| phase.kind.has_happened())
                .map(|phase| (phase.kind.class(), (phase.from.0, phase.to.0))),
        );
    }
    found
}

fn times_in_words(job: &Summary) -> String {
    let moments = [("Submitted", Measure::Submit), ("Started", Measure::Start), ("Ended", Measure::End)];
    let times =
        moments.into_iter().filter_map(|(name, measure)| Some(format!("{name} {}", job.time(measure)?.readable())));
    times.chain((job.attempts > 1).then(|| format!("{} attempts", job.attempts))).collect::<Vec<_>>().join("\n")
}
