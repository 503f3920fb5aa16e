//! What comes before a record: a bare `date` line, or the head of a site's capture.
//!
//! ```text
//! [site's title]JOB DETAILS FOR JOB <id>
//! captured <output of date>
//! [MaxRAM= MaxVMSize= AveCPUFreq= AveDiskRead= AveDiskWrite=]
//! ```

use super::problem::{ProblemKind, Problems, quote};
use super::reader::{Context, Input, Reader, Taken};
use super::record::{Interner, Slot, is_sound};
use super::scontrol::{is_headless, key_at, record_within};
use crate::slurm::date::{self, DateReader};
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::JobId;
use crate::slurm::value::Value;
use crate::text::bytes::are_same;
use memchr::memmem::Finder;
use std::sync::LazyLock;

const HEADER: &str = "JOB DETAILS FOR JOB ";
/// Header lines such as `MaxRAM=10.2G` are at most this long, so a longer line may also hold a record.
const LONGEST_HEAD_LINE: usize = 48;
/// How far into a line the end of a margin such as `job.txt:12:` is looked for.
const LONGEST_MARGIN: usize = 400;

pub fn find_header(line: &str) -> Option<usize> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(HEADER));
    FINDER.find(line.as_bytes())
}

pub fn is_usage(field: Field) -> bool {
    field.about().group == Group::Usage
}

/// When a record was printed.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CaptureTime {
    time: Value,
    zone: Value,
}

impl CaptureTime {
    pub const FIELDS: usize = 2;

    /// One date can stand for thousands of records, so these point at the record's own line.
    pub fn slots(interner: &mut Interner) -> [Slot; Self::FIELDS] {
        [interner.slot("captured", Field::Captured, 0), interner.slot("zone", Field::CaptureZone, 0)]
    }

    pub fn values(self) -> [Value; Self::FIELDS] {
        [self.time, self.zone]
    }
}

/// The header's id, or one of the usage lines.
pub struct HeadField {
    pub field: Field,
    pub line: u32,
    pub value: Value,
}

/// What has been read since the last record.
#[derive(Default)]
pub struct Capture {
    /// The header's job, until a record follows.
    pub job: Option<JobId>,
    header_line: u32,
    pub time: CaptureTime,
    /// Counts the times read, so that a job seen twice under one of them is not given it twice.
    pub serial: u32,
    pub fields: Vec<HeadField>,
    /// What stood before the header on its line.
    before_header: String,
    /// The usage keys that the file's captures have had.
    keys: Vec<(String, Field)>,
    dates: DateReader,
}

impl Capture {
    pub fn forget_time(&mut self) {
        self.time = CaptureTime::default();
    }

    /// A date belongs to a record only if no program's output comes between.
    pub fn note_output(&mut self, text: &str) {
        if self.time != CaptureTime::default() && self.job.is_none() && !is_command_or_rule(text) {
            self.forget_time();
        }
    }

    /// The head has had its record, or Slurm's word that there is none.
    pub fn clear_head(&mut self) {
        self.job = None;
        self.fields.clear();
    }

    /// Reports a head that is still waiting for its record.
    pub fn abandon_head(&mut self, problems: &mut Problems) {
        if let Some(job) = self.job {
            problems.add(self.header_line, ProblemKind::CaptureWithoutRecord(job));
        }
        self.clear_head();
    }

    /// The usage key that `text` starts with.
    fn usage_key<'a>(&mut self, text: &'a str) -> Option<(&'a str, Field)> {
        let bytes = text.as_bytes();
        if bytes.is_empty() {
            return None;
        }
        for (key, field) in &self.keys {
            if bytes.get(key.len()) == Some(&b'=') && are_same(key.as_bytes(), &bytes[..key.len()]) {
                return Some((&text[..key.len()], *field));
            }
        }
        let (key, field) = key_at(text).filter(|(_, field)| is_usage(*field))?;
        self.keys.push((key.into(), field));
        Some((key, field))
    }

    /// Where the open capture goes on in a line that has something before it, as from `grep -H`, `cat -n` or `ts`.
    fn margin_length(&self, line: &str) -> Option<usize> {
        if self.job.is_none() || line.contains("JobId=") {
            return None;
        }
        let line = &line[..line.floor_char_boundary(LONGEST_MARGIN)];
        let is_of_capture = |rest: &str| {
            rest.strip_prefix("captured ").and_then(date::parse).is_some()
                || key_at(rest).is_some_and(|(_, field)| is_usage(field))
                || (is_headless(rest) && rest.contains(" GroupId="))
        };
        let mut starts = line.match_indices([' ', '\t', ':']).map(|(at, _)| at + 1);
        let length = starts.find(|start| is_of_capture(&line[*start..]))?;
        // Line numbers and times differ from line to line, but the rest of a margin is as on the header's line.
        let fixed_part = |text: &str| text.replace(|c: char| c.is_ascii_digit() || c == ' ', "");
        fixed_part(&self.before_header).starts_with(&fixed_part(&line[..length])).then_some(length)
    }
}

/// Whether a line is a Slurm command, one of their errors, or only a rule such as `-----`.
fn is_command_or_rule(text: &str) -> bool {
    ["scontrol", "sstat", "sacct", "squeue", "slurm_load"].iter().any(|command| text.contains(command))
        || !text.contains(char::is_alphanumeric)
}

