//! The usage table in words.

use super::Usage;
use super::chart::{charted, colour};
use crate::query::keys::Grouping;
use crate::query::load::LoadUnit;
use crate::query::usage::figures::{Column, Figures};
use crate::view::format::{counted, percent, readable_duration, readable_hours, with_commas};
use crate::view::list::rows::group_title;
use crate::view::words::capitalised;
use serde::{Deserialize, Serialize};

/// A group that uses less than this share of its cores or GPUs is marked.
const LOW_USE: f64 = crate::analysis::thresholds::LOW_CPU_SHARE;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    /// `None` for the groups' names.
    pub column: Option<Column>,
    pub is_descending: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// What the shares are of. Like `sort`, it is `None` until the user chooses.
    pub unit: Option<LoadUnit>,
    pub sort: Option<Sort>,
    /// The `Row::term` of each row whose second level is shown. `None` for all.
    pub opened: Option<Vec<String>>,
    /// How many rows to show, of the first level and under each of its rows.
    pub limit: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Empty if the figure is not known.
    pub text: String,
    /// `12 jobs`, if the figure does not rest on all of them.
    pub rests_on: Option<String>,
    /// A share, to be drawn as a bar.
    pub bar: Option<f64>,
    pub is_low: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub title: String,
    pub term: String,
    /// The whole filter that lists its jobs.
    pub filter: String,
    /// The class of its area in the chart.
    pub colour: Option<String>,
    pub is_second_level: bool,
    /// `None` if there is nothing under it.
    pub is_open: Option<bool>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsageTable {
    pub first: Grouping,
    pub unit: LoadUnit,
    pub units: Vec<LoadUnit>,
    pub sort: Sort,
    /// Over the groups' names.
    pub heading: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub total: Row,
    /// How many rows `Options::limit` left out.
    pub unlisted: usize,
    pub note: Option<String>,
}

impl UsageTable {
    pub fn new(usage: Usage, options: &Options) -> Self {
        let (table, unit) = (usage.table, usage.unit(options.unit));
        let columns = columns(usage, unit);
        let largest_first = Sort { column: Some(Column::amount(unit)), is_descending: true };
        let sort = options.sort.filter(|sort| sort.column.is_none_or(|column| columns.contains(&column)));
        let sort = sort.unwrap_or(largest_first);
        let cells = |figures: &Figures| columns.iter().map(|column| cell(figures, *column, &table.whole)).collect();
        let row = |place: u32, outer_term: &str| {
            let row = table.row(place);
            let term = format!("{outer_term} {}", row.key.term(usage.jobs)).trim_start().to_string();
            let title = group_title(usage.jobs, row.key);
            Row { title, filter: usage.narrowed(&term), term, cells: cells(&row.figures), ..Row::default() }
        };

        let charted = charted(table, unit);
        let (mut rows, mut unlisted) = (Vec::new(), table.top.len().saturating_sub(options.limit));
        for place in sorted(usage, &table.top, sort).into_iter().take(options.limit) {
            let (mut outer, children) = (row(place, ""), &table.row(place).children);
            let is_open = options.opened.as_ref().is_none_or(|opened| opened.contains(&outer.term));
            outer.colour = Some(colour(charted.iter().position(|known| *known == place)));
            outer.is_open = if children.is_empty() { None } else { Some(is_open) };
            let term = outer.term.clone();
            rows.push(outer);
            if is_open {
                unlisted += children.len().saturating_sub(options.limit);
                let inner = sorted(usage, children, sort).into_iter().take(options.limit);
                rows.extend(inner.map(|place| Row { is_second_level: true, ..row(place, &term) }));
            }
        }
        let total =
            Row { title: "All".into(), filter: usage.narrowed(""), cells: cells(&table.whole), ..Row::default() };
        let note = "These jobs have too many nodes to give more than counts and hours. Choose a shorter period.";
        Self {
            first: table.first,
            unit,
            units: usage.units(),
            sort,
            heading: heading(table.first, table.second),
            columns,
            rows,
            total,
            unlisted,
            note: table.is_brief.then(|| note.into()),
        }
    }
}

