//! Lines of a record that have no record around them.

use super::{is_headless, key_at};
use crate::slurm::field::Field;

/// Says why, if `text` is a record's line with no record around it.
pub fn stray_fields(text: &str) -> Option<&'static str> {
    let is_known = |word: &&str| key_at(word).is_some_and(|(_, field)| field != Field::Unknown);
    if !is_known(&text) {
        return (is_headless(text) && text.contains(" GroupId=")).then_some(NO_START);
    }
    let mut words = text.split_ascii_whitespace();
    let first = words.next()?;
    if text.starts_with("JobId=3D") {
        return Some(
            "This is a mail's raw source, in which = is written =3D. Copy the text from the mail as it is shown.",
        );
    }
    let is_record_only = key_at(first).is_some_and(|(_, field)| {
        matches!(field, Field::State | Field::MaxRam | Field::DerivedExitCode | Field::Accrue | Field::BatchHost)
            || (Field::ReqTres..=Field::JobGres).contains(&field)
            || matches!(
                field,
                Field::NodeList | Field::Command | Field::WorkDir | Field::StdErr | Field::StdIn | Field::StdOut
            )
            || (Field::Power..=Field::MailUser).contains(&field)
    });
    if first.starts_with("JobId=") {
        let is_alone = text == first || "JobName=".starts_with(text[first.len()..].trim_ascii_start());
        return (is_alone || text.contains(" JobName="))
            .then_some("This record's first line is cut off, or its job id can't be read.");
    }
    (is_record_only || words.any(|word| is_known(&word))).then_some(NO_START)
}

const NO_START: &str = "These are fields of a job, but the line that starts its record (JobId=… JobName=…) is missing.";
