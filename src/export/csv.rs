//! The CSV export.

use super::record::KEYS;
use crate::analysis::case::Case;
use serde_json::Value;

/// Without the byte order mark, Excel reads UTF-8 as the system's old code page.
pub fn header() -> String {
    format!("\u{feff}{}", row(KEYS.iter().map(|(key, _)| key.to_string())))
}

pub fn write_job(case: &Case, text: &mut String) {
    let cell = |value| match value {
        Value::Null => String::new(),
        // A spreadsheet runs a cell that starts like a formula, quoted or not, and shows one behind an apostrophe.
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(char::is_control) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text,
        other => other.to_string(),
    };
    *text += &row(KEYS.iter().map(|(_, read)| cell(read(case))));
}

fn row(cells: impl Iterator<Item = String>) -> String {
    let writer = csv_core::WriterBuilder::new().build();
    // Some spreadsheets split on semicolons and tabs as well, so text with one is quoted too.
    let quoted = |cell: String| {
        if writer.should_quote(cell.as_bytes()) || cell.contains([';', '\t']) {
            format!("\"{}\"", cell.replace('"', "\"\""))
        } else {
            cell
        }
    };
    cells.map(quoted).collect::<Vec<_>>().join(",") + "\r\n"
}
