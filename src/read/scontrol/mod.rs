//! Records of `scontrol show job`, in any release from 17.11 on, with or without `-d` and `-o`.
//!
//! `tokens` is the grammar. The first record of each layout goes through it and becomes a `template`. Later records are
//! compared with their job's template, or else with another job's, and only the values that differ are read.

mod keys;
mod lines;
mod stray;
mod template;
mod tokens;

pub use keys::{is_boundary, is_headless, key_at, record_within};
pub use stray::StrayFieldReader;

use super::capture::CaptureTime;
use super::message;
use super::problem::{NothingRead, ProblemKind, quote};
use super::reader::{Context, Input, Mark, Reader, Taken};
use super::record::{Format, ParsedRecord, Slot, is_sound};
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use crate::slurm::pool::Pool;
use crate::slurm::value::Value;
use keys::{FIRST_KEY, opening};
use rustc_hash::FxHashMap as HashMap;
use template::{Changes, KnownShape, Template};
use tokens::Tokens;

/// What Slurm prints for a job that it has forgotten.
pub const FORGOTTEN: &str = "Invalid job id specified";
/// Room for the templates of a queue of some 20,000 jobs. Jobs beyond that are compared with other jobs.
const TEMPLATE_BYTES: usize = 64 << 20;
/// With more differences than this the job has moved on, and a new template pays.
const MAX_DIFFERENCES: usize = 6;
/// Waiting and running jobs, arrays, and jobs with GPUs or comments each have other keys.
const MAX_LAYOUTS: usize = 8;

/// The jobs that a file has had records of.
#[derive(Clone, Copy, Default)]
enum JobsSeen {
    #[default]
    None,
    One(JobId),
    Several,
}

#[derive(Default)]
pub struct ScontrolReader {
    templates: HashMap<JobId, Template>,
    template_bytes: usize,
    /// The records that were last tokenised, the latest first.
    layouts: Vec<Template>,
    changes: Changes,
    tokens: Tokens,
    values: Vec<Value>,
    jobs_seen: JobsSeen,
    has_forgotten_job: bool,
}

impl Reader for ScontrolReader {
    fn may_start_with(&self, _: u8) -> bool {
        true
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let job = match opening(input.text).or_else(|| wrapped_opening(input)) {
            Some(number) => JobId::whole(number),
            None => context.file.capture.job.filter(|_| is_headless(input.text))?,
        };
        context.file.problems.end_run();
        let taken = self.read_record(job, input, context);
        context.file.check_encoding(input, taken);
        Some(taken)
    }

    fn marks(&self) -> Vec<&'static str> {
        vec![FIRST_KEY, FORGOTTEN]
    }

    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        if mark.text == FIRST_KEY {
            opening(&input.line.text[mark.at..])?;
            return record_within(input);
        }
        if input.text.ends_with(FORGOTTEN) {
            self.read_forgotten(input, context);
        }
        None
    }
}

/// Mail may break a record's first line before a long name.
fn wrapped_opening(input: &Input) -> Option<u32> {
    if !input.text.starts_with(FIRST_KEY) || input.text.contains(' ') {
        return None;
    }
    let next = input.lines_after(input.whole_line()).next()?;
    opening(&format!("{} {}", input.text, next.text))
}

impl ScontrolReader {
    /// `job` is known by its own number, or by the capture's header.
    fn read_record(&mut self, job: JobId, input: &Input, context: &mut Context) -> Taken {
        let (changes, values, pool) = (&mut self.changes, &mut self.values, &mut context.interner.pool);
        let own = self.templates.get_mut(&job).filter(|own| own.read_like(input.view, changes, values, pool));
        let alike = match own {
            Some(own) if changes.count() <= MAX_DIFFERENCES && !own.is_renamed_by(changes) => {
                emit(own, values, input.number, context);
                return own.taken_with(changes);
            }
            Some(own) => Some(&*own),
            None => self.layouts.iter().find(|other| other.read_like(input.view, changes, values, pool)),
        };
        if let Some(alike) = alike {
            let taken = alike.taken_with(changes);
            let keeps_text = self.template_bytes < TEMPLATE_BYTES;
            let mut template = alike.changed(job, changes, values, input.view, keeps_text);
            self.send(job, &mut template, input.number, context);
            self.keep(job, template);
            return taken;
        }

        self.tokens.read(input.view);
        match self.interpret(job, input, context) {
            Some(mut template) => {
                self.send(job, &mut template, input.number, context);
                if template.is_comparable() {
                    self.layouts.truncate(MAX_LAYOUTS - 1);
                    self.layouts.insert(0, template.clone());
                }
                self.keep(job, template);
            }
            None => context.file.capture.clear_head(),
        }
        self.tokens.taken
    }

    /// Sends on the record of a new template, which takes the place of its job's last.
    fn send(&mut self, job: JobId, template: &mut Template, line: u32, context: &mut Context) {
        template.identify(&context.interner.pool);
        self.jobs_seen = match self.jobs_seen {
            JobsSeen::None => JobsSeen::One(template.id),
            JobsSeen::One(only) if only == template.id => JobsSeen::One(only),
            _ => JobsSeen::Several,
        };
        if let Some(earlier) = self.templates.remove(&job) {
            template.capture_serial = earlier.capture_serial;
            self.template_bytes -= earlier.size();
        }
        self.values.clone_from(&template.values);
        emit(template, &mut self.values, line, context);
    }

