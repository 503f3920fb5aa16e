//! The JSON export, one job to a line.

use super::record::KEYS;
use crate::query::Jobs;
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
        KEYS.iter().try_for_each(|(key, read)| map.serialize_entry(key, &read(self.0)))?;
        map.serialize_entry("fields", &Fields(self.0))?;
        map.end()
    }
}

struct Fields<'a>(&'a JobView<'a>);

impl Serialize for Fields<'_> {
    /// The second group of nodes is `Nodes#2`, `CPU_IDs#2` and so on.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (redactor, mut group) = (self.0.redactor, 0);
        serializer.collect_map(self.0.job.latest_values().into_iter().map(|(_, slot, value)| {
            group += u32::from(slot.field == Field::Nodes);
            let name = redactor.field_name(slot);
            (
                if group > 1 && slot.field.is_per_node() { Cow::from(format!("{name}#{group}")) } else { name },
                redactor.value(value),
            )
        }))
    }
}

pub fn write_job(case: &JobView, is_first: bool, text: &mut String) {
    *text += if is_first { "\n" } else { ",\n" };
    text.extend(serde_json::to_string(&Job(case)));
}

pub fn write_closing(jobs: Jobs, text: &mut String) {
    let problem =
        |FileProblem { file, place, message }| json!({ "file": file, "line": place.line, "message": message });
    *text += &format!(
        "\n],\"problems\":{}}}\n",
        jobs.store
            .committed_sources()
            .iter()
            .flat_map(|source| list_problems(source, jobs.redactor))
            .map(problem)
            .collect::<serde_json::Value>()
    );
}
