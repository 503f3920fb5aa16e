//! What comes before a record: a bare `date` line, or the head of a site's capture.
//!
//! ```text
//! [site's title]JOB DETAILS FOR JOB <id>
//! captured <output of date>
//! [MaxRAM= MaxVMSize= AveCPUFreq= AveDiskRead= AveDiskWrite=]
//! ```

use super::problem::Problems;
use super::record::{Interner, Slot, is_sound};
use super::scontrol::{is_headless, key_at};
use crate::slurm::date::{self, LastDate};
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use crate::text::bytes::are_same;
use memchr::memmem::Finder;
use std::sync::LazyLock;

const HEADER: &str = "JOB DETAILS FOR JOB ";
/// With room for what follows it.
const LONGEST_MARGIN: usize = 400;

pub fn find_header(line: &str) -> Option<usize> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(HEADER));
    FINDER.find(line.as_bytes())
}

pub fn is_usage(field: Field) -> bool {
    field.about().group == Group::Usage
}

#[derive(Default)]
pub struct Capture {
    /// The header's job and line, until a record follows.
    pub job: Option<(JobId, u32)>,
    /// The values of `Field::Captured` and `Field::CaptureZone`.
    pub time: [Value; 2],
    /// Counts the times read, so that a job seen twice under one of them is not given it twice.
    pub serial: u32,
    /// The header's id and the usage lines, each with its line in the file.
    pub fields: Vec<(Field, u32, Value)>,
    /// What stood before the header on its line.
    before_header: String,
    last_date: LastDate,
    /// The usage keys that the file's captures have had.
    keys: Vec<(String, Field)>,
}

impl Capture {
    pub fn read_header(&mut self, line: &str, number: u32, pool: &mut Pool, problems: &mut Problems) -> bool {
        let Some(at) = find_header(line) else { return false };
        let (before, rest) = (&line[..at], line[at + HEADER.len()..].trim_ascii_start());
        let (text, rest) =
            rest.split_at(rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"_+".contains(byte)).count());
        self.abandon(problems);
        self.forget_time();
        self.before_header.clear();
        self.before_header += before;
        match JobId::parse(text) {
            Some((id, _)) => {
                self.job = Some((id, number));
                self.fields.push((Field::JobId, number, Value::pack(text, Kind::Id, pool)));
            }
            None => problems.add(number, "This capture's header has no job id that can be read.".into()),
        }
        self.read_time(rest.trim_ascii(), number, pool, problems);
        true
    }

    pub fn read_time(&mut self, line: &str, number: u32, pool: &mut Pool, problems: &mut Problems) -> bool {
        let mut labelled = line.strip_prefix("captured ");
        if let Some((rest, equals)) = labelled.and_then(|rest| Some((rest, memchr::memchr(b'=', rest.as_bytes())?))) {
            let (time, usage) = rest.split_at(rest[..equals].rfind(' ').unwrap_or(0));
            self.read_usage(usage.trim_ascii_start(), number, pool, problems);
            labelled = Some(time);
        }
        let Some(date) = self.last_date.parse(labelled.unwrap_or(line)) else {
            let is_capture = labelled.is_some() && self.job.is_some();
            if is_capture {
                problems.once("captured", number, || "The capture's time is not in a form that `date` prints.".into());
            }
            return is_capture;
        };
        self.time =
            [Value::of_time(date.time), date.zone.map_or(Value::ABSENT, |zone| Value::pack(zone, Kind::Word, pool))];
        self.serial += 1;
        true
    }

    pub fn read_usage(&mut self, line: &str, number: u32, pool: &mut Pool, problems: &mut Problems) -> bool {
        let mut found = false;
        let mut rest = if self.job.is_some() { line } else { "" };
        while let Some((key, field)) = self.usage_key(rest) {
            let after = &rest[key.len() + 1..];
            let text = &after[..after.bytes().take_while(|byte| *byte > b' ').count()];
            rest = after[text.len()..].trim_ascii_start();
            let value = Value::pack(text, field.kind(), pool);
            if !is_sound(value, text, field.kind()) {
                problems.bad_value(number, key, field.kind(), text);
            }
            if self.fields.iter().all(|(known, ..)| *known != field) {
                self.fields.push((field, number, value));
            }
            found = true;
        }
        found
    }

    fn usage_key<'a>(&mut self, text: &'a str) -> Option<(&'a str, Field)> {
        let bytes = text.as_bytes();
        bytes.first()?;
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
    pub fn past_margin(&self, line: &str) -> Option<usize> {
        self.job?;
        let line = &line[..line.floor_char_boundary(LONGEST_MARGIN)];
        let fixed_part = |text: &str| text.replace(|c: char| c.is_ascii_digit() || c == ' ', "");
        let is_margin = |at: &usize| fixed_part(&self.before_header).starts_with(&fixed_part(&line[..*at]));
        let goes_on = |at: &usize| {
            let rest = &line[*at..];
            rest.strip_prefix("captured ").and_then(date::parse).is_some()
                || key_at(rest).is_some_and(|(_, field)| is_usage(field))
                || (is_headless(rest) && rest.contains(" GroupId="))
        };
        line.match_indices([' ', '\t', ':']).map(|(at, _)| at + 1).find(goes_on).filter(is_margin)
    }

    pub fn forget_time(&mut self) {
        self.time = [Value::ABSENT; 2];
    }

    /// The head has had its record, or Slurm's word that there is none.
    pub fn settle(&mut self) {
        self.job = None;
        self.fields.clear();
    }

    pub fn abandon(&mut self, problems: &mut Problems) {
        if let Some((id, line)) = self.job {
            problems.add(line, format!("This capture of job {id} has no record after it. It may have been cut off."));
        }
        self.settle();
    }
}

/// The slots that hold `Capture::time`. One date can stand for thousands of records, so they point at the record.
pub fn time_slots(interner: &mut Interner) -> [Slot; 2] {
    [interner.slot("captured", Field::Captured, 0), interner.slot("zone", Field::CaptureZone, 0)]
}
