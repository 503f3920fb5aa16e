//! The CSV export.

use super::record::KEYS;
use crate::view::job::JobView;
use serde_json::Value;
use std::fmt::Write;

/// Without the byte order mark, Excel reads UTF-8 as the system's old code page.
pub fn header() -> String {
    format!("\u{feff}{}\r\n", KEYS.iter().map(|(key, _)| *key).collect::<Vec<_>>().join(","))
}

pub fn write_job(case: &JobView, row: &mut String) {
    for (index, (_, read)) in KEYS.iter().enumerate() {
        *row += if index > 0 { "," } else { "" };
        match read(case) {
            Value::Null => {}
            Value::String(text) => write_text(&text, row),
            other => _ = write!(row, "{other}"),
        }
    }
    *row += "\r\n";
}

fn write_text(text: &str, row: &mut String) {
    // A spreadsheet runs a cell that starts like a formula, quoted or not, and shows one behind an apostrophe.
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(char::is_control);
    let guard = if is_formula { "'" } else { "" };
    // Some spreadsheets split on semicolons and tabs as well.
    if text.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\r' | b'\n')) {
        row.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
    } else {
        row.extend([guard, text]);
    }
}
