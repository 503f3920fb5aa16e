//! Lines of a record that have no record around them. Job scripts echo `WorkDir=…` and the like, and `scontrol show
//! node` shares many keys, so it takes more than a known key.

use super::{is_headless, key_at};
use crate::read::line::Line;
use crate::slurm::field::Field;
use crate::slurm::small_number;

const NO_START: &str = "These are fields of a job, but the line that starts its record (JobId=… JobName=…) is missing.";
const ONLY_IN_RECORDS: [Field; 12] = [
    Field::State,
    Field::MaxRam,
    Field::DerivedExitCode,
    Field::BatchFlag,
    Field::TimeMin,
    Field::Eligible,
    Field::SecsPreSuspend,
    Field::AllocNode,
    Field::ReqLayout,
    Field::TasksLayout,
    Field::MinCpusNode,
    Field::ExcNodeList,
];

/// Says why, if `line` is one. After another unreadable line, any known key will do.
pub fn stray_fields(line: &Line, follows_another: bool) -> Option<&'static str> {
    let text = line.text.trim_ascii();
    let Some(first) = key_at(text).map(|(_, field)| field).filter(|field| *field != Field::Unknown) else {
        return (is_headless(text) && text.contains(" GroupId=")).then_some(NO_START);
    };
    if text.starts_with("JobId=3D") {
        return Some(
            "This is a mail's raw source, in which = is written =3D. Copy the text from the mail as it is shown.",
        );
    }
    if let Some(rest) = text.strip_prefix("JobId=") {
        let (number, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let is_cut_off = !line.has_end && "JobName=".starts_with(rest);
        return (is_cut_off || rest.contains("JobName=") || (rest.is_empty() && small_number(number).is_none()))
            .then_some("This record's first line is cut off, or its job id can't be read.");
    }
    let is_tail = line.text.starts_with("   ") && matches!(first, Field::StdErr | Field::StdOut | Field::TresPerNode);
    let mut fields = text.split_ascii_whitespace().filter_map(key_at);
    (follows_another
        || is_tail
        || text.contains(" GroupId=")
        || fields.any(|(_, field)| ONLY_IN_RECORDS.contains(&field)))
    .then_some(NO_START)
}
