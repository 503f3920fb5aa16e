//! Whether two jobs' values of a field mean the same, however they are spelled.

use crate::slurm::amount::{self, MIB};
use crate::slurm::field::{Field, Kind};
use crate::slurm::tres;
use crate::view::fields::table::Located;

/// A number this long in a path is the job's id and no coincidence.
const UNMISTAKABLE_ID_LENGTH: usize = 4;

/// One spelling for all the values that mean the same. It is for comparing, and is never shown.
/// `ids` are the job's own, the longest first.
#[allow(clippy::disallowed_methods, reason = "the text is compared, and never shown")]
pub fn normal_form(located: &Located, ids: &[String]) -> String {
    if located.is_unset() {
        return String::new();
    }
    let Located { record, slot, value, .. } = located;
    let text = value.raw(record.pool);
    let figure = match slot.field.kind() {
        // `ada(2001)` and `ada`
        Kind::Names(_) => text.split('(').next().map(String::from),
        // `CANCELLED by 2001` and `CANCELLED`
        Kind::State => record.state().map(|state| format!("{state:?}")),
        // `1-00:00:00` and `24:00:00`
        Kind::Duration => record.millis(slot.field).map(|millis| millis.to_string()),
        // `16G` and `16384M`
        Kind::Size | Kind::Memory => record.bytes(slot.field).map(|bytes| bytes.to_string()),
        Kind::Tres | Kind::TresUsed => Some(sorted(tres::entries(&text).map(tres_entry))),
        Kind::List => Some(sorted(text.split(',').map(String::from))),
        Kind::Path | Kind::Text => {
            Some(ids.iter().fold(text.to_string(), |text, id| without_id(&text, id, slot.field)))
        }
        _ => None,
    };
    figure.unwrap_or_else(|| text.into())
}

fn tres_entry((name, count): (&str, &str)) -> String {
    match amount::parse(count, if name == "mem" { MIB } else { 1 }) {
        Some(number) => format!("{name}={number}"),
        None => format!("{name}={count}"),
    }
}

fn sorted(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items.join(",")
}

/// Puts `%j` for the job's id, so that `slurm-1.out` is the same as `slurm-2.out`. A short id counts only as a whole
/// word in the name of a log, so that `/v1` still differs from `/v2`.
fn without_id(text: &str, id: &str, field: Field) -> String {
    let is_log = matches!(field, Field::StdOut | Field::StdErr);
    let name_start = text.rfind('/').map_or(0, |slash| slash + 1);
    let mut plain = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(id) {
        let end = start + id.len();
        let mut neighbours = text[..start].chars().next_back().into_iter().chain(text[end..].chars().next());
        let is_id = if id.len() >= UNMISTAKABLE_ID_LENGTH {
            !neighbours.any(|c| c.is_ascii_digit())
        } else {
            is_log && start >= name_start && !neighbours.any(char::is_alphanumeric)
        };
        if is_id {
            plain += &text[copied..start];
            plain += "%j";
            copied = end;
        }
    }
    plain + &text[copied..]
}
