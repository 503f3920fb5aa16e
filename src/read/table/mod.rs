//! Tables from `sacct` and `sstat`: fixed-width, `-P`, `-p`, any `--delimiter`, and as spreadsheets save them.

mod batch;
mod cells;
mod header;
mod repair;
mod spreadsheet;
mod stray;

pub use stray::{is_command, stray_row};

use super::capture::time_slots;
use super::line::{Line, lines};
use super::problem::Problems;
use super::record::{Format, Interner, Output, ParsedRecord, ShapeId, Slot};
use super::scontrol::is_boundary;
use crate::slurm::field::{Field, Group, Kind};
use crate::slurm::id::JobId;
use crate::slurm::value::{Unpacked, Value};
use crate::text::TextId;
use batch::{Batch, Row};
use cells::{Cells, Layout};
use header::Column;
use std::borrow::Cow;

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
    /// The last job's own row, where a spreadsheet may have turned its step `.0` into the same number.
    job_row: Option<(JobId, Vec<Value>)>,
    follows_step: bool,
    /// Whether no other text has come since the header or the last row.
    is_unbroken: bool,
}

impl Table {
    /// Reads a header. Gives no table, and a problem, if its rows could not be read.
    #[inline(never)]
    pub fn open(
        line: &Line,
        view: &str,
        number: u32,
        problems: &mut Problems,
        interner: &mut Interner,
    ) -> Option<(Option<Self>, (usize, u32))> {
        let (header, taken) = header::read(line, view)?;
        let position = |field| header.columns.iter().position(|column| column.field == field);
        let id_column = position(Field::JobId).or(position(Field::JobIdRaw));
        let (Some(layout), Some(id_column)) = (header.layout, id_column) else {
            let message = match id_column {
                None => "This table has no JobID column, so its rows belong to no job. Add JobID to the -o list.",
                Some(_) => {
                    "This table has no line of dashes under its header, so its columns can't be told apart. Use \
                     sacct -P, or squeue --json."
                }
            };
            problems.unreadable(number, || message.into());
            return Some((None, taken));
        };
        problems.end_run();
        let raw_id_column = position(Field::JobIdRaw);
        let is_in_sstat = |column: &Column| match column.field {
            Field::JobId | Field::NumTasks | Field::NodeList | Field::Pids | Field::AllocTres | Field::Unknown => true,
            Field::CpuMinFreq | Field::CpuMaxFreq | Field::Governor | Field::ReqCpuFreq => true,
            Field::TotalCpu | Field::UserCpu | Field::SystemCpu => false,
            field => field.about().group == Group::Usage,
        };
        let format = if header.columns.iter().all(is_in_sstat) { Format::Sstat } else { Format::Sacct };
        let mut slots: Vec<_> =
            header.columns.iter().map(|column| interner.slot(&column.name, column.field, 0)).collect();
        slots.extend(time_slots(interner));
        let table = Self {
            layout,
            columns: header.columns,
            id_column,
            raw_id_column,
            format,
            shape: interner.shape_id(format, &slots),
            batch: Batch::default(),
            slots,
            cells: Cells::default(),
            job_row: None,
            follows_step: false,
            is_unbroken: true,
        };
        Some((Some(table), taken))
    }

    /// Reads `line` if it is a row, and returns the bytes and lines taken.
    #[inline(never)]
    pub fn read_row(
        &mut self,
        line: &Line,
        view: &str,
        number: u32,
        time: [Value; 2],
        problems: &mut Problems,
        out: &mut Output,
    ) -> Option<(usize, u32)> {
        let mut taken = (line.length, u32::from(line.has_end));
        let mut text = self.cells.split(&self.layout, Cow::Borrowed(&line.text));
        let (expected, mut id) = (self.columns.len(), self.id(&text));
        if id.is_none() {
            if self.cells.are_blank(&text) {
                return Some(taken);
            }
            id = self.mend_decimal_comma(&mut text);
        }
        let looks_like_row = id.is_some() && (self.cells.count() > 1 || expected == 1);
        if !line.has_end && self.cells.stops_short(&self.layout, &text) {
            (self.is_unbroken && looks_like_row).then_some(())?;
            problems.add(number, "The last row is cut off, and was left out.".into());
            return Some(taken);
        }
        if self.cells.count() != expected || !looks_like_row {
            let is_candidate = self.cells.count() > 1 && (looks_like_row || self.is_unbroken);
            match is_candidate.then(|| repair::row(&self.layout, &self.columns, &mut self.cells, view)).flatten() {
                Some(repaired) => {
                    if repaired.is_ambiguous {
                        problems.once("separator", number, || AMBIGUOUS.into());
                    }
                    (text, taken) = (repaired.text.into(), repaired.taken);
                    id = self.id(&text);
                }
                None => return self.refuse(line, view, looks_like_row, number, problems).then_some(taken),
            }
        } else if self.is_mere_number(&text) || (!self.is_unbroken && !self.is_surely_a_row(&text)) {
            self.is_unbroken = false;
            return None;
        }
        if self.columns[expected - 1].kind == Kind::Text && matches!(self.layout, Layout::Delimited { .. }) {
            self.take_continuation(&mut text, &mut taken, view);
        }
        self.is_unbroken = true;
        problems.end_run();
        if let Some((id, is_step)) = id
            && self.batch.push(Row { id, is_step, line: number, time }, &text, &self.cells.spans)
        {
            self.flush(problems, out);
        }
        Some(taken)
    }

