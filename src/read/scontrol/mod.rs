//! Records of `scontrol show job`, in any release from 17.11 on, with or without `-d` and `-o`.
//!
//! `tokens` is the grammar. The first record of each layout goes through it and becomes a `template`. Later records are
//! compared with their job's template, or else with another job's, and only the values that differ are read.

mod lines;
mod stray;
mod template;
mod tokens;

use super::capture::{Capture, time_slots};
use super::problem::Problems;
use super::record::{Format, Output, ParsedRecord, Slot, is_sound};
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use crate::slurm::value::Value;
use crate::slurm::{small_number, split_digits};
pub use lines::is_boundary;
use rustc_hash::FxHashMap as HashMap;
pub use stray::stray_fields;
use template::{Changes, Template};
use tokens::Tokens;

/// Room for the templates of a queue of some 20,000 jobs. Jobs beyond that are compared with other jobs.
const TEMPLATE_BYTES: usize = 64 << 20;
/// With more differences than this the job has moved on, and a new template pays.
const MAX_DIFFERENCES: usize = 6;
/// Waiting and running jobs, arrays, and jobs with GPUs or comments each have other keys.
const MAX_LAYOUTS: usize = 8;
/// Slurm 20.11 prints this one key with a colon.
const KEY_WITH_COLON: &str = "NtasksPerTRES:";

/// The key that `text` starts with, if `=` follows it.
pub fn key_at(text: &str) -> Option<(&str, Field)> {
    text.bytes().next().filter(u8::is_ascii_uppercase)?;
    let length =
        text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/' | b':')).count();
    let key = match text.as_bytes().get(length) {
        Some(b'=') => &text[..length],
        _ => text.starts_with(KEY_WITH_COLON).then(|| &text[..KEY_WITH_COLON.len() - 1])?,
    };
    Some((key, Field::for_key(key)))
}

/// The number in `JobId=123`, if the rest of a record's first line follows it.
pub fn opening(text: &str) -> Option<u32> {
    let (number, rest) = split_digits(text.strip_prefix("JobId=")?);
    let next = key_at(rest.trim_ascii_start()).map(|(_, field)| field);
    small_number(number).filter(|_| matches!(next, Some(Field::JobName | Field::ArrayJobId | Field::HetJobId)))
}

/// Whether a line is what some captures begin their record with: the value of `UserId`, without its key.
pub fn is_headless(line: &str) -> bool {
    let login = line.bytes().take_while(|byte| !matches!(byte, b'(' | b' ' | b'=' | b'\t' | b':')).count();
    matches!(line.as_bytes()[login..], [b'(', b'0'..=b'9', ..]) && login > 0 || line.starts_with("UserId=")
}

/// Where a record starts, and what is known of it so far.
pub struct Start<'a> {
    /// From the record's first byte to the end of the lookahead.
    pub text: &'a str,
    pub line: u32,
    /// By its own number, or by the capture's header.
    pub job: JobId,
}

#[derive(Default)]
pub struct Scontrol {
    templates: HashMap<JobId, Template>,
    template_bytes: usize,
    /// The records that were last tokenised, the latest first.
    layouts: Vec<Template>,
    changes: Changes,
    tokens: Tokens,
    values: Vec<Value>,
    /// The one job that the file has shown, while there is only one.
    pub only_job: Option<Option<JobId>>,
}

impl Scontrol {
    /// Reads one record. Returns the bytes and the lines that it took.
    #[inline(never)]
    pub fn read(
        &mut self,
        start: Start,
        capture: &mut Capture,
        problems: &mut Problems,
        out: &mut Output,
    ) -> (usize, u32) {
        let (pool, changes, values) = (&mut out.interner.pool, &mut self.changes, &mut self.values);
        let own =
            self.templates.get_mut(&start.job).filter(|own| own.read_like(start.text, changes, values, pool).is_some());
        let has_room = self.template_bytes < TEMPLATE_BYTES;
        let alike = match own {
            Some(own) if changes.count() <= MAX_DIFFERENCES && !own.is_renamed_by(changes) => {
                emit(own, values, start.line, capture, problems, out);
                return (changes.length, own.line_count);
            }
            Some(own) => Some(&*own),
            None => self.layouts.iter().find(|other| other.read_like(start.text, changes, values, pool).is_some()),
        };
        let alike = alike.map(|other| other.changed(start.job, changes, values, start.text, has_room));
        self.read_afresh(start, alike, capture, problems, out)
    }

