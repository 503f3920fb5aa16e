//! The fields of several jobs, with what differs first.

use super::same::normal_form;
use crate::analysis::steps::Step;
use crate::read::record::Format;
use crate::slurm::field::{Field, Group, Kind};
use crate::store::summary::Measure;
use crate::view::fields::cell::Cell;
use crate::view::fields::table::{self, Column, FieldRow, Located, Options, Placement, Table};
use crate::view::job::JobView;

/// Of each job. A job may have thousands.
const MAX_STEPS: usize = 6;
const STEP_FIELDS: [Field; 10] = [
    Field::State,
    Field::ExitCode,
    Field::RunTime,
    Field::NumTasks,
    Field::TotalCpu,
    Field::MaxRss,
    Field::MaxVmSize,
    Field::MaxDiskRead,
    Field::MaxDiskWrite,
    Field::UsageInTotal,
];

const REQUEST: Placement = Placement::Varying { rank: 0, title: "Different request or allocation" };
const OUTCOME: Placement = Placement::Varying { rank: 1, title: "Different outcome" };
const STEPS: Placement = Placement::Varying { rank: 2, title: "Steps" };
const NOT_KNOWN: Placement = Placement::Varying { rank: 3, title: "Not in every job's files" };
const SET_ASIDE: Placement = Placement::Varying { rank: 4, title: "Ids and clock times" };

/// What is needed of a job to compare its values.
struct Side {
    /// Its paths repeat these without that being a difference.
    ids: Vec<String>,
    has_scontrol: bool,
}

impl Side {
    fn new(job: &JobView) -> Self {
        let mut ids = vec![job.summary.written_id(job.job.pool())];
        ids.extend(job.summary.get(Measure::OwnNumber).map(|number| number.to_string()));
        Self { ids, has_scontrol: job.latest.records.iter().any(|record| record.format() == Format::Scontrol) }
    }
}

/// `jobs` is not empty.
pub fn table(jobs: &[JobView], options: &Options) -> Table {
    let column = |job: &JobView| Column {
        title: job.summary.written_id(job.job.pool()),
        subtitle: job.title().unwrap_or_default(),
        choice: None,
        is_chosen: false,
    };
    let sides: Vec<_> = jobs.iter().map(Side::new).collect();
    let fields: Vec<_> = jobs.iter().map(latest_fields).collect();
    let rows = table::align(&fields, false, jobs[0].redactor);
    let table = table::arrange(jobs.iter().map(column).collect(), rows, options, |row| place(row, &sides));
    let shared_title = if jobs.len() == 2 { "Same in both jobs" } else { "Same in all jobs" };
    Table { shared_title: shared_title.into(), ..table }
}

/// Each field's last value, then the columns that were left blank, then the main figures of the steps.
fn latest_fields<'a>(job: &JobView<'a>) -> Vec<Located<'a>> {
    let values = job.job.latest_values().into_iter();
    let mut fields: Vec<_> = values.map(|(record, slot, value)| Located { record, slot, value, step: None }).collect();
    if let Some(row) = job.latest.records.iter().rfind(|record| record.format().is_accounting()) {
        // A job's own row never has usage, which is in the rows of its steps.
        let is_blank = |located: &Located| located.is_unset() && located.slot.field.about().group != Group::Usage;
        fields.extend(Located::all_in(row).filter(is_blank));
    }
    for step in Step::all(&job.latest).filter(|step| step.id != "extern").take(MAX_STEPS) {
        for field in STEP_FIELDS {
            let Some(record) = step.records.with(field) else { continue };
            let found = Located::all_in(record).find(|located| located.slot.field == field);
            fields.extend(found.map(|located| Located { step: Some(step.id), ..located }));
        }
    }
    fields
}

/// Marks the cells that differ from the first job's, and says where the row goes.
fn place(found: &mut FieldRow, sides: &[Side]) -> Placement {
    let FieldRow { field, row, sources } = found;
    let group = field.about().group;
    // scontrol prints such a field as TresPerNode only if it was asked for.
    let is_omitted_when_unset = matches!(group, Group::Request | Group::Scheduling | Group::Other)
        && sources.iter().flatten().any(|source| source.record.format() == Format::Scontrol);

    let mut forms = Vec::new();
    for ((cell, source), side) in row.cells.iter_mut().zip(sources.iter()).zip(sides) {
        forms.push(match source {
            Some(source) => Some(normal_form(source, &side.ids)),
            None if is_omitted_when_unset && side.has_scontrol => {
                *cell = Cell::blank("not set");
                Some(String::new())
            }
            None => None,
        });
    }
    let first = forms.iter().flatten().next();
    let differs = |form: &Option<String>| form.is_some() && form.as_ref() != first;
    let is_different = forms.iter().any(differs);
    if is_different && is_bound_to_differ(*field) {
        return SET_ASIDE;
    }
    for (cell, form) in row.cells.iter_mut().zip(&forms) {
        cell.is_changed = differs(form);
    }

    let is_limit = matches!(field, Field::TimeLimit | Field::TimeLimitRaw | Field::TimeMin);
    let is_outcome = matches!(group, Group::Outcome | Group::Usage | Group::Times) && !is_limit;
    if sources.iter().flatten().any(|source| source.step.is_some()) {
        STEPS
    } else if is_different && (is_outcome || matches!(field, Field::CpuTime | Field::CpuTimeRaw)) {
        OUTCOME
    } else if is_different {
        REQUEST
    } else if forms.contains(&None) {
        NOT_KNOWN
    } else {
        Placement::Shared(group)
    }
}

/// Any two jobs have different ids and clock times.
fn is_bound_to_differ(field: Field) -> bool {
    use Field::{AllocNode, ArrayJobId, ArrayTaskId, DbIndex, HetJobId, HetJobIdSet, HetJobOffset, Sluid};
    matches!(field.kind(), Kind::Id | Kind::Time)
        || matches!(
            field,
            ArrayJobId | ArrayTaskId | HetJobId | HetJobOffset | HetJobIdSet | Sluid | DbIndex | AllocNode
        )
}