fn heading(first: Grouping, second: Grouping) -> String {
    match (first, second) {
        (Grouping::None, _) => "Group".into(),
        (_, Grouping::None) => capitalised(first.name()),
        _ => format!("{}, then {}", capitalised(first.name()), second.name()),
    }
}

/// Those that some job has a figure for. Billing-hours are left out where they only repeat the core-hours.
fn columns(usage: Usage, unit: LoadUnit) -> Vec<Column> {
    let whole = &usage.table.whole;
    let is_shown = |column: &Column| match column {
        Column::Share(of) if *of != unit => false,
        Column::GpuHours => usage.table.has(LoadUnit::Gpus),
        Column::BillingHours if whole.totals.billing.hours() == whole.totals.core.hours() => false,
        _ => whole.read(*column, whole).is_some(),
    };
    Column::ALL.into_iter().filter(is_shown).collect()
}

fn sorted(usage: Usage, places: &[u32], sort: Sort) -> Vec<u32> {
    if let Some(column) = sort.column {
        return usage.table.sorted(places, column, sort.is_descending);
    }
    let mut places = places.to_vec();
    places.sort_by_cached_key(|place| {
        let title = group_title(usage.jobs, usage.table.row(*place).key).to_lowercase();
        // Groups such as numbers of CPUs go 2, 16, 128.
        (title.parse().unwrap_or(u64::MAX), title)
    });
    if sort.is_descending {
        places.reverse();
    }
    places
}

fn cell(figures: &Figures, column: Column, whole: &Figures) -> Cell {
    let Some(figure) = figures.read(column, whole) else { return Cell::default() };
    let text = match column {
        Column::Jobs => with_commas(figure.value as u64),
        Column::Share(_) | Column::CpuUse | Column::MemoryUse | Column::GpuUse | Column::FailureRate => {
            percent(figure.value)
        }
        Column::MedianWait | Column::NinetiethWait => readable_duration(figure.value as i64),
        _ => readable_hours(figure.value),
    };
    Cell {
        text,
        rests_on: figure.rests_on.map(|jobs| counted(jobs, "job")),
        bar: if matches!(column, Column::Share(_)) { Some(figure.value) } else { None },
        is_low: matches!(column, Column::CpuUse | Column::GpuUse) && figure.value < LOW_USE,
    }
}

impl Column {
    pub fn title(self) -> &'static str {
        match self {
            Self::Jobs => "Jobs",
            Self::CoreHours => "Core-hours",
            Self::GpuHours => "GPU-hours",
            Self::BillingHours => "Billing-hours",
            Self::Share(_) => "Share",
            Self::CpuUse => "CPU use",
            Self::MemoryUse => "Memory use",
            Self::GpuUse => "GPU use",
            Self::UnusedCoreHours => "Unused core-hours",
            Self::UnusedGpuHours => "Unused GPU-hours",
            Self::FailureRate => "Failed",
            Self::MedianWait => "Median wait",
            Self::NinetiethWait => "90th pct. wait",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Jobs => "Jobs that ran or waited. Each array task counts.",
            Self::CoreHours | Self::GpuHours | Self::BillingHours => "Allocated, times run time, over all attempts",
            Self::Share(LoadUnit::Jobs) => "Of all the jobs",
            Self::Share(LoadUnit::Cores) => "Of all the core-hours",
            Self::Share(LoadUnit::Gpus) => "Of all the GPU-hours",
            Self::CpuUse => "CPU time, as a share of the core-hours",
            Self::MemoryUse => "Peak memory, as a share of what was allocated, weighted by size and run time",
            Self::GpuUse => "GPU utilisation as Slurm recorded it, weighted by GPU-hours",
            Self::UnusedCoreHours | Self::UnusedGpuHours => "Allocated and not used, where use was measured",
            Self::FailureRate => "Of the jobs that ended. A cancelled job is not a failure.",
            Self::MedianWait => "Half of the jobs that started waited no longer",
            Self::NinetiethWait => "Nine in ten of the jobs that started waited no longer",
        }
    }
}