    /// Reads a record that is to be its job's template from now on. Unless `alike` is that already, it is tokenised.
    #[inline(never)]
    fn read_afresh(
        &mut self,
        start: Start,
        alike: Option<Template>,
        capture: &mut Capture,
        problems: &mut Problems,
        out: &mut Output,
    ) -> (usize, u32) {
        let has_room = self.template_bytes < TEMPLATE_BYTES;
        let is_new_layout = alike.is_none();
        let (taken, template) = match alike {
            Some(template) => ((self.changes.length, template.line_count), Some(template)),
            None => {
                self.tokens.read(start.text);
                ((self.tokens.length, self.tokens.line_count), self.interpret(&start, problems, out))
            }
        };
        let Some(mut template) = template else {
            capture.settle();
            return taken;
        };
        template.identify(&out.interner.pool);
        self.only_job = Some(Some(template.id).filter(|id| self.only_job.is_none_or(|only| only == Some(*id))));
        if let Some(earlier) = self.templates.remove(&start.job) {
            template.capture_serial = earlier.capture_serial;
            self.template_bytes -= earlier.size();
        }
        self.values.clone_from(&template.values);
        emit(&mut template, &mut self.values, start.line, capture, problems, out);
        if is_new_layout && template.is_fit() {
            self.layouts.truncate(MAX_LAYOUTS - 1);
            self.layouts.insert(0, template.clone());
        }
        if has_room {
            self.template_bytes += template.size();
            self.templates.insert(start.job, template);
        }
        taken
    }

    /// Packs the tokens just read, and reports what is wrong with them.
    #[inline(never)]
    fn interpret(&mut self, start: &Start, problems: &mut Problems, out: &mut Output) -> Option<Template> {
        let (tokens, interner) = (&mut self.tokens, &mut *out.interner);
        let last_line = start.line.saturating_add(tokens.line_count.saturating_sub(tokens.ends_with_newline.into()));
        // A last line without its newline is usual in a paste. It was cut only if the job's earlier record had more.
        let earlier = self.templates.get(&start.job);
        let stops_short = !tokens.ends_with_newline
            && tokens.list.last().is_some_and(|last| {
                let whole = earlier.and_then(|template| template.value_of(last.field)).map(|v| v.raw(&interner.pool));
                whole.is_some_and(|whole| whole.strip_prefix(&*tokens.value(last)).is_some_and(|rest| !rest.is_empty()))
            });
        let mut is_clean = tokens.is_complete() && !stops_short;
        if !is_clean {
            let last = tokens.list.last().map_or("its start", |token| tokens.key(token)).to_owned();
            if !tokens.ends_with_newline {
                tokens.list.pop();
            }
            let is_usable = tokens.find(Field::State).is_some();
            let outcome =
                if is_usable { "The fields before that were read" } else { "It has no state, and was left out" };
            problems.add(last_line, format!("The record of job {} is cut off at “{last}”. {outcome}.", start.job));
            is_usable.then_some(())?;
        }

        let (mut slots, mut values) = (Vec::with_capacity(tokens.list.len()), Vec::with_capacity(tokens.list.len()));
        for token in &tokens.list {
            let (key, text, kind) = (tokens.key(token), tokens.value(token), token.field.kind());
            let value = Value::pack(&text, kind, &mut interner.pool);
            // SLURM_TIME_FORMAT can make a time look like anything.
            if kind != Kind::Time && !is_sound(value, &text, kind) {
                problems.bad_value(start.line.saturating_add(token.line), key, kind, &text);
                is_clean = false;
            }
            slots.push(interner.slot(key, token.field, token.line as i32));
            values.push(value);
        }
        Some(Template::new(start.job, slots, values, tokens, is_clean.then_some(start.text)))
    }
}

/// Sends on `values`, which are the template's fields, with those of the capture after them.
fn emit(
    template: &mut Template,
    values: &mut Vec<Value>,
    line: u32,
    capture: &mut Capture,
    problems: &mut Problems,
    out: &mut Output,
) {
    if capture.job.is_some_and(|(job, _)| job.number != template.id.number && Some(job.number) != template.own_number) {
        capture.abandon(problems);
        capture.forget_time();
    }
    if std::mem::replace(&mut template.capture_serial, capture.serial) == capture.serial {
        capture.forget_time();
    }
    let has_id = template.slots.first().is_some_and(|slot| slot.field == Field::JobId);
    let head = capture.fields.iter().filter(|(field, ..)| !(has_id && *field == Field::JobId));
    let layout = head.clone().map(|(field, at, _)| (*field, at.wrapping_sub(line) as i32));
    let shape = match &template.shape {
        Some((shape, known)) if known.iter().copied().eq(layout.clone()) => *shape,
        _ => {
            let mut slots: Vec<Slot> = template.slots.to_vec();
            slots.extend(layout.clone().map(|(field, line)| out.interner.slot(field.name(), field, line)));
            slots.extend(time_slots(out.interner));
            template.shape.insert((out.interner.shape_id(Format::Scontrol, &slots), layout.collect())).0
        }
    };
    values.extend(head.map(|(.., value)| value));
    values.extend(capture.time);
    out.sink.record(ParsedRecord {
        id: template.id,
        own_number: template.own_number,
        format: Format::Scontrol,
        shape,
        line,
        values,
    });
    capture.settle();
}
