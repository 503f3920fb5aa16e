//! Lines that belong to some table, but not to the one being read.

use crate::slurm::id::JobId;
use crate::slurm::state::State;

/// Whether a line is a command that prints a table, whose columns may be other than those above it.
pub fn is_command(text: &str) -> bool {
    text.contains("sacct -") || text.contains("sstat -")
}

/// Whether a line between rows is a command, one of Slurm's messages, or a mark such as `...` where rows were left out.
pub fn is_interruption(text: &str) -> bool {
    let inside = text.trim_ascii().trim_matches(['[', ']', '(', ')']);
    ["...", "…", "--"].contains(&inside)
        || is_command(text)
        || ["sacct: ", "srun: ", "slurmstepd"].iter().any(|sign| text.starts_with(sign))
        || text.contains(" *** JOB ")
}

fn is_state(cell: &str) -> bool {
    let cut = cell.strip_suffix('+').filter(|start| start.len() > 4);
    State::ALL
        .iter()
        .map(|state| state.name())
        .any(|name| cell.starts_with(name) || cut.is_some_and(|it| name.starts_with(it)))
}

/// Programs count things too, as in `2 FAILED, 38 passed`.
pub fn may_be_prose(text: &str) -> bool {
    let has_clock = text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b':');
    text.find(' ').is_some_and(|first_word| first_word < 4)
        && !text.contains("  ")
        && !text.contains(['|', '\t'])
        && !has_clock
}

pub fn has_id_and_state<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    cells.clone().any(|cell| JobId::parse(cell).is_some()) && cells.any(is_state)
}

/// Says why, if `text` is a row of a table whose header was not seen.
pub fn stray_row(text: &str) -> Option<&'static str> {
    let has_bars = text.contains('|');
    let separators = if has_bars { &['|'][..] } else { &[' ', ',', ';', '\t'][..] };
    let mut cells = text.split(separators).filter(|cell| !cell.is_empty());
    let first = JobId::parse(cells.clone().next()?.trim_end_matches('+'));
    let is_row = first.is_some_and(|(_, step)| matches!(step, Some("batch" | "extern")))
        || (first.is_some() && !may_be_prose(text) && cells.clone().any(is_state))
        || (has_bars && (has_id_and_state(cells.clone()) || (cells.clone().count() > 8 && cells.any(is_state))));
    is_row.then_some(
        "These rows have no header with Slurm's own column names, such as JobID and State. Restore it, or run sacct \
         or sstat again without -n.",
    )
}
