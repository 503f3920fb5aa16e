//! A batch script and its faults, in words.

mod faults;
mod refusal;
mod table;

pub use faults::{ScriptVerdict, verdict};
pub use refusal::{RefusalView, explain_refusal};
pub use table::RequestRow;

use crate::analysis::script::{Changes, DiffKind, ScriptCheck, Severity};
use crate::privacy::Redactor;
use crate::view::format::counted;
use crate::view::tone::Tone;
use crate::view::words::listed;
use serde::{Deserialize, Serialize};

/// Unchanged lines that are shown on each side of a change.
const DIFF_CONTEXT_LINES: usize = 2;

/// The Script tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptView {
    /// `2 faults.` or `No faults found.`
    pub summary: String,
    pub tone: Tone,
    pub lines: Vec<LineView>,
    pub request: Vec<RequestRow>,
    /// Absent if there is nothing to change.
    pub correction: Option<CorrectionView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineView {
    pub number: usize,
    pub text: String,
    pub role: LineRole,
    pub faults: Vec<FaultView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineRole {
    TakenDirective,
    IgnoredDirective,
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaultView {
    /// `Refused`, `Warning` or `Note`.
    pub label: String,
    pub tone: Tone,
    pub what: String,
    pub fix: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorrectionView {
    /// The whole script, to copy.
    pub text: String,
    /// The changed lines and those around them. It is empty if only line ends or a byte order mark changed.
    pub diff: Vec<DiffRow>,
    /// What is left for the user to do.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DiffRow {
    Same(String),
    Removed(String),
    Added(String),
    /// Unchanged lines that are left out.
    Gap,
}

/// `changes` is the next request, which goes into the corrected script.
pub fn script_view(check: &ScriptCheck, changes: &Changes, redactor: Redactor) -> ScriptView {
    let correction = check.corrected(changes);
    let original = correction.diff.iter().filter_map(|line| Some((line.line?, &line.text)));
    let mut lines: Vec<LineView> = original
        .map(|(number, text)| LineView { number, text: redactor.show(text), role: LineRole::Other, faults: Vec::new() })
        .collect();
    for directive in &check.script.directives {
        lines[directive.line - 1].role =
            if directive.is_taken() { LineRole::TakenDirective } else { LineRole::IgnoredDirective };
    }
    for fault in &check.faults {
        // An empty script has no line to mark.
        if let Some(line) = lines.get_mut(fault.line - 1) {
            let (label, tone) = match fault.severity {
                Severity::Refused => ("Refused", Tone::Bad),
                Severity::Warning => ("Warning", Tone::Warn),
                Severity::Note => ("Note", Tone::Plain),
            };
            let words = faults::describe(fault, redactor);
            line.faults.push(FaultView { label: label.into(), tone, what: words.what, fix: words.fix });
        }
    }

    let count = check.faults.iter().filter(|fault| fault.severity > Severity::Note).count() as u64;
    let (summary, tone) = match check.faults.iter().map(|fault| fault.severity).max() {
        Some(Severity::Refused) => {
            (format!("{}. sbatch refuses this script as it stands.", counted(count, "fault")), Tone::Bad)
        }
        Some(Severity::Warning) => (format!("{}.", counted(count, "fault")), Tone::Warn),
        Some(Severity::Note) => {
            (format!("No faults found, but see {}.", counted(check.faults.len() as u64, "note")), Tone::Good)
        }
        None => ("No faults found.".into(), Tone::Good),
    };
    let request = table::rows(check, redactor);
    ScriptView { summary, tone, lines, request, correction: correction_view(check, changes, redactor) }
}

/// The first fault that is more than a note.
pub fn first_fault(check: &ScriptCheck, redactor: Redactor) -> Option<faults::Words> {
    let fault = check.faults.iter().find(|fault| fault.severity > Severity::Note)?;
    let mut words = faults::describe(fault, redactor);
    words.fix += &faults::what_to_delete(check, fault, redactor);
    Some(words)
}

/// Gives nothing if there is nothing to change.
pub fn correction_view(check: &ScriptCheck, changes: &Changes, redactor: Redactor) -> Option<CorrectionView> {
    let correction = check.corrected(changes);
    let is_changed: Vec<bool> = correction.diff.iter().map(|line| line.kind != DiffKind::Same).collect();
    if !is_changed.contains(&true) && !check.faults.iter().any(|fault| fault.is_mended) {
        return None;
    }
    let mut diff = Vec::new();
    for (index, line) in correction.diff.iter().enumerate() {
        let near = index.saturating_sub(DIFF_CONTEXT_LINES)..is_changed.len().min(index + DIFF_CONTEXT_LINES + 1);
        match line.kind {
            DiffKind::Added => diff.push(DiffRow::Added(redactor.show(&line.text))),
            DiffKind::Removed => diff.push(DiffRow::Removed(redactor.show(&line.text))),
            DiffKind::Same if is_changed[near].contains(&true) => diff.push(DiffRow::Same(redactor.show(&line.text))),
            DiffKind::Same if diff.last().is_some_and(|row| *row != DiffRow::Gap) => diff.push(DiffRow::Gap),
            DiffKind::Same => {}
        }
    }
    diff.pop_if(|row| *row == DiffRow::Gap);

    let mut remarks = Vec::new();
    let unmended = check.faults.iter().filter(|fault| fault.severity > Severity::Note && !fault.is_mended);
    let mut numbers: Vec<String> = unmended.map(|fault| fault.line.to_string()).collect();
    numbers.dedup();
    match &numbers[..] {
        [] => {}
        [number] => remarks.push(format!("Line {number} of the original is left for you to fix.")),
        _ => remarks.push(format!("Lines {} of the original are left for you to fix.", listed(&numbers))),
    }
    let overriding: Vec<String> = correction.overridden_by.iter().map(|option| redactor.show(option)).collect();
    if !overriding.is_empty() {
        remarks.push(format!("Leave {} off the sbatch command, which overrides the script.", listed(&overriding)));
    }
    Some(CorrectionView { text: redactor.show(&correction.text), diff, remarks })
}
