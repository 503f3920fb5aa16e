//! The JSON export, one job to a line.

use super::Breakdown;
use super::record;
use crate::query::Jobs;
use crate::query::groups::Grouping;
use crate::query::totals::Totals;
use crate::query::usage::table::Table;
use crate::slurm::field::Field;
use crate::view::job::JobView;
use crate::view::problem::FileProblem;
use crate::view::problem::list_problems;
use serde::{Serialize, Serializer};
use serde_json::json;
use std::borrow::Cow;

pub const OPENING: &str = "{\"format\":\"jobscope\",\"version\":1,\"jobs\":[";

struct Job<'a>(&'a JobView<'a>);

impl Serialize for Job<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        record::values(self.0).iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.serialize_entry("fields", &Fields(self.0))?;
        map.end()
    }
}

struct Fields<'a>(&'a JobView<'a>);

impl Serialize for Fields<'_> {
    /// The second group of nodes is `Nodes#2`, `CPU_IDs#2` and so on.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (redactor, mut group) = (self.0.redactor.verbatim(), 0);
        serializer.collect_map(self.0.job.latest_values().into_iter().map(|(_, slot, value)| {
            group += u32::from(slot.field == Field::Nodes);
            let name = redactor.field_name(slot);
            (
                if group > 1 && slot.field.is_per_node() { Cow::from(format!("{name}#{group}")) } else { name },
                redactor.field_value(slot.field, value),
            )
        }))
    }
}

pub fn write_job(job: &JobView, is_first: bool, text: &mut String) {
    *text += if is_first { "\n" } else { ",\n" };
    text.extend(serde_json::to_string(&Job(job)));
}

#[derive(Serialize)]
struct Sums {
    jobs: i64,
    core_hours: Option<f64>,
    gpu_hours: Option<f64>,
    billing_hours: Option<f64>,
}

impl Sums {
    fn new(totals: &Totals) -> Self {
        Self {
            jobs: totals.jobs,
            core_hours: totals.core.hours(),
            gpu_hours: totals.gpu.hours(),
            billing_hours: totals.billing.hours(),
        }
    }
}

/// Ends the list of jobs, and writes the keys that stand beside it.
pub fn write_closing(jobs: Jobs, order: &[u32], breakdown: Breakdown, text: &mut String) {
    *text += "\n]";
    write_key("totals", &Sums::new(&Totals::new(jobs.each(order), breakdown.period)), text);
    if breakdown.groupings.first != Some(Grouping::None) {
        let table = Table::new(jobs, order, breakdown.groupings, breakdown.period);
        write_key("groups", &super::usage::groups(jobs, &table, &table.top), text);
    }
    let mut problems = Vec::new();
    for source in jobs.store.committed_sources() {
        for FileProblem { file, place, message } in list_problems(source, jobs.redactor) {
            problems.push(json!({ "file": file, "line": place.line, "message": message }));
        }
    }
    write_key("problems", &problems, text);
    *text += "}\n";
}

fn write_key(key: &str, value: &impl Serialize, text: &mut String) {
    *text += &format!(",\"{key}\":");
    text.extend(serde_json::to_string(value));
}