    fn keep(&mut self, job: JobId, template: Template) {
        if self.template_bytes < TEMPLATE_BYTES {
            self.template_bytes += template.size();
            self.templates.insert(job, template);
        }
    }

    /// Packs the tokens just read, and reports what is wrong with them. Gives nothing for a record with no state.
    fn interpret(&mut self, job: JobId, input: &Input, context: &mut Context) -> Option<Template> {
        let is_whole = self.tokens.is_complete() && !self.stops_short(job, &context.interner.pool);
        let (tokens, problems) = (&mut self.tokens, &mut context.file.problems);
        // Someone who shortened a record with `...` needs no telling.
        let is_shortened = tokens.has_elision() && tokens.has(Field::State);
        if !is_whole && !is_shortened {
            let last_key = quote(tokens.list.last().map_or("its start", |token| tokens.key(token)));
            let last_line =
                input.number.saturating_add(tokens.taken.lines.saturating_sub(tokens.ends_with_newline.into()));
            if !tokens.ends_with_newline {
                tokens.list.pop();
            }
            let has_state = tokens.has(Field::State);
            problems.add(last_line, ProblemKind::RecordCutOff { job, last_key, has_state });
            if !has_state {
                return None;
            }
        }

        let mut template = Template::new(job, tokens.taken.lines);
        let mut slots = Vec::with_capacity(tokens.list.len());
        let mut is_clean = is_whole;
        for token in &tokens.list {
            let (key, text, kind) = (tokens.key(token), tokens.value(token), token.field.kind());
            let value = Value::pack(&text, kind, &mut context.interner.pool);
            if !is_sound(value, &text, kind) {
                let line = input.number.saturating_add(token.line);
                if kind == Kind::Time {
                    problems.once(line, ProblemKind::UnknownTimeFormat(quote(&text)));
                    template.has_odd_times = true;
                } else {
                    problems.bad_value(line, key, kind, &text);
                    is_clean = false;
                }
            }
            slots.push(context.interner.slot(key, token.field, token.line as i32));
            template.values.push(value);
        }
        template.slots = slots.into();
        if is_clean {
            template.keep_text(tokens, input.view);
        }
        Some(template)
    }

    /// A last line without its newline is usual in a paste. It was cut only if the job's earlier record had more.
    fn stops_short(&self, job: JobId, pool: &Pool) -> bool {
        let Some(last) = self.tokens.list.last().filter(|_| !self.tokens.ends_with_newline) else { return false };
        let Some(earlier) = self.templates.get(&job).and_then(|earlier| earlier.value_of(last.field)) else {
            return false;
        };
        let (earlier, now) = (earlier.raw(pool), self.tokens.value(last));
        earlier.len() > now.len() && earlier.starts_with(&*now)
    }

    /// The first "Invalid job id" of a poll of one job shows that the job was over by then.
    fn read_forgotten(&mut self, input: &Input, context: &mut Context) {
        context.file.capture.clear_head();
        context.file.why_empty = Some(NothingRead::Forgotten);
        if !self.has_forgotten_job
            && let JobsSeen::One(job) = self.jobs_seen
        {
            let mut draft = message::draft(&job.to_string(), input.text, context);
            draft.add_time(context.file.capture.time, context.interner);
            draft.emit(job, None, Format::Log, input.number, context);
        }
        self.has_forgotten_job = true;
    }
}

/// Sends on `values`, which are the template's fields, with those of the capture after them.
fn emit(template: &mut Template, values: &mut Vec<Value>, line: u32, context: &mut Context) {
    let capture = &mut context.file.capture;
    if capture.job.is_some_and(|job| job.number != template.id.number && Some(job.number) != template.own_number) {
        capture.abandon_head(&mut context.file.problems);
        capture.forget_time();
    }
    // One date can't be the time of two records of one job.
    if template.capture_serial == Some(capture.serial) {
        capture.forget_time();
    }
    template.capture_serial = Some(capture.serial);

    let has_id = template.slots.first().is_some_and(|slot| slot.field == Field::JobId);
    let head = capture.fields.iter().filter(|head| !(has_id && head.field == Field::JobId));
    let head_lines = head.clone().map(|head| (head.field, head.line.wrapping_sub(line) as i32));
    let shape = match &template.shape {
        Some(known) if known.head_lines.iter().copied().eq(head_lines.clone()) => known.id,
        _ => {
            let mut slots: Vec<Slot> = template.slots.to_vec();
            slots.extend(head_lines.clone().map(|(field, line)| context.interner.slot(field.name(), field, line)));
            slots.extend(CaptureTime::slots(context.interner));
            let id = context.interner.shape_id(Format::Scontrol, &slots);
            template.shape = Some(KnownShape { id, head_lines: head_lines.collect() });
            id
        }
    };
    values.extend(head.map(|head| head.value));
    values.extend(capture.time.values());
    let (id, own_number) = (template.id, template.own_number);
    context.sink.record(ParsedRecord { id, own_number, format: Format::Scontrol, shape, line, values });
    capture.clear_head();
}
