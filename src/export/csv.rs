//! The CSV export.

use super::record;
use crate::view::job::JobView;
use serde_json::Value;
use std::fmt::Write;

/// An object's members are columns of their own, such as `cause.kind`.
pub fn header() -> String {
    let mut columns = Vec::new();
    for key in record::keys() {
        match record::members(key) {
            [] => columns.push(key.to_owned()),
            members => columns.extend(members.iter().map(|member| format!("{key}.{member}"))),
        }
    }
    header_line(&columns)
}

pub fn header_line(columns: &[String]) -> String {
    // Without the byte order mark, Excel reads UTF-8 as the system's old code page.
    format!("\u{feff}{}\r\n", columns.join(","))
}

pub fn write_job(job: &JobView, row: &mut String) {
    for (key, value) in record::values(job) {
        match record::members(key) {
            [] => write_cell(&value, row),
            members => members.iter().for_each(|member| write_cell(&value[member], row)),
        }
    }
    end_row(row);
}

pub fn write_row(values: impl Iterator<Item = Value>, row: &mut String) {
    values.for_each(|value| write_cell(&value, row));
    end_row(row);
}

fn end_row(row: &mut String) {
    // The last cell's comma.
    row.pop();
    *row += "\r\n";
}

fn write_cell(value: &Value, row: &mut String) {
    match value {
        Value::Null => {}
        Value::String(text) => write_text(text, row),
        // A list of ids.
        Value::Array(items) => write_text(&items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "), row),
        other => _ = write!(row, "{other}"),
    }
    row.push(',');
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
