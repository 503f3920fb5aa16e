//! Lines of a record that have no record around them. Job scripts echo `WorkDir=…` and the like, and `scontrol show
//! node` shares many keys, so it takes more than a known key.

use super::{is_headless, key_at};
use crate::read::problem::ProblemKind;
use crate::read::reader::{Context, Input, Mark, Reader, Taken};
use crate::slurm::field::Field;
use crate::slurm::small_number;

const GROUP_KEY: &str = " GroupId=";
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

pub struct StrayFieldReader;

impl Reader for StrayFieldReader {
    fn may_start_with(&self, byte: u8) -> bool {
        byte.is_ascii_uppercase()
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let (_, first) = key_at(input.text)?;
        if first == Field::Unknown || input.is_piece {
            return None;
        }
        let problem = match input.text.strip_prefix("JobId=") {
            Some(rest) => fault_in_first_line(rest, input.line.has_end)?,
            // After another unreadable line, any known key will do.
            None if context.file.problems.is_in_run() || is_of_record(first, input) => ProblemKind::RecordWithoutStart,
            None => return None,
        };
        context.file.report_stray(input.number, problem);
        Some(input.whole_line())
    }

    fn marks(&self) -> Vec<&'static str> {
        vec![GROUP_KEY]
    }

    /// `ada(2001) GroupId=staff(900)`, with no capture's header to say whose it is.
    fn read_mark(&mut self, _: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.is_piece || !is_headless(input.text) {
            return None;
        }
        context.file.report_stray(input.number, ProblemKind::RecordWithoutStart);
        Some(input.whole_line())
    }
}

/// `rest` follows `JobId=`. A script's `echo JobId=$SLURM_JOB_ID` is no fault.
fn fault_in_first_line(rest: &str, has_end: bool) -> Option<ProblemKind> {
    if rest.starts_with("3D") {
        return Some(ProblemKind::QuotedPrintable);
    }
    let (number, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_cut_off = !has_end && "JobName=".starts_with(rest);
    let is_unreadable = rest.contains("JobName=") || (rest.is_empty() && small_number(number).is_none());
    (is_cut_off || is_unreadable).then_some(ProblemKind::RecordStartUnreadable)
}

fn is_of_record(first: Field, input: &Input) -> bool {
    let is_last_line =
        input.line.text.starts_with("   ") && matches!(first, Field::StdErr | Field::StdOut | Field::TresPerNode);
    let mut keys = input.text.split_ascii_whitespace().filter_map(key_at);
    is_last_line || input.text.contains(GROUP_KEY) || keys.any(|(_, field)| ONLY_IN_RECORDS.contains(&field))
}
