//! What one job's records say of its dependency.

use crate::read::record::Format;
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::state::{self, State};
use crate::store::history::Role;
use crate::store::job::Job;
use crate::store::record::Record;
use crate::text::TextId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Canceller {
    /// Accounting names no one.
    Slurm,
    Person,
    /// It was not cancelled, or the files don't say by whom.
    Unknown,
}

pub(super) struct Mentions {
    pub id: JobId,
    pub owner: u8,
    pub submit_line: Option<TextId>,
    /// The values of `Dependency=`, earliest first. Met terms vanish from it, so the earliest says most.
    pub values: Vec<TextId>,
    /// Whether the latest value is `(null)`.
    pub is_cleared: bool,
    /// Whether any record gives the reason `DependencyNeverSatisfied`, and no later one takes it back.
    pub is_never_satisfied: bool,
    pub canceller: Canceller,
}

/// This runs for every job that is loaded.
pub(super) fn has_any(job: Job) -> bool {
    let has_option = |line: &str| line.contains("--dep") || line.contains(" -d");
    job.latest(|record| record.text(Field::Dependency)).is_some()
        || job.latest(|record| record.text(Field::SubmitLine)).is_some_and(has_option)
}

impl Mentions {
    pub fn new(job: Job, owner: u8) -> Self {
        let own = job.all().iter().filter(|record| record.meta.role == Role::Job);
        let mut values: Vec<TextId> = own.filter_map(|record| record.text_id(Field::Dependency)).collect();
        values.dedup();
        let latest_value = job.latest(|record| record.has(Field::Dependency).then(|| record.get(Field::Dependency)));
        // Accounting's reason stays `Dependency` after the controller's has moved on.
        let is_never_satisfied = job.latest(|record| match record.text(Field::Reason) {
            Some("DependencyNeverSatisfied") => Some(true),
            _ if record.has(Field::Reason) && !record.format().is_accounting() => Some(false),
            _ => None,
        });
        Self {
            id: job.history.id,
            owner,
            submit_line: job.text_id(Field::SubmitLine),
            values,
            is_cleared: latest_value.is_some_and(|value| value.is_unset()),
            is_never_satisfied: is_never_satisfied == Some(true),
            canceller: job.latest(canceller).unwrap_or(Canceller::Unknown),
        }
    }
}

/// Root may be an administrator or Slurm itself, and so tells nothing.
fn canceller(record: &Record) -> Option<Canceller> {
    if record.meta.state != Some(State::Cancelled) {
        return None;
    }
    let state = record.text(Field::State).unwrap_or_default();
    match state::canceller(state).or(record.text(Field::KilledBy)) {
        Some("0" | "root") => None,
        Some(_) => Some(Canceller::Person),
        None if state == "CANCELLED" && record.format() == Format::Sacct => Some(Canceller::Slurm),
        None => None,
    }
}
