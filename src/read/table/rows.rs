//! The rows under one header.

use super::batch::{Batch, Row};
use super::cells::{Cells, Layout};
use super::header::{self, Column};
use super::spreadsheet::{self, StepZero};
use super::{repair, steps, stray};
use crate::read::capture::CaptureTime;
use crate::read::problem::{ProblemKind, quote};
use crate::read::reader::{Context, Input, Taken};
use crate::read::record::{Format, Interner, ParsedRecord, ShapeId, Slot};
use crate::read::scontrol::is_boundary;
use crate::slurm::date;
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::JobId;
use crate::slurm::value::{Unpacked, Value};
use crate::text::TextId;
use std::borrow::Cow;

/// Whose row it is.
#[derive(Clone, Copy)]
pub struct RowId {
    pub job: JobId,
    pub is_step: bool,
    /// Whether the id was cut off before its dot, so that only the row above says which job it is.
    pub is_from_above: bool,
}

pub struct Table {
    layout: Layout,
    columns: Vec<Column>,
    id_column: usize,
    raw_id_column: Option<usize>,
    /// sacct's once a job's own row is seen, since sstat lists only steps.
    format: Format,
    slots: Vec<Slot>,
    shape: ShapeId,
    cells: Cells,
    batch: Batch,
    step_zero: StepZero,
    /// The job of the row above, if that could be read.
    job_above: Option<JobId>,
    /// Whether no other text has come since the header or the last row.
    is_unbroken: bool,
}

fn is_in_sstat(column: &Column) -> bool {
    match column.field {
        Field::JobId | Field::NumTasks | Field::NodeList | Field::Pids | Field::AllocTres | Field::Unknown => true,
        Field::CpuMinFreq | Field::CpuMaxFreq | Field::Governor | Field::ReqCpuFreq => true,
        Field::TotalCpu | Field::UserCpu | Field::SystemCpu => false,
        field => field.about().group == Group::Usage,
    }
}

impl Table {
    pub fn new(layout: Layout, columns: Vec<Column>, id_column: usize, interner: &mut Interner) -> Self {
        let format = if columns.iter().all(is_in_sstat) { Format::Sstat } else { Format::Sacct };
        let mut slots: Vec<_> = columns.iter().map(|column| interner.slot(&column.name, column.field, 0)).collect();
        slots.extend(CaptureTime::slots(interner));
        Self {
            layout,
            id_column,
            raw_id_column: columns.iter().position(|column| column.field == Field::JobIdRaw),
            columns,
            format,
            shape: interner.shape_id(format, &slots),
            slots,
            cells: Cells::default(),
            batch: Batch::default(),
            step_zero: StepZero::default(),
            job_above: None,
            is_unbroken: true,
        }
    }

    /// Reads the line if it is a row, or reports it if it is meant to be one.
    pub fn read_row(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let mut taken = input.whole_line();
        let mut text = self.cells.split(&self.layout, Cow::Borrowed(&input.line.text));
        let mut id = self.id(&text);
        if id.is_none() {
            if self.cells.are_blank(&text) {
                return Some(taken);
            }
            id = self.damaged_id(&mut text);
        }
        let expected = self.columns.len();
        let looks_like_row = id.is_some() && (self.cells.count() > 1 || expected == 1);
        let problems = &mut context.file.problems;

        if input.is_piece {
            if looks_like_row && (self.is_unbroken || self.is_surely_a_row(&text)) {
                problems.unreadable(input.number, ProblemKind::RowTooLong);
            }
            self.is_unbroken = false;
            return None;
        }
        if !input.line.has_end && self.cells.stops_short(&self.layout, &text) {
            if !self.is_unbroken || !looks_like_row {
                return None;
            }
            problems.add(input.number, ProblemKind::LastRowCutOff);
            return Some(taken);
        }
        if self.cells.count() != expected || !looks_like_row {
            let has_cells = self.cells.count() > 1 || self.cells.has_open_quote;
            let repaired = if has_cells && (id.is_some() || self.is_unbroken) {
                repair::row(&self.layout, &self.columns, &mut self.cells, input.view)
            } else {
                None
            };
            let Some(repaired) = repaired else { return self.refuse(input, looks_like_row, context) };
            if repaired.is_ambiguous {
                problems.once(input.number, ProblemKind::AmbiguousSeparator);
            }
            text = repaired.text.into();
            taken = repaired.taken;
            id = self.id(&text);
        } else if self.is_mere_number(&text) || (!self.is_unbroken && !self.is_surely_a_row(&text)) {
            self.is_unbroken = false;
            return None;
        }
        if self.columns[expected - 1].kind == Kind::Text && matches!(self.layout, Layout::Delimited { .. }) {
            taken = self.take_continuation(&mut text, taken, input);
        }

        self.is_unbroken = true;
        problems.end_run();
        if let Some(id) = id {
            self.job_above = Some(id.job);
            self.batch.push(Row { id, line: input.number, time: context.file.capture.time }, &text, &self.cells.spans);
            if self.batch.is_full() {
                self.flush(context);
            }
        }
        Some(taken)
    }