/// Fills in `FileState::capture`, for the reader of the next record.
pub struct CaptureReader;

impl Reader for CaptureReader {
    fn may_start_with(&self, _: u8) -> bool {
        true
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let (text, line) = (input.text, input.number);
        if read_usage(text, line, context) || read_header(input, context) || read_time(text, line, context) {
            context.file.problems.end_run();
            // A capture that was flowed into one paragraph has its record on the same line.
            let record = if text.len() > LONGEST_HEAD_LINE { record_within(input) } else { None };
            return Some(record.unwrap_or_else(|| read_rest_of_head(input, context)));
        }
        if is_before_record(input) && date::looks_like_date(text) {
            context.file.problems.once(line, ProblemKind::UnknownDate(quote(text)));
            context.file.capture.forget_time();
            return Some(input.whole_line());
        }
        let margin = context.file.capture.margin_length(&input.line.text)?;
        Some(Taken::part_of_line(input.line.start? + margin))
    }

    fn finish(&mut self, _: u32, context: &mut Context) {
        context.file.capture.abandon_head(&mut context.file.problems);
    }
}

/// Takes the head's further lines at once. A head is most of the lines of a poll, so this saves asking each reader.
fn read_rest_of_head(input: &Input, context: &mut Context) -> Taken {
    let mut taken = input.whole_line();
    if context.file.capture.job.is_none() {
        return taken;
    }
    for next in input.lines_after(taken) {
        let (text, line) = (next.text.trim_ascii(), input.number.saturating_add(taken.lines));
        let is_of_head = next.has_end
            && text.len() <= LONGEST_HEAD_LINE
            && (text.is_empty()
                || read_usage(text, line, context)
                || (text.starts_with("captured ") && read_time(text, line, context)));
        if !is_of_head {
            break;
        }
        taken = taken.and(&next);
    }
    taken
}

/// Whether `JobId=` or a table's `JobID` comes next.
fn is_before_record(input: &Input) -> bool {
    let next = input.view.as_bytes()[input.line.length..].trim_ascii_start();
    next.first_chunk::<5>().is_some_and(|start| start.eq_ignore_ascii_case(b"jobid"))
}

/// `JOB DETAILS FOR JOB 190290`
fn read_header(input: &Input, context: &mut Context) -> bool {
    let Some(at) = find_header(input.text) else { return false };
    let (before, rest) = (&input.text[..at], input.text[at + HEADER.len()..].trim_ascii_start());
    if at >= input.own_length() || (before.contains('=') && before.contains("JobId=")) {
        return false;
    }
    let id_length = rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"_+".contains(byte)).count();
    let (id, rest) = rest.split_at(id_length);

    let (capture, problems) = (&mut context.file.capture, &mut context.file.problems);
    capture.abandon_head(problems);
    capture.forget_time();
    capture.before_header.clear();
    capture.before_header += before;
    match JobId::parse(id) {
        Some((job, _)) => {
            capture.job = Some(job);
            capture.header_line = input.number;
            let value = Value::pack(id, Kind::Id, &mut context.interner.pool);
            capture.fields.push(HeadField { field: Field::JobId, line: input.number, value });
        }
        None => problems.add(input.number, ProblemKind::CaptureWithoutId),
    }
    read_time(rest.trim_ascii(), input.number, context);
    true
}

/// `captured Tue Jul 29 00:39:01 SAST 2025`, or the date alone.
fn read_time(text: &str, line: u32, context: &mut Context) -> bool {
    let labelled = text.strip_prefix("captured ");
    let mut written = labelled.unwrap_or(text);
    // In a flowed capture, the usage follows the date on its line.
    if labelled.is_some()
        && let Some(equals) = memchr::memchr(b'=', written.as_bytes())
    {
        let (date, usage) = written.split_at(written[..equals].rfind(' ').unwrap_or(0));
        read_usage(usage.trim_ascii_start(), line, context);
        written = date;
    }
    let capture = &mut context.file.capture;
    let Some(date) = capture.dates.parse(written) else {
        let is_of_capture = labelled.is_some() && capture.job.is_some();
        if is_of_capture {
            context.file.problems.once(line, ProblemKind::UnknownDate(quote(written)));
        }
        return is_of_capture;
    };
    let zone = date.zone.map_or(Value::ABSENT, |zone| Value::pack(zone, Kind::Word, &mut context.interner.pool));
    capture.time = CaptureTime { time: Value::of_time(date.time), zone };
    capture.serial += 1;
    true
}

/// `MaxRAM=10.2G`, or several such on one line.
fn read_usage(mut text: &str, line: u32, context: &mut Context) -> bool {
    let capture = &mut context.file.capture;
    if capture.job.is_none() {
        return false;
    }
    let mut is_usage_line = false;
    while let Some((key, field)) = capture.usage_key(text) {
        let after_key = &text[key.len() + 1..];
        let (written, rest) = after_key.split_at(after_key.bytes().take_while(|byte| *byte > b' ').count());
        let value = Value::pack(written, field.kind(), &mut context.interner.pool);
        if !is_sound(value, written, field.kind()) {
            context.file.problems.bad_value(line, key, field.kind(), written);
        }
        if capture.fields.iter().all(|known| known.field != field) {
            capture.fields.push(HeadField { field, line, value });
        }
        text = rest.trim_ascii_start();
        is_usage_line = true;
    }
    is_usage_line
}