    /// The row's job, and whether the row is a step's. A JobID cut off by its width gives way to JobIDRaw.
    fn id(&self, text: &str) -> Option<(JobId, bool)> {
        let parse = |column| JobId::parse(self.cells.get(column, text)?).map(|(id, step)| (id, step.is_some()));
        parse(self.id_column)
            .or_else(|| parse(self.raw_id_column.filter(|_| self.cells.is_cut(&self.layout, self.id_column, text))?))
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

    /// After other text, a line needs more than the right number of cells.
    fn is_surely_a_row(&self, text: &str) -> bool {
        let cells = || {
            self.columns
                .iter()
                .enumerate()
                .map(|(index, column)| (index, column.kind, self.cells.get(index, text).unwrap_or("")))
        };
        let is_telling = |kind| matches!(kind, Kind::State | Kind::Time | Kind::Duration);
        cells().any(|(_, kind, cell)| is_telling(kind) && cell.len() > 5 && kind.accepts(cell))
            || cells().all(|(index, kind, cell)| self.cells.is_cut(&self.layout, index, text) || kind.accepts(cell))
    }

    /// Reports a line that is meant to be a row, and says whether it was.
    #[inline(never)]
    fn refuse(&mut self, line: &Line, view: &str, has_id: bool, number: u32, problems: &mut Problems) -> bool {
        let text = self.cells.split(&self.layout, Cow::Borrowed(&line.text));
        let (found, expected) = (self.cells.count(), self.columns.len());
        let is_cut_off = !line.has_end && text.starts_with(|c: char| c.is_ascii_digit());
        let id = self.cells.get(self.id_column, &text).unwrap_or("");
        let is_near_miss = || {
            has_id
                || is_cut_off
                || (found == expected && id.starts_with(|c: char| c.is_ascii_digit()))
                || (found == 0 && stray::has_id_and_state(text.split_ascii_whitespace()) && !stray::may_be_prose(&text))
        };
        let is_of_this_layout = found == expected || matches!(self.layout, Layout::Fixed(_)) && !text.contains('|');
        let is_row = ((self.is_unbroken && is_near_miss())
            || ((self.is_unbroken || is_of_this_layout) && stray_row(&text).is_some()))
            && header::read(line, view).is_none()
            && crate::slurm::date::parse(text.trim_ascii()).is_none();
        self.is_unbroken = is_row;
        if is_row {
            problems.unreadable(number, || match found == expected {
                true if id.ends_with('+') => {
                    format!("The job id “{id}” is cut off. Use sacct -P, or widen it with JobID%30.")
                }
                true => "This row has no job id that can be read.".into(),
                false if found == 0 => "This row does not line up with the table's columns.".into(),
                false => format!("This row has {found} cells where the header has {expected}. It may be cut off."),
            });
        }
        is_row
    }

    /// Lines between a row that ends in free text and the next row are more of that text.
    #[inline(never)]
    fn take_continuation(&self, text: &mut Cow<str>, taken: &mut (usize, u32), view: &str) {
        let (mut cells, mut more) = (Cells::default(), String::new());
        let mut length = 0;
        for ((line, end), count) in lines(&view[taken.0..]).zip(0..repair::MAX_ROW_LINES) {
            let next = cells.split(&self.layout, Cow::Borrowed(&line.text));
            if cells.count() > 1 && cells.get(self.id_column, &next).and_then(JobId::parse).is_some() {
                if !more.trim_ascii().is_empty() {
                    *text.to_mut() += &more;
                    *taken = (taken.0 + length, taken.1 + count);
                }
                return;
            }
            if header::read(&line, "").is_some() || is_boundary(&line.text) || stray::is_interruption(&line.text) {
                return;
            }
            more = more + "\n" + &line.text;
            length = end;
        }
    }

    /// Sends on the rows that are waiting.
    #[inline(never)]
    pub fn flush(&mut self, problems: &mut Problems, out: &mut Output) {
        if self.batch.rows.is_empty() {
            return;
        }
        let mut batch = std::mem::take(&mut self.batch);
        batch.pack(&self.columns, &self.layout, problems, &mut out.interner.pool);
        for (row, values) in batch.rows.iter().zip(batch.values.chunks_exact_mut(self.slots.len())) {
            self.emit(row, values, out);
        }
        batch.clear();
        self.batch = batch;
    }

    fn emit(&mut self, row: &Row, values: &mut [Value], out: &mut Output) {
        let Row { id, is_step, line, time } = *row;
        let raw_id = self.raw_id_column.filter(|column| id.is_task_or_component() || *column == self.id_column);
        let own_number = raw_id.and_then(|column| match values[column].unpack() {
            Unpacked::Id(number, TextId::EMPTY) => Some(number),
            _ => None,
        });
        if !is_step && self.layout.may_be_from_spreadsheet() {
            if self.is_step_zero(id, values, &out.interner.pool) {
                values[self.id_column] = Value::pack(&format!("{id}.0"), Kind::Id, &mut out.interner.pool);
            } else {
                self.job_row = Some((id, values.to_vec()));
            }
        }
        self.follows_step = is_step;
        if !is_step && self.format == Format::Sstat {
            self.format = Format::Sacct;
            self.shape = out.interner.shape_id(self.format, &self.slots);
        }
        if let Some(last) = values.last_chunk_mut() {
            *last = time;
        }
        out.sink.record(ParsedRecord { id, own_number, format: self.format, shape: self.shape, line, values });
    }
}

const AMBIGUOUS: &str = "A name or comment in this row holds the separator, and could belong to more than one column. \
                         It was given to the likeliest. Use sacct --delimiter to choose another separator.";