    /// A JobID cut off by its width gives way to JobIDRaw.
    fn id(&self, text: &str) -> Option<RowId> {
        let parse = |column| JobId::parse(self.cells.get(column, text)?);
        let (job, step) = match parse(self.id_column) {
            Some(id) => id,
            None if self.cells.is_cut(&self.layout, self.id_column, text) => parse(self.raw_id_column?)?,
            None => return None,
        };
        Some(RowId { job, is_step: step.is_some(), is_from_above: false })
    }

    /// The id of a step that a spreadsheet respelled, or that was cut off as `80000011_10.batch` is to `80000011_10+`.
    fn damaged_id(&self, text: &mut Cow<str>) -> Option<RowId> {
        if self.layout.may_be_from_spreadsheet() {
            spreadsheet::mend_decimal_comma(self.cells.spans.get(self.id_column)?, text)?;
            return self.id(text);
        }
        let shown = self.cells.get(self.id_column, text)?.strip_suffix('+')?;
        let job = self.job_above?;
        let is_its_step = self.cells.is_cut(&self.layout, self.id_column, text)
            && job.to_string().starts_with(shown)
            && steps::is_step(&self.columns, &self.cells, text) == Some(true);
        is_its_step.then_some(RowId { job, is_step: true, is_from_above: true })
    }

    /// Whether a line with nothing but an id is some program's output. A row has padding, or else only blank columns.
    fn is_mere_number(&self, text: &str) -> bool {
        let is_never_blank = |column: &Column| {
            matches!(column.field, Field::JobName | Field::State | Field::ExitCode | Field::RunTime | Field::NumCpus)
                || column.kind == Kind::Time
        };
        matches!(self.layout, Layout::Fixed(_))
            && self.cells.get(self.id_column, text).is_some_and(|id| id.len() == text.trim_ascii_start().len())
            && (!self.is_unbroken || self.columns.iter().any(is_never_blank))
    }

    /// After other text, a line needs more than the right number of cells: a state or a time, or no cell out of place.
    fn is_surely_a_row(&self, text: &str) -> bool {
        let mut all_fit = true;
        for (index, column) in self.columns.iter().enumerate() {
            let cell = self.cells.get(index, text).unwrap_or("");
            let fits = column.kind.accepts(cell);
            if fits && cell.len() >= "FAILED".len() && matches!(column.kind, Kind::State | Kind::Time | Kind::Duration)
            {
                return true;
            }
            all_fit &= fits || self.cells.is_cut(&self.layout, index, text);
        }
        all_fit
    }

