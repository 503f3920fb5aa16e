//! Lines that belong to some table, but not to the one being read.

use super::command;
use crate::slurm::id::JobId;
use crate::slurm::state::State;

/// Whether a line only marks that others were left out: `...`, `[…]`, `<snip>` or grep's `--`.
pub fn is_elision(text: &str) -> bool {
    let inside = text.trim_ascii().trim_matches(['[', ']', '(', ')', '<', '>']);
    matches!(inside, "…" | "--" | "snip") || (inside.len() >= 3 && inside.bytes().all(|byte| byte == b'.'))
}

/// Whether a line between rows is an elision, a command or one of Slurm's messages.
pub fn is_interruption(text: &str) -> bool {
    is_elision(text)
        || command::MARKS.iter().any(|mark| text.contains(mark))
        || ["sacct: ", "srun: ", "slurmstepd"].iter().any(|sign| text.starts_with(sign))
        || text.contains(" *** JOB ")
}

/// `FAILED`, `CANCELLED by 0` or `OUT_OF_ME+`.
fn is_state(cell: &str) -> bool {
    let cut = cell.strip_suffix('+').filter(|start| start.len() > 4);
    let mut names = State::ALL.iter().map(|state| state.name());
    names.any(|name| cell.starts_with(name) || cut.is_some_and(|start| name.starts_with(start)))
}

/// Programs count things too, as in `2 FAILED, 38 passed`.
pub fn may_be_prose(text: &str) -> bool {
    let has_clock = text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b':');
    let starts_with_count = text.find(' ').is_some_and(|length| length < 4);
    starts_with_count && !text.contains("  ") && !text.contains(['|', '\t']) && !has_clock
}

pub fn has_id_and_state<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    cells.clone().any(|cell| JobId::parse(cell).is_some()) && cells.any(is_state)
}

/// Whether `text` is a row of some table, such as `12.batch batch COMPLETED` or `ada|12|FAILED`.
pub fn is_row(text: &str) -> bool {
    let has_bars = text.contains('|');
    let separators = if has_bars { &['|'][..] } else { &[' ', ',', ';', '\t'][..] };
    let cells = text.split(separators).filter(|cell| !cell.is_empty());
    let has_state = || cells.clone().any(is_state);
    let first = cells.clone().next().unwrap_or("");
    match JobId::parse(first.trim_end_matches('+')) {
        Some((_, Some("batch" | "extern"))) => true,
        Some(_) if !may_be_prose(text) && has_state() => true,
        _ => has_bars && (has_id_and_state(cells.clone()) || (cells.clone().count() > 8 && has_state())),
    }
}
