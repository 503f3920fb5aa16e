//! The usage table as CSV and as JSON.

use super::csv::write_row;
use crate::query::Jobs;
use crate::query::keys::Grouping;
use crate::query::load::LoadUnit;
use crate::query::usage::figures::{Column, Figures};
use crate::query::usage::table::Table;
use crate::view::usage::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UsageFormat {
    Csv,
    Json,
    Report,
}

impl UsageFormat {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Csv => "jobscope-usage.csv",
            Self::Json => "jobscope-usage.json",
            Self::Report => "jobscope-usage.html",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv",
            Self::Json => "application/json",
            Self::Report => "text/html",
        }
    }
}

fn key(column: Column) -> &'static str {
    match column {
        Column::Jobs => "jobs",
        Column::CoreHours => "core_hours",
        Column::GpuHours => "gpu_hours",
        Column::BillingHours => "billing_hours",
        Column::Share(LoadUnit::Jobs) => "share_of_jobs",
        Column::Share(LoadUnit::Cores) => "share_of_core_hours",
        Column::Share(LoadUnit::Gpus) => "share_of_gpu_hours",
        Column::CpuUse => "cpu_use",
        Column::MemoryUse => "memory_use",
        Column::GpuUse => "gpu_use",
        Column::UnusedCoreHours => "unused_core_hours",
        Column::UnusedGpuHours => "unused_gpu_hours",
        Column::FailureRate => "failure_rate",
        Column::MedianWait => "median_wait_seconds",
        Column::NinetiethWait => "p90_wait_seconds",
    }
}

fn value(figures: &Figures, column: Column, whole: &Figures) -> Value {
    let Some(figure) = figures.read(column, whole) else { return Value::Null };
    match column {
        Column::Jobs | Column::MedianWait | Column::NinetiethWait => json!(figure.value as u64),
        // Shares are kept in single precision, so further digits would be noise.
        _ => json!((figure.value * 1e6).round() / 1e6),
    }
}

fn object(figures: &Figures, whole: &Figures) -> Value {
    let totals = figures.totals;
    let mut object = json!({
        "completed": totals.completed,
        "failed": totals.failed,
        "cancelled": totals.cancelled,
        "running": totals.running,
        "pending": totals.pending,
    });
    let mut rests_on = Map::new();
    for column in Column::ALL {
        object[key(column)] = value(figures, column, whole);
        if let Some(jobs) = figures.read(column, whole).and_then(|figure| figure.rests_on) {
            rests_on.insert(key(column).into(), jobs.into());
        }
    }
    object["rests_on"] = rests_on.into();
    object
}

/// The rows at `places`, each with its second level as its own `groups`.
pub fn groups(jobs: Jobs, table: &Table, places: &[u32]) -> Vec<Value> {
    let group = |place: &u32| {
        let row = table.row(*place);
        let mut group = object(&row.figures, &table.whole);
        group["name"] = row.key.name(jobs).into();
        if !row.children.is_empty() {
            group["groups"] = groups(jobs, table, &table.largest_first(&row.children, LoadUnit::Cores)).into();
        }
        group
    };
    places.iter().map(group).collect()
}

fn level_names(table: &Table) -> Vec<&'static str> {
    [table.first, table.second].into_iter().take_while(|level| *level != Grouping::None).map(Grouping::name).collect()
}

pub fn json(usage: Usage) -> String {
    let table = usage.table;
    let document = json!({
        "format": "jobscope-usage",
        "version": 1,
        "period": usage.selection.period.map(|it| json!({ "from": it.from.to_string(), "to": it.to.to_string() })),
        "grouped_by": level_names(table),
        "totals": object(&table.whole, &table.whole),
        "groups": groups(usage.jobs, table, &table.top),
    });
    format!("{document:#}\n")
}

/// One line for each group of the lowest level and none for totals, so that a column of hours can be summed.
pub fn csv(jobs: Jobs, table: &Table) -> String {
    let partial = || Column::ALL.into_iter().filter(|column| !matches!(column, Column::Jobs | Column::Share(_)));
    let mut header: Vec<String> = level_names(table).into_iter().chain(Column::ALL.map(key)).map(Into::into).collect();
    header.extend(partial().map(|column| format!("rests_on.{}", key(column))));
    let mut text = super::csv::header_line(&header);
    let mut write = |places: &[u32], figures: &Figures| {
        let names = places.iter().map(|place| Value::from(table.row(*place).key.name(jobs)));
        let names = names.chain(std::iter::repeat(Value::Null)).take(level_names(table).len());
        let values = Column::ALL.map(|column| value(figures, column, &table.whole));
        let rests_on = partial().map(|column| figures.read(column, &table.whole).and_then(|it| it.rests_on).into());
        write_row(names.chain(values).chain(rests_on), &mut text);
    };
    if table.first == Grouping::None {
        write(&[], &table.whole);
    }
    for outer in &table.top {
        let row = table.row(*outer);
        if row.children.is_empty() {
            write(&[*outer], &row.figures);
        }
        for inner in table.largest_first(&row.children, LoadUnit::Cores) {
            write(&[*outer, inner], &table.row(inner).figures);
        }
    }
    text
}