    /// Reports and takes a line that can't be read, if it is meant to be a row.
    fn refuse(&mut self, input: &Input, has_id: bool, context: &mut Context) -> Option<Taken> {
        let text = self.cells.split(&self.layout, Cow::Borrowed(&input.line.text));
        let (found, expected) = (self.cells.count(), self.columns.len());
        let id = self.cells.get(self.id_column, &text).unwrap_or("");
        let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        let is_near_miss = || {
            has_id
                || (!input.line.has_end && starts_with_digit(&text))
                || (found == expected && starts_with_digit(id))
                || (found == 0 && stray::has_id_and_state(text.split_ascii_whitespace()) && !stray::may_be_prose(&text))
        };
        let is_of_this_layout = found == expected || (matches!(self.layout, Layout::Fixed(_)) && !text.contains('|'));
        let seems_a_row =
            (self.is_unbroken && is_near_miss()) || ((self.is_unbroken || is_of_this_layout) && stray::is_row(&text));
        self.is_unbroken =
            seems_a_row && header::read(input.line, input.view).is_none() && date::parse(input.text).is_none();
        if !self.is_unbroken {
            return None;
        }
        let problem = if found == 0 {
            ProblemKind::RowMisaligned
        } else if found != expected {
            ProblemKind::RowCellCount { found, expected }
        } else if id.ends_with('+') {
            ProblemKind::RowIdCutOff(quote(id))
        } else {
            ProblemKind::RowWithoutId
        };
        self.job_above = None;
        context.file.problems.unreadable(input.number, problem);
        Some(input.whole_line())
    }

    /// Lines between a row that ends in free text and the next row are more of that text.
    fn take_continuation(&self, text: &mut Cow<str>, row: Taken, input: &Input) -> Taken {
        let mut cells = Cells::default();
        let mut more = String::new();
        let mut with_more = row;
        for line in input.lines_after(row).take(repair::MAX_ROW_LINES) {
            let next = cells.split(&self.layout, Cow::Borrowed(&line.text));
            if cells.count() > 1 && cells.get(self.id_column, &next).and_then(JobId::parse).is_some() {
                if more.trim_ascii().is_empty() {
                    break;
                }
                *text.to_mut() += &more;
                return with_more;
            }
            if header::read(&line, "").is_some() || is_boundary(&line.text) || stray::is_interruption(&line.text) {
                break;
            }
            more.push('\n');
            more += &line.text;
            with_more = with_more.and(&line);
        }
        row
    }

    /// Sends on the rows that are waiting.
    pub fn flush(&mut self, context: &mut Context) {
        if self.batch.rows.is_empty() {
            return;
        }
        let mut batch = std::mem::take(&mut self.batch);
        batch.pack(&self.columns, &self.layout, &mut context.file.problems, &mut context.interner.pool);
        let width = self.slots.len();
        if self.layout.may_be_from_spreadsheet() {
            self.step_zero.look_ahead(&self.columns, batch.values.chunks_exact(width).take(batch.rows.len()));
        }
        for (row, values) in batch.rows.iter().zip(batch.values.chunks_exact_mut(width)) {
            self.emit(row, values, context);
        }
        batch.clear();
        self.batch = batch;
    }

    fn emit(&mut self, row: &Row, values: &mut [Value], context: &mut Context) {
        let RowId { job, is_step, is_from_above } = row.id;
        let raw_id = self.raw_id_column.filter(|column| job.is_task_or_component() || *column == self.id_column);
        let own_number = raw_id.and_then(|column| match values[column].unpack() {
            Unpacked::Id(number, TextId::EMPTY) => Some(number),
            _ => None,
        });
        let pool = &mut context.interner.pool;
        if is_from_above {
            values[self.id_column] = Value::pack(&steps::nameless_id(job), Kind::Id, pool);
        } else if self.layout.may_be_from_spreadsheet() && self.step_zero.is_next(row.id, &self.columns, values, pool) {
            values[self.id_column] = Value::pack(&format!("{job}.0"), Kind::Id, pool);
        }
        if !is_step && self.format == Format::Sstat {
            self.format = Format::Sacct;
            self.shape = context.interner.shape_id(self.format, &self.slots);
        }
        if let Some(last) = values.last_chunk_mut() {
            *last = row.time.values();
        }
        let (format, shape) = (self.format, self.shape);
        context.sink.record(ParsedRecord { id: job, own_number, format, shape, line: row.line, values });
    }
}
