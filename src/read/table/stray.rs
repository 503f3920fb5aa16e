//! Lines that belong to some table, but not to the one being read.

use crate::slurm::id::JobId;
use crate::slurm::state::State;

/// Whether a line is a command that prints a table, whose columns may be other than those above it.
pub fn is_command(text: &str) -> bool {
    text.contains("sacct -") || text.contains("sstat -")
}

fn is_state(cell: &str) -> bool {
    State::ALL.iter().any(|state| cell.starts_with(state.name()))
}

pub fn has_id_and_state<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    cells.clone().any(|cell| JobId::parse(cell).is_some()) && cells.any(is_state)
}

/// Says why, if `text` is a row of a table whose header was not seen.
pub fn stray_row(text: &str) -> Option<&'static str> {
    let has_bars = text.contains('|');
    let separators = if has_bars { &['|'][..] } else { &[' ', ',', ';', '\t'][..] };
    let mut cells = text.split(separators).filter(|cell| !cell.is_empty());
    let first = JobId::parse(cells.clone().next()?);
    let is_row = first.is_some_and(|(_, step)| matches!(step, Some("batch" | "extern")))
        || (first.is_some() && cells.clone().any(is_state))
        || (has_bars && (has_id_and_state(cells.clone()) || (cells.clone().count() > 8 && cells.any(is_state))));
    is_row.then_some(
        "These rows have no header with Slurm's own column names, such as JobID and State. Restore it, or run sacct \
         or sstat again without -n.",
    )
}
